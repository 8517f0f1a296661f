"""The JSON Lines that `tag` writes, with a sentence a line, and that read back as a corpus."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeGuard

from sensetag.core.errors import InputError
from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import FIELDS, Block, Format, LabelRows, Opened, cut_blocks
from sensetag.corpora.formats.tokens import check_labels
from sensetag.corpora.labels import UNANNOTATED, to_iob2
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from sensetag.corpora.reading import Reading

# JSON allows these in a string, but many line readers end a line at them.
_LINE_SEPARATORS = ("\x85", "\u2028", "\u2029")
# JSON can spell half of a character, which UTF-8 cannot store, and NUL, which is no text.
_NO_TEXT = re.compile("[\0\ud800-\udfff]")
_LABEL_KEYS = ("labels", "tags", "ner_tags")


class JsonSentences(Format):
    name, title = "jsonl", "JSON Lines of tokens"

    @classmethod
    def open(cls, source: Source, reading: Reading, tokeniser: Tokeniser) -> Opened:
        return cls(), _with_documents(cut_blocks(source, source.pieces(), _cut))

    @property
    def fields(self) -> tuple[str, ...]:
        return ("form", "label")

    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        sentences = [
            each.with_labels(to_iob2(each.labels)) if each.labels else each
            for each in _sentences(block, "label" in fields)
        ]
        documents: list[Document] = []
        for name, group in groupby(sentences, lambda sentence: sentence.document):
            own = list(group)
            is_continued = block.offset > 0 and not documents and name == block.document
            about = block.source, name, own[0].metadata or {}
            documents.append(Document(*about, None, own, own[0].line or 1, 0, is_continued))
        return documents

    def label_rows(self, block: Block) -> Iterator[LabelRows]:
        for each in _sentences(block, True):
            lines = [each.line or 1] * len(each)
            yield LabelRows(each.forms, lines, each.labels or [UNANNOTATED] * len(each))


def _cut(text: str, is_paused: bool) -> int:
    return text.rfind("\n") + 1


def _with_documents(blocks: Iterator[Block]) -> Iterator[Block]:
    name = None
    for block in blocks:
        yield replace(block, document=name)
        for last in _sentences(block.part(block.text.rstrip().rfind("\n") + 1), False):
            name = last.document


def is_sentence(source: Source) -> bool:
    """Whether the first object of a file holds tokens, and not only beside a text of its own."""
    try:
        first = json.loads(source.start.lstrip().partition("\n")[0], strict=False)
    except (ValueError, RecursionError):
        return False
    has_tokens = isinstance(first, dict) and isinstance(first.get("tokens"), list)
    return has_tokens and ("text" not in first or any(key in first for key in _LABEL_KEYS))


def parse_object(source: str, line: int, text: str) -> dict[str, Any]:
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InputError(source, line, "this is not one whole JSON object. Mend or remove the line")
    return value


def flattened(value: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """An object as a row of cells.

    >>> flattened({"user": {"name": "Ann"}, "seen": False, "place": None})
    {'user.name': 'Ann', 'seen': 'false', 'place': ''}
    """
    cells: dict[str, str] = {}
    for key, item in value.items():
        if isinstance(item, dict) and prefix.count(".") < 10:
            cells |= flattened(item, f"{prefix}{key}.")
        else:
            text = (
                item
                if isinstance(item, str)
                else json.dumps(item, ensure_ascii=False, separators=(",", ":"))
            )
            cells[_as_text(prefix + key)] = "" if item is None else _as_text(text)
    return cells


def _as_text(text: str) -> str:
    return _NO_TEXT.sub("\ufffd", text)


def _sentences(block: Block, with_labels: bool) -> Iterator[Sentence]:
    for line, text in enumerate(block.text.split("\n"), block.line):
        if not text.strip():
            continue
        record = parse_object(block.source, line, text)
        forms, labels = record.get("tokens"), None
        if with_labels:
            labels = next(filter(None, map(record.get, _LABEL_KEYS)), None)
        if not _are_words(forms) or not (labels is None or _are_words(labels, len(forms))):
            problem = '"tokens" must be a list of words, and "labels" a list with a label for each'
            raise InputError(block.source, line, problem)
        if forms:
            metadata, name = record.get("metadata"), record.get("document")
            offsets = _offsets(record)
            yield Sentence(
                list(map(_as_text, forms)),
                labels=labels and check_labels(labels, [line] * len(forms), block.source),
                offsets=offsets,
                text=_as_text(record["text"]) if offsets else None,
                source=block.source,
                line=line,
                document=None if name is None else _as_text(str(name)),
                metadata=flattened(metadata) if isinstance(metadata, dict) else None,
            )


def _are_words(value: Any, length: int | None = None) -> TypeGuard[list[str]]:
    is_list = isinstance(value, list) and length in (None, len(value))
    return is_list and all(isinstance(each, str) and each.strip() for each in value)


def _offsets(record: dict[str, Any]) -> list[tuple[int, int]] | None:
    """The offsets, if they still fit: the tokens may have been corrected."""
    try:
        offsets = [(start, end) for start, end in record["offsets"]]
        found = [
            record["text"][start - offsets[0][0] : end - offsets[0][0]] for start, end in offsets
        ]
    except (KeyError, TypeError, ValueError):
        return None
    are_places = all(0 <= start <= end < 2**53 for start, end in offsets)
    return offsets if are_places and found == record["tokens"] else None


def write_sentences(documents: Sequence[Document]) -> str:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    lines = "".join(
        f"{encode(_record(sentence, name))}\n"
        for document in documents
        for name in [document.full_name]
        for sentence in document.sentences
    )
    for character in _LINE_SEPARATORS:
        lines = lines.replace(character, f"\\u{ord(character):04x}")
    return lines


def _record(sentence: Sentence, document: str) -> dict[str, object]:
    offsets = list(sentence.offsets) if sentence.offsets else None
    return {
        "document": document,
        "line": sentence.line,
        "start": offsets[0][0] if offsets else None,
        "end": offsets[-1][1] if offsets else None,
        "text": sentence.text or " ".join(sentence.forms),
        "tokens": sentence.forms,
        "offsets": offsets,
        "labels": sentence.labels,
        "spans": [
            {
                "text": text,
                "supersense": name,
                "confidence": confidence and round(confidence, 3),
                "start": start,
                "end": end,
                "tokens": (first, stop),
                "lemma": lemma,
            }
            for text, name, first, stop, confidence, start, end, lemma in sentence.span_fields()
        ],
        "metadata": sentence.metadata or {},
    }
