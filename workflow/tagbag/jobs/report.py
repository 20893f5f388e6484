"""Write the run's report."""

from pathlib import Path

from tagbag.atomic import read_json, write_text
from tagbag.evaluation.summary import read_summary
from tagbag.reporting.figure_names import remove_stale
from tagbag.reporting.page import render


def run(
    request: Path, summaries: list[Path], own: list[Path], shared: list[Path], html: Path
) -> None:
    """``own`` are the experiments' figures, and ``shared`` the run's."""
    remove_stale(html.with_name("figures"), [path.stem for path in shared])
    page = render(
        [*map(read_summary, summaries)],
        own_figures=own,
        shared_figures=shared,
        config=read_json(request)["config"],
    )
    write_text(html, page)
