"""SemCor's XML. Its lemmas and PoS are withheld, since only annotated words have them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sensetag.core.errors import InputError
from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import (
    FIELDS,
    Block,
    Format,
    Opened,
    ReadOptions,
    split_into_blocks,
)
from sensetag.corpora.labels import OUTSIDE, SUPERSENSES, UNANNOTATED, own_supersense
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from xml.etree import ElementTree

_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<contextfile\b")
_END_TAG = "</contextfile>"
_NAME_CLASSES = {"person": "noun.person", "group": "noun.group", "location": "noun.location"}


class Semcor(Format):
    name = "semcor"
    title = "SemCor"

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened | None:
        if not (reading.format or _START.match(source.start)):
            return None
        return cls(), split_into_blocks(source, source.pieces(), _after_end_tag)

    @property
    def fields(self) -> tuple[str, ...]:
        return ("form", "label")

    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        if not block.text.strip():
            return []
        lines = _sentence_lines(block)
        documents = []
        for context in _parse(block).iter("context"):
            name = context.get("filename")
            sentences = []
            for element in context.iter("s"):
                line = next(lines, None)
                tokens = [token for unit in element for token in _tokens(unit)]
                if not tokens:
                    continue
                sentence = Sentence(
                    [form for form, _ in tokens],
                    labels=[label for _, label in tokens] if "label" in fields else None,
                    source=block.source,
                    line=line,
                    document=name,
                )
                sentences.append(sentence)
            documents.append(Document(block.source, name, sentences=sentences))
        return documents


def _after_end_tag(text: str) -> int:
    before, end_tag, _ = text.rpartition(_END_TAG)
    return len(before) + len(end_tag)


def _parse(block: Block) -> ElementTree.Element:
    # Every command imports this module, and few need the parser.
    from xml.etree import ElementTree

    try:
        return ElementTree.fromstring(block.text)
    except ElementTree.ParseError as error:
        cause = str(error).partition(":")[0]
        line, _ = error.position
        problem = f"this is not well-formed XML ({cause}). Use the SemCor that NLTK distributes"
        raise InputError(block.source, block.line + line - 1, problem) from error


def _sentence_lines(block: Block) -> Iterator[int]:
    """Yield the line of each sentence, which ElementTree does not keep."""
    for number, line in enumerate(block.text.split("\n"), block.line):
        yield from (number for _ in re.finditer(r"<s[\s>]", line))


def _tokens(unit: ElementTree.Element) -> Iterator[tuple[str, str]]:
    """Yield the form and the label of each word of a unit such as `took_place`."""
    supersense = _supersense(unit)
    for position, form in enumerate((unit.text or "").replace("_", " ").split()):
        if supersense:
            yield form, f"{'I' if position else 'B'}-{supersense}"
        else:
            # `tag` marks a word that was left for later annotation.
            yield form, UNANNOTATED if unit.get("cmd") == "tag" else OUTSIDE


def _supersense(unit: ElementTree.Element) -> str | None:
    name_type = unit.get("pn")
    if name_type:
        return _NAME_CLASSES.get(name_type)
    # A sense key goes on with the number of its lexicographer file, as in `1:05:00::`.
    number = unit.get("lexsn", "")[2:4]
    if not number.isdecimal() or int(number) >= len(SUPERSENSES):
        return None
    return own_supersense(unit.get("lemma", ""), SUPERSENSES[int(number)])
