"""The one reader of tables: CSV, TSV and lists, the rows of a sheet, and tables in memory.

A table is read in two steps. `find_separator` and `split_rows` turn lines into rows of cells.
`make_table` then sets the titles and the header apart from the body, as `table_shape` finds them.
Both steps judge by the shape of the first rows, and never by the words in them.
"""

from __future__ import annotations

import importlib.util
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.files import MAX_LINE_CHARACTERS, ending_of, read_lines
from sensetag.corpora.table_shape import (
    MAX_TITLE_ROWS,
    count_filled,
    find_headings,
    is_code,
    is_name,
    name_key,
    padded,
    share,
    trimmed,
    usual_width,
    without_bom,
)
from sensetag.corpora.table_shape import Row as Row
from sensetag.corpora.table_shape import TableKind as TableKind
from sensetag.corpora.table_shape import as_cell as as_cell
from sensetag.corpora.workbooks import WORKBOOK_SUFFIXES, sheet_rows

logger = logging.getLogger(__name__)

SAMPLE_ROWS = 500
# What stands for the separator of a table with one column.
NO_SEPARATOR = ""
SEPARATOR_NAMES = {"\t": "tab", ",": "comma", ";": "semicolon", " ": "space", "|": "bar"}

_SAMPLE_LINES = 1000
_HEADER_SAMPLE_ROWS = 100
_SPACES = re.compile(r"[ \t]+")
# The two sides of the comma in `paid 1,000`.
_NUMBER_IN_PROSE = re.compile(r"[^\W\d] \W?\d{1,3}$")
_THOUSANDS = re.compile(r"\d{3}\b")
# Excel may name the separator on a line of its own.
_SEPARATOR_LINE = re.compile(r'"?sep=([\t,;|])"?[,;]*')
# A hashtag is a word, so the sign of a comment stands alone.
_COMMENT_LINE = re.compile(r'\s*"?#+(?: |$)')


ANY_TABLE = TableKind()


@dataclass(frozen=True)
class Table:
    """A table that is being read.

    Attributes:
        source: The file, for messages.
        names: A distinct name for each column: its heading, or else `column1`, `column2`...
        rows: The body, which can be read once. Each row has a cell for each name.
        sample: The first rows of the body that are not empty. They are in `rows` too.
        headers: The header, and any further header rows. Empty if the table has none.
        titles: The rows above the header, or above the body if there is no header.
        separator: What split the lines, if the table came as lines and has several columns.
    """

    source: str
    names: list[str]
    rows: Iterator[Row]
    sample: list[Row]
    headers: list[Row] = field(default_factory=list)
    titles: list[Row] = field(default_factory=list)
    separator: str = NO_SEPARATOR

    def find(self, *names: str) -> int | None:
        """Return the index of the first of `names` that heads a column, in any letter case."""
        headings = [self.names, *(row.cells[: len(self.names)] for row in self.headers)]
        for name in names:
            if name in self.names:
                return self.names.index(name)
            for cells in headings:
                keys = [name_key(cell) for cell in cells]
                if name_key(name) in keys:
                    return keys.index(name_key(name))
        return None

    def column(self, wanted: str | int, option: Option) -> int:
        """Return the index of the column that a user's `option` names, or numbers from 1."""
        name = str(wanted)
        index = self.find(name)
        if index is not None:
            return index
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        problem = f"it has no column {name!r}. Give "
        raise InputError(self.source, None, problem, option, f" one of {listed(self.names)}")

    def log_headings(self) -> None:
        """Tell the user which lines are not read as records."""
        for row in self.titles:
            logger.info("%s: line %d is read as a title", self.source, row.line)
        for row in self.headers:
            logger.info("%s: line %d is read as a header", self.source, row.line)

    def sample_column(self, index: int) -> list[str]:
        """Return the cells of one column of the sample, the empty ones too."""
        return [row.cells[index] for row in self.sample]


def read_table(
    path: str | Path,
    encoding: str = "utf-8",
    header: bool | None = None,
    kind: TableKind = ANY_TABLE,
) -> Table:
    """Open CSV, TSV, a list or a workbook, and log which lines are its titles and header.

    Args:
        path: The file. It is read once, so it may be a pipe.
        encoding: Its encoding.
        header: Whether it has a header. By default its shape decides. What `kind` knows of a row
            comes first, since one option serves all the tables of a command.
        kind: What is known of such tables.

    Raises:
        InputError: If the header is in doubt, or a row has too many cells or a quote left open.
    """
    if ending_of(path) in WORKBOOK_SUFFIXES:
        table = make_table(sheet_rows(path, kind), path, header, kind)
    else:
        lines = (line for _, line in read_lines(path, encoding))
        table = parse_table(lines, path, header, kind)
    table.log_headings()
    return table


def parse_table(
    lines: Iterable[str],
    source: str | Path,
    header: bool | None = None,
    kind: TableKind = ANY_TABLE,
    live: bool = False,
) -> Table:
    """Return the table in some lines, as `read_table` does, but log nothing.

    If `live`, no more is read ahead than a header and one row.

    >>> table = parse_table(["Guests", "id;opinion", "1;Well, yes", "2;No, no"], "guests.csv")
    >>> table.names, next(table.rows)
    (['id', 'opinion'], Row(line=3, cells=['1', 'Well, yes']))
    """
    if kind.allows_comments:
        lines = ("" if _COMMENT_LINE.match(line) else line for line in lines)
    separator, rows = split_table(lines, source, kind, 1 if live else _SAMPLE_LINES)
    sample_size = SAMPLE_ROWS
    if live:
        sample_size = 1 if header is False else 2
    return make_table(rows, source, header, kind, separator, sample_size)


def table_in_memory(data: Any, source: str = "table") -> Table:
    """Return the table of a DataFrame, a Series, a dict of columns or a list of dicts.

    A column may be a dict from row labels to cells, as `DataFrame.to_dict` gives.

    >>> table = table_in_memory({"id": {7: 1.0, 8: None}, "text": {7: "Yes", 8: "No"}})
    >>> [row.cells for row in table.rows]
    [['1', 'Yes'], ['', 'No']]
    """
    if hasattr(data, "to_frame"):
        data = data.to_frame("text" if data.name is None else data.name)
    if hasattr(data, "to_dicts"):
        data = data.to_dict(as_series=False)
    if isinstance(data, Sequence):
        keys = dict.fromkeys(key for record in data for key in record)
        data = {key: [record.get(key) for record in data] for key in keys}

    named_columns = list(data.items())
    columns = [column for _, column in named_columns]
    if all(isinstance(column, Mapping) for column in columns):
        labels = dict.fromkeys(label for column in columns for label in column)
        columns = [[column.get(label) for label in labels] for column in columns]
    are_lists = all(
        hasattr(column, "__len__") and not isinstance(column, str | bytes | Mapping)
        for column in columns
    )
    if not are_lists or len({len(column) for column in columns}) != 1:
        raise SensetagError("the columns of a table must be lists of one length")

    header = Row(0, [as_cell(name) for name, _ in named_columns])
    records = enumerate(zip(*columns, strict=True), 1)
    rows = (Row(number, list(map(as_cell, values))) for number, values in records)
    sample = list(islice(rows, SAMPLE_ROWS))
    return Table(source, distinct_names(header.cells), chain(sample, rows), sample, [header])


def distinct_names(headings: Sequence[str]) -> list[str]:
    """Return a name for each column. An empty or a repeated heading gets its column's number."""
    names: dict[str, None] = {}
    for number, heading in enumerate(headings, 1):
        name = " ".join(heading.split()) or f"column{number}"
        while name in names:
            name = f"{name}{number}"
        names[name] = None
    return list(names)


def listed(names: Sequence[str]) -> str:
    """Return the first few names, quoted, for a message."""
    return ", ".join(repr(name[:60]) for name in names[:20])


# From lines to rows


def split_table(
    lines: Iterable[str],
    source: str | Path,
    kind: TableKind = ANY_TABLE,
    sample_size: int = _SAMPLE_LINES,
) -> tuple[str, Iterator[Row]]:
    """Return the separator of some lines, and all their rows, the empty ones too."""
    lines = iter(lines)
    sample = list(islice(lines, sample_size))
    declared = _SEPARATOR_LINE.fullmatch(sample[0]) if sample else None
    if declared:
        rows = split_rows(chain([""], sample[1:], lines), declared[1], source)
        return declared[1], islice(rows, 1, None)
    separator = find_separator(sample, source, kind)
    if separator == " ":
        return separator, _spaced_rows(sample, lines, kind.min_columns)
    return separator, split_rows(chain(sample, lines), separator, source)


def find_separator(
    lines: Sequence[str], source: str | Path = "", kind: TableKind = ANY_TABLE
) -> str:
    """Return the tab, semicolon, comma, bar or space that splits the first lines of a table.

    >>> find_separator(["id;text", "1;Well, yes", "2;No, no"])
    ';'
    >>> find_separator(["Well, the soup was cold.", "No, it was not."]) == NO_SEPARATOR
    True
    """
    filled = [line for line in lines if line.strip()]
    suffix = ending_of(source)
    tab_share = share(filled, lambda line: line.count("\t") >= max(kind.min_columns - 1, 1))
    if tab_share == 1 or (tab_share and suffix in (".tsv", ".tab")):
        return "\t"

    text = "".join(filled)
    splits = {sign: _trial_split(filled, sign) for sign in "\t;,|" if sign in text}
    fits = {sign: _fit(rows) for sign, rows in splits.items() if _separates(rows, sign, kind)}
    # On a tie the sign of the first line wins, and then the rarer, since texts hold commas.
    best = max(fits, key=lambda sign: (fits[sign], sign in filled[0]), default=None)
    # Texts may hold tabs too, but then the first line has none and another sign splits every row.
    tabs_are_text = best is not None and fits[best] == 1 and "\t" not in filled[0]
    if tab_share >= 0.5 and not (tabs_are_text and (suffix == ".csv" or fits.get("\t") != 1)):
        return "\t"
    if not kind.allows_spaces:
        return best or NO_SEPARATOR
    is_wide_enough = best is not None and usual_width(splits[best]) >= kind.min_columns
    return best if best and fits[best] >= 0.5 and is_wide_enough else " "


def _trial_split(lines: Sequence[str], sign: str) -> list[list[str]]:
    """Return the rows that a sign would give, below any title. Cells keep their outer spaces."""
    rows = list(_csv().reader(lines, delimiter=sign))
    lone = [index for index, cells in enumerate(rows) if len(cells) == 1]
    is_title = lone == list(range(len(lone))) and len(lone) <= MAX_TITLE_ROWS
    return rows[len(lone) :] if is_title and len(rows) - len(lone) >= min(len(lone), 2) else rows


def _fit(rows: Sequence[list[str]]) -> float:
    """Return the share of rows that are as wide as one of the first, which may be the header."""
    widths = Counter(map(len, rows))
    first_widths = [len(cells) for cells in rows[: MAX_TITLE_ROWS + 1] if len(cells) > 1]
    return max((widths[width] for width in first_widths), default=0) / len(rows)


def _separates(rows: Sequence[list[str]], sign: str, kind: TableKind) -> bool:
    """Return whether a sign divides the cells of `rows`, and is not the punctuation of prose."""
    split = [cells for cells in rows if len(cells) > 1]
    if not split:
        return False
    # Programs put no space after a separator, and prose has none inside a number.
    tight = [cells for cells in split if any(map(_is_tight, cells, cells[1:]))]
    if 2 * len(tight) > len(rows) or (rows[0] in tight[:1] and all(map(is_name, rows[0]))):
        return True
    if sign == "|":
        return False
    if kind.min_columns > 1:
        return True
    # A table that was typed by hand has even rows, and a header or a column of codes or labels.
    if len(rows) < 2 or _fit(rows) < 1:
        return False
    columns = [[cell.strip() for cell in column] for column in zip(*rows, strict=True)]
    return all(map(is_name, rows[0])) or any(
        all(map(is_code, column)) or 2 * len(set(column)) <= len(column) for column in columns
    )


def _is_tight(before: str, after: str) -> bool:
    """Return whether the separator between two cells is neither spaced nor part of `1,000`."""
    if after.startswith((" ", '" ', "”")):
        return False
    return not (_THOUSANDS.match(after) and _NUMBER_IN_PROSE.search(before[-8:]))


def split_rows(lines: Iterable[str], separator: str, source: str | Path) -> Iterator[Row]:
    r"""Yield the rows of some lines. A quoted cell may hold separators and line breaks.

    >>> list(split_rows(['1,"Yes,', 'no"', '2,"A ""b"" c"'], ",", "text"))
    [Row(line=1, cells=['1', 'Yes,\nno']), Row(line=3, cells=['2', 'A "b" c'])]
    """
    if separator in ("\t", NO_SEPARATOR):
        yield from _loosely_quoted_rows(lines, separator)
        return
    reader = _strict_reader(lines, separator)
    line = 1
    try:
        for cells in reader:
            yield Row(line, list(map(str.strip, cells)))
            line = reader.line_num + 1
    except _csv().Error as error:
        problem = f"this is not valid CSV ({error}). Check its quotes, or put tabs between cells"
        raise InputError(source, line, problem) from error


def split_row(line: str, separator: str, is_quoted: bool = True) -> list[str]:
    """Return the cells of a row that has one line. Stray quotes are text, and never an error.

    >>> split_row('",",PUNCT,O', ",")
    [',', 'PUNCT', 'O']
    """
    if separator == "\t":
        cells = [cell.strip(" ") for cell in line.split("\t")]
    elif separator == " ":
        cells = _SPACES.split(line.strip(" \t"))
    elif separator == NO_SEPARATOR:
        cells = [line.strip()]
    else:
        cells = next(_csv().reader([line], delimiter=separator, skipinitialspace=True))
        return [cell.strip() for cell in cells] or [""]
    # The csv module would take the token `"`, unquoted, for the start of a long cell.
    if is_quoted and '"' in line:
        return [_unquoted(cell) for cell in cells]
    return cells


@cache
def _csv() -> Any:
    """Return a private instance of the csv module's parser, which reads cells of any length.

    `csv.field_size_limit` is shorter than a speech, and setting it would change the whole process.
    """
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    parser = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(MAX_LINE_CHARACTERS)
    return parser


def _strict_reader(lines: Iterable[str], separator: str) -> Any:
    ended_lines = (f"{line}\n" for line in lines)
    # No text holds a NUL, so it splits nothing.
    delimiter = separator or "\0"
    return _csv().reader(ended_lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _loosely_quoted_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Yield the rows of TSV or of a list, which often leave their quotes unescaped.

    So quotes join cells or lines only where that mends a row, or has mended an earlier one.
    """
    lines = iter(lines)
    number = 1
    width = 0 if separator else 1
    quotes_join = not separator
    # `lines` is replaced after each look ahead, so a `for` loop would not do.
    line = next(lines, None)
    while line is not None:
        cells = split_row(line, separator)
        line_count = 1
        if line.startswith('"') or '\t"' in line:
            joined, spanned, lines = _look_ahead(line, lines, separator)
            line_widths = {part.count("\t") + 1 for part in spanned if part}
            if width:
                is_mended = len(joined) == width and (quotes_join or line_widths != {width})
            else:
                is_mended = len(joined) > 1 and len(line_widths) > 1
            if is_mended:
                cells = joined
                line_count = len(spanned)
                quotes_join = True
                for _ in spanned[1:]:
                    next(lines)
        if not width and count_filled(cells) > 1:
            width = len(cells)
        yield Row(number, [cell.strip() for cell in cells])
        number += line_count
        line = next(lines, None)


def _look_ahead(
    line: str, following: Iterator[str], separator: str
) -> tuple[list[str], list[str], Iterator[str]]:
    """Parse the row that starts at `line` as strict CSV.

    Returns:
        Its cells, or none if it is not valid; the lines that it spans; and `following`, unread.
    """
    following, parsed, spanned = tee(following, 3)
    reader = _strict_reader(chain([line], parsed), separator)
    try:
        cells = next(reader)
    except _csv().Error:
        cells = []
    return cells, [line, *islice(spanned, reader.line_num - 1)], following


def _spaced_rows(sample: list[str], following: Iterator[str], min_columns: int) -> Iterator[Row]:
    """Yield rows split at spaces. Words beyond the table's width belong to the first cell."""
    lengths = Counter(len(line.split()) for line in sample if line.strip())
    # The shortest of the common lengths is that of a row whose first cell is one word.
    common = [length for length, count in lengths.items() if 5 * count > lengths.total()]
    width = min((length for length in common if length >= min_columns), default=min_columns)
    for number, line in enumerate(chain(sample, following), 1):
        words = split_row(line, " ")
        first_length = max(len(words) - width, 0) + 1
        yield Row(number, [" ".join(words[:first_length]), *words[first_length:]])


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or not cell[0] == cell[-1] == '"':
        return cell
    # R escapes a quote with a backslash, and others double it.
    inner = cell[1:-1]
    if '"' in inner.replace('\\"', "").replace('""', ""):
        return cell
    return inner.replace('""', '"').replace('\\"', '"').strip(" ")


# From rows to a table


def make_table(
    rows: Iterable[Row],
    source: str | Path,
    header: bool | None = None,
    kind: TableKind = ANY_TABLE,
    separator: str = NO_SEPARATOR,
    sample_size: int = SAMPLE_ROWS,
) -> Table:
    """Return the table in some rows, such as a sheet's, with its titles and header set apart."""
    rows = iter(rows)
    filled_rows, rows = tee(rows)
    sample = list(islice((row for row in filled_rows if any(row.cells)), sample_size))
    del filled_rows
    if not sample:
        return Table(str(source), [], iter(()), [])

    titles, headers = find_headings(sample[:_HEADER_SAMPLE_ROWS], source, header, kind)
    above = [*titles, *headers]
    last_line_above = above[-1].line if above else 0
    body_sample = [row for row in sample if row.line > last_line_above]
    if separator in ("\t", " ") and headers and _lacks_first_heading(headers[0].cells, body_sample):
        headers = [Row(row.line, ["", *row.cells]) for row in headers]
    headings = _join_headers(headers)
    if separator:
        is_whole = len(sample) < sample_size
        width = max(_count_columns(headings, body_sample, is_whole), kind.min_columns)
    else:
        width = max(kind.min_columns, *(len(row.cells) for row in sample))
    names = distinct_names(padded(headings, width))
    # Files that were joined end to end repeat their header.
    repeated = [without_bom(row.cells) for row in headers if width > 1]

    def body(rows: Iterable[Row]) -> Iterator[Row]:
        # A row that lacks cells may be a note below the table, unless a whole row follows it.
        broken = None
        for row in rows:
            line, cells = row
            if line <= last_line_above or not (kind.keeps_empty_rows or any(cells)):
                continue
            if repeated and without_bom(cells) in repeated:
                continue
            # Nearly every row is whole, and needs no more tests.
            if len(cells) == width > 1 and not broken:
                yield row
                continue
            if any(cells[width:]):
                raise _too_many_cells(source, row, width, separator)
            if kind.needs_separator and len(cells) == 1 and cells[0]:
                problem = f"this row has one cell, and the table has {width} columns"
                raise InputError(source, line, f"{problem}. Put a tab between its cells")
            if len(cells) >= width:
                if broken:
                    raise _too_few_cells(source, broken, width)
            elif not (broken or kind.has_word_records) and _has_misplaced_prose(cells, body_sample):
                broken = row
            yield Row(line, padded(cells, width))

    return Table(
        str(source), names, body(rows), list(body(body_sample)), headers, titles, separator
    )


def _count_columns(headings: list[str], body: Sequence[Row], is_whole: bool) -> int:
    """Return the number of columns, without the empty ones that a spreadsheet adds at the end.

    A row with more cells has a separator in an unquoted text. `is_whole` says that `body` has all
    the table's rows.
    """
    used = max((len(trimmed(row.cells)) for row in body), default=0)
    if headings:
        return max(min(used, len(headings)), len(trimmed(headings)))
    usual = usual_width([row.cells for row in body])
    return min(used, usual) if is_whole else usual


def _too_many_cells(source: str | Path, row: Row, width: int, separator: str) -> InputError:
    problem = f"this row has {len(trimmed(row.cells))} cells, and the table has {width} columns"
    sign = SEPARATOR_NAMES.get(separator, "separator")
    remedy = f"Put quotes around a text that holds a {sign}, or name every column in a header"
    return InputError(source, row.line, f"{problem}. {remedy}")


def _has_misplaced_prose(cells: list[str], sample: Sequence[Row]) -> bool:
    """Return whether a row ends in prose, where the longer rows have only names or codes."""
    if not cells or is_name(cells[-1]):
        return False
    index = len(cells) - 1
    column = [row.cells[index] for row in sample if len(row.cells) > len(cells)]
    return bool(column) and all(map(is_name, column))


def _too_few_cells(source: str | Path, row: Row, width: int) -> InputError:
    problem = f"this row has only {len(row.cells)} of the table's {width} cells"
    remedy = "Add the others, or put quotes around a text that runs over several lines"
    return InputError(source, row.line, f"{problem}. {remedy}")


def _lacks_first_heading(headings: list[str], body: Sequence[Row]) -> bool:
    """Return whether each row starts with a name of its own under no heading, as R writes it."""
    row_names = {row.cells[0] for row in body if len(row.cells) == len(headings) + 1}
    return len(row_names) == len(body) and any(row.cells[-1] for row in body)


def _join_headers(headers: Sequence[Row]) -> list[str]:
    """Return one heading for each column, from a header of any number of rows.

    A heading followed by empty cells names a group of columns, which the second row tells apart.
    """
    if not headers:
        return []
    if len(headers) == 1:
        return headers[0].cells
    width = max(len(trimmed(row.cells)) for row in headers)
    upper = padded(headers[0].cells, width)
    lower = padded(headers[1].cells, width)
    if not all(upper) and all(lower) and len(set(lower)) == width:
        return lower
    headings = []
    group = ""
    for index, heading in enumerate(upper):
        group = heading or group
        is_in_group = not heading or upper[index + 1 : index + 2] == [""]
        if is_in_group and lower[index]:
            heading = f"{group} - {lower[index]}" if group else lower[index]
        headings.append(heading)
    return headings
