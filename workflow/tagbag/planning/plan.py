"""Everything that a config asks for, by name."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tagbag.classifiers.bagging import Bagging
from tagbag.errors import TagbagError, suggestion
from tagbag.pipeline.model_header import SavedPart
from tagbag.planning.cells import Cell, cells_of
from tagbag.planning.experiments import Experiment, read_config
from tagbag.planning.sources import Sources, Unavailable
from tagbag.planning.store import Store
from tagbag.planning.streams import Framing, character
from tagbag.planning.systems import CLEAN, System, degraded
from tagbag.settings.config import ExportedCell


@dataclass(frozen=True)
class Planned:
    """One experiment's keys. While it ``awaits`` built-in data sets, they are provisional."""

    experiment: Experiment
    cells: list[list[Cell]]  # by variant
    stand_ins: list[str]
    exported: Cell | None = None
    character: Framing | None = None  # of the exported model's clips
    not_run: str | None = None
    awaits: tuple[str, ...] = ()


class Plan:
    """Reads the config and the data that is here, so that mistakes show before any job."""

    def __init__(self, raw: dict[str, Any], store: Store) -> None:
        self.config, self.experiments = read_config(raw)
        self.store, self.sources = store, Sources(self.config, store)
        self._planned: dict[str, Planned] = {}
        for name in self.experiments:
            self.experiment(name)

    def __getitem__(self, key: str) -> Any:
        """Return the settings that a wildcard's value names."""
        return self.store[key]

    def _exported(self, experiment: Experiment) -> Cell | None:
        settings, variant = experiment.settings, experiment.unswept
        if not settings.export:
            return None
        data = self.sources.find(settings.dataset)
        variant = replace(variant, recipe=variant.recipe.for_single_clips())
        system = System(data, variant, settings.solver, self.sources, whole=True)
        if isinstance(cell := settings.export, ExportedCell):
            return Cell(system, degraded(data, CLEAN), system.bagging(cell.bagging, cell.q), cell.K)
        return Cell(system, degraded(data, CLEAN), Bagging())

    def _plan(self, experiment: Experiment) -> Planned:
        self.sources.awaited.clear()
        try:
            self.sources.find(experiment.settings.dataset).check()
            found = [cells_of(experiment, each, self.sources) for each in experiment.variants]
            exported = self._exported(experiment)
        except Unavailable as reason:
            return Planned(experiment, [], [], not_run=str(reason))
        notes = list(dict.fromkeys(note for _, notes in found for note in notes))
        awaits = tuple(sorted(self.sources.awaited))
        heard = (
            character(experiment.unswept.recipe.parts[0], exported.system.data)
            if exported
            else None
        )
        cells = [cells for cells, _ in found]
        return Planned(experiment, cells, notes, exported, heard, awaits=awaits)

    def experiment(self, name: str) -> Planned:
        if name not in (known := self.experiments):
            raise TagbagError(f"The config has no experiment {name!r}. {suggestion(name, known)}")
        earlier = self._planned.get(name)
        if not earlier or any(map(self.sources.has_arrived, earlier.awaits)):
            try:
                self._planned[name] = self._plan(self.experiments[name])
            except TagbagError as error:
                raise TagbagError(f"experiment {name}: {error}") from None
        return self._planned[name]

    def planned(self) -> dict[str, Planned]:
        return {name: self.experiment(name) for name in self.experiments}

    def reads(self, path: str) -> bool:
        """Tell whether the config gives this file as a data set's folds."""
        given = [entry.folds for entry in self.config.datasets.values()]
        files = [Path(file).expanduser().resolve() for file in given if isinstance(file, str)]
        return Path(path).resolve() in files

    def model_request(self, name: str) -> str:
        if reason := self.experiment(name).not_run:
            raise TagbagError(f"experiment {name} was not run. {reason}")
        if not (cell := self.experiment(name).exported):
            raise TagbagError(f"experiment {name}: set `export: true` to get its model.")
        recipe, seed = cell.system.variant.recipe, cell.system.variant.seed
        parts = list(recipe.parts)
        if columns := cell.system.data.feature_names:
            parts = [replace(parts[0], features=parts[0].features.changed(columns=columns))]
        header = {
            "recipe": recipe.name,
            "parts": [SavedPart.of(each.features, each.pooling, each.words) for each in parts],
            "classifier": recipe.classifier,
            "bagging": vars(cell.bagging),
            "seed": seed,
        }
        content = {"header": header, "K": cell.K, "system": cell.system.key}
        return self.store.request("export", content, name)

    def notices(self) -> list[str]:
        """Say what was not run and what was stood in for."""
        planned = self.planned().items()
        lines = [f"Not run: {name}. {each.not_run}" for name, each in planned if each.not_run]
        return lines + [f"Stand-in in {name}: {s}" for name, e in planned for s in e.stand_ins]
