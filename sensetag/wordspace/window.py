"""The window space: positive PMI between nearby words, reduced by LSA.

The matrix of counts lies on the disk as bands of rows, so memory does not grow with the text.
"""

import logging
import math
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from sensetag.core.errors import Option, SensetagError
from sensetag.core.parallel import Workers, core_count, start_workers
from sensetag.core.progress import Progress, silent
from sensetag.wordspace.index import Index, SpaceVocabulary, consecutive_runs, offsets_of
from sensetag.wordspace.space import MAX_WORDS, MIN_COUNT, Space

logger = logging.getLogger(__name__)

PAIRS_AT_ONCE = 4_000_000
BAND_CELLS = 2_000_000

# Both as Levy, Goldberg and Dagan (2015) advise: P(context) follows count^0.75, which keeps rare
# contexts from having the highest PMI, and a vector is U * S^0.5.
_CONTEXT_POWER = 0.75
_SINGULAR_VALUE_POWER = 0.5
_COLUMNS_AT_ONCE = 32
_OVERSAMPLING = 16
_POWER_ITERATIONS = 3

# The memory of Python and its libraries; of a process that counts; and of a thread of the SVD.
_BASE_BYTES = 150e6
_PROCESS_BYTES = 300e6
_THREAD_BYTES = 80e6
# A cell takes 8 bytes. Adding two matrices needs room for both and for their sum, and the
# allocator does not give all of it back.
_BYTES_PER_HELD_CELL = 24
_AMOUNT = re.compile(r"(\d+\.?\d*|\.\d+) ?(?:([kmgt])(i?)b?)?")


def build_window_space(
    index: Index,
    *,
    dimensions: int = 400,
    window: int = 5,
    min_count: int = MIN_COUNT,
    max_words: int = MAX_WORDS,
    seed: int = 0,
    memory: str = "4GB",
    work_folder: str | Path | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Space:
    """Build a space in which two words are alike if the same words are near them.

    Args:
        index: The text.
        dimensions: The length of a vector.
        window: How many words of the vocabulary on each side, within the page, are a context.
        min_count: Rarer words are left out.
        max_words: So many of the commonest words are kept.
        seed: The seed of the SVD's random start.
        memory: The most that all local processes take together, such as `800MB`.
        work_folder: Where the counts lie meanwhile. By default, the system's temporary folder.
        jobs: The most local cores to use. None is all.
        scheduler: The address of a Dask cluster to count on. The SVD is always local.
        progress: Called with the stage, the amount done and the total.
    """
    allowed_bytes = _parse_memory(memory)
    vocabulary = index.vocabulary(min_count, max_words)
    if dimensions > len(vocabulary.words):
        dimensions = len(vocabulary.words)
        logger.info("With so few words, the space has %d dimensions", dimensions)
    budget = _divide_memory(allowed_bytes, index, len(vocabulary.words), dimensions)
    jobs = jobs or core_count()
    with tempfile.TemporaryDirectory(prefix="sensetag-", dir=work_folder) as folder:
        with start_workers(min(jobs, budget.processes), scheduler) as workers:
            # A cluster's results pass through this process, so the budget bounds them too.
            workers = replace(workers, count=min(workers.count, budget.processes))
            counts = count_pairs(
                index, vocabulary, window, Path(folder), budget.held_cells, workers, progress
            )
        if not counts.row_totals.any():
            raise SensetagError(f"no page of {index.folder} has two words: index longer texts")
        threads = min(jobs, budget.threads)
        vectors, singular_values = truncated_svd(
            counts.positive_pmi, counts.bands, dimensions, seed, threads, progress
        )
    vectors *= singular_values**_SINGULAR_VALUE_POWER
    provenance = {
        "context": "window",
        "weighting": "ppmi",
        "window": window,
        "seed": seed,
        "min_count": min_count,
        "index": index.hash,
    }
    return Space(vocabulary.words, vectors, vocabulary.counts, provenance)


class _MemoryBudget(NamedTuple):
    """Upper bounds on the counting processes, the matrix cells in memory and the SVD's threads."""

    processes: int
    held_cells: int
    threads: int


def _parse_memory(memory: str) -> float:
    """Return an amount such as `4GB` or `800MiB` in bytes."""
    found = _AMOUNT.fullmatch(str(memory).strip().lower())
    if found:
        number, prefix, is_binary = found.groups()
        # A bare number is gigabytes, as long as it could not be meant as anything else.
        if prefix or float(number) < 256:
            power = "kmgt".index(prefix or "g") + 1
            return float(number) * math.pow(1024 if is_binary else 1000, power)
    raise SensetagError(Option("memory"), f" is an amount such as 4GB or 800MB, not {memory!r}")


def _divide_memory(allowed: float, index: Index, words: int, dimensions: int) -> _MemoryBudget:
    # The index has tables with a row for each of its words and pages.
    fixed = _BASE_BYTES + 16 * (index.totals["words"] + index.totals["pages"])
    # The SVD holds the words themselves, and two float32 arrays of vectors at a time.
    dense = words * (200 + 2 * 4 * (dimensions + _OVERSAMPLING))
    needed = fixed + max(dense + _THREAD_BYTES, _PROCESS_BYTES)
    if allowed < needed:
        raise SensetagError(
            f"{words:,} words in {dimensions:,} dimensions need ",
            Option("memory", f"{math.ceil(needed / 1e8) / 10}GB"),
            ": allow that, or lower ",
            Option("max_words"),
            " or ",
            Option("dimensions"),
        )
    free = allowed - fixed
    # Half is for workers and half for sums, so that no sum depends on the number of jobs.
    return _MemoryBudget(
        processes=max(int(free / 2 / _PROCESS_BYTES), 1),
        held_cells=int(free / 2 / _BYTES_PER_HELD_CELL),
        threads=int((free - dense) / _THREAD_BYTES),
    )


class Cooccurrences:
    """How often each two words are near each other: a symmetric matrix, shape (words, words).

    Each band of rows is a file, which holds sparse addends one after another.
    """

    def __init__(self, folder: Path, vocabulary: SpaceVocabulary, window: int) -> None:
        self.size = len(vocabulary.words)
        self.row_totals = np.zeros(self.size)
        # However long the text, a word has no more neighbours than there are words.
        most_cells = np.minimum(2 * window * vocabulary.counts, self.size)
        self.bands = list(consecutive_runs(offsets_of(most_cells), BAND_CELLS))
        self._folder = folder
        self._merged_bytes = {band.start: 0 for band in self.bands}

    def add(self, counts: sparse.csr_array) -> None:
        """Add counts of shape (words, words) to the files."""
        for band in self.bands:
            addend = counts[band]
            self.row_totals[band] += addend @ np.ones(self.size)
            file_bytes = self._write(band, addend, "ab")
            # Merging whenever the file has doubled keeps both disk and time linear.
            if file_bytes > 2 * self._merged_bytes[band.start]:
                self.merge(band)

    def merge(self, band: slice) -> None:
        """Replace the addends in a band's file with their sum."""
        self._merged_bytes[band.start] = self._write(band, self.read(band), "wb")

    def read(self, band: slice) -> sparse.csr_array:
        """Return a band's counts, shape (rows of the band, words)."""
        rows = band.stop - band.start
        total = None
        with (self._folder / str(band.start)).open("rb") as stream:
            while stream.peek(1):
                row_starts = np.frombuffer(stream.read(4 * (rows + 1)), np.int32)
                cells = int(row_starts[-1])
                columns = np.frombuffer(stream.read(4 * cells), np.int32)
                counts = np.frombuffer(stream.read(4 * cells), np.float32)
                addend = sparse.csr_array((counts, columns, row_starts), shape=(rows, self.size))
                total = addend if total is None else total + addend
        return total

    def _write(self, band: slice, addend: sparse.csr_array, mode: str) -> int:
        """Write an addend to a band's file, and return the size of the file."""
        with (self._folder / str(band.start)).open(mode) as stream:
            stream.write(addend.indptr.astype(np.int32).data)
            stream.write(addend.indices.astype(np.int32).data)
            stream.write(addend.data.data)
            return stream.tell()

    def positive_pmi(self, band: slice, transposed: bool) -> sparse.csr_array:
        """Return a band of max(0, log(P(context | word) / P(context))).

        Its rows are words, or contexts if `transposed`.
        """
        word_totals = self.row_totals.astype(np.float32)
        smoothed = self.row_totals**_CONTEXT_POWER
        context_probabilities = (smoothed / smoothed.sum()).astype(np.float32)
        row_divisors = context_probabilities if transposed else word_totals
        column_divisors = word_totals if transposed else context_probabilities
        cells = self.read(band).copy()
        cells.data /= np.repeat(row_divisors[band], np.diff(cells.indptr))
        cells.data /= column_divisors[cells.indices]
        np.maximum(cells.data, 1, out=cells.data)
        np.log(cells.data, out=cells.data)
        cells.eliminate_zeros()
        return cells


class _TokenBatch(NamedTuple):
    """Tokens, each with its vocabulary row and its page. Only the first `length` start a pair."""

    rows: NDArray[np.int32]
    pages: NDArray[np.int32]
    length: int
    tokens_done: int


def count_pairs(
    index: Index,
    vocabulary: SpaceVocabulary,
    window: int,
    folder: Path,
    held_cells: int,
    workers: Workers,
    progress: Progress,
) -> Cooccurrences:
    """Count the pairs of nearby words, with about `held_cells` counts in memory at most."""
    matrix = Cooccurrences(folder, vocabulary, window)
    # Upper triangles that are not yet on the disk, each over twice as large as the next.
    held: list[sparse.csr_array] = []

    def move_to_disk() -> None:
        while len(held) > 1:
            held.append(held.pop() + held.pop())
        if held:
            upper = held.pop()
            matrix.add(upper)
            matrix.add(upper.T.tocsr())

    count_batch = partial(_count_batch, window, matrix.size)
    for done, counts in workers.map(count_batch, _token_batches(index, vocabulary, window)):
        held.append(counts)
        # Adding costs as much as the sum is large, so new counts wait until they are worth it.
        while len(held) > 1 and held[-2].nnz <= 2 * held[-1].nnz:
            held.append(held.pop() + held.pop())
        if sum(upper.nnz for upper in held) + PAIRS_AT_ONCE > held_cells:
            move_to_disk()
        progress("Counting pairs", done, index.totals["tokens"])
    move_to_disk()
    for band in matrix.bands:
        matrix.merge(band)
    return matrix


def _token_batches(index: Index, vocabulary: SpaceVocabulary, window: int) -> Iterator[_TokenBatch]:
    length = max(PAIRS_AT_ONCE // window, 1)
    for run in consecutive_runs(index.page_starts, length):
        page_lengths = np.diff(index.page_starts[run.start : run.stop + 1])
        pages = np.repeat(np.arange(len(page_lengths), dtype=np.int32), page_lengths)
        rows = vocabulary.rows[index.tokens(run.start, run.stop)]
        pages = pages[rows >= 0]
        rows = rows[rows >= 0]
        # A long page takes several batches, which overlap by one window.
        for start in range(0, len(rows), length):
            part = slice(start, start + length + window)
            yield _TokenBatch(rows[part], pages[part], length, int(index.page_starts[run.stop]))


def _count_batch(window: int, words: int, batch: _TokenBatch) -> tuple[int, sparse.csr_array]:
    """Return the tokens done, and the batch's counts as an upper triangle, shape (words, words)."""
    # Sorting is the quickest way to count. A pair's key has the row in its high 32 bits, and the
    # column in its low ones.
    keys = np.empty(min(batch.length, len(batch.rows)) * window, np.int64)
    pairs = 0
    for distance in range(1, window + 1):
        is_same_page = (batch.pages[:-distance] == batch.pages[distance:])[: batch.length]
        left = batch.rows[:-distance][: batch.length][is_same_page]
        right = batch.rows[distance:][: batch.length][is_same_page]
        rows = np.minimum(left, right).astype(np.int64)
        keys[pairs : pairs + len(rows)] = rows << 32 | np.maximum(left, right)
        pairs += len(rows)
    keys = keys[:pairs]
    keys.sort()
    is_boundary = np.ones(pairs + 1, bool)
    is_boundary[1:-1] = keys[1:] != keys[:-1]
    counts = np.diff(np.flatnonzero(is_boundary).astype(np.int32)).astype(np.float32)
    keys = keys[is_boundary[:-1]]
    row_starts = np.searchsorted(keys, np.arange(words + 1) << 32).astype(np.int32)
    columns = keys.astype(np.int32)
    return batch.tokens_done, sparse.csr_array((counts, columns, row_starts), shape=(words, words))


def truncated_svd(
    read_band: Callable[[slice, bool], sparse.csr_array],
    bands: Sequence[slice],
    dimensions: int,
    seed: int,
    threads: int,
    progress: Progress = silent,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return U, shape (size, dimensions), and S, shape (dimensions,), of a square matrix.

    The method is that of scikit-learn's `randomized_svd`, for a matrix that is not in memory:
    `read_band(band, transposed)` gives some rows of the matrix or of its transpose.
    """
    size = bands[-1].stop
    width = min(dimensions + _OVERSAMPLING, size)
    # Nearly all the time goes on sparse products. Taken a few columns at a time, they stay in the
    # processor's cache and run almost twice as fast.
    column_groups = [
        slice(start, start + _COLUMNS_AT_ONCE) for start in range(0, width, _COLUMNS_AT_ONCE)
    ]
    products = 2 * _POWER_ITERATIONS + 1

    def multiply_in_place(basis: NDArray[np.float32], transposed: bool, bands_done: int) -> None:
        factors = [basis[:, columns].copy() for columns in column_groups]

        def fill(band: slice) -> None:
            rows = read_band(band, transposed)
            for columns, factor in zip(column_groups, factors, strict=True):
                basis[band, columns] = rows @ factor

        with ThreadPoolExecutor(threads) as pool:
            for done, _ in enumerate(pool.map(fill, bands), bands_done + 1):
                progress("Reducing by SVD", done, products * len(bands))

    # In Fortran's order, QR needs no copy.
    basis = np.asfortranarray(np.random.default_rng(seed).standard_normal((size, width), "f4"))
    for step in range(products):
        transposed = step % 2 == 1
        multiply_in_place(basis, transposed, step * len(bands))
        if transposed or step == products - 1:
            basis, triangle = linalg.qr(
                basis, overwrite_a=True, mode="economic", check_finite=False
            )
    rotation, singular_values, _ = linalg.svd(triangle)
    return basis @ rotation[:, :dimensions], singular_values[:dimensions]
