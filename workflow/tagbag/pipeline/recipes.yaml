audio-words:
  features: {kind: audio-words}
  pooling: sum-sqrt
  classifier: {kind: svm}

echonest:
  features: {kind: open-echonest, normalise: true}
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
      words:
        kind: audio-words
        bands: 96
        top: 7200
        floor: 1.0e-4
        variance: 0.97
        atoms: 512
        penalty: 2
        normalise: true
        seconds: 31
      texture: {kind: texture, normalise: true, seconds: 31, pooling: mean}
  classifier: {kind: kernel}

musicnn:
  features: {kind: musicnn, seconds: 31}
  pooling: mean
  classifier: {kind: logistic}

fusion-musicnn:
  features:
    kind: combined
    parts:
      musicnn: {kind: musicnn, layers: [penultimate, mean-pool], normalise: true, seconds: 46}
      texture: {kind: texture, normalise: true, seconds: 46, pooling: mean}
  classifier: {kind: kernel, shape: laplacian}

embeddings:
  features: {kind: embeddings, normalise: true, seconds: 61}
  pooling: mean-std
  classifier: {kind: kernel}
