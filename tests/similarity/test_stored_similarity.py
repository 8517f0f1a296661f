"""Similarity models stored by sensetag 0.1.0 and 0.2.0, with the scores that those gave."""

from pathlib import Path

import pytest

from sensetag.core import storage
from sensetag.similarity import load

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format-1"
NEGATED = ("The dogs bark at the cat.", "The dogs do not bark at the cat!")
LOAN = ("The mayor lends money to the city, and the jury sleeps.", "a loan of cash")
PUPPY, RIVER = ("a young pet dog", "puppy"), ("money in the bank", "river")

pytestmark = pytest.mark.usefixtures("mini_wordnet")


def test_one_with_its_own_tagger_and_space_scores_as_it_did(tmp_path):
    pairs = [PUPPY, RIVER, NEGATED, LOAN, ("a small cat", "the big dog"), ("Dog", "dog.")]
    expected = pytest.approx([4, 0, 3.104, 4, 2.5, 2.698], abs=2e-3)
    model = load(FORMAT_1 / "similarity")
    assert model.predict(pairs) == expected
    model.save(tmp_path / "again")
    assert load(tmp_path / "again").predict(pairs) == expected


def test_one_that_names_an_earlier_en_works_with_todays():
    assert storage.open_stored(FORMAT_1 / "similarity-on-en").settings["tagger"]["builtin"] == "en"
    near, far = load(FORMAT_1 / "similarity-on-en").predict([PUPPY, RIVER])
    assert near > far + 1


def test_its_encoder_gives_the_vectors_that_it_was_trained_on():
    pytest.importorskip("transformers")
    scores = load(FORMAT_1 / "similarity-on-en").predict([NEGATED, LOAN])
    assert scores == pytest.approx([3.447, 0.726], abs=2e-3)


def test_one_of_0_2_keeps_its_own_rules_of_contrast(tmp_path):
    others = ["dog is not big", "dog is far from big", "dog is small", "hound is large"]
    pairs = [("The dog is big.", f"The {other}.") for other in others]
    pairs += [("The dog is quiet.", f"The dog is {word}.") for word in ("loud", "silent")]
    expected = pytest.approx([1.690, 2.913, 1.536, 3.123, 2.353, 2.371], abs=2e-3)
    model = load(FORMAT_1 / "similarity-with-contrasts")
    assert model.predict(pairs) == expected
    model.save(tmp_path / "again")
    assert load(tmp_path / "again").predict(pairs) == expected
