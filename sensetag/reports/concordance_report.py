"""A concordance as a table, a sheet to judge, aligned lines or a page, and an audit's table."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import IO

from sensetag.analysis.audit import Precision
from sensetag.analysis.concordance import WIDTH, Line
from sensetag.core.errors import printable
from sensetag.reports.finding_page import FindingPage
from sensetag.reports.result_table import ResultTable
from sensetag.reports.results import Cells, RowGroup, RowStream

# The fields of a line between its document and its sense.
_PLAIN_FIELDS = Line._fields[1 : Line._fields.index("sense")]
_plain_cells = attrgetter(*_PLAIN_FIELDS)
# In a terminal, the room for a span, and for a span, its class and its place together.
_SPAN_CELLS = 14
_OTHER_CELLS = 70


@dataclass(frozen=True)
class ConcordanceReport:
    """The lines that a search found.

    Attributes:
        lines: The lines.
        sought: The classes and words of the search.
        width: The most characters of context on each side.
        has_senses: Whether the model gives senses.
        is_sample: Whether the table is a sheet to judge, with an empty column `correct`.
        page: What writes the page.
    """

    lines: Iterable[Line]
    sought: Sequence[str]
    width: int
    has_senses: bool
    is_sample: bool
    page: FindingPage

    def rows(self) -> RowStream:
        names = ["document", *_PLAIN_FIELDS]
        if self.has_senses:
            names += ["sense", "definition"]
        if self.is_sample:
            names.append("correct")
        runs = groupby(self.lines, attrgetter("document", "metadata"))
        row_groups = (
            RowGroup((document,), list(map(self._tail, lines)), metadata)
            for (document, metadata), lines in runs
        )
        return RowStream(names, row_groups)

    def _tail(self, line: Line) -> Cells:
        cells: Cells = _plain_cells(line)
        if self.has_senses:
            cells += (line.sense, self.page.define(line.sense))
        return (*cells, "") if self.is_sample else cells

    def write_text(self, stream: IO[str]) -> None:
        """Write the spans under one another, each with its place, and then their definitions."""
        from rich.cells import cell_len

        senses = set()
        for line in self.lines:
            left = printable(line.left)
            rest = printable(f"[{' '.join(line.text.split())}]{line.right}")
            indent = " " * (self.width - cell_len(left))
            padding = " " * (self.width + _SPAN_CELLS - cell_len(rest))
            place = f"line {line.line}" if line.start is None else f"{line.start}-{line.end}"
            labels = filter(None, [line.supersense or "-", line.sense, f"{line.document} {place}"])
            stream.write(f"{indent}{left}{rest}{padding}  {printable('  '.join(labels))}\n")
            senses.add(line.sense)
        defined = sorted(sense for sense in senses if sense and self.page.define(sense))
        if defined:
            stream.write("\n")
            stream.writelines(f"{self.page.explain(sense)}\n" for sense in defined)

    def write_page(self, stream: IO[str]) -> None:
        title = f"{', '.join(self.sought)} in {self.page.title}"
        self.page.write(
            stream, "concordance.html", title, lines=self.lines, is_sample=self.is_sample
        )


def terminal_width() -> int:
    """Return the context on each side that leaves a terminal room for the rest of a line."""
    columns = shutil.get_terminal_size((140, 0)).columns
    return max(20, min(WIDTH, (columns - _OTHER_CELLS) // 2))


@dataclass(frozen=True)
class AuditReport:
    precisions: Sequence[Precision]

    def rows(self) -> RowStream:
        return RowStream.of(Precision._fields, self.precisions)

    def write_text(self, stream: IO[str]) -> None:
        cells = [
            (row.supersense, row.judged, f"{row.precision:.0%}", f"{row.low:.0%} to {row.high:.0%}")
            for row in self.precisions
        ]
        header = ("Class", "Judged", "Precision", "95% interval")
        stream.write(ResultTable("", header, cells).as_text())
