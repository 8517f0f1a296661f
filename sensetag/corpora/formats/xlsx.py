"""Tables of texts in spreadsheets (extra `documents`)."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from sensetag.core.errors import SensetagError
from sensetag.corpora.document import Document
from sensetag.corpora.formats.archives import is_archive, parsing, read_checked
from sensetag.corpora.formats.base import Opened
from sensetag.corpora.formats.headings import UnclearColumn
from sensetag.corpora.formats.merged_cells import (
    Merged,
    filled_down,
    merged_in_excel,
    merged_in_ods,
)
from sensetag.corpora.formats.rows import Sheet, Table, as_blocks, read_rows
from sensetag.corpora.source import Source
from sensetag.corpora.tables import Row
from sensetag.corpora.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from sensetag.corpora.reading import Reading

logger = logging.getLogger(__name__)


class Xlsx(Table):
    name, title = "xlsx", "a spreadsheet"
    suffixes = (".xlsx", ".xlsm", ".xls", ".ods")

    @classmethod
    def open(cls, source: Source, reading: Reading, tokeniser: Tokeniser) -> Opened | None:
        is_xls = source.suffix == ".xls" and source.head.startswith(b"\xd0\xcf\x11\xe0")
        if not (reading.format or is_xls or is_archive(source, cls.suffixes, b"xl/")):
            return None
        with parsing(source, cls.title):
            sheets, merged = _shown_sheets(source)
        tables = _tables(source, sheets, merged, reading.text_column)
        first = next(iter(tables.values()), Sheet(iter(())))
        if len(tables) < 2:
            return cls(first.detail), as_blocks(source, first.documents)
        parts = (_of_sheet(name, each.documents) for name, each in tables.items())
        return cls(f"{first.detail} of {len(tables)} sheets"), as_blocks(source, chain(*parts))


def _shown_sheets(source: Source) -> tuple[list[Any], dict[str, Merged]]:
    from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(file := read_checked(source))
    names = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    try:
        sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
    except MergedCellsNotSupported:
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
        return sheets, merged_in_ods(file)
    return sheets, {sheet.name: merged_in_excel(sheet) for sheet in sheets}


def _tables(
    source: Source, sheets: list[Any], merged: dict[str, Merged], wanted: str | None
) -> dict[str, Sheet]:
    """The sheets with the longest one's column of text. Others hold notes or sums."""
    sheets, tables = [sheet for sheet in sheets if sheet.height], {}
    if sheets and not wanted:
        longest = max(sheets, key=lambda sheet: sheet.height)
        wanted = read_rows(source, _rows(longest), None).column
    for sheet in sheets:
        try:
            table = read_rows(source, _rows(sheet), wanted)
            documents = filled_down(table, merged[sheet.name], sheet.start[1])
            tables[sheet.name] = table._replace(documents=documents)
        except UnclearColumn as error:
            if sheet is sheets[-1] and not tables:
                raise
            reason = SensetagError(*error.problem).for_command_line
            logger.info("%s: the sheet %r is left out: %s", source.name, sheet.name, reason)
    return tables


def _rows(sheet: Any) -> Iterator[Row]:
    for line, cells in enumerate(sheet.iter_rows(), 1):
        yield Row(line, list(map(_as_typed, cells)))


def _as_typed(cell: object) -> str:
    """A spreadsheet keeps every number as a float."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()


def _of_sheet(sheet: str, documents: Iterator[Document | None]) -> Iterator[Document]:
    for each in filter(None, documents):
        yield replace(each, name=f"{sheet} {each.name}", metadata={"sheet": sheet, **each.metadata})
