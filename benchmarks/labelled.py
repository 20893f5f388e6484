"""4Q as arrays, for the simulations of `similar` and `suggest`."""

from pathlib import Path

import numpy as np

from tagbag.dataset.labels import make_labels
from tagbag.dataset.reading import read_collection
from tagbag.settings.dataset import DataSetSettings

FOLDS = 5


def four_q(data: Path) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the paths, the (clips, tags) labels and each clip's artist as a number."""
    entry = {
        "audio": str(data / "4q/audios"),
        "tags": str(data / "4q/panda_dataset_taffc_metadata.csv"),
        "columns": {"clip": "Song", "tags": ["MoodsStr", "GenresStr"], "group": "Artist"},
        "min_clips": 20,
        "blank": "negative",
    }
    collection = read_collection(DataSetSettings.read(entry, "4q"))
    labels, clips = make_labels(collection, collection.clips), collection.clips
    artists = np.unique([str(clip.groups or clip.name) for clip in clips], return_inverse=True)[1]
    return [f"{collection.root}/{clip.file}" for clip in clips], labels.Y, artists


def interval(values: np.ndarray, groups: np.ndarray) -> str:
    """Return the mean with its 95% interval, from a bootstrap over the groups."""
    members = np.unique(groups, return_inverse=True)[1]
    sums, sizes = np.bincount(members, values), np.bincount(members)
    drawn = np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))
    low, high = np.percentile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [2.5, 97.5])
    return f"{values.mean():+.4f} [{low:+.4f}, {high:+.4f}]"
