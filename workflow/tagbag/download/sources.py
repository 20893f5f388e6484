"""The built-in data sets: where their files are, who made them, and which adapter reads them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class File:
    name: str
    url: str | None  # None: no address is known, so it comes from the user or from a mirror
    checksum: str | None = None


@dataclass(frozen=True)
class Part:
    """One plain file, one archive, or the pieces of one archive, and what to look for in it."""

    files: tuple[File, ...]
    holds: dict[str, tuple[str, ...]]  # role -> path patterns; the first that matches counts
    packed: bool = True


@dataclass(frozen=True)
class Source:
    folder: str  # under the downloads folder, and under a mirror
    adapter: str  # a module of tagbag.download.adapters
    credit: str
    parts: tuple[Part, ...] = ()  # none: the user's own copy only
    home: str = ""
    precomputed: bool = False
    unpublished: tuple[str, ...] = ()  # keys whose original values only the user can supply


_CHECKSUMS = {
    "mp3.zip.001": "f857fe185968773058cc71662c2ef5d8f2d4b7338e3c122cfd52f82dcb9760b9",
    "mp3.zip.002": "fc2e1ec441755556ed1398b1808f1b08b6034372f8bc27394510c0c58cdb52ce",
    "mp3.zip.003": "83a689824c17e82f6eb81cdbc4e4ca239a4cfc1fb41f1a5c80b861caec90450f",
    "annotations_final.csv": "99b94e95825d4fa576386a5367b9c96e0ec636e9f9c240aceb492f4728f68c3c",
    "genres.tar.gz": "b28cc067ff6199bd826f5d1a6931458586d64acae7f44b2e882b7a97af057531",
    "fma_small.zip": "ade154f733639d52e35e32f5593efe5be76c6d70",
    "fma_metadata.zip": "f0df49ffe5f2a6008d7dc83c6915b31835dfe733",
}


def _at(base: str, name: str) -> File:
    return File(name, base + name, _CHECKSUMS.get(name))


def _plain(role: str, file: File) -> Part:
    return Part((file,), {role: (file.name,)}, packed=False)


_CAL500 = "http://calab1.ucsd.edu/~datasets/cal500/cal500data/"
_MSD = "http://labrosa.ee.columbia.edu/millionsong/sites/default/files/"
_SORDO = (
    "https://github.com/neomoha/music-autotagging-demo/archive/"
    "6ef012802e675c1a231aa9ab33c2c0a672b49856.tar.gz"
)
_MAGNA = "https://mirg.city.ac.uk/datasets/magnatagatune/"
_GTZAN = "https://huggingface.co/datasets/marsyas/gtzan/resolve/main/data/"
_GTZAN_SPLIT = (
    "https://raw.githubusercontent.com/coreyker/dnn-mgr/"
    "bdad579ea6cb37b665ea6019fe1026a6ce20cbc7/gtzan/"
)
_FMA = "https://os.unil.cloud.switch.ch/fma/"

_MAGNATAGATUNE = Source(
    "magnatagatune",
    "magnatagatune",
    "Players of TagATune; Law, West, Mandel, Bay and Downie (2009)",
    (
        _plain("labels", _at(_MAGNA, "annotations_final.csv")),
        Part(
            tuple(_at(_MAGNA, f"mp3.zip.00{piece}") for piece in (1, 2, 3)),
            {"audio": ("[0-9a-f]/*.mp3",)},
        ),
    ),
)
_FOUR_QUADRANTS = Source(
    "4q",
    "four_quadrants",
    "AllMusic's editors; Panda, Malheiro and Paiva (2018)",
    (
        Part(
            (_at("http://mir.dei.uc.pt/resources/", "MER_audio_taffc_dataset.zip"),),
            {"labels": ("panda_dataset_taffc_metadata.csv",), "audio": ("*.mp3",)},
        ),
    ),
)

# Labels come before audio, so that a dead link shows before the long download.
SOURCES: dict[str, Source] = {
    "cal500": Source(
        "cal500",
        "cal500",
        "Paid listeners; Turnbull, Barrington, Torres and Lanckriet (2007)",
        (
            Part(
                (_at(_CAL500, "CAL500_noAudioFeatures.tar.gz"),),
                {
                    "songs": ("songNames.txt",),
                    "tags": ("vocab.txt",),
                    "labels": ("hardAnnotations.txt",),
                },
            ),
            Part((_at(_CAL500, "CAL500_32kps.tar"),), {"audio": ("*.mp3", "*.flac", "*.wav")}),
        ),
        unpublished=("vocabulary", "folds"),
    ),
    "majorminer": Source(
        "majorminer", "majorminer", "Players of the MajorMiner game; Mandel and Ellis (2008)"
    ),
    "majorminer-sordo": Source(
        "majorminer-sordo",
        "majorminer_sordo",
        "Players of the MajorMiner game; Mandel and Ellis (2008); crawled by M. Sordo",
        (
            Part(
                (File("music-autotagging-demo.tar.gz", _SORDO),),
                {
                    "labels": ("majorminer.tsv",),
                    "features": ("features.csv.gz", "features.csv", "majorminer/*.sig", "*.sig"),
                },
            ),
        ),
        precomputed=True,
    ),
    "cal10k": Source(
        "cal10k",
        "cal10k",
        "Pandora's editors; Tingle, Kim and Turnbull (2010); analyses by the Echo Nest",
        (
            _plain("songs", File("songList.tab", None)),
            _plain("labels", File("PandoraTagSong.tab", None)),
            _plain("tracks", File("EchoNestTrackIDs.tab", None)),
            Part((_at(_MSD, "cal10kHDF5.tar.gz"),), {"analyses": ("*.h5", "TR*.json")}),
        ),
        home="http://calab1.ucsd.edu/~datasets/cal10k/",
        precomputed=True,
        unpublished=("vocabulary", "folds"),
    ),
    "uspop2002": Source("uspop2002", "corpus", "Berenzweig, Logan, Ellis and Whitman (2004)"),
    "magnatagatune": _MAGNATAGATUNE,
    "magnatagatune-tagged": _MAGNATAGATUNE,
    "gtzan": Source(
        "gtzan",
        "gtzan",
        "Tzanetakis and Cook (2002); split by Kereliuk, Sturm and Larsen (2015)",
        (
            _plain("train", _at(_GTZAN_SPLIT, "train_filtered.txt")),
            _plain("validation", _at(_GTZAN_SPLIT, "valid_filtered.txt")),
            _plain("test", _at(_GTZAN_SPLIT, "test_filtered.txt")),
            Part((_at(_GTZAN, "genres.tar.gz"),), {"audio": ("*.000??.wav", "*.000??.au")}),
        ),
    ),
    "fma_small": Source(
        "fma_small",
        "fma_small",
        "The Free Music Archive's artists; Defferrard, Benzi, Vandergheynst and Bresson (2017)",
        (
            Part((_at(_FMA, "fma_metadata.zip"),), {"labels": ("tracks.csv",)}),
            Part(
                (_at(_FMA, "fma_small.zip"),),
                {"audio": ("fma_small/*/*.mp3", "[0-9][0-9][0-9]/*.mp3")},
            ),
        ),
    ),
    "4q": _FOUR_QUADRANTS,
    "4q-half": _FOUR_QUADRANTS,
}
