"""The steps from sentences to their labels: features, scores, the decoder and pooled names."""

from __future__ import annotations

from itertools import repeat
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from sensetag.core.arrays import Floats, Integers
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.confidences import confidences_of
from sensetag.tagger.features.batch import lengths_of, runs
from sensetag.tagger.names import Mentions, document_numbers

if TYPE_CHECKING:
    from sensetag.tagger.model import Model

BATCH_TOKENS = 40_000

Item = TypeVar("Item")


def fill_in(
    model: Model, sentences: list[Sentence], confidence: bool, documents: Integers | None = None
) -> None:
    """Give the sentences themselves their labels. `documents` has a number for each."""
    lengths = lengths_of(sentences)
    confidences = np.empty(lengths.sum(), np.float32) if confidence else None
    labels, lemmas = find_labels(model, sentences, documents, confidences), model.lemmas
    columns = repeat(None) if confidences is None else in_runs(confidences.tolist(), lengths)
    for sentence, own, column in zip(sentences, labels, columns, strict=False):
        sentence.labels, sentence.confidences, sentence.lemmatiser = own, column, lemmas


def find_labels(
    model: Model,
    sentences: list[Sentence],
    documents: Integers | None = None,
    confidences: Floats | None = None,
    by_class: Floats | None = None,
) -> list[list[str]]:
    """Also fills in whichever of `confidences` and `by_class` is given."""
    lengths, decoder = lengths_of(sentences), model.decoder
    total, start, mentions = int(lengths.sum()), 0, Mentions(decoder, model.temperature)
    if model.pools_names and documents is None:
        documents = document_numbers(sentences)
    path = np.empty(total, np.int64)
    # A network needs little memory for a token, and is quicker on longer batches.
    most = BATCH_TOKENS * (3 if model.scorer.kind == "network" else 1)
    # Equal parts, since a short last part would share little work between its tokens.
    for run in runs(lengths, total // (total // most + 1) + 1):
        batch = model.features.encode(sentences[run])
        scores, ours = model.scorer.scores(batch), slice(start, start + len(batch.types))
        path[ours], start = decoder.best(scores, batch.lengths), ours.stop
        if model.pools_names and documents is not None:
            mentions.add(batch, scores, path[ours], documents[run])
        if by_class is not None:
            calibrated = scores.at() / np.float32(model.temperature)
            by_class[ours] = decoder.by_class(decoder.marginals(calibrated, batch.lengths))
        if confidences is not None:
            confidences[ours] = confidences_of(
                path[ours], scores, batch.lengths, decoder, model.temperature
            )
    mentions.settle(path, confidences, by_class)
    return in_runs(np.array(decoder.labels, object)[path].tolist(), lengths)


def in_runs(items: list[Item], lengths: Integers) -> list[list[Item]]:
    ends = np.cumsum(lengths).tolist()
    return [items[start:end] for start, end in zip([0, *ends], ends, strict=False)]
