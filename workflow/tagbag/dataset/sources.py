"""What each source of labels gives, and how several add up. A clip is its place in the index."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from tagbag.dataset.collection import SourceReading
from tagbag.dataset.spelling import tag_key, tidy, usual_spellings


@dataclass(frozen=True)
class Family:
    """Tags that are known together. A ``known`` clip is a negative for those that it lacks."""

    positives: Mapping[str, set[int]]
    known: frozenset[int]

    @classmethod
    def of(cls, tagged: Iterable[tuple[int, Iterable[str]]]) -> Self:
        """Return the family that is known wherever a clip has one of its tags."""
        positives = defaultdict(set)
        for clip, tags in tagged:
            for tag in tags:
                positives[tag].add(clip)
        return cls(positives, frozenset().union(*positives.values()))


@dataclass(frozen=True)
class Source:
    reading: SourceReading
    clips: set[int]  # all that it names, with or without tags
    families: list[Family]
    groups: dict[int, str] = field(default_factory=dict)
    skipped: list[tuple[str, str]] = field(default_factory=list)


def read_folders(paths: list[str]) -> Source:
    """Take each clip's top folder for its tag."""
    family = Family.of(
        (clip, [tidy(path.partition("/")[0])]) for clip, path in enumerate(paths) if "/" in path
    )
    clips = set(range(len(paths)))
    return Source(SourceReading("folders", "folders", len(clips)), clips, [family])


def combine(families: list[Family], vocabulary: list[str] | None) -> list[Family]:
    """Spell each tag one way and put it in one family: that of the tags known on the same clips.

    A tag is known wherever any of its sources knows it. Those outside ``vocabulary`` are dropped.
    """
    counts: dict[str, int] = defaultdict(int)
    for family in families:
        for tag, clips in family.positives.items():
            counts[tag] += len(clips)
    usual = usual_spellings(counts, tag_key)
    if vocabulary is not None:
        pinned = {tag_key(tag): tag for tag in vocabulary}
        usual = {tag: pinned[tag_key(tag)] for tag in counts if tag_key(tag) in pinned}
    positives: dict[str, set[int]] = defaultdict(set)
    homes: dict[str, set[int]] = defaultdict(set)
    for home, family in enumerate(families):
        for tag in usual.keys() & family.positives.keys():
            positives[usual[tag]] |= family.positives[tag]
            homes[usual[tag]].add(home)
    by_homes: dict[frozenset[int], dict[str, set[int]]] = defaultdict(dict)
    for tag in sorted(positives):
        by_homes[frozenset(homes[tag])][tag] = positives[tag]
    by_known: dict[frozenset[int], dict[str, set[int]]] = defaultdict(dict)
    for shared, tags in by_homes.items():
        by_known[frozenset().union(*{families[home].known for home in shared})] |= tags
    return [Family(tags, known) for known, tags in by_known.items()]
