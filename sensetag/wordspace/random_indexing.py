"""Random Indexing: a word's vector is the weighted sum of the random vectors of its contexts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sensetag.core.errors import Option, SensetagError
from sensetag.core.parallel import start_workers
from sensetag.core.progress import Progress, silent
from sensetag.wordspace.index import Index, SpaceVocabulary, consecutive_runs, offsets_of
from sensetag.wordspace.space import MAX_WORDS, MIN_COUNT, Space

ContextKind = Literal["pages", "categories"]
Weighting = Literal["tf", "ppmi", "log-ppmi"]

# As in Table 1 of the EVALITA paper.
DIMENSIONS = {"pages": 4000, "categories": 1000}
BATCH_TOKENS = 1_000_000


class _ContextBatch(NamedTuple):
    """Consecutive pages or categories.

    Attributes:
        first: The number of the first context.
        rows: The vocabulary row of each token, or -1, for all contexts end to end.
        lengths: How many of `rows` each context has.
        repeats: How often each of `rows` occurs, for a category too long to send token by token.
    """

    first: int
    rows: NDArray[np.int32]
    lengths: NDArray[np.int64]
    repeats: NDArray[np.int64] | None = None


def build_random_space(
    index: Index,
    context: ContextKind,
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
        weighting: The weight of a word in a context. `tf` is the EVALITA paper's.
        min_count: Rarer words are left out.
        max_words: So many of the commonest words are kept.
        seed: The seed of the random vectors.
        jobs: The number of local processes. None is one for each core.
        scheduler: The address of a Dask cluster to use in their place.
        progress: Called with the stage, the amount done and the total.
    """
    dimensions = dimensions or DIMENSIONS[context]
    if seeds > dimensions:
        problem = f"{seeds} seeds do not fit in {dimensions} dimensions: lower "
        raise SensetagError(problem, Option("seeds"))
    if not index.totals[context]:
        raise SensetagError(
            f"{index.folder} has no categories: index a MediaWiki dump or a table with "
            'a column "categories", or use ',
            Option("context", "pages"),
        )
    vocabulary = index.vocabulary(min_count, max_words)
    word_probabilities = vocabulary.counts / vocabulary.counts.sum()
    projection = _Projection(word_probabilities, weighting, dimensions, seeds, seed)
    read_batches = _page_batches if context == "pages" else _category_batches
    vectors = np.zeros((len(vocabulary.words), dimensions), np.float32)
    with start_workers(jobs, scheduler) as workers:
        # Results come in order, so the sums round the same way for any number of workers.
        for done, addend in workers.map(projection.project, read_batches(index, vocabulary)):
            _add_in_place(vectors, addend)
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
    """Return ternary rows, shape (count, dimensions), each with `seeds` of +1 and -1 by turns."""
    columns = [generator.choice(dimensions, seeds, replace=False) for _ in range(count)]
    signs = np.resize(np.array([1, -1], np.float32), seeds)
    row_starts = np.arange(count + 1, dtype=np.int32) * seeds
    return sparse.csr_array(
        (np.tile(signs, count), np.concatenate(columns, dtype=np.int32), row_starts),
        shape=(count, dimensions),
    )


@dataclass(frozen=True)
class _Projection:
    """What a worker needs to project contexts. `word_probabilities` has shape (words,)."""

    word_probabilities: NDArray[np.float64]
    weighting: Weighting
    dimensions: int
    seeds: int
    seed: int

    def project(self, batch: _ContextBatch) -> tuple[int, sparse.csr_array]:
        """Return the number of contexts done, and the batch's addend, shape (words, dimensions)."""
        count = len(batch.lengths)
        generator = np.random.default_rng([self.seed, batch.first])
        context_vectors = random_vectors(count, self.dimensions, self.seeds, generator)
        return batch.first + count, self._weights(batch) @ context_vectors

    def _weights(self, batch: _ContextBatch) -> sparse.csr_array:
        """Return the weight of each word in each context, shape (words, contexts)."""
        shape = (len(self.word_probabilities), len(batch.lengths))
        is_known = batch.rows >= 0
        rows = batch.rows[is_known]
        columns = np.repeat(np.arange(shape[1], dtype=np.int32), batch.lengths)[is_known]
        repeats = np.ones(len(rows)) if batch.repeats is None else batch.repeats.astype(float)
        # The entries of one cell add up to the word's frequency in the context.
        weights = sparse.csr_array((repeats, (rows, columns)), shape)
        if self.weighting != "tf":
            # PPMI = max(0, log(P(word | context) / P(word)))
            frequencies = weights.data
            probabilities = np.repeat(self.word_probabilities, np.diff(weights.indptr))
            context_lengths = weights.sum(axis=0)[weights.indices]
            ppmi = np.log(np.maximum(frequencies / (probabilities * context_lengths), 1))
            weights.data = ppmi if self.weighting == "ppmi" else (1 + np.log(frequencies)) * ppmi
            weights.eliminate_zeros()
        return weights.astype(np.float32)


def _add_in_place(vectors: NDArray[np.float32], addend: sparse.csr_array) -> None:
    """Do `vectors += addend` without a dense copy of the addend."""
    row_starts = np.arange(len(vectors)) * vectors.shape[1]
    cells = np.repeat(row_starts, np.diff(addend.indptr)) + addend.indices
    np.add.at(vectors.reshape(-1), cells, addend.data)


def _page_batches(index: Index, vocabulary: SpaceVocabulary) -> Iterator[_ContextBatch]:
    page_lengths = np.diff(index.page_starts)
    for run in consecutive_runs(index.page_starts, BATCH_TOKENS):
        rows = vocabulary.rows[index.tokens(run.start, run.stop)]
        yield _ContextBatch(run.start, rows, page_lengths[run])


def _category_batches(index: Index, vocabulary: SpaceVocabulary) -> Iterator[_ContextBatch]:
    members = index.category_pages()
    page_lengths = np.diff(index.page_starts)
    category_lengths = np.array([page_lengths[pages].sum() for pages in members])
    for run in consecutive_runs(offsets_of(category_lengths), BATCH_TOKENS):
        pages = np.concatenate(members[run])
        if category_lengths[run.start] <= BATCH_TOKENS:
            rows = vocabulary.rows[index.gather_tokens(pages)]
            yield _ContextBatch(run.start, rows, category_lengths[run])
            continue
        # One long category, which is counted part by part.
        repeats = np.zeros(len(vocabulary.words), np.int64)
        for part in consecutive_runs(offsets_of(page_lengths[pages]), BATCH_TOKENS):
            rows = vocabulary.rows[index.gather_tokens(pages[part])]
            repeats += np.bincount(rows[rows >= 0], minlength=len(repeats))
        rows = np.flatnonzero(repeats).astype(np.int32)
        yield _ContextBatch(run.start, rows, np.array([len(rows)]), repeats[rows])
