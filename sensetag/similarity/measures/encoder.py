"""The families of measures that `encoder` adds, from a sentence encoder over texts and glosses."""

from typing import NamedTuple

import numpy as np

from sensetag.similarity.measures.fragments import Family, Terms
from sensetag.similarity.vectors import Array, cosines, normalise, proportions, summing_matrix

# Of a lone word's senses, the commonest are encoded. Each further one gains little.
MAX_GLOSSES = 8
# What a pair of glosses loses for each unit of its negative log-probability.
_RARITY_COST = 0.03


class _EncodedSentences(NamedTuple):
    """The sentences of one side. An encoder heeds the start of its input most, so each goes alone.

    Attributes:
        vectors: Shape (sentences, width).
        counts: The number of sentences of each fragment.
        weights: The root of each sentence's length in words.
    """

    vectors: Array
    counts: list[int]
    weights: Array

    @classmethod
    def of(cls, side: Terms) -> "_EncodedSentences":
        texts = side.fragments.sentence_texts
        sentences = [sentence for text in texts for sentence in text]
        vectors = side.resources.encoder.encode(sentences, keep=side.resources.keep_texts)
        weights = np.sqrt([sentence.count(" ") + 1 for sentence in sentences])
        return cls(vectors, [len(text) for text in texts], weights)

    def by_fragment(self) -> Array:
        """Return a unit vector for each fragment, shape (fragments, width)."""
        return normalise(np.asarray(summing_matrix(self.counts, self.weights) @ self.vectors))


class _EncodedWord(NamedTuple):
    """A lone word's vector, and those of its glosses. A longer text is its own only gloss."""

    text: Array
    glosses: Array
    probabilities: Array

    @property
    def mean_gloss(self) -> Array:
        return _unit(np.sqrt(self.probabilities) @ self.glosses)

    @property
    def blend(self) -> Array:
        return _unit(self.text + self.mean_gloss)


def _unit(vector: Array) -> Array:
    return np.asarray(vector / np.linalg.norm(vector))


def encoded(larger: Terms, smaller: Terms) -> Family:
    """Return cosines between the encoded texts, and those vectors themselves."""
    sentences = _EncodedSentences.of(larger)
    larger_vectors = sentences.by_fragment()
    smaller_vectors = _EncodedSentences.of(smaller).by_fragment()
    matches = cosines(sentences.vectors, np.repeat(smaller_vectors, sentences.counts, axis=0))
    starts = np.cumsum([0, *sentences.counts[:-1]])
    mean = proportions(summing_matrix(sentences.counts, sentences.weights))
    return {
        "encoder": cosines(larger_vectors, smaller_vectors),
        "encoder best sentence": np.maximum.reduceat(matches, starts),
        "encoder mean sentence": mean @ matches,
        "encoder topics": np.hstack([larger_vectors, smaller_vectors]),
    }


def encoded_glosses(larger: Terms, smaller: Terms) -> Family:
    """Return cosines between the glosses of a lone word and the other text, or its glosses."""
    rows = list(map(_compare_glosses, _encode_words(larger), _encode_words(smaller)))
    return {f"encoder {name}": np.array([row[name] for row in rows]) for name in rows[0]}


def _encode_words(side: Terms) -> list[_EncodedWord]:
    synsets = [senses.synsets[:MAX_GLOSSES] for senses in side.lone_senses]
    glosses = [side.resources.inventory.gloss(each) for each in np.concatenate(synsets).tolist()]
    gloss_vectors = side.resources.encoder.encode(glosses, keep=True)
    by_fragment = np.split(gloss_vectors, np.cumsum([len(each) for each in synsets])[:-1])
    text_vectors = _EncodedSentences.of(side).by_fragment()
    words = []
    for text, vectors, senses in zip(text_vectors, by_fragment, side.lone_senses, strict=True):
        priors = senses.probabilities[:MAX_GLOSSES]
        if len(priors):
            words.append(_EncodedWord(text, vectors, priors / priors.sum()))
        else:
            words.append(_EncodedWord(text, text[None], np.ones(1)))
    return words


def _compare_glosses(larger: _EncodedWord, smaller: _EncodedWord) -> dict[str, Array]:
    between = larger.glosses @ smaller.glosses.T
    probabilities = np.outer(larger.probabilities, smaller.probabilities)
    values = {
        "best glosses": between.max(),
        "best likely glosses": (between + _RARITY_COST * np.log(probabilities)).max(),
        "expected glosses": (between * probabilities).sum(),
        "mean glosses": larger.mean_gloss @ smaller.mean_gloss,
        "glosses and texts": larger.blend @ smaller.blend,
    }
    for name, side, other in (("larger", larger, smaller), ("smaller", smaller, larger)):
        values[f"best gloss of {name}"] = (side.glosses @ other.text).max()
        values[f"expected gloss of {name}"] = side.probabilities @ side.glosses @ other.text
        values[f"best gloss of {name} to blend"] = (side.glosses @ other.blend).max()
        values[f"fit of {name}'s glosses"] = side.text @ side.mean_gloss
    return values
