"""Regressors from measures to a score. Whatever fits one, it is kept as a few arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sensetag.core.errors import SensetagError
from sensetag.similarity.bags import Array

PAPER_RUNS = ("gp-puk", "gp-rbf", "svr-puk")
MAX_SCORE = 4.0

# Weka 3.6's default. Puk's omega and sigma, and a Gaussian process's noise and RBF gamma, are all
# 1, as is SVR's C.
_SVR_EPSILON = 0.001
# Ours, chosen by cross-validation. Each is relative to the RBF part of the kernel.
_MIXED_GAMMA, _MIXED_NOISE, _LINEAR_WEIGHT, _VECTOR_WEIGHT = 0.5, 0.3, 0.2, 0.06
# Past this many pairs the noise grows with them, or else the process learns their genres by heart.
_NOISE_PAIRS = 800
# The share of each measure's values, at each end, that is cut back to the rest.
_TAIL = 0.03


def kernel(name: str, rows: Array, columns: Array) -> Array:
    """exp(-d^2), or Pearson VII: 1 / (1 + (2d sqrt(2^(1/omega) - 1) / sigma)^2)^omega."""
    squares = (rows**2).sum(axis=1)[:, None] + (columns**2).sum(axis=1) - 2 * rows @ columns.T
    return np.asarray(1 / (1 + 4 * squares) if name == "puk" else np.exp(-squares))


def stack(families: dict[str, dict[str, Array]]) -> tuple[Array, list[Array]]:
    """The measures that are single values, as columns; then those that are vectors."""
    measures = [measure for values in families.values() for measure in values.values()]
    singles, vectors = ([each for each in measures if each.ndim == depth] for depth in (1, 2))
    return np.column_stack([np.zeros((len(measures[0]), 0)), *singles]), vectors


@dataclass(frozen=True)
class Regressor:
    """score = kernel(x, support) . dual + (x, vectors) . linear + intercept

    x is the measures, held within `bounds`, less `centre` and times `scale`.
    """

    kernel: str
    bounds: Array
    centre: Array
    scale: Array
    support: Array
    dual: Array
    linear: Array
    intercept: Array

    def predict(self, measures: Array, vectors: list[Array]) -> Array:
        points = (measures.clip(*self.bounds) - self.centre) * self.scale
        scores = kernel(self.kernel, points, self.support) @ self.dual + self.intercept
        if len(self.linear):
            scores += np.hstack([points, *vectors]) @ self.linear
        return np.asarray(scores.clip(0, MAX_SCORE))

    def stretched(self, low: float, high: float) -> "Regressor":
        """The regressor that gives 0 where this one gives `low`, and 4 where it gives `high`."""
        factor = MAX_SCORE / (high - low)
        intercept = np.array((self.intercept - low) * factor)
        return replace(
            self, dual=self.dual * factor, linear=self.linear * factor, intercept=intercept
        )


def fit(
    name: str, measures: Array, vectors: list[Array], scores: Array, weights: Array
) -> Regressor:
    """Fit `gp-mixed`, or one of the paper's runs, which use no `vectors` and no `weights`."""
    if name == "gp-mixed":
        return _fit_mixed(measures, vectors, scores, weights)
    if name not in PAPER_RUNS or not measures.size:
        raise SensetagError(f"'{name}' cannot be fitted to these measures: use gp-mixed")
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels
    from sklearn.svm import SVR

    # Weka scales every measure to run from 0 to 1, and for SVR the score too.
    lowest, scale = measures.min(axis=0), _inverse(np.ptp(measures, axis=0))
    points = (measures - lowest) * scale
    if name == "svr-puk":
        spread = np.ptp(scores)
        svr = SVR(kernel="precomputed", epsilon=_SVR_EPSILON)
        svr.fit(kernel("puk", points, points), scores * _inverse(spread))
        points, dual = points[svr.support_], svr.dual_coef_[0] * spread
        intercept = svr.intercept_[0] * spread
    else:
        # scikit-learn's forms of 1 / (1 + 4d^2) and exp(-d^2).
        shape: Any = (
            kernels.RationalQuadratic(8**-0.5) if name == "gp-puk" else kernels.RBF(2**-0.5)
        )
        intercept = scores.mean()
        process = GaussianProcessRegressor(shape, alpha=1.0, optimizer=None)
        dual = process.fit(points, scores - intercept).alpha_
    bounds = np.array([[-np.inf], [np.inf]])
    return Regressor(
        name[-3:], bounds, lowest, scale, points, dual, np.zeros(0), np.array(intercept)
    )


def _fit_mixed(measures: Array, vectors: list[Array], scores: Array, weights: Array) -> Regressor:
    """A Gaussian process: RBF and linear over the measures, and linear over the vectors."""
    from sklearn.kernel_ridge import KernelRidge

    # Far from every example a process falls back on the mean score, even for unrelated texts.
    bounds = np.quantile(measures, [_TAIL, 1 - _TAIL], axis=0)
    measures = measures.clip(*bounds)
    centre, deviations = measures.mean(axis=0), measures.std(axis=0)
    scale = _inverse(deviations) * np.sqrt(_MIXED_GAMMA / max(int(np.count_nonzero(deviations)), 1))
    points = (measures - centre) * scale
    inputs = np.hstack([points, *vectors])
    means = inputs.mean(axis=0)
    inputs -= means
    # Each kind of vector has the same weight, whatever its length and spread.
    vector_weights = [
        _VECTOR_WEIGHT / len(vectors) * _inverse(each.var(axis=0).sum()) for each in vectors
    ]
    widths = [each.shape[1] for each in (points, *vectors)]
    input_weights = np.repeat([_LINEAR_WEIGHT / _MIXED_GAMMA, *vector_weights], widths)
    covariance = kernel("rbf", points, points) + inputs * input_weights @ inputs.T
    # The mean of a Gaussian process is kernel ridge regression, with the noise as the penalty.
    ridge = KernelRidge(_MIXED_NOISE * max(len(scores) / _NOISE_PAIRS, 1), kernel="precomputed")
    dual = ridge.fit(covariance, scores - scores.mean(), weights).dual_coef_
    linear = dual @ inputs * input_weights
    intercept = scores.mean() - means @ linear
    return Regressor("rbf", bounds, centre, scale, points, dual, linear, np.array(intercept))


def _inverse(spreads: Any) -> Array:
    """A measure that never varies, but for rounding, is left out."""
    return np.where(spreads > 1e-5, 1 / np.maximum(spreads, 1e-5), 0)
