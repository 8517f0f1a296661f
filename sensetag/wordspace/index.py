"""A stored index: every page as numbered words, with its title, lead and categories."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sensetag.core import storage
from sensetag.core.errors import Option, SensetagError
from sensetag.corpora.wikipedia.articles import ArticleSummary

if TYPE_CHECKING:
    from sensetag.wordspace.search import SearchEngine, SearchHit

# NumPy pads the header of a one-dimensional `.npy` file to this size, whatever its length.
NPY_HEADER_BYTES = 128
ARRAY_TYPES: dict[str, np.dtype[Any]] = {
    # The word numbers of all pages end to end, and how many each page has.
    "tokens": np.dtype("<u4"),
    "page_lengths": np.dtype("<u4"),
    # The category numbers of all pages end to end, and how many each page has.
    "memberships": np.dtype("<u4"),
    "membership_counts": np.dtype("<u4"),
    # UTF-8 with one name a line. A word's or a category's number is that of its line.
    "words": np.dtype("u1"),
    "categories": np.dtype("u1"),
    # UTF-8 with one JSON value a line.
    "pages": np.dtype("u1"),
    "redirects": np.dtype("u1"),
    "skipped": np.dtype("u1"),
}


class SpaceVocabulary(NamedTuple):
    """The words that a space keeps, commonest first, with their frequencies.

    `rows` maps each word number of the index to its row in the space, or to -1.
    """

    words: list[str]
    counts: NDArray[np.int64]
    rows: NDArray[np.int32]


class Index:
    """Documents that `sensetag index` has stored. Their text stays on the disk.

    `totals` has the numbers of pages, categories, redirects, skipped pages, tokens and words.
    """

    def __init__(self, stored: storage.Stored) -> None:
        self._stored = stored
        self.folder = stored.folder
        self.hash = stored.hash
        self.totals: dict[str, int] = stored.settings

    @classmethod
    def load(cls, folder: str | Path) -> Index:
        """Open an index.

        Args:
            folder: What `sensetag index` or `build_index` wrote.
        """
        return cls(storage.open_stored(folder, "index"))

    def search(self, query: str, limit: int = 10) -> list[SearchHit]:
        """Return the pages and categories that have all the words of a query, best first.

        Args:
            query: Words and "phrases", perhaps after `title:`, `name:`, `category:` or `lead:`.
            limit: The most hits to return.
        """
        return self._search_engine.search(query, limit)

    def lookup(self, name: str) -> list[ArticleSummary]:
        """Return the articles with a title or other name. `Mercury` also finds `Mercury (god)`.

        Args:
            name: The title or the name of a redirect, in any letter case.
        """
        return self._search_engine.lookup(name)

    def pages(self) -> Iterator[ArticleSummary]:
        """Yield every article, in the order of the sources."""
        other_names = defaultdict(list)
        for name, target in map(json.loads, read_names(self.folder, "redirects")):
            other_names[target].append(name)
        for title, lead, categories in map(json.loads, read_names(self.folder, "pages")):
            yield ArticleSummary(title, lead, tuple(categories), tuple(other_names.get(title, ())))

    def words(self) -> Iterator[str]:
        """Yield the distinct words, in the order of their numbers."""
        return read_names(self.folder, "words")

    def categories(self) -> Iterator[str]:
        """Yield the names of the categories, in the order of their numbers."""
        return read_names(self.folder, "categories")

    def vocabulary(self, min_count: int, max_words: int) -> SpaceVocabulary:
        """Return the commonest words.

        Args:
            min_count: Rarer words are left out.
            max_words: The most words to keep.
        """
        counts = self._stored.array("counts")
        frequent = np.flatnonzero(counts >= min_count)
        kept = frequent[np.argsort(-counts[frequent], kind="stable")[:max_words]]
        if len(kept) < 2:
            raise SensetagError(
                f"fewer than two words occur {min_count} times in {self.folder}: lower ",
                Option("min_count"),
                ", or index more text",
            )
        rows = np.full(len(counts), -1, np.int32)
        rows[kept] = np.arange(len(kept))
        words = [""] * len(kept)
        for word, row in zip(self.words(), rows.data, strict=True):
            if row >= 0:
                words[row] = word
        return SpaceVocabulary(words, counts[kept], rows)

    @cached_property
    def page_starts(self) -> NDArray[np.int64]:
        """Where each page starts among the tokens, and the last one ends. Shape (pages + 1,)."""
        return offsets_of(self._stored.array("page_lengths"))

    def tokens(self, first_page: int, stop_page: int) -> NDArray[np.uint32]:
        """Return the word numbers of consecutive pages, end to end.

        Args:
            first_page: The number of the first page, from 0.
            stop_page: One past the last.
        """
        with open_array(self.folder, "tokens") as stream:
            return _read_tokens(stream, self.page_starts[first_page], self.page_starts[stop_page])

    def gather_tokens(self, pages: NDArray[np.int64]) -> NDArray[np.uint32]:
        """Return the word numbers of any pages, end to end.

        Args:
            pages: Their numbers, from 0.
        """
        starts = self.page_starts[pages].tolist()
        stops = self.page_starts[pages + 1].tolist()
        with open_array(self.folder, "tokens") as stream:
            bounds = zip(starts, stops, strict=True)
            return np.concatenate([_read_tokens(stream, start, stop) for start, stop in bounds])

    def category_pages(self) -> list[NDArray[np.int64]]:
        """Return the numbers of each category's pages, whose text is the category document."""
        categories = self._stored.array("memberships")
        pages = np.repeat(np.arange(self.totals["pages"]), self._stored.array("membership_counts"))
        by_category = pages[np.argsort(categories, kind="stable")]
        ends = np.cumsum(np.bincount(categories))
        return np.split(by_category, ends)[:-1]

    @cached_property
    def _search_engine(self) -> SearchEngine:
        # Whoosh takes as long to import as NumPy, and only searching needs it.
        from sensetag.wordspace.search import SearchEngine

        return SearchEngine(self.hash, self.folder, self.pages)


def open_array(folder: Path, name: str) -> IO[bytes]:
    """Open one of an index's arrays, at its first item."""
    stream = (folder / f"{name}.npy").open("rb")
    stream.seek(NPY_HEADER_BYTES)
    return stream


def read_names(folder: Path, name: str) -> Iterator[str]:
    """Yield the lines of one of an index's arrays of text."""
    with open_array(folder, name) as stream:
        for line in stream:
            yield line[:-1].decode()


def _read_tokens(stream: IO[bytes], start: int, stop: int) -> NDArray[np.uint32]:
    # Read, not mapped, so that the pages already seen do not add up in memory.
    dtype = ARRAY_TYPES["tokens"]
    stream.seek(NPY_HEADER_BYTES + dtype.itemsize * start)
    return np.frombuffer(stream.read(dtype.itemsize * (stop - start)), dtype)


def offsets_of(sizes: ArrayLike) -> NDArray[np.int64]:
    """Return where each item starts when they lie end to end, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def consecutive_runs(offsets: NDArray[np.int64], max_size: int) -> Iterator[slice]:
    """Divide items into runs of at most `max_size` in all. A larger item is a run of its own.

    >>> [(run.start, run.stop) for run in consecutive_runs(offsets_of([2, 3, 9, 1]), 5)]
    [(0, 2), (2, 3), (3, 4)]
    """
    first = 0
    while first < len(offsets) - 1:
        stop = int(np.searchsorted(offsets, offsets[first] + max_size, "right")) - 1
        stop = max(stop, first + 1)
        yield slice(first, stop)
        first = stop
