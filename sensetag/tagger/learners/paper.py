"""The EVALITA paper's systems: two chunkers, and the SVM with distributional features."""

import tempfile
import warnings
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sensetag.core.arrays import Floats, Integers
from sensetag.core.errors import SensetagError
from sensetag.tagger.decoder import IMPOSSIBLE, Decoder
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.learners.task import Task
from sensetag.tagger.model import Model
from sensetag.tagger.scorers.linear import Linear, Templates, attributes_in


class Feature(NamedTuple):
    name: str
    templates: tuple[str, ...]


# The paper's features by their numbers in section 1.2.
FEATURES = {
    1: Feature("word forms", ("form-1", "form", "form+1")),
    2: Feature("lemmas", ("lemma-1", "lemma", "lemma+1")),
    3: Feature("PoS tags", ("pos-1", "pos", "pos+1")),
    4: Feature("first sense", ("sense",)),
    5: Feature("PoS initial", ("pos_initial",)),
    6: Feature("capital", ("capital",)),
    7: Feature("conjugation", ("conjugation",)),
    8: Feature("word vector", ()),
}
# Each system has the features up to this one.
LAST_FEATURE = {"closed-chunker": 3, "open-chunker": 7, "open-svm": 8}
_NEED_POS, _VECTOR = (3, 5), 8

_CHUNKER_PASSES = 12
_SVM_COST = 0.1
# Perceptron and SVM scores are no log-probabilities; these divisors bring them close on SemCor.
_CHUNKER_TEMPERATURE, _SVM_TEMPERATURE = 2.5, 0.25
# LIBLINEAR copies each value into 16 bytes, beside our own copy of 12.
_BYTES_PER_VALUE = 28


def features_of(system: str, inputs: Inputs) -> list[int]:
    """The numbers of the features that a system has, given the columns that it reads."""
    numbers = range(1, LAST_FEATURE.get(system, 0) + 1)
    return [number for number in numbers if "pos" in inputs.columns or number not in _NEED_POS]


def check_features(system: str, without: Collection[int]) -> None:
    """Refuse to leave out a feature that the system does not have."""
    last = LAST_FEATURE.get(system, 0)
    if without and not last:
        raise SensetagError(f"--without is for the paper's systems: {', '.join(LAST_FEATURE)}")
    if not isinstance(without, Collection) or any(n not in range(1, last + 1) for n in without):
        raise SensetagError(f"--without takes a list of {system}'s features, which are 1-{last}")


def _prepare(task: Task) -> tuple[Templates, Batch]:
    numbers = [n for n in features_of(task.system, task.inputs) if n not in task.without]
    names = [name for number in numbers for name in FEATURES[number].templates]
    if not names:
        raise SensetagError("--without leaves no feature of 1-7 to learn from: keep one")
    names += [f"{name}{offset}" for name in task.inputs.extra for offset in ("-1", "", "+1")]
    features = task.fit_features(attributes_in(names))
    corpus = features.encode(task.sentences)
    return Templates.fit(names, features, corpus), corpus


def learn_chunker(task: Task) -> Model:
    """CRFsuite's averaged perceptron stands in for YamCha."""
    import sklearn_crfsuite

    templates, corpus = _prepare(task)
    rows, pieces = templates.rows(corpus), list(_annotated_pieces(task.gold, corpus.lengths))
    # CRFsuite shuffles with the C library's generator, which takes no seed from here.
    _seed_c_library(task.seed)
    passes = task.passes or _CHUNKER_PASSES
    scorer = Linear.blank(templates, len(task.decoder.labels))
    transitions = np.zeros((len(task.decoder.labels),) * 2, np.float32)
    with tempfile.TemporaryDirectory() as folder:
        chunker = sklearn_crfsuite.CRF(
            algorithm="ap",
            max_iterations=passes,
            # Stopping at the first faultless pass would leave the average of the weights behind.
            epsilon=0,
            all_possible_transitions=True,
            model_filename=str(Path(folder, "chunker")),
            trainer_cls=_reporting_trainer(task, passes),
        )
        # Features and labels go in as decimal strings, since other names can break the read-back.
        chunker.fit(
            (rows[piece].astype(str).tolist() for piece in pieces),
            (task.gold[piece].astype(str).tolist() for piece in pieces),
        )
        for (feature, label), weight in chunker.state_features_.items():
            scorer.weights[int(feature), int(label)] = weight
        for (before, label), weight in chunker.transition_features_.items():
            transitions[int(before), int(label)] = weight
        chunker.tagger_.close()
    scorer.bias[np.setdiff1d(np.arange(len(scorer.bias)), task.gold)] = IMPOSSIBLE
    decoder = Decoder(task.decoder.classes, transitions)
    return Model(task.system, templates.features, scorer, decoder, temperature=_CHUNKER_TEMPERATURE)


def _annotated_pieces(gold: Integers, lengths: Integers) -> Iterator[list[int]]:
    """The tokens of each sentence, cut wherever a label is `_`."""
    sentence_of = np.repeat(np.arange(len(lengths)), lengths)
    owners = np.where(gold >= 0, sentence_of, -1).tolist()
    return (list(run) for owner, run in groupby(range(len(gold)), owners.__getitem__) if owner >= 0)


def _seed_c_library(seed: int) -> None:
    import ctypes
    import sys

    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).srand(seed + 1)


def _reporting_trainer(task: Task, passes: int) -> type:
    import pycrfsuite

    class Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
        def message(self, message: str) -> None:
            if message.startswith("***** Iteration #"):
                task.progress("training", int(message.strip("*\n ").partition("#")[2]), passes)

    return Trainer


def learn_svm(task: Task) -> Model:
    """LIBLINEAR classifies each token alone; the decoder then keeps the labels well-formed."""
    from scipy import sparse
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    if _VECTOR in task.without:
        task = replace(task, vectors=None)
    templates, corpus = _prepare(task)
    annotated, width = np.flatnonzero(task.gold >= 0), task.vectors.width if task.vectors else 0
    # The vector comes after the lexicon's profile, which the paper does not use.
    vector = slice(corpus.dense.shape[1] - width, None)
    rows, gold = templates.rows(corpus)[annotated], task.gold[annotated]
    if len(np.unique(gold)) < 2:
        raise SensetagError("open-svm needs a corpus with at least two different labels")
    _check_memory(len(annotated), width + rows.shape[1])
    row_starts = np.arange(0, rows.size + 1, rows.shape[1])
    discrete = sparse.csr_array(
        (np.ones(rows.size), rows.ravel(), row_starts), (len(rows), templates.count)
    )
    vectors = sparse.csr_array(corpus.dense[:, vector])[corpus.types[annotated]]
    examples = sparse.hstack([discrete, vectors], format="csr")
    examples.indices, examples.indptr = sparse.safely_cast_index_arrays(examples)
    del discrete, vectors

    scorer = Linear.blank(templates, len(task.decoder.labels), dense_offsets=(0,))
    scorer.bias[:] = IMPOSSIBLE
    labels = np.unique(gold)
    # One label against the rest, as LinearSVC would do it, but with progress to show.
    for done, label in enumerate(labels):
        task.progress("training", done, len(labels))
        svm = LinearSVC(
            C=_SVM_COST, dual=True, tol=0.1, max_iter=task.passes or 100, random_state=task.seed
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            weights = svm.fit(examples, gold == label).coef_[0]
        scorer.weights[:, label] = weights[: templates.count]
        scorer.dense[0, vector, label] = weights[templates.count :]
        scorer.bias[label] = svm.intercept_[0]
    if task.vectors and width > len(scorer.bias):
        scorer = _with_scores_for_vectors(scorer, task.vectors)
    return Model(
        task.system, scorer.templates.features, scorer, task.decoder, temperature=_SVM_TEMPERATURE
    )


def _check_memory(tokens: int, values: int) -> None:
    import psutil

    needed = tokens * values * _BYTES_PER_VALUE
    if needed > psutil.virtual_memory().available or tokens * values >= 2**31:
        raise SensetagError(
            f"LIBLINEAR would need {needed / 1e9:.0f} GB for {tokens:,} tokens with {values:,} "
            "values each, which is more than it can have: use fewer --components"
        )


def _with_scores_for_vectors(scorer: Linear, vectors: WordVectors) -> Linear:
    """The same scorer, carrying each word's scores for the labels in place of its wide vector."""
    labels = len(scorer.bias)
    scores = vectors.projected(scorer.dense[0, -vectors.width :])
    features = replace(scorer.templates.features, vectors=scores)
    dense: Floats = np.zeros((1, features.dense_width, labels), np.float32)
    dense[0, -labels:] = np.eye(labels)
    return replace(scorer, templates=replace(scorer.templates, features=features), dense=dense)
