# All five recipes on the 4Q half; `embeddings` needs its extra.
datasets:
  4q-half:
    path: ../shared/data/4q # your copy; leave it out to download one
experiments:
  - {name: audio-words, dataset: 4q-half, recipe: audio-words}
  - {name: echonest, dataset: 4q-half, recipe: echonest}
  - {name: mirex2009, dataset: 4q-half, recipe: mirex2009}
  - {name: fusion, dataset: 4q-half, recipe: fusion}
  - {name: embeddings, dataset: 4q-half, recipe: embeddings}
