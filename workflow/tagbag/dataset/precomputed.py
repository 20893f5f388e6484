"""Reading features that the user extracted elsewhere."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from tagbag.dataset.contents import values_hash
from tagbag.dataset.manifest import Inspected, Manifest
from tagbag.dataset.numeric_tables import FeatureTable, read_frames
from tagbag.dataset.tables import read_text
from tagbag.errors import TagbagError, UnusableClip

HDF5 = (".h5", ".hdf5")
HEADERS_READ = 7
NOT_MILLION_SONG = "not a Million Song HDF5 file with segments, or damaged"

Reader = Callable[[str | None], np.ndarray]


def read_instances(
    path: str | Path, rows: list[str | None], columns: Sequence[str] = ()
) -> Iterator[np.ndarray | UnusableClip]:
    """Yield each row's float32 (instances x dims) array, or why it cannot be used.

    Parameters
    ----------
    rows : list of str or None
        Clips of a file that holds several, or None for a file that is one clip.
    columns : sequence of str
        The features to take from a table with a header, in this order.

    Raises
    ------
    TagbagError
        If a table of many clips is malformed. Missing values are no error: they come as NaN.
    """
    with ExitStack() as stack:
        try:
            read = _open(Path(path), stack, columns, several=any(row is not None for row in rows))
        except UnusableClip as cause:
            yield from [cause] * len(rows)
            return
        for row in rows:
            try:
                yield _instances(read(row))
            except UnusableClip as cause:
                yield cause


def read_shard(shard: Manifest) -> Iterator[tuple[str, np.ndarray | UnusableClip]]:
    """Yield each clip's name and instances, reading a file once however many clips it holds."""
    for file, same in groupby(sorted(shard.clips, key=itemgetter("file")), itemgetter("file")):
        clips = list(same)
        found = read_instances(Path(shard.root, file), [c["row"] for c in clips], shard.features)
        yield from zip((clip["name"] for clip in clips), found, strict=True)


def inspect_shard(shard: Manifest) -> Iterator[Inspected]:
    for name, values in read_shard(shard):
        if isinstance(values, UnusableClip):
            yield Inspected(name, reason=str(values))
        else:
            yield Inspected(name, values_hash(values), values.shape[1])


def list_rows(path: Path) -> list[str]:
    """Return the ids of the clips in a feature table or an HDF5 file."""
    if path.suffix.lower() in (".npy", ".json"):
        raise TagbagError(f"{path} is one clip. Set 'precomputed' to the folder of such files.")
    if path.suffix.lower() not in HDF5:
        return list(FeatureTable(path).positions)
    try:
        with ExitStack() as stack:
            return list(_Songs(path, stack).positions)
    except UnusableClip as cause:
        raise TagbagError(f"{path}: {cause}. Check 'precomputed'.") from None


def table_columns(path: Path) -> tuple[str, ...]:
    """Return the names of the features in a file of several clips."""
    return () if path.suffix.lower() in HDF5 else FeatureTable(path).values().names


def usual_columns(paths: list[Path]) -> tuple[str, ...]:
    """Return the header that most of the first few tables of frames have."""
    headers: Counter[tuple[str, ...]] = Counter()
    tables = [path for path in paths if path.suffix.lower() not in (".npy", ".json", *HDF5)]
    for path in tables[:HEADERS_READ]:
        with suppress(TagbagError):  # the job that opens it gives the cause
            headers[read_frames(path).names] += 1
    del headers[()]
    return max(headers, key=headers.__getitem__, default=())


def _open(path: Path, stack: ExitStack, columns: Sequence[str], *, several: bool) -> Reader:
    if not path.is_file():
        raise UnusableClip("no such file")
    if not path.stat().st_size:
        raise UnusableClip("empty file")
    suffix = path.suffix.lower()
    if suffix in HDF5:
        return _Songs(path, stack).read
    if several:
        table = FeatureTable(path)
        values = table.values().ordered(columns)
        return lambda row: values[_position(table.positions, row)]
    try:
        reader = {".npy": _read_array, ".json": _read_segments}.get(suffix)
        frames = reader(path) if reader else read_frames(path).ordered(columns)
    except TagbagError as error:
        raise UnusableClip(str(error).replace(str(path), "the file")) from None
    return lambda _: frames


def _position(positions: dict[str, int], row: str | None) -> int:
    if row not in positions:
        raise UnusableClip("no such row")
    return positions[row]


def _instances(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind not in "biuf":
        raise UnusableClip(f"holds {values.dtype.name} values, not real numbers")
    if values.ndim not in (1, 2):
        raise UnusableClip(f"has shape {values.shape}, not (instances, dims)")
    if not values.size:
        raise UnusableClip("has no instances")
    with np.errstate(over="ignore"):
        instances = np.ascontiguousarray(np.atleast_2d(values), np.float32)
    if np.isinf(instances).any():
        raise UnusableClip("has values that are infinite or too large for float32")
    if np.isnan(instances).all():
        raise UnusableClip("every value is missing")
    return instances


def _read_array(path: Path) -> np.ndarray:
    try:
        with open(path, "rb") as file:
            return np.lib.format.read_array(file, allow_pickle=False)
    except PermissionError as error:
        raise UnusableClip(f"cannot be opened: {error.strerror}") from None
    except (ValueError, EOFError, SyntaxError, TokenError):
        raise UnusableClip("not a whole .npy array of numbers (pickles are never loaded)") from None


def _read_segments(path: Path) -> np.ndarray:
    """Return 12 timbre and 12 pitch columns from an Echo Nest or Spotify analysis."""
    try:
        analysis = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise UnusableClip(f"not valid JSON at line {error.lineno}") from None
    try:
        pairs = [(segment["timbre"], segment["pitches"]) for segment in analysis["segments"]]
        return np.array(pairs, np.float64).reshape(len(pairs), 24)
    except (KeyError, TypeError, ValueError):
        raise UnusableClip("has no 'segments' with 12 'timbre' and 12 'pitches' each") from None


@contextmanager
def _hdf5_faults() -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError):
        raise UnusableClip(NOT_MILLION_SONG) from None
    except PermissionError as error:
        raise UnusableClip("cannot be opened: Permission denied") from error
    except OSError as error:
        if error.errno:  # the system's fault; HDF5's own complaints have no number
            raise
        raise UnusableClip(NOT_MILLION_SONG) from None


class _Songs:
    """A Million Song file: the segments of all its songs end to end, and where each starts."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        import h5py

        with _hdf5_faults():
            analysis = stack.enter_context(h5py.File(path, "r", locking=False))["analysis"]
            songs = analysis["songs"][:]
            self.count = len(songs)
            self.positions = {name.decode(): at for at, name in enumerate(songs["track_id"])}
            self.parts: list[tuple[Any, list[int]]] = [
                (analysis[part], [*songs[f"idx_{part}"], len(analysis[part])])
                for part in ("segments_timbre", "segments_pitches")
            ]

    def read(self, row: str | None) -> np.ndarray:
        if row is None and self.count != 1:
            raise UnusableClip(f"holds {self.count} songs: set 'precomputed' to this file itself")
        at = 0 if row is None else _position(self.positions, row)
        with _hdf5_faults():
            return np.hstack([data[starts[at] : starts[at + 1]] for data, starts in self.parts])
