"""Make another data set a test set: its clips that are new, and the tags that both have."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tagbag.atomic import read_json, replacing, write_json
from tagbag.dataset.copies import same_recordings
from tagbag.dataset.manifest import read_inspected
from tagbag.dataset.spelling import tag_key
from tagbag.dataset.splits import EVERYTHING, Splits
from tagbag.errors import TagbagError


def run(
    listing: Path,
    trained_folds: Path,
    trained_labels: Path,
    trained_clips: list[Path],
    other_clips: list[Path],
    other_folds: Path,
    other_labels: Path,
    folds: Path,
    labels: Path,
) -> None:
    """``listing`` names the other set's clips whose artist is among the training clips."""
    asked, trained, other = read_json(listing), *map(Splits.read, (trained_folds, other_folds))
    used = set(trained.names)
    heard = [clip for clip in read_inspected(trained_clips) if clip.name in used]
    new = [clip for clip in read_inspected(other_clips) if not clip.reason]
    recordings = same_recordings([*heard, *new])
    trained_on = set(recordings[: len(heard)])
    copies = (
        c.name for c, one in zip(new, recordings[len(heard) :], strict=True) if one in trained_on
    )
    familiar = {other.copies.get(name, name) for name in (*asked["familiar"], *copies)}
    shared = {
        group for name, group in zip(other.names, other.groups, strict=True) if name in familiar
    }
    test = [at for at, group in enumerate(other.groups) if group not in shared]
    stored = np.load(other_labels)
    theirs = {tag_key(tag): at for at, tag in enumerate(stored["tags"].tolist())}
    ours = np.load(trained_labels)["tags"].tolist()
    tags = [tag for tag in ours if tag_key(tag) in theirs]
    if not (test and tags):
        lack = "no clip by other artists than" if tags else "no tag in common with"
        raise TagbagError(f"{asked['name']} has {lack} the training set. Take it out of `test_on`.")
    print(
        f"Testing on {asked['name']}: {len(tags)} shared tags and {len(test)} clips, after leaving "
        f"out {len(other.names) - len(test)} of recordings or artists that are trained on."
    )
    test.sort(key=other.names.__getitem__)
    write_json(folds, vars(replace(other, train={}, test={EVERYTHING: test})))
    columns = [theirs[tag_key(tag)] for tag in tags]
    with replacing(labels) as scratch:
        np.savez(scratch, Y=stored["Y"][:, columns], known=stored["known"][:, columns], tags=tags)
