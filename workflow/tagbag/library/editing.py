"""Changing fields of a file that may be someone's only copy.

A copy beside the file is edited, checked against the original, and renamed over it. So the file is
whole at every moment, old or new.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import mediafile
from mediafile import MediaFile

from tagbag.atomic import replacing
from tagbag.audio.identity import identify
from tagbag.dataset.written_tags import FIELDS, read_field
from tagbag.errors import UnusableClip
from tagbag.stamps import stamp

TYPES = ("mp3", "flac", "ogg", "opus", "aac", "alac")  # mediafile's names
ID3V1_BYTES = 128

Values = dict[str, list[str]]  # by field


class OtherFormat(UnusableClip):
    """The file is of a format that is never written to."""


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except mediafile.FileTypeError:
        raise OtherFormat("only MP3, FLAC, Ogg, Opus and M4A files are written to") from None
    except mediafile.UnreadableFileError as error:
        raise UnusableClip(f"its tags cannot be read or saved: {error.message}") from None
    except OSError as error:
        raise UnusableClip(error.strerror or str(error)) from None


def open_media(path: str | Path) -> MediaFile:
    """Read the tags of a file whose format can be written."""
    with _explained():
        media = MediaFile(os.fspath(path))
        if media.type not in TYPES:
            raise mediafile.FileTypeError(path)
    return media


def check_editable(media: MediaFile) -> None:
    """Raise `UnusableClip` if `edit` would have to refuse the file or harm it."""
    path = Path(media.path).resolve()
    status = path.stat()
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise UnusableClip("it is read-only")
    if not os.access(path.parent, os.W_OK):
        raise UnusableClip("its folder is read-only")
    if status.st_nlink > 1:
        raise UnusableClip("it has other hard links, from which a safe write would part it")
    # mutagen reads bytes that are not UTF-8 as this character, and would save them so.
    if media.type in ("flac", "ogg", "opus") and "\ufffd" in media.mgfile.tags.pprint():
        raise UnusableClip("its tags are not UTF-8, and saving them would lose letters")


def edit(media: MediaFile, values: Values, seen: object) -> None:
    """Give fields new values, or delete them with none. Its folder must be `locked`.

    ``seen`` is the file's stamp from before ``media`` was read.
    """
    path = Path(media.path).resolve()
    with _explained():
        _remove_leftovers(path.parent, path.suffix)
        with replacing(path) as copy:
            copy.touch(0o600)
            shutil.copyfile(path, copy)
            _save(copy, values)
            if identify(copy).hash != identify(path).hash:
                raise UnusableClip("saving its tags would change its audio")
            _copy_permissions(path, copy)
            if stamp(path) != seen:
                raise UnusableClip("another program changed it meanwhile")


@cache  # listing a folder for each of its files would take time in their number squared
def _remove_leftovers(folder: Path, suffix: str) -> None:
    """Delete the copies of writes that were killed."""
    for leftover in folder.glob(f".partial-{'[0-9a-f]' * 12}{suffix}"):
        leftover.unlink()


def _save(copy: Path, values: Values) -> None:
    media, options = _as_stored(copy)
    before = _contents(media)
    with open(copy, "r+b") as file:
        file.seek(max(0, copy.stat().st_size - ID3V1_BYTES))
        ending = file.read()
        for field, new in values.items():
            _set(media, field, new)
        meant = _contents(media)
        media.save(**options)
        if media.type == "mp3" and ending.startswith(b"TAG"):  # mutagen rewrites an ID3v1 tag
            file.seek(-ID3V1_BYTES, os.SEEK_END)
            file.write(ending)
            file.flush()
        os.fsync(file.fileno())
    saved, reread = _contents(_as_stored(copy)[0]), MediaFile(str(copy))
    if lost := [key for key in before if before[key] == meant.get(key) != saved.get(key)]:
        raise UnusableClip(f"saving its tags would change its field {lost[0]}")
    if wrong := [field for field, new in values.items() if read_field(reread, field) != new]:
        raise UnusableClip(f"its {wrong[0]} field cannot hold {values[wrong[0]]}")


def _as_stored(path: Path) -> tuple[MediaFile, dict[str, Any]]:
    """Open a file with the options that save it in its own version of ID3.

    Converting between versions drops frames, and some players read only 2.3.
    """
    media = MediaFile(str(path))
    if media.type != "mp3" or (version := media.mgfile.tags.version[:2]) not in ((2, 3), (2, 4)):
        return media, {}
    media.mgfile.load(str(path), translate=False, v2_version=version[1])
    if media.mgfile.tags is None:
        media.mgfile.add_tags()
    return media, {"v2_version": version[1], "v23_sep": None}


def _set(media: MediaFile, field: str, values: list[str]) -> None:
    """Set the place that the field is read from, and those that mirror it."""
    file = media.mgfile
    places = {place: list(place.get_list(file) or []) for place in FIELDS[field].styles(file)}
    old = next(filter(None, places.values()), None)
    for place in [place for place, held in places.items() if held == old] or list(places)[-1:]:
        place.set_list(file, values or None)


def _contents(media: MediaFile) -> dict[str, object]:
    """Return every field and picture. Empty ID3 frames, which mutagen drops, are left out."""
    fields = {
        key: [str(text) for text in value.text] if hasattr(value, "text") else value
        for key, value in media.mgfile.items()
    }
    fields["pictures"] = [picture.data for picture in getattr(media.mgfile, "pictures", [])]
    return {key: value for key, value in fields.items() if value not in ([], [""])}


def _copy_permissions(original: Path, copy: Path) -> None:
    """Copy owner, mode and extended attributes. The time stays new, for players to notice."""
    old, new = original.stat(), copy.stat()
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        try:
            os.chown(copy, old.st_uid, old.st_gid)
        except PermissionError:
            raise UnusableClip("its owner or group could not be kept") from None
    shutil.copystat(original, copy)
    os.utime(copy)
