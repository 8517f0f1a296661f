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
from sensetag.tagger.features.attributes import WordTypes, phrase_attributes
from sensetag.tagger.features.batch import TYPE_TABLES, Batch, TypeCache, lengths_of
from sensetag.tagger.features.candidate_classes import MAX_CANDIDATES, CandidateClasses
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.phrases import word_code

# Every attribute numbers its values alike. NONE is the value of a phrase attribute outside a
# multiword unit, and of any attribute outside the sentence.
UNKNOWN = 0
NONE = 1
FIRST_VALUE = 2

# The table of types is emptied at this size, which keeps memory flat on any amount of text.
_TYPE_CAPACITY = 90_000


class _TypeTable:
    """The types met so far, with the arrays that `Batch` describes.

    Attributes:
        numbers: Each type's row. Looking up a new key gives it the next row. A word's key is what
            `Inputs.word_types` gives. In a multiword unit, it is match * capacity + the word's row.
        codes: What `Phrases.match` reads: the codes of the word and its lemma, shape (types, 2).
    """

    def __init__(self, capacity: int, attribute_count: int, dense_width: int) -> None:
        self.capacity = capacity
        self.numbers: dict[Any, int] = defaultdict(count().__next__)
        self.attributes = np.empty((capacity, attribute_count), np.int32)
        self.dense = np.empty((capacity, dense_width), np.float32)
        self.candidate_classes = np.zeros((capacity, MAX_CANDIDATES), np.int32)
        self.matches = np.zeros(capacity, np.int32)
        self.is_capitalised = np.empty(capacity, bool)
        self.hashes = np.empty(capacity, np.int64)
        self.codes = np.empty((capacity, 2), np.uint64)
        self.cache = TypeCache(capacity)

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def overflows(self) -> bool:
        return len(self) > self.capacity

    def keys_from(self, first_row: int) -> list[Any]:
        """Return the keys of the rows from `first_row` on, without a walk over the earlier ones."""
        newest_first = list(islice(reversed(self.numbers), len(self) - first_row))
        return newest_first[::-1]


@dataclass
class Features:
    """All that a model knows of words before it scores them.

    Attributes:
        inputs: The columns that the model reads.
        values: The known values of each attribute, which are numbered from FIRST_VALUE.
        names: The attributes, in the order of the columns of `Batch.attributes`.
        first_rows: Each attribute's first row in a table of all their values, shape (attributes,).
    """

    inputs: Inputs
    values: dict[str, list[str]] = field(repr=False)
    lexicon: Lexicon | None = None
    vectors: WordVectors | None = None
    candidate_classes: CandidateClasses | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self.names = list(self.values)
        self.first_rows = np.cumsum([0, *map(self.size, self.names)])[:-1]
        self._value_numbers = {
            name: dict(zip(values, count(FIRST_VALUE))) for name, values in self.values.items()
        }
        self._profile_width = self.lexicon.profile_width if self.lexicon else 0
        self._lock = threading.Lock()
        self._empty_table(_TYPE_CAPACITY)

    def __reduce__(self) -> tuple[type[Features], tuple[Any, ...]]:
        # The lock and the table of types stay behind when a model goes to another process.
        arguments = (self.inputs, self.values, self.lexicon, self.vectors, self.candidate_classes)
        return Features, arguments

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
        """Return features with the values that the attributes `names` take in `sentences`.

        Values are listed commonest first, and those on fewer than `min_count` tokens are left out.
        """
        blank = cls(inputs, {}, lexicon)
        word_counts = Counter(inputs.word_types(sentences))
        words = blank._word_types(list(word_counts))
        totals: dict[str, Counter[str]] = defaultdict(Counter)
        for name in names:
            word_values = words.attribute(name) or ()
            for value, frequency in zip(word_values, word_counts.values(), strict=False):
                totals[name][value] += frequency
        if lexicon:
            batch = blank.encode(sentences)
            matches = batch.matches[batch.types]
            matches, match_counts = np.unique(matches[matches > 0], return_counts=True)
            for name, phrase_values in phrase_attributes(lexicon, matches).items():
                for value, frequency in zip(phrase_values, match_counts.tolist(), strict=True):
                    totals[name][value] += frequency
        values = {
            name: [value for value, total in totals[name].most_common() if total >= min_count]
            for name in names
        }
        return cls(inputs, values, lexicon, vectors)

    def size(self, name: str) -> int:
        """Return the number of values of an attribute, with UNKNOWN and NONE."""
        return len(self.values[name]) + FIRST_VALUE

    @property
    def row_count(self) -> int:
        """The number of values of all the attributes together."""
        return sum(map(self.size, self.names))

    @property
    def dense_width(self) -> int:
        return self._profile_width + (self.vectors.width if self.vectors else 0)

    def encode(self, sentences: Sequence[Sentence], contexts: Integers | None = None) -> Batch:
        """Return `sentences` as a batch. `contexts` has a number for each sentence.

        The batch shares its table of types with earlier ones, so a type is described only once.
        """
        lengths = lengths_of(sentences)
        with self._lock:
            try:
                types = self._token_types(sentences, lengths)
            except BaseException:
                # An interruption may have left types numbered but not described.
                self._empty_table(_TYPE_CAPACITY)
                raise
            table = self._table
            arrays = {name: getattr(table, name)[: len(table)] for name in TYPE_TABLES}
        forms = [sentence.forms for sentence in sentences]
        return Batch(forms, lengths, contexts, types, cache=table.cache, **arrays)

    def _token_types(self, sentences: Sequence[Sentence], lengths: Integers) -> Integers:
        """Return each token's row in the table of types, having added the new types to it."""
        table = self._table
        first_new = len(table)
        keys = self.inputs.word_types(sentences)
        types = np.fromiter(map(table.numbers.__getitem__, keys), np.int64, lengths.sum())
        if not table.overflows:
            self._describe_words(first_new)
            if self.lexicon:
                matches = self.lexicon.phrases.match(table.codes.take(types, axis=0), lengths)
                self._add_phrase_types(types, matches)
        if not table.overflows:
            return types
        capacity = _TYPE_CAPACITY
        if first_new == 0:
            # The table was empty, so it is too small for these sentences alone.
            capacity = 2 * len(table)
        self._empty_table(capacity)
        return self._token_types(sentences, lengths)

    def _empty_table(self, capacity: int) -> None:
        self._table = _TypeTable(capacity, len(self.names), self.dense_width)

    def _describe_words(self, first_new: int) -> None:
        """Fill in the table's rows from `first_new` on, which are words in no multiword unit."""
        table = self._table
        if first_new == len(table):
            return
        new = slice(first_new, len(table))
        words = self._word_types(table.keys_from(first_new))
        for column, name in enumerate(self.names):
            values = words.attribute(name)
            table.attributes[new, column] = NONE if values is None else self._number(name, values)
        table.is_capitalised[new] = [form[:1].isupper() for form in words.forms]
        table.hashes[new] = np.fromiter(map(hash, words.forms), np.int64)
        if self.vectors:
            table.dense[new, self._profile_width :] = self.vectors.of(words.keys)
        if self.lexicon:
            table.dense[new, : self._profile_width] = words.lookup.profiles
            if self.candidate_classes:
                table.candidate_classes[new] = self.candidate_classes.of_words(words.lookup)
            table.codes[new, 0] = list(map(word_code, words.keys))
            table.codes[new, 1] = [
                0 if lemma == key else word_code(lemma)
                for key, lemma in zip(words.keys, words.lemmas, strict=True)
            ]

    def _add_phrase_types(self, types: Integers, matches: Integers) -> None:
        """Point each token of a multiword unit to a copy of its type with the unit's values.

        `types` and `matches` have shape (tokens,), and `types` is changed in place.
        """
        assert self.lexicon
        table = self._table
        first_new = len(table)
        in_phrase = np.flatnonzero(matches)
        keys = matches[in_phrase] * table.capacity + types[in_phrase]
        types[in_phrase] = list(map(table.numbers.__getitem__, keys.tolist()))
        if first_new == len(table) or table.overflows:
            return
        new = slice(first_new, len(table))
        new_matches, word_rows = np.divmod(table.keys_from(first_new), table.capacity)
        for name in TYPE_TABLES:
            array = getattr(table, name)
            array[new] = array.take(word_rows, axis=0)
        table.matches[new] = new_matches
        for name, values in phrase_attributes(self.lexicon, new_matches).items():
            if name in self.values:
                table.attributes[new, self.names.index(name)] = self._number(name, values)

    def _word_types(self, keys: list[Any]) -> WordTypes:
        return WordTypes(self.inputs.unzip(keys), self.inputs.tagset, self.lexicon)

    def _number(self, name: str, values: Sequence[str]) -> Integers:
        """Return the numbers of some values of the attribute `name`."""
        return np.fromiter(map(self._value_numbers[name].get, values, repeat(UNKNOWN)), np.int32)

    def write(self, draft: Draft) -> None:
        self.inputs.write(draft)
        draft.settings["attributes"] = self.names
        draft.add_json("values", self.values)
        for resource in (self.lexicon, self.vectors, self.candidate_classes):
            if resource:
                resource.write(draft)

    @classmethod
    def read(cls, stored: Stored) -> Features:
        settings = stored.settings
        return cls(
            inputs=Inputs.read(stored),
            values=stored.json("values"),
            lexicon=Lexicon.read(stored) if "lexicon" in settings else None,
            vectors=WordVectors.read(stored) if "vectors" in settings else None,
            candidate_classes=CandidateClasses.read(stored) if "rivals" in settings else None,
        )
