"""Array types, and the index arithmetic that ragged data needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sensetag.storage import Draft, Stored

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]


def ranges(starts: Integers, lengths: Integers) -> Integers:
    """`range(start, start + length)` for every pair, end to end."""
    before = np.cumsum(lengths) - lengths
    return np.repeat(starts - before, lengths) + np.arange(lengths.sum())


def positions_in(keys: Integers, wanted: Integers) -> Integers:
    """Where each of `wanted` is in the sorted `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, at, -1)


def add_quantised(draft: Draft, name: str, table: Floats) -> None:
    """Store a large table in one byte a number, with a scale for each row."""
    scales = np.abs(table).max(axis=1, keepdims=True, initial=0) / 127
    rounded = np.rint(np.divide(table, scales, out=np.zeros_like(table), where=scales > 0))
    draft.add_array(name, rounded.astype(np.int8), compress=True)
    draft.add_array(f"{name}-scales", scales.astype(np.float32), compress=True)


def read_quantised(stored: Stored, name: str) -> Floats:
    table: Floats = stored.array(name) * stored.array(f"{name}-scales")
    return table
