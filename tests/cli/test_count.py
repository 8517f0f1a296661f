import csv
import io

import pytest

from sensetag.core import files


def rows_of(text, separator=","):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff")), delimiter=separator))


def counts_of(text):
    return {(row["document"], row["supersense"]): row for row in rows_of(text)}


@pytest.fixture
def books(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "books"
    (folder / "later").mkdir(parents=True)
    (folder / "a.txt").write_text("The cats sleep. Dogs sleep, and the dogs bark.")
    (folder / "later" / "empty.txt").write_text("")
    return folder


def test_each_document_has_a_row_for_every_class(run, books, pet_model):
    rows = counts_of(run("count", "books", "--model", pet_model).out)
    assert len(rows) == 2 * 4
    assert list(rows["books/a.txt", "noun.animal"].values())[1:] == [
        *("9", "noun.animal", "3", "333.33", "dogs (2), cats (1)")
    ]
    assert rows["books/a.txt", "noun.location"]["count"] == "0"
    assert rows["books/later/empty.txt", "noun.animal"]["words"] == "0"


def test_a_wide_table_has_a_row_for_each_document(run, books, pet_model, tmp_path):
    assert run("count", "books", "-m", pet_model, "--wide", "-o", "counts.tsv").status == 0
    first, _ = rows_of((tmp_path / "counts.tsv").read_text(), "\t")
    assert (first["verb.body"], first["verb.body_per_thousand"]) == ("2", "222.22")


def test_a_bad_file_is_named_and_the_rest_are_counted(run, books, pet_model):
    (books / "0.txt").write_bytes(b"caf\xe9 for the dogs")
    result = run("count", "books", "-m", pet_model)
    assert (result.status, len(rows_of(result.out))) == (1, 2 * 4)
    assert "0.txt, line 1" in result.err


def test_documents_of_a_column_file_are_counted_apart_and_formulas_stay_text(run, pet_model):
    text = "-DOCSTART-\tone\n\n=SUM(A1)\tNN\nsleep\tVB\n\n-DOCSTART-\ttwo\n\ndogs\tNN\nsleep\tVB\n"
    rows = counts_of(run("count", "-", "-m", pet_model, stdin=text).out)
    assert rows["stdin#one", "noun.animal"]["commonest"] == "'=sum(a1) (1)"
    assert rows["stdin#two", "noun.animal"]["commonest"] == "dogs (1)"


def test_a_document_is_counted_the_same_in_any_blocks(run, pet_model, monkeypatch):
    text = "The cats sleep. Dogs bark.\n\n" * 40
    whole = run("count", "-", "-m", pet_model, stdin=text).out
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 100)
    assert run("count", "-", "-m", pet_model, stdin=text).out == whole


def test_each_row_of_a_table_is_counted_with_its_other_cells(run, pet_model):
    text = 'id,text,count\n7,"Dogs bark, and the cats sleep",a\n8,,b\n'
    rows = rows_of(run("count", "-", "-m", pet_model, "--wide", stdin=text).out)
    cells = [(row["document"], row["words"], row["noun.animal"], row["id"]) for row in rows]
    assert cells == [("stdin#row 1", "6", "2", "7"), ("stdin#row 2", "0", "0", "8")]
    assert rows[0]["count"] == "a"


def test_groups_keep_their_columns_name_and_come_in_order(run, pet_model):
    text = "Stars,text\n10,Dogs bark here\n9,The cats sleep\nn/a,dogs sleep\n,Dogs bark\n"
    text += "N/A,The cats sleep\n10,\n"
    rows = rows_of(run("count", "-", "-m", pet_model, "--by", "stars", "--wide", stdin=text).out)
    cells = [(row["Stars"], row["documents"], row["words"]) for row in rows]
    assert cells == [("9", "1", "3"), ("10", "2", "3"), ("n/a", "2", "5"), ("(none)", "1", "2")]


def test_groups_may_be_folders(run, books, pet_model):
    rows = rows_of(run("count", books, "-m", pet_model, "--by", "folder", "--wide").out)
    assert [(row["folder"], row["noun.animal"]) for row in rows] == [("books", "3"), ("later", "0")]


def test_groups_may_be_the_speakers_of_a_corpus(run, pet_model):
    words = "1\tDogs" + "\t_" * 8 + "\n2\tbark" + "\t_" * 8 + "\n\n"
    text = "".join(f"# speaker = {name}\n{words}" for name in "ABA")
    rows = rows_of(run("count", "-", "-m", pet_model, "--by", "speaker", "--wide", stdin=text).out)
    assert [list(row.values())[:3] for row in rows] == [["A", "1", "4"], ["B", "1", "2"]]


def test_groups_may_be_the_speakers_of_a_transcript(run, pet_model, tmp_path):
    turns = [("Ann", "Dogs bark."), ("Bo", "The cats sleep."), ("Ann", "Dogs bark.")]
    cues = [
        f"00:0{number}.000 --> 00:0{number + 1}.000\n<v {speaker}>{text}\n\n"
        for number, (speaker, text) in enumerate(turns)
    ]
    (tmp_path / "talk.vtt").write_text("WEBVTT\n\n" + "".join(cues))
    arguments = "count", tmp_path / "talk.vtt", "-m", pet_model, "--wide"
    rows = rows_of(run(*arguments, "--by", "speaker").out)
    assert [list(row.values())[:3] for row in rows] == [["Ann", "1", "4"], ["Bo", "1", "3"]]
    (row,) = rows_of(run(*arguments, "--where", "speaker=bo").out)
    assert row["words"] == "3"
    assert run(*arguments, "--show", "speaker", "-o", tmp_path / "talk.html").status == 0
    assert "speaker: Bo" in (tmp_path / "talk.html").read_text()


def test_several_columns_are_crossed_in_a_table_with_no_header(run, pet_model):
    text = "a,1,Dogs bark here\na,2,The cats sleep\na,1,Dogs bark here\n"
    arguments = "--no-header", "--by", "column1", "--by", "column2", "--wide"
    rows = rows_of(run("count", "-", "-m", pet_model, *arguments, stdin=text).out)
    assert [list(row.values())[:3] for row in rows] == [["a", "1", "2"], ["a", "2", "1"]]


def test_a_column_that_is_missing_is_an_error(run, pet_model):
    result = run("count", "-", "-m", pet_model, "--by", "year", stdin="id,text\n1,Dogs bark now\n")
    assert (result.status, result.out) == (1, "")
    assert "no column 'year'. Give --by one of 'id', 'folder'" in result.err


@pytest.mark.parametrize("block", [50, 1 << 19])
def test_segments_are_equal_in_words(run, pet_model, monkeypatch, block):
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", block)
    text = "The cats sleep.\n\n" * 10 + "Dogs bark.\n\n" * 16
    rows = rows_of(run("count", "-", "-m", pet_model, "--segments", 4, "--wide", stdin=text).out)
    keys = "segment", "line", "words", "verb.body", "verb.communication"
    assert [[int(row[key]) for key in keys] for row in rows] == [
        *([1, 1, 16, 5, 0], [2, 11, 15, 5, 0], [3, 21, 16, 0, 8], [4, 37, 15, 0, 8])
    ]


def test_a_document_may_have_fewer_words_than_segments(run, books, pet_model):
    rows = rows_of(run("count", "books", "-m", pet_model, "--segments", 12, "--wide").out)
    assert len(rows) == 24
    assert [sum(int(row[key]) for row in rows) for key in ("words", "noun.animal")] == [9, 3]


@pytest.mark.parametrize("name", ["counts.csv", "counts.html"])
def test_an_output_among_the_texts_is_never_counted(run, books, pet_model, name):
    before = run("count", "books", "-m", pet_model).out
    for _ in range(2):
        assert run("count", "books", "-m", pet_model, "-o", books / name).status == 0
    assert run("count", "books", "-m", pet_model).out == before


@pytest.mark.parametrize(
    "command",
    ["count --by file --wide", "count --segments 2", "concordance --class noun", "keyness -"],
)
def test_a_table_of_results_is_refused_as_input(run, books, pet_model, command):
    run(*command.split(), "books", "-m", pet_model, "-o", "found.csv", stdin="Dogs bark.")
    assert "own results" in run("count", "found.csv", "-m", pet_model).err


def test_corrections_among_the_texts_are_no_text(run, books, pet_model):
    (books / "own.txt").write_text("dogs O")
    result = run("count", "books", "-m", pet_model, "--wide", "--corrections", books / "own.txt")
    assert [row["noun.animal"] for row in rows_of(result.out)] == ["1", "0"]
