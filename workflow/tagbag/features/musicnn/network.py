"""The forward pass of musicnn, from a patch of sound to its layers.

Weight decay has left most filters of the first layer at zero: 64 of 561 respond to their input
in the `msd` network. The others give constants, which are folded into the biases after them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagbag.audio.recording import Recording
from tagbag.audio.spectra import power_blocks

RATE, SIZE, HOP, BANDS = 16000, 512, 256, 96
FRAMES = 187  # of a patch
TAPS = 7  # frames under a timbre filter, and under one of the three later convolutions
STRIDE = 17  # frames that a time filter gives in one product; it divides FRAMES
EPSILON = 0.001  # of batch normalisation
RESPONSIVE = 1e-3  # the least that a filter's output must be able to move, per unit of input

Tensors = Mapping[str, np.ndarray]
Peaks = Callable[[np.ndarray], np.ndarray]  # (FRAMES, BANDS) to (FRAMES, filters)


@cache
def _mel_filters() -> np.ndarray:
    """Return (bins, BANDS) triangles of equal area on Slaney's mel scale, as in librosa."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, BANDS + 2)
    edges = np.where(mels < 15, mels / 0.015, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(SIZE, 1 / RATE)
    triangles = [np.interp(hertz, three, (0, 1, 0)) for three in sliding_window_view(edges, 3)]
    return (np.transpose(triangles) * 2 / (edges[2:] - edges[:-2])).astype(np.float32)


def log_mel(recording: Recording, start: int) -> np.ndarray:
    """Return the (FRAMES, BANDS) patch whose first frame is centred on sample ``start``."""
    signal = recording.read(start - SIZE // 2, start + (FRAMES - 1) * HOP + SIZE // 2)
    blocks = power_blocks(Recording.from_array(signal, RATE), SIZE, HOP)
    return np.log10(10000 * np.vstack([power @ _mel_filters() for power in blocks]) + 1)


def _frames_around(rows: np.ndarray, count: int) -> np.ndarray:
    """Return a (frames, width, count) view of each frame's neighbours, with zeros outside."""
    padded = np.zeros((len(rows) + count - 1, rows.shape[1]), np.float32)
    padded[(count - 1) // 2 :][: len(rows)] = rows
    return sliding_window_view(padded, count, axis=0)


def _timbre_peaks(kernel: np.ndarray) -> Peaks:
    """Slide (TAPS, height, filters) weights along frequency, as a product of DFTs.

    That takes a third of the arithmetic. A complex number is a pair of real ones throughout.
    """
    height, filters = kernel.shape[1:]
    waves = np.fft.rfft(np.eye(BANDS))
    forward = waves.view(float).astype(np.float32)
    inverse = np.linalg.pinv(waves.view(float))[:, : BANDS - height + 1].T.astype(np.float32)
    spectra = np.fft.rfft(kernel, BANDS, axis=1).conj().transpose(1, 2, 0)
    weights = np.block([[spectra.real, -spectra.imag], [spectra.imag, spectra.real]]).astype("f4")

    def peaks(patch: np.ndarray) -> np.ndarray:
        taps = _frames_around(patch @ forward, TAPS).transpose(1, 2, 0)
        products = weights @ taps.reshape(len(weights), 2 * TAPS, FRAMES)
        responses = inverse @ products.reshape(2 * len(weights), -1)
        return responses.max(axis=0).reshape(filters, FRAMES).T

    return peaks


def _time_peaks(kernel: np.ndarray) -> Peaks:
    """Slide (length, 1, filters) weights along time, as a product with STRIDE shifted copies."""
    length, _, filters = kernel.shape
    shifted = np.hstack(
        [np.pad(kernel[:, 0], ((shift, STRIDE - 1 - shift), (0, 0))) for shift in range(STRIDE)]
    )

    def peaks(patch: np.ndarray) -> np.ndarray:
        padded = np.pad(patch, (((length - 1) // 2, length // 2), (0, 0)))
        spans = sliding_window_view(padded, len(shifted), axis=0)[::STRIDE]
        return (spans @ shifted).max(axis=1).reshape(FRAMES, filters)

    return peaks


def _tensor(tensors: Tensors, layer: str, number: int, part: str) -> np.ndarray:
    return tensors[f"{layer}_{number}/{part}" if number else f"{layer}/{part}"]


def _normalisation(tensors: Tensors, number: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a batch normalisation as a gain and an offset."""
    gamma, beta, mean, variance = (
        _tensor(tensors, "batch_normalization", number, part)
        for part in ("gamma", "beta", "moving_mean", "moving_variance")
    )
    gain = gamma / np.sqrt(variance + EPSILON)
    return gain, beta - gain * mean


@dataclass(frozen=True)
class _Layer:
    """Weights and a bias, then ReLU and batch normalisation. The last axis is the filter."""

    kernel: np.ndarray
    bias: np.ndarray
    gain: np.ndarray
    offset: np.ndarray

    @classmethod
    def convolution(cls, tensors: Tensors, number: int) -> Self:
        kernel, bias = (_tensor(tensors, "conv2d", number, part) for part in ("kernel", "bias"))
        return cls(kernel, bias, *_normalisation(tensors, number + 1))

    @property
    def responsive(self) -> np.ndarray:
        return np.abs(self.kernel * self.gain).sum(axis=(0, 1)) > RESPONSIVE

    def activate(self, products: np.ndarray) -> np.ndarray:
        return np.maximum(products + self.bias, 0) * self.gain + self.offset


def _first_layer(layer: _Layer) -> Peaks:
    """Return the maximum over frequency of each responsive filter's activation.

    An activation rises with the filter's response, or falls if its gain is negative. So only
    the largest response, or the smallest, has to be activated.
    """
    kept = layer.responsive
    layer = _Layer(*(values[..., kept] for values in vars(layer).values()))
    signs = np.sign(layer.gain)
    peaks = (_timbre_peaks if len(layer.kernel) == TAPS else _time_peaks)(layer.kernel * signs)
    return lambda patch: layer.activate(peaks(patch) * signs)


def _convolve(rows: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Apply (TAPS, width, filters) weights along the frames of (FRAMES, width) rows."""
    neighbours = _frames_around(rows, TAPS).swapaxes(1, 2).reshape(FRAMES, -1)
    return neighbours @ kernel.reshape(neighbours.shape[1], -1)


class Network:
    """One of the two networks, from its checkpoint's tensors."""

    def __init__(self, tensors: Tensors) -> None:
        self._input = _normalisation(tensors, 0)
        layers = [_Layer.convolution(tensors, number) for number in range(8)]
        self._first = [_first_layer(layer) for layer in layers[:5]]
        kept = np.hstack([layer.responsive for layer in layers[:5]])
        constants = np.hstack([layer.activate(np.zeros(1, "f4")) for layer in layers[:5]]) * ~kept

        # The bias differs by frame, since the padding at a patch's ends lacks the constants.
        second = layers[5]
        bias = second.bias + _convolve(np.tile(constants, (FRAMES, 1)), second.kernel)
        self._second = _Layer(second.kernel[:, kept].copy(), bias, second.gain, second.offset)
        self._residual = layers[6:]

        # The dense layer takes the maximum and the mean of each channel in turn.
        later = sum(len(layer.bias) for layer in layers[5:])
        kept = np.repeat(np.pad(kept, (0, later), constant_values=True), 2)
        gain, offset = _normalisation(tensors, 9)
        kernel = tensors["dense/kernel"]
        bias = (np.repeat(np.pad(constants, (0, later)), 2) * gain + offset) @ kernel
        self._dense = _Layer(
            (kernel * gain[:, None])[kept],
            tensors["dense/bias"] + bias,
            *_normalisation(tensors, 10),
        )
        self._output = tensors["dense_1/kernel"], tensors["dense_1/bias"]

    def layers(self, patch: np.ndarray) -> dict[str, np.ndarray]:
        """Return the layers of one patch from `log_mel`. The pools lack the constant filters."""
        patch = patch * self._input[0] + self._input[1]
        maps = [np.hstack([peaks(patch) for peaks in self._first])]
        maps.append(self._second.activate(_convolve(maps[0], self._second.kernel)))
        for layer in self._residual:
            maps.append(maps[-1] + layer.activate(_convolve(maps[-1], layer.kernel)))
        channels = np.hstack(maps)
        pools = np.column_stack([channels.max(axis=0), channels.mean(axis=0)])
        penultimate = self._dense.activate(pools.ravel() @ self._dense.kernel)
        logits = penultimate @ self._output[0] + self._output[1]
        return {
            "max-pool": pools[:, 0],
            "mean-pool": pools[:, 1],
            "penultimate": penultimate,
            "tags": np.exp(-np.logaddexp(0, -logits)),
        }
