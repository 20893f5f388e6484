"""Turning away a sound that is not music, unless the model was trained on such sounds."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from tagbag.errors import SilentClip
from tagbag.features.character import SOUNDS, kind_of_sound
from tagbag.pipeline.bags import PooledClip, joined
from tagbag.pipeline.model_file import Contents

# A sound is part of the training music with this many clips, or this share of them.
ENOUGH_CLIPS, ENOUGH_SHARE = 5, 0.01
USUAL_Z = 1.4  # the training clips' own z-scores have an RMS of 1
FAR_Z = 3  # the most that one dim counts; a missing value counts as much


def sounds_among(characters: Iterable[np.ndarray]) -> list[str]:
    """Return the kinds of sound other than music that are common among the training clips."""
    counts = Counter(map(kind_of_sound, characters))
    enough = np.clip(ENOUGH_SHARE * counts.total(), 1, ENOUGH_CLIPS)
    return [sound for sound in SOUNDS if counts[sound] >= enough]


def _among_training_clips(contents: Contents, pooled: PooledClip) -> bool:
    """Judge by z-scores alone, which is all that a model of format 1 can say of its clips."""
    if contents.header.parts[0].pooling == "segments":  # which vary so much that noise fits in
        return False
    state = contents.bags[0]
    z_scores = (joined([pooled], 0).X[:, state["kept"]] - state["centre"]) * state["scale"]
    sizes = np.fmin(np.abs(z_scores[:, state["centre"] != 0]), FAR_Z)  # an SVM's words have none
    return bool(sizes.size and np.square(sizes).mean() < USUAL_Z**2)


def check_familiar(contents: Contents, pooled: PooledClip, character: np.ndarray) -> None:
    """Raise `SilentClip` for noise, tones, clicks or speech that the model has not met.

    The distance from the training clips alone cannot decide this: by its audio words, speech is no
    further from them than other music is.
    """
    if sound := kind_of_sound(character):
        met = contents.header.sounds
        if not (_among_training_clips(contents, pooled) if met is None else sound in met):
            raise SilentClip(f"sounds like {SOUNDS[sound]}, unlike the model's training music")
