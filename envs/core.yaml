channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  # The same wheels as requirements.lock, so that scores agree with those outside conda.
  - pip:
      - av==18.1.1
      - charset-normalizer==3.5.3
      - h5py==3.16.0
      - jinja2==3.1.6
      - llvmlite==0.50.0
      - mediafile==0.17.0
      - numba==0.68.1
      - numpy==2.4.6
      - pydantic==2.14.4
      - pandas==3.1.2
      - platformdirs==4.16.0
      - pooch==1.9.0
      - python-calamine==0.12.0
      - pyyaml==6.0.5
      - requests==2.34.2
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - soundfile==0.14.0
      - soxr==1.2.0
      - tqdm==4.70.2
