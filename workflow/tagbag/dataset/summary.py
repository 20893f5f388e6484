"""How a data set's labels were read, as a record and in words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tagbag.dataset.collection import Collection, SourceReading
from tagbag.dataset.labels import count_tags, dropped_tags, join_copies
from tagbag.dataset.splits import Splits

NAMED = 8  # columns or tags that a sentence lists


@dataclass(frozen=True)
class Summary:
    """What was made of the labels. `dataclasses.asdict` gives it as JSON can hold it."""

    sources: tuple[SourceReading, ...]
    blank: str
    clips: int  # labelled and usable, copies counted once
    unlabelled: int
    copies: int  # files with the same audio as a clip
    near_copies: int  # clips that are another clip's recording
    groups: int
    ungrouped: int  # clips without an artist
    folds: int
    groups_across_folds: int  # only a folds file can split one
    tags: dict[str, int]  # each tag that is on ``min_clips`` clips -> its positives
    unknown: dict[str, int]  # -> the labelled clips on which it is unknown
    dropped_tags: list[tuple[str, str]]  # with the reason
    skipped: list[tuple[str, str]]  # clips, with the reason
    passed_over: str  # files of other types
    notes: tuple[str, ...] = ()

    @property
    def kept(self) -> list[str]:
        dropped = dict(self.dropped_tags)
        return [tag for tag in self.tags if tag not in dropped]

    def sentences(self) -> list[str]:
        """Word all but the lists of tags and clips."""
        return [*map(_source, self.sources), *self._clips(), *self._groups(), *self.notes]

    def _clips(self) -> Iterator[str]:
        yield (
            f"{_some(self.clips, 'labelled clip')} in {_some(self.groups, 'group')}, with "
            f"{_some(len(self.kept), 'tag')}; {_some(self.unlabelled, 'unlabelled clip')}"
            + (" left out." if self.unlabelled else ".")
        )
        if self.blank == "negative":
            yield "A blank counts as a no."
        if partial := [tag for tag in self.kept if self.unknown[tag]]:
            least, most = (pick(self.unknown[tag] for tag in partial) for pick in (min, max))
            yield (
                f"Unknown on {f'{least:,} to ' * (least < most)}{_some(most, 'clip')}, which "
                f"neither train nor score them: {_listed(partial)}."
            )
        if self.copies:
            yield (
                f"{_some(self.copies, 'file')} repeat{'s' * (self.copies == 1)} another's audio; "
                "such copies are one clip with all their tags."
            )
        if self.passed_over:
            yield f"Files of other types were passed over: {self.passed_over}."

    def _groups(self) -> Iterator[str]:
        if self.near_copies:
            yield (
                f"{_some(self.near_copies, 'clip')} repeat{'s' * (self.near_copies == 1)} "
                "another's recording in another form; such copies stay in one group."
            )
        if self.ungrouped == self.clips:
            yield (
                "No artist column or field was read, so artists may cross folds, "
                "and the scores may be too high for new artists."
            )
        elif self.ungrouped:
            clips = _some(self.ungrouped, "clip")
            yield f"No artist is given for {clips}, so their artists may cross folds."
        if self.groups_across_folds:
            groups = _some(self.groups_across_folds, "group")
            yield f"The folds file has {groups} on both sides of a split."


def summarise(collection: Collection, splits: Splits, wanted: int | None = None) -> Summary:
    """Describe the clips of ``splits``. ``wanted`` is the number of folds that was asked for."""
    everything = join_copies(collection, splits.names + splits.outside, splits.copies)
    counts = count_tags(collection, everything)
    dropped = dropped_tags(collection, counts)
    least = 0 if collection.vocabulary else collection.min_clips
    tags = [tag for tag, count in counts.items() if count.positives >= least]
    clips = everything[: len(splits.names)]
    positives = Counter(tag for clip in clips for tag in clip.tags)
    unknown = Counter(family for clip in clips for family in clip.unknown)
    families = {tag: at for at, own in enumerate(collection.families) for tag in own}
    grouped = {splits.copies.get(clip.name, clip.name) for clip in collection.clips if clip.groups}
    notes: tuple[str, ...] = ()
    if wanted and collection.splits is None and 0 < len(splits.test) < wanted:
        notes = (
            f"There are {len(splits.test)} folds, not {wanted}: "
            "the groups are too few for more that could be scored.",
        )
    return Summary(
        sources=collection.reading.sources,
        blank=collection.reading.blank,
        clips=len(clips),
        unlabelled=collection.reading.unlabelled,
        copies=len(splits.copies),
        near_copies=splits.near_copies,
        groups=len(set(splits.groups)),
        ungrouped=len(set(splits.names) - grouped),
        folds=len(splits.test),
        groups_across_folds=_across(splits.groups, splits.train, splits.test),
        tags={tag: positives[tag] for tag in tags},
        unknown={tag: unknown[families[tag]] if tag in families else 0 for tag in tags},
        dropped_tags=sorted(dropped.items()),
        skipped=sorted((name, why) for name, why in (*splits.skipped, *collection.reading.skipped)),
        passed_over=collection.reading.passed_over,
        notes=notes,
    )


def _across(
    groups: list[int], train: Mapping[str, list[int]], test: Mapping[str, list[int]]
) -> int:
    both = ({groups[at] for at in train[f]} & {groups[at] for at in test[f]} for f in test)
    return len(set().union(*both))


def _some(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
    return ", ".join(map(repr, names[:NAMED])) + more


def _source(source: SourceReading) -> str:
    if source.kind == "folders":
        return f"Read the folders of {_some(source.clips, 'file')}: each top folder is a tag."
    parts = [
        f"{what} {_listed(names)}"
        for what, names in (
            ("clips named in", [source.clip or ""]),
            ("tags from", source.tags),
            ("yes or no from", [source.value or ""]),
            ("groups from", [source.group or ""]),
            ("ignored", source.ignored),
        )
        if any(names)
    ]
    if source.kind == "metadata":
        return f"Read the metadata of {_some(source.clips, 'file')}: {'; '.join(parts)}."
    clips = _some(source.clips, "clip")
    return f"Read {source.name} ({source.encoding}, {clips}): {'; '.join(parts)}."
