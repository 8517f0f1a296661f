"""Scores the senses of words in context: the paper's distributional Lesk, and our own mix."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from sensetag.similarity.bags import Array, bags, groups, normalise, one_hot
from sensetag.similarity.instances import Context, Instance
from sensetag.similarity.inventory import Inventory
from sensetag.similarity.word_vectors import (
    WordVectors,
    content_words,
    weigh_by_inverse_gloss_frequency,
)
from sensetag.tagger.lexicon.candidates import Target
from sensetag.tagger.model import Model

# The paper's factor between the cosine and the prior.
GLOSS_FACTOR = 0.5
# Of `clues` and of `clues_with`, as benchmarks/wsd.py --tune fits them. Stored similarity models
# were trained on the senses that the first gives, so it must not change.
WEIGHTS = np.array([0.46, 0.22, 0.41, 4.71, 3.33, 1.02, 2.86])
SENSE_MODEL_WEIGHTS = np.array([0.54, 3.43, 2.59, -0.89, 2.83])
# On each side of a word: its narrowest window, and its widest.
NEXT_TOKENS, NEARBY_SENTENCES = 3, 10


class CandidateSenses:
    """Every sense of every instance of some texts, end to end. A text is a list of contexts."""

    def __init__(
        self, texts: Sequence[Sequence[Context]], inventory: Inventory, vectors: WordVectors
    ) -> None:
        self._inventory, self._vectors, self._texts = inventory, vectors, texts
        self._contexts = list(chain.from_iterable(texts))
        self.instances: list[Instance] = [
            instance for context in self._contexts for instance in context.instances
        ]
        self.sizes = [len(instance.senses) for instance in self.instances]
        self.starts = np.cumsum([0, *self.sizes])
        self.senses = np.array(
            [sense for instance in self.instances for sense in instance.senses], np.int64
        )
        self.synsets = inventory.wordnet.synset_of_sense[self.senses]
        self._instance_of_sense = np.repeat(np.arange(len(self.instances)), self.sizes)
        instance_counts = [len(context.instances) for context in self._contexts]
        self._context_of_instance = np.repeat(np.arange(len(self._contexts)), instance_counts)

    def best(self, scores: Array) -> list[int | None]:
        """The place of each instance's best sense. Of equals, the first in WordNet's order wins."""
        bounds = zip(self.starts.tolist(), self.sizes, strict=False)
        return [at + int(scores[at : at + size].argmax()) if size else None for at, size in bounds]

    @cached_property
    def lesk(self) -> Array:
        """The paper's score: 0.5 cos(extended gloss, sentence) + 0.5 p(sense | word)."""
        (cosine,) = self._gloss_cosines(self._vectors.add, [self._around(self._sentences)])
        return GLOSS_FACTOR * cosine + (1 - GLOSS_FACTOR) * self.prior

    @cached_property
    def probabilities(self) -> Array:
        return self.softmax(self.clues @ WEIGHTS)

    def softmax(self, scores: Array) -> Array:
        """Over each instance's senses."""
        return self._shares(np.exp(scores))

    def clues_with(self, tagger: Model) -> Array:
        """A tagger's own log-probability of each sense, and then the four gloss cosines."""
        wordnet, senses = self._inventory.wordnet, self.senses
        weights = wordnet.tag_counts[senses] + 1 / wordnet.sense_numbers[senses]
        names, cuts = list(map(wordnet.offset_id, self.synsets)), self.starts.tolist()
        places = self._context_of_instance.tolist(), self.instances, cuts, cuts[1:]
        targets = [
            Target(sentence, instance.tokens, names[start:stop], weights[start:stop].tolist())
            for sentence, instance, start, stop in zip(*places, strict=False)
            if stop > start
        ]
        scores = tagger.sense_scores([context.sentence for context in self._contexts], targets)
        return np.column_stack([np.concatenate([[], *scores]), self.clues[:, 3:]])

    @cached_property
    def clues(self) -> Array:
        """For each sense: its prior, its number, its super-sense's odds, and four gloss cosines.

        The last is with the word itself, whose vector leans towards its commonest sense.
        """
        wide = self._around(self._nearby() @ self._sentences)
        windows = [self._next_words(), self._around(self._sentences), wide, self._targets]
        gloss_cosines = self._gloss_cosines(self._vectors.add_distinctive, windows)
        ranks = self._inventory.wordnet.sense_numbers[self.senses].astype(float)
        columns = [np.log(self.prior), -np.log(ranks), self._tagger_odds(), *gloss_cosines]
        return np.column_stack(columns)

    def _gloss_cosines(
        self, add: Callable[[sparse.csr_array], Array], windows: Sequence[sparse.csr_array]
    ) -> Iterator[Array]:
        """Between each sense's extended gloss and each kind of window around its instance."""
        weights, rows = self._glosses
        glosses = normalise(add(weights))
        for window in windows:
            around = normalise(add(window))
            parts = zip(np.split(rows, self.starts[1:-1]), around, strict=False)
            yield np.concatenate([[], *(glosses[senses] @ vector for senses, vector in parts)])

    @cached_property
    def prior(self) -> Array:
        """p(sense | word) = (its count in SemCor + 1) / (the word's count + its senses)."""
        return self._shares(self._inventory.wordnet.tag_counts[self.senses] + 1)

    def _shares(self, weights: Array) -> Array:
        return np.asarray(
            weights / np.bincount(self._instance_of_sense, weights)[self._instance_of_sense]
        )

    def _tagger_odds(self) -> Array:
        """log(the tagger's probability of the super-sense / what the prior alone gives it)."""
        classes = self._inventory.wordnet.supersenses[self.synsets]
        _, cells = np.unique(self._instance_of_sense * 256 + classes, return_inverse=True)
        expected = np.bincount(cells, self.prior)[cells]
        tagged = expected.copy()
        for instance, start, stop in zip(
            self.instances, self.starts, self.starts[1:], strict=False
        ):
            if instance.evidence is not None:
                tagged[start:stop] = (
                    instance.evidence[classes[start:stop]] + 0.02 * tagged[start:stop]
                )
        return np.asarray(np.log(tagged / expected))

    @cached_property
    def _glosses(self) -> tuple[sparse.csr_array, Array]:
        """The weighted extended glosses of each distinct word, and the row of each candidate."""
        words = list(dict.fromkeys(instance.senses for instance in self.instances))
        sizes = [len(senses) for senses in words]
        starts = dict(zip(words, np.cumsum([0, *sizes]).tolist(), strict=False))
        wordnet = self._inventory.wordnet
        synsets = wordnet.synset_of_sense[list(chain.from_iterable(words))]
        extended = self._vectors.extended_glosses(one_hot(synsets, len(wordnet)))
        weighted = self._vectors.gloss_bags(weigh_by_inverse_gloss_frequency(extended, sizes))
        rows = [
            starts[instance.senses] + at
            for instance in self.instances
            for at in range(len(instance.senses))
        ]
        return weighted, np.array(rows, np.int64)

    @cached_property
    def _sentences(self) -> sparse.csr_array:
        texts = (" ".join(context.sentence.forms) for context in self._contexts)
        return self._vectors.bags([content_words(text) for text in texts])

    @cached_property
    def _targets(self) -> sparse.csr_array:
        return self._vectors.bags([content_words(instance.text) for instance in self.instances])

    def _around(self, contexts: sparse.csr_array) -> sparse.csr_array:
        """For each instance, the bag of its context without its own words."""
        return contexts[self._context_of_instance] - self._targets

    def _next_words(self) -> sparse.csr_array:
        windows = []
        for context in self._contexts:
            words = [content_words(form) for form in context.sentence.forms]
            for start, stop in (
                (instance.tokens.start, instance.tokens.stop) for instance in context.instances
            ):
                near = words[max(start - NEXT_TOKENS, 0) : start] + words[stop : stop + NEXT_TOKENS]
                windows.append(list(chain.from_iterable(near)))
        return self._vectors.bags(windows)

    def _nearby(self) -> sparse.csr_array:
        """Contexts by contexts: 1 where two are close together in one text."""
        count = len(self._contexts)
        same_text = groups([len(text) for text in self._texts])
        places = np.arange(count)
        near = [places[max(at - NEARBY_SENTENCES, 0) : at + NEARBY_SENTENCES + 1] for at in places]
        return bags(near, count) * (same_text.T @ same_text)
