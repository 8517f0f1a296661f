"""What every learner is given."""

from __future__ import annotations

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sensetag.core.arrays import Integers
from sensetag.core.progress import Progress
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import Features
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.model import Model, Scorer
from sensetag.tagger.scoring import score

logger = logging.getLogger(__name__)


@dataclass
class Task:
    """A checked corpus with its resources. `passes` is None for the learner's own default."""

    system: str
    sentences: Sequence[Sentence]
    dev: Sequence[Sentence]
    inputs: Inputs
    decoder: Decoder
    lexicon: Lexicon | None
    vectors: WordVectors | None
    passes: int | None
    seed: int
    progress: Progress
    # The numbers of the paper's features that are left out.
    without: Collection[int] = ()

    @cached_property
    def gold(self) -> Integers:
        """The label number of each token, or -1."""
        return self.decoder.number(labels_of(self.sentences))

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def fit_features(self, names: Sequence[str], min_count: int = 1) -> Features:
        """The attributes `names`, and those of the user's own columns and gazetteers."""
        names = list(dict.fromkeys([*names, *self.inputs.extra]))
        return Features.fit(
            self.sentences, names, self.inputs, self.lexicon, self.vectors, min_count
        )

    def model(self, features: Features, scorer: Scorer) -> Model:
        return Model(self.system, features, scorer, self.decoder)

    def dev_f1(self, model: Model, finished_passes: int) -> float:
        """The F1 on the dev corpus. With none, a later pass counts as a better one."""
        if not self.dev:
            return finished_passes
        f1 = score([each.labels or () for each in self.dev], model.label(self.dev)).overall.f1
        logger.info("pass %d: dev F1 %.2f", finished_passes, f1)
        return f1


def labels_of(sentences: Sequence[Sentence]) -> list[str]:
    return [label for sentence in sentences for label in sentence.labels or ()]
