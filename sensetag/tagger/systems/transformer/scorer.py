"""Scores labels and WordNet senses in one pass, on ONNX Runtime."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from sensetag.core.arrays import Booleans, Floats, Integers, Quantised, starts_of
from sensetag.core.parallel import core_count
from sensetag.core.storage import Draft, Stored
from sensetag.corpora.text.words import spelling, word_key
from sensetag.tagger.decoder import Scores
from sensetag.tagger.features import Features
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.lexicon import synset_numbers
from sensetag.tagger.lexicon.synsets import SynsetNames, SynsetVectors
from sensetag.tagger.senses import PRIOR_WIDTH, Candidates, SenseScores, Target
from sensetag.tagger.systems import Scorer, WordPieces
from sensetag.tagger.systems.transformer.graph import Architecture, Weights, open_session
from sensetag.tagger.systems.transformer.inputs import (
    NO_TOKEN,
    Vocabulary,
    Window,
    WordTypes,
    cut_windows,
    first_pieces,
    lexicon_label_count,
)

# A sense's logit is QUERY_GAIN * query · vector + its label's score + weights · priors, where the
# weights are `prior_weights` + TRUST_GAIN * the token's own.
QUERY_GAIN = 0.1
TRUST_GAIN = 0.2
# A label gains `share_weight` * log(1 + SHARE_GAIN * the probability of its senses).
SHARE_GAIN = 30

# Enough to hide the cost of reading the weights, and few enough to stay in the processor's cache.
_PIECES_AT_A_TIME = 200
# A query and a vector for every candidate of a passage would take 60 MB.
_CANDIDATES_AT_A_TIME = 1000
# The score of O for a plain word, whose other labels score 0.
_PLAIN_SCORE = 30


class NetworkOutput(NamedTuple):
    """What the network gives for some tokens.

    Attributes:
        vectors: The input of the head's last layers, shape (tokens, width).
        features: Shape (tokens, features).
        scores: Label scores with the senses' gains, shape (tokens, labels).
        candidates: The senses of each token, or None for a model with no wordnet.
        sense_log_probabilities: Of each candidate among its token's, shape (candidates,).
    """

    vectors: Floats
    features: Floats
    scores: Floats
    candidates: Candidates | None
    sense_log_probabilities: Floats


@dataclass
class TransformerScorer(Scorer):
    """A fine-tuned encoder that also reads the lexicon.

    Attributes:
        features: The lexicon and the columns that it reads.
        vocabulary: Its word pieces.
        architecture: Its depth and its attention heads.
        weights: By their names in `network.Network`. The matrices of the encoder are quantised.
        sense_vectors: Matched with each token's query. None for a model with no wordnet.
        lexicon_labels: For each label, the lexicon's label whose senses support it, or 0.
        sense_names: Set if the model has learnt from labelled senses, and so may give them.
        in_integers: Whether the encoder's products are in 8-bit integers, and not in float32.
        plain_words: Forms that are all but always O. In integers, the last layer skips them.
        word_scores: For the keys of words that adapting corrected, what to add to their scores.
        threads: The most threads to use. With None, OMP_NUM_THREADS or all cores.
    """

    features: Features
    vocabulary: Vocabulary
    architecture: Architecture
    weights: Weights
    sense_vectors: SynsetVectors | None
    lexicon_labels: Integers
    sense_names: SynsetNames | None = None
    in_integers: bool = True
    plain_words: frozenset[str] = frozenset()
    word_scores: Mapping[str, Floats] = field(default_factory=dict, repr=False)
    threads: int | None = None

    kind = "transformer"
    is_slow = True
    reads_context = True

    def __getstate__(self) -> dict[str, Any]:
        """Leave the session behind."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def has_senses(self) -> bool:
        return self.sense_names is not None

    def scores(self, batch: Batch) -> Scores:
        return Scores.of(self.run(batch).scores)

    def scores_and_senses(self, batch: Batch) -> tuple[Scores, SenseScores | None]:
        output = self.run(batch)
        if not (self.sense_names and output.candidates):
            return Scores.of(output.scores), None
        senses = SenseScores(
            output.candidates,
            output.sense_log_probabilities,
            self.lexicon_labels,
            _unit_lengths(batch.matches[batch.types]),
            self.sense_names,
        )
        return Scores.of(output.scores), senses

    def sense_scores(self, batch: Batch, targets: Sequence[Target]) -> list[Floats]:
        """Return the log-probabilities of each target's synsets, from its first token's senses."""
        output = self.run(batch)
        assert output.candidates
        sizes = output.candidates.sizes
        starts = starts_of(sizes)
        probabilities = np.exp(output.sense_log_probabilities.astype(np.float64))
        results = []
        for target in targets:
            token = batch.starts[target.sentence] + target.tokens[0]
            rows = slice(starts[token], starts[token] + sizes[token])
            is_same = synset_numbers(target.synsets)[:, None] == output.candidates.synsets[rows]
            # Where the lexicon does not lead from the words to a synset, WordNet's counts decide.
            shares = is_same @ probabilities[rows] + 1e-12 * np.array(target.weights)
            results.append(np.log(shares / shares.sum()))
        return results

    def word_pieces(self) -> WordPieces:
        numbers = self.vocabulary.tokenizer.get_vocab()
        embeddings = self.weights["pieces.weight"][np.arange(len(numbers))]
        return WordPieces(
            sorted(numbers, key=numbers.__getitem__), embeddings, self.vocabulary.split
        )

    def run(self, batch: Batch) -> NetworkOutput:
        """Return the network's output for every token of the batch."""
        word_types = WordTypes.of(batch, self.features)
        features = word_types.features[word_types.of_tokens]
        contexts = np.arange(len(batch.lengths)) if batch.contexts is None else batch.contexts
        token_pieces = word_types.token_pieces(self.vocabulary)
        windows = cut_windows(token_pieces, batch.lengths, contexts, self.vocabulary)
        is_plain = self._is_plain(batch, word_types)
        vectors, scores, *sense_outputs = self._run_windows(windows, features, is_plain)
        scores[is_plain, 0] = _PLAIN_SCORE
        if self.word_scores:
            nothing = np.zeros(scores.shape[1], np.float32)
            by_type = [self.word_scores.get(word_key(form), nothing) for form in word_types.forms]
            scores += np.reshape(by_type, (-1, len(nothing)))[word_types.of_tokens]
        if not (word_types.candidates and self.sense_vectors):
            return NetworkOutput(vectors, features, scores, None, np.zeros(0, np.float32))
        candidates = word_types.candidates.take(word_types.of_tokens)
        log_probabilities = self._score_senses(candidates, sense_outputs[0])
        scores += self._label_gains(candidates, log_probabilities)
        return NetworkOutput(vectors, features, scores, candidates, log_probabilities)

    def _is_plain(self, batch: Batch, word_types: WordTypes) -> Booleans:
        """Return which tokens need no scoring, shape (tokens,)."""
        plain_words = self.plain_words if self.in_integers else frozenset()
        is_listed = np.array([spelling(form) in plain_words for form in word_types.forms], bool)
        is_plain: Booleans = is_listed[word_types.of_tokens] & ~may_continue_span(batch)
        return is_plain

    @cached_property
    def _session(self) -> Any:
        return open_session(self.weights, self.architecture, self.in_integers)

    def _run_windows(
        self, windows: Iterable[Window], features: Floats, is_plain: Booleans
    ) -> list[Floats]:
        """Return the session's outputs in the order of the text, with zeros for plain tokens."""
        layers = ("head.down.bias", "head.labels.bias", "head.senses.bias")
        widths = [self.weights[name].shape[0] for name in layers if name in self.weights]
        outputs = [np.zeros((len(features), width), np.float32) for width in widths]
        run_group = partial(self._run_group, self._session, features, is_plain, outputs)
        groups = list(_groups_of_equal_length(windows))
        threads = min(self.threads or _default_threads(), len(groups))
        if threads > 1:
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(run_group, groups))
        else:
            list(map(run_group, groups))
        return outputs

    def _run_group(
        self,
        session: Any,
        features: Floats,
        is_plain: Booleans,
        outputs: Sequence[Floats],
        windows: Sequence[Window],
    ) -> None:
        """Fill in the rows of `outputs` for the tokens of these windows."""
        pieces = np.array([window.pieces for window in windows])
        tokens = np.array([window.tokens for window in windows]).ravel()
        embeddings = self.weights["pieces.weight"][pieces]
        embeddings += self._positions[: pieces.shape[1]]
        piece_features = features[tokens]
        piece_features[tokens == NO_TOKEN] = 0
        firsts = first_pieces(tokens)
        firsts = firsts[~is_plain[tokens[firsts]]]
        if not len(firsts):
            return
        inputs = {"embeddings": embeddings, "features": piece_features, "first_pieces": firsts}
        for output, rows in zip(outputs, session.run(None, inputs), strict=True):
            output[tokens[firsts]] = rows

    @cached_property
    def _positions(self) -> Floats:
        return self.floats("positions.weight")

    def floats(self, name: str) -> Floats:
        """Return some weights in float32."""
        weights = self.weights[name]
        return (
            weights.whole() if isinstance(weights, Quantised) else np.asarray(weights, np.float32)
        )

    def _score_senses(self, candidates: Candidates, sense_outputs: Floats) -> Floats:
        """Return each candidate's log-probability among those of its token."""
        assert self.sense_vectors
        tokens = candidates.owners
        width = self.sense_vectors.width
        queries, label_scores, trust = np.split(sense_outputs, [width, -PRIOR_WIDTH], axis=1)
        synsets, places = np.unique(candidates.synsets, return_inverse=True)
        vectors = self.sense_vectors.of(synsets)
        products = np.empty(len(tokens), np.float32)
        for start in range(0, len(tokens), _CANDIDATES_AT_A_TIME):
            part = slice(start, start + _CANDIDATES_AT_A_TIME)
            products[part] = np.einsum("cw,cw->c", queries[tokens[part]], vectors[places[part]])
        prior_weights = self.floats("head.prior_weights") + TRUST_GAIN * trust

        logits = QUERY_GAIN * products
        logits += label_scores[tokens, candidates.labels]
        logits += np.einsum("cp,cp->c", prior_weights[tokens], candidates.priors)
        sizes = candidates.sizes[candidates.sizes > 0]
        log_totals = np.logaddexp.reduceat(logits, starts_of(sizes))
        log_probabilities: Floats = logits - log_totals.repeat(sizes)
        return log_probabilities

    def _label_gains(self, candidates: Candidates, log_probabilities: Floats) -> Floats:
        """Return what the senses add to each label's score, shape (tokens, labels)."""
        shares = np.zeros((len(candidates.sizes), lexicon_label_count(self.features)), np.float32)
        np.add.at(shares, (candidates.owners, candidates.labels), np.exp(log_probabilities))
        gains = np.log1p(SHARE_GAIN * shares[:, self.lexicon_labels])
        return self.floats("head.share_weight") * gains

    def write(self, draft: Draft) -> None:
        vocabulary = self.vocabulary
        quantised = [name for name, each in self.weights.items() if isinstance(each, Quantised)]
        draft.settings["transformer"] = {
            "architecture": asdict(self.architecture),
            "special_pieces": [vocabulary.opening, vocabulary.separator, vocabulary.unknown],
            "has_sense_vectors": self.sense_vectors is not None,
            "has_senses": self.has_senses,
        }
        draft.add_json("tokenizer", vocabulary.definition)
        draft.add_json("weight-names", {name: name in quantised for name in self.weights})
        draft.add_json("plain-words", sorted(self.plain_words))
        draft.add_json("corrected-words", list(self.word_scores))
        draft.add_array("word-scores", np.array(list(self.word_scores.values()), np.float32))
        draft.add_array("lexicon-labels", self.lexicon_labels)
        for name, weights in self.weights.items():
            if isinstance(weights, Quantised):
                weights.write(draft, name)
            else:
                draft.add_array(name, weights)
        for table in (self.sense_vectors, self.sense_names):
            if table:
                table.write(draft)

    @classmethod
    def read(cls, stored: Stored, features: Features) -> TransformerScorer:
        settings = stored.settings["transformer"]
        weights = {
            name: Quantised.read(stored, name) if is_quantised else stored.array(name)
            for name, is_quantised in stored.json("weight-names").items()
        }
        scorer = cls(
            features,
            Vocabulary(stored.json("tokenizer"), *settings["special_pieces"]),
            Architecture(**settings["architecture"]),
            weights,
            SynsetVectors.read(stored) if settings["has_sense_vectors"] else None,
            stored.array("lexicon-labels"),
            plain_words=frozenset(stored.json("plain-words")),
        )
        words = stored.json("corrected-words")
        scorer.word_scores = dict(zip(words, stored.array("word-scores"), strict=True))
        if scorer.sense_vectors and settings["has_senses"]:
            scorer.sense_names = SynsetNames.read(stored, scorer.sense_vectors.synsets)
        return scorer


def may_continue_span(batch: Batch) -> Booleans:
    """Return which tokens lie in a multiword unit or just after a capital, shape (tokens,).

    Only there does a function word take a label, as in `House of the Lord`.
    """
    # A type of -1 lies before its sentence.
    is_capitalised = np.append(batch.is_capitalised, False)
    follows_capital = is_capitalised[batch.types_at([-2, -1])].any(axis=0)
    may_continue: Booleans = follows_capital | (batch.matches[batch.types] > 0)
    return may_continue


def _default_threads() -> int:
    """Return the limit that numerical libraries obey, and that workers set, or else all cores."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() else core_count()


def _groups_of_equal_length(windows: Iterable[Window]) -> Iterator[list[Window]]:
    """Yield the windows to run together, which need no padding.

    Padding would change the order of sums, and so make a window's scores depend on its group.
    """
    by_length = defaultdict(list)
    for window in windows:
        by_length[len(window.pieces)].append(window)
    for length, group in by_length.items():
        size = max(_PIECES_AT_A_TIME // length, 1)
        for start in range(0, len(group), size):
            yield group[start : start + size]


def _unit_lengths(matches: Integers) -> Integers:
    """Return the length of the multiword unit that starts at each token, or 0."""
    is_inside = (matches > 0) & (matches % 2 == 0)
    starts = np.flatnonzero(~is_inside)
    lengths = np.zeros(len(matches), np.int64)
    lengths[starts] = np.diff(starts, append=len(matches))
    return np.where(matches > 0, lengths, 0)
