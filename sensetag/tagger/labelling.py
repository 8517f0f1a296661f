"""The steps from sentences to labels: features, scores, the decoder, pooled names and senses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sensetag.core.arrays import Booleans, Floats, Integers, hash_runs, ranges, sentence_slices
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.contexts import document_numbers
from sensetag.tagger.decoder import Decoder, Scores
from sensetag.tagger.features.batch import Batch, lengths_of
from sensetag.tagger.systems import Tagger

if TYPE_CHECKING:
    from sensetag.tagger.senses import SenseScores

# Added to each probability, so that no one mention of a name can rule a class out for the others.
_SMOOTHING = 0.05
# A mention keeps its own class where its context favours that by more than 1 / this.
_EXCEPTION = 0.01


@dataclass
class Labelling:
    """A model's answer for some sentences. Each array has a row for each token.

    Attributes:
        path: The numbers of the best labels.
        confidences: Their probabilities, if they were asked for.
        class_probabilities: Of O and each class, shape (tokens, classes + 1), if asked for.
        senses: At the start of a span, its synset's name if it has one, and else None.
        sense_confidences: The senses' probabilities.
    """

    path: Integers
    confidences: Floats | None = None
    class_probabilities: Floats | None = None
    senses: list[str | None] | None = None
    sense_confidences: Floats | None = None


def label_sentences(
    tagger: Tagger,
    sentences: Sequence[Sentence],
    with_confidences: bool = False,
    with_class_probabilities: bool = False,
) -> Labelling:
    """Return the labelling of `sentences`. Names are pooled among these sentences alone."""
    decoder = tagger.decoder
    lengths = lengths_of(sentences)
    token_count = int(lengths.sum())
    labelling = Labelling(np.empty(token_count, np.int64))
    if with_confidences or tagger.scorer.has_senses:
        labelling.confidences = np.empty(token_count, np.float32)
    if with_class_probabilities:
        shape = (token_count, len(decoder.classes) + 1)
        labelling.class_probabilities = np.empty(shape, np.float32)

    names = NamePool(decoder, tagger.temperature)
    documents = document_numbers(sentences) if tagger.pools_names else None
    sense_scores: list[tuple[slice, SenseScores]] = []
    # Batches are of equal size, since a short last one would share little work between its tokens.
    batch_count = token_count // tagger.scorer.batch_tokens + 1
    tokens = slice(0, 0)
    for part in sentence_slices(lengths, token_count // batch_count + 1):
        batch = tagger.encode(sentences[part])
        tokens = slice(tokens.stop, tokens.stop + len(batch.types))
        scores, senses = tagger.scorer.scores_and_senses(batch)
        path = decoder.best(scores, batch.lengths)
        labelling.path[tokens] = path
        if senses:
            sense_scores.append((tokens, senses))
        if documents is not None:
            names.add(batch, scores, path, documents[part])
        if labelling.class_probabilities is not None:
            calibrated = scores.at() / np.float32(tagger.temperature)
            marginals = decoder.marginals(calibrated, batch.lengths)
            labelling.class_probabilities[tokens] = decoder.by_class(marginals)
        if labelling.confidences is not None:
            labelling.confidences[tokens] = _confidences(tagger, path, scores, batch.lengths)

    names.settle(labelling.path, labelling.confidences, labelling.class_probabilities)
    if sense_scores:
        _choose_senses(labelling, sense_scores, len(decoder.classes))
    return labelling


def _confidences(tagger: Tagger, path: Integers, scores: Scores, lengths: Integers) -> Floats:
    """Return the probability of each label of `path`. The `scores` may be overwritten."""
    if not tagger.scorer.reads_context:
        return tagger.decoder.confidences(path, scores, lengths, tagger.temperature)
    # In float32, a matrix product rounds a row by its place, which depends on what was cached.
    calibrated = scores.at().astype(np.float64) / tagger.temperature
    return tagger.decoder.marginals(calibrated, lengths)[np.arange(len(path)), path]


def _choose_senses(
    labelling: Labelling, sense_scores: Sequence[tuple[slice, SenseScores]], class_count: int
) -> None:
    """Set the labelling's senses, given the tokens and the sense scores of each batch."""
    path = labelling.path
    starts = np.flatnonzero(path <= class_count)
    span_lengths = np.zeros(len(path), np.int64)
    span_lengths[starts] = np.diff(starts, append=len(path))
    span_lengths[path == 0] = 0
    chosen = [senses.choose(path[tokens], span_lengths[tokens]) for tokens, senses in sense_scores]
    labelling.senses = [name for names, _ in chosen for name in names]
    shares = np.concatenate([shares for _, shares in chosen])
    assert labelling.confidences is not None
    labelling.sense_confidences = shares * labelling.confidences


class Mentions(NamedTuple):
    """Capitalised noun spans. Each array has a row for each.

    Attributes:
        starts: The span's first token.
        lengths: Its number of tokens.
        is_mid_sentence: Whether a token of its sentence precedes it.
        names: A hash of its document and its words.
        scores: The calibrated score of each class of nouns, shape (mentions, classes).
    """

    starts: Integers
    lengths: Integers
    is_mid_sentence: Booleans
    names: Integers
    scores: Floats


class NamePool:
    """Pools what a document says of each name, so that one name keeps one class.

    It gathers mentions batch by batch, and numbers tokens across the batches.
    """

    def __init__(self, decoder: Decoder, temperature: float) -> None:
        self._class_count = len(decoder.classes)
        self._temperature = np.float32(temperature)
        self._opens_noun = np.array([label.startswith("B-noun.") for label in decoder.labels])
        self._noun_labels = np.flatnonzero(self._opens_noun)
        self._batches: list[Mentions] = []
        self._token_count = 0

    def add(self, batch: Batch, scores: Scores, path: Integers, documents: Integers) -> None:
        """Note a batch's mentions. `path` has its labels, and `documents` a number a sentence."""
        if not len(self._noun_labels):
            return
        is_capitalised = batch.is_capitalised[batch.types]
        starts = np.flatnonzero(is_capitalised & self._opens_noun[path])
        boundaries = np.append(np.flatnonzero(path <= self._class_count), len(path))
        stops = boundaries[np.searchsorted(boundaries, starts, side="right")]
        ends_in_capital = is_capitalised[stops - 1]
        lengths = (stops - starts)[ends_in_capital]
        starts = starts[ends_in_capital]

        span_scores = scores.at(starts)[:, self._noun_labels]
        inside_tokens = ranges(starts + 1, lengths - 1)
        inside_scores = scores.at(inside_tokens)[:, self._noun_labels + self._class_count]
        np.add.at(span_scores, np.repeat(np.arange(len(starts)), lengths - 1), inside_scores)
        span_scores /= self._temperature

        sentences = np.searchsorted(batch.starts, starts, side="right") - 1
        names = hash_runs(batch.hashes[batch.types], starts, lengths) + documents[sentences]
        is_mid_sentence = starts > batch.starts[sentences]
        starts += self._token_count
        self._batches.append(Mentions(starts, lengths, is_mid_sentence, names, span_scores))
        self._token_count += len(path)

    def settle(
        self, path: Integers, confidences: Floats | None, class_probabilities: Floats | None
    ) -> None:
        """Give each mention the class that it and its namesakes favour, in the given arrays.

        Spans keep their extent.
        """
        if not self._batches:
            return
        mentions = Mentions(*map(np.concatenate, zip(*self._batches, strict=True)))
        _, names = np.unique(mentions.names, return_inverse=True)
        # A word that is capitalised only at the start of a sentence is no name.
        is_name = np.bincount(names, mentions.is_mid_sentence) > 0
        is_pooled = (is_name & (np.bincount(names) > 1))[names]
        starts = mentions.starts[is_pooled]
        lengths = mentions.lengths[is_pooled]
        names = names[is_pooled]

        own = _softmax(mentions.scores[is_pooled])
        evidence = np.log(own + _SMOOTHING)
        totals = np.column_stack([np.bincount(names, column) for column in evidence.T])
        from_namesakes = _softmax(totals[names] - evidence)
        pooled = own * (from_namesakes + _EXCEPTION)
        pooled /= pooled.sum(axis=1, keepdims=True)

        tokens = ranges(starts, lengths)
        mention_of_token = np.repeat(np.arange(len(starts)), lengths)
        old_classes = np.searchsorted(self._noun_labels, path[starts])
        # The labels B- and I- of a class lie a fixed distance apart, so both shift alike.
        shifts = self._noun_labels[pooled.argmax(axis=1)] - path[starts]
        path[tokens] += shifts[mention_of_token]
        if confidences is not None:
            gains = pooled.max(axis=1) / own[np.arange(len(starts)), old_classes]
            confidences[tokens] = np.minimum(confidences[tokens] * gains[mention_of_token], 1)
        if class_probabilities is not None:
            cells = (tokens[:, None], self._noun_labels)
            noun_probabilities = class_probabilities[cells].sum(axis=1, keepdims=True)
            class_probabilities[cells] = noun_probabilities * pooled[mention_of_token]


def _softmax(scores: Floats) -> Floats:
    shares: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares
