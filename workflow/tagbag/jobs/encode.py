"""Store the sparse codes of a shard's frames, under each codebook."""

from itertools import chain
from pathlib import Path

import h5py
import numpy as np

from tagbag.dataset.splits import Splits
from tagbag.jobs.shards import GroupWriter, stored_frames, writing
from tagbag.settings.words import WordsInUse
from tagbag.words.coder import WordCoder, encode_with_each
from tagbag.words.packing import pack
from tagbag.words.stacks import in_blocks

ATOMS_AT_ONCE = 5120  # of the codebooks that share one reading of the frames


def _encode(
    file: h5py.File, frames: Path, coders: dict[int, WordCoder], wanted: set[str] | None
) -> None:
    groups = [
        GroupWriter(file, f"{book}/{name}") for book in coders for name in ("entries", "starts")
    ]
    for clip, rows in stored_frames([frames]):
        if wanted is None or clip in wanted:
            codes = encode_with_each(list(coders.values()), in_blocks(rows))
            for group, values in zip(groups, chain(*map(pack, codes)), strict=True):
                group.add(clip, [values[:, None]])
    for group in groups:
        group.finish()


def run(
    frames: Path, codebooks: list[Path], folds: list[Path], settings: WordsInUse, codes: Path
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
            tested = splits.test[splits.named(str(first))] if splits else []
            _encode(file, frames, coders, {splits.names[at] for at in tested} if splits else None)
