from sensetag.reports.score_report import NO_SPAN, Mistakes


def test_a_wrong_boundary_is_a_missed_span_and_a_false_one():
    mistakes = Mistakes()
    mistakes.add(["New", "York", "now"], ["B-a", "I-a", "_"], ["O", "B-a", "B-b"], line=1)
    assert mistakes.confusions == {("a", NO_SPAN): 1, (NO_SPAN, "a"): 1}
    assert mistakes.examples["a", NO_SPAN][0].overlapping == "“York” a"
