"""Everything that a config asks for, as jobs."""

import platform
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from tagbag import __version__
from tagbag.classifiers.bagging import Bagging
from tagbag.errors import TagbagError, suggestion
from tagbag.planning.config import DEMO, Config, Experiment, is_built_in
from tagbag.planning.published import outputs
from tagbag.planning.sources import Pending, Sources, Unavailable
from tagbag.planning.store import Store
from tagbag.planning.systems import System

PACKAGES = (
    *("snakemake", "numpy", "scipy", "numba", "soundfile", "soxr", "av", "matplotlib"),
    *("spams-bin", "liblinear-official", "torch", "transformers"),
)


def _versions() -> dict[str, str]:
    found = {"tagbag": __version__, "python": platform.python_version()}
    for package in PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def _cells(system: System, settings: dict[str, Any]) -> list[dict[str, Any]]:
    """Plan the baseline, the grid, and the cell that the paper's first claim is about."""
    wanted = [(Bagging(), [1], True)]
    for repeat in range(settings["repeats"]):
        for kind in settings["bagging"]:
            wanted += [
                (system.bagging(kind, q, repeat), settings["K"], True) for q in settings["q"]
            ]
        if "intra" in settings["bagging"]:
            half = system.bagging("intra", 0.5, repeat, replace=False)
            if not any(bagging == half and 1 in counts for bagging, counts, _ in wanted):
                wanted.append((half, [1], False))
    cells = []
    for bagging, counts, in_grid in wanted:
        index, bagged = system.cells(bagging, counts), bagging.kind != "none"
        cells += [
            {
                "bagging": bagging.kind,
                "K": K if bagged else None,
                "q": bagging.q if bagged else None,
                "repeat": bagging.repeat,
                "replace": bagging.replace,
                "in_grid": in_grid,
                "path": str(Path(index).with_name(f"K{K}.npz")),
                "index": index,
            }
            for K in counts
        ]
    return cells


class Plan:
    """Each public method adds a job that writes under ``results/``, and returns its job file.

    The jobs that it needs are added too. `Pending` is raised while a data set has yet to arrive.
    """

    def __init__(self, config: Config, store: Store) -> None:
        self.config, self.store, self.sources = config, store, Sources(config, store)
        self._collected: dict[str, str] = {}

    def _publish(self, stage: str, settings: dict, inputs: dict, **names: str) -> str:
        return self.store.add_published(stage, settings, inputs, outputs(stage, **names))

    def _experiment(self, name: str) -> Experiment:
        if name not in (known := self.config.experiments):
            raise TagbagError(f"The config has no experiment {name!r}. {suggestion(name, known)}")
        return known[name]

    def _gathered(self, *names: str) -> dict[str, list[str]]:
        """Return the files of these names from every experiment."""
        jobs = [self.store.jobs[self.collect(name)] for name in self.config.experiments]
        return {name: [job.outputs[name] for job in jobs] for name in names}

    def dataset(self, name: str) -> str:
        data = self.sources.find(name).data
        data.check()
        inputs = {"folds": [data.folds], "labels": [data.labels(data.seed)]}
        settings = {"name": name, "skipped": data.collection.skipped}
        return self._publish("dataset", settings, inputs, name=name)

    def _variants(self, experiment: Experiment) -> tuple[list[dict[str, Any]], list[str]]:
        found = self.sources.find(experiment.settings["dataset"])
        variants, stand_ins, solver = [], list(found.stand_ins), experiment.settings["solver"]
        for variant in experiment.variants:
            system = System(found.data, variant, solver, self.sources)
            stand_ins += system.stand_ins
            variants.append(
                {
                    "sweep": variant.sweep,
                    "seed": variant.seed,
                    "replace": variant.replace,
                    "solver": solver,
                    "recipe": variant.recipe.settings,
                    "tuned": system.tuned,
                    "cells": _cells(system, experiment.settings),
                }
            )
        return variants, list(dict.fromkeys(stand_ins))

    def collect(self, name: str) -> str:
        if name in self._collected:
            return self._collected[name]
        experiment = self._experiment(name)
        dataset = experiment.settings["dataset"]
        built_in = is_built_in(dataset, self.config.dataset(dataset))
        settings = {
            "name": name,
            "dataset": dataset,
            "recipe": experiment.settings["recipe"],
            "features": experiment.unswept.recipe.label,
            "synthetic": built_in and dataset == DEMO,
            "builtin": built_in,
            "swept": list(experiment.settings["sweep"]),
        }
        inputs: dict[str, list[str]] = {}
        try:
            inputs["summary"] = [self.store.jobs[self.dataset(dataset)].outputs["summary"]]
            variants, stand_ins = self._variants(experiment)
            settings |= {"not_run": None, "stand_ins": stand_ins, "variants": variants}
            indexes = [cell.pop("index") for variant in variants for cell in variant["cells"]]
            inputs["cells"] = list(dict.fromkeys(indexes))
            inputs["tuned"] = list(dict.fromkeys(path for v in variants for path in v["tuned"]))
        except Unavailable as reason:
            settings |= {"not_run": str(reason), "stand_ins": [], "variants": []}
            inputs = {}
        except TagbagError as error:
            raise TagbagError(f"experiment {name}: {error}") from None
        self._collected[name] = self._publish("collect", settings, inputs, name=name)
        return self._collected[name]

    def model(self, name: str) -> str:
        experiment = self._experiment(name)
        settings, cell = experiment.settings, experiment.settings["export"]
        data = self.sources.find(settings["dataset"]).data
        system = System(data, experiment.unswept.as_saved(), settings["solver"], self.sources)
        bagged = isinstance(cell, dict)
        bagging = system.bagging(cell["bagging"], cell["q"]) if bagged else Bagging()
        model = system.model(bagging, cell["K"] if bagged else 1, settings["recipe"])
        return self._publish("model", {}, {"model": [model]}, name=name)

    def experiment_figures(self, name: str) -> str:
        files = self.store.jobs[self.collect(name)].outputs
        return self._publish("experiment_figures", {}, {"summary": [files["summary"]]}, name=name)

    def scores(self) -> str:
        return self._publish("scores", {}, self._gathered("scores", "summary"))

    def figure2(self) -> str:
        return self._publish("figure2", {}, self._gathered("summary"))

    def tables(self) -> str:
        return self._publish("tables", {}, self._gathered("summary"))

    def pipeline(self) -> str:
        jobs = self.store.needed([self.scores(), self.figure2(), self.tables()]).values()
        makers = {path: job.stage for job in jobs for path in job.outputs.values()}
        edges = {(makers[p], job.stage) for job in jobs for ps in job.inputs.values() for p in ps}
        for source in self.sources.stages():
            edges |= {(source, job.stage) for job in jobs if not any(job.inputs.values())}
        edges |= {("figure2", "report"), ("tables", "report")}
        return self._publish("pipeline", {"edges": sorted(edges)}, {})

    def report(self) -> str:
        inputs = self._gathered("summary") | {
            "figures": [
                outputs("experiment_figures", name=name)["figures"]
                for name in self.config.experiments
            ],
            "figure2": [outputs("figure2")["svg"]],
            "pipeline": [outputs("pipeline")["svg"]],
            "tables": list(outputs("tables").values()),
        }
        settings = {"config": self.config.settings, "versions": _versions()}
        return self._publish("report", settings, inputs)

    def everything(self) -> list[str]:
        """Return the job files of the default targets."""
        jobs = [self.scores(), self.figure2(), self.tables(), self.pipeline(), self.report()]
        for name, experiment in self.config.experiments.items():
            jobs.append(self.experiment_figures(name))
            if experiment.settings["export"] and name not in self.not_run():
                jobs.append(self.model(name))
        return jobs

    def check(self) -> None:
        """Plan each experiment whose data is here, so that its mistakes show before any job."""
        for name in self.config.experiments:
            with suppress(Pending):
                self.collect(name)

    def not_run(self) -> dict[str, str]:
        """Return the reason for each planned experiment whose data cannot be had."""
        jobs = {name: self.store.jobs[path].settings for name, path in self._collected.items()}
        return {name: job["not_run"] for name, job in jobs.items() if job["not_run"]}

    def notices(self) -> list[str]:
        """Say what was not run and what was stood in for."""
        lines = [f"Not run: {name}. {reason}" for name, reason in self.not_run().items()]
        for name, path in self._collected.items():
            lines += [
                f"Stand-in in {name}: {s}" for s in self.store.jobs[path].settings["stand_ins"]
            ]
        return lines
