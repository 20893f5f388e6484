"""Small synthetic copies of the built-in data sets in their published layouts, and their server.

Each clip has four traits that can be heard or measured, and its tags name them::

    with serve(folder) as server:
        config = {"datasets": paper_datasets(folder, server.url)}
"""

import csv
import gzip
import hashlib
import io
import re
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import h5py
import numpy as np
import soundfile

from tagbag.download.sources import ADAPTERS, SOURCES

CLIPS, RATE, SECONDS = 40, 22050, 2
TAGS = ("R&B", "Emotion-Angry_/_Aggressive", "hip hop", "slow, soft")
TRAITS = np.array([[n >> bit & 1 for bit in range(4)] for n in np.arange(CLIPS) % 15 + 1])
PAPER = ("cal500", "majorminer", "majorminer-sordo", "cal10k", "fma_small")


def paper_datasets(root, url):
    """Build what the paper's configuration uses, and return its ``datasets:`` entries."""
    return {name: build(name, root, url) for name in PAPER}


def build(name, root, url, **content):
    """Write one replica under ``root``, which is served at ``url``; return its config entry."""
    source = SOURCES[name]
    files = globals()[ADAPTERS[name]](**content)
    for file, data in files.items():
        path = root / source.folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    if not source.parts:
        return {"path": str(root / source.folder)}
    checksums = {file: hashlib.sha256(data).hexdigest() for file, data in files.items()}
    if name == "mtg-jamendo-mood":  # its archives are held to the list that is served with them
        checksums = {file: sum for file, sum in checksums.items() if not file.endswith(".tar")}
    # The protocols' thresholds would leave no tag on so few clips.
    few = ADAPTERS[name] in ("cal500", "cal10k", "four_quadrants") and not content
    return {"mirror": url, "checksums": checksums} | ({"min_clips": 5} if few else {})


@contextmanager
def serve(root):
    """Serve ``root`` on loopback; over an empty folder, every link is dead.

    The server has a ``url``, the ``requests`` so far, and ``faults``: by file name, a list of what
    goes wrong in its next requests (a status code, "page", "cut" or "cut silently").
    """
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.root, server.requests, server.faults = root, [], {}
    server.url = f"http://127.0.0.1:{server.server_port}"
    thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
    thread.start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        file = self.server.root / unquote(self.path).lstrip("/")
        self.server.requests.append(file.name)
        faults = self.server.faults.get(file.name)
        fault = faults.pop(0) if faults else "" if file.is_file() else 404
        if isinstance(fault, int):
            return self.send_error(fault)
        data = b"\n<!DOCTYPE html><p>We have moved" if fault == "page" else file.read_bytes()
        self.send_response(200)
        if fault != "cut silently":
            self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if fault.startswith("cut") else data)

    def log_message(self, *_):
        pass


def tar_of(files, *, zipped=True):
    """Like ``zip_of``, this stores no times, so that a rebuilt replica keeps its checksum."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return gzip.compress(buffer.getvalue(), mtime=0) if zipped else buffer.getvalue()


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue().encode()


def tabs(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()


def tags_of(n):
    return [tag for tag, has in zip(TAGS, TRAITS[n], strict=True) if has]


def sound(n, seed, kind="MP3"):
    """Return an audio file in which each trait of clip ``n`` is a pulsing tone in its own range."""
    random = np.random.default_rng([seed, n])
    time = np.arange(SECONDS * RATE) / RATE
    signal = 0.02 * random.standard_normal(len(time))
    for has, hertz in zip(TRAITS[n], (220, 700, 1900, 4500), strict=True):
        pulse = 1 - (time * random.uniform(2, 5) + random.random()) % 1
        tone = np.sin(2 * np.pi * hertz * random.uniform(0.97, 1.03) * time)
        signal += has * random.uniform(0.1, 0.2) * pulse * tone
    buffer = io.BytesIO()
    soundfile.write(buffer, signal, RATE, format=kind)
    return buffer.getvalue()


def analysis(n, track):
    """Return a Million Song HDF5 file whose timbre shows the traits of clip ``n``."""
    random = np.random.default_rng([1, n])
    count = 20 + n % 7
    fields = ("idx_segments_timbre", "idx_segments_pitches", "idx_segments_start")
    songs = np.array([(track, 0, 0, 0)], [("track_id", "S32"), *((f, "i4") for f in fields)])
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        file["analysis/songs"] = songs
        file["analysis/segments_start"] = np.arange(count) / 4
        file["analysis/segments_timbre"] = random.normal(
            20 * np.tile(TRAITS[n], 3), 30, (count, 12)
        )
        file["analysis/segments_pitches"] = random.random((count, 12))
    return buffer.getvalue()


def cal500(labels=None, texts=None):
    """``labels`` maps songs to tags, and ``texts`` has whole files. With those, audio is empty."""
    real = labels is not None
    labels = labels or {f"band_{n}-song_no._{n}": tags_of(n) for n in range(CLIPS)}
    vocabulary = sorted({tag for tags in labels.values() for tag in tags})
    texts = texts or {
        "songNames.txt": tabs([song] for song in labels),
        "vocab.txt": tabs([tag] for tag in vocabulary),
        "hardAnnotations.txt": table(
            [int(t in own) for t in vocabulary] for own in labels.values()
        ),
    }
    audio = {f"CAL500_32kps/{s}.mp3": b"" if real else sound(n, 2) for n, s in enumerate(labels)}
    return {
        "CAL500_noAudioFeatures.tar.gz": tar_of(texts),
        "CAL500_32kps.tar": tar_of(audio, zipped=False),
    }


def cal10k(labels=None, table=None):
    """``labels`` maps song ids to (artist, title, tags), and ``table`` is EchoNestTrackIDs.tab.

    Given those, the analyses are empty.
    """
    real = labels is not None
    labels = labels or {n + 1: (f"Band {n // 2}", f'"Song {n}', tags_of(n)) for n in range(CLIPS)}
    songs = [
        (id, artist, title, f"{artist} - {title}") for id, (artist, title, _) in labels.items()
    ]
    tracks = [f"TR{int(id):016}" for id in labels]
    by_tag = {}
    for id, (_, _, tags) in labels.items():
        for tag in tags:
            by_tag.setdefault(tag, [tag]).extend([id, 1])
    uris = [(*s, f"music://id.echonest.com/~/TR/{t}") for s, t in zip(songs, tracks, strict=True)]
    table = table or tabs([("sid", "song_name", "artist_name", "full_name", "en_id"), *uris])
    tracks = re.findall(r"/TR/(\w+)", table.decode())
    analyses = {f"cal10k/{t}.h5": b"" if real else analysis(n, t) for n, t in enumerate(tracks)}
    return {
        "songList.tab": tabs(songs),
        "PandoraTagSong.tab": tabs(by_tag.values()),
        "EchoNestTrackIDs.tab": table,
        "cal10kHDF5.tar.gz": tar_of(analyses),
    }


def majorminer():
    rows = [(f"clip {n}.mp3", tag) for n in range(CLIPS) for tag in tags_of(n)]
    audio = {f"audio/clip {n}.mp3": sound(n, 3) for n in range(CLIPS)}
    return audio | {"tags.csv": table([("clip", "tag"), *rows])}


def majorminer_sordo():
    random = np.random.default_rng(4)
    files, rows = {}, []
    for n in range(CLIPS):
        clip = hashlib.sha256(bytes([n])).hexdigest()[:22]
        rows += [(clip, f"Song {n}", f"Band {n // 2}", "", "0:10", tag, 2) for tag in tags_of(n)]
        files[f"demo/features/majorminer/{clip}.sig"] = (
            '\nmetadata:\n    tags:\n        title: "an "unescaped" title"\n\n'
            f"highlevel:\n    gender:\n        probability: {random.random()}\n\n"
            f"lowlevel:\n    average_loudness: {n + 1}e-07\n    mfcc:\n"
            f"        mean: {random.normal(np.tile(TRAITS[n], 2), 0.4).tolist()}\n"
            f"        cov: {random.random((2, 2)).tolist()}\n\n"
            f"rhythm:\n    bpm_confidence: 0\n    bpm_estimates: {[90 + n] * (1 + n % 3)}\n"
            '    perceptual_tempo: "unknown"\n'
        ).encode()
    files["demo/metadata/majorminer.tsv"] = tabs(rows)
    return {"music-autotagging-demo.tar.gz": tar_of(files)}


def magnatagatune():
    """32 clips, two a folder. The first has only a rare tag, and the second has none."""
    paths = [f"{n // 2:x}/band-album-0{n // 2}-song-{30 * n}-{30 * n + 29}.mp3" for n in range(32)]
    header = ["clip_id", "rare", *(f"tag {k}" for k in range(50)), "mp3_path"]
    rows = [
        [n, int(n == 0), *(int(n > 1 and (n + k) % 3 == 0) for k in range(50)), path]
        for n, path in enumerate(paths)
    ]
    whole = zip_of({path: sound(n, 5) for n, path in enumerate(paths)})
    size = len(whole) // 3 + 1
    pieces = {f"mp3.zip.00{k + 1}": whole[k * size : (k + 1) * size] for k in range(3)}
    labels = table([header, *rows], delimiter="\t", quoting=csv.QUOTE_ALL)
    return pieces | {"annotations_final.csv": labels}


def gtzan(lists=None):
    """14 clips, of which the split lists 12; or empty files for ``lists``, by role."""
    paths = [f"{genre}/{genre}.{n:05}.wav" for n in range(7) for genre in ("blues", "jazz")]
    if lists:
        audio = {f"genres/{path}": b"" for own in lists.values() for path in own.decode().split()}
    else:
        audio = {f"genres/{path}": sound(n, 6, "WAV") for n, path in enumerate(paths)}
        parts = {"train": paths[:6], "valid": paths[6:8], "test": paths[8:12]}
        lists = {role: tabs(zip(own)) for role, own in parts.items()}
    return {f"{role}_filtered.txt": own for role, own in lists.items()} | {
        "genres.tar.gz": tar_of(audio | {"genres/jazz/._jazz.00000.wav": b"\0\5"})
    }


def mtg_jamendo(lists=None):
    """40 tracks in 100 archives; or empty files for ``lists``, by role."""
    real = lists is not None
    header = ("TRACK_ID", "ARTIST_ID", "ALBUM_ID", "PATH", "DURATION", "TAGS")
    rows = [
        (f"track_{n}", f"artist_{n // 2}", "album_1", f"{n:02}/1{n:02}.mp3", 2.0, *tags_of(n))
        for n in range(CLIPS)
    ]
    parts = {"train": rows[:24], "validation": rows[24:28], "test": rows[28:]}
    lists = lists or {role: tabs([header, *own]) for role, own in parts.items()}
    audio = {f"{n:02}": {} for n in range(100)}
    for n, path in enumerate(re.findall(r"\t(\d\d/\d+)\.mp3", b"".join(lists.values()).decode())):
        audio[path[:2]][f"{path}.low.mp3"] = b"" if real else sound(n, 10)
    name = "autotagging_moodtheme"
    tars = {f"{name}_audio-low-{n}.tar": tar_of(own, zipped=False) for n, own in audio.items()}
    sums = "".join(f"{hashlib.sha256(data).hexdigest()} {tar}\n" for tar, data in tars.items())
    labels = {f"{name}-{role}.tsv": own for role, own in lists.items()}
    return labels | tars | {f"{name}_audio-low_sha256_tars.txt": sums.encode()}


def fma_small():
    rows = [
        ("", "artist", "artist", "set", "set", "track"),
        ("", "bio", "id", "split", "subset", "genre_top"),
        ("track_id", "", "", "", "", ""),
        (1, "", 99, "training", "large", ""),
    ]
    audio = {}
    for n in range(CLIPS):
        id, split = 2 + 100 * n, "training" if n < 24 else "validation" if n < 30 else "test"
        genre = "Hip-Hop" if TRAITS[n, 0] else "Old-Time / Historic"
        rows.append((id, "<p>Two,\nlines</p>", n // 2, split, "small", genre))
        audio[f"fma_small/{id // 1000:03}/{id:06}.mp3"] = sound(n, 7)
    return {
        "fma_metadata.zip": zip_of({"fma_metadata/tracks.csv": table(rows)}),
        "fma_small.zip": zip_of(audio),
    }


def four_quadrants():
    rows = [("Song", "Artist", "MoodsStr", "GenresStr")]
    rows += [
        (f"MT{n:010}", f"Bänd {n // 2}", "; ".join(tags_of(n)), "Pop/Rock" if n % 2 else "Jazz")
        for n in range(CLIPS)
    ]
    files = {f"Q{n % 4 + 1}/MT{n:010}.mp3": sound(n, 8) for n in range(CLIPS)}
    files["panda_dataset_taffc_metadata.csv"] = table(rows)
    return {"MER_audio_taffc_dataset.zip": zip_of(files)}


def uspop2002():
    return {f"band_{n}/album/01-song.mp3": sound(n, 9) for n in range(CLIPS)}
