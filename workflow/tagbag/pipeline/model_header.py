"""What a model file says of itself, and how the headers of earlier formats are read."""

from typing import Annotated, Any, Self

from pydantic import Field, SerializeAsAny, model_validator

from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.base import Classifier
from tagbag.errors import TagbagError
from tagbag.features.base import Features
from tagbag.kinds import KINDS, OUTSIDE, PRECOMPUTED, implementation, read_kind
from tagbag.settings.base import Pooling, Seed, Settings
from tagbag.settings.words import Words

# A header holds every setting, so that no default can change what a saved model does. These are
# the settings that were added after format 1, with the values that mean what was done before.
ADDED: dict[str, dict[str, Any]] = {
    "features": {"seconds": None, "columns": (), "revision": None, "device": "auto"},
    "classifier": {"shape": "gaussian"},
}
# Format 1 names only a classifier's kind. None of these is used once it is trained.
_NOT_IN_FORMAT_1 = {
    "svm": {"C": "auto", "stacking": True},
    "kernel": {"ridge": "auto", "sharing": "auto", "landmarks": 3000},
    "ensemble": {"C": "auto", "stumps": "auto", "learning_rate": 0.5},
}

Probability = Annotated[float, Field(ge=0, le=1)]


class SavedPart(Settings):
    features: SerializeAsAny[Features]
    pooling: Pooling
    words: Words | None
    fingerprint: str | None  # of the features' outside code or weights; format 1 has none

    @classmethod
    def of(cls, features: Features, pooling: str, words: Words | None) -> Self:
        saved = {"features": features.portable(), "fingerprint": features.fingerprint()}
        return cls.model_validate(saved | {"pooling": pooling, "words": words})


class Header(Settings):
    recipe: str
    tags: Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1)]
    priors: list[Probability]  # each tag's share of the training clips
    thresholds: list[Probability] | None  # format 1 has none
    sounds: list[str] | None  # other than music, among the training clips; unknown in format 1
    parts: Annotated[list[SavedPart], Field(min_length=1)]
    classifier: SerializeAsAny[Classifier]
    bagging: Bagging
    seed: Seed
    draws_by_bytes: bool = False  # format 1 seeds a clip's bags by its file, and not its audio

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.tags)) < len(self.tags):
            raise ValueError("two tags have the same name")
        for name, values in (("priors", self.priors), ("thresholds", self.thresholds)):
            if values is not None and len(values) != len(self.tags):
                raise ValueError(f"there are {len(self.tags)} tags, but {len(values)} {name}")
        bagging = self.bagging
        if bagging.kind not in ("none", "intra", "inter") or not 0 < bagging.q <= 1:
            raise ValueError(f"there is no bagging {bagging.kind!r} with q = {bagging.q}")
        for part in self.parts:
            alone = part.features.kind == PRECOMPUTED or part.pooling == "segments"
            if (alone and len(self.parts) > 1) or (part.words and part.pooling == "segments"):
                raise ValueError("its features and poolings do not go together")
        return self


def _complete(settings: Any, section: Any, place: str) -> Any:
    if missing := [name for name in settings if name not in section]:
        raise TagbagError(f"{place} lacks the setting {missing[0]!r}")
    return section


def _read_kind(role: str, section: dict[str, Any]) -> Any:
    """Only tagbag's own modules are imported, whatever the kind is."""
    kind = str(section["kind"])
    built_in = KINDS[role].keys() - {OUTSIDE, "audio-words"}  # words are stored beside their frames
    if kind not in built_in and not (role == "features" and ":" in kind):
        raise TagbagError(f"this tagbag opens no model with the {role} {kind!r}")
    fields = implementation(role, kind).model_fields
    added = {name: value for name, value in ADDED[role].items() if name in fields}
    return read_kind(role, _complete(fields, added | section, role))


def read_header(model: dict[str, Any], version: int = 2) -> Header:
    """Check a header of any format. None of the outside code that it names is imported or run."""
    model = _from_format_1(model) if version == 1 else model
    parts = [
        part | {"features": _read_kind("features", part["features"])} for part in model["parts"]
    ]
    for words in filter(None, (part["words"] for part in parts)):
        _complete(Words.model_fields, words, "words")
    _complete(vars(Bagging()), model["bagging"], "bagging")
    classifier = _read_kind("classifier", model["classifier"])
    if classifier.combination == "rank":
        raise TagbagError("ranks mean nothing for one clip")
    return Header.read(model | {"parts": parts, "classifier": classifier}, "header")


def _from_format_1(model: dict[str, Any]) -> dict[str, Any]:
    parts, seed = [], 0
    for part in model["parts"]:
        features, words = dict(part["extractor"]), part["words"]
        kind = features.pop("function", features["kind"])
        features["kind"] = "spectrum" if kind == "audio-words" else kind
        if kind == PRECOMPUTED:
            features["normalise"] = False
        if words:
            seed = words["seed"]
            words = {name: words[name] for name in words if name not in ("seed", "solver")}
        parts.append(
            {"features": features, "pooling": part["pooling"], "words": words, "fingerprint": None}
        )
    kind = model["classifier"]
    classifier = {"kind": kind, "z_limit": 3.0, **_NOT_IN_FORMAT_1.get(kind, {})}
    if kind == "ensemble":
        classifier["combine"] = model["combine"]
    return {name: model[name] for name in ("recipe", "tags", "priors", "bagging")} | {
        "thresholds": None,
        "sounds": None,
        "parts": parts,
        "classifier": classifier,
        "seed": seed,
        "draws_by_bytes": model["bagging"]["kind"] == "intra",
    }
