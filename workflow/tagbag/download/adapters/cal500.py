"""CAL500: a 0/1 matrix of songs by tags, with the names of both in files of their own."""

from collections import Counter

from tagbag.download.adapter import Entry, Raw
from tagbag.download.source import Part, Source, at

HOST = "http://calab1.ucsd.edu/~datasets/cal500/cal500data/"
MIN_SONGS = 30
LEFT_OUT = ("Genre-Best", "-Solo")
RESPELT = {  # songNames.txt has lost an "ö" twice; the JAMS edition gives these file names
    "bjrk-army_of_me": "bjork-army_of_me",
    "blue_yster_cult-burnin_for_you": "blue_oyster_cult-burnin_for_you",
}


def prepare(raw: Raw) -> Entry:
    songs, names = ([line.strip() for line in raw.lines(role)] for role in ("songs", "tags"))
    stems = {file.stem for file in raw.files["audio"]}
    songs = [song if song in stems else RESPELT.get(song, song) for song in songs]
    tags = {
        song: [tag for tag, cell in zip(names, line.split(","), strict=True) if float(cell)]
        for song, line in zip(songs, raw.lines("labels"), strict=True)
    }
    # Counted over all the songs, so that missing audio does not change the list.
    counts = Counter(tag for own in tags.values() for tag in own)
    vocabulary = [
        tag
        for tag in names
        if counts[tag] >= MIN_SONGS and not any(mark in tag for mark in LEFT_OUT)
    ]
    settings = {"audio": raw.root("audio"), "folds": 5}
    stand_ins = []
    if not raw.chooses_tags:
        stand_ins.append(
            f"CAL500's list of {len(vocabulary)} tags is a reconstruction: those on {MIN_SONGS} "
            "or more songs, less the best-genre and solo tags."
        )
    if isinstance(folds := raw.overrides.get("folds", 5), int):
        stand_ins.append(f"CAL500's original folds are not known; {folds} random folds stand in.")
    if missing := set(songs) - stems:
        stand_ins.append(
            f"This copy of CAL500 lacks audio for {len(missing)} of {len(songs)} songs."
        )
    return settings | raw.write_tags(tags) | raw.write_vocabulary(vocabulary), stand_ins


LABELS = {"songs": ("songNames.txt",), "tags": ("vocab.txt",), "labels": ("hardAnnotations.txt",)}
SOURCE = Source(
    "cal500",
    prepare,
    (
        Part((at(HOST, "CAL500_noAudioFeatures.tar.gz"),), LABELS),
        Part((at(HOST, "CAL500_32kps.tar"),), {"audio": ("*.mp3", "*.flac", "*.wav")}),
    ),
    unpublished=("vocabulary", "folds"),
)
