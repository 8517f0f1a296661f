"""The unit of a test and the trend, on authors who each have a taste of their own for dogs."""

import logging

import numpy as np
import pandas
import pytest

import sensetag
from sensetag import SensetagError

AUTHORS = 14


@pytest.fixture(scope="module")
def model(pet_model):
    return sensetag.load(pet_model)


@pytest.fixture(scope="module")
def posts():
    """Six posts by each author, a year apart. An author's share of barking is 20% to 50%."""
    generator = np.random.default_rng(0)
    shares = generator.uniform(0.2, 0.5, AUTHORS).repeat(6)
    numbers = np.arange(len(shares))
    return pandas.DataFrame(
        {
            "id": numbers,
            "author": [f"author {number // 6}" for number in numbers],
            "book": numbers // 2,
            "weekday": numbers % 6,
            "year": 1900 + numbers,
            "side": np.where(numbers < len(numbers) / 2, "a", "b"),
            "text": [post(generator.binomial(20, share)) for share in shares],
        }
    )


def post(barks):
    return "Dogs bark . " * barks + "dogs sleep . " * (20 - barks)


@pytest.fixture
def barking(model):
    def barking(*texts, **options):
        rows = sensetag.keyness(*texts, model=model, **options)
        return next(row for row in rows if row["supersense"] == "verb.communication")

    return barking


def test_the_coarsest_column_within_the_groups_is_the_unit(barking, posts, caplog):
    with caplog.at_level(logging.INFO, "sensetag"):
        row = barking(posts, by="side")
    assert (row["unit"], row["target_units"], row["target_documents"]) == ("author", 7, 42)
    joined = posts.groupby(["side", "author"]).text.sum().reset_index()
    by_hand = barking(joined, by="side")
    assert by_hand["unit"] == "document"
    for key in ("p", "log_ratio", "log_ratio_low", "log_ratio_high"):
        assert row[key] == by_hand[key]
    assert row["log_ratio_low"] < row["log_ratio"] < row["log_ratio_high"]


@pytest.mark.parametrize(
    ("given", "unit", "units"),
    [("Document", "document", 42), ("BOOK", "book", 21), ("weekday", "weekday", 6)],
)
def test_a_named_unit_overrules(barking, posts, given, unit, units):
    row = barking(posts, by="side", unit=given)
    assert (row["unit"], row["target_units"], row["reference_units"]) == (unit, units, units)


def test_a_column_with_under_five_values_on_a_side_is_passed_over(barking, posts):
    fewer = posts[posts.id >= 18]
    assert barking(fewer, by="side")["unit"] == "book"
    row = barking(fewer, by="side", unit="author")
    assert (row["p"], row["log_ratio_low"], row["target_units"]) == (None, None, 4)


def test_empty_cells_and_one_value_on_both_sides_keep_the_unit(barking, posts):
    authors = posts.author.copy()
    authors[[0, 83]] = "anonymous"
    authors[[1, 2]] = ["", "N/A"]
    authors[3] = "AUTHOR  0"
    row = barking(posts.assign(author=authors), by="side")
    assert (row["unit"], row["target_units"], row["reference_units"]) == ("author", 10, 8)


def test_a_column_whose_commonest_value_is_on_both_sides_is_no_unit(barking, posts):
    votes = np.where(posts.id % 4, 0, posts.id)
    assert barking(posts[["side", "text"]].assign(votes=votes), by="side")["unit"] == "document"


def test_a_column_that_only_one_side_has_is_its_unit(barking, posts):
    target = posts[posts.side == "a"][["author", "text"]]
    reference = posts[posts.side == "b"][["text"]]
    row = barking(target, reference)
    assert (row["unit"], row["target_units"], row["reference_units"]) == ("author", 7, 42)
    assert barking(reference, target)["p"] == row["p"]


def test_a_trend_over_few_authors_is_not_tested_over_their_documents(barking, posts):
    row = barking(posts[posts.side == "a"].drop(columns="book"), trend="year")
    assert (row["unit"], row["units"]) == ("author", 7)


@pytest.mark.parametrize(("inner", "unit"), [("", "folder"), ("{book}", "folder2")])
def test_a_level_of_folders_is_a_unit(barking, posts, tmp_path, inner, unit):
    for row in posts.itertuples():
        # Both sides name their authors' folders alike.
        folder = tmp_path / row.side / str(row.id // 6 % 7) / inner.format(book=row.book)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{row.id}.txt").write_text(row.text)
    expected = barking(posts, by="side")
    by_level = barking(tmp_path, by="folder1")
    assert (by_level["unit"], by_level["p"]) == (unit, expected["p"])
    assert barking(tmp_path / "a", tmp_path / "b")["p"] == expected["p"]


def test_folders_of_one_name_at_a_level_are_one_group(barking, posts, tmp_path):
    for row in posts.itertuples():
        folder = tmp_path / row.side / str(1990 + row.weekday)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{row.id}.txt").write_text(row.text)
    row = barking(tmp_path, by="folder2")
    assert row["target"].isdigit()
    assert row["target_documents"] == AUTHORS
    assert barking(tmp_path, trend="folder2")["documents"] == len(posts)
    row = barking(tmp_path / "a", tmp_path / "b", where="folder1=1990")
    assert (row["target_documents"], row["reference_documents"]) == (7, 7)


def test_the_speakers_of_two_single_documents_are_units(barking, tmp_path):
    words = "1\tDogs" + "\t_" * 8 + "\n2\tbark" + "\t_" * 8 + "\n\n"
    for name, speakers in {"a": "ABCDE", "b": "FGHIJK"}.items():
        turns = [f"# speaker = {speaker}\n{words}" for speaker in speakers * 2]
        (tmp_path / f"{name}.conllu").write_text("".join(turns))
    row = barking(tmp_path / "a.conllu", tmp_path / "b.conllu")
    assert (row["unit"], row["target_units"], row["reference_units"]) == ("speaker", 5, 6)


def test_shuffled_authors_raise_few_false_alarms_and_a_planted_difference_is_found(barking, posts):
    generator = np.random.default_rng(1)
    alarms = {None: 0, "document": 0}
    found = 0
    for shuffle in range(24):
        dealt = posts.assign(side=(generator.permutation(AUTHORS) % 2).repeat(6))
        for unit in alarms:
            alarms[unit] += barking(dealt, by="side", unit=unit)["p"] < 0.05
        if shuffle < 6:
            planted = dealt.assign(
                text=dealt.text + dealt.side.map({0: "Dogs bark . " * 14, 1: ""})
            )
            found += barking(planted, by="side")["significant"]
    assert alarms[None] <= 2 < 7 <= alarms["document"]
    assert found == 6


def test_a_trend_is_tested_over_authors_and_a_planted_one_is_found(barking, posts):
    flat = barking(posts, trend="Year")
    assert (flat["trend"], flat["unit"], flat["units"]) == ("year", "author", AUTHORS)
    assert flat["slope_low"] < 0 < flat["slope_high"]
    assert not flat["significant"]
    rising = posts.assign(text=posts.text + ["Dogs bark . " * (n // 2) for n in posts.id])
    row = barking(rising, trend="year")
    assert (row["direction"], row["significant"]) == ("rise", True)
    assert row["driving_words"].startswith("bark (")
    assert barking(rising.assign(year=-posts.year), trend="year")["slope"] == -row["slope"]


def test_a_slope_is_per_thousand_words_and_year_also_for_dates(barking):
    dates = [f"{2000 + n}-01-01" for n in range(6)]
    table = {"date": [*dates, "n/a", ""], "text": [post(2 * n) for n in range(8)]}
    row = barking(table, trend="date")
    assert (row["slope"], row["documents"], row["significant"]) == (50, 6, True)
    assert row["driving_words"] == "bark (50.0 vs 200.0)"


@pytest.mark.parametrize("years", [[1, 2, 3, 4], [1, 1, 1, 1, 1, 2], [2, 1, 1, 1, 1, 1]])
def test_a_trend_that_rests_on_too_little_is_not_tested(barking, years):
    row = barking({"year": years, "text": [post(year) for year in years]}, trend="year")
    assert (row["p"], row["slope_low"], row["direction"]) == (None, None, "rise")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"by": "side", "unit": "writer"},
            "no column 'writer'. Give `unit` one of 'id'.*'document'",
        ),
        ({"trend": "side"}, "fewer than two different numbers"),
        ({"trend": "author"}, "'author 0', which is no plain number"),
        ({"trend": "year", "by": "side"}, "`trend` does not go with `by`"),
    ],
)
def test_mistakes_are_named(barking, posts, options, message):
    with pytest.raises(SensetagError, match=message):
        barking(posts, **options)
