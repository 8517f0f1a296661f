"""The conditions that all systems of a comparison share, and the results measured under them."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from sensetag.core.errors import Option, SensetagError
from sensetag.corpora.labels import UNANNOTATED, Chunk, chunks
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import word_key
from sensetag.tagger.arguments import label_lists
from sensetag.tagger.comparison.runs import Run
from sensetag.tagger.model import Model
from sensetag.tagger.scoring import Evaluation, SpanCounts, count_spans, first_tokens, score
from sensetag.tagger.scoring.bootstrap import F1Difference, paired_bootstrap

# With fewer, the bootstrap has too little to draw from, and draws sentences.
_MIN_DOCUMENTS = 10

# The positions of some sentences in the test corpus.
Positions = Sequence[int]
LabelLists = list[list[str]]


class Spread(NamedTuple):
    """A summary of several values of F. `sd` is the sample's standard deviation."""

    size: int
    mean: float
    sd: float
    lowest: float
    highest: float


@dataclass(frozen=True)
class Trial:
    """A run under one seed. All folds count together.

    Attributes:
        seed: None for a system that was given, not trained.
        unseen: The counts of the spans with a word that the training corpus lacks.
        by_sentence: The counts in each test sentence.
        models: The folder of each fold's model, if the models were kept.
    """

    seed: int | None
    predicted: LabelLists = field(repr=False)
    scores: Evaluation
    unseen: SpanCounts
    by_sentence: list[SpanCounts] = field(repr=False)
    models: Sequence[Path] = ()

    def counts_in(self, parts: Iterable[Positions]) -> list[SpanCounts]:
        """Return the counts in each of some parts of the test corpus."""
        return [
            sum((self.by_sentence[position] for position in part), SpanCounts()) for part in parts
        ]


@dataclass(frozen=True)
class RunResult:
    """A run, with a trial for each seed. `predicted`, `scores` and `unseen` are the first's."""

    run: Run
    trials: list[Trial]
    folds: Sequence[Positions] = field(repr=False)

    @property
    def predicted(self) -> LabelLists:
        return self.trials[0].predicted

    @property
    def scores(self) -> Evaluation:
        return self.trials[0].scores

    @property
    def unseen(self) -> SpanCounts:
        return self.trials[0].unseen

    @property
    def f1(self) -> float:
        """The mean F over the seeds."""
        return fmean(self.f1_by_seed)

    @property
    def f1_by_seed(self) -> list[float]:
        return [trial.scores.overall.f1 for trial in self.trials]

    @property
    def f1_by_fold(self) -> list[float]:
        """The F of each fold, as a mean over the seeds."""
        by_trial = (trial.counts_in(self.folds) for trial in self.trials)
        return [fmean(counts.f1 for counts in fold) for fold in zip(*by_trial, strict=True)]

    @property
    def spread(self) -> dict[str, Spread]:
        """The spread of F over `folds` and over `seeds`, where there are several."""
        return {
            over: Spread(len(values), fmean(values), stdev(values), min(values), max(values))
            for over, values in {"folds": self.f1_by_fold, "seeds": self.f1_by_seed}.items()
            if len(values) > 1
        }


class SpaceEffect(NamedTuple):
    """What a space adds: the F of a run with it, minus that of the same run without it."""

    result: RunResult
    control: RunResult
    difference: F1Difference


class CurvePoint(NamedTuple):
    """The trained systems at one size of the training corpus: its mean over folds and seeds."""

    sentences: int
    tokens: int
    results: list[RunResult]
    space_effects: list[SpaceEffect]


@dataclass(frozen=True)
class Comparison:
    """What `compare` returns.

    Attributes:
        results: One for each system, trained on the whole corpus or given.
        ablations: One for each feature that was left out of a system.
        differences: For each pair of runs, by name: the later one's F minus the earlier one's. An
            ablated run is paired only with the whole one.
        space_effects: One for each run with a space.
        curve: A point for each of `sizes`, and then one for the whole corpus. Else it is empty.
        samples: The number of bootstrap samples.
        documents_drawn: How many documents the bootstrap drew from, or 0 if it drew sentences.
        notes: Why a system is missing.
    """

    test: Sequence[Sentence] = field(repr=False)
    gold: LabelLists = field(repr=False)
    results: list[RunResult]
    ablations: list[RunResult]
    differences: dict[tuple[str, str], F1Difference]
    space_effects: list[SpaceEffect]
    curve: list[CurvePoint]
    samples: int
    documents_drawn: int
    dimsum: bool
    notes: list[str]


@dataclass(frozen=True)
class Experiment:
    """A test corpus in folds, the sentences to train on for each fold, and the measure.

    Attributes:
        gold: The labels of each test sentence, as the measure sees them.
        classes: The classes that count, or none if all do.
        folds: Without cross-validation, the whole test corpus is the one fold.
    """

    test: Sequence[Sentence]
    gold: LabelLists
    classes: Sequence[str]
    dimsum: bool
    folds: Sequence[Positions]
    training_sets: Sequence[Sequence[Sentence]]

    @classmethod
    def create(
        cls,
        training: Sequence[Sentence],
        test: Sequence[Sentence],
        fold_count: int | None,
        classes: str | Sequence[str] | None,
        dimsum: bool,
    ) -> Experiment:
        """Check the test corpus, and divide it. With `fold_count` it is also `training`."""
        labels = (sentence.labels or [UNANNOTATED] * len(sentence) for sentence in test)
        gold = list(label_lists(labels, "test"))
        if dimsum:
            gold = list(map(first_tokens, gold))
        if not any(map(chunks, gold)):
            raise SensetagError("the test corpus has no labelled span: give one with gold labels")
        # Scoring the gold labels against themselves chooses the classes, and checks their names.
        chosen_classes = score(gold, gold, classes=classes).confined_to
        if not fold_count:
            return cls(test, gold, chosen_classes, dimsum, [range(len(test))], [training])

        folds = split_into_folds(test, fold_count)
        training_sets = [
            [sentence for position, sentence in enumerate(test) if position not in held_out]
            for held_out in map(set, folds)
        ]
        experiment = cls(test, gold, chosen_classes, dimsum, folds, training_sets)
        if not all(counts.gold for counts in experiment.trial(None, gold).counts_in(folds)):
            raise SensetagError("a fold has no labelled span to score: lower ", Option("folds"))
        return experiment

    def sampled(self, size: int | None, seed: int) -> Experiment:
        """Return the experiment with only `size` random sentences of each training set.

        Under one seed, a larger sample holds all the smaller ones. With no `size`, it holds all.
        """
        samples = []
        for sentences in self.training_sets:
            order = list(range(len(sentences)))
            random.Random(seed).shuffle(order)
            samples.append([sentences[position] for position in sorted(order[:size])])
        return replace(self, training_sets=samples)

    def predict(self, models: Iterable[Model]) -> LabelLists:
        """Return the labels of the whole test corpus, from one model for each fold."""
        predicted: dict[int, list[str]] = {}
        for model, fold in zip(models, self.folds, strict=True):
            labels = model.label([self.test[position] for position in fold])
            predicted.update(zip(fold, labels, strict=True))
        return [predicted[position] for position in range(len(self.test))]

    def trial(self, seed: int | None, predicted: LabelLists, models: Sequence[Path] = ()) -> Trial:
        """Score one system's labels for the test corpus."""
        if self.dimsum:
            predicted = list(map(first_tokens, predicted))
        evaluation = Evaluation(self.classes)
        by_sentence = []
        unseen = SpanCounts()
        for position, labels in enumerate(predicted):
            gold, counted = evaluation.add(self.gold[position], labels)
            by_sentence.append(count_spans(gold, counted))
            unseen += _count_unseen(gold, counted, self._is_unseen[position])
        return Trial(seed, predicted, evaluation, unseen, by_sentence, models)

    @cached_property
    def _is_unseen(self) -> dict[int, list[bool]]:
        """For each test sentence, whether its fold's training set lacks each of its words."""
        is_unseen = {}
        for sentences, fold in zip(self.training_sets, self.folds, strict=True):
            forms = {form for sentence in sentences for form in sentence.forms}
            seen = set(map(word_key, forms))
            for position in fold:
                test_forms = self.test[position].forms
                is_unseen[position] = [word_key(form) not in seen for form in test_forms]
        return is_unseen

    @cached_property
    def documents_drawn(self) -> list[list[int]]:
        """The documents that the bootstrap draws, since errors cluster in them. Or none, if few."""
        documents = _group_by_document(self.test)
        return documents if len(documents) >= _MIN_DOCUMENTS else []

    def test_differences(
        self,
        pairs: Sequence[tuple[RunResult, RunResult]],
        samples: int,
        seed: int,
        paired_seeds: bool = False,
    ) -> list[F1Difference]:
        """Return the second result's F minus the first's for each pair, corrected as one family."""
        # Results at two sizes share a name, so they are told apart by their identity.
        results = {id(result): result for pair in pairs for result in pair}
        counts = {
            key: list(map(self._counts_by_unit, result.trials)) for key, result in results.items()
        }
        keys = [(id(first), id(second)) for first, second in pairs]
        return paired_bootstrap(counts, keys, samples, seed, paired_seeds)

    def _counts_by_unit(self, trial: Trial) -> list[SpanCounts]:
        return trial.counts_in(self.documents_drawn) if self.documents_drawn else trial.by_sentence


def _count_unseen(
    gold: Sequence[str], predicted: Sequence[str], is_unseen: Sequence[bool]
) -> SpanCounts:
    def has_unseen_word(span: Chunk) -> bool:
        start, end, _ = span
        return any(is_unseen[start:end])

    return count_spans(gold, predicted, has_unseen_word)


def _group_by_document(corpus: Sequence[Sentence]) -> list[list[int]]:
    """Return the positions of each document's sentences. A file that names no documents is one."""
    documents = defaultdict(list)
    for position, sentence in enumerate(corpus):
        documents[sentence.source, sentence.document].append(position)
    return list(documents.values())


def split_into_folds(corpus: Sequence[Sentence], count: int) -> list[Positions]:
    """Return folds of whole documents. A corpus of one document is cut into consecutive parts.

    Neighbouring sentences share names and topics, so dealing them out would flatter every system.
    """
    documents = _group_by_document(corpus)
    is_one_document = len(documents) == 1
    size = len(corpus) if is_one_document else len(documents)
    if size < count:
        unit = "sentences" if is_one_document else "documents"
        problem = f"the corpus has {size} {unit}, too few for {count} folds: lower "
        raise SensetagError(problem, Option("folds"))
    if is_one_document:
        return [range(fold * size // count, (fold + 1) * size // count) for fold in range(count)]
    folds: list[list[int]] = [[] for _ in range(count)]
    for document in sorted(documents, key=len, reverse=True):
        min(folds, key=len).extend(document)
    return [sorted(fold) for fold in folds]
