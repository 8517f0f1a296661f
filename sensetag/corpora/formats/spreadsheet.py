"""Tables of texts in spreadsheets: which sheets, rows and columns of a workbook are read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from sensetag.core.errors import InputError, Option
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
from sensetag.corpora.source import Source
from sensetag.corpora.table_shape import is_name, name_key, share
from sensetag.corpora.tables import (
    SAMPLE_ROWS,
    Row,
    Table,
    listed,
    make_table,
)
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.workbooks import WORKBOOK_SUFFIXES, Sheet, is_workbook, read_sheets

# A sheet with one column and no more rows than this, beside a wider table, is a note on that table.
_MAX_NOTE_ROWS = 10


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
    suffixes = WORKBOOK_SUFFIXES

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened | None:
        if not (reading.format or is_workbook(source)):
            return None
        sheets = read_sheets(source)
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
