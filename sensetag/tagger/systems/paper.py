"""The EVALITA paper's systems: a first-sense baseline, two chunkers, and an SVM with word vectors.

Each ends as a `Linear` scorer, so `linear.load` opens them all. None can be adapted.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sensetag.core.arrays import Floats, Integers
from sensetag.core.errors import Option, SensetagError
from sensetag.tagger.decoder import IMPOSSIBLE, Decoder
from sensetag.tagger.features import FIRST_VALUE, Features
from sensetag.tagger.features.attributes import OTHER_TAGSET
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.systems import Tagger
from sensetag.tagger.systems.linear import Linear, Templates, attributes_in
from sensetag.tagger.systems.task import Task


class PaperFeature(NamedTuple):
    name: str
    templates: tuple[str, ...]


# The paper's features, by their numbers in its section 1.2.
FEATURES = {
    1: PaperFeature("word forms", ("form-1", "form", "form+1")),
    2: PaperFeature("lemmas", ("lemma-1", "lemma", "lemma+1")),
    3: PaperFeature("PoS tags", ("pos-1", "pos", "pos+1")),
    4: PaperFeature("first sense", ("sense",)),
    5: PaperFeature("PoS initial", ("pos_initial",)),
    6: PaperFeature("capital", ("capital",)),
    7: PaperFeature("conjugation", ("conjugation",)),
    8: PaperFeature("word vector", ()),
}
# Each system has the features up to this one.
LAST_FEATURE = {"closed-chunker": 3, "open-chunker": 7, "open-svm": 8}
_POS_FEATURES = (3, 5)
_VECTOR_FEATURE = 8

# In the baseline, a multiword unit outweighs a word's own sense, which outweighs O.
_OUTSIDE_SCORE = 5
_WORD_SCORE = 10
_PHRASE_SCORE = 20

_CHUNKER_EPOCHS = 12
_SVM_COST = 0.1
_SVM_ITERATIONS = 100
# Perceptron and SVM scores are no log-probabilities. These divisors bring them close on SemCor.
_CHUNKER_TEMPERATURE = 2.5
_SVM_TEMPERATURE = 0.25
# LIBLINEAR copies each value into 16 bytes, beside our own copy of 12.
_BYTES_PER_VALUE = 28


def features_of(system: str, inputs: Inputs, has_space: bool = True) -> dict[int, str]:
    """Return the numbers and names of the paper's features that a system has with these inputs."""
    missing: set[int] = set()
    if "pos" not in inputs.columns:
        missing.update(_POS_FEATURES)
    if not has_space:
        missing.add(_VECTOR_FEATURE)
    numbers = range(1, LAST_FEATURE.get(system, 0) + 1)
    return {number: FEATURES[number].name for number in numbers if number not in missing}


def check_features(system: str, without: Collection[int]) -> None:
    """Refuse to leave out a feature that the system does not have."""
    last = LAST_FEATURE.get(system, 0)
    option = Option("without")
    if without and not last:
        raise SensetagError(option, f" is for the paper's systems: {', '.join(LAST_FEATURE)}")
    if not isinstance(without, Collection) or any(n not in range(1, last + 1) for n in without):
        raise SensetagError(option, f" takes a list of {system}'s features, which are 1-{last}")


def obstacle(
    system: str, inputs: Inputs, classes: Collection[str], lexicon: Lexicon | None
) -> str | None:
    """Return why a system cannot run on a corpus with these columns and classes, or None."""
    if system != "first-sense":
        return None
    if inputs.tagset in (None, OTHER_TAGSET):
        return "first-sense needs a column of Penn, Universal or Tanl PoS tags"
    if lexicon is None or set(classes).isdisjoint(lexicon.classes):
        return "first-sense needs a lexicon that has some of the corpus's classes"
    return None


def train(task: Task) -> Tagger:
    if task.system == "first-sense":
        return _first_sense(task)
    if task.system == "open-svm":
        return _train_svm(task)
    return _train_chunker(task)


def _first_sense(task: Task) -> Tagger:
    """Return the baseline: the first sense of the longest lexicon entry that matches.

    Of the corpus, it takes only the classes and the PoS tag set.
    """
    problem = obstacle(task.system, task.inputs, task.decoder.classes, task.lexicon)
    if problem:
        raise SensetagError(f"{problem}: use ", Option("system", "linear"))
    assert task.lexicon
    classes = [name for name in task.decoder.classes if name in task.lexicon.classes]
    word_labels = [f"B-{name}" for name in classes]
    phrase_labels = word_labels + [f"I-{name}" for name in classes]
    features = Features(
        task.inputs, {"sense": classes, "phrase_label": phrase_labels}, task.lexicon
    )
    keys = [FIRST_VALUE + np.arange(len(values)) for values in features.values.values()]
    scorer = Linear.blank(Templates(features.names, features, keys), len(task.decoder.labels))
    scorer.bias[0] = _OUTSIDE_SCORE
    labels = task.decoder.number(word_labels + phrase_labels)
    weights = [_WORD_SCORE] * len(word_labels) + [_PHRASE_SCORE] * len(phrase_labels)
    scorer.weights[1 + np.arange(len(labels)), labels] = weights
    return task.tagger(features, scorer)


def _fit_templates(task: Task) -> tuple[Templates, Batch]:
    """Return the system's features, and the encoded corpus."""
    numbers = [n for n in features_of(task.system, task.inputs) if n not in task.without]
    names = [name for number in numbers for name in FEATURES[number].templates]
    if not names:
        raise SensetagError(Option("without"), " leaves no feature of 1-7 to learn from: keep one")
    names += [f"{name}{offset}" for name in task.inputs.extra for offset in ("-1", "", "+1")]
    features = task.fit_features(attributes_in(names))
    corpus = features.encode(task.sentences)
    return Templates.fit(names, features, corpus), corpus


def _train_chunker(task: Task) -> Tagger:
    """Return a chunker, in which CRFsuite's averaged perceptron stands in for YamCha."""
    templates, corpus = _fit_templates(task)
    rows = templates.rows(corpus)
    sequences = [
        (rows[tokens], task.gold[tokens]) for tokens in _annotated_runs(task.gold, corpus.lengths)
    ]
    if not sequences:
        raise SensetagError(f"{task.system} needs words that have one label, and not `_` or `a|b`")
    feature_weights, transition_weights = _run_crfsuite(sequences, task)

    label_count = len(task.decoder.labels)
    scorer = Linear.blank(templates, label_count)
    for (feature, label), weight in feature_weights.items():
        scorer.weights[int(feature), int(label)] = weight
    scorer.bias[np.setdiff1d(np.arange(label_count), task.gold)] = IMPOSSIBLE
    transitions = np.zeros((label_count, label_count), np.float32)
    for (previous, label), weight in transition_weights.items():
        transitions[int(previous), int(label)] = weight
    decoder = Decoder(task.decoder.classes, transitions)
    return Tagger(templates.features, scorer, decoder, _CHUNKER_TEMPERATURE)


def _annotated_runs(gold: Integers, lengths: Integers) -> Iterator[list[int]]:
    """Yield the tokens of each sentence, cut wherever a token is not annotated."""
    sentence_of_token = np.repeat(np.arange(len(lengths)), lengths)
    owners = np.where(gold >= 0, sentence_of_token, -1).tolist()
    for owner, tokens in groupby(range(len(gold)), owners.__getitem__):
        if owner >= 0:
            yield list(tokens)


def _run_crfsuite(sequences: list[tuple[Integers, Integers]], task: Task) -> Any:
    """Return the weights that `crfsuite_worker.py` learns, and pass its progress on."""
    epochs = task.epochs or _CHUNKER_EPOCHS
    command = [sys.executable, "-P", str(Path(__file__).with_name("crfsuite_worker.py"))]
    pipe = subprocess.PIPE
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": folder}
        worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
        assert worker.stdin and worker.stdout
        try:
            # A worker that dies closes its pipes.
            with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
                pickle.dump((sequences, epochs, task.seed), worker.stdin)
                worker.stdin.flush()
                message = pickle.load(worker.stdout)
                while isinstance(message, int):
                    task.progress("training", message, epochs)
                    message = pickle.load(worker.stdout)
                return message
        finally:
            worker.kill()
            _, errors = worker.communicate()
    last_words = errors.decode(errors="replace").strip().rpartition("\n")[2]
    raise SensetagError(
        f"CRFsuite could not finish the training ({last_words or 'it crashed'}). Check that there "
        f"is memory, and room in {tempfile.gettempdir()}: TMPDIR names another folder"
    )


def _train_svm(task: Task) -> Tagger:
    """Return an SVM that classifies each token alone. The decoder keeps the labels well-formed."""
    # These take a second to import, and only this system needs them.
    from scipy import sparse
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    if _VECTOR_FEATURE in task.without:
        task = replace(task, vectors=None)
    templates, corpus = _fit_templates(task)
    annotated = np.flatnonzero(task.gold >= 0)
    gold = task.gold[annotated]
    labels = np.unique(gold)
    if len(labels) < 2:
        raise SensetagError("open-svm needs a corpus with at least two different labels")

    rows = templates.rows(corpus)[annotated]
    vector_width = task.vectors.width if task.vectors else 0
    _check_memory(len(annotated), vector_width + rows.shape[1])
    # The vector comes after the lexicon profile, which the paper does not use.
    vector_columns = slice(corpus.dense.shape[1] - vector_width, None)
    row_starts = np.arange(0, rows.size + 1, rows.shape[1])
    one_hot = sparse.csr_array(
        (np.ones(rows.size), rows.ravel(), row_starts), (len(rows), templates.count)
    )
    vectors = sparse.csr_array(corpus.dense[:, vector_columns])[corpus.types[annotated]]
    examples = sparse.hstack([one_hot, vectors], format="csr")
    examples.indices, examples.indptr = sparse.safely_cast_index_arrays(examples)
    del one_hot, vectors

    scorer = Linear.blank(templates, len(task.decoder.labels), dense_offsets=(0,))
    scorer.bias[:] = IMPOSSIBLE
    iterations = task.epochs or _SVM_ITERATIONS
    svm = LinearSVC(C=_SVM_COST, dual=True, tol=0.1, max_iter=iterations, random_state=task.seed)
    # One label against the rest, as LinearSVC would do it, but with progress to show.
    for done, label in enumerate(labels):
        task.progress("training", done, len(labels))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            svm.fit(examples, gold == label)
        scorer.weights[:, label] = svm.coef_[0, : templates.count]
        scorer.dense[0, vector_columns, label] = svm.coef_[0, templates.count :]
        scorer.bias[label] = svm.intercept_[0]
    if task.vectors and vector_width > len(scorer.bias):
        scorer = _with_projected_vectors(scorer, task.vectors)
    return Tagger(scorer.templates.features, scorer, task.decoder, _SVM_TEMPERATURE)


def _check_memory(tokens: int, values_per_token: int) -> None:
    import psutil

    values = tokens * values_per_token
    needed = values * _BYTES_PER_VALUE
    if needed > psutil.virtual_memory().available or values >= 2**31:
        raise SensetagError(
            f"LIBLINEAR would need {needed / 1e9:.0f} GB for {tokens:,} tokens with "
            f"{values_per_token:,} values each, which is more than it can have: use fewer ",
            Option("components"),
        )


def _with_projected_vectors(scorer: Linear, vectors: WordVectors) -> Linear:
    """Return a smaller scorer that carries each word's label scores in place of its wide vector."""
    label_count = len(scorer.bias)
    label_scores = vectors.projected(scorer.dense[0, -vectors.width :])
    features = replace(scorer.templates.features, vectors=label_scores)
    dense: Floats = np.zeros((1, features.dense_width, label_count), np.float32)
    dense[0, -label_count:] = np.eye(label_count)
    return replace(scorer, templates=replace(scorer.templates, features=features), dense=dense)
