"""From a collection and its opened clips to splits and labels, for every command and job."""

from collections.abc import Sequence

import numpy as np

from tagbag.dataset.collection import Collection
from tagbag.dataset.copies import Distinct, check_usable, distinct_clips
from tagbag.dataset.folds import assign_folds, connect, most_folds
from tagbag.dataset.labels import Labels, join_copies, make_labels
from tagbag.dataset.manifest import Inspected
from tagbag.dataset.spelling import group_key
from tagbag.dataset.splits import EVERYTHING, Splits
from tagbag.errors import TagbagError


def plan_folds(collection: Collection, wanted: int, *, exactly: bool) -> int:
    """Return the number of folds, and refuse at once what would fail after the clips are opened.

    Unless ``exactly``, a few groups get no more folds than can each be scored.
    """
    distinct = distinct_clips(collection, [Inspected(c.name, c.name) for c in collection.clips])
    labels = make_labels(collection, join_copies(collection, distinct.names, {}))
    if collection.splits:
        _check_sides(collection, collection.splits)
        return len(collection.splits)
    count = wanted if exactly else _scorable(distinct, labels, wanted)
    _check_groups(len(distinct.group_names), count)
    return count


def make_splits(
    collection: Collection,
    inspected: Sequence[Inspected],
    count: int,
    seed: int,
    *,
    exactly: bool = True,
) -> Splits:
    """Use the collection's fixed splits, whose validation clips train too, or make folds.

    Made folds depend on the groups' names, the tags, ``count`` and ``seed``. Unless ``exactly``,
    a few groups get no more folds than can each be scored.
    """
    distinct = distinct_clips(collection, inspected)
    placed = {clip.name for clip in collection.placed}
    skipped = [pair for pair in distinct.unusable if pair[0] in placed]
    check_usable(skipped, len(placed))
    if roles := collection.splits:
        skipped += _straddling_copies(distinct, roles, placed)
        placed -= {name for name, _ in skipped}
    else:
        roles = _made_roles(collection, distinct, count, seed, exactly)
    splits = _unsplit(distinct, placed, skipped)
    for fold, by_name in roles.items():
        own = [by_name.get(name) for name in splits.names]
        train = [clip for clip, role in enumerate(own) if role in ("train", "validation")]
        test = [clip for clip, role in enumerate(own) if role == "test"]
        if not (train and test):
            raise TagbagError(f"Fold {fold} has no usable training or test clip. Check `folds`.")
        splits.train[fold], splits.test[fold] = train, sorted(test, key=splits.names.__getitem__)
    return splits


def without_folds(collection: Collection, inspected: Sequence[Inspected]) -> Splits:
    """Return the usable clips and their groups, however few they are."""
    distinct = distinct_clips(collection, inspected)
    return _unsplit(distinct, set(distinct.names), distinct.unusable)


def _unsplit(distinct: Distinct, placed: set[str], skipped: list[tuple[str, str]]) -> Splits:
    rows = [row for row, name in enumerate(distinct.names) if name in placed]
    return Splits(
        names=[distinct.names[row] for row in rows],
        contents=[distinct.contents[row] for row in rows],
        groups=connect(len(rows), enumerate(distinct.groups[row] for row in rows)).tolist(),
        train={EVERYTHING: list(range(len(rows)))},
        test={},
        skipped=skipped,
        copies=distinct.copies,
        near_copies=len(rows) - len({distinct.recordings[row] for row in rows}),
        outside=[name for name in distinct.names if name not in placed],
    )


def labels_of(collection: Collection, splits: Splits) -> Labels:
    """Return the labels in the order of ``splits.names``.

    The tags are chosen on all usable clips, so they are the same whatever a folds file leaves out.
    """
    clips = join_copies(collection, splits.names + splits.outside, splits.copies)
    return make_labels(collection, clips[: len(splits.names)], clips[len(splits.names) :])


def _scorable(distinct: Distinct, labels: Labels, wanted: int) -> int:
    most = most_folds(labels.Y, labels.known, np.array(distinct.groups))
    return max(2, min(wanted, most if most > 1 else len(distinct.group_names)))


def _check_groups(groups: int, folds: int) -> None:
    if groups < folds:
        cure = "Lower `folds`, or set" if groups > 1 else "Add other artists' clips, or set"
        raise TagbagError(
            f"{groups} group{'s' * (groups > 1)} cannot fill {folds} folds, since a group (an "
            f"artist, or copies of a recording) stays in one fold. {cure} "
            "`columns: {group: null}` (--group-column none)."
        )


def _made_roles(
    collection: Collection, distinct: Distinct, count: int, seed: int, exactly: bool
) -> dict[str, dict[str, str]]:
    labels = make_labels(collection, join_copies(collection, distinct.names, distinct.copies))
    count = count if exactly else _scorable(distinct, labels, count)
    _check_groups(len(distinct.group_names), count)
    groups = np.array(distinct.groups)
    order = sorted(range(len(groups)), key=lambda row: distinct.group_names[groups[row]])
    folds = assign_folds(labels.Y[order], groups[order], count, seed, labels.known[order])
    homes = {distinct.names[row]: fold for row, fold in zip(order, folds.tolist(), strict=True)}
    return {
        str(fold): {name: "test" if home == fold else "train" for name, home in homes.items()}
        for fold in range(count)
    }


def _check_sides(collection: Collection, splits: dict[str, dict[str, str]]) -> None:
    """Refuse an artist on both sides. ``X feat. Y`` against ``X`` is only reported."""
    groups = {clip.name: {group_key(one): one for one in clip.groups} for clip in collection.clips}
    for fold, roles in splits.items():
        sides: dict[bool, dict[str, str]] = {False: {}, True: {}}
        for name, role in roles.items():
            sides[role == "test"] |= groups[name]
        if both := sides[False].keys() & sides[True].keys():
            raise TagbagError(
                f"The folds file has {sides[True][min(both)]!r} on both sides of fold {fold}. "
                "Move that group's clips, or allow it with `columns: {group: null}`."
            )


def _straddling_copies(
    distinct: Distinct, splits: dict[str, dict[str, str]], placed: set[str]
) -> list[tuple[str, str]]:
    recordings = dict(zip(distinct.names, distinct.recordings, strict=True))
    recordings |= {copy: recordings[name] for copy, name in distinct.copies.items()}
    first: dict[int, str] = {}
    straddling = []
    for name in sorted(placed & recordings.keys()):
        original = first.setdefault(recordings[name], name)
        if any(roles.get(name) != roles.get(original) for roles in splits.values()):
            straddling.append((name, f"a copy of {original}, which is in another fold"))
    return straddling
