"""The style, sizes and saving that all figures share."""

import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from tagbag.atomic import replacing
from tagbag.reporting.figure_names import FORMATS, signature

if TYPE_CHECKING:  # Figure 1 and timelines do without the metrics
    from tagbag.evaluation.intervals import Estimate

ONE_COLUMN, TWO_COLUMNS = 8.5 / 2.54, 17.8 / 2.54  # inches
LINE_HEIGHT = 0.125  # inches
CHARACTERS_PER_INCH = 16
STYLE = Path(__file__).with_name("paper.mplstyle")

# Okabe and Ito's colours, for colour-blind readers; the markers tell lines apart in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
BASELINE_STYLE: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 0.9}
_MARKERS = "os^Dv<>PX"
_CJK_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Arial Unicode MS", "Microsoft YaHei")
_NO_DATE: dict[str, dict[str, Any]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and save inside this context; the user's own matplotlibrc has no effect there."""
    installed = {font.name for font in fontManager.ttflist}
    families = ["DejaVu Sans", *(name for name in _CJK_FONTS if name in installed), "sans-serif"]
    styles: list[Any] = ["default", STYLE, {"font.family": families}]
    with matplotlib.style.context(styles), warnings.catch_warnings():
        # The SVG keeps such a character as text, for the viewer's fonts to draw.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def series_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def wrap(text: str, inches: float, max_lines: int | None = None) -> str:
    width = int(inches * CHARACTERS_PER_INCH)
    text = text.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")
    return textwrap.fill(text, width, max_lines=max_lines, placeholder="…", break_on_hyphens=False)


def shortened(name: str, length: int) -> str:
    """Cut from the middle, since tags often share a prefix."""
    keep = length // 3
    return name if len(name) <= length else f"{name[:keep]}…{name[keep + 1 - length :]}"


def bounds(estimates: Iterable["Estimate"]) -> np.ndarray:
    """Return (3, estimates): the values, the lows and the highs."""
    return np.array([estimate.interval for estimate in estimates]).reshape(-1, 3).T


def missing_bars(estimates: Iterable["Estimate"]) -> list[str]:
    """Say why some have no interval."""
    return list(
        dict.fromkeys(each.note.replace("No interval", "No bar") for each in estimates if each.note)
    )


def add_notes(figure: Figure, notes: Iterable[str]) -> None:
    """Write notes under the plots, and make the figure taller by as much."""
    if foot := "\n".join(wrap(note, 1.25 * figure.get_figwidth()) for note in notes):
        figure.set_figheight(figure.get_figheight() + LINE_HEIGHT * len(foot.splitlines()))
        figure.supxlabel(foot, x=0.01, ha="left", color="0.25")


def new_figure(width: float, height: float, notes: Iterable[str] = (), title: str = "") -> Figure:
    """A figure with ``height`` inches for its plots, a title above them and notes below."""
    head = wrap(title, width)
    figure = Figure(figsize=(width, height + LINE_HEIGHT * len(head.splitlines())))
    if head:
        figure.suptitle(head)
    add_notes(figure, notes)
    return figure


def message_figure(text: str) -> Figure:
    """Stands in for a figure that the scores turn out not to allow."""
    return new_figure(ONE_COLUMN, 0.3, title=text)


def dodge(index: int, count: int) -> float:
    """The shift, within half a unit either way, that keeps one of several series clear."""
    return (index - (count - 1) / 2) / count


def dot_plot(axes: Axes, labels: list[str], *series: list["Estimate"]) -> None:
    """A row per label, from the top, with each series' dot and interval."""
    rows = np.arange(len(labels))
    for index, (values, low, high) in enumerate(map(bounds, series)):
        y, style = rows + 0.7 * dodge(index, len(series)), series_style(index)
        axes.hlines(y, low, high, color=style["color"], linewidth=0.8)
        axes.plot(values, y, linestyle="none", markersize=2.8, **style)
    axes.set_yticks(rows, labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=4)
    axes.grid(axis="y")


def save(figure: Figure, paths: Iterable[str | Path]) -> None:
    """Write ``figure`` in the format of each path's suffix, the same bytes every time."""
    # Laying out is most of the cost of a drawing, so all formats share one layout.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    with matplotlib.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        for path in map(Path, paths):
            metadata = {"Creator": signature(path), **_NO_DATE.get(path.suffix, {})}
            with replacing(path) as scratch:
                figure.savefig(scratch, metadata=metadata if path.suffix[1:] in FORMATS else None)
