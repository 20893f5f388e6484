"""The style, sizes and saving that all figures share."""

import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from tagbag.atomic import replacing

ONE_COLUMN, TWO_COLUMNS = 8.5 / 2.54, 17.8 / 2.54  # inches
LINE_HEIGHT = 0.125  # inches
CHARACTERS_PER_INCH = 16
FORMATS = ("pdf", "svg", "png")
STYLE = Path(__file__).with_name("paper.mplstyle")

# Okabe and Ito's colours, for colour-blind readers; the markers tell lines apart in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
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


def column(records: Iterable[dict[str, Any]], key: str) -> np.ndarray:
    """One field of each record as floats, with NaN where it is undefined."""
    return np.array([record.get(key) for record in records], dtype=float)


def new_figure(width: float, height: float, notes: Iterable[str] = (), title: str = "") -> Figure:
    """A figure with ``height`` inches for its plots, a title above them and notes below."""
    foot = "\n".join(wrap(note, 1.15 * width) for note in notes)
    head = wrap(title, width)
    lines = len(foot.splitlines()) + len(head.splitlines())
    figure = Figure(figsize=(width, height + LINE_HEIGHT * lines))
    if head:
        figure.suptitle(head)
    if foot:
        figure.supxlabel(foot, x=0.01, ha="left", color="0.25")
    return figure


def dot_plot(
    axes: Axes, labels: list[str], values: np.ndarray, low: np.ndarray, high: np.ndarray
) -> None:
    """A row per label, from the top, with a dot and its interval."""
    rows = np.arange(len(labels))
    axes.hlines(rows, low, high, color=COLOURS[0], linewidth=0.8)
    axes.plot(values, rows, linestyle="none", markersize=2.8, **series_style(0))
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
        for path in paths:
            with replacing(path) as scratch:
                figure.savefig(scratch, metadata=_NO_DATE.get(scratch.suffix))
