"""Tables of texts in CSV and TSV."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from sensetag.core.errors import InputError
from sensetag.corpora.formats.base import Opened
from sensetag.corpora.formats.headings import mean_words
from sensetag.corpora.formats.rows import Table, as_blocks, read_rows
from sensetag.corpora.source import Source
from sensetag.corpora.tables import split_table
from sensetag.corpora.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from sensetag.corpora.reading import Reading


class Delimited(Table):
    name, title = "table", "a table"
    suffixes = (".csv", ".tsv", ".tab")

    @classmethod
    def open(cls, source: Source, reading: Reading, tokeniser: Tokeniser) -> Opened | None:
        is_named = reading.format or source.suffix in cls.suffixes
        if not (is_named or _is_table(source, reading.text_column)):
            return None
        separator, rows = split_table(source.lines(), source.name)
        sheet = read_rows(source, rows, reading.text_column, separator or ",")
        return cls(sheet.detail), as_blocks(source, sheet.documents)


def _is_table(source: Source, wanted: str | None) -> bool:
    """Whether a file is a table although its name does not say so."""
    separator, found = split_table(source.sample, source.name)
    rows = []
    # The sample may end inside a cell.
    with suppress(InputError):
        for row in islice(found, 100):
            rows += [row.cells] * any(row.cells)
    if not rows:
        return False
    if wanted and wanted.lower() in map(str.lower, rows[0]):
        return True
    width, count = Counter(map(len, rows)).most_common(1)[0]
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    if count < max(2, 0.9 * len(rows)) or sum(map(any, columns)) < 2:
        return False
    if separator == "\t":
        return bool(wanted) or any(mean_words(column) >= 2 for column in columns)
    # Prose has commas too, but no row of bare names above it.
    has_names = all(len(cell.split()) < 3 and cell[-1:] not in (".", "!", "?") for cell in rows[0])
    is_tight = f"{separator} " not in next(filter(str.strip, source.sample))
    return has_names and is_tight and any(mean_words(column[1:]) >= 2 for column in columns)
