"""A data set's keys: those of its shards, its folds and its labels."""

import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tagbag.dataset.collection import Clip, Collection
from tagbag.dataset.manifest import Listed, Manifest
from tagbag.dataset.spelling import tag_key
from tagbag.dataset.splitting import plan_folds
from tagbag.errors import TagbagError
from tagbag.kinds import module_of
from tagbag.planning.hashes import Content, file_contents
from tagbag.planning.store import LISTING, MANIFEST, Store, key
from tagbag.settings.dataset import DataSetSettings

FEWEST_SHARDS, CLIPS_PER_SHARD, SECONDS_PER_SHARD = 2, 1024, 4000
MAX_CLIPS = 1_000_000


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
        files = [clip.file for clip in self.collection.clips]
        return file_contents(self.collection.root, files, precomputed=self.collection.precomputed)

    def _listed(self, clips: list[Clip]) -> list[Listed]:
        return [
            Listed(name=clip.name, file=clip.file, row=clip.row, hash=self._files[clip.file].hash)
            for clip in clips
        ]

    def seconds_of(self, clips: list[Listed]) -> float:
        return sum(self._files[file].seconds for file in sorted({clip["file"] for clip in clips}))

    @cached_property
    def listing(self) -> list[Listed]:
        """The clips that train or are tested."""
        return self._listed(self.collection.placed)

    @cached_property
    def seconds(self) -> float:
        return self.seconds_of(self.listing)

    def sharded(self, clips: list[Listed], middle_seconds: int | None = None) -> list[str]:
        """Write a manifest for each shard, and return their keys.

        Clips are split by a hash of the file's name, so that a new clip touches one shard.
        """
        seconds, count = self.seconds_of(clips), FEWEST_SHARDS
        while count * CLIPS_PER_SHARD < len(clips) or count * SECONDS_PER_SHARD < seconds:
            count *= 2
        by_index: dict[int, list[Listed]] = {} if clips else {0: []}
        for clip in clips:
            by_index.setdefault(zlib.crc32(clip["file"].encode()) % count, []).append(clip)
        keys, whole = [], self.collection
        for index, listed in sorted(by_index.items()):
            manifest = Manifest(
                whole.root, whole.precomputed, listed, middle_seconds, whole.features
            )
            # The root stays out of the key, so that moving the music reruns nothing.
            keys.append(key(str(index), vars(replace(manifest, root="")), self.source))
            self.store.write(MANIFEST.format(shard=keys[-1]), vars(manifest))
            self.store.name(keys[-1], self)
        return keys

    @cached_property
    def shards(self) -> list[str]:
        return self.sharded(self.listing)

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """The names of the precomputed columns, if they have any."""
        root, clips = self.collection.root, self.collection.clips
        if not (clips and clips[0].row):
            return self.collection.features
        from tagbag.dataset.precomputed import table_columns

        return table_columns(Path(root, clips[0].file))

    def in_order_of(self, other: "DataSet") -> "DataSet":
        """Return this data set with its precomputed columns matched to those of ``other``."""
        own, wanted = self.feature_names, other.feature_names
        if not (own and wanted) or own == wanted:
            return self
        if differing := {*map(tag_key, own)} ^ {*map(tag_key, wanted)}:
            raise TagbagError(f"Only one of the data sets has the feature {min(differing)!r}.")
        return replace(self, collection=replace(self.collection, features=wanted))

    @cached_property
    def inspected_shards(self) -> list[str]:
        """With the clips that a folds file leaves out, which count towards `min_clips`."""
        placed = {clip["name"] for clip in self.listing}
        others = [clip for clip in self.collection.clips if clip.name not in placed]
        return self.shards + (self.sharded(self._listed(others)) if others else [])

    @cached_property
    def inspection(self) -> str:
        kind = "precomputed" if self.collection.precomputed else "audio"
        return key("opened", self.store.made_by("inspect", module_of("inspector", kind)))

    @property
    def wanted_folds(self) -> int:
        return self.settings.folds if isinstance(self.settings.folds, int) else 1

    @cached_property
    def fold_count(self) -> int:
        if self.pending:
            return self.wanted_folds
        return plan_folds(self.collection, self.wanted_folds, exactly=self.settings.given("folds"))

    def check(self) -> None:
        """Refuse at once what would otherwise fail after all the audio is decoded."""
        _ = self.fold_count

    def _named(self, job: str, listing: dict[str, Any], *earlier: Any) -> str:
        name = key(job, listing, earlier, self.store.made_by(job))
        self.store.write(LISTING.format(listing=name), listing)
        self.store.name(name, self)
        return name

    @cached_property
    def folds(self) -> str:
        whole, seed = self.collection, self.seed
        if whole.splits:  # they depend on no tag or seed, so an edit keeps the dictionaries
            clips = [replace(clip, tags=(), unknown=()) for clip in whole.clips]
            whole, seed = Collection("", whole.precomputed, clips, splits=whole.splits), 0
        listing = {"collection": whole.listing(), "count": self.fold_count, "seed": seed}
        return self._named("folds", listing, self.inspected_shards, self.inspection)

    @cached_property
    def labels(self) -> str:
        return self._named("labels", self.collection.listing(), self.folds)
