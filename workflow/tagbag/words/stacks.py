"""Concatenation of consecutive frames."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

STACKS_PER_BLOCK, FRAMES_PER_READ = 256, 4096


class Frames(Protocol):
    """A clip's (frames, dims), which may be on disk."""

    def __len__(self) -> int: ...
    def __getitem__(self, rows: slice, /) -> np.ndarray: ...


def in_blocks(frames: Frames) -> Iterator[np.ndarray]:
    return (frames[at : at + FRAMES_PER_READ] for at in range(0, len(frames), FRAMES_PER_READ))


def stack_hop(depth: int) -> int:
    return max(1, depth // 2)


def stack_count(frames: int, depth: int) -> int:
    return max(frames - depth, 0) // stack_hop(depth) + 1


def stack(frames: np.ndarray, depth: int) -> np.ndarray:
    """Return half-overlapping (stacks, depth x dims) rows. Too few frames are repeated."""
    if len(frames) < depth:
        frames = np.resize(frames, (depth, frames.shape[1]))
    windows = sliding_window_view(frames.astype(np.float32).ravel(), depth * frames.shape[1])
    return windows[:: stack_hop(depth) * frames.shape[1]]


def stack_blocks(blocks: Iterable[np.ndarray], depth: int) -> Iterator[np.ndarray]:
    """Stack a stream of frames, in blocks whose bounds do not depend on the stream's."""
    step = STACKS_PER_BLOCK * stack_hop(depth)
    span = step + depth - stack_hop(depth)
    held, started = [], False
    for block in blocks:
        held.append(block)
        while sum(map(len, held)) >= span:
            frames = np.concatenate(held)
            yield stack(frames[:span], depth)
            held, started = [frames[step:]], True
    frames = np.concatenate(held)
    if len(frames) >= depth or not started:
        yield stack(frames, depth)
