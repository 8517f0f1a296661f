from collections import Counter
from pathlib import Path

import pandas
import pytest

import sensetag
from sensetag import SensetagError

REVIEWS = Path(__file__).parents[2] / "examples/reviews.csv"


@pytest.fixture(scope="module")
def model():
    return sensetag.load("en")


@pytest.fixture(scope="module")
def frame():
    return pandas.read_csv(REVIEWS)


def test_the_forms_of_a_word_are_counted_and_found_as_one(model):
    texts = {"text": ["A dog chased two dogs."]}
    rows = sensetag.count(texts, model=model).to_pandas().set_index("supersense")
    assert rows.commonest["noun.animal"] == "dog (2)"
    for word in ("dog", "Dogs"):
        assert len(sensetag.concordance(texts, word=word, model=model)) == 2


@pytest.mark.parametrize("least", [0, 0.8])
def test_counts_are_the_models_spans_and_the_concordances_lines(model, frame, least):
    spans = [span for text in model.tag_many(frame.text) for each in text for span in each.spans]
    expected = Counter(span.supersense for span in spans if span.confidence >= least)
    assert (expected.total() < len(spans)) == bool(least)
    options = {"model": model, "min_confidence": least}
    for segments in (None, 3):
        counts = sensetag.count(frame, by="verdict", segments=segments, **options).to_pandas()
        assert +Counter(counts.groupby("supersense")["count"].sum().to_dict()) == expected
    lines = sensetag.concordance(frame.text, ["noun", "verb", "adj", "adv"], **options)
    assert Counter(line["supersense"] for line in lines) == expected


def test_a_frame_gives_what_the_command_gives_for_its_file(run, model, frame, tmp_path):
    assert (
        run("keyness", REVIEWS, "--by", "verdict", "-m", "en", "-o", tmp_path / "out.csv").status
        == 0
    )
    written = pandas.read_csv(tmp_path / "out.csv", keep_default_na=False)
    by_column = sensetag.keyness(frame, by="verdict", model=model)
    pandas.testing.assert_frame_equal(pandas.DataFrame(by_column), written)
    happy, unhappy = (part for _, part in frame.groupby("verdict"))
    by_side = sensetag.keyness(happy, unhappy, model=model)
    assert [row["p"] for row in by_side] == [row["p"] for row in by_column]


def test_workers_give_the_same_counts_and_page(pet_model, tmp_path, monkeypatch):
    monkeypatch.setattr("sensetag.pipeline.pipeline.MIN_PARALLEL_CHARACTERS", 0)
    monkeypatch.setattr("sensetag.core.files.BLOCK_CHARACTERS", 2000)
    table = {"g": [1, 2] * 100, "text": [f"The cats sleep {n} . Dogs bark." for n in range(200)]}
    options = {"by": "g", "segments": 2, "model": pet_model, "corrections": {"cats": "PET"}}
    one, two = (sensetag.count(table, page=tmp_path / f"{n}", jobs=n, **options) for n in (1, 2))
    assert one == two
    assert (tmp_path / "1").read_text() == (tmp_path / "2").read_text()


def test_corrections_reach_every_step(model):
    texts, options = {"text": ["Two dogs slept."]}, {"model": model, "corrections": {"dog": "PET"}}
    (row,) = sensetag.count(texts, wide=True, min_confidence=1, **options)
    assert (row["PET"], row["noun.animal"]) == (1, 0)
    assert sensetag.concordance(texts, "pet", **options)[0]["lemma"] == "dog"
    rows = sensetag.keyness(texts, {"text": ["It rained."]}, **options)
    assert "PET" in [row["supersense"] for row in rows]


def test_gaps_in_a_frame_keep_their_rows(model):
    frame = pandas.DataFrame({"words": [1990, None], "text": [None, "A dog barked."]})
    counts = sensetag.count(frame, wide=True, model=model).to_pandas()
    assert counts[["words", "metadata_words"]].values.tolist() == [[0, "1990"], [3, ""]]
    none = sensetag.concordance(frame, word="cat", model=model).to_pandas()
    assert none.empty
    assert "left" in none.columns


@pytest.mark.parametrize(
    ("texts", "options", "error", "message"),
    [
        (["A dog barked.", "So."], {}, SensetagError, "Give texts themselves as"),
        ({"text": "A dog barked."}, {}, SensetagError, "lists of one length"),
        (REVIEWS, {"segments": 0}, SensetagError, "`segments` takes a whole number"),
        (REVIEWS, {"min_confidenze": 1}, TypeError, "min_confidenze"),
    ],
)
def test_mistakes_are_named(model, texts, options, error, message):
    with pytest.raises(error, match=message):
        sensetag.count(texts, model=model, **options)
