"""What `sensetag tag` writes: a corpus, a table of spans or a page."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import attrgetter, sub
from pathlib import Path
from typing import IO, Any

import numpy as np

from sensetag.core.containers import Memo
from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.files import ending_of
from sensetag.corpora.document import document_name
from sensetag.corpora.formats import WRITABLE
from sensetag.corpora.formats.base import Format
from sensetag.corpora.sentence import Sentence, Spans
from sensetag.corpora.tagged import Rendering, TaggedBlock
from sensetag.corpora.writing import Part, join_parts, keeps_lines, relabel
from sensetag.reports.csv_output import (
    ROW_BREAK,
    Rows,
    as_text,
    row_formatter,
    separator_for,
    write_table,
)

_CORPUS_FORMATS = [name for name in sorted(WRITABLE) if name != "text"]
# The format that a file's ending asks for. With None, the input keeps its own.
_FORMAT_OF_ENDING: dict[str, str | None] = {
    **{suffix: name for name in _CORPUS_FORMATS for suffix in WRITABLE[name].suffixes},
    **dict.fromkeys((".txt", *WRITABLE["columns"].suffixes)),
    ".csv": "spans",
    ".html": "html",
    ".htm": "html",
}
# These endings promise a format that we do not write. A text's may hold one that is asked for.
_OTHER_TEXTS = (".json", ".ann", ".xml", ".tei", ".xmi", ".md", ".yaml", ".yml", ".srt", ".vtt")
_OTHER_BINARIES = (
    *(".xlsx", ".xls", ".ods", ".docx", ".doc", ".pdf", ".epub", ".parquet", ".zip", ".spacy"),
    *(".pkl", ".pickle", ".db", ".sqlite", ".png", ".svg", ".rds", ".sav"),
)

SPAN_COLUMNS = (
    *("document", "start", "end", "text", "supersense", "confidence"),
    *("line", "token", "lemma", "sense"),
)

_THOUSANDTHS = np.array([*(str(number / 1000) for number in range(1001)), ""], object)
# The document's name is repeated in each row, so a long document is joined in parts.
_ROWS_AT_A_TIME = 2000
_PARTS_IN_ROW = 9


@dataclass(frozen=True)
class Output:
    """One kind of output.

    Attributes:
        rendering: Turns a tagged block into a piece of the output, in a worker.
        write: Takes the pieces, a stream and a title, in the main process.
        options: All that shapes the output, other than the model and the input.
        suffix: The ending of its files. If None, each piece has a suffix of its own.
    """

    rendering: Rendering[Any]
    write: Callable[..., None]
    options: str
    suffix: str | None = None


def choose_output(
    to: str | None,
    path: str | Path | None,
    confidence: bool = False,
    waits: bool = False,
    *,
    has_senses: bool = False,
    lines: bool = False,
    show: Sequence[str] = (),
) -> Output:
    """Return the output called `to`, or else the one that the ending of `path` asks for.

    Args:
        to: The name of a corpus format, `spans`, `html` or None.
        path: The file that it goes to, if there is just one.
        confidence: Whether a corpus has each label's probability.
        waits: Whether nobody reads the output until it is whole.
        has_senses: Whether the model gives senses.
        lines: Whether a page keeps every line break.
        show: The metadata that a page shows.
    """
    to = to or _FORMAT_OF_ENDING.get(ending_of(path))
    if not to or ending_of(path) in _OTHER_BINARIES:
        check_ending(path, ".tsv (columns), .conllu, .jsonl, .csv (spans, for Excel too) or .html")
    if to == "html":
        from sensetag.reports.text_page import TextPageWriter, render_excerpts

        writer = TextPageWriter(show, lines)
        options = repr((to, sorted(show), lines))
        return Output(Rendering(partial(render_excerpts, show)), writer.write, options, ".html")
    if show:
        raise SensetagError(
            Option("show"), " is for pages: drop it, or give ", Option("to", "html")
        )
    if to == "spans":
        table = SpanTable(separator_for(path), waits, has_senses)
        return Output(Rendering(table.render), table.write, to, ".csv")
    if to and to not in _CORPUS_FORMATS:
        names = ", ".join([*_CORPUS_FORMATS, "spans", "html"])
        raise SensetagError(f"cannot tag to {to!r}: ", Option("to"), f" takes {names}")
    corpus = Corpus(to, confidence or to == "jsonl")
    rendering = Rendering(corpus.render, corpus.confidence, corpus.copies_fields)
    return Output(rendering, corpus.write, repr(corpus), ".jsonl" if to == "jsonl" else None)


def check_ending(
    path: str | Path | None,
    advice: str = ".csv, which Excel opens, or .tsv",
    written: Container[str] = (".csv",),
) -> None:
    """Refuse a name that promises a format, unless its ending is one of `written`."""
    ending = ending_of(path)
    promises_format = _FORMAT_OF_ENDING.get(ending) or ending in (*_OTHER_BINARIES, *_OTHER_TEXTS)
    if promises_format and ending not in written:
        raise SensetagError(f"cannot write {ending} files: end the output's name in {advice}")


def names_a_file(path: str | Path) -> bool:
    """Return whether a name has the ending of a format, and so is not meant for a folder."""
    return ending_of(path) in (*_FORMAT_OF_ENDING, *_OTHER_TEXTS, *_OTHER_BINARIES)


@dataclass(frozen=True)
class Corpus:
    """The tokens with their labels, in the format `to`, or by default in the input's own."""

    to: str | None
    confidence: bool

    def copies_fields(self, format: Format) -> bool:
        """Return whether the lemmas and PoS tags of this input must be read, to be written anew."""
        return not keeps_lines(format, self.to)

    def render(self, tagged: TaggedBlock) -> Part:
        part = relabel(tagged.format, tagged.block, tagged.documents, self.to)
        if part.format == "dimsum" and self.confidence:
            raise InputError(
                tagged.block.source,
                None,
                "DiMSUM has no column for ",
                Option("confidence"),
                ". Leave it out, or give ",
                Option("to", "columns"),
            )
        return part

    def write(self, parts: Iterable[Part], stream: IO[str], title: str) -> None:
        stream.writelines(join_parts(parts))


@dataclass(frozen=True)
class SpanTable:
    """A table with a row for each span.

    Attributes:
        separator: A comma or a tab.
        waits: Whether the header may wait for the last row, and so name all metadata.
        has_senses: Whether the model gives senses. If not, the table has no such column.
    """

    separator: str = ","
    waits: bool = True
    has_senses: bool = False

    def render(self, sentences: Sequence[Sentence]) -> list[Rows]:
        """Return the rows of a block, in groups that share their document and their metadata."""
        spans = Spans(sentences)
        parts = self._parts(spans)
        bounds = spans.span_bounds()
        format_row = row_formatter(self.separator)
        groups = []
        first = 0
        for _, members in groupby(sentences, attrgetter("source", "document", "metadata")):
            stop = first + len(list(members))
            head = format_row([as_text(document_name(sentences[first])), ""])
            metadata = sentences[first].metadata or {}
            # A document with no span still gives the table its columns of metadata.
            for start in range(bounds[first], bounds[stop], _ROWS_AT_A_TIME) or [bounds[stop]]:
                end = min(start + _ROWS_AT_A_TIME, bounds[stop])
                text = "".join(parts[start * _PARTS_IN_ROW : end * _PARTS_IN_ROW])
                groups.append(Rows(text.removesuffix(ROW_BREAK), metadata, head))
            first = stop
        return groups

    def write(self, pieces: Iterable[list[Rows]], stream: IO[str], title: str) -> None:
        names = SPAN_COLUMNS if self.has_senses else SPAN_COLUMNS[:-1]
        write_table(names, pieces, stream, self.separator, self.waits)

    def _parts(self, spans: Spans) -> list[str]:
        """Return the parts of each span's row from `start` on, end to end, with their separators.

        Rows share most parts, so few strings are made. The csv module takes twice as long.
        """
        gap = self.separator
        texts, starts, ends = spans.locate()
        owners = spans.sentence_numbers()
        tokens = map(sub, spans.starts, map(spans.token_bounds.__getitem__, owners))
        line_parts = [f"{gap}{sentence.line or ''}{gap}" for sentence in spans.sentences]
        class_parts = Memo[str, str](lambda name: f"{gap}{self._cell(name)}{gap}")
        token_parts = Memo[int, str](lambda token: f"{token}{gap}")
        columns = [
            [
                gap * 2 if start is None else f"{start}{gap}{end}{gap}"
                for start, end in zip(starts, ends, strict=True)
            ],
            self._cells(texts),
            map(class_parts.__getitem__, spans.supersenses),
            _rounded(spans.confidences()),
            map(line_parts.__getitem__, owners),
            map(token_parts.__getitem__, tokens),
            self._cells(spans.lemmas()),
            [f"{gap}{sense or ''}" for sense in spans.senses()]
            if self.has_senses
            else [""] * len(spans),
        ]
        parts = [ROW_BREAK] * (len(spans) * _PARTS_IN_ROW)
        for position, column in enumerate(columns):
            parts[position::_PARTS_IN_ROW] = column
        return parts

    def _cells(self, texts: list[str]) -> list[str]:
        """Return the texts as cells. Most are one plain word, and need no quoting."""
        quoted = Memo(self._cell)
        return [text if text.isalnum() else quoted[text] for text in texts]

    def _cell(self, text: str) -> str:
        is_plain = text.replace(" ", "").isalnum()
        if is_plain:
            return text
        return row_formatter(self.separator)([as_text(text.replace(ROW_BREAK, "\ufffd"))])


def _rounded(confidences: list[float | None]) -> list[str]:
    """Return each confidence with three decimals, or `""` for None."""
    thousandths = np.rint(1000 * np.array(confidences, float))
    positions = np.nan_to_num(thousandths, nan=-1).astype(int)
    texts: list[str] = _THOUSANDTHS[positions].tolist()
    return texts
