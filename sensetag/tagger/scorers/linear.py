"""Scores labels as a sum of feature weights. CRFsuite, LinearSVC and our CRF all end here."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sensetag.core.arrays import Floats, Integers, positions_in
from sensetag.core.storage import Draft, Stored
from sensetag.tagger.features import FIRST_VALUE, NONE, Features
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.scores import Scores
from sensetag.tagger.systems import Scorer

# Small enough for the running sum to stay in the processor's cache.
_TOKENS_AT_A_TIME = 1024


def parse_template(template: str) -> list[tuple[str, int]]:
    """A template joins attributes of a token and its neighbours.

    >>> parse_template("pos-1 lemma")
    [('pos', -1), ('lemma', 0)]
    """
    parts = re.findall(r"(\w+)([-+]\d)?", template)
    return [(name, int(offset or 0)) for name, offset in parts]


def attributes_in(templates: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(name for each in templates for name, _ in parse_template(each)))


@dataclass(frozen=True)
class Templates:
    """Numbers the features. `keys` holds the value combinations that each template knows."""

    names: Sequence[str]
    features: Features
    keys: Sequence[Integers]

    @classmethod
    def fit(
        cls, names: Sequence[str], features: Features, corpus: Batch, min_count: int = 1
    ) -> Templates:
        found = (np.unique(keys, return_counts=True) for keys in _keys(names, features, corpus))
        return cls(names, features, [keys[counts >= min_count] for keys, counts in found])

    def extended(self, features: Features, corpus: Batch) -> tuple[Templates, Integers]:
        """With a corpus's features too, and where ours lie among them. `features` extend ours."""
        all_keys, places, first = [], [np.zeros(1, np.int64)], 1
        found = _keys(self.names, features, corpus)
        for template, ours, theirs in zip(self.names, self.keys, found, strict=True):
            names = [name for name, _ in parse_template(template)]
            values = np.unravel_index(ours, list(map(self.features.size, names)))
            renumbered = np.ravel_multi_index(values, list(map(features.size, names)))
            all_keys.append(np.union1d(renumbered, theirs))
            places.append(first + all_keys[-1].searchsorted(renumbered))
            first += len(all_keys[-1])
        return Templates(self.names, features, all_keys), np.concatenate(places)

    @property
    def count(self) -> int:
        """The number of features, with feature 0, which stands for any that is unknown."""
        return 1 + sum(map(len, self.keys))

    def rows(self, batch: Batch) -> Integers:
        """The feature of each token under each template."""
        rows, first = np.empty((len(batch.types), len(self.names)), np.int32), 1
        for column, keys in enumerate(_keys(self.names, self.features, batch)):
            at = positions_in(self.keys[column], keys)
            rows[:, column] = np.where(at < 0, 0, at + first)
            first += len(self.keys[column])
        return rows

    def describe(self, feature: int) -> tuple[str, list[str]]:
        """A feature's template, with the user's names for their columns, and its values."""
        ends = 1 + np.cumsum([len(keys) for keys in self.keys])
        number = int(np.searchsorted(ends, feature, side="right"))
        parts = parse_template(self.names[number])
        sizes = [self.features.size(name) for name, _ in parts]
        found = np.unravel_index(self.keys[number][feature - ends[number]], sizes)
        names, values = [], []
        for (name, offset), value in zip(parts, found, strict=True):
            names.append(self.features.inputs.extra.get(name, name) + f"{offset:+}" * bool(offset))
            known = self.features.values[name][value - FIRST_VALUE] if value >= FIRST_VALUE else ""
            values.append(known or "(none)")
        return " ".join(names), values


def _keys(templates: Sequence[str], features: Features, batch: Batch) -> list[Integers]:
    parsed = list(map(parse_template, templates))
    offsets = sorted({offset for parts in parsed for _, offset in parts})
    types = dict(zip(offsets, batch.types_at(offsets), strict=True))
    values = np.pad(batch.attributes.T, ((0, 0), (0, 1)), constant_values=NONE)
    all_keys: list[Integers] = []
    for parts in parsed:
        keys = np.zeros(len(batch.types), np.int64)
        for name, offset in parts:
            keys = keys * features.size(name) + values[features.names.index(name)][types[offset]]
        all_keys.append(keys)
    return all_keys


@dataclass
class Linear(Scorer):
    """`weights` has a row for each feature; `dense` a matrix for each of `dense_offsets`."""

    templates: Templates
    weights: Floats
    bias: Floats
    dense_offsets: Sequence[int]
    dense: Floats

    kind = "linear"

    @classmethod
    def blank(cls, templates: Templates, labels: int, dense_offsets: Sequence[int] = ()) -> Linear:
        weights = np.zeros((templates.count, labels), np.float32)
        dense = np.zeros((len(dense_offsets), templates.features.dense_width, labels), np.float32)
        return cls(templates, weights, np.zeros(labels, np.float32), dense_offsets, dense)

    def scores(self, batch: Batch) -> Scores:
        batch = batch.select(np.arange(len(batch.lengths)))
        rows = self.templates.rows(batch)
        scores = self.dense_scores(batch)
        for start in range(0, len(rows), _TOKENS_AT_A_TIME):
            part = scores[start : start + _TOKENS_AT_A_TIME]
            for features in rows[start : start + _TOKENS_AT_A_TIME].T:
                part += self.weights.take(features, axis=0)
        return Scores.of(scores)

    def dense_scores(self, batch: Batch) -> Floats:
        scores = np.tile(self.bias, (len(batch.types), 1))
        if self.dense.size:
            for weights, types in zip(self.dense, batch.types_at(self.dense_offsets), strict=True):
                scores += np.pad(batch.dense @ weights, ((0, 1), (0, 0)))[types]
        return scores

    def write(self, draft: Draft) -> None:
        draft.settings.update(templates=self.templates.names, dense_offsets=self.dense_offsets)
        draft.add_array("keys", np.concatenate(self.templates.keys), compress=True)
        draft.add_array("key-counts", np.array(list(map(len, self.templates.keys))))
        # Most weights are zero, so only the others are stored, with their places.
        used = self.weights != 0
        draft.add_array("weight-places", np.packbits(used), compress=True)
        draft.add_array("weights", self.weights[used])
        draft.add_array("bias", self.bias)
        draft.add_array("dense", self.dense)


def read_scorer(stored: Stored, features: Features) -> Linear:
    keys = np.split(stored.array("keys"), np.cumsum(stored.array("key-counts"))[:-1])
    templates, bias = Templates(stored.settings["templates"], features, keys), stored.array("bias")
    weights = np.zeros((templates.count, len(bias)), np.float32)
    used = np.unpackbits(stored.array("weight-places"), count=weights.size).view(bool)
    weights.ravel()[used] = stored.array("weights")
    return Linear(templates, weights, bias, stored.settings["dense_offsets"], stored.array("dense"))


load = read_scorer  # MOVED
