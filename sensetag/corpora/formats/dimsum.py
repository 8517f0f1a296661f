"""The nine columns of DiMSUM (SemEval-2016 task 10)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sensetag.core.errors import InputError
from sensetag.corpora.document import Document, source_name
from sensetag.corpora.formats.base import Block, LabelRows, Opened
from sensetag.corpora.formats.tokens import (
    LineFormat,
    as_cells,
    check_number,
    token_lines,
    unless_empty,
)
from sensetag.corpora.labels import OUTSIDE, chunks
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from sensetag.corpora.reading import Reading

_FORM, _LEMMA, _POS, _UNIT, _PARENT, _CLASS = 1, 2, 3, 4, 5, 7
_RENAMED = {"n.natural_object": "noun.object", "n.other": "noun.Tops"}
_RENAMED_BACK = {ours: theirs for theirs, ours in _RENAMED.items()}
_PARTS = {"n": "noun", "v": "verb"}


def from_dimsum(name: str) -> str:
    """WordNet's name of a class.

    >>> from_dimsum("v.motion"), from_dimsum("n.other")
    ('verb.motion', 'noun.Tops')
    """
    part, dot, rest = name.partition(".")
    return _RENAMED.get(name) or _PARTS.get(part, part) + dot + rest


def to_dimsum(supersense: str) -> str:
    """DiMSUM's name of a class, which is empty for adjectives and adverbs."""
    part, _, rest = supersense.partition(".")
    if part in _PARTS.values():
        return _RENAMED_BACK.get(supersense, f"{part[0]}.{rest}")
    return "" if part in ("adj", "adv") else supersense


def split_token(line: str) -> list[str] | None:
    """The nine fields of a token. None for any other line."""
    fields = [field.strip() for field in line.split("\t")]
    fits = len(fields) >= 9 and not any(fields[9:]) and fields[0].isdigit() and fields[_FORM]
    return fields[:9] if fits and fields[_UNIT] in ("O", "o", "B", "b", "I", "i", "") else None


class Dimsum(LineFormat):
    name, title = "dimsum", "DiMSUM"
    suffixes = (".dimsum",)

    @classmethod
    def open(cls, source: Source, reading: Reading, tokeniser: Tokeniser) -> Opened | None:
        rows = token_lines(source)
        fits = 2 * sum(split_token(row) is not None for row in rows) >= len(rows) > 0
        return cls().opened(source) if fits or reading.format else None

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        return _write([sentence for document in documents for sentence in document.sentences])

    @property
    def labels_modifiers(self) -> bool:
        return False

    def has_labels(self, block: Block) -> bool:
        return "\tn." in block.text or "\tv." in block.text

    def sentences(self, block: Block, fields: Sequence[str]) -> list[Sentence]:
        return [
            Sentence(
                columns[_FORM],
                unless_empty(columns[_LEMMA]),
                unless_empty(columns[_POS]),
                labels=_iob2(columns[_UNIT], columns[_CLASS]) if "label" in fields else None,
                source=block.source,
                line=line,
            )
            for line, columns in _tokens(block)
        ]

    def label_rows(self, block: Block) -> Iterator[LabelRows]:
        for line, columns in _tokens(block):
            forms = columns[_FORM]
            yield LabelRows(forms, range(line, line + len(forms)), columns[_CLASS])

    def annotate(self, block: Block, tagged: Sequence[Sentence]) -> str:
        lines = block.text.split("\n")
        for sentence in tagged:
            first = (sentence.line or 0) - block.line
            for at, new in enumerate(_label_fields(sentence.labels or ()), first):
                fields = lines[at].split("\t")
                fields[_UNIT], fields[_PARENT], fields[_CLASS] = new
                lines[at] = "\t".join(fields)
        return "\n".join(lines)


def _tokens(block: Block) -> Iterator[tuple[int, list[list[str]]]]:
    """The first line and the nine columns of each sentence."""
    for paragraph in block.paragraphs():
        rows: list[list[str]] = []
        for number, line in paragraph:
            if (fields := split_token(line)) is None:
                problem = "a DiMSUM row has nine fields between tabs, the fifth O, B or I. Mend it"
                raise InputError(block.source, number, problem)
            check_number(fields[0], len(rows), block.source, number)
            rows.append(fields)
        yield paragraph[0][0], [list(column) for column in zip(*rows, strict=True)]


def _iob2(units: Sequence[str], classes: Sequence[str]) -> list[str]:
    """Units inside a gap are in lower case, so a change of case ends the contiguous part."""
    labels, continuation, name = [], None, ""
    for unit, given in zip(units, classes, strict=True):
        if unit == continuation:
            labels.append(f"I-{name}" if name else OUTSIDE)
            continue
        name = "" if unit in ("I", "i") or given == "_" else from_dimsum(given)
        labels.append(f"B-{name}" if name else OUTSIDE)
        continuation = {"B": "I", "b": "i"}.get(unit)
    return labels


def _label_fields(labels: Sequence[str]) -> list[tuple[str, str, str]]:
    """Columns 5, 6 and 8 of each token."""
    fields = [("O", "0", "")] * len(labels)
    for start, end, supersense in chunks(labels):
        fields[start] = ("B" if end - start > 1 else "O", "0", to_dimsum(supersense))
        fields[start + 1 : end] = [("I", str(at), "") for at in range(start + 1, end)]
    return fields


def _write(sentences: Sequence[Sentence]) -> str:
    """DiMSUM for sentences from any format. A sentence's id is its file, document and place."""
    lines = []
    for sentence in sentences:
        forms, blank = as_cells(sentence.forms), ["_"] * len(sentence)
        place = sentence.offsets[0][0] if sentence.offsets else sentence.line
        name = "_".join(
            f"{source_name(Path(sentence.source).name)} {sentence.document or ''}".split()
        )
        lemmas, pos = sentence.lemmas or blank, sentence.pos or sentence.xpos or blank
        for at, (unit, parent, given) in enumerate(_label_fields(sentence.labels or blank)):
            fields = (str(at + 1), forms[at], lemmas[at], pos[at], unit, parent, "", given)
            lines.append("\t".join([*fields, f"{name}.{place}"]))
        lines.append("")
    return "\n".join([*lines, ""])
