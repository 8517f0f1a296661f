"""Where the network finds each token's neighbours. Past a sentence's end is -1."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sensetag.core.arrays import Floats, Integers
from sensetag.tagger.features.batch import Batch, runs, shifted

NEAR = (-2, -1, 0, 1, 2)
# The halves of the near layer that the far layer reads, each as an offset and the first or second.
Window = tuple[tuple[int, int], ...]
OF_CONTENT_WORDS: Window = ((-1, 0), (0, 0), (0, 1), (1, 1))
OF_ALL_TOKENS: Window = ((-2, 0), (-2, 1), (0, 0), (0, 1), (2, 0), (2, 1))


class Places(NamedTuple):
    """Some sentences. A *word* is a token that is not plain, and so is scored by its context."""

    # Each word's token, its type, and its sentence among those that have words.
    tokens: Integers
    types: Integers
    sentences: Integers
    # The near layer: each sentence's first row, and its rows' number as a column.
    firsts: Integers
    lengths: Floats
    # For each of NEAR, the type that far from each row.
    around: Integers
    # Each word's row there, and the half rows in its window.
    rows: Integers | slice
    halves: Integers
    # The words that have several classes, and their rivals.
    ambiguous: Integers
    rivals: Integers


def find_places(batch: Batch, tokens: Integers, window: Window, size: int) -> Iterator[Places]:
    """The batch in runs of sentences with about `size` content words, which are at `tokens`."""
    counts = np.diff(tokens.searchsorted(batch.starts), append=len(tokens))
    if window is OF_CONTENT_WORDS:
        read, lengths, rows = tokens, counts, None
    else:
        read, lengths = batch.tokens_of(np.flatnonzero(counts)), batch.lengths
        rows = read.searchsorted(tokens)
    counts, lengths = counts[counts > 0], lengths[counts > 0]
    around, types = shifted(batch.types, batch.lengths, NEAR, read), batch.types.take(tokens)

    groups = list(runs(counts, size)) or [slice(0, 0)]
    first_sentences = np.array([0, *(group.stop for group in groups)])
    firsts, words = np.append(0, lengths.cumsum()), np.append(0, counts.cumsum())[first_sentences]
    first_rows = firsts[first_sentences]
    sentences = np.arange(len(counts)) - first_sentences[:-1].repeat(np.diff(first_sentences))
    sentences = sentences.repeat(counts)
    own = np.arange(len(read)) - first_rows[:-1].repeat(np.diff(first_rows))
    offsets, sides = zip(*window, strict=True)
    halves = np.maximum(2 * shifted(own, lengths, offsets, rows).T + sides, -1, order="C")
    ambiguous = np.flatnonzero(batch.candidate_classes[:, 0].take(types))
    rivals = batch.candidate_classes.take(types.take(ambiguous), axis=0)

    sizes = lengths.astype(np.float32)[:, None]
    bounds = first_sentences, first_rows, words, ambiguous.searchsorted(words)
    slices = ([slice(*pair) for pair in pairwise(each.tolist())] for each in bounds)
    for group, near, ours, doubtful in zip(*slices, strict=True):
        yield Places(
            tokens[ours],
            types[ours],
            sentences[ours],
            firsts[group] - near.start,
            sizes[group],
            around[:, near],
            slice(None) if rows is None else rows[ours] - near.start,
            halves[ours],
            ambiguous[doubtful] - ours.start,
            rivals[doubtful],
        )
