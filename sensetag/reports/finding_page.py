"""What the pages of `count`, `keyness` and `concordance` share: their heading and their lines."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO

from sensetag.analysis.concordance import Line, Quotations, QuotedSentence
from sensetag.analysis.counts import Tally
from sensetag.analysis.groups import Grouping, group_name
from sensetag.reports.pages import ClassStyle, Figures, definition_lookup, note_quoting, render

ALL_TEXTS = "All the texts"

_PAGE_LEMMAS = 12


@dataclass(frozen=True)
class FindingPage:
    """Writes a page, and gives its templates all that they show of a line's document.

    Attributes:
        title: The names of the texts.
        method: What a reader must know to get the same figures.
        grouping: The texts' groups, and the columns that may be shown.
        command: The words of a `concordance` command for the same texts, if there is one.
        define: Gives the definition of a sense, or "" without WordNet.
    """

    title: str
    method: str
    grouping: Grouping
    command: Sequence[str] = ()
    define: Callable[[str | None], str] = field(default_factory=definition_lookup)

    def write(self, stream: IO[str], template: str, title: str, **values: object) -> None:
        stream.writelines(render(template, title, page=self, **values))
        note_quoting()

    def write_with_classes(
        self,
        stream: IO[str],
        template: str,
        title: str,
        total: Tally,
        tallies: Mapping[str, Tally],
        quotations: Quotations,
        **values: object,
    ) -> None:
        """Write a page on which each class leads to its lines, and its lemmas in `tallies`."""
        self.write(
            stream,
            template,
            title,
            total=figures_of(ALL_TEXTS, total),
            styles=class_order(total),
            lemmas={name: tally.commonest(_PAGE_LEMMAS) for name, tally in tallies.items()},
            quotations=quotations,
            group_name=group_name,
            **values,
        )

    @property
    def grouped_title(self) -> str:
        headings = self.grouping.headings
        return f"{self.title}, by {' and '.join(headings)}" if headings else self.title

    def place(self, line: Line | QuotedSentence) -> str:
        """Return a line's document, its number in a file of one document, and shown metadata."""
        parts = [self.grouping.places.shorten(line.document)]
        if line.line and "#" not in line.document:
            parts.append(f"line {line.line}")
        parts += [f"{key}: {cell}" for key, cell in self.grouping.shown(line.metadata).items()]
        return ", ".join(parts)

    def explain(self, sense: str | None) -> str:
        """Return a sense's name, with its definition if WordNet is installed."""
        return ": ".join(filter(None, [sense, self.define(sense)]))

    def command_for(self, supersense: str) -> str:
        return shlex.join([*self.command, "--class", supersense]) if self.command else ""


def figures_of(name: str, tally: Tally) -> Figures:
    return Figures(name, {}, tally.words, tally.counts())


def class_order(total: Tally) -> list[ClassStyle]:
    """Return the classes that occur: nouns, verbs and modifiers, each with the commonest first."""
    styles = figures_of(ALL_TEXTS, total).styles
    return sorted(styles, key=lambda style: (style.family == "Modifiers", style.family == "Verbs"))
