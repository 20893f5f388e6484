# Yeh, Wang, Yang and Wang (ICASSP 2014): Figure 2, Table 1 and Table 2, beside the published ones.
# What cannot be had is reported as "not run"; docs/paper.md says what to put where.
#
# Your own copies go here:
# datasets:
#   uspop2002: {path: /music/uspop2002}
#   majorminer: {path: /music/majorminer}
#   cal10k: {path: /music/cal10k, vocabulary: /music/cal10k/genres.txt, folds: /music/cal10k/splits.csv}

experiments:
  - &paper
    name: cal500
    dataset: cal500
    recipe: audio-words
    bagging: [intra, inter]
    K: [1, 5, 10, 15]
    q: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
    solver: fast # `reference` runs all of them on SPAMS and LIBLINEAR
    set:
      classifier.C: auto
      # The first that can be had; null is each fold's training clips.
      features.corpus: [uspop2002, fma_small, null]

  - <<: *paper
    name: majorminer
    dataset: majorminer

  - <<: *paper
    name: cal10k
    dataset: cal10k
    recipe: echonest
    set: {classifier.C: auto}

  # Another crawl of MajorMiner. It is public, but has one vector a clip and so no intra-song bags.
  - <<: *paper
    name: majorminer-sordo
    dataset: majorminer-sordo
    bagging: [inter]
    set: {classifier.C: auto}
