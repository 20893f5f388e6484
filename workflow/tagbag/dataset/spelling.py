"""Which spellings mean the same tag or the same artist."""

import re
import unicodedata
from collections.abc import Callable, Mapping

# "Little Feat" has no guest, so a name must follow.
GUESTS = re.compile(r"[\s,-]*[\s(\[](?:feat|ft|featuring)(?:[.:]\s*\S|\s+(?!feat|ft\b)\w).*")


def tidy(text: str) -> str:
    """Compose accents and make all spacing single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def tag_key(tag: str) -> str:
    return tidy(unicodedata.normalize("NFKC", tag)).casefold()


def group_key(group: str) -> str:
    return tag_key(group).replace(" ", "")


def lead_artist_key(group: str) -> str:
    """Return what ``X``, ``X feat. Y`` and ``x (ft. Z)`` have in common."""
    return group_key(GUESTS.sub("", tag_key(group)) or group)


def usual_spellings(counts: Mapping[str, int], key: Callable[[str], str]) -> dict[str, str]:
    """Map each spelling to the commonest with its key. Ties go by alphabet, not by position."""
    usual: dict[str, str] = {}
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        usual.setdefault(key(spelling), spelling)
    return {spelling: usual[key(spelling)] for spelling in counts}
