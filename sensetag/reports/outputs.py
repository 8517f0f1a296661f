"""What `sensetag tag` writes: a corpus, a table of spans or a page."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Generic, TypeVar

from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import plain_name
from sensetag.corpora.formats import WRITABLE
from sensetag.corpora.formats.base import Format
from sensetag.corpora.writing import Part, join_parts, keeps_lines, relabel
from sensetag.reports.spreadsheet import separator_for

if TYPE_CHECKING:
    from sensetag.pipeline.blocks import Tagged

Piece = TypeVar("Piece")

_CORPORA = [name for name in sorted(WRITABLE) if name != "text"]
# The format that the name of a file asks for. With None, the input keeps its own.
_ENDINGS: dict[str, str | None] = {
    **{suffix: name for name in _CORPORA for suffix in WRITABLE[name].suffixes},
    **dict.fromkeys((".txt", *WRITABLE["columns"].suffixes)),
    ".csv": "spans",
    ".html": "html",
    ".htm": "html",
}
# These promise a format that we do not write. Only the first may hold one that we do.
_OTHER_TEXTS = (".json", ".ann", ".xml", ".tei", ".xmi", ".md", ".yaml", ".yml", ".srt", ".vtt")
_OTHER_BINARIES = (
    *(".xlsx", ".xls", ".ods", ".docx", ".doc", ".pdf", ".epub", ".parquet", ".zip", ".spacy"),
    *(".pkl", ".pickle", ".db", ".sqlite", ".png", ".svg", ".rds", ".sav"),
)


@dataclass(frozen=True)
class Rendering(Generic[Piece]):
    """What a worker makes of a tagged block. Less is done for one that needs less."""

    render: Callable[[Tagged], Piece]
    confidence: bool = True
    # Whether it copies the lemmas and PoS tags of a format.
    copies_fields: Callable[[Format], bool] | None = None


@dataclass(frozen=True)
class Output:
    """Workers render the tagged blocks, and one process `write`s the pieces, under a title."""

    rendering: Rendering[Any]
    write: Callable[..., None]
    # Whatever shapes it, other than the model and the input.
    options: str
    # If None, each piece has a suffix of its own.
    suffix: str | None = None


def choose_output(
    to: str | None, path: str | Path | None, confidence: bool = False, waits: bool = False
) -> Output:
    """The output called `to`, or else the one that the name `path` asks for.

    If it `waits`, nobody reads it until it is whole.
    """
    to = to or _ENDINGS.get(_ending(path))
    if not to or _ending(path) in _OTHER_BINARIES:
        check_ending(path, ".tsv (columns), .conllu, .jsonl, .csv (spans, for Excel too) or .html")
    if to == "spans":
        from sensetag.reports.span_table import SpanTable

        table = SpanTable(separator_for(path), waits)
        return Output(Rendering(table.render), table.write, to, ".csv")
    if to == "html":
        from sensetag.reports.text_page import excerpts, write_text_page

        return Output(Rendering(excerpts), write_text_page, to, ".html")
    if to and to not in _CORPORA:
        raise SensetagError(f"cannot tag to {to!r}: --to takes {', '.join(_CORPORA)}, spans, html")
    corpus = Corpus(to, confidence or to == "jsonl")
    suffix = ".jsonl" if to == "jsonl" else None
    rendering = Rendering(corpus.render, corpus.confidence, corpus.copies_fields)
    return Output(rendering, corpus.write, repr(corpus), suffix)


def check_ending(
    path: str | Path | None, endings: str = ".csv, which Excel opens, or .tsv"
) -> None:
    """Refuse a name that promises a format which we do not write."""
    if _ending(path) in (*_OTHER_BINARIES, *_OTHER_TEXTS):
        raise SensetagError(
            f"cannot write {_ending(path)} files: end the name after -o in {endings}"
        )


def names_a_file(path: str | Path) -> bool:
    return _ending(path) in (*_ENDINGS, *_OTHER_TEXTS, *_OTHER_BINARIES)


def _ending(path: str | Path | None) -> str:
    return plain_name(path).suffix.lower() if path else ""


@dataclass(frozen=True)
class Corpus:
    """The tokens with their labels, as `to` or by default in the input's own format."""

    to: str | None
    confidence: bool

    def copies_fields(self, format: Format) -> bool:
        return not keeps_lines(format, self.to)

    def render(self, tagged: Tagged) -> Part:
        part = relabel(tagged.format, tagged.block, tagged.documents, self.to)
        if part.format == "dimsum" and self.confidence:
            problem = "DiMSUM has no column for --confidence. Leave it out, or give `--to columns`"
            raise InputError(tagged.block.source, None, problem)
        return part

    def write(self, parts: Iterable[Part], stream: IO[str], title: str) -> None:
        stream.writelines(join_parts(parts))
