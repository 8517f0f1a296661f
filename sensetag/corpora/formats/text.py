"""Raw text, and the base of the formats that hold prose among other things."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from sensetag.core import files
from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import (
    FIELDS,
    Block,
    Format,
    Opened,
    ReadOptions,
    after_last_blank_line,
    split_into_blocks,
)
from sensetag.corpora.formats.tokens import as_cells
from sensetag.corpora.source import Source
from sensetag.corpora.text.tokeniser import Tokeniser

logger = logging.getLogger(__name__)

_TAIL_CHARACTERS = 4000
_BOOK_START = re.compile(r"\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,500}\*+", re.I)
_BOOK_END = re.compile(
    r"(?:\*\*\* ?END OF TH(?:E|IS)|(?m:^)End of (?:th(?:e|is) )?)\s?PROJECT GUTENBERG", re.I
)
_FIRST_MENTION = re.compile(r"(?m)^.{0,200}Project Gutenberg", re.I)


class Prose(Format):
    """A file that is one document. Offsets count the characters of its `prose`."""

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return source.suffix in cls.suffixes

    @classmethod
    def prose(cls, source: Source) -> str:
        """The text of a file, with a blank line between paragraphs."""
        raise NotImplementedError

    @classmethod
    def pieces(cls, source: Source) -> Iterator[str]:
        text, size = cls.prose(source), files.BLOCK_CHARACTERS
        return (text[start : start + size] for start in range(0, len(text), size))

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened | None:
        if not (reading.format or cls.recognises(source)):
            return None
        cut = partial(_cut, tokeniser, reading.lines)
        return cls(), _without_licence(split_into_blocks(source, cls.pieces(source), cut))

    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        place = block.line, block.offset, block.offset > 0
        return [Document(block.source, None, {}, block.text, (), *place)]


class Text(Prose):
    name, title = "text", "raw text"
    suffixes = (".txt",)
    is_writable = True

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return True

    @classmethod
    def pieces(cls, source: Source) -> Iterator[str]:
        return source.pieces()

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        """A sentence a line, with spaces between its tokens."""
        sentences = (sentence for document in documents for sentence in document.sentences)
        return "".join(" ".join(as_cells(sentence.forms)) + "\n" for sentence in sentences)


def _cut(tokeniser: Tokeniser, lines: bool, text: str) -> int:
    """At a blank line, or else before a sentence near the end, or else anywhere."""
    length = text.rfind("\n") + 1 if lines else after_last_blank_line(text)
    if length or not text:
        return length
    tail = max(len(text) - _TAIL_CHARACTERS, 0)
    sentences = tokeniser.sentences(text[tail:], offset=tail, lines=lines)
    starts = [sentence.offsets[0][0] for sentence in sentences if sentence.offsets][1:]
    # The last start may rest on a word or a line that is cut short.
    return starts[-2:][0] if starts else text.rfind(" ") + 1 or len(text)


def _without_licence(blocks: Iterable[Block]) -> Iterator[Block]:
    """Project Gutenberg's header and footer give way to spaces, so that offsets stay."""
    is_footer = False
    for block in blocks:
        text = block.text
        if not is_footer and "GUTENBERG" not in text and "Gutenberg" not in text:
            yield block
            continue
        kept, at = [], 0
        while at < len(text):
            start = _BOOK_START.search(text, at)
            if is_footer:
                first = at
            elif end := _BOOK_END.search(text, at, start.start() if start else len(text)):
                first = end.start()
            elif start:
                mention = _FIRST_MENTION.search(text, at, start.end())
                first = mention.start() if mention else start.start()
                logger.info("%s: Project Gutenberg's header and footer are left out", block.source)
            else:
                break
            last, is_footer = start.end() if start else len(text), not start
            kept += [text[at:first], re.sub(r"\S", " ", text[first:last])]
            at = last
        yield replace(block, text="".join([*kept, text[at:]]))
