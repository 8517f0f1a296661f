"""Adapts the small network. Beside the new corpus it rehearses its old answers, to keep them.

Its training text is not at hand, so it rehearses on random words.
"""

from dataclasses import replace

import numpy as np

from sensetag.core.arrays import Floats
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import word_key
from sensetag.tagger.features import FIRST_VALUE, Features
from sensetag.tagger.features.batch import Batch, minibatches
from sensetag.tagger.learners.network import Learner
from sensetag.tagger.learners.start import Start
from sensetag.tagger.learners.task import Task
from sensetag.tagger.model import Model
from sensetag.tagger.scorers.network import Network, Weights
from sensetag.tagger.soft_targets import SoftTargets

_STEPS, _MIN_PASSES, _MAX_PASSES = 200, 4, 100
_BATCH_TOKENS, _RATE_FACTOR = 300, 0.35
# What serves every word moves slowly: the layers take a part of each step, and AdaGrad starts from
# large squares for the embeddings of shapes, affixes and the like.
_LAYER_GAIN, _SHARED_SQUARES = 0.1, 4.0
# A word that is corrected once must be learnt, so it takes long steps and is seldom hidden.
_CORRECTED_GAIN, _HIDING = 2.0, 0.1
_RANDOM_SENTENCES, _LENGTH, _REHEARSED_IN_A_STEP = 2500, 15, 30
_CAPITALISED_SHARE = 0.1
_BY_LABEL = ("direct", "output", "output_bias")


def adapt(task: Task, start: Start) -> Model:
    features, random = start.features(), task.random
    network, made_up = _grown(start, features, random), _random_sentences(start, random)
    old_answers = SoftTargets.given_by(task.model(features, replace(network)), made_up)
    corpus, count = features.encode([*task.sentences, *made_up]), len(task.sentences)
    learner = _Adapter(network, corpus, start, random)

    steps = corpus.lengths[:count].sum() // _BATCH_TOKENS + 1
    passes = task.passes or min(max(_STEPS // steps, _MIN_PASSES), _MAX_PASSES)
    rehearsed = _REHEARSED_IN_A_STEP if start.keeps_classes else 0
    # A copy that meets only the corpus's types, since each pass works out all that it has met.
    own_features = replace(features)
    for number in range(passes):
        given = SoftTargets.given_by(task.model(own_features, replace(network)), task.sentences)
        soft_targets = SoftTargets.joined([given, old_answers])
        groups = minibatches(corpus.lengths[:count], _BATCH_TOKENS, random)
        for step, sentences in enumerate(groups):
            done = (number + step / len(groups)) / passes
            task.progress("training", round(1000 * done), 1000)
            chosen = np.append(sentences, count + random.integers(len(made_up), size=rehearsed))
            targets = soft_targets.targets(corpus.tokens_of(chosen), len(task.decoder.labels))
            learner.update(corpus.select(chosen), targets, _RATE_FACTOR * (1 - done))
    return task.model(features, learner.finished())


class _Adapter(Learner):
    """Scales each weight's steps by how much it has to learn, and how much to forget."""

    def __init__(
        self, network: Network, corpus: Batch, start: Start, random: np.random.Generator
    ) -> None:
        super().__init__(network, corpus, start.decoder, random)
        first_rows, values = network.features.first_rows, network.features.values.values()
        # Only a word's own rows are ever hidden. Of those, the unknown and the blank are shared.
        is_named = np.concatenate([[False] * FIRST_VALUE + list(map(bool, v)) for v in values])
        is_own, self.hiding = is_named & (self.hiding > 0), np.minimum(self.hiding, _HIDING)
        self.squares[0][~is_own] = _SHARED_SQUARES
        is_corrected = [form in start.corrected for forms in corpus.forms for form in forms]
        rows = np.unique(corpus.attributes[corpus.types[is_corrected]] + first_rows)
        self.corrected = rows[is_own[rows]]

        gain = _LAYER_GAIN if start.keeps_classes else 1.0
        by_label = np.full_like(network.weights.output_bias, gain)
        by_label[np.flatnonzero(start.handicaps)] = 1
        self.gains = [by_label if name in _BY_LABEL else gain for name in Weights._fields]

    def update(
        self, batch: Batch, targets: Floats, rate_factor: float, weights: Floats | None = None
    ) -> None:
        embeddings, layers = self.tables[0], self.network.weights
        rows, before = embeddings[self.corrected], [each.copy() for each in layers]
        super().update(batch, targets, rate_factor, weights)
        embeddings[self.corrected] = rows + _CORRECTED_GAIN * (embeddings[self.corrected] - rows)
        for layer, earlier, gain in zip(layers, before, self.gains, strict=True):
            layer[:] = earlier + gain * (layer - earlier)


def _grown(start: Start, features: Features, random: np.random.Generator) -> Network:
    """A copy that can learn the new labels and values. A value starts as the unknown one."""
    old = start.model.scorer
    assert isinstance(old, Network)
    rows = {}
    for name, first in zip(features.names, old.features.first_rows, strict=True):
        numbers = np.arange(features.size(name))
        rows[name] = first + numbers * (numbers < old.features.size(name))
    embeddings = old.embeddings[np.concatenate(list(rows.values()))]

    pairs = (zip(each.forms, each.labels or (), strict=True) for each in start.sentences)
    tagged = {form for each in pairs for form, label in each if label[2:]}
    keys = set(map(word_key, tagged & start.corrected))
    plain_words = old.plain_words[rows["word"] - rows["word"][0]]
    plain_words[FIRST_VALUE:] &= [word not in keys for word in features.values["word"]]

    weights = Weights(*(each.copy() for each in old.weights))
    weights = weights._replace(
        **{name: start.widened(getattr(weights, name)) for name in _BY_LABEL}
    )
    weights.output_bias[: len(start.handicaps)] += start.handicaps
    # No embedding could favour a new label over the one that it copies, if they stayed alike.
    direct, new = weights.direct[: embeddings.shape[1]], np.flatnonzero(start.handicaps)
    direct[:, new] += random.normal(0, direct.std(), (len(direct), len(new)))
    network = replace(
        old, features=features, embeddings=embeddings, weights=weights, plain_words=plain_words
    )
    if old.senses is not None and old.rival_labels is not None:
        labels = np.maximum(start.decoder.number(start.model.decoder.labels), 0)
        network.senses = old.senses[np.arange(old.senses.shape[0])]
        network.rival_labels = labels.astype(old.rival_labels.dtype)[old.rival_labels]
    return network


def _random_sentences(start: Start, random: np.random.Generator) -> list[Sentence]:
    """The model's words, drawn by Zipf's law, but for those that the corpus corrects."""
    words = start.model.features.values["word"]
    forms = [".", *words, *map(str.capitalize, words)]
    by_rank = 1 / np.arange(3, len(words) + 3)
    chances = np.concatenate([[0.1], by_rank, _CAPITALISED_SHARE * by_rank])
    chances[1:] *= [start.corrected.isdisjoint((form, form.lower())) for form in forms[1:]]
    drawn = random.choice(len(forms), (_RANDOM_SENTENCES, _LENGTH), p=chances / chances.sum())
    return [Sentence([forms[number] for number in row]) for row in drawn.tolist()]
