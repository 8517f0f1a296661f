"""What the formats with a token on each line share: columns, CoNLL-U and DiMSUM."""

from __future__ import annotations

import io
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from sensetag.core.errors import InputError
from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import (
    FIELDS,
    Block,
    Format,
    Opened,
    after_last_blank_line,
    split_into_blocks,
)
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.text.words import on_one_line

# A document's metadata follows its heading as comments with this prefix, as in the GUM treebank.
META = "meta::"

_META_COMMENT = re.compile(rf"(?m)^# ?{META}(.+?) *=(.*)")
_LINE_AND_COMMENTS = re.compile(r".*\n(?:#.*\n)*+")


class LineFormat(Format):
    """A format that tagging gives back line for line, with only the labels changed."""

    # What every heading holds. A heading is a line that starts a document.
    document_mark: ClassVar[str | None] = None
    # The heading of a document that has no name.
    bare_heading: ClassVar[str] = ""
    is_writable = True

    @abstractmethod
    def sentences(self, block: Block, fields: Sequence[str]) -> list[Sentence]:
        """Return the sentences of a block that lies within one document."""

    @abstractmethod
    def annotate(self, block: Block, tagged: Sequence[Sentence]) -> str:
        """Return the text of a block, with the labels that its sentences have been given."""

    def document_name(self, line: str) -> str | None:
        """Return the name, perhaps empty, in a heading. Return None for any other line."""
        return None

    def whole_length(self, text: str) -> int:
        """Return the length of the whole sentences at the start of `text`."""
        return after_last_blank_line(text)

    @property
    def fields(self) -> tuple[str, ...]:
        return FIELDS

    def opened(self, source: Source) -> Opened:
        """Return this format and the blocks of `source`."""
        return self, self._blocks(source)

    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        is_empty_file = not block.offset and not block.text.strip()
        documents = []
        for number, part in enumerate(self._parts(block)):
            sentences = self.sentences(part, fields)
            has_heading = number > 0
            if sentences or has_heading or is_empty_file:
                document = Document(
                    part.source,
                    part.document,
                    part.metadata,
                    sentences=sentences,
                    line=part.line,
                    is_continued=not has_heading and block.offset > 0,
                )
                documents.append(document)
        return documents

    def _blocks(self, source: Source) -> Iterator[Block]:
        """Yield blocks that end in a line break, each with the document that it starts in."""
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        pieces = map(newlines.decode, source.pieces())
        last_part = Block("")
        for block in split_into_blocks(source, pieces, self._find_cut):
            text = block.text
            if text and not text.endswith("\n"):
                text += "\n"
            block = replace(
                block, text=text, document=last_part.document, metadata=last_part.metadata
            )
            yield block
            *_, last_part = self._parts(block)

    def _find_cut(self, text: str) -> int:
        """Return where to end a block. A heading stays with the first sentence of its document."""
        end = self.whole_length(text)
        mark = text.rfind(self.document_mark, 0, end) if self.document_mark else -1
        if mark < 0:
            return end
        start = text.rfind("\n", 0, mark) + 1
        heading = _LINE_AND_COMMENTS.match(text, start, end)
        if not heading or text[heading.end() : end].strip():
            return end
        first_line = heading[0].partition("\n")[0]
        return end if self.document_name(first_line) is None else start

    def _parts(self, block: Block) -> Iterator[Block]:
        """Yield the text before a block's first heading, then each document that starts in it."""
        text = block.text
        start = 0
        line = block.line
        name = block.document
        metadata = block.metadata
        for next_start, next_name in self._headings(text):
            yield Block(text[start:next_start], block.source, line, 0, name, metadata)
            line += text.count("\n", start, next_start)
            start = next_start
            name = next_name or f"document at line {line}"
            comments = _LINE_AND_COMMENTS.match(text, start)
            pairs = _META_COMMENT.findall(comments[0]) if comments else []
            metadata = {key: value.strip() for key, value in pairs}
        yield Block(text[start:], block.source, line, 0, name, metadata)

    def _headings(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield the offset and the name of each document that starts in `text`."""
        if not self.document_mark:
            return
        after_last_heading = 0
        mark = text.find(self.document_mark)
        while mark >= 0:
            start = text.rfind("\n", 0, mark) + 1
            end = text.index("\n", mark)
            name = self.document_name(text[start:end])
            if name is not None:
                yield _start_of_comments(text, start, after_last_heading), name
                after_last_heading = end + 1
            mark = text.find(self.document_mark, end)


def _start_of_comments(text: str, start: int, earliest: int) -> int:
    """Return where the run of comments starts that the line at `start` is in, if it is in one."""
    while text[start] == "#" and start > earliest:
        above = text.rfind("\n", 0, start - 1) + 1
        if text[above] != "#":
            break
        start = above
    return start


def await_first_sentence(source: Source) -> None:
    """Read live input up to the end of its first sentence, which then shows its layout."""
    if source.live:
        source.extend_start(re.compile(r"(?m)^(?!-DOCSTART-|#.*=)\s*\S.*\n[^\S\n]*\n").search)


def first_token_lines(source: Source) -> list[str]:
    """Return the first lines of a file, without the blank ones and the comments."""
    return [line for line in source.sample if line.strip() and not line.startswith("#")][:200]


def check_word_number(number: str, words_before: int, source: str, line: int) -> None:
    """Check that words count from 1 in each sentence, which shows a blank line too many or few."""
    if (number == "1") != (words_before == 0):
        remedy = "Put a blank line before it" if words_before else "Remove the blank line before it"
        raise InputError(source, line, f"word {number[:9]} is out of place here. {remedy}")


def unless_empty(column: Sequence[str]) -> Sequence[str] | None:
    """Return a column, or None if it holds only the placeholder `_`."""
    return None if column.count("_") == len(column) else column


def squeezed(text: str) -> str:
    """Return a text with one space for each run of white space."""
    return " ".join(text.split())


def as_cells(forms: Sequence[str]) -> Sequence[str]:
    """Return the forms without tabs and line breaks, as in a word hyphenated across lines."""
    if "".join(forms).isprintable():
        return forms
    return [squeezed(form) for form in on_one_line(forms)]


def as_comments(metadata: Mapping[str, str], prefix: str = "") -> list[str]:
    """Return a line such as `# speaker = Ann` for each item of `metadata`."""
    return [
        squeezed(f"# {prefix}{key.replace('=', ' ')} = {value}") for key, value in metadata.items()
    ]
