"""The table of `count`: for each document or group, each class's count, rate and lemmas."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sensetag.reports.counts import Tally, per_thousand
from sensetag.reports.groups import Grouping, in_order
from sensetag.reports.observations import Observation
from sensetag.reports.results import Cells, RowGroup, RowStream, own_name


@dataclass(frozen=True)
class CountTable:
    """A row for each class, zeros included, or if `wide` one row with columns for them all."""

    classes: Sequence[str]
    top: int
    wide: bool
    has_segments: bool

    def row_stream(self, observations: Iterable[Observation], grouping: Grouping) -> RowStream:
        table = (
            self._of_groups(observations, grouping)
            if grouping.by
            else self._of_documents(observations)
        )
        zeros = [(name, 0, 0.0, "") for name in self.classes]
        return table if self.wide else table._replace(defaults=zeros)

    def _of_documents(self, observations: Iterable[Observation]) -> RowStream:
        def row_group(seen: Observation) -> RowGroup:
            place = (seen.segment, seen.line) if self.has_segments else ()
            head = seen.document, *place, seen.tally.words
            return RowGroup(head, self._tails(seen.tally), seen.metadata)

        place = ["segment", "line"] * self.has_segments
        return RowStream(["document", *place, "words", *self._names], map(row_group, observations))

    def _of_groups(self, observations: Iterable[Observation], grouping: Grouping) -> RowStream:
        groups = defaultdict[str, defaultdict[int | None, Tally]](lambda: defaultdict(Tally))
        documents = Counter[str]()
        for seen in observations:
            groups[seen.group][seen.segment].add(seen.tally)
            documents[seen.group] += seen.segment in (None, 1)
        row_groups = (
            RowGroup((group, *filter(None, [segment]), documents[group], it.words), self._tails(it))
            for group in in_order(groups)
            for segment, it in groups[group].items()
        )
        names = [*["segment"] * self.has_segments, "documents", "words", *self._names]
        return RowStream([own_name(str(grouping.column), names), *names], row_groups)

    @property
    def _names(self) -> list[str]:
        if self.wide:
            return [*self.classes, *(f"{name}_per_thousand" for name in self.classes)]
        return ["supersense", "count", "per_thousand", "commonest"]

    def _tails(self, tally: Tally) -> Iterable[Cells]:
        if self.wide:
            found = tally.counts()
            counts = [found.get(name, 0) for name in self.classes]
            return [(*counts, *(per_thousand(n, tally.words) if n else 0.0 for n in counts))]
        return tally.summaries(self.top)
