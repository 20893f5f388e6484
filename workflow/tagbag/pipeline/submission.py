"""Paper B's system behind MIREX's calling convention. Its files have no header, only tabs."""

import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from tagbag.atomic import replacing, write_text
from tagbag.classifiers import multitag
from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.combining import combine
from tagbag.dataset.contents import content_hash
from tagbag.dataset.folds import INNER_FOLDS, assign_folds, merge_groups
from tagbag.dataset.labels import tag_matrix
from tagbag.dataset.splits import usable_clips
from tagbag.dataset.tables import read_text
from tagbag.errors import TagbagError, UnusableClip
from tagbag.evaluation.decisions import by_share
from tagbag.features.extraction import extract, open_recording
from tagbag.parallel import in_parallel
from tagbag.pipeline.model import load_model
from tagbag.pipeline.model_file import Contents, Header, write_model
from tagbag.planning.code import code_hash
from tagbag.planning.recipes import resolve

RECIPE = resolve("mirex2009", {}, {}, precomputed=False)
(PART,) = RECIPE.parts
MODEL = "model.tagbag"


def _lines(path: str) -> list[tuple[int, list[str]]]:
    lines = enumerate(read_text(path).split("\n"), 1)
    if rows := [(at, [*map(str.strip, line.split("\t"))]) for at, line in lines if line.strip()]:
        return rows
    raise TagbagError(f"{path} lists no files.")


def _listed(path: str) -> list[str]:
    return list(dict.fromkeys(cells[0] for _, cells in _lines(path)))


def _segments(folder: Path, path: Path) -> tuple[str, np.ndarray] | UnusableClip:
    """Return a file's hash and its segments' features, which are kept under that hash."""
    try:
        content = content_hash(path) if path.is_file() else ""
        if not (stored := folder / f"{content}.npy").exists():
            segments = np.vstack([*extract(open_recording(path, PART.extractor), PART.extractor)])
            with replacing(stored) as scratch:
                np.save(scratch, segments)
    except UnusableClip as problem:
        return problem
    return content, np.load(stored)


def _features(
    scratch: str, files: list[str], cores: int | None
) -> dict[str, tuple[str, np.ndarray] | UnusableClip]:
    folder = Path(scratch, f"features-{code_hash('tagbag.features.mirex')}").absolute()
    paths = [Path(file).absolute() for file in files]
    found = dict(zip(files, in_parallel(partial(_segments, folder), paths, cores), strict=True))
    for file, result in found.items():
        if isinstance(result, UnusableClip):
            print(f"{file}: {result}", file=sys.stderr)
    return found


def extract_features(scratch: str, listing: str, *, cores: int | None) -> None:
    _features(scratch, _listed(listing), cores)


def train(scratch: str, listing: str, *, cores: int | None) -> None:
    tags_of: dict[str, set[str]] = {}
    for line, cells in _lines(listing):
        if len(cells := [cell for cell in cells if cell]) != 2:
            raise TagbagError(f"{listing}, line {line}: expected a path, a tab and a tag.")
        tags_of.setdefault(cells[0], set()).add(cells[1])
    found = _features(scratch, list(tags_of), cores)
    usable = {file: clip for file, clip in found.items() if isinstance(clip, tuple)}
    inspected = [
        {"name": file, "content": usable[file][0], "dims": None}
        if file in usable
        else {"name": file, "reason": str(problem)}
        for file, problem in found.items()
    ]
    contents = usable_clips(inspected)[0]
    files = sorted(contents, key=contents.__getitem__)
    vocabulary = sorted(set().union(*tags_of.values()))
    Y, tags, _ = tag_matrix(files, {"tags": tags_of, "vocabulary": vocabulary, "min_clips": 1})
    groups = merge_groups([""] * len(files), [contents[file] for file in files])
    labels = multitag.Labels(Y, groups, assign_folds(Y, groups, INNER_FOLDS, 0))
    data = multitag.Clips.join([[usable[file][1]] for file in files]), labels, np.arange(len(Y))
    settings = RECIPE.classifier("fast")
    state = multitag.fit(*data, settings | multitag.tune(*data, settings))
    priors, parts = Y.mean(axis=0).tolist(), [asdict(PART)]
    header = Header("mirex2009", tags, priors, parts, "ensemble", "probability", asdict(Bagging()))
    write_model(Path(scratch, MODEL), Contents(header, [{}], [state]))


def classify(
    scratch: str, listing: str, affinities: str, binary: str, *, cores: int | None
) -> None:
    """Write a line for every file and tag. A file that cannot be read gets zeros."""
    if not Path(scratch, MODEL).exists():
        raise TagbagError(f"{scratch} holds no model. Run -train first.")
    model, files = load_model(Path(scratch, MODEL)), _listed(listing)
    found = list(_features(scratch, files, cores).values())
    usable = {row: clip for row, clip in enumerate(found) if isinstance(clip, tuple)}
    if not usable:
        raise TagbagError(f"None of the files in {listing} can be read. Check the paths.")
    members = np.stack([model.members([rows], content)[0] for content, rows in usable.values()], 1)
    affinity, chosen = np.zeros((2, len(files), len(model.tags)))
    if len(usable) > 1:
        affinity[list(usable)] = combine(members, "rank")
        chosen[list(usable)] = by_share(affinity[list(usable)], model.priors)
    else:  # one clip has no rank
        affinity[list(usable)] = combine(members, "probability")
        chosen[:] = affinity > 0.5
    for path, values, form in ((affinities, affinity, ".6f"), (binary, chosen, ".0f")):
        lines = (
            f"{file}\t{tag}\t{value:{form}}\n"
            for file, row in zip(files, values.astype(float), strict=True)
            for tag, value in zip(model.tags, row, strict=True)
        )
        write_text(path, "".join(lines))
