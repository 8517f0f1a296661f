import csv
import io
import math

import pytest

ANIMALS = ["The cats sleep. Dogs sleep, and the dogs bark.", "Dogs bark. The cats sleep."]
PLACES = ["The cats sleep in New York in New York in New York.", "New York, and the New York."]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def keyness(run, pet_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, texts in {"farm": ANIMALS, "town": PLACES}.items():
        (tmp_path / name).mkdir()
        for number in range(6):
            (tmp_path / name / f"{number}.txt").write_text(texts[number % 2])
    return lambda *arguments, **more: run("keyness", *arguments, "-m", pet_model, **more)


def test_two_folders_are_compared_with_the_strongest_class_first(keyness):
    result = keyness("town", "farm")
    rows = rows_of(result.out)
    strengths = [float(row["log_likelihood"]) for row in rows]
    assert strengths == sorted(strengths, reverse=True)
    first = rows[0]
    assert list(first.values())[:6] == ["noun.location", "town", "farm", "town", "15", "0"]
    assert (first["target_words"], first["reference_words"]) == ("54", "42")
    assert float(first["log_ratio"]) == pytest.approx(math.log2(15 / 54 / (0.5 / 42)), abs=1e-3)
    assert (first["significant"], first["driving_words"]) == ("True", "new york (277.8 vs 0)")
    animals = next(row for row in rows if row["supersense"] == "noun.animal")
    assert animals["driving_words"] == "dogs (0 vs 214.3), cats (55.6 vs 142.9)"
    assert 0 < float(first["log_ratio_low"]) < float(first["log_ratio"])
    assert "Too few" not in result.err
    assert "The unit of the test is the document" in result.err


def test_by_folder_is_the_same_comparison(keyness):
    assert keyness(".", "--by", "folder").out == keyness("farm", "town").out


def test_too_few_documents_get_figures_and_no_test(keyness):
    result = keyness("farm/0.txt", "town")
    assert {(row["p"], row["significant"]) for row in rows_of(result.out)} == {("", "")}
    assert "Too few documents" in result.err
    assert "0.txt has 1" in result.err


def test_a_file_is_left_out_of_the_folder_that_it_is_compared_with(keyness):
    assert rows_of(keyness("farm/0.txt", "farm").out)[0]["reference_documents"] == "5"


def test_each_of_many_groups_is_compared_with_the_rest(keyness):
    table = "".join(f'{x},"{text}"\n' for x, text in zip("abc", [*ANIMALS, PLACES[0]], strict=True))
    result = keyness("-", "--by", "g", stdin="g,text\n" + table * 5 + "a,\n,Dogs bark\n")
    rows = rows_of(result.out)
    assert {(row["target"], row["reference"]) for row in rows} == {(x, "the rest") for x in "abc"}
    assert {(row["target_documents"], row["reference_documents"]) for row in rows} == {("5", "10")}
    least = min(rows, key=lambda row: float(row["p"]))
    assert float(least["p_adjusted"]) == pytest.approx(float(least["p"]) * len(rows), rel=1e-3)
    assert "no words or no group: 2" in result.err


def test_text_marks_what_is_significant(keyness):
    row = keyness("town", "farm", "--to", "text").out.splitlines()[4]
    assert row.startswith("| noun.location")
    assert row.endswith("* |")


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("farm", "give two collections"),
        ("farm town farm", "give two collections"),
        ("farm farm", "are the same"),
        ("farm --by folder", "all the texts are in 'farm'"),
        ("farm town -o out.xlsx", "cannot write .xlsx"),
        ("farm town -o out.jsonl", "cannot write .jsonl"),
        ("farm town -o town/0.txt", "also an input"),
        ("farm town --min-confidence 80", "from 0 to 1"),
    ],
)
def test_mistakes_are_named(keyness, arguments, problem):
    result = keyness(*arguments.split())
    assert (result.status, result.out) == (1, "")
    assert problem in result.err
