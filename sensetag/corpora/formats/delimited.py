"""Tables of texts in CSV, in TSV and in memory, and what spreadsheets and JSON share with them.

Each row is a document. One column holds its text, and the other cells are its metadata.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sensetag.core import files
from sensetag.core.errors import InputError, Option
from sensetag.corpora.document import Document, source_name
from sensetag.corpora.formats.base import FIELDS, Block, Format, Opened, ReadOptions
from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.source import Source
from sensetag.corpora.table_shape import (
    cell_words,
    is_name,
    mean_words,
    name_key,
    usual_width,
)
from sensetag.corpora.tables import (
    Table,
    TableKind,
    listed,
    parse_table,
    split_table,
    table_in_memory,
)
from sensetag.corpora.text.tokeniser import Tokeniser

logger = logging.getLogger(__name__)

# The mean number of words from which cells are running text, and not names or labels.
PROSE_WORDS = 3
# Once a header is known, its names help to choose among the columns that hold prose.
TEXT_NAME = re.compile(
    r"(?:\w+[ _.-])?(?:text[oe]?|testo|body|content|review|comment|answer|response|message|tweet"
    r"|post|selftext|sentence|abstract|description|utterance|transcript|feedback|document)s?",
    re.IGNORECASE,
)
_TITLE_NAME = re.compile(r"(?:\w+[ _.-])?(?:title|headline|subject|summary|name)s?", re.IGNORECASE)

# Common in scraped reviews.
_BREAK_TAG = re.compile(r"<(?:br|BR) ?/?>")
# How an API ends a text that it has cut short.
_CUT_END = re.compile(r"(?:…|\.\.\.)(?: https?://\S+)?$")
# Our tables of spans and of concordance lines have all these columns.
_SPAN_COLUMNS = {"document", "start", "end", "text", "supersense", "token", "lemma"}
# Our tables of figures by super-sense have one of these.
_RATE_COLUMNS = {"per_thousand", "log_ratio", "slope", "judged"}

# A row's cells by the names of their columns.
Record = Mapping[str, str]


@dataclass(frozen=True)
class RowFormat(Format):
    """A format with a document in each row. `detail` says in words where the text is."""

    detail: str = "with no rows"

    def describe(self) -> str:
        return f"{self.title}, {self.detail}"

    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        return list(block.rows)

    @classmethod
    def open_table(cls, source: Source, table: Table, reading: ReadOptions) -> Opened:
        """Return the format and the blocks of a file that is one table."""
        if not table.sample:
            return cls(), row_blocks(source, (), reading)
        column = choose_text_column(table, reading)
        documents = table_documents(source, table, column)
        return cls(describe_choice(table, column)), row_blocks(source, documents, reading)


class Delimited(RowFormat):
    name = "table"
    title = "a table"
    suffixes = (".csv", ".tsv", ".tab")

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened | None:
        is_named = reading.format or source.suffix in cls.suffixes
        if not is_named and not _looks_like_table(source, reading):
            return None
        kind = text_table_kind(reading)
        table = parse_table(source.lines(), source.name, reading.header, kind, live=reading.live)
        return cls.open_table(source, table, reading)


def open_in_memory(data: Any, reading: ReadOptions, name: str = "table") -> Opened:
    """Return the format and the blocks of anything that `table_in_memory` takes."""
    if hasattr(data, "to_frame") and reading.text_column:
        data = {reading.text_column: data}
    return Delimited.open_table(Source(name), table_in_memory(data, name), reading)


def text_table_kind(reading: ReadOptions) -> TableKind:
    """Return what the options say of a table: a row that names the text column is its header."""
    if reading.text_column:
        return TableKind(names=[str(reading.text_column)])
    return TableKind(is_looked_up=TEXT_NAME.fullmatch)


def _looks_like_table(source: Source, reading: ReadOptions) -> bool:
    """Return whether a file is a table of texts, although its name does not say so."""
    separator, all_rows = split_table(source.sample, source.name)
    rows = []
    # The sample may end inside a cell.
    with suppress(InputError):
        for row in islice(all_rows, 100):
            if any(row.cells):
                rows.append(row.cells)
    if not rows:
        return False
    if reading.text_column and name_key(str(reading.text_column)) in map(name_key, rows[0]):
        return True
    width = usual_width(rows)
    # A title, or else a tenth of the rows, may have another width.
    start = next(index for index, cells in enumerate(rows) if len(cells) == width)
    even_rows = [cells for cells in rows if len(cells) == width]
    columns = list(zip(*even_rows, strict=True))
    is_even = start <= 3 and len(even_rows) >= max(2, start + 1, 0.9 * (len(rows) - start))
    if not is_even or sum(map(any, columns)) < 2:
        return False
    if reading.text_column or reading.header is not None:
        return True
    if separator == "\t":
        return any(mean_words(column) >= 2 for column in columns)
    # Prose has commas too, but no row of bare names above it.
    names = even_rows[0]
    is_spaced = any(line.startswith(f"{names[0]}{separator} ") for line in source.sample[:10])
    has_texts = any(mean_words(column[1:]) >= 2 for column in columns)
    return has_texts and not is_spaced and all(map(is_name, names))


# The column of texts


def choose_text_column(table: Table, reading: ReadOptions) -> int:
    """Return the index of the column that the user names, or else that plainly holds the text.

    Raises:
        InputError: If there is no plain choice, or the table holds sensetag's own results.
    """
    if reading.text_column:
        return table.column(reading.text_column, Option("text_column"))
    if _holds_results(table):
        problem = "this is a table of sensetag's own results. Move it away from the texts"
        raise InputError(table.source, None, problem)
    candidates = _text_candidates(table)
    if reading.live and "text" not in table.names:
        # Live input shows one row, in which the text may be missing.
        unseen = (index for index in range(len(table.names)) if not any(table.sample_column(index)))
        candidates |= dict.fromkeys(unseen, float("inf"))
    choice = _plain_choice(table, candidates)
    if choice is not None:
        return choice
    names = [table.names[index] for index in candidates] or table.names
    problem = "it is not plain which column holds the text. Give "
    remedy: list[str | Option] = [Option("text_column"), f" one of {listed(names)}"]
    if not table.headers:
        remedy += [", or if the first row names the columns, ", Option("header", True)]
    raise InputError(table.source, None, problem, *remedy)


def _text_candidates(table: Table) -> dict[int, float]:
    """Return the columns that are likeliest to hold the text, each with its mean word count."""
    columns = [table.sample_column(index) for index in range(len(table.names))]
    words = dict(enumerate(map(mean_words, columns)))
    named = [index for index in words if words[index] and TEXT_NAME.fullmatch(table.names[index])]
    prose = [index for index in words if words[index] >= (1.2 if index in named else PROSE_WORDS)]
    # A column with a text's name may be meant even if the first rows leave it empty.
    unfilled = [index for index in words if not named and TEXT_NAME.fullmatch(table.names[index])]
    tiers = (
        [index for index in unfilled if table.names[index].lower() == "text"],
        [index for index in prose if index in named or not _holds_choices(columns[index])],
        named,
        prose,
        unfilled,
        [index for index in words if words[index] >= 1.2],
        [index for index in words if words[index] or len(words) == 1],
    )
    return {index: words[index] for index in next(filter(None, tiers), [])}


def _holds_choices(column: Sequence[str]) -> bool:
    """Return whether a column repeats a few short phrases, such as `Neither agree nor disagree`."""
    cells = [cell for cell in column if cell]
    distinct = set(cells)
    repeats = 4 * len(distinct) <= len(cells) or len(distinct) == 1 < len(cells)
    return (
        repeats
        and len(distinct) <= 12
        and all(len(cell.split()) <= 6 and not cell.endswith((".", "!")) for cell in distinct)
    )


def _holds_texts(column: Sequence[str]) -> bool:
    return mean_words(column) >= PROSE_WORDS and not _holds_choices(column)


def _plain_choice(table: Table, candidates: dict[int, float]) -> int | None:
    """Return the one of `candidates` that the others do not rival, if there is one."""
    if len(candidates) == 1:
        return next(iter(candidates))
    by_name = {table.names[index].lower(): index for index in candidates}
    named = [index for name, index in by_name.items() if TEXT_NAME.fullmatch(name)]

    text = by_name.get("text")
    full_text = by_name.get("full_text")
    if full_text is not None:
        is_full = text is None or all(
            row.cells[full_text] for row in table.sample if row.cells[text]
        )
        if is_full:
            return full_text
    if text is not None:
        # A user's description does not rival a tweet, but a long body rivals its teaser.
        rivals = [index for index in named if "." not in table.names[index]]
        return None if any(candidates[index] > 3 * candidates[text] for index in rivals) else text

    if len(named) != 1:
        return None
    others = [index for name, index in by_name.items() if not _TITLE_NAME.fullmatch(name)]
    rivals = [index for index in others if 2 * candidates[index] > candidates[named[0]]]
    return named[0] if rivals == named else None


def _holds_results(table: Table) -> bool:
    """Return whether `tag`, `count`, `keyness` or `concordance` wrote a table."""
    names = set(table.names)
    if names >= _SPAN_COLUMNS:
        return True
    has_rates = "supersense" in names and not names.isdisjoint(_RATE_COLUMNS)
    has_class_columns = "words" in names and len(names.intersection(SUPERSENSES)) > 1
    # A user may have joined our figures to their own texts.
    return (has_rates or has_class_columns) and "text" not in names


def describe_choice(table: Table, column: int, noun: str = "column") -> str:
    """Return in words where a table's text is, and what else was decided about the table."""
    notes = []
    if not table.headers:
        notes.append("no header")
    if len(table.headers) > 1:
        notes.append(f"the header has {len(table.headers)} rows")
    if table.titles:
        notes.append(f"line {table.titles[0].line} starts a title")
    unread = [
        name
        for index, name in enumerate(table.names)
        if index != column and _holds_texts(table.sample_column(index))
    ]
    if unread:
        notes.append(f"not in {listed(unread[:3])}")
    description = f"text in the {noun} {table.names[column]!r}"
    return f"{description} ({'; '.join(notes)})" if notes else description


# From rows to documents


def table_documents(source: Source, table: Table, column: int) -> Iterator[Document]:
    """Return a document for each row of a table, whose text is in `column`."""
    for row in table.titles:
        source.omissions.add("titles of tables", " ".join(row.cells))
    for row in table.headers[1:]:
        source.omissions.add("further header rows", " ".join(row.cells))
    records = ((line, dict(zip(table.names, cells, strict=True))) for line, cells in table.rows)
    return record_documents(source, records, table.names[column])


def record_documents(
    source: Source, records: Iterable[tuple[int, Record]], column: str
) -> Iterator[Document]:
    """Yield a document for each line number and record, with the text that is under `column`."""
    number = 0
    empty_count = 0
    for number, (line, record) in enumerate(records, 1):
        metadata = dict(record)
        text = metadata.pop(column, "")
        if "…" in text or "..." in text:
            text = _uncut(text, metadata.values())
        if "<" in text:
            # A padded bare return moves no offset and no line number.
            text = _BREAK_TAG.sub(lambda tag: "\r".ljust(len(tag[0])), text)
        if not text:
            empty_count += 1
        yield Document(source.name, f"row {number}", metadata, text, line=line)
    if empty_count:
        message = "%s: %d of %d rows have no text in %r"
        logger.info(message, source_name(source.name), empty_count, number, column)


def _uncut(text: str, other_cells: Iterable[str]) -> str:
    """Return the cell that goes on where `text` is cut short, as in a tweet, or else `text`."""
    end = _CUT_END.search(text)
    if not end:
        return text
    start = text[: end.start()].rstrip()
    # `Great...` is no start of the title `Great hotel`.
    if not start or ("http" not in end[0] and cell_words(start) < PROSE_WORDS):
        return text
    whole = (cell for cell in other_cells if cell.startswith(start) and not _CUT_END.search(cell))
    return next((cell for cell in whole if len(cell) > len(start)), text)


def row_blocks(
    source: Source, documents: Iterable[Document], reading: ReadOptions
) -> Iterator[Block]:
    """Yield documents in blocks of bounded size, or one by one if the input is live.

    Raises:
        InputError: If no document has a text, though other cells hold prose.
    """
    limit = 0 if reading.live else files.BLOCK_CHARACTERS
    rows: list[Document] = []
    size = 0
    offset = 0
    has_text = reading.live
    has_other_prose = False
    for document in documents:
        rows.append(document)
        size += len(document.text or "") + sum(map(len, document.metadata.values())) + 20
        if document.text:
            has_text = True
        elif not has_text and not has_other_prose:
            has_other_prose = not all(map(is_name, document.metadata.values()))
        if size >= limit:
            yield Block("", source.name, offset=offset, rows=rows)
            rows = []
            offset += size
            size = 0
    if has_other_prose and not has_text:
        problem = "its column of texts is empty, though others hold text. Name another with "
        raise InputError(source.name, None, problem, Option("text_column"))
    if rows or not offset:
        yield Block("", source.name, offset=offset, rows=rows)
