# The public MajorMiner crawl has a feature vector per clip, so only inter-song bagging applies.
datasets:
  majorminer-sordo:
    path: ../shared/data/majorminer # your copy; leave it out to download one
experiments:
  - name: majorminer-svm
    dataset: majorminer-sordo
    recipe: audio-words
    bagging: [inter]
    K: [15]
    q: [0.2, 0.4, 0.6, 0.8, 1.0]
  - name: majorminer-mirex2009
    dataset: majorminer-sordo
    recipe: mirex2009
    sweep: {classifier.combine: [rank, probability, svm, adaboost]}
  - name: majorminer-fusion
    dataset: majorminer-sordo
    recipe: fusion
