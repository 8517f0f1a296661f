"""The nine columns of DiMSUM (SemEval-2016 task 10)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sensetag.core.errors import InputError
from sensetag.corpora.document import Document, source_name
from sensetag.corpora.formats.base import Block, LabelRows, Opened, ReadOptions
from sensetag.corpora.formats.token_lines import (
    LineFormat,
    as_cells,
    check_word_number,
    first_token_lines,
    unless_empty,
)
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED, chunks
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.text.tokeniser import Tokeniser

_WIDTH = 9
_FORM = 1
_LEMMA = 2
_POS = 3
_MWE_TAG = 4
_PARENT = 5
_CLASS = 7
# The tags of a multiword expression are in lower case inside the gap of another.
_MWE_TAGS = ("O", "o", "B", "b", "I", "i", "")
_CONTINUATIONS = {"B": "I", "b": "i"}

_WORDNET_NAMES = {"n.natural_object": "noun.object", "n.other": "noun.Tops"}
_DIMSUM_NAMES = {ours: theirs for theirs, ours in _WORDNET_NAMES.items()}
_PARTS_OF_SPEECH = {"n": "noun", "v": "verb"}


def from_dimsum(name: str) -> str:
    """Return WordNet's name of a class.

    >>> from_dimsum("v.motion"), from_dimsum("n.other")
    ('verb.motion', 'noun.Tops')
    """
    pos, dot, rest = name.partition(".")
    return _WORDNET_NAMES.get(name) or _PARTS_OF_SPEECH.get(pos, pos) + dot + rest


def to_dimsum(supersense: str) -> str:
    """Return DiMSUM's name of a class, which is empty for adjectives and adverbs."""
    pos, _, rest = supersense.partition(".")
    if pos in _PARTS_OF_SPEECH.values():
        return _DIMSUM_NAMES.get(supersense, f"{pos[0]}.{rest}")
    return "" if pos in ("adj", "adv") else supersense


class Dimsum(LineFormat):
    name = "dimsum"
    title = "DiMSUM"
    suffixes = (".dimsum",)

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened | None:
        lines = first_token_lines(source)
        fits = 2 * sum(_split(line) is not None for line in lines) >= len(lines) > 0
        return cls().opened(source) if fits or reading.format else None

    @property
    def labels_modifiers(self) -> bool:
        return False

    def has_labels(self, block: Block) -> bool:
        return "\tn." in block.text or "\tv." in block.text

    def sentences(self, block: Block, fields: Sequence[str]) -> list[Sentence]:
        return [
            Sentence(
                columns[_FORM],
                lemmas=unless_empty(columns[_LEMMA]),
                pos=unless_empty(columns[_POS]),
                labels=_iob2(columns[_MWE_TAG], columns[_CLASS]) if "label" in fields else None,
                source=block.source,
                line=line,
            )
            for line, columns in _sentence_columns(block)
        ]

    def label_rows(self, block: Block) -> Iterator[LabelRows]:
        for line, columns in _sentence_columns(block):
            forms = columns[_FORM]
            yield LabelRows(forms, range(line, line + len(forms)), columns[_CLASS])

    def annotate(self, block: Block, tagged: Sequence[Sentence]) -> str:
        lines = block.text.split("\n")
        for sentence in tagged:
            first = (sentence.line or 0) - block.line
            for index, annotation in enumerate(_annotations(sentence.labels or ()), first):
                fields = lines[index].split("\t")
                fields[_MWE_TAG] = annotation.mwe_tag
                fields[_PARENT] = annotation.parent
                fields[_CLASS] = annotation.supersense
                lines[index] = "\t".join(fields)
        return "\n".join(lines)

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        lines = []
        for document in documents:
            for sentence in document.sentences:
                lines += [*_token_lines(sentence), ""]
        return "\n".join([*lines, ""])


def _split(line: str) -> list[str] | None:
    """Return the nine fields of a token, and None for any other line."""
    fields = [field.strip() for field in line.split("\t")]
    if len(fields) < _WIDTH or any(fields[_WIDTH:]):
        return None
    is_token = fields[0].isdigit() and fields[_FORM] and fields[_MWE_TAG] in _MWE_TAGS
    return fields[:_WIDTH] if is_token else None


def _sentence_columns(block: Block) -> Iterator[tuple[int, list[list[str]]]]:
    """Yield the first line and the nine columns of each sentence."""
    for paragraph in block.paragraphs():
        rows: list[list[str]] = []
        for number, line in paragraph:
            fields = _split(line)
            if fields is None:
                problem = "a DiMSUM row has nine fields between tabs, the fifth O, B or I. Mend it"
                raise InputError(block.source, number, problem)
            check_word_number(fields[0], len(rows), block.source, number)
            rows.append(fields)
        first_line, _ = paragraph[0]
        yield first_line, [list(column) for column in zip(*rows, strict=True)]


def _iob2(mwe_tags: Sequence[str], classes: Sequence[str]) -> list[str]:
    """Return IOB2 labels. An expression with a gap keeps its first contiguous part."""
    labels = []
    continuation = None
    supersense = ""
    for tag, name in zip(mwe_tags, classes, strict=True):
        if tag == continuation:
            labels.append(f"I-{supersense}" if supersense else OUTSIDE)
            continue
        supersense = "" if tag in ("I", "i") or name == UNANNOTATED else from_dimsum(name)
        labels.append(f"B-{supersense}" if supersense else OUTSIDE)
        continuation = _CONTINUATIONS.get(tag)
    return labels


class _Annotation(NamedTuple):
    """Columns 5, 6 and 8 of a token. `parent` is the number of the token that it continues."""

    mwe_tag: str = "O"
    parent: str = "0"
    supersense: str = ""


def _annotations(labels: Sequence[str]) -> list[_Annotation]:
    annotations = [_Annotation()] * len(labels)
    for start, end, supersense in chunks(labels):
        annotations[start] = _Annotation(
            "B" if end - start > 1 else "O", "0", to_dimsum(supersense)
        )
        for index in range(start + 1, end):
            annotations[index] = _Annotation("I", str(index))
    return annotations


def _token_lines(sentence: Sentence) -> Iterator[str]:
    """Yield the rows of a sentence from any format. Its id is its file, document and place."""
    name = f"{source_name(Path(sentence.source).name)} {sentence.document or ''}"
    place = sentence.offsets[0][0] if sentence.offsets else sentence.line
    sentence_id = f"{'_'.join(name.split())}.{place}"
    blank = [UNANNOTATED] * len(sentence)
    rows = zip(
        as_cells(sentence.forms),
        sentence.lemmas or blank,
        sentence.pos or sentence.xpos or blank,
        _annotations(sentence.labels or blank),
        strict=True,
    )
    for number, (form, lemma, pos, (tag, parent, supersense)) in enumerate(rows, 1):
        yield "\t".join([str(number), form, lemma, pos, tag, parent, "", supersense, sentence_id])
