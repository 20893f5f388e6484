"""A table of plain text, before it is set as LaTeX, Markdown or HTML."""

import math
import re
from dataclasses import dataclass, field
from itertools import groupby
from string import ascii_lowercase
from typing import NamedTuple

from tagbag.evaluation.intervals import Estimate

MINUS = "\N{MINUS SIGN}"


def number(value: float, *, signed: bool = False) -> str:
    """A score to three places as the paper prints it, or a difference to four with its sign."""
    if math.isnan(value):
        return "n/a"
    text = f"{value:+z.4f}" if signed else f"{value:z.3f}"
    return re.sub(r"^([+-]?)0", r"\1", text).replace("-", MINUS)


def p_text(p: float) -> str:
    return "" if math.isnan(p) else "<.001" if p < 0.001 else number(p)


class Column(NamedTuple):
    name: str
    group: str = ""  # a heading that spans neighbouring columns
    words: bool = False  # whether its text may wrap


class Entry(NamedTuple):
    text: str
    interval: str = ""
    bold: bool = False

    def __str__(self) -> str:
        return f"{self.text} {self.interval}".rstrip()


class Block(NamedTuple):
    """Rows under one heading. A short row's last entry spans the columns that are left."""

    heading: str
    rows: list[list[Entry]]


@dataclass
class Table:
    caption: str
    columns: list[Column]
    notes: list[str] = field(default_factory=list)
    blocks_are: str = "Data"  # names the blocks' headings, where they are a column
    may_be_narrow: bool = False  # whether it takes one column of a page if it fits
    blocks: list[Block] = field(default_factory=list, init=False)
    _marks: dict[str, str] = field(default_factory=dict, init=False)

    def add(self, heading: str, rows: list[list[Entry | str]]) -> None:
        entries = [[Entry(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
        self.blocks.append(Block(heading, entries))

    def entry(self, estimate: Estimate, *, signed: bool = False, bold: bool = False) -> Entry:
        """Write a value with its interval, or with the mark of a note that says why it has none."""
        value, low, high = (number(each, signed=signed) for each in estimate.interval)
        if estimate.note:
            mark = self._marks.setdefault(estimate.note, f"({ascii_lowercase[len(self._marks)]})")
            return Entry(value, mark, bold)
        if math.isnan(estimate.low):
            return Entry("" if math.isnan(estimate.value) else value, bold=bold)
        if low == high:  # too narrow for the usual places
            low, high = (f"{each:.6f}".replace("-", MINUS) for each in estimate.interval[1:])
        return Entry(value, f"[{low}, {high}]", bold)

    @property
    def all_notes(self) -> list[str]:
        """With the meaning of bold type, if there is any."""
        bold = any(entry.bold for block in self.blocks for row in block.rows for entry in row)
        return self.plain_notes + ["Bold: the best, whether or not its lead is significant."] * bold

    @property
    def plain_notes(self) -> list[str]:
        marked = (f"{mark} {note}" for note, mark in self._marks.items())
        return list(dict.fromkeys(filter(None, [*self.notes, *marked])))

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each spanning heading and its number of columns; empty if there is none."""
        runs = [(name, len(list(run))) for name, run in groupby(c.group for c in self.columns)]
        return runs if any(name for name, _ in runs) else []


@dataclass
class Sheet:
    """One name under tables/. ``tables`` are for people, and ``records`` for the CSV file."""

    fields: list[str]
    why_empty: str
    tables: list[Table] = field(default_factory=list)
    records: list[dict[str, object]] = field(default_factory=list)
