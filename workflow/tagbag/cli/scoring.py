"""``tagbag score``."""

import json
import math
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tagbag.cli import label_options as labels
from tagbag.cli.printing import note, visible

if TYPE_CHECKING:
    from tagbag.evaluation.systems import Differences, System


class Format(StrEnum):
    table = "table"
    json = "json"
    latex = "latex"
    markdown = "markdown"


def _defined(values: dict[str, object]) -> dict[str, object]:
    return {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in values.items()}


def _record(at: int, systems: list["System"], found: "Differences") -> dict[str, object]:
    system = systems[at]
    record: dict[str, object] = {"name": system.name, "clips": system.held_out.clips}
    record |= {"tags": len(system.held_out.tags), "groups": system.held_out.groups}
    for metric, score in system.scores.items():
        record |= {metric: score.value, f"{metric}_low": score.low, f"{metric}_high": score.high}
    record["notes"] = {metric: score.note for metric, score in system.scores.items() if score.note}
    record["differences"] = [
        _defined(
            {"other": systems[other].name, "metric": metric, "difference": gap.value}
            | {"low": gap.low, "high": gap.high, "p_holm": p_holm, "note": gap.note}
        )
        for other in range(at)
        for metric, (gap, p_holm) in found[at, other].items()
    ]
    return _defined(record)


def score(
    tag_file: Annotated[Path, Argument(help="The true tags, in any shape that `train` reads.")],
    predictions: Annotated[
        list[Path], Argument(help="Tables with path, tag and probability, or a column a tag.")
    ],
    blank: labels.Blank = "unknown",
    encoding: labels.Encoding = None,
    clip_column: labels.ClipColumn = None,
    tag_column: labels.TagColumn = None,
    group_column: labels.GroupColumn = None,
    ignore_column: labels.IgnoreColumn = None,
    separator: labels.Separator = None,
    min_clips: labels.MinClips = 1,
    form: Annotated[Format, Option("--format", help="How to print.")] = Format.table,
) -> None:
    """Score anybody's predictions, with intervals, and compare several in pairs.

    It needs no audio. All are scored on the labelled clips of the first file, and on the tags that
    every file predicts. The column options describe TAG_FILE.
    """
    keys = labels.label_keys(**locals(), tag_files=[tag_file], folders=False, metadata=None)
    from tagbag.evaluation.outside import score_files
    from tagbag.evaluation.systems import compare_systems
    from tagbag.reporting.comparison_tables import differences_table, scores_table
    from tagbag.reporting.latex import latex
    from tagbag.reporting.table import Sheet
    from tagbag.reporting.text_tables import markdown, plain_lines
    from tagbag.settings.dataset import DataSetSettings

    settings = DataSetSettings.read(keys | {"min_clips": min_clips}, "score")
    systems, chance, notes = score_files(settings, predictions)
    for sentence in notes:
        note(sentence)
    found = compare_systems(systems)
    tables = [scores_table(tag_file.name, systems, chance)]
    tables += [differences_table(tag_file.name, systems, found)] if found else []
    if form is Format.json:
        print(json.dumps([_record(at, systems, found) for at in range(len(systems))], indent=1))
    elif form is Format.table:
        print(*("\n".join(map(visible, plain_lines(table))) for table in tables), sep="\n\n")
    else:
        sheet = Sheet([], "", tables)
        print(latex(sheet, "scores") if form is Format.latex else markdown(sheet), end="")
