"""Sentences as arrays of numbers: what `Features.encode` hands to a scorer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sensetag.core.arrays import Booleans, Floats, Integers, ranges, sentence_slices, starts_of
from sensetag.corpora.sentence import Sentence

# The fields of `Batch` that have a row for each type.
TYPE_TABLES = ("attributes", "dense", "candidate_classes", "matches", "is_capitalised", "hashes")


@dataclass
class TypeCache:
    """A scorer's results for each type, shared by the batches that number their types alike.

    Attributes:
        capacity: The most types that such a batch can have.
        owner: The scorer that made `tables`.
        filled: How many types `tables` cover so far.
    """

    capacity: int
    owner: object = None
    filled: int = 0
    tables: Sequence[Floats] = ()


@dataclass
class Batch:
    """Sentences whose tokens point into a table of types, so that work is done once a type.

    A *type* is a word with its columns, in one place of one multiword unit or in none.

    Attributes:
        forms: The words of each sentence.
        lengths: The number of tokens in each sentence, shape (sentences,).
        contexts: The sentences' `context_numbers`, for a scorer that reads them together.
        types: Each token's type, shape (tokens,).
        attributes: The number of each attribute's value, shape (types, attributes).
        dense: The lexicon profile and then the word vector, shape (types, dense width).
        candidate_classes: Rows of `CandidateClasses`, padded with 0, shape (types, 6).
        matches: The multiword unit as `Phrases.match` numbers it, or 0, shape (types,).
        is_capitalised: Shape (types,).
        hashes: The hash of the form, which holds only within a process, shape (types,).
    """

    forms: Sequence[Sequence[str]]
    lengths: Integers
    contexts: Integers | None
    types: Integers
    attributes: Integers
    dense: Floats
    candidate_classes: Integers
    matches: Integers
    is_capitalised: Booleans
    hashes: Integers
    cache: TypeCache

    @cached_property
    def starts(self) -> Integers:
        """The index of each sentence's first token, shape (sentences,)."""
        return starts_of(self.lengths)

    def tokens_of(self, sentences: Integers) -> Integers:
        """Return the indices of the tokens of `sentences`, end to end."""
        return ranges(self.starts[sentences], self.lengths[sentences])

    def select(self, sentences: Integers) -> Batch:
        """Return a batch of `sentences` with only their own types, in order of first use."""
        old_types = self.types[self.tokens_of(sentences)]
        distinct, first_uses, inverse = np.unique(old_types, return_index=True, return_inverse=True)
        order = first_uses.argsort()
        kept = distinct[order]
        return Batch(
            forms=[self.forms[number] for number in sentences.tolist()],
            lengths=self.lengths[sentences],
            contexts=None if self.contexts is None else self.contexts[sentences],
            types=order.argsort()[inverse],
            cache=TypeCache(len(kept)),
            **{name: getattr(self, name)[kept] for name in TYPE_TABLES},
        )

    def types_at(self, offsets: Sequence[int]) -> Integers:
        """Return each token's neighbours' types, -1 outside its sentence: (offsets, tokens)."""
        return shifted(self.types, self.lengths, offsets)


def lengths_of(sentences: Sequence[Sentence]) -> Integers:
    return np.array([len(sentence.forms) for sentence in sentences], np.int64)


def shifted(
    values: Integers, lengths: Integers, offsets: Sequence[int], tokens: Integers | None = None
) -> Integers:
    """Return the value at each offset from each of `tokens`, shape (offsets, tokens).

    `values` has an item for every token, and `tokens` are all of them by default. Outside a
    token's sentence the value is -1.
    """
    gap = max(map(abs, offsets))
    gaps_before = np.repeat(np.arange(1, len(lengths) + 1), lengths)
    positions = np.arange(len(values)) + gap * gaps_before
    padded = np.full(len(values) + gap * (len(lengths) + 1), -1)
    padded[positions] = values
    if tokens is not None:
        positions = positions.take(tokens)
    neighbours: Integers = np.add.outer(offsets, positions)
    return padded.take(neighbours)


def minibatches(lengths: Integers, tokens: int, random: np.random.Generator) -> list[Integers]:
    """Return the sentence numbers of one epoch's minibatches, of about `tokens` tokens each.

    Sentences of like length go together, which wastes little on padding.
    """
    by_length = np.argsort(lengths * random.uniform(0.95, 1.05, len(lengths)))
    groups = [by_length[part] for part in sentence_slices(lengths[by_length], tokens)]
    return [groups[number] for number in random.permutation(len(groups))]
