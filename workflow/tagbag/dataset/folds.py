"""Folds that keep groups whole and spread each tag evenly."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from tagbag.draws import choose

INNER_FOLDS = 3
FEW_GROUPS = 40  # up to here, every move and swap of groups can be tried


def connect(count: int, labelled: Iterable[tuple[int, Hashable]]) -> np.ndarray:
    """Number ``count`` clips' groups by first appearance. Clips with a label in common are one."""
    parent = list(range(count))

    def root(clip: int) -> int:
        while parent[clip] != clip:
            parent[clip] = parent[parent[clip]]
            clip = parent[clip]
        return clip

    first: dict[Hashable, int] = {}
    for clip, label in labelled:
        parent[root(clip)] = root(first.setdefault(label, clip))
    return _by_appearance(np.array([root(clip) for clip in range(count)], int))


def merge_groups(groups: Sequence[str], contents: Sequence[str]) -> np.ndarray:
    """Number the groups. Clips are one group if they share a non-empty group or their content."""
    labelled = (
        (clip, (kind, label))
        for kind, labels in enumerate((groups, contents))
        for clip, label in enumerate(labels)
        if label
    )
    return connect(len(groups), labelled)


def _by_appearance(groups: np.ndarray) -> np.ndarray:
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def _by_group(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    return np.add.reduceat(values[order], starts, dtype=float)


def most_folds(Y: np.ndarray, known: np.ndarray, groups: np.ndarray) -> int:
    """Return the most folds in each of which one tag could have a positive and a negative."""
    sides = [(_by_group(side, groups) > 0).sum(axis=0) for side in (Y, known & ~Y)]
    return int(np.minimum(*sides).max(initial=0))


def assign_folds(
    Y: np.ndarray, groups: np.ndarray, count: int, seed: int, known: np.ndarray | None = None
) -> np.ndarray:
    """Return each clip's fold.

    Groups go, heaviest first, to the fold that so far has the least of their tags, each tag counted
    as a share of its positives. A few groups are then rearranged so that more tags can be scored.
    The result depends on the order in which the groups first appear, not on their numbers.

    Parameters
    ----------
    Y, known : numpy.ndarray
        Bool, (clips, tags). The clips on which a tag is known are spread evenly too.
    """
    groups = _by_appearance(groups)
    known = np.ones(Y.shape, bool) if known is None else known
    Y = Y.astype(bool) & known
    patterns = {column.tobytes(): column for column in known.T if not column.all()}
    shares = _by_group(np.column_stack([Y, *patterns.values(), np.ones(len(Y), bool)]), groups)
    shares /= np.maximum(shares.sum(axis=0), 1)
    shares[:, -1] *= np.sqrt(shares.shape[1])  # even sizes count as much as all tags together
    order = choose((seed, "folds"), [0], len(shares), len(shares))[0]
    # Sorting by whole octaves of weight leaves the seed room to change the order.
    order = order[np.argsort(-np.floor(np.log2(shares[order].max(axis=1))), kind="stable")]
    loads, folds = np.zeros((count, shares.shape[1])), np.empty(len(shares), int)
    for group in order:
        folds[group] = np.argmin(loads @ shares[group])
        loads[folds[group]] += shares[group]
    if count < len(shares) <= FEW_GROUPS:
        sides = np.stack([_by_group(Y, groups), _by_group(known & ~Y, groups)], axis=1)
        _make_scorable(folds, count, sides, shares)
    return folds[groups]


def _make_scorable(folds: np.ndarray, count: int, sides: np.ndarray, shares: np.ndarray) -> None:
    """Move or swap groups while that lets the folds score more tags; of equal gains, the evenest.

    ``sides`` is (groups, 2, tags): positives and negatives. A fold is worth the square root of the
    tags that have both in it, so that none is robbed for the others.
    """
    nobody = len(folds)  # a move is a swap with no group
    sides, shares = (np.concatenate([one, 0 * one[:1]]) for one in (sides, shares))

    def worth(totals: np.ndarray) -> np.ndarray:
        return np.sqrt((totals > 0).all(axis=-2).sum(axis=-1))

    while True:
        members = np.arange(count)[:, None] == folds
        totals, loads = np.tensordot(members, sides[:-1], 1), members @ shares[:-1]
        now, options = worth(totals), []
        for group, home in enumerate(folds):
            partners = np.flatnonzero(folds != home)
            targets = folds[partners]
            if members[home].sum() > 1:
                partners = np.append(partners, [nobody] * (count - 1))
                targets = np.append(targets, np.delete(np.arange(count), home))
            change, shift = sides[group] - sides[partners], shares[group] - shares[partners]
            after = worth(totals[home] - change) + worth(totals[targets] + change)
            gains = np.round(after - now[home] - now[targets], 9)
            unevenness = np.round((shift * (loads[targets] - loads[home] + shift)).sum(axis=1), 9)
            options += [
                (-gains[at], unevenness[at], group, partners[at], targets[at])
                for at in np.flatnonzero(gains > 0)
            ]
        if not options:
            return
        *_, group, partner, target = min(options)
        if partner != nobody:
            folds[partner] = folds[group]
        folds[group] = target
