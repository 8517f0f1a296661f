"""What the paper does with WordNet's graph: Personalized PageRank, and the synset space."""

import numpy as np
from scipy import sparse

from sensetag.corpora.wordnet.graph import Tables, WordNet
from sensetag.similarity.bags import Array, normalise, shares

DAMPING = 0.85
ITERATIONS = 50
DIMENSIONS = 400
SEEDS = 10
# Random Indexing, then two cycles of retraining.
CYCLES = 3


def page_rank(seeds: sparse.csr_array, graph: sparse.csr_array) -> sparse.csr_array:
    """For each row of priors, the ranks in the sub-graph of its synsets and their neighbours."""
    reached = (seeds + seeds @ graph).sorted_indices()
    # All sub-graphs are ranked at once, as the separate parts of one graph. A node is a row and
    # a synset, and is found by the number row * synsets + synset.
    size = graph.shape[0]
    rows = np.repeat(np.arange(seeds.shape[0], dtype=np.int64), np.diff(reached.indptr))
    nodes = rows * size + reached.indices
    sources, synsets = graph[reached.indices].tocoo().coords
    wanted = rows[sources] * size + synsets
    targets = np.searchsorted(nodes, wanted) % max(len(nodes), 1)
    inside = nodes[targets] == wanted
    edges = (np.ones(inside.sum()), (sources[inside], targets[inside]))
    steps = shares(sparse.csr_array(edges, shape=(len(nodes), len(nodes))))
    dead_ends, steps = np.flatnonzero(np.diff(steps.indptr) == 0), steps.T.tocsr()

    priors, seeded = np.zeros(len(nodes)), shares(seeds).tocoo()
    priors[np.searchsorted(nodes, seeded.row.astype(np.int64) * size + seeded.col)] = seeded.data
    ranks = priors
    for _ in range(ITERATIONS):
        # A walk that cannot go on starts again.
        stuck = np.bincount(rows[dead_ends], ranks[dead_ends], seeds.shape[0])[rows]
        ranks = DAMPING * (steps @ ranks + stuck * priors) + (1 - DAMPING) * priors
    return sparse.csr_array((ranks, reached.indices, reached.indptr), shape=seeds.shape)


def reflect(graph: sparse.csr_array, basis: Array, cycles: int) -> Array:
    """Reflective Random Indexing: each cycle gives a synset the sum of its neighbours' vectors."""
    for _ in range(cycles):
        basis = normalise(graph @ basis)
    return basis


def build_synset_space(wordnet: WordNet, cycles: int = CYCLES) -> Array:
    """Unit vectors times 127, so that a component takes a byte."""
    from sensetag.wordspace.random_indexing import random_vectors

    basis = random_vectors(len(wordnet), DIMENSIONS, SEEDS, np.random.default_rng(0)).toarray()
    vectors = reflect(wordnet.related, basis, cycles)
    vectors *= 127
    return np.asarray(np.rint(vectors, out=vectors), np.int8)


def open_synset_space(wordnet: WordNet) -> Array:
    built = wordnet.derived("synset-space", lambda: Tables({"v": build_synset_space(wordnet)}, {}))
    return built.arrays["v"]
