"""Concordance lines: spans and words in their context, and random samples of them."""

from __future__ import annotations

import random
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from itertools import accumulate, chain, compress, count
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from sensetag.analysis.design import Design, find_column
from sensetag.analysis.groups import Group, Part, Run, as_parts, in_order, split_into_runs
from sensetag.core.arrays import Integers
from sensetag.core.containers import Memo
from sensetag.corpora.document import document_name
from sensetag.corpora.sentence import Sentence, Spans
from sensetag.corpora.tagged import TaggedBlock
from sensetag.corpora.text.offsets import Offsets
from sensetag.corpora.text.words import word_key
from sensetag.tagger.lexicon.lemmas import Lemmatiser
from sensetag.tagger.lexicon.phrases import Match, PhraseList, phrase_pieces

# The characters of context on each side.
WIDTH = 60
MAX_WIDTH = 10_000
# The lines that a page shows for a class.
PAGE_LINES = 60
# The spans that a page of segments can show. A long novel has about as many.
MAX_QUOTES = 150_000

# With more groups than this, a page has one sample for them all.
_MAX_SAMPLED_GROUPS = 24


class Line(NamedTuple):
    """A row of a concordance. Words that are in no one span have an empty `supersense`."""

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
    sense: str | None
    metadata: Mapping[str, str]


class Hit(NamedTuple):
    """The tokens `start` to `stop` of a block's sentence, and those of the span they lie in."""

    sentence: int
    start: int
    stop: int
    supersense: str = ""
    span: slice | None = None


class Contexts:
    """Makes the lines of a block. A line's context stays within its run of sentences."""

    def __init__(self, runs: Sequence[Run], width: int = WIDTH) -> None:
        self._runs = [sentences for _, _, sentences in runs]
        sizes = list(map(len, self._runs))
        self._first_sentences = list(accumulate(sizes, initial=0))
        # The run of each sentence of the block.
        self.run_numbers: Integers = np.repeat(np.arange(len(sizes)), sizes)
        self._width = width
        self._texts: dict[int, tuple[str, list[int]]] = {}

    def line(self, hit: Hit) -> tuple[int, Line]:
        """Return the number of the hit's run, and its line."""
        run = int(self.run_numbers[hit.sentence])
        number = hit.sentence - self._first_sentences[run]
        sentence = self._runs[run][number]
        text, sentence_starts = self._running_text(run)
        offsets = _offsets_of(sentence)
        is_raw = offsets is sentence.offsets
        start = offsets[hit.start][0]
        end = offsets[hit.stop - 1][1]
        first = sentence_starts[number] + start - offsets[0][0]
        stop = first + end - start
        # Twice the width leaves room for the runs of spaces that are squeezed out.
        reach = 2 * self._width + 1
        forms = sentence.forms[hit.start : hit.stop]
        if hit.span:
            lemma = Lemmatiser.of([sentence]).span_lemma(hit.supersense, *forms)
        else:
            lemma = " ".join(map(word_key, forms))
        confidence = None
        if hit.span and sentence.confidences:
            confidence = round(min(sentence.confidences[hit.span]), 3)
        return run, Line(
            document=document_name(sentence),
            start=start if is_raw else None,
            end=end if is_raw else None,
            left=_whole_words(text[max(0, first - reach) : first][::-1], self._width)[::-1],
            text=text[first:stop],
            right=_whole_words(text[stop : stop + reach], self._width),
            supersense=hit.supersense,
            lemma=lemma,
            confidence=confidence,
            line=sentence.line,
            token=hit.start,
            sense=sentence.senses[hit.span.start] if hit.span and sentence.senses else None,
            metadata=sentence.metadata or {},
        )

    def _running_text(self, run: int) -> tuple[str, list[int]]:
        """Return a run's sentences as one text, and where each starts in it."""
        if run not in self._texts:
            texts = list(map(_text_of, self._runs[run]))
            starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
            self._texts[run] = (" ".join(texts), starts)
        return self._texts[run]


def _text_of(sentence: Sentence) -> str:
    return sentence.text if sentence.text and sentence.offsets else " ".join(sentence.forms)


def _offsets_of(sentence: Sentence) -> Sequence[tuple[int, int]]:
    """Return the tokens' offsets. Those of tokenised input count in `_text_of` the sentence."""
    if sentence.text and sentence.offsets:
        return sentence.offsets
    return Offsets(sentence.forms, _text_of(sentence), 0)


def _whole_words(text: str, width: int) -> str:
    """Return the first words that fit in `width`, on one line. A leading space is kept."""
    squeezed = " ".join(f".{text}".split())[1:]
    return squeezed if len(squeezed) <= width else squeezed[: width + 1].rpartition(" ")[0]


def _span_hits(spans: Spans, numbers: Iterable[int]) -> Iterator[Hit]:
    """Yield the spans with these numbers as hits."""
    sentence_numbers = spans.sentence_numbers()
    for number in numbers:
        sentence = sentence_numbers[number]
        start = spans.starts[number] - spans.token_bounds[sentence]
        stop = spans.stops[number] - spans.token_bounds[sentence]
        yield Hit(sentence, start, stop, spans.supersenses[number], slice(start, stop))


@dataclass(frozen=True)
class Search:
    """Finds the lines of a tagged block, in a worker.

    Attributes:
        design: Which texts and spans count.
        classes: The classes to find. With `words` and no class, words outside spans are found too.
        words: The words and phrases to find, each as its tokens.
        width: The most characters of context on each side.
    """

    design: Design
    classes: frozenset[str]
    words: Sequence[tuple[str, ...]]
    width: int

    def __call__(self, block: TaggedBlock) -> list[Part[list[Line]]]:
        spans = Spans(block, self.design.min_confidence)
        hits = self._word_hits(spans) if self.words else self._class_hits(spans)
        runs = split_into_runs(block.documents, self.design.names_columns)
        contexts = Contexts(runs, self.width)
        lines: list[list[Line]] = [[] for _ in runs]
        for run, line in map(contexts.line, hits):
            lines[run].append(line)
        return as_parts(runs, lines)

    def _class_hits(self, spans: Spans) -> Iterable[Hit]:
        is_wanted = map(self.classes.__contains__, spans.supersenses)
        return _span_hits(spans, compress(count(), is_wanted))

    def _word_hits(self, spans: Spans) -> Iterable[Hit]:
        """Return the places of the words, and the spans that share a lemma with them, in order."""
        span_lemma = Lemmatiser.of(spans.sentences).span_lemma
        # So `came` finds `come` as a verb, while `left` does not find the noun `leave`.
        lemmas = Memo[str, set[str]](
            lambda supersense: {span_lemma(supersense, *words) for words in self.words}
        )
        keys = zip(spans.supersenses, spans.lemmas(), strict=True)
        is_wanted = [lemma in lemmas[supersense] for supersense, lemma in keys]
        hits = list(_span_hits(spans, compress(count(), is_wanted)))

        phrases = PhraseList(set(map(phrase_pieces, self.words)))
        for match in phrases.find_inflected(spans.sentences):
            hits.append(_phrase_hit(spans, match))
        by_place = {(hit.sentence, hit.start, hit.stop): hit for hit in hits}
        in_text_order = [by_place[place] for place in sorted(by_place)]
        return [hit for hit in in_text_order if not self.classes or hit.supersense in self.classes]


def _phrase_hit(spans: Spans, match: Match) -> Hit:
    """Return a match as a hit, with the class of the span that holds all of it, if one does."""
    first_token = spans.token_bounds[match.sentence]
    number = bisect_right(spans.starts, first_token + match.start) - 1
    if number < 0 or spans.stops[number] < first_token + match.stop:
        return Hit(match.sentence, match.start, match.stop)
    span = slice(spans.starts[number] - first_token, spans.stops[number] - first_token)
    return Hit(match.sentence, match.start, match.stop, spans.supersenses[number], span)


class DrawnLine(NamedTuple):
    """A line with a random lot. The lowest lots of any set of lines are a fair sample of it."""

    lot: float
    line: Line


class Sample:
    """Keeps the `size` lines with the lowest lots."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._drawn: list[DrawnLine] = []

    def add(self, drawn: DrawnLine) -> None:
        self._drawn.append(drawn)
        if len(self._drawn) > 2 * self._size:
            self._drawn = self.lowest()

    def lowest(self) -> list[DrawnLine]:
        return nsmallest(self._size, self._drawn, attrgetter("lot"))


def sample_lines(lines: Iterable[Line], size: int, seed: int) -> Iterator[Line]:
    """Yield `size` random lines of each class, in random order, so any first few are a sample."""
    samples: dict[str, tuple[random.Random, Sample]] = {}
    for line in lines:
        if line.supersense not in samples:
            # Each class has its own lots, so its sample does not depend on the other classes.
            samples[line.supersense] = (random.Random(f"{seed} {line.supersense}"), Sample(size))
        lots, sample = samples[line.supersense]
        sample.add(DrawnLine(lots.random(), line))
    for _, (_, sample) in sorted(samples.items()):
        yield from (drawn.line for drawn in sample.lowest())


def draw_lines(
    spans: Spans, runs: Sequence[Run], columns: Sequence[str]
) -> dict[int, list[DrawnLine]]:
    """Return a block's share of a page's sample, by the number of each run.

    That is `PAGE_LINES` lines for each class and each set of cells in `columns`.
    """
    strata: dict[tuple[str, ...], int] = {}
    run_strata = []
    for _, cells, _ in runs:
        key = tuple([cells.get(find_column(name, cells) or "", "") for name in columns])
        run_strata.append(strata.setdefault(key, len(strata)))
    contexts = Contexts(runs)
    class_numbers = {name: number for number, name in enumerate(set(spans.supersenses))}
    span_strata = np.array(run_strata, int)[contexts.run_numbers[spans.sentence_numbers()]]
    span_strata *= len(class_numbers)
    span_strata += np.fromiter(map(class_numbers.__getitem__, spans.supersenses), int)

    # Seeded by the text, so that a page is the same on any number of workers.
    seed = zlib.crc32(ascii(spans.forms[:1000]).encode())
    lots = np.random.default_rng(seed).random(len(span_strata))
    order = np.lexsort((lots, span_strata))
    ranks = np.arange(len(order)) - span_strata[order].searchsorted(span_strata[order])
    chosen = np.sort(order[ranks < PAGE_LINES]).tolist()

    drawn = defaultdict(list)
    for lot, hit in zip(lots[chosen].tolist(), _span_hits(spans, chosen), strict=True):
        run, line = contexts.line(hit)
        drawn[run].append(DrawnLine(lot, line))
    return drawn


@dataclass(slots=True, eq=False)
class QuotedSentence:
    """A sentence that its quotes share, so that a page holds its text once."""

    document: str
    line: int | None
    text: str
    metadata: Mapping[str, str]


# A span's class, its sentence, its start and end in the sentence's text, and its sense.
Quote = tuple[str, QuotedSentence, int, int, str | None]


def quote_spans(spans: Spans) -> list[Quote]:
    """Return a quote for each span."""
    if not spans:
        return []
    quoted = [
        QuotedSentence(document_name(each), each.line, _text_of(each), each.metadata or {})
        for each in spans.sentences
    ]
    token_starts, token_ends = Offsets.joined(list(map(_offsets_of, spans.sentences))).T
    numbers = spans.sentence_numbers()
    origins = token_starts[np.take(spans.token_bounds, numbers)]
    starts = token_starts[spans.starts] - origins
    ends = token_ends[np.subtract(spans.stops, 1)] - origins
    sentences = map(quoted.__getitem__, numbers)
    columns = spans.supersenses, sentences, starts.tolist(), ends.tolist(), spans.senses()
    return list(zip(*columns, strict=True))


class Quotations:
    """The text that a page shows, in bounded memory: a sample of each class, and segments' spans.

    Groups past `max_series` share their segments' lists, since a page draws them as one.
    """

    def __init__(self, max_series: int) -> None:
        self._max_series = max_series
        self._samples = defaultdict[tuple[str, Group], Sample](lambda: Sample(PAGE_LINES))
        self._sampled_groups: set[Group] = set()
        # For each group, the quotes of each class and segment, in the order of the text.
        self.quotes: dict[Group, defaultdict[tuple[str, int], list[Quote]]] = {}
        self._quote_count = 0
        self._quotes_per_list = MAX_QUOTES

    def add_drawn(self, group: Group, lines: Iterable[DrawnLine]) -> None:
        for drawn in lines:
            if len(self._sampled_groups) <= _MAX_SAMPLED_GROUPS:
                self._sampled_groups.add(group)
            own_group = group if group in self._sampled_groups else ()
            self._samples[drawn.line.supersense, own_group].add(drawn)

    def sample(self, supersense: str) -> dict[Group, list[Line]]:
        """Return the lines to show for a class by group, or under `()` if groups are many."""
        samples = {
            group: sample.lowest()
            for (name, group), sample in self._samples.items()
            if name == supersense
        }
        if len(self._sampled_groups) > _MAX_SAMPLED_GROUPS:
            samples = {(): sorted(chain.from_iterable(samples.values()), key=attrgetter("lot"))}
        size = max(5, PAGE_LINES // max(len(samples), 1))
        return {
            group: [drawn.line for drawn in samples[group][:size]] for group in in_order(samples)
        }

    def add_quotes(self, group: Group, segment: int, quotes: Iterable[Quote]) -> None:
        if group not in self.quotes and len(self.quotes) >= self._max_series:
            group = ()
        lists = self.quotes.setdefault(group, defaultdict(list))
        for quote in quotes:
            kept = lists[quote[0], segment]
            if len(kept) < self._quotes_per_list:
                kept.append(quote)
                self._quote_count += 1
        while self._quote_count > MAX_QUOTES and self._quotes_per_list > 1:
            self._shorten_longest_lists()

    def _shorten_longest_lists(self) -> None:
        self._quotes_per_list = self._quotes_per_list * 3 // 4
        self._quote_count = 0
        for lists in self.quotes.values():
            for kept in lists.values():
                del kept[self._quotes_per_list :]
                self._quote_count += len(kept)
