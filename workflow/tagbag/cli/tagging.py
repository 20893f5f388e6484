"""``tagbag tag`` and ``tagbag search``."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zipfile import is_zipfile

from typer import Argument, Exit, Option

from tagbag.cli.printing import Format, print_ranking, print_tags, visible
from tagbag.cli.progress import progress_bar
from tagbag.errors import SilentClip, TagbagError

if TYPE_CHECKING:
    from tagbag.pipeline.model import Model, Tagged

Cores = Annotated[int | None, Option(min=1, help="How many to use; all by default.")]
Form = Annotated[Format, Option("--format", help="How to print the results.")]
Trust = Annotated[
    bool, Option("--trust-code", help="Let a model run the extractor code that it names.")
]


class _Tagging:
    """Tags files with a progress bar, naming each bad one and remembering that there was one."""

    def __init__(self, model: Path, trust_code: bool) -> None:
        from tagbag.pipeline.model import load_model

        self.model: Model = load_model(model, trust_code=trust_code)
        self.failed = False

    def run(
        self, files: list[str], cores: int | None, timeline: bool = False
    ) -> Iterator["Tagged"]:
        with progress_bar(shown=len(files) > 1) as progress:
            results = self.model.stream(files, cores=cores, timeline=timeline)
            for done, result in enumerate(results, 1):
                progress("tagging", done, len(files))
                if result.problem:
                    print(f"{visible(result.path)}: {result.problem}", file=sys.stderr)
                if result.problem and not isinstance(result.problem, SilentClip):
                    self.failed = True
                else:
                    yield result


def _with_timelines(
    model: "Model", results: Iterator["Tagged"], folder: Path
) -> Iterator["Tagged"]:
    from tagbag.library.timeline import write_timeline

    for result in results:
        if result.timeline is not None:
            write_timeline(model, result, folder)
        yield result


def tag(
    model: Annotated[Path, Argument(help="A model file from `tagbag train` or the workflow.")],
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Music files and folders.")],
    top: Annotated[int, Option(min=1, help="How many tags to give each file.")] = 5,
    everything: Annotated[bool, Option("--all", help="Give every tag's probability.")] = False,
    form: Form = Format.table,
    timeline: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            file_okay=False,
            help="Also write each file's tags over time there, as CSV and PNG.",
        ),
    ] = None,
    cores: Cores = None,
    trust_code: Trust = False,
) -> None:
    """Tag music files and folders.

    A file's top tags are those whose probability is furthest above the tag's share of the training
    clips. A silent file gets none. A file that cannot be read is named, and the exit status is 1.
    """
    tagging = _Tagging(model, trust_code)
    results = tagging.run(tagging.model.files(paths), cores, timeline is not None)
    if timeline:
        results = _with_timelines(tagging.model, results, timeline)
    count = None if everything else top
    print_tags(((r.path, tagging.model.top(r.probabilities, count)) for r in results), form)
    raise Exit(int(tagging.failed))


def search(
    source: Annotated[
        Path, Argument(help="What `tagbag tag --all --format csv` printed, or a model file.")
    ],
    query: Annotated[list[str], Argument(metavar="TAG...", help="The tags that must all fit.")],
    music: Annotated[
        list[str] | None,
        Option("--in", metavar="PATH", help="With a model: the music to search; may repeat."),
    ] = None,
    top: Annotated[int, Option(min=1, help="How many files to list.")] = 10,
    form: Form = Format.table,
    cores: Cores = None,
    trust_code: Trust = False,
) -> None:
    """Rank music for one or several tags.

    \b
    Tag once, and search often:
      tagbag tag my.tagbag music/ --all --format csv > tagged.csv
      tagbag search tagged.csv jazz mellow
    Or both at once:
      tagbag search my.tagbag jazz mellow --in music/
    """
    import pandas as pd

    from tagbag.library import retrieval

    failed = False
    if music:
        tagging = _Tagging(source, trust_code)
        retrieval.match_query(query, (), tagging.model.tags)
        rows = {r.path: r.probabilities for r in tagging.run(tagging.model.files(music), cores)}
        tagged = pd.DataFrame(list(rows.values()), list(rows), tagging.model.tags)
        failed = tagging.failed
    elif is_zipfile(source):
        raise TagbagError("To search with a model, say which music with --in FOLDER.")
    else:
        tagged = retrieval.read_tagged(source)
    print_ranking(retrieval.search(tagged, query, top).to_dict(), form)
    raise Exit(int(failed))
