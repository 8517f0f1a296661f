"""Training text as arrays, and its minibatches (extra `encoder`)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from sensetag.core.arrays import Booleans, Floats, Integers, positions_in, ranges, starts_of
from sensetag.corpora.labels import UNANNOTATED
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.contexts import context_numbers
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import Features
from sensetag.tagger.features.batch import lengths_of
from sensetag.tagger.senses import (
    LOG_READING_SHARE,
    LOG_SHARE_OF_READING,
    LOG_WEIGHT,
    PRIOR_WIDTH,
    Candidates,
)
from sensetag.tagger.systems.transformer.inputs import (
    CASE_FEATURES,
    NO_TOKEN,
    WINDOW_PIECES,
    Vocabulary,
    WordTypes,
    cut_windows,
    first_pieces,
)
from sensetag.tagger.systems.transformer.network import Minibatch, Network

# Two partial labels, beside `_` and `B-a|b`: a content word of any class, and a function word,
# which is O or continues a multiword unit.
ANY_CLASS = "+"
NO_OWN_CLASS = "-"
NO_SYNSET = -1

_PADDING = -1


@dataclass(frozen=True)
class Part:
    """Some sentences, and how to learn from them.

    Attributes:
        sentences: With labels, or raw.
        features: With the lexicon of their language.
        synsets: The gold synset number of each token, or NO_SYNSET.
        repeats: How often a sentence comes in an epoch. It need not be whole.
        weight: How much each token's gold label counts.
        context_share: The chance that a sentence is read with the one that it runs on from.
        is_counted: Whether WordNet's tag counts were taken from these very tokens.
    """

    sentences: Sequence[Sentence]
    features: Features
    synsets: Integers | None = None
    repeats: float = 1.0
    weight: float = 1.0
    context_share: float = 0.8
    is_counted: bool = False


@dataclass(frozen=True)
class Noise:
    """What is hidden from a network, so that it does not lean on it.

    Attributes:
        lexicon_dropout: The share of tokens whose word the lexicon is said to lack.
        lower_case: The share of windows whose capitals are hidden from the features.
        hides_counts: Whether the features only tell which classes are possible, and a counted
            token is taken out of its sense's count. Only a teacher can have this, since it must
            also label so.
    """

    lexicon_dropout: float = 0.0
    lower_case: float = 0.0
    hides_counts: bool = False


class Windows(NamedTuple):
    """Pieces, and the corpus's token for each. Both have shape (windows, WINDOW_PIECES)."""

    pieces: Integers
    tokens: Integers

    @property
    def lengths(self) -> Integers:
        lengths: Integers = (self.pieces != _PADDING).sum(axis=1)
        return lengths


class Selection(NamedTuple):
    """Where a minibatch lies in the corpus.

    Attributes:
        tokens: Shape (tokens,).
        slots: Each candidate's place among those of all the corpus's tokens, shape (candidates,).
        is_gold: Whether each candidate is its token's gold sense, shape (candidates,).
    """

    tokens: Integers
    slots: Integers
    is_gold: Booleans


class Examples:
    """The parts end to end. Each part has its own word types, since it has its own lexicon."""

    def __init__(self, parts: Sequence[Part], decoder: Decoder) -> None:
        self.parts = parts
        self.decoder = decoder
        described = [WordTypes.of(p.features.encode(p.sentences), p.features) for p in parts]
        first_types = starts_of(np.array([len(each.forms) for each in described]))
        self._types = np.concatenate(
            [each.of_tokens + first for each, first in zip(described, first_types, strict=True)]
        )
        self._forms = [form for each in described for form in each.forms]
        self._features = np.vstack([each.features for each in described])
        self._candidates = Candidates.joined([_candidates(each) for each in described])

        sentences = [sentence for part in parts for sentence in part.sentences]
        self._lengths = lengths_of(sentences)
        self._contexts = context_numbers(sentences)
        self._part_sizes = np.array([len(part.sentences) for part in parts])
        token_counts = [len(each.of_tokens) for each in described]
        self.weights = np.repeat(
            np.array([part.weight for part in parts], np.float32), token_counts
        )
        self._is_counted = np.repeat([part.is_counted for part in parts], token_counts)
        self._synsets = np.concatenate(
            [
                np.full(count, NO_SYNSET) if part.synsets is None else part.synsets
                for part, count in zip(parts, token_counts, strict=True)
            ]
        )
        self._label_sets, self._allowed = _label_sets(sentences, decoder)

    @property
    def token_count(self) -> int:
        return len(self._types)

    @property
    def slot_count(self) -> int:
        """The number of candidate senses of all tokens."""
        return int(self._candidates.sizes[self._types].sum())

    @property
    def feature_count(self) -> int:
        return int(self._features.shape[1])

    @cached_property
    def _first_slots(self) -> Integers:
        return starts_of(self._candidates.sizes[self._types])

    def allowed(self, tokens: Integers) -> Booleans:
        """Return the labels that each token's gold label admits, shape (tokens, labels)."""
        return self._allowed[self._label_sets[tokens]]

    def all_windows(self, vocabulary: Vocabulary) -> Windows:
        """Return each sentence once, read as in tagging."""
        return self._windows(np.arange(len(self._lengths)), self._contexts, vocabulary)

    def sample_windows(self, vocabulary: Vocabulary, random: np.random.Generator) -> Windows:
        """Return one epoch's sentences, as each part's `repeats` and `context_share` say."""
        chosen = []
        is_alone = []
        for part, first in zip(self.parts, starts_of(self._part_sizes), strict=True):
            count = len(part.sentences)
            # A share of a part is one stretch of it, which keeps its sentences in their context.
            start = random.integers(count)
            sentences = first + (start + np.arange(round(part.repeats * count))) % count
            chosen.append(sentences)
            is_alone.append(random.random(len(sentences)) >= part.context_share)
        sentences = np.concatenate(chosen)
        runs_on = (np.diff(self._contexts[sentences]) == 0) & (np.diff(sentences) == 1)
        opens_context = np.concatenate(is_alone) | np.append(True, ~runs_on)
        return self._windows(sentences, np.cumsum(opens_context), vocabulary)

    def _windows(self, sentences: Integers, contexts: Integers, vocabulary: Vocabulary) -> Windows:
        lengths = self._lengths[sentences]
        tokens = ranges(starts_of(self._lengths)[sentences], lengths)
        type_pieces = vocabulary.split(self._forms)
        token_pieces = map(type_pieces.__getitem__, self._types[tokens])
        rows = []
        for window in cut_windows(token_pieces, lengths, contexts, vocabulary):
            row = np.full((2, WINDOW_PIECES), _PADDING, np.int32)
            row[:, : len(window.pieces)] = window
            rows.append(row)
        pieces, places = np.stack(rows, axis=1)
        return Windows(pieces, np.where(places < 0, NO_TOKEN, tokens[places]))

    def minibatch(
        self, windows: Windows, network: Network, noise: Noise, random: np.random.Generator
    ) -> tuple[Minibatch, Selection]:
        """Return the network's input for some windows, on its device."""
        length = windows.lengths.max()
        pieces = windows.pieces[:, :length]
        piece_tokens = windows.tokens[:, :length]
        firsts = first_pieces(piece_tokens)
        tokens = piece_tokens.ravel()[firsts]
        features = self._features[self._types[tokens]]

        is_hidden = random.random(len(tokens)) < noise.lexicon_dropout
        features[is_hidden, :-CASE_FEATURES] = 0
        is_lower_case = random.random(len(pieces)) < noise.lower_case
        features[is_lower_case[firsts // length], -CASE_FEATURES:-1] = 0

        listed = np.flatnonzero(~is_hidden)
        candidates = self._candidates.take(self._types[tokens[listed]])
        owners = listed[candidates.owners]
        slots = ranges(self._first_slots[tokens[listed]], candidates.sizes)
        is_gold = candidates.synsets == self._synsets[tokens[owners]]
        priors = candidates.priors
        if noise.hides_counts:
            features = np.float32(0.5) * (features > 0)
            priors = _without_own_count(priors, is_gold & self._is_counted[tokens[owners]])

        token_of_piece = np.searchsorted(firsts, np.arange(pieces.size), side="right") - 1
        piece_features = features[token_of_piece].reshape(*pieces.shape, -1)
        piece_features[piece_tokens == NO_TOKEN] = 0
        synsets = network.senses.synsets if network.senses else candidates.synsets
        arrays = (
            np.maximum(pieces, 0),
            pieces != _PADDING,
            piece_features,
            firsts,
            owners,
            positions_in(synsets, candidates.synsets),
            candidates.labels,
            priors,
        )
        batch = Minibatch(*(torch.as_tensor(array, device=network.device) for array in arrays))
        return batch, Selection(tokens, slots, is_gold)


def _candidates(word_types: WordTypes) -> Candidates:
    """Return the types' senses, which are none if the lexicon is no wordnet."""
    nothing = np.zeros(0, np.int64)
    sizes = np.zeros(len(word_types.forms), np.int64)
    no_senses = Candidates(sizes, nothing, nothing, np.zeros((0, PRIOR_WIDTH), np.float32))
    return word_types.candidates or no_senses


def _label_sets(sentences: Sequence[Sentence], decoder: Decoder) -> tuple[Integers, Booleans]:
    """Return each token's row in a table, and that table of the labels that gold labels admit."""
    rows = {UNANNOTATED: 0, ANY_CLASS: 1, NO_OWN_CLASS: 2}
    labels = (label for each in sentences for label in each.labels or [UNANNOTATED] * len(each))
    label_sets = np.fromiter((rows.setdefault(label, len(rows)) for label in labels), np.int32)
    allowed = decoder.allowed(list(rows))
    is_outside = np.arange(len(decoder.labels)) == 0
    allowed[rows[ANY_CLASS]] = ~is_outside
    allowed[rows[NO_OWN_CLASS]] = is_outside | np.char.startswith(decoder.labels, "I-")
    return label_sets, allowed


def _without_own_count(priors: Floats, is_own: Booleans) -> Floats:
    """Return priors that give only each sense's weight, less the count of the token itself.

    A count that includes the answer would teach a model to trust counts too far.
    """
    weights = np.expm1(priors[:, LOG_WEIGHT])
    weights[is_own & (weights > 1.01)] -= 1
    discounted = priors.copy()
    discounted[:, LOG_SHARE_OF_READING] = np.log(np.maximum(weights, 0.02))
    discounted[:, LOG_WEIGHT] = np.log1p(weights)
    discounted[:, LOG_READING_SHARE] = 0
    return discounted
