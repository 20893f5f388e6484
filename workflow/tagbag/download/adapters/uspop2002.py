"""USPOP2002: the user's own folder of music, without tags, on which to learn a dictionary."""

from tagbag.download.adapter import Entry, Raw
from tagbag.download.source import Source


def prepare(raw: Raw) -> Entry:
    return {"audio": str(raw.files["copy"][0])}, []


SOURCE = Source("uspop2002", prepare)
