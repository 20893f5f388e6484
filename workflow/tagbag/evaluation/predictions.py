"""A system's out-of-fold predictions, and the test set that they were made on."""

import hashlib
import json
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from tagbag.errors import TagbagError
from tagbag.evaluation.bootstrap import degrees_of_freedom

# The rest may have lost their only tag to `min_clips`.
_LEAST_SHARE_WITH_A_CLASS = 0.9


def is_single_label(tags_on_clip: np.ndarray, all_known: ArrayLike = True) -> bool:
    """Say whether the tags are classes: no clip has two, and nine in ten have exactly one."""
    if tags_on_clip.max(initial=0) != 1:
        return False
    return bool(np.mean((tags_on_clip == 1) & np.asarray(all_known)) >= _LEAST_SHARE_WITH_A_CLASS)


@dataclass(frozen=True)
class HeldOut:
    """What is known of a test set without any system's predictions."""

    digest: str  # equal digests mean equal resamples, so that replicates can be subtracted
    clips: int
    groups: int
    degrees: int  # of freedom, for intervals
    folds: list[str]
    tags: list[str]
    positives: list[int]
    tag_groups: list[int]  # per tag, the groups with a positive or with a negative: the fewer
    single_label: bool


@dataclass
class Predictions:
    """A row for each time that a clip was a test clip."""

    clips: np.ndarray  # (rows,) str
    folds: np.ndarray  # (rows,) str
    groups: np.ndarray  # (rows,) int
    tags: np.ndarray  # (tags,) str
    truth: np.ndarray  # (rows, tags) bool, false where unknown
    affinity: np.ndarray  # (rows, tags) float
    # (rows, tags): the share of positives in the training set of the row's fold; NaN if not given
    priors: np.ndarray = field(default_factory=lambda: np.array(np.nan))
    # Per fold, the tag-bags that fell back on the prior.
    prior_fallbacks: dict[str, int] = field(default_factory=dict)
    probabilities: bool = True  # false for ranks
    known: np.ndarray = field(default_factory=lambda: np.array(True))  # (rows, tags) bool

    def __post_init__(self) -> None:
        rows, tags = len(self.clips), len(self.tags)
        if not (rows and tags):
            raise TagbagError("There is nothing to score: no test clip, or no tag.")
        expected = {
            **dict.fromkeys(("clips", "folds"), (str, (rows,))),
            "groups": (np.int64, (rows,)),
            "tags": (str, (tags,)),
            **dict.fromkeys(("truth", "known"), (bool, (rows, tags))),
            **dict.fromkeys(("affinity", "priors"), (float, (rows, tags))),
        }
        for name, (kind, shape) in expected.items():
            array: np.ndarray = np.asarray(getattr(self, name), dtype=kind)
            if array.ndim and array.shape != shape:
                raise TagbagError(f"{name} has shape {array.shape}, not {shape}.")
            setattr(self, name, array if array.ndim else np.full(shape, array))
        self.truth = self.truth & self.known
        self.prior_fallbacks = {str(fold): int(n) for fold, n in self.prior_fallbacks.items()}
        if not np.isfinite(self.affinity).all():
            row, tag = np.argwhere(~np.isfinite(self.affinity))[0]
            raise TagbagError(
                f"The affinity of clip {self.clips[row]} for {self.tags[tag]} is not a number."
            )

    @property
    def fold_names(self) -> list[str]:
        """The folds, in order of first appearance."""
        return list(dict.fromkeys(self.folds.tolist()))

    @property
    def single_label(self) -> bool:
        return len(self.tags) > 1 and is_single_label(self.truth.sum(1), self.known.all(1))

    def held_out(self) -> HeldOut:
        names = json.dumps([self.clips.tolist(), self.folds.tolist(), self.tags.tolist()])
        arrays = (self.groups, self.truth, self.known)
        digest = hashlib.sha256(b"".join([names.encode(), *(each.tobytes() for each in arrays)]))
        positive, negative = (
            [len(set(self.groups[column].tolist())) for column in side.T]
            for side in (self.truth, self.known & ~self.truth)
        )
        return HeldOut(
            digest=digest.hexdigest()[:16],
            clips=len(set(self.clips.tolist())),
            groups=len(set(self.groups.tolist())),
            degrees=degrees_of_freedom(self.folds, self.groups),
            folds=self.fold_names,
            tags=self.tags.tolist(),
            positives=self.truth.sum(axis=0).tolist(),
            tag_groups=list(map(min, positive, negative)),
            single_label=self.single_label,
        )
