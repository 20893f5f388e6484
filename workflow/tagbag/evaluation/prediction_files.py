"""Anybody's predictions: a row for each clip and tag, or a column for each tag."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagbag.dataset.cells import plain
from tagbag.dataset.names import CLIP_COLUMNS, ClipIndex
from tagbag.dataset.spelling import tag_key
from tagbag.dataset.tables import Table, read_table
from tagbag.errors import TagbagError

SHAPES = "Give the columns path, tag and probability, or a column of paths and one for each tag."
_TAG_COLUMNS = ("tag", "label", "class")
_VALUE_COLUMNS = ("probability", "prob", "score", "affinity", "prediction", "confidence")


@dataclass(frozen=True)
class PredictionFile:
    table: Table
    clip_column: int
    long_columns: tuple[int, int] | None  # of the tag and the value, with a row for each pair

    @property
    def clips(self) -> list[str]:
        return list(filter(None, dict.fromkeys(self.table.column(self.clip_column))))

    @property
    def tags(self) -> dict[str, str]:
        """By key. With a column for each tag, any other named column is among them."""
        if self.long_columns:
            names = list(dict.fromkeys(self.table.column(self.long_columns[0])))
        else:
            names = [name for at, name in enumerate(self.table.header) if at != self.clip_column]
        return {tag_key(name): name for name in names if name}

    def _entries(self, columns: dict[str, int]) -> Iterator[tuple[int, int, str]]:
        """Yield the row, the place among ``columns`` and the text of each wanted value."""
        if self.long_columns:
            tags, values = (self.table.columns[at] for at in self.long_columns)
            places = {tag: columns.get(tag_key(plain(tag)), -1) for tag in set(tags)}
            found = ((row, places[tag], values[row]) for row, tag in enumerate(tags))
            yield from (entry for entry in found if entry[1] >= 0)
            return
        for at, name in enumerate(self.table.header):
            if at != self.clip_column and (place := columns.get(tag_key(name))) is not None:
                yield from ((row, place, text) for row, text in enumerate(self.table.columns[at]))

    def _number(self, text: str, row: int) -> float:
        try:
            value = float(plain(text).replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            where = f"{self.table.path}, line {self.table.lines[row]}"
            raise TagbagError(
                f"{where}: {text!r} is not a number. Give one for every clip and tag."
            )
        return value

    def affinity(self, index: ClipIndex, clips: list[int], tags: list[str]) -> np.ndarray:
        """Return the (clips, tags) values. ``clips`` are positions in ``index``."""
        cells, path = self.table.column(self.clip_column), self.table.path
        resolved, wanted = index.resolve(cells, path), {at: row for row, at in enumerate(clips)}
        owners = [wanted.get(resolved.get(cell, -1)) for cell in cells]
        values = [[math.nan] * len(tags) for _ in clips]
        for row, tag, text in self._entries({tag_key(tag): at for at, tag in enumerate(tags)}):
            if (clip := owners[row]) is not None:
                value, earlier = self._number(text, row), values[clip][tag]
                if earlier != value and not math.isnan(earlier):
                    raise TagbagError(
                        f"{path}, line {self.table.lines[row]}: a second, different value for "
                        f"{cells[row]!r} and {tags[tag]!r}. Keep each system in a file of its own."
                    )
                values[clip][tag] = value
        affinity = np.array(values)
        if len(missing := np.argwhere(np.isnan(affinity))):
            clip, tag = missing[0]
            raise TagbagError(
                f"{path} lacks {len(missing):,} of {affinity.size:,} values, such as that of "
                f"{index.paths[clips[clip]]!r} for {tags[tag]!r}. Every file needs one for each "
                "clip and tag, as `tagbag tag --all` gives."
            )
        return affinity


def read_predictions(path: str | Path) -> PredictionFile:
    if Path(path).suffix.lower() in (".npy", ".npz"):
        raise TagbagError(f"{path} is an array, not a table that names clips and tags. {SHAPES}")
    table = read_table(path, names=CLIP_COLUMNS)
    tags, values, named = (table.named(n) for n in (_TAG_COLUMNS, _VALUE_COLUMNS, CLIP_COLUMNS))
    if tags and values:
        if others := sorted({table.header[at] for at in values[1:]} - {table.header[values[0]]}):
            raise TagbagError(
                f"{path} has both {table.header[values[0]]!r} and {others[0]!r}. Remove one."
            )
        long_columns = table.only(tags), table.only(values)
    else:
        long_columns = None
    # The leftmost, since a tag may be called "song"; a data frame's index has no name.
    found = PredictionFile(table, min(named, default=0), long_columns)
    if not found.clips:
        raise TagbagError(f"{path} names no clips. {SHAPES}")
    return found
