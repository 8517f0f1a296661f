"""Chooses the text that a teacher labels, so that rare senses and names are met often."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, count

import numpy as np
from scipy import sparse
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize

from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.text.words import word_key
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.lexicon import Lexicon

SHORTEST, LONGEST = 5, 40
TOPICS, ROUNDS = 12, 80
NAME_WORTH, OTHER_WORTH = 0.6, 0.15

Forms = tuple[str, ...]


def prose(paragraphs: Iterable[str], tokeniser: Tokeniser) -> list[Forms]:
    """The distinct sentences of some paragraphs, without lists and headings."""
    spellings: dict[str, str] = {}
    return list(
        dict.fromkeys(
            tuple(map(spellings.setdefault, forms, forms))
            for paragraph in paragraphs
            for forms in (sentence.forms for sentence in tokeniser.sentences(paragraph))
            if SHORTEST <= len(forms) <= LONGEST
            and sum(map(str.islower, forms)) >= 0.4 * len(forms)
            and not forms[-1].isalnum()
        )
    )


def choose(
    pool: list[Forms], tokens: int, lexicon: Lexicon, vectors: WordVectors | None
) -> list[Forms]:
    """About `tokens` of the pool, taking first the sentences whose words are still seldom met.

    An ambiguous word counts apart in each topic, since its rarer senses keep other company.
    """
    numbers: dict[str, int] = defaultdict(count().__next__)
    lengths = np.array(list(map(len, pool)))
    words = np.fromiter(map(numbers.__getitem__, chain.from_iterable(pool)), np.int64)
    sentences = np.repeat(np.arange(len(pool)), lengths)
    keys = list(map(word_key, numbers))
    frequencies = np.bincount(words)

    parts = [lexicon.look_up(keys[at : at + 50_000]) for at in range(0, len(keys), 50_000)]
    shares = np.vstack([part.profiles[:, : len(lexicon.classes)] for part in parts])
    ambiguity = np.sqrt(np.clip(np.count_nonzero(shares, axis=1) - 1, 0, 3))
    lower_case = Counter(dict(zip(numbers, frequencies.tolist(), strict=True)))
    is_name = np.array([lower_case[key] < n for key, n in zip(keys, frequencies, strict=True)])
    worth = np.where(is_name, NAME_WORTH, np.maximum(ambiguity, OTHER_WORTH))
    worth *= [key[0].isalpha() for key in keys] * np.log(np.minimum(frequencies, 300))

    topics = np.zeros(len(pool), np.int64)
    if vectors:
        weights = 1 / (1 + 1e4 * frequencies / len(words))
        bags = sparse.csr_array((weights[words].astype(np.float32), (sentences, words)))
        meanings = normalize(bags @ vectors.of(keys))
        topics = MiniBatchKMeans(TOPICS, random_state=0, n_init=3).fit_predict(meanings)
    by_topic = (ambiguity > 0) & ~is_name
    uses = words * TOPICS + topics[sentences] * by_topic[words]
    has = sparse.csr_array((np.ones(len(uses), np.float32), (sentences, uses))).sign()
    worth = np.repeat(worth * np.where(by_topic, 0.5, 1), TOPICS)[: has.shape[1]]

    met, is_chosen = np.zeros(has.shape[1]), np.zeros(len(pool), bool)
    random = np.random.default_rng(0)
    for _ in range(ROUNDS):
        # Noise keeps one round from filling up with a single word.
        gains = has @ (worth / (1 + met)) / (lengths + 4) * random.uniform(0.5, 1, len(pool))
        order = np.flatnonzero(~is_chosen)[np.argsort(-gains[~is_chosen])]
        taken = order[: np.searchsorted(np.cumsum(lengths[order]), tokens / ROUNDS) + 1]
        is_chosen[taken] = True
        met += has[taken].sum(axis=0)
    return [pool[at] for at in np.flatnonzero(is_chosen)]
