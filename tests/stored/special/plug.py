"""The features of v1-plugin.tagbag."""

import numpy as np


def bands(signal, rate, size=256):
    frames = signal[: len(signal) // size * size].reshape(-1, size)
    return np.log(np.abs(np.fft.rfft(frames))[:, :12] + 1e-3)
