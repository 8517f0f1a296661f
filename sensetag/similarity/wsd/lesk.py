"""Scores senses by their glosses: the paper's distributional Lesk, and a log-linear mix with it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from scipy import sparse

from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.wordnet.graph import WordNet
from sensetag.similarity.vectors import (
    Array,
    WordVectors,
    content_words,
    count_columns,
    normalise,
    one_hot,
    summing_matrix,
)
from sensetag.similarity.wsd.instances import Context, Instance

# The paper's factor between the cosine and the prior.
GLOSS_FACTOR = 0.5
# The weights of `CandidateSenses.features`, as benchmarks/wsd.py --tune fits them. Stored
# similarity models were trained on the senses that they give, so they must not change.
WEIGHTS = np.array([0.46, 0.22, 0.41, 4.71, 3.33, 1.02, 2.86])
# The narrowest and the widest context, on each side of an instance.
NEARBY_TOKENS = 3
NEARBY_SENTENCES = 10
# The share of its prior that a sense keeps where the tagger rules its class out.
_PRIOR_KEPT = 0.02


class CandidateSenses:
    """The senses of every instance of some texts, end to end. A text is a list of contexts.

    Attributes:
        instances: The instances of all the texts.
        sizes: The number of candidates of each instance.
        starts: The index of each instance's first candidate, and then their total.
        senses: Each candidate's sense, shape (candidates,), as are the scores.
        synsets: Each candidate's synset.
    """

    def __init__(
        self, texts: Sequence[Sequence[Context]], wordnet: WordNet, vectors: WordVectors
    ) -> None:
        self._texts = texts
        self._wordnet = wordnet
        self._vectors = vectors
        self._contexts = list(chain.from_iterable(texts))
        self.instances: list[Instance] = [
            instance for context in self._contexts for instance in context.instances
        ]
        self.sizes = [len(instance.senses) for instance in self.instances]
        self.starts = np.cumsum([0, *self.sizes])
        senses = [sense for instance in self.instances for sense in instance.senses]
        self.senses = np.array(senses, np.int64)
        self.synsets = wordnet.synset_of_sense[self.senses]
        self._instance_of_candidate = np.repeat(np.arange(len(self.instances)), self.sizes)
        instance_counts = [len(context.instances) for context in self._contexts]
        self._context_of_instance = np.repeat(np.arange(len(self._contexts)), instance_counts)

    def best(self, scores: Array) -> list[int | None]:
        """Return the index of each instance's best candidate. Of equals, the first wins."""
        return [
            start + int(scores[start:stop].argmax()) if stop > start else None
            for start, stop in pairwise(self.starts.tolist())
        ]

    @cached_property
    def prior(self) -> Array:
        """p(sense | word) = (its count in SemCor + 1) / (the word's count + its senses)."""
        return self._within_instances(self._wordnet.tag_counts[self.senses] + 1)

    @cached_property
    def lesk(self) -> Array:
        """The paper's score: 0.5 cos(extended gloss, sentence) + 0.5 p(sense | word)."""
        sentences = self._around_instances(self._sentence_bags)
        (cosine,) = self._gloss_cosines(self._vectors.plain_sums, [sentences])
        return GLOSS_FACTOR * cosine + (1 - GLOSS_FACTOR) * self.prior

    @cached_property
    def probabilities(self) -> Array:
        """Each sense's probability by the log-linear mix of `features`."""
        return self.softmax(self.features @ WEIGHTS)

    def softmax(self, scores: Array) -> Array:
        """Return the softmax over each instance's candidates."""
        return self._within_instances(np.exp(scores))

    def _within_instances(self, weights: Array) -> Array:
        totals = np.bincount(self._instance_of_candidate, weights)
        return np.asarray(weights / totals[self._instance_of_candidate])

    @cached_property
    def features(self) -> Array:
        """Shape (candidates, 7): log prior, -log sense number, tagger's odds, 4 gloss cosines.

        The cosines are with the nearby tokens, the sentence, the nearby sentences, and the word
        itself, whose vector leans towards its commonest sense.
        """
        windows = [
            self._nearby_tokens(),
            self._around_instances(self._sentence_bags),
            self._around_instances(self._nearby_sentences() @ self._sentence_bags),
            self._instance_bags,
        ]
        cosines = self._gloss_cosines(self._vectors.centred_sums, windows)
        numbers = self._wordnet.sense_numbers[self.senses].astype(float)
        return np.column_stack([np.log(self.prior), -np.log(numbers), self._log_odds(), *cosines])

    def _log_odds(self) -> Array:
        """Return log(the tagger's probability of each sense's class / the prior's)."""
        classes = self._wordnet.supersenses[self.synsets]
        instances_and_classes = self._instance_of_candidate * len(SUPERSENSES) + classes
        _, groups = np.unique(instances_and_classes, return_inverse=True)
        by_prior: Array = np.bincount(groups, self.prior)[groups]
        # With no candidates at all, `bincount` gives integers.
        by_tagger = by_prior.astype(float)
        for instance, (start, stop) in zip(self.instances, pairwise(self.starts), strict=True):
            if instance.class_probabilities is not None:
                by_tagger[start:stop] *= _PRIOR_KEPT
                by_tagger[start:stop] += instance.class_probabilities[classes[start:stop]]
        return np.asarray(np.log(by_tagger / by_prior))

    def _gloss_cosines(
        self, sums: Callable[[sparse.csr_array], Array], windows: Sequence[sparse.csr_array]
    ) -> list[Array]:
        """Return, for each window, the cosine of each candidate's extended gloss with it.

        A window has a bag for each instance, and `sums` turns bags into vectors.
        """
        bags, rows_of_instances = self._gloss_bags
        glosses = normalise(sums(bags))
        cosines = []
        for window in windows:
            contexts = zip(rows_of_instances, normalise(sums(window)), strict=True)
            cosines.append(np.concatenate([[], *(glosses[rows] @ each for rows, each in contexts)]))
        return cosines

    @cached_property
    def _gloss_bags(self) -> tuple[sparse.csr_array, list[slice]]:
        """The extended glosses of each distinct word's senses, and each instance's rows of them."""
        words = list(dict.fromkeys(instance.senses for instance in self.instances))
        sizes = [len(senses) for senses in words]
        bounds = pairwise(np.cumsum([0, *sizes]).tolist())
        rows = {word: slice(start, stop) for word, (start, stop) in zip(words, bounds, strict=True)}
        synsets = self._wordnet.synset_of_sense[list(chain.from_iterable(words))]
        weights = weigh_by_inverse_gloss_frequency(extended_glosses(self._wordnet, synsets), sizes)
        return self._vectors.gloss_bags(weights), [rows[each.senses] for each in self.instances]

    @cached_property
    def _sentence_bags(self) -> sparse.csr_array:
        texts = (" ".join(context.sentence.forms) for context in self._contexts)
        return self._vectors.bags([content_words(text) for text in texts])

    @cached_property
    def _instance_bags(self) -> sparse.csr_array:
        return self._vectors.bags([content_words(instance.text) for instance in self.instances])

    def _around_instances(self, context_bags: sparse.csr_array) -> sparse.csr_array:
        """Return, for each instance, the bag of its context without its own words."""
        return context_bags[self._context_of_instance] - self._instance_bags

    def _nearby_tokens(self) -> sparse.csr_array:
        """Return, for each instance, the bag of the tokens on each side."""
        windows = []
        for context in self._contexts:
            words = [content_words(form) for form in context.sentence.forms]
            for instance in context.instances:
                tokens = instance.tokens
                before = words[max(tokens.start - NEARBY_TOKENS, 0) : tokens.start]
                after = words[tokens.stop : tokens.stop + NEARBY_TOKENS]
                windows.append(list(chain.from_iterable(before + after)))
        return self._vectors.bags(windows)

    def _nearby_sentences(self) -> sparse.csr_array:
        """Return shape (contexts, contexts): 1 where two are close together in one text."""
        rows = np.arange(len(self._contexts))
        near = [rows[max(row - NEARBY_SENTENCES, 0) : row + NEARBY_SENTENCES + 1] for row in rows]
        of_text = summing_matrix([len(text) for text in self._texts])
        return count_columns(near, len(rows)) * (of_text.T @ of_text)


def extended_glosses(wordnet: WordNet, synsets: Array) -> sparse.csr_array:
    """Return shape (synsets, gloss words): h / (1 + d), for h occurrences at distance 0 or 1."""
    own = one_hot(synsets, len(wordnet))
    return (own + own @ wordnet.related / 2) @ wordnet.glosses


def weigh_by_inverse_gloss_frequency(
    glosses: sparse.csr_array, sizes: Sequence[int]
) -> sparse.csr_array:
    """Return `glosses` times IGF = 1 + log2(senses / glosses with the word).

    The rows of `glosses` are the senses of several words, of which `sizes` has the counts.
    """
    senses_of_words = summing_matrix(sizes)
    igf = senses_of_words @ glosses.sign()
    igf.data = 1 + np.log2(np.repeat(sizes, np.diff(igf.indptr)) / igf.data)
    return (senses_of_words.T.tocsr() @ igf * glosses).astype(np.float32)
