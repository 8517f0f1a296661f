"""The formats of `sensetag tag` that are results, not corpora: `spans`, `jsonl` and `html`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

from sensetag.corpora.sentence import Sentence
from sensetag.reports.counts import document_name
from sensetag.reports.spreadsheet import as_text, format_rows, separator_for, write_header
from sensetag.reports.text_page import TextPage

# JSON allows these in a string, but many line readers end a line at them.
_LINE_SEPARATORS = ("\x85", "\u2028", "\u2029")


class Output(Protocol):
    """Workers `render` batches of tagged sentences; one process `write`s the pieces in order."""

    @property
    def suffix(self) -> str: ...

    def render(self, sentences: Sequence[Sentence]) -> Any: ...

    def write(self, pieces: Iterable[Any], stream: IO[str], title: str) -> None: ...


@dataclass(frozen=True)
class SpanTable:
    """One span a row."""

    separator: str = ","

    @property
    def suffix(self) -> str:
        return ".csv" if self.separator == "," else ".tsv"

    def render(self, sentences: Sequence[Sentence]) -> str:
        rows = []
        for sentence in sentences:
            document = as_text(document_name(sentence))
            rows += [
                (
                    *(document, span.start, span.end, as_text(span.text), as_text(span.supersense)),
                    *(_rounded(span.confidence), sentence.line, span.tokens.start),
                )
                for span in sentence.spans
            ]
        return format_rows(rows, self.separator)

    def write(self, pieces: Iterable[str], stream: IO[str], title: str) -> None:
        names = ("document", "start", "end", "text", "supersense", "confidence", "line", "token")
        write_header(names, stream, self.separator)
        stream.writelines(pieces)


class JsonLines:
    """One sentence a line."""

    suffix = ".jsonl"

    def render(self, sentences: Sequence[Sentence]) -> str:
        encode = json.JSONEncoder(ensure_ascii=False).encode
        lines = "".join(f"{encode(_record(sentence))}\n" for sentence in sentences)
        for character in _LINE_SEPARATORS:
            lines = lines.replace(character, f"\\u{ord(character):04x}")
        return lines

    def write(self, pieces: Iterable[str], stream: IO[str], title: str) -> None:
        stream.writelines(pieces)


def _record(sentence: Sentence) -> dict[str, object]:
    offsets = list(sentence.offsets) if sentence.offsets else None
    return {
        "document": document_name(sentence),
        "line": sentence.line,
        "start": offsets[0][0] if offsets else None,
        "end": offsets[-1][1] if offsets else None,
        "text": sentence.text or " ".join(sentence.forms),
        "tokens": sentence.forms,
        "offsets": offsets,
        "labels": sentence.labels,
        "spans": [
            {
                "text": span.text,
                "supersense": span.supersense,
                "confidence": _rounded(span.confidence),
                "start": span.start,
                "end": span.end,
                "tokens": (span.tokens.start, span.tokens.stop),
            }
            for span in sentence.spans
        ],
    }


def _rounded(confidence: float | None) -> float | None:
    return None if confidence is None else round(float(confidence), 3)


OUTPUTS: dict[str, Output] = {"spans": SpanTable(), "jsonl": JsonLines(), "html": TextPage()}


def choose_output(name: str, path: str | Path | None) -> Output:
    """The output called `name`, suited to the file that it goes to."""
    return SpanTable(separator_for(path)) if name == "spans" else OUTPUTS[name]
