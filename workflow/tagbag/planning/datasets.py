"""A data set's keys: those of its shards, its folds and its labels."""

import zlib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tagbag.dataset.collection import Collection
from tagbag.dataset.contents import Content, file_contents
from tagbag.dataset.labels import choose_tags
from tagbag.dataset.splits import check_groups
from tagbag.errors import TagbagError
from tagbag.jobs.manifest import Manifest
from tagbag.planning.store import LISTING, MANIFEST, STORE, Store, key
from tagbag.settings.base import digest
from tagbag.settings.dataset import DataSetSettings

FEWEST_SHARDS, CLIPS_PER_SHARD, BYTES_PER_SHARD = 2, 128, 64 << 20
MAX_CLIPS, MAX_TAGS = 1_000_000, 5_000


@dataclass(eq=False)
class DataSet:
    """A collection with the hashes of its files. Every change in the data enters here.

    A built-in one has a ``source``. Until that arrives it is ``pending`` and has no clips, and
    serves only to show the rules that it will pass through.
    """

    store: Store
    collection: Collection
    settings: DataSetSettings
    seed: int
    source: str | None = None
    stand_ins: list[str] = field(default_factory=list)
    pending: bool = False

    def __post_init__(self) -> None:
        if len(self.collection.clips) > MAX_CLIPS:
            raise TagbagError(f"{self.collection.root} has over {MAX_CLIPS} clips. Use a part.")

    @cached_property
    def _files(self) -> dict[str, Content]:
        root = self.collection.root
        cache = STORE / "hashes" / f"{digest(root)}.json"
        return file_contents(root, [clip.file for clip in self.collection.clips], cache)

    @cached_property
    def listing(self) -> list[dict[str, Any]]:
        return [
            {"name": c.name, "file": c.file, "row": c.row, "hash": self._files[c.file].hash}
            for c in self.collection.clips
        ]

    @cached_property
    def seconds(self) -> float:
        return sum(file.size for file in self._files.values()) / 10_000

    def sharded(self, clips: list[dict[str, Any]], middle_seconds: int | None = None) -> list[str]:
        """Write a manifest for each shard, and return their keys.

        Clips are split by a hash of the file's name, so that a new clip touches one shard.
        """
        size, count = sum(self._files[f].size for f in {c["file"] for c in clips}), FEWEST_SHARDS
        while count * CLIPS_PER_SHARD < len(clips) or count * BYTES_PER_SHARD < size:
            count *= 2
        by_index: dict[int, list[dict[str, Any]]] = {} if clips else {0: []}
        for clip in clips:
            by_index.setdefault(zlib.crc32(clip["file"].encode()) % count, []).append(clip)
        keys, root, precomputed = [], self.collection.root, self.collection.precomputed
        for index, listed in sorted(by_index.items()):
            # The root stays out of the key, so that moving the music reruns nothing.
            keys.append(key(str(index), listed, precomputed, middle_seconds, self.source))
            manifest = Manifest(root, precomputed, listed, middle_seconds)
            self.store.write(MANIFEST.format(shard=keys[-1]), vars(manifest))
            self.store.name(keys[-1], self)
        return keys

    @cached_property
    def shards(self) -> list[str]:
        return self.sharded(self.listing)

    @cached_property
    def inspection(self) -> str:
        return key("opened", self.store.made_by("inspect"))

    @property
    def fold_count(self) -> int:
        if self.collection.splits:
            return len(self.collection.splits)
        return self.settings.folds if isinstance(self.settings.folds, int) else 1

    @cached_property
    def _vocabulary(self) -> dict[str, Any]:
        """The tags of each clip and the rule that chooses among them."""
        return {
            "tags": {clip.name: clip.tags for clip in self.collection.clips},
            "vocabulary": self.collection.vocabulary,
            "min_clips": self.settings.min_clips,
        }

    def check(self) -> None:
        """Refuse at once what would otherwise fail after all the audio is decoded."""
        if self.pending:
            return
        clips, splits = self.collection.clips, self.collection.splits
        counts = Counter(tag for clip in clips for tag in clip.tags)
        rule = self.collection.vocabulary, self.settings.min_clips
        if len(choose_tags(counts, len(clips), *rule)[0]) > MAX_TAGS:
            raise TagbagError(f"There are over {MAX_TAGS} tags. Raise `min_clips`.")
        groups = {clip.name: clip.group for clip in clips}
        if not splits:
            check_groups(len({clip.group or clip for clip in clips}), self.fold_count)
        for fold, roles in (splits or {}).items():
            tested = {groups[name] for name, role in roles.items() if role == "test"}
            both = {groups[name] for name, role in roles.items() if role != "test"} & tested - {""}
            if both:
                raise TagbagError(
                    f"{self.settings.folds} has {min(both)!r} on both sides of fold {fold}. "
                    "Move that group's clips, or allow it with `columns: {group: null}`."
                )

    def _listed(self, job: str, listing: dict[str, Any], *earlier: Any) -> str:
        name = key(job, listing, earlier, self.store.made_by(job))
        self.store.write(LISTING.format(listing=name), listing)
        self.store.name(name, self)
        return name

    @cached_property
    def folds(self) -> str:
        listing: dict[str, Any] = {"groups": {c.name: c.group for c in self.collection.clips}}
        # Fixed splits do not depend on the tags, so an edited tag file keeps the dictionaries.
        if self.collection.splits:
            listing["splits"] = self.collection.splits
        else:
            listing |= {"count": self.fold_count, "seed": self.seed, **self._vocabulary}
        return self._listed("folds", listing, self.shards, self.inspection)

    @cached_property
    def labels(self) -> str:
        return self._listed("labels", self._vocabulary, self.folds)
