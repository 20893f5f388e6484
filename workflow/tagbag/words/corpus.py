"""Which part of an outside corpus a dictionary learns from."""

from collections.abc import Collection, Iterable

from tagbag.errors import TagbagError

# A dictionary learns from some tens of thousands of stacks, so a large corpus is not all decoded.
MOST_CLIPS, MOST_SECONDS = 1000, 30_000


def corpus_clips(corpus: Iterable[str], own: Collection[str], name: str) -> tuple[set[str], int]:
    """Return the hashes of the clips to use, none of them ``own``, and the seconds of each."""
    chosen = sorted(set(corpus) - set(own))[:MOST_CLIPS]
    if not chosen:
        raise TagbagError(
            f"The corpus {name} has only clips of the data set itself, which would leak test "
            "clips. Use `corpus: null` for each fold's training clips."
        )
    return set(chosen), MOST_SECONDS // 2 ** (len(chosen) - 1).bit_length()
