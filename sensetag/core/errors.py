"""The errors that a user can cause, and so can mend."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# The flags that are not named after their keyword.
_FLAGS = {"format": "--from", "output": "-o", "supersense": "--class", "gazetteers": "--gazetteer"}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Option:
    """An option that a message names: a keyword in Python, and a flag on the command line.

    It may be a part of an error's message, or an argument of a logged note.

    >>> option = Option("format", "text")
    >>> option.for_python, option.for_command_line
    ('`format="text"`', '`--from text`')
    """

    keyword: str
    value: str | int | bool | None = None

    def __str__(self) -> str:
        return self.for_python

    @property
    def for_python(self) -> str:
        if self.value is None:
            return f"`{self.keyword}`"
        value = f'"{self.value}"' if isinstance(self.value, str) else self.value
        return f"`{self.keyword}={value}`"

    @property
    def for_command_line(self) -> str:
        name = self.keyword.replace("_", "-")
        if self.value is False:
            return f"--no-{name}"
        flag = _FLAGS.get(self.keyword, f"--{name}")
        if self.value is None or self.value is True:
            return flag
        return f"`{flag} {self.value}`"


Message = tuple[str | Option, ...]


class SensetagError(Exception):
    """A mistake in the input or the request. The message names the cause and the remedy.

    >>> error = SensetagError("drop ", Option("text_column"))
    >>> str(error), error.for_command_line
    ('drop `text_column`', 'drop --text-column')
    """

    def __init__(self, *message: str | Option) -> None:
        super().__init__(*message)
        self.message: Message = message

    def __str__(self) -> str:
        return "".join(map(str, self.message))

    @property
    def for_command_line(self) -> str:
        parts = (part if isinstance(part, str) else part.for_command_line for part in self.message)
        return "".join(parts)


class InputError(SensetagError):
    """A fault in one file, at one line where that is known."""

    def __init__(self, source: str | Path, line: int | None, *problem: str | Option) -> None:
        self.source = str(source)
        self.line = line
        self.problem: Message = problem
        name = "standard input" if self.source == "-" else self.source
        super().__init__(f"{name}, line {line}: " if line else f"{name}: ", *problem)
        # Pickling rebuilds an error from `args`, on its way back from a worker process.
        self.args = (source, line, *problem)

    def without_traceback(self) -> "InputError":
        """Return a copy to keep. The frames of a traceback hold the content of its file."""
        return InputError(self.source, self.line, *self.problem)


class EncodingError(InputError):
    """A file has bytes that are no text in its encoding."""


class HeaderInDoubtError(InputError):
    """A table's first row may be a header or a record, and only the user can say which."""


def printable(text: str) -> str:
    r"""Return `text` with its control characters spelt out as in JSON, for a terminal.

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
