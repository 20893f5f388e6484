# Four classifiers on the same features, each with a learning curve and four degradations.
# docs/benchmarking.md walks through it.
datasets:
  4q-half:
    path: ../shared/data/4q # your copy; leave it out to download one
experiments:
  - &fusion
    name: kernel
    label: Kernel ridge
    dataset: 4q-half
    recipe: fusion
    train_share: [0.25, 0.5, 1]
    degrade: [noise-15, gain-12, mp3-64, lowpass-4000]
  - {<<: *fusion, name: logistic, label: Logistic, set: {classifier.kind: logistic}}
  - {<<: *fusion, name: mlp, label: MLP, set: {classifier.kind: mlp}}
  - <<: *fusion
    name: forest
    label: Extra trees
    set:
      classifier:
        kind: "sklearn.ensemble:ExtraTreesClassifier"
        options: {n_estimators: 100}
        tune: {min_samples_leaf: [2, 5]}
