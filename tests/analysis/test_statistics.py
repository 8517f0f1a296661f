import numpy as np
import pytest
from scipy import stats

from sensetag.analysis.audit import wilson_interval
from sensetag.analysis.statistics import (
    Sums,
    fit_trend,
    log_likelihood,
    log_ratio,
    log_ratio_margin,
    p_values,
)
from sensetag.tagger.scoring.bootstrap import holm


def documents(generator, count, length=400):
    """Return counts of 40 classes from rare to common, which cluster in documents, and words."""
    words = np.ceil(generator.lognormal(np.log(length), 0.7, count))
    rates = np.geomspace(0.0005, 0.05, 40) * generator.gamma(3, 1 / 3, (count, 40))
    return generator.poisson(rates * words[:, None]).astype(float), words


def sums(counts, words):
    """Return the sums of one group. `counts` has a row, or a number, for each document."""
    columns = np.array(counts, float).reshape(len(words), -1).T
    return Sums.of(columns, np.array(words, float), np.zeros(len(words), int))


def test_the_statistics_are_scipys():
    generator = np.random.default_rng(0)
    sides = documents(generator, 25, 3000), documents(generator, 40, 2000)
    sides[0][0][:, ::2] *= 2
    counts, words = map(np.concatenate, zip(*sides, strict=True))
    groups = Sums.of(counts.T, words, np.repeat([0, 1], [25, 40]))
    both = groups, groups.rest()
    expected = groups.counts.sum(0) * groups.words / groups.words.sum()
    g = stats.power_divergence(groups.counts, expected, lambda_=0)
    assert log_likelihood(*both)[0] == pytest.approx(g.statistic)
    pooled = [counts.sum(0) / words.sum() for counts, words in sides]
    assert 2 ** log_ratio(*both)[0] == pytest.approx(np.divide(*pooled))
    rates = [counts / words[:, None] for counts, words in sides]
    welch, student = (stats.ttest_ind(*rates, equal_var=each) for each in (False, True))
    agrees = welch.statistic * log_ratio(*both)[0] > 0
    assert agrees.sum() > 30
    largest = np.max([g.pvalue, welch.pvalue, student.pvalue], axis=0)
    assert p_values(*both)[0] == pytest.approx(np.where(agrees, largest, 1), rel=1e-9, abs=0)


@pytest.mark.parametrize(("size", "least"), [(100, 0.02), (8, 0)])
def test_shuffled_groups_raise_few_false_alarms(size, least):
    generator = np.random.default_rng(1)
    counts, words = documents(generator, 200)
    ours = []
    by_words = []
    for _ in range(500):
        groups = Sums.of(counts.T, words, (generator.permutation(200) < size).astype(int))
        ours.append(holm(p_values(groups, groups.rest())[0]).min() < 0.05)
        strengths = log_likelihood(groups, groups.rest())[0]
        by_words.append(holm(stats.chi2.sf(strengths, 1)).min() < 0.05)
    assert least <= np.mean(ours) <= 0.06 < 0.5 < np.mean(by_words)


def test_longer_documents_are_no_difference():
    generator = np.random.default_rng(2)
    p = [
        p_values(*(sums(*documents(generator, 150, length)) for length in (20, 200)))
        for _ in range(100)
    ]
    assert np.mean(np.array(p) < 0.05) < 0.06


@pytest.mark.parametrize("sizes", [(6, 6), (60, 200)])
def test_intervals_hold_the_true_ratio_95_times_in_100(sizes):
    generator = np.random.default_rng(3)
    is_inside = []
    for _ in range(100):
        counts, words = documents(generator, sizes[0], 3000)
        target = sums(counts, words / 2)
        reference = sums(*documents(generator, sizes[1], 3000))
        errors = abs(log_ratio(target, reference) - 1)
        is_inside.append(errors <= log_ratio_margin(target, reference))
    assert 0.935 < np.mean(is_inside) < 0.975


def test_a_class_that_one_side_lacks_has_a_finite_interval_away_from_zero():
    sides = sums([3, 4, 2, 5, 3, 4], [100] * 6), sums([0] * 6, [100] * 6)
    assert 0 < log_ratio(*sides) - log_ratio_margin(*sides) < log_ratio(*sides)


def test_one_document_is_no_finding():
    sides = sums([200, *[1] * 9], [500] * 10), sums([1] * 10, [500] * 10)
    assert log_likelihood(*sides) > 100
    assert p_values(*sides) > 0.3
    assert log_ratio_margin(*sides) > log_ratio(*sides) / 2


def test_documents_with_no_spread_are_judged_by_their_words():
    none = sums([0] * 5, [10] * 5)
    assert 0.005 < p_values(sums([1] * 5, [10] * 5), none) < 0.01
    assert p_values(none, none) == 1


def test_half_a_count_never_turns_the_ratio_round():
    assert log_ratio(sums([0], [100]), sums([4], [100])) == -3
    assert log_ratio(sums([0], [100]), sums([4], [100_000])) == 0


def test_a_trend_is_scipys_line_with_the_error_of_leaving_out_each_unit():
    generator = np.random.default_rng(4)
    units = np.repeat(np.arange(8), 4)
    x = 1950.0 + np.arange(32)
    words = np.full(32, 1e5)
    counts = np.round(1000 + 10 * (x - 1950) + generator.normal(0, 100, 8)[units])
    found = fit_trend(counts, words, x, units)
    line = stats.linregress(x, counts / words)
    assert (found.intercept, found.slope) == pytest.approx((line.intercept, line.slope))
    slopes = [stats.linregress(x[units != n], counts[units != n] / 1e5).slope for n in range(8)]
    error = np.sqrt(np.sum((np.array(slopes) - line.slope) ** 2) * 7 / 8)
    assert error > line.stderr
    assert found.margin == pytest.approx(stats.t.ppf(0.975, 7) * error)
    assert found.p == pytest.approx(2 * stats.t.sf(abs(line.slope) / error, 7))


def test_shuffled_years_raise_few_false_alarms():
    generator = np.random.default_rng(5)
    p = []
    for _ in range(30):
        counts, words = documents(generator, 30)
        years = generator.exponential(10, 30)
        p += [fit_trend(each, words, years, np.arange(30)).p for each in counts.T if each.any()]
    assert 0.005 < np.mean(np.array(p) < 0.05) < 0.055


@pytest.mark.parametrize(("right", "judged"), [(0, 1), (0, 20), (7, 9), (50, 50)])
def test_wilsons_interval_is_scipys(right, judged):
    expected = stats.binomtest(right, judged).proportion_ci(method="wilson")
    assert wilson_interval(right, judged) == pytest.approx(tuple(expected), abs=1e-12)
