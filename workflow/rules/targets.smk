# What a run makes unless it is told otherwise, and the inputs of the rules that publish.

from tagbag.planning.listening import heard, listen_request
from tagbag.reporting.figure_names import CONDITION_FIGURES, experiment_figures, shared_figures


def awaited(*names):
    """Have Snakemake plan these experiments again when the data that they wait for is there."""
    with plain_errors():
        return [arrival(source) for name in names for source in plan.experiment(name).awaits]


def all_awaited(wildcards):
    """Without this a job would stay due for the sake of inputs that were only provisional."""
    return awaited(*plan.experiments)


def planned(wildcards):
    with plain_errors():
        return plan.experiment(wildcards.name)


def dataset(wildcards):
    with plain_errors():
        return plan.sources.find_or_pending(wildcards.dataset)


def of_every_experiment(pattern):
    return expand(pattern, name=list(plan.experiments))


def request(job, name="all", environment="plots", **content):
    """Name the file that is newer than a job's outputs whenever its code or ``content`` is new."""
    content |= {"experiments": list(plan.experiments)} if name == "all" else {}
    return plan.store.request(job, content, name, environment=environment)


def usual_targets(wildcards):
    return [*rules.scores.output, *rules.tables.output, *rules.report.output]


def targets_that_depend_on_data(wildcards):
    awaited(*plan.experiments)
    ran = [each for each in plan.planned().values() if not each.not_run]
    exported = [each.experiment.settings.name for each in ran if each.exported]
    datasets = sorted({each.experiment.settings.dataset for each in ran})
    tables = expand(rules.folds_table.output.table, dataset=datasets)
    return [
        *expand(rules.export.output.model, name=exported),
        *(table for table in tables if not plan.reads(table)),
        *expand(rules.collect.output, name=list(plan.experiments)),
        *of_every_experiment(rules.experiment_report.output),
        *of_every_experiment(rules.listen.output),
        *(cell for name in plan.experiments for cell in cell_files(name)),
        *expand(rules.dataset.output, dataset=datasets),
        *rules.figure1.output,
        *rules.figure2.output,
    ]


def model_request(wildcards):
    with plain_errors():
        return plan.model_request(wildcards.name)


def asked(name):
    cell, chosen = str(rules.evaluate.output.cells), str(rules.tune.output.chosen)
    with plain_errors():
        return requests.experiment_request(plan, name, cell, chosen)


def cell_files(name):
    cells = (cell for variant in asked(name).variants for cell in variant.cells)
    return list(dict.fromkeys(cell.path for cell in cells))


def figures_of(*names):
    """Which figures an experiment has depends on its tags, and so waits for its data."""
    awaited(*names)
    svg = str(rules.experiment_figure.output.svg)
    return [
        svg.format(name=name, figure=figure)
        for name in names
        for figure in experiment_figures(asked(name))
    ]


def shared_figures_of_run():
    figures = shared_figures([asked(name) for name in plan.experiments])
    return expand(rules.shared_figure.output.svg, figure=figures)


def collected(wildcards):
    """Name all that one experiment's results are gathered from."""
    each, content = planned(wildcards), asked(wildcards.name)
    datasets = [] if each.not_run else each.experiment.settings.dataset
    return {
        "request": plan.store.request("collect", content.model_dump(mode="json"), wildcards.name),
        "data": expand(rules.dataset.output.summary, dataset=datasets),
        "cells": cell_files(wildcards.name),
        "chosen": [file for variant in content.variants for file in variant.tuned],
    }


def to_be_heard(wildcards):
    baseline, coding = heard(planned(wildcards))
    inputs = {"baseline": [], "trained": [], "codes": [], "codebook": []}
    if baseline:
        inputs["baseline"] = expand(rules.evaluate.output.cells, **baseline.wildcards)
    if coding:
        shards, codes = baseline.system.data.shards, rules.encode.output.codes
        inputs["trained"] = bags_of(baseline.wildcards)
        inputs["codes"] = expand(codes, words=coding.key, test=CLEAN, shard=shards)
        inputs["codebook"] = codebooks_of(coding)[:1]
    return inputs
