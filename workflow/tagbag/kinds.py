"""Which class or module implements each name that a config can use.

Each is imported only when used. This table is left out of the code hashes, because the module
that a job picks from it is hashed instead: a new entry reruns nothing.
"""

from importlib import import_module
from typing import Any

from tagbag.errors import TagbagError, suggestion

OUTSIDE = "module:name"  # stands for any kind with a colon, which names the user's own code
PRECOMPUTED = "precomputed"  # what any features become on a precomputed data set
CHARACTER = "character"  # what a model hears beside its features, to know music from noise

KINDS = {
    "features": {
        "audio-words": "tagbag.words.settings:AudioWords",
        "spectrum": "tagbag.features.spectrum:Spectrum",
        "open-echonest": "tagbag.features.echonest:OpenEchoNest",
        "mirex": "tagbag.features.mirex:Mirex",
        "texture": "tagbag.features.texture:Texture",
        "musicnn": "tagbag.features.musicnn:Musicnn",
        "embeddings": "tagbag.features.embeddings:Embeddings",
        OUTSIDE: "tagbag.features.plugin:Plugin",
        PRECOMPUTED: "tagbag.features.precomputed:Precomputed",
        CHARACTER: "tagbag.features.character:Character",
    },
    "classifier": {
        "svm": "tagbag.classifiers.stacking:StackedSvm",
        "ensemble": "tagbag.classifiers.ensemble:Ensemble",
        "kernel": "tagbag.classifiers.kernel:KernelRidge",
        "logistic": "tagbag.classifiers.probes:Logistic",
        "mlp": "tagbag.classifiers.probes:Perceptron",
        OUTSIDE: "tagbag.classifiers.outside:OutsideClassifier",
    },
    "inspector": {
        "audio": "tagbag.dataset.opening:inspect_shard",
        PRECOMPUTED: "tagbag.dataset.precomputed:inspect_shard",
    },
    "lasso": {
        "fast": "tagbag.words.lasso:encoder",
        "reference": "tagbag.words.spams_lasso:encoder",
    },
    "learner": {
        "fast": "tagbag.words.online:learn_dictionary",
        "reference": "tagbag.words.spams_dictionary:learn_dictionary",
    },
    "svm": {
        "fast": "tagbag.classifiers.svm:Design",
        "reference": "tagbag.classifiers.liblinear:Design",
    },
}


def module_of(role: str, kind: str) -> str:
    return KINDS[role][OUTSIDE if ":" in kind else kind].partition(":")[0]


def implementation(role: str, kind: str) -> Any:
    name = KINDS[role][OUTSIDE if ":" in kind else kind].partition(":")[2]
    return getattr(import_module(module_of(role, kind)), name)


def read_kind(role: str, section: Any, place: str = "") -> Any:
    """Check a ``features`` or ``classifier`` section, at ``place`` in the config, by its kind."""
    place, known = (
        place or role,
        [kind for kind in KINDS[role] if kind not in (OUTSIDE, PRECOMPUTED, CHARACTER)],
    )
    if not isinstance(section, dict) or "kind" not in section:
        raise TagbagError(f"{place} needs a `kind`: one of {', '.join(known)}.")
    if ":" not in (kind := str(section["kind"])) and kind not in KINDS[role]:
        raise TagbagError(f"{place}.kind cannot be {kind!r}. {suggestion(kind, known)}")
    return implementation(role, kind).read(section, place)
