"""The large models: their scores, their senses, and what their results must not depend on."""

import os
import pickle
import shutil
import subprocess
import sys
import weakref
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sensetag
from sensetag import Sentence
from sensetag.tagger import contexts
from sensetag.tagger.systems.transformer.inputs import (
    NO_TOKEN,
    WINDOW_PIECES,
    Vocabulary,
    cut_windows,
)

STORY = [
    "The crane flew over New York .",
    "Smith took off his hat .",
    "He sat on the bank and watched the river .",
    "A mouse ran under the table , and the cat chased it .",
    "Bread !",
]


@pytest.fixture(scope="module")
def english():
    return sensetag.load("en-large")


def document(texts, name="one"):
    return [Sentence(text.split(), document=name) for text in texts]


def answers(sentences):
    return [(each.labels, each.confidences, each.senses) for each in sentences]


def in_float32(model):
    return replace(model, scorer=replace(model.scorer, in_integers=False), temperature=1)


# From an independent implementation of the network in NumPy: each token's best score, that of O,
# and the log-probabilities of the second word's senses.
PINNED = {
    "en-large": (
        STORY[:2],
        [14.121, 13.523, 13.628, 7.827, 11.354, 11.321, 14.505, 13.185, 10.2, 8.307, 11.571],
        [14.121, -3.005, 0.323, 7.827, 1.249, 3.467, 14.505, 1.921, 0.315, 3.153, 11.571],
        [-12.828, -12.434, -13.508, -6.914, -5.64, -9.76, -0.005],
    ),
    "it-large": (
        ["Il sindaco ha lodato la città ."],
        [12.868, 11.738, 12.045, 12.824, 11.155, 12.546, 15.167],
        [12.868, -0.724, 12.045, 0.929, 11.155, 0.087, 15.167],
        [-8.406, -6.193, -0.002],
    ),
}


@pytest.mark.parametrize("name", PINNED)
def test_float32_scores_are_those_of_the_definition(name):
    texts, best, outside, senses = PINNED[name]
    model = in_float32(sensetag.load(name))
    output = model.scorer.run(model.features.encode(document(texts), np.zeros(len(texts), int)))
    assert output.scores.max(axis=1)[: len(best)] == pytest.approx(best, abs=2e-3)
    assert output.scores[: len(best), 0] == pytest.approx(outside, abs=2e-3)
    second_word = output.sense_log_probabilities[output.candidates.owners == 1]
    assert second_word == pytest.approx(senses, abs=2e-3)


def test_integers_stay_close_to_float32(english):
    exact = np.vstack(in_float32(english).probabilities(document(STORY)))
    rounded = np.vstack(replace(english, temperature=1).probabilities(document(STORY)))
    assert 0 < np.abs(exact - rounded).max() < 0.1


def test_spans_have_the_sense_of_their_context(english):
    def senses(text):
        return {span.text: span.sense for span in english.tag(text)[0].spans}

    assert senses("A crane waded through the marsh, hunting frogs.")["crane"] == "crane.n.05"
    assert senses("A crane hoisted the girders into place.")["crane"] == "crane.n.04"
    names = senses("Smith left Los Angeles.")
    assert (names["Smith"], names["Los Angeles"]) == (None, "los_angeles.n.01")


def test_a_quick_model_gives_no_senses():
    assert {span.sense for span in sensetag.load("en").tag("Dogs bark.")[0].spans} == {None}


def test_a_function_word_can_still_continue_a_name(english):
    assert "&" in english.scorer.plain_words
    (sentence,) = english.tag("He sold his shares in Hudson & Ellingham.")
    assert sentence.spans[-1].text == "Hudson & Ellingham"


def test_a_row_gets_the_same_scores_alone_and_in_any_batch(english):
    texts = [*STORY, "The dog bit a man .", "The man bit a dog .", ". . .", "dog"] * 3
    rows = [Sentence(text.split()) for text in texts]
    alone = np.vstack([english.scores([row]) for row in rows])
    assert np.array_equal(english.scores(rows), alone)
    one_by_one = [answers(english.tag(text)) for text in texts]
    assert list(map(answers, english.tag_many(texts))) == one_by_one


def test_threads_change_nothing(english):
    sentences = document(STORY * 12)
    models = [replace(english, scorer=replace(english.scorer, threads=n)) for n in (1, 3)]
    assert answers(models[0].tag(sentences)) == answers(models[1].tag(sentences))


@pytest.mark.parametrize("block_size", [1, 7, 1000])
def test_the_size_of_blocks_changes_nothing(english, monkeypatch, block_size):
    monkeypatch.setattr(contexts, "PASSAGE_TOKENS", 150)
    sentences = document(STORY * 8) + document(STORY, "two")
    expected = answers(english.tag(sentences))
    blocks = [[], *(sentences[at : at + block_size] for at in range(0, 45, block_size)), []]
    # With no hash, a model uses no cache.
    assert list(replace(english, hash="").annotate_blocks(iter(blocks))) == blocks
    assert answers(sentences) == expected


def test_a_text_is_tagged_once_and_not_kept(english, monkeypatch, tmp_path):
    monkeypatch.setenv("SENSETAG_CACHE", str(tmp_path))
    (first,) = english.annotate_blocks([document(STORY)])
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert stored
    assert b"crane" not in stored

    monkeypatch.setattr(type(english.scorer), "run", None)
    (second,) = english.annotate_blocks([document(STORY)])
    assert answers(second) == answers(first)
    for model, texts in ((english, STORY[1:]), (replace(english, temperature=2), STORY)):
        with pytest.raises(TypeError):
            list(model.annotate_blocks([document(texts)]))


def test_rows_are_found_in_the_cache_in_any_selection(english, monkeypatch, tmp_path):
    monkeypatch.setenv("SENSETAG_CACHE", str(tmp_path))

    def tagged(texts):
        rows = [Sentence(text.split(), document=f"row {n}") for n, text in enumerate(texts)]
        return answers(*english.annotate_blocks([rows]))

    expected = answers(english.tag(Sentence(text.split()) for text in STORY))
    assert tagged(STORY[1:3]) == expected[1:3]
    assert tagged([*STORY, STORY[0]]) == [*expected, expected[0]]
    monkeypatch.setattr(type(english.scorer), "run", None)
    assert tagged(STORY[::-2]) == expected[::-2]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Dogs bark. Cats purr.", [1, 1]),
        ("Dogs bark.\nCats purr.", [1, 2]),
        ("Dogs bark.\r\n\r\nCats purr.", [1, 2]),
        ("The dogs of our street bark all night and\nall day.\nCats purr.", [1, 1]),
    ],
)
def test_unrelated_lines_share_no_context(english, text, numbers):
    sentences = list(english.tokeniser.sentences(text, "a.txt"))
    assert contexts.context_numbers(sentences).tolist() == numbers


@given(
    st.lists(st.tuples(st.lists(st.integers(1, 8), max_size=50), st.booleans()), max_size=12),
)
def test_windows_hold_every_piece_once_and_mix_no_contexts(sentences):
    sizes = [size for words, _ in sentences for size in words]
    lengths = np.array([len(words) for words, _ in sentences], int)
    numbers = np.cumsum([opens for _, opens in sentences], dtype=int)
    pieces = [[9] * size for size in sizes]
    windows = list(cut_windows(pieces, lengths, numbers, Vocabulary("", 1, 2, 3)))
    tokens = [[token for token in each.tokens if token != NO_TOKEN] for each in windows]
    assert [t for each in tokens for t in each] == np.arange(len(sizes)).repeat(sizes).tolist()
    assert all(before[-1] != after[0] for before, after in pairwise(tokens))
    assert all(len(set(numbers.repeat(lengths)[each])) == 1 for each in tokens)
    for window in windows:
        assert (window.pieces[0], window.pieces[-1]) == (1, 2)
        assert len(window.pieces) <= WINDOW_PIECES


def test_any_word_is_text(english):
    forms = ["[SEP]", "\ud800", "", "x" * 100_000, "dog"]
    assert english.label([Sentence([]), Sentence(forms)])[1][-1].endswith("noun.animal")
    assert english.scorer.vocabulary.separator not in english.scorer.vocabulary.split(forms)[0]
    assert english.label([]) == []
    assert english.tag("") == []


def test_a_saved_or_pickled_copy_stands_alone(english, tmp_path):
    expected = answers(english.tag(document(STORY)))
    replace(english).save(tmp_path / "copy")
    assert (tmp_path / "copy/sense-vectors.npy").exists()
    for copy in (sensetag.load(tmp_path / "copy"), pickle.loads(pickle.dumps(english))):
        assert answers(copy.tag(document(STORY))) == expected


def test_tagging_needs_no_pytorch_and_no_wordnet_and_reports_to_nobody(tmp_path):
    script = """
import os, sys, sensetag
assert sensetag.load().tag("A dog.")[0].spans[0].sense == "dog.n.01"
assert sensetag.load(language="it").tag("Un cane.")[0].spans[0].sense == "dog.n.01"
assert not {"torch", "nltk", "scipy", "onnx"} & sys.modules.keys()
assert "ORT_DISABLE_TELEMETRY" not in os.environ
"""
    unwanted = ("NLTK_DATA", "XDG_CACHE_HOME", "ORT_DISABLE_TELEMETRY")
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    subprocess.run(
        [sys.executable, "-c", script], env=environment | {"HOME": str(tmp_path)}, check=True
    )
    # With its telemetry on, ONNX Runtime stores an identifier in the user's home.
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("language", ["es", "fr", "de"])
def test_a_missing_wordnet_names_the_command_that_fetches_it(mini_wordnet, language):
    with pytest.raises(sensetag.SensetagError, match="`sensetag download wordnet`"):
        sensetag.load(language=language)


def test_adapting_learns_a_new_class_and_keeps_the_rest(english, tmp_path):
    frames = ["We drank {} at lunch .", "She poured the {} .", "The {} was cold .", "I like {} ."]
    corpus = []
    for drink in ("beer", "wine", "cider", "juice", "tea"):
        for frame in frames:
            forms = frame.format(drink).split()
            corpus.append(Sentence(forms, labels=["B-drink" if f == drink else "_" for f in forms]))
    before = english.label(document(STORY))
    sensetag.train(corpus, init=english).save(tmp_path / "adapted")
    adapted = sensetag.load(tmp_path / "adapted")
    (sentence,) = adapted.tag("The waiter brought us some beer.")
    classes = {span.text: span.supersense for span in sentence.spans}
    assert (classes["beer"], classes["waiter"]) == ("drink", "noun.person")
    assert adapted.label(document(STORY[:4])) == before[:4]
    assert english.label(document(STORY)) == before


@pytest.mark.parametrize(
    ("word", "label"), [("aspirin", "B-DRUG"), ("aspirin", "B-noun.food"), ("took", "O")]
)
def test_one_correction_is_enough_and_outlasts_the_next(english, word, label):
    forms = ["She", "took", "an", "aspirin", "."]
    corpus = [Sentence(forms, labels=[label if form == word else "_" for form in forms])]
    adapted = sensetag.train(corpus, init=english)
    again = sensetag.train([Sentence(["Rex", "ran"], labels=["B-PET", "_"])], init=adapted)
    for model in (adapted, again):
        assert model.label(corpus)[0][forms.index(word)] == label
        assert model.label(document(STORY[:1])) == english.label(document(STORY[:1]))


def test_an_adapted_model_still_finds_inflected_words_once_stored(
    mini_wordnet_folder, monkeypatch, tmp_path
):
    data = shutil.copytree(mini_wordnet_folder, tmp_path / "nltk_data")
    wordnets = data / "corpora/omw-1.4/ita"
    italian = (wordnets / "wn-data-ita.tab").read_text("utf-8")
    (wordnets / "wn-data-spa.tab").write_text(italian.replace("\tgatto\n", "\tgato\n"), "utf-8")
    monkeypatch.setattr("nltk.data.path", [str(data)])
    monkeypatch.setenv("NLTK_DATA", str(data))
    corpus = [Sentence(["Los", "gatos", "duermen"], labels=["O", "B-noun.animal", "_"])]
    adapted = sensetag.train(corpus, init="es-large")
    adapted.save(tmp_path / "adapted")
    stored = sensetag.load(tmp_path / "adapted")
    assert np.array_equal(stored.scores(corpus), adapted.scores(corpus))
    assert stored.tag(corpus)[0].spans[0].lemma == "gato"


def test_a_stream_keeps_no_finished_passage(english, monkeypatch):
    class Watched(Sentence):
        """Unlike its parent, it can have weak references."""

    monkeypatch.setattr(contexts, "PASSAGE_TOKENS", 1)
    blocks = ([Watched(["dog"])] for _ in range(20))
    tagged = replace(english, hash="").annotate_blocks(blocks)
    sentences = [weakref.ref(block[0]) for block in islice(tagged, 10)]
    assert [sentence() for sentence in sentences[:8]] == [None] * 8


def test_a_large_model_can_teach(english):
    student = sensetag.distil(english, document(STORY * 30), passes=12)
    assert student.label(document(STORY[:1])) == english.label(document(STORY[:1]))
