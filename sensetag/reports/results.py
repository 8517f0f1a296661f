"""Tables of findings: streamed to a file, or held in Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeVar

from sensetag.core.errors import needs_extra, printable
from sensetag.reports.spreadsheet import (
    FORMULA_SIGN,
    Rows,
    as_text,
    row_formatter,
    write_table,
)

if TYPE_CHECKING:
    from pandas import DataFrame

Cells = tuple[Any, ...]
Row = TypeVar("Row")

_GROUPS_A_PIECE = 100


class RowGroup(NamedTuple):
    """Rows that share their first cells, and their metadata."""

    head: Cells
    tails: Iterable[Cells]
    metadata: Mapping[str, str] = {}


class RowStream(NamedTuple):
    """A table whose rows are made as they are used, which can be done once."""

    names: Sequence[str]
    row_groups: Iterable[RowGroup]
    # Tails that every group has, in this order, unless it has its own with the same first cell.
    defaults: Sequence[Cells] = ()

    def write(self, stream: IO[str], to: str) -> None:
        """Write CSV, or TSV if `to` is `tsv`."""
        separator = "\t" if to == "tsv" else ","
        format_row = row_formatter(separator)
        clean = printable if stream.isatty() else str

        def joined(cells: Cells) -> str:
            line = format_row(cells)
            if FORMULA_SIGN.search(line):
                line = format_row([as_text(x) if isinstance(x, str) else x for x in cells])
            return clean(line)

        # Short documents have many rows in common.
        remembered = lru_cache(1 << 14)(joined)
        defaults = {tail[0]: joined(tail) for tail in self.defaults}

        def rows_of(group: RowGroup) -> Rows:
            head = joined((*group.head, ""))
            metadata = {clean(key): clean(cell) for key, cell in group.metadata.items()}
            return Rows(_filled_in(defaults, group.tails, remembered), metadata, head)

        rows = map(rows_of, self.row_groups)
        pieces = iter(lambda: list(islice(rows, _GROUPS_A_PIECE)), [])
        write_table(list(map(clean, self.names)), pieces, stream, separator)


class Results(list[dict[str, Any]]):
    """A table as a list with a dict for each row. `columns` has the names, even with no rows."""

    columns: list[str]

    @classmethod
    def of(cls, table: RowStream) -> Results:
        results, columns = cls(), dict.fromkeys(table.names)
        defaults = {tail[0]: tail for tail in table.defaults}
        for head, own_tails, metadata in table.row_groups:
            tails = _filled_in(defaults, own_tails, tuple)
            own = {own_name(key, table.names): cell for key, cell in metadata.items()}
            columns |= dict.fromkeys(own)
            results += (dict(zip(table.names, head + tail, strict=True), **own) for tail in tails)
        results.columns = list(columns)
        return results

    def to_pandas(self) -> DataFrame:
        """The table as a DataFrame (extra `pandas`)."""
        with needs_extra("pandas"):
            import pandas

        return pandas.DataFrame(self, columns=self.columns)


def _filled_in(
    defaults: dict[Any, Row], tails: Iterable[Cells], convert: Callable[[Cells], Row]
) -> list[Row]:
    if not defaults:
        return list(map(convert, tails))
    return list((defaults | {tail[0]: convert(tail) for tail in tails}).values())


def own_name(key: str, names: Sequence[str]) -> str:
    """What a user's column is called beside ours."""
    return f"metadata_{key}" if key in names else key
