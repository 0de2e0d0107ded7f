"""The `demur` command. Each subcommand imports what it needs when it runs, so that starting is quick."""

import io
import signal
import sys
import threading
import warnings
from typing import Annotated

import typer

from demur import __version__
from demur.cli import (
    ask,
    augment,
    calibrate,
    check,
    ensemble,
    evaluate,
    extract,
    mcp,
    predict,
    review,
    search,
    serve,
    train,
)
from demur.cli.terminal import route_messages, say
from demur.errors import DemurError

app = typer.Typer(
    help="Answers a question with an exact quote from your text, or says that the text does not answer it.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (ask.ask, search.search, extract.extract, predict.predict, review.review, calibrate.calibrate):
    app.command()(command)
app.command()(evaluate.evaluate)
app.command()(check.check)
app.command()(augment.augment)
app.command(epilog=train.RECIPE_LIST)(train.train)
app.command()(ensemble.ensemble)
app.command()(serve.serve)
app.command()(mcp.mcp)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"demur {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    pass


def _leave_in_order_when_told_to_end() -> None:
    """As after Ctrl-C, so that no half-written folder stays behind. A signal that nohup ignores stays ignored."""
    for name in ("SIGHUP", "SIGTERM") if threading.current_thread() is threading.main_thread() else ():
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    _leave_in_order_when_told_to_end()
    with warnings.catch_warnings():
        route_messages()
        try:
            app(arguments, prog_name="demur")
        except DemurError as error:
            say(f"Error: {error}")
            sys.exit(2)
