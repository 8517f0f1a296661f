"""Tables of texts in spreadsheets: XLSX, ODS and, with the extra `documents`, XLS.

The XML of XLSX and ODS is read here. The libraries that read it fast do not tell hidden rows from
shown ones, and take memory for every cell up to the last that is filled.
"""

from __future__ import annotations

import datetime
import io
import logging
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from sensetag.core.errors import InputError, Option
from sensetag.core.files import ending_of
from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import Opened, ReadOptions
from sensetag.corpora.formats.delimited import (
    RowFormat,
    choose_text_column,
    describe_choice,
    row_blocks,
    table_documents,
    text_table_kind,
)
from sensetag.corpora.source import Source, is_archive, parsing, read_checked
from sensetag.corpora.table_shape import MAX_TITLE_ROWS, is_name, name_key, share
from sensetag.corpora.tables import (
    ANY_TABLE,
    SAMPLE_ROWS,
    Row,
    Table,
    TableKind,
    as_cell,
    listed,
    make_table,
    read_table,
)
from sensetag.corpora.text.tokeniser import Tokeniser

logger = logging.getLogger(__name__)

# A sheet with one column and no more rows than this, beside a wider table, is a note on that table.
_MAX_NOTE_ROWS = 10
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
        return sorted({column for row in self.cells.values() for column in row})

    def rows(self) -> Iterator[Row]:
        """Yield the rows that are not empty, with a cell for each of the used columns."""
        columns = self.used_columns()
        for line, row in self.cells.items():
            yield Row(line, [row.get(column, "") for column in columns])

    def first_cell_keys(self) -> set[str]:
        """Return the cells of the rows that may be a header, spelt as names are compared."""
        rows = islice(self.cells.values(), MAX_TITLE_ROWS + 1)
        return {name_key(cell) for row in rows for cell in row.values()}


class _SheetTable(NamedTuple):
    """A sheet as a table, with the index of its column of texts."""

    sheet: Sheet
    table: Table
    text_column: int

    @property
    def heading(self) -> str:
        return self.table.names[self.text_column]


class Spreadsheet(RowFormat):
    name = "xlsx"
    title = "a spreadsheet"
    suffixes = (".xlsx", ".xlsm", ".xls", ".ods")

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened | None:
        if not (reading.format or _is_workbook(source)):
            return None
        sheets = _read_sheets(source)
        shown = [_without_hidden(sheet, source) for sheet in sheets]
        shown = [sheet for sheet in shown if sheet.cells]
        if not shown and any(sheet.cells for sheet in sheets):
            raise InputError(source.name, None, "all its cells are hidden. Show them, and save it")

        tables = _choose_sheets(source, shown, reading)
        for sheet in shown:
            if not any(sheet is chosen.sheet for chosen in tables):
                source.omissions.add(f"the sheet {sheet.name!r}", sheet.text())
        if not tables:
            return cls(), row_blocks(source, (), reading)
        detail = describe_choice(tables[0].table, tables[0].text_column)
        if len(shown) > 1:
            detail += f" of {listed([chosen.sheet.name for chosen in tables])}"
        documents = (_sheet_documents(source, chosen, len(tables) > 1) for chosen in tables)
        return cls(detail), row_blocks(source, chain.from_iterable(documents), reading)


def read_table_or_sheet(
    path: str | Path,
    encoding: str = "utf-8",
    header: bool | None = None,
    kind: TableKind = ANY_TABLE,
) -> Table:
    """Return what `read_table` does, or of a workbook the first shown sheet that has `kind.names`.

    Hidden rows are kept, since people filter a list while they work on it.
    """
    if ending_of(path) not in Spreadsheet.suffixes:
        return read_table(path, encoding, header, kind)
    sheets = [sheet for sheet in _read_sheets(Source(path)) if sheet.cells and not sheet.is_hidden]
    wanted = {name_key(name) for name in kind.names}
    named = [sheet for sheet in sheets if wanted <= sheet.first_cell_keys()]
    sheet = next(iter(named or sheets), Sheet(""))
    if len(sheets) > 1:
        logger.info("%s: only the sheet %r is read", path, sheet.name)
    table = make_table(sheet.rows(), path, header, kind)
    table.log_headings()
    return table


def _is_workbook(source: Source) -> bool:
    is_xls = source.suffix == ".xls" and source.head.startswith(_XLS_SIGNATURE)
    return is_xls or is_archive(source, Spreadsheet.suffixes, b"xl/")


def _without_hidden(sheet: Sheet, source: Source) -> Sheet:
    """Return a sheet with only the cells that it shows, and account for the others."""
    if sheet.is_hidden:
        source.omissions.add("hidden sheets", sheet.text())
        return Sheet(sheet.name)
    if not sheet.hidden_rows and not sheet.hidden_columns:
        return sheet
    used = sheet.used_columns()
    hidden = {column for column in used if any(column in run for run in sheet.hidden_columns)}
    shown = {}
    for line, row in sheet.cells.items():
        if line in sheet.hidden_rows:
            source.omissions.add("hidden rows", " ".join(row.values()))
            continue
        source.omissions.add(
            "hidden columns", " ".join(row[index] for index in hidden & row.keys())
        )
        if row.keys() - hidden:
            shown[line] = {index: cell for index, cell in row.items() if index not in hidden}
    # A merged cell shows in its other rows even if its first is hidden.
    merged = dict(sheet.merged)
    for (top, column), bottom in sheet.merged.items():
        if top in sheet.hidden_rows and column in sheet.cells.get(top, ()) and column not in hidden:
            new_top = next((line for line in range(top, bottom + 1) if line in shown), None)
            if new_top:
                shown[new_top][column] = sheet.cells[top][column]
                merged[new_top, column] = bottom
    return Sheet(sheet.name, cells=shown, merged=merged)


def _choose_sheets(source: Source, sheets: list[Sheet], reading: ReadOptions) -> list[_SheetTable]:
    """Return the sheets that hold the texts. Others hold notes, sums or a codebook.

    Raises:
        InputError: If no sheet has a plain column of texts, or several differ in it.
    """
    if not reading.text_column:
        sheets = [sheet for sheet in sheets if _holds_prose(sheet)] or sheets
        if any(len(sheet.used_columns()) > 1 for sheet in sheets):
            sheets = [sheet for sheet in sheets if not _is_note(sheet)]
    tables = []
    faults = []
    for sheet in sheets:
        try:
            table = make_table(sheet.rows(), source.name, reading.header, text_table_kind(reading))
            if table.sample:
                tables.append(_SheetTable(sheet, table, choose_text_column(table, reading)))
        except InputError as error:
            where = f"in the sheet {sheet.name!r}, " if len(sheets) > 1 else ""
            faults.append(InputError(source.name, error.line, where, *error.problem))

    if reading.text_column and tables:
        return tables
    plain = [chosen for chosen in tables if name_key(chosen.heading) == "text"]
    if plain:
        return plain
    if faults:
        raise faults[0]
    if len({name_key(chosen.heading) for chosen in tables}) > 1:
        choices = ", ".join(f"{each.heading!r} in {each.sheet.name!r}" for each in tables[:20])
        problem = "it is not plain which sheet holds the texts. Give "
        raise InputError(source.name, None, problem, Option("text_column"), f" one of {choices}")
    return tables


def _holds_prose(sheet: Sheet) -> bool:
    """Return whether a good part of some column is running text."""
    columns: dict[int, list[str]] = {}
    for row in islice(sheet.cells.values(), SAMPLE_ROWS):
        for index, cell in row.items():
            columns.setdefault(index, []).append(cell)
    return any(share(cells, is_name) <= 0.8 for cells in columns.values())


def _is_note(sheet: Sheet) -> bool:
    return len(sheet.cells) <= _MAX_NOTE_ROWS and len(sheet.used_columns()) == 1


def _sheet_documents(source: Source, chosen: _SheetTable, names_sheet: bool) -> Iterator[Document]:
    """Yield the documents of a sheet. With `names_sheet`, their names and metadata tell it."""
    table = replace(chosen.table, rows=_filled_down(chosen))
    name = chosen.sheet.name
    for document in table_documents(source, table, chosen.text_column):
        if names_sheet:
            metadata = {"sheet": name, **document.metadata}
            document = replace(document, name=f"{name} {document.name}", metadata=metadata)
        yield document


def _filled_down(chosen: _SheetTable) -> Iterator[Row]:
    """Yield the rows with each merged cell in all that it spans. A merged text counts once."""
    merged = chosen.sheet.merged
    columns = chosen.sheet.used_columns()
    merged_columns = {column for _, column in merged}
    indices = [
        index
        for index, column in enumerate(columns)
        if column in merged_columns and index != chosen.text_column
    ]
    values = dict.fromkeys(indices, "")
    last_lines = dict.fromkeys(indices, 0)
    for row in chosen.table.rows:
        for index in indices:
            if row.cells[index]:
                values[index] = row.cells[index]
                last_lines[index] = merged.get((row.line, columns[index]), 0)
            elif row.line <= last_lines[index]:
                row.cells[index] = values[index]
        yield row


def _read_sheets(source: Source) -> list[Sheet]:
    with parsing(source, Spreadsheet.title):
        file = read_checked(source)
        if source.head.startswith(_XLS_SIGNATURE):
            return _read_xls(file.getvalue())
        with zipfile.ZipFile(file) as archive:
            if "content.xml" in archive.namelist():
                return _read_ods(archive, source)
            return _read_xlsx(archive)


def _elements(archive: zipfile.ZipFile, member: str, *names: str) -> Iterator[tuple[str, Any]]:
    """Yield the local name and the element for each of `names` in some XML, and then free it."""
    from lxml import etree

    tags = [f"{{*}}{name}" for name in names]
    with archive.open(member) as stream:
        for _, element in etree.iterparse(stream, tag=tags, huge_tree=True, resolve_entities=False):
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


def _read_xlsx(archive: zipfile.ZipFile) -> list[Sheet]:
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
    parts = []
    for child in element:
        if child.tag.endswith("}t"):
            parts.append(child.text or "")
        elif child.tag.endswith("}r"):
            parts.append(child.findtext("{*}t", ""))
    text = "".join(parts)
    if "_x" in text:
        text = _ESCAPED_CHARACTER.sub(lambda code: chr(int(code[1], 16)), text)
    return as_cell(text).strip()


def _date_styles(archive: zipfile.ZipFile, member: str) -> set[str]:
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


def _fill_xlsx_sheet(sheet: Sheet, archive: zipfile.ZipFile, member: str, book: _Workbook) -> None:
    line = 0
    for name, element in _elements(archive, member, "col", "row", "mergeCell"):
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
                sheet.cells[line] = row
                if is_hidden:
                    sheet.hidden_rows.add(line)


def _xlsx_row(element: Any, book: _Workbook) -> dict[int, str]:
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
    value: str = content.text if content.tag.endswith("}v") else cell.findtext("{*}v")
    if not value or kind == "e":
        return ""
    if kind == "s":
        return book.strings[int(value)]
    if kind == "b":
        return str(value in _TRUE)
    if kind not in (None, "n"):
        return value.strip()
    if book.date_styles and cell.get("s") in book.date_styles:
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


def _read_ods(archive: zipfile.ZipFile, source: Source) -> list[Sheet]:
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
