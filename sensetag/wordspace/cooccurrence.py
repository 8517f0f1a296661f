"""Counts the pairs of nearby words, in a matrix that lies on disk as bands of rows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sensetag.core.parallel import Workers
from sensetag.core.progress import Progress
from sensetag.wordspace.index import Index, Vocabulary, runs

PAIRS_AT_ONCE = 4_000_000
BAND_CELLS = 2_000_000
# A cell takes 8 bytes. Adding two matrices needs room for both and for their sum, and the
# allocator does not give all of it back.
BYTES_PER_HELD_CELL = 24


class _Stretch(NamedTuple):
    """Tokens, as rows of the vocabulary. Those after the first `length` are only context."""

    rows: NDArray[np.int32]
    pages: NDArray[np.int32]
    length: int
    tokens_done: int


class Cooccurrences:
    """How often each two words are near each other. A band is a file of parts that add up to it."""

    def __init__(self, folder: Path, vocabulary: Vocabulary, window: int) -> None:
        self.size = len(vocabulary.words)
        self.totals = np.zeros(self.size)
        # However long the text, a word has no more neighbours than there are words.
        most_cells = np.minimum(2 * window * vocabulary.counts, self.size)
        starts = np.concatenate([[0], np.cumsum(most_cells)])
        self.bands = [slice(*band) for band in runs(starts, BAND_CELLS)]
        self._folder = folder
        self._merged_bytes = {band.start: 0 for band in self.bands}

    def add(self, counts: sparse.csr_array) -> None:
        for band in self.bands:
            part = counts[band]
            self.totals[band] += part @ np.ones(self.size)
            # Merging whenever the file has doubled keeps both disk and time linear.
            if self._write(band, part, "ab") > 2 * self._merged_bytes[band.start]:
                self._merged_bytes[band.start] = self._write(band, self.read(band), "wb")

    def merge(self) -> None:
        for band in self.bands:
            self._write(band, self.read(band), "wb")

    def read(self, band: slice) -> sparse.csr_array:
        shape = (band.stop - band.start, self.size)
        total = None
        with (self._folder / str(band.start)).open("rb") as stream:
            while stream.peek(1):
                starts = np.frombuffer(stream.read(4 * shape[0] + 4), np.int32)
                columns = np.frombuffer(stream.read(4 * int(starts[-1])), np.int32)
                counts = np.frombuffer(stream.read(4 * int(starts[-1])), np.float32)
                part = sparse.csr_array((counts, columns, starts), shape=shape)
                total = part if total is None else total + part
        return total

    def _write(self, band: slice, part: sparse.csr_array, mode: str) -> int:
        with (self._folder / str(band.start)).open(mode) as stream:
            for array in (part.indptr.astype(np.int32), part.indices.astype(np.int32), part.data):
                stream.write(array.data)
            return stream.tell()


def count_pairs(
    index: Index,
    vocabulary: Vocabulary,
    window: int,
    folder: Path,
    held_cells: int,
    workers: Workers,
    progress: Progress,
) -> Cooccurrences:
    """The symmetric matrix of counts, of which about `held_cells` at most are in memory."""
    matrix = Cooccurrences(folder, vocabulary, window)
    held: list[sparse.csr_array] = []

    def spill() -> None:
        while len(held) > 1:
            held.append(held.pop() + held.pop())
        for upper in held:
            matrix.add(upper)
            matrix.add(upper.T.tocsr())
        held.clear()

    work = partial(_count, window, matrix.size)
    for done, part in workers.map(work, _stretches(index, vocabulary, window)):
        held.append(part)
        # Adding costs as much as the sum is large, so new counts wait until they are worth it.
        while len(held) > 1 and held[-2].nnz <= 2 * held[-1].nnz:
            held.append(held.pop() + held.pop())
        if sum(each.nnz for each in held) + PAIRS_AT_ONCE > held_cells:
            spill()
        progress("Counting pairs", done, index.totals["tokens"])
    spill()
    matrix.merge()
    return matrix


def _stretches(index: Index, vocabulary: Vocabulary, window: int) -> Iterator[_Stretch]:
    length = max(PAIRS_AT_ONCE // window, 1)
    for first, stop in index.page_runs(length):
        rows = vocabulary.rows[index.tokens(first, stop)]
        sizes = np.diff(index.page_starts[first : stop + 1])
        pages = np.repeat(np.arange(stop - first, dtype=np.int32), sizes)
        rows, pages = rows[rows >= 0], pages[rows >= 0]
        # A long page takes several.
        for start in range(0, len(rows), length):
            part = slice(start, start + length + window)
            yield _Stretch(rows[part], pages[part], length, int(index.page_starts[stop]))


def _count(window: int, size: int, stretch: _Stretch) -> tuple[int, sparse.csr_array]:
    """Counts with the commoner word as the row. Sorting one number a pair is the quickest way."""
    rows, pages, length, done = stretch
    keys, filled = np.empty(min(length, len(rows)) * window, np.int64), 0
    for distance in range(1, window + 1):
        same_page = (pages[:-distance] == pages[distance:])[:length]
        left, right = rows[:-distance][:length][same_page], rows[distance:][:length][same_page]
        pairs = np.minimum(left, right).astype(np.int64) << 32 | np.maximum(left, right)
        keys[filled : filled + len(pairs)] = pairs
        filled += len(pairs)
    keys = keys[:filled]
    keys.sort()
    is_first = np.ones(filled + 1, bool)
    is_first[1:-1] = keys[1:] != keys[:-1]
    counts = np.diff(np.flatnonzero(is_first).astype(np.int32)).astype(np.float32)
    keys = keys[is_first[:-1]]
    starts = np.searchsorted(keys, np.arange(size + 1) << 32).astype(np.int32)
    return done, sparse.csr_array((counts, keys.astype(np.int32), starts), shape=(size, size))
