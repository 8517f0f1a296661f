"""The one way in: a file's format gives its documents, and a tokeniser their sentences."""

import io
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path

from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.files import ending_of
from sensetag.corpora.document import Document
from sensetag.corpora.formats import FORMATS, TRANSCRIPT_FORMATS
from sensetag.corpora.formats.base import (
    FIELDS,
    INPUT_FIELDS,
    Block,
    Format,
    LabelRows,
    Opened,
    ReadOptions,
)
from sensetag.corpora.formats.base import ColumnNames as ColumnNames
from sensetag.corpora.formats.columns import Columns, parse_names
from sensetag.corpora.formats.text import Text
from sensetag.corpora.inputs import Paths, as_paths, find_inputs
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED, chunks
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Omissions, Source
from sensetag.corpora.text.tokeniser import Tokeniser

logger = logging.getLogger(__name__)

_FORMAT_ALIASES = {"csv": "table", "tsv": "table", "json": "jsonl", "tei": "xml", "txt": "text"}
# In live input of these formats, each line is read without the lines before it.
_LIVE_BY_LINE = (None, "jsonl", "text")
# These answer each row or sentence, once its last line has come.
_LIVE_BY_RECORD = ("table", "columns", "conllu", "dimsum")


@dataclass(frozen=True)
class Reading(ReadOptions):
    """The options of reading, with the methods that take files to blocks and sentences."""

    def __post_init__(self) -> None:
        if self.format and self.format not in FORMATS | _FORMAT_ALIASES:
            names = ", ".join(reversed(FORMATS))
            raise SensetagError(
                f"cannot read {self.format!r}: ", Option("format"), f" takes {names}"
            )
        if self.columns:
            parse_names(self.columns)
            if self.text_column:
                raise _conflict(Option("columns"), Option("text_column"))
            if self.format not in (None, "columns"):
                raise _conflict(Option("columns"), Option("format", self.format))
        if self.live and self._format_name not in _LIVE_BY_LINE + _LIVE_BY_RECORD:
            raise _conflict(Option("live"), Option("format", self.format))

    @property
    def _format_name(self) -> str | None:
        if self.columns:
            return "columns"
        return _FORMAT_ALIASES.get(self.format or "", self.format)

    def source(self, path: str | Path) -> Source:
        """Return a file to be opened. After its last block, it knows what was left out of it."""
        return Source(path, self.encoding, live=self.live)

    def open(self, path: str | Path | Source, tokeniser: Tokeniser | None = None) -> Opened:
        """Return the format of a file, and its blocks. It is read once, so it may be a pipe."""
        source = path if isinstance(path, Source) else self.source(path)
        is_by_line = self.live and self._format_name in _LIVE_BY_LINE
        open_file = LiveLines.open if is_by_line else _open_as_first_match
        options = replace(self, format=self._format_name) if self.format else self
        return open_file(source, options, tokeniser or Tokeniser())

    def split(
        self, format: Format, block: Block, tokeniser: Tokeniser, fields: Sequence[str] = FIELDS
    ) -> list[Document]:
        """Return the documents of a block, each with its sentences."""
        documents = format.documents(block, fields)
        return [document.split(tokeniser, self.lines) for document in documents]

    def blocks(
        self, paths: Paths | Source, tokeniser: Tokeniser | None = None, needs_labels: bool = False
    ) -> Iterator[tuple[Format, Block]]:
        """Yield the blocks of files and folders, and log how they were read and what was left out.

        With `needs_labels`, a column file whose layout is only a guess is refused.
        """
        omissions = Omissions()
        last_description = None
        for source in self._sources(paths):
            format, blocks = self.open(source, tokeniser)
            if needs_labels and isinstance(format, Columns):
                format.check_labels_are_plain(source.name)
            if format.describe() != last_description:
                last_description = format.describe()
                report_format(source.name, format)
            for block in blocks:
                yield format, block
            omissions.update(source.omissions)
        omissions.report()

    def batches(
        self, paths: Paths | Source, tokeniser: Tokeniser, fields: Sequence[str] = INPUT_FIELDS
    ) -> Iterator[list[Sentence]]:
        """Yield the sentences of each block."""
        for format, block in self.blocks(paths, tokeniser, needs_labels="label" in fields):
            documents = self.split(format, block, tokeniser, fields)
            yield [sentence for document in documents for sentence in document.sentences]

    def texts(self, source: Source) -> Iterator[tuple[Document, Iterator[str]]]:
        """Yield each document's first part, and all its text in parts. Tokens are spaced out."""
        format, blocks = self.open(source)
        parts = (part for block in blocks for part in format.documents(block, INPUT_FIELDS))
        for document_parts in _group_by_document(parts):
            first = next(document_parts)
            yield first, map(_running_text, chain([first], document_parts))

    def label_rows(self, path: str | Path) -> tuple[Format, Iterator[LabelRows]]:
        """Return the format of a file, and each sentence's labels as they stand, for scoring."""
        format, blocks = self.open(path)
        report_format(path, format)
        return format, (rows for block in blocks for rows in format.label_rows(block))

    def _sources(self, paths: Paths | Source) -> Iterable[Source]:
        if isinstance(paths, Source):
            return [paths]
        files = find_inputs(paths)
        # SemCor's folder also holds its licence and notes.
        if self.format == "semcor" or any(file.parent.name == "tagfiles" for file in files):
            named = as_paths(paths)
            corpus = [file for file in files if ending_of(file) == ".xml" or file in named]
            files = corpus or files
        return map(self.source, files)


class LiveLines(Format):
    """Lines of raw text or of JSON. Each is read as a file of its own, as soon as it arrives."""

    name = "live"
    title = "a document on each line"

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened:
        return cls(), _live_blocks(source, reading, tokeniser)

    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        return list(block.rows)


def _live_blocks(source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Iterator[Block]:
    """Yield a block for each line, before the next line is read."""
    offset = 0
    for number, line in enumerate(source.lines(), 1):
        is_json = reading.format == "jsonl" if reading.format else line.startswith('{"')
        if is_json and line.strip():
            try:
                documents = _json_documents(line, source.name, reading, tokeniser)
            except InputError as error:
                raise InputError(source.name, number, *error.problem) from error
        else:
            documents = [Document(source.name, text=line)]
        rows = [_on_line(document, number) for document in documents]
        yield Block("", source.name, number, offset, rows=rows)
        offset += len(line) + 1


def _json_documents(
    line: str, name: str, reading: ReadOptions, tokeniser: Tokeniser
) -> list[Document]:
    """Return the documents of one line of JSON, as if it were a whole file."""
    source = Source(name, stream=io.BytesIO(line.encode()))
    format, blocks = _open_as_first_match(source, replace(reading, format="jsonl"), tokeniser)
    return [document for block in blocks for document in format.documents(block, INPUT_FIELDS)]


def _on_line(document: Document, number: int) -> Document:
    """Return a document, and any sentences that it has, named after a line of live input."""
    name = f"line {number}"
    sentences = [replace(sentence, document=name, line=number) for sentence in document.sentences]
    return replace(document, name=name, line=number, sentences=sentences)


def _open_as_first_match(source: Source, options: ReadOptions, tokeniser: Tokeniser) -> Opened:
    """Open a file in the format that `options` name, or else in the first that recognises it."""
    name = "columns" if options.columns else options.format
    if name == "transcript":
        candidates = TRANSCRIPT_FORMATS
    else:
        candidates = [FORMATS[name]] if name else list(FORMATS.values())
    attempts = (format.open(source, options, tokeniser) for format in candidates)
    return next(filter(None, attempts))


def _conflict(first: Option, second: Option) -> SensetagError:
    return SensetagError(first, " does not go with ", second, ": drop one")


def _running_text(document: Document) -> str:
    return Text.write([document], ()) if document.text is None else document.text


def _group_by_document(parts: Iterable[Document]) -> Iterator[Iterator[Document]]:
    """Return the parts of each document in turn."""
    documents_seen = 0

    def document_number(part: Document) -> int:
        nonlocal documents_seen
        if not part.is_continued:
            documents_seen += 1
        return documents_seen

    return (group for _, group in groupby(parts, document_number))


def _join_parts(parts: Sequence[Document]) -> Document:
    first = parts[0]
    text = None if first.text is None else "".join(part.text or "" for part in parts)
    sentences = [sentence for part in parts for sentence in part.sentences]
    # A turn that runs over the end of a part is in the next part too.
    turns = tuple(dict.fromkeys(turn for part in parts for turn in part.turns))
    return replace(first, text=text, sentences=sentences, turns=turns)


def report_format(path: str | Path, format: Format) -> None:
    """Log how a file is read."""
    name = "standard input" if str(path) == "-" else path
    if isinstance(format, Columns) and format.doubt and "label" not in format.names[-2:]:
        note = "%s: read as %s. That is a guess: if it is wrong, give %s"
        logger.info(note, name, format.describe(), Option("columns"))
    else:
        logger.info("%s: read as %s", name, format.describe())


def read_documents(
    paths: Paths,
    format: str | None = None,
    encoding: str = "utf-8",
    text_column: str | None = None,
    *,
    header: bool | None = None,
) -> Iterator[Document]:
    """Yield the documents of files in any format, each whole: its `text` is what offsets count.

    Args:
        paths: A file or a folder, or several.
        format: The format, as for `--from`. By default each file's own.
        encoding: The encoding of files of text.
        text_column: The name or the number of a table's column that holds the text.
        header: Whether a table's first row names its columns. By default its shape decides.
    """
    blocks = Reading(format, None, encoding, text_column, header=header).blocks(paths)
    parts = (part for found, block in blocks for part in found.documents(block, INPUT_FIELDS))
    for document_parts in _group_by_document(parts):
        yield _join_parts(list(document_parts))


def read_sentences(
    path: Paths,
    format: str | None = None,
    columns: ColumnNames = None,
    encoding: str = "utf-8",
    tokeniser: Tokeniser | None = None,
    *,
    text_column: str | None = None,
    lines: bool = False,
    header: bool | None = None,
) -> Iterator[Sentence]:
    """Yield the sentences of files in any format, with any labels as IOB2.

    Args:
        path: A file or a folder, or several.
        format: The format, as for `--from`. By default each file's own.
        columns: What each column of a column file holds, such as `"form,pos,_,label"`.
        encoding: The encoding of files of text.
        tokeniser: What splits raw text, such as a model's `tokeniser`. By default, English rules.
        text_column: The name or the number of a table's column that holds the text.
        lines: Whether each line of raw text is one sentence.
        header: Whether a table's first row names its columns. By default its shape decides.
    """
    reading = Reading(format, columns, encoding, text_column, lines, header)
    for batch in reading.batches(path, tokeniser or Tokeniser(), FIELDS):
        yield from batch


def read_corpus(
    paths: Paths,
    format: str | None = None,
    columns: ColumnNames = None,
    encoding: str = "utf-8",
    *,
    header: bool | None = None,
) -> list[Sentence]:
    """Return the labelled sentences of some files, as one corpus to train or test on.

    Args:
        paths: A file or a folder, or several.
        format: The format, as for `--from`. By default each file's own.
        columns: What each column of a column file holds, such as `"form,pos,_,label"`.
        encoding: The encoding of the files.
        header: Whether a table's first row names its columns. By default its shape decides.
    """
    reading = Reading(format, columns, encoding, header=header)
    corpus = [pair for path in as_paths(paths) for pair in _read_labelled(reading, path)]
    if not any(found.labels_modifiers for found, _ in corpus):
        return [sentence for _, sentence in corpus]
    return [
        sentence if found.labels_modifiers else _mask_modifiers(sentence)
        for found, sentence in corpus
    ]


def _read_labelled(reading: Reading, path: Path) -> list[tuple[Format, Sentence]]:
    """Return the sentences of a file or folder, each with its format. Some must have a span."""
    pairs = []
    for format, block in reading.blocks(path, needs_labels=True):
        if "label" not in format.fields and (block.text.strip() or block.rows):
            raise _no_labels(block.source, format)
        pairs += [(format, sentence) for sentence in format.parse(block)]
    if not pairs:
        raise InputError(path, None, "it holds no sentence. Give a labelled corpus")
    if not any(chunks(sentence.labels or ()) for _, sentence in pairs):
        first_format, _ = pairs[0]
        raise _no_labels(path, first_format)
    return pairs


def _mask_modifiers(sentence: Sentence) -> Sentence:
    """Return the sentence with `_` for the adjectives and adverbs that its corpus leaves as `O`."""
    if not sentence.labels or not sentence.pos:
        return sentence
    labels = [
        UNANNOTATED if label == OUTSIDE and pos in ("ADJ", "ADV") else label
        for label, pos in zip(sentence.labels, sentence.pos, strict=True)
    ]
    return sentence.with_labels(labels)


def _no_labels(path: str | Path, format: Format) -> InputError:
    return InputError(
        path,
        None,
        f"read as {format.describe()}, it has no labelled span. Give a corpus with labels such as "
        "B-noun.act, or name its layout with ",
        Option("format"),
        " or ",
        Option("columns"),
    )
