"""Tables as LaTeX floats that need only the booktabs package."""

import re
import unicodedata

from tagbag.reporting.table import MINUS, Entry, Sheet, Table

# How many characters of small type fit across a column of the page, and across both.
_ONE_COLUMN, _TWO_COLUMNS = 64, 134
_ROWS_PER_FLOAT = 52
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


def _widths(table: Table, stacked: bool) -> list[int]:
    """The characters that each column needs, with the gap beside it."""
    widths = [len(column.name) for column in table.columns]
    for row in (row for block in table.blocks for row in block.rows if len(row) == len(widths)):
        for at, entry in enumerate(row):
            width = max(len(entry.text), len(entry.interval)) if stacked else len(str(entry))
            widths[at] = max(widths[at], width)
    return [width + 2 for width in widths]


def _layout(table: Table) -> tuple[str, str, bool]:
    """Choose the float, the columns' types, and whether intervals go under their scores."""
    words = [column.words for column in table.columns]
    widths = _widths(table, stacked=False)
    if table.may_be_narrow and sum(widths) <= _ONE_COLUMN:
        return "table", "l" * len(words), False

    def left_for_words(widths: list[int]) -> int:
        return _TWO_COLUMNS - sum(w for w, wordy in zip(widths, words, strict=True) if not wordy)

    wanted = sum(width for width, wordy in zip(widths, words, strict=True) if wordy)
    stacked = left_for_words(widths) < min(wanted, 24)
    widths = _widths(table, stacked)
    # Letters are a little wider than the digits and stops by which the page was measured.
    room = max(left_for_words(widths) - 2 * sum(words), 16) / _TWO_COLUMNS
    scale = min(1.15 / _TWO_COLUMNS, room / max(wanted, 1))
    kinds = (
        rf"p{{{width * scale:.2f}\linewidth}}" if wordy else "l"
        for width, wordy in zip(widths, words, strict=True)
    )
    return "table*", "".join(kinds), stacked


def _entry(entry: Entry, stacked: bool) -> str:
    text, interval = latex_text(entry.text), latex_text(entry.interval)
    if entry.bold:
        text = rf"\textbf{{{text}}}"
    if stacked and interval:
        return rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{text}\\{interval}\end{{tabular}}"
    return f"{text} {interval}".rstrip()


def _row(table: Table, row: list[Entry], stacked: bool) -> str:
    texts = [
        r"\raggedright " * column.words + _entry(entry, stacked)
        for column, entry in zip(table.columns, row, strict=False)
    ]
    if missing := len(table.columns) - len(row):
        texts[-1] = rf"\multicolumn{{{missing + 1}}}{{l}}{{{_entry(row[-1], False)}}}"
    return " & ".join(texts) + r" \tabularnewline"


def _head(table: Table) -> list[str]:
    lines = [r"\toprule"]
    if table.groups:
        spans, rules, first = [], [], 1
        for name, width in table.groups:
            spans.append(rf"\multicolumn{{{width}}}{{c}}{{{latex_text(name)}}}")
            rules += [rf"\cmidrule(lr){{{first}-{first + width - 1}}}"] if name else []
            first += width
        lines += [" & ".join(spans) + r" \\", " ".join(rules)]
    return [*lines, _row(table, [Entry(column.name) for column in table.columns], False)]


def _pages(table: Table, stacked: bool) -> list[list[str]]:
    """The lines of the body, in parts that each fit a page."""
    pages: list[list[str]] = [[]]
    most = _ROWS_PER_FLOAT // (1 + stacked)
    for heading, rows in table.blocks:
        for start in range(0, len(rows), most):
            lines = [r"\midrule"]
            if heading:
                # Of zero width, so that a long heading does not stretch the last column.
                text = rf"\parbox[t]{{0.98\linewidth}}{{\itshape {latex_text(heading)}\strut}}"
                lines.append(
                    rf"\multicolumn{{{len(table.columns)}}}{{@{{}}l}}{{\rlap{{{text}}}}} \\"
                )
            lines += [_row(table, row, stacked) for row in rows[start : start + most]]
            if pages[-1] and len(pages[-1]) + len(lines) > most:
                pages.append([])
            pages[-1] += lines
    return pages


def _floats(table: Table, label: str) -> list[str]:
    kind, layout, stacked = _layout(table)
    lines, pages = [], _pages(table, stacked)
    for page in pages:
        caption = rf"\caption{{{latex_text(table.caption)}}}\label{{tab:{label}}}"
        lines += [
            rf"\begin{{{kind}}}",
            caption if page is pages[0] else rf"\caption{{Table~\ref{{tab:{label}}}, continued.}}",
            r"\smallskip\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{layout}@{{}}}}",
            *_head(table),
            *page,
            r"\bottomrule",
            r"\end{tabular*}\par\smallskip\raggedright",
            *(latex_text(note) + r"\par" for note in table.all_notes if page is pages[-1]),
            rf"\end{{{kind}}}",
        ]
    return lines


def latex(sheet: Sheet, label: str) -> str:
    """The sheet's tables, labelled ``tab:label``, ``tab:label-2`` and so on."""
    lines = [] if sheet.tables else [f"% {sheet.why_empty}"]
    for index, table in enumerate(sheet.tables, 1):
        lines += _floats(table, label if index == 1 else f"{label}-{index}")
    if any(r"\tagbagchar" in line for line in lines):
        lines.insert(0, _FOREIGN)
    return "\n".join([r"% Needs \usepackage{booktabs}.", *lines, ""])
