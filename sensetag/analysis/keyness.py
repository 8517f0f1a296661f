"""Which classes set groups of texts apart, or rise and fall, and through which words."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple, TypeVar

import numpy as np

from sensetag.analysis import statistics
from sensetag.analysis.concordance import Quotations
from sensetag.analysis.counts import Passage, Tally, per_thousand
from sensetag.analysis.design import require_number
from sensetag.analysis.groups import DOCUMENT, NO_VALUE, Group, Grouping, Part, group_name, in_order
from sensetag.analysis.statistics import LEVEL, Values
from sensetag.analysis.units import (
    MIN_UNITS,
    AlongTrend,
    Column,
    CountTable,
    InGroups,
    Layout,
    choose_unit,
    split_units,
)
from sensetag.core.arrays import Integers
from sensetag.core.containers import Spool
from sensetag.core.errors import Option, SensetagError
from sensetag.tagger.scoring.bootstrap import holm

logger = logging.getLogger(__name__)

MAX_GROUPS = 500
REST = "the rest"

# A course with more values than this is drawn in as many equal stretches.
_MAX_POINTS = 100
_LISTED_GROUPS = 5

Blocks = Iterable[list[Part[Passage]]]


class Difference(NamedTuple):
    """One class in one comparison: a row of the table of `keyness`. None is for no test."""

    supersense: str
    target: str
    reference: str
    higher_in: str
    target_count: int
    reference_count: int
    target_per_thousand: float
    reference_per_thousand: float
    log_ratio: float
    log_ratio_low: float | None
    log_ratio_high: float | None
    log_likelihood: float
    p: float | None
    p_adjusted: float | None
    significant: bool | None
    driving_words: str
    target_documents: int
    reference_documents: int
    target_words: int
    reference_words: int
    unit: str
    target_units: int
    reference_units: int


class Change(NamedTuple):
    """One class along a trend: a row of the table of `keyness --trend`. None is for no test."""

    supersense: str
    trend: str
    direction: str
    count: int  # type: ignore[assignment]
    per_thousand: float
    slope: float
    slope_low: float | None
    slope_high: float | None
    p: float | None
    p_adjusted: float | None
    significant: bool | None
    driving_words: str
    documents: int
    words: int
    unit: str
    units: int


class Course(NamedTuple):
    """A class's spans and all words at each point `x`, and its fitted rates at both ends."""

    x: list[float]
    counts: list[int]
    words: list[int]
    fitted: tuple[float, float]


TestedRow = TypeVar("TestedRow", Difference, Change)


class _Analysis:
    """What a comparison and a trend share: the table of counts, its unit, and notes on both."""

    def __init__(self, grouping: Grouping, quotations: Quotations | None) -> None:
        self.notes: list[str] = []
        self._grouping = grouping
        self._quotations = quotations
        self._table = CountTable(grouping)

    def _add_row(self, document: int, part: Part[Passage], group: Group) -> None:
        self._table.add(document, part)
        if self._quotations:
            self._quotations.add_drawn(group, part.content.drawn)

    def _finish_reading(self) -> None:
        self._grouping.finish()
        kept = self._table.documents().size if self._table else 0
        left_out = self._grouping.documents_selected - kept
        if left_out:
            lack = "number" if self._grouping.design.trend else "group"
            self._note(f"Documents left out for having no words or no {lack}: {left_out:,}.")

    def _choose_unit(self, *layouts: Layout) -> Column:
        """Return the unit under the first layout that gives a column, or else the documents."""
        wanted = self._grouping.design.unit
        for layout in layouts:
            unit, too_small = choose_unit(self._table, layout, wanted)
            if unit.name != DOCUMENT:
                break
        if unit.name != DOCUMENT:
            reason = "" if wanted else ", since texts that share one are not independent"
            sentence = f"The unit of the test is {unit.name!r}, with {unit.size:,} values{reason}."
            self._note(sentence, logging.INFO)
        elif layout.has_enough(unit):
            self._note("The unit of the test is the document.", logging.INFO)
        if too_small:
            self._note(
                f"Texts also share their {too_small[0]!r}, which has too few values to be the "
                "unit. So a finding may hold for these values alone."
            )
        return unit

    def _note(self, sentence: str, level: int = logging.WARNING) -> None:
        self.notes.append(sentence)
        logger.log(level, "%s", sentence)


class Keyness(_Analysis):
    """Compares two groups, or else each group with the rest.

    Attributes:
        tallies: The tally of each group, by its name. Of two, the target comes first.
        total: The tally of all groups.
        rows: The differences, with the highest log-likelihood first.
        notes: What a reader should know of the units and of the texts left out.
    """

    def __init__(
        self,
        sides: Mapping[str, Blocks],
        grouping: Grouping,
        classes: Sequence[str],
        top: int,
        quotations: Quotations | None = None,
    ) -> None:
        """`sides` has a target and a reference by their names, or else the texts to group."""
        super().__init__(grouping, quotations)
        self._classes = classes
        self._top = top
        self.tallies, groups = self._read(sides)
        self.total = Tally.sum(self.tallies.values())
        unit = self._choose_unit(InGroups(groups))
        self.rows = _adjusted(list(self._compare(groups, unit)))
        self.rows.sort(key=lambda row: -row.log_likelihood)

    def by_target(self) -> list[list[Difference]]:
        """Return the rows of each comparison."""
        rows: dict[str, list[Difference]] = {name: [] for name in self.tallies}
        for row in self.rows:
            rows[row.target].append(row)
        return list(filter(None, rows.values()))

    def _read(self, sides: Mapping[str, Blocks]) -> tuple[dict[str, Tally], Integers]:
        """Fill the table. Return the groups' tallies in order, and each row's place among them."""
        by = self._grouping.design.by
        tallies = defaultdict[Group, Tally](Tally)
        numbers: dict[Group, int] = {}
        group_of_row = []
        for side, blocks in sides.items():
            for document, part in self._grouping.select(blocks):
                group = self._grouping.group(part) if by else (side,)
                if NO_VALUE in group or not part.content.words:
                    continue
                self._add_row(document, part, group)
                tallies[group].add(part.content)
                group_of_row.append(numbers.setdefault(group, len(numbers)))
                if len(numbers) > MAX_GROUPS:
                    raise SensetagError(
                        f"there are over {MAX_GROUPS} groups. Give ",
                        Option("by"),
                        " a column whose values many documents share, or group numbers with ",
                        Option("bin"),
                    )
        self._finish_reading()
        ordered = in_order(tallies) if by else [(side,) for side in sides]
        for group in ordered:
            if group not in tallies:
                raise SensetagError(f"{group[0]} holds no words. Give two collections of texts")
        if len(ordered) < 2:
            there = (
                f"all the texts are in {group_name(ordered[0])!r}" if ordered else "none has words"
            )
            raise SensetagError(
                f"keyness compares groups, and {there}. Give another ", Option("by")
            )
        places = np.argsort([numbers[group] for group in ordered])
        return {group_name(group): tallies[group] for group in ordered}, places[group_of_row]

    def _compare(self, groups: Integers, unit: Column) -> Iterator[Difference]:
        """Yield the differences, with p-values that are not yet adjusted."""
        units, first_rows = split_units(unit, groups)
        if unit.name != DOCUMENT and len(first_rows) > unit.size:
            self._note(f"A value of {unit.name!r} that is in several groups is a unit in each.")
        counts = (self._table.counts(supersense, units) for supersense in self._classes)
        unit_words = self._table.words(units)
        target, reference = statistics.sum_sides(counts, unit_words, groups[first_rows])
        ratios = statistics.log_ratio(target, reference)
        margins = statistics.log_ratio_margin(target, reference)
        strengths = statistics.log_likelihood(target, reference)
        p_values = statistics.p_values(target, reference)

        names = list(self.tallies)
        self._note_small_groups(unit.name, dict(zip(names, target.units[:, 0], strict=True)))
        _, document_rows = split_units(self._table.documents(), groups)
        documents = np.bincount(groups[document_rows]).tolist()
        all_lemmas = self.total.lemmas()
        is_pair = len(names) == 2
        for group, name in enumerate(names[:1] if is_pair else names):
            other_name = names[1] if is_pair else REST
            words = self.tallies[name].words
            other_words = self.total.words - words
            unit_count = int(target.units[group, 0])
            other_unit_count = int(reference.units[group, 0])
            is_tested = min(unit_count, other_unit_count) >= MIN_UNITS
            lemmas = self.tallies[name].lemmas()
            for column, supersense in enumerate(self._classes):
                count = int(target.counts[group, column])
                other_count = int(reference.counts[group, column])
                if not (count or other_count):
                    continue
                sign = int(np.sign(count / words - other_count / other_words))
                ratio = float(ratios[group, column])
                margin = float(margins[group, column])
                yield Difference(
                    supersense=supersense,
                    target=name,
                    reference=other_name,
                    higher_in={1: name, 0: "", -1: other_name}[sign],
                    target_count=count,
                    reference_count=other_count,
                    target_per_thousand=per_thousand(count, words),
                    reference_per_thousand=per_thousand(other_count, other_words),
                    log_ratio=round(ratio, 3),
                    log_ratio_low=round(ratio - margin, 3) if is_tested else None,
                    log_ratio_high=round(ratio + margin, 3) if is_tested else None,
                    log_likelihood=round(float(strengths[group, column]), 3),
                    p=float(p_values[group, column]) if is_tested else None,
                    p_adjusted=None,
                    significant=None,
                    driving_words=_driving_words(
                        lemmas[supersense],
                        all_lemmas[supersense],
                        words,
                        other_words,
                        sign,
                        self._top,
                    ),
                    target_documents=documents[group],
                    reference_documents=sum(documents) - documents[group],
                    target_words=words,
                    reference_words=other_words,
                    unit=unit.name,
                    target_units=unit_count,
                    reference_units=other_unit_count,
                )

    def _note_small_groups(self, unit: str, sizes: Mapping[str, float]) -> None:
        small = [f"{name} has {size:.0f}" for name, size in sizes.items() if size < MIN_UNITS]
        if len(small) > _LISTED_GROUPS:
            small[_LISTED_GROUPS:] = ["and so on"]
        if small:
            hint = " A document is a file, or a table's row." if unit == DOCUMENT else ""
            self._note(
                f"Too few {plural(unit)} for a test, which needs {MIN_UNITS} on each side: "
                f"{', '.join(small)}. There p is left empty, and the figures describe these texts "
                f"alone.{hint}"
            )


class Trend(_Analysis):
    """Tests each class for a rise or a fall along a column of numbers.

    Attributes:
        column: That column, as the texts spell it.
        halves: The tallies of the texts before the middle value and after it, by their ranges.
        total: The tally of all texts.
        rows: The changes, with the lowest p-value first.
        courses: For a page, the course of each class that occurs.
        notes: What a reader should know of the units and of the texts left out.
    """

    def __init__(
        self,
        blocks: Blocks,
        grouping: Grouping,
        classes: Sequence[str],
        top: int,
        quotations: Quotations | None = None,
    ) -> None:
        super().__init__(grouping, quotations)
        self._top = top
        self.courses: dict[str, Course] = {}
        x, self.halves = self._read(blocks)
        self.total = Tally.sum(self.halves.values())
        # Five values on each side of the middle are best, but five in all still allow a test.
        unit = self._choose_unit(
            AlongTrend(self.column, x, 2 * MIN_UNITS), AlongTrend(self.column, x, MIN_UNITS)
        )
        counts = self.total.counts()
        self.rows = list(self._fit([name for name in classes if counts[name]], x, unit))
        self.rows.sort(key=lambda row: (row.p or 0, -row.count))
        self.rows = _adjusted(self.rows)

    @property
    def column(self) -> str:
        return self._grouping.headings[0]

    def _read(self, blocks: Blocks) -> tuple[Values, dict[str, Tally]]:
        """Fill the table. Return the number of each row, and the tallies of the two halves."""
        (name,) = self._grouping.design.by
        numbers = []
        with Spool[Passage]() as passages:
            for document, part in self._grouping.select(blocks):
                number = require_number(name, self._grouping.cell(part, name))
                if number is not None and part.content.words:
                    self._add_row(document, part, self._grouping.group(part))
                    numbers.append(number)
                    passages.append(Passage(part.content.words, part.content.spans))
            self._finish_reading()
            x = np.array(numbers)
            distinct = np.unique(x)
            if len(distinct) < 2:
                raise SensetagError(
                    f"the column {self.column!r} has fewer than two different numbers. Give ",
                    Option("trend"),
                    " a column of years, dates or other numbers",
                )
            earlier, later = np.split(distinct, [len(distinct) // 2])
            before = Tally()
            after = Tally()
            for number, passage in zip(numbers, passages, strict=True):
                (before if number < later[0] else after).add(passage)
        return x, {_range_name(earlier): before, _range_name(later): after}

    def _fit(self, classes: Sequence[str], x: Values, unit: Column) -> Iterator[Change]:
        """Yield the changes, with p-values that are not yet adjusted, and fill `courses`."""
        # A point is one unit's text at one value of the column.
        points, first_rows = split_units(unit, x)
        point_x = x[first_rows]
        point_units = unit.values[first_rows]
        point_words = self._table.words(points)
        is_tested = self._can_test(unit, point_x, point_units)
        stretches = self._stretches(x)
        stretch_x = np.bincount(stretches, x) / np.bincount(stretches)
        stretch_words = self._table.words(stretches).astype(int).tolist()
        documents = self._table.documents().size
        before, after = self.halves.values()
        lemmas_before = before.lemmas()
        all_lemmas = self.total.lemmas()
        for supersense in classes:
            counts = self._table.counts(supersense, points)
            line = statistics.fit_trend(counts, point_words, point_x, point_units)
            ends = 1000 * (line.intercept + line.slope * stretch_x)
            stretch_counts = self._table.counts(supersense, stretches).astype(int).tolist()
            self.courses[supersense] = Course(
                stretch_x.tolist(), stretch_counts, stretch_words, (ends[0], ends[-1])
            )
            # Rounding errors give a constant rate a slope.
            slope = round(1000 * line.slope, 15) + 0.0
            sign = int(np.sign(slope))
            yield Change(
                supersense=supersense,
                trend=self.column,
                direction={1: "rise", 0: "", -1: "fall"}[sign],
                count=int(counts.sum()),
                per_thousand=per_thousand(int(counts.sum()), self.total.words),
                slope=_four_digits(slope),
                slope_low=_four_digits(slope - 1000 * line.margin) if is_tested else None,
                slope_high=_four_digits(slope + 1000 * line.margin) if is_tested else None,
                p=line.p if is_tested else None,
                p_adjusted=None,
                significant=None,
                driving_words=_driving_words(
                    lemmas_before[supersense],
                    all_lemmas[supersense],
                    before.words,
                    after.words,
                    -sign,
                    self._top,
                ),
                documents=documents,
                words=self.total.words,
                unit=unit.name,
                units=unit.size,
            )

    def _can_test(self, unit: Column, point_x: Values, point_units: Integers) -> bool:
        if unit.size < MIN_UNITS:
            reason = f"Too few {plural(unit.name)} for a test, which needs {MIN_UNITS}: {unit.size}"
        elif _rests_on_one_unit(point_x, point_units):
            reason = f"All {plural(unit.name)} but one have the same {self.column!r}"
        else:
            return True
        self._note(f"{reason}. So p is left empty, and the figures describe these texts alone.")
        return False

    def _stretches(self, x: Values) -> Integers:
        """Return the point of the chart that each row is in, numbered from the lowest `x`."""
        bins = self._grouping.design.bins
        if bins:
            x = np.floor(np.round(x / float(bins.width), 9))
        if len(np.unique(x)) > _MAX_POINTS:
            x = np.round((x - x.min()) / (x.max() - x.min()) * (_MAX_POINTS - 1))
        return np.unique(x, return_inverse=True)[1]


def plural(unit: str) -> str:
    """Return what several units are called: `documents`, or `values of 'author'`."""
    return "documents" if unit == DOCUMENT else f"values of {unit!r}"


def _rests_on_one_unit(x: Values, units: Integers) -> bool:
    """Return whether `x` would be constant without the points of one unit."""
    # That constant would be the first point's, or else that of the first point of another unit.
    constants = x[0], x[np.argmax(units != units[0])]
    return any(len(np.unique(units[x != constant])) == 1 for constant in constants)


def _driving_words(
    lemmas: Mapping[str, int],
    all_lemmas: Mapping[str, int],
    words: int,
    other_words: int,
    sign: int,
    top: int,
) -> str:
    """Return the lemmas that add most to the gap between two sides, each with its two rates.

    `lemmas` has the counts of the first side, and `all_lemmas` those of both. `sign` is 1 if the
    first side has the higher rate, and -1 if the second has.
    """
    gaps = []
    for lemma, total in all_lemmas.items():
        count = lemmas.get(lemma, 0)
        rate = 1000 * count / words
        other_rate = 1000 * (total - count) / other_words
        gaps.append((sign * (rate - other_rate), lemma, rate, other_rate))
    return ", ".join(
        f"{lemma} ({_short_rate(rate)} vs {_short_rate(other_rate)})"
        for gap, lemma, rate, other_rate in nlargest(top, gaps, itemgetter(0))
        if gap > 0
    )


def _short_rate(rate: float) -> str:
    return f"{rate:.1f}" if rate >= 1 else f"{rate:.2g}"


def _range_name(numbers: Values) -> str:
    ends = dict.fromkeys(f"{number:.7g}" for number in (numbers[0], numbers[-1]))
    return " to ".join(ends)


def _adjusted(rows: list[TestedRow]) -> list[TestedRow]:
    """Return the rows with Holm's p-values. They are one family, since a reader sees them all."""
    adjusted = iter(holm(np.array([row.p for row in rows if row.p is not None])).tolist())

    def with_verdict(row: TestedRow) -> TestedRow:
        if row.p is None:
            return row
        p = next(adjusted)
        return row._replace(
            p=_four_digits(row.p), p_adjusted=_four_digits(p), significant=p < LEVEL
        )

    return list(map(with_verdict, rows))


def _four_digits(number: float) -> float:
    return float(f"{number:.4g}")
