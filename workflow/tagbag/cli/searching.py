"""``tagbag search`` and ``tagbag similar``."""

import os
from typing import Annotated
from zipfile import is_zipfile

from typer import Argument, Exit, Option

from tagbag.cli.listening import PATHS, Cores, Listening, ModelName, Trust, Whole, read_threshold
from tagbag.cli.printing import ListForm, ListFormat, print_ranking
from tagbag.errors import TagbagError

LISTED = 10


def search(
    source: Annotated[
        str, Argument(help="A model, or what `tagbag tag --all --format csv` printed.")
    ],
    query: Annotated[
        list[str] | None, Argument(metavar="TAG...", help="The tags that must all fit.")
    ] = None,
    without: Annotated[
        list[str] | None, Option("--not", metavar="TAG", help="A tag to exclude; may repeat.")
    ] = None,
    music: Annotated[
        list[str] | None,
        Option("--in", metavar="PATH", help=f"With a model, the music: {PATHS}. May repeat."),
    ] = None,
    top: Annotated[
        int | None, Option(min=1, help=f"How many to list: {LISTED}, or all within --threshold.")
    ] = None,
    threshold: Annotated[
        str | None,
        Option(metavar="P|auto", help="List only files that reach it for each TAG and no --not."),
    ] = None,
    form: ListForm = ListFormat.table,
    whole: Whole = False,
    cores: Cores = None,
    trust_code: Trust = False,
) -> None:
    """Rank music for one or several tags.

    \b
      tagbag search my.tagbag jazz mellow --not vocal --in music/ --format m3u > evening.m3u
    Or without the model and the music at hand:
      tagbag tag my.tagbag music/ --all --format csv > tagged.csv
      tagbag search tagged.csv jazz mellow
    """
    import numpy as np
    import pandas as pd

    from tagbag.library import retrieval

    query, without, level, status = query or [], without or [], read_threshold(threshold), 0
    levels: float | dict[str, float] | None
    if music:
        listening = Listening(source, cores, trust_code, whole)
        tags = listening.model.tags
        # In `--in a.mp3 b.mp3`, all paths but the first arrive as tags.
        known = {tag.casefold() for tag in tags}
        more = {
            word: None for word in query if word.casefold() not in known and os.path.exists(word)
        }
        query = [word for word in query if word not in more]
        retrieval.match_query(query, without, tags)
        levels = None if level is None else listening.thresholds(level)
        found = listening.tagged(listening.files([*music, *more]))
        rows = np.reshape([result.probabilities for result in found], (-1, len(tags)))
        tagged = pd.DataFrame(rows, [result.path for result in found], tags)
        status = listening.status
    elif is_zipfile(source) or (source.startswith("musicnn-") and not os.path.exists(source)):
        raise TagbagError("To search with a model, say which music with --in FOLDER.")
    elif level == "auto":
        raise TagbagError("--threshold auto needs the model: give it, and the music with --in.")
    else:
        tagged, levels = retrieval.read_tagged(source), level
    count = top or (LISTED if level is None else None)
    ranking = retrieval.search(tagged, query, count, without=without, thresholds=levels)
    print_ranking(ranking.to_dict(), "score", form)
    raise Exit(status)


def similar(
    model: ModelName,
    songs: Annotated[list[str], Argument(metavar="SONG", help="The song to start from.")],
    music: Annotated[
        list[str], Option("--in", metavar="PATH...", help=f"The music to look in: {PATHS}.")
    ],
    top: Annotated[int, Option(min=1, help="How many files to list.")] = LISTED,
    form: ListForm = ListFormat.table,
    whole: Whole = False,
    cores: Cores = None,
    trust_code: Trust = False,
) -> None:
    """List the songs that are most like SONG, in the model's tags and in sound.

    SONG and files with the same audio are left out. A distance of 0 is the same sound.
    """
    from tagbag.library.similarity import nearest

    song, *more = songs  # in `--in a.mp3 b.mp3`, all paths but the first arrive here
    if not os.path.isfile(song):
        raise TagbagError(f"{song} is not a file. Give one song, and then --in with the music.")
    listening = Listening(model, cores, trust_code, whole)
    files = listening.files([*music, *more])
    if not (start := listening.tagged([song])):
        raise Exit(1)
    found = nearest(start[0], listening.tagged(files), listening.model.features, top)
    print_ranking(found, "distance", form)
    raise Exit(listening.status)
