"""Column files: a token a line, and a blank line after each sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from sensetag.core.errors import InputError
from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import FIELDS, Block, LabelRows, Opened
from sensetag.corpora.formats.cells import (
    DOCSTART,
    DOCSTART_ROW,
    Dialect,
    could_be_comment,
    docstart_lines,
)
from sensetag.corpora.formats.columns_writing import add_columns, write_columns
from sensetag.corpora.formats.layout import find_layout
from sensetag.corpora.formats.roles import parse_names
from sensetag.corpora.formats.tokens import LineFormat, check_labels
from sensetag.corpora.labels import LABEL, OUTSIDE, to_iob2
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.text.boundaries import short_parts
from sensetag.corpora.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from sensetag.corpora.reading import Reading

MAX_WHOLE_TOKENS = 1000


# The first line and some columns of one sentence. A `-DOCSTART-` row has none.
_Table = tuple[int, list[list[str]]]


@dataclass(frozen=True)
class Columns(LineFormat):
    """The fields are those of a `Layout`, and whether the user said that the file is columns."""

    names: tuple[str, ...]
    dialect: Dialect = field(default_factory=Dialect)
    title_lines: tuple[int, ...] = ()
    header_line: int | None = None
    doubt: str | None = None
    outermost: int | None = None
    is_certain: bool = True

    name, title = "columns", "columns"
    suffixes = (".tsv", ".conll", ".iob", ".iob2", ".bio")
    document_mark, bare_heading = DOCSTART, f"{DOCSTART}\t{OUTSIDE}\n\n"

    @classmethod
    def open(cls, source: Source, reading: Reading, tokeniser: Tokeniser) -> Opened | None:
        names = parse_names(reading.columns) if reading.columns else None
        # A `.tsv` file may as well be a table of texts.
        is_certain = bool(names or reading.format) or source.suffix in cls.suffixes[1:]
        layout = find_layout(source, names, is_certain)
        if layout and reading.text_column and layout.header_line and not is_certain:
            return None
        return cls(*layout, is_certain).opened(source) if layout else None

    def describe(self) -> str:
        title = f" (line {self.title_lines[0]} starts a title)" if self.title_lines else ""
        return f"{self.dialect.describe()} columns {','.join(self.names)}{title}"

    @property
    def fields(self) -> tuple[str, ...]:
        return self.names

    def check_labels_are_plain(self, path: Path) -> None:
        """Ask which column holds the labels, if that is in doubt."""
        places = [at for at, name in enumerate(self.names) if name == "label"]
        if self.doubt or len(places) > 1:
            is_nested = self.outermost in places
            others = {*places} - {self.outermost} if is_nested else places[:-1]
            guess = ["_" if at in others else name for at, name in enumerate(self.names)]
            layer = " for the outermost layer" * is_nested
            raise InputError(
                path,
                None,
                f"{self.doubt or 'only one column can be the label'}. Name the columns, with _ for "
                f"one that is not read, such as `--columns {','.join(guess)}`{layer}",
            )

    def cut(self, text: str) -> int:
        ends = [super().cut(text), text.rfind(f"\n{DOCSTART}") + 1]
        if self.dialect.is_quoted:
            whole = re.match(f"(?s:.*)\n{self.dialect.blank_row()}\n", text)
            ends.append(whole.end() if whole else 0)
        return max(ends)

    def document_name(self, line: str) -> str | None:
        if not DOCSTART_ROW.match(line):
            return None
        name = [*self.dialect.split(line), ""][1]
        return "" if name in ("-X-", DOCSTART) or LABEL.fullmatch(name) else name

    def sentences(self, block: Block, fields: Sequence[str]) -> list[Sentence]:
        own = [name for name in self.names if name not in (*FIELDS, "_")]
        wanted = [at for at, name in enumerate(self.names) if name in (*fields, *own)]
        place = {self.names[at]: number for number, at in enumerate(wanted)}
        form, lemma, pos, label = place["form"], *map(place.get, FIELDS[1:])
        sentences, source, metadata = [], block.source, block.metadata or None
        tables = [table for table in self._tables(block, wanted) if table[1]]
        for line, columns in _shortened(tables, form) if label is None else tables:
            labels = None
            if label is not None:
                lines = range(line, line + len(columns[label]))
                labels = to_iob2(check_labels(columns[label], lines, source))
            sentence = Sentence(
                columns[form],
                None if lemma is None else columns[lemma],
                None if pos is None else columns[pos],
                None,
                labels,
            )
            sentence.source, sentence.line = source, line
            sentence.document, sentence.metadata = block.document, metadata
            if own:
                sentence.extra = {name: columns[place[name]] for name in own}
            sentences.append(sentence)
        return sentences

    def label_rows(self, block: Block) -> Iterator[LabelRows]:
        label_columns = [at for at, name in enumerate(self.names) if name == "label"][-2:]
        if not label_columns:
            problem = f"none of its {self.describe()} holds labels. Tag it, or give --columns"
            raise InputError(block.source, None, problem)
        wanted = sorted([form := self.names.index("form"), *label_columns])
        for line, columns in self._tables(block, wanted):
            if not columns:
                gold = [OUTSIDE] if len(label_columns) > 1 else None
                yield LabelRows([DOCSTART], [line], [OUTSIDE], gold, is_document_start=True)
                continue
            lines = range(line, line + len(columns[0]))
            *earlier, last = (
                check_labels(columns[wanted.index(at)], lines, block.source) for at in label_columns
            )
            yield LabelRows(columns[wanted.index(form)], lines, last, next(iter(earlier), None))

    def annotate(self, block: Block, tagged: Sequence[Sentence]) -> str:
        separator, lines = self.dialect.separator, block.text.split("\n")[:-1]
        if separator != " " and f"{separator}\n" in block.text:
            lines = [self.dialect.without_empty_cells(line, len(self.names)) for line in lines]
        header = self.header_line - block.line if self.header_line else -1
        return add_columns(block, lines, tagged, separator, header)

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        return write_columns(documents, fields)

    def _tables(self, block: Block, wanted: Sequence[int]) -> list[_Table]:
        """Tidy sentences are read all at once, and any other line by line."""
        from sensetag.corpora.formats.tidy import tidy_paragraphs

        if self.dialect.is_quoted:
            return list(self._untidy_tables(block, wanted))
        odd = [line - block.line for line in (self.header_line or 0, *self.title_lines)]
        layout = self.dialect.separator, len(self.names), wanted
        tables: list[_Table] = []
        for at, found in tidy_paragraphs(block.text, *layout, [*odd, *docstart_lines(block.text)]):
            if isinstance(found, str):
                tables += self._untidy_tables(Block(found, block.source, block.line + at), wanted)
            else:
                tables.append((block.line + at, found))
        return tables

    def _untidy_tables(self, block: Block, wanted: Sequence[int]) -> Iterator[_Table]:
        width, form = len(self.names), self.names.index("form")
        headings = {self.header_line, *self.title_lines}
        for paragraph in block.paragraphs():
            table: _Table | None = None
            for line, text in paragraph:
                row = self.dialect.split(text)
                if not any(row) or DOCSTART_ROW.match(text):
                    yield from [table] if table else []
                    table = None
                    if any(row):
                        yield line, []
                elif line not in headings and (table or not self._is_comment(text, row)):
                    if len(row) < width or any(row[width:]) or not row[form]:
                        raise self._misfit(block.source, line, row)
                    if width == 1 and not self.is_certain and row[0].count(" ") > 2:
                        raise self._misfit(block.source, line, row[0].split())
                    table = table or (line, [[] for _ in wanted])
                    for column, at in zip(table[1], wanted, strict=True):
                        column.append(row[at])
            if table:
                yield table

    def _is_comment(self, text: str, row: list[str]) -> bool:
        """A line that starts with `#` is a token if it has the file's columns."""
        is_phrase = "=" in row or (len(row) == 1 and " " in row[0]) or text.startswith("# meta::")
        return could_be_comment(text) and (len(row) != len(self.names) or is_phrase)

    def _misfit(self, source: str, line: int, row: list[str]) -> InputError:
        found = f"has {len(row)} column{'s' * (len(row) != 1)}"
        return InputError(
            source,
            line,
            f"this row {'has no form' if len(row) == len(self.names) else found}, and the file has "
            f"{self.describe()}. Mend or remove the row, or give `--from text` for running text",
        )


def _shortened(tables: list[_Table], form: int) -> list[_Table]:
    """A file with no blank lines is read in parts, since a tagger holds a whole sentence."""
    short = []
    for line, columns in tables:
        if len(columns[form]) <= MAX_WHOLE_TOKENS:
            short.append((line, columns))
            continue
        for part in short_parts(columns[form]):
            short.append((line + part.start, [column[part] for column in columns]))
    return short
