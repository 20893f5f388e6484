"""Which module implements each name that a config can use.

Modules are imported only when used. This table is left out of the code hashes, because the module
that a job picks from it is hashed instead: a new entry reruns nothing.
"""

from importlib import import_module
from types import ModuleType

MODULES = {
    "extractor": {
        "audio-words": "tagbag.features.spectrum",
        "embeddings": "tagbag.features.embeddings",
        "mirex": "tagbag.features.mirex",
        "open-echonest": "tagbag.features.echonest",
        "plugin": "tagbag.features.plugin",
        "precomputed": "tagbag.features.precomputed",
        "texture": "tagbag.features.texture",
    },
    "classifier": {
        "ensemble": "tagbag.training.ensemble",
        "kernel": "tagbag.training.kernel",
        "svm": "tagbag.training.stacking",
    },
    "lasso": {"fast": "tagbag.encoding.lasso", "reference": "tagbag.encoding.reference"},
    "learner": {"fast": "tagbag.dictionary.online", "reference": "tagbag.dictionary.reference"},
    "svm": {"fast": "tagbag.training.svm", "reference": "tagbag.training.liblinear"},
}


def implementation(role: str, name: str) -> ModuleType:
    return import_module(MODULES[role][name])
