"""Adapts the network. Beside the new corpus it rehearses its old answers, so as to keep them.

Its training text is not at hand, so it rehearses on random words (Robins's pseudo-rehearsal).
"""

from dataclasses import replace

import numpy as np

from sensetag.core.arrays import Booleans
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import word_key
from sensetag.tagger.features import FIRST_VALUE, UNKNOWN, Features
from sensetag.tagger.features.batch import minibatches
from sensetag.tagger.soft_targets import SoftTargets
from sensetag.tagger.systems import Tagger
from sensetag.tagger.systems.cnn.learning import Learner
from sensetag.tagger.systems.cnn.network import Network
from sensetag.tagger.systems.start import Start
from sensetag.tagger.systems.task import Task, rate_factor

_MIN_STEPS = 200
_MIN_EPOCHS = 4
_MAX_EPOCHS = 100
_BATCH_TOKENS = 300
_RATE_FACTOR = 0.35
# What serves every word moves slowly: the layers take a part of each step, and AdaGrad starts from
# large squares for the embeddings of shapes, affixes and the like.
_LAYER_GAIN = 0.1
_SHARED_SQUARES = 4.0
# A word that is corrected once must be learnt, so it takes long steps and is seldom dropped.
_CORRECTED_GAIN = 2.0
_MAX_WORD_DROPOUT = 0.1

_RANDOM_SENTENCES = 2500
_RANDOM_SENTENCE_LENGTH = 15
_REHEARSED_IN_A_STEP = 30
_FULL_STOP_WEIGHT = 0.1
_CAPITALISED_SHARE = 0.1

# The weights whose last axis starts with the labels.
_LABEL_WEIGHTS = ("direct", "output", "output_bias")


def adapt_with_rehearsal(task: Task, start: Start) -> Tagger:
    random = task.random
    features = start.extended_features()
    network = _extended_network(start, features, random)
    random_sentences = _random_sentences(start, random)
    old_answers = SoftTargets.given_by(task.tagger(features, replace(network)), random_sentences)
    corpus = features.encode([*task.sentences, *random_sentences])
    learner = Learner(network, corpus, task.decoder, random)
    _set_step_sizes(learner, start)

    lengths = corpus.lengths[: len(task.sentences)]
    steps_per_epoch = int(lengths.sum()) // _BATCH_TOKENS + 1
    epochs = task.epoch_count(
        steps_per_epoch, fewest=_MIN_EPOCHS, min_steps=_MIN_STEPS, most=_MAX_EPOCHS
    )
    rehearsed_count = _REHEARSED_IN_A_STEP if start.keeps_classes else 0
    # Each epoch recomputes every type that its features have met, so these meet only the corpus.
    corpus_features = replace(features)
    for epoch in task.each_epoch(epochs):
        # The network's present scores fill in the corpus's `_`.
        current = task.tagger(corpus_features, replace(network))
        targets = SoftTargets.joined([SoftTargets.given_by(current, task.sentences), old_answers])
        for annotated, done in epoch.steps(minibatches(lengths, _BATCH_TOKENS, random)):
            rehearsed = len(lengths) + random.integers(len(random_sentences), size=rehearsed_count)
            sentences = np.append(annotated, rehearsed)
            probabilities = targets.probabilities(corpus.tokens_of(sentences), network.label_count)
            factor = _RATE_FACTOR * rate_factor(done)
            learner.update(corpus.select(sentences), probabilities, factor)
    return task.tagger(features, network.quantised())


def _set_step_sizes(learner: Learner, start: Start) -> None:
    """Scale each weight's steps by how much it has to learn, and how much it could forget."""
    features = learner.network.features
    corpus = learner.corpus
    # A row belongs to one word if word dropout applies to it, and it is not UNKNOWN, NONE or "".
    has_text = np.concatenate(
        [[False] * FIRST_VALUE + list(map(bool, values)) for values in features.values.values()]
    )
    is_word_row = has_text & (learner.word_dropout > 0)
    learner.word_dropout = learner.word_dropout.clip(max=_MAX_WORD_DROPOUT)
    learner.embeddings.squares[~is_word_row] = _SHARED_SQUARES

    is_corrected = [form in start.corrected_forms for forms in corpus.forms for form in forms]
    rows = np.unique(corpus.attributes[corpus.types[is_corrected]] + features.first_rows)
    learner.embeddings.gains[rows[is_word_row[rows]]] = _CORRECTED_GAIN

    if start.keeps_classes:
        output_gains = np.full_like(learner.network.weights.output_bias, _LAYER_GAIN)
        output_gains[np.flatnonzero(start.label_offsets)] = 1
        for name in learner.layer_gains:
            learner.layer_gains[name] = output_gains if name in _LABEL_WEIGHTS else _LAYER_GAIN


def _extended_network(start: Start, features: Features, random: np.random.Generator) -> Network:
    """Return a trainable copy with the new labels and values. A new value starts as UNKNOWN."""
    assert isinstance(start.tagger.scorer, Network)
    network = start.tagger.scorer.trainable()
    old_features = network.features
    old_values = {}
    for name in features.names:
        numbers = np.arange(features.size(name))
        old_values[name] = np.where(numbers < old_features.size(name), numbers, UNKNOWN)
    pairs = zip(old_features.first_rows, old_values.values(), strict=True)
    old_rows = np.concatenate([first_row + numbers for first_row, numbers in pairs])
    network.features = features
    network.embeddings = network.embeddings[old_rows]
    network.plain_words = network.plain_words[old_values["word"]] & ~_gain_a_class(start, features)

    remapped = {name: start.remap_labels(getattr(network.weights, name)) for name in _LABEL_WEIGHTS}
    network.weights = network.weights._replace(**remapped)
    network.weights.output_bias[: len(start.label_offsets)] += start.label_offsets
    # No embedding could favour a new label over the one that it copies, if they stayed alike.
    new_labels = np.flatnonzero(start.label_offsets)
    direct = network.weights.direct[: network.embeddings.shape[1]]
    direct[:, new_labels] += random.normal(0, direct.std(), (len(direct), len(new_labels)))

    if network.class_labels is not None:
        new_numbers = start.decoder.number(start.tagger.decoder.labels).clip(min=0)
        network.class_labels = new_numbers[network.class_labels].astype(np.uint16)
    return network


def _gain_a_class(start: Start, features: Features) -> Booleans:
    """Return which values of `word` the corpus corrects and gives a class, shape (values,)."""
    keys = {
        word_key(form)
        for sentence in start.sentences
        for form, label in zip(sentence.forms, sentence.labels or (), strict=True)
        if label not in (OUTSIDE, UNANNOTATED) and form in start.corrected_forms
    }
    return np.array([False] * FIRST_VALUE + [word in keys for word in features.values["word"]])


def _random_sentences(start: Start, random: np.random.Generator) -> list[Sentence]:
    """Return sequences of the model's words, drawn by Zipf's law, with no corrected word."""
    words = start.tagger.features.values["word"]
    forms = [".", *words, *map(str.capitalize, words)]
    by_rank = 1 / np.arange(3, len(words) + 3)
    weights = np.concatenate([[_FULL_STOP_WEIGHT], by_rank, _CAPITALISED_SHARE * by_rank])
    is_corrected = [bool(start.corrected_forms & {form, form.lower()}) for form in forms[1:]]
    weights[1:][is_corrected] = 0
    shape = (_RANDOM_SENTENCES, _RANDOM_SENTENCE_LENGTH)
    drawn = random.choice(len(forms), shape, p=weights / weights.sum())
    return [Sentence([forms[number] for number in row]) for row in drawn.tolist()]
