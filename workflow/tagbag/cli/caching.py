"""``tagbag cache``."""

from typing import Annotated

from typer import Option

from tagbag.cli.printing import visible


def cache(clear: Annotated[bool, Option("--clear", help="Empty it.")] = False) -> None:
    """Print where analysed music is cached, and the cache's size.

    TAGBAG_CACHE names another folder, and TAGBAG_CACHE_GB another limit; 0 turns the cache off.
    """
    from tagbag.pipeline.cache import Cache

    store = Cache.from_environment()
    if clear:
        store.clear()
    size, limit = store.size / 1e6, store.limit / 1e6
    print(f"{visible(str(store.folder))}: {size:,.1f} MB of at most {limit:,g} MB")
