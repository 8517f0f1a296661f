"""These models were written by format version 1, and must always open. Never rebuild them."""

from pathlib import Path

import pytest

import sensetag

BEST_SCORES = {
    "linear": [21.7, 17.96, 20.26, 14.65, 11.0, 15.15, 21.74],
    "chunker": [0.0, 1.59, 1.59, 0.0, 2.39, 1.6, 0.0],
    "network": [8.93, 9.18, 13.55, 14.96, 10.97, 14.07, 11.73],
}


@pytest.mark.parametrize("name", BEST_SCORES)
def test_a_model_of_format_1_scores_as_it_did(name):
    model = sensetag.load(Path(__file__).parents[1] / "fixtures/format-1" / name)
    (sentence,) = model.tag("The hens slept in New York.")
    assert [span.text for span in sentence.spans] == ["hens", "slept", "New York"]
    assert model.scores([sentence]).max(axis=1) == pytest.approx(BEST_SCORES[name], abs=0.01)
