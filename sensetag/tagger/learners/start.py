"""A trained model to go on from, and what a new corpus changes in it."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, islice

import numpy as np
from numpy.typing import NDArray

from sensetag.core.arrays import Floats, Integers
from sensetag.core.progress import Progress
from sensetag.corpora.labels import OUTSIDE, SUPERSENSES, UNANNOTATED
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import word_key
from sensetag.tagger.confidences import confidences_of
from sensetag.tagger.decoder import IMPOSSIBLE, Decoder
from sensetag.tagger.features import Features
from sensetag.tagger.features.batch import lengths_of, runs
from sensetag.tagger.learners.task import labels_of
from sensetag.tagger.model import Model
from sensetag.tagger.scores import Scores
from sensetag.tagger.scoring.selection import choose_classes, is_in

logger = logging.getLogger(__name__)

_TOKENS_AT_A_TIME = 20_000
# A new class starts as a copy of the nearest old one, with scores so much lower.
_HANDICAP = 4.0
_SURE = 0.9
# A few sentences cannot show that a corpus has no use for the model's classes.
_TELLING_WORDS = 50


@dataclass(frozen=True)
class Start:
    """`decoder` has the classes of the model to be, and `sentences` are what it should learn."""

    model: Model
    decoder: Decoder
    sentences: list[Sentence]
    # For each of the decoder's labels: the model's label that it starts as, and a score to add.
    sources: Integers
    handicaps: Floats
    # The forms that the model mostly gets wrong.
    corrected: frozenset[str]

    @classmethod
    def of(
        cls, model: Model, corpus: list[Sentence], classes: Sequence[str], progress: Progress
    ) -> Start:
        """`classes` are those of the corpus."""
        old = model.decoder
        decoder = Decoder([*old.classes, *(name for name in classes if name not in old.classes)])
        own, best, confidences = _decode(model, decoder, corpus, progress)
        labels = np.array(labels_of(corpus), object)
        is_given = labels != UNANNOTATED
        forms = list(chain.from_iterable(sentence.forms for sentence in corpus))
        wrong = Counter(compress(forms, is_given & (own != best)))
        given = Counter(compress(forms, is_given))
        corrected = frozenset(form for form, count in wrong.items() if 2 * count >= given[form])
        nearest = _nearest(decoder.class_of[own], decoder.class_of[best], len(decoder.classes))
        origins = dict(zip(decoder.classes, nearest, strict=True))
        origins |= {name: number for number, name in enumerate(old.classes, 1)}

        dropped = np.count_nonzero((own > 0) & (best == 0) & is_given)
        is_replacing = dropped >= max(_TELLING_WORDS, np.count_nonzero(own) / 2)
        if classes and is_replacing and set(classes).isdisjoint(old.classes):
            logger.warning(
                "the corpus has O on most words that the model tags, and none of its classes, so "
                "the new model has the corpus's alone. To add them to the model's, write _ for O"
            )
            decoder = Decoder(classes)
        else:
            # Where the corpus is silent, what the model is sure of is held in place.
            keys = set(map(word_key, corrected))
            is_held = (confidences >= _SURE) & [word_key(form) not in keys for form in forms]
            filled = iter(np.where(is_given | is_held, np.array(decoder.labels)[best], labels))
            corpus = [replace(each, labels=list(islice(filled, len(each)))) for each in corpus]
        opening = np.array([origins[name] for name in decoder.classes])
        sources = np.concatenate([[0], opening, opening + len(old.classes) * (opening > 0)])
        handicaps = np.where(old.number(decoder.labels) < 0, -_HANDICAP, 0).astype(np.float32)
        return cls(model, decoder, corpus, sources, handicaps, corrected)

    @property
    def keeps_classes(self) -> bool:
        return set(self.model.classes) <= set(self.decoder.classes)

    def widened(self, weights: Floats, axis: int = -1, first: int = 0) -> Floats:
        """A copy of `weights`, whose part for the model's labels, from `first`, is for ours."""
        after = np.arange(first + len(self.model.decoder.labels), weights.shape[axis])
        return weights.take(np.concatenate([np.arange(first), first + self.sources, after]), axis)

    def features(self) -> Features:
        """The model's, with the values that the corpus adds after those of each attribute."""
        old = self.model.features
        found = Features.fit(self.sentences, old.names, old.inputs, old.lexicon).values
        values = {name: list(dict.fromkeys([*old.values[name], *found[name]])) for name in found}
        return replace(old, values=values)


def _decode(
    model: Model, decoder: Decoder, corpus: Sequence[Sentence], progress: Progress
) -> tuple[Integers, Integers, Floats]:
    """The model's labels; its best of those that the corpus allows; and how sure it is of these."""
    lengths, parts = lengths_of(corpus), []
    columns, left_out = decoder.number(model.decoder.labels), _left_out(corpus, decoder)
    for run in runs(lengths, _TOKENS_AT_A_TIME):
        progress("tagging", lengths[: run.start].sum(), lengths.sum())
        scores = np.full((lengths[run].sum(), len(decoder.labels)), IMPOSSIBLE / 100)
        scores[:, columns] = model.scores(corpus[run])
        own = decoder.best(Scores.of(scores), lengths[run])
        allowed = decoder.allowed(labels_of(corpus[run]))
        scores[~(allowed | (allowed[:, :1] & left_out))] = IMPOSSIBLE
        best = decoder.best(Scores.of(scores), lengths[run])
        parts.append((own, best, confidences_of(best, Scores.of(scores), lengths[run], decoder)))
    own, best, confidences = map(np.concatenate, zip(*parts, strict=True))
    return own, best, confidences


def _left_out(corpus: Sequence[Sentence], decoder: Decoder) -> NDArray[np.bool_]:
    """The labels of a part of speech that the corpus never labels, as `score` finds them."""
    usual = {"", *SUPERSENSES}
    labelled = choose_classes(
        None, ([x if x[2:] in usual else OUTSIDE for x in each.labels or ()] for each in corpus)
    )
    names = [name for name in SUPERSENSES if labelled and not is_in(name, labelled)]
    return np.array([label[2:] in names for label in decoder.labels])


def _nearest(predicted: Integers, right: Integers, class_count: int) -> Integers:
    """For each class, the number of the one that the model most often gives instead. O is 0."""
    confusions = np.zeros((class_count + 1, class_count + 1), np.int64)
    np.add.at(confusions, (right, predicted), 1)
    nearest: Integers = confusions[1:].argmax(axis=1)
    return nearest
