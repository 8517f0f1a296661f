"""The probabilities of the best labels, with forward-backward only where it matters."""

import numpy as np
from numpy.typing import NDArray

from sensetag.core.arrays import Floats, Integers, ranges, starts_of
from sensetag.tagger.decoder import SCORE_RANGE, Decoder
from sensetag.tagger.scores import Scores

# Two tokens are taken as independent where a span across them is this much less likely than none.
_LOOSE = 2e-3
# Few enough to stay in the processor's cache.
_ROWS_AT_A_TIME = 600


def confidences_of(
    path: Integers, scores: Scores, lengths: Integers, decoder: Decoder, temperature: float = 1
) -> Floats:
    """The probability of each token's label in `path`, to within about `_LOOSE`.

    `scores` are used up.
    """
    rows, tokens = scores.rows, np.arange(len(path))
    weights, sums = scores.table, _exponentiate(scores, path, decoder, temperature)
    own = weights[rows, path]
    confidences: Floats = own / sums[rows, 0]
    if decoder.transitions is None:
        is_linked = _linked(scores, own, sums[rows, 1] / own, lengths, decoder)
        tokens = np.flatnonzero(is_linked[:-1] | is_linked[1:])
        lengths = np.diff(np.flatnonzero(~is_linked[tokens]), append=len(tokens))
    order, marginals = decoder.smoothed(Scores(weights, rows[tokens]), lengths)
    confidences[tokens[order]] = marginals[np.arange(len(order)), path[tokens[order]]]
    return confidences.clip(max=1)


def _exponentiate(scores: Scores, path: Integers, decoder: Decoder, temperature: float) -> Floats:
    """Does so in place. Gives each row's sums over the labels that open, and over I- labels."""
    table, kinds = scores.table, np.column_stack([decoder.opens, ~decoder.opens]).astype(np.float32)
    labels = np.zeros(len(table), np.int64)
    labels[scores.rows] = path
    sums = np.empty((len(table), 2), np.float32)
    for start in range(0, len(table), _ROWS_AT_A_TIME):
        rows = slice(start, start + _ROWS_AT_A_TIME)
        part = table[rows]
        part -= np.take_along_axis(part, labels[rows, None], axis=1)
        part *= np.float32(1 / temperature)
        np.exp(part.clip(-SCORE_RANGE, SCORE_RANGE / 2, out=part), out=part)
        np.matmul(part, kinds, out=sums[rows])
    return sums


def _linked(
    weights: Scores, own: Floats, inside: Floats, lengths: Integers, decoder: Decoder
) -> NDArray[np.bool_]:
    """For each token and one past the last, whether a span may reach it from the token before."""
    first, starts = len(decoder.classes) + 1, starts_of(lengths)
    is_linked = np.zeros(len(own) + 1, bool)
    possible = np.flatnonzero(inside > _LOOSE / 2)
    for tokens in np.array_split(possible, len(possible) // _ROWS_AT_A_TIME + 1):
        before = weights.at(tokens - 1)
        before = before[:, 1:first] + before[:, first:]
        links = np.einsum("tc,tc->t", before, weights.at(tokens)[:, first:])
        is_linked[tokens] = links > _LOOSE * own[tokens - 1] * own[tokens]
    # An I- that is likely but was ruled out may pull on any token of its sentence.
    strained = np.unique(starts.searchsorted(np.flatnonzero(inside > 3), side="right") - 1)
    is_linked[ranges(starts[strained], lengths[strained])] = True
    is_linked[starts] = False
    return is_linked
