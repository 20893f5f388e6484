"""The arrays of a model file: their names, types and shapes, and the check that they fit."""

from collections.abc import Mapping, Sequence

import numpy as np

from tagbag.classifiers import multitag
from tagbag.errors import TagbagError
from tagbag.pipeline.model_header import Header, SavedPart

Arrays = dict[str, np.ndarray]

# An array's type, then its sizes. A size is the same wherever its name stands; +1 is for a bias.
Layout = Mapping[str, str]
CODEBOOK = {
    "mean": "float stacked",
    "projection": "float stacked components",
    "atoms": "float atoms components",
    "penalty": "float",
}
SCALING = {
    "kept": "bool pooled",
    **dict.fromkeys(("fill", "centre", "scale", "limit"), "float dims"),
    "learned": "bool tags",
    "prior": "float tags",
}
_TYPES = {"float": ("<f4", "<f8"), "int": ("<i4", "<i8"), "bool": ("|b1",)}


def _check_layout(arrays: Arrays, layout: Layout, sizes: dict[str, int], place: str) -> None:
    """Add the sizes that are first met here to ``sizes``."""
    for name in arrays.keys() ^ layout.keys():
        raise TagbagError(
            f"{place} {'lacks an' if name in layout else 'has a stray'} array {name!r}"
        )
    for name, wanted in layout.items():
        array, (kind, *axes) = arrays[name], wanted.split()
        if array.dtype.str not in _TYPES[kind] or array.ndim != len(axes) or not array.size:
            raise TagbagError(
                f"{place}/{name} is {array.dtype} of shape {array.shape}: not {wanted}"
            )
        for length, axis in zip(array.shape, axes, strict=True):
            size, bias = axis.removesuffix("+1"), axis.endswith("+1")
            if length != (expected := sizes.setdefault(size, length - bias) + bias):
                raise TagbagError(
                    f"{place}/{name} has the length {length}, where {expected} is needed ({axis})"
                )
        if name != "limit" and not np.isfinite(array).all():  # z-scores may have no limit
            raise TagbagError(f"{place}/{name} has values that are not finite")
        if name in ("limit", "penalty") and not np.all(array > 0):
            raise TagbagError(f"{place}/{name} has values that are not positive")


def _check_bag(header: Header, state: Arrays, sizes: dict[str, int], place: str) -> None:
    _check_layout(state, SCALING | header.classifier.layout(state), sizes, place)
    if state["kept"].sum() != sizes["dims"]:
        raise TagbagError(f"{place}/kept does not mark {sizes['dims']} dims")
    for name, array in state.items():
        most = sizes["dims" if name == "feature" else "tags"] - 1
        if array.dtype.kind == "i" and not 0 <= array.min() <= array.max() <= most:
            raise TagbagError(f"{place}/{name} has positions outside 0 to {most}")
    # A clip with every value missing is the mean of the training clips.
    blank = multitag.Clips.join([[np.full((1, sizes["pooled"]), np.nan, np.float32)]])
    with np.errstate(all="ignore"):
        found = np.append(multitag.predict(header.classifier, state, blank), state["prior"])
    if not np.all((found >= 0) & (found <= 1)):
        raise TagbagError(f"{place} gives no probabilities")


def _check_part(part: SavedPart, codebook: Arrays, place: str) -> int | None:
    """Return the length of the part's pooled vector, if it is known without any audio."""
    dims = getattr(part.features, "dims", None)
    if part.words:
        sizes = {"atoms": part.words.atoms} | ({"stacked": dims * part.words.stack} if dims else {})
        _check_layout(codebook, CODEBOOK, sizes, place)
        dims = part.words.atoms
    else:
        _check_layout(codebook, {}, {}, place)
    return dims and dims * (2 if part.pooling == "mean-std" else 1)


def check_arrays(header: Header, codebooks: Sequence[Arrays], bags: Sequence[Arrays]) -> None:
    """Raise with the first way in which the arrays do not fit the header or each other."""
    if len(codebooks) != len(header.parts):
        raise TagbagError(f"it has {len(header.parts)} parts, but {len(codebooks)} codebooks")
    if not bags or (len(bags) > 1 and header.bagging.kind == "none"):
        raise TagbagError(f"it has {len(bags)} classifiers for the bagging {header.bagging.kind!r}")
    widths = [
        _check_part(part, codebook, f"codebooks/{at}")
        for at, (part, codebook) in enumerate(zip(header.parts, codebooks, strict=True))
    ]
    shared = {"2": 2, "tags": len(header.tags)}
    if None not in widths:
        shared["pooled"] = sum(filter(None, widths))
    for at, state in enumerate(bags):
        _check_bag(header, state, sizes := dict(shared), f"bags/{at}")
        shared["pooled"] = sizes["pooled"]
