"""The figures printed in Yeh, Wang, Yang and Wang (ICASSP 2014), Tables 1 and 2."""

from typing import NamedTuple

BASELINE = "non-bagging"
INTRA = "intra-song"
# The least gain in AUC that either table prints, for bagging and for intra-song over inter-song.
SMALLEST_GAIN = 0.002


class Published(NamedTuple):
    """What the paper says of one data set. Scores follow the order of ``metrics``."""

    title: str
    recipe: str
    metrics: tuple[str, ...]
    cell: tuple[int, float]  # the K and q of Table 1's intra-song row
    table1: dict[str, tuple[float, ...]]
    table2_bags: int
    table2: dict[float, tuple[tuple[float, float], ...]]  # by q, (inter, intra) per metric


# The two tables disagree on CAL500's F-score at q = 0.6. Each is quoted as printed.
PUBLISHED = {
    "cal500": Published(
        title="CAL500",
        recipe="audio-words",
        metrics=("f_score", "rauc"),
        cell=(15, 0.6),
        table1={
            "HEM+DTM (Coviello et al. 2011)": (0.264, 0.708),
            "SVM+DMM (Miotto and Lanckriet 2012)": (0.285, 0.730),
            "SparseRBM+DNN (Nam et al. 2012)": (0.292, 0.754),
            BASELINE: (0.274, 0.738),
            INTRA: (0.279, 0.740),
        },
        table2_bags=15,
        table2={
            0.2: ((0.243, 0.276), (0.712, 0.739)),
            0.4: ((0.271, 0.276), (0.729, 0.739)),
            0.6: ((0.276, 0.278), (0.733, 0.740)),
            0.8: ((0.272, 0.279), (0.732, 0.739)),
            1.0: ((0.278, 0.278), (0.735, 0.739)),
        },
    ),
    "majorminer": Published(
        title="MajorMiner",
        recipe="audio-words",
        metrics=("aauc", "rauc"),
        cell=(5, 0.3),
        table1={
            "CBA (Hoffman et al. 2009)": (0.861, 0.754),
            "CSML (Lo et al. 2011)": (0.895, 0.828),
            "RAkEL (Lo et al. 2011)": (0.896, 0.814),
            BASELINE: (0.891, 0.820),
            INTRA: (0.900, 0.833),
        },
        table2_bags=15,
        table2={
            0.2: ((0.896, 0.896), (0.818, 0.828)),
            0.4: ((0.903, 0.896), (0.829, 0.831)),
            0.6: ((0.899, 0.898), (0.828, 0.832)),
            0.8: ((0.898, 0.898), (0.826, 0.832)),
            1.0: ((0.895, 0.898), (0.823, 0.832)),
        },
    ),
    "cal10k": Published(
        title="CAL10k",
        recipe="echonest",
        metrics=("rauc",),
        cell=(10, 0.8),
        table1={
            "GMM+ENT delta (Tingle et al. 2010)": (0.887,),
            "SVM+Sparse (Yeh and Yang 2013)": (0.854,),
            BASELINE: (0.875,),
            INTRA: (0.882,),
        },
        table2_bags=10,
        table2={
            0.2: ((0.848, 0.882),),
            0.4: ((0.871, 0.882),),
            0.6: ((0.877, 0.882),),
            0.8: ((0.880, 0.882),),
            1.0: ((0.879, 0.881),),
        },
    ),
}

# Built-in data sets that are shown, under their own names, beside another's published figures.
STANDS_IN_FOR = {"majorminer-sordo": "majorminer"}
