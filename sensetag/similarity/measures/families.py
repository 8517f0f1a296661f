"""The families of measures that `classic` and `encoder` add to the paper's.

Each takes the terms of the larger and of the smaller texts of some pairs. The last two use a
sentence encoder, and the others WordNet and a word space.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.wordnet.graph import Tables, WordNet
from sensetag.similarity.measures.fragments import Family, Terms, WeightedSynsets
from sensetag.similarity.measures.paper import character_ngrams
from sensetag.similarity.vectors import (
    Array,
    Matrix,
    columns_in_use,
    cosines,
    count_columns,
    count_items,
    normalise,
    one_hot,
    proportions,
    row_norms,
    summing_matrix,
)
from sensetag.wordspace.space import split_words

# The weight of the synsets at each distance, in a walk that slows down at hubs.
_PATH_WEIGHTS = (0.3, 0.6, 1.0, 1.0)
# A name is matched if a word across the pair is more alike than this.
_SAME_NAME = 0.9

# Of a lone word's senses, the commonest are encoded. Each further one gains little.
MAX_GLOSSES = 8
# What a pair of glosses loses for each unit of its negative log-probability.
_RARITY_COST = 0.03


class Matches(NamedTuple):
    """For each term of each side, how well it is matched in the other text of its pair."""

    larger: Array
    smaller: Array

    @classmethod
    def best(cls, similarities: Sequence[Array]) -> "Matches":
        """Return the maxima of each pair's matrix, of shape (larger's terms, smaller's terms)."""
        larger = np.concatenate([matrix.max(axis=1) for matrix in similarities])
        smaller = np.concatenate([matrix.max(axis=0) for matrix in similarities])
        return cls(larger, smaller)

    def or_else(self, others: "Matches") -> "Matches":
        """Return each term's better match of the two, from 0 to 1."""
        larger = np.maximum(self.larger, others.larger)
        smaller = np.maximum(self.smaller, others.smaller)
        return Matches(larger.clip(0, 1), smaller.clip(0, 1))


def _products(larger: Terms, smaller: Terms, first: Array, second: Array) -> list[Array]:
    """Return each pair's products of term vectors, shape (larger's terms, smaller's terms)."""
    pairs = zip(larger.by_fragment(first), smaller.by_fragment(second), strict=True)
    return [rows @ columns.T for rows, columns in pairs]


def _sparse_products(larger: Terms, smaller: Terms, items: sparse.csr_array) -> list[Array]:
    """Return `_products` for sparse rows: the larger side's terms, and then the smaller's."""
    starts = np.cumsum([0, *larger.sizes, *smaller.sizes])
    texts = [items[start:stop] for start, stop in pairwise(starts)]
    pair_count = len(larger.sizes)
    pairs = zip(texts[:pair_count], texts[pair_count:], strict=True)
    return [(rows @ columns.T).toarray() for rows, columns in pairs]


def _cover_and_best(name: str, smaller: Terms, similarities: list[Array]) -> Family:
    """Return how well the smaller text's terms are matched on average, and the best match."""
    return {
        f"{name} cover": smaller.mean @ Matches.best(similarities).smaller,
        f"{name} best": np.array([matrix.max() for matrix in similarities]),
    }


def alignment(larger: Terms, smaller: Terms) -> Family:
    """Match each word with its nearest across the pair, by lemma, spelling or vector."""
    words = [term.word for term in (*larger.terms, *smaller.terms)]
    trigrams = normalise(count_items(character_ngrams(3, f" {word} ") for word in words))
    by_lemma = _sparse_products(larger, smaller, count_items([*larger.lemmas, *smaller.lemmas]))
    by_spelling = _sparse_products(larger, smaller, trigrams)
    by_vector = _products(larger, smaller, larger.blends, smaller.blends)
    similarities = [
        np.maximum.reduce([lemma, spelling**2, vector]).clip(0, 1)
        for lemma, spelling, vector in zip(by_lemma, by_spelling, by_vector, strict=True)
    ]
    matches = Matches.best(similarities)
    gaps = 1 - matches.smaller
    values = _cover_and_best("alignment", smaller, similarities)
    values["alignment worst"] = np.array([1 - each.max() for each in smaller.by_fragment(gaps)])
    values["alignment missing"] = np.log1p(summing_matrix(smaller.sizes, smaller.weights) @ gaps)
    for name, side, best in zip(Matches._fields, (larger, smaller), matches, strict=True):
        is_name = np.array([term.is_name for term in side.terms])
        is_matched = best > _SAME_NAME
        for outcome, has_outcome in (("matched", is_matched), ("unmatched", ~is_matched)):
            counts = [each.sum() for each in side.by_fragment(is_name & has_outcome)]
            values[f"names {outcome} in {name}"] = np.log1p(counts)
    return values


def glosses(larger: Terms, smaller: Terms) -> Family:
    """Compare the vectors of the glosses of the words' senses."""
    larger_blend = normalise(larger.mean @ larger.blends)
    smaller_blend = normalise(smaller.mean @ smaller.blends)
    similarities = _products(larger, smaller, larger.gloss_vectors, smaller.gloss_vectors)
    represent = larger.resources.vectors.gloss_vectors
    return {
        "glosses": cosines(
            larger.mean @ larger.gloss_vectors, smaller.mean @ smaller.gloss_vectors
        ),
        "glosses and words": cosines(larger_blend, smaller_blend),
        **_cover_and_best("glosses", smaller, similarities),
        "glosses of larger's best sense": _best_sense(larger, represent, smaller_blend),
        "glosses of smaller's best sense": _best_sense(smaller, represent, larger_blend),
    }


def mentions(larger: Terms, smaller: Terms) -> Family:
    """Measure how far the glosses of one text use the words of the other."""
    columns = larger.resources.wordnet.gloss_columns
    gloss_terms = larger.resources.vectors.gloss_terms

    def mentioned(side: Terms, other: Terms) -> Array:
        rows = [[columns[lemma] for lemma in each if lemma in columns] for each in side.lemmas]
        words = count_columns(rows, len(columns))
        return cosines(side.mean @ words, other.mean @ normalise(gloss_terms(other.synsets)))

    return {
        "mentions of larger": mentioned(larger, smaller),
        "mentions of smaller": mentioned(smaller, larger),
    }


def paths(larger: Terms, smaller: Terms) -> Family:
    """Measure the overlap of the synsets within three steps of each text."""
    graph = larger.resources.wordnet.related
    slowing = sparse.diags_array(1 / np.sqrt(graph.sum(axis=1).clip(1)))
    step = (slowing @ graph @ slowing).tocsr()

    def walk(synsets: sparse.csr_array) -> sparse.csr_array:
        total = _PATH_WEIGHTS[0] * synsets
        for weight in _PATH_WEIGHTS[1:]:
            synsets = synsets @ step
            total = total + weight * synsets
        return normalise(total)

    around_larger = walk(larger.mean @ larger.synsets)
    around_smaller = walk(smaller.mean @ smaller.synsets)
    return {
        "paths": np.sqrt(cosines(around_larger, around_smaller)),
        "paths from larger's best sense": np.sqrt(_best_sense(larger, walk, around_smaller)),
        "paths from smaller's best sense": np.sqrt(_best_sense(smaller, walk, around_larger)),
    }


def _best_sense(
    side: Terms, represent: Callable[[sparse.csr_array], Matrix], others: Matrix
) -> Array:
    """Return the highest cosine of any sense of each lone word with its row of `others`.

    A text of several words is compared whole. `represent` turns weighted synsets into unit rows.
    """
    counts = np.array([len(senses.synsets) for senses in side.lone_senses])
    longer_texts = np.flatnonzero(counts == 0)
    lone_synsets = np.concatenate([senses.synsets for senses in side.lone_senses])
    of_words = one_hot(lone_synsets, len(side.resources.wordnet))
    of_texts = (side.mean @ side.synsets)[longer_texts]
    rows = represent(sparse.vstack([of_words, of_texts], format="csr"))
    pair_of_row = np.concatenate([np.repeat(np.arange(len(counts)), counts), longer_texts])
    best = np.zeros(len(counts))
    np.maximum.at(best, pair_of_row, (rows * others[pair_of_row]).sum(axis=1))
    return best


def taxonomy(larger: Terms, smaller: Terms) -> Family:
    """Measure how near the nearest senses are in the hierarchy, and if one is under the other."""
    ancestry = _cached_ancestry(larger.resources.wordnet)

    def compare(first: WeightedSynsets, second: WeightedSynsets) -> list[float]:
        rows = ancestry[first.synsets]
        columns = ancestry[second.synsets]
        shared = (rows @ columns.T).toarray()
        first_information = row_norms(rows)[:, None] ** 2
        second_information = row_norms(columns) ** 2
        likelihood = np.outer(first.probabilities, second.probabilities) ** 0.1
        lin_similarity = 2 * shared / (first_information + second_information)
        first_is_kind = (shared / second_information) ** 2 * likelihood
        second_is_kind = (shared / first_information) ** 2 * likelihood
        return [each.max(initial=0) for each in (lin_similarity, first_is_kind, second_is_kind)]

    values = np.array(list(map(compare, larger.all_senses, smaller.all_senses)))
    names = ("taxonomy", "larger is a kind of smaller", "smaller is a kind of larger")
    return dict(zip(names, values.T, strict=True))


def build_ancestry(hypernyms: sparse.csr_array) -> sparse.csr_array:
    """Return shape (synsets, synsets). The product of two rows is the information that they share.

    A row has a synset and its ancestors, each with the root of the information that it adds.
    """
    size = hypernyms.shape[0]
    identity = sparse.eye_array(size, dtype=np.float32, format="csr")
    ancestors = identity
    while True:
        one_level_higher = (identity + hypernyms @ ancestors).sign()
        if one_level_higher.nnz == ancestors.nnz:
            break
        ancestors = one_level_higher
    # information = -log(the share of all synsets that are at or under this one)
    information = np.log(size / ancestors.sum(axis=0))
    inherited: Array = (hypernyms * information).max(axis=1).toarray().ravel()
    added = np.sqrt((information - inherited).clip(0), dtype=np.float32)
    ancestors.data = added[ancestors.indices]
    return ancestors


def _cached_ancestry(wordnet: WordNet) -> sparse.csr_array:
    parts = ("data", "indices", "indptr")

    def build() -> Tables:
        ancestry = build_ancestry(wordnet.hypernyms)
        return Tables({part: getattr(ancestry, part) for part in parts}, {})

    arrays = wordnet.derived("ancestry", build).arrays
    return sparse.csr_array(tuple(arrays[part] for part in parts), (len(wordnet), len(wordnet)))


def supersenses(larger: Terms, smaller: Terms) -> Family:
    """Measure how far the texts speak of the same kinds of thing."""
    similarities = _products(larger, smaller, larger.supersenses, smaller.supersenses)
    overall = cosines(larger.mean @ larger.supersenses, smaller.mean @ smaller.supersenses)
    return {"super-senses": overall, **_cover_and_best("super-senses", smaller, similarities)}


def focus(larger: Terms, smaller: Terms) -> Family:
    """Measure how far each text's words agree, which sets how high a cosine can get."""
    return {
        f"focus of {name}'s {kind}": np.linalg.norm(side.mean @ vectors, axis=1)
        for name, side in (("larger", larger), ("smaller", smaller))
        for kind, vectors in (("words", side.word_vectors), ("glosses", side.gloss_vectors))
    }


def topics(larger: Terms, smaller: Terms) -> Family:
    """Return the two texts' own vectors, since people rate some subjects more kindly."""
    return {"topics": np.hstack([normalise(side.mean @ side.blends) for side in (larger, smaller)])}


def kinds(larger: Terms, smaller: Terms) -> Family:
    """Return the share of each super-sense in each text: a coarser form of `topics`."""
    return {"kinds": np.hstack([side.mean @ side.supersenses for side in (larger, smaller)])}


def matching(larger: Terms, smaller: Terms) -> Family:
    """Measure how much of each text has a match in the other, and what is left over."""
    relations = larger.resources.relations
    by_lemma = _match_words(larger, smaller, relations.lemma_matches)
    in_wordnet = _match_words(larger, smaller, relations.closest_ties)
    by_vector = Matches.best(_products(larger, smaller, larger.blends, smaller.blends))
    in_any_way = in_wordnet.or_else(by_vector)
    return {
        **_covers("by lemma", larger, smaller, by_lemma),
        **_covers("in WordNet", larger, smaller, in_wordnet),
        **_covers("in any way", larger, smaller, in_any_way),
        **_left_over(larger, smaller, in_any_way),
        "word bigrams": _bigram_cosines(larger, smaller),
    }


def synonyms(larger: Terms, smaller: Terms) -> Family:
    """Match words that differ: as near synonyms, and by the built-in vectors of their glosses."""
    resources = larger.resources
    synset_vectors = resources.inventory.synset_vectors

    def in_context(side: Terms) -> Array:
        used = columns_in_use(side.synsets)
        return normalise(
            np.asarray(side.synsets[:, used] @ synset_vectors[used].astype(np.float32))
        )

    @cache
    def common_senses(word: str) -> Array:
        synsets = list(resources.inventory.common_synsets(word))
        return normalise(synset_vectors[synsets].astype(np.float32))

    def nearest_senses(words: Sequence[str], others: Sequence[str]) -> list[float]:
        columns = np.concatenate([common_senses(other) for other in others]).T
        return [
            1 if word in others else (common_senses(word) @ columns).max(initial=0)
            for word in words
        ]

    larger_vectors = in_context(larger)
    smaller_vectors = in_context(smaller)
    by_likely_sense = Matches.best(_products(larger, smaller, larger_vectors, smaller_vectors))
    by_nearest_sense = _match_words(larger, smaller, nearest_senses)
    by_synonym = _match_words(larger, smaller, resources.relations.synonym_matches)
    by_either = by_synonym.or_else(by_nearest_sense)
    worst_of_larger = [each.min() for each in larger.by_fragment(by_either.larger)]
    worst_of_smaller = [each.min() for each in smaller.by_fragment(by_either.smaller)]
    return {
        "senses": cosines(larger.mean @ larger_vectors, smaller.mean @ smaller_vectors),
        **_covers("by synonym", larger, smaller, by_synonym),
        **_covers("by likely sense", larger, smaller, by_likely_sense),
        **_covers("by nearest sense", larger, smaller, by_nearest_sense),
        **_covers("by synonym or sense", larger, smaller, by_either),
        "worst match": np.maximum(worst_of_larger, worst_of_smaller),
    }


def _covers(way: str, larger: Terms, smaller: Terms, matches: Matches) -> Family:
    """Return the lower and the higher of the two texts' mean matches."""
    covers = [larger.mean @ matches.larger, smaller.mean @ matches.smaller]
    return {
        f"lower cover {way}": np.min(covers, axis=0),
        f"higher cover {way}": np.max(covers, axis=0),
    }


def _match_words(
    larger: Terms, smaller: Terms, match: Callable[[Sequence[str], Sequence[str]], list[float]]
) -> Matches:
    """Return the matches by `match`, which scores each of some words against all of some others."""
    of_larger = []
    of_smaller = []
    for larger_words, smaller_words in zip(larger.words, smaller.words, strict=True):
        of_larger += match(larger_words, smaller_words)
        of_smaller += match(smaller_words, larger_words)
    return Matches(np.array(of_larger, float), np.array(of_smaller, float))


def _left_over(larger: Terms, smaller: Terms, matches: Matches) -> Family:
    """Return the measures of the terms that have no good match."""
    sides = [(larger, 1 - matches.larger), (smaller, 1 - matches.smaller)]
    # For each side, shape (pairs, terms).
    unmatched = [summing_matrix(side.sizes, side.weights * gaps) for side, gaps in sides]
    amounts = [np.log1p(each.sum(axis=1)) for each in unmatched]
    first_gaps = [[each[0] for each in side.by_fragment(gaps)] for side, gaps in sides]
    values = {
        "less unmatched": np.min(amounts, axis=0),
        "more unmatched": np.max(amounts, axis=0),
        "unmatched words": cosines(unmatched[0] @ larger.blends, unmatched[1] @ smaller.blends),
        "unmatched first words": np.mean(first_gaps, axis=0),
    }
    for pos in ("noun", "verb"):
        has_pos = [name.startswith(pos) for name in SUPERSENSES]
        totals = [
            (summing_matrix(side.sizes, gaps) @ side.supersenses[:, has_pos] ** 2).sum(axis=1)
            for side, gaps in sides
        ]
        values[f"unmatched {pos}s"] = np.log1p(sum(totals))
    return values


def _bigram_cosines(larger: Terms, smaller: Terms) -> Array:
    texts = [*larger.fragments.texts, *smaller.fragments.texts]
    bigrams = count_items(pairwise(["", *split_words(text), ""]) for text in texts)
    pair_count = len(larger.sizes)
    return cosines(bigrams[:pair_count], bigrams[pair_count:])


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


# Stored models name these, so what one computes must never change: add a new one instead.
FAMILIES: dict[str, Callable[[Terms, Terms], Family]] = {
    "alignment": alignment,
    "glosses": glosses,
    "mentions": mentions,
    "paths": paths,
    "taxonomy": taxonomy,
    "supersenses": supersenses,
    "focus": focus,
    "topics": topics,
    "kinds": kinds,
    "matching": matching,
    "synonyms": synonyms,
    "encoded": encoded,
    "encoded-glosses": encoded_glosses,
}
ENCODER_FAMILIES = ("encoded", "encoded-glosses")
