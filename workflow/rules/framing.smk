rule frame:
    """Turn a shard's clips, clean or degraded, into frames: of one kind, or of a few quick ones."""
    input:
        manifest=ancient(MANIFEST),
        source=lambda w: source_of(plan[w.shard]),
    output:
        frames="results/store/frames/{features}/{test}/{shard}.h5",
    log:
        **logs("frames/{features}/{test}/{shard}"),
    conda:
        lambda w: environment_file(plan[w.features].features.environment)
    threads: 1
    resources:
        mem_mb=lambda w: plan[w.features].features.resources()["mem_mb"],
        gpu=lambda w: plan[w.features].features.resources().get("gpu", 0),
    params:
        settings=lambda w: as_json(plan[w.features].together),
    shell:
        job("frame", input="manifest", params="settings", wildcards="test", output="frames")


rule frame_for_now:
    """The same for hours of spectra, which are deleted once they are encoded."""
    input:
        manifest=ancient(MANIFEST),
        source=lambda w: source_of(plan[w.shard]),
    output:
        frames=temp("results/store/spectra/{features}/{test}/{shard}.h5"),
    log:
        **logs("spectra/{features}/{test}/{shard}"),
    conda:
        lambda w: environment_file(plan[w.features].features.environment)
    threads: 1
    resources:
        mem_mb=lambda w: plan[w.features].features.resources()["mem_mb"],
    params:
        settings=lambda w: as_json(plan[w.features].together),
    shell:
        job("frame", input="manifest", params="settings", wildcards="test", output="frames")


rule read_features:
    """Gather a shard's precomputed instances."""
    input:
        manifest=ancient(MANIFEST),
        source=lambda w: source_of(plan[w.shard]),
    output:
        frames="results/store/precomputed/{features}/{test}/{shard}.h5",
    log:
        **logs("precomputed/{features}/{test}/{shard}"),
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    shell:
        job("read_features", input="manifest", output="frames")
