"""Learn the whitening and the dictionary, from a corpus or from one fold's training clips."""

from pathlib import Path

import numpy as np

from tagbag.atomic import replacing
from tagbag.dataset.splits import Splits
from tagbag.errors import TagbagError
from tagbag.jobs.shards import stored_frames
from tagbag.settings.words import WordsInUse
from tagbag.words.codebook import learn_codebook, sample_stacks


def run(
    frames: list[Path],
    place: int,
    folds: list[Path],
    fold: str,
    settings: WordsInUse,
    codebook: Path,
) -> None:
    """Without ``folds`` the frames are a corpus's, and its clips are named by their hashes."""
    if folds:
        splits = Splits.read(folds[0])
        contents = {
            splits.names[at]: splits.contents[at] for at in splits.train[splits.named(fold)]
        }
    elif not (contents := {name: name for name, _ in stored_frames(frames, place)}):
        raise TagbagError("The corpus has no usable audio. Check `features.corpus`.")
    stored = stored_frames(frames, place)
    clips = ((contents[name], rows) for name, rows in stored if name in contents)
    stacks = sample_stacks(clips, len(contents), settings.words, settings.seed)
    learned = learn_codebook(stacks, settings.words, settings.seed, settings.solver)
    with replacing(codebook) as scratch:
        np.savez(scratch, allow_pickle=False, **learned)
