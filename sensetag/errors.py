"""The errors that a user can cause, and so can mend."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# A flag in backticks may have a value: `--from text`.
_FLAG = re.compile(r"`(--[a-z-]+|-o)(?: ([^`]+))?`|(?<![^\s(])(--[a-z][a-z-]*|-o)(?![\w/])")
_PARAMETERS = {
    "--from": "format",
    "-o": "output",
    "--class": "supersense",
    "--gazetteer": "gazetteers",
}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class SensetagError(Exception):
    """A mistake in the input or the request. The message names the cause and the remedy.

    Messages are written with the command line's flags, which `str` turns into parameters.

    >>> print(SensetagError("drop --text-column, or give `--from text`"))
    drop `text_column`, or give `format="text"`
    """

    def __str__(self) -> str:
        return _FLAG.sub(_as_parameter, super().__str__())

    @property
    def for_command_line(self) -> str:
        return super().__str__()


class InputError(SensetagError):
    """A fault in one file, at one line where that is known."""

    def __init__(self, source: str | Path, line: int | None, problem: str) -> None:
        # Passing every argument on lets the error travel back from a worker process.
        super().__init__(source, line, problem)
        self.source, self.line, self.problem = str(source), line, problem

    def without_traceback(self) -> "InputError":
        """For a fault that is kept to the end of a run, whose frames hold its file's content."""
        return InputError(self.source, self.line, self.problem)

    def __str__(self) -> str:
        return f"{self._place}: {_FLAG.sub(_as_parameter, self.problem)}"

    @property
    def for_command_line(self) -> str:
        return f"{self._place}: {self.problem}"

    @property
    def _place(self) -> str:
        name = "standard input" if self.source == "-" else self.source
        return f"{name}, line {self.line}" if self.line else name


def _as_parameter(found: re.Match[str]) -> str:
    flag, value = found[1] or found[3], found[2]
    name = _PARAMETERS.get(flag, flag[2:].replace("-", "_"))
    if not value:
        return f"`{name}`"
    return f"`{name}={value}`" if value.isdigit() else f'`{name}="{value}"`'


def printable(text: str) -> str:
    r"""Text whose control characters are spelt out, as in JSON, so that no terminal obeys them.

    >>> print(printable("Dog \x1b[2J"))
    Dog \u001b[2J
    """
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional library into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SensetagError(
            f"this needs the '{extra}' extra, and {error.name} is not installed. "
            f'In a clone of sensetag, run: pip install ".[{extra}]"'
        ) from error
