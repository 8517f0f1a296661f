"""The counting core: the words of each document or segment, and its spans by class and lemma."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, chain, groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from sensetag.analysis.concordance import DrawnLine, Quotations, Quote, draw_lines, quote_spans
from sensetag.analysis.design import Design
from sensetag.analysis.groups import Group, Grouping, Part, as_parts, split_into_runs
from sensetag.core.arrays import Integers
from sensetag.core.containers import Memo, Spool
from sensetag.corpora.document import Document
from sensetag.corpora.sentence import Spans
from sensetag.corpora.tagged import TaggedBlock

# A span's class and lemma.
SpanKey = tuple[str, str]


class Passage(NamedTuple):
    """The counts of a run of sentences.

    Attributes:
        words: The number of tokens that hold a letter or a digit.
        spans: The class and the lemma of each span.
        starts: For segments, the words before each span and the line of its sentence.
        quotes: For a page of segments, each span in its sentence.
        drawn: For a page, some of the spans as concordance lines.
    """

    words: int
    spans: list[SpanKey]
    starts: Sequence[tuple[int, int | None]] = ()
    quotes: Sequence[Quote] = ()
    drawn: Sequence[DrawnLine] = ()


@dataclass
class Tally:
    """The words of some text, and how often each lemma has each class."""

    words: int = 0
    spans: Counter[SpanKey] = field(default_factory=Counter)

    @classmethod
    def sum(cls, tallies: Iterable[Tally]) -> Tally:
        total = cls()
        for tally in tallies:
            total.add(tally)
        return total

    def add(self, other: Tally | Passage) -> None:
        self.words += other.words
        self.spans.update(other.spans)

    def counts(self) -> Counter[str]:
        """Return the number of spans of each class."""
        counts: Counter[str] = Counter()
        for (supersense, _), count in self.spans.items():
            counts[supersense] = counts.get(supersense, 0) + count
        return counts

    def lemmas(self) -> defaultdict[str, dict[str, int]]:
        """Return the counts of each class's lemmas, in the order of the text."""
        lemmas = defaultdict[str, dict[str, int]](dict)
        for (supersense, lemma), count in self.spans.items():
            lemmas[supersense][lemma] = count
        return lemmas

    def summaries(self, top: int) -> list[tuple[str, int, float, str]]:
        """Return each class that occurs, with its count, its rate and its `top` commonest lemmas.

        >>> Tally(8, Counter({("X", "rope"): 1, ("X", "ship"): 3})).summaries(5)
        [('X', 4, 500.0, 'ship (3), rope (1)')]
        """
        counts: dict[str, int] = {}
        listed: dict[str, list[str]] = {}
        for (supersense, lemma), count in self.spans.most_common():
            if supersense not in counts:
                counts[supersense] = 0
                listed[supersense] = []
            counts[supersense] += count
            if len(listed[supersense]) < top:
                listed[supersense].append(f"{lemma} ({count})")
        return [
            (supersense, count, per_thousand(count, self.words), ", ".join(listed[supersense]))
            for supersense, count in counts.items()
        ]

    def commonest(self, top: int) -> dict[str, str]:
        """Return the `top` commonest lemmas of each class, as text with their counts."""
        return {supersense: listed for supersense, _, _, listed in self.summaries(top)}


@lru_cache(maxsize=1 << 12)
def per_thousand(count: int, words: int) -> float:
    return round(1000 * count / words, 2) if words else 0.0


def count_documents(documents: Sequence[Document]) -> list[Tally]:
    """Return the tally of each tagged document."""
    sentences = list(chain.from_iterable(document.sentences for document in documents))
    sizes = [len(document.sentences) for document in documents]
    passages = _count_runs(Spans(sentences), sizes)
    return [Tally(passage.words, Counter(passage.spans)) for passage in passages]


def count_classes(
    block: TaggedBlock, classes: Sequence[str], min_confidence: float = 0
) -> tuple[Integers, Integers]:
    """Return each document's words, shape (documents,), and spans, shape (documents, classes)."""
    spans = Spans(block, min_confidence)
    first_sentences = np.cumsum([0, *(len(document.sentences) for document in block.documents)])
    first_tokens = np.take(spans.token_bounds, first_sentences)
    words = np.diff(_words_before(spans.forms)[first_tokens])
    rows = np.searchsorted(first_tokens, spans.starts, side="right") - 1
    column_of = {name: column for column, name in enumerate(classes)}
    columns = np.fromiter(map(column_of.__getitem__, spans.supersenses), np.int64)
    counts = np.zeros((len(words), len(classes)), np.int64)
    np.add.at(counts, (rows, columns), 1)
    return words, counts


@dataclass(frozen=True)
class Counting:
    """Counts a tagged block, in a worker.

    Attributes:
        design: What to count.
        by_sentence: Whether the metadata of single sentences matters, such as their speaker.
        for_page: Whether to quote the text.
    """

    design: Design
    by_sentence: bool
    for_page: bool

    def __call__(self, block: TaggedBlock) -> list[Part[Passage]]:
        spans = Spans(block, self.design.min_confidence)
        runs = split_into_runs(block.documents, self.by_sentence)
        sizes = [len(sentences) for _, _, sentences in runs]
        has_segments = self.design.segments is not None
        quotes = quote_spans(spans) if has_segments and self.for_page else []
        passages = _count_runs(spans, sizes, has_segments, quotes)
        if self.for_page:
            for run, drawn in draw_lines(spans, runs, self.design.grouping_columns).items():
                passages[run] = passages[run]._replace(drawn=drawn)
        return as_parts(runs, passages)


def _count_runs(
    spans: Spans, sizes: Iterable[int], with_starts: bool = False, quotes: Sequence[Quote] = ()
) -> list[Passage]:
    """Return a passage for each run of sentences. `sizes` has the number of sentences in each."""
    keys = list(zip(spans.supersenses, spans.lemmas(), strict=True))
    words_before = _words_before(spans.forms)
    starts = []
    if with_starts:
        lines = [spans.sentences[number].line for number in spans.sentence_numbers()]
        starts = list(zip(words_before[spans.starts].tolist(), lines, strict=True))

    first_sentences = list(accumulate(sizes, initial=0))
    word_bounds = pairwise(words_before[spans.token_bounds][first_sentences].tolist())
    span_bounds = pairwise(np.take(spans.span_bounds(), first_sentences).tolist())
    passages = []
    for (first_word, stop_word), (first, stop) in zip(word_bounds, span_bounds, strict=True):
        passage = Passage(stop_word - first_word, keys[first:stop])
        if with_starts:
            own_starts = [(word - first_word, line) for word, line in starts[first:stop]]
            passage = passage._replace(starts=own_starts, quotes=quotes[first:stop])
        passages.append(passage)
    return passages


def _words_before(forms: Sequence[str]) -> Integers:
    """Return the number of words before each token and after the last, shape (tokens + 1,)."""
    is_word = np.fromiter(map(str.isalnum, forms), bool, len(forms))
    has_letter_or_digit = Memo[str, bool](lambda form: any(map(str.isalnum, form)))
    others = np.flatnonzero(~is_word).tolist()
    is_word[others] = [has_letter_or_digit[forms[token]] for token in others]
    return np.append(0, is_word.cumsum())


class Observation(NamedTuple):
    """What one document, or one segment of it, gives to one group.

    `segment` counts from 1, and `line` is where the sentence of the segment's first span starts.
    """

    document: str
    metadata: Mapping[str, str]
    group: Group
    tally: Tally
    segment: int | None = None
    line: int | None = None


def observe(
    blocks: Iterable[list[Part[Passage]]], grouping: Grouping, quotations: Quotations | None
) -> Iterator[Observation]:
    """Yield the observations in the order of the text, and give its lines to `quotations`."""
    segments = grouping.design.segments
    # Without groups or a page, a document's short name would only cost time.
    needs_group = bool(grouping.design.by or quotations)

    def grouped(part: Part[Passage]) -> tuple[Group, Passage]:
        group = grouping.group(part) if needs_group else ()
        if quotations:
            quotations.add_drawn(group, part.content.drawn)
        return group, part.content

    for _, numbered_parts in groupby(grouping.select(blocks), itemgetter(0)):
        parts = map(itemgetter(1), numbered_parts)
        first = next(parts)
        passages = map(grouped, chain([first], parts))
        if segments:
            for group, segment, tally, line in _cut(passages, segments, quotations):
                yield Observation(first.document, first.metadata, group, tally, segment, line)
        else:
            for group, tally in _sum_by_group(passages).items():
                yield Observation(first.document, first.metadata, group, tally)
    grouping.finish()


def _sum_by_group(passages: Iterable[tuple[Group, Passage]]) -> dict[Group, Tally]:
    tallies: dict[Group, Tally] = {}
    for group, passage in passages:
        if group in tallies:
            tallies[group].add(passage)
        else:
            tallies[group] = Tally(passage.words, Counter(passage.spans))
    return tallies


def _cut(
    passages: Iterable[tuple[Group, Passage]], segments: int, quotations: Quotations | None
) -> Iterator[tuple[Group, int, Tally, int | None]]:
    """Yield the group, number, tally and line of each of a document's equal stretches of words.

    A span is in the segment where it starts.
    """
    total_words = Counter[Group]()
    words_done = Counter[Group]()
    tallies = defaultdict[tuple[Group, int], Tally](Tally)
    lines: dict[tuple[Group, int], int | None] = {}
    # Where to cut is known only at the end, so a long document waits on disk.
    with Spool[tuple[Group, Passage]]() as spool:
        for group, passage in passages:
            total_words[group] += passage.words
            spool.append((group, passage._replace(drawn=())))
        for group, passage in spool:
            total = max(total_words[group], 1)
            done = words_done[group]
            span_segments = [
                min(done + word, total - 1) * segments // total + 1 for word, _ in passage.starts
            ]
            first = 0
            for segment, size in Counter(span_segments).items():
                stop = first + size
                tallies[group, segment].spans.update(passage.spans[first:stop])
                lines.setdefault((group, segment), passage.starts[first][1])
                if quotations:
                    quotations.add_quotes(group, segment, passage.quotes[first:stop])
                first = stop
            words_done[group] += passage.words
    for group, total in total_words.items():
        # The first word of each segment, rounded up.
        bounds = [(number * total + segments - 1) // segments for number in range(segments + 1)]
        for segment, (first, stop) in enumerate(pairwise(bounds), 1):
            tally = tallies[group, segment]
            tally.words = stop - first
            yield group, segment, tally, lines.get((group, segment))
