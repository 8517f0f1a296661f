"""The tables and the pages of `keyness`, for a comparison and for a trend."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from sensetag.analysis.concordance import Quotations
from sensetag.analysis.groups import DOCUMENT
from sensetag.analysis.keyness import Change, Difference, Keyness, Trend, plural
from sensetag.analysis.statistics import LEVEL
from sensetag.analysis.units import MIN_UNITS
from sensetag.core.errors import printable
from sensetag.reports import charts
from sensetag.reports.charts import Chart, Mark, Row
from sensetag.reports.finding_page import ALL_TEXTS, FindingPage, class_order, figures_of
from sensetag.reports.pages import ClassStyle, Figures, class_key
from sensetag.reports.result_table import ResultTable
from sensetag.reports.results import RowStream

# A chart has the significant classes, and the next strongest up to these numbers.
_CHARTED_DIFFERENCES = 15
_CHARTED_TRENDS = 6
_NOTE_CHARACTERS = 58
_SIGNIFICANCE = f"* marks an adjusted p under {LEVEL}."
# What ends a driving word's rates.
_END_OF_RATES = re.compile(r"(?<=\d\)), ")


@dataclass(frozen=True)
class KeynessReport:
    keyness: Keyness
    page: FindingPage
    quotations: Quotations | None

    def rows(self) -> RowStream:
        return RowStream.of(Difference._fields, self.keyness.rows)

    def write_text(self, stream: IO[str]) -> None:
        tables = map(_difference_table, self.keyness.by_target())
        stream.write("\n".join(table.as_text() for table in tables))

    def write_page(self, stream: IO[str]) -> None:
        assert self.quotations
        tallies = self.keyness.tallies
        total = self.keyness.total
        are_few = len(tallies) <= charts.MAX_SERIES
        groups = [figures_of(name, tally) for name, tally in tallies.items()]
        self.page.write_with_classes(
            stream,
            "keyness.html",
            self.page.grouped_title if self.page.grouping.design.by else " against ".join(tallies),
            total,
            tallies if are_few else {ALL_TEXTS: total},
            self.quotations,
            group_count=len(tallies),
            notes=self.keyness.notes,
            is_tested=any(row.p is not None for row in self.keyness.rows),
            comparisons=[
                (_difference_verdict(rows), _ratio_chart(rows), _difference_table(rows))
                for rows in self.keyness.by_target()
            ],
            bars=charts.side_by_side(class_order(total), groups) if are_few else None,
        )


@dataclass(frozen=True)
class TrendReport:
    trend: Trend
    page: FindingPage
    quotations: Quotations | None

    def rows(self) -> RowStream:
        return RowStream.of(Change._fields, self.trend.rows)

    def write_text(self, stream: IO[str]) -> None:
        if self.trend.rows:
            stream.write(self._table().as_text())

    def write_page(self, stream: IO[str]) -> None:
        assert self.quotations
        rows = self.trend.rows
        styles = {style.name: style for style in class_order(self.trend.total)}
        courses = [self._course_chart(row, styles[row.supersense]) for row in rows]
        charted = max(_CHARTED_TRENDS, sum(bool(row.significant) for row in rows))
        self.page.write_with_classes(
            stream,
            "trend.html",
            self.page.grouped_title,
            self.trend.total,
            self.trend.halves,
            self.quotations,
            notes=self.trend.notes,
            is_tested=any(row.p is not None for row in rows),
            verdict=self._verdict() if rows else None,
            courses=courses[:charted],
            other_courses=courses[charted:],
            table=self._table() if rows else None,
        )

    def _verdict(self) -> list[str]:
        """Return a headline, and the significant classes of each direction."""
        rows = self.trend.rows
        column = self.trend.column
        if rows[0].p is None:
            return ["Nothing was tested", "The charts describe these texts alone."]
        found = [row for row in rows if row.significant]
        if not found:
            return [f"No class rises or falls with {column}", f"No adjusted p is under {LEVEL}."]
        subject = "1 class changes" if len(found) == 1 else f"{len(found)} classes change"
        lists = {
            "Rising": [row.supersense for row in found if row.direction == "rise"],
            "Falling": [row.supersense for row in found if row.direction == "fall"],
        }
        return [f"{subject} with {column}", *_listed(lists)]

    def _course_chart(self, row: Change, style: ClassStyle) -> Chart:
        course = self.trend.courses[row.supersense]
        marks = []
        for x, count, words in zip(course.x, course.counts, course.words, strict=True):
            figures = Figures(f"{row.trend} {x:.7g}", words=words)
            figures.counts[style.name] = count
            marks.append(charts.rate_mark(figures, style)._replace(x=x))
        caption = f"Slope {row.slope:.3g}. Nothing was tested."
        if row.p is not None:
            caption = (
                f"Slope {row.slope:.3g}, with a 95% interval of {_slope_interval(row)} over "
                f"{row.units:,} {plural(row.unit)}. Adjusted p {_shown_p(row)}"
            )
        return Chart(
            f"{style.name} per thousand words",
            [Row(style.name, marks, style.key)],
            legend={},
            caption=caption,
            axis=row.trend,
            fitted=course.fitted,
        )

    def _table(self) -> ResultTable:
        first = self.trend.rows[0]
        earlier, later = self.trend.halves
        units = "" if first.unit == DOCUMENT else f"{first.unit}: {first.units:,}, "
        title = f"By {first.trend} ({units}documents: {first.documents:,}, words: {first.words:,})"
        header = ("Class", "Driving words", "Rate", "Slope", "95% interval", "Adjusted p")
        cells = [
            (
                row.supersense,
                row.driving_words,
                f"{row.per_thousand:.1f} ({row.count:,})",
                f"{row.slope:.3g}",
                _slope_interval(row),
                _shown_p(row),
            )
            for row in self.trend.rows
        ]
        notes = [
            f"Rates are per thousand words, with counts in brackets. {_SIGNIFICANCE}",
            f"The slope is the change in the rate when {first.trend} goes up by 1. "
            f"Driving words have their rates in {earlier} vs {later}.",
        ]
        return ResultTable(printable(title), header, cells, notes, name_columns=2)


def _difference_table(rows: Sequence[Difference]) -> ResultTable:
    """Return the rows of one comparison, for people."""
    first = rows[0]
    target_size = f"documents: {first.target_documents:,}, words: {first.target_words:,}"
    reference_size = f"{first.reference_documents:,}; {first.reference_words:,}"
    if first.unit != DOCUMENT:
        target_size = f"{first.unit}: {first.target_units:,}, {target_size}"
        reference_size = f"{first.reference_units:,}; {reference_size}"
    title = f"{first.target} ({target_size}) against {first.reference} ({reference_size})"
    header = (
        *("Class", "Driving words", first.target, first.reference),
        *("Log ratio", "95% interval", "G²", "Adjusted p"),
    )
    cells = [
        (
            row.supersense,
            row.driving_words,
            f"{row.target_per_thousand:.1f} ({row.target_count:,})",
            f"{row.reference_per_thousand:.1f} ({row.reference_count:,})",
            row.log_ratio,
            _ratio_interval(row),
            row.log_likelihood,
            _shown_p(row),
        )
        for row in rows
    ]
    note = f"Rates are per thousand words, with a class's count in brackets. {_SIGNIFICANCE}"
    return ResultTable(printable(title), header, cells, [note], name_columns=2)


def _difference_verdict(rows: Sequence[Difference]) -> list[str]:
    """Return a headline, and the significant classes of each side."""
    first = rows[0]
    pair = f"{first.target} from {first.reference}"
    if first.p is None:
        return [
            f"Too few {plural(first.unit)} to tell {pair}",
            f"A test needs {MIN_UNITS} on each side. The chart describes these texts alone.",
        ]
    found = [row for row in rows if row.significant]
    if not found:
        return [f"No class tells {pair}", f"No adjusted p is under {LEVEL}."]
    subject = "1 class tells" if len(found) == 1 else f"{len(found)} classes tell"
    lists = {
        f"Higher in {side}": [row.supersense for row in found if row.higher_in == side]
        for side in (first.target, first.reference)
    }
    return [f"{subject} {pair}", *_listed(lists)]


def _ratio_chart(rows: Sequence[Difference]) -> Chart:
    """Return the significant classes and the next strongest, from the target's end to the other."""
    first = rows[0]
    target_colour, reference_colour = charts.GROUP_COLOURS[:2]
    charted = max(_CHARTED_DIFFERENCES, sum(bool(row.significant) for row in rows))
    strongest = sorted(rows, key=lambda row: not row.significant)[:charted]
    bars = []
    for row in sorted(strongest, key=lambda row: -row.log_ratio):
        tip = f"{row.target_per_thousand} against {row.reference_per_thousand} per thousand words"
        interval = None
        if row.log_ratio_low is not None and row.log_ratio_high is not None:
            interval = (row.log_ratio_low, row.log_ratio_high)
            tip += f"; 95% interval {_ratio_interval(row)}; adjusted p {_shown_p(row)}"
        colour = reference_colour if row.log_ratio < 0 else target_colour
        mark = Mark(row.log_ratio, colour, tip, row.significant is False, interval)
        words = _first_words(row.driving_words)
        bars.append(Row(row.supersense, [mark], class_key(row.supersense), words))
    caption = f"Nothing was tested: a test needs {MIN_UNITS} {plural(first.unit)} on each side."
    if first.p is not None:
        caption = (
            f"Filled bars have an adjusted p under {LEVEL}, and hollow bars do not. Lines are 95% "
            f"intervals over {first.target_units:,} and {first.reference_units:,} "
            f"{plural(first.unit)}."
        )
    return Chart(
        "Keyness of super-senses",
        bars,
        legend={
            f"Higher in A: {first.target}": target_colour,
            f"Higher in B: {first.reference}": reference_colour,
        },
        caption=caption,
        axis="Log ratio of A to B (1 is twice as frequent)",
        note_heading="Driving words (per thousand words, A vs B)",
    )


def _first_words(driving_words: str) -> str:
    """Return as many of the driving words as fit beside a bar, and at least one."""
    words = _END_OF_RATES.split(driving_words)
    while len(words) > 1 and len(", ".join(words)) > _NOTE_CHARACTERS:
        words.pop()
    return ", ".join(words)


def _listed(lists: Mapping[str, Sequence[str]]) -> list[str]:
    return [f"{heading}: {', '.join(names)}." for heading, names in lists.items() if names]


def _ratio_interval(row: Difference) -> str:
    return "" if row.p is None else f"{row.log_ratio_low:.2f} to {row.log_ratio_high:.2f}"


def _slope_interval(row: Change) -> str:
    return "" if row.p is None else f"{row.slope_low:.3g} to {row.slope_high:.3g}"


def _shown_p(row: Difference | Change) -> str:
    if row.p_adjusted is None:
        return "no test"
    shown = "<0.001" if row.p_adjusted < 0.001 else f"{row.p_adjusted:.3f}"
    return f"{shown} *" if row.significant else shown
