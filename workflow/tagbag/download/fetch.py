"""Fetching one file, so that it is either whole and checked or not there."""

import hashlib
import re
import sys
import time
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from tagbag.atomic import replacing, write_text
from tagbag.errors import TagbagError

PAUSES = (0.5, 2.0)  # seconds before each retry
TIMEOUT = 30  # seconds of silence
BLOCK = 1 << 20
ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256"}  # by the digest's length


def fetch(url: str, path: Path, checksum: str | None) -> None:
    """Download ``url`` to ``path``, with retries, unless it fails the checks of ``verify``."""
    with replacing(path) as scratch:
        cause = _download(url, scratch, path.name) or _fault(scratch, checksum, _record(path))
        if cause:
            raise TagbagError(
                f"Cannot download {url}: {cause}.\n"
                f"Get {path.name} another way and put it at {path}, or give your copy as `path`."
            )


def verify(path: Path, checksum: str | None) -> None:
    """Refuse a web page, and a file that differs from ``checksum`` or else the recorded hash."""
    if cause := _fault(path, checksum, _record(path)):
        raise TagbagError(f"Cannot use {path}: {cause}.\nReplace it with a good copy or delete it.")


def record_hash(path: Path) -> None:
    """Hold later copies of this file to its present content."""
    write_text(_record(path), f"{_digest(path, 'sha256')}  {path.name}\n")


def plain_digest(checksum: str) -> str:
    """Return the hex digits of ``checksum``, which may start with a name such as ``sha256:``."""
    digest = str(checksum).rpartition(":")[2].strip().lower()
    if len(digest) not in ALGORITHMS or not re.fullmatch("[0-9a-f]+", digest):
        raise TagbagError(f"{checksum!r} is not a checksum. Give an MD5, SHA-1 or SHA-256 in hex.")
    return digest


def _record(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")


def _digest(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def _fault(path: Path, checksum: str | None, record: Path) -> str | None:
    with path.open("rb") as file:
        head = file.read(1024)
    if not head:
        return "it is empty"
    if re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype|!--|\?xml|html|head|body|script)", head.lower()):
        return "it is a web page and not the data"
    origin = "the expected checksum"
    if not checksum and record.exists():
        checksum = record.read_text(encoding="utf-8").partition(" ")[0]
        origin = f"the checksum of the first copy (delete {record} to accept another)"
    if checksum:
        expected = plain_digest(checksum)
        if (actual := _digest(path, ALGORITHMS[len(expected)])) != expected:
            return f"its hash is {actual}, but {origin} is {expected}"
    return None


def _download(url: str, scratch: Path, name: str) -> str | None:
    """Return why the last attempt failed, or None."""
    for pause in (*PAUSES, None):
        try:
            _stream(url, scratch, name)
            return None
        except HTTPError as error:
            error.close()
            cause = f"HTTP {error.code} {error.reason}"
            if error.code < 500 and error.code not in (408, 429):
                break
        except (OSError, HTTPException) as error:
            cause = str(error.reason if isinstance(error, URLError) else error)
        except ValueError:
            return "that is not a URL"
        if pause is not None:
            print(f"{name}: {cause}; trying again", file=sys.stderr)
            time.sleep(pause)
    return cause


def _stream(url: str, scratch: Path, name: str) -> None:
    request = Request(url, headers={"User-Agent": "tagbag"})
    with urlopen(request, timeout=TIMEOUT) as response, scratch.open("wb") as file:
        total = int(response.headers.get("Content-Length", 0))
        # Whole lines, because this usually goes to a log.
        step, shown = max(total // 20, 8 * BLOCK), 0
        whole = f" of {total / 1e6:,.1f}" if total else ""
        print(f"{name}: downloading from {url}", file=sys.stderr)
        while block := response.read(BLOCK):
            file.write(block)
            if file.tell() >= shown + step or file.tell() == total:
                shown = file.tell()
                print(f"{name}: {shown / 1e6:,.1f}{whole} MB", file=sys.stderr)
        if file.tell() < total:
            raise ConnectionError(f"the connection was cut at byte {file.tell():,} of {total:,}")
