import csv
import io

import pytest

import sensetag

TEXT = " ".join(f"The cats sleep {number} . Dogs bark ." for number in range(50))
EXPECTED = "supersense,judged,precision,low,high\nnoun.food,3,0.6667,0.2077,0.9385\n"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def sheet(*marks, separator=","):
    rows = [("text", "supersense", "correct"), *(("soup", "noun.food", mark) for mark in marks)]
    return "".join(separator.join(row) + "\r\n" for row in rows)


def test_a_sample_is_seeded_and_has_as_many_lines_of_each_class(run, pet_model):
    def sample(*more):
        arguments = "-", "-m", pet_model, "--class", "verb", "--sample", 10, *more
        return rows_of(run("concordance", *arguments, stdin=TEXT).out)

    rows = sample()
    assert [row["supersense"] for row in rows] == ["verb.body"] * 10 + ["verb.communication"] * 10
    assert {row["correct"] for row in rows} == {""}
    assert len({row["start"] for row in rows}) == 20
    assert rows == sample() == sample("--class", "noun.animal")[10:]
    assert rows != sample("--seed", 1)


def test_every_line_is_as_likely_to_be_drawn(pet_model):
    options = {"model": sensetag.load(pet_model), "sample": 10}
    starts = [
        row["start"]
        for seed in range(40)
        for row in sensetag.concordance({"text": [TEXT]}, "verb.body", seed=seed, **options)
    ]
    assert len(set(starts)) == 50
    assert 0.42 < sum(start < len(TEXT) / 2 for start in starts) / len(starts) < 0.58


def test_a_sample_is_read_back_from_python(pet_model):
    table = {"correct": ["mine"], "text": [TEXT]}
    rows = sensetag.concordance(table, "verb.body", sample=4, model=pet_model)
    for row, mark in zip(rows, [True, 1.0, "no", None], strict=True):
        row["correct"] = mark
    (found,) = sensetag.audit(rows)
    assert (found["judged"], found["precision"]) == (3, 0.6667)
    assert sensetag.audit(rows.to_pandas()) == [found]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "marks",
    [
        ("TRUE", "TRUE", "FALSE"),
        ("yes", " Y", "No", ""),
        ("x", "X", "0", "", "?"),
        ("1", "1.0", "0"),
        ("VERO", "si\u0300", "FALSO"),
        ("WAHR", "VRAI", "FALSCH"),
    ],
)
def test_marks_are_read_as_spreadsheets_save_them(run, marks, separator):
    assert run("audit", "-", stdin="\ufeff" + sheet(*marks, separator=separator)).out == EXPECTED


def test_a_workbook_is_read(run, tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Supersense", "Correct"])
    for mark in (True, 1, False, None):
        book.active.append(["noun.food", mark])
    book.save(tmp_path / "sheet.xlsx")
    assert run("audit", tmp_path / "sheet.xlsx").out == EXPECTED


def test_joined_sheets_and_lines_with_no_mark_or_class_are_accounted_for(run):
    result = run("audit", "-", stdin=sheet("yes", "") + sheet("yes", "no") + "the,,no\r\n")
    assert result.out == EXPECTED
    assert "no mark: 1" in result.err
    assert "no class: 1" in result.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (sheet("yes", "maybe"), "line 3: 'maybe' is no mark"),
        (sheet("", ""), "no line is judged"),
        (sheet("x", "", "x"), "only ticks and empty cells"),
        (sheet("✓", "x"), "'x' may mean right or wrong"),
        ("text,supersense\nsoup,noun.food\n", "needs the columns 'supersense' and 'correct'"),
    ],
)
def test_a_sheet_that_could_be_misread_is_refused(run, text, message):
    result = run("audit", "-", stdin=text)
    assert (result.status, result.out) == (1, "")
    assert message in result.err


def test_the_sheet_is_never_replaced(run, tmp_path):
    path = tmp_path / "sheet.csv"
    path.write_text(sheet("yes"))
    assert run("audit", path, "-o", path).status == 1
    assert "soup" in path.read_text()
