"""The window space: positive PMI between nearby words, reduced by LSA."""

import logging
import math
import re
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from sensetag.core.errors import SensetagError
from sensetag.core.parallel import core_count, start_workers
from sensetag.core.progress import Progress, silent
from sensetag.wordspace.cooccurrence import BYTES_PER_HELD_CELL, Cooccurrences, count_pairs
from sensetag.wordspace.index import Index
from sensetag.wordspace.space import MAX_WORDS, MIN_COUNT, Space

logger = logging.getLogger(__name__)

# Both as Levy, Goldberg and Dagan (2015) advise: P(context) follows count^0.75, which keeps rare
# contexts from having the highest PMI, and a vector is U * S^0.5.
_CONTEXT_POWER = 0.75
_SINGULAR_VALUE_POWER = 0.5
_COLUMNS_AT_ONCE = 32
_SPARE_DIMENSIONS = 16
_POWER_ITERATIONS = 3

# What Python and its libraries take; a process that counts, with its results; a thread of the SVD.
_BASE_BYTES, _PROCESS_BYTES, _THREAD_BYTES = 150e6, 300e6, 80e6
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
        seed: Of the SVD's random start.
        memory: The most that all local processes take together, such as `800MB`.
        work_folder: Where the counts lie meanwhile. By default, the system's temporary folder.
        jobs: The most local cores to use. None is all.
        scheduler: The address of a Dask cluster to count on. The SVD is always local.
        progress: Called with the stage, the amount done and the total.
    """
    # The index has tables with a row for each of its words and pages.
    fixed = _BASE_BYTES + 16 * (index.totals["words"] + index.totals["pages"])
    free = _in_bytes(memory) - fixed
    vocabulary = index.vocabulary(min_count, max_words)
    if dimensions > len(vocabulary.words):
        dimensions = len(vocabulary.words)
        logger.info("With so few words, the space has %d dimensions", dimensions)
    # The words themselves, and two arrays of vectors at a time.
    dense = len(vocabulary.words) * (200 + 2 * 4 * (dimensions + _SPARE_DIMENSIONS))
    if free < (least := max(dense + _THREAD_BYTES, _PROCESS_BYTES)):
        raise SensetagError(
            f"{len(vocabulary.words):,} words in {dimensions:,} dimensions need "
            f"`--memory {math.ceil((fixed + least) / 1e8) / 10}GB`: allow that, or lower "
            "--max-words or --dimensions"
        )
    jobs = jobs or core_count()
    # Half of the memory is for workers and half for sums, so that no sum depends on `jobs`.
    processes = max(int(free / 2 / _PROCESS_BYTES), 1)
    held_cells = int(free / 2 / BYTES_PER_HELD_CELL)
    threads = min(jobs, int((free - dense) / _THREAD_BYTES))
    with tempfile.TemporaryDirectory(prefix="sensetag-", dir=work_folder) as folder:
        with start_workers(min(jobs, processes), scheduler) as workers:
            workers = replace(workers, count=min(workers.count, processes))
            counts = count_pairs(
                index, vocabulary, window, Path(folder), held_cells, workers, progress
            )
        if not counts.totals.any():
            raise SensetagError(f"no page of {index.folder} has two words: index longer texts")
        weights = partial(_positive_pmi, counts)
        vectors, values = truncated_svd(weights, counts.bands, dimensions, seed, threads, progress)
    vectors *= values**_SINGULAR_VALUE_POWER
    provenance = {"context": "window", "weighting": "ppmi", "window": window, "seed": seed}
    provenance |= {"min_count": min_count, "index": index.hash}
    return Space(vocabulary.words, vectors, vocabulary.counts, provenance)


def _in_bytes(memory: str) -> float:
    found = _AMOUNT.fullmatch(str(memory).strip().lower())
    # A bare number is gigabytes, as long as it could not be meant as anything else.
    if not found or (not found[2] and float(found[1]) >= 256):
        raise SensetagError(f"--memory is an amount such as 4GB or 800MB, not {memory!r}")
    power = "kmgt".index(found[2] or "g") + 1
    return float(found[1]) * math.pow(1024 if found[3] else 1000, power)


def _positive_pmi(counts: Cooccurrences, band: slice, transposed: bool) -> sparse.csr_array:
    """A band of max(0, log(P(context | word) / P(context))), with words as rows or as columns."""
    cells, smoothed = counts.read(band).copy(), counts.totals**_CONTEXT_POWER
    totals, shares = (
        counts.totals.astype(np.float32),
        (smoothed / smoothed.sum()).astype(np.float32),
    )
    by_row, by_column = (shares, totals) if transposed else (totals, shares)
    cells.data /= np.repeat(by_row[band], np.diff(cells.indptr))
    cells.data /= by_column[cells.indices]
    np.log(np.maximum(cells.data, 1, out=cells.data), out=cells.data)
    cells.eliminate_zeros()
    return cells


def truncated_svd(
    read: Callable[[slice, bool], sparse.csr_array],
    bands: Sequence[slice],
    dimensions: int,
    seed: int,
    threads: int,
    progress: Progress = silent,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """U and S of a square matrix, by the randomised method of scikit-learn's `randomized_svd`.

    `read(band, transposed)` gives some rows of the matrix or of its transpose. Nearly all the time
    goes on sparse products. Taken a few columns at a time, as here, they stay in the processor's
    cache and run almost twice as fast.
    """
    size = bands[-1].stop
    width = min(dimensions + _SPARE_DIMENSIONS, size)
    columns = [slice(at, at + _COLUMNS_AT_ONCE) for at in range(0, width, _COLUMNS_AT_ONCE)]
    products = 2 * _POWER_ITERATIONS + 1

    def multiply(basis: NDArray[np.float32], step: int) -> None:
        blocks = [basis[:, part].copy() for part in columns]

        def fill(band: slice) -> None:
            rows = read(band, step % 2 == 1)
            for part, block in zip(columns, blocks, strict=True):
                basis[band, part] = rows @ block

        with ThreadPoolExecutor(threads) as pool:
            for done, _ in enumerate(pool.map(fill, bands), step * len(bands) + 1):
                progress("Reducing by SVD", done, products * len(bands))

    # In Fortran's order, QR needs no copy.
    basis = np.asfortranarray(np.random.default_rng(seed).standard_normal((size, width), "f4"))
    for step in range(products):
        multiply(basis, step)
        if step % 2 or step == products - 1:
            basis, triangle = linalg.qr(
                basis, overwrite_a=True, mode="economic", check_finite=False
            )
    rotation, singular_values, _ = linalg.svd(triangle)
    return basis @ rotation[:, :dimensions], singular_values[:dimensions]
