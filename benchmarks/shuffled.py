"""Check for leaks: with the tags shuffled among the 4Q clips, AUC must be that of chance.

python benchmarks/shuffled.py DATA
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import music
from runs import workflow
from tagbag.dataset.cells import write_csv
from tagbag.dataset.folds import assign_folds, merge_groups
from tagbag.dataset.reading import read_collection
from tagbag.settings.dataset import DataSetSettings

SHUFFLES = 5

if __name__ == "__main__":
    entry = music.four_q(Path(sys.argv[1]).resolve())
    clips = read_collection(DataSetSettings.read(entry)).clips
    with TemporaryDirectory() as scratch:
        # Fixed folds, by artist, let the shuffles share their dictionaries.
        groups = merge_groups(["".join(clip.groups) for clip in clips], [""] * len(clips))
        folds = assign_folds(np.zeros((len(clips), 0)), groups, 5, 0).tolist()
        write_csv(
            f"{scratch}/folds.csv",
            ["clip", "fold"],
            zip([c.name for c in clips], folds, strict=True),
        )
        config: dict = {"datasets": {}, "experiments": []}
        for seed in range(SHUFFLES):
            name, order = f"shuffle{seed}", np.random.default_rng(seed).permutation(len(clips))
            rows = [
                (c.name, "".join(c.groups), "; ".join(clips[i].tags))
                for c, i in zip(clips, order, strict=True)
            ]
            write_csv(f"{scratch}/{name}.csv", ["clip", "artist", "tags"], rows)
            own = {"audio": entry["audio"], "tags": f"{name}.csv", "folds": "folds.csv"}
            config["datasets"][name] = own | {"min_clips": entry["min_clips"]}
            for recipe in ("audio-words", "fusion"):
                config["experiments"] += [
                    {"name": f"{recipe}{seed}", "dataset": name, "recipe": recipe}
                ]
        workflow(Path(scratch), config, "results/scores.csv")
        scores = pd.read_csv(f"{scratch}/results/scores.csv").query("metric == 'rauc'")
    print(
        scores.pivot_table("value", "recipe", "dataset", margins=True, margins_name="mean").round(3)
    )
