"""Writes documents as a corpus: in the lines that they came in, or in another format."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeGuard

from sensetag.core.errors import SensetagError
from sensetag.corpora.document import Document
from sensetag.corpora.formats import WRITABLE
from sensetag.corpora.formats.base import Block, Format
from sensetag.corpora.formats.conllu import Conllu
from sensetag.corpora.formats.conllu_writing import number_sentences
from sensetag.corpora.formats.dimsum import Dimsum, to_dimsum
from sensetag.corpora.formats.tokens import LineFormat
from sensetag.corpora.reading import Reading
from sensetag.corpora.text.tokeniser import Tokeniser

logger = logging.getLogger(__name__)


class Part(NamedTuple):
    """What is written for one block, and what the user should know of it."""

    text: str
    format: str
    starts_file: bool = False
    note: str | None = None

    @property
    def suffix(self) -> str:
        return WRITABLE[self.format].suffixes[0]


def keeps_lines(format: Format, to: str | None) -> TypeGuard[LineFormat]:
    """Whether `relabel` writes the input's own lines, and so needs no field but the form."""
    return isinstance(format, LineFormat) and to in (None, format.name)


def relabel(
    format: Format, block: Block, documents: Sequence[Document], to: str | None = None
) -> Part:
    """A block with its new labels, by default in its own format if that has a token a line."""
    if keeps_lines(format, to):
        to, tagged = format.name, [each for document in documents for each in document.sentences]
        text = format.annotate(block, tagged)
    else:
        to = to or "columns"
        text = WRITABLE[to].write(documents, (*format.fields, "label"))
    note = None
    if format.has_labels(block) and not to == format.name == "columns" and to != "jsonl":
        note = "in the output, predicted labels take the place of the input's own"
        if to == format.name == "conllu":
            note = "the input's labels move to GoldSupersense=, unless an earlier tagging filled it"
    return Part(text, to, block.offset == 0, note)


def join_parts(parts: Iterable[Part]) -> Iterator[str]:
    """The text of one output."""
    ending, has_documents, numbers = "\n\n", False, count(1)
    notes, formats = set[str](), set[str]()
    for text, name, starts_file, note in parts:
        formats.add(name)
        if len(formats) > 1:
            note = "the output mixes its inputs' formats: give -o a folder, or choose one with --to"
        if note and note not in notes:
            notes.add(note)
            logger.info("%s", note)
        if issubclass(format := WRITABLE[name], LineFormat) and text:
            # One file must not run into the last sentence or the last document of another.
            heading = text.find(format.document_mark or "\0")
            if starts_file and has_documents and not 0 <= heading < text.find("\n\n"):
                text = format.bare_heading + text
            text = f"\n{text}" if starts_file and ending != "\n\n" else text
            ending, has_documents = text[-2:], has_documents or heading >= 0
        yield number_sentences(text, numbers) if name == "conllu" else text


def convert(
    path: str | Path, to: str, reading: Reading, tokeniser: Callable[[], Tokeniser] = Tokeniser
) -> Iterator[str]:
    """The text of a file or a folder in another format, a block at a time.

    `tokeniser` is called only for raw text, since it may have to load a model.
    """
    if to not in WRITABLE:
        raise SensetagError(f"cannot convert to {to!r}: --to takes {', '.join(sorted(WRITABLE))}")
    return join_parts(_converted(path, to, reading, cache(tokeniser)))


def _converted(
    path: str | Path, to: str, reading: Reading, tokeniser: Callable[[], Tokeniser]
) -> Iterator[Part]:
    lost = 0
    for format, block in reading.blocks(path, needs_labels=True):
        documents = [
            each if each.text is None else each.split(tokeniser(), reading.lines)
            for each in format.documents(block)
        ]
        if format.name == to and isinstance(format, Conllu | Dimsum):
            # Sentences do not hold their trees or their gappy units.
            text = format.with_iob2(block) if isinstance(format, Conllu) else block.text
            yield Part(text if text.endswith("\n\n") else f"{text}\n", to)
            continue
        if to in ("dimsum", "text"):
            spans = (span for each in documents for one in each.sentences for span in one.spans)
            lost += sum(to == "text" or not to_dimsum(span.supersense) for span in spans)
        yield Part(WRITABLE[to].write(documents, format.fields), to, block.offset == 0)
    if lost:
        logger.info("%s has no place for %s of the labelled spans", to, f"{lost:,}")
