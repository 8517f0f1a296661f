"""The senses that each token of a batch could have, with what the lexicon says for each."""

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

PRIOR_WIDTH = 6


class Target(NamedTuple):
    """Words whose sense is wanted, with the synsets (`00001740-n`) to choose from."""

    sentence: int
    tokens: range
    synsets: Sequence[str]
    # As in the lexicon: each sense's tag count, plus 1 / its number.
    weights: Sequence[float]


@dataclass(frozen=True)
class Candidates:
    """`sizes` counts the senses of each token. The other arrays have a row for each sense."""

    sizes: Integers
    synsets: Integers
    # The label that the token has in that sense.
    labels: Integers
    priors: Floats

    @classmethod
    def of_types(cls, batch: Batch, lexicon: Lexicon, decoder: Decoder) -> Candidates:
        """For each type, its word's senses and its multiword unit's. Each must have a token."""
        assert lexicon.sense_synsets is not None
        forms = list(chain.from_iterable(batch.forms))
        examples = np.unique(batch.types, return_index=True)[1].tolist()
        keys = [lexicon.spelling(forms[at]).lower() for at in examples]
        types, slots, inflected = lexicon.readings(keys)
        in_phrases = np.flatnonzero(batch.matches)
        each_pos = np.full(len(in_phrases), len(POS_LETTERS))
        phrase_slots = ranges((batch.matches[in_phrases] - 1) // 2 * each_pos, each_pos)
        senses, readings = lexicon.senses(np.concatenate([slots, phrase_slots]))

        owners = np.concatenate([types, in_phrases.repeat(each_pos)])[readings]
        is_phrase = readings >= len(slots)
        is_inside = is_phrase & (batch.matches[owners] % 2 == 0)
        is_inflected = np.concatenate([inflected, 0 * phrase_slots])[readings]
        labels = np.array([decoder.number([f"{p}-{c}" for c in lexicon.classes]) for p in "BI"])
        labels = labels[is_inside.astype(int), lexicon.sense_classes[senses]]
        priors = sense_priors(lexicon.sense_weights[senses], readings, 2 * owners + is_phrase)
        priors[:, 3:] = np.column_stack([is_phrase, is_inside, is_inflected])

        # A sense of a class that the model lacks is of no use to it.
        order = np.argsort(owners, kind="stable")
        order = order[labels[order] >= 0]
        sizes = np.bincount(owners[order], minlength=len(examples))
        return cls(sizes, lexicon.sense_synsets[senses[order]], labels[order], priors[order])

    @classmethod
    def of_targets(
        cls, targets: Sequence[Target], lexicon: Lexicon, decoder: Decoder
    ) -> Candidates:
        assert lexicon.sense_synsets is not None
        sizes = np.array([len(names) for _, _, names, _ in targets], np.int64)
        synsets = synset_numbers(name for _, _, names, _ in targets for name in names)
        weights = np.array([weight for *_, each in targets for weight in each])
        known, senses = np.unique(lexicon.sense_synsets, return_index=True)
        classes = lexicon.sense_classes[senses[positions_in(known, synsets)]]
        labels = decoder.number([f"B-{name}" for name in lexicon.classes])[classes]
        owners = np.repeat(np.arange(len(sizes)), sizes)
        readings = len(POS_LETTERS) * owners + synsets % len(POS_LETTERS)
        return cls(sizes, synsets, np.maximum(labels, 0), sense_priors(weights, readings, owners))

    @classmethod
    def joined(cls, parts: Sequence[Candidates]) -> Candidates:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    @property
    def owners(self) -> Integers:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def take(self, owners: Integers) -> Candidates:
        rows = ranges(starts_of(self.sizes)[owners], self.sizes[owners])
        return Candidates(
            self.sizes[owners], self.synsets[rows], self.labels[rows], self.priors[rows]
        )


def sense_priors(weights: Floats, readings: Integers, words: Integers) -> Floats:
    """Each sense's share of its lemma and PoS, its weight, and that reading's share of the word."""
    of_reading, of_word = (np.bincount(each, weights)[each] for each in (readings, words))
    priors = np.zeros((len(weights), PRIOR_WIDTH), np.float32)
    priors[:, :3] = np.log([weights / of_reading, 1 + weights, of_reading / of_word]).T
    return priors
