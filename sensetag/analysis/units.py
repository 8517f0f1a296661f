"""The units of a test: documents, or the authors, books or folders that several documents share."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensetag.analysis.counts import Passage
from sensetag.analysis.design import name_key
from sensetag.analysis.groups import DOCUMENT, Grouping, Part
from sensetag.analysis.statistics import Values
from sensetag.core.arrays import Integers
from sensetag.corpora.document import source_name
from sensetag.corpora.table_shape import MISSING

# The fewest units on each side of a test.
MIN_UNITS = 5

# The share of a group's rows whose value must be in no other group. It is under 1, so that a few
# texts by `anonymous` do not rule a column out.
_MIN_NESTED_SHARE = 0.8
_NO_CODE = 0


class Column(NamedTuple):
    """A column that could be the unit. Each array has an item for each row of a `CountTable`.

    Attributes:
        name: The column's name.
        values: The row's value, numbered from 0. With an empty cell, its document is the value.
        is_filled: Whether the row's cell has a value.
    """

    name: str
    values: Integers
    is_filled: NDArray[np.bool_]

    @property
    def size(self) -> int:
        return int(self.values.max()) + 1


class CountTable:
    """A row for each part of the texts, with its words, its counts and a hash of each cell.

    The unit is known only once all rows are read, so they are kept, at some 200 bytes each.
    """

    def __init__(self, grouping: Grouping) -> None:
        self._grouping = grouping
        self._documents = array("q")
        self._words = array("d")
        self._sources: dict[str, int] = {}
        self._source_of_row = array("I")
        # For each class, the rows that have it and their counts, in turns.
        self._counts = defaultdict[str, "array[int]"](lambda: array("I"))
        # For each column, its first spelling, and the codes of its cells up to the last filled one.
        self._columns: dict[str, tuple[str, array[int]]] = {}

    def __len__(self) -> int:
        return len(self._words)

    def add(self, document: int, part: Part[Passage]) -> None:
        row = len(self)
        self._documents.append(document)
        self._words.append(part.content.words)
        self._source_of_row.append(self._sources.setdefault(part.source, len(self._sources)))
        for supersense, count in Counter(map(itemgetter(0), part.content.spans)).items():
            self._counts[supersense].extend((row, count))
        for name, cell in part.cells.items():
            key = name_key(name)
            if key not in self._columns:
                self._columns[key] = (name, array("q"))
            codes = self._columns[key][1]
            if len(codes) < row:
                codes.extend([_NO_CODE] * (row - len(codes)))
            if len(codes) == row:
                value = name_key(cell)
                codes.append(_NO_CODE if value in MISSING else hash(value))

    def words(self, units: Integers) -> Values:
        """Return the words of each unit. `units` has the unit of each row."""
        return np.bincount(units, self._words).astype(float)

    def counts(self, supersense: str, units: Integers) -> Values:
        """Return the spans of a class in each unit. `units` has the unit of each row."""
        rows, counts = np.array(self._counts[supersense], np.int64).reshape(-1, 2).T
        return np.bincount(units[rows], counts, units.max() + 1).astype(float)

    def documents(self) -> Column:
        return Column(DOCUMENT, renumber(np.array(self._documents)), np.ones(len(self), bool))

    def columns(self) -> Iterator[Column]:
        """Yield each column of the metadata, and then each that the files' paths give."""
        for name, codes in self._columns.values():
            yield self._column(name, np.pad(codes, (0, len(self) - len(codes))))
        places = self._grouping.places
        for name in places.columns:
            if name not in self._columns:
                paths = places.paths(name)
                codes_by_source = np.array([hash(paths[source_name(x)]) for x in self._sources])
                yield self._column(name, codes_by_source[self._source_of_row])

    def _column(self, name: str, codes: Integers) -> Column:
        is_filled = codes != _NO_CODE
        return Column(name, renumber(np.where(is_filled, codes, self._documents)), is_filled)


class InGroups(NamedTuple):
    """Where the rows of a comparison lie. `groups` has the number of each row's group."""

    groups: Integers

    def nests(self, column: Column) -> bool:
        """Return whether nearly all rows of each group have a value that no other group has."""
        values = column.values[column.is_filled]
        groups = self.groups[column.is_filled]
        pair_values, pair_groups = self._pairs(column)
        is_in_one_group = np.bincount(pair_values)[values] == 1
        is_nested = np.bincount(groups, is_in_one_group) >= _MIN_NESTED_SHARE * np.bincount(groups)
        # A column with one value in each group says no more than the groups do.
        return bool(is_nested.all() and np.bincount(pair_groups).max(initial=0) > 1)

    def has_enough(self, column: Column) -> bool:
        """Return whether a group and the rest each have enough values for a test.

        Empty cells do not count, except in a group that lacks the column altogether.
        """
        has_column = np.bincount(self.groups, column.is_filled) > 0
        counted = column._replace(is_filled=column.is_filled | ~has_column[self.groups])
        sizes = np.bincount(self._pairs(counted)[1])
        is_enough = np.minimum(sizes, sizes.sum() - sizes) >= MIN_UNITS
        return bool(is_enough[has_column].any())

    def _pairs(self, column: Column) -> tuple[Integers, Integers]:
        """Return the value and the group of each distinct pair of them, in the filled cells."""
        group_count = self.groups.max() + 1
        pairs = np.unique((column.values * group_count + self.groups)[column.is_filled])
        return pairs // group_count, pairs % group_count


class AlongTrend(NamedTuple):
    """Where the rows of a trend lie. `x` has each row's number in the column `name`."""

    name: str
    x: Values
    min_values: int

    def nests(self, column: Column) -> bool:
        """Return whether `x` varies less than half as much within a value as it does overall."""
        if name_key(column.name) == name_key(self.name) or not column.is_filled.any():
            return False
        means = np.bincount(column.values, self.x) / np.bincount(column.values)
        scatter_within = ((self.x - means[column.values]) ** 2).sum()
        return bool(scatter_within < (len(self.x) - column.size) * self.x.var() / 2)

    def has_enough(self, column: Column) -> bool:
        """Return whether the filled cells have `min_values` values."""
        return len(np.unique(column.values[column.is_filled])) >= self.min_values


Layout = InGroups | AlongTrend


def choose_unit(table: CountTable, layout: Layout, wanted: str | None) -> tuple[Column, list[str]]:
    """Return the `wanted` column, or else the coarsest that repeats, nests and has enough values.

    Also return the names of the coarser columns that only lack enough values.
    """
    documents = table.documents()
    if wanted:
        named = (column for column in table.columns() if name_key(column.name) == name_key(wanted))
        return (documents if name_key(wanted) == DOCUMENT else next(named, documents)), []
    best = documents if layout.has_enough(documents) else None
    too_small: dict[str, int] = {}
    for column in table.columns():
        # A column that is finer than documents, such as a play's speakers, must repeat often.
        repeats = column.size < documents.size or documents.size < column.size <= len(table) / 2
        if not (repeats and layout.nests(column)):
            continue
        if not layout.has_enough(column):
            too_small[column.name] = column.size
        elif best is None or column.size < best.size:
            best = column
    if best is None:
        return documents, []
    return best, [name for name, size in too_small.items() if size < best.size]


def renumber(codes: Integers | Values) -> Integers:
    """Return the codes as numbers from 0, in the order in which they first occur.

    >>> renumber(np.array([9, 4, 9, 7])).tolist()
    [0, 1, 0, 2]
    """
    _, first_rows, distinct = np.unique(codes, return_index=True, return_inverse=True)
    ranks: Integers = first_rows.argsort().argsort()
    return ranks[distinct]


def split_units(column: Column, positions: Integers | Values) -> tuple[Integers, Integers]:
    """Split each value's rows by their `positions`, which are their groups or their years.

    Return the piece of each row, shape (rows,), and the first row of each piece, shape (pieces,).
    """
    numbers = renumber(positions)
    pieces = renumber(column.values * (numbers.max() + 1) + numbers)
    return pieces, np.unique(pieces, return_index=True)[1]
