"""Fetching one file with pooch, so that it is either whole and checked or not there."""

import fcntl
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote, urlparse

import pooch
import requests
from tqdm import tqdm

from tagbag.atomic import replacing, write_text
from tagbag.errors import TagbagError

PAUSES = (0.5, 2.0)  # seconds before each retry
ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256"}  # by the digest's length
WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|!--|\?xml|html|head|body|script)", re.I)


class Unreachable(TagbagError):
    """The data cannot be had from its source. A fault on this machine is never this error."""


def fetch_once(url: str, path: Path, checksum: str, *, mirrored_as: str) -> Path:
    """Return ``path``, checked, after downloading it if it is absent.

    A file that is there already is only read, and never replaced. If ``TAGBAG_MIRROR`` is set,
    ``mirrored_as`` under it replaces ``url``. Only a dead link raises ``Unreachable``.
    """
    with local_faults(path.parent):
        if not path.exists():
            with locked(path.parent):
                if not path.exists():  # another process may have held the lock to fetch it
                    download(mirrored(mirrored_as) or url, path, checksum)
        verify(path, checksum)
    return path


def mirrored(place: str, mirror: str | None = None) -> str | None:
    """Return the URL of ``place`` under ``mirror`` or else ``TAGBAG_MIRROR``, if there is one."""
    base = mirror or os.environ.get("TAGBAG_MIRROR")
    return f"{base.rstrip('/')}/{quote(place)}" if base else None


@contextmanager
def local_faults(folder: Path) -> Iterator[None]:
    """Give a full disk or a missing permission its cure."""
    try:
        yield
    except OSError as error:
        raise TagbagError(f"{error}.\nCheck the permissions and free space of {folder}.") from error


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes out of ``folder``, and clear up after a killed one."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for leftover in folder.glob(".partial-*"):
            (shutil.rmtree if leftover.is_dir() else os.unlink)(leftover)
        yield


def download(url: str, path: Path, checksum: str | None) -> None:
    """Download ``url`` to ``path``, with retries, unless it fails the checks of ``verify``."""
    cure = f"Get {path.name} another way and put it at {path}."
    with replacing(path) as scratch:
        if cause := _transfer(url, scratch, path.name) or _not_data(scratch):
            raise Unreachable(f"Cannot download {url}: {cause}.\n{cure}")
        if cause := _wrong_hash(scratch, checksum, _record(path)):
            raise TagbagError(f"Cannot use {url}: {cause}.\n{cure}")


def verify(path: Path, checksum: str | None) -> None:
    """Refuse a web page, and a file that differs from ``checksum`` or else the recorded hash."""
    if cause := _not_data(path) or _wrong_hash(path, checksum, _record(path)):
        raise TagbagError(f"Cannot use {path}: {cause}.\nReplace it with a good copy or delete it.")


def record_hash(path: Path) -> None:
    """Hold later copies of this file to its present content."""
    write_text(_record(path), f"{pooch.file_hash(str(path))}  {path.name}\n")


def plain_digest(checksum: str) -> str:
    """Return the hex digits of ``checksum``, which may start with a name such as ``sha256:``."""
    digest = str(checksum).rpartition(":")[2].strip().lower()
    if len(digest) not in ALGORITHMS or not re.fullmatch("[0-9a-f]+", digest):
        raise TagbagError(f"{checksum!r} is not a checksum. Give an MD5, SHA-1 or SHA-256 in hex.")
    return digest


def _record(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")


def _not_data(path: Path) -> str | None:
    """Many a dead link answers with status 200 and a page, or with nothing."""
    with path.open("rb") as file:
        head = file.read(1024)
    if WEB_PAGE.match(head):
        return "it is a web page and not the data"
    return None if head else "it is empty"


def _wrong_hash(path: Path, checksum: str | None, record: Path) -> str | None:
    origin = "the expected checksum"
    if not checksum and record.exists():
        checksum = record.read_text(encoding="utf-8").partition(" ")[0]
        origin = f"the checksum of the first copy (delete {record} to accept another)"
    if checksum:
        expected = plain_digest(checksum)
        if (actual := pooch.file_hash(str(path), ALGORITHMS[len(expected)])) != expected:
            return f"its hash is {actual}, but {origin} is {expected}"
    return None


def _transfer(url: str, scratch: Path, name: str) -> str | None:
    """Return why the source failed the last attempt, or None. A local OSError passes through."""
    if url.startswith("file:"):  # a mirror on a shared disk
        if not (source := Path(unquote(urlparse(url).path))).is_file():
            return "there is no such file"
        shutil.copyfile(source, scratch)
        return None
    # Without `identity`, a server's gzip layer would be undone and a .gz file's checksum with it.
    headers = {"User-Agent": "tagbag", "Accept-Encoding": "identity"}
    interval = 0.2 if sys.stderr.isatty() else 30  # seconds; a log needs few updates
    print(f"{name}: downloading from {url}", file=sys.stderr)
    for pause in (*PAUSES, None):
        try:
            # pooch sets the total, but takes a bar without one for no bar.
            with tqdm(desc=name, total=1, unit="B", unit_scale=True, mininterval=interval) as bar:
                get = pooch.HTTPDownloader(bar, chunk_size=1 << 18, headers=headers, timeout=30)
                get(url, str(scratch), None)
            return None
        except requests.HTTPError as error:
            assert error.response is not None
            status = error.response.status_code
            cause = f"HTTP {status} {error.response.reason}"
            if status < 500 and status not in (408, 429):
                break
        except ValueError as error:
            raise TagbagError(
                f"{url} is not a URL (http, https or file). Fix the mirror."
            ) from error
        except requests.exceptions.ChunkedEncodingError:
            cause = "the connection was cut"
        except requests.RequestException as error:
            cause = _root_cause(error)
        if pause is not None:
            print(f"{name}: {cause}; trying again", file=sys.stderr)
            time.sleep(pause)
    return cause


def _root_cause(error: BaseException) -> str:
    """Find "Connection refused" or the like under the layers that requests wraps it in."""
    inner = error.__cause__ or error.__context__
    return _root_cause(inner) if inner else getattr(error, "strerror", None) or str(error)
