"""Which tags are kept, and the matrix of who has them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tagbag.errors import TagbagError


def choose_tags(
    counts: Mapping[str, int], clips: int, vocabulary: list[str] | None, min_clips: int
) -> tuple[list[str], list[tuple[str, str]]]:
    """Return the kept tags, and the others with the reason."""
    reasons = {}
    for tag, count in sorted(counts.items()):
        if vocabulary is not None:
            reasons[tag] = "" if tag in vocabulary else "not in the vocabulary"
        elif count < min_clips:
            reasons[tag] = f"on fewer than {min_clips} clips"
        else:
            reasons[tag] = "on every clip" if count == clips else ""
    kept = vocabulary or [tag for tag, reason in reasons.items() if not reason]
    if not any(0 < counts.get(tag, 0) < clips for tag in kept):
        cure = "Check `vocabulary`." if vocabulary else "Lower `min_clips`, or tag more clips."
        raise TagbagError(
            f"No tag can be learned: the commonest is on {max(counts.values(), default=0)} of "
            f"{clips} clips, and one must be on at least {min_clips} but not on all. {cure}"
        )
    return kept, [(tag, reason) for tag, reason in reasons.items() if reason]


def tag_matrix(
    names: Sequence[str], settings: dict[str, Any]
) -> tuple[np.ndarray, list[str], list[tuple[str, str]]]:
    """Return the (clips, tags) matrix for these clips, its tags, and the tags left out."""
    rows = [settings["tags"][name] for name in names]
    counts = Counter(tag for row in rows for tag in row)
    tags, dropped = choose_tags(counts, len(rows), settings["vocabulary"], settings["min_clips"])
    columns = {tag: column for column, tag in enumerate(tags)}
    Y = np.zeros((len(rows), len(tags)), bool)
    for clip, row in enumerate(rows):
        Y[clip, [columns[tag] for tag in row if tag in columns]] = True
    return Y, tags, dropped
