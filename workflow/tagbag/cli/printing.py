"""Printing results as they come, as a table, CSV or JSON."""

import csv
import json
import re
import sys
from collections.abc import Iterable
from enum import StrEnum

from tagbag.dataset.tables import as_text


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def visible(text: str) -> str:
    """Keep a name's control characters from acting on the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)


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


def print_ranking(ranking: dict[str, float], form: Format) -> None:
    rows = [(path, round(score, 6)) for path, score in ranking.items()]
    if form is Format.csv:
        _print_csv(("path", "score"), *rows)
    elif form is Format.json:
        print(json.dumps([{"path": path, "score": score} for path, score in rows]))
    else:
        for path, score in rows:
            print(f"{score:.3f}  {visible(path)}")
