"""What the SVG charts of `charts.html` show, and their scales."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

from sensetag.core.errors import printable
from sensetag.reports.pages import ClassStyle, Figures

# Okabe and Ito's colours, which colour-blind readers can tell apart, with grey for their black.
GROUP_COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#8c8c8c",
    "#c9b800",
)
MAX_SERIES = len(GROUP_COLOURS)
# A line of more segments than this has a dot only at its highest points.
MAX_DOTS = 50


class Mark(NamedTuple):
    """A bar, or a point of a course.

    Attributes:
        value: The bar's length, or the point's height.
        colour: Its colour.
        tip: What it says when it is pointed at.
        is_hollow: Whether the bar is only an outline.
        interval: The ends of the bar's whisker.
        x: The point's place along the horizontal axis.
        has_dot: Whether the point is drawn.
        key: Under which key the page has the point's concordance lines, if it does.
    """

    value: float
    colour: str
    tip: str
    is_hollow: bool = False
    interval: tuple[float, float] | None = None
    x: float = 0
    has_dot: bool = True
    key: str = ""


class Row(NamedTuple):
    """A class's or a group's bars, or a course's points. `key` is the class that it leads to."""

    label: str
    marks: Sequence[Mark]
    key: str = ""
    note: str = ""


@dataclass(frozen=True)
class Chart:
    """A figure that explains itself, since it may be saved and printed alone.

    Attributes:
        title: Its heading.
        rows: Its bars or courses.
        legend: A colour for each name.
        caption: What stands under the heading.
        axis: The name of the horizontal axis.
        note_heading: What stands over the rows' notes.
        fitted: A straight line's values at the first and the last point of the course.
    """

    title: str
    rows: Sequence[Row]
    legend: Mapping[str, str]
    caption: str = ""
    axis: str = ""
    note_heading: str = ""
    fitted: tuple[float, float] | None = None

    @cached_property
    def ticks(self) -> list[float]:
        """Round numbers that span the values, their intervals and 0.

        >>> Chart("", [Row("", [Mark(-0.7, "", ""), Mark(3.2, "", "")])], {}).ticks
        [-1, 0, 1, 2, 3, 4]
        """
        values = [0, *(self.fitted or ())]
        for row in self.rows:
            for mark in row.marks:
                values += mark.interval or [mark.value]
        return round_ticks(min(values), max(values))

    def share(self, value: float) -> float:
        """Return where a value lies on its axis, from 0 to 1."""
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])

    @cached_property
    def _x_range(self) -> tuple[float, float]:
        places = [mark.x for row in self.rows for mark in row.marks]
        return min(places), max(places)

    @property
    def x_ticks(self) -> list[float]:
        """Round numbers between the first and the last point of a course."""
        low, high = self._x_range
        step = _round_step((high - low) / 6 or 1)
        if all(mark.x % 1 == 0 for mark in self.rows[0].marks):
            step = max(step, 1)
        return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]

    def x_share(self, x: float) -> float:
        """Return where a point lies on the horizontal axis of a course, from 0 to 1."""
        low, high = self._x_range
        return (x - low) / (high - low) if high > low else 0.5

    @staticmethod
    def wrap(text: str, characters: int) -> list[str]:
        """Return the lines of a label. SVG does not wrap text, and a name that is cut misleads."""
        return textwrap.wrap(printable(text), characters)


def round_ticks(low: float, high: float) -> list[float]:
    """Return about five round numbers that span `low` to `high`, and at least two."""
    if high == low:
        high = low + 1
    step = _round_step((high - low) / 5)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _round_step(least: float) -> float:
    """Return the smallest of 1, 2 or 5 times a power of ten that is at least `least`."""
    power = 10 ** math.floor(math.log10(least))
    step: float = next(size * power for size in (1, 2, 5, 10) if size * power >= least)
    return int(step) if step >= 1 else step


def group_colours(names: Sequence[str]) -> dict[str, str]:
    """Return a colour for each group, or none for a single group, which takes each class's."""
    return dict(zip(names, GROUP_COLOURS, strict=False)) if len(names) > 1 else {}


def side_by_side(styles: Sequence[ClassStyle], groups: Sequence[Figures]) -> Chart:
    """Return a chart of all classes, with a bar for each group."""
    legend = group_colours([group.name for group in groups])
    rows = []
    for style in styles:
        marks = [rate_mark(group, style, legend.get(group.name)) for group in groups]
        rows.append(Row(style.name, marks, style.key))
    return Chart("Spans per thousand words", rows, legend)


def ranking(style: ClassStyle, groups: Sequence[Figures]) -> Chart:
    """Return a chart of one class, with a bar for each of many groups."""
    rows = [Row(group.name, [rate_mark(group, style)]) for group in groups]
    return Chart(f"{style.name} per thousand words", rows, {})


def course(style: ClassStyle, groups: Mapping[str, Sequence[Figures]]) -> Chart:
    """Return a chart of one class, with a line through the segments of each group."""
    legend = group_colours(list(groups))
    rows = []
    for series, (name, segments) in enumerate(groups.items()):
        marks = [rate_mark(segment, style, legend.get(name)) for segment in segments]
        values = [mark.value for mark in marks]
        dotted = set(nlargest(MAX_DOTS, range(len(marks)), values.__getitem__))
        marks = [
            mark._replace(x=index + 1, has_dot=index in dotted, key=f"{style.key}-{series}-{index}")
            for index, mark in enumerate(marks)
        ]
        rows.append(Row(name, marks, style.key))
    return Chart(f"{style.name} per thousand words", rows, legend, axis="Segment")


def rate_mark(figures: Figures, style: ClassStyle, colour: str | None = None) -> Mark:
    tip = f"{figures.name}: {figures.counts[style.name]:,} in {figures.words:,} words"
    return Mark(figures.per_thousand(style.name), colour or style.colour, tip)
