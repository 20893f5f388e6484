"""Which tags are kept, and the matrices of who has them and where that is known."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tagbag.dataset.collection import Clip, Collection
from tagbag.errors import TagbagError

MAX_TAGS = 5_000


@dataclass(frozen=True)
class Labels:
    Y: np.ndarray  # bool, (clips, tags); False where unknown
    known: np.ndarray  # bool, (clips, tags)
    tags: list[str]


class Count(NamedTuple):
    positives: int
    known: int


def join_copies(
    collection: Collection, names: Sequence[str], copies: Mapping[str, str]
) -> list[Clip]:
    """Return the named clips, each with what is known of its ``copies`` (copy -> clip) too."""
    clips = {clip.name: clip for clip in collection.clips}
    for copy, name in copies.items():
        one, two = clips[name], clips[copy]
        tags, unknown = sorted({*one.tags, *two.tags}), sorted({*one.unknown} & {*two.unknown})
        clips[name] = replace(one, tags=tuple(tags), unknown=tuple(unknown))
    return [clips[name] for name in names]


def count_tags(collection: Collection, clips: Sequence[Clip]) -> dict[str, Count]:
    """Count each tag of the vocabulary, or without one each that a clip has."""
    positives = Counter(tag for clip in clips for tag in clip.tags)
    by_family = Counter(family for clip in clips for family in clip.unknown)
    unknown = {tag: by_family[at] for at, tags in enumerate(collection.families) for tag in tags}
    return {
        tag: Count(positives[tag], len(clips) - unknown.get(tag, 0))
        for tag in collection.vocabulary or sorted(positives)
    }


def dropped_tags(collection: Collection, counts: Mapping[str, Count]) -> dict[str, str]:
    """Return the tags that are not kept, with the reason. A vocabulary keeps all of its own."""
    dropped, clips = {}, max((count.known for count in counts.values()), default=0)
    for tag, count in counts.items() if collection.vocabulary is None else ():
        if count.positives < collection.min_clips:
            dropped[tag] = f"on fewer than {collection.min_clips} clips"
        elif count.positives == count.known:
            dropped[tag] = "on every clip" + " where it is known" * (count.known < clips)
    return dropped


def make_labels(
    collection: Collection, clips: Sequence[Clip], others: Sequence[Clip] = ()
) -> Labels:
    """Return the labels of ``clips``. The ``others`` count towards the choice of tags only."""
    counts = count_tags(collection, [*clips, *others])
    dropped = dropped_tags(collection, counts)
    tags = [tag for tag in counts if tag not in dropped]
    if not any(0 < counts[tag].positives < counts[tag].known for tag in tags):
        commonest = max(counts.values(), default=Count(0, len(clips)))
        if 0 < commonest.positives == commonest.known < len(clips) + collection.reading.unlabelled:
            cure = "If a clip without the tag is a no, set `blank: negative` (--blank negative)."
        elif collection.vocabulary:
            cure = "Check `vocabulary`."
        else:
            cure = "Lower `min_clips` (--min-clips), or tag more clips."
        raise TagbagError(
            f"No tag can be learned: the commonest is on {commonest.positives} of "
            f"{commonest.known} clips, and one must be on at least {collection.min_clips} but not "
            f"on all. {cure}"
        )
    if len(tags) > MAX_TAGS:
        raise TagbagError(f"There are over {MAX_TAGS} tags. Raise `min_clips` (--min-clips).")
    columns = {tag: column for column, tag in enumerate(tags)}
    families = [[columns[tag] for tag in own if tag in columns] for own in collection.families]
    Y, known = np.zeros((len(clips), len(tags)), bool), np.ones((len(clips), len(tags)), bool)
    for row, clip in enumerate(clips):
        Y[row, [columns[tag] for tag in clip.tags if tag in columns]] = True
        if clip.unknown:
            known[row, [column for family in clip.unknown for column in families[family]]] = False
    return Labels(Y, known, tags)
