# Real Echo Nest segments: a folder of Million Song .h5 files, or of their (segments x 24) arrays.
datasets:
  msd:
    precomputed: ../shared/data/msd/segments
    tags: ../shared/data/msd/tags.csv
    min_clips: 20
experiments:
  - name: msd
    dataset: msd
    recipe: echonest
    bagging: [intra, inter]
    K: [1, 10]
    q: [0.2, 0.4, 0.6, 0.8, 1.0]
