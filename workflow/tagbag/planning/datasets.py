"""The jobs that turn a data set's files into usable clips, folds and labels."""

import zlib
from collections import Counter
from functools import cached_property
from typing import Any

from tagbag.dataset.collection import Collection
from tagbag.dataset.contents import Content, file_contents
from tagbag.dataset.labels import choose_tags
from tagbag.dataset.splits import check_groups
from tagbag.errors import TagbagError
from tagbag.planning.store import Store, digest

CLIPS_PER_SHARD, BYTES_PER_SHARD = 128, 64 << 20
MAX_CLIPS, MAX_TAGS = 1_000_000, 5_000


class DataSet:
    """A collection with the hashes of its files. Every change in the data enters here."""

    def __init__(self, store: Store, collection: Collection, entry: dict[str, Any], seed: int):
        self.store, self.collection, self.entry, self.seed = store, collection, entry, seed
        if len(collection.clips) > MAX_CLIPS:
            raise TagbagError(f"{collection.root} has over {MAX_CLIPS} clips. Use a part of it.")

    @cached_property
    def _files(self) -> dict[str, Content]:
        root = self.collection.root
        cache = self.store.root / "hashes" / f"{digest(root)}.json"
        return file_contents(root, [clip.file for clip in self.collection.clips], cache)

    @cached_property
    def listing(self) -> list[dict[str, Any]]:
        return [
            {
                "name": clip.name,
                "file": clip.file,
                "row": clip.row,
                "hash": self._files[clip.file].hash,
            }
            for clip in self.collection.clips
        ]

    def sharded(self, listing: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
        """Split by a hash of the file's name, so that a new clip touches one shard."""
        size = sum(self._files[file].size for file in {clip["file"] for clip in listing})
        count = self.store.fewest_shards
        while count * CLIPS_PER_SHARD < len(listing) or count * BYTES_PER_SHARD < size:
            count *= 2
        shards: dict[int, list[dict[str, Any]]] = {}
        for clip in listing:
            shards.setdefault(zlib.crc32(clip["file"].encode()) % count, []).append(clip)
        return [shards[index] for index in sorted(shards)]

    @cached_property
    def shards(self) -> list[list[dict[str, Any]]]:
        return self.sharded(self.listing)

    @property
    def context(self) -> dict[str, Any]:
        return {"root": self.collection.root}

    @property
    def group_count(self) -> int:
        return len({clip.group or clip for clip in self.collection.clips})

    @property
    def fold_count(self) -> int:
        return self.entry.get("folds", 5)

    @property
    def fold_names(self) -> list[str]:
        return list(self.collection.splits or map(str, range(self.fold_count)))

    @cached_property
    def vocabulary(self) -> dict[str, Any]:
        """The tags of each clip and the rule that chooses among them."""
        return {
            "tags": {clip.name: clip.tags for clip in self.collection.clips},
            "vocabulary": self.collection.vocabulary,
            "min_clips": self.entry.get("min_clips", 2),
        }

    def check(self) -> None:
        """Refuse at once what would otherwise fail after all the audio is decoded."""
        clips, splits = self.collection.clips, self.collection.splits
        counts = Counter(tag for clip in clips for tag in clip.tags)
        rule = self.vocabulary["vocabulary"], self.vocabulary["min_clips"]
        if len(choose_tags(counts, len(clips), *rule)[0]) > MAX_TAGS:
            raise TagbagError(f"There are over {MAX_TAGS} tags. Raise `min_clips`.")
        groups = {clip.name: clip.group for clip in clips}
        if not splits:
            check_groups(self.group_count, self.fold_count)
        for fold, roles in (splits or {}).items():
            tested = {groups[name] for name, role in roles.items() if role == "test"}
            both = {groups[name] for name, role in roles.items() if role != "test"} & tested - {""}
            if both:
                raise TagbagError(
                    f"{self.entry['folds']} has {min(both)!r} on both sides of fold {fold}. "
                    "Move that group's clips, or allow it with `columns: {group: null}`."
                )

    @cached_property
    def folds(self) -> str:
        precomputed = self.collection.precomputed
        inspected = [
            self.store.add(
                "inspect", {"clips": shard, "precomputed": precomputed}, context=self.context
            )
            for shard in self.shards
        ]
        settings: dict[str, Any] = {"groups": {c.name: c.group for c in self.collection.clips}}
        # Fixed splits do not depend on the tags, so an edited tag file keeps the dictionaries.
        if self.collection.splits:
            settings["splits"] = self.collection.splits
        else:
            settings |= {"count": self.fold_count, "seed": self.seed, **self.vocabulary}
        return self.store.add("folds", settings, {"inspected": inspected})

    def labels(self, seed: int) -> str:
        return self.store.add("labels", {"seed": seed, **self.vocabulary}, {"folds": [self.folds]})
