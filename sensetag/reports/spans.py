"""All the spans of a block, column by column, which is several times as quick as one by one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, count

import numpy as np

from sensetag.core.arrays import Floats, Integers, hash_runs
from sensetag.corpora.labels import OUTSIDE
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.features.batch import lengths_of


class Spans:
    """Tokens are numbered across the sentences, and `firsts` ends with their number."""

    def __init__(self, sentences: Sequence[Sentence], min_confidence: float = 0) -> None:
        self.sentences = sentences
        self.forms = list(chain.from_iterable([each.forms for each in sentences]))
        self.firsts = np.append(0, lengths_of(sentences).cumsum())
        numbers: dict[str, int] = defaultdict(count().__next__)
        given = chain.from_iterable([each.labels or [OUTSIDE] * len(each) for each in sentences])
        labels = np.fromiter(map(numbers.__getitem__, given), np.int64, len(self.forms))
        # `classes` has each span's place in `names`.
        self.names = sorted({"", *(label[2:] for label in numbers)})
        self.starts, self.stops, self.classes = self._chunks(labels, list(numbers))
        if min_confidence:
            kept = ~(self.confidences() < min_confidence)
            self.starts, self.stops = self.starts[kept], self.stops[kept]
            self.classes = self.classes[kept]

    def _chunks(self, labels: Integers, distinct: list[str]) -> tuple[Integers, Integers, Integers]:
        """What `labels.chunks` gives for each sentence."""
        classes = np.array([self.names.index(label[2:]) for label in distinct], np.int64)[labels]
        goes_on = np.array([label[0] in "BI" for label in distinct], bool)[labels]
        follows = np.array([label[0] in "IEL" for label in distinct], bool)[labels]
        is_cut = np.ones(len(labels) + 1, bool)
        is_cut[1:-1] = ~(goes_on[:-1] & follows[1:] & (classes[:-1] == classes[1:]))
        is_cut[self.firsts] = True
        cuts = np.flatnonzero(is_cut)
        spans = np.flatnonzero(classes[cuts[:-1]])
        return cuts[spans], cuts[spans + 1], classes[cuts[spans]]

    @cached_property
    def owners(self) -> Integers:
        """The sentence of each span."""
        return np.arange(len(self.sentences)).repeat(np.diff(self.before))

    @cached_property
    def before(self) -> Integers:
        """For each sentence and one past the last, the number of spans before it."""
        return self.starts.searchsorted(self.firsts)

    def distinct(self) -> tuple[list[tuple[tuple[str, ...], str]], Integers]:
        """The words and the class of each distinct span, and each span's place among those."""
        forms, hashes = self.forms, np.fromiter(map(hash, self.forms), np.int64, len(self.forms))
        codes = hash_runs(hashes, self.starts, self.stops - self.starts) + self.classes
        codes, places = np.unique(codes, return_inverse=True)
        chosen = np.empty(len(codes), np.int64)
        chosen[places] = np.arange(len(places))
        columns = (each[chosen].tolist() for each in (self.starts, self.stops, self.classes))
        names = self.names
        return [(tuple(forms[a:b]), names[c]) for a, b, c in zip(*columns, strict=True)], places

    def confidences(self) -> Floats:
        """The probability of each span's least certain label, or NaN."""
        given = chain.from_iterable(
            [each.confidences or [np.nan] * len(each) for each in self.sentences]
        )
        by_token = np.fromiter(chain(given, [1]), float, len(self.forms) + 1)
        return np.minimum.reduceat(by_token, np.column_stack([self.starts, self.stops]).ravel())[
            ::2
        ]
