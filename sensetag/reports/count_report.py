"""The table and the page of `count`."""

from __future__ import annotations

import json
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import IO

from sensetag.analysis.concordance import Quotations, QuotedSentence
from sensetag.analysis.counts import Observation, Tally, per_thousand
from sensetag.analysis.groups import Group, group_name, in_order
from sensetag.reports import charts
from sensetag.reports.finding_page import ALL_TEXTS, FindingPage, class_order, figures_of
from sensetag.reports.pages import ClassStyle, Figures, FigureTable
from sensetag.reports.results import Cells, RowGroup, RowStream, own_name

# The most groups that get a bar in each class's own chart, and a row in the page's table.
_MAX_RANKED = 100
_MAX_LISTED = 500


class CountReport:
    """A row for each class, zeros included, or if `wide` one row with columns for them all.

    With `quotations`, it also sums what the page needs as the observations go by.
    """

    def __init__(
        self,
        observations: Iterator[Observation],
        classes: Sequence[str],
        top: int,
        wide: bool,
        page: FindingPage,
        quotations: Quotations | None,
    ) -> None:
        self._classes = classes
        self._top = top
        self._wide = wide
        self._grouping = page.grouping
        self._page = _CountPage(page, quotations) if quotations else None
        self._observations = map(self._page.add, observations) if self._page else observations

    def rows(self) -> RowStream:
        table = self._rows_of_groups() if self._grouping.design.by else self._rows_of_documents()
        if self._wide:
            return table
        return table._replace(defaults=[(supersense, 0, 0.0, "") for supersense in self._classes])

    def write_page(self, stream: IO[str]) -> None:
        assert self._page
        deque(self._observations, maxlen=0)
        self._page.write(stream)

    def _rows_of_documents(self) -> RowStream:
        has_segments = self._grouping.design.segments is not None

        def row_group(seen: Observation) -> RowGroup:
            place = (seen.segment, seen.line) if has_segments else ()
            head = (seen.document, *place, seen.tally.words)
            return RowGroup(head, self._tails(seen.tally), seen.metadata)

        place_names = ["segment", "line"] if has_segments else []
        names = ["document", *place_names, "words", *self._tail_names]
        return RowStream(names, map(row_group, self._observations))

    def _rows_of_groups(self) -> RowStream:
        tallies = defaultdict[Group, defaultdict[int | None, Tally]](lambda: defaultdict(Tally))
        documents = Counter[Group]()
        for seen in self._observations:
            tallies[seen.group][seen.segment].add(seen.tally)
            if seen.segment in (None, 1):
                documents[seen.group] += 1

        def row_groups() -> Iterator[RowGroup]:
            for group in in_order(tallies):
                for segment, tally in tallies[group].items():
                    place = (segment,) if segment else ()
                    head = (*group, *place, documents[group], tally.words)
                    yield RowGroup(head, self._tails(tally))

        place_names = ["segment"] if self._grouping.design.segments else []
        names = [*place_names, "documents", "words", *self._tail_names]
        headings = [own_name(heading, names) for heading in self._grouping.headings]
        return RowStream([*headings, *names], row_groups())

    @property
    def _tail_names(self) -> list[str]:
        if self._wide:
            return [*self._classes, *(f"{name}_per_thousand" for name in self._classes)]
        return ["supersense", "count", "per_thousand", "commonest"]

    def _tails(self, tally: Tally) -> Iterable[Cells]:
        if not self._wide:
            return tally.summaries(self._top)
        found = tally.counts()
        counts = [found.get(supersense, 0) for supersense in self._classes]
        rates = [per_thousand(count, tally.words) if count else 0.0 for count in counts]
        return [(*counts, *rates)]


class _Series:
    """A group that has a colour in the charts: its tally, and the figures of its segments."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.tally = Tally()
        self.segments: list[Figures] = []

    def add(self, seen: Observation, counts: Counter[str], line: int | None = None) -> None:
        self.tally.add(seen.tally)
        if seen.segment:
            if seen.segment > len(self.segments):
                start = f", from line {line}" if line else ""
                self.segments.append(Figures(f"{self.name}, segment {seen.segment}{start}"))
            self.segments[seen.segment - 1].words += seen.tally.words
            self.segments[seen.segment - 1].counts.update(counts)


class _CountPage:
    """Holds a bounded number of groups, and past that only their sum."""

    def __init__(self, page: FindingPage, quotations: Quotations) -> None:
        self._page = page
        self._quotations = quotations
        self._is_grouped = bool(page.grouping.design.by)
        self._total = _Series(ALL_TEXTS)
        self._series: dict[Group, _Series] = {}
        self._figures: dict[Group, Figures] = {}

    def add(self, seen: Observation) -> Observation:
        """Note an observation for the page, and return it."""
        group = seen.group
        counts = seen.tally.counts()
        self._total.add(seen, counts)
        if group not in self._figures and len(self._figures) <= _MAX_LISTED:
            metadata = {} if self._is_grouped else self._page.grouping.shown(seen.metadata)
            self._figures[group] = Figures(group_name(group), metadata)
            self._series[group] = _Series(group_name(group))
        if group in self._figures:
            self._figures[group].words += seen.tally.words
            self._figures[group].counts.update(counts)
        if not self._is_pooled:
            self._series[group].add(seen, counts, None if self._is_grouped else seen.line)
        return seen

    @property
    def _is_pooled(self) -> bool:
        return len(self._figures) > charts.MAX_SERIES

    def write(self, stream: IO[str]) -> None:
        groups = in_order(self._figures) if self._is_grouped else list(self._figures)
        figures = [self._figures[group] for group in groups]
        series = [self._total] if self._is_pooled else [self._series[group] for group in groups]
        styles = class_order(self._total.tally)
        rankings = {}
        if self._is_pooled and len(groups) <= _MAX_RANKED:
            rankings = {style.name: charts.ranking(style, figures) for style in styles}
        courses = {}
        if self._total.segments:
            segments = {each.name: each.segments for each in series}
            courses = {style: charts.course(style, segments) for style in styles}
        self._page.write_with_classes(
            stream,
            "counts.html",
            self._page.grouped_title,
            self._total.tally,
            {each.name: each.tally for each in series},
            self._quotations,
            document_count=self._page.grouping.documents_selected,
            column=", ".join(self._page.grouping.headings),
            is_pooled=self._is_pooled,
            bars=charts.side_by_side(styles, [figures_of(x.name, x.tally) for x in series]),
            rankings=rankings,
            courses=courses.values(),
            segment_lines=self._segment_lines(courses, groups, series),
            table=FigureTable(figures) if 0 < len(figures) <= _MAX_LISTED else None,
        )

    def _segment_lines(
        self,
        courses: dict[ClassStyle, charts.Chart],
        groups: Sequence[Group],
        series: Sequence[_Series],
    ) -> str:
        """Return the lines of each dot of the courses, as JSON that is safe inside a script.

        A dot has its class, its number of spans, and four numbers for each line: the sentence,
        the span's start and end in it, and the sense.
        """
        quotes = self._quotations.quotes
        if self._is_pooled:
            lists_by_series = [list(quotes.values())]
        else:
            lists_by_series = [[quotes.get(group, defaultdict(list))] for group in groups]
        sentences: dict[QuotedSentence, int] = {}
        senses: dict[str | None, int] = {}
        dots = {}
        for style, chart in courses.items():
            for row, lists, each in zip(chart.rows, lists_by_series, series, strict=True):
                for segment, mark in enumerate(row.marks, 1):
                    if not mark.has_dot:
                        continue
                    numbers: list[int] = []
                    own_quotes = chain.from_iterable(kept[style.name, segment] for kept in lists)
                    for _, sentence, start, end, sense in own_quotes:
                        sentence_number = sentences.setdefault(sentence, len(sentences))
                        sense_number = senses.setdefault(sense, len(senses))
                        numbers += (sentence_number, start, end, sense_number)
                    count = each.segments[segment - 1].counts[style.name]
                    dots[mark.key] = (style.name, count, numbers)
        data = {
            "sentences": [(sentence.text, self._page.place(sentence)) for sentence in sentences],
            "senses": list(map(self._page.explain, senses)),
            "dots": dots,
        }
        return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
