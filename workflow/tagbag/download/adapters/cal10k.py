"""CAL10k: Pandora's tags by song id, joined to Echo Nest analyses that are named by track id."""

import zipfile
from itertools import product
from pathlib import Path

from tagbag.dataset.tables import read_text, write_csv
from tagbag.download.adapter import Entry, Raw
from tagbag.download.source import File, Part, Source, at, plain
from tagbag.errors import TagbagError

HOST = "http://millionsongdataset.com/sites/default/files/"
MIN_SONGS = 30


def prepare(raw: Raw) -> Entry:
    songs = {row[0]: row for row in raw.rows("songs")}
    # The fifth column is a URI that ends in the track id or, where the song was not found, an MD5.
    tracks = {
        row[0]: row[4].rpartition("/")[2]
        for row in raw.rows("tracks")[1:]
        if row[0] in songs and len(row) > 4 and row[4].rpartition("/")[2].startswith("TR")
    }
    if not tracks:
        raise ValueError("EchoNestTrackIDs.tab has no track id for any song of songList.tab")
    tags: dict[str, set[str]] = {track: set() for track in tracks.values()}
    for tag, *cells in raw.rows("labels"):
        for song, value in zip(cells[::2], cells[1::2], strict=False):
            if song in tracks and float(value) > 0:
                tags[tracks[song]].add(tag)
    artists = {track: songs[song][1] for song, track in tracks.items()}
    write_csv(
        raw.prepared / "songs.csv",
        ["clip", "song", "artist", "title"],
        [(track, *songs[song][:3]) for song, track in tracks.items()],
    )
    settings = {"precomputed": raw.root("analyses"), "min_clips": MIN_SONGS, "folds": 5}
    stand_ins = _stand_ins(raw)
    if str(raw.overrides.get("folds")).endswith(".zip"):
        stand_ins += _convert_folds(raw, tracks)
    analysed = {file.stem for file in raw.files["analyses"]}
    if missing := sum(tracks.get(song) not in analysed for song in songs):
        stand_ins.append(f"This copy of CAL10k lacks analyses for {missing} of {len(songs)} songs.")
    return settings | raw.write_tags(tags, artists), stand_ins


def _convert_folds(raw: Raw, tracks: dict[str, str]) -> list[str]:
    """Replace the user's ``folds``, Vaizman's archive of lines "song<tab>tag", by a folds file."""
    archive = Path(raw.overrides["folds"]).expanduser()
    by_name = {row[3].casefold(): tracks[row[0]] for row in raw.rows("tracks") if row[0] in tracks}
    rows = set()
    try:
        with zipfile.ZipFile(archive) as zipped:
            for fold, role in product(range(1, 6), ("train", "test")):
                lines = read_text(zipped.extract(f"fold_{fold}_{role}.tab", raw.prepared))
                names = {line.partition("\t")[0].casefold() for line in lines.split("\n")}
                rows |= {(by_name[name], fold, role) for name in names & by_name.keys()}
    except (FileNotFoundError, zipfile.BadZipFile, KeyError) as error:
        raise TagbagError(
            f"{archive} is not Vaizman's five folds ({error}). Correct `folds`."
        ) from error
    raw.overrides["folds"] = str(raw.prepared / "folds.csv")
    write_csv(raw.overrides["folds"], ["clip", "split", "role"], sorted(rows))
    if absent := len(tracks) - len({row[0] for row in rows}):
        return [f"{archive.name} leaves out {absent} of CAL10k's {len(tracks)} analysed songs."]
    return []


def _stand_ins(raw: Raw) -> list[str]:
    sentences = []
    if not raw.overrides.get("vocabulary"):
        least = raw.overrides.get("min_clips", MIN_SONGS)
        sentences.append(
            "CAL10k's list of 153 genre tags was not given as `vocabulary`; all tags on "
            f"{least} or more songs stand in, acoustic ones too."
        )
    if isinstance(folds := raw.overrides.get("folds", 5), int):
        sentences.append(
            f"CAL10k's predefined splits were not given as `folds`; {folds} new folds stand in."
        )
    return sentences


SOURCE = Source(
    "cal10k",
    prepare,
    (
        plain("songs", File("songList.tab", None)),
        plain("labels", File("PandoraTagSong.tab", None)),
        plain("tracks", File("EchoNestTrackIDs.tab", None)),
        Part((at(HOST, "cal10kHDF5.tar.gz"),), {"analyses": ("*.h5", "TR*.json")}),
    ),
    home="http://calab1.ucsd.edu/~datasets/cal10k/",
    precomputed=True,
    unpublished=("vocabulary", "folds"),
)
