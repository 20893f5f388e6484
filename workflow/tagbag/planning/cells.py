"""The cells that one variant of an experiment is scored in."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from tagbag.classifiers.bagging import Bagging
from tagbag.planning.experiments import Experiment, Variant
from tagbag.planning.sources import Sources, Unavailable
from tagbag.planning.store import key
from tagbag.planning.systems import CLEAN, System, Test, degraded, draw_wildcards, transfer

CELLS_PER_JOB = 20  # their values of K make up a file's name, whose length is limited


@dataclass(frozen=True)
class Cell:
    system: System
    test: Test
    bagging: Bagging = Bagging()  # noqa: RUF009
    K: int = 1
    train_share: float = 1.0
    in_grid: bool = True  # false for one that only a claim needs
    scored_with: tuple[int, ...] = ()  # every K of its job, as a start costs more than a cell

    @property
    def wildcards(self) -> dict[str, Any]:
        """Those of the rule `evaluate`."""
        store, method = self.test.data.store, self.system.classifier.combination
        combine = key(method, store.made_by("evaluate"))
        names = {"system": self.system.key, "combine": combine, "test": self.test.key}
        every_K = "_".join(map(str, sorted({self.K, *self.scored_with})))
        return names | {"share": self.train_share, "K": every_K, **draw_wildcards(self.bagging)}


def _grid(system: System, experiment: Experiment) -> Iterator[Cell]:
    """Yield the baseline, the grid, and the cell that the paper's first claim is about."""
    settings, clean = experiment.settings, degraded(system.data, CLEAN)
    for share in reversed(experiment.train_shares):
        yield Cell(system, clean, train_share=share)
        for repeat in range(settings.repeats):
            draws = [
                system.bagging(kind, q, repeat) for kind in settings.bagging for q in settings.q
            ]
            for draw, at in product(draws, range(0, len(settings.K), CELLS_PER_JOB)):
                some = tuple(settings.K[at : at + CELLS_PER_JOB])
                yield from (Cell(system, clean, draw, K, share, scored_with=some) for K in some)
            if "intra" in settings.bagging and share == 1:
                half = system.bagging("intra", 0.5, repeat, replace=False)
                if not (half in draws and 1 in settings.K):
                    yield Cell(system, clean, half, in_grid=False)


def cells_of(
    experiment: Experiment, variant: Variant, sources: Sources
) -> tuple[list[Cell], list[str]]:
    """Return the cells, the clean baseline first, and a sentence for each stand-in."""
    settings = experiment.settings
    data = sources.find(settings.dataset)
    system = System(data, variant, settings.solver, sources)
    cells, notes = list(_grid(system, experiment)), data.stand_ins + system.stand_ins
    cells += [Cell(system, degraded(data, name)) for name in settings.degrade]
    for name in settings.test_on:
        try:
            other = sources.find(name).in_order_of(data)
        except Unavailable as reason:
            notes.append(f"The test on {name} was not run. {reason}")
            continue
        other.check()
        whole = System(data, variant, settings.solver, sources, whole=True)
        cells.append(Cell(whole, transfer(data, other, name)))
    return cells, notes
