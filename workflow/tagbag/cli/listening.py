"""What the commands that run a model over music share: their options, paths and complaints."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from tagbag.cli.printing import counted, note
from tagbag.cli.progress import progress_bar
from tagbag.errors import SilentClip, TagbagError, UnusableClip

if TYPE_CHECKING:
    from tagbag.pipeline.streaming import Tagged

PATHS = "files, folders, m3u playlists, or - for paths on standard input"

ModelName = Annotated[
    str, Argument(metavar="MODEL", help="A model file, or musicnn-msd or musicnn-mtt.")
]
Music = Annotated[list[str], Argument(metavar="PATH...", help=f"Music: {PATHS}.")]
Cores = Annotated[int | None, Option(min=1, help="How many to use; all by default.")]
Trust = Annotated[
    bool, Option("--trust-code", help="Let a model run the extractor code that it names.")
]
Whole = Annotated[bool, Option("--whole", help="Hear all of a long song, not excerpts.")]


def read_threshold(text: str | None) -> float | Literal["auto"] | None:
    if text is None or text == "auto":
        return "auto" if text else None
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise TagbagError(f"--threshold takes a probability from 0 to 1, or auto, not {text!r}.")


def gather(paths: Iterable[str], suffixes: Sequence[str]) -> list[str]:
    """Return the files that the arguments name, each once, and say how many were passed over."""
    from tagbag.audio.folder import count_by_suffix
    from tagbag.library import playlists
    from tagbag.pipeline.streaming import find_clips

    named = []
    for path in paths:
        if path == "-":
            named += playlists.read_list(sys.stdin.buffer.read())
        elif path.lower().endswith(playlists.SUFFIXES) and not os.path.isdir(path):
            named += playlists.read_playlist(path)
        else:
            named.append(path)
    if not named:
        raise TagbagError("Standard input names no files.")
    files, others = find_clips(named, suffixes)
    if others:
        note(f"Passed over {counted(len(others), 'other file')}: {count_by_suffix(others)}.")
    return list(dict.fromkeys(files))


class Problems:
    """Names each file that had one, and remembers whether the command has failed."""

    status = 0

    def report(self, path: str, problem: UnusableClip) -> None:
        note(f"{path}: {problem}")
        self.status |= not isinstance(problem, SilentClip)


class Listening(Problems):
    """A model at work, with a progress bar."""

    def __init__(self, model: str, cores: int | None, trust_code: bool, whole: bool) -> None:
        from tagbag.pipeline.model import load_model

        self.model, self.cores = load_model(model, trust_code=trust_code, whole=whole), cores

    def files(self, paths: Iterable[str]) -> list[str]:
        return gather(paths, self.model.suffixes)

    def run(self, files: list[str], *, timeline: bool = False) -> Iterator["Tagged"]:
        """Yield the result of each file that can be read; one with a ``problem`` has no tags."""
        from tagbag.pipeline.streaming import stream

        with progress_bar(shown=len(files) > 1) as progress:
            results = stream(self.model, files, cores=self.cores, timeline=timeline)
            for done, result in enumerate(results, 1):
                progress("listening", done, len(files))
                if result.problem:
                    self.report(result.path, result.problem)
                if not result.problem or isinstance(result.problem, SilentClip):
                    yield result

    def tagged(self, files: list[str]) -> list["Tagged"]:
        """Return the results that have tags."""
        return [result for result in self.run(files) if not result.problem]

    def thresholds(self, threshold: float | Literal["auto"]) -> dict[str, float]:
        if threshold != "auto":
            return dict.fromkeys(self.model.tags, threshold)
        return dict(zip(self.model.tags, self.model.needed_thresholds().tolist(), strict=True))
