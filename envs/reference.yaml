channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  # The same wheels as requirements.lock, so that scores agree with those outside conda.
  - pip:
      - h5py==3.16.0
      - liblinear-official==2.50.0
      - llvmlite==0.50.0
      - numba==0.68.1
      - numpy==2.4.6
      - pydantic==2.14.4
      - platformdirs==4.16.0
      - scipy==1.17.1
      - spams-bin==2.6.14
