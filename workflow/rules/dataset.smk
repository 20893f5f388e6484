rule inspect:
    """Open a shard's clips to learn which are usable."""
    output:
        result=plan.result("inspect"),
    log:
        plan.log("inspect"),
    benchmark:
        plan.benchmark("inspect")
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("inspect"),
    shell:
        RUN_JOB


rule folds:
    """Split the usable clips, keeping artists and identical files together."""
    input:
        inspected=plan.needs("folds", "inspected"),
    output:
        result=plan.result("folds"),
    log:
        plan.log("folds"),
    benchmark:
        plan.benchmark("folds")
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("folds"),
    shell:
        RUN_JOB


rule labels:
    """Choose the tags, and each fold's inner folds."""
    input:
        folds=plan.needs("labels", "folds"),
    output:
        result=plan.result("labels"),
    log:
        plan.log("labels"),
    benchmark:
        plan.benchmark("labels")
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("labels"),
    shell:
        RUN_JOB


rule dataset:
    """Publish the folds and the clips that were left out."""
    input:
        folds=plan.needs("dataset", "folds"),
        labels=plan.needs("dataset", "labels"),
    output:
        **plan.published["dataset"],
    log:
        "results/logs/dataset/{name}.log",
    benchmark:
        "results/logs/dataset/{name}.tsv"
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("dataset"),
    shell:
        RUN_JOB
