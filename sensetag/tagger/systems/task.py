"""What a system's `train` is given, and what the training loops have in common.

Every loop has this shape:

    best = None
    for epoch in task.each_epoch(task.epoch_count(...)):
        for minibatch, done in epoch.steps(minibatches(...)):
            update(minibatch, peak_rate * rate_factor(done))
        if task.is_best_on_dev(tagger, epoch):
            best = copy_of_the_weights
"""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from sensetag.core.arrays import Floats, Integers
from sensetag.core.progress import Progress, silent
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import FIRST_VALUE, Features
from sensetag.tagger.features.batch import lengths_of
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.labelling import label_sentences
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.scoring import score
from sensetag.tagger.systems import Scorer, Tagger

logger = logging.getLogger(__name__)

_PHRASE_PRIOR = 3.0

Minibatch = TypeVar("Minibatch")


@dataclass(kw_only=True)
class Task:
    """A checked corpus, with the resources and settings to learn from it.

    Attributes:
        system: A name in `systems.SYSTEMS`.
        sentences: The corpus, with labels in IOB2. `_` is not annotated.
        decoder: Numbers the labels to learn.
        dev: Labelled sentences that pick the best epoch.
        encoder: For a pretrained system, the Hugging Face name or the folder to start from.
        epochs: The user's `passes`, or None for the system's default.
        without: The numbers of the paper's features that are left out.
    """

    system: str
    sentences: Sequence[Sentence]
    decoder: Decoder
    dev: Sequence[Sentence] = ()
    inputs: Inputs = field(default_factory=Inputs)
    lexicon: Lexicon | None = None
    vectors: WordVectors | None = None
    encoder: str | Path | None = None
    epochs: int | None = None
    seed: int = 0
    progress: Progress = silent
    without: Collection[int] = ()
    _best_f1: float = field(default=-1.0, init=False)

    @cached_property
    def gold(self) -> Integers:
        """Each token's label number, or -1 if it has no single label. Shape (tokens,)."""
        return self.decoder.number(labels_of(self.sentences))

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def fit_features(self, names: Sequence[str], min_count: int = 1) -> Features:
        """Return features with the attributes `names`, and the user's columns and gazetteers."""
        names = list(dict.fromkeys([*names, *self.inputs.extra]))
        return Features.fit(
            self.sentences, names, self.inputs, self.lexicon, self.vectors, min_count
        )

    def tagger(self, features: Features, scorer: Scorer) -> Tagger:
        return Tagger(features, scorer, self.decoder)

    def epoch_count(
        self, steps_per_epoch: int, *, fewest: int, min_steps: int, most: int | None = None
    ) -> int:
        """Return the user's number of epochs, or else enough for `min_steps`, within the bounds."""
        if self.epochs:
            return self.epochs
        count = max(fewest, min_steps // int(steps_per_epoch))
        return count if most is None else min(count, most)

    def each_epoch(self, count: int) -> list[Epoch]:
        return [Epoch(number, count, self.progress) for number in range(1, count + 1)]

    def dev_f1(self, tagger: Tagger, epoch: Epoch) -> float:
        """Return the span F1 on the dev corpus, and log it."""
        path = label_sentences(tagger, self.dev).path
        labels = np.array(tagger.decoder.labels, object)[path]
        predicted = np.split(labels, lengths_of(self.dev).cumsum()[:-1])
        gold = [sentence.labels or () for sentence in self.dev]
        f1 = score(gold, map(list, predicted)).overall.f1
        logger.info("pass %d: dev F1 %.2f", epoch.number, f1)
        return f1

    def is_best_on_dev(self, tagger: Tagger, epoch: Epoch) -> bool:
        """Return whether there is a dev corpus, and no earlier epoch scored higher on it."""
        if not self.dev:
            return False
        f1 = self.dev_f1(tagger, epoch)
        self._best_f1 = max(self._best_f1, f1)
        return f1 == self._best_f1


@dataclass(frozen=True)
class Epoch:
    """One pass over the corpus: the `number`th of `count`, counted from 1."""

    number: int
    count: int
    progress: Progress = silent

    def steps(self, minibatches: Sequence[Minibatch]) -> Iterator[tuple[Minibatch, float]]:
        """Yield each minibatch, with the share of the whole training that is done at its middle."""
        for step, minibatch in enumerate(minibatches):
            done = (self.number - 1 + (step + 0.5) / len(minibatches)) / self.count
            self.progress("training", round(1000 * done), 1000)
            yield minibatch, done


def rate_factor(done: float, warm_up: float = 0) -> float:
    """Return the share of the peak learning rate: a linear warm-up, then a linear decay to 0.

    `done` and `warm_up` are shares of the whole training.
    """
    return min(done / warm_up, 1 - done) if warm_up else 1 - done


def labels_of(sentences: Sequence[Sentence]) -> list[str]:
    """Return the labels of all the tokens, end to end."""
    return [label for sentence in sentences for label in sentence.labels or ()]


class Prior(NamedTuple):
    """Initial weights from features to label scores.

    Attributes:
        values: From each value of each attribute, shape (`Features.row_count`, labels).
        dense: From each dense column, shape (dense width, labels).
    """

    values: Floats
    dense: Floats


def lexicon_prior(features: Features, decoder: Decoder, strength: float = 7.0) -> Prior:
    """Return weights that give each word and multiword unit the classes that the lexicon lists.

    Starting from these, a class that the corpus seldom shows is still given to the lexicon's words.
    """
    values = np.zeros((features.row_count, len(decoder.labels)), np.float32)
    dense = np.zeros((features.dense_width, len(decoder.labels)), np.float32)
    if features.lexicon:
        # A lexicon profile starts with a column for each class.
        labels = decoder.number([f"B-{name}" for name in features.lexicon.classes])
        known = np.flatnonzero(labels >= 0)
        dense[known, labels[known]] = strength
    if "phrase_label" in features.names:
        first_row = features.first_rows[features.names.index("phrase_label")] + FIRST_VALUE
        labels = decoder.number(features.values["phrase_label"])
        known = np.flatnonzero(labels >= 0)
        values[first_row + known, labels[known]] = _PHRASE_PRIOR
    return Prior(values, dense)
