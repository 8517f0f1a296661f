"""The one decoder: from any system's scores to well-formed IOB2 labels and their probabilities.

Arrays hold the tokens of several sentences end to end, and `lengths`, of shape (sentences,), says
where each sentence stops.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sensetag.core.arrays import Booleans, Floats, Integers, ranges, starts_of
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED

# The score of a label that is ruled out.
IMPOSSIBLE = np.float32(-1e4)

# Scores further than this below a token's best are clipped, so that no sum underflows.
_SCORE_RANGE = 40.0
_TINY = 1e-36
# Two tokens count as independent where a span across them has lower odds than this.
_LINK_ODDS = 2e-3
# Above these odds of I- against the decoded label, a token's whole sentence counts as linked.
_STRAINED_ODDS = 3
# Few enough to stay in the processor's cache.
_ROWS_AT_A_TIME = 600


class Scores(NamedTuple):
    """The score of each label at each token. Tokens that score alike may share a row.

    Attributes:
        table: Shape (distinct rows, labels).
        rows: Each token's row in `table`, shape (tokens,).
    """

    table: Floats
    rows: Integers

    @classmethod
    def of(cls, by_token: Floats) -> Scores:
        """Wrap an array of shape (tokens, labels)."""
        return cls(by_token, np.arange(len(by_token)))

    def at(self, tokens: Integers | slice = slice(None)) -> Floats:
        """Return a copy of the scores of `tokens`, shape (tokens, labels)."""
        return self.table.take(self.rows[tokens], axis=0)


class Decoder:
    """Viterbi and forward-backward over the IOB2 labels of `classes`.

    Attributes:
        labels: O, then B- of each class, then I- of each class. A label's number is its index.
        class_of: Each label's class, counted from 1, with 0 for O. Shape (labels,).
        transitions: `transitions[a, b]` scores label b after label a. If it is None, only IOB2's
            rule applies: I-x follows B-x or I-x.
    """

    def __init__(self, classes: Sequence[str], transitions: Floats | None = None) -> None:
        self.classes = tuple(classes)
        self.transitions = transitions
        self.labels = (OUTSIDE, *(f"{prefix}-{name}" for prefix in "BI" for name in classes))
        self._first_inside = len(classes) + 1
        numbers = np.arange(len(self.labels))
        self._can_open = numbers < self._first_inside
        self.class_of = np.where(self._can_open, numbers, numbers - len(classes))

        # These three have shape (previous label, next label).
        self._can_follow = self._can_open | (self.class_of[:, None] == self.class_of)
        learnt = np.float32(0) if transitions is None else transitions - transitions.max()
        self._step_scores = np.where(self._can_follow, learnt, -np.inf).astype(np.float32)
        self._step_factors = np.exp(np.maximum(self._step_scores, -_SCORE_RANGE))
        self._step_factors[~self._can_follow] = 0

    def number(self, labels: Sequence[str]) -> Integers:
        """Return the number of each label, or -1 for `_` and for a label of an unknown class."""
        numbers = {label: number for number, label in enumerate(self.labels)}
        numbers[UNANNOTATED] = -1
        return np.array([numbers.get(label, -1) for label in labels], np.int64)

    def allowed(self, gold: Sequence[str]) -> Booleans:
        """Return the labels that each gold label admits, shape (tokens, labels).

        `B-a|b` admits two labels. `_`, or a label of an unknown class, admits all.
        """
        rows = {label: row for row, label in enumerate(dict.fromkeys(gold))}
        table = np.zeros((len(rows), len(self.labels)), bool)
        for label, row in rows.items():
            numbers = self.number([label[:2] + name for name in label[2:].split("|")])
            known = numbers[numbers >= 0]
            if len(known):
                table[row, known] = True
            else:
                table[row] = True
        return table[[rows[label] for label in gold]]

    def best(self, scores: Scores, lengths: Integers) -> Integers:
        """Return each token's label number on its sentence's Viterbi path, shape (tokens,)."""
        path: Integers = scores.table.argmax(axis=1).take(scores.rows)
        starts = starts_of(lengths)
        if self.transitions is None:
            starts, lengths = self._ill_formed_stretches(scores, path, starts, lengths)
        tokens, positions = _by_position(starts, lengths)

        totals = scores.at(tokens)
        if positions:
            totals[positions[0], self._first_inside :] = -np.inf
        for previous, current in pairwise(positions):
            totals[current] += self._best_incoming(totals[previous][: _size(current)])

        next_labels = np.zeros(0, np.int64)
        for current in reversed(positions):
            totals[current][: len(next_labels)] += self._step_scores.T[next_labels]
            next_labels = totals[current].argmax(axis=1)
            path[tokens[current]] = next_labels
        return path

    def _ill_formed_stretches(
        self, scores: Scores, greedy: Integers, starts: Integers, lengths: Integers
    ) -> tuple[Integers, Integers]:
        """Return the starts and lengths of the stretches where the `greedy` labels break IOB2.

        Without transitions, the greedy labels are the Viterbi path everywhere else.
        """
        previous = np.roll(greedy, 1)
        previous[starts[lengths > 0]] = 0
        inside = np.flatnonzero(greedy >= self._first_inside)
        faults = inside[~self._can_follow[previous[inside], greedy[inside]]]
        sentences = _runs_holding(faults, starts)
        starts = starts[sentences]
        lengths = lengths[sentences]
        if not len(faults):
            return starts, lengths

        # A token is never an I- if every run of I- from it on scores less than other labels would.
        # The search can start afresh at such a token.
        tokens = ranges(starts, lengths)
        maxima = np.maximum.reduceat(scores.at(tokens), [0, self._first_inside], axis=1)
        inside_gains = maxima[:, 1] - maxima[:, 0]
        totals = np.cumsum(inside_gains, dtype=np.float64)
        best_later_total = np.maximum.accumulate(totals[::-1])[::-1]
        is_cut = best_later_total < totals - inside_gains
        is_cut[starts_of(lengths)] = True
        cuts = np.flatnonzero(is_cut)
        stretches = _runs_holding(faults, tokens[cuts])
        return tokens[cuts[stretches]], np.diff(cuts, append=len(tokens))[stretches]

    def _best_incoming(self, totals: Floats) -> Floats:
        """Return the best total from which each label can be reached, shape (sentences, labels)."""
        if self.transitions is not None:
            incoming: Floats = totals[:, :1] + self._step_scores[0]
            for label in range(1, len(self.labels)):
                via_label = totals[:, label, None] + self._step_scores[label]
                np.maximum(incoming, via_label, out=incoming)
            return incoming
        inside = self._first_inside
        incoming = np.empty_like(totals)
        incoming[:, :inside] = totals.max(axis=1, keepdims=True)
        incoming[:, inside:] = np.maximum(totals[:, 1:inside], totals[:, inside:])
        return incoming

    def marginals(self, scores: Floats, lengths: Integers) -> Floats:
        """Return the probability of each label at each token, shape (tokens, labels)."""
        potentials: Floats = scores - scores.max(axis=1, keepdims=True)
        np.maximum(potentials, -_SCORE_RANGE, out=potentials)
        np.exp(potentials, out=potentials)
        tokens, marginals = self._forward_backward(Scores.of(potentials), lengths)
        potentials[tokens] = marginals
        return potentials

    def _forward_backward(self, potentials: Scores, lengths: Integers) -> tuple[Integers, Floats]:
        """Return the tokens, reordered, and their marginals. `potentials` are exp(scores)."""
        tokens, positions = _by_position(starts_of(lengths), lengths)
        marginals = potentials.at(tokens)
        # For each position, the weight of each label given the tokens before it.
        predictions: list[Floats] = [self._can_open.astype(np.float32)]
        for current, following in pairwise([*positions, slice(0, 0)]):
            forward = marginals[current]
            forward *= predictions[-1]
            # A product sums short rows several times as quickly as `sum` does.
            forward /= forward @ np.ones((forward.shape[1], 1), np.float32)
            predictions.append(forward[: _size(following)] @ self._step_factors)
        for position in reversed(range(1, len(positions))):
            ratios = predictions[position]
            np.maximum(ratios, _TINY, out=ratios)
            np.divide(marginals[positions[position]], ratios, out=ratios)
            marginals[positions[position - 1]][: len(ratios)] *= ratios @ self._step_factors.T
        return tokens, marginals

    def gradient(self, scores: Floats, lengths: Integers, gold: Integers) -> Floats:
        """Return the gradient of the CRF's negative log-likelihood, shape (tokens, labels)."""
        return self.marginals(scores, lengths) - self.gold_marginals(scores, lengths, gold)

    def gold_marginals(self, scores: Floats, lengths: Integers, gold: Integers) -> Floats:
        """Return the marginals given the `gold` label numbers, where -1 admits every label."""
        annotated = np.flatnonzero(gold >= 0)
        one_hot = np.zeros_like(scores)
        one_hot[annotated, gold[annotated]] = 1
        if len(annotated) == len(gold):
            return one_hot
        constrained = np.where(gold[:, None] < 0, scores, (1 - one_hot) * IMPOSSIBLE)
        return self.marginals(constrained, lengths)

    def by_class(self, marginals: Floats) -> Floats:
        """Return the probabilities of O and each class, B- plus I-, shape (tokens, 1 + classes)."""
        merged = marginals[:, : self._first_inside].copy()
        merged[:, 1:] += marginals[:, self._first_inside :]
        return merged

    def confidences(
        self, path: Integers, scores: Scores, lengths: Integers, temperature: float = 1
    ) -> Floats:
        """Return the marginal of each token's label in `path`, to within about 0.002.

        Most tokens are independent of their neighbours, so a softmax serves them, and
        forward-backward runs only on the others. This overwrites `scores.table`.
        """
        sums = self._exponentiate(scores, path, temperature)
        potentials = scores
        chosen = potentials.table[potentials.rows, path]
        confidences: Floats = chosen / sums[potentials.rows, 0]
        if self.transitions is None:
            inside_odds = sums[potentials.rows, 1] / chosen
            is_linked = self._links(potentials, chosen, inside_odds, lengths)
            tokens = np.flatnonzero(is_linked[:-1] | is_linked[1:])
            lengths = np.diff(np.flatnonzero(~is_linked[tokens]), append=len(tokens))
        else:
            tokens = np.arange(len(path))
        linked = Scores(potentials.table, potentials.rows[tokens])
        order, marginals = self._forward_backward(linked, lengths)
        tokens = tokens[order]
        confidences[tokens] = marginals[np.arange(len(tokens)), path[tokens]]
        return confidences.clip(max=1)

    def _exponentiate(self, scores: Scores, path: Integers, temperature: float) -> Floats:
        """Turn `scores.table` into potentials in place, relative to the labels in `path`.

        Returns each row's sum over O and the B- labels, and over the I- labels: shape (rows, 2).
        """
        table = scores.table
        groups = np.column_stack([self._can_open, ~self._can_open]).astype(np.float32)
        label_of_row = np.zeros(len(table), np.int64)
        label_of_row[scores.rows] = path
        sums = np.empty((len(table), 2), np.float32)
        for start in range(0, len(table), _ROWS_AT_A_TIME):
            rows = slice(start, start + _ROWS_AT_A_TIME)
            part = table[rows]
            part -= np.take_along_axis(part, label_of_row[rows, None], axis=1)
            part *= np.float32(1 / temperature)
            part.clip(-_SCORE_RANGE, _SCORE_RANGE / 2, out=part)
            np.exp(part, out=part)
            np.matmul(part, groups, out=sums[rows])
        return sums

    def _links(
        self, potentials: Scores, chosen: Floats, inside_odds: Floats, lengths: Integers
    ) -> Booleans:
        """Return whether a span may reach each token from the one before, shape (tokens + 1,).

        `chosen` is the potential of each token's decoded label, and `inside_odds` the total
        potential of its I- labels divided by that.
        """
        inside = self._first_inside
        is_linked = np.zeros(len(chosen) + 1, bool)
        possible = np.flatnonzero(inside_odds > _LINK_ODDS / 2)
        for tokens in np.array_split(possible, len(possible) // _ROWS_AT_A_TIME + 1):
            previous = potentials.at(tokens - 1)
            previous_by_class = previous[:, 1:inside] + previous[:, inside:]
            spanning = np.einsum("tc,tc->t", previous_by_class, potentials.at(tokens)[:, inside:])
            is_linked[tokens] = spanning > _LINK_ODDS * chosen[tokens - 1] * chosen[tokens]
        # An I- that is likely, but was ruled out, can move the marginals of its whole sentence.
        starts = starts_of(lengths)
        strained = _runs_holding(np.flatnonzero(inside_odds > _STRAINED_ODDS), starts)
        is_linked[ranges(starts[strained], lengths[strained])] = True
        is_linked[starts] = False
        return is_linked


def _by_position(starts: Integers, lengths: Integers) -> tuple[Integers, list[slice]]:
    """Return the tokens sorted by position in their sentence, and each position's slice of them.

    Longer sentences come first within a position, so the sentences that reach the next position
    are a prefix of this one's. One array operation then advances all sentences by a token.
    """
    longest_first = np.argsort(-lengths, kind="stable")
    sizes = len(lengths) - np.cumsum(np.bincount(lengths, minlength=1))[:-1]
    sentences = longest_first[ranges(np.zeros_like(sizes), sizes)]
    tokens = starts[sentences] + np.repeat(np.arange(len(sizes)), sizes)
    bounds = [0, *np.cumsum(sizes).tolist()]
    return tokens, [slice(start, stop) for start, stop in pairwise(bounds)]


def _runs_holding(tokens: Integers, starts: Integers) -> Integers:
    """Return the indices of the runs that hold the sorted `tokens`, given their starts."""
    runs = starts.searchsorted(tokens, side="right") - 1
    # `np.unique` would import `numpy.ma`, which a short run feels.
    distinct: Integers = runs[np.diff(runs, prepend=-1) > 0]
    return distinct


def _size(position: slice) -> int:
    return int(position.stop - position.start)
