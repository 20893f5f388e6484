rule evaluate:
    """Score the first K bags of one bagging and q, for each K."""
    input:
        bags=plan.needs("evaluate", "bags"),
        folds=plan.needs("evaluate", "folds"),
        labels=plan.needs("evaluate", "labels"),
    output:
        result=plan.result("evaluate"),
    log:
        plan.log("evaluate"),
    benchmark:
        plan.benchmark("evaluate")
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=plan.job("evaluate"),
    shell:
        RUN_JOB


rule collect:
    """Gather one experiment's scores, intervals and verdicts."""
    input:
        cells=plan.needs("collect", "cells"),
        tuned=plan.needs("collect", "tuned"),
        summary=plan.needs("collect", "summary"),
    output:
        **plan.published["collect"],
    log:
        "results/logs/collect/{name}.log",
    benchmark:
        "results/logs/collect/{name}.tsv"
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=plan.job("collect"),
    shell:
        RUN_JOB


rule scores:
    """Join the experiments' scores."""
    input:
        scores=plan.needs("scores", "scores"),
        summary=plan.needs("scores", "summary"),
    output:
        scores=report(
            plan.published["scores"]["scores"], caption="../report/scores.rst", category="Scores"
        ),
    log:
        "results/logs/scores.log",
    benchmark:
        "results/logs/scores.tsv"
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("scores"),
    shell:
        RUN_JOB
