"""The table of `tag --to spans`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import IO

import numpy as np

from sensetag.core.memo import Memo
from sensetag.corpora.document import document_name
from sensetag.corpora.sentence import Sentence, Spans
from sensetag.reports.spreadsheet import Rows, as_text, row_formatter, write_table

COLUMNS = (
    *("document", "start", "end", "text", "supersense", "confidence"),
    *("line", "token", "lemma", "sense"),
)

_THOUSANDTHS = np.array([*(str(number / 1000) for number in range(1001)), ""], object)
# The document's name is repeated in each row, so a long document is joined in parts.
_ROWS_AT_A_TIME = 2000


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
        lines = self._lines(spans)
        bounds = spans.span_bounds()
        format_row = row_formatter(self.separator)
        groups = []
        first = 0
        for _, members in groupby(sentences, attrgetter("source", "document", "metadata")):
            stop = first + len(list(members))
            head = format_row([as_text(document_name(sentences[first])), ""])
            metadata = sentences[first].metadata or {}
            own = lines[bounds[first] : bounds[stop]]
            # A document with no span still gives the table its columns of metadata.
            for start in range(0, len(own) or 1, _ROWS_AT_A_TIME):
                groups.append(Rows(own[start : start + _ROWS_AT_A_TIME], metadata, head))
            first = stop
        return groups

    def write(self, pieces: Iterable[list[Rows]], stream: IO[str], title: str) -> None:
        names = COLUMNS if self.has_senses else COLUMNS[:-1]
        write_table(names, pieces, stream, self.separator, self.waits)

    def _lines(self, spans: Spans) -> list[str]:
        """Return each span's row, from `start` on. The csv module would take twice as long."""
        gap = self.separator
        format_row = row_formatter(gap)
        cells = Memo[str, str](lambda text: text if text.isalnum() else format_row([as_text(text)]))
        line_numbers = [str(sentence.line or "") for sentence in spans.sentences]
        first_tokens = spans.token_bounds
        texts, starts, ends = spans.locate()
        fields = zip(
            ["" if start is None else start for start in starts],
            ["" if end is None else end for end in ends],
            map(cells.__getitem__, texts),
            map(cells.__getitem__, spans.supersenses),
            _rounded(spans.confidences()),
            spans.sentence_numbers(),
            spans.starts,
            map(cells.__getitem__, spans.lemmas()),
            strict=True,
        )
        lines = [
            f"{start}{gap}{end}{gap}{text}{gap}{supersense}{gap}{confidence}{gap}"
            f"{line_numbers[sentence]}{gap}{token - first_tokens[sentence]}{gap}{lemma}"
            for start, end, text, supersense, confidence, sentence, token, lemma in fields
        ]
        if not self.has_senses:
            return lines
        senses = spans.senses()
        return [f"{line}{gap}{sense or ''}" for line, sense in zip(lines, senses, strict=True)]


def _rounded(confidences: list[float | None]) -> list[str]:
    """Return each confidence with three decimals, or `""` for None."""
    thousandths = np.rint(1000 * np.array(confidences, float))
    positions = np.nan_to_num(thousandths, nan=-1).astype(int)
    texts: list[str] = _THOUSANDTHS[positions].tolist()
    return texts
