"""A shard's frames or codes in one HDF5 file.

Each group holds an array for every clip: their ``values`` end to end, their ``names``, and an
``index`` of each one's start, rows and columns.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from tagbag.atomic import replacing

FRAMES = "frames"
VALUES_PER_CHUNK = 1 << 15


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
    def __init__(self, file: h5py.File, name: str) -> None:
        self.group, self.size = file.create_group(name), 0
        self.index: dict[str, tuple[int, int, int]] = {}

    def add(self, clip: str, blocks: Iterable[np.ndarray]) -> None:
        """Store (rows, columns) blocks that continue each other."""
        start = self.size
        for block in blocks:
            if not self.size and "values" not in self.group:
                layout = {"maxshape": (None,), "chunks": (VALUES_PER_CHUNK,), "fill_time": "never"}
                self.values = self.group.create_dataset("values", (0,), block.dtype, **layout)
            self.values.resize((self.size + block.size,))
            self.values[self.size :] = block.ravel()
            self.size += block.size
        self.index[clip] = start, (self.size - start) // block.shape[1], block.shape[1]

    def finish(self) -> None:
        self.group["names"] = np.array([name.encode() for name in self.index], "S")
        self.group["index"] = np.array(list(self.index.values()), np.int64)


@dataclass(frozen=True)
class StoredArray:
    """One clip's array, whose rows are read when they are sliced."""

    values: h5py.Dataset
    start: int
    rows: int
    columns: int

    def __len__(self) -> int:
        return self.rows

    def __getitem__(self, rows: slice) -> np.ndarray:
        first, last, _ = rows.indices(self.rows)
        flat = self.values[self.start + first * self.columns : self.start + last * self.columns]
        return flat.reshape(-1, self.columns)


def arrays(file: h5py.File, group: str) -> dict[str, StoredArray]:
    """Return each clip's array. They can be read while the file is open."""
    names, index, values = (file[group].get(key) for key in ("names", "index", "values"))
    return {
        name.decode(): StoredArray(values, *entry)
        for name, entry in zip(names[:].tolist(), index[:].tolist(), strict=True)
    }


def stored_frames(paths: Iterable[Path]) -> Iterator[tuple[str, StoredArray]]:
    for path in paths:
        with reading(path) as file:
            yield from arrays(file, FRAMES).items()
