"""SemCor's XML. Its lemmas and PoS are withheld, since only annotated words have them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sensetag.core.errors import InputError
from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import FIELDS, Block, Format, Opened, cut_blocks
from sensetag.corpora.labels import OUTSIDE, SUPERSENSES, UNANNOTATED
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from xml.etree import ElementTree

    from sensetag.corpora.reading import Reading

_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<contextfile\b")
_END = "</contextfile>"
_NAME_CLASSES = {"person": "noun.person", "group": "noun.group", "location": "noun.location"}


class Semcor(Format):
    name, title = "semcor", "SemCor"

    @classmethod
    def open(cls, source: Source, reading: Reading, tokeniser: Tokeniser) -> Opened | None:
        if not (reading.format or _START.match(source.start)):
            return None
        return cls(), cut_blocks(source, source.pieces(), _cut)

    @property
    def fields(self) -> tuple[str, ...]:
        return ("form", "label")

    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        from xml.etree import ElementTree

        if not block.text.strip():
            return []
        try:
            root = ElementTree.fromstring(block.text)
        except ElementTree.ParseError as error:
            cause = str(error).partition(":")[0]
            problem = f"this is not well-formed XML ({cause}). Use the SemCor that NLTK distributes"
            raise InputError(block.source, block.line + error.position[0] - 1, problem) from error
        lines = _sentence_lines(block)
        documents = []
        for context in root.iter("context"):
            sentences = []
            for element in context.iter("s"):
                line = next(lines, None)
                if tokens := [token for word in element for token in _tokens(word)]:
                    forms, labels = map(list, zip(*tokens, strict=True))
                    sentences.append(
                        Sentence(
                            forms,
                            labels=labels if "label" in fields else None,
                            source=block.source,
                            line=line,
                            document=context.get("filename"),
                        )
                    )
            documents.append(Document(block.source, context.get("filename"), sentences=sentences))
        return documents


def _cut(text: str, is_paused: bool) -> int:
    before, end, _ = text.rpartition(_END)
    return len(before) + len(end)


def _sentence_lines(block: Block) -> Iterator[int]:
    for number, line in enumerate(block.text.split("\n"), block.line):
        yield from (number for _ in re.finditer(r"<s[\s>]", line))


def _tokens(word: ElementTree.Element) -> Iterator[tuple[str, str]]:
    """The form and label of each word of a unit such as `took_place`."""
    supersense = _supersense(word)
    for position, form in enumerate((word.text or "").replace("_", " ").split()):
        if supersense:
            yield form, f"{'I' if position else 'B'}-{supersense}"
        else:
            yield form, UNANNOTATED if word.get("cmd") == "tag" else OUTSIDE


def _supersense(word: ElementTree.Element) -> str | None:
    if name := word.get("pn"):
        return _NAME_CLASSES.get(name)
    number = word.get("lexsn", "")[2:4]
    if not number.isdecimal() or int(number) >= len(SUPERSENSES):
        return None
    supersense = SUPERSENSES[int(number)]
    named_class = f"noun.{word.get('lemma')}"
    return named_class if supersense == "noun.Tops" and named_class in SUPERSENSES else supersense
