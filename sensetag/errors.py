"""The errors that a user can cause, and so can mend."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class SensetagError(Exception):
    """A mistake in the input or the request. The message names the cause and the remedy."""


class InputError(SensetagError):
    """A fault in one file, at one line where that is known."""

    def __init__(self, source: str | Path, line: int | None, problem: str) -> None:
        # Passing every argument on lets the error travel back from a worker process.
        super().__init__(source, line, problem)
        self.source, self.line, self.problem = str(source), line, problem

    def __str__(self) -> str:
        name = "standard input" if self.source == "-" else self.source
        place = f"{name}, line {self.line}" if self.line else name
        return f"{place}: {self.problem}"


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
