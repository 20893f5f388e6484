channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  # The same wheels as requirements.lock, so that scores agree with those outside conda.
  - pip:
      - av==18.1.1
      - h5py==3.16.0
      - numpy==2.4.6
      - pydantic==2.14.4
      - scipy==1.17.1
      - soundfile==0.14.0
      - soxr==1.2.0
      - torch==2.13.0
      - transformers==5.27.1
