"""One side of a batch of pairs, with what the measures need to know of its texts and words."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.pairs import is_sense
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.corpora.text.words import word_key
from sensetag.similarity.levels import split_pos
from sensetag.similarity.resources import Resources
from sensetag.similarity.vectors import (
    Array,
    content_words,
    count_columns,
    normalise,
    one_hot,
    proportions,
    summing_matrix,
)
from sensetag.similarity.wsd.instances import Context, Instance, InstanceFinder
from sensetag.similarity.wsd.lesk import CandidateSenses

# A family of measures, by name. Each has shape (pairs,), or (pairs, width) if it is a vector.
Family = dict[str, Array]
# The most senses of a lone word that are compared one by one.
MAX_LONE_SENSES = 12


class Fragments:
    """Texts, words such as `dog#n`, or senses. A sense is its own word, with that meaning alone.

    Attributes:
        senses: The sense that each fragment names, or None.
        texts: The words of each fragment.
    """

    def __init__(self, items: Sequence[str], resources: Resources) -> None:
        self.resources = resources
        self._items = items
        self._finder = InstanceFinder(resources.inventory, resources.tagger)
        find_sense = resources.wordnet.find_sense
        self.senses = [find_sense(item) if is_sense(item) else None for item in items]
        self.texts = [
            split_pos(item)[0] if sense is None else resources.inventory.word(sense)
            for item, sense in zip(items, self.senses, strict=True)
        ]

    @cached_property
    def glossed(self) -> Fragments:
        """The fragments with its gloss in place of each sense, as the paper reads a sense."""
        if all(sense is None for sense in self.senses):
            return self
        synsets = self.resources.wordnet.synset_of_sense
        items = [
            item if sense is None else self.resources.inventory.gloss(synsets[sense])
            for item, sense in zip(self._items, self.senses, strict=True)
        ]
        return Fragments(items, self.resources)

    @cached_property
    def words(self) -> list[list[str]]:
        """Each fragment's content words, or all its words if it has none."""
        return [content_words(text) or text.lower().split() for text in self.texts]

    @cached_property
    def sentences(self) -> list[list[Sentence]]:
        return [list(self.resources.tagger.tokeniser.sentences(text)) for text in self.texts]

    @cached_property
    def sentence_texts(self) -> list[list[str]]:
        """The text of each sentence of each fragment. An empty fragment has one, which is ""."""
        return [[sentence.text or "" for sentence in each] or [""] for each in self.sentences]

    @cached_property
    def contexts(self) -> list[list[Context]]:
        """Each fragment's sentences, with the instances that carry meaning."""
        contexts = list(map(self._untagged_contexts, range(len(self.texts))))
        to_tag = [row for row, found in enumerate(contexts) if not found]
        sentences = [sentence for row in to_tag for sentence in self.sentences[row]]
        tagged = map(_without_stop_words, self._finder.in_sentences(sentences))
        for row in to_tag:
            contexts[row] = [next(tagged) for _ in self.sentences[row]]
        return contexts

    def _untagged_contexts(self, row: int) -> list[Context]:
        """Return the contexts of a fragment that needs no tagger, or else []."""
        sense = self.senses[row]
        if sense is None:
            _, pos = split_pos(self._items[row])
            return self._finder.in_fragment(self.sentences[row], pos)
        word = self.texts[row]
        return [Context(Sentence([word]), [Instance(word, range(1), (sense,))])]

    @cached_property
    def instance_counts(self) -> list[int]:
        return [sum(len(context.instances) for context in text) for text in self.contexts]

    @cached_property
    def candidates(self) -> CandidateSenses:
        return CandidateSenses(self.contexts, self.resources.wordnet, self.resources.vectors)

    def synsets_of_instances(self, scores: Array) -> sparse.csr_array:
        """Return shape (instances, synsets), from a score for each of the `candidates`."""
        synsets = one_hot(self.candidates.synsets, len(self.resources.wordnet))
        return summing_matrix(self.candidates.sizes, scores) @ synsets

    def synsets_of_texts(self, scores: Array) -> sparse.csr_array:
        """Return shape (fragments, synsets), from a score for each of the `candidates`."""
        return summing_matrix(self.instance_counts) @ self.synsets_of_instances(scores)


def _without_stop_words(context: Context) -> Context:
    instances = [each for each in context.instances if word_key(each.text) not in STOP_WORDS]
    return Context(context.sentence, instances)


class Term(NamedTuple):
    """A content word. `instance` indexes the instances of all the fragments, if it is in one."""

    word: str
    instance: int | None
    is_name: bool


class WeightedSynsets(NamedTuple):
    """Synsets, and the probability of each."""

    synsets: Array
    probabilities: Array


class Terms:
    """The distinct content words of each fragment. A matrix has a row for each term in turn.

    Attributes:
        terms: The terms of all the fragments, end to end.
        words: The words of each fragment's terms.
        sizes: The number of terms of each fragment, which is at least 1.
        weights: Each term's rarity, shape (terms,).
        mean: Shape (fragments, terms). `mean @ rows` is the weighted mean of each fragment's rows.
    """

    def __init__(self, fragments: Fragments) -> None:
        self.fragments = fragments
        self.resources = fragments.resources
        self._instance_starts: list[int] = np.cumsum([0, *fragments.instance_counts]).tolist()
        by_fragment = [self._find_terms(row) for row in range(len(fragments.texts))]
        self.terms = [term for terms in by_fragment for term in terms]
        self.words = [[term.word for term in terms] for terms in by_fragment]
        self.sizes = [len(terms) for terms in by_fragment]
        vectors = self.resources.vectors
        rows = [vectors.row(term.word) for term in self.terms]
        last_rank = len(vectors.space.words)
        self.weights = vectors.rarity(np.array([last_rank if row is None else row for row in rows]))
        self.mean = proportions(summing_matrix(self.sizes, self.weights))

    def _find_terms(self, row: int) -> list[Term]:
        terms: dict[str, Term] = {}
        first_instance = self._instance_starts[row]
        for context in self.fragments.contexts[row]:
            numbered = enumerate(context.instances, first_instance)
            instance_at = {token: number for number, each in numbered for token in each.tokens}
            for position, form in enumerate(context.sentence.forms):
                is_name = form[0].isdigit() or (position > 0 and form[0].isupper())
                for word in content_words(form):
                    terms.setdefault(word, Term(word, instance_at.get(position), is_name))
            first_instance += len(context.instances)
        if terms:
            return list(terms.values())
        # Stop words alone, such as `can#n`, are one term.
        instance = self._instance_starts[row] if self.fragments.instance_counts[row] else None
        return [Term(self.fragments.texts[row].lower(), instance, is_name=False)]

    def by_fragment(self, rows: Array) -> list[Array]:
        """Return an array that has a row for each term, split by fragment."""
        return np.split(rows, np.cumsum(self.sizes)[:-1])

    @cached_property
    def lemmas(self) -> list[list[str]]:
        """Each term as written, and the lemmas that it may be a form of."""
        return [self.resources.inventory.forms(term.word) for term in self.terms]

    @cached_property
    def synsets(self) -> sparse.csr_array:
        """Shape (terms, synsets): the roots of probabilities, as people weigh rarer senses too."""
        candidates = self.fragments.candidates
        instances = [[] if term.instance is None else [term.instance] for term in self.terms]
        of_terms = count_columns(instances, len(candidates.instances))
        of_instances = self.fragments.synsets_of_instances(np.sqrt(candidates.probabilities))
        return proportions(of_terms @ of_instances)

    @cached_property
    def word_vectors(self) -> Array:
        vectors = self.resources.vectors
        parts = [vectors.known_parts(term.word) for term in self.terms]
        return normalise(vectors.centred_sums(vectors.bags(parts)))

    @cached_property
    def gloss_vectors(self) -> Array:
        return self.resources.vectors.gloss_vectors(self.synsets)

    @cached_property
    def blends(self) -> Array:
        """Each word's own vector plus that of its glosses, which is all that a rare word has."""
        return normalise(np.asarray(self.word_vectors + self.gloss_vectors))

    @cached_property
    def supersenses(self) -> Array:
        """Shape (terms, SUPERSENSES), in unit rows."""
        classes = one_hot(self.resources.wordnet.supersenses, len(SUPERSENSES))
        return normalise(np.asarray((self.synsets @ classes).toarray()))

    @cached_property
    def all_senses(self) -> list[WeightedSynsets]:
        """For each fragment, every sense of every instance, with its probability in context."""
        candidates = self.fragments.candidates
        return [
            WeightedSynsets(candidates.synsets[start:stop], candidates.probabilities[start:stop])
            for start, stop in pairwise(candidates.starts[self._instance_starts])
        ]

    @cached_property
    def lone_senses(self) -> list[WeightedSynsets]:
        """The likeliest senses, with their priors, of each fragment that is one instance."""
        candidates = self.fragments.candidates
        numbers = self.resources.wordnet.sense_numbers[candidates.senses]
        bounds = pairwise(candidates.starts[self._instance_starts])
        senses = []
        for (start, stop), count in zip(bounds, self.fragments.instance_counts, strict=True):
            rows = np.arange(start, stop) if count == 1 else np.arange(0)
            likeliest_first = np.lexsort((numbers[rows], -candidates.prior[rows]))
            rows = rows[likeliest_first[:MAX_LONE_SENSES]]
            senses.append(WeightedSynsets(candidates.synsets[rows], candidates.prior[rows]))
        return senses
