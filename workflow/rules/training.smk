rule tune:
    """Choose C and its like on one fold's non-bagged training clips."""
    input:
        frames=plan.needs("tune", "frames"),
        codes=plan.needs("tune", "codes"),
        folds=plan.needs("tune", "folds"),
        labels=plan.needs("tune", "labels"),
    output:
        result=plan.result("tune"),
    log:
        plan.log("tune"),
    benchmark:
        plan.benchmark("tune")
    conda:
        plan.environment("tune")
    threads: 1
    resources:
        mem_mb=plan.memory("tune"),
    params:
        job=plan.job("tune"),
    shell:
        RUN_JOB


rule train:
    """Draw, pool and train a range of bags for one bagging and q."""
    input:
        frames=plan.needs("train", "frames"),
        codes=plan.needs("train", "codes"),
        folds=plan.needs("train", "folds"),
        labels=plan.needs("train", "labels"),
        tuned=plan.needs("train", "tuned"),
    output:
        result=plan.result("train"),
    log:
        plan.log("train"),
    benchmark:
        plan.benchmark("train")
    conda:
        plan.environment("train")
    threads: 1
    resources:
        mem_mb=plan.memory("train"),
    params:
        job=plan.job("train"),
    shell:
        RUN_JOB


rule export:
    """Train on all clips and write a model file."""
    input:
        frames=plan.needs("export", "frames"),
        codes=plan.needs("export", "codes"),
        codebooks=plan.needs("export", "codebooks"),
        folds=plan.needs("export", "folds"),
        labels=plan.needs("export", "labels"),
        tuned=plan.needs("export", "tuned"),
    output:
        result=plan.result("export"),
    log:
        plan.log("export"),
    benchmark:
        plan.benchmark("export")
    conda:
        plan.environment("export")
    threads: 1
    resources:
        mem_mb=plan.memory("export"),
    params:
        job=plan.job("export"),
    shell:
        RUN_JOB


rule model:
    """Publish an experiment's model."""
    input:
        model=plan.needs("model", "model"),
    output:
        **plan.published["model"],
    log:
        "results/logs/model/{name}.log",
    benchmark:
        "results/logs/model/{name}.tsv"
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("model"),
    shell:
        RUN_JOB
