"""Adapts the label layer of a transformer to a corpus. The encoder and the senses stay as they are.

The change is a multinomial logistic regression on top of the old scores. Its L2 penalty pulls
towards the old model, so what the corpus does not contradict is kept.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from sensetag.core.arrays import Booleans, Floats
from sensetag.corpora.text.words import word_key
from sensetag.tagger.contexts import context_numbers, cut_passages
from sensetag.tagger.decoder import IMPOSSIBLE
from sensetag.tagger.systems import Tagger
from sensetag.tagger.systems.start import Start
from sensetag.tagger.systems.task import Task, labels_of
from sensetag.tagger.systems.transformer.scorer import NetworkOutput, TransformerScorer

_PENALTY = 1.3
_ITERATIONS = 60
# The inputs are scaled beside vectors of length 1. A small scale makes a change dear, as it should
# be if it reaches many words. One example must be enough to move a corrected word's own scores.
_FEATURE_SCALE = 0.3
_BIAS_SCALE = 0.1
_WORD_SCALE = 4.0


def adapt_head(task: Task, start: Start) -> Tagger:
    """Return a tagger with a new label layer, and scores of their own for the corrected words."""
    scorer = start.tagger.scorer
    assert isinstance(scorer, TransformerScorer)
    # The corpus may give any word a class.
    scorer = replace(scorer, plain_words=frozenset())
    vectors, features, scores = _read_corpus(scorer, task)
    scores = start.remap_labels(scores) + start.label_offsets
    allowed = task.decoder.allowed(labels_of(task.sentences))
    words = sorted(set(map(word_key, start.corrected_forms)))

    vector_scale = 1 / np.linalg.norm(vectors, axis=1).mean()
    bias_column = np.full((len(vectors), 1), _BIAS_SCALE, np.float32)
    dense = np.hstack([vector_scale * vectors, _FEATURE_SCALE * features, bias_column])
    one_hot = _WORD_SCALE * _one_hot_words(task, words)
    dense_change, word_change = _fit(dense, one_hot, scores, allowed, task)

    vector_change, feature_change, bias_change = np.split(dense_change, [vectors.shape[1], -1])
    changes = {
        "head.labels.weight": vector_scale * vector_change.T,
        "head.direct.weight": _FEATURE_SCALE * feature_change.T,
        "head.labels.bias": _BIAS_SCALE * bias_change[0] + start.label_offsets,
    }
    weights = dict(scorer.weights)
    for name, change in changes.items():
        weights[name] = start.remap_labels(scorer.floats(name), axis=0) + change
    word_scores = {word: start.remap_labels(row) for word, row in scorer.word_scores.items()}
    for word, change in zip(words, _WORD_SCALE * word_change, strict=True):
        word_scores[word] = word_scores.get(word, 0) + change
    adapted = replace(
        scorer,
        weights=weights,
        word_scores=word_scores,
        lexicon_labels=scorer.lexicon_labels[start.source_labels],
    )
    return task.tagger(start.tagger.features, adapted)


def _one_hot_words(task: Task, words: Sequence[str]) -> sparse.csr_array:
    """Return 1 where a token is one of `words`, shape (tokens, words)."""
    numbers = {word: number for number, word in enumerate(words)}
    keys = (word_key(form) for sentence in task.sentences for form in sentence.forms)
    columns = np.array([numbers.get(key, -1) for key in keys])
    tokens = np.flatnonzero(columns >= 0)
    ones = np.ones(len(tokens), np.float32)
    return sparse.csr_array((ones, (tokens, columns[tokens])), shape=(len(columns), len(words)))


def _read_corpus(scorer: TransformerScorer, task: Task) -> tuple[Floats, Floats, Floats]:
    """Return the vectors, the features and the label scores of all tokens."""
    outputs: list[NetworkOutput] = []
    token_count = sum(map(len, task.sentences))
    for passage in cut_passages(task.sentences):
        task.progress("encoding", sum(len(output.scores) for output in outputs), token_count)
        outputs.append(scorer.run(scorer.features.encode(passage, context_numbers(passage))))
    return (
        np.vstack([output.vectors for output in outputs]),
        np.vstack([output.features for output in outputs]),
        np.vstack([output.scores for output in outputs]),
    )


def _fit(
    dense: Floats, one_hot: sparse.csr_array, scores: Floats, allowed: Booleans, task: Task
) -> list[Floats]:
    """Return the weights to add for each of the two inputs, each of shape (inputs, labels).

    Args:
        dense: Shape (tokens, inputs).
        one_hot: Shape (tokens, words).
        scores: The old model's, shape (tokens, labels).
        allowed: The labels that are right, shape (tokens, labels).
        task: Gives the number of iterations, and takes their progress.
    """
    shape = (dense.shape[1] + one_hot.shape[1], scores.shape[1])
    iterations = task.epochs or _ITERATIONS
    finished = count(1)

    def unpack(flat_weights: Floats) -> list[Floats]:
        return np.split(flat_weights.reshape(shape).astype(np.float32), [dense.shape[1]])

    def loss_and_gradient(flat_weights: Floats) -> tuple[float, Floats]:
        dense_weights, word_weights = unpack(flat_weights)
        new_scores = scores + dense @ dense_weights + one_hot @ word_weights
        log_probabilities = log_softmax(new_scores, axis=1)
        right = np.where(allowed, log_probabilities, IMPOSSIBLE)
        log_likelihoods = logsumexp(right, axis=1, keepdims=True)
        grad_scores = np.exp(log_probabilities) - np.exp(right - log_likelihoods)
        grad_weights = np.vstack([dense.T @ grad_scores, one_hot.T @ grad_scores])
        loss = _PENALTY / 2 * flat_weights @ flat_weights - log_likelihoods.sum(dtype=np.float64)
        return float(loss), _PENALTY * flat_weights + grad_weights.ravel()

    result = minimize(
        loss_and_gradient,
        np.zeros(shape).ravel(),
        method="L-BFGS-B",
        jac=True,
        callback=lambda _: task.progress("training", next(finished), iterations),
        options={"maxiter": iterations},
    )
    return unpack(result.x)
