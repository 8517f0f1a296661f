"""Applies a design to the texts: which parts are selected, and which group each is in."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby, takewhile
from operator import attrgetter
from pathlib import Path, PurePath
from typing import Generic, NamedTuple, TypeVar

from sensetag.analysis.design import (
    Bins,
    Condition,
    Design,
    find_column,
    name_key,
    parse_number,
    require_number,
)
from sensetag.core.errors import Option, SensetagError
from sensetag.corpora.document import Document, source_name
from sensetag.corpora.sentence import Sentence

logger = logging.getLogger(__name__)

# The value of a text whose cell is empty.
NO_VALUE = "(none)"
# The unit that every text has, whatever its columns.
DOCUMENT = "document"

# A column that no text has had after so many sentences is misspelt, and the rest is not tagged.
_SEARCHED_SENTENCES = 50_000
_LISTED_CHOICES = 20
_LEADING_NUMBER = re.compile(r"-?\d{1,20}(?:[.,]\d{1,20})?")

Content = TypeVar("Content")
# A text's value in each column of `by`. With no such column, its side's or its document's name.
Group = tuple[str, ...]
# A document, or those of its sentences in a row that share their metadata.
Run = tuple[Document, Mapping[str, str], Sequence[Sentence]]


class Part(NamedTuple, Generic[Content]):
    """What a worker found in one run of sentences.

    Attributes:
        source: The file.
        document: The document's full name.
        metadata: The document's metadata.
        cells: That metadata, and the sentences' own, such as their speaker.
        is_continued: Whether a part of the same document came before.
        sentences: The number of sentences.
        content: Their counts, or their concordance lines.
    """

    source: str
    document: str
    metadata: Mapping[str, str]
    cells: Mapping[str, str]
    is_continued: bool
    sentences: int
    content: Content


def split_into_runs(documents: Iterable[Document], by_sentence: bool) -> list[Run]:
    """Return a run for each document. With `by_sentence`, a change of metadata starts another."""
    runs: list[Run] = []
    for document in documents:
        has_own_metadata = document.text is None or document.turns
        if by_sentence and has_own_metadata and document.sentences:
            for cells, sentences in groupby(document.sentences, attrgetter("metadata")):
                runs.append((document, cells or {}, list(sentences)))
        else:
            runs.append((document, document.metadata, document.sentences))
    return runs


def as_parts(runs: Sequence[Run], contents: Iterable[Content]) -> list[Part[Content]]:
    """Return each run with its content, and without its text."""
    parts = []
    previous = None
    for (document, cells, sentences), content in zip(runs, contents, strict=True):
        is_continued = document.is_continued or document is previous
        parts.append(
            Part(
                document.source,
                document.full_name,
                document.metadata,
                cells,
                is_continued,
                len(sentences),
                content,
            )
        )
        previous = document
    return parts


class Places:
    """The columns that a file's path gives: `file`, `folder`, and `folder1`, `folder2` and so on.

    `folder1` is the first level below the folder that holds all the files of a collection. Where a
    file has no folder at a level, the file itself is the value.
    """

    def __init__(self, collections: Iterable[Sequence[Path]]) -> None:
        # For each source, its absolute path in parts, and how many parts its collection shares.
        self._paths: dict[str, tuple[tuple[str, ...], int]] = {}
        for files in collections:
            sources = [source_name(str(file)) for file in files]
            paths = [Path(os.path.normpath(Path(source).absolute())).parts for source in sources]
            levels = zip(*(parts[:-1] for parts in paths), strict=False)
            shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
            for source, parts in zip(sources, paths, strict=True):
                self._paths[source] = (parts, shared)
        depth = max((len(parts) - shared for parts, shared in self._paths.values()), default=1)
        self._levels = [f"folder{level}" for level in range(1, depth)]
        self.columns = ["folder", *self._levels, "file"]
        self._values: dict[str, dict[str, str]] = {}

    def is_level(self, column: str) -> bool:
        return name_key(column) in self._levels

    def paths(self, column: str) -> dict[str, PurePath]:
        """Return each source's file or folder in one of `columns`."""
        paths = {}
        for source, (parts, shared) in self._paths.items():
            if column == "folder":
                parts = parts[:-1]
            elif column != "file":
                parts = parts[: shared + int(column.removeprefix("folder"))]
            paths[source] = PurePath(*parts)
        return paths

    def values(self, column: str) -> dict[str, str]:
        """Return each source's value in one of `columns`, with no needless folders.

        At a level, the value is the name alone, so that `a/1990` and `b/1990` are one group.
        """
        if column not in self._values:
            paths = self.paths(column)
            if self.is_level(column):
                self._values[column] = {source: path.name for source, path in paths.items()}
            else:
                names = short_names(map(str, paths.values()))
                self._values[column] = {source: names[str(path)] for source, path in paths.items()}
        return self._values[column]

    def shorten(self, document: str) -> str:
        """Return a document's name with no needless folders, since a page may be mailed."""
        files = self.values("file")
        source = document
        while source and source not in files:
            source = source.rpartition("#")[0]
        return files[source] + document.removeprefix(source) if source else document


class Grouping:
    """Selects and groups the parts of one run, and checks that the design fits their columns."""

    def __init__(self, design: Design, collections: Iterable[Sequence[Path]]) -> None:
        self.design = design
        self.places = Places(collections)
        self.documents_read = 0
        self.documents_selected = 0
        # For each column that the design names, the option that names it.
        self._options = dict.fromkeys(design.show, "show")
        self._options.update({condition.column: "where" for condition in design.where})
        self._options.update(dict.fromkeys(design.by, "trend" if design.trend else "by"))
        if design.unit and name_key(design.unit) != DOCUMENT:
            self._options[design.unit] = "unit"
        # Those columns as the texts spell them, once a text has had them.
        self._headings = {
            name: name_key(name) for name in self._options if name_key(name) in self.places.columns
        }
        self._other_headings: dict[str, None] = {}
        self._sentences_read = 0
        # The column whose numbers have been put in bins, once there has been a number.
        self._binned_column: str | None = None
        self._first_spellings: dict[tuple[str, str], str] = {}
        self._merged: set[tuple[str, str]] = set()
        # For each value after = or != that no text has had yet, some values that they did have.
        self._unseen: dict[Condition, dict[str, None]] = {
            condition: {} for condition in design.where if condition.sign in ("=", "!=")
        }

    @property
    def headings(self) -> list[str]:
        """The columns of `by`, as the texts spell them."""
        return [self._headings.get(name, name) for name in self.design.by]

    def select(self, blocks: Iterable[list[Part[Content]]]) -> Iterator[tuple[int, Part[Content]]]:
        """Yield each part that meets `where`, after the number of its document."""
        last_selected = None
        for parts in blocks:
            for part in parts:
                if not (part.is_continued and self.documents_read):
                    self.documents_read += 1
                if len(self._headings) < len(self._options):
                    self._look_for_columns(part)
                if self.design.where and not self._meets_conditions(part):
                    continue
                if last_selected != self.documents_read:
                    last_selected = self.documents_read
                    self.documents_selected += 1
                yield self.documents_read, part

    def finish(self) -> None:
        """Refuse a column that no text has had, and say what was selected."""
        self._check_columns()
        for condition, values in self._unseen.items():
            logger.warning(
                "No text has %r in the column %r, which holds such values as %s",
                condition.value,
                condition.column,
                _listed(values),
            )
        if self.design.where:
            if not self.documents_selected:
                conditions = " and ".join(repr(str(each)) for each in self.design.where)
                raise SensetagError(f"no text meets {conditions}. Change ", Option("where"))
            selected = f"{self.documents_selected:,} of {self.documents_read:,}"
            logger.info("Documents selected: %s", selected)
        if self.design.bins and not self._binned_column:
            raise SensetagError(
                Option("bin"), f" found no number in {_listed(self.headings)}. Leave it out"
            )

    def cell(self, part: Part[Content], name: str) -> str:
        """Return the part's cell in a column. A table's own column comes before a path's."""
        key = find_column(name, part.cells)
        if key is not None:
            return part.cells[key]
        if name_key(name) in self.places.columns:
            return self.places.values(name_key(name))[source_name(part.source)]
        return ""

    def group(self, part: Part[Content]) -> Group:
        """Return the part's values in the columns of `by`, or else its document's short name."""
        if not self.design.by:
            return (self.places.shorten(part.document),)
        return tuple([self._value(name, self.cell(part, name)) for name in self.design.by])

    def shown(self, metadata: Mapping[str, str]) -> dict[str, str]:
        """Return the metadata that a page shows of a text: the columns of `show` and `trend`."""
        names = self.design.show + self.design.by if self.design.trend else self.design.show
        keys = [find_column(name, metadata) for name in names]
        return {key: metadata[key] for key in keys if key is not None}

    def _value(self, column: str, cell: str) -> str:
        """Return the cell's bin, or else the first spelling of its value."""
        if not cell.strip():
            return NO_VALUE
        label = self._bin(column, cell, self.design.bins) if self.design.bins else None
        if label:
            return label
        first = self._first_spellings.setdefault((column, name_key(cell)), cell)
        if first != cell and (column, cell) not in self._merged:
            self._merged.add((column, cell))
            logger.info("%s: %r is counted with %r", column, cell, first)
        return first

    def _bin(self, column: str, cell: str, bins: Bins) -> str | None:
        """Return the cell's bin, if it is a number in the column that `bins` is for."""
        if bins.column and name_key(column) != name_key(bins.column):
            return None
        must_be_number = bins.column or column == self._binned_column
        number = require_number(column, cell) if must_be_number else parse_number(cell)
        if number is None:
            return None
        if self._binned_column not in (None, column):
            raise SensetagError(
                f"both {self._binned_column!r} and {column!r} hold numbers. Name one, as in ",
                Option("bin", f"{column}={bins.width.normalize():f}"),
            )
        self._binned_column = column
        return bins.label(number)

    def _meets_conditions(self, part: Part[Content]) -> bool:
        for condition, values in list(self._unseen.items()):
            cell = self.cell(part, condition.column)
            if condition.equals(cell):
                del self._unseen[condition]
            elif len(values) < _LISTED_CHOICES:
                values[cell] = None
        return self.design.selects(lambda name: self.cell(part, name))

    def _look_for_columns(self, part: Part[Content]) -> None:
        for name in self._options:
            key = find_column(name, part.cells)
            if key is not None:
                self._headings.setdefault(name, key)
        self._other_headings.update(dict.fromkeys(part.cells))
        self._sentences_read += part.sentences
        if self._sentences_read > _SEARCHED_SENTENCES:
            self._check_columns()

    def _check_columns(self) -> None:
        for name, keyword in self._options.items():
            if name not in self._headings:
                choices = [*list(self._other_headings)[:_LISTED_CHOICES], *self.places.columns]
                if keyword == "unit":
                    choices.append(DOCUMENT)
                raise SensetagError(
                    f"the texts have no column {name!r}. Give ",
                    Option(keyword),
                    f" one of {_listed(choices)}",
                )


def group_name(group: Group) -> str:
    return ", ".join(group)


def in_order(groups: Iterable[Group]) -> list[Group]:
    """Return the groups sorted: numbers by their value, and names as a person would sort them.

    >>> [name for (name,) in in_order(zip(["b10", "(none)", "B9", "10", "-1", "2.5"]))]
    ['-1', '2.5', '10', 'B9', 'b10', '(none)']
    """

    def sort_key(value: str) -> tuple[bool, float, str]:
        number = _LEADING_NUMBER.match(value)
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), name_key(value))
        return value == NO_VALUE, float(number[0].replace(",", ".") if number else "inf"), padded

    return sorted(groups, key=lambda group: list(map(sort_key, group)))


def short_names(sources: Iterable[str]) -> dict[str, str]:
    """Return each path with only the folders that tell the paths apart."""
    paths = {source: PurePath(source_name(source)) for source in sources}
    parts = {source: path.relative_to(path.anchor).parts for source, path in paths.items()}
    for depth in count(1):
        names = {source: "/".join(each[-depth:]) for source, each in parts.items()}
        if len(set(names.values())) == len(set(parts.values())):
            break
    return names


def _listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:60]) for name in names)
