"""``tagbag check``."""

import json
import textwrap
from collections import defaultdict
from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tagbag.cli import label_options as labels
from tagbag.cli.listening import Cores
from tagbag.cli.progress import progress_bar

if TYPE_CHECKING:
    from tagbag.dataset.summary import Summary

LISTED = 30


class Format(StrEnum):
    text = "text"
    json = "json"


def say(text: str) -> None:
    print(
        textwrap.fill(
            text, 100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
    )


def say_list(heading: str, names: list[str]) -> None:
    more = f" and {len(names) - LISTED:,} more" if len(names) > LISTED else ""
    say(f"{heading}: {', '.join(names[:LISTED])}{more}")


def say_summary(summary: "Summary") -> None:
    for sentence in summary.sentences():
        say(sentence)
    for what, pairs in (("tag", summary.dropped_tags), ("clip", summary.skipped)):
        by_reason = defaultdict(list)
        for name, reason in pairs:
            by_reason[reason].append(name)
        for reason, names in by_reason.items():
            say_list(f"{len(names):,} {what}{'s' * (len(names) > 1)} left out, {reason}", names)


def check(
    audio_dir: labels.AudioDir,
    tag_files: labels.TagFiles = None,
    folders: labels.Folders = False,
    metadata: labels.Metadata = None,
    blank: labels.Blank = "unknown",
    encoding: labels.Encoding = None,
    clip_column: labels.ClipColumn = None,
    tag_column: labels.TagColumn = None,
    group_column: labels.GroupColumn = None,
    ignore_column: labels.IgnoreColumn = None,
    separator: labels.Separator = None,
    min_clips: labels.MinClips = 1,
    folds: Annotated[int, Option(help="Folds of the cross-validation.")] = 5,
    form: Annotated[Format, Option("--format", help="How to print.")] = Format.text,
    cores: Cores = None,
) -> None:
    """Say how a folder's labels are read, as `train` would read them, and train nothing."""
    keys = labels.label_keys(**locals())
    from tagbag.pipeline import checking
    from tagbag.settings.dataset import DataSetSettings

    keys |= {"audio": audio_dir, "min_clips": min_clips, "folds": folds}
    with progress_bar() as progress:
        settings = DataSetSettings.read(keys, "check")
        summary = checking.check(settings, cores=cores, progress=progress)
    if form == Format.json:
        print(json.dumps(asdict(summary) | {"reading": summary.sentences()}, indent=1))
        return
    say_summary(summary)
    if commonest := sorted(summary.kept, key=lambda tag: -summary.tags[tag]):
        say_list("Tags, with their clips", [f"{tag} ({summary.tags[tag]:,})" for tag in commonest])
