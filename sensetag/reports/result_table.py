"""A small table of results. As text it lines up in a terminal, and is Markdown too."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sensetag.core.errors import printable

# A float is a measure from 0 to 100, and an int a count.
Cell = str | int | float

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class ResultTable:
    """A table for a terminal or, through the macro `parts.table`, for a page.

    Attributes:
        title: What stands above it, or `""`.
        header: The name of each column.
        rows: A cell for each column.
        notes: The lines below it.
        name_columns: How many of the first columns hold names. The others hold figures.
        bolds_best: Whether the highest measure of each row is bold.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    name_columns: int = 1
    bolds_best: bool = False

    def is_best(self, cell: Cell, row: Sequence[Cell]) -> bool:
        """Return whether `cell` is bold: the highest of its row's measures, as they are shown."""
        measures = [round(each, 2) for each in row if isinstance(each, float)]
        if not self.bolds_best or len(measures) < 2 or not isinstance(cell, float):
            return False
        return round(cell, 2) == max(measures) > 0

    def as_text(self) -> str:
        """Return the title, the aligned rows and the notes."""
        header = [_escaped(name) for name in self.header]
        body = [[self._cell_text(cell, row) for cell in row] for row in self.rows]
        widths = [max(3, *map(len, column)) for column in zip(header, *body, strict=True)]
        rule = ["-" * width for width in widths[: self.name_columns]]
        rule += [":".rjust(width, "-") for width in widths[self.name_columns :]]

        def align(texts: Sequence[str]) -> str:
            cells = (
                text.ljust(width) if column < self.name_columns else text.rjust(width)
                for column, (text, width) in enumerate(zip(texts, widths, strict=True))
            )
            return f"| {' | '.join(cells)} |"

        parts = [self.title, "\n".join(map(align, [header, rule, *body])), "\n".join(self.notes)]
        return printable("\n\n".join(filter(None, parts))) + "\n"

    def _cell_text(self, cell: Cell, row: Sequence[Cell]) -> str:
        text = _escaped(show(cell))
        return f"**{text}**" if self.is_best(cell, row) else text


def show(cell: Cell) -> str:
    """Return a measure with two decimals, a count with its thousands marked, or a text as it is."""
    if isinstance(cell, str):
        return cell
    return f"{cell:.2f}" if isinstance(cell, float) else f"{cell:,}"


def _escaped(text: str) -> str:
    """Return a user's word in a form that can neither end a cell nor steer the terminal."""
    spelt_out = _CONTROL.sub(lambda sign: repr(sign[0])[1:-1], text)
    return printable(spelt_out).replace("|", "\\|")
