"""listen.html: each tag's worst errors and heaviest atoms, as links into the user's audio."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import numpy as np

from tagbag.evaluation.cell import Predictions
from tagbag.reporting.templates import template

ERRORS_SHOWN, OTHER_TAGS_SHOWN = 3, 6


@dataclass(frozen=True)
class Sound:
    clip: str
    note: str
    span: tuple[float, float] | None = None  # seconds


@dataclass
class TagSounds:
    tag: str
    positives: int
    lists: dict[str, list[Sound]] = field(default_factory=dict)  # by heading


def worst_errors(predictions: Predictions) -> list[TagSounds]:
    """Return each tag's positives with the lowest affinity, and negatives with the highest."""
    found = []
    for column, tag in enumerate(predictions.tags.tolist()):
        truth, affinity = predictions.truth[:, column], predictions.affinity[:, column]
        order = np.argsort(affinity, kind="stable")
        order = order[predictions.known[order, column]]
        sounds = TagSounds(tag, len(set(predictions.clips[truth])))
        worst = {"Misses": order[truth[order]], "False alarms": order[~truth[order]][::-1]}
        for heading, rows in worst.items():
            # With several fixed splits, a clip has a row for each time that it was tested.
            firsts = np.sort(np.unique(predictions.clips[rows], return_index=True)[1])
            sounds.lists[heading] = [
                Sound(predictions.clips[row], f"{affinity[row]:.2f}; {_tags_of(predictions, row)}")
                for row in rows[firsts[:ERRORS_SHOWN]]
            ]
        found.append(sounds)
    return found


def _tags_of(predictions: Predictions, row: int) -> str:
    tags = predictions.tags[predictions.truth[row]].tolist()
    more = f" and {len(tags) - OTHER_TAGS_SHOWN} more" if len(tags) > OTHER_TAGS_SHOWN else ""
    return f"tagged {', '.join(tags[:OTHER_TAGS_SHOWN])}{more}" if tags else "has no tag"


def render(title: str, tags: list[TagSounds], files: Mapping[str, Path], page: Path) -> str:
    """``files`` has each clip's audio, which is linked from where ``page`` will be."""

    def link(sound: Sound) -> str:
        path = os.path.relpath(files[sound.clip].resolve(), page.parent.resolve())
        span = "#t={:.1f},{:.1f}".format(*sound.span) if sound.span else ""
        return f"./{quote(os.fsencode(path))}{span}"

    return template("listen.html.jinja").render(title=title, tags=tags, link=link)
