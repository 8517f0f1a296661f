"""A block of a file with its sentences, and what a command makes of it once they are tagged."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Generic, TypeVar

from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import Block, Format
from sensetag.corpora.sentence import Sentence

Piece = TypeVar("Piece")


class TaggedBlock(list[Sentence]):
    """The sentences of one block, with where they come from.

    Attributes:
        format: How the block's file is read.
        block: The text or the rows that were read.
        documents: The same sentences by document, and also documents with no sentences.
    """

    def __init__(self, format: Format, block: Block, documents: Sequence[Document]) -> None:
        super().__init__(chain.from_iterable([document.sentences for document in documents]))
        self.format = format
        self.block = block
        self.documents = documents

    def with_sentences(self, sentences: Iterable[Sentence]) -> TaggedBlock:
        """Return a copy in which `sentences` replace the block's own, one for one."""
        remaining = iter(sentences)
        documents = [
            document.with_sentences(list(islice(remaining, len(document.sentences))))
            for document in self.documents
        ]
        return TaggedBlock(self.format, self.block, documents)


@dataclass(frozen=True)
class Rendering(Generic[Piece]):
    """Turns each tagged block into a piece of a command's result.

    It may run in a worker, so its functions and their results must be picklable.

    Attributes:
        render: Makes the piece.
        confidence: Whether `render` needs the probabilities of the labels.
        copies_fields: Tells whether `render` needs the lemmas and PoS tags of a format.
        select: Tells which documents to tag. The others reach `render` with no sentences.
    """

    render: Callable[[TaggedBlock], Piece]
    confidence: bool = True
    copies_fields: Callable[[Format], bool] | None = None
    select: Callable[[Document], bool] | None = None
