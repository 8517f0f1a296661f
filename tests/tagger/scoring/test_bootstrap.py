import pytest

from sensetag.tagger.scoring import SpanCounts
from sensetag.tagger.scoring.bootstrap import paired_bootstrap

RIGHT, WRONG = SpanCounts(1, 1, 1), SpanCounts(1, 1, 0)


def difference_of(earlier, later, samples=500):
    (difference,) = paired_bootstrap({"a": earlier, "b": later}, [("a", "b")], samples)
    return difference


def with_right(count, of=20):
    return [RIGHT] * count + [WRONG] * (of - count)


def test_equal_systems_do_not_differ():
    system = [[RIGHT, WRONG, SpanCounts()] * 10]
    difference = difference_of(system, system)
    assert (difference.f1, difference.low, difference.high, difference.p) == (0, 0, 0, 1)


def test_it_agrees_with_the_normal_approximation():
    # Sentence differences are +1 (60), -1 (40) and 0 (900): mean 0.02, standard error 0.00998.
    earlier = [WRONG] * 60 + [RIGHT] * 940
    later = [RIGHT] * 60 + [WRONG] * 40 + [RIGHT] * 900
    difference = difference_of([earlier], [later], samples=4000)
    assert difference.f1 == pytest.approx(2)
    assert (difference.low, difference.high) == pytest.approx((0.04, 3.96), abs=0.2)
    assert difference.p == difference.p_corrected == pytest.approx(0.05, abs=0.015)


def test_three_sentences_prove_nothing():
    difference = difference_of([[WRONG] * 3], [[RIGHT] * 3])
    assert (difference.f1, difference.p) == (100, 0.25)


def test_a_lead_that_one_seed_gives_is_not_significant():
    baseline = [with_right(500, 1000)]
    steady = difference_of(baseline, [with_right(520, 1000)] * 3)
    uneven = difference_of(baseline, [with_right(right, 1000) for right in (480, 480, 600)])
    assert (steady.f1, uneven.f1) == pytest.approx((2, 2))
    assert steady.p < 0.01 and uneven.p > 0.2


def test_pairs_are_corrected_for_their_number_and_the_seed_fixes_the_result():
    systems = {"a": [with_right(10)], "b": [with_right(15)], "c": [with_right(5)]}
    pairs = [("a", "b"), ("a", "c"), ("b", "c")]
    differences = paired_bootstrap(systems, pairs, samples=300, seed=1)
    assert [each.f1 for each in differences] == pytest.approx([25, -25, -50])
    assert differences[2].p_corrected == pytest.approx(3 * differences[2].p)
    assert differences == paired_bootstrap(systems, pairs, samples=300, seed=1)


def test_paired_seeds_cancel_what_both_systems_owe_to_the_seed():
    systems = {
        name: [with_right(right + lead, 1000) for right in (300, 500, 700)]
        for name, lead in {"a": 0, "b": 30}.items()
    }
    (unpaired,) = paired_bootstrap(systems, [("a", "b")], 500)
    (paired,) = paired_bootstrap(systems, [("a", "b")], 500, paired_seeds=True)
    assert paired.f1 == unpaired.f1 == pytest.approx(3)
    assert paired.p < 0.01 and unpaired.p > 0.5
