"""Tag files with the original musicnn, its graph built once, and print the results as JSON.

    ORIGINAL/bin/python -P benchmarks/musicnn_original.py msd|mtt FILE...

It needs an environment of its own:

    python -m venv ORIGINAL
    ORIGINAL/bin/pip install tensorflow-cpu tf_keras librosa
    ORIGINAL/bin/pip install --no-deps musicnn==0.1.0
"""

import json
import os
import sys
import time
from pathlib import Path

os.environ["TF_USE_LEGACY_KERAS"] = "1"

import librosa
import numpy as np
import tensorflow.compat.v1 as tf

from musicnn import models


def patches(path: str) -> np.ndarray:
    """As in its extractor, whose float16 overflows under NumPy 2 unless it is cast back."""
    signal, rate = librosa.load(path, sr=16000)
    mel = librosa.feature.melspectrogram(y=signal, sr=rate, hop_length=256, n_fft=512, n_mels=96).T
    levels = np.log10(10000 * mel.astype(np.float16).astype(np.float32) + 1)
    return levels[: len(levels) // 187 * 187].reshape(-1, 187, 96)


def main(model: str, *paths: str) -> None:
    name = f"{model.upper()}_musicnn"
    tf.disable_eager_execution()
    inputs = tf.placeholder(tf.float32, [None, 187, 96])
    logits, *_, penultimate = models.define_model(inputs, False, name, 50)
    outputs = {"tags": tf.nn.sigmoid(logits), "penultimate": penultimate}
    session = tf.Session()
    tf.train.Saver().restore(session, f"{Path(models.__file__).parent / name}/")
    session.run(outputs, {inputs: patches(paths[0])[:1]})  # what it does once is not timed

    results = []
    for path in paths:
        start = time.process_time()
        rows = [session.run(outputs, {inputs: patch[None]}) for patch in patches(path)]
        seconds = time.process_time() - start
        layers = {layer: [row[layer][0].tolist() for row in rows] for layer in outputs}
        results.append({"cpu_seconds": seconds, **layers})
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[2:] else sys.exit(__doc__)
