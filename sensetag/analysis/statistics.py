"""The statistics of keyness and trends. A *unit* is what a test takes to be independent."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from sensetag.core.arrays import Integers

# The level of every test. Intervals have a confidence of one minus this.
LEVEL = 0.05

Values = NDArray[np.float64]


class Side(NamedTuple):
    """One side of each comparison, as sums over its units.

    The first three have the shape (comparisons, 1), and the others (comparisons, classes).
    The last two are no sums, but come from `_log_means`.
    """

    units: Values
    words: Values
    squared_words: Values
    counts: Values
    squared_counts: Values
    counts_times_words: Values
    log_mean: Values
    log_mean_variance: Values

    @property
    def pooled_rate(self) -> Values:
        return self.counts / self.words

    @property
    def effective_units(self) -> Values:
        """Kish's number of equal units that are worth as much as these, and at least 2."""
        return np.maximum(self.words**2 / self.squared_words, 2)

    @property
    def log_rate_variance(self) -> Values:
        """The cluster-robust variance of the log of the pooled rate, or Poisson's if higher."""
        rate = self.pooled_rate
        counts = np.maximum(self.counts, 0.5)
        # The sum over the units of (count - rate * words) squared.
        squared_residuals = (
            self.squared_counts - 2 * rate * self.counts_times_words + rate**2 * self.squared_words
        )
        correction = self.effective_units / (self.effective_units - 1)
        variance: Values = np.maximum(correction * squared_residuals / counts**2, 1 / counts)
        return variance


def sum_sides(counts: Iterable[Values], words: Values, groups: Integers) -> tuple[Side, Side]:
    """Return each group as a target, and all the other groups as its reference.

    `counts` has an array for each class. Those, `words` and `groups` have the shape (units,).
    """

    def by_side(terms: Values) -> Values:
        own = np.bincount(groups, terms)
        return np.array([own, own.sum() - own])

    sizes = np.array([by_side(terms) for terms in (np.ones(len(words)), words, words**2)])
    by_class = []
    for count in counts:
        sums = [by_side(terms) for terms in (count, count**2, count * words)]
        by_class.append([*sums, *_log_means(count / words, groups)])
    # The shape is (fields, sides, groups, classes).
    stacked = np.stack(by_class, axis=-1)
    target, reference = (Side(*sizes[:, side, :, None], *stacked[:, side]) for side in (0, 1))
    return target, reference


def _log_means(rates: Values, groups: Integers) -> tuple[Values, Values]:
    """Return the log of the units' mean rate, and its jackknife variance, each (2, groups).

    The first row is for the units in a group, and the second for the others. Rates spread more as
    they rise, which hides a rise from a t-test on the plain scale. A log evens that out, but blows
    up near 0. So half the higher of the two means is added first.
    """
    # Many short units share a few rates, and each distinct rate is left out only once.
    distinct, rate_of_unit, totals = np.unique(rates, return_inverse=True, return_counts=True)
    logs = np.zeros((2, groups.max() + 1))
    variances = np.zeros_like(logs)
    if not rates.any():
        return logs, variances
    for group in range(groups.max() + 1):
        inside = np.bincount(rate_of_unit[groups == group], minlength=len(distinct))
        sides = (inside, totals - inside)
        means = [distinct @ frequencies / frequencies.sum() for frequencies in sides]
        shift = max(means) / 2
        for side, frequencies in enumerate(sides):
            units = frequencies.sum()
            own_rates = distinct[frequencies > 0]
            weights = frequencies[frequencies > 0] / units
            logs_without = np.log((means[side] * units - own_rates) / max(units - 1, 1) + shift)
            deviations = logs_without - logs_without @ weights
            logs[side, group] = math.log(means[side] + shift)
            variances[side, group] = deviations**2 @ weights * (units - 1)
    return logs, variances


def log_ratio(target: Side, reference: Side) -> Values:
    """Return Hardie's Log Ratio: log2 of the ratio of the rates, with 0.5 for a count of 0."""
    target_rate = np.maximum(target.counts, 0.5) / target.words
    reference_rate = np.maximum(reference.counts, 0.5) / reference.words
    ratio = np.log2(target_rate / reference_rate)
    # In a small group that half can outweigh a large group's count, and point the wrong way.
    return np.where(ratio * (target.pooled_rate - reference.pooled_rate) > 0, ratio, 0.0)


def log_ratio_margin(target: Side, reference: Side) -> Values:
    """Return half the width of the interval of `log_ratio`.

    This is the score interval of a ratio of counts, which is 2 asinh(t * error / 2) on the log
    scale (Newcombe 2001), with the variance between units and Welch's degrees of freedom.
    """
    error, freedom = _log_ratio_error(target, reference)
    quantile = special.stdtrit(freedom, 1 - LEVEL / 2)
    margin: Values = 2 * np.arcsinh(quantile * error / 2) / math.log(2)
    return margin


def _log_ratio_error(target: Side, reference: Side) -> tuple[Values, Values]:
    """Return the standard error of the ratio's natural log, and its degrees of freedom."""
    variances = [side.log_rate_variance for side in (target, reference)]
    freedom = _welch_freedom(variances, [target.effective_units, reference.effective_units])
    return np.sqrt(variances[0] + variances[1]), freedom


def log_likelihood(target: Side, reference: Side) -> Values:
    """Return Rayson and Garside's G², as in Wmatrix. It takes every word to be independent."""
    rate = (target.counts + reference.counts) / (target.words + reference.words)
    halves: list[Values] = [
        special.rel_entr(side.counts, rate * side.words) for side in (target, reference)
    ]
    return np.maximum(2 * (halves[0] + halves[1]), 0)


def p_values(target: Side, reference: Side) -> Values:
    """Return the largest of three two-sided p-values, so that a difference must pass every test.

    On the units' mean rates, Welch's t-test allows for groups whose spreads differ, but gives false
    alarms when a small group happens to lack a rare class. Student's errs the other way. The
    binomial test of the counts stops both where a few short units happen to agree.
    """
    sides = (target, reference)
    difference = target.log_mean - reference.log_mean
    freedom = target.units + reference.units - 2
    with np.errstate(divide="ignore", invalid="ignore"):
        variances = [side.log_mean_variance for side in sides]
        welch_freedom = _welch_freedom(variances, [target.units, reference.units])
        welch = _t_test(difference, variances[0] + variances[1], welch_freedom)
        scatters = [side.log_mean_variance * side.units * (side.units - 1) for side in sides]
        pooled = (scatters[0] + scatters[1]) / freedom
        student = _t_test(difference, pooled / target.units + pooled / reference.units, freedom)
    # With no spread at all the t-tests have no value, and `fmax` passes over them.
    largest = np.fmax(np.fmax(welch, student), _binomial_test(target, reference))

    # The totals weigh units by their words, and must bear the test out. So where the interval
    # holds 0, its own p-value counts too.
    ratio = log_ratio(target, reference)
    error, ratio_freedom = _log_ratio_error(target, reference)
    by_interval = _t_test(2 * np.sinh(ratio * math.log(2) / 2), error**2, ratio_freedom)
    largest = np.where(by_interval < LEVEL, largest, np.maximum(largest, by_interval))
    return np.where(difference * ratio > 0, largest, 1.0)


def _binomial_test(target: Side, reference: Side) -> Values:
    """Return the two-sided mid-p of the counts, if spans fall on each side as its words do."""
    spans = (target.counts + reference.counts).astype(int)
    tails = []
    for side in (target, reference):
        count = side.counts.astype(int)
        share = side.words / (target.words + reference.words)
        at_least = special.bdtrc(count - 1, spans, share)
        more = special.bdtrc(count, spans, share)
        tails.append((at_least + more) / 2)
    p: Values = 2 * np.minimum(tails[0], tails[1])
    return p


class Slope(NamedTuple):
    """The line `intercept + slope * x`, the half width of the slope's interval, and its p-value."""

    intercept: float
    slope: float
    margin: float
    p: float


def fit_trend(counts: Values, words: Values, x: Values, units: Integers) -> Slope:
    """Fit a line to the rates by least squares. Each array has an item for each point.

    The slope's t-test and interval take the larger of two variances: the ordinary one, and that
    from leaving out each unit in turn. It must also pass the Cochran-Armitage test of the counts.
    The margin and the p-value mean nothing unless `x` still varies without any one unit.
    """
    rates = counts / words
    centred = x - x.mean()
    spread = centred @ centred
    slope = centred @ rates / spread
    residuals = rates - rates.mean() - slope * centred

    def without_each_unit(terms: Values) -> Values:
        sums: Values = terms.sum() - np.bincount(units, terms)
        return sums

    with np.errstate(divide="ignore", invalid="ignore"):
        sum_x = without_each_unit(centred)
        mean_x = sum_x / without_each_unit(np.ones(len(x)))
        covariances = without_each_unit(centred * rates) - mean_x * without_each_unit(rates)
        slopes = covariances / (without_each_unit(centred**2) - mean_x * sum_x)
        jackknife_variance = ((slopes - slope) ** 2).mean() * (len(slopes) - 1)
        ordinary_variance = residuals @ residuals / (len(x) - 2) / spread
        variance = max(jackknife_variance, ordinary_variance)
        freedom = min(len(slopes) - 1, len(x) - 2)
        by_units = _t_test(slope, variance, freedom)

    centred_by_words = x - np.average(x, weights=words)
    score = counts @ centred_by_words
    score_variance = counts.sum() * np.average(centred_by_words**2, weights=words)
    by_words = special.chdtrc(1, score**2 / score_variance)
    p = np.fmax(by_units, by_words) if slope * score > 0 else 1.0
    margin = special.stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(variance)
    return Slope(float(rates.mean() - slope * x.mean()), float(slope), float(margin), float(p))


def _t_test(estimate: Values, variance: Values, freedom: Values | int) -> Values:
    """Return the two-sided p-value of an estimate that would be 0 by chance."""
    p: Values = 2 * special.stdtr(freedom, -abs(estimate) / np.sqrt(variance))
    return p


def _welch_freedom(variances: list[Values], units: list[Values]) -> Values:
    """Return the Welch-Satterthwaite degrees of freedom of the sum of two variances."""
    shares = variances[0] ** 2 / (units[0] - 1) + variances[1] ** 2 / (units[1] - 1)
    return (variances[0] + variances[1]) ** 2 / shares
