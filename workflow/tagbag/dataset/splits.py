"""The usable clips of a data set, and each fold's training and test clips."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from tagbag.atomic import read_json
from tagbag.dataset.folds import assign_folds, merge_groups
from tagbag.dataset.labels import tag_matrix
from tagbag.errors import TagbagError

EVERYTHING = "ALL"  # the fold of a model that is trained on all clips


@dataclass(frozen=True)
class Splits:
    """Clips are in order of content, so that nothing depends on their names."""

    names: list[str]
    contents: list[str]
    groups: list[int]
    train: dict[str, list[int]]
    test: dict[str, list[int]]
    skipped: list[tuple[str, str]]

    @classmethod
    def read(cls, path: str | Path) -> Self:
        return cls(**read_json(path))

    def named(self, position: str) -> str:
        """Return the name of the fold that a file's name gives by its position."""
        return position if position == EVERYTHING else list(self.test)[int(position)]

    def table(self) -> tuple[list[str], list[tuple[str, ...]]]:
        """Return the header and rows of a file that gives these folds again."""
        rows = [(self.names[clip], fold) for fold, clips in self.test.items() for clip in clips]
        sizes = {len(self.train[fold]) + len(clips) for fold, clips in self.test.items()}
        if sorted(name for name, _ in rows) == sorted(self.names) and sizes == {len(rows)}:
            return ["clip", "fold"], sorted(rows)
        return ["clip", "split", "role"], sorted(
            (self.names[clip], fold, role)
            for fold in self.test
            for role, clips in (("train", self.train[fold]), ("test", self.test[fold]))
            for clip in clips
        )


def check_groups(groups: int, folds: int) -> None:
    if groups < folds:
        raise TagbagError(
            f"{groups} groups cannot fill {folds} folds, since a group (an artist, or identical "
            "files) stays in one fold. Lower `folds`, or set `columns: {group: null}`."
        )


def usable_clips(inspected: list[dict[str, Any]]) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """Return each usable clip's content, and the others with their cause."""
    widths = Counter(clip["dims"] for clip in inspected if "content" in clip)
    usual = max(widths, key=widths.__getitem__, default=None)
    contents, skipped = {}, []
    for clip in sorted(inspected, key=lambda clip: clip["name"]):
        if "reason" in clip:
            skipped.append((clip["name"], clip["reason"]))
        elif clip["dims"] != usual:
            skipped.append((clip["name"], f"has {clip['dims']} columns, where most have {usual}"))
        else:
            contents[clip["name"]] = clip["content"]
    if len(skipped) > len(inspected) / 10:
        examples = {reason: name for name, reason in reversed(skipped)}
        causes = Counter(reason for _, reason in skipped).most_common(5)
        raise TagbagError(
            f"{len(skipped)} of {len(inspected)} clips are unusable, which is over a tenth: "
            + "; ".join(f"{count} x {reason}, as {examples[reason]}" for reason, count in causes)
            + ".\nRepair them, or take them out of the tag file."
        )
    return contents, skipped


def _straddling_copies(
    contents: dict[str, str], splits: dict[str, dict[str, str]]
) -> list[tuple[str, str]]:
    first: dict[str, str] = {}
    copies = []
    for name, content in contents.items():
        original = first.setdefault(content, name)
        if any(roles.get(name) != roles.get(original) for roles in splits.values()):
            copies.append((name, f"identical to {original}, which is in another fold"))
    return copies


def make_splits(inspected: list[dict[str, Any]], settings: dict[str, Any]) -> Splits:
    """Use the fixed ``splits``, whose validation clips train too, or make ``count`` folds."""
    usable, skipped = usable_clips(inspected)
    for name, reason in _straddling_copies(usable, settings.get("splits", {})):
        skipped.append((name, reason))
        del usable[name]
    names = sorted(usable, key=lambda name: (usable[name], name))
    contents = [usable[name] for name in names]
    groups = merge_groups([settings["groups"][name] for name in names], contents)
    if "splits" in settings:
        roles = {fold: [*map(by_clip.get, names)] for fold, by_clip in settings["splits"].items()}
    else:
        count = settings["count"]
        check_groups(groups.max() + 1, count)
        folds = assign_folds(tag_matrix(names, settings)[0], groups, count, settings["seed"])
        roles = {str(fold): [*np.where(folds == fold, "test", "train")] for fold in range(count)}
    train, test = {EVERYTHING: list(range(len(names)))}, {}
    for fold, by_clip in roles.items():
        train[fold] = [clip for clip, role in enumerate(by_clip) if role in ("train", "validation")]
        tested = [clip for clip, role in enumerate(by_clip) if role == "test"]
        test[fold] = sorted(tested, key=names.__getitem__)
        if not (train[fold] and test[fold]):
            raise TagbagError(f"Fold {fold} has no usable training or test clip. Check `folds`.")
    return Splits(names, contents, groups.tolist(), train, test, skipped)
