"""Sentences as integers: what features hand to scorers and learners."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sensetag.tagger.arrays import Floats, Integers, ranges


@dataclass
class Batch:
    """Tokens that look alike share a unit, so that most work is done once for each unit."""

    forms: Sequence[Sequence[str]]
    lengths: Integers
    # The unit of each token.
    units: Integers
    # For each unit: the number of each attribute's value, then its lexicon profile and its vector.
    attributes: Integers
    dense: Floats

    @cached_property
    def starts(self) -> Integers:
        return np.cumsum(self.lengths) - self.lengths

    def tokens_of(self, sentences: Integers) -> Integers:
        return ranges(self.starts[sentences], self.lengths[sentences])

    def select(self, sentences: Integers) -> Batch:
        kept, units = np.unique(self.units[self.tokens_of(sentences)], return_inverse=True)
        forms = [self.forms[number] for number in sentences.tolist()]
        return Batch(forms, self.lengths[sentences], units, self.attributes[kept], self.dense[kept])

    def units_at(self, offsets: Sequence[int]) -> Integers:
        """The unit at each offset from each token; past its sentence, one more than the last."""
        return np.append(self.units, len(self.attributes))[neighbours(self.lengths, offsets)]


def neighbours(lengths: Integers, offsets: Sequence[int]) -> Integers:
    """The token at each offset from each token; past its sentence, one more than the last."""
    ends = np.repeat(np.cumsum(lengths), lengths)[:, None]
    starts = ends - np.repeat(lengths, lengths)[:, None]
    wanted = np.arange(len(ends))[:, None] + np.array(offsets)
    return np.where((wanted >= starts) & (wanted < ends), wanted, len(ends))


def runs(lengths: Integers, tokens: int) -> Iterator[slice]:
    """Consecutive sentences in groups of about this many tokens."""
    groups = (np.cumsum(lengths) - lengths) // tokens
    cuts = [0, *(np.flatnonzero(np.diff(groups)) + 1).tolist(), len(lengths)]
    return map(slice, cuts, cuts[1:]) if len(lengths) else iter(())


def minibatches(lengths: Integers, tokens: int, random: np.random.Generator) -> list[Integers]:
    """Sentences of like length together, which wastes little on padding, in random order."""
    order = np.argsort(lengths * random.uniform(0.95, 1.05, len(lengths)))
    groups = [order[run] for run in runs(lengths[order], tokens)]
    return [groups[number] for number in random.permutation(len(groups))]
