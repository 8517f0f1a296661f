from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.labels import to_iob2
from sensetag.tagger.decoder import Decoder, Scores

cases = given(st.integers(0, 2**32), st.lists(st.integers(0, 4), max_size=4), st.booleans())


def make(seed, lengths, has_transitions):
    random = np.random.default_rng(seed)
    transitions = random.normal(size=(5, 5)).astype(np.float32) if has_transitions else None
    scores = 3 * random.normal(size=(sum(lengths), 5)).astype(np.float32)
    return Decoder(["a", "b"], transitions), scores, np.array(lengths, np.int64)


def every_path(decoder, scores):
    """Each well-formed labelling of one sentence, with its score."""
    for path in product(range(5), repeat=len(scores)):
        labels = [decoder.labels[number] for number in path]
        if to_iob2(labels) == labels:
            steps = (
                decoder.transitions[path[:-1], path[1:]] if decoder.transitions is not None else 0
            )
            yield path, float(scores[range(len(path)), path].sum() + np.sum(steps))


def marginals_of(paths, length):
    totals = np.zeros((length, 5))
    for path, score in paths:
        totals[range(length), path] += np.exp(score)
    return totals / totals.sum(axis=1, keepdims=True)


def sentences(lengths):
    return [
        slice(end - size, end)
        for size, end in zip(lengths, np.cumsum(lengths), strict=True)
        if size
    ]


@cases
def test_the_best_path_is_the_best_well_formed_one(seed, lengths, has_transitions):
    decoder, scores, lengths = make(seed, lengths, has_transitions)
    found = decoder.best(Scores.of(scores), lengths)
    for tokens in sentences(lengths):
        paths = dict(every_path(decoder, scores[tokens]))
        assert paths[tuple(found[tokens])] == pytest.approx(max(paths.values()), abs=1e-4)


@cases
def test_marginals_sum_over_every_well_formed_path(seed, lengths, has_transitions):
    decoder, scores, lengths = make(seed, lengths, has_transitions)
    found = decoder.marginals(scores, lengths)
    for tokens in sentences(lengths):
        expected = marginals_of(every_path(decoder, scores[tokens]), len(scores[tokens]))
        assert found[tokens] == pytest.approx(expected, abs=1e-4)


def test_an_unannotated_token_takes_every_label_that_fits_its_neighbours():
    decoder, scores, lengths = make(1, [3], False)
    gold = decoder.number(["O", "_", "I-b"])
    fitting = [(path, score) for path, score in every_path(decoder, scores) if path[::2] == (0, 4)]
    assert decoder.gold_marginals(scores, lengths, gold) == pytest.approx(
        marginals_of(fitting, 3), abs=1e-4
    )


def test_extreme_scores_in_a_long_sentence_stay_finite():
    decoder, scores, lengths = make(2, [3000], True)
    assert decoder.marginals(1000 * scores, lengths).sum(axis=1) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("has_transitions", [False, True])
@pytest.mark.parametrize("spread", [1, 4, 12])
def test_confidences_are_the_marginals_of_the_best_labels(spread, has_transitions):
    random = np.random.default_rng(spread)
    transitions = random.standard_normal((7, 7), np.float32) if has_transitions else None
    decoder, lengths = Decoder(["a", "b", "c"], transitions), random.integers(0, 12, 400)
    table = spread * random.standard_normal((1500, 7), np.float32)
    scores = Scores(table, random.integers(0, len(table), lengths.sum()))
    path = decoder.best(scores, lengths)
    assert np.array_equal(path, decoder.best(Scores.of(scores.at()), lengths))
    exact = decoder.marginals(scores.at() / 2, lengths)[np.arange(len(path)), path]
    assert decoder.confidences(path, scores, lengths, 2) == pytest.approx(exact, abs=0.01)
