"""The features of a data set that has arrays in place of audio."""

from tagbag.features.base import Features


class Precomputed(Features):
    """Instances that were extracted elsewhere, and are read as they are."""

    kind: str = "precomputed"
    columns: tuple[str, ...] = ()  # their names, in a saved model whose tables had headers
