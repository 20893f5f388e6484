"""Ranking tagged music for a query of tags."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from tagbag.dataset.tables import plain, read_table
from tagbag.errors import TagbagError, suggestion

COLUMNS = ("path", "tag", "probability")


def match_tags(query: str | Sequence[str], known: Sequence[str]) -> list[str]:
    """Return the known spelling of each tag in the query."""
    spellings = {tag.casefold(): tag for tag in known}
    words = [query] if isinstance(query, str) else list(query)
    for word in words:
        if word.strip().casefold() not in spellings:
            raise TagbagError(f"There is no tag {word!r}. {suggestion(word, known)}")
    if not words:
        raise TagbagError("The query needs at least one tag.")
    return list(dict.fromkeys(spellings[word.strip().casefold()] for word in words))


def search(tagged: pd.DataFrame, query: str | Sequence[str], top: int | None = 10) -> pd.Series:
    """Rank the rows of ``Model.tag``'s result by the geometric mean of the query's probabilities.

    A clip must fit every tag of the query to rank high. Clips without tags are left out.
    """
    columns = tagged[match_tags(query, list(tagged.columns))].dropna()
    scores = columns.prod(axis=1) ** (1 / columns.shape[1])
    return scores.sort_values(ascending=False, kind="stable").iloc[:top].rename("score")


def read_tagged(path: str | Path) -> pd.DataFrame:
    """Read what ``tagbag tag --all --format csv`` printed, as clips x tags."""
    table = read_table(path, names=COLUMNS)
    if missing := [name for name in COLUMNS if not table.named([name])]:
        raise TagbagError(
            f"{path} has no column {missing[0]!r}. Make it with `tagbag tag --all --format csv`."
        )
    paths, tags, cells = (table.column(table.named([name])[0]) for name in COLUMNS)
    values = pd.to_numeric(pd.Series(cells).str.strip().str.replace(",", "."), errors="coerce")
    if len(bad := np.flatnonzero(~values.between(0, 1))):
        raise TagbagError(
            f"{path}, line {table.lines[bad[0]]}: {cells[bad[0]]!r} is no probability."
        )
    rows = pd.DataFrame({"path": map(plain, paths), "tag": map(plain, tags), "value": values})
    tagged = rows.pivot_table("value", "path", "tag", aggfunc="last", sort=False)
    if tagged.empty or "" in tagged.index or "" in tagged.columns:
        raise TagbagError(f"{path} has no rows, or a row with no path or tag. Make it again.")
    for clip, tag in np.argwhere(tagged.isna()):
        raise TagbagError(
            f"{path} has no row for {tagged.index[clip]!r} and {tagged.columns[tag]!r}. "
            "Make it with `tagbag tag --all`."
        )
    return tagged
