"""What a system's `adapt` is given: a trained tagger, and what a new corpus changes in it."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from sensetag.core.arrays import Booleans, Floats, Integers, sentence_slices
from sensetag.core.progress import Progress
from sensetag.corpora.labels import OUTSIDE, SUPERSENSES, UNANNOTATED
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import word_key
from sensetag.tagger.decoder import IMPOSSIBLE, Decoder, Scores
from sensetag.tagger.features import Features
from sensetag.tagger.features.batch import lengths_of
from sensetag.tagger.scoring import choose_classes, is_in_classes
from sensetag.tagger.systems import Tagger
from sensetag.tagger.systems.task import labels_of

logger = logging.getLogger(__name__)

_TOKENS_AT_A_TIME = 20_000
# A new class starts as a copy of the old class that it is most often confused with, plus this.
_NEW_LABEL_OFFSET = -4.0
# Where the corpus has `_`, the old tagger's label is kept from this confidence up.
_MIN_KEPT_CONFIDENCE = 0.9
# A few sentences cannot show that a corpus has no use for the old classes.
_MIN_DROPPED_WORDS = 50


@dataclass(frozen=True)
class Start:
    """The starting point of an adaptation.

    Attributes:
        tagger: The old tagger, which must be left as it is.
        decoder: The new tagger's labels: the old classes and then the new, or the corpus's alone.
        sentences: The corpus to learn, with `_` filled in where the old tagger is sure.
        source_labels: The old label whose weights each label starts with, shape (labels,).
        label_offsets: What to add to each label's bias, shape (labels,). It is 0 for an old label.
        corrected_forms: The forms whose labels the old tagger mostly gets wrong.
    """

    tagger: Tagger
    decoder: Decoder
    sentences: list[Sentence]
    source_labels: Integers
    label_offsets: Floats
    corrected_forms: frozenset[str]

    @classmethod
    def of(
        cls, tagger: Tagger, corpus: list[Sentence], classes: Sequence[str], progress: Progress
    ) -> Start:
        """Compare the tagger's labels with those of `corpus`, whose classes are `classes`."""
        old = tagger.decoder
        union = Decoder([*old.classes, *(name for name in classes if name not in old.classes)])
        decoded = _decode(tagger, union, corpus, progress)
        is_annotated = np.array(labels_of(corpus), object) != UNANNOTATED
        corrected_forms = _corrected_forms(corpus, decoded, is_annotated)

        has_other_classes = bool(classes) and set(classes).isdisjoint(old.classes)
        if has_other_classes and _drops_most_spans(decoded, is_annotated):
            logger.warning(
                "the corpus has O on most words that the model tags, and none of its classes, so "
                "the new model has the corpus's alone. To add them to the model's, write _ for O"
            )
            decoder = Decoder(classes)
        else:
            decoder = union
            corpus = _filled_in(corpus, union, decoded, is_annotated, corrected_forms)

        source_of_class = _source_classes(old, union, decoded)
        begin = np.array([source_of_class[name] for name in decoder.classes])
        inside = np.where(begin > 0, begin + len(old.classes), 0)
        is_new = old.number(decoder.labels) < 0
        return cls(
            tagger=tagger,
            decoder=decoder,
            sentences=corpus,
            source_labels=np.concatenate([[0], begin, inside]),
            label_offsets=np.where(is_new, _NEW_LABEL_OFFSET, 0).astype(np.float32),
            corrected_forms=corrected_forms,
        )

    @property
    def keeps_classes(self) -> bool:
        """Whether the new tagger has every class of the old one."""
        return set(self.tagger.decoder.classes) <= set(self.decoder.classes)

    def remap_labels(self, weights: Floats, axis: int = -1, first: int = 0) -> Floats:
        """Return a copy of `weights` with its label axis remapped to the new label set.

        The old labels start at index `first` of `axis`. What lies before and after them is kept.
        """
        before = np.arange(first)
        after = np.arange(first + len(self.tagger.decoder.labels), weights.shape[axis])
        return weights.take(np.concatenate([before, first + self.source_labels, after]), axis)

    def extended_features(self) -> Features:
        """Return the old features, with the corpus's new values after each attribute's old ones."""
        old = self.tagger.features
        found = Features.fit(self.sentences, old.names, old.inputs, old.lexicon).values
        values = {name: list(dict.fromkeys([*old.values[name], *found[name]])) for name in found}
        return replace(old, values=values)


class _Decoded(NamedTuple):
    """The old tagger's view of the corpus. Each array has shape (tokens,).

    Attributes:
        predicted: Its own labels.
        constrained: Its best labels among those that the corpus allows.
        confidences: The probabilities of the constrained labels.
    """

    predicted: Integers
    constrained: Integers
    confidences: Floats


def _decode(
    tagger: Tagger, union: Decoder, corpus: Sequence[Sentence], progress: Progress
) -> _Decoded:
    """Decode the corpus with the labels of `union`, which has the old classes and the new."""
    lengths = lengths_of(corpus)
    old_columns = union.number(tagger.decoder.labels)
    is_never_annotated = _labels_never_annotated(corpus, union)
    predicted = []
    constrained = []
    confidences = []
    for part in sentence_slices(lengths, _TOKENS_AT_A_TIME):
        progress("tagging", lengths[: part.start].sum(), lengths.sum())
        # A new label is very unlikely, but far likelier than one that the corpus rules out.
        scores = np.full((lengths[part].sum(), len(union.labels)), IMPOSSIBLE / 100)
        scores[:, old_columns] = tagger.scores(corpus[part])
        predicted.append(union.best(Scores.of(scores), lengths[part]))

        allowed = union.allowed(labels_of(corpus[part]))
        allows_outside = allowed[:, :1]
        scores[~(allowed | (allows_outside & is_never_annotated))] = IMPOSSIBLE
        path = union.best(Scores.of(scores), lengths[part])
        constrained.append(path)
        confidences.append(union.confidences(path, Scores.of(scores), lengths[part]))
    return _Decoded(
        np.concatenate(predicted), np.concatenate(constrained), np.concatenate(confidences)
    )


def _labels_never_annotated(corpus: Sequence[Sentence], decoder: Decoder) -> Booleans:
    """Return which labels are of a part of speech that the corpus leaves out, shape (labels,).

    The corpus's O says nothing against these. The rule is the one that `score` uses.
    """
    usual = {"", *SUPERSENSES}
    supersense_labels = (
        [label if label[2:] in usual else OUTSIDE for label in sentence.labels or ()]
        for sentence in corpus
    )
    annotated = choose_classes(None, supersense_labels)
    left_out = {name for name in SUPERSENSES if annotated and not is_in_classes(name, annotated)}
    return np.array([label[2:] in left_out for label in decoder.labels])


def _corrected_forms(
    corpus: Sequence[Sentence], decoded: _Decoded, is_annotated: Booleans
) -> frozenset[str]:
    """Return the forms that the tagger gets wrong on half or more of their annotated tokens."""
    forms = [form for sentence in corpus for form in sentence.forms]
    annotated = Counter(compress(forms, is_annotated))
    wrong = Counter(compress(forms, is_annotated & (decoded.predicted != decoded.constrained)))
    return frozenset(form for form, count in wrong.items() if 2 * count >= annotated[form])


def _drops_most_spans(decoded: _Decoded, is_annotated: Booleans) -> bool:
    """Return whether the corpus has O on most of the tokens that the tagger gives a class."""
    is_tagged = decoded.predicted > 0
    dropped = np.count_nonzero(is_tagged & (decoded.constrained == 0) & is_annotated)
    return bool(dropped >= max(_MIN_DROPPED_WORDS, np.count_nonzero(is_tagged) / 2))


def _filled_in(
    corpus: Sequence[Sentence],
    decoder: Decoder,
    decoded: _Decoded,
    is_annotated: Booleans,
    corrected_forms: frozenset[str],
) -> list[Sentence]:
    """Return the corpus with the tagger's sure labels for `_`, but not on a word it corrects."""
    corrected_keys = set(map(word_key, corrected_forms))
    is_corrected = np.array(
        [word_key(form) in corrected_keys for sentence in corpus for form in sentence.forms]
    )
    is_sure = (decoded.confidences >= _MIN_KEPT_CONFIDENCE) & ~is_corrected
    constrained = np.array(decoder.labels, object)[decoded.constrained]
    labels = iter(np.where(is_annotated | is_sure, constrained, UNANNOTATED))
    return [replace(sentence, labels=list(islice(labels, len(sentence)))) for sentence in corpus]


def _source_classes(old: Decoder, union: Decoder, decoded: _Decoded) -> dict[str, int]:
    """Return the number of the old class that each class starts as, with 0 for O.

    An old class starts as itself, and a new one as the class most often predicted in its place.
    """
    confusions = np.zeros((len(union.classes) + 1,) * 2, np.int64)
    cells = (union.class_of[decoded.constrained], union.class_of[decoded.predicted])
    np.add.at(confusions, cells, 1)
    sources = dict(zip(union.classes, confusions[1:].argmax(axis=1).tolist(), strict=True))
    sources.update({name: number for number, name in enumerate(old.classes, 1)})
    return sources
