"""The 13 measures of Basile, Caputo and Semeraro (2014). Each gives a value for each pair."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import sparse

from sensetag.corpora.wordnet.graph import Tables, WordNet
from sensetag.similarity.measures.fragments import Fragments
from sensetag.similarity.vectors import (
    Array,
    columns_in_use,
    cosines,
    count_items,
    normalise,
    proportions,
)
from sensetag.wordspace.space import split_words

# From the larger and the smaller fragments of some pairs to shape (pairs,).
Measure = Callable[[Fragments, Fragments], Array]

# Personalized PageRank.
DAMPING = 0.85
ITERATIONS = 50
# The synset space: Random Indexing, then two cycles of retraining.
DIMENSIONS = 400
SEEDS = 10
CYCLES = 3

_RANKED: WeakKeyDictionary[Fragments, sparse.csr_array] = WeakKeyDictionary()


def word_vectors(side: Fragments) -> Array:
    """Return the sum of each fragment's word vectors."""
    vectors = side.resources.vectors
    return vectors.plain_sums(vectors.bags(side.words))


def bag_of_synsets(side: Fragments) -> sparse.csr_array:
    """Return shape (fragments, synsets): every sense of every word, weighted by its Lesk score."""
    return side.synsets_of_texts(side.candidates.lesk.clip(0))


def ranked_synsets(side: Fragments) -> sparse.csr_array:
    """Return shape (fragments, synsets): PageRank from each word's best sense by Lesk."""
    # Both PPR and PPR-SDS ask for these.
    if side not in _RANKED:
        _RANKED[side] = _rank_synsets(side)
    return _RANKED[side]


def _rank_synsets(side: Fragments) -> sparse.csr_array:
    lesk = side.candidates.lesk
    best = [candidate for candidate in side.candidates.best(lesk) if candidate is not None]
    priors = np.zeros(len(lesk))
    priors[best] = lesk[best].clip(0)
    return page_rank(side.synsets_of_texts(priors), side.resources.wordnet.related)


def page_rank(seeds: sparse.csr_array, graph: sparse.csr_array) -> sparse.csr_array:
    """Return, for each row of priors, the ranks in the sub-graph of its synsets and neighbours.

    All sub-graphs are ranked at once, as the separate parts of one graph. Its nodes are pairs of
    a row and a synset, sorted by the key `row * synsets + synset`.
    """
    row_count, synset_count = seeds.shape
    reached = (seeds + seeds @ graph).sorted_indices()
    row_of_node = np.repeat(np.arange(row_count, dtype=np.int64), np.diff(reached.indptr))
    keys = row_of_node * synset_count + reached.indices

    sources, target_synsets = graph[reached.indices].tocoo().coords
    target_keys = row_of_node[sources] * synset_count + target_synsets
    targets = np.searchsorted(keys, target_keys) % max(len(keys), 1)
    is_inside = keys[targets] == target_keys
    edges = (np.ones(is_inside.sum()), (sources[is_inside], targets[is_inside]))
    outgoing = proportions(sparse.csr_array(edges, shape=(len(keys), len(keys))))
    dead_ends = np.flatnonzero(np.diff(outgoing.indptr) == 0)
    incoming = outgoing.T.tocsr()

    seeded = proportions(seeds).tocoo()
    seed_keys = seeded.row.astype(np.int64) * synset_count + seeded.col
    priors = np.zeros(len(keys))
    priors[np.searchsorted(keys, seed_keys)] = seeded.data
    ranks = priors
    for _ in range(ITERATIONS):
        # A walk that cannot go on starts again.
        stuck = np.bincount(row_of_node[dead_ends], ranks[dead_ends], row_count)[row_of_node]
        ranks = DAMPING * (incoming @ ranks + stuck * priors) + (1 - DAMPING) * priors
    return sparse.csr_array((ranks, reached.indices, reached.indptr), shape=seeds.shape)


def reflect(graph: sparse.csr_array, basis: Array, cycles: int) -> Array:
    """Reflective Random Indexing: each cycle gives a synset the sum of its neighbours' vectors."""
    for _ in range(cycles):
        basis = normalise(graph @ basis)
    return basis


def build_synset_space(wordnet: WordNet, cycles: int = CYCLES) -> Array:
    """Return shape (synsets, DIMENSIONS): unit vectors times 127, so that a number is a byte."""
    # Only the first run needs the indexing libraries, which are slow to import.
    from sensetag.wordspace.random_indexing import random_vectors

    basis = random_vectors(len(wordnet), DIMENSIONS, SEEDS, np.random.default_rng(0)).toarray()
    vectors = reflect(wordnet.related, basis, cycles)
    vectors *= 127
    return np.asarray(np.rint(vectors, out=vectors), np.int8)


def synset_space(wordnet: WordNet) -> Array:
    """Return the synset space, from the cache."""
    tables = wordnet.derived("synset space", lambda: Tables({"v": build_synset_space(wordnet)}, {}))
    return tables.arrays["v"]


def in_synset_space(
    find_synsets: Callable[[Fragments], sparse.csr_array],
    side: Fragments,
    space: Array | None = None,
) -> Array:
    """Return the weighted sum of the vectors of each fragment's synsets."""
    space = synset_space(side.resources.wordnet) if space is None else space
    synsets = find_synsets(side)
    used = columns_in_use(synsets)
    return np.asarray(synsets[:, used] @ space[used].astype(np.float32))


def cosine_of(represent: Callable[[Fragments], Array | sparse.csr_array]) -> Measure:
    """Return the measure that is the cosine between these representations of the two sides."""
    return lambda larger, smaller: cosines(represent(larger.glossed), represent(smaller.glossed))


def cosine_of_counts(find_items: Callable[[str], Iterable[Hashable]]) -> Measure:
    """Return the measure that is the cosine between the counts of these items of the texts."""

    def measure(larger: Fragments, smaller: Fragments) -> Array:
        counts = count_items(find_items(text.lower()) for text in (*larger.texts, *smaller.texts))
        return cosines(counts[: len(larger.texts)], counts[len(larger.texts) :])

    return measure


def of_strings(compare: Callable[[str, str], float]) -> Measure:
    """Return the measure that applies `compare` to the two texts, in lower case."""

    def measure(larger: Fragments, smaller: Fragments) -> Array:
        pairs = zip(larger.texts, smaller.texts, strict=True)
        return np.array([compare(first.lower(), second.lower()) for first, second in pairs], float)

    return measure


def character_ngrams(size: int, text: str) -> list[str]:
    return [text[start : start + size] for start in range(len(text) - size + 1)]


def common_substring(larger: str, smaller: str) -> float:
    """Return the longest common substring's share of the shorter text.

    difflib would take minutes on long texts. This tries to beat the longest match so far at each
    start, by a step that doubles while it succeeds.
    """
    start = 0
    longest = 0
    step = 1
    while start + longest < len(smaller):
        piece = smaller[start : start + longest + step]
        if piece in larger:
            longest = len(piece)
            step *= 2
        elif step > 1:
            step = 1
        else:
            start += 1
    return longest / max(min(len(larger), len(smaller)), 1)


PAPER_MEASURES: dict[str, Measure] = {
    "DSM": cosine_of(word_vectors),
    "WSD": cosine_of(bag_of_synsets),
    "PPR": cosine_of(ranked_synsets),
    "WSD-SDS": cosine_of(partial(in_synset_space, bag_of_synsets)),
    "PPR-SDS": cosine_of(partial(in_synset_space, ranked_synsets)),
    "EDIT": of_strings(Levenshtein.distance),
    "MCS": of_strings(common_substring),
    "2-gram": cosine_of_counts(partial(character_ngrams, 2)),
    "3-gram": cosine_of_counts(partial(character_ngrams, 3)),
    "BOW": cosine_of_counts(split_words),
    "L1": of_strings(lambda larger, smaller: len(larger)),
    "L2": of_strings(lambda larger, smaller: len(smaller)),
    "DIFF": of_strings(lambda larger, smaller: len(larger) - len(smaller)),
}
# A sense has no surface to compare.
SENSE_MEASURES = ("DSM", "WSD", "PPR", "WSD-SDS", "PPR-SDS")
