"""Chooses the text that a teacher labels, so that rare senses and names are met often."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize

from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.text.words import word_key
from sensetag.corpora.wikipedia.sources import read_documents
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.lexicon import Lexicon

MIN_LENGTH = 5
MAX_LENGTH = 40
MIN_LOWER_CASE_SHARE = 0.4
TOPICS = 12
ROUNDS = 80
# An ambiguous word is worth from 1 to the root of 3.
NAME_WORTH = 0.6
OTHER_WORTH = 0.15
WORDS_AT_A_TIME = 50_000

Forms = tuple[str, ...]


def texts(data: Path, *names: str) -> Iterator[str]:
    return (document.text for document in read_documents([data / name for name in names]))


def prose(paragraphs: Iterable[str], tokeniser: Tokeniser) -> list[Forms]:
    """Return the distinct sentences of some paragraphs, without lists and headings."""
    # Equal forms share one string, which saves most of the memory.
    shared: dict[str, str] = {}
    sentences: dict[Forms, None] = {}
    for paragraph in paragraphs:
        for sentence in tokeniser.sentences(paragraph):
            if is_prose(sentence.forms):
                sentences[tuple(shared.setdefault(form, form) for form in sentence.forms)] = None
    return list(sentences)


def is_prose(forms: Sequence[str]) -> bool:
    return (
        MIN_LENGTH <= len(forms) <= MAX_LENGTH
        and sum(map(str.islower, forms)) >= MIN_LOWER_CASE_SHARE * len(forms)
        and not forms[-1].isalnum()
    )


def ambiguity_of(keys: Sequence[str], lexicon: Lexicon) -> np.ndarray:
    """Return the root of each word's number of classes beyond the first, up to three."""
    class_counts = []
    for start in range(0, len(keys), WORDS_AT_A_TIME):
        profiles = lexicon.look_up(keys[start : start + WORDS_AT_A_TIME]).profiles
        class_counts.append(np.count_nonzero(profiles[:, : len(lexicon.classes)], axis=1))
    return np.sqrt(np.clip(np.concatenate(class_counts) - 1, 0, 3))


def choose(
    pool: list[Forms], tokens: int, lexicon: Lexicon, vectors: WordVectors | None
) -> list[Forms]:
    """Return about `tokens` of the pool, taking first the sentences whose words are seldom met.

    With `vectors`, sentences are clustered into topics, and an ambiguous word counts apart in each,
    since its rarer senses keep other company.
    """
    numbers: dict[str, int] = defaultdict(count().__next__)
    word_of_token = np.fromiter(map(numbers.__getitem__, chain.from_iterable(pool)), np.int64)
    lengths = np.array(list(map(len, pool)))
    sentence_of_token = np.repeat(np.arange(len(pool)), lengths)
    keys = list(map(word_key, numbers))
    frequencies = np.bincount(word_of_token)

    # A name is commoner than its own lower case.
    key_frequencies = [frequencies[numbers[key]] if key in numbers else 0 for key in keys]
    is_name = key_frequencies < frequencies
    ambiguity = ambiguity_of(keys, lexicon)
    worth = np.where(is_name, NAME_WORTH, np.maximum(ambiguity, OTHER_WORTH))
    worth *= np.log(np.minimum(frequencies, 300))
    worth[[not key[0].isalpha() for key in keys]] = 0

    topics = np.zeros(len(pool), np.int64)
    if vectors:
        # Smooth inverse frequency (Arora et al. 2017).
        weights = (1 / (1 + 1e4 * frequencies / len(word_of_token))).astype(np.float32)
        bags = sparse.csr_array((weights[word_of_token], (sentence_of_token, word_of_token)))
        clustering = MiniBatchKMeans(TOPICS, random_state=0, n_init=3)
        topics = clustering.fit_predict(normalize(bags @ vectors.of(keys)))

    # A *use* is a word in a topic. A word that does not count by topic has only topic 0.
    counts_by_topic = (ambiguity > 0) & ~is_name
    topic_of_token = np.where(counts_by_topic[word_of_token], topics[sentence_of_token], 0)
    uses = word_of_token * TOPICS + topic_of_token
    ones = np.ones(len(uses), np.float32)
    has_use = sparse.csr_array((ones, (sentence_of_token, uses))).sign()
    use_worth = np.repeat(np.where(counts_by_topic, worth / 2, worth), TOPICS)[: has_use.shape[1]]

    times_met = np.zeros(has_use.shape[1])
    is_chosen = np.zeros(len(pool), bool)
    random = np.random.default_rng(0)
    for _ in range(ROUNDS):
        gains = has_use @ (use_worth / (1 + times_met)) / (lengths + 4)
        # Noise keeps one round from filling up with a single word.
        gains *= random.uniform(0.5, 1, len(pool))
        best_first = np.flatnonzero(~is_chosen)[np.argsort(-gains[~is_chosen])]
        taken = best_first[: np.searchsorted(np.cumsum(lengths[best_first]), tokens / ROUNDS) + 1]
        is_chosen[taken] = True
        times_met += has_use[taken].sum(axis=0)
    return [pool[number] for number in np.flatnonzero(is_chosen)]
