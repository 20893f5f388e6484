"""Tables as Markdown, and as plain text for a terminal."""

import re
import textwrap

from tagbag.reporting.table import Entry, Sheet, Table

_TERMINAL_WIDTH = 100


def markdown_text(text: str) -> str:
    text = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # Brackets make a link only before a parenthesis, so intervals can stay legible.
    return re.sub(r"([\\`*_|$~]|(?<=\])\()", r"\\\1", text)


def _names(table: Table) -> list[str]:
    return [f"{c.group}: {c.name}" if c.group else c.name for c in table.columns]


def _markdown_entry(entry: Entry) -> str:
    text = markdown_text(entry.text)
    return f"{f'**{text}**' if entry.bold else text} {markdown_text(entry.interval)}".rstrip()


def _markdown_table(table: Table) -> str:
    headed = any(block.heading for block in table.blocks)
    names = [table.blocks_are] * headed + _names(table)

    def line(entries: list[Entry]) -> str:
        cells = [*map(_markdown_entry, entries), *[""] * (len(names) - len(entries))]
        return "| " + " | ".join(cells) + " |"

    lines = [markdown_text(table.caption), "", line([*map(Entry, names)])]
    lines.append("|" + "---|" * len(names))
    for heading, rows in table.blocks:
        lines += [
            line([Entry("" if at else heading)] * headed + row) for at, row in enumerate(rows)
        ]
    return "\n".join(lines) + "\n" + "".join(f"\n{markdown_text(n)}\n" for n in table.all_notes)


def markdown(sheet: Sheet) -> str:
    return "\n".join(map(_markdown_table, sheet.tables)) or sheet.why_empty + "\n"


def plain_lines(table: Table) -> list[str]:
    """The table in aligned columns. The caller keeps control characters from the terminal."""
    rows = [_names(table)]
    for heading, block in table.blocks:
        rows += [[heading]] * bool(heading) + [[*map(str, row)] for row in block]
    full = [row for row in rows if len(row) == len(table.columns)]
    widths = [max(map(len, column)) for column in zip(*full, strict=True)]
    return [
        *textwrap.wrap(table.caption, _TERMINAL_WIDTH),
        *("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows),
        *(line for note in table.plain_notes for line in textwrap.wrap(note, _TERMINAL_WIDTH)),
    ]
