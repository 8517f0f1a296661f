"""Arithmetic on rows of weights, and the vectors of texts and of glosses in a word space."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.similarity.inventory import Inventory
from sensetag.wordspace.space import Space, split_words

Array = NDArray[Any]
# A dense or a sparse matrix.
Matrix = TypeVar("Matrix", bound=Any)

# The mean of this many of the commonest words is the direction that all words share.
_CENTRE_WORDS = 10_000
_SHORTEST_PART = 4
_LONGEST_PART = 15
_NOT_IN_SPACE = -1
_NOT_LOOKED_UP = -2


def count_columns(rows: Sequence[Sequence[int] | Array], width: int) -> sparse.csr_array:
    """Return how often each row lists each column, shape (rows, width)."""
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter(chain.from_iterable(rows), np.int32, starts[-1])
    ones = np.ones(len(columns), np.float32)
    counts = sparse.csr_array((ones, columns, starts), (len(rows), width))
    counts.sum_duplicates()
    return counts


def count_items(rows: Iterable[Iterable[Hashable]]) -> sparse.csr_array:
    """Return how often each row holds each item, shape (rows, distinct items)."""
    numbers: dict[Hashable, int] = {}
    columns = [[numbers.setdefault(item, len(numbers)) for item in row] for row in rows]
    return count_columns(columns, max(len(numbers), 1))


def one_hot(columns: Array, width: int) -> sparse.csr_array:
    """Return a row for each of `columns` with a 1 there, shape (columns, width)."""
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, np.arange(len(columns) + 1)), (len(columns), width))


def summing_matrix(sizes: Sequence[int], weights: Array | None = None) -> sparse.csr_array:
    """Return the matrix that sums consecutive runs of rows, shape (runs, sum of their sizes)."""
    starts = np.cumsum([0, *sizes])
    total = starts[-1]
    values = np.ones(total, np.float32) if weights is None else weights.astype(np.float32)
    return sparse.csr_array((values, np.arange(total), starts), (len(sizes), total))


def columns_in_use(rows: sparse.csr_array) -> Array:
    return np.flatnonzero(np.bincount(rows.indices))


def row_norms(rows: Array | sparse.csr_array) -> Array:
    if isinstance(rows, np.ndarray):
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows)))
    # SciPy's own product sorts the columns first, which takes several times as long.
    squares = sparse.csr_array((rows.data**2, rows.indices, rows.indptr), rows.shape)
    return np.asarray(np.sqrt(squares.sum(axis=1)))


def normalise(rows: Matrix) -> Matrix:
    """Return each row at length 1. A row of zeros stays so."""
    return _divide_rows(rows, row_norms(rows))


def proportions(rows: Matrix) -> Matrix:
    """Return each row scaled to sum to 1. A row of zeros stays so."""
    return _divide_rows(rows, rows.sum(axis=1))


def _divide_rows(rows: Matrix, divisors: Array) -> Matrix:
    factors = (1 / np.maximum(divisors, 1e-12)).astype(np.float32)
    if isinstance(rows, np.ndarray):
        return cast("Matrix", rows * factors[:, None])
    data = rows.data * np.repeat(factors, np.diff(rows.indptr))
    scaled = sparse.csr_array((data, rows.indices.copy(), rows.indptr.copy()), rows.shape)
    return cast("Matrix", scaled)


def cosines(first: Matrix, second: Matrix) -> Array:
    """Return the cosine of each row with its counterpart, and 0 where either is empty."""
    return np.asarray((normalise(first) * normalise(second)).sum(axis=1))


def content_words(text: str) -> list[str]:
    return [word for word in split_words(text) if word not in STOP_WORDS]


class WordVectors:
    """Sums the vectors of a word space. A *bag* is a sparse row of weights over its words."""

    def __init__(self, space: Space, inventory: Inventory) -> None:
        self.space = space
        self.row = lru_cache(1 << 18)(self._row)
        self._inventory = inventory
        self._wordnet = inventory.wordnet
        self._rows_of_gloss_words = np.full(len(self._wordnet.gloss_words), _NOT_LOOKED_UP)

    def _row(self, word: str) -> int | None:
        """Return the space's row of a word, or else of its lemma."""
        if word in self.space.rows:
            return self.space.rows[word]
        lemmas = self._inventory.lemmas(word, "nva")
        return next((self.space.rows[lemma] for lemma in lemmas if lemma in self.space.rows), None)

    def known_parts(self, word: str) -> list[str]:
        """Return a known word itself, or else its longest known start and end: `chow`, `time`."""
        if self.row(word) is not None or self._inventory.senses(word):
            return [word]
        sizes = range(min(len(word) - 1, _LONGEST_PART), _SHORTEST_PART - 1, -1)
        starts = [word[:size] for size in sizes if self._is_content_word(word[:size])]
        ends = [word[-size:] for size in sizes if self._is_content_word(word[-size:])]
        return starts[:1] + ends[:1]

    def _is_content_word(self, word: str) -> bool:
        is_in_space = word not in STOP_WORDS and self.row(word) is not None
        return is_in_space and bool(self._inventory.senses(word))

    def bags(self, texts: Sequence[Sequence[str]]) -> sparse.csr_array:
        """Return the bag of each list of words, shape (texts, words of the space)."""
        rows = [[row for row in map(self.row, words) if row is not None] for words in texts]
        return count_columns(rows, len(self.space.words))

    def plain_sums(self, bags: sparse.csr_array) -> Array:
        """Return the sum of each bag's unit vectors, as in the paper, shape (bags, dimensions)."""
        # In double precision, the product would copy the whole space.
        data = (bags.data / self._norms[bags.indices]).astype(np.float32)
        scaled = sparse.csr_array((data, bags.indices, bags.indptr), bags.shape)
        return np.asarray(scaled @ self.space.vectors)

    def centred_sums(self, bags: sparse.csr_array) -> Array:
        """Return sums weighted by `rarity`, without the direction that all words share."""
        bags = bags.copy()
        bags.data *= self.rarity(bags.indices)
        return np.asarray(self.plain_sums(bags) - bags.sum(axis=1)[:, None] * self._centre)

    def rarity(self, rows: Array) -> Array:
        """Return a stand-in for IDF: by Zipf's law, the log of a word's rank is its information."""
        return np.asarray(np.log1p((rows + 1) / 20), np.float32)

    @cached_property
    def _norms(self) -> Array:
        return row_norms(self.space.vectors).clip(1e-12)

    @cached_property
    def _centre(self) -> Array:
        return np.asarray(normalise(self.space.vectors[:_CENTRE_WORDS]).mean(axis=0))

    def gloss_bags(self, weights: sparse.csr_array) -> sparse.csr_array:
        """Return the bags for rows of weights over WordNet's gloss words."""
        rows = self._rows_of_gloss_words
        used = columns_in_use(weights)
        for column in used[rows[used] == _NOT_LOOKED_UP].tolist():
            row = self.row(self._wordnet.gloss_words[column])
            rows[column] = _NOT_IN_SPACE if row is None else row
        is_known = rows >= 0
        ones = np.ones(is_known.sum(), np.float32)
        starts = np.concatenate([[0], np.cumsum(is_known)])
        shape = (len(rows), len(self.space.words))
        return weights @ sparse.csr_array((ones, rows[is_known], starts), shape)

    def gloss_vectors(self, synsets: sparse.csr_array) -> Array:
        """Return a unit vector for each row of weights over synsets, from their glosses."""
        return normalise(self.centred_sums(self.gloss_bags(self.gloss_terms(synsets))))

    def gloss_terms(self, synsets: sparse.csr_array) -> sparse.csr_array:
        """Return IDF-weighted gloss words for rows of weights over synsets.

        The glosses of all a synset's neighbours together count as much as its own.
        """
        return (synsets + synsets @ self._mean_of_neighbours) @ self._idf_glosses

    @cached_property
    def _mean_of_neighbours(self) -> sparse.csr_array:
        return proportions(self._wordnet.related)

    @cached_property
    def _idf_glosses(self) -> sparse.csr_array:
        glosses = self._wordnet.glosses.copy()
        idf = np.log(len(self._wordnet) / np.bincount(glosses.indices), dtype=np.float32)
        glosses.data = idf[glosses.indices]
        return normalise(glosses)
