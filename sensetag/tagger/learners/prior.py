"""The scores that a lexicon suggests before any training, for learners to start from."""

from typing import NamedTuple

import numpy as np

from sensetag.core.arrays import Floats
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import FIRST_VALUE, Features

_PHRASE_SCORE = 3.0


class Prior(NamedTuple):
    """A score for each label: from each value of each attribute, and from each dense column."""

    values: dict[str, Floats]
    dense: Floats


def lexicon_prior(features: Features, decoder: Decoder, strength: float = 7.0) -> Prior:
    """Starting here, a class that the corpus seldom shows is still given to the lexicon's words."""
    width = len(decoder.labels)
    values: dict[str, Floats] = {
        name: np.zeros((features.size(name), width), np.float32) for name in features.names
    }
    dense = np.zeros((features.dense_width, width), np.float32)
    if features.lexicon:
        labels = decoder.number([f"B-{name}" for name in features.lexicon.classes])
        known = np.flatnonzero(labels >= 0)
        dense[known, labels[known]] = strength
    if "phrase_label" in values:
        labels = decoder.number(features.values["phrase_label"])
        known = np.flatnonzero(labels >= 0)
        values["phrase_label"][known + FIRST_VALUE, labels[known]] = _PHRASE_SCORE
    return Prior(values, dense)
