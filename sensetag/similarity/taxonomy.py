"""WordNet's hierarchy, as a matrix that tells how much two synsets have in common."""

import numpy as np
from scipy import sparse

from sensetag.corpora.wordnet.graph import Tables, WordNet
from sensetag.similarity.bags import Array

_PARTS = ("data", "indices", "indptr")


def open_ancestry(wordnet: WordNet) -> sparse.csr_array:
    """Synsets by synsets. The product of two rows is the information that the two synsets share."""

    def build() -> Tables:
        ancestry = build_ancestry(wordnet.hypernyms)
        return Tables({part: getattr(ancestry, part) for part in _PARTS}, {})

    arrays = wordnet.derived("ancestry", build).arrays
    return sparse.csr_array(tuple(arrays[part] for part in _PARTS), shape=(len(wordnet),) * 2)


def build_ancestry(hypernyms: sparse.csr_array) -> sparse.csr_array:
    """A synset and its ancestors, each with the root of the information that it adds."""
    size = hypernyms.shape[0]
    itself = ancestors = sparse.eye_array(size, dtype=np.float32, format="csr")
    while (higher := (itself + hypernyms @ ancestors).sign()).nnz > ancestors.nnz:
        ancestors = higher
    # information = -log(the share of all synsets that are at or under this one)
    information = np.log(size / ancestors.sum(axis=0))
    inherited: Array = (hypernyms * information).max(axis=1).toarray().ravel()
    ancestors.data = np.sqrt((information - inherited).clip(0), dtype=np.float32)[ancestors.indices]
    return ancestors
