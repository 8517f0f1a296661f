"""Writes documents as a corpus: in the lines that they came in, or in another format."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeGuard

from sensetag.core.errors import Option, SensetagError
from sensetag.corpora.document import Document
from sensetag.corpora.formats import WRITABLE
from sensetag.corpora.formats.base import Block, Format
from sensetag.corpora.formats.conllu import Conllu, number_sentences
from sensetag.corpora.formats.dimsum import Dimsum, to_dimsum
from sensetag.corpora.formats.token_lines import LineFormat
from sensetag.corpora.reading import Reading
from sensetag.corpora.sentence import Spans
from sensetag.corpora.text.tokeniser import Tokeniser

logger = logging.getLogger(__name__)

_MIXED_FORMATS = "the output mixes its inputs' formats: write to a folder, or choose one format"


class Part(NamedTuple):
    """What is written for one block.

    Attributes:
        text: The output.
        format: The name of its format.
        starts_file: Whether the block is the first of its input file.
        note: What the user should be told of it, once in a run.
    """

    text: str
    format: str
    starts_file: bool = False
    note: str | None = None

    @property
    def suffix(self) -> str:
        return WRITABLE[self.format].suffixes[0]


def keeps_lines(format: Format, to: str | None) -> TypeGuard[LineFormat]:
    """Return whether `relabel` writes the input's own lines, and so needs only the forms."""
    return isinstance(format, LineFormat) and to in (None, format.name)


def relabel(
    format: Format, block: Block, documents: Sequence[Document], to: str | None = None
) -> Part:
    """Return a block with its new labels, by default in its own format if that has token lines."""
    if keeps_lines(format, to):
        to = format.name
        tagged = [sentence for document in documents for sentence in document.sentences]
        text = format.annotate(block, tagged)
    else:
        to = to or "columns"
        text = WRITABLE[to].write(documents, (*format.fields, "label"))
    note = _note_on_old_labels(format.name, to) if format.has_labels(block) else None
    return Part(text, to, starts_file=block.offset == 0, note=note)


def _note_on_old_labels(input_format: str, output_format: str) -> str | None:
    if output_format == "jsonl" or input_format == output_format == "columns":
        return None
    if input_format == output_format == "conllu":
        return "the input's labels move to GoldSupersense=, unless an earlier tagging filled it"
    return "in the output, predicted labels take the place of the input's own"


def join_parts(parts: Iterable[Part]) -> Iterator[str]:
    """Yield the text of one output, in which no file runs into the one before it."""
    sentence_numbers = count(1)
    notes: set[str] = set()
    formats: set[str] = set()
    is_in_sentence = False
    is_in_document = False
    for part in parts:
        formats.add(part.format)
        note = _MIXED_FORMATS if len(formats) > 1 else part.note
        if note and note not in notes:
            notes.add(note)
            logger.info("%s", note)

        text = part.text
        format = WRITABLE[part.format]
        if issubclass(format, LineFormat) and text:
            first_heading = text.find(format.document_mark) if format.document_mark else -1
            starts_document = 0 <= first_heading < text.find("\n\n")
            if part.starts_file and is_in_document and not starts_document:
                text = format.bare_heading + text
            if part.starts_file and is_in_sentence:
                text = f"\n{text}"
            is_in_sentence = not text.endswith("\n\n")
            is_in_document = is_in_document or first_heading >= 0
        yield number_sentences(text, sentence_numbers) if format is Conllu else text


def convert(
    path: str | Path, to: str, reading: Reading, tokeniser: Callable[[], Tokeniser] = Tokeniser
) -> Iterator[str]:
    """Return the text of a file or a folder in another format, a block at a time.

    `tokeniser` is called only for raw text, since it may have to load a model.
    """
    if to not in WRITABLE:
        choices = ", ".join(sorted(WRITABLE))
        raise SensetagError(f"cannot convert to {to!r}: ", Option("to"), f" takes {choices}")
    return join_parts(_converted(path, to, reading, cache(tokeniser)))


def _converted(
    path: str | Path, to: str, reading: Reading, tokeniser: Callable[[], Tokeniser]
) -> Iterator[Part]:
    lost_spans = 0
    for format, block in reading.blocks(path, needs_labels=True):
        documents = [
            document if document.text is None else document.split(tokeniser(), reading.lines)
            for document in format.documents(block)
        ]
        if format.name == to and isinstance(format, Conllu | Dimsum):
            # Sentences do not hold their trees or their gappy units, so the lines are kept.
            text = format.with_iob2(block) if isinstance(format, Conllu) else block.text
            yield Part(text if text.endswith("\n\n") else f"{text}\n", to)
            continue
        if to in ("dimsum", "text"):
            spans = Spans([sentence for each in documents for sentence in each.sentences])
            lost_spans += sum(to == "text" or not to_dimsum(name) for name in spans.supersenses)
        text = WRITABLE[to].write(documents, format.fields)
        yield Part(text, to, starts_file=block.offset == 0)
    if lost_spans:
        logger.info("%s has no place for %s of the labelled spans", to, f"{lost_spans:,}")
