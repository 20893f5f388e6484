# The demo: the paper's system, scaled down, on a small synthetic collection.
# Every key is described in README.md, beside this file.
experiments:
  - name: demo
    dataset: demo
    recipe: audio-words
    bagging: [intra, inter]
    K: [1, 5, 10]
    q: [0.2, 0.4, 0.6, 0.8, 1.0]
    set: {features.atoms: 256, features.sample: 8000, features.bands: 128}
