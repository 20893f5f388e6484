# The sweep of Yeh et al. (2014) on the half of the 4Q data set that the figures in docs/results.md use.
datasets:
  4q-half:
    path: ../shared/data/4q # your copy; leave it out to download one
experiments:
  - name: 4q
    dataset: 4q-half
    recipe: audio-words
    bagging: [intra, inter]
    K: [1, 5, 10, 15]
    q: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
