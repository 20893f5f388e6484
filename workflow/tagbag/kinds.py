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
        "precomputed": "tagbag.dataset.precomputed",
        "texture": "tagbag.features.texture",
    },
    "classifier": {
        "ensemble": "tagbag.classifiers.ensemble",
        "kernel": "tagbag.classifiers.kernel",
        "svm": "tagbag.classifiers.stacking",
    },
    "lasso": {"fast": "tagbag.words.lasso", "reference": "tagbag.words.spams_lasso"},
    "learner": {"fast": "tagbag.words.online", "reference": "tagbag.words.spams_dictionary"},
    "svm": {"fast": "tagbag.classifiers.svm", "reference": "tagbag.classifiers.liblinear"},
}


def implementation(role: str, name: str) -> ModuleType:
    return import_module(MODULES[role][name])
