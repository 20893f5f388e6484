"""``tagbag train``."""

import textwrap
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tagbag.cli.listening import Cores
from tagbag.cli.progress import progress_bar
from tagbag.errors import TagbagError

if TYPE_CHECKING:
    from tagbag.pipeline.training import Training

LISTED = 30


def _column(name: str) -> str | int:
    return int(name) if name.isdecimal() else name


def _overrides(pairs: list[str]) -> dict[str, Any]:
    import yaml

    from tagbag.settings.limits import check_yaml

    overrides = {}
    for pair in pairs:
        check_yaml(pair.partition("=")[2], "--set")
        try:
            key, value = pair.split("=", 1)
            overrides[key.strip()] = yaml.safe_load(value)
        except (ValueError, yaml.YAMLError):
            raise TagbagError(
                f"--set takes KEY=VALUE, as in classifier.C=1, not {pair!r}."
            ) from None
    return overrides


def _list(heading: str, names: list[str]) -> None:
    more = f" and {len(names) - LISTED} more" if len(names) > LISTED else ""
    print(
        textwrap.fill(f"{heading}: {', '.join(names[:LISTED])}{more}", 100, subsequent_indent="  ")
    )


def _report(training: "Training", output: Path) -> None:
    print(f"Wrote {output}: {len(training.tag_aucs)} tags from {training.clips} clips.")
    print(f"Cross-validated in {training.folds} folds, with 95% intervals:")
    names = {"rauc": "AUC per tag", "map": "MAP", "calibration_error": "calibration error"}
    for metric, (score, low, high) in training.scores.items():
        print(f"  {names[metric]:18}{score:.3f}  [{max(low, 0):.3f}, {min(high, 1):.3f}]")
    if weak := [f"{tag} ({auc:.2f})" for tag, auc in training.unlearned.items()]:
        _list("Tags it cannot learn, with their AUC", weak)
    for what, pairs in (("tags", training.left_out.items()), ("clips", training.skipped)):
        by_reason = defaultdict(list)
        for name, reason in pairs:
            by_reason[reason].append(name)
        for reason, left_out in by_reason.items():
            _list(f"{len(left_out)} {what} left out, {reason}", left_out)


def train(
    audio_dir: Annotated[Path, Argument(help="A folder of music, searched at every depth.")],
    tag_file: Annotated[Path, Argument(help="A CSV file with the columns clip, tags and artist.")],
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    recipe: Annotated[
        str, Option(help="fusion, embeddings, mirex2009, audio-words or echonest.")
    ] = "fusion",
    clip_column: Annotated[str | None, Option(help="The column of file names.")] = None,
    tag_column: Annotated[list[str] | None, Option(help="A column of tags; may repeat.")] = None,
    group_column: Annotated[
        str | None, Option(help="The column of artists, or `none` to ignore them.")
    ] = None,
    separator: Annotated[str | None, Option(help="What separates the tags in a cell.")] = None,
    min_clips: Annotated[int, Option(help="Leave out tags on fewer clips than this.")] = 5,
    folds: Annotated[int, Option(help="Folds of the cross-validation.")] = 5,
    overrides: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a recipe setting.")
    ] = None,
    seed: Annotated[int, Option(help="Seeds the folds and the dictionaries.")] = 0,
    cores: Cores = None,
) -> None:
    """Train a model on a folder of tagged music, and print how well it does.

    TAG_FILE has a row per clip and tag, a row per clip with a list of tags, or a 0/1 column per
    tag. A clip is named by its path under AUDIO_DIR, with or without the extension. Columns are
    given by name or by position from 0. No artist is on both sides of the cross-validation.
    """
    from tagbag.pipeline.training import train as train_model

    columns: dict[str, Any] = {"separator": separator} if separator else {}
    if clip_column:
        columns["clip"] = _column(clip_column)
    if tag_column:
        columns["tags"] = [*map(_column, tag_column)]
    if group_column:
        columns["group"] = (
            None if group_column.lower() in ("none", "null") else _column(group_column)
        )
    with progress_bar() as progress:
        training = train_model(
            audio_dir,
            tag_file,
            output,
            recipe=recipe,
            overrides=_overrides(overrides or []),
            columns=columns,
            min_clips=min_clips,
            folds=folds,
            seed=seed,
            cores=cores,
            progress=progress,
        )
    _report(training, output)
