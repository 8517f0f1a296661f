"""A list of names or terms with no PoS, whose matches in a sentence serve as one more column."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import dropwhile
from pathlib import Path
from typing import Any

from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import plain_name, read_lines
from sensetag.corpora.labels import OUTSIDE
from sensetag.corpora.tables import split_table
from sensetag.corpora.text.words import word_key

MAX_WORDS = 100

PIECE = re.compile(r"[^\W_]+|[^\s_]")
_IDENTIFIER = re.compile(r"\S*\d\S*|\W*")
ENTRY_HEADINGS = {"name", "word", "term", "phrase", "entry", "entity", "lemma", "form", "text"}
CLASS_HEADINGS = {"class", "type", "label", "category", "tag", "supersense", "super-sense"}
_NO_CLASS = "listed"


@lru_cache(maxsize=1 << 16)
def _pieces(text: str) -> tuple[str, ...]:
    """Words and single signs, so that `St. Louis` matches however it was tokenised."""
    return tuple(PIECE.findall(word_key(text)))


@dataclass(frozen=True)
class Gazetteer:
    """`entries` maps each entry's pieces, joined by spaces, to its classes, joined by `|`."""

    name: str
    entries: Mapping[str, str] = field(repr=False)

    @classmethod
    def open(cls, path: str | Path, encoding: str = "utf-8") -> Gazetteer:
        """Read a file with an entry on each line, and perhaps its class in another column."""
        classes = defaultdict(set)
        for line, entry, name in _entries(path, encoding):
            if len(pieces := _pieces(entry)) > MAX_WORDS:
                problem = f"this entry has over {MAX_WORDS} words. Put each entry on its own line"
                raise InputError(path, line, problem)
            if pieces:
                classes[" ".join(pieces)].add(word_key(name) or _NO_CLASS)
        if not classes:
            raise InputError(path, None, "the gazetteer is empty. Put an entry on each line")
        return cls(Path(path).name, {key: "|".join(sorted(each)) for key, each in classes.items()})

    def describe(self) -> str:
        classes = len({name for names in set(self.entries.values()) for name in names.split("|")})
        return f"{self.name} (entries: {len(self.entries):,}, classes: {classes:,})"

    @cached_property
    def _longest(self) -> dict[str, int]:
        """For each first piece, the most pieces that an entry with it has."""
        by_length = sorted(self.entries, key=lambda entry: entry.count(" "))
        return {entry.partition(" ")[0]: entry.count(" ") + 1 for entry in by_length}

    def matches(self, forms: Sequence[str], lemmas: Sequence[str] | None = None) -> list[str]:
        """IOB2 labels for the longest entries from left to right, among the forms or the lemmas.

        >>> Gazetteer("places", {"st . louis": "city"}).matches(["in", "St.", "Louis"])
        ['O', 'B-city', 'I-city']
        """
        spellings = [list(map(_pieces, words)) for words in (forms, lemmas) if words]
        labels: list[str] = []
        while (start := len(labels)) < len(forms):
            size, name = max(self._match(words, start) for words in spellings)
            labels += [f"B-{name}", *[f"I-{name}"] * (size - 1)] if size else [OUTSIDE]
        return labels

    def _match(self, words: Sequence[tuple[str, ...]], start: int) -> tuple[int, str]:
        found = 0, ""
        pieces: list[str] = []
        most = self._longest.get(words[start][0], 0) if words[start] else 0
        for size, word in enumerate(words[start : start + most], 1):
            pieces += word
            if word and (name := self.entries.get(" ".join(pieces))):
                found = size, name
        return found


def as_gazetteers(given: Iterable[Gazetteer | str | Path] | str | Path) -> list[Gazetteer]:
    gazetteers: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
    for each in gazetteers:
        if not isinstance(each, Gazetteer | str | Path):
            raise SensetagError(f"--gazetteer takes the paths of files, not {each!r:.40}")
    return [each if isinstance(each, Gazetteer) else Gazetteer.open(each) for each in gazetteers]


def _entries(path: str | Path, encoding: str) -> Iterator[tuple[int, str, str]]:
    """The line, the text and the class of each entry."""
    lines = ["" if line.startswith("# ") else line for _, line in read_lines(path, encoding)]
    separator, table = split_table(lines, path)
    filled = [line for line in lines if line.strip()]
    # In a plain list, the comma of `Washington, D.C.` separates nothing.
    is_table = separator == "\t" or plain_name(path).suffix.lower() == ".csv"
    if is_table or 2 * sum(separator in line for line in filled) > len(filled):
        rows = [(line, cells) for line, cells in table if any(cells)]
    else:
        rows = [(line, [text.strip()]) for line, text in enumerate(lines, 1) if text.strip()]
    if 2 * sum(any(cells[1:]) for _, cells in rows) > len(rows):
        # A title stands alone in its row.
        rows = list(dropwhile(lambda row: not any(row[1][1:]), rows))
    heading = [cell.lower() for cell in rows[0][1]] if rows else []
    if ENTRY_HEADINGS & set(heading) or CLASS_HEADINGS & set(heading[1:]):
        del rows[0]
    entry, name = _choose_columns([cells for _, cells in rows], heading)
    for line, cells in rows:
        row = dict(enumerate(cells))
        yield line, row.get(entry, ""), row.get(name, "")


def _choose_columns(rows: Sequence[Sequence[str]], heading: Sequence[str]) -> tuple[int, int]:
    """The places of the entry and of its class (or -1). A class has far fewer distinct values."""
    words: defaultdict[int, set[str]] = defaultdict(set)
    for cells in rows:
        for place, cell in enumerate(cells):
            if not _IDENTIFIER.fullmatch(cell):
                words[place].add(cell)
    most = max(map(len, words.values()), default=0)
    entries = [place for place, each in enumerate(heading) if each in ENTRY_HEADINGS]
    entry = [*entries, *sorted(place for place in words if len(words[place]) > 0.8 * most), 0][0]
    names = [place for place, each in enumerate(heading) if each in CLASS_HEADINGS]
    # A column with one value tells no entries apart, so it comes last.
    others = sorted(words.keys() - {entry}, key=lambda at: (len(words[at]) < 2, len(words[at])))
    return entry, [*names, *others, -1][0]
