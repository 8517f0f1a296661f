"""CSV and TSV that pandas and spreadsheets open, with users' words staying text."""

import csv
import logging
import pickle
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import IO, NamedTuple

from sensetag.core.files import plain_name

logger = logging.getLogger(__name__)

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
# A row with none of these needs no look at its cells.
FORMULA_SIGN = re.compile(f"[{re.escape(''.join(_FORMULA_STARTS))}]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+(?:[.,]\d+)?")


class Rows(NamedTuple):
    """Rows that share their metadata.

    Attributes:
        lines: The text of each row, with no line end.
        metadata: The cells that follow each, by the names of their columns.
        head: The text that stands before each, with its separator.
    """

    lines: list[str]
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
    return "\t" if path and plain_name(path).suffix.lower() == ".tsv" else ","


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


def format_rows(rows: Iterable[Sequence[object]], separator: str) -> str:
    """Return rows as text, each with a line end."""
    return "".join(f"{line}\n" for line in map(row_formatter(separator), rows))


def write_header(names: Sequence[str], stream: IO[str], separator: str) -> None:
    # Without a byte order mark, Excel opens a CSV file in the system's legacy encoding.
    mark = "\ufeff" if separator == "," and stream is not sys.stdout else ""
    stream.write(mark + format_rows([[as_text(name) for name in names]], separator))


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
    find_keys = _all_keys if waits else _first_keys
    with find_keys(iter(pieces)) as (keys, groups):
        headings = [f"metadata_{key}" if key in names else key for key in keys]
        write_header([*names, *headings], stream, separator)
        known = set(keys)
        format_row = row_formatter(separator)
        for lines, metadata, head in groups:
            for key in metadata.keys() - known:
                logger.warning("The column %r comes too late for the header: write to a file", key)
                known.add(key)
            if not lines:
                continue
            cells = [as_text(metadata.get(key, "")) for key in keys]
            ending = f"{format_row(['', *cells])}\n" if keys else "\n"
            stream.write(f"{head}{(ending + head).join(lines)}{ending}")


@contextmanager
def _first_keys(pieces: Iterator[Sequence[Rows]]) -> Iterator[tuple[list[str], Iterable[Rows]]]:
    """Give the names of the metadata in the first piece that has rows, and all groups of rows."""
    first: Sequence[Rows] = next(filter(None, pieces), [])
    keys = dict.fromkeys(key for rows in first for key in rows.metadata)
    yield list(keys), chain(first, chain.from_iterable(pieces))


@contextmanager
def _all_keys(pieces: Iterator[Sequence[Rows]]) -> Iterator[tuple[list[str], Iterable[Rows]]]:
    """Give the names of all metadata, and all groups of rows, which have waited on disk."""
    keys: dict[str, str] = {}
    count = 0
    with tempfile.TemporaryFile() as spool:
        for piece in pieces:
            for rows in piece:
                keys.update(rows.metadata)
            pickle.dump(piece, spool)
            count += 1
        spool.seek(0)
        yield list(keys), chain.from_iterable(pickle.load(spool) for _ in range(count))
