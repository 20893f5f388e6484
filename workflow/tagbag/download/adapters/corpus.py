"""A folder of the user's own music, without tags, on which to learn a dictionary."""

from tagbag.download.adapter import Entry, Raw


def prepare(raw: Raw) -> Entry:
    return {"audio": str(raw.files["copy"][0])}, []
