"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class TagbagError(ValueError):
    """A mistake in the input. The message names the cause and the cure, and needs no traceback."""


class UnusableClip(TagbagError):
    """One clip cannot be used. The message is the cause alone; the caller names the clip."""


class SilentClip(UnusableClip):
    """The file is sound, but has nothing to tag: silence, or a sound that a model does not know."""


def suggestion(word: object, known: Iterable[object]) -> str:
    """Return a sentence that offers the nearest known word, or lists the first few."""
    by_lower = {name.lower(): name for name in map(str, known)}
    if close := get_close_matches(str(word).lower(), by_lower, n=1):
        return f"Did you mean {by_lower[close[0]]!r}?"
    names = list(by_lower.values())
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."
