"""Sentences as integers: what features hand to scorers and learners."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sensetag.core.arrays import Floats, Integers, ranges, starts_of
from sensetag.corpora.sentence import Sentence

TYPE_TABLES = ("attributes", "dense", "rivals", "matches", "is_capitalised", "hashes")


@dataclass
class Memory:
    """Where a scorer may keep its work on up to `room` types, for as long as their numbers hold."""

    room: int
    owner: object = None
    done: int = 0
    tables: Sequence[Floats] = ()


@dataclass
class Batch:
    """Most work is done once for each type: a word, in its multiword unit or in none."""

    forms: Sequence[Sequence[str]]
    lengths: Integers
    # The type of each token.
    types: Integers
    # For each type: the number of each attribute's value, then its lexicon profile and its vector.
    attributes: Integers
    dense: Floats
    # What `Rivals.of_words` and `Phrases.match` gave it.
    rivals: Integers
    matches: Integers
    is_capitalised: NDArray[np.bool_]
    # Of its spelling. They hold only within a process.
    hashes: Integers
    memory: Memory

    @cached_property
    def starts(self) -> Integers:
        return starts_of(self.lengths)

    def tokens_of(self, sentences: Integers) -> Integers:
        return ranges(self.starts[sentences], self.lengths[sentences])

    def select(self, sentences: Integers) -> Batch:
        """These sentences, with only the types that they use, in the order of the text."""
        types = self.types[self.tokens_of(sentences)]
        _, firsts, places = np.unique(types, return_index=True, return_inverse=True)
        kept, types = types[np.sort(firsts)], firsts.argsort().argsort()[places]
        forms = [self.forms[number] for number in sentences.tolist()]
        tables = {name: getattr(self, name)[kept] for name in TYPE_TABLES}
        return Batch(forms, self.lengths[sentences], types, memory=Memory(len(kept)), **tables)

    def types_at(self, offsets: Sequence[int]) -> Integers:
        """A row for each offset: the type that far from each token, or -1 past its sentence."""
        return shifted(self.types, self.lengths, offsets)


def lengths_of(sentences: Sequence[Sentence]) -> Integers:
    return np.array([len(sentence.forms) for sentence in sentences], np.int64)


def shifted(
    values: Integers, lengths: Integers, offsets: Sequence[int], tokens: Integers | None = None
) -> Integers:
    """A row for each offset: the value that far from each of `tokens`, or -1 past its sentence."""
    gap = max(map(abs, offsets))
    places = np.arange(len(values)) + gap * np.repeat(np.arange(1, len(lengths) + 1), lengths)
    spaced = np.full(len(values) + gap * (len(lengths) + 1), -1)
    spaced[places] = values
    wanted: Integers = np.add.outer(offsets, places if tokens is None else places.take(tokens))
    return spaced.take(wanted)


def runs(lengths: Integers, tokens: int) -> Iterator[slice]:
    """Consecutive sentences in groups of about this many tokens."""
    groups = starts_of(lengths) // tokens
    cuts = [0, *(np.flatnonzero(np.diff(groups)) + 1).tolist(), len(lengths)]
    return map(slice, cuts, cuts[1:]) if len(lengths) else iter(())


def minibatches(lengths: Integers, tokens: int, random: np.random.Generator) -> list[Integers]:
    """Sentences of like length together, which wastes little on padding, in random order."""
    order = np.argsort(lengths * random.uniform(0.95, 1.05, len(lengths)))
    groups = [order[run] for run in runs(lengths[order], tokens)]
    return [groups[number] for number in random.permutation(len(groups))]
