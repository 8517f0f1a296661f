"""The counting core: a text's words, and its spans by class and lemma."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from sensetag.corpora.labels import Chunk, chunks
from sensetag.corpora.sentence import Sentence
from sensetag.reports.spans import Spans
from sensetag.tagger.lexicon.lemmas import Lemmatiser

# A span's class and lemma.
Key = tuple[str, str]


class Passage(NamedTuple):
    """What counting needs of some sentences."""

    words: int
    spans: list[Key]
    # If they were asked for: the words before each span, and the line of its sentence.
    places: list[tuple[int, int | None]]


class SpanFinder:
    """Finds the spans that count. One serves a block, and lemmatises each distinct span once."""

    def __init__(self, block: Sequence[Sentence], min_confidence: float = 0) -> None:
        self.lemmas, self._min_confidence = Lemmatiser.of(block), min_confidence
        of_span = self.lemmas.of_span
        self.key = cache(lambda name, *forms: (name, " ".join(of_span(forms, name))))

    def chunks(self, sentence: Sentence) -> list[Chunk]:
        found, least = chunks(sentence.labels or ()), self._min_confidence
        if least and (confidences := sentence.confidences):
            return [each for each in found if min(confidences[each[0] : each[1]]) >= least]
        return found


class Passages:
    """Hands out what counting needs of a block's sentences, some at a time."""

    def __init__(
        self, block: Sequence[Sentence], min_confidence: float = 0, has_places: bool = False
    ) -> None:
        spans, of_span = Spans(block, min_confidence), Lemmatiser.of(block).of_span
        is_word = np.fromiter(map(str.isalnum, spans.forms), bool, len(spans.forms))
        has_letter, others = (
            cache(lambda form: any(map(str.isalnum, form))),
            np.flatnonzero(~is_word),
        )
        is_word[others] = list(map(has_letter, map(spans.forms.__getitem__, others.tolist())))
        words = np.append(0, is_word.cumsum())
        distinct, places = spans.distinct()
        keys = [(name, " ".join(of_span(forms, name))) for forms, name in distinct]
        self._keys = list(map(keys.__getitem__, places.tolist()))
        self._places = []
        if has_places:
            lines = (block[owner].line for owner in spans.owners.tolist())
            self._places = list(zip(words[spans.starts].tolist(), lines, strict=True))
        # For each sentence, the words and the spans before it.
        self._before = list(zip(words[spans.firsts].tolist(), spans.before.tolist(), strict=True))
        self._done = 0

    def take(self, sentences: int) -> Passage:
        words, first = self._before[self._done]
        self._done += sentences
        more_words, stop = self._before[self._done]
        places = [(before - words, line) for before, line in self._places[first:stop]]
        return Passage(more_words - words, self._keys[first:stop], places)


@dataclass
class Tally:
    """The words of some text, and how often each lemma has each class."""

    words: int = 0
    spans: Counter[Key] = field(default_factory=Counter)

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Tally:
        passage = Passages(sentences).take(len(sentences))
        return cls(passage.words, Counter(passage.spans))

    def add(self, other: Tally | Passage) -> None:
        self.words += other.words
        self.spans.update(other.spans)

    def counts(self) -> Counter[str]:
        """The spans of each class."""
        counts: Counter[str] = Counter()
        for (name, _), count in self.spans.items():
            counts[name] = counts.get(name, 0) + count
        return counts

    def lemmas(self) -> defaultdict[str, dict[str, int]]:
        """For each class, its lemmas' counts, in the order of the text."""
        lemmas = defaultdict[str, dict[str, int]](dict)
        for (name, lemma), count in self.spans.items():
            lemmas[name][lemma] = count
        return lemmas

    def summaries(self, top: int) -> list[tuple[str, int, float, str]]:
        """Each class that occurs, with its count, its rate and its `top` commonest lemmas.

        >>> Tally(8, Counter({("X", "rope"): 1, ("X", "ship"): 3})).summaries(5)
        [('X', 4, 500.0, 'ship (3), rope (1)')]
        """
        counts: dict[str, int] = {}
        listed: dict[str, list[str]] = {}
        for (name, lemma), count in self.spans.most_common():
            if name not in counts:
                counts[name], listed[name] = count, [f"{lemma} ({count})"] if top else []
                continue
            counts[name] += count
            if len(own := listed[name]) < top:
                own.append(f"{lemma} ({count})")
        words = self.words
        return [(x, n, per_thousand(n, words), ", ".join(listed[x])) for x, n in counts.items()]

    def commonest(self, top: int) -> dict[str, str]:
        return {name: listed for name, _, _, listed in self.summaries(top)}


@lru_cache(maxsize=1 << 12)
def per_thousand(count: int, words: int) -> float:
    return round(1000 * count / words, 2) if words else 0.0
