"""From a recipe's name and overrides to the settings of each stage."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from tagbag.errors import TagbagError, suggestion
from tagbag.planning.schema import checked, checked_kind

WORD_KEYS = (
    "atoms",
    "corpus",
    "stack",
    "variance",
    "penalty",
    "sample",
    "passes",
    "learner",
    "share",
)
MAX_STACKED_DIMS = 10_000  # PCA holds a square matrix of this side


@dataclass(frozen=True)
class Part:
    """One stream of instances."""

    extractor: dict[str, Any]
    words: dict[str, Any] | None  # how frames become audio words, if they do
    pooling: str


@dataclass(frozen=True)
class Recipe:
    settings: dict[str, Any]  # as a user would write it, with every default
    parts: list[Part]

    @property
    def label(self) -> str:
        return self.settings["features"]["kind"]

    @property
    def combine(self) -> str:
        return self.settings["classifier"].get("combine", "probability")

    def classifier(self, solver: str) -> dict[str, Any]:
        """Return what training depends on. Members are combined later, so that sweep is free."""
        settings = {k: v for k, v in self.settings["classifier"].items() if k != "combine"}
        if settings["kind"] == "svm" and settings["stacking"]:
            settings["C2"] = settings["C"]
        if "C" in settings:
            settings["solver"] = solver
        return settings | {"standardise": [part.pooling != "sum-sqrt" for part in self.parts]}


@cache
def built_in_recipes() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())


def flattened(overrides: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Write nested overrides as dotted keys. A mapping with a ``kind`` stays whole."""
    flat: dict[str, Any] = {}
    for key, value in overrides.items():
        if isinstance(value, dict) and value and "kind" not in value:
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def _override(recipe: dict[str, Any], key: str, value: Any) -> None:
    *path, last = key.split(".")
    node = recipe
    for step in path:
        if not isinstance(node.get(step), dict) and step != "options":
            known = [name for name, inner in node.items() if isinstance(inner, dict)]
            raise TagbagError(
                f"{key}: the recipe has no section {step!r}. {suggestion(step, known)}"
            )
        node = node.setdefault(step, {})
    if last == "kind" and node.get("kind") != value:
        node.clear()  # the settings of one kind mean nothing to another
    node[last] = deepcopy(value)


def _part(features: dict[str, Any], pooling: str | None) -> Part:
    extractor, words = dict(features), None
    if ":" in extractor["kind"]:
        extractor |= {"kind": "plugin", "function": features["kind"]}
    if features["kind"] == "audio-words":
        words = {key: extractor.pop(key) for key in WORD_KEYS}
        if features["top"] and not features["bands"]:
            raise TagbagError("`top` has no effect without `bands`. Remove it.")
        dims = words["stack"] * (features["bands"] or features["window"] // 2 + 1)
        if dims > MAX_STACKED_DIMS:
            raise TagbagError(
                f"A stack of frames has {dims} values, and the limit is {MAX_STACKED_DIMS}. "
                "Lower `stack` or `window`, or set `bands`."
            )
    if pooling == "segments" and features["kind"] in ("audio-words", "embeddings"):
        raise TagbagError(
            f"`pooling: segments` cannot take {features['kind']}. Set another pooling."
        )
    return Part(extractor, words, pooling or ("sum-sqrt" if words else "mean-std"))


def _combined_parts(features: dict[str, Any], pooling: str | None) -> list[Part]:
    parts, resolved = [], {}
    for name, settings in features["parts"].items():
        if settings is not None:
            place = f"features.parts.{name}"
            own = settings.pop("pooling", pooling)
            own = own and checked(own, "pooling", f"{place}.pooling")
            settings = checked_kind(settings, "features", place)
            if settings["kind"] == "combined" or own == "segments":
                raise TagbagError(f"{place} can be neither `combined` nor pooled by `segments`.")
            parts.append(_part(settings, own))
            resolved[name] = settings | {"pooling": parts[-1].pooling}
    if not parts:
        raise TagbagError("features.parts must keep at least one part.")
    features["parts"] = resolved
    return parts


def resolve(
    name: str, own: dict[str, Any], overrides: dict[str, Any], *, precomputed: bool
) -> Recipe:
    """Apply dotted ``overrides`` to one of the user's ``own`` recipes or a built-in one."""
    known = built_in_recipes() | own
    if name not in known:
        raise TagbagError(f"There is no recipe {name!r}. {suggestion(name, known)}")
    recipe = deepcopy(known[name])
    if precomputed and name not in own:
        recipe.pop("pooling", None)
    for key in sorted(overrides, key=lambda key: (key.count("."), not key.endswith(".kind"))):
        if precomputed and key.partition(".")[0] == "features":
            raise TagbagError(f"{key} has no effect on a precomputed data set. Remove it.")
        _override(recipe, key, overrides[key])
    recipe = checked(recipe, "recipe", "the recipe")
    sets_limit = "z_limit" in recipe["classifier"]
    recipe["classifier"] = checked_kind(recipe["classifier"], "classifier", "classifier")
    recipe["features"] = checked_kind(recipe["features"], "features", "features")
    if precomputed:
        recipe["features"] = {"kind": "precomputed"}
    if recipe["features"]["kind"] == "combined":
        parts = _combined_parts(recipe["features"], recipe.get("pooling"))
    else:
        parts = [_part(recipe["features"], recipe.get("pooling"))]
        recipe["pooling"] = parts[0].pooling
    if all(part.pooling == "sum-sqrt" for part in parts):
        if sets_limit:
            raise TagbagError("`z_limit` has no effect with `pooling: sum-sqrt`. Remove it.")
        recipe["classifier"].pop("z_limit", None)
    return Recipe(recipe, parts)
