"""What the formats with a token a line share."""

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
    cut_blocks,
)
from sensetag.corpora.labels import LABEL
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.text.words import on_one_line

# The class of labels that have none: B, I and O.
BARE_CLASS = "span"
BARE_LABELS = frozenset("BIESLUO_")
# A document's metadata follows its heading as comments, as in the GUM treebank.
META = "meta::"
_META_COMMENT = re.compile(rf"(?m)^# ?{META}(.+?) *=(.*)")
_THOUSANDTHS = [f"{number / 1000:.3f}" for number in range(1001)]
_COMMENTS = re.compile(r".*\n(?:#.*\n)*+")


class LineFormat(Format):
    """A format that tagging gives back line for line, with only the labels changed."""

    # What every line that starts a document holds, and what starts one that has no name.
    document_mark: ClassVar[str | None] = None
    bare_heading: ClassVar[str] = ""
    is_writable = True

    @abstractmethod
    def sentences(self, block: Block, fields: Sequence[str]) -> list[Sentence]:
        """The sentences of a block that lies within one document."""

    @abstractmethod
    def annotate(self, block: Block, tagged: Sequence[Sentence]) -> str:
        """The text of a block, with the labels that its sentences have been given."""

    def document_name(self, line: str) -> str | None:
        """The name, perhaps empty, of the document that a line starts. None if it starts none."""
        return None

    def cut(self, text: str) -> int:
        """The length of the whole sentences at the start of `text`."""
        return after_last_blank_line(text)

    @property
    def fields(self) -> tuple[str, ...]:
        return FIELDS

    def opened(self, source: Source) -> Opened:
        return self, self._blocks(source)

    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        documents = []
        for number, part in enumerate(self._parts(block)):
            sentences = self.sentences(part, fields)
            if (
                sentences
                or number
                or not (block.offset or block.text.strip() or block.ends_in_pause)
            ):
                about = part.source, part.document, part.metadata
                is_continued = not number and block.offset > 0
                documents.append(Document(*about, None, sentences, part.line, 0, is_continued))
        return documents

    def _blocks(self, source: Source) -> Iterator[Block]:
        def cut(text: str, is_paused: bool) -> int:
            # A heading stays with the first sentence of its document.
            end = self.cut(text)
            start = text.rfind("\n", 0, max(text.rfind(self.document_mark or "\0", 0, end), 0)) + 1
            heading = _COMMENTS.match(text, start, end)
            is_alone = heading and not text[heading.end() : end].strip()
            return (
                start
                if is_alone and self.document_name(text[start:end].partition("\n")[0]) is not None
                else end
            )

        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        last = Block("")
        for block in cut_blocks(source, map(newlines.decode, source.pieces()), cut):
            text = block.text if block.text[-1:] in "\n" else f"{block.text}\n"
            block = replace(block, text=text, document=last.document, metadata=last.metadata)
            yield block
            *_, last = self._parts(block)

    def _parts(self, block: Block) -> Iterator[Block]:
        """The text before the first document that starts in a block, and then each of those."""
        text, mark, start, line = block.text, self.document_mark or "\0", 0, block.line
        name, metadata, at, done = block.document, block.metadata, text.find(mark), 0
        while at >= 0:
            heading, end = text.rfind("\n", 0, at) + 1, text.index("\n", at)
            if (new_name := self.document_name(text[heading:end])) is not None:
                # A heading that is a comment may stand below others of the same sentence.
                while text[heading] == "#" and heading > done:
                    if text[above := text.rfind("\n", 0, heading - 1) + 1] != "#":
                        break
                    heading = above
                yield Block(text[start:heading], block.source, line, 0, name, metadata)
                start, line = heading, line + text.count("\n", start, heading)
                done = end + 1
                name = new_name or f"document at line {line}"
                comments = _COMMENTS.match(text, start)
                found = _META_COMMENT.findall(comments[0] if comments else "")
                metadata = {key: value.strip() for key, value in found}
            at = text.find(mark, end)
        yield Block(text[start:], block.source, line, 0, name, metadata)


def squeezed(text: str) -> str:
    return " ".join(text.split())


def as_cells(forms: Sequence[str]) -> Sequence[str]:
    """The forms without line breaks and tabs, such as that of a word hyphenated across lines."""
    return forms if "".join(forms).isprintable() else list(map(squeezed, on_one_line(forms)))


def as_comments(metadata: Mapping[str, str], prefix: str = "") -> list[str]:
    return [
        squeezed(f"# {prefix}{key.replace('=', ' ')} = {value}") for key, value in metadata.items()
    ]


def check_labels(labels: Sequence[str], lines: Sequence[int], source: str) -> Sequence[str]:
    """The labels, unless one of them is none. Bare ones are given a class."""
    distinct = set(labels)
    if all(map(LABEL.fullmatch, distinct)):
        return labels
    if distinct <= BARE_LABELS:
        return [label if label in "O_" else f"{label}-{BARE_CLASS}" for label in labels]
    line, label = next(
        row for row in zip(lines, labels, strict=True) if not LABEL.fullmatch(row[1])
    )
    problem = f"{label[:40]!r} is not a label. Write O, _, or a prefix such as B- and a class"
    raise InputError(source, line, problem)


def check_number(number: str, before: int, source: str, line: int) -> None:
    """Words count from 1 in each sentence, which shows up a blank line too many or too few."""
    if (number == "1") != (before == 0):
        remedy = "Put a blank line before it" if before else "Remove the blank line before it"
        raise InputError(source, line, f"word {number[:9]} is out of place here. {remedy}")


def unless_empty(column: Sequence[str]) -> Sequence[str] | None:
    """A column, or None if it holds only the placeholder `_`."""
    return None if column.count("_") == len(column) else column


def token_lines(source: Source) -> list[str]:
    """The first lines of a file, without the blank ones and the comments."""
    return [line for line in source.sample if line.strip() and not line.startswith("#")][:200]


def format_confidences(confidences: Sequence[float]) -> list[str]:
    return [_THOUSANDTHS[int(1000 * confidence + 0.5)] for confidence in confidences]
