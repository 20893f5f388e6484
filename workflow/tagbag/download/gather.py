"""Finding a source's raw files: in the user's copy, among the downloads, or on the network."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from tagbag.download.fetch import download, record_hash, verify
from tagbag.download.sources import File, Part, Source
from tagbag.download.unpack import BadArchive, is_current, unpack
from tagbag.errors import TagbagError

Found = dict[str, list[Path]]  # role -> its files, sorted


@dataclass(frozen=True)
class Store:
    """One source's folder of downloads."""

    source: Source
    folder: Path
    mirror: str | None
    checksums: dict[str, str]

    def gather(self, own: Path | None) -> Found:
        """Return the files of each role. A source without parts has one: ``copy``, a folder."""
        with self._locked():
            if own and not self.source.parts:
                return {"copy": [own if own.is_dir() else self._own_unpacked([own])]}
            found = self._from_own(own) if own else {}
            wanted = [part for part in self.source.parts if not part.holds.keys() <= found.keys()]
            self._require_addresses(wanted)
            for part in wanted:
                found |= self._downloaded(part)
            return found

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Keep out other jobs, as two names can share a download, and clear up after a kill."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            for leftover in self.folder.glob(".partial-*"):
                if leftover.is_dir():
                    shutil.rmtree(leftover)
                else:
                    leftover.unlink()
            yield

    def _from_own(self, own: Path) -> Found:
        """Return the parts that the user's copy has. It may be repacked, so it has no checksum."""
        names = {file.name for part in self.source.parts for file in part.files}
        if own.is_dir():
            files = _walk(own)
        elif own.name in names:
            files = [path for name in sorted(names) if (path := own.with_name(name)).exists()]
        else:
            files = _walk(self._own_unpacked([own]))
        by_name = {file.name: file for file in files}
        found: Found = {}
        for part in self.source.parts:
            held = _matches(part, files)
            pieces = [by_name[file.name] for file in part.files if file.name in by_name]
            if len(held) < len(part.holds) and len(pieces) == len(part.files):
                held = _matches(part, _walk(self._own_unpacked(pieces)))
            if held or pieces:
                found |= _complete(part, held, own, "Add it, or correct `path`.")
        if not found:
            raise TagbagError(
                f"{own} holds none of {', '.join(sorted(names))}, packed or unpacked. "
                "Correct `path`."
            )
        return found

    def _own_unpacked(self, pieces: list[Path]) -> Path:
        key = hashlib.sha256(os.fsencode(pieces[0])).hexdigest()[:8]
        folder = self.folder / f"own-{key}.unpacked"
        if not is_current(folder, pieces):
            try:
                unpack(pieces, folder)
            except BadArchive as error:
                raise TagbagError(
                    f"Cannot unpack {pieces[0]}: {error}.\nSet `path` to a good copy or a folder."
                ) from error
        return folder

    def _url(self, file: File) -> str | None:
        if self.mirror:
            return f"{self.mirror.rstrip('/')}/{self.source.folder}/{quote(file.name)}"
        return file.url

    def _checksum(self, file: File) -> str | None:
        return self.checksums.get(file.name, file.checksum)

    def _require_addresses(self, parts: list[Part]) -> None:
        files = [file for part in parts for file in part.files if not self._url(file)]
        if names := [file.name for file in files if not (self.folder / file.name).exists()]:
            raise TagbagError(
                f"No download address is known for {', '.join(names)}.\nLook under "
                f"{self.source.home} and put each in {self.folder}, or give your copy as `path`."
            )

    def _downloaded(self, part: Part) -> Found:
        pieces = [self.folder / file.name for file in part.files]
        folder = self.folder / f"{pieces[0].name}.unpacked"
        if not is_current(folder, pieces):
            self._bring(part, pieces, folder)
        held = _matches(part, _walk(folder) if part.packed else pieces)
        return _complete(part, held, folder, f"Delete it and put a good copy at {pieces[0]}.")

    def _bring(self, part: Part, pieces: list[Path], folder: Path) -> None:
        fetched = []
        for file, piece in zip(part.files, pieces, strict=True):
            if not piece.exists() and (url := self._url(file)):
                download(url, piece, self._checksum(file))
                fetched.append(piece)
            else:
                verify(piece, self._checksum(file))
        try:
            if part.packed:
                unpack(pieces, folder)
        except BadArchive as error:
            for (
                piece
            ) in fetched:  # so that the next run tries again; a user's file is never deleted
                piece.unlink()
            raise TagbagError(
                f"Cannot unpack {pieces[0].name}: {error}.\n"
                f"Put a good copy at {pieces[0]}, or give your copy as `path`."
            ) from error
        for file, piece in zip(part.files, pieces, strict=True):
            if not self._checksum(file):
                record_hash(piece)


def _walk(root: Path) -> list[Path]:
    """List the files under ``root``, through links but not round in circles, less hidden ones."""
    files, seen = [], set()
    for folder, folders, names in os.walk(root, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files += [Path(folder, name) for name in names if not name.startswith(".")]
    return sorted(files)


def _matches(part: Part, files: list[Path]) -> Found:
    found = {}
    for role, patterns in part.holds.items():
        for pattern in patterns:
            if matches := [file for file in files if file.match(pattern)]:
                found[role] = matches
                break
    return found


def _complete(part: Part, held: Found, place: Path, cure: str) -> Found:
    for role, patterns in part.holds.items():
        if role not in held:
            origin = " + ".join(file.name for file in part.files)
            raise TagbagError(f"{place} has no {patterns[0]} (from {origin}). {cure}")
    return held
