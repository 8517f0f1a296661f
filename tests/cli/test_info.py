import json
import subprocess
import sys
from pathlib import Path

import pytest

import sensetag
from sensetag.core import storage
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.training import train

FIXTURES = Path(__file__).parent.parent / "fixtures" / "format-1"


def test_the_strongest_features_name_the_evidence(run, tmp_path):
    rows = {"Mr": "B-PER", "in": "B-LOC"}
    corpus = [Sentence([cue, f"w{n}"], labels=["O", rows[cue]]) for n in range(20) for cue in rows]
    corpus += [Sentence(["\x1b[2J"], labels=["B-odd"])]
    train(corpus, "closed-chunker").save(tmp_path / "model")
    found = json.loads(run("info", tmp_path / "model", "--class", "per", "--top", 2, "--json").out)
    assert {(each["feature"], *each["values"], each["label"]) for each in found} == {
        ("form-1", "Mr", "B-PER"),
        ("lemma-1", "mr", "B-PER"),
    }
    text = run("info", tmp_path / "model", "--class", "odd").out
    assert "\\x1b[2J" in text and "\x1b" not in text
    assert "choose from LOC, PER" in run("info", tmp_path / "model", "--class", "ORG").err


def test_a_feature_is_described_by_the_values_that_made_it(pet_model):
    model = sensetag.load(pet_model)
    sentence = Sentence(["The", "cats", "sleep"])
    rows = model.scorer.templates.rows(model.features.encode([sentence]))[1]
    described = dict(map(model.scorer.templates.describe, rows[rows > 0].tolist()))
    assert described["lemma-1 lemma"] == ["the", "cats"]
    assert described["capital-1 capital capital+1"] == ["True", "False", "False"]
    assert (described["suffix2"], described["lemma-2"]) == (["ts"], ["(none)"])


def test_a_lexicons_share_is_among_the_features(run):
    assert "| lexicon_share " in run("info", FIXTURES / "linear", "--class", "noun.animal").out


@pytest.mark.parametrize("name", ["network", "encoder", "space"])
def test_only_linear_models_have_features_to_show(name, run):
    assert "--class is for models made with" in run("info", FIXTURES / name, "--class", "O").err


def test_every_kind_of_stored_thing_is_described_without_pytorch():
    folders = [
        m.parent for root in (FIXTURES, storage.BUILTIN) for m in root.glob("*/manifest.json")
    ]
    script = (
        "import sys; from sensetag.cli.resources import info\n"
        "for folder in sys.argv[1:]: info(folder)\n"
        "assert 'torch' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script, *folders], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert sum(line.startswith("kind ") for line in done.stdout.splitlines()) == len(folders) > 8
