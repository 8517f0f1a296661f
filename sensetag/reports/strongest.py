"""What a linear model has learnt about a class: its features with the highest weights."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from sensetag.core.errors import SensetagError
from sensetag.reports.result_table import ResultTable
from sensetag.tagger.model import Model
from sensetag.tagger.systems.linear import Linear

_HEADER = ("Feature", "Value", "Label", "Weight")
_NOTES = (
    "A weight is added to the label's score at each token that has the feature.",
    "-1 is the token before, and +1 the one after. (none) lies past the sentence or in no entry.",
)


@dataclass(frozen=True)
class FeatureWeight:
    feature: str
    values: list[str]
    label: str
    weight: float


def strongest_features(model: Model, name: str, top: int) -> list[FeatureWeight]:
    """Return the `top` highest weights of a class, or of one label such as `I-PER` or `O`."""
    labels = _labels_named(model, name)
    weights = [weight for label in labels for weight in _positive_weights(model, label, top)]
    return sorted(weights, key=lambda entry: -entry.weight)[:top]


def _labels_named(model: Model, name: str) -> list[str]:
    """Return the labels that `name` means. Letter case counts only if some label has it exactly."""
    labels = model.decoder.labels
    exact = [label for label in labels if name in (label, label[2:])]
    any_case = [label for label in labels if name.lower() in (label.lower(), label[2:].lower())]
    if not any_case:
        choices = ", ".join(model.classes)
        raise SensetagError(f"the model has no class '{name}': choose from {choices}")
    return exact or any_case


def _positive_weights(model: Model, label: str, top: int) -> Iterator[FeatureWeight]:
    """Yield a label's `top` highest template weights, and its weights for the lexicon's classes."""
    scorer = model.scorer
    assert isinstance(scorer, Linear)
    column = model.decoder.labels.index(label)
    weights = scorer.weights[:, column]
    for row in np.argsort(-weights, kind="stable")[:top].tolist():
        if weights[row] > 0:
            feature, values = scorer.templates.describe(row)
            yield FeatureWeight(feature, values, label, float(weights[row]))

    # A word's lexicon profile starts with each class's share of its senses, from 0 to 1.
    lexicon = model.features.lexicon
    classes = lexicon.classes if lexicon else ()
    for offset, dense in zip(scorer.dense_offsets, scorer.dense, strict=True):
        feature = f"lexicon_share{offset:+}" if offset else "lexicon_share"
        for name, weight in zip(classes, dense[: len(classes), column], strict=True):
            if weight > 0:
                yield FeatureWeight(feature, [name], label, float(weight))


def strongest_text(weights: list[FeatureWeight], name: str) -> str:
    rows = [(entry.feature, " ".join(entry.values), entry.label, entry.weight) for entry in weights]
    title = f"The strongest features for {name}"
    return ResultTable(title, _HEADER, rows, _NOTES, name_columns=3).as_text()


def strongest_json(weights: list[FeatureWeight]) -> list[dict[str, Any]]:
    return list(map(asdict, weights))
