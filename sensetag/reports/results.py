"""Tables of findings: streamed to a file, or held in Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice, zip_longest
from typing import IO, TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from sensetag.core.errors import needs_extra
from sensetag.reports.csv_output import FORMULA_SIGN, Rows, as_text, row_formatter, write_table

if TYPE_CHECKING:
    from pandas import DataFrame

Cells = tuple[Any, ...]
Converted = TypeVar("Converted")

_GROUPS_PER_PIECE = 100


class RowGroup(NamedTuple):
    """Rows that share their first cells, `head`, and their metadata. `tails` has the rest."""

    head: Cells
    tails: Iterable[Cells]
    metadata: Mapping[str, str] = {}


class RowStream(NamedTuple):
    """A table whose rows are made as they are used, which can be done once.

    Attributes:
        names: The headings of the columns. Those of the metadata follow them.
        row_groups: The rows.
        defaults: Tails that every group has, in this order, unless it has its own with the same
            first cell.
    """

    names: Sequence[str]
    row_groups: Iterable[RowGroup]
    defaults: Sequence[Cells] = ()

    @classmethod
    def of(cls, names: Sequence[str], rows: Iterable[Cells]) -> RowStream:
        return cls(names, [RowGroup(row[:1], [row[1:]]) for row in rows])

    def write(self, stream: IO[str], separator: str) -> None:
        format_row = row_formatter(separator)

        def joined(cells: Cells) -> str:
            line = format_row(cells)
            if FORMULA_SIGN.search(line):
                return format_row([as_text(x) if isinstance(x, str) else x for x in cells])
            return line

        # Short documents have many rows in common.
        remembered = lru_cache(1 << 14)(joined)
        defaults = {tail[0]: joined(tail) for tail in self.defaults}

        def rows_of(group: RowGroup) -> Rows:
            lines = _filled_in(defaults, group.tails, remembered)
            return Rows(lines, group.metadata, joined((*group.head, "")))

        rows = map(rows_of, self.row_groups)
        pieces = iter(lambda: list(islice(rows, _GROUPS_PER_PIECE)), [])
        write_table(self.names, pieces, stream, separator)


class Report(Protocol):
    """What `count`, `keyness` and `concordance` found. Its rows can be used once."""

    def rows(self) -> RowStream:
        """Return the table."""

    def write_page(self, stream: IO[str]) -> None:
        """Write the HTML page."""


class Results(list[dict[str, Any]]):
    """A table as a list with a dict for each row. `columns` has the names, even with no rows."""

    columns: list[str]

    @classmethod
    def of(cls, table: RowStream) -> Results:
        results = cls()
        columns = dict.fromkeys(table.names)

        def named_tail(tail: Cells) -> dict[str, Any]:
            return dict(zip(table.names[len(table.names) - len(tail) :], tail, strict=True))

        defaults = {tail[0]: named_tail(tail) for tail in table.defaults}
        for head, tails, metadata in table.row_groups:
            own_cells = {own_name(key, table.names): cell for key, cell in metadata.items()}
            columns |= dict.fromkeys(own_cells)
            # Merging dicts is quicker than making each row from its cells.
            shared = dict(zip_longest(table.names, head), **own_cells)
            results += [shared | tail for tail in _filled_in(defaults, tails, named_tail)]
        results.columns = list(columns)
        return results

    def to_pandas(self) -> DataFrame:
        """Return the table as a DataFrame (extra `pandas`)."""
        with needs_extra("pandas"):
            import pandas

        return pandas.DataFrame(self, columns=self.columns)


def _filled_in(
    defaults: dict[Any, Converted], tails: Iterable[Cells], convert: Callable[[Cells], Converted]
) -> list[Converted]:
    """Return the converted tails, with the default for each first cell that they lack."""
    if not defaults:
        return list(map(convert, tails))
    return list((defaults | {tail[0]: convert(tail) for tail in tails}).values())


def own_name(key: str, names: Sequence[str]) -> str:
    """Return what a user's column is called beside the columns `names`."""
    return f"metadata_{key}" if key in names else key
