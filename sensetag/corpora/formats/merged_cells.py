"""Gives the value of a spreadsheet's merged cell to every row that it spans."""

from __future__ import annotations

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sensetag.corpora.document import Document
from sensetag.corpora.formats.rows import Sheet

# From a merged cell's first line and its column, counted from 0, to its last line.
Merged = dict[tuple[int, int], int]

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def merged_in_excel(sheet: Any) -> Merged:
    return {(top + 1, left): bottom + 1 for (top, left), (bottom, _) in sheet.merged_cell_ranges}


def merged_in_ods(file: io.BytesIO) -> dict[str, Merged]:
    """For each sheet's name. Calamine does not report them in this format."""
    import zipfile

    from lxml import etree

    merged, lines = defaultdict[str, Merged](dict), defaultdict[str, int](lambda: 1)
    with zipfile.ZipFile(file) as archive, archive.open("content.xml") as content:
        for _, row in etree.iterparse(content, tag=f"{_TABLE}table-row", huge_tree=True):
            sheet, column = next(row.iterancestors(f"{_TABLE}table")).get(f"{_TABLE}name"), 0
            for cell in row:
                if rows := int(cell.get(f"{_TABLE}number-rows-spanned", 0)):
                    merged[sheet][lines[sheet], column] = lines[sheet] + rows - 1
                column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            lines[sheet] += int(row.get(f"{_TABLE}number-rows-repeated", 1))
            row.clear()
    return merged


def filled_down(table: Sheet, merged: Merged, first_column: int) -> Iterator[Document]:
    """Only metadata is filled in, since a merged text must count once."""
    above: dict[str, tuple[str, int]] = {}
    for document in filter(None, table.documents):
        cells = dict(document.metadata)
        for column, name in enumerate(table.names, first_column):
            if cells.get(name):
                above[name] = cells[name], merged.get((document.line, column), 0)
            elif name in above and document.line <= above[name][1]:
                cells[name] = above[name][0]
        yield replace(document, metadata=cells)
