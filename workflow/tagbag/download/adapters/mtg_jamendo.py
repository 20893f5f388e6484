"""MTG-Jamendo's mood and theme subset with its split 0, on the low-bitrate audio."""

from tagbag.download.adapter import Entry, Raw
from tagbag.download.source import File, Part, Source, at, plain

COMMIT = "1b4fa8c32e076c73b5175c1703ae805b4109309d"
DATA = f"https://raw.githubusercontent.com/MTG/mtg-jamendo-dataset/{COMMIT}/data/"
HOST = "https://cdn.freesound.org/mtg-jamendo/autotagging_moodtheme/audio-low/"
LISTS = {
    "train": "e5e9e798364b34bd241b773e5011809b24429edf471f27cf21dd8181077ba2d4",
    "validation": "ecaa279367153476884d84d686479e566234cef1814bd6892a8755ba0a550dbf",
    "test": "4341b5586bb3e5a80a882ce9ef33cb8b1bdaa7df856246ecc5de188dfe1cf394",
}
CHECKSUMS = at(
    f"{DATA}download/",
    "autotagging_moodtheme_audio-low_sha256_tars.txt",
    "4d88ed2e461bd58de90b50632075d110ef8fab72fc8e83c90c2ffc21f0c12cb1",
)


def prepare(raw: Raw) -> Entry:
    # The lists say 00/1009600.mp3, which the low-bitrate archives call 00/1009600.low.mp3.
    files = {file.name.replace(".low.", "."): file.name for file in raw.files["audio"]}
    tags, artists, roles = {}, {}, {}
    for role in LISTS:
        for _track, artist, _album, path, _seconds, *own in raw.rows(role)[1:]:
            name = path.rpartition("/")[2]
            clip = files.get(name, name)
            tags[clip], artists[clip], roles[clip] = own, artist, role
    stand_ins = []
    if missing := len(tags.keys() - files.values()):
        stand_ins.append(f"This copy of {raw.name} lacks {missing:,} of {len(tags):,} tracks.")
    return {
        "audio": raw.root("audio", depth=1),
        **raw.write_tags(tags, artists),
        **raw.write_vocabulary(sorted({tag for own in tags.values() for tag in own})),
        **raw.write_split(roles),
    }, stand_ins


LABELS = tuple(
    plain(role, at(f"{DATA}splits/split-0/", f"autotagging_moodtheme-{role}.tsv", checksum))
    for role, checksum in LISTS.items()
)
TARS = {f"autotagging_moodtheme_audio-low-{n:02}.tar": f"{n:02}" for n in range(100)}
AUDIO = Part(
    tuple(File(name, HOST + name, folder=folder) for name, folder in TARS.items()),
    {"audio": ("[0-9][0-9]/*.low.mp3", "[0-9][0-9]/*.mp3")},
    checksum_list=CHECKSUMS,
)
SOURCE = Source("mtg-jamendo-mood", prepare, (*LABELS, AUDIO))
