import pytest

from sensetag.reports.comparison_report import Verdict

F1 = {"a": 70.0, "b": 72.5, "c": 60.0}


@pytest.mark.parametrize(
    ("against_a", "against_c", "text"),
    [
        (0.0001, 0.0001, "is significant: p < 0.001."),
        (0.05, 0.01, "is not significant: p = 0.050."),
        (0.02, 0.3, "is significant: p = 0.020. The lead over c is not significant."),
    ],
)
def test_the_winner_is_tested_against_every_other_system(against_a, against_c, text):
    verdict = Verdict.of(F1, {("a", "b"): against_a, ("a", "c"): 0.9, ("b", "c"): against_c})
    assert verdict.headline == "b is best, with F 72.50"
    assert verdict.significance == f"Its lead of 2.50 over a {text}"
    assert (list(verdict.ranking), verdict.winners) == (["b", "a", "c"], ["b"])


def test_a_tie_or_a_lone_system_has_no_lead():
    tie = Verdict.of({"a": 50.0, "b": 50.0}, {("a", "b"): 1.0})
    assert (tie.headline, tie.winners) == ("a and b tie, with F 50.00", ["a", "b"])
    assert Verdict.of({"a": 50.0}, {}).headline == "a has F 50.00"
