"""The ``tagbag`` command. Each subcommand imports what it needs when it runs."""

import sys
import warnings
from typing import Annotated

import typer

from tagbag import __version__
from tagbag.cli import mirex, tagging, training, workflow
from tagbag.errors import TagbagError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_VERBATIM = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command()(training.train)
app.command()(tagging.tag)
app.command()(tagging.search)
app.command(context_settings=_VERBATIM | {"help_option_names": ["--help"]})(workflow.run)
app.command()(workflow.clean)
app.command(context_settings=_VERBATIM | {"help_option_names": ["--help"]})(mirex.mirex)


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Print it.")] = False) -> None:
    """Train music taggers, tag and search your music, and run auto-tagging experiments."""
    if version:
        print(f"tagbag {__version__}")
        raise typer.Exit


def main() -> None:
    # File names and tags are printed as they are, whatever the locale.
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # as under `| head`
    try:
        app()
    except (TagbagError, OSError) as error:
        sys.exit(f"tagbag: {error}")
