import json

import numpy as np
import pytest

from sensetag.wordspace.space import Space

TRAIN = "the DT O\ndog NN B-noun.animal\nslept VBD B-verb.body\n\njury NN B-noun.group\n\n" * 10
TEST = "the DT O\nDog NN B-noun.animal\nslept VBD B-verb.body\n\nherd NN B-noun.group\n\n" * 10
LEXICON = """\
lemma\tpos\tsupersense\tweight
dog\tn\tnoun.animal\t1
jury\tn\tnoun.group\t1
herd\tn\tnoun.group\t1
slept\tv\tverb.body\t1
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"train": TRAIN, "test": TEST, "lexicon.tsv": LEXICON}.items():
        (tmp_path / name).write_text(text)
    Space(["dog", "jury", "herd"], np.array([[1, 0], [0, 1], [0, 1]], np.float32)).save("space")


def test_scores_unseen_words_and_differences(run):
    resources = ("--lexicon", "lexicon.tsv", "--space", "toy=space", "--json")
    systems = ("--system", "closed-chunker", "first-sense", "--system", "open-svm")
    report = json.loads(run("compare", "train", "test", *systems, *resources).out)
    closed, first_sense, control, svm = report["systems"]
    assert (closed["closed"], svm["closed"], svm["name"]) == (True, False, "open-svm + toy")
    assert first_sense["overall"]["f1"] == 100
    # `Dog` was seen in lower case, which leaves the ten of `herd`.
    assert (first_sense["unseen"]["gold"], first_sense["unseen"]["f1"]) == (10, 100)
    difference = report["differences"][0]
    assert (difference["system"], difference["against"]) == ("first-sense", "closed-chunker")
    assert difference["f1"] == pytest.approx(100 - closed["overall"]["f1"])
    assert len(report["differences"]) == 6
    (effect,) = report["space_effects"]
    assert (effect["space"], effect["system"], effect["against"]) == (
        "toy",
        svm["name"],
        "open-svm",
    )
    assert effect["f1"] == pytest.approx(svm["mean_f1"] - control["mean_f1"])


def test_tables_and_page_come_from_one_run(run, tmp_path):
    options = ("--lexicon", "lexicon.tsv", "--html", "page.html")
    result = run("compare", "--system", "closed-chunker", "first-sense", "train", "test", *options)
    text = " ".join(result.out.split())
    assert text.index("Closed") < text.index("closed-chunker") < text.index("Open")
    assert "| first-sense |" + " 100.00 |" * 6 in text
    assert "| noun.group | 10 |" in text and "**100.00**" in text
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.count('class="matrix"') == 2
    assert "Paired bootstrap" in text and "Paired bootstrap" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--system", "linear", "svm"], "there is no system 'svm'"),
        (["--system", "linear", "open-chunker"], "give --lexicon"),
        (["--sizes", "5", "500"], "only 20 to train on"),
        (["--sizes=5", "500"], "only 20 to train on"),
        (["--sizes", "1,500"], "one size or several"),
        (["--sizes", "5", "10,000"], "one size or several"),
        (["--sizes", "few"], "--sizes takes whole numbers"),
        (["--keep", "test"], "is a file"),
        (["--keep", "kept", "--space", "a/b=space", "--space", "a:b=space"], "two systems"),
        (["--lexicon", "lexicon.tsv", "--html", "lexicon.tsv"], "also an input"),
        (["--space", "a=space", "--space", "a=space"], "a name of its own"),
        (["--html", "train"], "also an input"),
    ],
)
def test_a_mistake_is_found_before_any_training(run, options, message):
    result = run("compare", "train", "test", *options)
    assert result.status == 1
    assert message in result.err
    assert "training" not in result.err


def test_a_test_corpus_that_lacks_a_column_is_refused_before_any_training(run):
    result = run("compare", "train", "-", stdin="the\tO\ndog\tB-noun.animal\n")
    assert "no PoS tags" in result.err
    assert "training" not in result.err


def flat(text):
    return " ".join(text.split())


def test_folds_and_seeds_give_means_and_spread(run):
    options = ("train", "--system", "closed-chunker", "--folds", "2", "--seeds")
    text = flat(run("compare", *options, "3").out)
    assert "| closed-chunker | 2 folds | 100.00 | 0.00 |" in text and "| 3 seeds |" in text
    (system,) = json.loads(run("compare", *options, "7,9", "--json").out)["systems"]
    assert [(each["seed"], len(each["folds"])) for each in system["seeds"]] == [(7, 2), (9, 2)]


@pytest.mark.parametrize(
    "arguments",
    [
        "test --system model same wrong",
        "--system model same wrong test",
        "--system=model same wrong test",
        "--system model --system same --seed 1 test --system wrong",
        "--system model same wrong closed-chunker train test",
        "train --system model same wrong closed-chunker test",
    ],
)
def test_models_and_files_of_predictions_are_systems(arguments, run, tmp_path):
    run("train", "test", "-o", "model", "--system", "closed-chunker")
    (tmp_path / "same").write_text(run("tag", "test", "--model", "model").out)
    (tmp_path / "wrong").write_text(TEST.replace("noun.group", "noun.act"))
    result = run("compare", "--json", *arguments.split())
    f1 = {each["name"]: each["mean_f1"] for each in json.loads(result.out)["systems"]}
    assert [f1["model"], f1["same"], f1["wrong"]] == pytest.approx([100, 100, 200 / 3])
    assert "model learnt from a file named test" in result.err


def test_predictions_for_other_words_are_refused_before_any_training(run):
    result = run("compare", "train", "test", "--system", "linear", "train")
    assert "train, line 2: 'dog' does not line up with 'Dog'" in result.err
    assert "training" not in result.err


def test_each_feature_is_left_out_in_turn(run):
    options = ("--system", "open-chunker", "--lexicon", "lexicon.tsv", "--html", "page.html")
    text = flat(run("compare", "train", "test", "--ablate", *options).out)
    assert "| open-chunker | 4 first sense |" in text and "| 7 conjugation |" in text
    assert "word vector" not in text


def test_first_sense_is_left_out_with_a_note_where_the_tags_are_the_users_own(run, tmp_path):
    (tmp_path / "own").write_text(TRAIN.replace("DT", "ART").replace("NN", "NOM"))
    result = run("compare", "own", "own", "--lexicon", "lexicon.tsv")
    assert "first-sense needs a column of Penn, Universal or Tanl PoS tags, so it is" in result.out
    assert "| open-chunker" in result.out and "| first-sense" not in result.out


def test_a_curve_with_a_space_is_in_the_tables_the_verdict_and_the_page(run, tmp_path):
    options = ("--system", "open-svm", "--lexicon", "lexicon.tsv", "--space", "<b>=space")
    result = run("compare", *options, "--html", "page.html", "--sizes", "6", "12", "train", "test")
    text = flat(result.out)
    assert "| System | 6 | 12 | 20 |" in text
    assert all(f"| <b> | open-svm | {size} |" in text for size in (6, 12, 20))
    assert "The space '<b>' changes the F of open-svm by " in result.out.splitlines()[-1]
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert (page.count("<svg"), page.count("<polyline"), page.count("<circle")) == (2, 3, 9)
    assert "&lt;b&gt;&#39; changes" in page and "+ <b>" not in page

    report = json.loads(run("compare", "train", "test", *options, "--sizes=6,12", "--json").out)
    assert [point["sentences"] for point in report["curve"]] == [6, 12, 20]
    assert report["curve"][-1]["space_effects"] == report["space_effects"]


def test_a_kept_model_is_a_system_and_is_not_replaced_while_it_is_one(run):
    options = ("compare", "train", "test", "--json", "--system")
    (trained,) = json.loads(run(*options, "closed-chunker", "--keep", "kept").out)["systems"]
    (folder,) = trained["seeds"][0]["models"]
    (kept,) = json.loads(run(*options, folder).out)["systems"]
    assert kept["overall"] == trained["overall"]
    assert "also an input" in run(*options, "closed-chunker", folder, "--keep", "kept").err


def test_a_space_of_another_language_is_refused_before_any_training(run, tmp_path):
    italian = "di e il la in a che del un per è della i con le si da una non dog"
    Space(italian.split(), np.eye(20, dtype=np.float32)).save("italian")
    english = "the dog was in the house and it is not with them " * 9
    (tmp_path / "english").write_text("".join(f"{word} B-x\n" for word in english.split()))
    result = run("compare", "english", "english", "--system", "linear", "--space", "italian")
    assert result.status == 1
    assert "Italian" in result.err and "training" not in result.err
