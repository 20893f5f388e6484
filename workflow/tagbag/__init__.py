"""Music auto-tagging: audio words, instance bagging and the taggers that improve on them."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Loaded on first use, so that a job or a command pays only for the imports it needs.
_PUBLIC = {
    "InterSongBagging": "tagbag.pipeline.estimators",
    "IntraSongBagging": "tagbag.pipeline.estimators",
    "MultiTagSVM": "tagbag.pipeline.estimators",
    "TagbagError": "tagbag.errors",
    "Tagger": "tagbag.pipeline.tagger",
    "load_model": "tagbag.pipeline.model",
    "mirex_features": "tagbag.features.mirex",
    "search": "tagbag.library.retrieval",
    "sparse_encode": "tagbag.words.lasso",
    "train": "tagbag.pipeline.training",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'tagbag' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
