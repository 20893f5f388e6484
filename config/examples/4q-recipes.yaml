# Every recipe on the 4Q half, each with a learning curve from about 50, 100 and 200 of a fold's
# 357 training clips. The last two need the `embeddings` extra.
datasets:
  4q-half:
    path: ../shared/data/4q # your copy; leave it out to download one
experiments:
  - {name: audio-words, dataset: 4q-half, recipe: audio-words, train_share: &curve [0.14, 0.28, 0.56, 1]}
  - {name: echonest, dataset: 4q-half, recipe: echonest, train_share: *curve}
  - {name: mirex2009, dataset: 4q-half, recipe: mirex2009, train_share: *curve}
  - {name: fusion, dataset: 4q-half, recipe: fusion, train_share: *curve}
  - {name: musicnn, dataset: 4q-half, recipe: musicnn, train_share: *curve}
  - {name: fusion-musicnn, dataset: 4q-half, recipe: fusion-musicnn, train_share: *curve}
  - {name: embeddings, dataset: 4q-half, recipe: embeddings, train_share: *curve}
  - name: fusion-musicnn-whisper
    dataset: 4q-half
    recipe: fusion-musicnn
    train_share: *curve
    set:
      features.parts.embeddings: {kind: embeddings, normalise: true, seconds: 61}
