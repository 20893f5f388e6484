"""``tagbag tag --write`` and ``tagbag undo``."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from tagbag.cli.listening import Music, Problems, gather
from tagbag.cli.printing import counted, note, visible
from tagbag.errors import UnusableClip

if TYPE_CHECKING:
    from tagbag.dataset.written_tags import Write

Yes = Annotated[bool, Option("--yes", help="Change the files; without it, only show the changes.")]
Tags = tuple[str, dict[str, float]]  # a file, and its tags' probabilities


def written(results: Iterable[Tags], field: str, yes: bool, problems: Problems) -> Iterator[Tags]:
    """Add each file's tags to a field, and give those that the field lacked."""
    from tagbag.library.writing import Write, add_tags, now, writable_field

    time, field = now(), writable_field(field)

    def write_each() -> Iterator[Tags]:
        counts = []
        for path, tags in (pair for pair in results if pair[1]):
            try:
                for added in add_tags(
                    path, Write(time=time, field=field, tags=(*tags,)), apply=yes
                ):
                    counts.append(len(added.tags))
                    yield path, {tag: tags[tag] for tag in added.tags}
            except UnusableClip as problem:
                problems.report(path, UnusableClip(f"not changed: {problem}"))
        change = f"{counted(sum(counts), 'tag')} to {field} in {counted(len(counts), 'file')}"
        if not counts:
            note(f"Nothing to add to {field}.")
        elif yes:
            note(
                f"Added {change}. They are recorded there, and `tagbag undo PATH...` removes them."
            )
        else:
            note(f"Would add {change}. Nothing was changed: add --yes to write them.")

    return write_each()


def undo(
    paths: Music,
    everything: Annotated[bool, Option("--all", help="Undo every write, not the last.")] = False,
    yes: Yes = False,
) -> None:
    """Take out the tags that the last `tagbag tag --write` added to these files.

    Each file carries the record of what was added, so it may have been moved or edited since. Your
    own tags stay.
    """
    from tagbag.audio.folder import AUDIO_SUFFIXES
    from tagbag.library.writing import recorded_writes, remove_tags

    problems = Problems()
    records: dict[str, list[Write]] = {}
    for path in gather(paths, AUDIO_SUFFIXES):
        try:
            records[path] = recorded_writes(path)
        except UnusableClip as problem:
            problems.report(path, problem)
    times = {write.time for writes in records.values() for write in writes}
    if not times:
        note("These files have no tags from tagbag.")
        raise Exit(problems.status)
    time, changed = None if everything else max(times), 0
    for path in (path for path, writes in records.items() if writes):
        try:
            if undone := remove_tags(path, time, apply=yes):
                lines = (f"  {one.field}: {visible('; '.join(one.tags))}" for one in undone)
                print(visible(path), *lines, sep="\n")
                changed += 1
        except UnusableClip as problem:
            problems.report(path, UnusableClip(f"not changed: {problem}"))
    files = counted(changed, "file")
    note(f"Removed them from {files}." if yes else f"Add --yes to remove them from {files}.")
    if time and len(times) > 1:
        note(f"With --all, {counted(len(times) - 1, 'earlier write')} would go too.")
    raise Exit(problems.status)
