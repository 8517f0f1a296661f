"""The 13 measures of the similarity paper. Each gives one value for each pair of a batch."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import sparse

from sensetag.similarity.bags import Array, columns_in_use, cosines, count_items
from sensetag.similarity.fragments import Fragments
from sensetag.wordspace.tokens import split_words

Measure = Callable[[Fragments, Fragments], Array]


def cosine_of(represent: Callable[[Fragments], Array | sparse.csr_array]) -> Measure:
    return lambda larger, smaller: cosines(represent(larger.glossed), represent(smaller.glossed))


def _word_vectors(side: Fragments) -> Array:
    vectors = side.resources.vectors
    return vectors.add(vectors.bags(side.words))


def _in_synset_space(side: Fragments, synsets: sparse.csr_array) -> Array:
    used = columns_in_use(synsets)
    return np.asarray(synsets[:, used] @ side.resources.synset_space[used].astype(np.float32))


def of_texts(compare: Callable[[str, str], float]) -> Measure:
    """A measure that needs only the two texts, in lower case."""

    def measure(larger: Fragments, smaller: Fragments) -> Array:
        pairs = zip(larger.texts, smaller.texts, strict=True)
        return np.array([compare(first.lower(), second.lower()) for first, second in pairs], float)

    return measure


def cosine_of_items(items: Callable[[str], Iterable[Hashable]]) -> Measure:
    """The cosine between the counts of what `items` finds in each text."""

    def measure(larger: Fragments, smaller: Fragments) -> Array:
        counts = count_items(items(text.lower()) for text in (*larger.texts, *smaller.texts))
        return cosines(counts[: len(larger.texts)], counts[len(larger.texts) :])

    return measure


def character_ngrams(size: int, text: str) -> list[str]:
    return [text[start : start + size] for start in range(len(text) - size + 1)]


def common_substring(larger: str, smaller: str) -> float:
    """The longest one's share of the shorter text. difflib would take minutes on long texts."""
    start, longest, step = 0, 0, 1
    while start + longest < len(smaller):
        piece = smaller[start : start + longest + step]
        if piece in larger:
            longest, step = len(piece), 2 * step
        else:
            start, step = start + (step == 1), 1
    return longest / max(min(len(larger), len(smaller)), 1)


PAPER_MEASURES: dict[str, Measure] = {
    "DSM": cosine_of(_word_vectors),
    "WSD": cosine_of(lambda side: side.bag_of_synsets),
    "PPR": cosine_of(lambda side: side.ranked_synsets),
    "WSD-SDS": cosine_of(lambda side: _in_synset_space(side, side.bag_of_synsets)),
    "PPR-SDS": cosine_of(lambda side: _in_synset_space(side, side.ranked_synsets)),
    "EDIT": of_texts(Levenshtein.distance),
    "MCS": of_texts(common_substring),
    "2-gram": cosine_of_items(partial(character_ngrams, 2)),
    "3-gram": cosine_of_items(partial(character_ngrams, 3)),
    "BOW": cosine_of_items(split_words),
    "L1": of_texts(lambda larger, smaller: len(larger)),
    "L2": of_texts(lambda larger, smaller: len(smaller)),
    "DIFF": of_texts(lambda larger, smaller: len(larger) - len(smaller)),
}
# A sense has no surface to compare.
SENSE_MEASURES = tuple(PAPER_MEASURES)[:5]
