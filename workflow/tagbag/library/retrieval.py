"""Ranking tagged music for a query of tags."""

import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from tagbag.dataset.tables import plain, read_table
from tagbag.errors import TagbagError, suggestion

COLUMNS = ("path", "tag", "probability")


def _key(tag: str) -> str:
    return unicodedata.normalize("NFC", tag.strip()).casefold()


def _match_tags(query: str | Sequence[str], known: Sequence[str]) -> list[str]:
    """Return the known spelling of each tag in the query."""
    spellings = {_key(tag): tag for tag in known}
    words = [query] if isinstance(query, str) else list(query)
    for word in words:
        if _key(word) not in spellings:
            raise TagbagError(f"There is no tag {word!r}. {suggestion(word, known)}")
    return list(dict.fromkeys(spellings[_key(word)] for word in words))


def match_query(
    query: str | Sequence[str], without: str | Sequence[str], known: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Return the tags that are wanted and those that are not, as ``known`` spells them."""
    wanted, unwanted = _match_tags(query, known), _match_tags(without, known)
    if not wanted + unwanted:
        raise TagbagError("The query needs at least one tag.")
    if both := [tag for tag in wanted if tag in unwanted]:
        raise TagbagError(f"The query both asks for {both[0]!r} and excludes it.")
    return wanted, unwanted


def search(
    tagged: pd.DataFrame,
    query: str | Sequence[str],
    top: int | None = 10,
    *,
    without: str | Sequence[str] = (),
    thresholds: float | Mapping[str, float] | None = None,
) -> pd.Series:
    """Rank clips for a query of tags.

    Parameters
    ----------
    tagged : DataFrame, clips x tags
        Probabilities, as from ``Model.tag``. Clips without any are left out.
    query, without : str or sequence of str
        Tags that must all fit, and tags that must not, in any letter case.
    top : int or None
        How many clips to give at most.
    thresholds : float or mapping of tag to float, optional
        Keep only clips that reach it for every tag of ``query`` and for none of ``without``.
        By default only clips with a probability of one half for a tag of ``without`` are dropped.

    Returns
    -------
    Series
        Best first: the geometric mean of p for each tag of ``query`` and of 1 - p for each of
        ``without``. So a clip must fit the whole query to rank high.
    """
    wanted, unwanted = match_query(query, without, list(tagged.columns))
    columns = tagged[wanted + unwanted].dropna()
    levels = pd.Series(0.5 if thresholds is None else thresholds, columns.columns)
    reached = columns >= levels
    kept = ~reached[unwanted].any(axis=1) & (thresholds is None or reached[wanted].all(axis=1))
    scores = columns[wanted].prod(axis=1) * (1 - columns[unwanted]).prod(axis=1)
    scores = scores[kept] ** (1 / columns.shape[1])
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
