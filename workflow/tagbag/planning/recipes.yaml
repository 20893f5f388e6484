audio-words:
  features: {kind: audio-words}
  pooling: sum-sqrt
  classifier: {kind: svm}

echonest:
  features: {kind: open-echonest}
  pooling: mean-std
  classifier: {kind: svm}

mirex2009:
  features: {kind: mirex}
  pooling: segments
  classifier: {kind: ensemble}

fusion:
  features:
    kind: combined
    parts:
      short: {kind: audio-words, bands: 96, variance: 0.97, normalise: true}
      long: {kind: audio-words, bands: 96, stack: 16, normalise: true}
      texture: {kind: texture, normalise: true}
  classifier: {kind: kernel}

embeddings:
  features: {kind: embeddings}
  pooling: mean-std
  classifier: {kind: kernel}
