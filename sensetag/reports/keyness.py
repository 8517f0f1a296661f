"""Which classes set groups of documents apart, and through which words."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from heapq import nlargest
from operator import add
from typing import NamedTuple

import numpy as np

from sensetag.core.errors import SensetagError, printable
from sensetag.reports.counts import Tally, per_thousand
from sensetag.reports.groups import NO_GROUP, in_order
from sensetag.reports.observations import Observation
from sensetag.reports.results import RowGroup, RowStream
from sensetag.reports.significance import Sums, holm, log_likelihood, log_ratio, p_values
from sensetag.reports.tables import Table

logger = logging.getLogger(__name__)

LEVEL = 0.05
MIN_DOCUMENTS = 5
MAX_GROUPS = 500
REST = "the rest"

_WAITING_DOCUMENTS = 100


class Difference(NamedTuple):
    """A row of the table."""

    supersense: str
    target: str
    reference: str
    higher_in: str
    target_count: int
    reference_count: int
    target_per_thousand: float
    reference_per_thousand: float
    log_ratio: float
    log_likelihood: float
    p: float | None
    p_adjusted: float | None
    significant: bool | None
    driving_words: str
    target_documents: int
    reference_documents: int
    target_words: int
    reference_words: int


class Group:
    """The documents of one side of a comparison, summed as they come."""

    def __init__(self, classes: Sequence[str]) -> None:
        self.tally, self._classes = Tally(), classes
        self._sums = Sums.of(np.zeros((0, len(classes))), np.zeros(0))
        self._waiting: list[list[int]] = []

    def add(self, document: Tally) -> None:
        self.tally.add(document)
        counts = document.counts()
        self._waiting.append([document.words, *(counts.get(name, 0) for name in self._classes)])
        if len(self._waiting) == _WAITING_DOCUMENTS:
            self.sums()

    def sums(self) -> Sums:
        if self._waiting:
            rows, self._waiting = np.array(self._waiting, float), []
            self._sums += Sums.of(rows[:, 1:], rows[:, 0])
        return self._sums


class Keyness:
    """Compares two groups, or else each group with the rest. `rows` has the strongest first."""

    def __init__(
        self,
        observations: Iterable[Observation],
        classes: Sequence[str],
        top: int,
        sides: Sequence[str] = (),
    ) -> None:
        """`sides` are the target and the reference, if the user gave those."""
        self._classes, self._top, self.notes = classes, top, list[str]()
        found = self._gather(observations)
        if empty := [side for side in sides if side not in found]:
            raise SensetagError(f"{empty[0]} holds no words. Give two collections of texts")
        if len(found) < 2:
            there = f"all the texts are in {next(iter(found))!r}" if found else "none has words"
            raise SensetagError(f"keyness compares groups, and {there}. Give another --by")
        self.groups = {name: found[name] for name in sides or in_order(found)}
        self.total = Tally()
        for group in self.groups.values():
            self.total.add(group.tally)
        self._lemmas = self.total.lemmas()
        targets = list(self.groups)[: 1 if len(found) == 2 else None]
        rows = _adjusted([row for target in targets for row in self._compare(target)])
        self.rows = sorted(rows, key=lambda row: -row.log_likelihood)
        sizes = {name: group.sums().documents for name, group in self.groups.items()}
        if few := [f"{name} has {size}" for name, size in sizes.items() if size < MIN_DOCUMENTS]:
            self.notes.append(
                f"Too few documents for a test, which needs {MIN_DOCUMENTS} on each side: "
                f"{', '.join(few[:5])}{', and so on' * (len(few) > 5)}. There p is left empty, and "
                "the figures describe these texts alone. A document is a file, or a table's row."
            )
        for note in self.notes:
            logger.warning("%s", note)

    def _gather(self, observations: Iterable[Observation]) -> dict[str, Group]:
        groups, left_out = defaultdict[str, Group](lambda: Group(self._classes)), 0
        for seen in observations:
            if seen.group == NO_GROUP or not seen.tally.words:
                left_out += 1
                continue
            groups[seen.group].add(seen.tally)
            if len(groups) > MAX_GROUPS:
                raise SensetagError(
                    f"there are over {MAX_GROUPS} groups. Give --by a column whose values many "
                    "documents share"
                )
        if left_out:
            self.notes.append(f"Documents left out for having no words or no group: {left_out:,}.")
        return groups

    def _compare(self, target: str) -> Iterator[Difference]:
        others = [name for name in self.groups if name != target]
        reference = others[0] if len(others) == 1 else REST
        a, b = self.groups[target].sums(), reduce(add, (self.groups[x].sums() for x in others))
        is_tested = min(a.documents, b.documents) >= MIN_DOCUMENTS
        p = p_values(a, b).tolist() if is_tested else [None] * len(self._classes)
        ratios, strengths = log_ratio(a, b).tolist(), log_likelihood(a, b).tolist()
        lemmas = self.groups[target].tally.lemmas()
        for at, name in enumerate(self._classes):
            counts = ours, theirs = int(a.counts[at]), int(b.counts[at])
            if ours or theirs:
                sign = int(np.sign(ours / a.words - theirs / b.words))
                sides = name, target, reference, ("", target, reference)[sign], *counts
                rates = per_thousand(ours, a.words), per_thousand(theirs, b.words)
                tests = round(ratios[at], 3), round(strengths[at], 3), p[at], None, None
                drivers = self._drivers(name, lemmas[name], sign / a.words, sign / b.words)
                sizes = a.documents, b.documents, a.words, b.words
                yield Difference._make((*sides, *rates, *tests, drivers, *sizes))

    def _drivers(self, name: str, ours: dict[str, int], weight: float, other: float) -> str:
        """The lemmas that add most to the gap between the rates, each with its two counts."""
        counts = ((x, n := ours.get(x, 0), total - n) for x, total in self._lemmas[name].items())
        gaps = ((a * weight - b * other, lemma, a, b) for lemma, a, b in counts)
        widest = nlargest(self._top, gaps, lambda gap: gap[0])
        return ", ".join(f"{lemma} ({a} vs {b})" for gap, lemma, a, b in widest if gap > 0)

    def row_stream(self) -> RowStream:
        return RowStream(Difference._fields, [RowGroup((row[0],), [row[1:]]) for row in self.rows])

    def by_target(self) -> list[list[Difference]]:
        rows: dict[str, list[Difference]] = {name: [] for name in self.groups}
        for row in self.rows:
            rows[row.target].append(row)
        return list(filter(None, rows.values()))

    def as_text(self) -> str:
        return "\n".join(difference_table(rows).as_text() for rows in self.by_target())


def _adjusted(rows: list[Difference]) -> Iterator[Difference]:
    """All the tests of a table are one family, since its reader looks at them all."""
    adjusted = iter(holm(np.array([row.p for row in rows if row.p is not None])).tolist())
    for row in rows:
        if row.p is not None:
            p = next(adjusted)
            row = row._replace(p=_short(row.p), p_adjusted=_short(p), significant=p < LEVEL)
        yield row


def _short(p: float) -> float:
    return float(f"{p:.4g}")


def difference_table(rows: Sequence[Difference]) -> Table:
    """The rows of one target, for people."""
    first = rows[0]
    title = (
        f"{first.target} (documents: {first.target_documents:,}, words: {first.target_words:,}) "
        f"against {first.reference} ({first.reference_documents:,}; {first.reference_words:,})"
    )
    header = (
        "Class",
        "Driving words",
        first.target,
        first.reference,
        "Log ratio",
        "G²",
        "Adjusted p",
    )
    cells = [
        (
            *(row.supersense, row.driving_words),
            f"{row.target_per_thousand:.1f} ({row.target_count:,})",
            f"{row.reference_per_thousand:.1f} ({row.reference_count:,})",
            *(row.log_ratio, row.log_likelihood, shown_p(row)),
        )
        for row in rows
    ]
    note = (
        f"Rates per thousand words, with counts in brackets. * marks an adjusted p under {LEVEL}."
    )
    return Table(printable(title), header, cells, [note], name_columns=2)


def shown_p(row: Difference) -> str:
    if (p := row.p_adjusted) is None:
        return "no test"
    return ("<0.001" if p < 0.001 else f"{p:.3f}") + " *" * bool(row.significant)
