"""Model-labelled text: sentences with the probability that a teacher gives each label."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sensetag.core.arrays import Floats, Integers, ranges, starts_of
from sensetag.core.progress import Progress, silent
from sensetag.corpora.labels import UNANNOTATED
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.decoder import IMPOSSIBLE, Decoder
from sensetag.tagger.features.batch import lengths_of, runs

# The likeliest few labels hold nearly all of a token's probability, in a fraction of the memory.
_LABELS_KEPT = 8
_TOKENS_AT_A_TIME = 20_000


class Teacher(Protocol):
    """A `Model`, or anything else that scores labels."""

    @property
    def decoder(self) -> Decoder: ...

    def scores(self, sentences: Sequence[Sentence]) -> Floats: ...


@dataclass(frozen=True)
class SoftTargets:
    """`labels` and `shares` have a row for each token: its likeliest labels, and how likely."""

    sentences: list[Sentence]
    labels: Integers
    shares: Floats

    @classmethod
    def given_by(
        cls, teacher: Teacher, sentences: Sequence[Sentence], progress: Progress = silent
    ) -> SoftTargets:
        """Labels that the sentences already have are kept, and the teacher fills in each `_`."""
        sentences = [sentence for sentence in sentences if sentence.forms]
        lengths, decoder, parts = lengths_of(sentences), teacher.decoder, []
        for run in runs(lengths, _TOKENS_AT_A_TIME):
            progress("labelling", lengths[: run.start].sum(), lengths.sum())
            part = sentences[run]
            allowed = decoder.allowed(
                [label for each in part for label in each.labels or [UNANNOTATED] * len(each)]
            )
            scores = np.where(allowed, np.float32(0), IMPOSSIBLE)
            if allowed.sum() > len(allowed):
                scores += teacher.scores(part)
            marginals = decoder.marginals(scores, lengths[run])
            labels = np.argsort(-marginals, axis=1)[:, :_LABELS_KEPT]
            shares = np.take_along_axis(marginals, labels, axis=1).astype(np.float16)
            parts.append(cls(part, labels.astype(np.uint16), shares))
        return cls.joined(parts)

    @classmethod
    def joined(cls, parts: Sequence[SoftTargets]) -> SoftTargets:
        return cls(
            [sentence for part in parts for sentence in part.sentences],
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.shares for part in parts]),
        )

    def sample(self, share: float, random: np.random.Generator) -> SoftTargets:
        return self.where(lambda _: random.random() < share)

    def where(self, is_wanted: Callable[[Sequence[str]], bool]) -> SoftTargets:
        """The sentences whose forms are wanted."""
        lengths = lengths_of(self.sentences)
        chosen = np.flatnonzero([is_wanted(sentence.forms) for sentence in self.sentences])
        rows = ranges(starts_of(lengths)[chosen], lengths[chosen])
        return SoftTargets(
            [self.sentences[at] for at in chosen], self.labels[rows], self.shares[rows]
        )

    def respelt(self, respell: Callable[[str], Sequence[str]]) -> SoftTargets:
        """The same targets in other spellings. The parts of a split word each get its labels."""
        words = [list(map(respell, sentence.forms)) for sentence in self.sentences]
        sizes = [len(parts) for sentence in words for parts in sentence]
        sentences = [Sentence([form for parts in each for form in parts]) for each in words]
        return SoftTargets(
            sentences, self.labels.repeat(sizes, axis=0), self.shares.repeat(sizes, axis=0)
        )

    def without_guesses(self, words: Container[str], sure: float) -> SoftTargets:
        """O for each of these words, unless the teacher is this sure of its label."""
        is_listed = [form in words for sentence in self.sentences for form in sentence.forms]
        guesses = np.flatnonzero(is_listed & (self.shares[:, 0] < sure))
        labels, shares = self.labels.copy(), self.shares.copy()
        labels[guesses], shares[guesses] = np.arange(labels.shape[1]), np.eye(1, labels.shape[1])
        return SoftTargets(self.sentences, labels, shares)

    def targets(self, tokens: Integers, width: int) -> Floats:
        """The probability of every label at these tokens."""
        shares = self.shares[tokens].astype(np.float32)
        targets = np.zeros((len(tokens), width), np.float32)
        np.put_along_axis(
            targets, self.labels[tokens], shares / shares.sum(axis=1, keepdims=True), axis=1
        )
        return targets
