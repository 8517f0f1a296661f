"""Scores the senses of words in context: the paper's distributional Lesk, and our own mix."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from sensetag.similarity.bags import Array, bags, groups, normalise, one_hot
from sensetag.similarity.inventory import Inventory
from sensetag.similarity.units import Passage, Unit
from sensetag.similarity.word_vectors import (
    WordVectors,
    content_words,
    weigh_by_inverse_gloss_frequency,
)

# The paper's factor between the cosine and the prior.
GLOSS_FACTOR = 0.5
# Of the clues, in the order of `Candidates.clues`. Fitted by benchmarks/wsd.py --tune.
WEIGHTS = np.array([0.46, 0.22, 0.41, 4.71, 3.33, 1.02, 2.86])
# On each side of a word: its narrowest context, and its widest.
NEXT_TOKENS, NEARBY_SENTENCES = 3, 10


class Candidates:
    """Every sense of every unit of some texts, end to end. A text is a list of passages."""

    def __init__(
        self, texts: Sequence[Sequence[Passage]], inventory: Inventory, vectors: WordVectors
    ) -> None:
        self._inventory, self._vectors, self._texts = inventory, vectors, texts
        self._passages = list(chain.from_iterable(texts))
        self.units: list[Unit] = [unit for passage in self._passages for unit in passage.units]
        self.sizes = [len(unit.senses) for unit in self.units]
        self.starts = np.cumsum([0, *self.sizes])
        self.senses = np.array([sense for unit in self.units for sense in unit.senses], np.int64)
        self.synsets = inventory.wordnet.synset_of_sense[self.senses]
        self._unit_of_sense = np.repeat(np.arange(len(self.units)), self.sizes)
        unit_counts = [len(passage.units) for passage in self._passages]
        self._passage_of_unit = np.repeat(np.arange(len(self._passages)), unit_counts)

    def best(self, scores: Array) -> list[int | None]:
        """The place of each unit's best sense. Of equals, the first in WordNet's order wins."""
        bounds = zip(self.starts.tolist(), self.sizes, strict=False)
        return [at + int(scores[at : at + size].argmax()) if size else None for at, size in bounds]

    @cached_property
    def lesk(self) -> Array:
        """The paper's score: 0.5 cos(extended gloss, sentence) + 0.5 p(sense | word)."""
        (cosine,) = self._gloss_cosines(self._vectors.add, [self._around(self._sentences)])
        return GLOSS_FACTOR * cosine + (1 - GLOSS_FACTOR) * self.prior

    @cached_property
    def probabilities(self) -> Array:
        return self.combine(WEIGHTS)

    def combine(self, weights: Array) -> Array:
        """The softmax, over each unit's senses, of the weighted clues."""
        return self._shares(np.exp(self.clues @ weights))

    @cached_property
    def clues(self) -> Array:
        """For each sense: its prior, its number, its super-sense's odds, and four gloss cosines.

        The last is with the word itself, whose vector leans towards its commonest sense.
        """
        wide = self._around(self._nearby() @ self._sentences)
        contexts = [self._next_words(), self._around(self._sentences), wide, self._targets]
        gloss_cosines = self._gloss_cosines(self._vectors.add_distinctive, contexts)
        ranks = self._inventory.wordnet.sense_numbers[self.senses].astype(float)
        columns = [np.log(self.prior), -np.log(ranks), self._tagger_odds(), *gloss_cosines]
        return np.column_stack(columns)

    def _gloss_cosines(
        self, add: Callable[[sparse.csr_array], Array], contexts: Sequence[sparse.csr_array]
    ) -> Iterator[Array]:
        """Between each sense's extended gloss and each kind of context, given for units."""
        weights, rows = self._glosses
        glosses = normalise(add(weights))
        for context in contexts:
            around = normalise(add(context))
            parts = zip(np.split(rows, self.starts[1:-1]), around, strict=False)
            yield np.concatenate([[], *(glosses[senses] @ vector for senses, vector in parts)])

    @cached_property
    def prior(self) -> Array:
        """p(sense | word) = (its count in SemCor + 1) / (the word's count + its senses)."""
        return self._shares(self._inventory.wordnet.tag_counts[self.senses] + 1)

    def _shares(self, weights: Array) -> Array:
        return np.asarray(weights / np.bincount(self._unit_of_sense, weights)[self._unit_of_sense])

    def _tagger_odds(self) -> Array:
        """log(the tagger's probability of the super-sense / what the prior alone gives it)."""
        classes = self._inventory.wordnet.supersenses[self.synsets]
        _, cells = np.unique(self._unit_of_sense * 256 + classes, return_inverse=True)
        expected = np.bincount(cells, self.prior)[cells]
        tagged = expected.copy()
        for unit, start, stop in zip(self.units, self.starts, self.starts[1:], strict=False):
            if unit.evidence is not None:
                tagged[start:stop] = unit.evidence[classes[start:stop]] + 0.02 * tagged[start:stop]
        return np.asarray(np.log(tagged / expected))

    @cached_property
    def _glosses(self) -> tuple[sparse.csr_array, Array]:
        """The weighted extended glosses of each distinct word, and the row of each candidate."""
        words = list(dict.fromkeys(unit.senses for unit in self.units))
        sizes = [len(senses) for senses in words]
        starts = dict(zip(words, np.cumsum([0, *sizes]).tolist(), strict=False))
        wordnet = self._inventory.wordnet
        synsets = wordnet.synset_of_sense[list(chain.from_iterable(words))]
        extended = self._vectors.extended_glosses(one_hot(synsets, len(wordnet)))
        weighted = self._vectors.gloss_bags(weigh_by_inverse_gloss_frequency(extended, sizes))
        rows = [starts[unit.senses] + at for unit in self.units for at in range(len(unit.senses))]
        return weighted, np.array(rows, np.int64)

    @cached_property
    def _sentences(self) -> sparse.csr_array:
        texts = (" ".join(passage.sentence.forms) for passage in self._passages)
        return self._vectors.bags([content_words(text) for text in texts])

    @cached_property
    def _targets(self) -> sparse.csr_array:
        return self._vectors.bags([content_words(unit.text) for unit in self.units])

    def _around(self, passages: sparse.csr_array) -> sparse.csr_array:
        """For each unit, the bag of its passage without its own words."""
        return passages[self._passage_of_unit] - self._targets

    def _next_words(self) -> sparse.csr_array:
        windows = []
        for passage in self._passages:
            words = [content_words(form) for form in passage.sentence.forms]
            for start, stop in ((unit.tokens.start, unit.tokens.stop) for unit in passage.units):
                near = words[max(start - NEXT_TOKENS, 0) : start] + words[stop : stop + NEXT_TOKENS]
                windows.append(list(chain.from_iterable(near)))
        return self._vectors.bags(windows)

    def _nearby(self) -> sparse.csr_array:
        """Passages by passages: 1 where two are close together in one text."""
        count = len(self._passages)
        same_text = groups([len(text) for text in self._texts])
        places = np.arange(count)
        near = [places[max(at - NEARBY_SENTENCES, 0) : at + NEARBY_SENTENCES + 1] for at in places]
        return bags(near, count) * (same_text.T @ same_text)
