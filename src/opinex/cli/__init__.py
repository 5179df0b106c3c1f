"""The `opinex` command. Each command's module parses, calls and prints, and imports what is slow late."""

import errno
import os
import sys
from typing import Annotated

import typer

from opinex.bundle import BUNDLED, read_manifest
from opinex.cli import attention, data, evaluate, extract, report, reproduce, serve, suggest, train
from opinex.cli.terminal import log_to_stderr, say
from opinex.errors import OpinexError
from opinex.files.output import explained
from opinex.version import __version__

# What a shell reports for a program that a closed pipe has ended.
_CLOSED_PIPE = 141

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    extract.extract,
    report.report,
    serve.serve,
    suggest.suggest,
    train.train,
    evaluate.evaluate,
    reproduce.reproduce,
    attention.attention,
):
    app.command(
        cls=extract.OptionalRayAddress if command is extract.extract else None,
        no_args_is_help=command not in (extract.extract, report.report, serve.serve, reproduce.reproduce),
    )(command)
app.add_typer(data.app, name="data")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"opinex {__version__}, model {read_manifest(BUNDLED).name}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Name the package and its model."),
    ] = False,
) -> None:
    """Reads reviews and returns what was talked about, what was said of it and whether that is good."""


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument."""
    return isinstance(error, BrokenPipeError) or (
        os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    )


def main() -> None:
    log_to_stderr()
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")  # type: ignore[union-attr]
    try:
        try:
            # On Windows typer would expand $, %, ~ and * in every argument, a review too.
            app(prog_name="opinex", windows_expand_args=False)
        finally:
            sys.stdout.flush()
    except OpinexError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        if not error.filename:
            # Python flushes standard output once more as it exits, which would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if _is_closed_pipe(error):
            sys.exit(_CLOSED_PIPE)
        say(f"error: {explained(error, 'writing the output')} Mend that and run it again.")
        sys.exit(1)
