"""The `sensetag` command: finds the subcommand, and turns mistakes into one message."""

import atexit
import gc
import importlib
import io
import logging
import os
import signal
import sys
from collections import Counter
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from sensetag import __version__
from sensetag.cli.common import print_error
from sensetag.core.errors import Option, SensetagError, printable
from sensetag.core.parallel import collect_garbage_seldom
from sensetag.core.staging import guarding_inputs

# Each command's module in this package, in the order of the help.
COMMANDS = {
    "tag": "tag",
    "count": "findings",
    "keyness": "findings",
    "concordance": "findings",
    "audit": "findings",
    "labels": "labels",
    "convert": "convert",
    "train": "train",
    "distil": "train",
    "score": "score",
    "compare": "score",
    "index": "wordspace",
    "search": "wordspace",
    "space": "wordspace",
    "wsd": "wsd",
    "similarity": "similarity",
    "info": "resources",
    "download": "resources",
}
_BROKEN_PIPE_STATUS = 141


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


class _Command(TyperCommand):
    """Refuses a second value for an option that takes one, where Typer would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, parameters = self.make_parser(ctx).parse_args(list(args))
        for parameter, count in Counter(parameters).items():
            if count == 1 or not isinstance(parameter, TyperOption) or parameter.multiple:
                continue
            # `--header` has a second value in `--no-header`.
            if not parameter.is_flag or parameter.secondary_opts:
                ctx.fail(f"{parameter.opts[0]} takes one value, and is given {count} times.")
        return super().parse_args(ctx, args)


def build_app(arguments: list[str]) -> typer.Typer:
    """Return the application, with only the command asked for if there is one, to start quickly."""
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
    _refuse_repeated_options(app)
    return app


def _refuse_repeated_options(app: typer.Typer) -> None:
    for command in app.registered_commands:
        own_class = command.cls or TyperCommand
        # A command's own class comes first, since it may rewrite the arguments.
        if own_class is TyperCommand:
            command.cls = _Command
        elif not issubclass(own_class, _Command):
            command.cls = type(own_class.__name__, (own_class, _Command), {})
    for group in app.registered_groups:
        if group.typer_instance:
            _refuse_repeated_options(group.typer_instance)


class _Notes(logging.Handler):
    """Prints the library's notes, with the options that they name as flags."""

    def emit(self, record: logging.LogRecord) -> None:
        if isinstance(record.args, tuple):
            record.args = tuple(
                value.for_command_line if isinstance(value, Option | SensetagError) else value
                for value in record.args
            )
        # Standard error is looked up on each call, since a progress bar redirects it.
        print(printable(record.getMessage()), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    """Run a command, by default that of this process's own arguments, and exit."""
    if arguments is None:
        arguments = sys.argv[1:]
        collect_garbage_seldom()
        # This spares the last collection, on the way out.
        atexit.register(gc.freeze)
    _prepare_process()
    try:
        _run(arguments)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python flushes once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_BROKEN_PIPE_STATUS)
    except SensetagError as error:
        print_error(error.for_command_line)
    except OSError as error:
        print_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        print_error("out of memory: try a smaller input or fewer --jobs")
    sys.exit(1)


def _prepare_process() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    logger = logging.getLogger("sensetag")
    logger.setLevel(logging.INFO)
    logger.handlers = [_Notes()]
    logger.propagate = False
    # As an exception, a termination lets half-written output be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def _run(arguments: list[str]) -> None:
    """Run a command. Typer ends it with SystemExit, unless it raises an error."""
    try:
        with guarding_inputs():
            build_app(arguments)(arguments, prog_name="sensetag")
    finally:
        sys.stdout.flush()
