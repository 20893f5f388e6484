channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  # The same wheels as requirements.lock, so that scores agree with those outside conda.
  - pip:
      - jinja2==3.1.6
      - matplotlib==3.11.2
      - numpy==2.4.6
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - scipy==1.17.1
