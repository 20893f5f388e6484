rule listen:
    """Link each tag's worst errors, and its heaviest atoms, to the audio."""
    input:
        unpack(to_be_heard),
        awaited=lambda w: awaited(w.name),
        request=lambda w: listen_request(plan, w.name),
    output:
        html="results/experiments/{name}/listen.html",
    log:
        **logs("published/listen/{name}"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    shell:
        job("listen", input="request baseline trained codes codebook", output="html")
