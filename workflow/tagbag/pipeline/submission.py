"""The system of Lo et al. (2009) behind MIREX's calling convention: files of tabs, no header."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tagbag.atomic import write_text
from tagbag.combining import affinity
from tagbag.dataset.collection import Clip, Collection
from tagbag.dataset.copies import check_usable
from tagbag.dataset.labels import make_labels
from tagbag.dataset.tables import read_text
from tagbag.errors import TagbagError, UnusableClip
from tagbag.evaluation.decisions import by_share
from tagbag.pipeline.analysis import Analysed, analysed
from tagbag.pipeline.fitting import fit_clips
from tagbag.pipeline.model import load_model
from tagbag.pipeline.recipe import resolve

RECIPE = resolve("mirex2009")
MODEL = "model.tagbag"


def _lines(path: str) -> list[tuple[int, list[str]]]:
    lines = enumerate(read_text(path).split("\n"), 1)
    if rows := [(at, [*map(str.strip, line.split("\t"))]) for at, line in lines if line.strip()]:
        return rows
    raise TagbagError(f"{path} lists no files.")


def _listed(path: str) -> list[str]:
    return list(dict.fromkeys(cells[0] for _, cells in _lines(path)))


@contextmanager
def _analysed(
    scratch: str, files: list[str], cores: int | None
) -> Iterator[list[Analysed | UnusableClip]]:
    """Keep the features in ``scratch``, for the next mode, and name the files that have none."""
    features = [part.features for part in RECIPE.parts]
    with analysed(files, features, cores=cores, keep_in=Path(scratch, "features")) as found:
        for file, result in zip(files, found, strict=True):
            if isinstance(result, UnusableClip):
                print(f"{file}: {result}", file=sys.stderr)
        yield found


def extract_features(scratch: str, listing: str, *, cores: int | None) -> None:
    with _analysed(scratch, _listed(listing), cores):
        pass


def train(scratch: str, listing: str, *, cores: int | None) -> None:
    tags_of: dict[str, set[str]] = {}
    for line, cells in _lines(listing):
        if len(cells := [cell for cell in cells if cell]) != 2:
            raise TagbagError(f"{listing}, line {line}: expected a path, a tab and a tag.")
        tags_of.setdefault(cells[0], set()).add(cells[1])
    with _analysed(scratch, list(tags_of), cores) as found:
        clips = dict(zip(tags_of, found, strict=True))
        usable = {file: clip for file, clip in clips.items() if isinstance(clip, Analysed)}
        unusable = [(file, str(clip)) for file, clip in clips.items() if file not in usable]
        check_usable(unusable, len(clips))
        vocabulary = sorted(set().union(*tags_of.values()))
        listed = [Clip(file, file, tags=tuple(tags_of[file])) for file in usable]
        labels = make_labels(Collection("", False, listed, vocabulary=vocabulary), listed)
        model = fit_clips(
            RECIPE,
            [*usable],
            [*usable.values()],
            labels.Y,
            labels.tags,
            cores=cores,
            only_ranks=True,
        )
    model.save(Path(scratch, MODEL))


def classify(
    scratch: str, listing: str, affinities: str, binary: str, *, cores: int | None
) -> None:
    """Write a line for every file and tag. A file that cannot be read gets zeros."""
    if not Path(scratch, MODEL).exists():
        raise TagbagError(f"{scratch} holds no model. Run -train first.")
    model, files = load_model(Path(scratch, MODEL)), _listed(listing)
    with _analysed(scratch, files, cores) as found:
        pooled = {
            row: model.vectors.pool([[clip.frames(0)]], clip.content)
            for row, clip in enumerate(found)
            if isinstance(clip, Analysed)
        }
    if not pooled:
        raise TagbagError(f"None of the files in {listing} can be read. Check the paths.")
    members, rows = model.members(list(pooled.values())), list(pooled)
    scores, chosen = np.zeros((2, len(files), len(model.tags)))
    if len(rows) > 1:
        scores[rows] = affinity(members, "rank")
        chosen[rows] = by_share(scores[rows], model.priors)
    else:  # one clip has no rank
        scores[rows] = affinity(members, "probability")
        chosen[:] = scores > 0.5
    for path, values, form in ((affinities, scores, ".6f"), (binary, chosen, ".0f")):
        lines = (
            f"{file}\t{tag}\t{value:{form}}\n"
            for file, row in zip(files, values.astype(float), strict=True)
            for tag, value in zip(model.tags, row, strict=True)
        )
        write_text(path, "".join(lines))
