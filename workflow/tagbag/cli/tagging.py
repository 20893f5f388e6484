"""``tagbag tag``."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from tagbag.cli.listening import Cores, Listening, ModelName, Music, Trust, Whole, read_threshold
from tagbag.cli.printing import Form, Format, print_tags
from tagbag.cli.writing import Yes, written
from tagbag.errors import TagbagError

if TYPE_CHECKING:
    from tagbag.pipeline.model import Model
    from tagbag.pipeline.streaming import Tagged


def _with_timelines(
    model: "Model", results: Iterator["Tagged"], folder: Path
) -> Iterator["Tagged"]:
    from tagbag.library.timeline import write_timeline

    for result in results:
        if result.timeline is not None:
            write_timeline(model, result, folder)
        yield result


def tag(
    model: ModelName,
    paths: Music,
    top: Annotated[int | None, Option(min=1, help="Give each file this many tags.")] = None,
    everything: Annotated[bool, Option("--all", help="Give every tag's probability.")] = False,
    threshold: Annotated[
        str | None,
        Option(metavar="P|auto", help="Give the tags that reach P, or each tag's own threshold."),
    ] = None,
    write: Annotated[
        str | None,
        Option(metavar="FIELD", help="Add the tags to genre, mood, grouping or comments."),
    ] = None,
    yes: Yes = False,
    form: Form = Format.table,
    timeline: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            file_okay=False,
            help="Also write each file's tags over time there, as CSV and PNG.",
        ),
    ] = None,
    whole: Whole = False,
    cores: Cores = None,
    trust_code: Trust = False,
) -> None:
    """Tag music, and write the tags into the files if you wish.

    A file gets the tags that the model believes. With --top, it gets those whose probability is
    furthest above the tag's share of the training clips. A silent file gets none, nor does one
    unlike any that the model knows. A file that cannot be read or written is named, and the exit
    status is 1.

    --write only adds to a field, and changes nothing without --yes. `tagbag undo` takes it back.
    """
    level = read_threshold(threshold)
    if everything and (write or threshold):
        raise TagbagError("--all gives every tag, so it goes with neither --threshold nor --write.")
    if yes and not write:
        raise TagbagError("--yes goes with --write FIELD.")
    listening = Listening(model, cores, trust_code, whole)
    tagger = listening.model
    levels = None if level is None else listening.thresholds(level)

    def choose(result: "Tagged") -> dict[str, float]:
        if levels:
            ranked = tagger.top(result.probabilities, None).items()
            return dict([(tag, p) for tag, p in ranked if p >= levels[tag]][:top])
        if everything or top:
            return tagger.top(result.probabilities, None if everything else top)
        return tagger.believed(result.probabilities)

    results = listening.run(listening.files(paths), timeline=timeline is not None)
    if timeline:
        results = _with_timelines(tagger, results, timeline)
    tags = ((result.path, choose(result)) for result in results)
    print_tags(tags if write is None else written(tags, write, yes, listening), form)
    raise Exit(listening.status)
