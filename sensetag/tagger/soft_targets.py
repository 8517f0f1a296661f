"""Model-labelled text: sentences with the probability that a teacher gives each label."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sensetag.core.arrays import Floats, Integers, ranges, sentence_slices, starts_of
from sensetag.core.progress import Progress, silent
from sensetag.corpora.labels import UNANNOTATED
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.decoder import IMPOSSIBLE
from sensetag.tagger.features.batch import lengths_of
from sensetag.tagger.systems import Tagger

# The likeliest few labels hold nearly all of a token's probability, in a fraction of the memory.
_LABELS_KEPT = 8
_TOKENS_AT_A_TIME = 20_000


@dataclass(frozen=True)
class SoftTargets:
    """Sentences, with a distribution over the labels for each of their tokens.

    Attributes:
        labels: Each token's likeliest labels, best first. Shape (tokens, up to 8).
        shares: Their probabilities in float16, in the same shape.
    """

    sentences: list[Sentence]
    labels: Integers
    shares: Floats

    @classmethod
    def given_by(
        cls, teacher: Tagger, sentences: Sequence[Sentence], progress: Progress = silent
    ) -> SoftTargets:
        """Return the teacher's marginals, given any labels that the sentences already have."""
        sentences = [sentence for sentence in sentences if sentence.forms]
        lengths = lengths_of(sentences)
        parts = []
        for part in sentence_slices(lengths, _TOKENS_AT_A_TIME):
            progress("labelling", lengths[: part.start].sum(), lengths.sum())
            gold = [
                label
                for sentence in sentences[part]
                for label in sentence.labels or [UNANNOTATED] * len(sentence)
            ]
            allowed = teacher.decoder.allowed(gold)
            scores = np.where(allowed, np.float32(0), IMPOSSIBLE)
            # Where every token has one gold label, the teacher has nothing to add.
            if allowed.sum() > len(allowed):
                scores += teacher.scores(sentences[part])
            marginals = teacher.decoder.marginals(scores, lengths[part])
            labels = np.argsort(-marginals, axis=1)[:, :_LABELS_KEPT]
            shares = np.take_along_axis(marginals, labels, axis=1)
            parts.append(cls(sentences[part], labels.astype(np.uint16), shares.astype(np.float16)))
        return cls.joined(parts)

    @classmethod
    def joined(cls, parts: Sequence[SoftTargets]) -> SoftTargets:
        return cls(
            [sentence for part in parts for sentence in part.sentences],
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.shares for part in parts]),
        )

    def select(self, numbers: Integers) -> SoftTargets:
        """Return the targets of the sentences with these numbers."""
        lengths = lengths_of(self.sentences)
        tokens = ranges(starts_of(lengths)[numbers], lengths[numbers])
        sentences = [self.sentences[number] for number in numbers]
        return SoftTargets(sentences, self.labels[tokens], self.shares[tokens])

    def sample(self, share: float, random: np.random.Generator) -> SoftTargets:
        """Return about this share of the sentences, drawn at random."""
        return self.select(np.flatnonzero(random.random(len(self.sentences)) < share))

    def respelt(self, respell: Callable[[str], Sequence[str]]) -> SoftTargets:
        """Return the targets with each form replaced by one or more, which all get its labels."""
        sentences = []
        counts = []
        for sentence in self.sentences:
            replacements = list(map(respell, sentence.forms))
            sentences.append(Sentence([form for forms in replacements for form in forms]))
            counts += list(map(len, replacements))
        labels = self.labels.repeat(counts, axis=0)
        return SoftTargets(sentences, labels, self.shares.repeat(counts, axis=0))

    def probabilities(self, tokens: Integers, label_count: int) -> Floats:
        """Return the probability of every label at `tokens`, shape (tokens, labels)."""
        shares = self.shares[tokens].astype(np.float32)
        shares /= shares.sum(axis=1, keepdims=True)
        probabilities = np.zeros((len(tokens), label_count), np.float32)
        np.put_along_axis(probabilities, self.labels[tokens], shares, axis=1)
        return probabilities
