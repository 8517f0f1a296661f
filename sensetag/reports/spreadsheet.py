"""CSV and TSV that pandas and spreadsheets open, with users' words staying text."""

import csv
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import IO

from sensetag.files import plain_name

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def separator_for(path: str | Path | None) -> str:
    """A tab for a file named `.tsv`, and otherwise a comma."""
    return "\t" if path and plain_name(path).suffix.lower() == ".tsv" else ","


def as_text(cell: str) -> str:
    """The cell, after an apostrophe if a spreadsheet would run it as a formula.

    >>> as_text("=SUM(A1)"), as_text("sum")
    ("'=SUM(A1)", 'sum')
    """
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def format_rows(rows: Iterable[Sequence[object]], separator: str) -> str:
    lines: list[str] = []
    # The writer quotes only the line ends that it is told of, so it gets both and we keep one.
    writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=separator)
    writer.writerows(rows)
    return "".join(f"{line[:-2]}\n" for line in lines)


def write_header(names: Sequence[str], stream: IO[str], separator: str) -> None:
    # Without a byte order mark, Excel opens a CSV file in the system's legacy encoding.
    mark = "\ufeff" if separator == "," and stream is not sys.stdout else ""
    stream.write(mark + format_rows([[as_text(name) for name in names]], separator))
