"""Reads the cells of workbooks: XLSX, ODS and, with the extra `documents`, XLS.

The XML of XLSX and ODS is read here. The libraries that read it fast do not tell hidden rows from
shown ones, and take memory for every cell up to the last that is filled.
"""

from __future__ import annotations

import datetime
import io
import logging
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sensetag.core.errors import InputError
from sensetag.corpora.source import Source, is_archive, parsing, read_checked
from sensetag.corpora.table_shape import MAX_TITLE_ROWS, Row, TableKind, as_cell, name_key

if TYPE_CHECKING:
    from zipfile import ZipFile

logger = logging.getLogger(__name__)

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

_MAX_COVER_ROWS = 20
_CHUNK_BYTES = 1 << 15
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Excel counts days from one of these.
_EPOCH_1900 = datetime.datetime(1899, 12, 30)
_EPOCH_1904 = datetime.datetime(1904, 1, 1)


@dataclass
class Sheet:
    """The filled cells of a sheet. Rows count from 1, and columns from 0.

    Attributes:
        cells: The text of each cell, by row and then by column.
        merged: From the row and column of a merged cell to its last row.
    """

    name: str
    is_hidden: bool = False
    cells: dict[int, dict[int, str]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)
    merged: dict[tuple[int, int], int] = field(default_factory=dict)

    def text(self) -> str:
        """Return all its cells, with spaces between them."""
        return " ".join(cell for row in self.cells.values() for cell in row.values())

    def used_columns(self) -> list[int]:
        """Return the columns that have a filled cell."""
        return sorted(set().union(*self.cells.values()))

    def rows(self, keeps_empty: bool = False) -> Iterator[Row]:
        """Yield the filled rows, or all up to the last, with a cell for each used column."""
        columns = self.used_columns()
        lines = range(1, max(self.cells, default=0) + 1) if keeps_empty else self.cells
        for line in lines:
            row = self.cells.get(line, {})
            yield Row(line, [row.get(column, "") for column in columns])

    def headings(self) -> list[str]:
        """Return the filled cells of the first row that is no title, which may be a header."""
        least_cells = min(len(self.used_columns()), 2)
        rows = islice(self.cells.values(), MAX_TITLE_ROWS + 1)
        return next((list(row.values()) for row in rows if len(row) >= least_cells), [])


def is_workbook(source: Source) -> bool:
    """Return whether the name and the first bytes of a file are a workbook's."""
    is_xls = source.suffix == ".xls" and source.head.startswith(_XLS_SIGNATURE)
    return is_xls or is_archive(source, WORKBOOK_SUFFIXES, b"xl/")


def shown_sheets(path: str | Path) -> list[Sheet]:
    """Return the sheets of a workbook that are neither hidden nor empty."""
    return [sheet for sheet in read_sheets(Source(path)) if sheet.cells and not sheet.is_hidden]


def sheet_rows(path: str | Path, kind: TableKind) -> Iterator[Row]:
    """Return the rows of the only shown sheet with enough columns, or else with a header of `kind`.

    Hidden rows are kept, since people filter a list while they work on it.

    Raises:
        InputError: If several sheets may be the one.
    """
    sheets = shown_sheets(path)
    wide = [sheet for sheet in sheets if len(sheet.used_columns()) >= kind.min_columns]
    candidates = wide or sheets or [Sheet("")]
    headed = [sheet for sheet in wide if _has_header(sheet, kind)]
    if headed:
        # A long sheet under other headings may be the data, and the headed one only an example.
        most_rows = max(_MAX_COVER_ROWS, *(len(sheet.cells) for sheet in headed))
        candidates = [sheet for sheet in wide if sheet in headed or len(sheet.cells) > most_rows]
    if len(candidates) > 1:
        names = ", ".join(repr(sheet.name) for sheet in candidates)
        remedy = "Put all the rows on one sheet and hide the others, or save that sheet as CSV"
        raise InputError(path, None, f"it is unclear which sheet to read: {names}. {remedy}")
    (sheet,) = candidates
    if len(sheets) > 1:
        logger.info("%s: only the sheet %r is read", path, sheet.name)
    return sheet.rows(kind.keeps_empty_rows)


def _has_header(sheet: Sheet, kind: TableKind) -> bool:
    """Return whether a sheet has rows below `kind.names`, or below other headings of its kind."""
    headings = sheet.headings()
    if not headings or len(sheet.cells) < 2:
        return False
    if kind.names and set(map(name_key, kind.names)) <= set(map(name_key, headings)):
        return True
    usual = list(filter(kind.is_looked_up, headings)) if kind.is_looked_up else []
    # One is not enough beside others, since a cover sheet may start with `Name` and `Ann Lee`.
    return len(usual) >= min(len(headings), 2)


def read_sheets(source: Source) -> list[Sheet]:
    """Return all the sheets of a workbook, the hidden ones too."""
    from zipfile import ZipFile

    with parsing(source, "a spreadsheet"):
        file = read_checked(source)
        if source.head.startswith(_XLS_SIGNATURE):
            return _read_xls(file.getvalue())
        with ZipFile(file) as archive:
            if "content.xml" in archive.namelist():
                return _read_ods(archive, source)
            return _read_xlsx(archive)


def _elements(archive: ZipFile, member: str, *names: str) -> Iterator[tuple[str, Any]]:
    """Yield the local name and the element for each of `names` in a member, and then free it."""
    return _parsed(_chunks(archive, member), names)


def _chunks(archive: ZipFile, member: str) -> Iterator[bytes]:
    with archive.open(member) as stream:
        yield from iter(lambda: stream.read(_CHUNK_BYTES), b"")


def _parsed(chunks: Iterable[bytes], names: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """Do as `_elements` does, for XML that comes in chunks."""
    from lxml import etree

    tags = [f"{{*}}{name}" for name in names]
    parser = etree.XMLPullParser(tag=tags, huge_tree=True, resolve_entities=False)
    for chunk in chain(chunks, [None]):
        # The parser may hold back its last elements until it is closed.
        if chunk is None:
            parser.close()
        else:
            parser.feed(chunk)
        for _, element in parser.read_events():
            yield element.tag.rpartition("}")[2], element
            element.clear()


# XLS


def _read_xls(data: bytes) -> list[Sheet]:
    import xlrd

    # xlrd would write its remarks on a file to standard output.
    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    epoch = _EPOCH_1904 if book.datemode else _EPOCH_1900

    def text_of(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return _day_number_text(cell.value, epoch)
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return str(bool(cell.value))
        return "" if cell.ctype == xlrd.XL_CELL_ERROR else as_cell(cell.value).strip()

    sheets = []
    for content in book.sheets():
        sheet = Sheet(content.name, is_hidden=content.visibility != 0)
        for line, cells in enumerate(content.get_rows(), 1):
            row = {column: text for column, text in enumerate(map(text_of, cells)) if text}
            if row:
                sheet.cells[line] = row
        sheet.hidden_rows = {index + 1 for index, row in content.rowinfo_map.items() if row.hidden}
        for index, column in content.colinfo_map.items():
            if column.hidden:
                sheet.hidden_columns.append(range(index, index + 1))
        for first_row, stop_row, first_column, _ in content.merged_cells:
            sheet.merged[first_row + 1, first_column] = stop_row
        sheets.append(sheet)
    return sheets


# XLSX (ECMA-376, part 1, section 18)

_TRUE = ("1", "true")
_REFERENCE = re.compile(r"\$?([A-Z]+)\$?(\d+)")
# A cell as nearly all are written: with no formula, and a value in ASCII with nothing escaped.
# One that the next cell needs, to know its own column, is not matched.
_PLAIN_CELL = r"""(?x) <c\ r="([A-Z]+)(\d+)" (?:\ s="(\d+)")? (?:\ t="(\w+)")? >
    (?: <v> | <is><t> ) ([^<&_\r\x80-\xff]*) (?: </v> | </t></is> ) </c> (?= <c\ r= | </row> )"""
_ESCAPED_CHARACTER = re.compile(r"_x([0-9A-Fa-f]{4})_")
_BUILT_IN_DATE_FORMATS = {*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59)}
# What is quoted, escaped, or in brackets as a colour is, formats no date.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General', re.IGNORECASE)


class _Workbook(NamedTuple):
    """What the cells of all sheets refer to."""

    strings: list[str]
    date_styles: set[str]
    # The day that has the number 0.
    epoch: datetime.datetime


def _read_xlsx(archive: ZipFile) -> list[Sheet]:
    members = {name.lower(): name for name in archive.namelist()}
    by_id = {}
    by_type = {}
    for _, link in _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship"):
        path = posixpath.normpath(posixpath.join("/xl", link.get("Target"))).lstrip("/")
        by_id[link.get("Id")] = members.get(path.lower(), path)
        if path.lower() in members:
            by_type[posixpath.basename(link.get("Type"))] = members[path.lower()]

    epoch = _EPOCH_1900
    sheets = {}
    for name, element in _elements(archive, "xl/workbook.xml", "workbookPr", "sheet"):
        if name == "sheet":
            link_id = next(value for key, value in element.items() if key.endswith("}id"))
            is_hidden = element.get("state", "visible") != "visible"
            sheets[by_id[link_id]] = Sheet(element.get("name"), is_hidden)
        elif element.get("date1904") in _TRUE:
            epoch = _EPOCH_1904

    strings = []
    if "sharedStrings" in by_type:
        strings = [
            _rich_text(item) for _, item in _elements(archive, by_type["sharedStrings"], "si")
        ]
    date_styles = _date_styles(archive, by_type["styles"]) if "styles" in by_type else set()
    for member, sheet in sheets.items():
        _fill_xlsx_sheet(sheet, archive, member, _Workbook(strings, date_styles, epoch))
    return list(sheets.values())


def _rich_text(element: Any) -> str:
    """Return the text of a string's runs, without the phonetic guides."""
    # Most strings are one `<t>`, and only that element holds any text.
    text: str = (element[0].text or "") if len(element) == 1 else ""
    if not text or text.isspace():
        parts = [*element.iterfind("{*}t"), *element.iterfind("{*}r/{*}t")]
        text = "".join(part.text or "" for part in parts)
    if "_x" in text:
        text = as_cell(_ESCAPED_CHARACTER.sub(lambda code: chr(int(code[1], 16)), text))
    return text.strip()


def _date_styles(archive: ZipFile, member: str) -> set[str]:
    """Return the numbers of the cell styles that show a number as a date or a time."""
    date_formats = set(_BUILT_IN_DATE_FORMATS)
    styles = set()
    for name, element in _elements(archive, member, "numFmt", "cellXfs"):
        if name == "cellXfs":
            formats = enumerate(int(style.get("numFmtId", 0)) for style in element)
            styles = {str(index) for index, number in formats if number in date_formats}
        elif re.search("[dmyhs]", _LITERAL.sub("", element.get("formatCode", "")).lower()):
            date_formats.add(int(element.get("numFmtId")))
    return styles


def _fill_xlsx_sheet(sheet: Sheet, archive: ZipFile, member: str, book: _Workbook) -> None:
    line = 0
    chunks = (_take_plain_cells(chunk, sheet, book) for chunk in _chunks(archive, member))
    for name, element in _parsed(chunks, ("col", "row", "mergeCell")):
        is_hidden = element.get("hidden") in _TRUE
        if name == "col" and is_hidden:
            sheet.hidden_columns.append(range(int(element.get("min")) - 1, int(element.get("max"))))
        elif name == "mergeCell":
            corners = _REFERENCE.findall(element.get("ref"))
            letters, top = corners[0]
            _, bottom = corners[-1]
            sheet.merged[int(top), _column_number(letters)] = int(bottom)
        elif name == "row":
            line = int(element.get("r", line + 1))
            row = _xlsx_row(element, book)
            if row:
                sheet.cells.setdefault(line, {}).update(row)
            if is_hidden and line in sheet.cells:
                sheet.hidden_rows.add(line)
    sheet.cells = dict(sorted(sheet.cells.items()))


def _take_plain_cells(xml: bytes, sheet: Sheet, book: _Workbook) -> bytes:
    """Put the plain cells in a stretch of XML into `sheet`, and return the rest for the parser.

    The parser gives the same cells, but takes nearly twice as long.
    """
    # Latin-1 maps each byte to a character and back. The five groups follow each unmatched part.
    parts = re.split(_PLAIN_CELL, xml.decode("latin-1"))
    groups = (parts[number::6] for number in range(1, 6))
    last_line = None
    for letters, line, style, kind, value in zip(*groups, strict=True):
        text = _value_text(value, kind, style, book)
        if text:
            if line != last_line:
                last_line = line
                row = sheet.cells.setdefault(int(line), {})
            row[_column_number(letters)] = text
    return "".join(parts[::6]).encode("latin-1")


def _xlsx_row(element: Any, book: _Workbook) -> dict[int, str]:
    """Return the filled cells of a row by their columns."""
    row = {}
    column = -1
    for cell in element:
        reference = cell.get("r")
        column = _column_number(reference.rstrip("0123456789")) if reference else column + 1
        text = _xlsx_cell(cell, book) if len(cell) else ""
        if text:
            row[column] = text
    return row


@cache
def _column_number(letters: str) -> int:
    """Return 0 for column A, and 26 for column AA."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _xlsx_cell(cell: Any, book: _Workbook) -> str:
    kind = cell.get("t")
    # The value comes after any formula.
    content = cell[-1]
    if kind == "inlineStr":
        return _rich_text(content)
    value = content.text if content.tag.endswith("}v") else cell.findtext("{*}v")
    return _value_text(value, kind, cell.get("s"), book)


def _value_text(value: str | None, kind: str | None, style: str | None, book: _Workbook) -> str:
    """Return the text of a cell's value. `kind` and `style` are its attributes `t` and `s`."""
    if not value or kind == "e":
        return ""
    if kind == "s":
        return book.strings[int(value)]
    if kind == "b":
        return str(value in _TRUE)
    if kind not in (None, "n"):
        return value.strip()
    if style in book.date_styles:
        return _day_number_text(float(value), book.epoch)
    return value if value.isdecimal() else as_cell(float(value))


def _day_number_text(number: float, epoch: datetime.datetime) -> str:
    """Return the date or the time of day that Excel stores as a number of days."""
    # The last day that a date can have is in the year 9999.
    if not 0 <= number < 2_950_000:
        return as_cell(number)
    moment = epoch + datetime.timedelta(seconds=round(number * 24 * 60 * 60))
    return str(moment.time()) if number < 1 else _date_text(moment)


def _date_text(moment: datetime.datetime) -> str:
    return str(moment).removesuffix(" 00:00:00")


# ODS (OpenDocument 1.3, part 3, section 9)

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_ODS_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
# What a cell costs besides its text, in bytes, when the size of repeated cells is judged.
_CELL_SIZE = 50


def _read_ods(archive: ZipFile, source: Source) -> list[Sheet]:
    names = ("table-properties", "table-column", "table-row", "table")
    hidden_styles = set()
    sheets = []
    sheet = Sheet("")
    line = 1
    column = 0
    size = 0
    for name, element in _elements(archive, "content.xml", *names):
        is_hidden = element.get(f"{_TABLE}visibility", "visible") != "visible"
        if name == "table-properties":
            if element.get(f"{_TABLE}display") == "false":
                hidden_styles.add(element.getparent().get(f"{_STYLE}name"))
        elif name == "table-column":
            count = int(element.get(f"{_TABLE}number-columns-repeated", 1))
            if is_hidden:
                sheet.hidden_columns.append(range(column, column + count))
            column += count
        elif name == "table-row":
            count = int(element.get(f"{_TABLE}number-rows-repeated", 1))
            row = _ods_row(element, line, sheet)
            if row:
                size += count * sum(len(cell) + _CELL_SIZE for cell in row.values())
                source.check_size(size)
                sheet.cells |= dict.fromkeys(range(line, line + count), row)
                if is_hidden:
                    sheet.hidden_rows.update(range(line, line + count))
            line += count
        else:
            sheet.name = element.get(f"{_TABLE}name", "")
            sheet.is_hidden = element.get(f"{_TABLE}style-name") in hidden_styles
            sheets.append(sheet)
            sheet = Sheet("")
            line = 1
            column = 0
    return sheets


def _ods_row(element: Any, line: int, sheet: Sheet) -> dict[int, str]:
    """Return the filled cells of a row, and add its merged cells to `sheet`."""
    row: dict[int, str] = {}
    column = 0
    for cell in element:
        # No sheet has more columns.
        count = min(int(cell.get(f"{_TABLE}number-columns-repeated", 1)), 16_384)
        text = _ods_cell(cell) if cell.tag == f"{_TABLE}table-cell" else ""
        if text:
            row |= dict.fromkeys(range(column, column + count), text)
            spanned = int(cell.get(f"{_TABLE}number-rows-spanned", 1))
            if spanned > 1:
                sheet.merged[line, column] = line + spanned - 1
        column += count
    return row


def _ods_cell(cell: Any) -> str:
    kind = cell.get(f"{_OFFICE}value-type")
    if kind in ("float", "percentage", "currency"):
        return as_cell(float(cell.get(f"{_OFFICE}value")))
    if kind == "date":
        return _date_text(datetime.datetime.fromisoformat(cell.get(f"{_OFFICE}date-value")))
    if kind == "boolean":
        return str(cell.get(f"{_OFFICE}boolean-value") == "true")
    # A comment on the cell is a child too, but no paragraph.
    paragraphs = (_ods_text(child) for child in cell if child.tag == f"{_TEXT}p")
    return "\n".join(paragraphs).strip() or cell.get(f"{_OFFICE}string-value", "").strip()


def _ods_text(element: Any) -> str:
    parts = [element.text or ""]
    for child in element:
        if child.tag in _ODS_SPACES:
            parts.append(_ODS_SPACES[child.tag] * min(int(child.get(f"{_TEXT}c", 1)), 1000))
        else:
            parts.append(_ods_text(child))
        parts.append(child.tail or "")
    return "".join(parts)
