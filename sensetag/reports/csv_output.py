"""CSV and TSV that pandas and spreadsheets open, with users' words staying text."""

import csv
import logging
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import IO, NamedTuple

from sensetag.core.containers import Spool
from sensetag.core.files import ending_of

logger = logging.getLogger(__name__)

ROW_BREAK = "\0"

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
# A row with none of these needs no look at its cells.
FORMULA_SIGN = re.compile(f"[{re.escape(''.join(_FORMULA_STARTS))}]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+(?:[.,]\d+)?")


class Rows(NamedTuple):
    """Rows that share their metadata.

    Attributes:
        lines: The text of each row, with no line end. Many rows travel more quickly as one
            string, in which `ROW_BREAK` stands between them.
        metadata: The cells that follow each, by the names of their columns.
        head: The text that stands before each, with its separator.
    """

    lines: list[str] | str
    metadata: Mapping[str, str]
    head: str = ""

    @classmethod
    def of(
        cls, rows: Iterable[Sequence[object]], separator: str, metadata: Mapping[str, str] | None
    ) -> "Rows":
        """Return rows of cells as text. Pass users' words through `as_text` first."""
        return cls(list(map(row_formatter(separator), rows)), metadata or {})


def separator_for(path: str | Path | None) -> str:
    """Return a tab for a file named `.tsv`, and otherwise a comma."""
    return "\t" if ending_of(path) == ".tsv" else ","


def as_text(cell: str) -> str:
    """Return the cell, after an apostrophe if a spreadsheet would run it as a formula.

    >>> as_text("=SUM(A1)"), as_text("sum"), as_text("-0.5")
    ("'=SUM(A1)", 'sum', '-0.5')
    """
    is_formula = cell.startswith(_FORMULA_STARTS) and not _SIGNED_NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def row_formatter(separator: str) -> Callable[[Iterable[object]], str]:
    """Return a function from a row's cells to its text, which has no line end."""
    # The writer quotes only the line ends that it is told of, so it gets both and we keep none.
    stream = SimpleNamespace(write=lambda line: line.removesuffix("\r\n"))
    return csv.writer(stream, delimiter=separator).writerow


def write_table(
    names: Sequence[str],
    pieces: Iterable[Sequence[Rows]],
    stream: IO[str],
    separator: str,
    waits: bool = True,
) -> None:
    """Write rows under `names`, followed by a column for each name in their metadata.

    The header can know them all only if it `waits` for the last piece. Otherwise it has those of
    the first, and each piece goes out as it comes.
    """
    pieces = iter(pieces)
    if not waits:
        first: Sequence[Rows] = next(filter(None, pieces), [])
        keys = dict.fromkeys(key for rows in first for key in rows.metadata)
        _write_rows(names, list(keys), chain([first], pieces), stream, separator)
        return
    keys = {}
    with Spool[Sequence[Rows]]() as spool:
        for piece in pieces:
            keys.update((key, None) for rows in piece for key in rows.metadata)
            spool.append(piece)
        _write_rows(names, list(keys), spool, stream, separator)


def _write_rows(
    names: Sequence[str],
    keys: Sequence[str],
    pieces: Iterable[Sequence[Rows]],
    stream: IO[str],
    separator: str,
) -> None:
    """Write the header and the rows, with a column for each of the metadata's `keys`."""
    format_row = row_formatter(separator)
    headings = [*names, *(f"metadata_{key}" if key in names else key for key in keys)]
    # Without a byte order mark, Excel opens a CSV file in the system's legacy encoding.
    mark = "\ufeff" if separator == "," and stream is not sys.stdout else ""
    stream.write(f"{mark}{format_row(map(as_text, headings))}\n")
    known = set(keys)
    for lines, metadata, head in chain.from_iterable(pieces):
        for key in metadata.keys() - known:
            logger.warning("The column %r comes too late for the header: write to a file", key)
            known.add(key)
        if lines:
            cells = [as_text(metadata.get(key, "")) for key in keys]
            ending = f"{format_row(['', *cells])}\n" if keys else "\n"
            between = ending + head
            rows = (
                lines.replace(ROW_BREAK, between) if isinstance(lines, str) else between.join(lines)
            )
            stream.write(f"{head}{rows}{ending}")
