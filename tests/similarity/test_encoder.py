import pickle

import numpy as np
import pytest

from sensetag import SensetagError
from sensetag.similarity import load
from sensetag.similarity.measures import choose_measures, take_measures
from sensetag.similarity.ratings import by_level, read_rated
from sensetag.similarity.resources import CachedEncoder, Resources
from sensetag.similarity.training import Examples, build_model

pytest.importorskip("transformers")
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def resources(mini_wordnet, pet_model, axes):
    return Resources(pet_model, axes, ENCODER)


def test_a_trained_model_is_stored_with_its_encoder(resources, rated, tmp_path):
    ((level, (pairs, scores)),) = by_level(read_rated(rated), resources.wordnet).items()
    examples = Examples.measure(pairs, scores, choose_measures("encoder", level), resources)
    build_model({level: examples}, resources).save(tmp_path / "model")
    model = load(tmp_path / "model")
    near, far = model.predict([("a little kitten", "cat"), ("a little kitten", "loan")])
    assert near > far + 1
    assert pickle.loads(pickle.dumps(model)).compare(
        "a little kitten", "cat"
    ).score == pytest.approx(near, abs=1e-3)
    assert model.compare("qwzx blorf", "wugga").score == 0
    model = load(tmp_path / "model")
    model.resources.encoder_fingerprint = -resources.encoder.fingerprint
    with pytest.raises(SensetagError, match="has changed since"):
        model.compare("dog", "cat")


def test_the_end_of_a_long_text_counts_as_much_as_its_start(resources):
    filler, news = "The committee met again on Monday. " * 90, "A volcano erupted in Iceland. "
    pairs = [(text, "volcanic eruption") for text in (news + filler, filler + news, filler)]
    values = take_measures(pairs, ["encoded"], resources)["encoded"]
    for start, end, _ in values.values():
        assert start == pytest.approx(end, abs=1e-5)
    assert values["encoder best sentence"][1] > values["encoder best sentence"][2] + 0.3


def test_no_part_of_an_endless_sentence_is_cut_off(resources):
    start = "and so on " * 60
    volcano, cheese, probe = resources.encoder.encode([f"{start}volcano", f"{start}cheese", "lava"])
    assert volcano @ probe > cheese @ probe


def test_only_what_is_kept_reaches_the_cache_and_no_text_does(tmp_path, monkeypatch):
    monkeypatch.setenv("SENSETAG_CACHE", str(tmp_path))
    encoder = CachedEncoder(ENCODER)
    public = encoder.encode(["a public gloss"], keep=True)
    private = encoder.encode(["a private text"])
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert public.astype("<f2").tobytes()[:64] in stored
    assert private.astype("<f2").tobytes()[:64] not in stored
    assert b"a public gloss" not in stored
    assert np.array_equal(CachedEncoder(ENCODER).encode(["a public gloss"]), public)
