"""Store the sparse codes of a shard's frames, under each codebook."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import h5py
import numpy as np
from scipy.sparse import csr_matrix

from tagbag.dataset.splits import Splits
from tagbag.features.pooling import sum_sqrt
from tagbag.jobs.shards import GroupWriter, stored_frames, writing
from tagbag.settings.words import WordsInUse
from tagbag.words.coder import WordCoder, encode_with_each
from tagbag.words.packing import pack
from tagbag.words.stacks import Frames, in_blocks

ATOMS_AT_ONCE = 5120  # of the codebooks that share one reading of the frames


def _parts(codes: csr_matrix) -> list[np.ndarray]:
    pooled = sum_sqrt(codes, np.ones((1, codes.shape[0])))[0]
    return [*(values[:, None] for values in pack(codes)), pooled]


def _encode(
    file: h5py.File, clips: Iterable[tuple[str, Frames]], coders: dict[int, WordCoder]
) -> None:
    names = "entries", "starts", "pooled"
    groups = [GroupWriter(file, f"{book}/{name}") for book in coders for name in names]
    for clip, rows in clips:
        codes = encode_with_each(list(coders.values()), in_blocks(rows))
        for group, values in zip(groups, chain(*map(_parts, codes)), strict=True):
            group.add(clip, [values])
    for group in groups:
        group.finish()


def run(
    frames: Path,
    place: int,
    codebooks: list[Path],
    folds: list[Path],
    settings: WordsInUse,
    codes: Path,
) -> None:
    """There is one codebook, or one a fold. With ``folds``, each encodes its test clips alone."""
    splits, words = Splits.read(folds[0]) if folds else None, settings.words
    step = 1 if splits else max(1, ATOMS_AT_ONCE // words.atoms)
    with writing(codes) as file:
        file.attrs.update(atoms=words.atoms, codebooks=len(codebooks))
        for first in range(0, len(codebooks), step):
            coders = {
                book: WordCoder(np.load(path), words, settings.seed, settings.solver)
                for book, path in enumerate(codebooks[first : first + step], first)
            }
            clips = stored_frames([frames], place)
            if splits:
                tested = {splits.names[at] for at in splits.test[splits.named(str(first))]}
                clips = (clip for clip in clips if clip[0] in tested)
            _encode(file, clips, coders)
