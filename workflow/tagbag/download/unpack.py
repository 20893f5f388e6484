"""Unpacking tar and zip archives into a folder that is either whole or not there."""

import lzma
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from tagbag.errors import TagbagError
from tagbag.stamps import stamp

ORIGIN = ".unpacked-from"
DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)


def is_current(folder: Path, pieces: Sequence[Path]) -> bool:
    """Say whether ``folder`` was unpacked from these pieces, which may since have been deleted."""
    origin = folder / ORIGIN
    return origin.exists() and set(stamps_of(pieces)) <= set(origin.read_text("utf-8").split("\n"))


def unpack(pieces: Sequence[Path], folder: Path, only: str = "") -> None:
    """Replace ``folder / only`` with that folder of the archive that ``pieces`` make up, joined.

    Nothing is done if it came from these pieces. Only regular files are unpacked.
    """
    if is_current(target := folder / only, pieces):
        return
    print(f"{pieces[0].name}: unpacking", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
        archive, content = pieces[0], Path(scratch, "content")
        (content / only).mkdir(parents=True)
        if len(pieces) > 1:
            with (archive := Path(scratch, "joined")).open("wb") as whole:
                for piece in pieces:
                    with piece.open("rb") as file:
                        shutil.copyfileobj(file, whole)
        try:
            _extract(archive, content)
        except (*DAMAGE, OSError) as error:
            # The gzip and bzip2 readers raise OSError too, but with no system error number.
            if getattr(error, "errno", None):
                raise
            raise TagbagError(
                f"Cannot unpack {pieces[0]}: it is damaged ({error}).\nPut a good copy there."
            ) from error
        (content / only / ORIGIN).write_text("\n".join(stamps_of(pieces)), "utf-8")
        if target.exists():
            target.rename(Path(scratch, "old"))
        target.parent.mkdir(exist_ok=True)
        (content / only).rename(target)


def stamps_of(pieces: Sequence[Path]) -> list[str]:
    """Leave out the time of the last change, so that a moved project unpacks nothing again."""
    return [f"{p.name} {now.size} {now.modified}" for p in pieces if (now := stamp(p))]


def _extract(archive: Path, folder: Path) -> None:
    if not tarfile.is_tarfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            return zipped.extractall(folder, (n for n in zipped.namelist() if _stays_inside(n)))
    with tarfile.open(archive) as tar:
        # This is filter="data". Debian 12's Python 3.11.2 lacks it, hence the check of the names.
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder, (one for one in tar if one.isfile() and _stays_inside(one.name)))
        # tarfile passes over a cut between two members, and over a bad gzip checksum.
        while tar.fileobj.read(1 << 20):
            pass
        if tar.fileobj.tell() < tar.offset + tarfile.BLOCKSIZE:
            raise EOFError("its end is missing")


def _stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # knows both kinds of slash, and drives
    if path.anchor or ".." in path.parts:
        raise tarfile.TarError(f"its member {name!r} would land outside the folder")
    return True
