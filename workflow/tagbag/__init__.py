"""Music auto-tagging: audio words, instance bagging and the taggers that improve on them."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that a job or a command pays only for the imports it needs.
_PUBLIC = {
    "InterSongBagging": "tagbag.training.estimators",
    "IntraSongBagging": "tagbag.training.estimators",
    "MultiTagSVM": "tagbag.training.estimators",
    "TagbagError": "tagbag.errors",
    "load_model": "tagbag.model.tagger",
    "mirex_features": "tagbag.features.mirex",
    "search": "tagbag.model.retrieval",
    "sparse_encode": "tagbag.encoding.lasso",
    "train": "tagbag.model.fitting",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'tagbag' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
