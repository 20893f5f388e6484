checkpoint download:
    """Fetch and unpack a built-in data set, or read the user's copy."""
    output:
        result=plan.result("download"),
    log:
        plan.log("download"),
    benchmark:
        plan.benchmark("download")
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=plan.job("download"),
    shell:
        RUN_JOB


checkpoint synthesise:
    """Make the demo's synthetic collection."""
    output:
        result=plan.result("synthesise"),
    log:
        plan.log("synthesise"),
    benchmark:
        plan.benchmark("synthesise")
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("synthesise"),
    shell:
        RUN_JOB
