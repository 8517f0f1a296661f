"""The conditions that all systems of a comparison share: corpora, folds and measure."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from sensetag.core.errors import SensetagError
from sensetag.corpora.labels import UNANNOTATED, chunks
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import word_key
from sensetag.tagger.comparison.folds import Positions, documents_of, split
from sensetag.tagger.comparison.results import Comparison, Result, Trial
from sensetag.tagger.model import Model
from sensetag.tagger.scoring import Counts, Scores, count_spans, first_tokens, score
from sensetag.tagger.scoring.bootstrap import paired_bootstrap

# With fewer, the bootstrap has too little to draw from, and draws sentences.
_FEWEST_DOCUMENTS = 10

Labels = list[list[str]]


class Experiment:
    """With `folds`, `training` and `test` are one corpus. Without, the whole test is one fold."""

    def __init__(
        self,
        training: Sequence[Sentence],
        test: Sequence[Sentence],
        folds: int | None,
        classes: str | Sequence[str] | None,
        dimsum: bool,
    ) -> None:
        self.training, self.test, self.dimsum = training, test, dimsum
        self.gold = [self._as_scored(each.labels or [UNANNOTATED] * len(each)) for each in test]
        if not any(map(chunks, self.gold)):
            raise SensetagError("the test corpus has no labelled span: give one with gold labels")
        self._classes = score(self.gold, self.gold, classes=classes).confined_to
        self.folds = split(test, folds) if folds else [range(len(test))]
        self._is_unseen: list[list[bool]] = [[]] * len(test)
        for rest, fold in self._splits():
            seen = set(map(word_key, {form for sentence in rest for form in sentence.forms}))
            for at in fold:
                self._is_unseen[at] = [word_key(form) not in seen for form in test[at].forms]
        if not all(each.gold for each in self.trial(None, self.gold).counts_in(self.folds)):
            raise SensetagError("a fold has no labelled span to score: lower --folds")

    def _as_scored(self, labels: Sequence[str]) -> list[str]:
        return first_tokens(labels) if self.dimsum else list(labels)

    def _splits(self) -> Iterator[tuple[list[Sentence], Positions]]:
        """Each fold, after the sentences to train on for it."""
        for fold in self.folds:
            held_out = set(fold if len(self.folds) > 1 else ())
            yield [each for at, each in enumerate(self.training) if at not in held_out], fold

    def predict(self, train: Callable[[Sequence[Sentence]], Model]) -> Labels:
        """Labels for the whole test corpus, each from a model that has not seen its fold."""
        predicted: dict[int, list[str]] = {}
        for rest, fold in self._splits():
            predicted |= zip(fold, train(rest).label([self.test[at] for at in fold]), strict=True)
        return [predicted[at] for at in range(len(self.test))]

    def trial(self, seed: int | None, predicted: Labels) -> Trial:
        predicted = list(map(self._as_scored, predicted))
        scores = Scores(self._classes)
        counted = list(map(scores.add, self.gold, predicted))

        def unseen_spans(sides: tuple[Sequence[str], Sequence[str]], flags: list[bool]) -> Counts:
            return count_spans(*sides, lambda span: any(flags[span[0] : span[1]]))

        unseen = sum(map(unseen_spans, counted, self._is_unseen), Counts())
        return Trial(seed, predicted, scores, unseen, [count_spans(*sides) for sides in counted])

    def conclude(
        self, results: Sequence[Result], samples: int, seed: int, notes: list[str]
    ) -> Comparison:
        """Test the differences. Errors cluster in documents, so those are drawn where possible."""
        documents = documents_of(self.test)
        documents = documents if len(documents) >= _FEWEST_DOCUMENTS else []
        counts = {
            result.run.name: [
                each.counts_in(documents) or each.by_sentence for each in result.trials
            ]
            for result in results
        }
        pairs = [
            (earlier.name, later.name)
            for earlier, later in combinations([result.run for result in results], 2)
            if not (earlier.without or later.without) or earlier == replace(later, without=None)
        ]
        return Comparison(
            self.test,
            self.gold,
            [result for result in results if not result.run.without],
            [result for result in results if result.run.without],
            dict(zip(pairs, paired_bootstrap(counts, pairs, samples, seed), strict=True)),
            samples,
            len(documents),
            self.dimsum,
            notes,
        )
