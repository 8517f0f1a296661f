"""Turns sentences into a `Batch`. The same code serves training and tagging."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count, islice, repeat
from typing import Any

import numpy as np

from sensetag.corpora.sentence import Sentence
from sensetag.storage import Draft, Stored
from sensetag.tagger import attributes
from sensetag.tagger.arrays import Integers
from sensetag.tagger.batch import Batch
from sensetag.tagger.inputs import Inputs
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.phrases import word_code
from sensetag.tagger.vectors import WordVectors

# Value numbers with a fixed meaning. A token in no multiword unit has phrase attributes NONE.
UNKNOWN, NONE = 0, 1
FIRST_VALUE = 2

# Work on word types is remembered, up to a bound that keeps memory flat on any amount of text.
_REMEMBERED_TYPES = 1 << 16


@dataclass
class Features:
    """`values` lists the known values of each attribute that the model uses."""

    inputs: Inputs
    values: dict[str, list[str]] = field(repr=False)
    lexicon: Lexicon | None = None
    vectors: WordVectors | None = None

    def __post_init__(self) -> None:
        self.names = list(self.values)
        self._numbers = {
            name: dict(zip(values, count(FIRST_VALUE))) for name, values in self.values.items()
        }
        self._profile_width = self.lexicon.profile_width if self.lexicon else 0
        self._lock = threading.Lock()
        self._forget(0)

    @classmethod
    def fit(
        cls,
        sentences: Sequence[Sentence],
        names: Sequence[str],
        inputs: Inputs,
        lexicon: Lexicon | None = None,
        vectors: WordVectors | None = None,
        min_count: int = 1,
    ) -> Features:
        """Collect the values that the attributes `names` take at least `min_count` times."""
        blank = cls(inputs, {}, lexicon)
        frequencies = Counter(inputs.word_types(sentences))
        words = blank._words(list(frequencies))
        columns = {
            name: (attributes.OF_WORDS[name](words), list(frequencies.values()))
            for name in names
            if name in attributes.OF_WORDS
        }
        if lexicon:
            marks = blank._types_and_marks(sentences)[1]
            marks, counts = np.unique(marks[marks > 0], return_counts=True)
            for name, column in attributes.phrase_attributes(lexicon, marks).items():
                columns[name] = column, counts.tolist()
        values = {}
        for name in names:
            totals: Counter[str] = Counter()
            for value, frequency in zip(*columns[name], strict=True):
                totals[value] += frequency
            values[name] = [value for value, total in totals.most_common() if total >= min_count]
        return cls(inputs, values, lexicon, vectors)

    def size(self, name: str) -> int:
        """How many numbers the attribute's values take."""
        return len(self.values[name]) + FIRST_VALUE

    @property
    def dense_width(self) -> int:
        return self._profile_width + (self.vectors.width if self.vectors else 0)

    def encode(self, sentences: Sequence[Sentence]) -> Batch:
        with self._lock:
            types, marks = self._types_and_marks(sentences)
            keys, units = np.unique(marks * len(self._types) + types, return_inverse=True)
            marks, types = np.divmod(keys, max(len(self._types), 1))
            numbers, dense = self._type_attributes[types], self._profiles[types]
            if self.vectors:
                dense = np.hstack([dense, self.vectors.at(self._vector_rows[types])])
        if self.lexicon:
            in_phrase = np.flatnonzero(marks)
            distinct, which = np.unique(marks[in_phrase], return_inverse=True)
            for name, column in attributes.phrase_attributes(self.lexicon, distinct).items():
                if name in self.values:
                    numbers[in_phrase, self.names.index(name)] = self._number(name, column)[which]
        return Batch([each.forms for each in sentences], _lengths(sentences), units, numbers, dense)

    def _types_and_marks(self, sentences: Sequence[Sentence]) -> tuple[Integers, Integers]:
        """For each token, the number of its word type and the mark of its multiword unit."""
        lengths, known = _lengths(sentences), len(self._types)
        word_types = self.inputs.word_types(sentences)
        types = np.fromiter(map(self._types.__getitem__, word_types), np.int64, lengths.sum())
        if len(self._types) > len(self._codes):
            self._forget(max(_REMEMBERED_TYPES, int(np.count_nonzero(np.bincount(types)))))
            return self._types_and_marks(sentences)
        if len(self._types) > known:
            self._describe(known)
        if self.lexicon is None:
            return types, np.zeros_like(types)
        return types, self.lexicon.phrases.match(self._codes[types], lengths)

    def _forget(self, room: int) -> None:
        self._types: dict[Any, int] = defaultdict(count().__next__)
        self._type_attributes = np.full((room, len(self.names)), NONE, np.int32)
        self._profiles = np.empty((room, self._profile_width), np.float32)
        self._vector_rows = np.empty(room, np.int32)
        self._codes = np.empty((room, 2), np.uint64)

    def _describe(self, known: int) -> None:
        """Fill in the rows of the word types after the first `known`."""
        new = slice(known, len(self._types))
        words = self._words(list(islice(self._types, known, None)))
        for column, name in enumerate(self.names):
            if name in attributes.OF_WORDS:
                values = attributes.OF_WORDS[name](words)
                self._type_attributes[new, column] = self._number(name, values)
        if self.vectors:
            self._vector_rows[new] = self.vectors.rows(words.keys)
        if self.lexicon:
            self._profiles[new] = words.lookup.profiles
            self._codes[new, 0] = list(map(word_code, words.keys))
            self._codes[new, 1] = [
                0 if lemma == key else word_code(lemma)
                for key, lemma in zip(words.keys, words.lemmas, strict=True)
            ]

    def _words(self, word_types: list[Any]) -> attributes.Words:
        return attributes.Words(*self.inputs.unzip(word_types), self.inputs.tagset, self.lexicon)

    def _number(self, name: str, values: Sequence[str]) -> Integers:
        return np.fromiter(map(self._numbers[name].get, values, repeat(UNKNOWN)), np.int32)

    def write(self, draft: Draft) -> None:
        self.inputs.write(draft)
        draft.settings["attributes"] = self.names
        draft.add_json("values", self.values)
        for resource in (self.lexicon, self.vectors):
            if resource:
                resource.write(draft)

    @classmethod
    def read(cls, stored: Stored) -> Features:
        lexicon = Lexicon.read(stored) if "lexicon" in stored.settings else None
        vectors = WordVectors.read(stored) if "vectors" in stored.settings else None
        return cls(Inputs.read(stored), stored.json("values"), lexicon, vectors)


def _lengths(sentences: Sequence[Sentence]) -> Integers:
    return np.array([len(sentence.forms) for sentence in sentences], np.int64)
