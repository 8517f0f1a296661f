"""What every format does: it knows its files, cuts them into blocks, and gives their documents."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

from sensetag.core.errors import InputError, Option
from sensetag.corpora.document import Document, Turn
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.text.tokeniser import Tokeniser

FIELDS = ("form", "lemma", "pos", "label")
# What tagging reads.
INPUT_FIELDS = FIELDS[:3]
MAX_SENTENCE_CHARACTERS = 1_000_000

ColumnNames = str | Sequence[str] | None

_LAST_BLANK_LINE = re.compile(r"(?s:.*)\n[^\S\n]*+\n")
_LINES_WITH_TEXT = re.compile(r"(?m)^(?:[^\S\n]*+\S.*\n?)+")


@dataclass(frozen=True)
class ReadOptions:
    """What the user has said about how to read. `Reading` adds the methods that do it.

    Attributes:
        format: The name of the format. None leaves that to each file's name and start.
        columns: What each column of a column file holds, such as `"form,pos,_,label"`.
        encoding: The encoding of files of text.
        text_column: The name or the number of a table's column that holds the text.
        lines: Whether each line of raw text is one sentence.
        header: Whether a table's first row names its columns. None leaves that to its shape.
        live: Whether each line is answered as it arrives, as a document of its own.
    """

    format: str | None = None
    columns: ColumnNames = None
    encoding: str = "utf-8"
    text_column: str | None = None
    lines: bool = False
    header: bool | None = None
    live: bool = False


@dataclass(frozen=True)
class Block:
    """Whole sentences cut from a file, which a worker can read without the rest of the file.

    Attributes:
        text: The stretch of the file, or of the prose that was taken out of it.
        source: The file.
        line: The line where `text` starts.
        offset: The characters before `text`.
        document: The name of the document that is under way where the block starts.
        metadata: That document's metadata.
        rows: For a table, its documents. `text` is then empty.
        turns: For a transcript, the turns that lie in `text`, wholly or in part.
    """

    text: str
    source: str = "text"
    line: int = 1
    offset: int = 0
    document: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    rows: Sequence[Document] = ()
    turns: Sequence[Turn] = ()

    @property
    def size(self) -> int:
        """The number of characters to be tagged."""
        return len(self.text) + sum(len(row.text or "") for row in self.rows)

    def part(self, start: int, end: int | None = None) -> Block:
        """Return the block of `text[start:end]`."""
        line = self.line + self.text.count("\n", 0, start)
        return replace(self, text=self.text[start:end], line=line, offset=self.offset + start)

    def paragraphs(self) -> Iterator[list[tuple[int, str]]]:
        """Yield each run of lines between blank ones, as pairs of line number and line."""
        line = self.line
        counted_to = 0
        for run in _LINES_WITH_TEXT.finditer(self.text):
            line += self.text.count("\n", counted_to, run.start())
            counted_to = run.start()
            yield list(enumerate(run[0].removesuffix("\n").split("\n"), line))


@dataclass(frozen=True, slots=True)
class LabelRows:
    """The labels of one sentence as the file has them, unrepaired, for scoring."""

    forms: Sequence[str]
    lines: Sequence[int]
    labels: Sequence[str]
    # The labels that tagging found in its input, where the file keeps them beside its own.
    gold: Sequence[str] | None = None
    # A `-DOCSTART-` row, which stands alone and is no token.
    is_document_start: bool = False


Opened = tuple["Format", Iterator[Block]]


class Format(ABC):
    """How one file is read. It holds no open file, so it travels to workers with each block."""

    # The value of the option `format`.
    name: ClassVar[str]
    # The name in messages.
    title: ClassVar[str]
    # The endings that name the format. Files that we write get the first.
    suffixes: ClassVar[tuple[str, ...]] = ()
    is_writable: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened | None:
        """Return the format of `source` and its blocks, or None if it is in another format.

        If `reading.format` names this format, the file is not tested. Whatever text the blocks
        leave out is added to `source.omissions`.
        """

    @abstractmethod
    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        """Return the documents of a block. Where it comes as tokens, `fields` are read."""

    def describe(self) -> str:
        """Return how the file is read, to follow the words "read as"."""
        return self.title

    @property
    def fields(self) -> tuple[str, ...]:
        """Which of FIELDS the file holds."""
        return ("form",)

    @property
    def labels_modifiers(self) -> bool:
        """Whether `O` on an adjective or an adverb says that it has no class."""
        return True

    def has_labels(self, block: Block) -> bool:
        """Return whether the block's tokens have labels."""
        return "label" in self.fields

    def parse(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Sentence]:
        """Return the sentences of a block that comes as tokens."""
        documents = self.documents(block, fields)
        return [sentence for document in documents for sentence in document.sentences]

    def label_rows(self, block: Block) -> Iterator[LabelRows]:
        """Yield the labels of each sentence of a block, for scoring."""
        raise InputError(
            block.source,
            None,
            f"this is read as {self.describe()}, and scoring needs labels in columns, CoNLL-U, "
            "DiMSUM or JSON Lines. Tag or convert it first, or name its format with ",
            Option("format"),
        )

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        """Return the text of documents whose sentences have `fields`, if `is_writable`."""
        raise NotImplementedError


def after_last_blank_line(text: str) -> int:
    """Return the offset after the last blank line of `text`, or 0 if it has none."""
    found = _LAST_BLANK_LINE.match(text)
    return found.end() if found else 0


def split_into_blocks(
    source: Source, pieces: Iterable[str], find_cut: Callable[[str], int]
) -> Iterator[Block]:
    """Yield the text of `pieces` as blocks of whole sentences. An empty text gives one block.

    `find_cut` returns the length of the whole sentences at the start of a text.
    """
    rest = Block("", source.name)
    for piece in pieces:
        # A file is cut only once more text has come, which keeps a short one in one block.
        ready = rest.text + piece if source.live else rest.text
        length = find_cut(ready) if piece else 0
        rest = replace(rest, text=rest.text + piece)
        if length:
            yield rest.part(0, length)
            rest = rest.part(length)
        elif len(ready) > MAX_SENTENCE_CHARACTERS:
            raise InputError(
                source.name,
                rest.line,
                f"no sentence ends in the next {MAX_SENTENCE_CHARACTERS:,} characters. Put a blank "
                "line after each sentence, or for running text give ",
                Option("format", "text"),
            )
    if rest.text or not rest.offset:
        yield rest
