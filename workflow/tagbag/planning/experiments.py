"""A user's config, checked as a whole and expanded into experiments and their variants."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

from tagbag.audio import degradation
from tagbag.download.sources import SOURCES
from tagbag.errors import TagbagError, suggestion
from tagbag.pipeline.recipe import Recipe, flattened, resolve
from tagbag.settings.config import Config, Draws, ExperimentSettings
from tagbag.settings.dataset import DataSetSettings
from tagbag.settings.limits import refuse_vast

DEMO = "demo"
MAX_CELLS, MAX_BAGS = 20_000, 100_000
_SOURCE_KEYS = {"path", "mirror", "checksums"}


@dataclass(frozen=True)
class Variant:
    """One point on an experiment's ``sweep`` axes."""

    sweep: dict[str, Any]
    recipe: Recipe
    seed: int
    replace: bool


@dataclass(frozen=True)
class Experiment:
    settings: ExperimentSettings
    variants: list[Variant]
    unswept: Variant  # what an exported model is made from

    @property
    def train_shares(self) -> list[float]:
        return sorted({*self.settings.train_share, 1.0})


def entry_of(config: Config, name: str) -> DataSetSettings:
    return config.datasets.get(name) or DataSetSettings()


def is_built_in(config: Config, name: str) -> bool:
    """Tell options for a built-in data set from the user's own under the same name."""
    entry = entry_of(config, name)
    own = entry.has_labels and (entry.audio or entry.precomputed)
    return name in (*SOURCES, DEMO) and not own


def is_precomputed(config: Config, name: str) -> bool:
    entry = entry_of(config, name)
    from_source = is_built_in(config, name) and name != DEMO and not entry.audio
    return bool(entry.precomputed) or (from_source and SOURCES[name].precomputed)


def _check_dataset(config: Config, name: str) -> None:
    entry, place = config.datasets[name], f"datasets.{name}"
    if entry.given("min_clips") and entry.given("vocabulary"):
        raise TagbagError(f"{place}: `min_clips` has no effect beside `vocabulary`. Remove one.")
    if not is_built_in(config, name):
        if bool(entry.audio) == bool(entry.precomputed):
            cure = suggestion(name, SOURCES) if _SOURCE_KEYS & entry.model_fields_set else ""
            raise TagbagError(
                f"{place} is not built in, and needs `audio` or `precomputed`. {cure}"
            )
        idle = _SOURCE_KEYS | {"clips"}
    else:
        idle = _SOURCE_KEYS | {"audio", "precomputed"} if name == DEMO else {"clips"}
    if unused := idle & entry.model_fields_set:
        raise TagbagError(f"{place}: `{min(unused)}` has no effect on this data set. Remove it.")


def _check_labelled(config: Config, name: str) -> None:
    if not is_built_in(config, name):
        if name not in config.datasets:
            known = [*config.datasets, *SOURCES, DEMO]
            raise TagbagError(f"There is no data set {name!r}. {suggestion(name, known)}")
        if not config.datasets[name].has_labels:
            raise TagbagError(f"datasets.{name} needs `tags`, `folders` or `metadata`.")


def _check_conditions(config: Config, settings: ExperimentSettings) -> None:
    precomputed = is_precomputed(config, settings.dataset)
    if settings.degrade and precomputed:
        raise TagbagError("`degrade` needs audio, and this data set is precomputed. Remove it.")
    for name in settings.degrade:
        degradation.check(name)
    for name in settings.test_on:
        _check_labelled(config, name)
        if name in (settings.dataset, "clean", *settings.degrade):
            raise TagbagError(f"`test_on` needs a data set of another name than {name!r}.")
        if is_precomputed(config, name) != precomputed:
            raise TagbagError(f"`test_on`: {name} and {settings.dataset} must both have audio.")


def _check_size(settings: ExperimentSettings) -> None:
    systems = math.prod(map(len, settings.sweep.values())) * len({*settings.train_share, 1})
    draws = len(settings.bagging) * len(settings.q) * settings.repeats
    for count, limit, what in (
        (systems * (draws * len(settings.K) + 1), MAX_CELLS, "cells"),
        (systems * draws * max(settings.K), MAX_BAGS, "bags a fold"),
    ):
        if count > limit:
            raise TagbagError(f"The grid has {count} {what}, and the limit is {limit}. Split it.")


def _variant(config: Config, settings: ExperimentSettings, sweep: dict[str, Any]) -> Variant:
    overrides = flattened(settings.overrides) | sweep
    seed, replace = overrides.pop("seed", config.seed), overrides.pop("replace", settings.replace)
    draws = Draws.read({"seed": seed, "replace": replace})
    precomputed = is_precomputed(config, settings.dataset)
    recipe = resolve(settings.recipe, overrides, own=config.recipes, precomputed=precomputed)
    solves = recipe.classifier.uses_solver or any(part.words for part in recipe.parts)
    if settings.solver != "fast" and not solves:
        raise TagbagError("`solver` has no effect without a lasso or an SVM. Remove it.")
    resolved = recipe.written.model_dump() | draws.model_dump()
    understood = {key: _as_understood(resolved, key, value) for key, value in sweep.items()}
    return Variant(understood, recipe, draws.seed, draws.replace)


def _as_understood(settings: Any, key: str, typed: Any) -> Any:
    """Return a swept value as it was read, so that ``1e-3`` is reported as a number."""
    for step in key.split(".") if isinstance(typed, str) else ():
        settings = settings.get(step) if isinstance(settings, dict) else None
    return settings if isinstance(typed, str) and isinstance(settings, str | int | float) else typed


def _experiment(config: Config, settings: ExperimentSettings) -> Experiment:
    _check_labelled(config, settings.dataset)
    _check_conditions(config, settings)
    idle = (settings.model_fields_set | set(settings.sweep)) & {"K", "q", "replace", "repeats"}
    if idle and not settings.bagging:
        raise TagbagError(f"`{min(idle)}` has no effect without `bagging: [intra]` or `[inter]`.")
    if both := set(flattened(settings.overrides)) & set(settings.sweep):
        raise TagbagError(f"{min(both)} is in both `set` and `sweep`. Remove one.")
    settings = settings.changed(
        **{key: tuple(sorted({*getattr(settings, key)})) for key in ("K", "q", "train_share")},
        **{
            key: (*dict.fromkeys(getattr(settings, key)),)
            for key in ("bagging", "degrade", "test_on")
        },
    )
    _check_size(settings)
    variants: list[Variant] = []
    for values in itertools.product(*settings.sweep.values()):
        variant = _variant(config, settings, dict(zip(settings.sweep, values, strict=True)))
        if all(variant.sweep != other.sweep for other in variants):
            variants.append(variant)
    unswept = _variant(config, settings, {}) if settings.sweep else variants[0]
    if settings.export:
        unswept.recipe.classifier.check_storable()
    return Experiment(settings, variants, unswept)


def read_config(raw: dict[str, Any]) -> tuple[Config, dict[str, Experiment]]:
    """Check everything that can be checked without opening a data set."""
    refuse_vast(raw, "The config")
    config = Config.read(raw)
    for name in config.datasets:
        _check_dataset(config, name)
    for name in config.recipes:
        try:
            resolve(name, own=config.recipes)
        except TagbagError as error:
            raise TagbagError(f"recipes.{name}: {error}") from None
    experiments: dict[str, Experiment] = {}
    for settings in config.experiments:
        if settings.name.casefold() in map(str.casefold, experiments):
            raise TagbagError(f"Two experiments are called {settings.name!r}. Rename one.")
        try:
            experiments[settings.name] = _experiment(config, settings)
        except TagbagError as error:
            raise TagbagError(f"experiment {settings.name}: {error}") from None
    return config, experiments
