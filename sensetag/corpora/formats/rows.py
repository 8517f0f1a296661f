"""What tables of texts share: each row is a document, and its other cells are metadata."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeVar

from sensetag.core import files
from sensetag.core.errors import InputError
from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import FIELDS, Block, Format
from sensetag.corpora.formats.headings import (
    Record,
    choose_column,
    count_title_rows,
    distinct_names,
    find_header,
)
from sensetag.corpora.source import Source
from sensetag.corpora.tables import Row, trimmed

logger = logging.getLogger(__name__)

_SAMPLE_ROWS = 500
# Common in scraped reviews. It becomes a padded bare return, which moves no offset or line number.
_BREAK_TAG = re.compile(r"<(?:br|BR) ?/?>")
# A header with all the names of one of these is that of our own results.
_RESULTS = (
    {"document", "supersense"},
    {"words", "noun.act"},
    {"supersense", "per_thousand"},
    {"supersense", "log_ratio"},
    {"documents", "words"},
)

Item = TypeVar("Item")


class Sheet(NamedTuple):
    """The documents of one table. None among them stands for a pause in a pipe."""

    documents: Iterator[Document | None]
    column: str = ""
    # Where the text is, in words.
    detail: str = "with no rows"
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Table(Format):
    """`detail` says where the text is."""

    detail: str = ""

    def describe(self) -> str:
        return f"{self.title}, {self.detail}" if self.detail else self.title

    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        return list(block.rows)


def read_rows(
    source: Source, rows: Iterable[Row], wanted: str | None, separator: str = ""
) -> Sheet:
    """`wanted` is --text-column. `separator` is what split the rows, if they were lines."""
    filled = with_pauses(source, rows, lambda row: any(row.cells))
    sample, filled = take_sample(filled, lambda rows: len(rows) > 1)
    if not sample:
        return Sheet(iter(()))
    # Files that were joined end to end repeat their header.
    sample = sample[:1] + [row for row in sample[1:] if _bare(row) != _bare(sample[0])]
    header = find_header([row.cells for row in sample], wanted)
    skipped = count_title_rows([row.cells for row in sample]) if header is None else header + 1
    # Below its header, Qualtrics has a row of questions and one of identifiers.
    if any(row.cells[0].startswith('{"ImportId"') for row in sample[skipped + 1 : skipped + 2]):
        skipped += 2
    names, width = _columns(sample[skipped:], None if header is None else sample[header], separator)
    if not wanted and any(each <= {*names} for each in _RESULTS):
        problem = "this is a table of sensetag's own results. Move it away from the texts"
        raise InputError(source.name, None, problem)

    def record(row: Row) -> Record:
        cells = trimmed(row.cells)
        if width == 1:
            cells = [f"{separator} ".join(cells)]
        if len(cells) > width and separator:
            raise InputError(
                source.name,
                row.line,
                f"this row has {len(cells)} cells, and the table has {width} columns. Put its "
                "text in quotes, or give `--from text` for running text",
            )
        keys = names if len(cells) <= len(names) else distinct_names([*names, *[""] * len(cells)])
        return dict(zip(keys, cells + [""] * (len(names) - len(cells)), strict=False))

    column = choose_column(source, names, [record(row) for row in sample[skipped:]], wanted)
    above = sample[skipped - 1].line if skipped else 0
    again = None if header is None or width == 1 else _bare(sample[header])
    body = (row for row in filled if not row or (row.line > above and _bare(row) != again))
    records = (row and (row.line, record(row)) for row in body)
    note = " (no header)" * (header is None)
    note += f" (line {sample[0].line} starts a title)" * bool(skipped if header is None else header)
    detail = f"text in the column {column!r}{note}"
    return Sheet(as_documents(source, records, column), column, detail, names)


def _bare(row: Row) -> list[str]:
    """A byte order mark within a file also hides the quotes of the cell after it."""
    return [row.cells[0].strip('\ufeff"'), *row.cells[1:]]


def _columns(body: Sequence[Row], header: Row | None, separator: str) -> tuple[list[str], int]:
    """The names of the columns that are in use, and how many cells a row may have."""
    widths = {len(row.cells) for row in body}
    used = max((len(trimmed(row.cells)) for row in body), default=0)
    if header:
        # R gives the column of row names no heading.
        is_short = separator == "\t" and widths == {len(header.cells) + 1} and used in widths
        cells = [""] * is_short + header.cells
        return distinct_names(cells[: max(used, len(trimmed(cells)))]), len(cells)
    # Uneven rows are lines of prose, whose commas separate nothing.
    width = 1 if separator in (",", ";") and len(widths) > 1 else max(widths)
    return distinct_names([""] * min(used, width)), width


def with_pauses(
    source: Source, items: Iterable[Item], keep: Callable[[Item], object]
) -> Iterator[Item | None]:
    for item in items:
        if keep(item):
            yield item
        if source.is_paused:
            yield None


def take_sample(
    items: Iterator[Item | None], is_enough: Callable[[list[Item]], bool]
) -> tuple[list[Item], Iterator[Item | None]]:
    """The first items, or those before a pause if they are enough, and all the items."""
    sample: list[Item] = []
    for item in items:
        if item is None and is_enough(sample):
            return sample, chain(sample, [None], items)
        sample += [] if item is None else [item]
        if len(sample) == _SAMPLE_ROWS:
            break
    return sample, chain(sample, items)


def as_documents(
    source: Source, records: Iterable[tuple[int, Record] | None], column: str
) -> Iterator[Document | None]:
    number = empty = 0
    for each in records:
        if each is None:
            yield None
            continue
        (line, record), number = each, number + 1
        metadata = {name: cell for name, cell in record.items() if name != column}
        text = _BREAK_TAG.sub(lambda tag: "\r".ljust(len(tag[0])), record.get(column, ""))
        yield Document(source.name, f"row {number}", metadata, text, (), line)
        empty += not record.get(column)
    if empty:
        logger.info("%s: %d of %d rows have no text in %r", source.name, empty, number, column)


def as_blocks(source: Source, documents: Iterable[Document | None]) -> Iterator[Block]:
    rows: list[Document] = []
    size = done = 0
    for document in documents:
        if document:
            rows.append(document)
            size += len(document.text or "") + sum(map(len, document.metadata.values())) + 20
        if not document or size >= files.BLOCK_CHARACTERS:
            yield Block("", source.name, offset=done, rows=rows, ends_in_pause=not document)
            rows, size, done = [], 0, done + size
    yield Block("", source.name, offset=done, rows=rows)
