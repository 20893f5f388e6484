"""From a recipe's name and overrides to typed settings for each stage."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import yaml

from tagbag.classifiers.base import Classifier
from tagbag.classifiers.multitag import Learner
from tagbag.errors import TagbagError, suggestion
from tagbag.features.base import Features
from tagbag.features.precomputed import Precomputed
from tagbag.kinds import PRECOMPUTED, read_kind
from tagbag.settings.config import Combined, RecipeSettings
from tagbag.settings.limits import refuse_vast
from tagbag.settings.words import Words
from tagbag.words.settings import AudioWords

_FREE_SECTIONS = ("options", "tune")  # their keys are the user's own


@dataclass(frozen=True)
class Part:
    """One stream of instances: frames, which may become audio words, and are then pooled."""

    features: Features
    pooling: str
    words: Words | None = None
    corpus: tuple[str | None, ...] = (None,)  # None: the training clips
    learner: str | None = None  # of the dictionary, if not the experiment's solver


@dataclass(frozen=True)
class Recipe:
    name: str
    parts: tuple[Part, ...]
    classifier: Classifier
    written: RecipeSettings  # as a user would write it, with every default

    @property
    def features_label(self) -> str:
        return self.written.features["kind"]

    @property
    def poolings(self) -> list[str]:
        return [part.pooling for part in self.parts]

    def learner(self, seed: int = 0, solver: str = "fast") -> Learner:
        return Learner.on(self.classifier, self.poolings, seed, solver)

    def for_single_clips(self) -> Self:
        """Return the recipe that a model holds: ranks mean nothing for one new clip."""
        if self.classifier.combination != "rank":
            return self
        return replace(self, classifier=self.classifier.changed(combine="probability"))


@cache
def built_in_recipes() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("recipes.yaml").read_bytes())


def flattened(overrides: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Write nested overrides as dotted keys. A mapping with a ``kind`` stays whole."""
    flat: dict[str, Any] = {}
    for key, value in overrides.items():
        free = prefix.rstrip(".").rpartition(".")[2] in _FREE_SECTIONS
        if isinstance(value, dict) and value and "kind" not in value and not free:
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def _override(recipe: dict[str, Any], key: str, value: Any) -> None:
    *path, last = key.split(".")
    node = recipe
    for step in path:
        if not isinstance(node.get(step), dict) and step not in (*_FREE_SECTIONS, "frames"):
            known = [name for name, inner in node.items() if isinstance(inner, dict)]
            raise TagbagError(
                f"{key}: the recipe has no section {step!r}. {suggestion(step, known)}"
            )
        node = node.setdefault(step, {})
    if last == "kind" and node.get("kind") != value:
        node.clear()  # the settings of one kind mean nothing to another
    node[last] = deepcopy(value)


def _part(section: dict[str, Any], pooling: str | None, place: str) -> tuple[Part, dict[str, Any]]:
    """Return a part, and its section with every default."""
    features = read_kind("features", section, place)
    if features.kind == PRECOMPUTED:
        raise TagbagError(f"{place}: give `precomputed` as a key of the data set instead.")
    if pooling and pooling not in features.poolings:
        raise TagbagError(
            f"`pooling: {pooling}` cannot take {features.kind}. "
            f"{suggestion(pooling, features.poolings)}"
        )
    part = Part(features, pooling or features.poolings[0])
    if isinstance(features, AudioWords):
        corpus = features.corpus or (None,)
        part = Part(
            features.framing(place), part.pooling, features.words(), corpus, features.learner
        )
    return part, features.model_dump(mode="json")


def _combined(section: dict[str, Any], pooling: str | None) -> tuple[list[Part], dict[str, Any]]:
    parts, sections = [], {}
    combined = Combined.read(section, "features")
    for name, inner in combined.parts.items():
        if inner is not None:
            place, own = f"features.parts.{name}", inner.pop("pooling", pooling)
            if inner.get("kind") == "combined" or own == "segments":
                raise TagbagError(f"{place} can be neither `combined` nor pooled by `segments`.")
            # A setting of the whole, such as `features.seconds`, is one of each part.
            part, written = _part(inner | combined.shared, own and str(own).lower(), place)
            parts.append(part)
            sections[name] = written | {"pooling": part.pooling}
    if not parts:
        raise TagbagError("features.parts must keep at least one part.")
    return parts, {"kind": "combined", "parts": sections}


def resolve(
    name: str,
    overrides: Mapping[str, Any] | None = None,
    *,
    own: Mapping[str, RecipeSettings] | None = None,
    precomputed: bool = False,
) -> Recipe:
    """Apply ``overrides``, dotted or nested, to a built-in recipe or one of the user's ``own``."""
    own = own or {}
    known = built_in_recipes() | {key: each.model_dump() for key, each in own.items()}
    if name not in known:
        raise TagbagError(f"There is no recipe {name!r}. {suggestion(name, known)}")
    refuse_vast(overrides, "The overrides")
    recipe, overrides = deepcopy(known[name]), flattened(overrides or {})
    if precomputed and name not in own:
        recipe.pop("pooling", None)
    for key in sorted(overrides, key=lambda key: (key.count("."), not key.endswith(".kind"))):
        if precomputed and key.partition(".")[0] == "features":
            raise TagbagError(f"{key} has no effect on a precomputed data set. Remove it.")
        _override(recipe, key, overrides[key])
    given = RecipeSettings.read(recipe, "the recipe")
    classifier, pooling = read_kind("classifier", given.classifier), given.pooling
    if precomputed:
        parts, features = [Part(Precomputed(), pooling or "mean-std")], {"kind": PRECOMPUTED}
    elif given.features.get("kind") == "combined":
        parts, features = _combined(given.features, pooling)
    else:
        part, features = _part(given.features, pooling, "features")
        parts = [part]
    written = given.changed(
        features=features,
        pooling=parts[0].pooling if len(parts) == 1 else pooling,
        classifier=classifier.model_dump(mode="json"),
    )
    resolved = Recipe(name, tuple(parts), classifier, written)
    if classifier.given("z_limit") and not any(resolved.learner().standardise):
        raise TagbagError("`z_limit` has no effect with `pooling: sum-sqrt`. Remove it.")
    classifier.check()
    return resolved
