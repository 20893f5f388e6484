"""Print a Markdown table of how the MIREX features agree with MIRtoolbox 1.1.21.

Usage: python benchmarks/mirtoolbox.py DATA
"""

import argparse
import re
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from tagbag.features.mirex import mirex_features

# MIRtoolbox's values of these carry a bug or rest on choices that it does not document.
RANKED = {
    *("spread", "skewness", "kurtosis"),
    *("pitch", "inharmonicity", "tempo", "attack_time", "attack_slope"),
}


def excerpt(data: Path, clip: str) -> tuple[np.ndarray, int]:
    """Return the ten seconds that MIRtoolbox was given, and their rate."""
    signal, rate = soundfile.read(data / "4q" / "audios" / f"{clip}.mp3", always_2d=True)
    return signal.mean(axis=1)[110250:330750], rate


def both_tables(data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return MIRtoolbox's values and ours, as clips x features."""
    rows = pd.read_csv(data / "mirtoolbox" / "features.csv")
    rows["name"] = (rows.feature + "_" + rows.statistic).str.removesuffix("_value")
    theirs = rows.pivot(index="clip", columns="name", values="value")[rows.name.unique()]
    ours = pd.DataFrame([mirex_features(*excerpt(data, c)) for c in theirs.index], theirs.index)
    return theirs, ours[theirs.columns]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds 4q/ and mirtoolbox/")
    theirs, ours = both_tables(parser.parse_args().data)
    errors = (ours / theirs - 1).abs().max(skipna=False)
    correlations = ours.corrwith(theirs, method="spearman")
    families: dict[str, dict[str, list[str]]] = {}
    for name in theirs:
        feature = re.sub(r"_(mean|std)$", "", name)
        family = families.setdefault(re.sub(r"(mfcc|chroma)\d+", r"\1*", feature), {})
        family.setdefault("std" if name.endswith("_std") else "mean", []).append(name)
    print("| Feature | Measure | Mean or value | Deviation |\n|---|---|---|---|")
    for feature, names in families.items():
        if feature in RANKED:
            cells = [f"{correlations[group].min():.2f}" for group in names.values()]
        else:
            cells = [f"{errors[group].max(skipna=False):.3%}" for group in names.values()]
        measure = "rank correlation" if feature in RANKED else "worst relative error"
        print(f"| `{feature}` | {measure} | {cells[0]} | {''.join(cells[1:])} |")


if __name__ == "__main__":
    main()
