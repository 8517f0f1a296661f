"""CoNLL-U, with each word's label as `Supersense=` in MISC."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat

from sensetag.corpora.formats.base import (
    FIELDS,
    Block,
    LabelRows,
    LineFormat,
    check_labels,
    check_number,
    unless_empty,
    unnamed_document,
)
from sensetag.corpora.labels import UNANNOTATED, to_iob2
from sensetag.corpora.sentence import Sentence
from sensetag.errors import InputError

LABEL_KEY = "Supersense="
GOLD_KEY = "GoldSupersense="
CONFIDENCE_KEY = "SupersenseConfidence="

_FORM, _LEMMA, _UPOS, _XPOS, _MISC = 1, 2, 3, 4, 9
_UNIVERSAL_TAGS = {
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"),
    *("PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X", "_"),
}
_ID = re.compile(r"\d+(?:[-.]\d+)?")
_NEWDOC = re.compile(r"(?m)^#[ \t]*newdoc\b(?:[ \t]+id[ \t]*=(.*))?")


def split_word(line: str) -> list[str] | None:
    """The ten fields of a word, a range or an empty node. None for any other line."""
    fields = [field.strip() for field in line.strip().split("\t" if "\t" in line else None)]
    return fields if len(fields) == 10 and _ID.fullmatch(fields[0]) and fields[_FORM] else None


@dataclass(frozen=True)
class Conllu(LineFormat):
    """Lines are split here, since the conllu library is slow and does not give them back whole."""

    name = "conllu"
    suffix = ".conllu"

    def describe(self) -> str:
        return "CoNLL-U"

    def last_document(self, block: Block) -> str | None:
        document = block.document
        for found in list(_NEWDOC.finditer(block.text))[-1:] if "newdoc" in block.text else ():
            document = _document_name(found, block.line + block.text.count("\n", 0, found.start()))
        return document

    def has_labels(self, block: Block) -> bool:
        return LABEL_KEY in block.text

    def parse(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Sentence]:
        sentences = []
        for lines, columns, document in _words(block):
            labels = (
                _labels(columns[_MISC], LABEL_KEY, lines, block.source)
                if "label" in fields
                else None
            )
            sentences.append(
                Sentence(
                    columns[_FORM],
                    unless_empty(columns[_LEMMA]),
                    unless_empty(columns[_UPOS]),
                    unless_empty(columns[_XPOS]),
                    labels=to_iob2(labels) if labels else None,
                    source=block.source,
                    line=lines[0],
                    document=document,
                )
            )
        return sentences

    def label_rows(self, block: Block) -> Iterator[LabelRows]:
        for lines, columns, _ in _words(block):
            labels, gold = (
                _labels(columns[_MISC], key, lines, block.source) for key in (LABEL_KEY, GOLD_KEY)
            )
            yield LabelRows(columns[_FORM], lines, labels, unless_empty(gold))

    def annotate(self, block: Block, tagged: Sequence[Sentence]) -> str:
        text = block.text.split("\n")
        for sentence, (lines, columns, _) in zip(tagged, _words(block), strict=True):
            # After one tagging the gold labels have been moved, and Supersense= is a prediction.
            is_retagged = any(GOLD_KEY in misc for misc in columns[_MISC])
            confidences = sentence.confidences or repeat(None)
            rows = zip(lines, columns[_MISC], sentence.labels or (), confidences, strict=False)
            for line, misc, label, confidence in rows:
                items = _keep_gold(misc, is_retagged) if misc != "_" else []
                items += _label_items(label, confidence)
                before = text[line - block.line].rstrip().removesuffix(misc)
                text[line - block.line] = before + "|".join(items)
        return "\n".join(text)


def _words(block: Block) -> Iterator[tuple[list[int], list[list[str]], str | None]]:
    """The line numbers, the ten columns and the document of each sentence's syntactic words."""
    document = block.document
    for paragraph in block.paragraphs():
        lines: list[int] = []
        rows: list[list[str]] = []
        for number, line in paragraph:
            if line.lstrip().startswith("#"):
                if newdoc := _NEWDOC.match(line):
                    document = _document_name(newdoc, number)
            elif (fields := split_word(line)) is None:
                problem = "a CoNLL-U row has an ID and nine more fields between tabs. Mend the row"
                raise InputError(block.source, number, problem)
            elif fields[0].isdigit():
                check_number(fields[0], len(rows), block.source, number)
                lines.append(number)
                rows.append(fields)
        if rows:
            yield lines, [list(column) for column in zip(*rows, strict=True)], document


def _document_name(newdoc: re.Match[str], line: int) -> str:
    return (newdoc[1] or "").strip() or unnamed_document(line)


def _labels(column: Sequence[str], key: str, lines: Sequence[int], source: str) -> Sequence[str]:
    labels = [
        f"|{misc}".partition(f"|{key}")[2].partition("|")[0] or UNANNOTATED for misc in column
    ]
    return check_labels(labels, lines, source)


def _keep_gold(misc: str, is_retagged: bool) -> list[str]:
    """The items of MISC, with an earlier label moved out of the way of the new one."""
    stale = (CONFIDENCE_KEY, LABEL_KEY) if is_retagged else CONFIDENCE_KEY
    return [
        GOLD_KEY + item.removeprefix(LABEL_KEY) if item.startswith(LABEL_KEY) else item
        for item in misc.split("|")
        if not item.startswith(stale)
    ]


def _label_items(label: str, confidence: float | None) -> list[str]:
    items = [] if label == UNANNOTATED else [LABEL_KEY + label]
    return items if confidence is None else [*items, f"{CONFIDENCE_KEY}{confidence:.3f}"]


def write_conllu(sentences: Sequence[Sentence], document: str | None = None) -> str:
    """CoNLL-U for sentences from any format. The fields that they lack are `_`."""
    lines = []
    for sentence in sentences:
        if sentence.document and sentence.document != document:
            document = sentence.document
            lines.append(f"# newdoc id = {document}")
        lines.append(f"# text = {' '.join((sentence.text or ' '.join(sentence.forms)).split())}")
        blank = ["_"] * len(sentence)
        upos, xpos = sentence.pos, sentence.xpos
        if upos and not _UNIVERSAL_TAGS.issuperset(upos):
            upos, xpos = None, xpos or upos
        touches_next = [left[1] == right[0] for left, right in pairwise(sentence.offsets or ())]
        for at, token in enumerate(sentence.tokens):
            items = ["SpaceAfter=No"] * any(touches_next[at : at + 1])
            items += _label_items(token.label, token.confidence)
            fields = [(column or blank)[at] or "_" for column in (sentence.lemmas, upos, xpos)]
            misc = "|".join(items) or "_"
            lines.append("\t".join([str(at + 1), token.form, *fields, *"____", misc]))
        lines.append("")
    return "\n".join([*lines, ""])
