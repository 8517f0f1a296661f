"""Turns sentences into a `Batch`. The same code serves training and tagging."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count, islice, repeat
from typing import Any

import numpy as np

from sensetag.core.arrays import Integers
from sensetag.core.storage import Draft, Stored
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.features import attributes
from sensetag.tagger.features.batch import TYPE_TABLES, Batch, Memory, lengths_of
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.features.rivals import MOST_RIVALS, Rivals
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.phrases import word_code

# Value numbers with a fixed meaning. A token in no multiword unit has phrase attributes NONE.
UNKNOWN, NONE = 0, 1
FIRST_VALUE = 2

# Work on types is remembered, up to a bound that keeps memory flat on any amount of text.
_REMEMBERED_TYPES = 90_000


class _Types:
    """The types met so far. A key is a word, or a number that joins its type and a match."""

    def __init__(self, room: int, attribute_count: int, dense_width: int) -> None:
        self.room = room
        self.numbers: dict[Any, int] = defaultdict(count().__next__)
        self.attributes = np.empty((room, attribute_count), np.int32)
        self.dense = np.empty((room, dense_width), np.float32)
        self.rivals = np.zeros((room, MOST_RIVALS), np.int32)
        self.matches = np.zeros(room, np.int32)
        self.is_capitalised = np.empty(room, bool)
        self.hashes = np.empty(room, np.int64)
        self.codes = np.empty((room, 2), np.uint64)
        self.memory = Memory(room)

    def newest(self, first: int) -> list[Any]:
        return list(islice(reversed(self.numbers), len(self.numbers) - first))[::-1]


@dataclass
class Features:
    """`values` lists the known values of each attribute that the model uses."""

    inputs: Inputs
    values: dict[str, list[str]] = field(repr=False)
    lexicon: Lexicon | None = None
    vectors: WordVectors | None = None
    rivals: Rivals | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self.names = list(self.values)
        self._numbers = {
            name: dict(zip(values, count(FIRST_VALUE))) for name, values in self.values.items()
        }
        # Where each attribute starts, in a table with a row for each value of each.
        self.first_rows = np.cumsum([0, *map(self.size, self.names)])[:-1]
        self._profile_width = self.lexicon.profile_width if self.lexicon else 0
        self._lock = threading.Lock()
        self._forget(_REMEMBERED_TYPES)

    def __reduce__(self) -> tuple[type[Features], tuple[Any, ...]]:
        # The lock and the remembered types stay behind when a model goes to another process.
        return Features, (self.inputs, self.values, self.lexicon, self.vectors, self.rivals)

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
            name: (column, list(frequencies.values()))
            for name in names
            if (column := words.attribute(name)) is not None
        }
        if lexicon:
            matches = blank._types_of(sentences)[1]
            matches, counts = np.unique(matches[matches > 0], return_counts=True)
            for name, column in attributes.phrase_attributes(lexicon, matches).items():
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
        """The batch shares its table of types with earlier ones, so each is described only once."""
        with self._lock:
            try:
                types = self._types_of(sentences)[0]
            except BaseException:
                # An interruption may have left types numbered but not described.
                self._forget(_REMEMBERED_TYPES)
                raise
            known = self._known
            tables = {name: getattr(known, name)[: len(known.numbers)] for name in TYPE_TABLES}
        forms = [sentence.forms for sentence in sentences]
        return Batch(forms, lengths_of(sentences), types, memory=known.memory, **tables)

    def _types_of(self, sentences: Sequence[Sentence]) -> tuple[Integers, Integers]:
        """For each token, the number of its type and its match of a multiword unit."""
        lengths, known = lengths_of(sentences), self._known
        first_new = len(known.numbers)
        word_types = self.inputs.word_types(sentences)
        types = np.fromiter(map(known.numbers.__getitem__, word_types), np.int64, lengths.sum())
        matches: Integers = np.zeros_like(types)
        if len(known.numbers) <= known.room:
            self._describe_words(first_new)
            if self.lexicon:
                matches = self.lexicon.phrases.match(known.codes.take(types, axis=0), lengths)
                self._add_phrases(types, matches)
        if len(known.numbers) > known.room:
            needed = int(np.count_nonzero(np.bincount(types)))
            # An empty table that overflows is too small for these sentences alone.
            self._forget(max(_REMEMBERED_TYPES, 0 if first_new else 2 * max(needed, known.room)))
            return self._types_of(sentences)
        return types, matches

    def _forget(self, room: int) -> None:
        self._known = _Types(room, len(self.names), self.dense_width)

    def _describe_words(self, first_new: int) -> None:
        known = self._known
        new = slice(first_new, len(known.numbers))
        if new.start == new.stop:
            return
        words = self._words(known.newest(first_new))
        for column, name in enumerate(self.names):
            found = words.attribute(name)
            known.attributes[new, column] = NONE if found is None else self._number(name, found)
        known.is_capitalised[new] = [form[:1].isupper() for form in words.forms]
        known.hashes[new] = np.fromiter(map(hash, words.forms), np.int64)
        if self.vectors:
            known.dense[new, self._profile_width :] = self.vectors.of(words.keys)
        if self.lexicon:
            known.dense[new, : self._profile_width] = words.lookup.profiles
            if self.rivals:
                known.rivals[new] = self.rivals.of_words(words.lookup)
            known.codes[new, 0] = list(map(word_code, words.keys))
            known.codes[new, 1] = [
                0 if lemma == key else word_code(lemma)
                for key, lemma in zip(words.keys, words.lemmas, strict=True)
            ]

    def _add_phrases(self, types: Integers, matches: Integers) -> None:
        """Give each token of a multiword unit a type of its own: its word's, with the phrase."""
        assert self.lexicon
        known, inside = self._known, np.flatnonzero(matches)
        first_new, keys = len(known.numbers), matches[inside] * known.room + types[inside]
        types[inside] = list(map(known.numbers.__getitem__, keys.tolist()))
        if first_new < len(known.numbers) <= known.room:
            new = slice(first_new, len(known.numbers))
            new_matches, words = np.divmod(known.newest(first_new), known.room)
            for table in (getattr(known, name) for name in TYPE_TABLES):
                table[new] = table.take(words, axis=0)
            known.matches[new] = new_matches
            for name, values in attributes.phrase_attributes(self.lexicon, new_matches).items():
                if name in self.values:
                    known.attributes[new, self.names.index(name)] = self._number(name, values)

    def _words(self, word_types: list[Any]) -> attributes.Words:
        columns = self.inputs.unzip(word_types)
        usual = columns.pop("form"), columns.pop("lemma", None), columns.pop("pos", None)
        return attributes.Words(*usual, self.inputs.tagset, self.lexicon, columns)

    def _number(self, name: str, values: Sequence[str]) -> Integers:
        return np.fromiter(map(self._numbers[name].get, values, repeat(UNKNOWN)), np.int32)

    def write(self, draft: Draft) -> None:
        self.inputs.write(draft)
        draft.settings["attributes"] = self.names
        draft.add_json("values", self.values)
        for resource in (self.lexicon, self.vectors, self.rivals):
            if resource:
                resource.write(draft)

    @classmethod
    def read(cls, stored: Stored) -> Features:
        lexicon = Lexicon.read(stored) if "lexicon" in stored.settings else None
        vectors = WordVectors.read(stored) if "vectors" in stored.settings else None
        rivals = Rivals.read(stored) if "rivals" in stored.settings else None
        return cls(Inputs.read(stored), stored.json("values"), lexicon, vectors, rivals)
