rule figure2:
    """Draw retrieval AUC against q."""
    input:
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


rule experiment_figures:
    """Draw one experiment's own figures."""
    input:
        request=lambda w: request("experiment_figures", w.name),
        summary=rules.collect.output.summary,
    output:
        drawn="results/experiments/{name}/figures/drawn.json",
    log:
        **logs("published/experiment_figures/{name}"),
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job("experiment_figures", input="summary", output="drawn")


rule tables:
    """Set the tables as LaTeX, Markdown and CSV."""
    input:
        request=lambda w: request("tables"),
        summaries=of_every_experiment(rules.collect.output.summary),
    output:
        tables=report(
            expand(
                "results/tables/{table}.{suffix}",
                table=["table1", "table2", "claims", "systems"],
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
        drawn=of_every_experiment(rules.experiment_figures.output.drawn),
        figure1=rules.figure1.output.svg,
        figure2=rules.figure2.output.svg,
        tables=rules.tables.output.tables,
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
        job("report", input="request summaries drawn figure1 figure2 tables", output="html")
