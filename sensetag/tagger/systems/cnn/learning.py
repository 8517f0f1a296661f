"""Trains and adapts the network: its initial weights, its optimiser and its gradients.

`grad_x` is the gradient of the loss with respect to x. For a layer with a ReLU, x is its input.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sensetag.core.arrays import Booleans, Floats, Integers
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import word_key
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import FIRST_VALUE, NONE, UNKNOWN, Features
from sensetag.tagger.features.batch import Batch, minibatches
from sensetag.tagger.features.candidate_classes import CandidateClasses
from sensetag.tagger.lexicon.synsets import Glosses
from sensetag.tagger.soft_targets import SoftTargets
from sensetag.tagger.systems import Tagger
from sensetag.tagger.systems.cnn.network import (
    NEAR_OFFSETS,
    NeighbourIndex,
    Network,
    TokenLayers,
    Weights,
    sentence_context,
)
from sensetag.tagger.systems.start import Start
from sensetag.tagger.systems.task import Epoch, Task, lexicon_prior, rate_factor

_EMBEDDING_WIDTH = 72
_HIDDEN_WIDTH = 144
_TOKEN_WIDTH = 64
_QUERY_WIDTH = 48
# How many of the commonest values of each attribute get an embedding. This bounds a model's size.
_MAX_VALUES = {
    "word": 16_000,
    "name": 10_000,
    "lemma": 28_000,
    "shape": 300,
    "prefix3": 2500,
    "suffix2": 600,
    "suffix3": 2500,
}
_MAX_LEXICON_VALUES = {
    "sense": 600,
    "lexicon_pos": 300,
    "phrase": 6000,
    "phrase_label": 1200,
    "phrase_weight": 300,
}
# A word is plain if it is met this often, and this share of its tokens are O.
_MIN_PLAIN_COUNT = 300
_MIN_PLAIN_SHARE = 0.99

_EPOCHS = 10
_MIN_STEPS = 400
_BATCH_TOKENS = 1200
WARM_UP = 0.02
# AdamW, for the layers.
_LAYER_RATE = 0.005
_MEAN_DECAY = 0.9
_VARIANCE_DECAY = 0.99
_WEIGHT_DECAY = 0.06
# AdaGrad, for the tables.
_EMBEDDING_RATE = 0.06
_CLASS_VECTOR_RATE = 0.02
_FIRST_SQUARES = 0.1

_DROPOUT = 0.04
# Word dropout prepares for unseen words: a value met n times becomes UNKNOWN with probability
# 6 / (6 + n), or at least the minimum.
_WORD_DROPOUT_COUNT = 6.0
_MIN_WORD_DROPOUT = 0.05
_DROPPED_ATTRIBUTES = ("word", "name", "lemma", "phrase")
# The share of the loss that is each token's own cross-entropy, and not the CRF's. It makes most
# greedy labels well-formed, which speeds decoding.
_TOKEN_LOSS_SHARE = 0.5

_ADAPTING_MIN_STEPS = 200
_ADAPTING_MIN_EPOCHS = 4
_ADAPTING_MAX_EPOCHS = 100
_ADAPTING_BATCH_TOKENS = 300
_ADAPTING_RATE_FACTOR = 0.35
# What serves every word moves slowly: the layers take a part of each step, and AdaGrad starts from
# large squares for the embeddings of shapes, affixes and the like.
_LAYER_GAIN = 0.1
_SHARED_SQUARES = 4.0
# A word that is corrected once must be learnt, so it takes long steps and is seldom dropped.
_CORRECTED_GAIN = 2.0
_MAX_WORD_DROPOUT = 0.1

_RANDOM_SENTENCES = 2500
_RANDOM_SENTENCE_LENGTH = 15
_REHEARSED_IN_A_STEP = 30
_FULL_STOP_WEIGHT = 0.1
_CAPITALISED_SHARE = 0.1

# The weights whose last axis starts with the labels.
_LABEL_WEIGHTS = ("direct", "output", "output_bias")


def fit_new_network(task: Task, targets: SoftTargets) -> Tagger:
    limits = _MAX_VALUES | _MAX_LEXICON_VALUES if task.lexicon else _MAX_VALUES
    found = task.fit_features(list(limits), min_count=2).values
    values = {name: found[name][:limit] for name, limit in limits.items()}
    candidates = None
    class_vectors = None
    if task.lexicon and task.lexicon.sense_synsets is not None:
        glosses = Glosses.builtin()
        candidates, class_vectors = CandidateClasses.of(task.lexicon, glosses, _QUERY_WIDTH)
    features = Features(task.inputs, values, task.lexicon, task.vectors, candidates)
    corpus = features.encode(targets.sentences)
    plain_words = _plain_words(features, corpus, targets)
    network = initial_network(features, task.decoder, plain_words, class_vectors, task.random)

    learner = Learner(network, corpus, task.decoder, task.random)
    steps_per_epoch = len(corpus.types) // _BATCH_TOKENS + 1
    epochs = task.epoch_count(steps_per_epoch, fewest=_EPOCHS, min_steps=_MIN_STEPS)
    for epoch in task.each_epoch(epochs):
        for batch, probabilities, done in learner.steps(epoch, targets):
            learner.update(batch, probabilities, rate_factor(done, WARM_UP))
        if task.dev:
            # A copy, since the type cache of a network is out of date once its weights change.
            task.dev_f1(task.tagger(features, replace(network)), epoch)
    # Rounded now, so that the model in memory is the one that is stored.
    return task.tagger(features, network.quantised())


def _plain_words(features: Features, corpus: Batch, targets: SoftTargets) -> Booleans:
    """Return which values of `word` are nearly always O, in lower case and in no multiword unit."""
    columns = dict(zip(features.names, corpus.attributes.T, strict=True))
    is_counted = ~corpus.is_capitalised[corpus.types]
    if "phrase_label" in columns:
        is_counted &= columns["phrase_label"][corpus.types] == NONE
    words = columns["word"][corpus.types[is_counted]]
    counts = np.bincount(words, minlength=features.size("word"))
    outside_counts = np.bincount(words, targets.labels[is_counted, 0] == 0, len(counts))
    return (counts >= _MIN_PLAIN_COUNT) & (outside_counts >= _MIN_PLAIN_SHARE * counts)


def initial_network(
    features: Features,
    decoder: Decoder,
    plain_words: Booleans,
    class_vectors: Floats | None,
    random: np.random.Generator,
) -> Network:
    """Return a network with random weights, but for the lexicon's prior."""

    def matrix(*shape: int, gain: float = 1) -> Floats:
        return random.standard_normal(shape, np.float32) * np.float32(gain / shape[-2] ** 0.5)

    query_width = 0 if class_vectors is None else class_vectors.shape[1]
    output_width = len(decoder.labels) + query_width
    prior = np.pad(lexicon_prior(features, decoder).dense, [(0, 0), (0, query_width)])
    weights = Weights(
        hidden=matrix(_EMBEDDING_WIDTH + features.dense_width, _HIDDEN_WIDTH, gain=2),
        hidden_bias=np.zeros(_HIDDEN_WIDTH, np.float32),
        messages=matrix(len(NEAR_OFFSETS) + 1, _HIDDEN_WIDTH, _TOKEN_WIDTH, gain=0.6),
        direct=np.vstack([matrix(_EMBEDDING_WIDTH, output_width), prior]),
        near_bias=np.zeros(_TOKEN_WIDTH, np.float32),
        far=matrix(len(Network.far_window) * _TOKEN_WIDTH // 2, _TOKEN_WIDTH),
        far_from_mean=matrix(_TOKEN_WIDTH, _TOKEN_WIDTH, gain=0.3),
        far_bias=np.zeros(_TOKEN_WIDTH, np.float32),
        output=matrix(_TOKEN_WIDTH, output_width),
        output_bias=np.zeros(output_width, np.float32),
    )
    embeddings = 0.02 * random.standard_normal((features.row_count, _EMBEDDING_WIDTH), np.float32)
    network = Network(features, embeddings, weights, plain_words, class_vectors)
    if features.candidate_classes and features.lexicon:
        # A class that the model lacks gets the label O, and so does the padding.
        labels = decoder.number([f"B-{name}" for name in features.lexicon.classes]).clip(min=0)
        network.class_labels = labels[features.candidate_classes.classes].astype(np.uint16)
        network.class_labels[0] = 0
    return network


class Learner:
    """Trains a network in place, which must be `trainable`.

    AdamW serves the layers, and AdaGrad the tables, of which a step touches few rows.

    Attributes:
        word_dropout: Each attribute value's probability of becoming UNKNOWN, shape (values,).
        layer_gains: Multiply the steps of each of the `Weights`.
    """

    def __init__(
        self, network: Network, corpus: Batch, decoder: Decoder, random: np.random.Generator
    ) -> None:
        self.network = network
        self.corpus = corpus
        self.decoder = decoder
        self.random = random
        self.word_dropout = _word_dropout(network.features, corpus)
        self.embeddings = RowAdaGrad(np.asarray(network.embeddings))
        self.class_vectors = None
        if network.class_vectors is not None:
            self.class_vectors = RowAdaGrad(np.asarray(network.class_vectors))
        self.layer_gains: dict[str, float | Floats] = dict.fromkeys(Weights._fields, 1.0)
        self._means = Weights(*map(np.zeros_like, network.weights))
        self._variances = Weights(*map(np.zeros_like, network.weights))
        self._step_count = 0

    def steps(self, epoch: Epoch, targets: SoftTargets) -> Iterator[tuple[Batch, Floats, float]]:
        """Yield each minibatch of the corpus, its target probabilities, and the share done."""
        corpus = self.corpus
        for sentences, done in epoch.steps(minibatches(corpus.lengths, _BATCH_TOKENS, self.random)):
            tokens = corpus.tokens_of(sentences)
            probabilities = targets.probabilities(tokens, len(self.decoder.labels))
            yield corpus.select(sentences), probabilities, done

    def update(
        self, batch: Batch, targets: Floats, factor: float, token_weights: Floats | None = None
    ) -> None:
        """Take one step towards `targets`, of shape (tokens, labels). `factor` scales the rates."""
        first_rows = self.network.features.first_rows
        draws = self.random.random((len(batch.attributes), 1))
        is_dropped = draws < self.word_dropout[batch.attributes + first_rows]
        attributes = np.where(is_dropped, UNKNOWN, batch.attributes)
        inputs = self.network.inputs(attributes, batch.dense)
        mask = self._dropout_mask(inputs.shape)

        def loss_gradient(scores: Floats) -> Floats:
            grad_scores = score_gradient(self.decoder, scores, batch.lengths, targets)
            if token_weights is not None:
                grad_scores *= token_weights[:, None]
            return grad_scores

        grads = backpropagate(self.network, batch, inputs * mask, loss_gradient, self._dropout_mask)
        grad_embedded = grads.embedded * mask[:, : grads.embedded.shape[1]]
        self.embeddings.step(attributes + first_rows, grad_embedded, factor * _EMBEDDING_RATE)
        if self.class_vectors:
            rows = grads.class_rows[:, None]
            self.class_vectors.step(rows, grads.class_vectors, factor * _CLASS_VECTOR_RATE)
        self._step_layers(grads.weights, factor * _LAYER_RATE)

    def _step_layers(self, grads: Weights, rate: float) -> None:
        """Take a step of AdamW (Loshchilov and Hutter 2019)."""
        self._step_count += 1
        rate *= (1 - _VARIANCE_DECAY**self._step_count) ** 0.5 / (1 - _MEAN_DECAY**self._step_count)
        for index, name in enumerate(Weights._fields):
            weights = self.network.weights[index]
            mean = self._means[index]
            variance = self._variances[index]
            mean += (1 - _MEAN_DECAY) * (grads[index] - mean)
            variance += (1 - _VARIANCE_DECAY) * (grads[index] ** 2 - variance)
            direction = mean / (np.sqrt(variance) + 1e-6) + _WEIGHT_DECAY * weights
            weights -= rate * self.layer_gains[name] * direction

    def _dropout_mask(self, shape: tuple[int, ...]) -> Floats:
        draws = self.random.integers(0, 256, shape, np.uint8)
        return (draws >= 256 * _DROPOUT) * np.float32(1 / (1 - _DROPOUT))


def _word_dropout(features: Features, corpus: Batch) -> Floats:
    type_counts = np.bincount(corpus.types, minlength=len(corpus.attributes))
    rows = (corpus.attributes + features.first_rows).ravel()
    counts = np.bincount(rows, type_counts.repeat(len(features.names)), features.row_count)
    probabilities = _WORD_DROPOUT_COUNT / (_WORD_DROPOUT_COUNT + counts)
    sizes = list(map(features.size, features.names))
    can_drop = np.isin(features.names, _DROPPED_ATTRIBUTES).repeat(sizes)
    return np.where(can_drop, probabilities.clip(min=_MIN_WORD_DROPOUT), 0)


class RowAdaGrad:
    """AdaGrad (Duchi et al. 2011) on some rows of a table. Row 0 never changes.

    Attributes:
        squares: The sums of squared gradients, in the shape of the table.
        gains: Multiply each row's steps, shape (rows, 1).
    """

    def __init__(self, table: Floats) -> None:
        self.table = table
        self.squares = np.full_like(table, _FIRST_SQUARES)
        self.gains = np.ones((len(table), 1), np.float32)
        self.gains[0] = 0

    def step(self, rows: Integers, grads: Floats, rate: float) -> None:
        """Move each of `rows[i]` against `grads[i]`. `grads` has shape (items, width)."""
        used, inverse = np.unique(rows, return_inverse=True)
        scatter = _scatter_matrix(inverse.reshape(rows.shape), len(used))
        squares = self.squares[used] + scatter @ (grads * grads)
        self.squares[used] = squares
        self.table[used] -= rate * self.gains[used] * (scatter @ grads) / np.sqrt(squares)


class Gradients(NamedTuple):
    """The gradients of the loss for one batch.

    Attributes:
        embedded: For each type's sum of embeddings, shape (types, embedding width).
        class_vectors: For the rows `class_rows`, which may repeat. Shape (rows, query width).
    """

    weights: Weights
    embedded: Floats
    class_rows: Integers
    class_vectors: Floats


def score_gradient(decoder: Decoder, scores: Floats, lengths: Integers, targets: Floats) -> Floats:
    """Return the gradient of the cross-entropy with `targets`, shape (tokens, labels)."""
    softmax = np.exp(scores - scores.max(axis=1, keepdims=True))
    softmax /= softmax.sum(axis=1, keepdims=True)
    marginals = decoder.marginals(scores, lengths)
    gradient: Floats = _TOKEN_LOSS_SHARE * softmax + (1 - _TOKEN_LOSS_SHARE) * marginals - targets
    return gradient


def backpropagate(
    network: Network,
    batch: Batch,
    inputs: Floats,
    loss_gradient: Callable[[Floats], Floats],
    dropout_mask: Callable[[tuple[int, ...]], Floats],
) -> Gradients:
    """Return the gradients of the weights, the type embeddings and the class vectors.

    Args:
        inputs: The input layer, shape (types, input width).
        loss_gradient: Takes the scores, of shape (tokens, labels), to their gradient.
        dropout_mask: Makes a mask of the given shape, for the final layer.
    """
    weights = network.weights
    label_count = network.label_count
    content = np.flatnonzero(network.is_content(batch)[batch.types])
    index = network.neighbour_index(batch, content)

    messages = network.blank_messages(len(inputs))
    types = network.type_layers(inputs, messages[:, :-1])
    tokens = network.token_layers(messages, index)
    mask = dropout_mask(tokens.final.shape)
    final = tokens.final * mask
    scores = types.scores.take(batch.types, axis=0)
    content_scores = scores[content]
    classes = network.output_layer(types.scores, types.context, final, index, content_scores)
    scores[content] = content_scores

    # `direct` is each token's share of inputs @ direct, and `output` is final @ output.
    grad_token_direct = np.zeros((len(scores), len(weights.output_bias)), np.float32)
    grad_token_direct[:, :label_count] = loss_gradient(scores)
    grad_output = grad_token_direct[content]
    grad_class_vectors: Floats = np.zeros((0, 0), np.float32)
    if classes:
        grad_products = grad_output[index.ambiguous[:, None], classes.labels]
        grad_queries = grad_output[:, label_count:]
        grad_queries[index.ambiguous] = np.einsum("wck,wc->wk", classes.vectors, grad_products)
        # Two words count alike in each other's context, so the same sum carries the gradient back.
        grad_context = sentence_context(grad_queries, index.sentences)[index.sentences]
        grad_token_direct[content, label_count:] = grad_context
        grad_class_vectors = grad_products[:, :, None] * classes.queries[:, None]
        grad_class_vectors = grad_class_vectors.reshape(-1, network.query_width)

    grad_final = grad_output @ weights.output.T * mask
    grad_far = grad_final * tokens.gates * (tokens.far > 0)
    grad_far_by_sentence = _scatter_sum(grad_far, index.sentences, len(index.near_starts))
    grad_near = _near_gradient(weights, index, tokens, grad_final, grad_far, grad_far_by_sentence)

    grad_messages = [_scatter_sum(grad_near, rows, len(inputs)) for rows in index.near_types]
    grad_messages.append(_scatter_sum(grad_final * tokens.far, index.types, len(inputs)))
    grad_hidden = np.zeros_like(types.hidden)
    for grad_message, matrix in zip(grad_messages, weights.messages, strict=True):
        grad_hidden += grad_message @ matrix.T
    grad_hidden *= types.hidden > 0
    grad_direct = _scatter_sum(grad_token_direct, batch.types, len(inputs))

    embedded = slice(network.embeddings.shape[1])
    grad_embedded = grad_hidden @ weights.hidden[embedded].T
    grad_embedded += grad_direct @ weights.direct[embedded].T
    return Gradients(
        weights=Weights(
            hidden=inputs.T @ grad_hidden,
            hidden_bias=grad_hidden.sum(axis=0),
            messages=np.stack([types.hidden.T @ grad_message for grad_message in grad_messages]),
            direct=inputs.T @ grad_direct,
            near_bias=grad_near.sum(axis=0),
            far=tokens.window.T @ grad_far,
            far_from_mean=tokens.near_means.T @ grad_far_by_sentence,
            far_bias=grad_far_by_sentence.sum(axis=0),
            output=final.T @ grad_output,
            output_bias=grad_direct.sum(axis=0),
        ),
        embedded=grad_embedded,
        class_rows=index.candidates.ravel(),
        class_vectors=grad_class_vectors,
    )


def _near_gradient(
    weights: Weights,
    index: NeighbourIndex,
    tokens: TokenLayers,
    grad_final: Floats,
    grad_far: Floats,
    grad_far_by_sentence: Floats,
) -> Floats:
    """Return the near layer's gradient, through the window, the mean and the skip connection."""
    near_rows, width = tokens.near.shape
    grad_halves = (grad_far @ weights.far.T).reshape(-1, width // 2)
    grad_near = _scatter_sum(grad_halves, index.window.ravel(), 2 * near_rows)
    grad_near = grad_near.reshape(near_rows, width)
    grad_means = grad_far_by_sentence @ weights.far_from_mean.T
    grad_means /= index.near_counts[:, None]
    grad_near += grad_means.repeat(index.near_counts, axis=0)
    grad_near[index.near_rows] += grad_final
    grad_near *= tokens.near > 0
    return grad_near


def _scatter_sum(values: Floats, rows: Integers, count: int) -> Floats:
    """Return the sum of the `values` that go to each of `count` rows. Those for -1 are dropped."""
    rows = np.where(rows < 0, count, rows)
    totals: Floats = _scatter_matrix(rows[:, None], count + 1) @ values
    return totals[:-1]


def _scatter_matrix(rows: Integers, count: int) -> sparse.csc_array:
    """Return a matrix of shape (count, items) that has a 1 at each of `rows[i]` in column i."""
    column_starts = np.arange(0, rows.size + 1, rows.shape[1])
    ones = np.ones(rows.size, np.float32)
    return sparse.csc_array((ones, rows.ravel(), column_starts), (count, len(rows)))


def adapt_with_rehearsal(task: Task, start: Start) -> Tagger:
    """Return a network that has learnt the corpus while rehearsing its old answers.

    Its training text is not at hand, so it rehearses on random words (Robins's pseudo-rehearsal).
    """
    random = task.random
    features = start.extended_features()
    network = _extended_network(start, features, random)
    random_sentences = _random_sentences(start, random)
    old_answers = SoftTargets.given_by(task.tagger(features, replace(network)), random_sentences)
    corpus = features.encode([*task.sentences, *random_sentences])
    learner = Learner(network, corpus, task.decoder, random)
    _set_step_sizes(learner, start)

    lengths = corpus.lengths[: len(task.sentences)]
    steps_per_epoch = int(lengths.sum()) // _ADAPTING_BATCH_TOKENS + 1
    epochs = task.epoch_count(
        steps_per_epoch,
        fewest=_ADAPTING_MIN_EPOCHS,
        min_steps=_ADAPTING_MIN_STEPS,
        most=_ADAPTING_MAX_EPOCHS,
    )
    rehearsed_count = _REHEARSED_IN_A_STEP if start.keeps_classes else 0
    # Each epoch recomputes every type that its features have met, so these meet only the corpus.
    corpus_features = replace(features)
    for epoch in task.each_epoch(epochs):
        # The network's present scores fill in the corpus's `_`.
        current = task.tagger(corpus_features, replace(network))
        targets = SoftTargets.joined([SoftTargets.given_by(current, task.sentences), old_answers])
        for annotated, done in epoch.steps(minibatches(lengths, _ADAPTING_BATCH_TOKENS, random)):
            rehearsed = len(lengths) + random.integers(len(random_sentences), size=rehearsed_count)
            sentences = np.append(annotated, rehearsed)
            probabilities = targets.probabilities(corpus.tokens_of(sentences), network.label_count)
            factor = _ADAPTING_RATE_FACTOR * rate_factor(done)
            learner.update(corpus.select(sentences), probabilities, factor)
    return task.tagger(features, network.quantised())


def _set_step_sizes(learner: Learner, start: Start) -> None:
    """Scale each weight's steps by how much it has to learn, and how much it could forget."""
    features = learner.network.features
    corpus = learner.corpus
    # A row belongs to one word if word dropout applies to it, and it is not UNKNOWN, NONE or "".
    has_text = np.concatenate(
        [[False] * FIRST_VALUE + list(map(bool, values)) for values in features.values.values()]
    )
    is_word_row = has_text & (learner.word_dropout > 0)
    learner.word_dropout = learner.word_dropout.clip(max=_MAX_WORD_DROPOUT)
    learner.embeddings.squares[~is_word_row] = _SHARED_SQUARES

    is_corrected = [form in start.corrected_forms for forms in corpus.forms for form in forms]
    rows = np.unique(corpus.attributes[corpus.types[is_corrected]] + features.first_rows)
    learner.embeddings.gains[rows[is_word_row[rows]]] = _CORRECTED_GAIN

    if start.keeps_classes:
        output_gains = np.full_like(learner.network.weights.output_bias, _LAYER_GAIN)
        output_gains[np.flatnonzero(start.label_offsets)] = 1
        for name in learner.layer_gains:
            learner.layer_gains[name] = output_gains if name in _LABEL_WEIGHTS else _LAYER_GAIN


def _extended_network(start: Start, features: Features, random: np.random.Generator) -> Network:
    """Return a trainable copy with the new labels and values. A new value starts as UNKNOWN."""
    assert isinstance(start.tagger.scorer, Network)
    network = start.tagger.scorer.trainable()
    old_features = network.features
    old_values = {}
    for name in features.names:
        numbers = np.arange(features.size(name))
        old_values[name] = np.where(numbers < old_features.size(name), numbers, UNKNOWN)
    pairs = zip(old_features.first_rows, old_values.values(), strict=True)
    old_rows = np.concatenate([first_row + numbers for first_row, numbers in pairs])
    network.features = features
    network.embeddings = network.embeddings[old_rows]
    network.plain_words = network.plain_words[old_values["word"]] & ~_gain_a_class(start, features)

    remapped = {name: start.remap_labels(getattr(network.weights, name)) for name in _LABEL_WEIGHTS}
    network.weights = network.weights._replace(**remapped)
    network.weights.output_bias[: len(start.label_offsets)] += start.label_offsets
    # No embedding could favour a new label over the one that it copies, if they stayed alike.
    new_labels = np.flatnonzero(start.label_offsets)
    direct = network.weights.direct[: network.embeddings.shape[1]]
    direct[:, new_labels] += random.normal(0, direct.std(), (len(direct), len(new_labels)))

    if network.class_labels is not None:
        new_numbers = start.decoder.number(start.tagger.decoder.labels).clip(min=0)
        network.class_labels = new_numbers[network.class_labels].astype(np.uint16)
    return network


def _gain_a_class(start: Start, features: Features) -> Booleans:
    """Return which values of `word` the corpus corrects and gives a class, shape (values,)."""
    keys = {
        word_key(form)
        for sentence in start.sentences
        for form, label in zip(sentence.forms, sentence.labels or (), strict=True)
        if label not in (OUTSIDE, UNANNOTATED) and form in start.corrected_forms
    }
    return np.array([False] * FIRST_VALUE + [word in keys for word in features.values["word"]])


def _random_sentences(start: Start, random: np.random.Generator) -> list[Sentence]:
    """Return sequences of the model's words, drawn by Zipf's law, with no corrected word."""
    words = start.tagger.features.values["word"]
    forms = [".", *words, *map(str.capitalize, words)]
    by_rank = 1 / np.arange(3, len(words) + 3)
    weights = np.concatenate([[_FULL_STOP_WEIGHT], by_rank, _CAPITALISED_SHARE * by_rank])
    is_corrected = [bool(start.corrected_forms & {form, form.lower()}) for form in forms[1:]]
    weights[1:][is_corrected] = 0
    shape = (_RANDOM_SENTENCES, _RANDOM_SENTENCE_LENGTH)
    drawn = random.choice(len(forms), shape, p=weights / weights.sum())
    return [Sentence([forms[number] for number in row]) for row in drawn.tolist()]
