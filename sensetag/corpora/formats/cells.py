"""Splits the rows of a column file into cells, also as spreadsheets, pandas and R save them."""

import csv
import re
from dataclasses import dataclass

_SPACES = re.compile(r"[ \t]+")
_SEPARATOR_NAMES = {"\t": "tab", " ": "space", ",": "comma", ";": "semicolon"}


@dataclass(frozen=True)
class Dialect:
    """`is_quoted` says that a cell may stand in quotes, which are then no part of it.

    >>> Dialect(",", is_quoted=True).split('",",PUNCT,O')
    [',', 'PUNCT', 'O']
    """

    separator: str = "\t"
    is_quoted: bool = False

    def describe(self) -> str:
        return f"{_SEPARATOR_NAMES[self.separator]}-separated"

    def split(self, line: str) -> list[str]:
        """The cells of a row. Unless spaces separate them, a cell may hold spaces or be empty."""
        if self.separator == "\t":
            cells = [cell.strip(" ") for cell in line.split("\t")]
        elif self.separator == " ":
            cells = _SPACES.split(line.strip(" \t"))
        else:
            try:
                rows = csv.reader([line], delimiter=self.separator, skipinitialspace=True)
                return [cell.strip() for cell in next(rows)] or [""]
            except csv.Error:
                return [line]
        # The csv module would take the token `"`, unquoted, for the start of a long cell.
        return list(map(_unquote, cells)) if self.is_quoted else cells

    def without_empty_cells(self, line: str, width: int) -> str:
        """A row without the empty cells that follow its first `width`."""
        extra = len(self.split(line)) - width if line.endswith(self.separator) else 0
        return line.rsplit(self.separator, extra)[0] if extra > 0 else line

    def blank_row(self) -> str:
        """The pattern of a row whose cells are all empty, in a quoted file."""
        return f'(?:"")?(?:{self.separator}(?:"")?)*+'


def _unquote(cell: str) -> str:
    if len(cell) < 2 or not cell[0] == cell[-1] == '"':
        return cell
    # R escapes a quote with a backslash, and others double it.
    return cell[1:-1].replace('""', '"').replace('\\"', '"').strip(" ")
