"""Make another data set a test set: its clips that are new, and the tags that both have."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tagbag.atomic import read_json, replacing, write_json
from tagbag.dataset.names import tag_key
from tagbag.dataset.splits import EVERYTHING, Splits
from tagbag.errors import TagbagError


def run(
    listing: Path,
    trained_folds: Path,
    trained_labels: Path,
    other_folds: Path,
    other_labels: Path,
    folds: Path,
    labels: Path,
) -> None:
    """``listing`` names the other set's clips whose artist is among the training clips."""
    asked, trained, other = read_json(listing), *map(Splits.read, (trained_folds, other_folds))
    contents, familiar = set(trained.contents), set(asked["familiar"])
    shared = {
        group
        for name, content, group in zip(other.names, other.contents, other.groups, strict=True)
        if content in contents or name in familiar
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
