"""What `sensetag tag` writes: a corpus, a table of spans or a page."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.files import plain_name
from sensetag.corpora.formats import WRITABLE
from sensetag.corpora.formats.base import Format
from sensetag.corpora.tagged import Rendering, TaggedBlock
from sensetag.corpora.writing import Part, join_parts, keeps_lines, relabel
from sensetag.reports.csv_output import separator_for
from sensetag.reports.span_table import SpanTable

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
    to = to or _FORMAT_OF_ENDING.get(_ending(path))
    if not to or _ending(path) in _OTHER_BINARIES:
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
    path: str | Path | None, endings: str = ".csv, which Excel opens, or .tsv"
) -> None:
    """Refuse a name that promises a format which we do not write, and advise `endings`."""
    ending = _ending(path)
    if ending in (*_OTHER_BINARIES, *_OTHER_TEXTS):
        raise SensetagError(f"cannot write {ending} files: end the output's name in {endings}")


def names_a_file(path: str | Path) -> bool:
    """Return whether a name has the ending of a format, and so is not meant for a folder."""
    return _ending(path) in (*_FORMAT_OF_ENDING, *_OTHER_TEXTS, *_OTHER_BINARIES)


def _ending(path: str | Path | None) -> str:
    return plain_name(path).suffix.lower() if path else ""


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
