rule figure2:
    """Draw retrieval AUC against q."""
    input:
        summary=plan.needs("figure2", "summary"),
    output:
        **plan.others("figure2", "svg"),
        svg=report(
            plan.published["figure2"]["svg"], caption="../report/figure2.rst", category="Figures"
        ),
    log:
        "results/logs/figure2.log",
    benchmark:
        "results/logs/figure2.tsv"
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("figure2"),
    shell:
        RUN_JOB


rule pipeline:
    """Draw the rules that this config uses."""
    output:
        **plan.others("pipeline", "svg"),
        svg=report(
            plan.published["pipeline"]["svg"], caption="../report/pipeline.rst", category="Figures"
        ),
    log:
        "results/logs/pipeline.log",
    benchmark:
        "results/logs/pipeline.tsv"
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("pipeline"),
    shell:
        RUN_JOB


rule experiment_figures:
    """Draw one experiment's own figures."""
    input:
        summary=plan.needs("experiment_figures", "summary"),
    output:
        figures=directory(plan.published["experiment_figures"]["figures"]),
    log:
        "results/logs/experiment_figures/{name}.log",
    benchmark:
        "results/logs/experiment_figures/{name}.tsv"
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("experiment_figures"),
    shell:
        RUN_JOB


rule tables:
    """Set the tables as LaTeX, Markdown and CSV."""
    input:
        summary=plan.needs("tables", "summary"),
    output:
        **plan.others("tables", "table1_csv", "table2_csv", "claims_csv"),
        table1_csv=report(
            plan.published["tables"]["table1_csv"],
            caption="../report/tables.rst",
            category="Tables",
        ),
        table2_csv=report(
            plan.published["tables"]["table2_csv"],
            caption="../report/tables.rst",
            category="Tables",
        ),
        claims_csv=report(
            plan.published["tables"]["claims_csv"],
            caption="../report/tables.rst",
            category="Tables",
        ),
    log:
        "results/logs/tables.log",
    benchmark:
        "results/logs/tables.tsv"
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("tables"),
    shell:
        RUN_JOB


rule report:
    """Write everything on one self-contained page."""
    input:
        summary=plan.needs("report", "summary"),
        figures=plan.needs("report", "figures"),
        figure2=plan.needs("report", "figure2"),
        pipeline=plan.needs("report", "pipeline"),
        tables=plan.needs("report", "tables"),
    output:
        html=report(
            plan.published["report"]["html"], caption="../report/page.rst", category="Report"
        ),
    log:
        "results/logs/report.log",
    benchmark:
        "results/logs/report.tsv"
    localrule: True
    conda:
        "../../envs/plots.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("report"),
    shell:
        RUN_JOB
