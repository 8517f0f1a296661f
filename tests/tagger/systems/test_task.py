"""What the training loops share."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core.arrays import sentence_slices
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import Features
from sensetag.tagger.features.batch import minibatches, shifted
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.systems import Tagger
from sensetag.tagger.systems.linear import Linear, Templates
from sensetag.tagger.systems.task import Task, rate_factor

sentence_lengths = st.lists(st.integers(0, 9), max_size=12).map(lambda x: np.array(x, np.int64))


def task(**options):
    return Task(system="linear", sentences=[], decoder=Decoder(["a"]), **options)


def test_the_number_of_epochs_is_the_users_or_else_enough_steps():
    bounds = {"fewest": 2, "min_steps": 100, "most": 30}
    assert [task().epoch_count(steps, **bounds) for steps in (1, 10, 1000)] == [30, 10, 2]
    assert task(epochs=50).epoch_count(10, **bounds) == 50


def test_progress_and_the_schedule_run_through_all_the_epochs():
    reports = []
    epochs = task(progress=lambda *report: reports.append(report)).each_epoch(2)
    steps = [step for epoch in epochs for step in epoch.steps("ab")]
    assert steps == [("a", 0.125), ("b", 0.375), ("a", 0.625), ("b", 0.875)]
    assert reports == [("training", done, 1000) for done in (125, 375, 625, 875)]
    assert [rate_factor(done, 0.25) for _, done in steps] == [0.5, 0.625, 0.375, 0.125]


@pytest.mark.parametrize(("dev", "kept"), [([Sentence(["x"], labels=["B-a"])], 2), ([], None)])
def test_the_best_epoch_on_dev_is_kept(dev, kept):
    training = task(dev=dev)
    best = None
    features = Features(Inputs(), {"word": []})
    decoder = task().decoder
    for epoch, label in zip(task().each_epoch(3), ["O", "B-a", "O"], strict=True):
        scorer = Linear.blank(Templates.fit(["word"], features, features.encode([])), 3)
        scorer.bias[decoder.labels.index(label)] = 1
        tagger = Tagger(features, scorer, decoder)
        if training.is_best_on_dev(tagger, epoch):
            best = epoch.number
    assert best == kept


@given(sentence_lengths, st.integers(1, 20))
def test_slices_and_minibatches_hold_every_sentence_once(lengths, size):
    numbers = list(range(len(lengths)))
    parts = sentence_slices(lengths, size)
    assert [number for part in parts for number in numbers[part]] == numbers
    assert all(lengths[part][:-1].sum() < size for part in parts)
    groups = minibatches(lengths, size, np.random.default_rng(0))
    assert sorted(number for group in groups for number in group) == numbers


@given(sentence_lengths, st.lists(st.integers(-3, 3), min_size=1, max_size=3))
def test_neighbours_stop_at_the_end_of_a_sentence(lengths, offsets):
    tokens = np.arange(lengths.sum())
    sentences = np.split(tokens, lengths.cumsum())
    expected = [
        [token + offset if token + offset in own else -1 for own in sentences for token in own]
        for offset in offsets
    ]
    assert shifted(tokens, lengths, offsets).tolist() == expected


def test_a_selection_keeps_its_sentences_words_and_contexts():
    sentences = [Sentence(text.split()) for text in ("a b", "c", "b d b")]
    features = Features.fit(sentences, ["word"], Inputs())
    batch = features.encode(sentences, np.array([7, 7, 9]))
    part = batch.select(np.array([2, 0]))
    assert part.contexts.tolist() == [9, 7]
    assert part.types.tolist() == [0, 1, 0, 2, 0]
    assert np.array_equal(
        part.attributes[part.types], batch.attributes[batch.types[[3, 4, 5, 0, 1]]]
    )
