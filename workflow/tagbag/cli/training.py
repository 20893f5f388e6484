"""``tagbag train``."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tagbag.cli import label_options as labels
from tagbag.cli.checking import say_list, say_summary
from tagbag.cli.listening import Cores
from tagbag.cli.progress import progress_bar
from tagbag.errors import TagbagError

if TYPE_CHECKING:
    from tagbag.pipeline.thresholds import Decisions
    from tagbag.pipeline.training import Training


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


def _report(training: "Training", output: Path) -> None:
    from tagbag.evaluation.metrics import METRICS

    say_summary(training.labels)
    print(f"Wrote {output}: {len(training.tag_aucs)} tags from {training.clips} clips.")
    print(f"Cross-validated in {training.folds} folds, with 95% intervals:")
    for metric, (score, low, high) in training.scores.items():
        heading = METRICS[metric].heading + " per tag" * (metric == "rauc")
        interval = training.score_notes.get(metric) or f"[{low:.3f}, {high:.3f}]"
        print(f"  {heading:22}{score:.3f}  {interval}".replace("nan  ", ""))
    if weak := [f"{tag} ({auc:.2f})" for tag, auc in training.unlearned.items()]:
        say_list("Tags it cannot learn, with their AUC", weak)
    if training.of_one_group:
        say_list("Tags that need songs by more than one artist", training.of_one_group)


def _report_decisions(decisions: "Decisions") -> None:
    if math.isnan(decisions.precision):
        print("With --threshold auto, no clip got a tag in the cross-validation.")
        return
    print(
        f"With --threshold auto, expect a precision of {decisions.precision:.2f} (tags given that "
        f"are right) and a recall of {decisions.recall:.2f}."
    )
    given = [(p, r, tag) for tag, (p, r) in decisions.by_tag.items() if p >= 0 and r >= 0]
    listed = [f"{tag} {p:.2f}/{r:.2f}" for p, r, tag in sorted(given, reverse=True)]
    say_list("Precision/recall by tag", listed)


def train(
    audio_dir: labels.AudioDir,
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    tag_files: labels.TagFiles = None,
    recipe: Annotated[
        str,
        Option(
            help="fusion, fusion-musicnn, musicnn, embeddings, mirex2009, audio-words or echonest."
        ),
    ] = "fusion",
    folders: labels.Folders = False,
    metadata: labels.Metadata = None,
    blank: labels.Blank = "unknown",
    encoding: labels.Encoding = None,
    clip_column: labels.ClipColumn = None,
    tag_column: labels.TagColumn = None,
    group_column: labels.GroupColumn = None,
    ignore_column: labels.IgnoreColumn = None,
    separator: labels.Separator = None,
    min_clips: labels.MinClips = 5,
    folds: Annotated[int, Option(help="Folds of the cross-validation.")] = 5,
    overrides: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a recipe setting.")
    ] = None,
    seed: Annotated[int, Option(help="Seeds the folds and the dictionaries.")] = 0,
    cores: Cores = None,
) -> None:
    """Train a model on a folder of tagged music, and print how well it does.

    The labels come from tag files, the folders' names or the files' own fields. A TAG_FILE has a
    row per clip and tag, a row per clip with a list of tags, or a 0/1 column per tag. A clip is
    named by its path under AUDIO_DIR. Columns are given by name or by position from 0. No artist
    is on both sides of the cross-validation. `tagbag check` shows how the labels are read.
    """
    keys = labels.label_keys(**locals())
    from tagbag.pipeline.training import train as train_model

    with progress_bar() as progress:
        training = train_model(
            audio_dir,
            output=output,
            **keys,
            recipe=recipe,
            overrides=_overrides(overrides or []),
            min_clips=min_clips,
            folds=folds,
            seed=seed,
            cores=cores,
            progress=progress,
        )
    _report(training, output)
    _report_decisions(training.decisions)
