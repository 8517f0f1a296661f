"""Trains a similarity model on rated pairs, and cross-validates it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sensetag.core.errors import SensetagError
from sensetag.corpora.pairs import is_sense
from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.corpora.wordnet.graph import neighbours
from sensetag.similarity import regressors
from sensetag.similarity.inventory import Inventory
from sensetag.similarity.levels import TextPair, larger_first
from sensetag.similarity.measures import (
    CONTRASTS,
    STEPS,
    Measured,
    contrasts,
    final_scores,
    fixed_scores,
    regressor_inputs,
    take_measures,
    uses_encoder,
)
from sensetag.similarity.model import LevelModel, SimilarityModel
from sensetag.similarity.ratings import Correlation, correlate
from sensetag.similarity.regressors import MAX_SCORE, Regressor
from sensetag.similarity.resources import Resources
from sensetag.similarity.rules import Rules
from sensetag.similarity.vectors import Array

MIN_PAIRS = 10
# A Gaussian process takes memory as the square of the pairs, and time as the cube.
MAX_PAIRS = 10_000
# A pair with a contrast is lowered by rule, and would teach the regressor to lower others.
CONTRAST_WEIGHT = 0.1

# Anchors are made-up pairs for the ends of the scale, which rated pairs seldom reach.
ANCHOR_WEIGHT = 0.2
REWORDED_SCORE = 3.5
# Rewordings weigh more where `synonyms` can recognise them, and less for an encoder, which needs
# little showing that other words can say the same.
_REWORDED_WEIGHT_WITH_SYNONYMS = 0.6
_REWORDED_WEIGHT_WITH_ENCODER = 0.05
# How many there are of each kind, for every 100 rated pairs.
_SAME_ANCHORS = 15
_REWORDED_ANCHORS = 60
_RANDOM_ANCHORS = 30
# Past this many rated pairs, more anchors only cost time.
_ENOUGH_PAIRS = 1000


@dataclass(frozen=True)
class Examples:
    """Measured pairs: those that people rated, and after them any anchors.

    Attributes:
        regressor: The name of the regressor to fit.
        measured: The measures of all the pairs.
        scores: The score of each pair.
        fixed: For each rated pair, the score that needs no regressor, or NaN.
        rules: Those by which the contrasts were found.
    """

    regressor: str
    measured: Measured
    scores: Array
    fixed: Array
    rules: Rules

    @property
    def rated_count(self) -> int:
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
        take: Callable[[Sequence[TextPair], Sequence[str], Resources], Measured] = take_measures,
    ) -> Examples:
        """Measure rated `pairs`, each with its larger text first, by the function `take`."""
        if not MIN_PAIRS <= len(pairs) <= MAX_PAIRS:
            remedy = "add some" if len(pairs) < MIN_PAIRS else "take a sample"
            raise SensetagError(
                f"a level is trained on {MIN_PAIRS} to {MAX_PAIRS:,} pairs, and there are "
                f"{len(pairs):,}: {remedy}"
            )
        anchors = {}
        if regressor == "gp-mixed":
            anchors = make_anchors(pairs, resources.inventory, seed, reword="matching" in names)
        measured = take([*pairs, *anchors], names, resources)
        all_scores = np.array([*scores, *anchors.values()])
        fixed = fixed_scores(pairs, names, resources)
        return cls(regressor, measured, all_scores, fixed, resources.rules)

    def without(self, names: Collection[str]) -> Examples:
        """Return the examples with some families of measures left out."""
        kept = {name: family for name, family in self.measured.items() if name not in names}
        return replace(self, measured=kept)

    def each_alone(self) -> dict[str, Examples]:
        """Return, for each measure that is a single value, the examples with no other."""
        return {
            name: replace(self, measured={family: {name: column}})
            for family, values in self.measured.items()
            for name, column in values.items()
            if column.ndim == 1 and family not in STEPS
        }

    def fit(self, rated_rows: Array | None = None) -> Regressor:
        """Return a regressor fitted on the anchors and these rated pairs, by default all."""
        if rated_rows is None:
            rated_rows = np.arange(self.rated_count)
        anchors = np.arange(self.rated_count, len(self.scores))
        rows = np.concatenate([rated_rows, anchors])
        inputs = regressor_inputs(self.measured)
        weights = self._weights()[rows]
        fitted = regressors.fit(self.regressor, inputs.take(rows), self.scores[rows], weights)
        return _stretch_to_anchors(fitted, inputs.take(anchors), self.scores[anchors])

    def _weights(self) -> Array:
        is_anchor = np.arange(len(self.scores)) >= self.rated_count
        weights = np.where(is_anchor, ANCHOR_WEIGHT, 1)
        is_reworded = is_anchor & (self.scores == REWORDED_SCORE)
        if uses_encoder(self.measured):
            weights[is_reworded] = _REWORDED_WEIGHT_WITH_ENCODER
        elif "synonyms" in self.measured:
            weights[is_reworded] = _REWORDED_WEIGHT_WITH_SYNONYMS
        if CONTRASTS in self.measured:
            strengths = contrasts.strongest(self.measured[CONTRASTS])
            weights *= np.interp(strengths, (0, 1), (1, CONTRAST_WEIGHT))
        return weights

    def evaluate(self, folds: int = 10, seed: int = 0) -> Correlation:
        """Cross-validate: each rated pair is scored by a regressor fitted without its fold."""
        count = self.rated_count
        fold_of_pair = np.random.default_rng(seed).permutation(count) % folds
        inputs = regressor_inputs(self.measured)
        predicted = np.zeros(len(self.scores))
        for fold in range(min(folds, count)):
            held_out = np.flatnonzero(fold_of_pair == fold)
            regressor = self.fit(np.flatnonzero(fold_of_pair != fold))
            predicted[held_out] = regressor.predict(inputs.take(held_out))
        fixed = np.pad(self.fixed, (0, len(predicted) - count))
        scores = final_scores(predicted, self.measured, fixed, self.rules)
        return correlate(self.scores[:count], scores[:count])


def _stretch_to_anchors(fitted: Regressor, anchors: regressors.Inputs, scores: Array) -> Regressor:
    """Return `fitted`, stretched until the anchors reach the ends: regression pulls to the mean."""
    predicted = fitted.predict(anchors)
    same = predicted[scores == MAX_SCORE]
    unrelated = predicted[scores == 0]
    if len(same) == 0 or len(unrelated) == 0:
        return fitted
    # Many texts paired at random are on one subject, so only the lowest quarter reaches 0.
    low = float(np.quantile(unrelated, 0.25))
    high = float(np.median(same))
    return fitted.stretched(low, high) if high - low > MAX_SCORE / 2 else fitted


def build_model(examples: Mapping[str, Examples], resources: Resources) -> SimilarityModel:
    """Return a model with a regressor fitted for each level of `examples`."""
    levels = {name: LevelModel(list(each.measured), each.fit()) for name, each in examples.items()}
    facts = {
        name: {"pairs": each.rated_count, "regressor": each.regressor}
        for name, each in examples.items()
    }
    return SimilarityModel(levels, resources, {"levels": facts})


def make_anchors(
    pairs: Sequence[TextPair], inventory: Inventory, seed: int, reword: bool = False
) -> dict[TextPair, float]:
    """Return scored pairs of the texts of `pairs`: at random, reworded, and with a synonym."""
    generator = np.random.default_rng(seed)
    size = min(len(pairs), _ENOUGH_PAIRS)

    def draw(count: int) -> list[str]:
        rows = generator.choice(len(pairs), count, replace=False)
        return [pairs[row][generator.integers(2)] for row in rows]

    unrelated = [draw(2) for _ in range(_RANDOM_ANCHORS * size // 100)]
    to_repeat = draw(_SAME_ANCHORS * size // 100)
    anchors = {larger_first(first, second): 0.0 for first, second in unrelated if first != second}
    if reword:
        for text in draw(_REWORDED_ANCHORS * size // 100):
            anchors[larger_first(text, _reworded(text, inventory, generator))] = REWORDED_SCORE
    for text in to_repeat:
        anchors[larger_first(text, _synonym(text, inventory))] = MAX_SCORE
    return anchors


def _reworded(text: str, inventory: Inventory, generator: np.random.Generator) -> str:
    """Return other words in another order, since rated paraphrases mostly share their words."""
    words = []
    for word in text.rstrip(".").split():
        if word.lower() not in STOP_WORDS:
            words.append(str(generator.choice(_substitutes(word, inventory))))
        elif generator.random() < 0.5:
            words.append(word)
    cut = generator.integers(len(words) + 1)
    return " ".join(words[cut:] + words[:cut]) or text


def _substitutes(word: str, inventory: Inventory) -> list[str]:
    """Return the other words of a word's commonest sense, and the first of each hypernym."""
    wordnet = inventory.wordnet
    synset = inventory.commonest_synset(word)
    if synset is None or not word.isalpha():
        return [word]
    hypernyms = [wordnet.synonyms(each)[0] for each in neighbours(wordnet.hypernyms, synset)]
    candidates = wordnet.synonyms(synset)[:3] + hypernyms
    own_forms = inventory.forms(word.lower())
    return [each for each in candidates if each.lower() not in own_forms] or [word]


def _synonym(text: str, inventory: Inventory) -> str:
    """Return a sense's word, or a word whose commonest sense is the text's, or else the text."""
    wordnet = inventory.wordnet
    if is_sense(text):
        return inventory.word(wordnet.find_sense(text))
    synset = inventory.commonest_synset(text)
    if synset is None:
        return text
    others = (word for word in wordnet.synonyms(synset) if word.lower() != text.lower())
    return next((word for word in others if inventory.commonest_synset(word) == synset), text)
