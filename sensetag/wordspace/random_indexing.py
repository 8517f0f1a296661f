"""Random Indexing: a word's vector is the weighted sum of the random vectors of its contexts."""

from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sensetag.core.errors import SensetagError
from sensetag.core.parallel import start_workers
from sensetag.core.progress import Progress, silent
from sensetag.wordspace.index import Index, Vocabulary, runs
from sensetag.wordspace.space import MAX_WORDS, MIN_COUNT, Space

Context = Literal["pages", "categories"]
Weighting = Literal["tf", "ppmi", "log-ppmi"]

DIMENSIONS = {"pages": 4000, "categories": 1000}
BATCH_TOKENS = 1_000_000


class _Contexts(NamedTuple):
    """A run of pages or categories, as the rows of their tokens (-1 outside the vocabulary)."""

    first: int
    rows: NDArray[np.int32]
    lengths: NDArray[np.int64]
    # How often each of `rows` occurs, for a category that is too long to send token by token.
    repeats: NDArray[np.int64] | None = None


def build_random_space(
    index: Index,
    context: Context,
    *,
    dimensions: int | None = None,
    seeds: int = 10,
    weighting: Weighting = "log-ppmi",
    min_count: int = MIN_COUNT,
    max_words: int = MAX_WORDS,
    seed: int = 0,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Space:
    """Build the page space or the category space.

    Args:
        index: The text.
        context: What two similar words share.
        dimensions: The length of a vector: by default, 4,000 for pages and 1,000 for categories.
        seeds: The number of non-zero components of a random vector.
        weighting: Of a word in a context. `tf` is the EVALITA paper's.
        min_count: Rarer words are left out.
        max_words: So many of the commonest words are kept.
        seed: Of the random vectors.
        jobs: The number of local processes. None is one for each core.
        scheduler: The address of a Dask cluster to use in their place.
        progress: Called with the stage, the amount done and the total.
    """
    dimensions = dimensions or DIMENSIONS[context]
    if seeds > dimensions:
        raise SensetagError(f"{seeds} seeds do not fit in {dimensions} dimensions: lower --seeds")
    if not index.totals[context]:
        raise SensetagError(
            f"{index.folder} has no categories: index a MediaWiki dump or a table with "
            'a column "categories", or use --context pages'
        )
    vocabulary = index.vocabulary(min_count, max_words)
    shares = vocabulary.counts / vocabulary.counts.sum()
    work = partial(_project, shares, weighting, dimensions, seeds, seed)
    batches = (_pages if context == "pages" else _categories)(index, vocabulary)
    vectors = np.zeros((len(vocabulary.words), dimensions), np.float32)
    with start_workers(jobs, scheduler) as workers:
        # Results come in order, so the sums round the same way for any number of workers.
        for done, part in workers.map(work, batches):
            row_starts = np.arange(len(vectors)) * dimensions
            places = np.repeat(row_starts, np.diff(part.indptr)) + part.indices
            np.add.at(vectors.reshape(-1), places, part.data)
            progress(f"Adding up {context}", done, index.totals[context])
    provenance = {
        "context": context,
        "contexts": index.totals[context],
        "weighting": weighting,
        "seeds": seeds,
        "seed": seed,
        "min_count": min_count,
        "index": index.hash,
    }
    return Space(vocabulary.words, vectors, vocabulary.counts, provenance)


def random_vectors(
    count: int, dimensions: int, seeds: int, generator: np.random.Generator
) -> sparse.csr_array:
    """Sparse ternary rows: `seeds` distinct components of each are +1 and -1 by turns."""
    places = [generator.choice(dimensions, seeds, replace=False) for _ in range(count)]
    signs = np.tile(np.resize(np.array([1, -1], np.float32), seeds), count)
    starts = np.arange(count + 1, dtype=np.int32) * seeds
    columns = np.concatenate(places, dtype=np.int32)
    return sparse.csr_array((signs, columns, starts), shape=(count, dimensions))


def _pages(index: Index, vocabulary: Vocabulary) -> Iterator[_Contexts]:
    for first, stop in index.page_runs(BATCH_TOKENS):
        rows = vocabulary.rows[index.tokens(first, stop)]
        yield _Contexts(first, rows, np.diff(index.page_starts[first : stop + 1]))


def _categories(index: Index, vocabulary: Vocabulary) -> Iterator[_Contexts]:
    members, page_lengths = index.category_pages(), np.diff(index.page_starts)
    lengths = np.array([page_lengths[pages].sum() for pages in members])
    for first, stop in runs(np.concatenate([[0], np.cumsum(lengths)]), BATCH_TOKENS):
        pages = np.concatenate(members[first:stop]).tolist()
        texts = (vocabulary.rows[index.tokens(page, page + 1)] for page in pages)
        if lengths[first] <= BATCH_TOKENS:
            yield _Contexts(first, np.concatenate(list(texts)), lengths[first:stop])
            continue
        repeats = np.zeros(len(vocabulary.words), np.int64)
        for rows in texts:
            np.add.at(repeats, rows[rows >= 0], 1)
        found = np.flatnonzero(repeats).astype(np.int32)
        yield _Contexts(first, found, np.array([len(found)]), repeats[found])


def _project(
    shares: NDArray[np.float64],
    weighting: Weighting,
    dimensions: int,
    seeds: int,
    seed: int,
    batch: _Contexts,
) -> tuple[int, sparse.csr_array]:
    """How many contexts are done after this batch, and what it adds to the words' vectors."""
    count, known = len(batch.lengths), batch.rows >= 0
    contexts = np.repeat(np.arange(count, dtype=np.int32), batch.lengths)[known]
    repeats = np.ones(len(contexts)) if batch.repeats is None else batch.repeats.astype(float)
    weights = sparse.csr_array((repeats, (batch.rows[known], contexts)), (len(shares), count))
    if weighting != "tf":
        # PPMI = max(0, log(P(word | context) / P(word)))
        expected = np.repeat(shares, np.diff(weights.indptr)) * weights.sum(axis=0)[weights.indices]
        ppmi = np.log(np.maximum(weights.data / expected, 1))
        weights.data = ppmi if weighting == "ppmi" else (1 + np.log(weights.data)) * ppmi
        weights.eliminate_zeros()
    generator = np.random.default_rng([seed, batch.first])
    part = weights.astype(np.float32) @ random_vectors(count, dimensions, seeds, generator)
    return batch.first + count, part
