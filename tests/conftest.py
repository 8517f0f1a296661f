import io
import logging
import runpy
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from sensetag.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@dataclass
class Result:
    status: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SENSETAG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def propagating_log():
    """The command line keeps the log to itself, which would hide it from a later `caplog`."""
    logging.getLogger("sensetag").propagate = True


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs the command line in this process."""

    def run(*arguments, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def mini_wordnet_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nltk_data")
    runpy.run_path(str(Path(__file__).with_name("mini_wordnet.py")))["build"](folder)
    return folder


@pytest.fixture(scope="module")
def mini_wordnet(mini_wordnet_folder):
    """Makes the miniature WordNet, with its Italian words, the only one that NLTK can find."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("nltk.data.path", [str(mini_wordnet_folder)])
        patch.setenv("NLTK_DATA", str(mini_wordnet_folder))
        yield mini_wordnet_folder


@pytest.fixture(scope="session")
def pet_model(tmp_path_factory):
    """The folder of a tiny model that reads word forms and knows these sentences."""
    from sensetag.corpora.sentence import Sentence
    from sensetag.tagger.training import train

    labels = dict.fromkeys(("cats", "dogs", "Dogs", "=SUM(A1)"), "B-noun.animal")
    labels |= {"sleep": "B-verb.body", "bark": "B-verb.communication"}
    labels |= {"New": "B-noun.location", "York": "I-noun.location"}
    texts = ["The cats sleep in New York .", "Dogs sleep , and the dogs bark .", "Dogs bark ."]
    texts += ["The cats sleep .", "=SUM(A1) sleep", "dogs sleep"]
    corpus = [
        Sentence(forms, labels=[labels.get(form, "O") for form in forms])
        for forms in map(str.split, texts * 5)
    ]
    folder = tmp_path_factory.mktemp("models") / "pets"
    train(corpus).save(folder)
    return folder


@pytest.fixture(scope="session")
def wiki():
    """Writes made-up pages, dumps and JSON Lines."""
    return runpy.run_path(str(Path(__file__).with_name("made_up_wiki.py")))["MadeUpWiki"]()
