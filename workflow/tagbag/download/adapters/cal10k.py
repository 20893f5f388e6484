"""CAL10k: Pandora's tags by song id, joined to Echo Nest analyses that are named by track id."""

from tagbag.dataset.tables import write_csv
from tagbag.download.adapter import Entry, Raw

MIN_SONGS = 30


def prepare(raw: Raw) -> Entry:
    songs = {row[0]: row for row in raw.rows("songs")}
    # The fifth column is a URI that ends in the track id, where the song was found.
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
    analysed = {file.stem for file in raw.files["analyses"]}
    if missing := sum(tracks.get(song) not in analysed for song in songs):
        stand_ins.append(f"This copy of CAL10k lacks analyses for {missing} of {len(songs)} songs.")
    return settings | raw.write_tags(tags, artists), stand_ins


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
