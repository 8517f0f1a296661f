"""Which group a text belongs to: its cell in the --by column, its folder or its file."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from sensetag.core.errors import SensetagError
from sensetag.corpora.document import source_name
from sensetag.corpora.text.words import word_key
from sensetag.reports.pages import short_names

logger = logging.getLogger(__name__)

NO_GROUP = "(none)"

_PLACES = ("folder", "file")
_NUMBER = re.compile(r"-?\d{1,20}(?:[.,]\d{1,20})?")


def find_column(by: str | None, metadata: Mapping[str, str] | None) -> str | None:
    """The key of `metadata` that `by` names, in any letter case."""
    if not (by and metadata):
        return None
    return by if by in metadata else next((k for k in metadata if _plain(k) == _plain(by)), None)


class Grouping:
    """Without `by`, all text is in the group `name`, or else each document is a group."""

    def __init__(self, files: Sequence[Path], by: str | None = None, name: str = "") -> None:
        self.by, self._name = by, name
        # As the texts spell it, once they have shown it.
        self.column = _plain(by) if by and _plain(by) in _PLACES else None
        paths = {source_name(str(file)): _absolute(file) for file in files}
        self._files = self._places = _shortened(paths)
        if self.column == "folder":
            self._places = _shortened({key: str(Path(path).parent) for key, path in paths.items()})
        self._is_place = bool(self.column)
        self._spellings: dict[str, str] = {}
        self._merged: set[str] = set()

    def shorten(self, document: str) -> str:
        """A document's name with no needless folders, since a page may be mailed."""
        source = document
        while source and source not in self._files:
            source = source.rpartition("#")[0]
        return self._files[source] + document[len(source) :] if source else document

    def group(self, source: str, document: str, cell: str | None) -> str:
        if not self.by:
            return self._name or self.shorten(document)
        if not cell:
            return (
                self._places[source_name(source)] if cell is None and self._is_place else NO_GROUP
            )
        first = self._spellings.setdefault(_plain(cell), cell)
        if first != cell and cell not in self._merged:
            self._merged.add(cell)
            logger.info("%s: %r is counted with %r", self.column, cell, first)
        return first

    def check_column(self, keys: Iterable[str]) -> None:
        """Refuse a `by` that no text has had. `keys` are the columns that they did have."""
        if self.by and not self.column:
            choices = ", ".join(repr(key[:60]) for key in [*list(keys)[:20], *_PLACES])
            raise SensetagError(f"the texts have no column {self.by!r}. Give --by one of {choices}")


def in_order(groups: Iterable[str]) -> list[str]:
    """Numbers by their value, and names as a person would sort them.

    >>> in_order(["b10", "(none)", "B9", "10", "-1", "2.5"])
    ['-1', '2.5', '10', 'B9', 'b10', '(none)']
    """

    def place(group: str) -> tuple[int, float, str]:
        if _NUMBER.fullmatch(group):
            return 0, float(group.replace(",", ".")), group
        return 1 + (group == NO_GROUP), 0, re.sub(r"\d+", lambda n: n[0].zfill(20), _plain(group))

    return sorted(groups, key=place)


@lru_cache(maxsize=1 << 10)
def _plain(name: str) -> str:
    return word_key(" ".join(name.split()))


def _absolute(file: Path) -> str:
    return os.path.normpath(Path(source_name(str(file))).absolute())


def _shortened(paths: Mapping[str, str]) -> dict[str, str]:
    names = short_names(set(paths.values()))
    return {source: names[path] for source, path in paths.items()}
