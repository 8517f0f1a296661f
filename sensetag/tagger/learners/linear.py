"""Our own CRF: rich features, trained by AdaGrad from what the lexicon suggests."""

from __future__ import annotations

from copy import copy

import numpy as np

from sensetag.core.arrays import Floats, Integers
from sensetag.tagger.features.attributes import FROM_LEXICON, FROM_POS, OF_PHRASES
from sensetag.tagger.features.batch import Batch, minibatches
from sensetag.tagger.learners import kernels
from sensetag.tagger.learners.prior import lexicon_prior
from sensetag.tagger.learners.start import Start
from sensetag.tagger.learners.task import Task
from sensetag.tagger.model import Model
from sensetag.tagger.scorers.linear import Linear, Templates, attributes_in

TEMPLATES = (
    *("form", "word", "lemma", "shape", "prefix3", "suffix2", "suffix3", "suffix4"),
    *("word-1", "word+1", "lemma-1", "lemma+1", "lemma-2", "lemma+2", "suffix3-1", "suffix3+1"),
    *(
        "lemma-1 lemma",
        "lemma lemma+1",
        "shape-1 shape",
        "shape shape+1",
        "capital-1 capital capital+1",
    ),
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

# A lexicon gives a good start, so training is shorter and AdaGrad's first steps are smaller.
# Otherwise the weights of rare words would overrule it.
_PASSES, _FIRST_SQUARES = 4, 0.1
_PASSES_WITH_LEXICON, _FIRST_SQUARES_WITH_LEXICON = 2, 1.0
_MIN_STEPS, _MAX_PASSES = 300, 30
_BATCH_TOKENS = 600
_RATE, _DENSE_RATE = 0.1, 0.3
# A correction has to undo what a whole corpus taught.
_ADAPTING_GAIN = 3.0
_OWN_SQUARES, _PAIR_SQUARES, _SHARED_SQUARES = 1.0, 10.0, 10_000.0
# Smaller weights change almost no label, and are most of a model's size.
_SMALLEST_WEIGHT = 0.01


def learn(task: Task) -> Model:
    missing = {*([] if "pos" in task.inputs.columns else FROM_POS)}
    missing |= {*([] if task.lexicon else [*FROM_LEXICON, *OF_PHRASES])}
    names = [each for each in TEMPLATES if missing.isdisjoint(attributes_in([each]))]
    names += [each.format(name) for name in task.inputs.extra for each in _EXTRA_TEMPLATES]
    features = task.fit_features(attributes_in(names))
    corpus = features.encode(task.sentences)
    # On a large corpus, features seen once cost half the memory and add nothing.
    templates = Templates.fit(names, features, corpus, 1 if len(corpus.types) < 100_000 else 2)
    scorer = Linear.blank(templates, len(task.decoder.labels), (0, -1, 1) if task.vectors else (0,))
    scorer.dense[0] = lexicon_prior(features, task.decoder).dense
    return _fit(task, corpus, _Learner(scorer, task))


def adapt(task: Task, start: Start) -> Model:
    old, features = start.model.scorer, start.features()
    assert isinstance(old, Linear)
    corpus = features.encode(task.sentences)
    templates, rows = old.templates.extended(features, corpus)
    scorer = Linear.blank(templates, len(task.decoder.labels), old.dense_offsets)
    scorer.weights[rows] = start.widened(old.weights)
    scorer.bias, scorer.dense = start.widened(old.bias) + start.handicaps, start.widened(old.dense)
    learner = _Learner(scorer, task, _ADAPTING_GAIN)
    if start.keeps_classes:
        firsts = list(map(_first_squares, templates.names))
        learner.squares[1:] = np.repeat(firsts, list(map(len, templates.keys)))[:, None]
        learner.dense_squares[:] = _SHARED_SQUARES
    return _fit(task, corpus, learner)


def _first_squares(template: str) -> float:
    """A word's own features adapt quickly, and those that it shares with other words slowly."""
    if {"form", "word", "lemma"}.isdisjoint(template.split()):
        return _SHARED_SQUARES
    return _PAIR_SQUARES if " " in template else _OWN_SQUARES


def _fit(task: Task, corpus: Batch, learner: _Learner) -> Model:
    scorer, features = learner.scorer, learner.scorer.templates.features
    rows, model = scorer.templates.rows(corpus), task.model(features, scorer)
    steps = len(rows) // _BATCH_TOKENS + 1
    fewest = _PASSES_WITH_LEXICON if task.lexicon else _PASSES
    passes = task.passes or min(max(fewest, _MIN_STEPS // steps), _MAX_PASSES)
    best, best_f1 = scorer, -1.0
    for number in range(passes):
        for step, sentences in enumerate(minibatches(corpus.lengths, _BATCH_TOKENS, task.random)):
            task.progress("training", number * steps + step, passes * steps)
            # Slowing to a stop does what averaging the weights would, with no second copy of them.
            rate_factor = 1 - (number * steps + step) / (passes * steps)
            tokens = corpus.tokens_of(sentences)
            learner.update(corpus.select(sentences), rows[tokens], task.gold[tokens], rate_factor)
        if task.dev and (f1 := task.dev_f1(model, number + 1)) >= best_f1:
            best, best_f1 = copy(scorer), f1
            best.weights, best.dense = scorer.weights.copy(), scorer.dense.copy()
    for part in np.array_split(best.weights, 16):
        part *= np.abs(part) >= _SMALLEST_WEIGHT
    return task.model(features, best)


class _Learner:
    def __init__(self, scorer: Linear, task: Task, gain: float = 1.0) -> None:
        self.scorer, self.decoder, self.gain = scorer, task.decoder, gain
        first = _FIRST_SQUARES_WITH_LEXICON if task.lexicon else _FIRST_SQUARES
        self.squares = np.full_like(scorer.weights, first)
        self.dense_squares = np.full_like(scorer.dense, first)

    def update(self, batch: Batch, rows: Integers, gold: Integers, rate_factor: float) -> None:
        scorer, rate_factor = self.scorer, rate_factor * self.gain
        scores = scorer.dense_scores(batch)
        kernels.gather_sum(scorer.weights, rows, scores)
        gradient = self.decoder.gradient(scores, batch.lengths, gold)
        kernels.adagrad(scorer.weights, self.squares, rows, gradient, rate_factor * _RATE)
        if scorer.dense.size:
            self._update_dense(batch, gradient, rate_factor * _DENSE_RATE)

    def _update_dense(self, batch: Batch, gradient: Floats, rate: float) -> None:
        for place, types in enumerate(batch.types_at(self.scorer.dense_offsets)):
            by_type = np.zeros((len(batch.dense) + 1, gradient.shape[1]), np.float32)
            kernels.scatter_sum(gradient, types, by_type)
            step = batch.dense.T @ by_type[:-1]
            self.dense_squares[place] += step * step
            self.scorer.dense[place] -= rate * step / np.sqrt(self.dense_squares[place])
