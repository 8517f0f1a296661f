"""The `sensetag` command: finds the subcommand, and turns mistakes into one message."""

import atexit
import gc
import importlib
import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from sensetag import __version__
from sensetag.core.errors import SensetagError, printable
from sensetag.core.staging import guarding_inputs

# Each command's module in this package, in the order of the help.
COMMANDS = {
    "tag": "tag",
    "count": "count",
    "keyness": "keyness",
    "concordance": "concordance",
    "labels": "labels",
    "convert": "convert",
    "train": "train",
    "distil": "distil",
    "score": "score",
    "compare": "compare",
    "index": "index",
    "search": "search",
    "space": "space",
    "wsd": "wsd",
    "similarity": "similarity",
    "info": "info",
    "download": "download",
}


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sensetag {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Label words with WordNet super-senses, build word spaces and score similarity."""


def build_app(arguments: list[str]) -> typer.Typer:
    """The application, with only the command asked for where there is one, to start quickly."""
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    modules = list(dict.fromkeys(COMMANDS.values()))
    if arguments and arguments[0] in COMMANDS:
        modules = [COMMANDS[arguments[0]]]
    for module in modules:
        app.add_typer(importlib.import_module(f"sensetag.cli.{module}").app)
    return app


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up on each call, since a progress bar redirects standard error.
        print(printable(record.getMessage()), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        # Imports and a model's tables make many objects that stay, so collecting seldom pays.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    logger = logging.getLogger("sensetag")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [_Notes()], False
    # As an exception, a termination lets half-written output be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        try:
            with guarding_inputs():
                build_app(arguments)(arguments, prog_name="sensetag")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader has left, as `head` does. Python flushes once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + 13)
    except SensetagError as error:
        _fail(error.for_command_line)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        _fail("out of memory: try a smaller input or fewer --jobs")


def _fail(message: str) -> None:
    print(f"error: {printable(message)}", file=sys.stderr)
    sys.exit(1)
