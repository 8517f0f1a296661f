"""Trains a similarity model on rated pairs, and cross-validates it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sensetag.core.errors import SensetagError
from sensetag.similarity import regressors
from sensetag.similarity.anchors import REWORDED_SCORE, make_anchors
from sensetag.similarity.bags import Array
from sensetag.similarity.contrasts import strengths
from sensetag.similarity.levels import TextPair
from sensetag.similarity.measures import (
    CONTRASTS,
    RULES,
    final_scores,
    fixed_scores,
    regressor_inputs,
    take_measures,
    uses_encoder,
)
from sensetag.similarity.model import LevelModel, SimilarityModel
from sensetag.similarity.regressors import MAX_SCORE, Regressor
from sensetag.similarity.resources import Resources
from sensetag.similarity.scoring import Correlation, correlate
from sensetag.similarity.word_measures import Values

MIN_PAIRS = 10
# A Gaussian process takes memory as the square of the pairs, and time as the cube.
MAX_PAIRS = 10_000
ANCHOR_WEIGHT = 0.2
# A pair with a contrast is lowered by rule, and would teach the regressor to lower others.
CONTRAST_WEIGHT = 0.1


@dataclass(frozen=True)
class Examples:
    """Measured pairs: `rated` with people's scores, and after them any anchors."""

    regressor: str
    families: dict[str, Values]
    scores: Array
    # For each rated pair, the score that needs no regressor, or NaN.
    fixed: Array

    @property
    def rated(self) -> int:
        return len(self.fixed)

    @classmethod
    def measure(
        cls,
        pairs: Sequence[TextPair],
        scores: Sequence[float],
        names: Sequence[str],
        resources: Resources,
        regressor: str = "gp-mixed",
        *,
        seed: int = 0,
        take: Callable[..., dict[str, Values]] = take_measures,
    ) -> Examples:
        """Each pair has its larger text first. `take` stands in for `take_measures`."""
        if not MIN_PAIRS <= len(pairs) <= MAX_PAIRS:
            raise SensetagError(
                f"a level is trained on {MIN_PAIRS} to {MAX_PAIRS:,} pairs, and there are "
                f"{len(pairs):,}: {'add some' if len(pairs) < MIN_PAIRS else 'take a sample'}"
            )
        anchors = {}
        if regressor == "gp-mixed":
            anchors = make_anchors(pairs, resources.inventory, seed, reword="matching" in names)
        values = take([*pairs, *anchors], names, resources)
        fixed = fixed_scores(pairs, names, resources)
        return cls(regressor, values, np.array([*scores, *anchors.values()]), fixed)

    def without(self, names: Collection[str]) -> Examples:
        """The same examples with some measures, or whole families of them, left out."""
        kept = {name: family for name, family in self.families.items() if name not in names}
        return replace(self, families=kept)

    def each_alone(self) -> dict[str, Examples]:
        """For each measure that is a single value, the examples with no other."""
        return {
            name: replace(self, families={family: {name: column}})
            for family, values in self.families.items()
            for name, column in values.items()
            if column.ndim == 1 and family not in RULES
        }

    def fit(self, rows: Array | None = None) -> Regressor:
        """Fit on these rated pairs, or on all."""
        rows = np.arange(self.rated) if rows is None else rows
        anchors = np.arange(self.rated, len(self.scores))
        rows = np.concatenate([rows, anchors])
        weights = np.where(rows < self.rated, 1, ANCHOR_WEIGHT)
        if uses_encoder(self.families):
            # An encoder needs less showing that other words can say the same.
            weights[(rows >= self.rated) & (self.scores[rows] == REWORDED_SCORE)] /= 4
        if CONTRASTS in self.families:
            weights *= np.interp(
                strengths(self.families[CONTRASTS])[rows], (0, 1), (1, CONTRAST_WEIGHT)
            )
        fitted = regressors.fit(self.regressor, *self._inputs(rows), self.scores[rows], weights)
        return self._reach_ends(fitted, anchors)

    def _reach_ends(self, fitted: Regressor, anchors: Array) -> Regressor:
        """Regression pulls scores to the middle, so they are stretched until the anchors fit."""
        predicted, same = fitted.predict(*self._inputs(anchors)), self.scores[anchors] == MAX_SCORE
        apart = self.scores[anchors] == 0
        if not (same.any() and apart.any()):
            return fitted
        # Many texts paired at random are on one subject, so only the lowest quarter reaches 0.
        low, high = np.quantile(predicted[apart], 0.25), np.median(predicted[same])
        return fitted.stretched(low, high) if high - low > MAX_SCORE / 2 else fitted

    def evaluate(self, folds: int = 10, seed: int = 0) -> Correlation:
        """Cross-validate: each rated pair is scored by a regressor fitted without its fold."""
        fold_of = np.random.default_rng(seed).permutation(self.rated) % folds
        predicted = np.zeros(len(self.scores))
        for fold in range(min(folds, self.rated)):
            held, kept = np.flatnonzero(fold_of == fold), np.flatnonzero(fold_of != fold)
            predicted[held] = self.fit(kept).predict(*self._inputs(held))
        fixed = np.pad(self.fixed, (0, len(predicted) - self.rated))
        scores = final_scores(predicted, self.families, fixed)
        return correlate(self.scores[: self.rated], scores[: self.rated])

    def _inputs(self, rows: Array) -> tuple[Array, list[Array]]:
        singles, vectors = regressor_inputs(self.families)
        return singles[rows], [each[rows] for each in vectors]


def build_model(examples: Mapping[str, Examples], resources: Resources) -> SimilarityModel:
    """Fit one regressor for each level."""
    levels = {name: LevelModel(list(each.families), each.fit()) for name, each in examples.items()}
    facts = {
        name: {"pairs": each.rated, "regressor": each.regressor} for name, each in examples.items()
    }
    return SimilarityModel(levels, resources, {"levels": facts})
