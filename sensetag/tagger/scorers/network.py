"""Scores labels with a small convolutional network that needs only NumPy.

Most of its work is done once for each type, and little for each token.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensetag.core.arrays import Floats, Integers, Quantised
from sensetag.core.storage import Draft, Stored
from sensetag.tagger.features import NONE, Features
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.scorers.places import (
    NEAR,
    OF_ALL_TOKENS,
    OF_CONTENT_WORDS,
    Places,
    Window,
    find_places,
)
from sensetag.tagger.scores import Scores
from sensetag.tagger.systems import Scorer

_STORED_NAMES = {"hidden": "unit", "hidden_bias": "unit_bias"}

# Enough to hide the cost of each call, and few enough to stay in the processor's cache.
_TYPES_AT_A_TIME, _WORDS_AT_A_TIME = 1000, 1500
_LONG_BATCH = 10_000
_LOCK = threading.Lock()


class Weights(NamedTuple):
    hidden: Floats
    hidden_bias: Floats
    # One matrix for each of NEAR, then one for the gate.
    messages: Floats
    # This and the output give a score for each label, then a vector in the glosses' space.
    direct: Floats
    near_bias: Floats
    far: Floats
    topic: Floats
    far_bias: Floats
    output: Floats
    output_bias: Floats


class TypeLayers(NamedTuple):
    inputs: Floats
    hidden: Floats
    # Its scores, and its part in the themes of other words.
    outputs: Sequence[Floats]


class TokenLayers(NamedTuple):
    near: Floats
    window: Floats
    topics: Floats
    far: Floats
    gates: Floats
    final: Floats


class SenseLayers(NamedTuple):
    queries: Floats
    vectors: Floats
    labels: Integers


@dataclass
class Network(Scorer):
    """`embeddings` has a row for each value of each attribute.

    `plain_words` marks the words that are nearly always O outside a multiword unit. They are a
    third of a text, and get their scores from the word alone.

    `senses` has a vector for each of the features' rivals, which is matched with a word's context.
    """

    features: Features
    embeddings: Floats | Quantised
    weights: Weights
    plain_words: NDArray[np.bool_]
    senses: Floats | Quantised | None = None
    rival_labels: Integers | None = None

    kind = "network"
    batch_tokens = 120_000

    @property
    def label_count(self) -> int:
        return len(self.weights.output_bias) - (0 if self.senses is None else self.senses.shape[1])

    def scores(self, batch: Batch) -> Scores:
        """The table has a row for each content word, and then one for each plain type."""
        messages, *outputs = self._remembered(batch)
        is_content = self._is_content(batch)
        content, plain = np.flatnonzero(is_content.take(batch.types)), np.flatnonzero(~is_content)
        table = np.empty((len(content) + len(plain), self.label_count), np.float32)
        table[len(content) :] = outputs[0][plain]
        rows = np.empty(len(is_content), np.int64)
        rows[plain] = np.arange(len(content), len(table))
        rows = rows.take(batch.types)
        rows[content] = np.arange(len(content))

        is_long, done = len(batch.types) > _LONG_BATCH, 0
        network = self._for_long_input if is_long and self.senses is not None else self
        for places in find_places(batch, content, self._window, _WORDS_AT_A_TIME):
            final = self.token_layers(messages, places).final
            network.output_layer(outputs, final, places, table[done : (done := done + len(final))])
        return Scores(table, rows)

    @cached_property
    def _for_long_input(self) -> Network:
        """Unpacking the senses once pays off over many tokens."""
        assert self.senses is not None
        return replace(self, senses=_whole(self.senses))

    def output_layer(
        self, outputs: Sequence[Floats], final: Floats, places: Places, scores: Floats
    ) -> SenseLayers | None:
        """Fills in the content words' `scores`. `outputs` are those of `TypeLayers`."""
        labels = scores.shape[1]
        np.matmul(final, self.weights.output[:, :labels], out=scores)
        scores += outputs[0].take(places.types, axis=0)
        if self.senses is None or self.rival_labels is None:
            return None
        rows = places.ambiguous
        queries = final.take(rows, axis=0) @ self.weights.output[:, labels:]
        queries += themes(outputs[1].take(places.types, axis=0), places.sentences, rows)
        vectors = self.senses.take(places.rivals, axis=0)
        senses = SenseLayers(queries, vectors, self.rival_labels.take(places.rivals))
        cells = rows[:, None] * labels + senses.labels
        scores.ravel()[cells] += np.einsum("trk,tk->tr", vectors, queries)
        return senses

    def places(self, batch: Batch) -> Places:
        """Those of a whole batch."""
        content = np.flatnonzero(self._is_content(batch)[batch.types])
        return next(find_places(batch, content, self._window, len(content) + 1))

    def _is_content(self, batch: Batch) -> NDArray[np.bool_]:
        """For each type."""
        columns = dict(zip(self.features.names, batch.attributes.T, strict=True))
        is_content: NDArray[np.bool_] = ~self.plain_words[columns["word"]]
        is_content |= columns.get("phrase_label", NONE) != NONE
        if "name" in columns:
            # As in the US, or The Times.
            is_content |= batch.is_capitalised
        return is_content

    @property
    def _window(self) -> Window:
        # The networks of 0.1.0 read three whole rows.
        inputs, width = self.weights.far.shape
        return OF_ALL_TOKENS if inputs == 3 * width else OF_CONTENT_WORDS

    def _remembered(self, batch: Batch) -> Sequence[Floats]:
        """The messages and the outputs of the batch's types. Only new types are worked out."""
        memory, count = batch.cache, len(batch.attributes)
        with _LOCK:
            if memory.owner is not self:
                widths = self.label_count, len(self.weights.output_bias) - self.label_count
                outputs = (np.empty((memory.capacity, width), np.float32) for width in widths)
                memory.owner, memory.filled = self, 0
                memory.tables = self.blank_messages(memory.capacity), *outputs
            tables = messages, scores, parts = memory.tables
            for start in range(memory.filled, count, _TYPES_AT_A_TIME):
                new = slice(start, min(start + _TYPES_AT_A_TIME, count))
                inputs = self.inputs(batch.attributes[new], batch.dense[new])
                layers = self.type_layers(inputs, messages[:, new], _row_by_row)
                scores[new], parts[new] = layers.outputs
                memory.filled = new.stop
        return tables

    def blank_messages(self, types: int) -> Floats:
        """What each type adds at each of NEAR, then its gate. A last type of zeros is padding."""
        return _aligned_zeros(len(NEAR) + 1, types + 1, len(self.weights.near_bias))

    def inputs(self, attributes: Integers, dense: Floats) -> Floats:
        first, *others = (attributes + self.features.first_rows).T
        embedded = self.embeddings[first]
        for rows in others:
            embedded += self.embeddings[rows]
        return np.hstack([embedded, dense])

    def type_layers(
        self, inputs: Floats, messages: Floats, product: Callable[..., Floats] = np.matmul
    ) -> TypeLayers:
        """Also fills in `messages`."""
        weights = self.weights
        hidden = product(inputs, weights.hidden)
        hidden += weights.hidden_bias
        product(_rectified(hidden), weights.messages, out=messages)
        messages[NEAR.index(0)] += weights.near_bias
        messages[-1] += 1
        outputs = product(inputs, weights.direct)
        outputs += weights.output_bias
        return TypeLayers(inputs, hidden, np.hsplit(outputs, [self.label_count]))

    def token_layers(self, messages: Floats, places: Places) -> TokenLayers:
        weights = self.weights
        padded = np.empty((places.around.shape[1] + 1, messages.shape[2]), np.float32)
        padded[-1] = 0
        # Only in this mode does `take` write straight into `out`.
        near = messages[0].take(places.around[0], axis=0, out=padded[:-1], mode="wrap")
        for message, types in zip(messages[1:], places.around[1:], strict=False):
            near += message.take(types, axis=0)
        topics = _totals(_rectified(near), places.firsts)
        topics /= places.lengths
        window = padded.reshape(2 * len(padded), -1).take(places.halves, axis=0)
        window = window.reshape(-1, len(weights.far))
        far = window @ weights.far
        far += (topics @ weights.topic + weights.far_bias).take(places.sentences, axis=0)
        # The gate lets each word choose what in its context matters.
        gates = messages[-1].take(places.types, axis=0)
        final = _rectified(far) * gates
        final += near[places.rows]
        return TokenLayers(near, window, topics, far, gates, final)

    def unrounded(self) -> Network:
        """A copy that can go on learning."""
        senses = None if self.senses is None else _whole(self.senses)
        weights = Weights(*map(np.copy, self.weights))
        return replace(self, embeddings=_whole(self.embeddings), weights=weights, senses=senses)

    def write(self, draft: Draft) -> None:
        Quantised.of(self.embeddings).write(draft, "embeddings")
        draft.add_array("plain-words", self.plain_words, compress=True)
        for name, array in self.weights._asdict().items():
            draft.add_array(_STORED_NAMES.get(name, name), array)
        if self.senses is not None and self.rival_labels is not None:
            Quantised.of(self.senses).write(draft, "senses")
            draft.add_array("rival-labels", self.rival_labels)


def _whole(table: Floats | Quantised) -> Floats:
    return table[np.arange(table.shape[0])]


def _aligned_zeros(*shape: int) -> Floats:
    """Rows that start on a cache line are quicker to fetch."""
    size = math.prod(shape)
    zeros = np.zeros(size + 16, np.float32)
    return zeros[-zeros.ctypes.data % 64 // 4 :][:size].reshape(shape)


def _row_by_row(rows: Floats, matrices: Floats, out: Floats | None = None) -> Floats:
    """A matrix product rounds a row by its place, and workers meet types in different orders."""
    wanted = None if out is None else out[..., None, :]
    products: Floats = np.matmul(rows[:, None], matrices[..., None, :, :], out=wanted)
    return products[..., 0, :]


def _rectified(sums: Floats) -> Floats:
    # Against an array this is five times as fast as against the number 0.
    return np.maximum(sums, np.zeros(sums.shape, np.float32), out=sums)


def _totals(rows: Floats, firsts: Integers) -> Floats:
    # As complex numbers, two are added at a time.
    return np.add.reduceat(rows.view(np.complex64), firsts).view(np.float32)


def themes(vectors: Floats, sentences: Integers, wanted: Integers) -> Floats:
    """For the `wanted` words, a sum of the vectors of their sentence's words."""
    sizes = np.bincount(sentences)
    totals = _totals(vectors, sizes.cumsum() - sizes)
    totals *= sizes.astype(np.float32)[:, None] ** -0.5
    return totals.take(sentences.take(wanted), axis=0)


def read_scorer(stored: Stored, features: Features) -> Network:
    names = (_STORED_NAMES.get(name, name) for name in Weights._fields)
    # Mapped arrays start on a cache line too.
    weights = Weights(*map(stored.array, names))
    network = Network(
        features, Quantised.read(stored, "embeddings"), weights, stored.array("plain-words")
    )
    if features.candidate_classes:
        network.senses = Quantised.read(stored, "senses")
        network.rival_labels = stored.array("rival-labels")
    return network


load = read_scorer  # MOVED
