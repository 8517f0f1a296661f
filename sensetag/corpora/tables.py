"""Reads CSV and TSV, as people type them and as spreadsheets, pandas and R save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, NamedTuple

from sensetag.core.errors import InputError
from sensetag.core.files import MAX_LINE_CHARACTERS, plain_name, read_lines

SEPARATOR_NAMES = {"\t": "tab", ",": "comma", ";": "semicolon", " ": "space", "|": "bar"}

_SAMPLE_LINES = 1000
_SPACES = re.compile(r"[ \t]+")
# Excel may name the separator on a line of its own.
_NAMED_SEPARATOR = re.compile(r'"?sep=([\t,;|])"?[,;]*')

# The module's own limit is shorter than a speech.
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


class Row(NamedTuple):
    """The cells of a row, without their quotes and outer spaces, and the line that it starts on."""

    line: int
    cells: list[str]


def read_table(path: str | Path, encoding: str = "utf-8") -> tuple[str, Iterator[Row]]:
    """The separator of a file, and all its rows, the empty ones too. The file is read once."""
    return split_table((line for _, line in read_lines(path, encoding)), path)


def split_table(
    lines: Iterable[str], source: str | Path, sample: Sequence[str] | None = None
) -> tuple[str, Iterator[Row]]:
    """`read_table` for the lines of a file. With a `sample` of the first, none is read ahead."""
    if sample is None:
        lines = iter(lines)
        sample = list(islice(lines, _SAMPLE_LINES))
        lines = chain(sample, lines)
    if sample and (named := _NAMED_SEPARATOR.fullmatch(sample[0])):
        return named[1], split_rows(islice(lines, 1, None), named[1], source, 2)
    separator = find_separator(sample, source)
    return separator, split_rows(lines, separator, source)


def find_separator(lines: Sequence[str], source: str | Path = "") -> str:
    """The tab, semicolon, comma or bar that splits the most rows, or the one the name promises.

    >>> find_separator(["id;text", "1;Well, yes", "2;No, no"])
    ';'
    """

    def rows_split(separator: str) -> tuple[int, bool]:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        widths = [len(row) for row in rows if any(row)]
        # Most rows of a table are as wide as one of its first, which is the header.
        count = max((widths.count(width) for width in widths[:5] if width > 1), default=0)
        return count, count == len(widths)

    suffix, filled = plain_name(source).suffix.lower(), [line for line in lines if line.strip()]
    is_tsv, with_tabs = suffix in (".tsv", ".tab"), sum("\t" in line for line in filled)
    # In CSV, a tab may stand inside a cell.
    is_csv = suffix == ".csv" and filled and "\t" not in filled[0] and rows_split(",")[1]
    if (is_tsv and with_tabs) or (2 * with_tabs >= len(filled) and not is_csv):
        return "\t"
    # A sign that splits every row comes first, since a few long cells hold many others. On a tie
    # the rarer sign wins, since texts hold commas of their own.
    has_bars = sum("|" in line and " | " not in line for line in filled) > len(filled) / 2
    best = max("\t;," + "|" * has_bars, key=lambda separator: rows_split(separator)[::-1])
    count, is_whole = rows_split(best)
    return "\t" if is_tsv and not is_whole else best if count else ","


def split_rows(
    lines: Iterable[str], separator: str, source: str | Path, first_line: int = 1
) -> Iterator[Row]:
    """The rows of some lines. A quoted cell may hold separators and line breaks.

    >>> list(split_rows(['1,"Yes,', 'no"', '2,"A ""b"" c"'], ",", "text"))
    [Row(line=1, cells=['1', 'Yes,\\nno']), Row(line=3, cells=['2', 'A "b" c'])]
    """
    if separator == "\t":
        yield from _tab_rows(lines, first_line)
        return
    reader, line = _reader(lines, separator), first_line
    try:
        for cells in reader:
            yield Row(line, [cell.strip() for cell in cells])
            line = first_line + reader.line_num
    except csv.Error as error:
        problem = f"this is not valid CSV ({error}). Check its quotes, or put tabs between cells"
        raise InputError(source, line, problem) from error


def split_row(line: str, separator: str, is_quoted: bool = True) -> list[str]:
    """The cells of a row that has one line. Stray quotes are text, and never an error.

    >>> split_row('",",PUNCT,O', ",")
    [',', 'PUNCT', 'O']
    """
    if separator == "\t":
        cells = [cell.strip(" ") for cell in line.split("\t")]
    elif separator == " ":
        cells = _SPACES.split(line.strip(" \t"))
    else:
        try:
            rows = csv.reader([line], delimiter=separator, skipinitialspace=True)
            return [cell.strip() for cell in next(rows)] or [""]
        except csv.Error:
            return [line]
    # The csv module would take the token `"`, unquoted, for the start of a long cell.
    return list(map(_unquote, cells)) if is_quoted and '"' in line else cells


def trimmed(cells: list[str]) -> list[str]:
    """A row without the empty cells at its end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _reader(lines: Iterable[str], separator: str) -> Any:
    text = (f"{line}\n" for line in lines)
    return csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)


def _tab_rows(lines: Iterable[str], number: int) -> Iterator[Row]:
    """Many TSV files do not escape quotes, so a quote joins cells or lines only to mend a row."""
    lines, width, has_mended = iter(lines), 0, False
    while (line := next(lines, None)) is not None:
        cells, length = split_row(line, "\t"), 1
        if width and (line.startswith('"') or '\t"' in line):
            lines, ahead, again = tee(lines, 3)
            reader = _reader(chain([line], ahead), "\t")
            try:
                joined = next(reader)
            except csv.Error:
                joined = []
            spanned = [line, *islice(again, reader.line_num - 1)]
            is_broken = any(part.count("\t") != width - 1 for part in spanned if part)
            if len(joined) == width and (is_broken or has_mended):
                cells, length, lines = joined, len(spanned), again
                has_mended |= is_broken
            # Lines are kept for as long as any copy might read them.
            del ahead, again, reader
        if not width and sum(map(bool, cells)) > 1:
            width = len(cells)
        yield Row(number, [cell.strip() for cell in cells])
        number += length


def _unquote(cell: str) -> str:
    # R escapes a quote with a backslash, and others double it.
    inner = cell[1:-1]
    is_whole = '"' not in inner.replace('\\"', "").replace('""', "")
    if len(cell) < 2 or not cell[0] == cell[-1] == '"' or not is_whole:
        return cell
    return inner.replace('""', '"').replace('\\"', '"').strip(" ")
