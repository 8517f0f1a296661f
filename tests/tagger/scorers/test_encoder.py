"""These fine-tune a small encoder on the Hugging Face hub, cut to two layers for speed."""

import logging
import sys

import numpy as np
import pytest

import sensetag
from sensetag.core.files import cache_folder
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.training import train

transformers = pytest.importorskip("transformers")
SMALL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    transformers.AutoModel.from_pretrained(SMALL, num_hidden_layers=2).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(SMALL).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def options(start, corpus, lexicon):
    learning = {"lexicon": lexicon, "use": ["form"], "dev": corpus[:5], "passes": 2}
    return {"encoder": start, "fine_tune": True, **learning}


@pytest.fixture(scope="module")
def model(corpus, options):
    return train(corpus, "encoder", **options)


def test_it_learns_and_reopens_from_its_own_folder(model, corpus, tmp_path):
    model.save(tmp_path / "model")
    assert sensetag.load(tmp_path / "model").label(corpus) == [each.labels for each in corpus]
    suffixes = {path.suffix for path in (tmp_path / "model").rglob("*.*")}
    assert ".safetensors" in suffixes
    assert not {".bin", ".pt", ".pkl", ".py"} & suffixes


def test_a_sentence_longer_than_the_encoder_reads_is_tagged_to_its_end(model):
    forms = ["the", "dog", "saw", "the", "mayor"] * 130 + ["\u200b", "x" * 500, "the", "cheese"]
    (labels,) = model.label([Sentence(forms)])
    assert labels[646] == "B-noun.animal"
    assert labels[-1] == "B-noun.food"


def test_an_interrupted_run_resumes_to_the_same_model(model, corpus, options, caplog, monkeypatch):
    def interrupt(stage, done, total):
        if done > 0.6 * total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(corpus, "encoder", progress=interrupt, **options)
    monkeypatch.setattr(logging.getLogger("sensetag"), "handlers", [caplog.handler])
    with caplog.at_level(logging.INFO, "sensetag"):
        resumed = train(corpus, "encoder", **options)
    assert "resuming from step" in caplog.text
    assert np.allclose(resumed.scores(corpus), model.scores(corpus), atol=1e-2)
    assert not list((cache_folder() / "checkpoints").iterdir())


def test_it_goes_on_to_a_new_class_and_keeps_the_others(model, corpus):
    before = model.scores(corpus)
    dairy = [
        each.with_labels([label.replace("noun.food", "DAIRY") for label in each.labels])
        for each in corpus
    ]
    adapted = train([each for each in dairy if "cheese" in each.forms], init=model)
    assert adapted.label(corpus) == [each.labels for each in dairy]
    assert np.array_equal(model.scores(corpus), before)


def test_without_the_extra_the_error_names_the_install_command(
    run, corpus_file, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "sensetag.tagger.scorers.encoder", raising=False)
    monkeypatch.delitem(sys.modules, "sensetag.tagger.learners.encoder", raising=False)
    monkeypatch.delattr("sensetag.tagger.learners.encoder", raising=False)
    result = run("train", corpus_file, "--system", "encoder", "-o", tmp_path / "model")
    assert result.status == 1
    assert 'pip install ".[encoder]"' in result.err
