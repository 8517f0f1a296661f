"""The network's forward pass. Most of its work is done once a type, and little for each token.

A *plain* word is nearly always O, and is scored by its type alone. Plain words are a third of a
text. The other tokens are *content words*, and only they go through the token layers:

    type layers    inputs    the sum of the attributes' embeddings, beside `Batch.dense`
                   hidden    relu(inputs @ hidden)
                   messages  hidden @ messages: what the type adds to the near layer at each offset
    token layers   near      relu(the sum of the messages of five tokens): a convolution
                   far       relu(a convolution over near + the sentence's mean of near)
                   final     far * the word's gate + near
    output         scores    final @ output + inputs @ direct, plus query . vector for each
                             candidate class of an ambiguous word
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from sensetag.core.arrays import Booleans, Floats, Integers, Quantised, sentence_slices, starts_of
from sensetag.core.storage import Draft, Stored
from sensetag.tagger.decoder import Scores
from sensetag.tagger.features import NONE, Features
from sensetag.tagger.features.batch import Batch, shifted
from sensetag.tagger.systems import Scorer

NEAR_OFFSETS = (-2, -1, 0, 1, 2)

# The weights that a stored model has under other names.
_STORED_NAMES = {"hidden": "unit", "hidden_bias": "unit_bias", "far_from_mean": "topic"}
# Enough to hide the cost of each call, and few enough to stay in the processor's cache.
_TYPES_AT_A_TIME = 1000
_WORDS_AT_A_TIME = 1500
# From this many tokens, it pays to unpack the whole table of class vectors.
_LONG_BATCH = 10_000
_CACHE_LINE_FLOATS = 16
_CACHE_LOCK = threading.Lock()


class Weights(NamedTuple):
    """The layers' weights. An *output* row has a score for each label, then a query's part."""

    hidden: Floats  # (input width, hidden width)
    hidden_bias: Floats  # (hidden width,)
    messages: Floats  # (near offsets + 1 for the gate, hidden width, token width)
    direct: Floats  # (input width, output width)
    near_bias: Floats  # (token width,)
    far: Floats  # (window width, token width)
    far_from_mean: Floats  # (token width, token width)
    far_bias: Floats  # (token width,)
    output: Floats  # (token width, output width)
    output_bias: Floats  # (output width,)


class TypeLayers(NamedTuple):
    inputs: Floats  # (types, input width)
    hidden: Floats  # (types, hidden width)
    scores: Floats  # (types, labels)
    # What the type adds to the queries of its sentence.
    context: Floats  # (types, query width)


class TokenLayers(NamedTuple):
    near: Floats  # (near rows, token width)
    window: Floats  # (content words, window width)
    near_means: Floats  # (sentences, token width)
    far: Floats  # (content words, token width)
    gates: Floats  # (content words, token width)
    final: Floats  # (content words, token width)


class ClassLayers(NamedTuple):
    queries: Floats  # (ambiguous words, query width)
    vectors: Floats  # (ambiguous words, candidates, query width)
    labels: Integers  # (ambiguous words, candidates)


class NeighbourIndex(NamedTuple):
    """Where the token layers find their inputs, for the sentences that have content words.

    An index of -1 lies outside the sentence, and finds a row of zeros.

    Attributes:
        tokens: Each content word's token in the batch, shape (content words,).
        types: Its type, likewise.
        sentences: Its sentence, likewise, counted among those of this index.
        near_rows: Its row in the near layer.
        near_starts: Each sentence's first row in the near layer, shape (sentences,).
        near_counts: Each sentence's number of rows there, shape (sentences,).
        near_types: The type at each offset from each row's token, shape (offsets, near rows).
        window: The half rows of the near layer that the far layer reads, numbered 2 * row + half.
            Shape (content words, halves).
        ambiguous: The content words that have several classes, shape (ambiguous words,).
        candidates: Their rows in `CandidateClasses`, shape (ambiguous words, candidates).
    """

    tokens: Integers
    types: Integers
    sentences: Integers
    near_rows: Integers | slice
    near_starts: Integers
    near_counts: Integers
    near_types: Integers
    window: Integers
    ambiguous: Integers
    candidates: Integers

    def split(self, size: int) -> Iterator[NeighbourIndex]:
        """Yield the indices of consecutive sentences, with about `size` content words in each."""
        word_counts = np.bincount(self.sentences)
        word_bounds = np.append(0, word_counts.cumsum())
        near_bounds = np.append(0, self.near_counts.cumsum())
        ambiguous_bounds = self.ambiguous.searchsorted(word_bounds)
        for part in sentence_slices(word_counts, size):
            words = slice(word_bounds[part.start], word_bounds[part.stop])
            near = slice(near_bounds[part.start], near_bounds[part.stop])
            ambiguous = slice(ambiguous_bounds[part.start], ambiguous_bounds[part.stop])
            near_rows = self.near_rows
            if not isinstance(near_rows, slice):
                near_rows = near_rows[words] - near.start
            yield NeighbourIndex(
                tokens=self.tokens[words],
                types=self.types[words],
                sentences=self.sentences[words] - part.start,
                near_rows=near_rows,
                near_starts=self.near_starts[part] - near.start,
                near_counts=self.near_counts[part],
                near_types=self.near_types[:, near],
                window=np.maximum(self.window[words] - 2 * near.start, -1),
                ambiguous=self.ambiguous[ambiguous] - words.start,
                candidates=self.candidates[ambiguous],
            )


@dataclass
class Network(Scorer):
    """A convolutional network that needs only NumPy.

    Attributes:
        embeddings: Shape (`Features.row_count`, embedding width).
        plain_words: Which values of the attribute `word` are plain outside a multiword unit.
        class_vectors: A vector for each row of `CandidateClasses`, shape (rows, query width).
        class_labels: The B- label of each of those rows, shape (rows,).
    """

    features: Features
    embeddings: Floats | Quantised
    weights: Weights
    plain_words: Booleans
    class_vectors: Floats | Quantised | None = None
    class_labels: Integers | None = None

    kind = "network"
    # It needs little memory for a token, and is quicker on long batches.
    batch_tokens = 120_000
    # What the far layer reads of the near layer: an offset in rows, and that row's half (0 or 1).
    far_window: ClassVar[tuple[tuple[int, int], ...]] = ((-1, 0), (0, 0), (0, 1), (1, 1))

    @property
    def query_width(self) -> int:
        return 0 if self.class_vectors is None else int(self.class_vectors.shape[1])

    @property
    def label_count(self) -> int:
        return len(self.weights.output_bias) - self.query_width

    def scores(self, batch: Batch) -> Scores:
        """Return scores whose table has a row for each content word, then for each plain type."""
        messages, type_scores, type_context = self._cached_type_layers(batch)
        is_content = self.is_content(batch)
        content = np.flatnonzero(is_content.take(batch.types))
        plain_types = np.flatnonzero(~is_content)
        table = np.empty((len(content) + len(plain_types), self.label_count), np.float32)
        table[len(content) :] = type_scores[plain_types]
        row_of_type = np.empty(len(is_content), np.int64)
        row_of_type[plain_types] = np.arange(len(content), len(table))
        rows = row_of_type.take(batch.types)
        rows[content] = np.arange(len(content))

        network = self._unpacked if len(batch.types) > _LONG_BATCH else self
        start = 0
        for index in self.neighbour_index(batch, content).split(_WORDS_AT_A_TIME):
            final = self.token_layers(messages, index).final
            out = table[start : start + len(final)]
            network.output_layer(type_scores, type_context, final, index, out)
            start += len(final)
        return Scores(table, rows)

    @cached_property
    def _unpacked(self) -> Network:
        if isinstance(self.class_vectors, Quantised):
            return replace(self, class_vectors=self.class_vectors.whole())
        return replace(self)

    def is_content(self, batch: Batch) -> Booleans:
        """Return whether each type is a content word, shape (types,)."""
        columns = dict(zip(self.features.names, batch.attributes.T, strict=True))
        is_content: Booleans = ~self.plain_words[columns["word"]]
        if "phrase_label" in columns:
            is_content |= columns["phrase_label"] != NONE
        if "name" in columns:
            # As in the US, or The Times.
            is_content |= batch.is_capitalised
        return is_content

    def near_tokens(self, batch: Batch, content: Integers) -> tuple[Integers, Integers | slice]:
        """Return the tokens that have a row in the near layer, and the content words' rows."""
        return content, slice(None)

    def neighbour_index(self, batch: Batch, content: Integers) -> NeighbourIndex:
        """Return the index of a whole batch, whose content words are the tokens `content`."""
        near_tokens, near_rows = self.near_tokens(batch, content)
        word_counts = _counts_by_sentence(content, batch)
        near_counts = _counts_by_sentence(near_tokens, batch)
        offsets, halves = zip(*self.far_window, strict=True)
        neighbours = shifted(np.arange(len(near_tokens)), near_counts, offsets)[:, near_rows]
        types = batch.types.take(content)
        ambiguous = np.flatnonzero(batch.candidate_classes[:, 0].take(types))
        return NeighbourIndex(
            tokens=content,
            types=types,
            sentences=np.arange(len(word_counts)).repeat(word_counts),
            near_rows=near_rows,
            near_starts=starts_of(near_counts),
            near_counts=near_counts,
            near_types=shifted(batch.types, batch.lengths, NEAR_OFFSETS, near_tokens),
            window=np.maximum(2 * neighbours.T + halves, -1, order="C"),
            ambiguous=ambiguous,
            candidates=batch.candidate_classes.take(types.take(ambiguous), axis=0),
        )

    def _cached_type_layers(self, batch: Batch) -> Sequence[Floats]:
        """Return the messages, scores and context of the batch's types, computing only new ones."""
        cache = batch.cache
        type_count = len(batch.attributes)
        with _CACHE_LOCK:
            if cache.owner is not self:
                cache.owner = self
                cache.filled = 0
                cache.tables = (
                    self.blank_messages(cache.capacity),
                    np.empty((cache.capacity, self.label_count), np.float32),
                    np.empty((cache.capacity, self.query_width), np.float32),
                )
            messages, scores, context = cache.tables
            for start in range(cache.filled, type_count, _TYPES_AT_A_TIME):
                new = slice(start, min(start + _TYPES_AT_A_TIME, type_count))
                inputs = self.inputs(batch.attributes[new], batch.dense[new])
                layers = self.type_layers(inputs, messages[:, new], _matmul_row_by_row)
                scores[new] = layers.scores
                context[new] = layers.context
                cache.filled = new.stop
        return messages, scores, context

    def blank_messages(self, types: int) -> Floats:
        """Return zeros of shape (near offsets + 1, types + 1, token width). Type -1 stays zero."""
        return _aligned_zeros(len(NEAR_OFFSETS) + 1, types + 1, len(self.weights.near_bias))

    def inputs(self, attributes: Integers, dense: Floats) -> Floats:
        """Return the input layer, shape (types, embedding width + dense width)."""
        rows_by_attribute = (attributes + self.features.first_rows).T
        embedded = self.embeddings[rows_by_attribute[0]]
        for rows in rows_by_attribute[1:]:
            embedded += self.embeddings[rows]
        return np.hstack([embedded, dense])

    def type_layers(
        self, inputs: Floats, messages: Floats, matmul: Callable[..., Floats] = np.matmul
    ) -> TypeLayers:
        """Return the layers of some types, and write their messages and gates into `messages`."""
        weights = self.weights
        hidden = matmul(inputs, weights.hidden)
        hidden += weights.hidden_bias
        _relu_in_place(hidden)
        matmul(hidden, weights.messages, out=messages)
        messages[NEAR_OFFSETS.index(0)] += weights.near_bias
        # The last message is the gate, which starts open.
        messages[-1] += 1
        outputs = matmul(inputs, weights.direct)
        outputs += weights.output_bias
        scores, context = np.hsplit(outputs, [self.label_count])
        return TypeLayers(inputs, hidden, scores, context)

    def token_layers(self, messages: Floats, index: NeighbourIndex) -> TokenLayers:
        weights = self.weights
        padded_near = np.empty((index.near_types.shape[1] + 1, messages.shape[2]), np.float32)
        padded_near[-1] = 0
        near = padded_near[:-1]
        # Only in this mode does `take` write straight into `out`.
        messages[0].take(index.near_types[0], axis=0, out=near, mode="wrap")
        for offset in range(1, len(NEAR_OFFSETS)):
            near += messages[offset].take(index.near_types[offset], axis=0)
        _relu_in_place(near)
        near_means = _sum_runs(near, index.near_starts)
        near_means /= index.near_counts.astype(np.float32)[:, None]

        half_rows = padded_near.reshape(2 * len(padded_near), -1)
        window = half_rows.take(index.window, axis=0).reshape(-1, len(weights.far))
        far = window @ weights.far
        far += (near_means @ weights.far_from_mean + weights.far_bias).take(index.sentences, axis=0)
        _relu_in_place(far)

        # The gate lets each word choose what in its context matters.
        gates = messages[-1].take(index.types, axis=0)
        final = far * gates
        final += near[index.near_rows]
        return TokenLayers(near, window, near_means, far, gates, final)

    def output_layer(
        self,
        type_scores: Floats,
        type_context: Floats,
        final: Floats,
        index: NeighbourIndex,
        out: Floats,
    ) -> ClassLayers | None:
        """Write the content words' scores into `out`, of shape (content words, labels).

        Returns the layers of the candidate classes, if the network has any.
        """
        label_count = self.label_count
        np.matmul(final, self.weights.output[:, :label_count], out=out)
        out += type_scores.take(index.types, axis=0)
        if self.class_vectors is None or self.class_labels is None:
            return None
        queries = final.take(index.ambiguous, axis=0) @ self.weights.output[:, label_count:]
        context = sentence_context(type_context.take(index.types, axis=0), index.sentences)
        queries += context.take(index.sentences.take(index.ambiguous), axis=0)
        vectors = self.class_vectors.take(index.candidates, axis=0)
        labels = self.class_labels.take(index.candidates)
        cells = index.ambiguous[:, None] * label_count + labels
        out.ravel()[cells] += np.einsum("wck,wk->wc", vectors, queries)
        return ClassLayers(queries, vectors, labels)

    def trainable(self) -> Self:
        """Return a copy in float32, whose arrays can be changed in place."""
        return replace(
            self,
            embeddings=_float_copy(self.embeddings),
            weights=Weights(*map(np.copy, self.weights)),
            class_vectors=None if self.class_vectors is None else _float_copy(self.class_vectors),
        )

    def quantised(self, highest: int = 127) -> Self:
        """Return a copy whose two large tables are rounded as they are when stored."""
        network = replace(self, embeddings=Quantised.of(self.embeddings, highest))
        if self.class_vectors is not None:
            network.class_vectors = Quantised.of(self.class_vectors, highest)
        return network

    def write(self, draft: Draft) -> None:
        Quantised.of(self.embeddings).write(draft, "embeddings")
        draft.add_array("plain-words", self.plain_words, compress=True)
        for name, array in self.weights._asdict().items():
            draft.add_array(_STORED_NAMES.get(name, name), array)
        if self.class_vectors is not None and self.class_labels is not None:
            Quantised.of(self.class_vectors).write(draft, "senses")
            draft.add_array("rival-labels", self.class_labels)

    @classmethod
    def read(cls, stored: Stored, features: Features) -> Self:
        arrays = [stored.array(_STORED_NAMES.get(name, name)) for name in Weights._fields]
        weights = Weights(*map(_aligned_copy, arrays))
        embeddings = Quantised.read(stored, "embeddings")
        network = cls(features, embeddings, weights, stored.array("plain-words"))
        if features.candidate_classes:
            network.class_vectors = Quantised.read(stored, "senses")
            network.class_labels = stored.array("rival-labels")
        return network


def sentence_context(vectors: Floats, sentences: Integers) -> Floats:
    """Return each sentence's sum of `vectors` over the root of their count: (sentences, width).

    `vectors` has a row for each content word, and `sentences` the sorted sentence of each.
    """
    counts = np.bincount(sentences)
    totals = _sum_runs(vectors, starts_of(counts))
    totals *= counts.astype(np.float32)[:, None] ** -0.5
    return totals


def _counts_by_sentence(tokens: Integers, batch: Batch) -> Integers:
    """Return how many of the sorted `tokens` each sentence has, leaving out those with none."""
    counts: Integers = np.diff(tokens.searchsorted(batch.starts), append=len(tokens))
    return counts[counts > 0]


def _float_copy(table: Floats | Quantised) -> Floats:
    return table.whole() if isinstance(table, Quantised) else table.copy()


def _aligned_zeros(*shape: int) -> Floats:
    """Return zeros that start on a cache line, which makes rows quicker to fetch."""
    size = math.prod(shape)
    zeros = np.zeros(size + _CACHE_LINE_FLOATS, np.float32)
    start = -(zeros.ctypes.data // zeros.itemsize) % _CACHE_LINE_FLOATS
    return zeros[start : start + size].reshape(shape)


def _aligned_copy(array: Floats) -> Floats:
    """Return a copy in which every row starts on a cache line."""
    *row_counts, width = array.shape
    padding = -width % _CACHE_LINE_FLOATS
    aligned = _aligned_zeros(*row_counts, width + padding)[..., :width]
    aligned[...] = array
    return aligned


def _matmul_row_by_row(rows: Floats, matrices: Floats, out: Floats | None = None) -> Floats:
    """Return `rows @ matrices`, with each row's rounding independent of the other rows.

    BLAS rounds a row by its place in the matrix, and workers meet types in different orders.
    """
    out_rows = None if out is None else out[..., None, :]
    products: Floats = np.matmul(rows[:, None], matrices[..., None, :, :], out=out_rows)
    return products[..., 0, :]


def _relu_in_place(sums: Floats) -> None:
    # Against an array, this is five times as fast as against the number 0.
    np.maximum(sums, np.zeros(sums.shape, np.float32), out=sums)


def _sum_runs(rows: Floats, starts: Integers) -> Floats:
    """Return the sum of each run of consecutive rows, shape (runs, width)."""
    # As complex numbers, two columns are added at a time.
    return np.add.reduceat(rows.view(np.complex64), starts).view(np.float32)
