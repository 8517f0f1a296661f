"""Array types, index arithmetic for ragged data, and row quantisation."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sensetag.core.storage import Draft, Stored

Booleans = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]

_HASH_MULTIPLIER = np.int64(0x5851F42D4C957F2D)


def starts_of(lengths: Integers) -> Integers:
    """Return the start of each run, when runs of these lengths lie end to end.

    >>> starts_of(np.array([2, 3, 1])).tolist()
    [0, 2, 5]
    """
    starts: Integers = np.cumsum(lengths) - lengths
    return starts


def ranges(starts: Integers, lengths: Integers) -> Integers:
    """Return `range(start, start + length)` for every pair, end to end.

    >>> ranges(np.array([10, 20]), np.array([2, 3])).tolist()
    [10, 11, 20, 21, 22]
    """
    numbers: Integers = np.repeat(starts - starts_of(lengths), lengths) + np.arange(lengths.sum())
    return numbers


def sentence_slices(lengths: Integers, tokens: int) -> list[slice]:
    """Return slices of consecutive sentences, with about `tokens` tokens in each."""
    if not len(lengths):
        return []
    groups = starts_of(lengths) // tokens
    cuts = np.flatnonzero(np.diff(groups)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(lengths)])]


def hash_runs(hashes: Integers, starts: Integers, lengths: Integers) -> Integers:
    """Return a polynomial hash of each run of `hashes`, shape (runs,). No run may be empty."""
    positions = ranges(np.zeros_like(starts), lengths)
    powers = _HASH_MULTIPLIER ** np.arange(1, lengths.max(initial=0) + 1)
    terms = hashes[starts.repeat(lengths) + positions] * powers[positions]
    return np.add.reduceat(terms, starts_of(lengths))


def positions_in(keys: Integers, wanted: Integers) -> Integers:
    """Return the index of each of `wanted` in the sorted `keys`, or -1 if it is not there."""
    if not len(keys):
        return np.full(len(wanted), -1)
    nearest = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[nearest] == wanted, nearest, -1)


@dataclass(frozen=True)
class Quantised:
    """A matrix in one byte a number, with a scale for each row. Indexing gives float32 rows.

    Attributes:
        levels: int8, shape (rows, width).
        scales: float32, shape (rows, 1).
    """

    levels: Integers
    scales: Floats

    @classmethod
    def of(cls, table: Floats | Quantised, highest: int = 127) -> Quantised:
        """Round each row to the levels from -`highest` to `highest`. Fewer compress better."""
        if isinstance(table, Quantised):
            return table
        scales = np.abs(table).max(axis=1, keepdims=True, initial=0) / highest
        scaled = np.divide(table, scales, out=np.zeros_like(table), where=scales > 0)
        return cls(np.rint(scaled).astype(np.int8), scales.astype(np.float32))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.levels.shape

    def __getitem__(self, rows: Integers) -> Floats:
        table = self.levels.take(rows, axis=0).astype(np.float32)
        table *= self.scales.take(rows, axis=0)
        return table

    def take(self, rows: Integers, axis: Literal[0]) -> Floats:
        """Return `self[rows]`, as `ndarray.take` would, so that either can serve as a table."""
        return self[rows]

    def whole(self) -> Floats:
        """Return the whole matrix in float32."""
        return self[np.arange(len(self.levels))]

    def write(self, draft: Draft, name: str, compress: bool = False) -> None:
        draft.add_array(name, self.levels, compress)
        draft.add_array(f"{name}-scales", self.scales)

    @classmethod
    def read(cls, stored: Stored, name: str) -> Quantised:
        return cls(stored.array(name), stored.array(f"{name}-scales"))
