"""The linear system: a CRF over feature templates, trained by AdaGrad from the lexicon's prior.

The paper's systems are linear in their features too, so they share the `Linear` scorer.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sensetag.core.arrays import Floats, Integers, positions_in
from sensetag.core.storage import Draft, Stored
from sensetag.tagger.decoder import Scores
from sensetag.tagger.features import FIRST_VALUE, NONE, Features
from sensetag.tagger.features.attributes import FROM_LEXICON, FROM_POS, OF_PHRASES
from sensetag.tagger.features.batch import Batch, minibatches
from sensetag.tagger.systems import Scorer, Tagger
from sensetag.tagger.systems.start import Start
from sensetag.tagger.systems.task import Task, lexicon_prior, rate_factor

_TEMPLATES = (
    *("form", "word", "lemma", "shape", "prefix3", "suffix2", "suffix3", "suffix4"),
    *("word-1", "word+1", "lemma-1", "lemma+1", "lemma-2", "lemma+2", "suffix3-1", "suffix3+1"),
    *("lemma-1 lemma", "lemma lemma+1", "shape-1 shape", "shape shape+1"),
    "capital-1 capital capital+1",
    *("pos", "pos-1", "pos+1", "pos-2", "pos+2", "pos-1 pos", "pos pos+1", "pos-1 pos pos+1"),
    *("lemma pos", "lemma pos_initial", "lemma pos+1", "pos-1 lemma", "lemma pos+1 pos+2"),
    *("sense", "sense-1", "sense+1", "sense+2", "sense pos", "sense shape", "sense-1 sense"),
    *("lemma sense+1", "lemma sense+2", "sense sense+1"),
    *("lexicon_pos", "word-1 lexicon_pos", "lexicon_pos word+1", "lexicon_pos lexicon_pos+1"),
    *("phrase", "phrase_label", "phrase_weight", "phrase_label-1", "phrase_label+1"),
    *("phrase_weight pos", "phrase_weight shape"),
)
# For each of the user's own columns and gazetteers.
_EXTRA_TEMPLATES = ("{0}", "{0}-1", "{0}+1", "{0}-1 {0}", "{0} {0}+1", "{0} shape", "{0} lemma")
# From this many tokens, features seen once take half the memory and add nothing.
_LARGE_CORPUS = 100_000

_BATCH_TOKENS = 600
_MIN_STEPS = 300
_MAX_EPOCHS = 30
_RATE = 0.1
_DENSE_RATE = 0.3
# A lexicon gives a good start, so training is shorter, and AdaGrad starts from larger sums of
# squares, which makes its first steps smaller. Otherwise rare words would overrule the lexicon.
_EPOCHS = 4
_EPOCHS_WITH_LEXICON = 2
_FIRST_SQUARES = 0.1
_FIRST_SQUARES_WITH_LEXICON = 1.0
# A token's gradient is negligible for all but a few labels, and skipping the others is far faster.
_SMALLEST_GRADIENT = 0.01
# Smaller weights change almost no label, and are most of a model's size.
_SMALLEST_WEIGHT = 0.01

# A correction has to undo what a whole corpus taught.
_ADAPTING_GAIN = 3.0
# In adapting, a word's own features move quickly, and those that many words share move slowly.
_WORD_SQUARES = 1.0
_WORD_PAIR_SQUARES = 10.0
_SHARED_SQUARES = 10_000.0

# Few enough for the running sum to stay in the processor's cache.
_TOKENS_AT_A_TIME = 1024


def parse_template(template: str) -> list[tuple[str, int]]:
    """Return the attributes that a template joins, each with its offset from the token.

    >>> parse_template("pos-1 lemma")
    [('pos', -1), ('lemma', 0)]
    """
    parts = re.findall(r"(\w+)([-+]\d)?", template)
    return [(name, int(offset or 0)) for name, offset in parts]


def attributes_in(templates: Sequence[str]) -> list[str]:
    names = (name for template in templates for name, _ in parse_template(template))
    return list(dict.fromkeys(names))


@dataclass(frozen=True)
class Templates:
    """Numbers the features. A *feature* is a template with a value for each of its attributes.

    Feature 0 stands for any unknown one. The others follow, template by template.

    Attributes:
        names: The templates, such as `pos-1 lemma`.
        keys: For each template, the sorted keys of its features. A key is a flat index into the
            product of the attributes' values.
    """

    names: Sequence[str]
    features: Features
    keys: Sequence[Integers]

    @classmethod
    def fit(
        cls, names: Sequence[str], features: Features, corpus: Batch, min_count: int = 1
    ) -> Templates:
        """Return the features that at least `min_count` tokens of `corpus` have."""
        keys = []
        for token_keys in _token_keys(names, features, corpus):
            distinct, counts = np.unique(token_keys, return_counts=True)
            keys.append(distinct[counts >= min_count])
        return cls(names, features, keys)

    def extended(self, features: Features, corpus: Batch) -> tuple[Templates, Integers]:
        """Return templates with the features of `corpus` too, and each old feature's new number.

        `features` must list each attribute's old values first.
        """
        keys = []
        new_numbers = [np.zeros(1, np.int64)]
        first = 1
        corpus_keys = _token_keys(self.names, features, corpus)
        for template, old_keys, token_keys in zip(self.names, self.keys, corpus_keys, strict=True):
            values = np.unravel_index(old_keys, _sizes(template, self.features))
            renumbered = np.ravel_multi_index(values, _sizes(template, features))
            merged = np.union1d(renumbered, token_keys)
            keys.append(merged)
            new_numbers.append(first + merged.searchsorted(renumbered))
            first += len(merged)
        return Templates(self.names, features, keys), np.concatenate(new_numbers)

    @property
    def count(self) -> int:
        """The number of features, with feature 0."""
        return 1 + sum(map(len, self.keys))

    def rows(self, batch: Batch) -> Integers:
        """Return the number of each token's feature under each template: (tokens, templates)."""
        rows = np.empty((len(batch.types), len(self.names)), np.int32)
        first = 1
        for column, token_keys in enumerate(_token_keys(self.names, self.features, batch)):
            positions = positions_in(self.keys[column], token_keys)
            rows[:, column] = np.where(positions < 0, 0, first + positions)
            first += len(self.keys[column])
        return rows

    def describe(self, feature: int) -> tuple[str, list[str]]:
        """Return a feature's template, with the user's names for their columns, and its values."""
        firsts = 1 + np.cumsum([0, *map(len, self.keys)])
        index = int(firsts.searchsorted(feature, side="right")) - 1
        template = self.names[index]
        key = self.keys[index][feature - firsts[index]]
        numbers = np.unravel_index(key, _sizes(template, self.features))
        names = []
        values = []
        for (name, offset), number in zip(parse_template(template), numbers, strict=True):
            column = self.features.inputs.extra.get(name, name)
            names.append(f"{column}{offset:+}" if offset else column)
            is_named = number >= FIRST_VALUE
            value = self.features.values[name][number - FIRST_VALUE] if is_named else ""
            values.append(value or "(none)")
        return " ".join(names), values


def _sizes(template: str, features: Features) -> list[int]:
    return [features.size(name) for name, _ in parse_template(template)]


def _token_keys(templates: Sequence[str], features: Features, batch: Batch) -> list[Integers]:
    """Return each token's key under each template, as arrays of shape (tokens,)."""
    parsed = list(map(parse_template, templates))
    offsets = sorted({offset for parts in parsed for _, offset in parts})
    types_at = dict(zip(offsets, batch.types_at(offsets), strict=True))
    # The extra type answers to -1, which lies outside the sentence.
    padded = np.pad(batch.attributes.T, ((0, 0), (0, 1)), constant_values=NONE)
    values = dict(zip(features.names, padded, strict=True))
    keys_by_template: list[Integers] = []
    for parts in parsed:
        keys = np.zeros(len(batch.types), np.int64)
        for name, offset in parts:
            keys = keys * features.size(name) + values[name][types_at[offset]]
        keys_by_template.append(keys)
    return keys_by_template


@dataclass
class Linear(Scorer):
    """Scores a label as the sum of its weights for the token's features.

    Attributes:
        weights: Shape (features, labels).
        bias: Shape (labels,).
        dense_offsets: The neighbours whose `Batch.dense` rows are read.
        dense: The weights of those rows, shape (offsets, dense width, labels).
    """

    templates: Templates
    weights: Floats
    bias: Floats
    dense_offsets: Sequence[int]
    dense: Floats

    kind = "linear"

    @classmethod
    def blank(cls, templates: Templates, labels: int, dense_offsets: Sequence[int] = ()) -> Linear:
        """Return a scorer whose weights are all zero."""
        weights = np.zeros((templates.count, labels), np.float32)
        dense = np.zeros((len(dense_offsets), templates.features.dense_width, labels), np.float32)
        return cls(templates, weights, np.zeros(labels, np.float32), dense_offsets, dense)

    def scores(self, batch: Batch) -> Scores:
        # Selecting every sentence drops the types that only earlier batches used.
        batch = batch.select(np.arange(len(batch.lengths)))
        return Scores.of(self.token_scores(batch, self.templates.rows(batch)))

    def token_scores(self, batch: Batch, rows: Integers) -> Floats:
        """Return scores of shape (tokens, labels), given the batch's `Templates.rows`."""
        scores = np.tile(self.bias, (len(batch.types), 1))
        if self.dense.size:
            for weights, types in zip(self.dense, batch.types_at(self.dense_offsets), strict=True):
                scores += _with_zero_row(batch.dense @ weights)[types]
        for start in range(0, len(rows), _TOKENS_AT_A_TIME):
            tokens = slice(start, start + _TOKENS_AT_A_TIME)
            part = scores[tokens]
            for features in rows[tokens].T:
                part += self.weights.take(features, axis=0)
        return scores

    def write(self, draft: Draft) -> None:
        draft.settings.update(templates=self.templates.names, dense_offsets=self.dense_offsets)
        draft.add_array("keys", np.concatenate(self.templates.keys), compress=True)
        draft.add_array("key-counts", np.array(list(map(len, self.templates.keys))))
        # Most weights are zero, so only the others are stored, with a bit mask of their places.
        is_used = self.weights != 0
        draft.add_array("weight-places", np.packbits(is_used), compress=True)
        draft.add_array("weights", self.weights[is_used])
        draft.add_array("bias", self.bias)
        draft.add_array("dense", self.dense)


def _with_zero_row(by_type: Floats) -> Floats:
    """Return the table with a last row of zeros, which answers to the type -1."""
    return np.vstack([by_type, np.zeros((1, by_type.shape[1]), by_type.dtype)])


def load(stored: Stored, features: Features) -> Linear:
    keys = np.split(stored.array("keys"), np.cumsum(stored.array("key-counts"))[:-1])
    templates = Templates(stored.settings["templates"], features, keys)
    bias = stored.array("bias")
    weights = np.zeros((templates.count, len(bias)), np.float32)
    is_used = np.unpackbits(stored.array("weight-places"), count=weights.size).view(bool)
    weights.ravel()[is_used] = stored.array("weights")
    return Linear(templates, weights, bias, stored.settings["dense_offsets"], stored.array("dense"))


def train(task: Task) -> Tagger:
    missing: set[str] = set()
    if "pos" not in task.inputs.columns:
        missing.update(FROM_POS)
    if not task.lexicon:
        missing.update(FROM_LEXICON, OF_PHRASES)
    names = [name for name in _TEMPLATES if missing.isdisjoint(attributes_in([name]))]
    names += [template.format(name) for name in task.inputs.extra for template in _EXTRA_TEMPLATES]

    features = task.fit_features(attributes_in(names))
    corpus = features.encode(task.sentences)
    min_count = 1 if len(corpus.types) < _LARGE_CORPUS else 2
    templates = Templates.fit(names, features, corpus, min_count)
    dense_offsets = (0, -1, 1) if task.vectors else (0,)
    scorer = Linear.blank(templates, len(task.decoder.labels), dense_offsets)
    scorer.dense[0] = lexicon_prior(features, task.decoder).dense
    return _fit(task, corpus, _AdaGrad(scorer, task))


def adapt(task: Task, start: Start) -> Tagger:
    old = start.tagger.scorer
    assert isinstance(old, Linear)
    features = start.extended_features()
    corpus = features.encode(task.sentences)
    templates, old_rows = old.templates.extended(features, corpus)
    scorer = Linear.blank(templates, len(task.decoder.labels), old.dense_offsets)
    scorer.weights[old_rows] = start.remap_labels(old.weights)
    scorer.bias = start.remap_labels(old.bias) + start.label_offsets
    scorer.dense = start.remap_labels(old.dense)

    optimiser = _AdaGrad(scorer, task, _ADAPTING_GAIN)
    if start.keeps_classes:
        by_template = list(map(_adapting_squares, templates.names))
        optimiser.squares[1:] = np.repeat(by_template, list(map(len, templates.keys)))[:, None]
        optimiser.dense_squares[:] = _SHARED_SQUARES
    return _fit(task, corpus, optimiser)


def _adapting_squares(template: str) -> float:
    """Return the sum of squares from which AdaGrad adapts a template's features."""
    parts = template.split()
    if {"form", "word", "lemma"}.isdisjoint(parts):
        return _SHARED_SQUARES
    return _WORD_SQUARES if len(parts) == 1 else _WORD_PAIR_SQUARES


def _fit(task: Task, corpus: Batch, optimiser: _AdaGrad) -> Tagger:
    scorer = optimiser.scorer
    tagger = task.tagger(scorer.templates.features, scorer)
    rows = scorer.templates.rows(corpus)
    epochs = task.epoch_count(
        len(rows) // _BATCH_TOKENS + 1,
        fewest=_EPOCHS_WITH_LEXICON if task.lexicon else _EPOCHS,
        min_steps=_MIN_STEPS,
        most=_MAX_EPOCHS,
    )

    best = scorer
    for epoch in task.each_epoch(epochs):
        for sentences, done in epoch.steps(minibatches(corpus.lengths, _BATCH_TOKENS, task.random)):
            batch = corpus.select(sentences)
            tokens = corpus.tokens_of(sentences)
            scores = scorer.token_scores(batch, rows[tokens])
            grad_scores = task.decoder.gradient(scores, batch.lengths, task.gold[tokens])
            # Slowing to a stop does what averaging the weights would, with no second copy of them.
            optimiser.step(batch, rows[tokens], grad_scores, rate_factor(done))
        if task.is_best_on_dev(tagger, epoch):
            best = replace(scorer, weights=scorer.weights.copy(), dense=scorer.dense.copy())

    # In parts, since the weights can take a gigabyte.
    for part in np.array_split(best.weights, 16):
        part *= np.abs(part) >= _SMALLEST_WEIGHT
    return replace(tagger, scorer=best)


class _AdaGrad:
    """Updates a scorer in place (Duchi et al. 2011). `gain` multiplies the learning rates."""

    def __init__(self, scorer: Linear, task: Task, gain: float = 1.0) -> None:
        self.scorer = scorer
        self.gain = gain
        first_squares = _FIRST_SQUARES_WITH_LEXICON if task.lexicon else _FIRST_SQUARES
        self.squares = np.full_like(scorer.weights, first_squares)
        self.dense_squares = np.full_like(scorer.dense, first_squares)

    def step(self, batch: Batch, rows: Integers, grad_scores: Floats, factor: float) -> None:
        """`rows` has shape (tokens, templates), and `grad_scores` (tokens, labels)."""
        self._step_features(rows, grad_scores, factor * self.gain * _RATE)
        if self.scorer.dense.size:
            self._step_dense(batch, grad_scores, factor * self.gain * _DENSE_RATE)

    def _step_features(self, rows: Integers, grad_scores: Floats, rate: float) -> None:
        weights = self.scorer.weights
        tokens, labels = np.nonzero(np.abs(grad_scores) >= _SMALLEST_GRADIENT)
        # `add.at` is fast only on flat arrays.
        cells = (rows[tokens] * np.int64(weights.shape[1]) + labels[:, None]).ravel()
        gradients = grad_scores[tokens, labels].repeat(rows.shape[1])
        np.add.at(self.squares.ravel(), cells, gradients * gradients)
        np.add.at(weights.ravel(), cells, -rate * gradients / np.sqrt(self.squares.take(cells)))
        # Feature 0 stands for the unknown ones, which have no weight.
        weights[0] = 0

    def _step_dense(self, batch: Batch, grad_scores: Floats, rate: float) -> None:
        dense = _with_zero_row(batch.dense)
        for index, types in enumerate(batch.types_at(self.scorer.dense_offsets)):
            gradient = dense[types].T @ grad_scores
            self.dense_squares[index] += gradient * gradient
            self.scorer.dense[index] -= rate * gradient / np.sqrt(self.dense_squares[index])
