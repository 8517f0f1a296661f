"""Adds up the vectors of any word space, for texts and for WordNet's glosses."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.similarity.bags import Array, bags, columns_in_use, groups, lengths, normalise, shares
from sensetag.similarity.inventory import Inventory
from sensetag.wordspace.space import Space
from sensetag.wordspace.tokens import split_words

# The commonest words, whose mean is the direction that all words share.
_CENTRE_WORDS = 10_000
_SHORTEST_PART, _LONGEST_PART = 4, 15
_NOT_IN_SPACE, _NOT_LOOKED_UP = -1, -2


def content_words(text: str) -> list[str]:
    return [word for word in split_words(text) if word not in STOP_WORDS]


class WordVectors:
    """A bag is a row of weights over the space's words."""

    def __init__(self, space: Space, inventory: Inventory) -> None:
        self.space, self._inventory, self._wordnet = space, inventory, inventory.wordnet
        self.row = lru_cache(1 << 18)(self._row)
        self._rows_of_gloss_words = np.full(len(self._wordnet.gloss_words), _NOT_LOOKED_UP)

    def _row(self, word: str) -> int | None:
        """The row of a word, or else of its lemma."""
        if word in self.space.rows:
            return self.space.rows[word]
        lemmas = (lemma for pos in "nva" for lemma in self._inventory.lemmas(word, pos))
        return next((self.space.rows[lemma] for lemma in lemmas if lemma in self.space.rows), None)

    def parts(self, word: str) -> list[str]:
        """The word, if it is known. Else its longest known start and end: `chow` and `time`."""
        if self.row(word) is not None or self._inventory.senses(word):
            return [word]
        sizes = range(min(len(word) - 1, _LONGEST_PART), _SHORTEST_PART - 1, -1)
        ends = ([word[:size] for size in sizes], [word[-size:] for size in sizes])
        known = ([part for part in parts if self._is_word(part)] for parts in ends)
        return [parts[0] for parts in known if parts]

    def _is_word(self, word: str) -> bool:
        in_space = word not in STOP_WORDS and self.row(word) is not None
        return in_space and bool(self._inventory.senses(word))

    def bags(self, texts: Sequence[Sequence[str]]) -> sparse.csr_array:
        rows = [[row for row in map(self.row, words) if row is not None] for words in texts]
        return bags(rows, len(self.space.words))

    def add(self, weights: sparse.csr_array) -> Array:
        """The sum of each bag's unit vectors, as in the paper."""
        # In double precision, the product would copy the whole space.
        data = (weights.data / self._lengths[weights.indices]).astype(np.float32)
        scaled = sparse.csr_array((data, weights.indices, weights.indptr), weights.shape)
        return np.asarray(scaled @ self.space.vectors)

    @cached_property
    def _lengths(self) -> Array:
        return lengths(self.space.vectors).clip(1e-12)

    def add_distinctive(self, weights: sparse.csr_array) -> Array:
        """The same with rarer words counting for more, and without what all words share."""
        weights = weights.copy()
        weights.data *= self.rarity(weights.indices)
        return np.asarray(self.add(weights) - weights.sum(axis=1)[:, None] * self._centre)

    def rarity(self, rows: Array) -> Array:
        """Stands for IDF: by Zipf's law, the log of a word's rank is its information."""
        return np.asarray(np.log1p((rows + 1) / 20), np.float32)

    @cached_property
    def _centre(self) -> Array:
        return np.asarray(normalise(self.space.vectors[:_CENTRE_WORDS]).mean(axis=0))

    def extended_glosses(self, synsets: sparse.csr_array) -> sparse.csr_array:
        """Over WordNet's gloss words: h / (1 + d), for synsets and those at distance d = 1."""
        return (synsets + synsets @ self._wordnet.related / 2) @ self._wordnet.glosses

    def gloss_bags(self, weights: sparse.csr_array) -> sparse.csr_array:
        """Weights over WordNet's gloss words, as bags of this space."""
        rows, used = self._rows_of_gloss_words, columns_in_use(weights)
        for column in used[rows[used] == _NOT_LOOKED_UP].tolist():
            row = self.row(self._wordnet.gloss_words[column])
            rows[column] = _NOT_IN_SPACE if row is None else row
        known = rows >= 0
        entries = np.ones(known.sum(), np.float32), rows[known], np.cumsum(np.r_[0, known])
        return weights @ sparse.csr_array(entries, (len(rows), len(self.space.words)))

    def of_synsets(self, synsets: sparse.csr_array) -> Array:
        """A unit vector for each row of weighted synsets, from their glosses."""
        return normalise(self.add_distinctive(self.gloss_bags(self.gloss_terms(synsets))))

    def gloss_terms(self, synsets: sparse.csr_array) -> sparse.csr_array:
        """IDF-weighted gloss words. All of a synset's neighbours count as much as it does."""
        return (synsets + synsets @ self._neighbours) @ self._idf_glosses

    @cached_property
    def _neighbours(self) -> sparse.csr_array:
        return shares(self._wordnet.related)

    @cached_property
    def _idf_glosses(self) -> sparse.csr_array:
        glosses = self._wordnet.glosses.copy()
        idf = np.log(len(self._wordnet) / np.bincount(glosses.indices), dtype=np.float32)
        glosses.data = idf[glosses.indices]
        return normalise(glosses)


def weigh_by_inverse_gloss_frequency(
    glosses: sparse.csr_array, sizes: Sequence[int]
) -> sparse.csr_array:
    """Times IGF = 1 + log2(senses / glosses with the word), within each run of `sizes` senses."""
    senses_of_words = groups(sizes)
    frequency = senses_of_words @ glosses.sign()
    frequency.data = 1 + np.log2(np.repeat(sizes, np.diff(frequency.indptr)) / frequency.data)
    return (senses_of_words.T.tocsr() @ frequency * glosses).astype(np.float32)
