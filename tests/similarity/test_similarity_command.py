import csv
import io
import json
import shutil
import sys

import pandas as pd
import pytest

from sensetag import similarity
from sensetag.core import storage
from sensetag.wordspace.indexing import build_index
from sensetag.wordspace.random_indexing import build_random_space

pytestmark = pytest.mark.usefixtures("mini_wordnet")


def test_pair_prints_a_score_and_can_show_each_measure(run):
    plain = run("similarity", "pair", "a dog barked at the postman", "hound")
    assert 1 < float(plain.out) < 4
    shown = run("similarity", "pair", "hound", "a dog barked at the postman", "--measures")
    score, *lines = shown.out.splitlines()
    measures = dict(line.rsplit(maxsplit=1) for line in lines)
    assert (score, measures["level"], measures["L2"]) == (plain.out.strip(), "phrase2word", "5.000")


def test_a_text_with_no_word_in_wordnet_is_scored(run):
    result = run("similarity", "pair", "Zorp Blick Frang", "A dog barked at the postman.")
    assert result.status == 0
    assert 0 <= float(result.out) < 1.5


def test_predict_prints_one_score_a_line(run):
    result = run("similarity", "predict", "-", stdin='text1,text2\nDog,dog\n"well, well",\n,\na,A')
    assert result.out == "4.000\n0.000\nnan\n4.000\n"
    assert "line 1 is read as a header" in result.err
    assert "line 3 is a pair with an empty text" in result.err


def test_an_unknown_sense_names_its_line_and_keeps_the_old_output(run, tmp_path):
    pairs, output = tmp_path / "word2sense.tsv", tmp_path / "scores.txt"
    pairs.write_text("cat#n\tdog#n#1\ncat#n\tdog%1:99:00::\n")
    output.write_text("earlier")
    result = run("similarity", "predict", pairs, "-o", output)
    assert result.status == 1
    assert "line 2: WordNet 3.0 has no sense dog%1:99:00::" in result.err
    assert output.read_text() == "earlier"


@pytest.mark.parametrize("regressor", ["gp-puk", "svr-puk"])
def test_a_paper_run_with_its_table_3(run, rated, axes, regressor):
    options = ["--measures", "paper", "--regressor", regressor, "--space", axes]
    result = run("similarity", "train", *rated, *options, "--each-measure", "--json")
    figures = json.loads(result.out)["phrase2word"]
    assert list(figures)[:3] == ["all", "DSM", "WSD"]
    assert len(figures) == 14
    assert figures["all"]["pairs"] == 14


def test_a_model_carries_its_category_space(run, rated, wiki, tmp_path):
    (tmp_path / "wiki.jsonl").write_text(wiki.json_lines(30))
    index = build_index([tmp_path / "wiki.jsonl"], tmp_path / "index")
    build_random_space(index, "categories", dimensions=50).save(tmp_path / "space")
    model = tmp_path / "model"
    trained = run("similarity", "train", *rated, "--space", tmp_path / "space", "-o", model)
    assert "10-fold cross-validation" in trained.out
    shutil.rmtree(tmp_path / "space")
    assert storage.open_stored(model).kind == "similarity model"
    found = json.loads(run("similarity", "pair", "violin", "flute", "-m", model, "--json").out)
    assert found["measures"]["DSM"] == pytest.approx(1, abs=1e-4)
    refused = run("similarity", "pair", "cat", "dog#n#1", "-m", model)
    assert "no level word2sense, only phrase2word" in refused.err


@pytest.mark.parametrize(
    ("scores", "message"),
    [("1\n2\n", "must match line by line"), ("2\n" * 14, "every score is 2")],
)
def test_train_refuses_scores_that_do_not_fit(run, rated, tmp_path, scores, message):
    (tmp_path / "gold").write_text(scores)
    assert message in run("similarity", "train", rated[0], tmp_path / "gold").err


@pytest.mark.parametrize(("low", "high"), [(0, 1), (1, 7), (-100, 100)])
def test_train_reads_a_column_of_scores_on_any_scale(run, rated, axes, tmp_path, low, high):
    pairs, scores = (path.read_text().splitlines() for path in rated)
    rows = (
        f"{x}\t{low + (high - low) * float(y) / 4}\n" for x, y in zip(pairs, scores, strict=True)
    )
    (tmp_path / "rated.tsv").write_text("".join(["phrase\tword\trating\n", *rows]))
    options = ["--measures", "DSM,3-gram", "--space", axes, "--json"]
    result = run("similarity", "train", tmp_path / "rated.tsv", *options)
    expected = json.loads(run("similarity", "train", *rated, *options).out)["phrase2word"]["all"]
    assert json.loads(result.out)["phrase2word"]["all"] == pytest.approx(expected)
    assert f"scores from {low} to {high} are read as 0 to 4" in result.err
    assert "no column of scores" in run("similarity", "train", rated[0]).err


def test_rank_lists_sentences_lines_or_rows(run, tmp_path):
    def rank(name, text, *options):
        (tmp_path / name).write_text(text)
        result = run("similarity", "rank", "The dog barked.", tmp_path / name, "-n", 2, *options)
        return list(csv.DictReader(io.StringIO(result.out), delimiter="\t"))

    text = "The bank lends money to the city.\nMice eat cheese. The dog barked!\n"
    best, _ = rank("a.txt", text)
    assert (best["score"], best["text"], best["line"]) == ("4.00", "The dog barked!", "2")
    assert rank("a.txt", text, "--lines")[0]["text"] == "Mice eat cheese. The dog barked!"
    best, _ = rank("a.csv", "id,text\n7,The bank lends money.\n8,\n9,=A hound barked. It ran.\n")
    assert (best["id"], best["text"]) == ("9", "'=A hound barked. It ran.")


def test_score_by_level_and_genre(run, tmp_path):
    gold, predicted, pairs = (tmp_path / name for name in ("phrase2word.gs", "ours", "pairs"))
    gold.write_text("1\n2\n3\n4\n")
    predicted.write_text("1\n2\n4\n3\n")
    pairs.write_text("up\tdown\tSlang-1\n" * 2 + "up\tdown\tSearch-1\n" * 2)
    result = run("similarity", "score", gold, predicted, "--pairs", pairs)
    rows = [line.replace("|", " ").split() for line in result.out.splitlines()[2:]]
    assert rows == [
        ["phrase2word", "all", "4", "0.800", "0.800"],
        ["phrase2word", "Search", "2", "-1.000", "-1.000"],
        ["phrase2word", "Slang", "2", "1.000", "1.000"],
    ]
    both = run("similarity", "score", gold, predicted, gold, gold)
    assert "Sum of Pearson over the levels: 1.800" in both.out
    assert "left over" in run("similarity", "score", gold).err


def test_rank_names_a_row_over_the_limit(run, tmp_path):
    (tmp_path / "a.csv").write_text(f"id,text\n7,The bank lends money.\n8,{'Dogs bark. ' * 9100}\n")
    result = run("similarity", "rank", "money", tmp_path / "a.csv")
    assert result.status == 1
    assert "a.csv, line 3: row 2 has over 100,000 characters" in result.err


@pytest.mark.parametrize(("flag", "count"), [("--header", 2), ("--no-header", 3)])
@pytest.mark.parametrize("command", [["wsd", "-m", "en"], ["similarity", "rank", "dog"]])
def test_the_first_row_is_a_header_or_not_as_asked(run, tmp_path, command, flag, count):
    (tmp_path / "a.csv").write_text("cheese,x\ndog,y\nmouse,z\n")
    result = run(*command, tmp_path / "a.csv", flag, "--text-column", "1")
    assert len(result.out.splitlines()) == 1 + count


@pytest.mark.parametrize("command", [["wsd", "-m", "en"], ["similarity", "rank", "dog"]])
def test_cells_reach_a_terminal_as_text(run, tmp_path, monkeypatch, command):
    (tmp_path / "a.csv").write_text("id,text\n\x1b]0;T\x07,The dog \x1b[2J barked at the cat.\n")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = run(*command, tmp_path / "a.csv", "--text-column", "text").out
    assert "\\u001b]0;T\\u0007" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    "command", [["wsd", "-m", "en"], ["similarity", "rank", "dog"], ["similarity", "predict"]]
)
@pytest.mark.parametrize("ending", [".xlsx", ".conllu", ".html"])
def test_an_output_is_not_named_as_a_format_that_it_is_not_in(run, tmp_path, command, ending):
    (tmp_path / "a.tsv").write_text("The dog barked.\tThe cat ran.\n")
    result = run(*command, tmp_path / "a.tsv", "-o", tmp_path / f"out{ending}")
    assert f"cannot write {ending}" in result.err
    assert not (tmp_path / f"out{ending}").exists()


def test_a_synset_name_is_not_taken_for_words_in_silence(run):
    assert "write that sense as dog#n#1" in run("similarity", "pair", "cat", "dog.n.01").err
    result = run("similarity", "rank", "dog.n.01", "-", stdin="The cat ran. Mice eat cheese.")
    assert result.err.count("dog#n#1") == 1


def test_python_refuses_what_would_give_its_keys_for_texts():
    model = similarity.load()
    with pytest.raises(TypeError, match="pairs of texts"):
        model.predict([{"first": "dog", "second": "cat"}])
    for texts in ({"id": "dog"}, pd.DataFrame({"text": ["dog"]})):
        with pytest.raises(TypeError, match="one column"):
            model.rank("dog", texts)
    assert model.rank("dog", pd.Series(["cheese", "dog"]), top=1) == [(1, 4)]
