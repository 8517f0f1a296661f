"""The table of `tag --to spans`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter, sub
from typing import IO

import numpy as np

from sensetag.core.memo import Memo
from sensetag.corpora.document import document_name
from sensetag.corpora.sentence import Sentence, Spans
from sensetag.reports.csv_output import ROW_BREAK, Rows, as_text, row_formatter, write_table

COLUMNS = (
    *("document", "start", "end", "text", "supersense", "confidence"),
    *("line", "token", "lemma", "sense"),
)

_THOUSANDTHS = np.array([*(str(number / 1000) for number in range(1001)), ""], object)
# The document's name is repeated in each row, so a long document is joined in parts.
_ROWS_AT_A_TIME = 2000
_PARTS_IN_ROW = 9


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
        names = COLUMNS if self.has_senses else COLUMNS[:-1]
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
