"""Time what is done to an audio file before its features: python benchmarks/decoding.py FILE..."""

import sys
from functools import partial

from runs import timed
from tagbag.audio.decode import decode
from tagbag.audio.identity import identify
from tagbag.features.extraction import listen
from tagbag.features.texture import Texture

STEPS = {
    "Identity (ms)": identify,
    "Whole (ms)": partial(decode, rate=22050),
    "`seconds: 31` (ms)": partial(listen, features=[Texture(kind="texture", seconds=31)]),
}

if __name__ == "__main__":
    print(f"| File | {' | '.join(STEPS)} |\n|---|--:|--:|--:|")
    for path in sys.argv[1:]:
        times = (1000 * timed(partial(step, path), 0.5)[0] for step in STEPS.values())
        print(f"| {path} | {' | '.join(f'{time:.0f}' for time in times)} |")
