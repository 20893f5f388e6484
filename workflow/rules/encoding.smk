rule dictionary:
    """Learn PCA whitening and a dictionary, from a corpus or one fold's training clips."""
    input:
        frames=lambda w: frames_of(plan[w.dictionary].framing, plan[w.dictionary].shards),
        folds=lambda w: expand(rules.folds.output.folds, listing=plan[w.dictionary].folds or []),
    output:
        codebook="results/store/codebooks/{dictionary}/fold{fold}.npz",
    log:
        **logs("codebooks/{dictionary}/fold{fold}"),
    conda:
        lambda w: environment_file(environment_of(plan[w.dictionary].settings.solver))
    threads: 1
    resources:
        mem_mb=1000,
    params:
        settings=lambda w: as_json(plan[w.dictionary].settings),
        place=lambda w: plan[w.dictionary].framing.place,
    shell:
        job(
            "dictionary",
            input="frames folds",
            params="settings place",
            wildcards="fold",
            output="codebook",
        )


rule encode:
    """Store each frame's sparse code, once for all bags."""
    input:
        frames=lambda w: frames_of(plan[w.words].framing, w.shard, w.test),
        codebooks=lambda w: codebooks_of(plan[w.words]),
        folds=folds_that_limit_encoding,
    output:
        codes="results/store/codes/{words}/{test}/{shard}.h5",
    log:
        **logs("codes/{words}/{test}/{shard}"),
    conda:
        lambda w: environment_file(environment_of(plan[w.words].settings.solver))
    threads: 1
    resources:
        mem_mb=700,
    params:
        settings=lambda w: as_json(plan[w.words].settings),
        place=lambda w: plan[w.words].framing.place,
    shell:
        job("encode", input="frames codebooks folds", params="settings place", output="codes")
