"""From opened files to usable clips: copies of one audio made one, and the groups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tagbag.dataset.collection import Collection
from tagbag.dataset.fingerprints import near_copies
from tagbag.dataset.folds import connect
from tagbag.dataset.manifest import Inspected
from tagbag.dataset.spelling import lead_artist_key
from tagbag.errors import TagbagError


@dataclass(frozen=True)
class Distinct:
    """The usable clips in order of content, each under the first of its names."""

    names: list[str]
    contents: list[str]
    recordings: list[int]  # the same for near-copies
    groups: list[int]
    group_names: list[str]  # by group: its first artist, or else its first clip
    copies: dict[str, str]  # the other names -> the clip's
    unusable: list[tuple[str, str]]


def usable_clips(inspected: Sequence[Inspected]) -> tuple[list[Inspected], list[tuple[str, str]]]:
    """Return the usable clips, and the others' names with the cause."""
    inspected = sorted(inspected, key=lambda clip: clip.name)
    widths = Counter(clip.dims for clip in inspected if not clip.reason)
    usual = max(widths, key=widths.__getitem__, default=None)
    usable, unusable = [], []
    for clip in inspected:
        if clip.reason or clip.dims != usual:
            reason = clip.reason or f"has {clip.dims} columns, where most have {usual}"
            unusable.append((clip.name, reason))
        else:
            usable.append(clip)
    return usable, unusable


def check_usable(unusable: Sequence[tuple[str, str]], clips: int) -> None:
    if len(unusable) > clips / 10:
        examples = {reason: name for name, reason in reversed(unusable)}
        causes = Counter(reason for _, reason in unusable).most_common(5)
        raise TagbagError(
            f"{len(unusable)} of {clips} clips are unusable, which is over a tenth: "
            + "; ".join(f"{count} x {reason}, as {examples[reason]}" for reason, count in causes)
            + ".\nRepair them, or take them out of the data set."
        )


def same_recordings(clips: Sequence[Inspected]) -> list[int]:
    """Number the recordings. Copies and near-copies have the same number."""
    pairs = near_copies([clip.fingerprint for clip in clips])
    near = [(row, pair) for pair in pairs for row in pair]
    return connect(len(clips), [*enumerate(clip.content for clip in clips), *near]).tolist()


def distinct_clips(collection: Collection, inspected: Sequence[Inspected]) -> Distinct:
    """Join copies, near-copies and artists.

    Equal precomputed features need not be one recording, so they are one group but not one clip.
    """
    usable, unusable = usable_clips(inspected)
    placed = {clip.name for clip in collection.placed}
    clips: list[Inspected] = []
    rows = {}
    for clip in sorted(usable, key=lambda clip: (clip.content, clip.name not in placed)):
        if collection.precomputed or not clips or clip.content != clips[-1].content:
            clips.append(clip)
        rows[clip.name] = len(clips) - 1
    recordings = same_recordings(clips)
    artists = [
        (rows[clip.name], "artist " + lead_artist_key(group))
        for clip in collection.clips
        if clip.name in rows
        for group in clip.groups
    ]
    groups = connect(len(clips), [*enumerate(recordings), *artists]).tolist()
    group_names: dict[int, str] = {}
    for row, name in (*artists, *((row, "clip " + name) for name, row in rows.items())):
        group_names[groups[row]] = min(name, group_names.get(groups[row], name))
    return Distinct(
        names=[clip.name for clip in clips],
        contents=[clip.content for clip in clips],
        recordings=recordings,
        groups=groups,
        group_names=[group_names[group] for group in range(len(group_names))],
        copies={name: clips[row].name for name, row in rows.items() if name != clips[row].name},
        unusable=unusable,
    )
