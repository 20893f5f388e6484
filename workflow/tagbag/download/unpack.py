"""Unpacking tar and zip archives into a folder that is either whole or not there."""

import lzma
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import IO

from tagbag.errors import TagbagError

STAMP = ".unpacked-from"
DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)


class BadArchive(TagbagError):
    """The archive is at fault, and not the disk. The message is the cause alone."""


def is_current(folder: Path, pieces: Sequence[Path]) -> bool:
    """Say whether ``folder`` was unpacked from these pieces, which may since have been deleted."""
    if not (folder / STAMP).exists():
        return False
    known = (folder / STAMP).read_text(encoding="utf-8").splitlines()
    return all(_stamp(piece) in known for piece in pieces if piece.exists())


def unpack(pieces: Sequence[Path], folder: Path) -> None:
    """Replace ``folder`` with the regular files of the archive that ``pieces`` make up, joined."""
    print(f"{pieces[0].name}: unpacking", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as temporary:
        scratch = Path(temporary)
        content = scratch / "content"
        content.mkdir()
        try:
            for name, member in _members(_joined(pieces, scratch / "joined")):
                target = content / _inside(name)
                target.parent.mkdir(parents=True, exist_ok=True)
                with member, target.open("wb") as file:
                    shutil.copyfileobj(member, file)
        except (*DAMAGE, OSError) as error:
            # The gzip and bzip2 readers raise OSError too, but with no system error number.
            if getattr(error, "errno", None):
                raise
            raise BadArchive(f"it is damaged ({error})") from error
        (content / STAMP).write_text("\n".join(map(_stamp, pieces)), encoding="utf-8")
        if folder.exists():
            folder.rename(scratch / "old")
        content.rename(folder)


def _stamp(piece: Path) -> str:
    status = piece.stat()
    return f"{piece.name} {status.st_size} {status.st_mtime_ns}"


def _joined(pieces: Sequence[Path], joined: Path) -> Path:
    if len(pieces) == 1:
        return pieces[0]
    with joined.open("wb") as whole:
        for piece in pieces:
            with piece.open("rb") as file:
                shutil.copyfileobj(file, whole)
    return joined


def _inside(name: str) -> Path:
    path = PureWindowsPath(name)  # knows both kinds of slash, and drives
    if path.anchor or ".." in path.parts or not path.parts:
        raise BadArchive(f"its member {name!r} would land outside the folder")
    return Path(*path.parts)


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Yield the regular files. Links are left out, since they could lead anywhere."""
    if tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            for entry in tar:
                if entry.isfile() and (member := tar.extractfile(entry)):
                    yield entry.name, member
            _check_end(tar)
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for info in archive.infolist():
                if not info.is_dir():
                    yield info.filename, archive.open(info)
    else:
        raise BadArchive("it is not a whole tar or zip archive")


def _check_end(tar: tarfile.TarFile) -> None:
    """Catch a cut between two members, and a bad gzip checksum: ``tarfile`` passes over both."""
    while tar.fileobj.read(1 << 20):
        pass
    if tar.fileobj.tell() < tar.offset + tarfile.BLOCKSIZE:
        raise EOFError("its end is missing")
