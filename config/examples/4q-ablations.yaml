# What each part of the systems is worth on the 4Q half.
datasets:
  4q-half:
    path: ../shared/data/4q # your copy; leave it out to download one
experiments:
  - name: stacking
    dataset: 4q-half
    sweep: {classifier.stacking: [true, false]}
  # The experiment that the paper lacks: does bagging still gain once C is tuned?
  - name: gain-against-C
    dataset: 4q-half
    bagging: [intra]
    K: [15]
    q: [0.1, 0.6]
    sweep: {classifier.C: [auto, 0.1, 1, 10, 100]}
    set: {classifier.stacking: false}
  - name: seeds
    dataset: 4q-half
    bagging: [intra]
    K: [15]
    q: [0.6]
    repeats: 3
    sweep: {seed: [0, 1, 2]}
  - name: shortcut
    dataset: 4q-half
    sweep: {features.share: [1, 0.5, 0.25, 0.1]}
  - name: mirex2009-parts
    dataset: 4q-half
    recipe: mirex2009
    sweep:
      classifier.combine: [rank, probability, svm, adaboost]
      features.segmentation: [true, false]
  - name: fusion-sharing
    dataset: 4q-half
    recipe: fusion
    sweep: {classifier.sharing: [auto, 0]}
  - {name: fusion-texture, dataset: 4q-half, recipe: fusion, set: {features.parts.words: null}}
  - {name: fusion-words, dataset: 4q-half, recipe: fusion, set: {features.parts.texture: null}}
  - name: fusion-long-words
    dataset: 4q-half
    recipe: fusion
    set:
      features.parts.long:
        {kind: audio-words, bands: 96, top: 7200, floor: 1.0e-4, normalise: true,
         stack: 16, atoms: 512, penalty: 2}
