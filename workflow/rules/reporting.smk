rule figure2:
    """Draw ROC-AUC against q."""
    input:
        awaited=all_awaited,
        request=lambda w: request("figure2"),
        summaries=of_every_experiment(rules.collect.output.summary),
    output:
        svg=report(
            "results/figures/figure2.svg", caption="../report/figure2.rst", category="Figures"
        ),
        pdf="results/figures/figure2.pdf",
        png="results/figures/figure2.png",
    log:
        **logs("published/figure2/all"),
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("figure2", input="summaries", output="svg pdf png")


rule experiment_figure:
    """Draw one of an experiment's own figures."""
    input:
        request=lambda w: request("figure", f"own/{w.name}/{w.figure}"),
        summaries=rules.collect.output.summary,
    output:
        svg="results/experiments/{name}/figures/{figure}.svg",
        pdf="results/experiments/{name}/figures/{figure}.pdf",
        png="results/experiments/{name}/figures/{figure}.png",
    log:
        **logs("published/figure/own/{name}/{figure}"),
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("figure", input="summaries", wildcards="figure", output="svg pdf png")


rule shared_figure:
    """Draw several experiments' conditions together."""
    input:
        request=lambda w: request("figure", w.figure, experiments=list(plan.experiments)),
        summaries=of_every_experiment(rules.collect.output.summary),
    output:
        svg="results/figures/{figure}.svg",
        pdf="results/figures/{figure}.pdf",
        png="results/figures/{figure}.png",
    log:
        **logs("published/figure/{figure}"),
    wildcard_constraints:
        figure="|".join(CONDITION_FIGURES),
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("figure", input="summaries", wildcards="figure", output="svg pdf png")


rule experiment_report:
    """Write one experiment's own page, which outlasts the config."""
    input:
        request=lambda w: request("experiment_report", w.name),
        summary=rules.collect.output.summary,
        figures=lambda w: figures_of(w.name),
    output:
        html="results/experiments/{name}/report.html",
    log:
        **logs("published/experiment_report/{name}"),
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("experiment_report", input="summary figures", output="html")


rule tables:
    """Set the tables as LaTeX, Markdown and CSV."""
    input:
        awaited=all_awaited,
        request=lambda w: request("tables"),
        summaries=of_every_experiment(rules.collect.output.summary),
    output:
        tables=report(
            expand(
                "results/tables/{table}.{suffix}",
                table=["comparison", "conditions", "claims", "table1", "table2", "systems"],
                suffix=["tex", "md", "csv"],
            ),
            caption="../report/tables.rst",
            category="Tables",
        ),
    log:
        **logs("published/tables/all"),
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("tables", input="summaries", output="tables")


rule figure1:
    """Draw the rules that made these results."""
    input:
        awaited=all_awaited,
        request=lambda w: request("figure1"),
        results=[rules.scores.output.scores, rules.figure2.output.svg, *rules.tables.output],
    output:
        svg=report(
            "results/figures/figure1.svg", caption="../report/pipeline.rst", category="Figures"
        ),
        pdf="results/figures/figure1.pdf",
        png="results/figures/figure1.png",
    log:
        **logs("published/figure1/all"),
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        store=str(STORE),
    shell:
        job("figure1", input="results", params="store", output="svg pdf png")


rule report:
    """Write everything on one self-contained page."""
    input:
        request=lambda w: request("report", config=plan.config),
        summaries=of_every_experiment(rules.collect.output.summary),
        own=lambda w: figures_of(*plan.experiments),
        shared=lambda w: [
            rules.figure1.output.svg,
            rules.figure2.output.svg,
            *shared_figures_of_run(),
        ],
    output:
        html=report("results/report.html", caption="../report/page.rst", category="Report"),
    log:
        **logs("published/report/all"),
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("report", input="request summaries own shared", output="html")
