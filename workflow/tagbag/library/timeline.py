"""A file's tags over time, as a table and as a picture."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tagbag.dataset.tables import write_csv
from tagbag.pipeline.model import Model, Tagged
from tagbag.reporting.drawing import house_style, save

TAGS_SHOWN = 15


def _draw(model: Model, title: str, times: np.ndarray, timeline: np.ndarray) -> Figure:
    """Show the tags that at some time rise furthest above their priors."""
    shown = np.argsort(model.priors - np.nan_to_num(timeline).max(axis=0))[:TAGS_SHOWN]
    # Windows overlap, so each is drawn over the span nearest to its middle.
    middles = times.mean(axis=1)
    edges = np.concatenate([[0], (middles[1:] + middles[:-1]) / 2, [times[-1, 1]]])
    figure = Figure(figsize=(7, 0.9 + 0.17 * len(shown)), layout="constrained")
    axes = figure.subplots()
    rows = np.arange(len(shown) + 1) - 0.5
    mesh = axes.pcolormesh(edges, rows, timeline[:, shown].T, cmap="viridis", vmin=0, vmax=1)
    axes.set_yticks(range(len(shown)), [model.tags[tag] for tag in shown])
    axes.set(xlabel="Time (s)", title=title, ylim=(rows[-1], rows[0]))
    axes.grid(False)
    figure.colorbar(mesh, label="Probability")
    return figure


def write_timeline(model: Model, tagged: Tagged, stem: Path) -> None:
    """Write ``stem`` with .csv and .png added. Pauses have no rows, and are left blank."""
    assert tagged.times is not None and tagged.timeline is not None
    rows = (
        (tagged.path, round(start, 3), round(end, 3), tag, round(value, 6))
        for (start, end), values in zip(
            tagged.times.tolist(), tagged.timeline.tolist(), strict=True
        )
        for tag, value in zip(model.tags, values, strict=True)
        if not np.isnan(value)
    )
    write_csv(f"{stem}.csv", ["path", "start", "end", "tag", "probability"], rows)
    with house_style():
        figure = _draw(model, Path(tagged.path).name, tagged.times, tagged.timeline)
        save(figure, [f"{stem}.png"])
