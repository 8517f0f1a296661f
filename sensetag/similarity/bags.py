"""Rows of weights, dense or sparse, and the arithmetic that the measures share."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]
Rows = TypeVar("Rows", bound=Any)


def bags(columns: Sequence[Sequence[int] | Array], width: int) -> sparse.csr_array:
    """One row for each list of columns, with how often it names each."""
    starts = np.cumsum([0, *map(len, columns)])
    places = np.fromiter(chain.from_iterable(columns), np.int32, starts[-1])
    rows = sparse.csr_array(
        (np.ones(len(places), np.float32), places, starts), (len(columns), width)
    )
    rows.sum_duplicates()
    return rows


def one_hot(columns: Array, width: int) -> sparse.csr_array:
    """One row for each column, with a 1 there."""
    ones, starts = np.ones(len(columns), np.float32), np.arange(len(columns) + 1)
    return sparse.csr_array((ones, columns, starts), (len(columns), width))


def columns_in_use(rows: sparse.csr_array) -> Array:
    return np.flatnonzero(np.bincount(rows.indices))


def count_items(rows: Iterable[Iterable[Hashable]]) -> sparse.csr_array:
    """How often each item is in each row."""
    numbers: dict[Hashable, int] = {}
    columns = [[numbers.setdefault(item, len(numbers)) for item in row] for row in rows]
    return bags(columns, max(len(numbers), 1))


def groups(sizes: Sequence[int], weights: Array | None = None) -> sparse.csr_array:
    """The matrix that adds up consecutive runs of rows of these sizes."""
    starts = np.cumsum([0, *sizes])
    values = np.ones(starts[-1]) if weights is None else weights
    shape = (len(sizes), starts[-1])
    return sparse.csr_array((values.astype(np.float32), np.arange(starts[-1]), starts), shape)


def _scale_rows(rows: Any, factors: Array) -> Any:
    factors = factors.astype(np.float32)
    if isinstance(rows, np.ndarray):
        return rows * factors[:, None]
    data = rows.data * np.repeat(factors, np.diff(rows.indptr))
    return sparse.csr_array((data, rows.indices.copy(), rows.indptr.copy()), rows.shape)


def normalise(rows: Rows) -> Rows:
    """Each row at length 1. A row of zeros stays so."""
    return cast("Rows", _scale_rows(rows, 1 / np.maximum(lengths(rows), 1e-12)))


def lengths(rows: Array | sparse.csr_array) -> Array:
    if isinstance(rows, np.ndarray):
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows)))
    # SciPy's own product sorts the columns first, which takes several times as long.
    squares = sparse.csr_array((rows.data**2, rows.indices, rows.indptr), rows.shape)
    return np.asarray(np.sqrt(squares.sum(axis=1)))


def shares(rows: Rows) -> Rows:
    """Each row scaled to add up to 1. A row of zeros stays so."""
    return cast("Rows", _scale_rows(rows, 1 / np.maximum(rows.sum(axis=1), 1e-12)))


def cosines(first: Rows, second: Rows) -> Array:
    """The cosine of each row with its counterpart, and 0 where either is empty."""
    return np.asarray((normalise(first) * normalise(second)).sum(axis=1))
