"""``python -m tagbag.features.musicnn WHEEL`` takes the weights out of their author's release."""

import sys

from tagbag.features.musicnn.weights import unpack

if __name__ == "__main__":
    unpack(sys.argv[1])
