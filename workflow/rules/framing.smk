rule frame:
    """Turn a shard's clips into frames."""
    output:
        result=plan.result("frame"),
    log:
        plan.log("frame"),
    benchmark:
        plan.benchmark("frame")
    conda:
        plan.environment("frame")
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=plan.job("frame"),
    shell:
        RUN_JOB
