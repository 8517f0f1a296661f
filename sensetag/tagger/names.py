"""Pools what a document says of each name, so that one name keeps one class."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sensetag.core.arrays import Floats, Integers, hash_runs, ranges
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.scores import Scores

# No single mention can rule a class out for the others.
_DOUBT = 0.05
# A mention keeps its own class where its context favours that by more than 1 / this.
_EXCEPTION = 0.01


def document_numbers(sentences: Sequence[Sentence]) -> Integers:
    """Consecutive sentences of a document share a number. A bare `Sentence(words)` has its own."""
    places = [(each.source, each.document) for each in sentences]
    before = [None, *places]
    return np.cumsum([a != b or a == ("text", None) for a, b in zip(places, before, strict=False)])


class Mentions:
    """Capitalised noun spans, gathered batch by batch. Tokens are numbered across the batches."""

    def __init__(self, decoder: Decoder, temperature: float) -> None:
        self._class_count, self._temperature = len(decoder.classes), temperature
        self._is_noun = np.array([label.startswith("B-noun.") for label in decoder.labels])
        self._nouns = np.flatnonzero(self._is_noun)
        self._parts: list[tuple[Integers, Integers, NDArray[np.bool_], Integers, Floats]] = []
        self._tokens = 0

    def add(self, batch: Batch, scores: Scores, path: Integers, documents: Integers) -> None:
        """`documents` has a number for each sentence."""
        if not len(self._nouns):
            return
        is_capitalised = batch.is_capitalised[batch.types]
        starts = np.flatnonzero(is_capitalised & self._is_noun[path])
        openings = np.append(np.flatnonzero(path <= self._class_count), len(path))
        stops = openings[np.searchsorted(openings, starts, side="right")]
        starts, sizes = (each[is_capitalised[stops - 1]] for each in (starts, stops - starts))

        rows = scores.at(starts)[:, self._nouns]
        inside = scores.at(ranges(starts + 1, sizes - 1))[:, self._nouns + self._class_count]
        np.add.at(rows, np.repeat(np.arange(len(starts)), sizes - 1), inside)
        rows /= np.float32(self._temperature)

        # A name is known by a hash of its document and its words.
        sentences = np.searchsorted(batch.starts, starts, side="right") - 1
        names = hash_runs(batch.hashes[batch.types], starts, sizes) + documents[sentences]
        is_inner = starts > batch.starts[sentences]
        self._parts.append((starts + self._tokens, sizes, is_inner, names, rows))
        self._tokens += len(path)

    def settle(self, path: Integers, confidences: Floats | None, by_class: Floats | None) -> None:
        """Give each mention the class that it and its namesakes favour. Spans keep their extent."""
        if not self._parts:
            return
        starts, sizes, is_inner, names, rows = map(np.concatenate, zip(*self._parts, strict=True))
        names = np.unique(names, return_inverse=True)[1]
        # A word that is capitalised only at the start of a sentence is no name.
        is_name = (np.bincount(names, is_inner) > 0) & (np.bincount(names) > 1)
        alone = _softmax(rows[is_name[names]])
        starts, sizes, names = (each[is_name[names]] for each in (starts, sizes, names))
        evidence = np.log(alone + _DOUBT)
        totals = np.column_stack([np.bincount(names, column) for column in evidence.T])
        pooled = alone * (_softmax(totals[names] - evidence) + _EXCEPTION)
        pooled /= pooled.sum(axis=1, keepdims=True)

        tokens, mentions = ranges(starts, sizes), np.repeat(np.arange(len(starts)), sizes)
        before, after = np.searchsorted(self._nouns, path[starts]), pooled.argmax(axis=1)
        path[tokens] += (self._nouns[after] - path[starts])[mentions]
        if confidences is not None:
            gains = pooled.max(axis=1) / alone[np.arange(len(starts)), before]
            confidences[tokens] = np.minimum(confidences[tokens] * gains[mentions], 1)
        if by_class is not None:
            cells = tokens[:, None], self._nouns
            by_class[cells] = by_class[cells].sum(axis=1, keepdims=True) * pooled[mentions]


def _softmax(scores: Floats) -> Floats:
    shares: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares
