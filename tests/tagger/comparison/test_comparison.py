from dataclasses import replace
from statistics import mean, stdev

import pytest

from sensetag.core.errors import SensetagError
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.comparison import compare, plan
from sensetag.tagger.scoring import score
from sensetag.tagger.training import train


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
    assert {earlier for earlier, _ in found.differences} == {"open-svm + s"}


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
        ({"classes": "nouns"}, "no span has the class 'nouns'"),
    ],
)
def test_wrong_use_gets_a_plain_error(arguments, message, corpus):
    with pytest.raises(SensetagError, match=message):
        compare(**{"training": corpus, "test": corpus, **arguments})
