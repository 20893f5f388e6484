rule dictionary:
    """Learn PCA whitening and a dictionary, from a corpus or one fold's training clips."""
    input:
        frames=plan.needs("dictionary", "frames"),
        folds=plan.needs("dictionary", "folds"),
    output:
        result=plan.result("dictionary"),
    log:
        plan.log("dictionary"),
    benchmark:
        plan.benchmark("dictionary")
    conda:
        plan.environment("dictionary")
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=plan.job("dictionary"),
    shell:
        RUN_JOB


rule encode:
    """Store each frame's sparse code, once for all bags."""
    input:
        frames=plan.needs("encode", "frames"),
        codebooks=plan.needs("encode", "codebooks"),
    output:
        result=plan.result("encode"),
    log:
        plan.log("encode"),
    benchmark:
        plan.benchmark("encode")
    conda:
        plan.environment("encode")
    threads: 1
    resources:
        mem_mb=700,
    params:
        job=plan.job("encode"),
    shell:
        RUN_JOB
