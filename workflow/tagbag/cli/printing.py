"""Printing results as they come, as a table, CSV, JSON or a playlist."""

import csv
import json
import re
import sys
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated

from typer import Option

from tagbag.dataset.tables import as_text
from tagbag.library.playlists import playlist


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class ListFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    m3u = "m3u"


Form = Annotated[Format, Option("--format", help="How to print the results.")]
ListForm = Annotated[ListFormat, Option("--format", help="How to print the list.")]


def visible(text: str) -> str:
    """Keep a name's control characters from acting on the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)


def note(text: str) -> None:
    """Print a line that is no part of the results."""
    print(visible(text), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _print_csv(*rows: Iterable[object]) -> None:
    csv.writer(sys.stdout, lineterminator="\n").writerows(map(as_text, row) for row in rows)


def print_tags(results: Iterable[tuple[str, dict[str, float]]], form: Format) -> None:
    """JSON is a list of ``{"path": ..., "tags": {tag: probability}}``, a file to a line."""
    if form is Format.csv:
        _print_csv(("path", "tag", "probability"))
    opening = "["
    for path, tags in results:
        tags = {tag: round(value, 6) for tag, value in tags.items()}
        if form is Format.csv:
            _print_csv(*((path, *pair) for pair in tags.items()))
        elif form is Format.json:
            print(opening + json.dumps({"path": path, "tags": tags}))
            opening = ","
        else:
            print(
                visible(path), *(f"  {p:.2f}  {visible(tag)}" for tag, p in tags.items()), sep="\n"
            )
        sys.stdout.flush()
    if form is Format.json:
        print("[]" if opening == "[" else "]")


def print_ranking(ranking: dict[str, float], column: str, form: ListFormat) -> None:
    rows = [(path, round(value, 6)) for path, value in ranking.items()]
    if form is ListFormat.csv:
        _print_csv(("path", column), *rows)
    elif form is ListFormat.json:
        print(json.dumps([{"path": path, column: value} for path, value in rows]))
    elif form is ListFormat.m3u:
        print(playlist(ranking), end="")
    else:
        for path, value in rows:
            print(f"{value:.3f}  {visible(path)}")
