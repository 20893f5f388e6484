# From the keys in a job's wildcards to the outputs of earlier rules.

from tagbag.classifiers.bagging import Bagging
from tagbag.dataset.splits import EACH
from tagbag.kinds import PRECOMPUTED
from tagbag.planning.experiments import entry_of
from tagbag.planning.streams import Coding, environment_of
from tagbag.planning.systems import CLEAN, bagging_of, draw_wildcards


def arrival(name):
    """Name a built-in data set's source, and have Snakemake plan again once it is there."""
    maker = checkpoints.synthesise if name == "demo" else checkpoints.download
    return maker.get(dataset=name).output.source


def source_of(data):
    """Name the download behind a data set. Its time says nothing, as the keys cover the audio."""
    if data.pending or not data.source:
        return arrival(data.source) if data.pending else []
    maker = rules.synthesise if data.source == "demo" else rules.download
    return ancient(expand(maker.output.source, dataset=data.source))


def folds_of(data):
    return expand(rules.folds.output.folds, listing=data.folds)


def labels_of(data):
    return expand(rules.labels.output.labels, listing=data.labels)


def frames_of(framing, shards, test=CLEAN):
    maker = rules.frame if framing.kept else rules.frame_for_now
    maker = rules.read_features if framing.features.kind == PRECOMPUTED else maker
    return expand(maker.output.frames, features=framing.key, test=test, shard=shards)


def characters_of(planned):
    shards = planned.exported.system.data.shards
    return frames_of(planned.character, shards) if planned.character else []


def codebooks_of(coding):
    key = coding.dictionary.key
    return expand(rules.dictionary.output.codebook, dictionary=key, fold=coding.folds)


def instances_of(system, data, test=CLEAN):
    """List every shard of the system's first part, then of its second, and so on."""
    files, codes = [], rules.encode.output.codes
    for stream in system.streams:
        if isinstance(stream, Coding):
            files += expand(codes, words=stream.key, test=test, shard=data.shards)
        else:
            files += frames_of(stream, data.shards, test)
    return files


def chosen_for(system, share, fold=EACH):
    folds = system.tuned_folds if fold == EACH or not system.tuned_folds else fold
    return expand(rules.tune.output.chosen, system=system.key, share=share, fold=folds)


def bags_of(wildcards):
    """List the ranges that hold the bags of the largest K."""
    if wildcards["test"] != CLEAN:
        return expand(rules.predict.output.bags, **wildcards)
    system, largest = plan[wildcards["system"]], int(wildcards["K"].split("_")[-1])
    folds, ranges = system.folds_by_job(wildcards["bagging"]), system.bag_ranges(largest)
    return expand(rules.train.output.bags, **wildcards, fold=folds, bags=ranges)


def test_set(wildcards):
    """Name the folds and labels of the clips that a cell is scored on."""
    if wildcards.test != CLEAN and plan[wildcards.test].trained_on:
        made = rules.transfer_set.output
        return {key: expand(made[key], listing=wildcards.test) for key in ("folds", "labels")}
    data = plan[wildcards.system].data
    return {"folds": folds_of(data), "labels": labels_of(data)}


def clips_of(data):
    return expand(
        rules.inspect.output.clips, inspection=data.inspection, shard=data.inspected_shards
    )


def all_codebooks_of(system):
    codings = [stream for stream in system.streams if isinstance(stream, Coding)]
    return [codebook for coding in codings for codebook in codebooks_of(coding)]


def folds_that_limit_encoding(wildcards):
    """A degraded clip is only ever tested, so it needs the codebook of its own fold alone."""
    folds = plan[wildcards.words].dictionary.folds if wildcards.test != CLEAN else None
    return expand(rules.folds.output.folds, listing=folds or [])


def baseline_of(wildcards):
    cell = {"system": wildcards.system, "test": CLEAN, "share": 1.0, "K": "1"}
    return bags_of(cell | draw_wildcards(Bagging()))


def to_fit_again(wildcards):
    """Name what an outside classifier is fitted from, as no file can hold it."""
    system = plan[wildcards.system]
    if system.classifier.storable:
        return {"instances": [], "chosen": []}
    return {"instances": instances_of(system, system.data), "chosen": chosen_for(system, 1.0)}
