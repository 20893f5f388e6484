"""report.html: one page that needs no other file."""

import base64
import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tagbag.evaluation.bootstrap import REPLICATES
from tagbag.reporting.summary import Summary, named_point, points, sweep_figure_name, title
from tagbag.reporting.tables import all_tables
from tagbag.reporting.typeset import number, with_interval

TEMPLATE = Path(__file__).with_name("report.html.jinja")


def _embedded(path: str | Path, kind: str = "image/svg+xml") -> str:
    return f"data:{kind};base64,{base64.b64encode(Path(path).read_bytes()).decode()}"


def _figures(summary: Summary, folder: str) -> list[tuple[str, str]]:
    """The caption and the content of each figure that the experiment has."""
    captions = {
        "per_tag_gain": "Each tag's gain from bagging, at the cell named in advance.",
        **{sweep_figure_name(key): f"The effect of {key}." for key in summary["swept"]},
        "mean_ranks": "Mean ranks of the variants without bagging.",
    }
    paths = {text: Path(folder, f"{name}.svg") for name, text in captions.items()}
    return [(text, _embedded(path)) for text, path in paths.items() if path.exists()]


def render(
    summaries: list[Summary],
    *,
    figure_folders: list[str],
    figure2: str,
    pipeline: str,
    table_files: list[str],
    config: dict[str, Any],
    versions: dict[str, str],
) -> str:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATE.parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        title=title, number=number, with_interval=with_interval, named=named_point, points=points
    )
    environment.filters["json"] = lambda value, indent=2: json.dumps(
        value, indent=indent, ensure_ascii=False
    )
    return environment.get_template(TEMPLATE.name).render(
        summaries=summaries,
        figures=[_figures(*pair) for pair in zip(summaries, figure_folders, strict=True)],
        figure2=_embedded(figure2),
        pipeline=_embedded(pipeline),
        tables=all_tables(summaries),
        files={Path(path).name: _embedded(path, "text/plain") for path in table_files},
        replicates=REPLICATES,
        config=config,
        versions=versions,
    )
