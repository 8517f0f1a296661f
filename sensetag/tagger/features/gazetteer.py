"""A list of names or terms with no PoS, whose matches in a sentence serve as one more column."""

from __future__ import annotations

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.corpora.labels import OUTSIDE
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.table_shape import is_numeric
from sensetag.corpora.tables import Row, Table, TableKind, read_table
from sensetag.corpora.text.words import word_key
from sensetag.tagger.lexicon.phrases import MAX_PHRASE_PIECES, PIECE, PhraseList

logger = logging.getLogger(__name__)

_NO_CLASS = "listed"
_SERIAL_NUMBER = re.compile(r"(\D*)\d+")
# These name the columns of a header. They do not make one.
_ENTRY_HEADINGS = ("name", "term", "word", "phrase", "entry", "entity", "lemma", "text")
_CLASS_HEADINGS = ("class", "type", "category", "supersense", "label", "tag")
_KIND = TableKind(
    is_looked_up=lambda cell: cell.lower() in _ENTRY_HEADINGS + _CLASS_HEADINGS,
    has_word_records=True,
    allows_comments=True,
)


@dataclass(frozen=True)
class Gazetteer:
    """A named list of entries.

    Attributes:
        name: The name of its file.
        entries: Maps each entry's pieces, joined by spaces, to its classes, joined by `|`.
    """

    name: str
    entries: Mapping[str, str] = field(repr=False)

    @classmethod
    def open(
        cls, path: str | Path, encoding: str = "utf-8", header: bool | None = None
    ) -> Gazetteer:
        """Read a file with an entry on each line, and perhaps its class in another column."""
        table = read_table(path, encoding, header, _KIND)
        entry_column, class_column = _find_columns(table)
        classes = defaultdict(set)
        for line, cells in _without_title(table, class_column):
            pieces = PIECE.findall(word_key(cells[entry_column]))
            if len(pieces) > MAX_PHRASE_PIECES:
                problem = f"this entry has over {MAX_PHRASE_PIECES} words"
                raise InputError(path, line, f"{problem}. Put each entry on its own line")
            if pieces:
                name = "" if class_column is None else word_key(cells[class_column])
                classes[" ".join(pieces)].add(name or _NO_CLASS)
        if not classes:
            raise InputError(path, None, "the gazetteer is empty. Put an entry on each line")
        entries = {entry: "|".join(sorted(names)) for entry, names in classes.items()}
        return cls(Path(path).name, entries)

    def describe(self) -> str:
        classes = {name for names in set(self.entries.values()) for name in names.split("|")}
        return f"{self.name} (entries: {len(self.entries):,}, classes: {len(classes):,})"

    @cached_property
    def _phrases(self) -> tuple[PhraseList, list[str]]:
        """The entries for matching, and the classes of each."""
        return PhraseList(entry.split(" ") for entry in self.entries), list(self.entries.values())

    def labels(self, sentences: Sequence[Sentence], use_lemmas: bool = False) -> list[str]:
        """Return an IOB2 label for each token of the sentences, end to end.

        The longest entries are taken from left to right. With `use_lemmas`, an entry may match a
        run of lemmas as well as a run of forms.

        >>> places = Gazetteer("places", {"st . louis": "city"})
        >>> places.labels([Sentence(["in", "St.", "Louis"])])
        ['O', 'B-city', 'I-city']
        """
        phrases, classes = self._phrases
        matches = phrases.find(sentence.forms for sentence in sentences)
        if use_lemmas:
            matches += phrases.find(sentence.lemmas or () for sentence in sentences)
        first_tokens = list(accumulate(map(len, sentences), initial=0))
        # For each token where an entry starts, the size and the class of the longest.
        longest: dict[int, tuple[int, str]] = {}
        for sentence, start, stop, phrase in matches:
            token = first_tokens[sentence] + start
            longest[token] = max(longest.get(token, (0, "")), (stop - start, classes[phrase]))

        labels = [OUTSIDE] * first_tokens[-1]
        for start, (size, name) in sorted(longest.items()):
            if labels[start] == OUTSIDE:
                labels[start : start + size] = [f"B-{name}", *[f"I-{name}"] * (size - 1)]
        return labels


def as_gazetteers(
    given: Iterable[Gazetteer | str | Path] | str | Path,
    encoding: str = "utf-8",
    header: bool | None = None,
) -> list[Gazetteer]:
    """Return the gazetteers of an argument, which is one file or several."""
    items: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
    for item in items:
        if not isinstance(item, Gazetteer | str | Path):
            raise SensetagError(
                Option("gazetteers"), f" takes the paths of files, not {item!r:.40}"
            )
    return [
        item if isinstance(item, Gazetteer) else Gazetteer.open(item, encoding, header)
        for item in items
    ]


def _find_columns(table: Table) -> tuple[int, int | None]:
    """Return the column of the entries, and that of their classes if there is one.

    Unless a header names them, the entries are the first column of words, or a later one if the
    first repeats its values as classes do. The classes are the column with the fewest values.
    """
    values = {}
    for index in range(len(table.names)):
        cells = set(table.sample_column(index)) - {""}
        if cells and not _is_identifier(cells, len(table.names)):
            values[index] = len(cells)

    entry_column = table.find(*_ENTRY_HEADINGS)
    if entry_column is None:
        first_count = next(iter(values.values()), 0)
        least = min(0.8 * len(table.sample), 2 * first_count)
        # Two values that differ may be the two classes of one entry.
        varied = [index for index in values if values[index] > max(least, 2)]
        entry_column = next(iter(varied or values), 0)
    values.pop(entry_column, None)
    class_column = table.find(*_CLASS_HEADINGS)
    if class_column is None and values:
        # A column with one value tells no entries apart, so it comes last.
        class_column = min(values, key=lambda index: (values[index] < 2, values[index]))
    if class_column is not None and (entry_column, class_column) != (0, 1):
        columns = entry_column + 1, class_column + 1
        logger.info("%s: entries are read from column %d, classes from %d", table.source, *columns)
    return entry_column, class_column


def _without_title(table: Table, class_column: int | None) -> Iterator[Row]:
    """Return a table's rows, less a first one that alone has no class and so is a title."""
    if class_column is not None and not table.headers:
        first_class, *other_classes = table.sample_column(class_column)
        if not first_class and len(other_classes) > 1 and all(other_classes):
            line = next(table.rows).line
            logger.warning("%s: line %d has no class, so it is read as a title", table.source, line)
    return table.rows


def _is_identifier(cells: set[str], width: int) -> bool:
    """Return whether a column holds numbers or, in a wide table, serial numbers such as `Q60`."""
    if all(map(is_numeric, cells)):
        return True
    serials = [_SERIAL_NUMBER.fullmatch(cell) for cell in cells]
    prefixes = {serial and serial[1] for serial in serials}
    return width > 2 and len(prefixes) == 1 and None not in prefixes
