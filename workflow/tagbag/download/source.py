"""What a module in ``adapters/`` declares: a data set's files, and the function that reads them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tagbag.download.adapter import Entry, Raw


@dataclass(frozen=True)
class File:
    name: str
    url: str | None  # None: no address is known, so it comes from the user or from a mirror
    checksum: str | None = None
    folder: str = ""  # for an archive that stands alone among its part's files, the folder in it


@dataclass(frozen=True)
class Part:
    """A plain file, an archive, its pieces or several archives, and what to look for in them."""

    files: tuple[File, ...]
    holds: Mapping[str, tuple[str, ...]]  # role -> path patterns; the first that matches counts
    packed: bool = True
    checksum_list: File | None = None  # published lines of "<hash> <file name>"

    @property
    def archives(self) -> list[tuple[File, ...]]:
        return [(file,) for file in self.files] if self.files[0].folder else [self.files]


@dataclass(frozen=True)
class Source:
    folder: str  # under the downloads folder, and under a mirror
    prepare: Callable[[Raw], Entry]
    # Labels come before audio, so that a dead link shows before the long download.
    parts: tuple[Part, ...] = ()  # none: the user's own copy only
    home: str = ""  # where to look for files that have no address
    precomputed: bool = False
    unpublished: tuple[str, ...] = ()  # keys whose original values only the user can supply

    @property
    def file_names(self) -> list[str]:
        return [f.name for part in self.parts for f in (*part.files, part.checksum_list) if f]


def at(base: str, name: str, checksum: str | None = None) -> File:
    return File(name, base + name, checksum)


def plain(role: str, file: File) -> Part:
    return Part((file,), {role: (file.name,)}, packed=False)
