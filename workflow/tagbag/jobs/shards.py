"""A shard's frames or codes in one HDF5 file.

Each group holds an array for every clip: their ``values`` end to end, their ``names``, and an
``index`` of each one's start, rows and columns. The groups are ``frames/<place>`` for each kind of
frames, or ``<codebook>/entries``, ``starts`` and ``pooled``: the codes, and their `sum_sqrt`.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from tagbag.atomic import replacing
from tagbag.words.packing import Codes, unpack

FRAMES = "frames"
VALUES_PER_CHUNK, VALUES_PER_WRITE = 1 << 15, 1 << 19


@contextmanager
def writing(path: Path) -> Iterator[h5py.File]:
    # Through a Python file, a full disk is an OSError like any other.
    with replacing(path) as scratch, open(scratch, "w+b") as raw:
        file = h5py.File(raw, "w", rdcc_nbytes=0)
        yield file
        file.close()


def reading(path: Path) -> h5py.File:
    return h5py.File(path, "r", locking=False, rdcc_nbytes=0)


class GroupWriter:
    """Gathers small blocks, since each write costs as much as a hundred kilobytes do."""

    def __init__(self, file: h5py.File, name: str) -> None:
        self.group, self.size, self.written = file.create_group(name), 0, 0
        self.index: dict[str, tuple[int, int, int]] = {}
        self.waiting: list[np.ndarray] = []

    def add(self, clip: str, blocks: Iterable[np.ndarray]) -> None:
        """Store (rows, columns) blocks that continue each other."""
        start = self.size
        for block in blocks:
            self.waiting.append(block.flatten())
            self.size += block.size
            if self.size - self.written >= VALUES_PER_WRITE:
                self._write()
        self.index[clip] = start, (self.size - start) // block.shape[1], block.shape[1]

    def _write(self) -> None:
        values, self.waiting = np.concatenate(self.waiting), []
        if "values" not in self.group:
            layout = {"maxshape": (None,), "chunks": (VALUES_PER_CHUNK,), "fill_time": "never"}
            self.values = self.group.create_dataset("values", (0,), values.dtype, **layout)
        self.values.resize((self.size,))
        self.values[self.written :] = values
        self.written = self.size

    def finish(self) -> None:
        if self.waiting:
            self._write()
        self.group["names"] = np.array([name.encode() for name in self.index], "S")
        self.group["index"] = np.array(list(self.index.values()), np.int64)


@dataclass(frozen=True)
class StoredArray:
    """One clip's array, whose rows are read when they are sliced."""

    values: h5py.Dataset | np.ndarray
    start: int
    rows: int
    columns: int

    def __len__(self) -> int:
        return self.rows

    def __getitem__(self, rows: slice) -> np.ndarray:
        first, last, _ = rows.indices(self.rows)
        flat = self.values[self.start + first * self.columns : self.start + last * self.columns]
        return flat.reshape(-1, self.columns)


def arrays(file: h5py.File, group: str, *, at_once: bool = False) -> dict[str, StoredArray]:
    """Return each clip's array. They are read ``at_once``, or else while the file is open."""
    names, index, values = (file[group].get(key) for key in ("names", "index", "values"))
    values = values[:] if at_once and len(names) else values
    return {
        name.decode(): StoredArray(values, *entry)
        for name, entry in zip(names[:].tolist(), index[:].tolist(), strict=True)
    }


def stored_frames(paths: Iterable[Path], place: int = 0) -> Iterator[tuple[str, StoredArray]]:
    for path in paths:
        with reading(path) as file:
            yield from arrays(file, f"{FRAMES}/{place}").items()


def stored_codes(paths: Iterable[Path], book: int) -> Iterator[tuple[str, Codes]]:
    for path in paths:
        with reading(path) as file:
            atoms, starts = int(file.attrs["atoms"]), arrays(file, f"{book}/starts", at_once=True)
            for clip, entries in arrays(file, f"{book}/entries", at_once=True).items():
                yield clip, unpack(entries[:].ravel(), starts[clip][:].ravel(), atoms)


def stored_pooled(paths: Iterable[Path], book: int) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each clip's (1, atoms) `sum_sqrt` of all its codes."""
    for path in paths:
        with reading(path) as file:
            rows = arrays(file, f"{book}/pooled", at_once=True)
        yield from ((clip, row[:]) for clip, row in rows.items())
