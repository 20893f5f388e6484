"""Finding a source's raw files: in the user's copy, among the downloads, or on the network."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from tagbag.audio.folder import find_files
from tagbag.dataset.tables import read_text
from tagbag.download.fetch import Unreachable, download, locked, mirrored, record_hash, verify
from tagbag.download.source import File, Part, Source, plain
from tagbag.download.unpack import is_current, unpack
from tagbag.errors import TagbagError

Found = dict[str, list[Path]]  # role -> its files, sorted


@dataclass(frozen=True)
class Downloads:
    """One source's folder of downloads."""

    source: Source
    folder: Path
    mirror: str | None
    checksums: dict[str, str]  # the user's, by file name

    def gather(self, own: Path | None) -> Found:
        """Return the files of each role. A source without parts has one: ``copy``, a folder."""
        with locked(self.folder):  # two names can share a download
            if own and not self.source.parts:
                return {"copy": [self._as_folder(own)]}
            found = self._from_own(own) if own else {}
            wanted = [part for part in self.source.parts if not part.holds.keys() <= found.keys()]
            lost = [file.name for part in wanted for file in part.files if not self._url(file)]
            if lost := [name for name in lost if not (self.folder / name).exists()]:
                raise Unreachable(
                    f"No download address is known for {', '.join(lost)}.\nLook under "
                    f"{self.source.home} and put each in {self.folder}, or give a copy as `path`."
                )
            for part in wanted:
                found |= self._downloaded(part)
            return found

    def _from_own(self, own: Path) -> Found:
        """Return the parts that the user's copy has. It may be repacked, so it has no checksum."""
        names = self.source.file_names
        if own.name in names:
            files = [path for name in names if (path := own.with_name(name)).exists()]
        else:
            files = _files_in(self._as_folder(own))
        by_name = {file.name: file for file in files}
        found: Found = {}
        for part in self.source.parts:
            held = _matches(part, files)
            present = [a for a in part.archives if all(file.name in by_name for file in a)]
            if present and len(held) < len(part.holds):
                folder = self._own_folder(by_name[present[0][0].name])
                for archive in present:
                    unpack([by_name[file.name] for file in archive], folder, archive[0].folder)
                held = _matches(part, _files_in(folder))
            if held or any(file.name in by_name for file in part.files):
                found |= _complete(part, held, own, "Add it, or correct `path`.")
        if not found:
            firsts = ", ".join(part.files[0].name for part in self.source.parts)
            raise TagbagError(f"{own} holds none of {firsts}, packed or unpacked. Correct `path`.")
        return found

    def _own_folder(self, archive: Path) -> Path:
        return self.folder / f"own-{hashlib.sha256(os.fsencode(archive)).hexdigest()[:8]}.unpacked"

    def _as_folder(self, own: Path) -> Path:
        if own.is_dir():
            return own
        unpack([own], self._own_folder(own))
        return self._own_folder(own)

    def _url(self, file: File) -> str | None:
        return mirrored(f"{self.source.folder}/{file.name}", self.mirror) or file.url

    def _downloaded(self, part: Part) -> Found:
        first = self.folder / part.files[0].name
        root = self.folder / f"{first.name}.unpacked"
        for files in part.archives:
            self._bring(part, files, root)
        held = _matches(part, _files_in(root) if part.packed else [first])
        return _complete(part, held, root, f"Delete it and put a good copy at {first}.")

    def _bring(self, part: Part, files: tuple[File, ...], root: Path) -> None:
        """Fetch or check each file, and unpack them, unless that has been done."""
        pieces = [self.folder / file.name for file in files]
        if is_current(root / files[0].folder, pieces):
            return
        checksums = self._published_checksums(part) | self.checksums
        sums = [checksums.get(file.name, file.checksum) for file in files]
        fetched = []
        for file, piece, checksum in zip(files, pieces, sums, strict=True):
            if not piece.exists() and (url := self._url(file)):
                download(url, piece, checksum)
                fetched.append(piece)
            else:
                verify(piece, checksum)
        try:
            if part.packed:
                unpack(pieces, root, files[0].folder)
        except TagbagError:
            for piece in fetched:  # the next run tries again; a user's file is never deleted
                piece.unlink()
            raise
        for piece, checksum in zip(pieces, sums, strict=True):
            if not checksum:
                record_hash(piece)

    def _published_checksums(self, part: Part) -> dict[str, str]:
        if not (listing := part.checksum_list):
            return {}
        words = read_text(self._downloaded(plain("list", listing))["list"][0]).split()
        return dict(zip(words[1::2], words[::2], strict=True))


def _files_in(folder: Path) -> list[Path]:
    return [folder / name for name in find_files(folder)]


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
            raise TagbagError(f"{place} has no {patterns[0]} (from {part.files[0].name}). {cure}")
    return held
