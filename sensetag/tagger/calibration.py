"""Makes confidences mean what they say, by temperature scaling on held-out sentences."""

from collections.abc import Sequence

import numpy as np

from sensetag.corpora.sentence import Sentence
from sensetag.tagger.learners.task import labels_of
from sensetag.tagger.model import Model

_MAX_SENTENCES = 3000


def fit_temperature(model: Model, dev: Sequence[Sentence]) -> float:
    """The temperature under which the gold labels are likeliest."""
    from scipy.optimize import minimize_scalar

    batch = model.features.encode(dev[:_MAX_SENTENCES])
    scores = model.scorer.scores(batch).at()
    gold = model.decoder.number(labels_of(dev[:_MAX_SENTENCES]))
    known = np.flatnonzero(gold >= 0)

    def surprise(log_temperature: float) -> float:
        marginals = model.decoder.marginals(
            scores / np.float32(np.exp(log_temperature)), batch.lengths
        )
        return -float(np.log(marginals[known, gold[known]] + 1e-9).sum())

    best = minimize_scalar(surprise, bounds=(-3, 5), method="bounded", options={"xatol": 0.01})
    return round(float(np.exp(best.x)), 3)
