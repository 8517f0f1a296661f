"""The window space: positive PMI between nearby words, reduced by LSA."""

import logging
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from sensetag.errors import SensetagError
from sensetag.progress import Progress, silent
from sensetag.wordspace.index import Index, Vocabulary
from sensetag.wordspace.space import MAX_WORDS, MIN_COUNT, Space

logger = logging.getLogger(__name__)

# Both as Levy, Goldberg and Dagan (2015) advise: P(context) follows count^0.75, which keeps rare
# contexts from having the highest PMI, and a vector is U * S^0.5.
_CONTEXT_POWER = 0.75
_SINGULAR_VALUE_POWER = 0.5
_PAIRS_AT_ONCE = 20_000_000
_COLUMNS_AT_ONCE = 32
_SPARE_DIMENSIONS = 16
_POWER_ITERATIONS = 3


def build_window_space(
    index: Index,
    *,
    dimensions: int = 400,
    window: int = 5,
    min_count: int = MIN_COUNT,
    max_words: int = MAX_WORDS,
    seed: int = 0,
    jobs: int = 1,
    progress: Progress = silent,
) -> Space:
    """A word's contexts are the `window` words of the vocabulary on each side, within its page."""
    vocabulary = index.vocabulary(min_count, max_words)
    weights = count_pairs(index, vocabulary, window, progress)
    if not weights.nnz:
        raise SensetagError(f"no page of {index.folder} has two words: index longer texts")
    _weigh_by_positive_pmi(weights)
    if dimensions > len(vocabulary.words):
        dimensions = len(vocabulary.words)
        logger.info("With so few words, the space has %d dimensions", dimensions)
    left, singular_values = truncated_svd(weights, dimensions, seed, jobs, progress)
    vectors = np.ascontiguousarray(left * singular_values**_SINGULAR_VALUE_POWER, np.float32)
    provenance = {"context": "window", "weighting": "ppmi", "window": window, "seed": seed}
    provenance |= {"min_count": min_count, "index": index.hash}
    return Space(vocabulary.words, vectors, vocabulary.counts, provenance)


def count_pairs(
    index: Index, vocabulary: Vocabulary, window: int, progress: Progress = silent
) -> sparse.csr_array:
    """How often each two words are within `window` of each other, as a symmetric matrix."""
    size = len(vocabulary.words)
    upper = sparse.csr_array((size, size), dtype=np.float32)
    # Adding costs as much as the sum is large, so new counts wait until they are worth it.
    waiting = upper.copy()
    for first, stop in index.page_runs(max(_PAIRS_AT_ONCE // window, 1)):
        rows = vocabulary.rows[index.tokens(first, stop)]
        lengths = np.diff(index.page_starts[first : stop + 1])
        pages = np.repeat(np.arange(stop - first, dtype=np.int32), lengths)
        waiting += _count_in_run(rows[rows >= 0], pages[rows >= 0], window, size)
        if waiting.nnz > upper.nnz / 4 or stop == index.totals["pages"]:
            upper, waiting = upper + waiting, sparse.csr_array((size, size), dtype=np.float32)
        progress("Counting pairs", int(index.page_starts[stop]), index.totals["tokens"])
    return upper + upper.T


def _count_in_run(
    rows: NDArray[np.int32], pages: NDArray[np.int32], window: int, size: int
) -> sparse.csr_array:
    """Counts with the commoner word as the row. Sorting one number a pair is the quickest way."""
    keys = []
    for distance in range(1, window + 1):
        same_page = pages[:-distance] == pages[distance:]
        left, right = rows[:-distance][same_page], rows[distance:][same_page]
        keys.append(np.minimum(left, right).astype(np.int64) << 32 | np.maximum(left, right))
    pairs, counts = np.unique(np.concatenate(keys), return_counts=True)
    starts = np.searchsorted(pairs, np.arange(size + 1) << 32).astype(np.int32)
    columns = (pairs & 0xFFFFFFFF).astype(np.int32)
    return sparse.csr_array((counts.astype(np.float32), columns, starts), shape=(size, size))


def _weigh_by_positive_pmi(counts: sparse.csr_array) -> None:
    """In place: max(0, log(P(context | word) / P(context)))."""
    totals = counts @ np.ones(counts.shape[1])
    smoothed = totals**_CONTEXT_POWER
    counts.data /= np.repeat(totals.astype(np.float32), np.diff(counts.indptr))
    counts.data /= (smoothed / smoothed.sum()).astype(np.float32)[counts.indices]
    np.log(np.maximum(counts.data, 1, out=counts.data), out=counts.data)
    counts.eliminate_zeros()


def truncated_svd(
    matrix: sparse.csr_array, dimensions: int, seed: int, jobs: int, progress: Progress = silent
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """U and S, by the randomised method of scikit-learn's `randomized_svd`.

    Nearly all its time goes on sparse products. Taken a few columns at a time, as here, they stay
    in the processor's cache, run almost twice as fast, and can share the cores.
    """

    def product(left: sparse.sparray, right: NDArray[np.float32]) -> NDArray[np.float32]:
        blocks = np.hsplit(right, range(_COLUMNS_AT_ONCE, right.shape[1], _COLUMNS_AT_ONCE))
        with ThreadPoolExecutor(jobs) as threads:
            return np.hstack(list(threads.map(left.dot, blocks)))

    shape = (matrix.shape[1], min(dimensions + _SPARE_DIMENSIONS, *matrix.shape))
    basis = np.random.default_rng(seed).standard_normal(shape, np.float32)
    for done in range(_POWER_ITERATIONS):
        progress("Reducing by SVD", done, _POWER_ITERATIONS + 1)
        image = linalg.lu(product(matrix, basis), permute_l=True)[0]
        basis = linalg.qr(product(matrix.T, image), mode="economic")[0]
    progress("Reducing by SVD", _POWER_ITERATIONS, _POWER_ITERATIONS + 1)
    left, singular_values, _ = linalg.svd(product(matrix, basis), full_matrices=False)
    return left[:, :dimensions], singular_values[:dimensions]
