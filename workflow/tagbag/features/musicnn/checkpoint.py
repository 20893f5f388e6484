"""The tensors of a musicnn checkpoint, read without TensorFlow.

Its data file holds little-endian float32 tensors end to end, in the sorted order of their names.
"""

import math

import numpy as np

NORMALISED = (1, 204, 204, 51, 51, 51, 64, 64, 64, 1506, 200)  # channels
KERNELS: dict[str, list[tuple[int, ...]]] = {
    "conv2d": [
        *((7, bands, 204) for bands in (38, 67)),
        *((frames, 1, 51) for frames in (128, 64, 32)),
        *((7, channels, 64) for channels in (561, 64, 64)),
    ],
    "dense": [(1506, 200), (200, 50)],
}
NEGLIGIBLE = 1e-12  # products of smaller weights are subnormal, which is slow on many processors


def _shapes() -> dict[str, tuple[int, ...]]:
    def name(layer: str, number: int) -> str:
        return f"{layer}_{number}" if number else layer

    trained: dict[str, tuple[int, ...]] = {}
    shapes: dict[str, tuple[int, ...]] = {"beta1_power": (), "beta2_power": ()}
    for number, channels in enumerate(NORMALISED):
        layer = name("batch_normalization", number)
        trained[f"{layer}/beta"] = trained[f"{layer}/gamma"] = (channels,)
        shapes[f"{layer}/moving_mean"] = shapes[f"{layer}/moving_variance"] = (channels,)
    for kind, kernels in KERNELS.items():
        for number, shape in enumerate(kernels):
            trained[f"{name(kind, number)}/kernel"] = shape
            trained[f"{name(kind, number)}/bias"] = shape[-1:]
    # The optimiser keeps two more tensors for each that it trains.
    states = ("", "/Adam", "/Adam_1")
    return shapes | {key + state: shape for key, shape in trained.items() for state in states}


def read_tensors(data: bytes) -> dict[str, np.ndarray]:
    """Return the tensors by TensorFlow's names, without the optimiser's."""
    tensors, offset = {}, 0
    for name, shape in sorted(_shapes().items()):
        values = np.frombuffer(data, "<f4", math.prod(shape), offset).reshape(shape)
        offset += values.nbytes
        if "/Adam" not in name:
            tensors[name] = np.where(np.abs(values) < NEGLIGIBLE, np.float32(0), values)
    return tensors
