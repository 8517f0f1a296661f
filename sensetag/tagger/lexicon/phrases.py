"""Finds a lexicon's multiword units in a whole batch of tokens at once."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sensetag.core.arrays import Integers, positions_in, ranges

# A sequence of words is known by a 64-bit polynomial hash of their codes.
_MULTIPLIER = 0x9E3779B97F4A7C15
_SIEVE_BITS = 20


def word_code(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace")) + 1


@dataclass(frozen=True)
class Phrases:
    """`hashes` holds every beginning of two words or more; `lemmas` its lemma, or -1."""

    hashes: Integers
    lemmas: Integers

    @classmethod
    def of(cls, lemmas: Iterable[str]) -> Phrases:
        beginnings: dict[int, int] = {}
        for number, lemma in enumerate(lemmas):
            first, *others = lemma.split(" ")
            state = word_code(first)
            for word in others:
                state = (state * _MULTIPLIER + word_code(word)) % (1 << 64)
                beginnings.setdefault(state, -1)
            if others:
                beginnings[state] = number
        hashes = sorted(beginnings)
        numbers = [beginnings[each] for each in hashes]
        return cls(np.array(hashes, np.uint64), np.array(numbers, np.int32))

    @cached_property
    def _sieve(self) -> NDArray[np.bool_]:
        """Rules out most hashes far more quickly than a search does."""
        sieve = np.zeros(1 << _SIEVE_BITS, bool)
        sieve[_slots(self.hashes)] = True
        return sieve

    def match(self, codes: Integers, lengths: Integers) -> Integers:
        """For each token, 0 or the longest unit on it: 2 * lemma + 1 at its start, + 2 inside.

        `codes` has two columns: the form's code, and its lemma's or 0.
        """
        count = len(codes)
        sentence_end = np.repeat(np.cumsum(lengths), lengths)
        size_at, lemma_at = np.zeros(count, np.int64), np.zeros(count, np.int64)
        starts, states = np.arange(count), np.zeros(count, np.uint64)
        size = 0
        while len(starts):
            following = codes.take(starts + size, axis=0)
            states = states * np.uint64(_MULTIPLIER)
            inflected = np.flatnonzero(following[:, 1])
            # Forms come last, so that they win over lemmas.
            starts = np.concatenate([starts[inflected], starts])
            states = np.concatenate(
                [states[inflected] + following[inflected, 1], states + following[:, 0]]
            )
            size += 1
            alive = starts + size < sentence_end[starts]
            if size > 1:
                possible = np.flatnonzero(self._sieve[_slots(states)])
                starts, states, alive = starts[possible], states[possible], alive[possible]
                at = positions_in(self.hashes, states)
                whole = np.flatnonzero(at >= 0)
                whole = whole[self.lemmas[at[whole]] >= 0]
                size_at[starts[whole]], lemma_at[starts[whole]] = size, self.lemmas[at[whole]]
                alive &= at >= 0
            starts, states = starts[alive], states[alive]
        starts = np.flatnonzero(size_at)
        reached = np.maximum.accumulate(starts + size_at[starts])
        starts = starts[starts >= np.concatenate([[0], reached[:-1]])]
        matches = np.zeros(count, np.int64)
        matches[ranges(starts, size_at[starts])] = np.repeat(
            2 * lemma_at[starts] + 2, size_at[starts]
        )
        matches[starts] -= 1
        return matches


def _slots(hashes: Integers) -> Integers:
    slots: Integers = hashes.view(np.int64) & ((1 << _SIEVE_BITS) - 1)
    return slots
