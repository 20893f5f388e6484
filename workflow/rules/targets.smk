# What a run makes unless it is told otherwise, and the inputs of the rules that publish.


def awaited(*names):
    """Have Snakemake plan these experiments again when the data that they wait for is there."""
    with plain_errors():
        return [arrival(source) for name in names for source in plan.experiment(name).awaits]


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
    return [*rules.scores.output, *rules.report.output]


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
        *expand(rules.dataset.output, dataset=datasets),
        *rules.figure1.output,
        *rules.figure2.output,
    ]


def model_request(wildcards):
    with plain_errors():
        return plan.model_request(wildcards.name)


def collected(wildcards):
    """Name all that one experiment's results are gathered from."""
    each, cell, chosen = planned(wildcards), rules.evaluate.output.cell, rules.tune.output.chosen
    datasets = [] if each.not_run else each.experiment.settings.dataset
    return {
        "request": requests.collect_request(plan, wildcards.name, str(cell), str(chosen)),
        "data": expand(rules.dataset.output.summary, dataset=datasets),
        "cells": [str(cell).format(**one.wildcards) for cells in each.cells for one in cells],
        "chosen": [file for cells in each.cells for file in chosen_for(cells[0].system, 1.0)],
    }
