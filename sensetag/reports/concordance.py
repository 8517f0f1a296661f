"""The spans of a class or a lemma, in their context."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, groupby
from typing import IO, TYPE_CHECKING, NamedTuple

from sensetag.core.errors import printable
from sensetag.corpora.document import document_name
from sensetag.corpora.labels import Chunk
from sensetag.corpora.sentence import Sentence
from sensetag.reports.counts import SpanFinder
from sensetag.reports.results import RowGroup, RowStream

if TYPE_CHECKING:
    from sensetag.pipeline.blocks import Tagged

WIDTH = 60


class Line(NamedTuple):
    document: str
    start: int | None
    end: int | None
    left: str
    text: str
    right: str
    supersense: str
    lemma: str
    confidence: float | None
    line: int | None
    token: int
    metadata: Mapping[str, str]


class Context:
    """The sentences of one document, as running text."""

    def __init__(self, sentences: Sequence[Sentence], finder: SpanFinder) -> None:
        self._sentences, self._finder = sentences, finder
        texts = [each.text if _is_raw(each) else " ".join(each.forms) for each in sentences]
        self._text = " ".join(map(str, texts))
        self._starts = list(accumulate((len(str(text)) + 1 for text in texts), initial=0))

    def line(self, number: int, chunk: Chunk, width: int = WIDTH) -> Line:
        """A span of sentence `number`, with the whole words that fit in `width` on each side."""
        sentence, (first, stop, name) = self._sentences[number], chunk
        forms, at, start, end = sentence.forms, self._starts[number], None, None
        if sentence.offsets and _is_raw(sentence):
            start, end = sentence.offsets[first][0], sentence.offsets[stop - 1][1]
            at, size = at + start - sentence.offsets[0][0], end - start
        else:
            at, size = at + len(" ".join([*forms[:first], ""])), len(" ".join(forms[first:stop]))
        # Twice the width leaves room for the runs of spaces that are squeezed out.
        before = self._text[max(0, at - 2 * width - 1) : at]
        after = self._text[at + size : at + size + 2 * width + 1]
        texts = (
            _fitted(before[::-1], width)[::-1],
            self._text[at : at + size],
            _fitted(after, width),
        )
        confidence = (
            round(min(sentence.confidences[first:stop]), 3) if sentence.confidences else None
        )
        supersense, lemma = self._finder.key(name, *forms[first:stop])
        found = supersense, lemma, confidence, sentence.line, first
        place = document_name(sentence), start, end
        return Line._make((*place, *texts, *found, sentence.metadata or {}))


def _is_raw(sentence: Sentence) -> bool:
    return sentence.offsets is not None and sentence.text is not None


def _fitted(text: str, width: int) -> str:
    """The start of a text on one line. A space is kept if it stands first."""
    squeezed = " ".join(f".{text}".split())[1:]
    return squeezed if len(squeezed) <= width else squeezed[: width + 1].rpartition(" ")[0]


@dataclass(frozen=True)
class Search:
    """Called with a block, it gives the lines of `classes` and, if there are any, of `words`."""

    classes: frozenset[str]
    # Each as its tokens.
    words: Sequence[tuple[str, ...]]
    width: int
    min_confidence: float

    def __call__(self, tagged: Tagged) -> list[Line]:
        finder, lines = SpanFinder(tagged, self.min_confidence), list[Line]()

        @cache
        def lemmas(name: str) -> set[str]:
            """A word stands for itself, and for its lemma: `came` finds all of `come`."""
            plain = SpanFinder([]).key
            return {key(name, *word)[1] for word in self.words for key in (finder.key, plain)}

        for document in tagged.documents:
            found = [
                (number, (start, stop, name))
                for number, sentence in enumerate(document.sentences)
                for start, stop, name in finder.chunks(sentence)
                if name in self.classes
                if not self.words
                or finder.key(name, *sentence.forms[start:stop])[1] in lemmas(name)
            ]
            context = Context(document.sentences if found else (), finder)
            lines += [context.line(number, chunk, self.width) for number, chunk in found]
        return lines


def concordance_rows(lines: Iterable[Line]) -> RowStream:
    runs = groupby(lines, lambda line: (line.document, line.metadata))
    row_groups = (RowGroup((name,), [each[1:-1] for each in run], own) for (name, own), run in runs)
    return RowStream(Line._fields[:-1], row_groups)


def fitting_width() -> int:
    """The context that leaves a terminal room for a span, a class and a short place."""
    return max(20, min(WIDTH, (shutil.get_terminal_size((140, 0)).columns - 70) // 2))


def write_aligned(lines: Iterable[Line], stream: IO[str], width: int) -> None:
    """For a terminal: the spans stand under one another, and the place follows."""
    from rich.cells import cell_len

    for line in lines:
        left, rest = map(printable, (line.left, f"[{' '.join(line.text.split())}]{line.right}"))
        place = f"line {line.line}" if line.start is None else f"{line.start}-{line.end}"
        before, after = " " * (width - cell_len(left)), " " * (width + 14 - cell_len(rest))
        about = printable(f"{line.supersense}  {line.document} {place}")
        stream.write(f"{before}{left}{rest}{after}  {about}\n")
