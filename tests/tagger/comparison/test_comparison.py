from dataclasses import replace
from statistics import mean, stdev

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core.errors import SensetagError
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.comparison import compare
from sensetag.tagger.comparison.experiment import Experiment
from sensetag.tagger.comparison.runs import plan
from sensetag.tagger.model import Model
from sensetag.tagger.scoring import score
from sensetag.tagger.systems import TRAINABLE
from sensetag.tagger.training import train
from sensetag.wordspace.space import Space


def names(runs):
    return [run.name for run in runs]


def test_resources_go_only_to_systems_that_use_them():
    runs = plan(["open-svm", "linear", "closed-chunker", "open-chunker"], True, ["a", "b"])
    assert names(runs) == [
        *("linear", "closed-chunker", "open-svm", "open-svm + a", "open-svm + b"),
        *("linear + lexicon", "linear + lexicon + a", "linear + lexicon + b", "open-chunker"),
    ]
    assert [run.lexicon for run in runs] == [False] * 2 + [True] * 7
    assert [run.is_closed for run in runs] == [True] * 2 + [False] * 7


def test_by_default_every_system_that_can_run_does():
    assert names(plan([], False, [])) == ["closed-chunker", "linear"]
    assert names(plan(["linear", "linear"], False, ["a"])) == ["linear", "linear + a"]
    assert names(plan([], False, [], True)) == ["closed-chunker", "linear", "linear + gazetteer"]


def test_no_fold_is_scored_by_a_model_that_saw_its_documents():
    # Each document has a class of its own, so only a leak could get one right.
    corpus = [
        Sentence(["the", name], labels=["O", f"B-{name}"], document=name) for name in "abc" * 5
    ]
    (result,) = compare(corpus, systems="closed-chunker", folds=3).results
    assert result.f1_by_fold == [0, 0, 0]
    assert result.unseen.gold == result.scores.overall.gold == 15
    mixed = [replace(each, document=None) for each in corpus]
    assert compare(mixed, systems="closed-chunker", folds=3).results[0].f1 == 100


def test_means_and_spread_are_those_of_models_trained_one_by_one(corpus):
    noisy = [
        replace(each, labels=["O"] * len(each)) if at % 7 < 3 else each
        for at, each in enumerate(corpus)
    ]
    halves, gold = (noisy[:30], noisy[30:]), [each.labels for each in noisy]
    by_seed = [
        [train(halves[1 - n], "closed-chunker", seed=seed).label(halves[n]) for n in (0, 1)]
        for seed in (3, 4, 5)
    ]
    pooled = [score(gold, first + second).overall.f1 for first, second in by_seed]
    folds = [mean(score(halves[n], each[n]).overall.f1 for each in by_seed) for n in (0, 1)]
    (result,) = compare(noisy, systems=["closed-chunker"], folds=2, seeds=3, seed=3).results
    assert stdev(pooled) > 0
    assert result.spread["seeds"][:3] == pytest.approx((3, mean(pooled), stdev(pooled)))
    assert result.spread["folds"][:3] == pytest.approx((2, mean(folds), stdev(folds)))


def test_models_and_predictions_are_systems(corpus):
    model = train(corpus, "closed-chunker")
    silent = [["O"] * len(each) for each in corpus]
    found = compare(corpus, systems=[model], predictions={"silent": silent}, samples=99)
    assert [result.f1 for result in found.results] == [100, 0]
    difference = found.differences["model 1 (closed-chunker)", "silent"]
    assert (difference.f1, difference.p) == (-100, 0.01)


def test_errors_that_cluster_in_one_document_are_not_significant():
    corpus = [Sentence(["a"], labels=["B-x"], document=str(at // 30)) for at in range(300)]
    outputs = {"right": [["B-x"]] * 300, "once wrong": [["B-y"]] * 30 + [["B-x"]] * 270}
    by_document = compare(corpus, predictions=outputs, samples=300)
    assert by_document.documents_drawn == 10
    assert by_document.differences["right", "once wrong"].p > 0.3
    unnamed = [replace(each, document=None) for each in corpus]
    assert (
        compare(unnamed, predictions=outputs, samples=300).differences["right", "once wrong"].p
        < 0.01
    )


def test_alternatives_and_chosen_classes_count_in_the_test_as_in_the_scores():
    corpus = [Sentence(["a", "b"], labels=["B-x|y", "B-z"])] * 5
    outputs = {"x": [["B-x", "B-z"]] * 5, "y": [["B-y", "O"]] * 5}
    found = compare(corpus, predictions=outputs, classes="x,y", samples=10)
    assert [result.f1 for result in found.results] == [100, 100]
    assert found.differences["x", "y"].f1 == 0


def test_each_feature_that_the_columns_allow_is_left_out(corpus, lexicon, space):
    resources = {"lexicon": lexicon, "spaces": {"s": space}, "use": ["form"]}
    found = compare(corpus, corpus, "open-svm", ablate=True, samples=10, **resources)
    assert [result.run.without for result in found.ablations] == [1, 2, 4, 6, 7, 8]
    assert [earlier for earlier, _ in found.differences] == ["open-svm"] + ["open-svm + s"] * 6


@given(st.lists(st.sampled_from(list(TRAINABLE))), st.booleans())
def test_every_run_with_a_space_comes_after_its_control(systems, gazetteers):
    runs = plan(systems, True, ["a", "b"], gazetteers)
    assert len(set(names(runs))) == len(runs)
    for position, run in enumerate(runs):
        assert not run.space or replace(run, space=None) in runs[:position]


@pytest.fixture(scope="module")
def unseen_words():
    """Each word occurs once, so only a space that knows its class can tell it."""
    words = [f"{first}{second}x" for first in "abcdefghijkl" for second in "abcdefghij"]
    classes = np.random.default_rng(0).integers(2, size=len(words))
    sentences = [
        Sentence(["a", word], labels=["O", f"B-class{number}"])
        for word, number in zip(words, classes, strict=True)
    ]
    noise = np.random.default_rng(1).normal(size=(len(words), 2))
    spaces = {
        "useful": Space(words, np.eye(2, dtype=np.float32)[classes]),
        "noise": Space(words, noise.astype(np.float32)),
    }
    return sentences[:60], sentences[60:], spaces


def test_only_a_space_that_knows_something_is_credited_with_a_gain(unseen_words, lexicon):
    training, test, spaces = unseen_words
    training = [*training, Sentence(["dog"], labels=["O"])]
    found = compare(training, test, "open-svm", lexicon=lexicon, spaces=spaces, samples=500)
    useful, noise = found.space_effects
    assert useful.control is noise.control is found.results[0]
    assert (useful.control.run.name, useful.result.run.name) == ("open-svm", "open-svm + useful")
    assert useful.difference.f1 == pytest.approx(useful.result.f1 - useful.control.f1)
    assert useful.difference.f1 > 25 and useful.difference.p_corrected < 0.05
    assert noise.difference.p_corrected > 0.05


def test_a_curve_trains_every_system_on_the_same_nested_samples(unseen_words):
    training, _, spaces = unseen_words
    options = {"spaces": {"useful": spaces["useful"]}, "seeds": 2, "samples": 200}
    # Scored on the corpus itself, the unseen spans tell which sentences a sample left out.
    found = compare(training, training, "linear", sizes=[30, 10, 60], **options)
    assert [(point.sentences, point.tokens) for point in found.curve] == [
        (10, 20),
        (30, 60),
        (60, 120),
    ]
    for point in found.curve:
        assert {result.unseen.gold for result in point.results} == {60 - point.sentences}
        (effect,) = point.space_effects
        assert effect.difference.f1 == pytest.approx(point.results[1].f1 - point.results[0].f1)
    assert found.curve[-1].results == found.results
    assert found.curve[0].space_effects[0].difference.f1 > 0

    whole = Experiment.create(training, training, None, None, False)
    small, large, other = (
        {sentence.forms[1] for sentence in whole.sampled(size, seed).training_sets[0]}
        for size, seed in [(10, 0), (30, 0), (10, 1)]
    )
    assert small < large and small != other


def test_kept_models_give_the_scored_labels(corpus, tmp_path):
    found = compare(corpus[:5], corpus, "closed-chunker", keep=tmp_path, sizes=3, seeds=[4, 5])
    trials = [trial for point in found.curve for trial in point.results[0].trials]
    assert [trial.models[0].name.removeprefix("closed-chunker") for trial in trials] == [
        *("-size3-seed4", "-size3-seed5", "-seed4", "-seed5")
    ]
    for trial in trials:
        assert Model.load(trial.models[0]).label(corpus) == trial.predicted
    (result,) = compare(corpus, systems="closed-chunker", folds=2, keep=tmp_path).results
    assert result.trials[0].models == [tmp_path / f"closed-chunker-fold{n}" for n in (1, 2)]


def test_a_sample_that_is_too_small_to_train_on_names_the_option():
    corpus = [Sentence(["a"], labels=["O"])] * 50 + [Sentence(["b"], labels=["B-x"])]
    with pytest.raises(SensetagError, match=r"sample of 1 sentence.*raise `sizes`"):
        compare(corpus, corpus, "closed-chunker", sizes=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"test": None}, "give a test corpus too, or `folds`"),
        ({"test": "dev.tsv"}, "`test` takes Sentence objects"),
        ({"folds": 2}, "`folds` divides one corpus"),
        ({"test": None, "folds": 1}, "from 2 up"),
        ({"seeds": 0}, "`seeds` takes a whole number from 1 up"),
        ({"spaces": ["en-window"]}, "`spaces` takes a dictionary"),
        ({"systems": [[["O"]]]}, "Give labels as predictions="),
        ({"predictions": {"short": [["O"]]}}, "'short' do not line up"),
        ({"systems": "linear", "ablate": True}, "one of the paper's systems"),
        ({"sizes": [0]}, "`sizes` takes a whole number from 1 up"),
        ({"sizes": [10, 61]}, "only 60 to train on"),
        ({"predictions": {"p": []}, "keep": "models"}, "`keep` needs a system to train"),
        ({"classes": "nouns"}, "no span has the class 'nouns'"),
    ],
)
def test_wrong_use_gets_a_plain_error(arguments, message, corpus):
    with pytest.raises(SensetagError, match=message):
        compare(**{"training": corpus, "test": corpus, **arguments})


def test_a_test_corpus_that_was_trained_on_gets_a_warning(caplog):
    def corpus(name):
        words = [name, "left", "the", "old", "town"]
        return [Sentence(words, labels=["B-PER", *"OOOO"])] * 5

    compare(corpus("Ann"), corpus("Bob"), "linear")
    assert "too high" not in caplog.text
    compare(corpus("Ann"), corpus("Ann"), "linear")
    assert "the training corpus has 5 of the test sentences" in caplog.text


def test_a_model_of_another_language_than_the_test_corpus_gets_a_warning(caplog):
    text = "Il cane non è con noi sulla montagna , ma la gatta è nella casa del sindaco"
    labels = ["B-noun.animal" if word == "cane" else "O" for word in text.split()]
    compare([Sentence(text.split(), labels=labels)], systems=["en"])
    assert "en: the test corpus is in Italian, and the model tags English" in caplog.text
