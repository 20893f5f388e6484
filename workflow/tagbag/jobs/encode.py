"""Store the sparse codes of a shard's frames, under each codebook."""

from pathlib import Path

import numpy as np

from tagbag.dataset.splits import Splits
from tagbag.jobs.shards import GroupWriter, stored_frames, writing
from tagbag.settings.words import WordsInUse
from tagbag.words.coder import WordCoder
from tagbag.words.packing import pack
from tagbag.words.stacks import in_blocks


def run(
    frames: Path, codebooks: list[Path], folds: list[Path], settings: WordsInUse, codes: Path
) -> None:
    """There is one codebook, or one a fold. With ``folds``, each encodes its test clips alone."""
    splits = Splits.read(folds[0]) if folds else None
    with writing(codes) as file:
        file.attrs.update(atoms=settings.words.atoms, codebooks=len(codebooks))
        for book, path in enumerate(codebooks):
            coder = WordCoder(np.load(path), settings.words, settings.seed, settings.solver)
            groups = [GroupWriter(file, f"{book}/{name}") for name in ("entries", "starts")]
            wanted = splits and {splits.names[at] for at in splits.test[splits.named(str(book))]}
            for clip, rows in stored_frames([frames]):
                if not wanted or clip in wanted:
                    for group, values in zip(
                        groups, pack(coder.encode(in_blocks(rows))), strict=True
                    ):
                        group.add(clip, [values[:, None]])
            for group in groups:
                group.finish()
