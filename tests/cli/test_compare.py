import json

import numpy as np
import pytest

from sensetag.tagger.comparison import plan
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


def names(runs):
    return [run.name for run in runs]


def test_resources_go_only_to_systems_that_use_them():
    runs = plan(["open-svm", "linear", "closed-chunker", "open-chunker"], True, ["a", "b"])
    assert names(runs) == [
        *("linear", "closed-chunker", "open-svm + a", "open-svm + b", "linear + lexicon"),
        *("linear + lexicon + a", "linear + lexicon + b", "open-chunker"),
    ]
    assert [run.lexicon for run in runs] == [False] * 2 + [True] * 6
    assert [run.is_closed for run in runs] == [True] * 2 + [False] * 6


def test_by_default_every_system_that_can_run_does():
    assert names(plan([], False, [])) == ["closed-chunker", "linear"]
    assert names(plan(["linear", "linear"], False, ["a"])) == ["linear", "linear + a"]


def test_scores_unseen_words_and_differences(run):
    resources = ("--lexicon", "lexicon.tsv", "--space", "toy=space", "--json")
    systems = ("--system", "closed-chunker", "first-sense", "--system", "open-svm")
    report = json.loads(run("compare", "train", "test", *systems, *resources).out)
    closed, first_sense, svm = report["systems"]
    assert (closed["closed"], svm["closed"], svm["name"]) == (True, False, "open-svm + toy")
    assert first_sense["overall"]["f1"] == 100
    # `Dog` was seen in lower case, which leaves the ten of `herd`.
    assert (first_sense["unseen"]["gold"], first_sense["unseen"]["f1"]) == (10, 100)
    difference = report["differences"][0]
    assert (difference["system"], difference["against"]) == ("first-sense", "closed-chunker")
    assert difference["f1"] == pytest.approx(100 - closed["overall"]["f1"])
    assert len(report["differences"]) == 3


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
        (["--system", "linear", "svm"], "unknown --system 'svm'"),
        (["--system", "linear", "open-chunker"], "give --lexicon"),
        (["--system", "open-svm", "--lexicon", "lexicon.tsv"], "give --space"),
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
