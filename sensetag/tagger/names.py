"""Pools what a document says of each name, so that one name keeps one class."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensetag.core.arrays import Floats, Integers, hash_runs, ranges
from sensetag.tagger.contexts import document_numbers as document_numbers  # MOVED
from sensetag.tagger.decoder import Decoder, Scores
from sensetag.tagger.features.batch import Batch

# Added to each probability, so that no single mention can rule a class out for the others.
_SMOOTHING = 0.05
# A mention keeps its own class where its context favours that by more than 1 / this.
_EXCEPTION = 0.01


class Mentions(NamedTuple):
    """Capitalised noun spans. Each array has a row for each.

    Attributes:
        starts: The span's first token.
        lengths: Its number of tokens.
        is_mid_sentence: Whether a token of its sentence precedes it.
        names: A hash of its document and its words.
        scores: The calibrated score of each class of nouns, shape (mentions, classes).
    """

    starts: Integers
    lengths: Integers
    is_mid_sentence: NDArray[np.bool_]
    names: Integers
    scores: Floats


class NamePool:
    """Gathers mentions batch by batch. Tokens are numbered across the batches."""

    def __init__(self, decoder: Decoder, temperature: float) -> None:
        self._class_count = len(decoder.classes)
        self._temperature = np.float32(temperature)
        self._opens_noun = np.array([label.startswith("B-noun.") for label in decoder.labels])
        self._noun_labels = np.flatnonzero(self._opens_noun)
        self._batches: list[Mentions] = []
        self._token_count = 0

    def add(self, batch: Batch, scores: Scores, path: Integers, documents: Integers) -> None:
        """Note a batch's mentions. `path` has its labels, and `documents` a number a sentence."""
        if not len(self._noun_labels):
            return
        is_capitalised = batch.is_capitalised[batch.types]
        starts = np.flatnonzero(is_capitalised & self._opens_noun[path])
        boundaries = np.append(np.flatnonzero(path <= self._class_count), len(path))
        stops = boundaries[np.searchsorted(boundaries, starts, side="right")]
        ends_in_capital = is_capitalised[stops - 1]
        lengths = (stops - starts)[ends_in_capital]
        starts = starts[ends_in_capital]

        span_scores = scores.at(starts)[:, self._noun_labels]
        inside_tokens = ranges(starts + 1, lengths - 1)
        inside_scores = scores.at(inside_tokens)[:, self._noun_labels + self._class_count]
        np.add.at(span_scores, np.repeat(np.arange(len(starts)), lengths - 1), inside_scores)
        span_scores /= self._temperature

        sentences = np.searchsorted(batch.starts, starts, side="right") - 1
        names = hash_runs(batch.hashes[batch.types], starts, lengths) + documents[sentences]
        is_mid_sentence = starts > batch.starts[sentences]
        starts += self._token_count
        self._batches.append(Mentions(starts, lengths, is_mid_sentence, names, span_scores))
        self._token_count += len(path)

    def settle(
        self, path: Integers, confidences: Floats | None, class_probabilities: Floats | None
    ) -> None:
        """Give each mention the class that it and its namesakes favour, in the given arrays.

        Spans keep their extent.
        """
        if not self._batches:
            return
        mentions = Mentions(*map(np.concatenate, zip(*self._batches, strict=True)))
        _, names = np.unique(mentions.names, return_inverse=True)
        # A word that is capitalised only at the start of a sentence is no name.
        is_name = np.bincount(names, mentions.is_mid_sentence) > 0
        is_pooled = (is_name & (np.bincount(names) > 1))[names]
        starts = mentions.starts[is_pooled]
        lengths = mentions.lengths[is_pooled]
        names = names[is_pooled]

        own = _softmax(mentions.scores[is_pooled])
        evidence = np.log(own + _SMOOTHING)
        totals = np.column_stack([np.bincount(names, column) for column in evidence.T])
        from_namesakes = _softmax(totals[names] - evidence)
        pooled = own * (from_namesakes + _EXCEPTION)
        pooled /= pooled.sum(axis=1, keepdims=True)

        tokens = ranges(starts, lengths)
        mention_of_token = np.repeat(np.arange(len(starts)), lengths)
        old_classes = np.searchsorted(self._noun_labels, path[starts])
        # The labels B- and I- of a class lie a fixed distance apart, so both shift alike.
        shifts = self._noun_labels[pooled.argmax(axis=1)] - path[starts]
        path[tokens] += shifts[mention_of_token]
        if confidences is not None:
            gains = pooled.max(axis=1) / own[np.arange(len(starts)), old_classes]
            confidences[tokens] = np.minimum(confidences[tokens] * gains[mention_of_token], 1)
        if class_probabilities is not None:
            cells = (tokens[:, None], self._noun_labels)
            noun_probabilities = class_probabilities[cells].sum(axis=1, keepdims=True)
            class_probabilities[cells] = noun_probabilities * pooled[mention_of_token]


def _softmax(scores: Floats) -> Floats:
    shares: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares
