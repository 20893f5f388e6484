rule evaluate:
    """Score the mean of the first K bags of one bagging and q, for each K in `1_5_10`."""
    input:
        unpack(test_set),
        bags=bags_of,
    output:
        cells="results/store/cells/{system}/{combine}/{test}/share{share}/{bagging}/q{q}/{replace}/repeat{repeat}/K{K}.npz",
    log:
        **logs(
            "cells/{system}/{combine}/{test}/share{share}/{bagging}/q{q}/{replace}/repeat{repeat}/K{K}"
        ),
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        combine=lambda w: w.combine.rpartition("-")[0],
        K=lambda w: w.K.split("_"),
    shell:
        job(
            "evaluate",
            input="bags folds labels",
            params="combine K",
            wildcards="bagging",
            output="cells",
        )


rule collect:
    """Gather one experiment's scores, intervals and verdicts."""
    input:
        unpack(collected),
        awaited=lambda w: awaited(w.name),
    output:
        tables=expand(
            "results/experiments/{{name}}/{table}.csv",
            table=[
                "scores",
                "intervals",
                "per_tag",
                "claims",
                "comparisons",
                "friedman",
                "confusion",
            ],
        ),
        predictions="results/experiments/{name}/predictions.npz",
        summary="results/experiments/{name}/summary.json",
    log:
        **logs("published/collect/{name}"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    shell:
        job("collect", input="request data", output="tables predictions summary")


rule scores:
    """Join the experiments' scores."""
    input:
        awaited=all_awaited,
        request=lambda w: request("scores", environment="core"),
        parts=of_every_experiment(rules.collect.output.tables[0]),
    output:
        scores=report("results/scores.csv", caption="../report/scores.rst", category="Scores"),
    log:
        **logs("published/scores/all"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("scores", input="parts", output="scores")
