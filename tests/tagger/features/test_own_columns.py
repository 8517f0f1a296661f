import json
import random

import pytest

from sensetag.corpora.sentence import Sentence
from sensetag.tagger.training import train

COLUMNS = ("--columns", "form,cluster,label")


@pytest.fixture
def corpus(tmp_path):
    """Only the middle column tells the classes apart."""
    rows = ["it\t01\tB-x\n\n", "it\t10\tB-y\n\n"]
    (tmp_path / "own.tsv").write_text("".join(random.Random(0).choices(rows, k=20)))
    return tmp_path / "own.tsv"


@pytest.mark.parametrize("system", ["linear", "closed-chunker"])
def test_a_named_column_is_learnt_and_then_needed(system, run, corpus, tmp_path):
    model = tmp_path / "model"
    assert (
        "reads form, cluster" in run("train", corpus, "-o", model, "--system", system, *COLUMNS).err
    )
    tagged = run("tag", "-", "-m", model, "--columns", "cluster,form", stdin="10\tit\n\n01\tit\n")
    assert tagged.out.split()[2::3] == ["B-y", "B-x"]
    assert "no 'cluster' values" in run("tag", "-", "-m", model, stdin="So it goes.").err
    strongest = json.loads(run("info", model, "--class", "x", "--json").out)
    assert ("cluster", ["01"]) in [(each["feature"], each["values"]) for each in strongest]


def test_a_column_that_only_the_header_names_waits_for_use(run, corpus):
    corpus.write_text("word\tCluster\tlabel\n" + corpus.read_text())
    arguments = ("compare", corpus, "--folds", 2, "--system", "closed-chunker", "--json")
    plain, used = run(*arguments), run(*arguments, "--use", "form,Cluster")
    assert plain.err.count("give `--use form,cluster`") == 1
    assert json.loads(plain.out)["systems"][0]["mean_f1"] < 80
    assert json.loads(used.out)["systems"][0]["mean_f1"] == 100


def test_in_python_its_values_may_be_numbers():
    corpus = [Sentence(["it"], labels=[f"B-{n}"], extra={"Band": [n]}) for n in (0, 1)]
    assert train(corpus, use=["form", "Band"]).label(corpus) == [["B-0"], ["B-1"]]


@pytest.mark.parametrize(
    ("rows", "advice"),
    [
        ("Bank B-ORG O|of I-ORG O|Peru I-ORG B-LOC|fell O O", "form,label,_` for the outermost"),
        ("Bank O B-ORG|of O I-ORG|Peru B-LOC I-ORG|fell O O", "form,_,label` for the outermost"),
        ("old B-NP O|Peru I-NP B-LOC|fell B-VP O", "form,_,label`\n"),
    ],
)
def test_of_nested_labels_the_outermost_layer_is_suggested(rows, advice, run, tmp_path):
    text = rows.replace(" ", "\t").replace("|", "\n")
    assert advice in run("train", "-", "-o", tmp_path / "model", stdin=text).err
