"""The one decoder: from any system's scores to well-formed IOB2 labels and their probabilities."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sensetag.core.arrays import Floats, Integers, ranges, starts_of
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED
from sensetag.tagger.scores import Scores

# Scores further than this below a token's best count as this far, so that no sum underflows.
SCORE_RANGE = 40.0
_TINY = 1e-36
IMPOSSIBLE = np.float32(-1e4)


class Decoder:
    """Labels are numbered O, then B- of each class, then I- of each class.

    `transitions[a, b]` scores label b after label a. Without them, only IOB2's rule applies.
    """

    def __init__(self, classes: Sequence[str], transitions: Floats | None = None) -> None:
        self.classes, self.transitions = tuple(classes), transitions
        self.labels = (OUTSIDE, *(f"{place}-{name}" for place in "BI" for name in classes))
        self._first_inside = len(classes) + 1
        numbers = np.arange(len(self.labels))
        self.class_of = np.where(numbers < self._first_inside, numbers, numbers - len(classes))
        self.opens = numbers < self._first_inside
        self._allowed = self.opens | (self.class_of[:, None] == self.class_of)
        learnt = np.float32(0) if transitions is None else transitions - transitions.max()
        self._steps = np.where(self._allowed, learnt, -np.inf).astype(np.float32)
        self._step_factors = np.exp(np.maximum(self._steps, -SCORE_RANGE)) * self._allowed

    def number(self, labels: Sequence[str]) -> Integers:
        """The number of each label, or -1 for `_` and for a label of an unknown class."""
        numbers = {label: number for number, label in enumerate(self.labels)} | {UNANNOTATED: -1}
        return np.array([numbers.get(label, -1) for label in labels], np.int64)

    def allowed(self, labels: Sequence[str]) -> NDArray[np.bool_]:
        """Tokens by labels: those that each gold label admits. `B-a|b` admits two, and `_` all."""
        rows = {label: row for row, label in enumerate(dict.fromkeys(labels))}
        table = np.zeros((len(rows), len(self.labels)), bool)
        for label, row in rows.items():
            numbers = self.number([label[:2] + name for name in label[2:].split("|")])
            table[row, numbers[numbers >= 0] if (numbers >= 0).any() else slice(None)] = True
        return table[[rows[label] for label in labels]]

    def best(self, scores: Scores, lengths: Integers) -> Integers:
        """The best label sequence of each sentence (Viterbi), end to end."""
        path: Integers = scores.table.argmax(axis=1).take(scores.rows)
        starts = starts_of(lengths)
        if self.transitions is None:
            starts, lengths = self._unsettled(scores, path, starts, lengths)
        tokens, columns = _by_position(starts, lengths)
        totals = scores.at(tokens)
        for position, here in enumerate(columns):
            if position:
                totals[here] += self._best_incoming(totals[columns[position - 1]][: _size(here)])
            else:
                totals[here, self._first_inside :] = -np.inf
        following = np.zeros(0, np.int64)
        for here in reversed(columns):
            totals[here][: len(following)] += self._steps.T[following]
            path[tokens[here]] = following = totals[here].argmax(axis=1)
        return path

    def _unsettled(
        self, scores: Scores, path: Integers, starts: Integers, lengths: Integers
    ) -> tuple[Integers, Integers]:
        """The stretches to search. Elsewhere each token's best label is already well-formed."""
        before = np.roll(path, 1)
        before[starts[lengths > 0]] = 0
        continuing = np.flatnonzero(path >= self._first_inside)
        faults = continuing[~self._allowed[before[continuing], path[continuing]]]
        sentences = np.unique(np.searchsorted(starts, faults, side="right") - 1)
        starts, lengths = starts[sentences], lengths[sentences]
        if not len(faults):
            return starts, lengths
        tokens, firsts = ranges(starts, lengths), starts_of(lengths)
        opening, inside = np.maximum.reduceat(scores.at(tokens), [0, self._first_inside], axis=1).T
        # A token is never an I- if every run of I- from it on scores less than other labels would.
        # The search may start afresh there.
        gains = inside - opening
        totals = np.cumsum(gains, dtype=np.float64)
        is_cut = np.maximum.accumulate(totals[::-1])[::-1] < totals - gains
        is_cut[firsts] = True
        cuts = np.flatnonzero(is_cut)
        stretches = np.unique(np.searchsorted(tokens[cuts], faults, side="right") - 1)
        return tokens[cuts[stretches]], np.diff(cuts, append=len(tokens))[stretches]

    def _best_incoming(self, totals: Floats) -> Floats:
        if self.transitions is not None:
            incoming: Floats = totals[:, :1] + self._steps[0]
            for label in range(1, len(self.labels)):
                np.maximum(incoming, totals[:, label, None] + self._steps[label], out=incoming)
            return incoming
        inside = self._first_inside
        incoming = np.empty_like(totals)
        incoming[:, :inside] = totals.max(axis=1, keepdims=True)
        incoming[:, inside:] = np.maximum(totals[:, 1:inside], totals[:, inside:])
        return incoming

    def marginals(self, scores: Floats, lengths: Integers) -> Floats:
        """The probability of each label at each token."""
        weights: Floats = scores - scores.max(axis=1, keepdims=True)
        np.exp(np.maximum(weights, -SCORE_RANGE, out=weights), out=weights)
        tokens, marginals = self.smoothed(Scores.of(weights), lengths)
        weights[tokens] = marginals
        return weights

    def smoothed(self, weights: Scores, lengths: Integers) -> tuple[Integers, Floats]:
        """Forward-backward on exponentials of scores: tokens in any order, and their marginals."""
        tokens, columns = _by_position(starts_of(lengths), lengths)
        marginals = weights.at(tokens)
        # For each position, how the tokens before it favour each label.
        leads: list[Floats] = [self.opens.astype(np.float32)]
        for here, following in pairwise([*columns, slice(0, 0)]):
            marginals[here] *= leads[-1]
            leads.append(_normalise(marginals[here])[: _size(following)] @ self._step_factors)
        for position in reversed(range(1, len(columns))):
            here, following, lead = columns[position - 1], columns[position], leads[position]
            gains = np.divide(marginals[following], np.maximum(lead, _TINY, out=lead), out=lead)
            marginals[here][: len(lead)] *= gains @ self._step_factors.T
        return tokens, marginals

    def gradient(self, scores: Floats, lengths: Integers, gold: Integers) -> Floats:
        """The gradient of a CRF's loss: what it expects, less what it expects given the gold."""
        return self.marginals(scores, lengths) - self.expected(scores, lengths, gold)

    def expected(self, scores: Floats, lengths: Integers, gold: Integers) -> Floats:
        """The marginals given the gold labels, summing over every label where gold is -1."""
        known = np.flatnonzero(gold >= 0)
        certain = np.zeros_like(scores)
        certain[known, gold[known]] = 1
        if len(known) == len(gold):
            return certain
        return self.marginals(
            np.where(gold[:, None] < 0, scores, (1 - certain) * IMPOSSIBLE), lengths
        )

    def by_class(self, marginals: Floats) -> Floats:
        """Probabilities of O and of each class, whether a token begins or continues it."""
        merged = marginals[:, : self._first_inside].copy()
        merged[:, 1:] += marginals[:, self._first_inside :]
        return merged


def _by_position(starts: Integers, lengths: Integers) -> tuple[Integers, list[slice]]:
    """Every first token, then every second, and so on, with longer sentences first each time."""
    order = np.argsort(-lengths, kind="stable")
    sizes = len(lengths) - np.cumsum(np.bincount(lengths, minlength=1))[:-1]
    sentences = ranges(np.zeros_like(sizes), sizes)
    tokens = starts[order][sentences] + np.repeat(np.arange(len(sizes)), sizes)
    ends = np.cumsum(sizes).tolist()
    return tokens, list(map(slice, [0, *ends], ends))


def _size(column: slice) -> int:
    return int(column.stop - column.start)


def _normalise(rows: Floats) -> Floats:
    # A product sums short rows several times as quickly as `sum` does.
    rows /= rows @ np.ones((rows.shape[1], 1), np.float32)
    return rows
