import numpy as np
import pytest
from scipy import stats

from sensetag.analysis.audit import wilson_interval
from sensetag.analysis.statistics import (
    Side,
    fit_trend,
    log_likelihood,
    log_ratio,
    log_ratio_margin,
    p_values,
    sum_sides,
)
from sensetag.tagger.scoring.bootstrap import holm


def documents(generator, count, length=400):
    """Return counts of 40 classes from rare to common, which cluster in documents, and words."""
    words = np.ceil(generator.lognormal(np.log(length), 0.7, count))
    rates = np.geomspace(0.0005, 0.05, 40) * generator.gamma(3, 1 / 3, (count, 40))
    return generator.poisson(rates * words[:, None]).astype(float), words


def sides_of(target, reference):
    """Return both sides. Each has its counts, with a row or a number a document, and its words."""
    counts, words = (
        np.concatenate(each, dtype=float) for each in zip(target, reference, strict=True)
    )
    groups = np.repeat([0, 1], [len(target[1]), len(reference[1])])
    both = sum_sides(counts.reshape(len(words), -1).T, words, groups)
    return [Side(*(array[:1] for array in side)) for side in both]


def log_moments(rates, shift):
    """Return the log of the mean rate, the jackknife's deviation of one unit, and the units."""
    size = len(rates)
    left_out = np.log([np.delete(rates, unit, axis=0).mean(0) + shift for unit in range(size)])
    return np.log(rates.mean(0) + shift), (size - 1) * left_out.std(0, ddof=1), size


def test_the_statistics_are_scipys():
    generator = np.random.default_rng(0)
    sides = documents(generator, 25, 3000), documents(generator, 40, 2000)
    sides[0][0][:, ::2] *= 2
    counts, words = map(np.concatenate, zip(*sides, strict=True))
    both = sum_sides(counts.T, words, np.repeat([0, 1], [25, 40]))
    groups = both[0]
    expected = groups.counts.sum(0) * groups.words / groups.words.sum()
    g = stats.power_divergence(groups.counts, expected, lambda_=0)
    assert log_likelihood(*both)[0] == pytest.approx(g.statistic)
    pooled = [counts.sum(0) / words.sum() for counts, words in sides]
    assert 2 ** log_ratio(*both)[0] == pytest.approx(np.divide(*pooled))
    rates = [counts / words[:, None] for counts, words in sides]
    shift = np.maximum(rates[0].mean(0), rates[1].mean(0)) / 2
    moments = [*log_moments(rates[0], shift), *log_moments(rates[1], shift)]
    welch, student = (stats.ttest_ind_from_stats(*moments, each) for each in (False, True))
    agrees = welch.statistic * log_ratio(*both)[0] > 0
    assert agrees.sum() > 30
    binomial = stats.binom(groups.counts.sum(0), groups.words[0] / groups.words.sum())
    count = groups.counts[0]
    mid_p = 2 * np.minimum(binomial.cdf(count - 1), binomial.sf(count)) + binomial.pmf(count)
    largest = np.max([mid_p, welch.pvalue, student.pvalue], axis=0)
    expected = np.where(agrees, largest, 1)
    found = p_values(*both)[0]
    excludes_zero = (abs(log_ratio(*both)) > log_ratio_margin(*both))[0]
    assert excludes_zero.sum() > 10
    assert found[excludes_zero] == pytest.approx(expected[excludes_zero], rel=1e-8, abs=0)
    assert all(found[~excludes_zero] >= np.maximum(expected[~excludes_zero] - 1e-9, 0.05))


def test_each_group_is_set_against_all_the_others():
    counts, words = documents(np.random.default_rng(6), 30)
    groups = np.arange(30) % 3
    together = p_values(*sum_sides(counts.T, words, groups))
    for group in range(3):
        alone = p_values(*sum_sides(counts.T, words, (groups != group).astype(int)))
        assert together[group] == pytest.approx(alone[0])


def test_seven_units_a_side_mostly_show_a_fourfold_rate_and_seldom_a_false_one():
    generator = np.random.default_rng(7)
    rates = 0.02 * generator.gamma(10, 1 / 10, (600, 14))
    rates[:300, :7] *= 4
    counts = generator.poisson(rates * 6000).astype(float)
    p = p_values(*sum_sides(counts, np.full(14, 6000.0), np.repeat([0, 1], 7)))[0]
    assert np.mean(p[:300] < 0.05 / 45) > 0.75
    assert np.mean(p[300:] < 0.05) < 0.07


@pytest.mark.parametrize(("size", "least"), [(100, 0.02), (8, 0)])
def test_shuffled_groups_raise_few_false_alarms(size, least):
    generator = np.random.default_rng(1)
    counts, words = documents(generator, 200)
    ours = []
    by_words = []
    for _ in range(300):
        sides = sum_sides(counts.T, words, (generator.permutation(200) < size).astype(int))
        ours.append(holm(p_values(*sides)[0]).min() < 0.05)
        strengths = log_likelihood(*sides)[0]
        by_words.append(holm(stats.chi2.sf(strengths, 1)).min() < 0.05)
    assert least <= np.mean(ours) <= 0.06 < 0.5 < np.mean(by_words)


def test_longer_documents_are_no_difference():
    generator = np.random.default_rng(2)
    p = [
        p_values(*sides_of(documents(generator, 150, 20), documents(generator, 150, 200)))
        for _ in range(100)
    ]
    assert np.mean(np.array(p) < 0.05) < 0.06


@pytest.mark.parametrize("sizes", [(6, 6), (60, 200)])
def test_intervals_hold_the_true_ratio_95_times_in_100(sizes):
    generator = np.random.default_rng(3)
    is_inside = []
    for _ in range(100):
        counts, words = documents(generator, sizes[0], 3000)
        target, reference = sides_of((counts, words / 2), documents(generator, sizes[1], 3000))
        errors = abs(log_ratio(target, reference) - 1)
        is_inside.append(errors <= log_ratio_margin(target, reference))
    assert 0.935 < np.mean(is_inside) < 0.975


def test_a_class_that_one_side_lacks_has_a_finite_interval_away_from_zero():
    sides = sides_of(([3, 4, 2, 5, 3, 4], [100] * 6), ([0] * 6, [100] * 6))
    assert 0 < log_ratio(*sides) - log_ratio_margin(*sides) < log_ratio(*sides)


def test_one_document_is_no_finding():
    sides = sides_of(([200, *[1] * 9], [500] * 10), ([1] * 10, [500] * 10))
    assert log_likelihood(*sides) > 100
    assert p_values(*sides) > 0.3
    assert log_ratio_margin(*sides) > log_ratio(*sides) / 2


def test_documents_with_no_spread_are_judged_by_their_words():
    none = ([0] * 5, [10] * 5)
    assert p_values(*sides_of(([3] * 5, [10] * 5), none)) == pytest.approx(2**-15)
    # Five spans against none would fall so by chance one time in sixteen.
    assert p_values(*sides_of(([1] * 5, [10] * 5), none)) > 1 / 16
    assert p_values(*sides_of(none, none)) == 1


def test_a_few_spans_in_one_unit_do_not_hide_many_on_the_other_side():
    sides = sides_of(([3, 4] * 5, [50] * 10), ([3, *[0] * 9], [50] * 10))
    assert p_values(*sides) < 0.05 / 45


def test_half_a_count_never_turns_the_ratio_round():
    assert log_ratio(*sides_of(([0], [100]), ([4], [100]))) == -3
    assert log_ratio(*sides_of(([0], [100]), ([4], [100_000]))) == 0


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
