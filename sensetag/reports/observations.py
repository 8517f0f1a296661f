"""From tagged blocks to what is counted: documents or their segments, each in its group."""

from __future__ import annotations

import pickle
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from sensetag.corpora.document import Document
from sensetag.corpora.sentence import Sentence
from sensetag.reports.counts import Passage, Passages, SpanFinder, Tally
from sensetag.reports.groups import Grouping, find_column
from sensetag.reports.sample import Drawn, Sample, draw_lines

if TYPE_CHECKING:
    from sensetag.pipeline.blocks import Tagged

# If no text has the --by column by then, its name is wrong, and the rest need not be tagged.
_SEARCHED_WORDS = 1_000_000
_SPOOLED_BYTES = 1 << 20


class CountedPart(NamedTuple):
    """Sentences in a row that share their document, and their cell in the --by column."""

    source: str
    document: str
    metadata: Mapping[str, str]
    is_continued: bool
    column: str | None
    cell: str | None
    passage: Passage


class Observation(NamedTuple):
    """What one document, or one segment of it, gives to one group."""

    document: str
    metadata: Mapping[str, str]
    group: str
    tally: Tally
    segment: int | None = None
    line: int | None = None


Counted = tuple[list[CountedPart], list[Drawn]]


@dataclass(frozen=True)
class Counting:
    """What a worker makes of a block."""

    by: str | None
    min_confidence: float
    has_places: bool
    has_sample: bool

    def __call__(self, tagged: Tagged) -> Counted:
        finder, parts, runs = SpanFinder(tagged, self.min_confidence), [], []
        passages = Passages(tagged, self.min_confidence, self.has_places)
        for each in tagged.documents:
            is_continued = each.is_continued
            for (column, cell), run in self._runs(each):
                runs.append((cell, sentences := list(run)))
                about = each.source, each.full_name, each.metadata, is_continued, column, cell
                parts.append(CountedPart(*about, passages.take(len(sentences))))
                is_continued = True
        return parts, draw_lines(tagged, runs, finder) if self.has_sample else []

    def _runs(
        self, document: Document
    ) -> Iterable[tuple[tuple[str | None, str | None], Iterable[Sentence]]]:
        def cell_of(each: Document | Sentence) -> tuple[str | None, str | None]:
            column = find_column(self.by, each.metadata)
            return column, each.metadata[column] if column and each.metadata else None

        # A corpus's sentence may have metadata of its own, such as its speaker.
        if self.by and document.text is None and document.sentences:
            return groupby(document.sentences, cell_of)
        return [(cell_of(document), document.sentences)]


def observe(
    blocks: Iterable[Counted], grouping: Grouping, segments: int | None, sample: Sample | None
) -> Iterator[Observation]:
    """The observations, in the order of the text. The blocks' drawn lines go to `sample`."""
    documents = groupby(_parts(blocks, grouping, sample), lambda each: each[0])
    for (_, document, metadata), parts in documents:
        passages = (passage for _, passage in parts)
        for found in _cut(passages, segments) if segments else _whole(passages):
            yield Observation(document, metadata, *found)


def _parts(
    blocks: Iterable[Counted], grouping: Grouping, sample: Sample | None
) -> Iterator[tuple[tuple[int, str, Mapping[str, str]], tuple[str, Passage]]]:
    """For each part, its document's number, name and metadata, and then its group and passage."""
    number, words, keys = 0, 0, dict[str, str]()
    for parts, drawn in blocks:
        for part in parts:
            grouping.column = part.column or grouping.column
            if grouping.by and not grouping.column:
                words += part.passage.words
                keys.update(part.metadata)
            if not (number and part.is_continued):
                document = (number := number + 1), part.document, part.metadata
            yield document, (grouping.group(part.source, part.document, part.cell), part.passage)
        if sample:
            for lot, cell, line in drawn:
                group = grouping.group(parts[0].source, line.document, cell)
                sample.add(lot, group, line._replace(document=grouping.shorten(line.document)))
        if words > _SEARCHED_WORDS:
            grouping.check_column(keys)
    grouping.check_column(keys)


Found = Iterator[tuple[str, Tally, int | None, int | None]]


def _whole(passages: Iterable[tuple[str, Passage]]) -> Found:
    tallies: dict[str, Tally] = {}
    for group, passage in passages:
        if group in tallies:
            tallies[group].add(passage)
        else:
            tallies[group] = Tally(passage.words, Counter(passage.spans))
    return ((group, tally, None, None) for group, tally in tallies.items())


def _cut(passages: Iterable[tuple[str, Passage]], segments: int) -> Found:
    """Stretches of equally many words. A span is in the one where it starts."""
    totals, done, count = Counter[str](), Counter[str](), 0
    tallies: dict[tuple[str, int], Tally] = defaultdict(Tally)
    lines: dict[tuple[str, int], int | None] = {}
    # Where to cut is known only at the end, so a long document waits on disk.
    with tempfile.SpooledTemporaryFile(_SPOOLED_BYTES) as spool:
        for group, passage in passages:
            totals[group] += passage.words
            pickle.dump((group, passage), spool)
            count += 1
        spool.seek(0)
        for group, passage in (pickle.load(spool) for _ in range(count)):
            before, total, at = done[group], max(totals[group], 1), 0
            numbers = [min(before + x, total - 1) * segments // total for x, _ in passage.places]
            for number, size in Counter(numbers).items():
                tallies[group, number].spans.update(passage.spans[at : at + size])
                lines.setdefault((group, number), passage.places[at][1])
                at += size
            done[group] += passage.words
    for group, total in totals.items():
        for number in range(segments):
            tally = tallies[group, number]
            tally.words = -number * total // segments - -(number + 1) * total // segments
            yield group, tally, number + 1, lines.get((group, number))
