"""The table of `tag --to spans`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import IO

import numpy as np
from numpy.typing import NDArray

from sensetag.core.arrays import Integers
from sensetag.corpora.document import document_name
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.offsets import Offsets
from sensetag.reports.spans import Spans
from sensetag.reports.spreadsheet import Rows, as_text, row_formatter, write_table
from sensetag.tagger.lexicon.lemmas import Lemmatiser

_NAMES = "document", "start", "end", "text", "supersense", "confidence", "line", "token", "lemma"
_THOUSANDTHS = np.array([*(str(number / 1000) for number in range(1001)), ""], object)
_SENTENCES_AT_A_TIME = 200


@dataclass(frozen=True)
class SpanTable:
    """One span a row. If it `waits`, nobody reads it until it is whole."""

    separator: str = ","
    waits: bool = True

    def render(self, sentences: Sequence[Sentence]) -> list[Rows]:
        spans, format_row = Spans(sentences), row_formatter(self.separator)
        columns, before, done, pieces = self._columns(spans), spans.before.tolist(), 0, []
        for _, group in groupby(sentences, lambda s: (s.source, s.document, s.metadata)):
            first, size = sentences[done], len(list(group))
            head, end = format_row([as_text(document_name(first)), ""]), done + size
            for start in range(done, end, _SENTENCES_AT_A_TIME):
                rows = columns[before[start] : before[min(start + _SENTENCES_AT_A_TIME, end)]]
                pieces.append(Rows(list(map("".join, rows.tolist())), first.metadata or {}, head))
            done = end
        return pieces

    def write(self, pieces: Iterable[list[Rows]], stream: IO[str], title: str) -> None:
        write_table(_NAMES, pieces, stream, self.separator, self.waits)

    def _columns(self, spans: Spans) -> NDArray[np.object_]:
        """For each span, the parts of its row. Rows share them, so few strings are made."""
        gap, format_row = self.separator, row_formatter(self.separator)
        of_span, (distinct, places) = Lemmatiser.of(spans.sentences).of_span, spans.distinct()

        def cell(text: str) -> str:
            is_plain = text.isalnum() or text.replace(" ", "").isalnum()
            return text if is_plain else format_row([as_text(text)])

        def chosen(texts: Iterable[str], rows: Integers) -> NDArray[np.object_]:
            return np.fromiter(texts, object).take(rows)

        is_raw = np.array([bool(s.offsets) and s.text is not None for s in spans.sentences], bool)
        starts, ends, origins = _offsets(spans, is_raw)
        texts = chosen([cell(" ".join(words)) for words, _ in distinct], places)
        longer = np.flatnonzero((spans.stops - spans.starts > 1) & is_raw[spans.owners])
        bounds = spans.owners, starts - origins, ends - origins
        texts[longer] = [
            cell((spans.sentences[owner].text or "")[start:end])
            for owner, start, end in zip(*(each[longer].tolist() for each in bounds), strict=True)
        ]
        tokens = spans.starts - spans.firsts[spans.owners]
        offsets = np.column_stack([*_digits(starts, gap), *_digits(ends, gap)])
        offsets[~is_raw[spans.owners]] = "", gap, "", gap
        columns = [
            texts,
            chosen([f"{gap}{name and cell(name)}{gap}" for name in spans.names], spans.classes),
            _THOUSANDTHS[np.rint(1000 * np.nan_to_num(spans.confidences(), nan=-1e-3)).astype(int)],
            chosen([f"{gap}{each.line or ''}{gap}" for each in spans.sentences], spans.owners),
            chosen([f"{token}{gap}" for token in range(tokens.max(initial=0) + 1)], tokens),
            chosen([cell(" ".join(of_span(*each))) for each in distinct], places),
        ]
        return np.column_stack([offsets, *columns])


def _offsets(spans: Spans, is_raw: NDArray[np.bool_]) -> tuple[Integers, Integers, Integers]:
    """Where each span starts and ends, and where its sentence starts. 0 in tokenised input."""
    pairs = zip(spans.sentences, is_raw.tolist(), strict=True)
    starts, ends = Offsets.joined([(raw and s.offsets) or [(0, 0)] * len(s) for s, raw in pairs]).T
    return starts[spans.starts], ends[spans.stops - 1], starts[spans.firsts[spans.owners]]


def _digits(numbers: Integers, gap: str) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
    """Each number's thousands, and its last digits with `gap`."""
    thousands, rest = np.divmod(numbers, 1000)
    distinct, places = np.unique(thousands, return_inverse=True)
    heads = np.array([str(number or "") for number in distinct.tolist()], object)
    return heads[places], _last_digits(gap)[rest + 1000 * (thousands > 0)]


@cache
def _last_digits(gap: str) -> NDArray[np.object_]:
    return np.array([f"{n:0{width}}{gap}" for width in (1, 3) for n in range(1000)], object)
