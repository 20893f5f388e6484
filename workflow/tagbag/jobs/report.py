"""Write the one-page report."""

from pathlib import Path

from tagbag.atomic import read_json, write_text
from tagbag.reporting.page import render
from tagbag.reporting.summary import read_summaries


def run(
    request: Path,
    summaries: list[Path],
    drawn: list[Path],
    figure1: str,
    figure2: str,
    tables: list[str],
    html: Path,
) -> None:
    page = render(
        read_summaries(summaries),
        figure_folders=[str(path.parent) for path in drawn],
        figure2=figure2,
        pipeline=figure1,
        table_files=tables,
        config=read_json(request)["config"],
        versions=read_json(request)["made_by"],
    )
    write_text(html, page)
