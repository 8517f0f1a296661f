"""A study's design: which texts are selected, how they are grouped, and what is counted."""

from __future__ import annotations

import calendar
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache

from sensetag.core.errors import Option, SensetagError
from sensetag.corpora import table_shape
from sensetag.corpora.document import Document

MAX_SEGMENTS = 1000

# A comma before three digits may be a decimal sign or may group thousands, so it is not read.
_NUMBER = re.compile(r"[-+]?(?![1-9]\d{0,2},\d{3}$)(?:\d{1,20}(?:[.,]\d{1,20})?|\.\d{1,20})")
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)(?:-(\d\d)(?:[ T].*)?)?")
_CONDITION = re.compile(r"([^<>=]+?)(==?|!=|<=?|>=?)([^<>=].*|)", re.DOTALL)
# Longer numbers, such as the ids of posts, lose digits as floats, and are compared as text.
_MAX_EXACT_NUMBER = 1e15
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

# One value of a repeatable option, or several.
Names = str | Sequence[str] | None


# Two spellings of a column's name, or of a value, are one if they have the same key.
name_key = lru_cache(maxsize=1 << 10)(table_shape.name_key)


def find_column(name: str, metadata: Mapping[str, str]) -> str | None:
    """Return the key of `metadata` that `name` stands for, in any letter case, or None."""
    if name in metadata:
        return name
    return next((key for key in metadata if name_key(key) == name_key(name)), None)


@lru_cache(maxsize=1 << 10)
def parse_number(cell: str) -> float | None:
    """Return the number in a cell, or None. An ISO date is its year, with a fraction.

    >>> [parse_number(cell) for cell in ("1,5", "2020-07-02", "1,500", "n/a")]
    [1.5, 2020.5, None, None]
    """
    cell = cell.strip().replace("\N{MINUS SIGN}", "-")
    if _NUMBER.fullmatch(cell):
        return float(cell.replace(",", "."))
    found = _ISO_DATE.fullmatch(cell)
    if found:
        with suppress(ValueError):
            day = date(*map(int, found.groups(default="1")))
            days_in_year = 366 if calendar.isleap(day.year) else 365
            return day.year + (day.timetuple().tm_yday - 1) / days_in_year
    return None


def require_number(column: str, cell: str) -> float | None:
    """Return the number in a cell, or None for a cell with no digit, such as `n/a`."""
    number = parse_number(cell)
    if number is None and any(map(str.isdigit, cell)):
        raise SensetagError(
            f"the column {column!r} holds {cell[:60]!r}, which is no plain number. Write numbers "
            "as 1234.5, and dates as 2024-12-31"
        )
    return number


@dataclass(frozen=True)
class Condition:
    """A test of one column, such as `year>=1980`."""

    column: str
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str) -> Condition:
        found = _CONDITION.fullmatch(text.strip())
        if not found:
            raise SensetagError(
                f"cannot read the condition {text!r}. Give ",
                Option("where"),
                " a column, one of = != < <= > >=, and a value, in quotes: 'year>=1980'",
            )
        column, sign, value = map(str.strip, found.groups())
        if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
            value = value[1:-1]
        if sign in _ORDERS and parse_number(value) is None:
            raise SensetagError(
                f"cannot read the condition {text!r}: {sign} needs a number such as 1234.5, or a "
                "date such as 2024-12-31. Give each condition on its own"
            )
        return cls(column, "=" if sign == "==" else sign, value)

    def __str__(self) -> str:
        return f"{self.column}{self.sign}{self.value}"

    def holds(self, cell: str) -> bool:
        if self.sign not in _ORDERS:
            return self.equals(cell) == (self.sign == "=")
        number = require_number(self.column, self._as_coarse_as_value(cell))
        bound = parse_number(self.value)
        return number is not None and bound is not None and _ORDERS[self.sign](number, bound)

    def equals(self, cell: str) -> bool:
        number = parse_number(self._as_coarse_as_value(cell))
        if number is not None and abs(number) < _MAX_EXACT_NUMBER:
            return number == parse_number(self.value)
        return name_key(cell) == name_key(self.value)

    def _as_coarse_as_value(self, cell: str) -> str:
        """Return a date cut to its year or its month, if the value has no more."""
        if not _ISO_DATE.fullmatch(cell):
            return cell
        return cell[: len(self.value) if _ISO_DATE.fullmatch(self.value) else len("2024")]


@dataclass(frozen=True)
class Bins:
    """Stretches of equal `width`, for the numbers of `column`, or of the one that has numbers."""

    width: Decimal
    column: str | None

    @classmethod
    def parse(cls, given: str | float) -> Bins:
        column, _, text = str(given).rpartition("=")
        width = parse_number(text)
        if width is None or width <= 0:
            raise SensetagError(Option("bin"), " takes a number above 0, such as 10 or year=10")
        return cls(Decimal(str(width)), column.strip() or None)

    def label(self, number: float) -> str:
        """Return the name of the bin that holds `number`.

        >>> Bins.parse(10).label(1987), Bins.parse(0.1).label(0.3)
        ('1980 to 1989', '0.3 to under 0.4')
        """
        # With a hyphen, a spreadsheet would read 10-19 as a date.
        start = math.floor(Decimal(str(number)) / self.width) * self.width
        if self.width % 1:
            return f"{start.normalize():f} to under {(start + self.width).normalize():f}"
        if self.width == 1:
            return f"{start:.0f}"
        return f"{start:.0f} to {start + self.width - 1:.0f}"


@dataclass(frozen=True)
class Design:
    """The options that `count`, `keyness` and `concordance` share. It travels to the workers.

    Attributes:
        where: The conditions that select texts.
        by: The columns whose values, crossed, are the groups.
        bins: How to group the numbers of a column.
        trend: A column of numbers to test for a trend. It is then the only one in `by`.
        unit: The column whose values are the units of a test. None leaves that to the data.
        segments: Into how many equal stretches to cut each document.
        show: The columns that a page may show, besides those of `by`.
        min_confidence: Spans that are less certain than this are left out.
    """

    where: tuple[Condition, ...] = ()
    by: tuple[str, ...] = ()
    bins: Bins | None = None
    trend: str | None = None
    unit: str | None = None
    segments: int | None = None
    show: tuple[str, ...] = ()
    min_confidence: float = 0

    @classmethod
    def of(
        cls,
        *,
        where: Names = None,
        by: Names = None,
        bin: str | float | None = None,
        trend: str | None = None,
        unit: str | None = None,
        segments: int | None = None,
        show: Names = None,
        min_confidence: float = 0,
    ) -> Design:
        """Return the design that a user's options describe, or raise for one that is wrong."""
        if not 0 <= min_confidence <= 1:
            raise SensetagError(
                Option("min_confidence"), " is a probability from 0 to 1, such as 0.8"
            )
        if segments is not None:
            check_range("segments", segments, 1, MAX_SEGMENTS)
        columns = as_names("by", by)
        if trend and columns:
            raise SensetagError(
                Option("trend"),
                " does not go with ",
                Option("by"),
                ". Select one group at a time with ",
                Option("where"),
            )
        if trend:
            columns = as_names("trend", [trend])
        # A column that is given twice is crossed once.
        columns = tuple({name_key(column): column for column in columns}.values())
        return cls(
            where=tuple(map(Condition.parse, as_names("where", where))),
            by=columns,
            bins=None if bin is None else _bins_for(columns, bin),
            trend=trend,
            unit=as_names("unit", [unit])[0] if unit else None,
            segments=segments,
            show=as_names("show", show),
            min_confidence=min_confidence,
        )

    @property
    def grouping_columns(self) -> list[str]:
        """The columns that decide whether a text is selected, and in which group."""
        return [*self.by, *(condition.column for condition in self.where)]

    @property
    def names_columns(self) -> bool:
        """Whether it names any column, which may be one of single sentences, such as `speaker`."""
        return bool(self.by or self.where or self.show)

    def selects(self, cell_of: Callable[[str], str | None]) -> bool:
        """Return whether a text meets `where`. A cell of None is not known, and so passes.

        Several values for one column after `=` are alternatives. All else must hold together.
        """
        is_among: dict[str, bool] = {}
        for condition in self.where:
            cell = cell_of(condition.column)
            holds = cell is None or condition.holds(cell)
            if condition.sign == "=":
                column = name_key(condition.column)
                is_among[column] = holds or is_among.get(column, False)
            elif not holds:
                return False
        return all(is_among.values())

    def may_show(self, condition: Condition) -> bool:
        """Return False for a condition that names whom it leaves out, in a column not shown."""
        is_shown = name_key(condition.column) in map(name_key, self.by + self.show)
        return is_shown or condition.sign != "!=" or not condition.value

    def needs_tagging(self, document: Document) -> bool:
        """Return False if the document's own metadata already fails `where`."""

        def cell_of(name: str) -> str | None:
            key = find_column(name, document.metadata)
            return None if key is None else document.metadata[key]

        return self.selects(cell_of)


def _bins_for(columns: Sequence[str], given: str | float) -> Bins:
    bins = Bins.parse(given)
    if not columns or (bins.column and name_key(bins.column) not in map(name_key, columns)):
        raise SensetagError(
            Option("bin"), " groups the numbers of a column: name that column in ", Option("by")
        )
    return Bins(bins.width, columns[0]) if len(columns) == 1 else bins


def as_names(keyword: str, given: Names) -> tuple[str, ...]:
    """Return the values of a repeatable option, given as one string or as several."""
    if given is None:
        return ()
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    names = tuple(given) if is_list else (given,)
    for name in names:
        if not isinstance(name, str):
            raise SensetagError(Option(keyword), f" takes strings, and {name!r} is none")
    return tuple(map(str, names))


def check_range(keyword: str, number: int, least: int, most: int = 10**9) -> None:
    if not (hasattr(number, "__index__") and least <= number <= most):
        raise SensetagError(Option(keyword), f" takes a whole number from {least} to {most:,}")
