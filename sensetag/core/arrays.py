"""Array types, and the index arithmetic that ragged data needs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sensetag.core.storage import Draft, Stored

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]

_MULTIPLIER = np.int64(0x5851F42D4C957F2D)


def starts_of(lengths: Integers) -> Integers:
    """Where each run starts, when runs of these lengths lie end to end."""
    starts: Integers = np.cumsum(lengths) - lengths
    return starts


def ranges(starts: Integers, lengths: Integers) -> Integers:
    """`range(start, start + length)` for every pair, end to end."""
    before = starts_of(lengths)
    numbers: Integers = np.repeat(starts - before, lengths) + np.arange(lengths.sum())
    return numbers


def hash_runs(hashes: Integers, starts: Integers, lengths: Integers) -> Integers:
    """For each run of `hashes`, one that tells it from other runs. No run is empty."""
    places = ranges(np.zeros_like(starts), lengths)
    powers = _MULTIPLIER ** np.arange(1, lengths.max(initial=0) + 1)
    return np.add.reduceat(
        hashes[starts.repeat(lengths) + places] * powers[places], starts_of(lengths)
    )


def positions_in(keys: Integers, wanted: Integers) -> Integers:
    """Where each of `wanted` is in the sorted `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, at, -1)


@dataclass(frozen=True)
class Quantised:
    """A large table in one byte a number, with a scale for each row. It opens at once, mapped."""

    levels: Integers
    scales: Floats

    @classmethod
    def of(cls, table: Floats | Quantised, highest: int = 127) -> Quantised:
        if isinstance(table, Quantised):
            return table
        scales = np.abs(table).max(axis=1, keepdims=True, initial=0) / highest
        levels = np.rint(np.divide(table, scales, out=np.zeros_like(table), where=scales > 0))
        return cls(levels.astype(np.int8), scales.astype(np.float32))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.levels.shape

    def __getitem__(self, rows: Integers) -> Floats:
        table = self.levels.take(rows, axis=0).astype(np.float32)
        table *= self.scales.take(rows, axis=0)
        return table

    def take(self, rows: Integers, axis: Literal[0]) -> Floats:
        """As an array's."""
        return self[rows]

    def write(self, draft: Draft, name: str, compress: bool = False) -> None:
        draft.add_array(name, self.levels, compress)
        draft.add_array(f"{name}-scales", self.scales)

    @classmethod
    def read(cls, stored: Stored, name: str) -> Quantised:
        return cls(stored.array(name), stored.array(f"{name}-scales"))
