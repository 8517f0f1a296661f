"""Adapts the label layer of a transformer to a corpus. The encoder and the senses stay as they are.

The change is a multinomial logistic regression on top of the old scores. Its L2 penalty pulls
towards the old model, so what the corpus does not contradict is kept.
"""

from dataclasses import replace
from itertools import count

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from sensetag.core.arrays import Booleans, Floats
from sensetag.tagger.contexts import context_numbers, cut_passages
from sensetag.tagger.decoder import IMPOSSIBLE
from sensetag.tagger.systems import Tagger
from sensetag.tagger.systems.start import Start
from sensetag.tagger.systems.task import Task, labels_of
from sensetag.tagger.systems.transformer.scorer import TransformerScorer

_PENALTY = 3.0
_ITERATIONS = 60
# Beside vectors of length 1, so that a change for all words or for a lexicon class comes dearer
# than one for the words that the corpus shows.
_FEATURE_SCALE = 0.3
_BIAS_SCALE = 0.1


def adapt_head(task: Task, start: Start) -> Tagger:
    scorer = start.tagger.scorer
    assert isinstance(scorer, TransformerScorer)
    # The corpus may give any word a class.
    scorer = replace(scorer, plain_words=frozenset())
    vectors, features, scores = _read_corpus(scorer, task)
    scores = start.remap_labels(scores) + start.label_offsets
    allowed = task.decoder.allowed(labels_of(task.sentences))

    vector_scale = 1 / np.linalg.norm(vectors, axis=1).mean()
    bias_column = np.full((len(vectors), 1), _BIAS_SCALE, np.float32)
    inputs = np.hstack([vector_scale * vectors, _FEATURE_SCALE * features, bias_column])
    is_annotated = ~allowed.all(axis=1)
    change = _fit(inputs[is_annotated], scores[is_annotated], allowed[is_annotated], task)

    vector_change, feature_change, bias_change = np.split(change, [vectors.shape[1], -1])
    changes = {
        "head.labels.weight": vector_scale * vector_change.T,
        "head.direct.weight": _FEATURE_SCALE * feature_change.T,
        "head.labels.bias": _BIAS_SCALE * bias_change[0] + start.label_offsets,
    }
    weights = dict(scorer.weights)
    for name, difference in changes.items():
        weights[name] = start.remap_labels(scorer.floats(name), axis=0) + difference
    lexicon_labels = scorer.lexicon_labels[start.source_labels]
    adapted = replace(scorer, weights=weights, lexicon_labels=lexicon_labels)
    return task.tagger(start.tagger.features, adapted)


def _read_corpus(scorer: TransformerScorer, task: Task) -> tuple[Floats, Floats, Floats]:
    """Return the vectors, the features and the label scores of all tokens."""
    outputs = []
    token_count = sum(map(len, task.sentences))
    for passage in cut_passages(task.sentences):
        task.progress("encoding", sum(len(output.scores) for output in outputs), token_count)
        outputs.append(scorer.run(scorer.features.encode(passage, context_numbers(passage))))
    return (
        np.vstack([output.vectors for output in outputs]),
        np.vstack([output.features for output in outputs]),
        np.vstack([output.scores for output in outputs]),
    )


def _fit(inputs: Floats, scores: Floats, allowed: Booleans, task: Task) -> Floats:
    """Return the weights to add, shape (inputs, labels).

    Args:
        inputs: Shape (tokens, inputs).
        scores: The old model's, shape (tokens, labels).
        allowed: The labels that are right, shape (tokens, labels).
        task: Gives the number of iterations, and takes their progress.
    """
    shape = (inputs.shape[1], scores.shape[1])
    iterations = task.epochs or _ITERATIONS
    finished = count(1)

    def loss_and_gradient(flat_weights: Floats) -> tuple[float, Floats]:
        weights = flat_weights.reshape(shape).astype(np.float32)
        log_probabilities = log_softmax(scores + inputs @ weights, axis=1)
        right = np.where(allowed, log_probabilities, IMPOSSIBLE)
        log_likelihoods = logsumexp(right, axis=1, keepdims=True)
        grad_scores = np.exp(log_probabilities) - np.exp(right - log_likelihoods)
        loss = _PENALTY / 2 * flat_weights @ flat_weights - log_likelihoods.sum(dtype=np.float64)
        return float(loss), _PENALTY * flat_weights + (inputs.T @ grad_scores).ravel()

    result = minimize(
        loss_and_gradient,
        np.zeros(shape).ravel(),
        method="L-BFGS-B",
        jac=True,
        callback=lambda _: task.progress("training", next(finished), iterations),
        options={"maxiter": iterations},
    )
    weights: Floats = result.x.reshape(shape).astype(np.float32)
    return weights
