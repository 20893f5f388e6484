rule inspect:
    """Open a shard's clips to learn which are usable, and fingerprint them."""
    input:
        manifest=ancient(MANIFEST),
        source=lambda w: source_of(plan[w.shard]),
    output:
        clips="results/store/clips/{inspection}/{shard}.json",
    log:
        **logs("clips/{inspection}/{shard}"),
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("inspect", input="manifest", output="clips")


rule folds:
    """Split the usable clips, keeping artists and copies together."""
    input:
        listing=ancient(LISTING),
        clips=lambda w: clips_of(plan[w.listing]),
    output:
        folds="results/store/folds/{listing}/folds.json",
    log:
        **logs("folds/{listing}/folds"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("folds", input="listing clips", output="folds")


rule labels:
    """Choose the tags, and say which clips have them and where that is known."""
    input:
        listing=ancient(LISTING),
        folds=lambda w: folds_of(plan[w.listing]),
    output:
        labels="results/store/labels/{listing}/labels.npz",
    log:
        **logs("labels/{listing}/labels"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("labels", input="listing folds", output="labels")


rule dataset:
    """Publish how the labels were read, and the clips that were left out."""
    input:
        source=lambda w: source_of(dataset(w)),
        request=lambda w: requests.dataset_request(plan, w.dataset),
        listing=lambda w: ancient(LISTING.format(listing=dataset(w).labels)),
        folds=lambda w: folds_of(dataset(w)),
    output:
        skipped="results/datasets/{dataset}/skipped.csv",
        summary="results/datasets/{dataset}/summary.json",
    log:
        **logs("published/dataset/{dataset}"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("dataset", input="request listing folds", output="skipped summary")


rule folds_table:
    """Publish the folds, unless this file is where the config takes them from."""
    input:
        source=lambda w: source_of(dataset(w)),
        request=lambda w: request("folds_table", w.dataset, "core", folds=dataset(w).folds),
        folds=lambda w: folds_of(dataset(w)),
    output:
        table="results/datasets/{dataset}/folds.csv",
    log:
        **logs("published/folds_table/{dataset}"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("folds_table", input="folds", output="table")
