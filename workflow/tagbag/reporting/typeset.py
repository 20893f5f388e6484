"""A table of plain text, and its LaTeX and Markdown forms."""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple


class Column(NamedTuple):
    name: str
    group: str = ""  # a heading that spans neighbouring columns
    width: float | None = None  # share of the line, for a column of words; None for numbers


class Block(NamedTuple):
    """Rows under one heading. A short row's last cell spans the columns that are left."""

    heading: str
    rows: list[list[str]]


@dataclass
class Table:
    """``blocks`` are for people; ``records``, with the keys ``fields``, are for the CSV file."""

    caption: str
    columns: list[Column]
    fields: list[str]
    blocks: list[Block] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each spanning heading and its number of columns; empty if there is none."""
        runs = [(name, len(list(run))) for name, run in groupby(c.group for c in self.columns)]
        return runs if any(name for name, _ in runs) else []


MINUS = "\N{MINUS SIGN}"


def number(value: float | None, *, signed: bool = False) -> str:
    """A score to three places as the paper prints it, or a difference to four with its sign."""
    if value is None:
        return "n/a"
    text = f"{value:+z.4f}" if signed else f"{value:z.3f}"
    return re.sub(r"^([+-]?)0", r"\1", text).replace("-", MINUS)


def with_interval(
    value: float | None, low: float | None, high: float | None, *, signed: bool = False
) -> str:
    if low is None or high is None:
        return number(value, signed=signed)
    return "{} [{}, {}]".format(*(number(each, signed=signed) for each in (value, low, high)))


_LATEX = {
    **{char: "\\" + char for char in "&%$#{}"},
    **{char: "{" + char + "}" for char in "[]*"},  # not to be read as options of the row before
    "_": r"\_\allowbreak{}",
    "/": r"/\allowbreak{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "†": r"$\dagger$",
    MINUS: "$-$",
}
# pdfLaTeX stops at a character that it has no font for, so there it gets the code point.
_FOREIGN = r"\providecommand{\tagbagchar}[2]{\ifdefined\Umathchar#1\else[U+#2]\fi}"


def latex_text(text: str) -> str:
    def escape(char: str) -> str:
        if char in _LATEX:
            return _LATEX[char]
        if char.isascii():
            return char if char.isprintable() else " "
        if "À" <= char <= "ÿ" and char not in "ÐðÞþ":
            return char
        return rf"\tagbagchar{{{char}}}{{{ord(char):04X}}}"

    return re.sub("-(?=-)", "-{}", "".join(map(escape, unicodedata.normalize("NFC", text))))


def _latex_row(cells: list[str], columns: int) -> str:
    texts = [latex_text(cell) for cell in cells]
    if len(texts) < columns:
        texts[-1] = rf"\multicolumn{{{columns - len(texts) + 1}}}{{l}}{{{texts[-1]}}}"
    return " & ".join(texts) + r" \\"


def latex(table: Table, label: str) -> str:
    """A float across both columns of a page. It needs only the booktabs package."""
    count = len(table.columns)
    layout = "".join(rf"p{{{c.width}\linewidth}}" if c.width else "c" for c in table.columns)
    lines = [r"\toprule"]
    if table.groups:
        spans, rules, first = [], [], 1
        for name, width in table.groups:
            spans.append(rf"\multicolumn{{{width}}}{{c}}{{{latex_text(name)}}}")
            rules += [rf"\cmidrule(lr){{{first}-{first + width - 1}}}"] if name else []
            first += width
        lines += [" & ".join(spans) + r" \\", " ".join(rules)]
    lines.append(_latex_row([column.name for column in table.columns], count))
    for heading, rows in table.blocks:
        # Of zero width, so that a long heading does not stretch the last column.
        box = rf"\rlap{{\parbox[t]{{0.98\linewidth}}{{\itshape {latex_text(heading)}\strut}}}}"
        lines += [r"\midrule", rf"\multicolumn{{{count}}}{{l}}{{{box}}} \\"]
        lines += [_latex_row(row, count) for row in rows]
    body = [
        rf"\caption{{{latex_text(table.caption)}}}\label{{tab:{label}}}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{layout}}}",
        *lines,
        r"\bottomrule",
        r"\end{tabular*}\par\smallskip\raggedright",
        *(latex_text(note) + r"\par" for note in table.notes),
    ]
    if any(r"\tagbagchar" in line for line in body):
        body.insert(0, _FOREIGN)
    head = [r"% Needs \usepackage{booktabs}.", r"\begin{table*}"]
    return "\n".join([*head, *body, r"\end{table*}", ""])


def markdown_text(text: str) -> str:
    text = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # Brackets make a link only before a parenthesis, so intervals can stay legible.
    return re.sub(r"([\\`*_|$~]|(?<=\])\()", r"\\\1", text)


def markdown(table: Table) -> str:
    names = ["Data", *(f"{c.group}: {c.name}" if c.group else c.name for c in table.columns)]

    def line(cells: list[str]) -> str:
        padded = cells + [""] * (len(names) - len(cells))
        return "| " + " | ".join(map(markdown_text, padded)) + " |"

    lines = [markdown_text(table.caption), "", line(names), "|" + "---|" * len(names)]
    for heading, rows in table.blocks:
        lines += [line([heading if index == 0 else "", *row]) for index, row in enumerate(rows)]
    return "\n".join(lines) + "\n" + "".join(f"\n{markdown_text(n)}\n" for n in table.notes)
