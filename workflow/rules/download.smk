checkpoint download:
    """Fetch and unpack a built-in data set, or read the user's copy."""
    output:
        source=DOWNLOADED,
    log:
        **logs("sources/{dataset}/download"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        key=lambda w: plan.sources.keys[w.dataset],
        options=lambda w: as_json(plan.sources.options(w.dataset)),
    shell:
        job("download", params="key options", wildcards="dataset", output="source")


checkpoint synthesise:
    """Make the demo's synthetic collection."""
    output:
        source=SYNTHESISED,
    log:
        **logs("synthetic/{dataset}/synthesise"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        key=lambda w: plan.sources.keys[w.dataset],
        clips=lambda w: entry_of(plan.config, w.dataset).clips,
    shell:
        job("synthesise", params="key clips", output="source")
