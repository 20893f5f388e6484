"""How much music a model turns away, and how far a gap of silence moves its probabilities.

    python benchmarks/wrong_tags.py MUSIC_FOLDER MODEL...

Every song is heard whole and in successive excerpts of 30 s. Every twentieth excerpt is heard again
with ten seconds of silence after its twelfth second.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

import tagbag
from tagbag.audio.decode import decode
from tagbag.audio.folder import AUDIO_SUFFIXES, find_files
from tagbag.errors import SilentClip

RATE = 22050


def cut(songs: list[Path], folder: Path) -> tuple[list[Path], list[Path], list[Path]]:
    """Return the songs that are not silent, their excerpts, and the excerpts with a gap."""
    audible, excerpts, gapped = [], [], []
    for song in songs:
        try:
            clip = decode(song, RATE)
        except SilentClip:
            continue
        audible.append(song)
        for start in range(0, clip.length - 30 * RATE + 1, 30 * RATE):
            signal = clip.read(start, start + 30 * RATE)
            if len(excerpts) % 20 == 0:
                gapped.append(folder / f"gap {len(excerpts)}.wav")
                soundfile.write(gapped[-1], np.insert(signal, 12 * RATE, np.zeros(10 * RATE)), RATE)
            excerpts.append(folder / f"{song.stem} at {start // RATE} s.wav")
            soundfile.write(excerpts[-1], signal, RATE)
    return audible, excerpts, gapped


def main(music: str, *models: str) -> None:
    with TemporaryDirectory() as scratch:
        files = [Path(music, file) for file in find_files(music, AUDIO_SUFFIXES)]
        songs, excerpts, gapped = cut(files, Path(scratch))
        for name in models:
            model = tagbag.load_model(name)
            for what, paths in (("songs", songs), ("excerpts", excerpts)):
                away = [one for one in model.stream(paths, cores=1) if one.problem]
                print(f"{name}: {len(away)} of {len(paths)} {what} turned away", flush=True)
                for one in away:
                    print(f"  {Path(one.path).name}: {one.problem}")
            plain, with_gap = (model.tag(each, cores=1) for each in (excerpts[::20], gapped))
            moved = np.abs(plain.to_numpy() - with_gap.to_numpy())
            print(f"  A gap moves a probability by {moved.mean():.5f}, at most {moved.max():.4f}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[2:] else sys.exit(__doc__)
