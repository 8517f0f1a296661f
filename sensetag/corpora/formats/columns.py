"""Column files: a token a line, and a blank line after each sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sensetag.corpora.formats.base import (
    LABEL,
    Block,
    LabelRows,
    LineFormat,
    check_labels,
    unnamed_document,
)
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED, to_iob2
from sensetag.corpora.sentence import Sentence
from sensetag.errors import InputError

DOCSTART = "-DOCSTART-"
_DOCSTART_ROW = re.compile(rf"(?m)^[ \t]*{DOCSTART}(?!\S).*")
_SPACES = re.compile(r"[ \t]+")
_COMMENT = re.compile(r"#[^\t]* [^\t]*")


def split_row(line: str, separator: str) -> list[str]:
    """The cells of a row. Between tabs, a cell may hold spaces or be empty."""
    if separator == "\t":
        return [cell.strip() for cell in line.split("\t")]
    return _SPACES.split(line.strip())


def is_comment(line: str) -> bool:
    """Whether a line could be a comment. It is a token all the same if it has the columns."""
    return _COMMENT.fullmatch(line.strip()) is not None


class _Table(NamedTuple):
    """The rows of one sentence, end to end. Each row is followed by one spare cell."""

    line: int
    cells: list[str]
    is_document_start: bool = False


@dataclass(frozen=True)
class Columns(LineFormat):
    """`names` has one of `form`, `lemma`, `pos`, `label` and `_` (not read) for each column."""

    names: tuple[str, ...]
    separator: str = "\t"
    header_line: int | None = None
    # Why the names are no more than a guess, if so.
    doubt: str | None = None

    name = "columns"
    suffix = ".tsv"

    def describe(self) -> str:
        separated = "tab-separated" if self.separator == "\t" else "space-separated"
        return f"{separated} columns {','.join(self.names)}"

    @property
    def fields(self) -> tuple[str, ...]:
        return self.names

    def cut(self, text: str) -> int:
        return max(super().cut(text), text.rfind(f"\n{DOCSTART}") + 1)

    def last_document(self, block: Block) -> str | None:
        at = len(block.text)
        while (at := block.text.rfind(DOCSTART, 0, at)) >= 0:
            if row := _DOCSTART_ROW.match(block.text, block.text.rfind("\n", 0, at) + 1):
                line = block.line + block.text.count("\n", 0, at)
                return _document_name(split_row(row[0], self.separator), line)
        return block.document

    def has_labels(self, block: Block) -> bool:
        return "label" in self.names

    def parse(self, block: Block, labelled: bool = True) -> list[Sentence]:
        form, lemma, pos, label = (
            self._column(self.names.index(name)) if name in self.names else None
            for name in ("form", "lemma", "pos", "label")
        )
        assert form is not None
        sentences, source, document = [], block.source, block.document
        for line, cells, is_document_start in self._tables(block):
            if is_document_start:
                document = _document_name(cells, line)
                continue
            labels = None
            if label and labelled:
                found = cells[label]
                labels = to_iob2(check_labels(found, range(line, line + len(found)), source))
            sentences.append(
                Sentence(
                    cells[form],
                    cells[lemma] if lemma else None,
                    cells[pos] if pos else None,
                    labels=labels,
                    source=source,
                    line=line,
                    document=document,
                )
            )
        return sentences

    def label_rows(self, block: Block) -> Iterator[LabelRows]:
        label_columns = [self._column(at) for at, name in enumerate(self.names) if name == "label"]
        if not label_columns:
            problem = f"none of its {self.describe()} holds labels. Tag it, or give --columns"
            raise InputError(block.source, None, problem)
        for line, cells, is_document_start in self._tables(block):
            if is_document_start:
                gold = [OUTSIDE] if len(label_columns) > 1 else None
                yield LabelRows([DOCSTART], [line], [OUTSIDE], gold, is_document_start=True)
                continue
            forms = cells[self._column(self.names.index("form"))]
            lines = range(line, line + len(forms))
            *earlier, last = (
                check_labels(cells[column], lines, block.source) for column in label_columns[-2:]
            )
            yield LabelRows(forms, lines, last, *earlier)

    def annotate(
        self,
        block: Block,
        sentences: Sequence[Sentence],
        labels: Sequence[Sequence[str]],
        confidences: Sequence[Sequence[float]] | None = None,
    ) -> str:
        lines = block.text.split("\n")
        join = self.separator.join
        has_stray_tabs = self.separator == "\t" and "\t\n" in block.text
        for number, sentence in enumerate(sentences):
            first = (sentence.line or 0) - block.line
            rows = slice(first, first + len(sentence.forms))
            added = [labels[number]]
            if confidences:
                added.append(format_confidences(confidences[number]))
            kept = map(self._without_stray_tabs, lines[rows]) if has_stray_tabs else lines[rows]
            lines[rows] = map(join, zip(kept, *added, strict=True))
        new_columns = 2 if confidences else 1
        if self.header_line and 0 <= (at := self.header_line - block.line) < len(lines) - 1:
            lines[at] = join([lines[at].rstrip(), *("supersense", "confidence")[:new_columns]])
        text = "\n".join(lines)
        if DOCSTART in text:
            filler = (OUTSIDE, "1.000")[:new_columns]
            text = _DOCSTART_ROW.sub(lambda row: join([row[0].rstrip(), *filler]), text)
        return text

    def _without_stray_tabs(self, line: str) -> str:
        return "\t".join(line.split("\t")[: len(self.names)])

    def _column(self, index: int) -> slice:
        return slice(index, None, len(self.names) + 1)

    def _tables(self, block: Block) -> Iterator[_Table]:
        """Splits a tidy sentence in one go, and leaves any other to be read line by line."""
        separator, width, line = self.separator, len(self.names), block.line
        row_end, foreign = f"{separator}\n{separator}", " " if separator == "\t" else "\t"
        for paragraph in block.text.removesuffix("\n").split("\n\n"):
            breaks = paragraph.count("\n")
            cells = paragraph.replace("\n", row_end).split(separator)
            if (
                len(cells) == breaks * (width + 1) + width
                and cells[width :: width + 1].count("\n") == breaks
                and all(cells)
                and foreign not in paragraph
                and DOCSTART not in paragraph
                and line > (self.header_line or 0)
                and not paragraph.startswith("# ")
            ):
                yield _Table(line, cells)
            else:
                yield from self._untidy_tables(Block(paragraph, block.source, line))
            line += breaks + 2

    def _untidy_tables(self, block: Block) -> Iterator[_Table]:
        width = len(self.names)
        for paragraph in block.paragraphs():
            first, cells = 0, list[str]()
            for line, text in paragraph:
                row = split_row(text, self.separator)
                if _DOCSTART_ROW.match(text):
                    yield from [_Table(first, cells)] if cells else []
                    yield _Table(line, row, is_document_start=True)
                    cells = []
                elif line != self.header_line and (cells or not self._is_comment(text, row)):
                    if len(row) < width or any(row[width:]) or not row[self.names.index("form")]:
                        raise self._misfit(block.source, line, row)
                    first = first if cells else line
                    cells += [*row[:width], "\n"]
            if cells:
                yield _Table(first, cells)

    def _is_comment(self, text: str, row: list[str]) -> bool:
        return is_comment(text) and (len(row) != len(self.names) or len(row) == 1 or "=" in row)

    def _misfit(self, source: str, line: int, row: list[str]) -> InputError:
        found = f"has {len(row)} column{'s' * (len(row) != 1)}"
        return InputError(
            source,
            line,
            f"this row {'has no form' if len(row) == len(self.names) else found}, and the file has "
            f"{self.describe()}. Mend or remove the row, or give --from text for running text",
        )


def _document_name(row: list[str], line: int) -> str:
    name = row[1] if len(row) > 1 else ""
    is_filler = name in ("", "-X-", DOCSTART) or LABEL.fullmatch(name)
    return unnamed_document(line) if is_filler else name


def format_confidences(confidences: Sequence[float]) -> list[str]:
    return [f"{confidence:.3f}" for confidence in confidences]


def write_columns(
    sentences: Sequence[Sentence], fields: Sequence[str], document: str | None = None
) -> str:
    """The form, then whichever of lemma, PoS and label are in `fields`, then any confidence."""
    has_lemmas, has_pos, has_labels = (name in fields for name in ("lemma", "pos", "label"))
    lines: list[str] = []
    for sentence in sentences:
        blank = [UNANNOTATED] * len(sentence)
        columns = [sentence.forms]
        columns += [sentence.lemmas or blank] * has_lemmas
        columns += [sentence.pos or sentence.xpos or blank] * has_pos
        columns += [sentence.labels or blank] * has_labels
        if sentence.document and sentence.document != document:
            document = sentence.document
            row = [DOCSTART, document, *["-X-"] * (len(columns) - 2 - has_labels)]
            row += [OUTSIDE] * has_labels + ["1.000"] * bool(sentence.confidences)
            lines += ["\t".join(row), ""]
        if sentence.confidences:
            columns.append(format_confidences(sentence.confidences))
        lines += map("\t".join, zip(*columns, strict=True))
        lines.append("")
    return "\n".join([*lines, ""])
