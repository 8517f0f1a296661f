"""The steps from sentences to labels: features, scores, the decoder, pooled names and senses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sensetag.core.arrays import Floats, Integers, sentence_slices
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.contexts import context_numbers, document_numbers
from sensetag.tagger.decoder import Scores
from sensetag.tagger.features.batch import lengths_of
from sensetag.tagger.names import NamePool
from sensetag.tagger.senses import SenseScores
from sensetag.tagger.systems import Tagger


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
    pools_names: bool,
    with_confidences: bool = False,
    with_class_probabilities: bool = False,
) -> Labelling:
    """Return the labelling of sentences that pool their names with no others."""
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
    documents = document_numbers(sentences) if pools_names else None
    sense_scores: list[tuple[slice, SenseScores]] = []
    # Batches are of equal size, since a short last one would share little work between its tokens.
    batch_count = token_count // tagger.scorer.batch_tokens + 1
    tokens = slice(0, 0)
    for part in sentence_slices(lengths, token_count // batch_count + 1):
        contexts = context_numbers(sentences[part]) if tagger.scorer.reads_context else None
        batch = tagger.features.encode(sentences[part], contexts)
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


fill_in = lambda model, sentences, confidence: model.annotate(sentences, confidence)  # type: ignore  # noqa  # MOVED
