"""A user's config, checked as a whole and expanded into experiments and their variants."""

import itertools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tagbag.download.sources import SOURCES
from tagbag.errors import TagbagError, suggestion
from tagbag.planning.recipes import Recipe, flattened, resolve
from tagbag.planning.schema import checked

DEMO = "demo"
MAX_CELLS = 20_000
_SOURCE_KEYS = {"path", "mirror", "checksums"}


@dataclass(frozen=True)
class Variant:
    """One point on an experiment's ``sweep`` axes."""

    sweep: dict[str, Any]
    recipe: Recipe
    seed: int
    replace: bool

    def as_saved(self) -> "Variant":
        """Return the variant that a model file holds: ranks mean nothing for one new clip."""
        if self.recipe.combine != "rank":
            return self
        classifier = self.recipe.settings["classifier"] | {"combine": "probability"}
        recipe = Recipe(self.recipe.settings | {"classifier": classifier}, self.recipe.parts)
        return Variant(self.sweep, recipe, self.seed, self.replace)


@dataclass(frozen=True)
class Experiment:
    settings: dict[str, Any]
    variants: list[Variant]
    unswept: Variant  # what an exported model is made from


@dataclass(frozen=True)
class Config:
    settings: dict[str, Any]
    experiments: dict[str, Experiment]

    def dataset(self, name: str) -> dict[str, Any]:
        return self.settings["datasets"].get(name, {})

    def knows(self, name: str) -> bool:
        return name in (*self.settings["datasets"], *SOURCES, DEMO)


def is_own(entry: dict[str, Any]) -> bool:
    """Tell the user's own definition from options for a built-in data set."""
    return "tags" in entry and bool({"audio", "precomputed"} & set(entry))


def is_built_in(name: str, entry: dict[str, Any]) -> bool:
    return name in (*SOURCES, DEMO) and not is_own(entry)


def _check_dataset(name: str, entry: dict[str, Any]) -> None:
    place = f"datasets.{name}"
    if {"min_clips", "vocabulary"} <= set(entry):
        raise TagbagError(f"{place}: `min_clips` has no effect beside `vocabulary`. Remove one.")
    if not is_built_in(name, entry):
        if ("audio" in entry) == ("precomputed" in entry):
            cure = suggestion(name, SOURCES) if _SOURCE_KEYS & set(entry) else ""
            raise TagbagError(
                f"{place} is not built in, and needs `audio` or `precomputed`. {cure}"
            )
        idle = _SOURCE_KEYS | {"clips"}
    else:
        idle = _SOURCE_KEYS | {"audio", "precomputed"} if name == DEMO else {"clips"}
    if unused := sorted(idle & set(entry)):
        raise TagbagError(f"{place}: `{unused[0]}` has no effect on this data set. Remove it.")


def _variant(
    config: dict[str, Any], settings: dict[str, Any], sweep: dict[str, Any], precomputed: bool
) -> Variant:
    overrides = settings["set"] | sweep
    seed = checked(overrides.pop("seed", config["seed"]), "seed", "seed")
    replace = checked(overrides.pop("replace", settings["replace"]), "replace", "replace")
    recipe = resolve(settings["recipe"], config["recipes"], overrides, precomputed=precomputed)
    if settings["solver"] != "fast" and not (
        "C" in recipe.settings["classifier"] or any(part.words for part in recipe.parts)
    ):
        raise TagbagError("`solver` has no effect without a lasso or an SVM. Remove it.")
    resolved = recipe.settings | {"seed": seed, "replace": replace}
    return Variant({key: _at(resolved, key, sweep[key]) for key in sweep}, recipe, seed, replace)


def _at(settings: Any, key: str, typed: Any) -> Any:
    """Return a swept value as it was understood, so that ``1e-3`` is reported as a number."""
    for step in key.split(".") if isinstance(typed, str) else ():
        settings = settings[step]
    return settings if isinstance(typed, str) else typed


def _experiment(config: dict[str, Any], settings: dict[str, Any], typed: set[str]) -> Experiment:
    name, entry = settings["dataset"], config["datasets"].get(settings["dataset"], {})
    built_in = is_built_in(name, entry)
    if not built_in and not entry:
        known = [*config["datasets"], *SOURCES, DEMO]
        raise TagbagError(f"There is no data set {name!r}. {suggestion(name, known)}")
    if not built_in and "tags" not in entry:
        raise TagbagError(f"datasets.{name} needs `tags`, the tag file.")
    idle = (typed | set(settings["sweep"])) & {"K", "q", "replace", "repeats"}
    if idle and not settings["bagging"]:
        raise TagbagError(f"`{min(idle)}` has no effect without `bagging: [intra]` or `[inter]`.")
    settings["set"] = flattened(settings["set"])
    if both := set(settings["set"]) & set(settings["sweep"]):
        raise TagbagError(f"{min(both)} is in both `set` and `sweep`. Remove one.")
    settings |= {key: sorted(set(settings[key])) for key in ("K", "q")}
    settings["bagging"] = list(dict.fromkeys(settings["bagging"]))
    grid = math.prod(len(settings[key]) for key in ("bagging", "K", "q")) * settings["repeats"]
    if (cells := (grid + 1) * math.prod(map(len, settings["sweep"].values()))) > MAX_CELLS:
        raise TagbagError(f"The grid has {cells} cells, and the limit is {MAX_CELLS}. Split it.")
    precomputed = "precomputed" in entry or (
        built_in and name != DEMO and "audio" not in entry and SOURCES[name].precomputed
    )
    variants: list[Variant] = []
    for values in itertools.product(*settings["sweep"].values()):
        sweep = dict(zip(settings["sweep"], values, strict=True))
        if (variant := _variant(config, settings, sweep, precomputed)) not in variants:
            variants.append(variant)
    return Experiment(settings, variants, _variant(config, settings, {}, precomputed))


def refuse_repeated_keys(path: Path) -> None:
    """YAML readers keep only the last of two equal keys, which would drop settings unseen."""
    try:
        nodes = [yaml.compose(path.read_bytes())]
    except (OSError, yaml.YAMLError):  # Snakemake has read it by other means
        return
    for node in nodes:
        if isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if key.value in seen:
                    line = key.start_mark.line + 1
                    raise TagbagError(
                        f"{path}, line {line}: {key.value!r} is given twice. Merge them."
                    )
                seen.add(key.value)
                nodes.append(value)
        elif isinstance(node, yaml.SequenceNode):
            nodes += node.value


def read_config(raw: dict[str, Any]) -> Config:
    """Check everything that can be checked without opening a data set."""
    settings = checked(raw)
    for name, entry in settings["datasets"].items():
        _check_dataset(name, entry)
    for name in settings["recipes"]:
        try:
            resolve(name, settings["recipes"], {}, precomputed=False)
        except TagbagError as error:
            raise TagbagError(f"recipes.{name}: {error}") from None
    experiments: dict[str, Experiment] = {}
    as_typed = raw["experiments"] if isinstance(raw["experiments"], list) else [raw["experiments"]]
    for typed, experiment in zip(as_typed, settings["experiments"], strict=True):
        name = experiment["name"]
        if name.casefold() in map(str.casefold, experiments):
            raise TagbagError(f"Two experiments are called {name!r}. Rename one.")
        try:
            experiments[name] = _experiment(settings, experiment, set(typed))
        except TagbagError as error:
            raise TagbagError(f"experiment {name}: {error}") from None
    return Config(settings, experiments)
