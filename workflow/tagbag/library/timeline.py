"""A file's tags over time, as a table and as a picture."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from tagbag.atomic import replacing
from tagbag.dataset.tables import write_csv
from tagbag.library.locks import locked
from tagbag.pipeline.model import Model
from tagbag.pipeline.streaming import Tagged
from tagbag.reporting.drawing import house_style, wrap

TAGS_SHOWN = 15
NAME_BYTES = 230  # of the 255 that a file name may have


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


def _stem(folder: Path, name: str, source: str) -> Path:
    """Return the song's own name, unless files of that name are not from the same ``source``."""
    while len(os.fsencode(name)) > NAME_BYTES:
        name = name[:-1]
    if not any(os.path.lexists(folder / f"{name}.{suffix}") for suffix in ("csv", "png")):
        return folder / name
    with suppress(OSError), Image.open(folder / f"{name}.png") as picture:
        if picture.info.get("Source") == source:
            return folder / name
    return folder / f"{name}.{source}"


def write_timeline(model: Model, tagged: Tagged, folder: Path) -> None:
    """Write a CSV and a PNG, over no other song's. Pauses have no rows, and are left blank."""
    assert tagged.times is not None and tagged.timeline is not None
    rows = (
        (tagged.path, round(start, 3), round(end, 3), tag, round(value, 6))
        for (start, end), values in zip(
            tagged.times.tolist(), tagged.timeline.tolist(), strict=True
        )
        for tag, value in zip(model.tags, values, strict=True)
        if not np.isnan(value)
    )
    name = Path(tagged.path).name
    source = hashlib.sha256(os.fsencode(os.path.realpath(tagged.path))).hexdigest()[:10]
    title = wrap(os.fsencode(name).decode(errors="replace"), inches=4, max_lines=1)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder), house_style():
        stem = _stem(folder, name, source)
        with replacing(f"{stem}.png") as scratch:
            figure = _draw(model, title, tagged.times, tagged.timeline)
            figure.savefig(scratch, metadata={"Source": source})
        write_csv(f"{stem}.csv", ["path", "start", "end", "tag", "probability"], rows)
