"""The one way in: a file's format gives its documents, and a tokeniser their sentences."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path

from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import plain_name
from sensetag.corpora.document import Document
from sensetag.corpora.formats import FORMATS
from sensetag.corpora.formats.base import FIELDS, INPUT_FIELDS, Block, Format, LabelRows, Opened
from sensetag.corpora.formats.columns import Columns
from sensetag.corpora.formats.roles import parse_names
from sensetag.corpora.formats.text import Text
from sensetag.corpora.inputs import Paths, as_paths, find_inputs
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED, chunks
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Source
from sensetag.corpora.text.tokeniser import Tokeniser

logger = logging.getLogger(__name__)

ColumnNames = str | Sequence[str] | None
_OTHER_NAMES = {"csv": "table", "tsv": "table", "json": "jsonl", "tei": "xml", "txt": "text"}


@dataclass(frozen=True)
class Reading:
    """How to read: the values of --from, --columns, --encoding, --text-column and --lines."""

    format: str | None = None
    columns: ColumnNames = None
    encoding: str = "utf-8"
    text_column: str | None = None
    lines: bool = False
    # Whether a table's first row names its columns. None leaves that to the table's shape.
    header: bool | None = None
    # Whether each line of standard input is answered as it arrives, as a document of its own.
    live: bool = False

    def __post_init__(self) -> None:
        if self.format and self.format not in FORMATS | _OTHER_NAMES:
            names = ", ".join(reversed(FORMATS))
            raise SensetagError(f"cannot read {self.format!r}: --from takes {names}")
        if self.columns:
            parse_names(self.columns)
            if self.format not in (None, "columns") or self.text_column:
                other = "--text-column" if self.text_column else f"`--from {self.format}`"
                raise SensetagError(f"--columns does not go with {other}: drop one")

    def open(self, path: str | Path | Source, tokeniser: Tokeniser | None = None) -> Opened:
        """The format of a file, and its blocks. The file is read once, so it may be a pipe."""
        source = path if isinstance(path, Source) else Source(path, self.encoding)
        name = "columns" if self.columns else _OTHER_NAMES.get(self.format or "", self.format)
        formats = [FORMATS[name]] if name else FORMATS.values()
        tokeniser = tokeniser or Tokeniser()
        return next(filter(None, (format.open(source, self, tokeniser) for format in formats)))

    def split(
        self, format: Format, block: Block, tokeniser: Tokeniser, fields: Sequence[str] = FIELDS
    ) -> list[Document]:
        """The documents of a block, each with its sentences."""
        return [each.split(tokeniser, self.lines) for each in format.documents(block, fields)]

    def blocks(
        self, paths: Paths, tokeniser: Tokeniser | None = None, needs_labels: bool = False
    ) -> Iterator[tuple[Format, Block]]:
        """The blocks of files and folders. Where labels matter, a guessed layout will not do."""
        files = find_inputs(paths)
        # SemCor's folder also holds its licence and notes.
        if any(file.parent.name == "tagfiles" for file in files) or self.format == "semcor":
            named = as_paths(paths)
            files = [f for f in files if plain_name(f).suffix == ".xml" or f in named] or files
        described = None
        for file in files:
            format, blocks = self.open(file, tokeniser)
            if needs_labels and isinstance(format, Columns):
                format.check_labels_are_plain(file)
            if described != format.describe():
                described = format.describe()
                report_format(file, format)
            yield from ((format, block) for block in blocks)

    def batches(
        self, paths: Paths | Source, tokeniser: Tokeniser, fields: Sequence[str] = INPUT_FIELDS
    ) -> Iterator[list[Sentence]]:
        """The sentences of each block. A pipe gives one whenever its writer pauses."""
        if isinstance(paths, Source):
            format, own = self.open(paths, tokeniser)
            blocks: Iterable[tuple[Format, Block]] = ((format, block) for block in own)
        else:
            blocks = self.blocks(paths, tokeniser, needs_labels="label" in fields)
        for format, block in blocks:
            documents = self.split(format, block, tokeniser, fields)
            yield [sentence for document in documents for sentence in document.sentences]

    def texts(self, source: Source) -> Iterator[tuple[Document, Iterator[str]]]:
        """The start of each document, and all its text in parts. Tokens get spaces between them."""
        format, blocks = self.open(source)
        parts = (each for block in blocks for each in format.documents(block, INPUT_FIELDS))
        for whole in _by_document(parts):
            first = next(whole)
            yield (
                first,
                (
                    Text.write([each], ()) if each.text is None else each.text
                    for each in chain([first], whole)
                ),
            )

    def label_rows(self, path: str | Path) -> tuple[Format, Iterator[LabelRows]]:
        """The format of a file, and each sentence's labels as they stand, for scoring."""
        found, blocks = self.open(path)
        report_format(path, found)
        return found, (rows for block in blocks for rows in found.label_rows(block))


def report_format(path: str | Path, format: Format) -> None:
    name = "standard input" if str(path) == "-" else path
    is_guess = isinstance(format, Columns) and format.doubt and "label" not in format.names[-2:]
    advice = ". That is a guess: if it is wrong, give --columns" if is_guess else ""
    logger.info("%s: read as %s%s", name, format.describe(), advice)


def read_documents(
    paths: Paths, format: str | None = None, encoding: str = "utf-8", text_column: str | None = None
) -> Iterator[Document]:
    """The documents of files in any format, each whole: its `text` is what offsets count.

    Args:
        paths: A file or a folder, or several.
        format: The format, as for `--from`. By default each file's own.
        encoding: The encoding of files of text.
        text_column: The name or the number of a table's column that holds the text.
    """
    blocks = Reading(format, None, encoding, text_column).blocks(paths)
    found = (each for kind, block in blocks for each in kind.documents(block, INPUT_FIELDS))
    for parts in map(list, _by_document(found)):
        text = None if parts[0].text is None else "".join(part.text or "" for part in parts)
        yield replace(parts[0], text=text, sentences=[each for p in parts for each in p.sentences])


def _by_document(parts: Iterable[Document]) -> Iterator[Iterator[Document]]:
    starts = 0

    def number(part: Document) -> int:
        nonlocal starts
        starts += not part.is_continued
        return starts

    return (whole for _, whole in groupby(parts, number))


def read_sentences(
    path: Paths,
    format: str | None = None,
    columns: ColumnNames = None,
    encoding: str = "utf-8",
    tokeniser: Tokeniser | None = None,
    *,
    text_column: str | None = None,
    lines: bool = False,
) -> Iterator[Sentence]:
    """Streams the sentences of files in any format, with any labels as IOB2.

    Args:
        path: A file or a folder, or several.
        format: The format, as for `--from`. By default each file's own.
        columns: What each column of a column file holds, such as `"form,pos,_,label"`.
        encoding: The encoding of files of text.
        tokeniser: What splits raw text, such as a model's `tokeniser`. By default, English rules.
        text_column: The name or the number of a table's column that holds the text.
        lines: Whether each line of raw text is one sentence.
    """
    reading = Reading(format, columns, encoding, text_column, lines)
    for batch in reading.batches(path, tokeniser or Tokeniser(), FIELDS):
        yield from batch


def read_corpus(
    paths: Paths, format: str | None = None, columns: ColumnNames = None, encoding: str = "utf-8"
) -> list[Sentence]:
    """The labelled sentences of some files, as one corpus to train or test on.

    Args:
        paths: A file or a folder, or several.
        format: The format, as for `--from`. By default each file's own.
        columns: What each column of a column file holds, such as `"form,pos,_,label"`.
        encoding: The encoding of the files.
    """
    reading = Reading(format, columns, encoding)
    parts: list[tuple[Format, Sentence]] = []
    for path in as_paths(paths):
        part = []
        for found, block in reading.blocks(path, needs_labels=True):
            if "label" not in found.fields and (block.text.strip() or block.rows):
                raise InputError(block.source, None, _no_labels(found))
            part += [(found, sentence) for sentence in found.parse(block)]
        if not part:
            raise InputError(path, None, "it holds no sentence. Give a labelled corpus")
        if not any(chunks(sentence.labels or ()) for _, sentence in part):
            raise InputError(path, None, _no_labels(part[0][0]))
        parts += part
    is_mixed = any(found.labels_modifiers for found, _ in parts)
    return [
        _hide_modifiers(sentence) if is_mixed and not found.labels_modifiers else sentence
        for found, sentence in parts
    ]


def _hide_modifiers(sentence: Sentence) -> Sentence:
    """The sentence with `_` for the adjectives and adverbs, which its corpus leaves as `O`."""
    if not sentence.labels or not sentence.pos:
        return sentence
    pairs = zip(sentence.labels, sentence.pos, strict=True)
    return sentence.with_labels(
        [
            UNANNOTATED if label == OUTSIDE and pos in ("ADJ", "ADV") else label
            for label, pos in pairs
        ]
    )


def _no_labels(format: Format) -> str:
    return (
        f"read as {format.describe()}, it has no labelled span. Give a corpus with labels such as "
        "B-noun.act, or name its layout with --from or --columns"
    )
