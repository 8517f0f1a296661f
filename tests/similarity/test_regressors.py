import numpy as np
import pytest

from sensetag.similarity.ratings import correlate, correlate_by_genre
from sensetag.similarity.regressors import Inputs, fit, kernel

# Scaled to run from 0 to 1, the two points are 1 apart.
MEASURES = Inputs(np.array([[10.0], [30.0]]), [])
SCORES = np.array([1.0, 3.0])


def test_the_puk_kernel_is_a_half_at_half_sigma():
    found = kernel("puk", np.zeros((1, 2)), np.array([[0, 0], [0.3, 0.4], [0, 1]]))
    assert found[0] == pytest.approx([1, 0.5, 0.2])


@pytest.mark.parametrize(("name", "between"), [("gp-puk", 0.2), ("gp-rbf", np.exp(-1))])
def test_gaussian_processes_have_wekas_defaults(name, between):
    # With a noise of 1, K (K + I)^-1 takes (-1, 1) to (-1, 1) times (1 - k) / (2 - k).
    shift = (1 - between) / (2 - between)
    predicted = fit(name, MEASURES, SCORES, np.ones(2)).predict(MEASURES)
    assert predicted == pytest.approx([2 - shift, 2 + shift])


def test_svr_fits_to_within_its_epsilon():
    # An epsilon of 0.001, on scores whose range is 2.
    regressor = fit("svr-puk", MEASURES, SCORES, np.ones(2))
    assert regressor.predict(MEASURES) == pytest.approx([1.002, 2.998], abs=1e-4)


def test_the_mixed_process_learns_from_measures_and_vectors():
    measures, vectors = np.random.default_rng(0).uniform(size=(2, 300, 2))
    scores = 3 * measures[:, 0] ** 2 + vectors[:, 1]
    regressor = fit("gp-mixed", Inputs(measures[50:], [vectors[50:]]), scores[50:], np.ones(250))
    assert (
        np.abs(regressor.predict(Inputs(measures[:50], [vectors[:50]])) - scores[:50]).mean() < 0.1
    )
    far, edge = (Inputs(np.array([[x, 0.5]]), [vectors[:1]]) for x in (50, measures[50:, 0].max()))
    assert regressor.predict(far) == regressor.predict(edge)


def test_correlations():
    # Deviations (-1, 0, 1) and (-2, -1, 3): 5 / sqrt(2 * 14). The ranks agree.
    assert correlate([1, 2, 3], [0, 1, 5]) == pytest.approx((3, 5 / 28**0.5, 1))
    assert correlate([1, 2], [2, 2]) == (2, None, None)
    found = correlate_by_genre([1, 2, 3, 4], [1, 2, 4, 3], ["a", "a", "b", "b"])
    assert [found[genre].pearson for genre in "ab"] == pytest.approx([1, -1])
