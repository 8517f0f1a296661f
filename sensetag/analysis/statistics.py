"""The statistics of keyness and trends. A *unit* is what a test takes to be independent."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from sensetag.core.arrays import Integers

# The level of every test. Intervals have a confidence of one minus this.
LEVEL = 0.05

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Sums:
    """Sums over the units of each group: all that a comparison needs.

    The first three have the shape (groups, 1), and the others (groups, classes).
    """

    units: Values
    words: Values
    squared_words: Values
    counts: Values
    squared_counts: Values
    counts_times_words: Values
    rates: Values
    squared_rates: Values

    @classmethod
    def of(cls, counts: Iterable[Values], words: Values, groups: Integers) -> Sums:
        """Sum the units. `counts` has an array for each class, and all arrays an item a unit."""

        def by_group(*terms: Values) -> Values:
            return np.array([np.bincount(groups, term) for term in terms])

        sizes = by_group(np.ones(len(words)), words, words**2)
        by_class = []
        for count in counts:
            rate = count / words
            by_class.append(by_group(count, count**2, count * words, rate, rate**2))
        return cls(*sizes[:, :, None], *np.stack(by_class, axis=-1))

    def rest(self) -> Sums:
        """Return, for each group, the sums of all the other groups."""
        arrays = [getattr(self, each.name) for each in fields(self)]
        return Sums(*(array.sum(axis=0) - array for array in arrays))

    @property
    def pooled_rate(self) -> Values:
        return self.counts / self.words

    @property
    def mean_rate(self) -> Values:
        return self.rates / self.units

    @property
    def scatter(self) -> Values:
        """The sum of the squared distances of the units' rates from their mean."""
        return np.maximum(self.squared_rates - self.rates * self.mean_rate, 0)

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


def log_ratio(target: Sums, reference: Sums) -> Values:
    """Return Hardie's Log Ratio: log2 of the ratio of the rates, with 0.5 for a count of 0."""
    target_rate = np.maximum(target.counts, 0.5) / target.words
    reference_rate = np.maximum(reference.counts, 0.5) / reference.words
    ratio = np.log2(target_rate / reference_rate)
    # In a small group that half can outweigh a large group's count, and point the wrong way.
    return np.where(ratio * (target.pooled_rate - reference.pooled_rate) > 0, ratio, 0.0)


def log_ratio_margin(target: Sums, reference: Sums) -> Values:
    """Return half the width of the interval of `log_ratio`.

    This is the score interval of a ratio of counts, which is 2 asinh(t * error / 2) on the log
    scale (Newcombe 2001), with the variance between units and Welch's degrees of freedom.
    """
    variances = [side.log_rate_variance for side in (target, reference)]
    freedom = _welch_freedom(variances, [target.effective_units, reference.effective_units])
    quantile = special.stdtrit(freedom, 1 - LEVEL / 2)
    error = np.sqrt(variances[0] + variances[1])
    margin: Values = 2 * np.arcsinh(quantile * error / 2) / math.log(2)
    return margin


def log_likelihood(target: Sums, reference: Sums) -> Values:
    """Return Rayson and Garside's G², as in Wmatrix. It takes every word to be independent."""
    rate = (target.counts + reference.counts) / (target.words + reference.words)
    halves: list[Values] = [
        special.rel_entr(side.counts, rate * side.words) for side in (target, reference)
    ]
    return np.maximum(2 * (halves[0] + halves[1]), 0)


def p_values(target: Sums, reference: Sums) -> Values:
    """Return the largest of three two-sided p-values, so that a difference must pass every test.

    On the units' rates, Welch's t-test allows for groups whose spreads differ, but gives false
    alarms when a small group happens to lack a rare class. Student's errs the other way. The G²
    test stops both where a few short units happen to agree.
    """
    difference = target.mean_rate - reference.mean_rate
    freedom = target.units + reference.units - 2
    with np.errstate(divide="ignore", invalid="ignore"):
        variances = [side.scatter / (side.units - 1) / side.units for side in (target, reference)]
        welch_freedom = _welch_freedom(variances, [target.units, reference.units])
        welch = _t_test(difference, variances[0] + variances[1], welch_freedom)
        pooled = (target.scatter + reference.scatter) / freedom
        student = _t_test(difference, pooled / target.units + pooled / reference.units, freedom)
    # With no spread at all the t-tests have no value, and `fmax` passes over them.
    by_words = special.chdtrc(1, log_likelihood(target, reference))
    largest = np.fmax(np.fmax(welch, student), by_words)
    # One long unit can turn the totals against most of the units.
    agrees = difference * (target.pooled_rate - reference.pooled_rate) > 0
    return np.where(agrees, largest, 1.0)


class Slope(NamedTuple):
    """The line `intercept + slope * x`, the half width of the slope's interval, and its p-value."""

    intercept: float
    slope: float
    margin: float
    p: float


def fit_trend(counts: Values, words: Values, x: Values, units: Integers) -> Slope:
    """Fit a line to the rates by least squares. Each array has an item for each point.

    As in `p_values`, the slope must pass three tests: a t-test whose variance comes from leaving
    out each unit in turn, the ordinary t-test, and the Cochran-Armitage test of the counts. The
    margin and the p-value mean nothing unless `x` still varies without any one unit.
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
        freedom = len(slopes) - 1
        jackknife_variance = ((slopes - slope) ** 2).sum() * freedom / len(slopes)
        ordinary_variance = residuals @ residuals / (len(x) - 2) / spread
        jackknife = _t_test(slope, jackknife_variance, freedom)
        ordinary = _t_test(slope, ordinary_variance, len(x) - 2)

    centred_by_words = x - np.average(x, weights=words)
    score = counts @ centred_by_words
    score_variance = counts.sum() * np.average(centred_by_words**2, weights=words)
    by_words = special.chdtrc(1, score**2 / score_variance)
    p = np.nanmax([jackknife, ordinary, by_words]) if slope * score > 0 else 1.0
    error = np.sqrt(max(jackknife_variance, ordinary_variance))
    margin = special.stdtrit(freedom, 1 - LEVEL / 2) * error
    return Slope(float(rates.mean() - slope * x.mean()), float(slope), float(margin), float(p))


def _t_test(estimate: Values, variance: Values, freedom: Values | int) -> Values:
    """Return the two-sided p-value of an estimate that would be 0 by chance."""
    p: Values = 2 * special.stdtr(freedom, -abs(estimate) / np.sqrt(variance))
    return p


def _welch_freedom(variances: list[Values], units: list[Values]) -> Values:
    """Return the Welch-Satterthwaite degrees of freedom of the sum of two variances."""
    shares = variances[0] ** 2 / (units[0] - 1) + variances[1] ** 2 / (units[1] - 1)
    return (variances[0] + variances[1]) ** 2 / shares
