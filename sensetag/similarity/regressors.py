"""Regressors from measures to a score. Whatever fits one, it is kept as a few arrays."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sensetag.core.errors import SensetagError
from sensetag.similarity.vectors import Array

PAPER_RUNS = ("gp-puk", "gp-rbf", "svr-puk")
MAX_SCORE = 4.0

# Weka 3.6's default. Puk's omega and sigma, and a Gaussian process's noise and RBF gamma, are all
# 1, as is SVR's C.
_SVR_EPSILON = 0.001
# For `gp-mixed`, chosen by cross-validation. Each is relative to the RBF part of the kernel.
_MIXED_GAMMA = 0.5
_MIXED_NOISE = 0.3
_LINEAR_WEIGHT = 0.2
_VECTOR_WEIGHT = 0.06
# Past this many pairs the noise grows with them, or else the process learns their genres by heart.
_NOISE_PAIRS = 800
# The share of each measure's values, at each end, that is clipped.
_TAIL = 0.03


class Inputs(NamedTuple):
    """The measures of some pairs.

    Attributes:
        scalars: Those that are single values, shape (pairs, measures).
        vectors: Those that are vectors, each of shape (pairs, its width).
    """

    scalars: Array
    vectors: list[Array]

    def take(self, rows: Array) -> Inputs:
        return Inputs(self.scalars[rows], [vector[rows] for vector in self.vectors])


def kernel(name: str, rows: Array, columns: Array) -> Array:
    """Return the kernel between two sets of points, shape (rows, columns).

    At distance d, `rbf` is exp(-d^2). `puk` is Pearson VII with omega = sigma = 1: 1 / (1 + 4d^2).
    """
    squares = (rows**2).sum(axis=1)[:, None] + (columns**2).sum(axis=1) - 2 * rows @ columns.T
    return np.asarray(1 / (1 + 4 * squares) if name == "puk" else np.exp(-squares))


@dataclass(frozen=True)
class Regressor:
    """score = kernel(x, support) . dual + (x, vectors) . linear + intercept

    x is the scalar measures, clipped to `bounds`, less `centre` and times `scale`. `linear` is
    empty in the paper's runs.
    """

    kernel: str
    bounds: Array
    centre: Array
    scale: Array
    support: Array
    dual: Array
    linear: Array
    intercept: Array

    def predict(self, inputs: Inputs) -> Array:
        """Return a score from 0 to MAX_SCORE for each pair."""
        low, high = self.bounds
        points = (inputs.scalars.clip(low, high) - self.centre) * self.scale
        scores = kernel(self.kernel, points, self.support) @ self.dual + self.intercept
        if len(self.linear):
            scores += np.hstack([points, *inputs.vectors]) @ self.linear
        return np.asarray(scores.clip(0, MAX_SCORE))

    def stretched(self, low: float, high: float) -> Regressor:
        """Return the regressor that gives 0 where this one gives `low`, and 4 where `high`."""
        factor = MAX_SCORE / (high - low)
        intercept = np.array((self.intercept - low) * factor)
        return replace(
            self, dual=self.dual * factor, linear=self.linear * factor, intercept=intercept
        )


def fit(name: str, inputs: Inputs, scores: Array, weights: Array) -> Regressor:
    """Fit `gp-mixed`, or one of the paper's runs, which use no vectors and no `weights`."""
    if name == "gp-mixed":
        return _fit_mixed(inputs, scores, weights)
    if name not in PAPER_RUNS or not inputs.scalars.size:
        raise SensetagError(f"'{name}' cannot be fitted to these measures: use gp-mixed")
    return _fit_paper_run(name, inputs.scalars, scores)


def _fit_paper_run(name: str, measures: Array, scores: Array) -> Regressor:
    # scikit-learn takes a second to import, and scoring does not need it.
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels
    from sklearn.svm import SVR

    learner, _, kernel_name = name.partition("-")
    # Weka scales every measure to run from 0 to 1, and for SVR the score too.
    lowest = measures.min(axis=0)
    scale = _inverse(np.ptp(measures, axis=0))
    support = (measures - lowest) * scale
    if learner == "svr":
        spread = np.ptp(scores)
        svr = SVR(kernel="precomputed", epsilon=_SVR_EPSILON)
        svr.fit(kernel(kernel_name, support, support), scores * _inverse(spread))
        support = support[svr.support_]
        dual = svr.dual_coef_[0] * spread
        intercept = svr.intercept_[0] * spread
    else:
        # scikit-learn's forms of 1 / (1 + 4d^2) and exp(-d^2).
        forms = {"puk": kernels.RationalQuadratic(8**-0.5), "rbf": kernels.RBF(2**-0.5)}
        process = GaussianProcessRegressor(forms[kernel_name], alpha=1.0, optimizer=None)
        intercept = scores.mean()
        dual = process.fit(support, scores - intercept).alpha_
    bounds = np.array([[-np.inf], [np.inf]])
    linear = np.zeros(0)
    return Regressor(kernel_name, bounds, lowest, scale, support, dual, linear, np.array(intercept))


def _fit_mixed(inputs: Inputs, scores: Array, weights: Array) -> Regressor:
    """Fit a Gaussian process: RBF and linear over the scalars, and linear over the vectors."""
    from sklearn.kernel_ridge import KernelRidge

    # Far from every example a process falls back on the mean score, even for unrelated texts.
    bounds = np.quantile(inputs.scalars, [_TAIL, 1 - _TAIL], axis=0)
    measures = inputs.scalars.clip(bounds[0], bounds[1])
    centre = measures.mean(axis=0)
    deviations = measures.std(axis=0)
    varying_count = max(int(np.count_nonzero(deviations)), 1)
    scale = _inverse(deviations) * np.sqrt(_MIXED_GAMMA / varying_count)
    points = (measures - centre) * scale

    columns = np.hstack([points, *inputs.vectors])
    means = columns.mean(axis=0)
    columns -= means
    # Each kind of vector has the same weight, whatever its width and spread.
    vector_weights = [
        _VECTOR_WEIGHT / len(inputs.vectors) * _inverse(vector.var(axis=0).sum())
        for vector in inputs.vectors
    ]
    widths = [each.shape[1] for each in (points, *inputs.vectors)]
    column_weights = np.repeat([_LINEAR_WEIGHT / _MIXED_GAMMA, *vector_weights], widths)
    covariance = kernel("rbf", points, points) + columns * column_weights @ columns.T

    # The mean of a Gaussian process is kernel ridge regression, with the noise as the penalty.
    noise = _MIXED_NOISE * max(len(scores) / _NOISE_PAIRS, 1)
    ridge = KernelRidge(noise, kernel="precomputed")
    dual = ridge.fit(covariance, scores - scores.mean(), weights).dual_coef_
    linear = dual @ columns * column_weights
    intercept = scores.mean() - means @ linear
    return Regressor("rbf", bounds, centre, scale, points, dual, linear, np.array(intercept))


def _inverse(spreads: Any) -> Array:
    """Return 1 / `spreads`, and 0 for a measure that never varies but for rounding."""
    return np.where(spreads > 1e-5, 1 / np.maximum(spreads, 1e-5), 0)
