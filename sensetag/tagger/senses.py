"""The senses that each token could have, and the choice of each span's sense."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from sensetag.core.arrays import Floats, Integers, positions_in, ranges, starts_of
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.lexicon import Lexicon, synset_numbers
from sensetag.tagger.lexicon.morphology import POS_LETTERS
from sensetag.tagger.lexicon.synsets import SynsetNames

# The columns of `Candidates.priors`. A *reading* is a lemma in one part of speech.
LOG_SHARE_OF_READING, LOG_WEIGHT, LOG_READING_SHARE, IN_UNIT, INSIDE_UNIT, INFLECTED = range(6)
PRIOR_WIDTH = 6

_POS_COUNT = len(POS_LETTERS)


class Target(NamedTuple):
    """Words whose sense is wanted, with the synsets (`00001740-n`) to choose from."""

    sentence: int
    tokens: range
    synsets: Sequence[str]
    # As in the lexicon: each sense's tag count, plus 1 / its number.
    weights: Sequence[float]


@dataclass(frozen=True)
class Candidates:
    """The senses of some *owners*, which are word types, tokens or targets, end to end.

    Attributes:
        sizes: The number of senses of each owner, shape (owners,).
        synsets: Each sense's synset number, shape (candidates,).
        labels: The label that the owner has in that sense, shape (candidates,).
        priors: The lexicon's evidence, shape (candidates, PRIOR_WIDTH).
    """

    sizes: Integers
    synsets: Integers
    labels: Integers
    priors: Floats

    @classmethod
    def of_types(cls, batch: Batch, lexicon: Lexicon, decoder: Decoder) -> Candidates:
        """Return the senses of each type's word and multiword unit. Every type must be in use."""
        assert lexicon.sense_synsets is not None
        keys = [lexicon.spelling(form).lower() for form in type_forms(batch)]
        word_owners, word_slots, is_inflected = lexicon.readings(keys)
        # A unit has a reading in every part of speech, though most have no senses.
        in_units = np.flatnonzero(batch.matches)
        unit_lemmas = (batch.matches[in_units] - 1) // 2
        unit_slots = np.add.outer(unit_lemmas * _POS_COUNT, np.arange(_POS_COUNT)).ravel()
        unit_owners = in_units.repeat(_POS_COUNT)

        senses, readings = lexicon.senses(np.concatenate([word_slots, unit_slots]))
        owners = np.concatenate([word_owners, unit_owners])[readings]
        is_unit = readings >= len(word_slots)
        is_inside = is_unit & (batch.matches[owners] % 2 == 0)

        classes = lexicon.sense_classes[senses]
        opening_labels = decoder.number([f"B-{name}" for name in lexicon.classes])
        inside_labels = decoder.number([f"I-{name}" for name in lexicon.classes])
        labels = np.where(is_inside, inside_labels[classes], opening_labels[classes])

        priors = _priors(lexicon.sense_weights[senses], readings, 2 * owners + is_unit)
        priors[:, IN_UNIT] = is_unit
        priors[:, INSIDE_UNIT] = is_inside
        priors[:, INFLECTED] = np.concatenate([is_inflected, np.zeros_like(unit_slots)])[readings]

        order = np.argsort(owners, kind="stable")
        # A sense of a class that the model lacks is of no use to it.
        order = order[labels[order] >= 0]
        sizes = np.bincount(owners[order], minlength=len(keys))
        return cls(sizes, lexicon.sense_synsets[senses[order]], labels[order], priors[order])

    @classmethod
    def of_targets(
        cls, targets: Sequence[Target], lexicon: Lexicon, decoder: Decoder
    ) -> Candidates:
        """Return the senses that each target lists."""
        assert lexicon.sense_synsets is not None
        sizes = np.array([len(target.synsets) for target in targets], np.int64)
        synsets = synset_numbers(chain.from_iterable(target.synsets for target in targets))
        weights = np.array([weight for target in targets for weight in target.weights])

        known_synsets, senses = np.unique(lexicon.sense_synsets, return_index=True)
        classes = lexicon.sense_classes[senses[positions_in(known_synsets, synsets)]]
        labels = decoder.number([f"B-{name}" for name in lexicon.classes])[classes]

        owners = np.repeat(np.arange(len(sizes)), sizes)
        readings = _POS_COUNT * owners + synsets % _POS_COUNT
        return cls(sizes, synsets, np.maximum(labels, 0), _priors(weights, readings, owners))

    @classmethod
    def joined(cls, parts: Sequence[Candidates]) -> Candidates:
        return cls(
            np.concatenate([part.sizes for part in parts]),
            np.concatenate([part.synsets for part in parts]),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.priors for part in parts]),
        )

    @property
    def owners(self) -> Integers:
        """The owner of each sense, shape (candidates,)."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def rows_of(self, owners: Integers) -> Integers:
        """Return the rows of these owners' senses, end to end."""
        return ranges(starts_of(self.sizes)[owners], self.sizes[owners])

    def take(self, owners: Integers) -> Candidates:
        """Return the senses of these owners, which may repeat."""
        rows = self.rows_of(owners)
        return Candidates(
            self.sizes[owners], self.synsets[rows], self.labels[rows], self.priors[rows]
        )


@dataclass(frozen=True)
class SenseScores:
    """A model's probabilities for the candidate senses of some tokens.

    Attributes:
        candidates: The senses of each token.
        log_probabilities: Of each candidate among its token's, shape (candidates,).
        lexicon_labels: For each of the model's labels, the label that candidates have for it.
        unit_lengths: The length of the multiword unit that starts at each token, or 0.
        names: The synsets' names.
    """

    candidates: Candidates
    log_probabilities: Floats
    lexicon_labels: Integers
    unit_lengths: Integers
    names: SynsetNames

    def choose(self, path: Integers, span_lengths: Integers) -> tuple[list[str | None], Floats]:
        """Return each span's likeliest sense among those that have its class and its words.

        Args:
            path: The label of each token, shape (tokens,).
            span_lengths: The length of the span that starts at each token, or 0.

        Returns:
            For each token, its sense's name or None, and that sense's probability given the span.
        """
        candidates = self.candidates
        tokens = candidates.owners
        is_unit = candidates.priors[:, IN_UNIT] > 0
        fits = candidates.labels == self.lexicon_labels[path[tokens]]
        fits &= span_lengths[tokens] == np.where(is_unit, self.unit_lengths[tokens], 1)
        fits &= span_lengths[tokens] > 0

        order = np.flatnonzero(fits)
        order = order[np.lexsort((-self.log_probabilities[order], tokens[order]))]
        with_sense, firsts = np.unique(tokens[order], return_index=True)
        best = order[firsts]
        probabilities = np.exp(self.log_probabilities.astype(np.float64))
        totals = np.bincount(tokens[order], probabilities[order], len(path))

        rows = np.full(len(path), -1, np.int32)
        rows[with_sense] = positions_in(self.names.synsets, candidates.synsets[best])
        # A bare `Smith` or `Elizabeth` is seldom the one whom WordNet lists.
        rows[(span_lengths == 1) & self.names.is_individual[rows]] = -1
        shares = np.zeros(len(path), np.float32)
        shares[with_sense] = probabilities[best] / totals[with_sense]
        return self.names.at(rows), np.where(rows < 0, np.float32(0), shares)


def type_forms(batch: Batch) -> list[str]:
    """Return the form of each type of a batch in which every type is in use."""
    forms = list(chain.from_iterable(batch.forms))
    _, first_tokens = np.unique(batch.types, return_index=True)
    return [forms[token] for token in first_tokens.tolist()]


def _priors(weights: Floats, readings: Integers, words: Integers) -> Floats:
    """Return priors with their three logarithms filled in, shape (senses, PRIOR_WIDTH).

    `readings` and `words` number each sense's reading, and its word or multiword unit.
    """
    reading_weights = np.bincount(readings, weights)[readings]
    word_weights = np.bincount(words, weights)[words]
    priors = np.zeros((len(weights), PRIOR_WIDTH), np.float32)
    priors[:, LOG_SHARE_OF_READING] = np.log(weights / reading_weights)
    priors[:, LOG_WEIGHT] = np.log(1 + weights)
    priors[:, LOG_READING_SHARE] = np.log(reading_weights / word_weights)
    return priors
