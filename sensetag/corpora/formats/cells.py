"""Splits the rows of a column file into cells, also as spreadsheets, pandas and R save them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sensetag.corpora.tables import SEPARATOR_NAMES, split_row

DOCSTART = "-DOCSTART-"
DOCSTART_ROW = re.compile(rf"""[ \t]*"?{DOCSTART}(?![^\s",;])""")


def docstart_lines(text: str) -> Iterator[int]:
    """For each line that has DOCSTART, the number of lines before it."""
    at, number = 0, 0
    while (found := text.find(DOCSTART, at)) >= 0:
        at, number = text.index("\n", found), number + text.count("\n", at, found)
        yield number


def could_be_comment(line: str) -> bool:
    return line.startswith("#") and "\t" not in line.strip()


@dataclass(frozen=True)
class Dialect:
    """`is_quoted` says that a cell may stand in quotes, which are then no part of it.

    >>> Dialect(",", is_quoted=True).split('",",PUNCT,O')
    [',', 'PUNCT', 'O']
    """

    separator: str = "\t"
    is_quoted: bool = False

    def describe(self) -> str:
        return f"{SEPARATOR_NAMES[self.separator]}-separated"

    def split(self, line: str) -> list[str]:
        """The cells of a row. Unless spaces separate them, a cell may hold spaces or be empty."""
        return split_row(line, self.separator, self.is_quoted)

    def without_empty_cells(self, line: str, width: int) -> str:
        """A row without the empty cells that follow its first `width`."""
        extra = len(self.split(line)) - width if line.endswith(self.separator) else 0
        return line.rsplit(self.separator, extra)[0] if extra > 0 else line

    def blank_row(self) -> str:
        """The pattern of a row whose cells are all empty, in a quoted file."""
        return f'(?:"")?(?:{self.separator}(?:"")?)*+'
