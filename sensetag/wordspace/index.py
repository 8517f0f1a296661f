"""An index: every page as numbered words, with its title, lead and categories."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensetag.core import storage
from sensetag.core.errors import SensetagError
from sensetag.wordspace.journal import HEADER_BYTES
from sensetag.wordspace.summary import Page

if TYPE_CHECKING:
    from sensetag.wordspace.search import Catalogue, Hit

ARRAYS = {
    # The words of all pages end to end, and how many each page has. Likewise their categories.
    "tokens": "<u4",
    "page_lengths": "<u4",
    "memberships": "<u4",
    "membership_counts": "<u4",
    # UTF-8 with one name a line: tokens and memberships are line numbers.
    "words": "u1",
    "categories": "u1",
    # UTF-8 with one JSON value a line.
    "pages": "u1",
    "redirects": "u1",
    "skipped": "u1",
}


class Vocabulary(NamedTuple):
    """The words that a space keeps, commonest first, and the row (or -1) of each indexed word."""

    words: list[str]
    counts: NDArray[np.int64]
    rows: NDArray[np.int32]


class Index:
    """A stored index. Nothing that grows with the text is held in memory."""

    def __init__(self, stored: storage.Stored) -> None:
        self._stored = stored
        self.folder, self.hash = stored.folder, stored.hash
        self.totals: dict[str, int] = stored.settings

    @classmethod
    def load(cls, folder: str | Path) -> Index:
        return cls(storage.open_stored(folder, "index"))

    def search(self, query: str, limit: int = 10) -> list[Hit]:
        """The pages and categories that fit a query best."""
        return self._catalogue.search(query, limit)

    def lookup(self, name: str) -> list[Page]:
        """The pages with this title or other name, in any case. `Mercury` finds `Mercury (god)`."""
        return self._catalogue.lookup(name)

    def pages(self) -> Iterator[Page]:
        """Every article, in the order of the sources."""
        names: dict[str, list[str]] = {}
        for name, target in map(json.loads, self._lines("redirects")):
            names.setdefault(target, []).append(name)
        for title, lead, categories in map(json.loads, self._lines("pages")):
            yield Page(title, lead, tuple(categories), tuple(names.get(title, ())))

    def words(self) -> Iterator[str]:
        return self._lines("words")

    def categories(self) -> Iterator[str]:
        return self._lines("categories")

    def vocabulary(self, min_count: int, max_words: int) -> Vocabulary:
        counts = self._stored.array("counts")
        kept = np.flatnonzero(counts >= min_count)
        kept = kept[np.argsort(-counts[kept], kind="stable")[:max_words]]
        if len(kept) < 2:
            raise SensetagError(
                f"fewer than two words occur {min_count} times in {self.folder}: "
                "lower --min-count, or index more text"
            )
        rows = np.full(len(counts), -1, np.int32)
        rows[kept] = np.arange(len(kept))
        words = [""] * len(kept)
        for word, row in zip(self.words(), rows.data, strict=True):
            if row >= 0:
                words[row] = word
        return Vocabulary(words, counts[kept], rows)

    @cached_property
    def page_starts(self) -> NDArray[np.int64]:
        """Where each page starts among the tokens, and where the last one ends."""
        lengths = self._stored.array("page_lengths")
        return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])

    def tokens(self, first_page: int, stop_page: int) -> NDArray[np.uint32]:
        """The numbered words of a run of pages."""
        start, stop = self.page_starts[[first_page, stop_page]].tolist()
        # Read, not mapped, so that the pages already seen do not add up in memory.
        with self._open("tokens") as stream:
            stream.seek(4 * start, 1)
            return np.frombuffer(stream.read(4 * (stop - start)), "<u4")

    def page_runs(self, tokens: int) -> Iterator[tuple[int, int]]:
        """All pages as runs (first, stop) of about this many tokens."""
        return runs(self.page_starts, tokens)

    def category_pages(self) -> list[NDArray[np.int64]]:
        """The category documents: for each category, the pages whose text it is made of."""
        categories = self._stored.array("memberships")
        pages = np.repeat(np.arange(self.totals["pages"]), self._stored.array("membership_counts"))
        ends = np.cumsum(np.bincount(categories))
        return np.split(pages[np.argsort(categories, kind="stable")], ends)[:-1]

    @cached_property
    def _catalogue(self) -> Catalogue:
        from sensetag.wordspace.search import Catalogue

        return Catalogue(self.hash, self.folder, self.pages())

    def _open(self, name: str) -> IO[bytes]:
        stream = (self.folder / f"{name}.npy").open("rb")
        stream.seek(HEADER_BYTES)
        return stream

    def _lines(self, name: str) -> Iterator[str]:
        with self._open(name) as stream:
            yield from (line[:-1].decode() for line in stream)


def runs(starts: NDArray[Any], size: int) -> Iterator[tuple[int, int]]:
    """Items with these offsets as runs (first, stop) of at most `size`, or else of one item."""
    first = 0
    while first < len(starts) - 1:
        stop = max(int(np.searchsorted(starts, starts[first] + size, "right")) - 1, first + 1)
        yield first, stop
        first = stop
