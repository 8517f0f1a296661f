import csv
import io
import sys

import pytest

TEXT = "The cats sleep in New\r\nYork.   Dogs sleep, and the dogs bark."


@pytest.fixture
def lines(run, pet_model):
    def lines(*arguments, text=TEXT):
        result = run("concordance", "-", "-m", pet_model, *arguments, stdin=text)
        return list(csv.DictReader(io.StringIO(result.out, newline="")))

    return lines


def test_a_line_has_the_span_its_offsets_and_whole_words_from_the_sentences_around(lines):
    (row,) = lines("--class", "Noun.Location", "--width", 15)
    assert TEXT[int(row["start"]) : int(row["end"])] == row["text"] == "New\r\nYork"
    assert (row["left"], row["right"]) == ("cats sleep in ", ". Dogs sleep,")


def test_classes_and_words_narrow_the_search(lines):
    assert [row["text"] for row in lines("--word", "DOGS")] == ["Dogs", "dogs"]
    assert [row["lemma"] for row in lines("--class", "verb")] == ["sleep", "sleep", "bark"]
    assert len(lines("--class", "noun", "--word", "new york", "--word", "bark")) == 1


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("AND the", [("and the", "")]),
        ("york", [("York", "noun.location")]),
        ("cats sleep", [("cats sleep", "")]),
        ("do*", [("Dogs", "noun.animal"), ("dogs", "noun.animal")]),
    ],
)
def test_a_word_is_found_outside_spans_inside_one_and_across_two(lines, word, expected):
    rows = lines("--word", word)
    assert [(row["text"], row["supersense"]) for row in rows] == expected
    assert all(TEXT[int(row["start"]) : int(row["end"])] == row["text"] for row in rows)


def test_where_selects_lines(lines):
    table = "id,text\n1,Dogs bark here\n2,Dogs bark there\n"
    assert [row["id"] for row in lines("--word", "bark", "--where", "id>1", text=table)] == ["2"]


def test_tokens_have_a_line_and_no_offsets(lines):
    (row,) = lines("--word", "cats", text="The\tDT\ncats\tNN\nsleep\tVB\n\nDogs\tNN\nbark\tVB\n")
    cells = [row[key] for key in ("start", "left", "right", "line", "token")]
    assert cells == ["", "The ", " sleep Dogs bark", "1", "1"]


def test_context_stays_in_its_row_and_stays_text(lines):
    rows = lines("--word", "cats", text="id,text\n1,Dogs bark here\n2,=1 The cats sleep\n")
    assert [(row["left"], row["id"]) for row in rows] == [("'=1 The ", "2")]


def test_a_terminal_gets_aligned_lines_that_cannot_steer_it(run, pet_model, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    text = f"\x1b[2J {TEXT}"
    for to in ("--width", 30), ("--to", "csv"):
        out = run("concordance", "-", "-m", pet_model, "--class", "verb", *to, stdin=text).out
        assert "\x1b" not in out
        assert "csv" in to or [line[30:36] for line in out.splitlines()][1:] == ["[sleep", "[bark]"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ((), 1, "with --class, --word or both"),
        (("--class", "animal"), 1, "choose from noun.animal\n"),
        (("--word", "unicorn"), 0, "Nothing matches"),
    ],
)
def test_a_search_that_cannot_find_says_so(run, pet_model, arguments, status, message):
    result = run("concordance", "-", "-m", pet_model, *arguments, stdin=TEXT)
    assert result.status == status
    assert message in result.err
