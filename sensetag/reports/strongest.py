"""What a linear model has learnt about a class: its features with the highest weights."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from sensetag.core.errors import SensetagError
from sensetag.reports.tables import Table
from sensetag.tagger.model import Model
from sensetag.tagger.scorers.linear import Linear

_NOTES = (
    "A weight is added to the label's score at each token that has the feature.",
    "-1 is the token before, and +1 the one after. (none) lies past the sentence or in no entry.",
)


@dataclass(frozen=True)
class Weight:
    feature: str
    values: list[str]
    label: str
    weight: float


def strongest_features(model: Model, name: str, top: int) -> list[Weight]:
    """For the class `name`, in any letter case, or for one label such as `I-PER` or `O`."""
    labels = model.decoder.labels
    for spell in (str, str.lower):
        if chosen := [each for each in labels if spell(name) in (spell(each), spell(each[2:]))]:
            found = (weight for label in chosen for weight in _weights(model, label, top))
            return sorted(found, key=lambda each: -each.weight)[:top]
    raise SensetagError(f"the model has no class '{name}': choose from {', '.join(model.classes)}")


def _weights(model: Model, label: str, top: int) -> Iterator[Weight]:
    scorer, column = model.scorer, model.decoder.labels.index(label)
    assert isinstance(scorer, Linear)
    weights = scorer.weights[:, column]
    for row in np.argsort(-weights, kind="stable")[:top].tolist():
        if weights[row] > 0:
            yield Weight(*scorer.templates.describe(row), label, float(weights[row]))
    # A word's profile starts with each class's share of its senses, from 0 to 1.
    lexicon = model.features.lexicon
    for offset, dense in zip(scorer.dense_offsets, scorer.dense, strict=True):
        feature = f"lexicon_share{offset:+}" if offset else "lexicon_share"
        for name, weight in zip(lexicon.classes if lexicon else (), dense[:, column], strict=False):
            if weight > 0:
                yield Weight(feature, [name], label, float(weight))


def strongest_text(weights: list[Weight], name: str) -> str:
    rows = [(each.feature, " ".join(each.values), each.label, each.weight) for each in weights]
    header = ("Feature", "Value", "Label", "Weight")
    return Table(f"The strongest features for {name}", header, rows, _NOTES, 3).as_text()


def strongest_json(weights: list[Weight]) -> list[dict[str, Any]]:
    return list(map(asdict, weights))
