"""The distinct content words of each text, with what the space and WordNet say of each."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sensetag.corpora.labels import SUPERSENSES
from sensetag.similarity.bags import Array, bags, groups, normalise, one_hot, shares
from sensetag.similarity.fragments import Fragments
from sensetag.similarity.units import Passage
from sensetag.similarity.word_vectors import content_words

# The senses of a lone word that are compared one by one.
MAX_READINGS = 12


class Term(NamedTuple):
    word: str
    # Its place among the units of all the texts, if it is in one.
    unit: int | None
    is_name: bool


class Terms:
    """Unless a name says otherwise, a matrix has one row for each term of each text in turn."""

    def __init__(self, fragments: Fragments) -> None:
        self.fragments, self.resources = fragments, fragments.resources
        self.first_units: list[int] = np.cumsum([0, *fragments.unit_counts]).tolist()
        texts = [
            # Stop words alone, such as `can#n`, are one term.
            _find_terms(passages, first) or [Term(text.lower(), first if count else None, False)]
            for text, passages, first, count in zip(
                fragments.texts,
                fragments.passages,
                self.first_units,
                fragments.unit_counts,
                strict=False,
            )
        ]
        self.terms = [term for text in texts for term in text]
        self.sizes = [len(text) for text in texts]
        vectors = self.resources.vectors
        rows = [vectors.row(term.word) for term in self.terms]
        unknown = len(vectors.space.words)
        self.weights = vectors.rarity(np.array([unknown if r is None else r for r in rows]))
        # Times this, rows of terms become their text's weighted mean.
        self.mean = shares(groups(self.sizes, self.weights))

    def by_text(self, values: Array) -> list[Array]:
        return np.split(values, np.cumsum(self.sizes)[:-1])

    @cached_property
    def lemmas(self) -> list[list[str]]:
        """Each term as written, and the lemmas that it may be a form of."""
        find = self.resources.inventory.lemmas
        words = (term.word for term in self.terms)
        return [
            sorted({word, *find(word, "n"), *find(word, "v"), *find(word, "a")}) for word in words
        ]

    @cached_property
    def synsets(self) -> sparse.csr_array:
        """The root of each sense's probability, as people who judge weigh rarer senses too."""
        found = self.fragments.candidates
        units = bags([[] if t.unit is None else [t.unit] for t in self.terms], len(found.units))
        return shares(units @ self.fragments.synsets_of_units(np.sqrt(found.probabilities)))

    @cached_property
    def word_vectors(self) -> Array:
        vectors = self.resources.vectors
        parts = [vectors.parts(term.word) for term in self.terms]
        return normalise(vectors.add_distinctive(vectors.bags(parts)))

    @cached_property
    def gloss_vectors(self) -> Array:
        return self.resources.vectors.of_synsets(self.synsets)

    @cached_property
    def blends(self) -> Array:
        """A word's own vector plus that of its glosses, which is all that a rare word has."""
        return normalise(np.asarray(self.word_vectors + self.gloss_vectors))

    @cached_property
    def supersenses(self) -> Array:
        classes = one_hot(self.resources.wordnet.supersenses, len(SUPERSENSES))
        return normalise(np.asarray((self.synsets @ classes).toarray()))

    @cached_property
    def senses(self) -> list[tuple[Array, Array]]:
        """The synset and the probability of every sense of every unit, text by text."""
        found = self.fragments.candidates
        bounds = pairwise(found.starts[self.first_units])
        return [(found.synsets[at:stop], found.probabilities[at:stop]) for at, stop in bounds]

    @cached_property
    def readings(self) -> list[tuple[Array, Array]]:
        """The likeliest synsets, with their probabilities, of each text that is a single unit."""
        found, readings = self.fragments.candidates, []
        numbers = self.resources.wordnet.sense_numbers[found.senses]
        for first, count in zip(self.first_units, self.fragments.unit_counts, strict=False):
            places = np.arange(*found.starts[first : first + 2]) if count == 1 else np.arange(0)
            places = places[np.lexsort((numbers[places], -found.prior[places]))[:MAX_READINGS]]
            readings.append((found.synsets[places], found.prior[places]))
        return readings


def _find_terms(passages: list[Passage], first_unit: int) -> list[Term]:
    terms: dict[str, Term] = {}
    for passage in passages:
        units = enumerate(passage.units, first_unit)
        unit_at = {token: number for number, unit in units for token in unit.tokens}
        for at, form in enumerate(passage.sentence.forms):
            is_name = form[0].isdigit() or (at > 0 and form[0].isupper())
            for word in content_words(form):
                terms.setdefault(word, Term(word, unit_at.get(at), is_name))
        first_unit += len(passage.units)
    return list(terms.values())
