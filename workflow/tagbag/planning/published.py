"""The files with fixed names under ``results/``, by the stage that writes them."""

_EXPERIMENT = "results/experiments/{name}"
_DRAWN = ("pdf", "svg", "png")

PUBLISHED = {
    "dataset": {
        "folds": "results/datasets/{name}/folds.csv",
        "skipped": "results/datasets/{name}/skipped.csv",
        "summary": "results/datasets/{name}/summary.json",
    },
    "collect": {
        **{
            table: f"{_EXPERIMENT}/{table}.csv"
            for table in ("scores", "intervals", "per_tag", "claims", "comparisons", "friedman")
        },
        "predictions": f"{_EXPERIMENT}/predictions.npz",
        "summary": f"{_EXPERIMENT}/summary.json",
    },
    "model": {"model": f"{_EXPERIMENT}/model.tagbag"},
    "experiment_figures": {"figures": f"{_EXPERIMENT}/figures"},
    "scores": {"scores": "results/scores.csv"},
    "figure2": {suffix: f"results/figures/figure2.{suffix}" for suffix in _DRAWN},
    "pipeline": {suffix: f"results/figures/figure1.{suffix}" for suffix in _DRAWN},
    "tables": {
        f"{table}_{suffix}": f"results/tables/{table}.{suffix}"
        for table in ("table1", "table2", "claims", "systems")
        for suffix in ("tex", "md", "csv")
    },
    "report": {"html": "results/report.html"},
}


def outputs(stage: str, **names: str) -> dict[str, str]:
    return {key: path.format(**names) for key, path in PUBLISHED[stage].items()}
