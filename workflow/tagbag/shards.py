"""One file of named arrays, written in blocks and read in slices.

The arrays' bytes come first, then a JSON index of ``name: [offset, dtype, shape]``, then the
index's offset in eight bytes.
"""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from tagbag.atomic import replacing


@contextmanager
def write_shard(path: str | Path) -> Iterator[Callable[[str, Iterable[np.ndarray]], None]]:
    """Yield a function that stores, under a name, blocks that continue each other's rows."""
    index = {}
    with replacing(path) as scratch, open(scratch, "wb") as file:

        def add(name: str, blocks: Iterable[np.ndarray]) -> None:
            offset, rows = file.tell(), 0
            for block in blocks:
                file.write(np.ascontiguousarray(block).data)
                rows += len(block)
            index[name] = offset, block.dtype.str, (rows, *block.shape[1:])

        yield add
        end = file.tell()
        file.write(json.dumps(index).encode() + end.to_bytes(8))


class Shard:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        file.seek(-8, 2)
        file.seek(int.from_bytes(file.read(8)))
        self._index = json.loads(file.read()[:-8])

    def __iter__(self) -> Iterator[str]:
        return iter(self._index)

    def __contains__(self, name: str) -> bool:
        return name in self._index

    def length(self, name: str) -> int:
        return self._index[name][2][0]

    def read(self, name: str, start: int = 0, stop: int | None = None) -> np.ndarray:
        offset, dtype, (rows, *rest) = self._index[name]
        row_bytes = np.dtype(dtype).itemsize * math.prod(rest)
        count = (rows if stop is None else min(stop, rows)) - start
        self._file.seek(offset + start * row_bytes)
        return np.frombuffer(self._file.read(count * row_bytes), dtype).reshape(count, *rest)

    def blocks(self, name: str, size: int) -> Iterator[np.ndarray]:
        return (self.read(name, at, at + size) for at in range(0, self.length(name), size))


def read_shards(paths: Iterable[str]) -> Iterator[Shard]:
    """Yield each shard while its file is open."""
    for path in paths:
        with open(path, "rb") as file:
            yield Shard(file)
