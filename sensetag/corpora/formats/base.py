"""What every format does: it knows its files, cuts them into blocks, and gives their documents."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar

from sensetag.core.errors import InputError

if TYPE_CHECKING:
    from sensetag.corpora.document import Document
    from sensetag.corpora.reading import Reading
    from sensetag.corpora.sentence import Sentence
    from sensetag.corpora.source import Source
    from sensetag.corpora.text.tokeniser import Tokeniser

FIELDS = ("form", "lemma", "pos", "label")
# What tagging reads.
INPUT_FIELDS = FIELDS[:3]
MAX_SENTENCE_CHARACTERS = 1_000_000

_LAST_BLANK_LINE = re.compile(r"(?s:.*)\n[^\S\n]*+\n")
_LINES_WITH_TEXT = re.compile(r"(?m)^(?:[^\S\n]*+\S.*\n?)+")


@dataclass(frozen=True)
class Block:
    """Whole sentences cut from a file, which a worker can read without the rest of it."""

    text: str
    source: str = "text"
    line: int = 1
    offset: int = 0
    # The document that is under way where the block starts.
    document: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    # A table's block has these, and no text.
    rows: Sequence[Document] = ()
    # A pipe has brought no more for now, so the answer must not wait for the next block.
    ends_in_pause: bool = False

    @property
    def size(self) -> int:
        return len(self.text) + sum(len(row.text or "") for row in self.rows)

    def part(self, start: int, end: int | None = None) -> Block:
        line = self.line + self.text.count("\n", 0, start)
        return replace(self, text=self.text[start:end], line=line, offset=self.offset + start)

    def paragraphs(self) -> Iterator[list[tuple[int, str]]]:
        """Each run of lines between blank ones, with their numbers."""
        number, counted = self.line, 0
        for run in _LINES_WITH_TEXT.finditer(self.text):
            number += self.text.count("\n", counted, run.start())
            counted = run.start()
            yield list(enumerate(run[0].removesuffix("\n").split("\n"), number))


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

    # For --from and --to, and for people.
    name: ClassVar[str]
    title: ClassVar[str]
    # The endings that name the format. What we write gets the first.
    suffixes: ClassVar[tuple[str, ...]] = ()
    is_writable: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def open(cls, source: Source, reading: Reading, tokeniser: Tokeniser) -> Opened | None:
        """How `source` is read, and its blocks. None if it is not in this format.

        A file is taken as it is if `reading.format` names this format.
        """

    @abstractmethod
    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        """The documents of a block. Of tokens, `fields` are read."""

    def describe(self) -> str:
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
        return "label" in self.fields

    def parse(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Sentence]:
        """The sentences of a block that comes as tokens."""
        return [each for document in self.documents(block, fields) for each in document.sentences]

    def label_rows(self, block: Block) -> Iterator[LabelRows]:
        raise InputError(
            block.source,
            None,
            f"this is read as {self.describe()}, and scoring needs labels in columns, CoNLL-U, "
            "DiMSUM or JSON Lines. Tag or convert it first, or name its format with --from",
        )

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        """The text of documents whose sentences have `fields`, if the format `is_writable`."""
        raise NotImplementedError


def after_last_blank_line(text: str) -> int:
    whole = _LAST_BLANK_LINE.match(text)
    return whole.end() if whole else 0


def cut_blocks(
    source: Source, pieces: Iterable[str], cut: Callable[[str, bool], int]
) -> Iterator[Block]:
    """`cut` gives the length of a text's whole sentences, and is told if a pause follows it."""
    rest, was_paused = Block("", source.name), False
    for piece in pieces:
        # Cutting only once more text has come keeps a short file in one block.
        if piece and not was_paused and (length := cut(rest.text, False)):
            yield rest.part(0, length)
            rest = rest.part(length)
        elif len(rest.text) > MAX_SENTENCE_CHARACTERS:
            raise InputError(
                source.name,
                rest.line,
                f"no sentence ends in the next {MAX_SENTENCE_CHARACTERS:,} characters. Put a blank "
                "line after each sentence, or give `--from text` for running text",
            )
        rest = replace(rest, text=rest.text + piece)
        if was_paused := source.is_paused:
            length = cut(rest.text, True)
            yield replace(rest.part(0, length), ends_in_pause=True)
            rest = rest.part(length)
    if rest.text or not rest.offset:
        yield rest
