"""Ending on a signal as on an error, so that workers stop and scratch files go."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

ENDING = (signal.SIGTERM, signal.SIGHUP)


def _end(number: int, _frame: object) -> None:
    for each in ENDING:
        signal.signal(each, signal.SIG_IGN)  # a second one must not cut the cleaning short
    sys.exit(128 + number)


@contextmanager
def ending_cleanly() -> Iterator[None]:
    # A signal that is ignored already, as under nohup, stays so.
    caught = [each for each in ENDING if signal.getsignal(each) == signal.SIG_DFL]
    for each in caught:
        signal.signal(each, _end)
    try:
        yield
    finally:
        for each in caught:
            signal.signal(each, signal.SIG_DFL)
