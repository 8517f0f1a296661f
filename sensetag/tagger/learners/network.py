"""Fits the small network to soft targets."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sensetag.core.arrays import Floats, Quantised
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import NONE, UNKNOWN, Features
from sensetag.tagger.features.batch import Batch, minibatches
from sensetag.tagger.features.candidate_classes import CandidateClasses as Rivals
from sensetag.tagger.learners import kernels
from sensetag.tagger.learners.backpropagation import backpropagate
from sensetag.tagger.learners.prior import lexicon_prior
from sensetag.tagger.learners.task import Task
from sensetag.tagger.lexicon.glosses import Glosses
from sensetag.tagger.model import Model
from sensetag.tagger.scorers.network import (
    Network,
    Weights,
)
from sensetag.tagger.scorers.places import NEAR
from sensetag.tagger.soft_targets import SoftTargets

_EMBEDDING_WIDTH, _HIDDEN_WIDTH, _TOKEN_WIDTH, _SENSE_WIDTH = 72, 144, 64, 48
# How many of the commonest values of each attribute get an embedding. This bounds a model's size.
_VALUES = {
    "word": 16_000,
    "name": 10_000,
    "lemma": 28_000,
    "shape": 300,
    "prefix3": 2500,
    "suffix2": 600,
    "suffix3": 2500,
}
_LEXICON_VALUES = {
    "sense": 600,
    "lexicon_pos": 300,
    "phrase": 6000,
    "phrase_label": 1200,
    "phrase_weight": 300,
}

_PASSES = 10
_MIN_STEPS = 400
_BATCH_TOKENS = 1200
_RATE, _EMBEDDING_RATE, _SENSE_RATE = 0.005, 0.06, 0.02
_DECAY = 0.06
_WARM_UP = 0.02
_FIRST_SQUARES = 0.1
_DROPOUT = 0.04
# A word seen n times is hidden with probability 6 / (6 + n) or more, to prepare for unseen ones.
_HIDING_COUNT, _MIN_HIDING = 6.0, 0.05
_HIDDEN = ("word", "name", "lemma", "phrase")
_LATE_RATE, _LATE_HIDING = 0.15, 0.15
_MIN_PLAIN_COUNT, _MIN_PLAIN_SHARE = 300, 0.99


def learn(task: Task, soft_targets: SoftTargets) -> Model:
    limits = _VALUES | (_LEXICON_VALUES if task.lexicon else {})
    found = task.fit_features(list(limits), min_count=2)
    values = {name: found.values[name][:limit] for name, limit in limits.items()}
    rivals = senses = None
    if task.lexicon and task.lexicon.sense_synsets is not None:
        rivals, senses = Rivals.of(task.lexicon, Glosses.builtin(), _SENSE_WIDTH)
    features = Features(task.inputs, values, task.lexicon, task.vectors, rivals)
    corpus = features.encode(soft_targets.sentences)
    plain_words = _plain_words(features, corpus, soft_targets)
    network = first_network(features, task.decoder, plain_words, senses, task.random)
    learner = Learner(network, corpus, task.decoder, task.random)

    passes = task.passes or max(_PASSES, _MIN_STEPS // (len(corpus.types) // _BATCH_TOKENS + 1))
    for number in range(passes):
        for done, batch, targets in _steps(corpus, soft_targets, task.decoder, task.random):
            done = (number + done) / passes
            task.progress("training", round(1000 * done), 1000)
            learner.update(batch, targets, min(done / _WARM_UP, 1 - done))
        # A copy, since a network remembers work that its weights have now outdated.
        task.dev_f1(task.model(features, replace(learner.network)), number + 1)
    return task.model(features, learner.finished())


def favour_names(model: Model, soft_targets: SoftTargets, weight: float) -> Model:
    """One more gentle pass, in which a capitalised noun counts `weight` times.

    A strange name's probability is spread over many classes, so that O would otherwise win.
    """
    assert isinstance(model.scorer, Network)
    corpus, random = model.features.encode(soft_targets.sentences), np.random.default_rng(0)
    learner = Learner(model.scorer.unrounded(), corpus, model.decoder, random)
    np.minimum(learner.hiding, _LATE_HIDING, out=learner.hiding)
    for squares in learner.squares:
        squares += 1
    is_noun = np.array([label.startswith("B-noun.") for label in model.decoder.labels])
    for done, batch, targets in _steps(corpus, soft_targets, model.decoder, random):
        weights = 1 + (weight - 1) * batch.is_capitalised[batch.types] * (targets @ is_noun)
        learner.update(batch, targets, _LATE_RATE * min(done / _WARM_UP, 1 - done), weights)
    return replace(model, scorer=learner.finished())


def _steps(
    corpus: Batch, soft_targets: SoftTargets, decoder: Decoder, random: np.random.Generator
) -> Iterator[tuple[float, Batch, Floats]]:
    """One pass: the share of it that is done, a minibatch, and its targets."""
    groups = minibatches(corpus.lengths, _BATCH_TOKENS, random)
    for step, sentences in enumerate(groups):
        targets = soft_targets.targets(corpus.tokens_of(sentences), len(decoder.labels))
        yield (step + 0.5) / len(groups), corpus.select(sentences), targets


def _plain_words(features: Features, corpus: Batch, soft_targets: SoftTargets) -> NDArray[np.bool_]:
    columns = dict(zip(features.names, corpus.attributes.T, strict=True))
    alone = ~corpus.is_capitalised[corpus.types]
    if "phrase_label" in columns:
        alone &= columns["phrase_label"][corpus.types] == NONE
    words = columns["word"][corpus.types[alone]]
    counts = np.bincount(words, minlength=features.size("word"))
    outside = np.bincount(words, soft_targets.labels[alone, 0] == 0, len(counts))
    return (counts >= _MIN_PLAIN_COUNT) & (outside >= _MIN_PLAIN_SHARE * counts)


class Learner:
    """Adam for the layers, and AdaGrad for the embeddings, of which a step touches few."""

    def __init__(
        self, network: Network, corpus: Batch, decoder: Decoder, random: np.random.Generator
    ) -> None:
        """The weights of `network` are changed where they lie, so none may be quantised."""
        self.network, self.decoder, self.random, self.steps = network, decoder, random, 0
        self.tables = [np.asarray(t) for t in (network.embeddings, network.senses) if t is not None]
        self.squares = [np.full_like(table, _FIRST_SQUARES) for table in self.tables]
        self.means = [np.zeros_like(each) for each in network.weights]
        self.variances = [np.zeros_like(each) for each in network.weights]

        features, rows = network.features, network.embeddings.shape[0]
        counts = np.bincount(corpus.types, minlength=len(corpus.dense)).repeat(len(features.names))
        seen = np.bincount((corpus.attributes + features.first_rows).ravel(), counts, rows)
        can_hide = np.repeat(
            np.isin(features.names, _HIDDEN), list(map(features.size, features.names))
        )
        self.hiding = can_hide * np.maximum(_HIDING_COUNT / (_HIDING_COUNT + seen), _MIN_HIDING)

    def update(
        self, batch: Batch, targets: Floats, rate_factor: float, weights: Floats | None = None
    ) -> None:
        first_rows = self.network.features.first_rows
        draws = self.random.random((len(batch.attributes), 1))
        attributes = np.where(
            draws < self.hiding[batch.attributes + first_rows], UNKNOWN, batch.attributes
        )
        inputs = self.network.inputs(attributes, batch.dense)
        kept = self._kept(inputs.shape)
        gradients, of_inputs, senses = backpropagate(
            self.network, self.decoder, batch, inputs * kept, targets, self._kept, weights
        )

        changes = [(attributes + first_rows, of_inputs * kept[:, : of_inputs.shape[1]]), *senses]
        rates = rate_factor * _EMBEDDING_RATE, rate_factor * _SENSE_RATE
        for table, squares, change, rate in zip(
            self.tables, self.squares, changes, rates, strict=False
        ):
            kernels.adagrad(table, squares, *change, rate)
        self.steps += 1
        rate = rate_factor * _RATE * (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for arrays in zip(self.network.weights, self.means, self.variances, gradients, strict=True):
            layer, means, variances, gradient = map(np.ravel, arrays)
            kernels.adam(layer, means, variances, gradient, rate, _DECAY)

    def finished(self) -> Network:
        """Rounded now, so that the model in memory is the one that is stored."""
        embeddings, *senses = map(Quantised.of, self.tables)
        return replace(self.network, embeddings=embeddings, senses=next(iter(senses), None))

    def _kept(self, shape: tuple[int, ...]) -> Floats:
        """A dropout mask."""
        draws = self.random.integers(0, 256, shape, np.uint8)
        return (draws >= 256 * _DROPOUT) * np.float32(1 / (1 - _DROPOUT))


def first_network(
    features: Features,
    decoder: Decoder,
    plain_words: NDArray[np.bool_],
    senses: Floats | None,
    random: np.random.Generator,
) -> Network:
    def matrix(*shape: int, gain: float = 1) -> Floats:
        return random.standard_normal(shape, np.float32) * np.float32(gain / shape[-2] ** 0.5)

    outputs = len(decoder.labels) + (0 if senses is None else senses.shape[1])
    prior = lexicon_prior(features, decoder).dense
    prior = np.pad(prior, [(0, 0), (0, outputs - len(decoder.labels))])
    weights = Weights(
        hidden=matrix(_EMBEDDING_WIDTH + features.dense_width, _HIDDEN_WIDTH, gain=2),
        hidden_bias=np.zeros(_HIDDEN_WIDTH, np.float32),
        messages=matrix(len(NEAR) + 1, _HIDDEN_WIDTH, _TOKEN_WIDTH, gain=0.6),
        direct=np.vstack([matrix(_EMBEDDING_WIDTH, outputs), prior]),
        near_bias=np.zeros(_TOKEN_WIDTH, np.float32),
        far=matrix(2 * _TOKEN_WIDTH, _TOKEN_WIDTH),
        topic=matrix(_TOKEN_WIDTH, _TOKEN_WIDTH, gain=0.3),
        far_bias=np.zeros(_TOKEN_WIDTH, np.float32),
        output=matrix(_TOKEN_WIDTH, outputs),
        output_bias=np.zeros(outputs, np.float32),
    )
    rows = sum(map(features.size, features.names))
    embeddings = 0.02 * random.standard_normal((rows, _EMBEDDING_WIDTH), np.float32)
    network = Network(features, embeddings, weights, plain_words, senses)
    if features.candidate_classes and features.lexicon:
        labels = decoder.number([f"B-{name}" for name in features.lexicon.classes])
        # A rival of a class that the model lacks, and row 0, speak for the label O.
        network.rival_labels = np.maximum(labels, 0)[features.candidate_classes.classes].astype(
            np.uint16
        )
        network.rival_labels[0] = 0
    return network
