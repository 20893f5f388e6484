"""The ``tagbag`` command. Nothing slow is imported until an interruption can be handled."""

import signal
import sys
import warnings
from typing import TYPE_CHECKING, Annotated

if TYPE_CHECKING:
    import typer


def _app() -> "typer.Typer":
    """Gather the subcommands, each of which imports what it needs when it runs."""
    import typer

    from tagbag import __version__
    from tagbag.cli import (
        caching,
        checking,
        mirex,
        scoring,
        searching,
        suggesting,
        tagging,
        training,
        workflow,
        writing,
    )

    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    verbatim = {
        "allow_extra_args": True,
        "ignore_unknown_options": True,
        "help_option_names": ["--help"],
    }
    app.command()(checking.check)
    app.command()(training.train)
    app.command()(tagging.tag)
    app.command()(writing.undo)
    app.command()(searching.search)
    app.command()(searching.similar)
    app.command()(suggesting.suggest)
    app.command()(caching.cache)
    app.command(context_settings=verbatim)(workflow.run)
    app.command()(workflow.clean)
    app.command()(scoring.score)
    app.command(context_settings=verbatim)(mirex.mirex)

    @app.callback(invoke_without_command=True)
    def _(version: Annotated[bool, typer.Option("--version", help="Print it.")] = False) -> None:
        """Train music taggers, tag and search your music, and run auto-tagging experiments."""
        if version:
            print(f"tagbag {__version__}")
            raise typer.Exit

    return app


def _run() -> None:
    from tagbag.errors import TagbagError

    # File names and tags are printed as they are, whatever the locale.
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # as under `| head`
    warnings.formatwarning = lambda message, *_, **__: f"tagbag: {message}\n"
    try:
        _app()()
    except (TagbagError, OSError) as error:
        sys.exit(f"tagbag: {error}")


def main() -> None:
    """Run a command. A signal to stop unwinds it, which ends workers and removes scratch files."""
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        received.append(received[0] if received else number)
        raise KeyboardInterrupt

    def unraisable(report: "sys.UnraisableHookArgs") -> None:
        if received:  # it struck a callback or a finaliser, where Python drops exceptions
            signal.setitimer(signal.ITIMER_REAL, 0.01)
        else:
            sys.__unraisablehook__(report)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGALRM):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    sys.unraisablehook = unraisable
    try:
        _run()
    except BaseException:  # an interrupted import can raise anything
        if not received:
            raise
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        sys.exit(128 + received[0])
