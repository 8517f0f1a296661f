"""Accuracy, precision, recall and F of predicted spans, as the shared tasks count them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import tee, zip_longest
from statistics import fmean
from typing import Any

from sensetag.core.errors import SensetagError
from sensetag.corpora.labels import SUPERSENSES, UNANNOTATED, Chunk, chunks, from_chunks
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.arguments import label_lists
from sensetag.tagger.scoring.schemes import Notation
from sensetag.tagger.scoring.selection import (
    NOUNS_AND_VERBS,
    choose_classes,
    confine,
    first_tokens,
    is_in,
    resolve_alternatives,
)

__all__ = ["Counts", "Scores", "count_spans", "first_tokens", "judged_spans", "percent", "score"]


def percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0


@dataclass(slots=True)
class Counts:
    """Numbers of spans, and the measures that follow from them, from 0 to 100."""

    gold: int = 0
    predicted: int = 0
    correct: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.gold + other.gold, self.predicted + other.predicted, self.correct + other.correct
        )

    @property
    def precision(self) -> float:
        return percent(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        # In conlleval's order of operations, so that the last digit rounds the same way.
        precision, recall = self.precision, self.recall
        return 2 * precision * recall / (precision + recall) if self.correct else 0.0

    def as_json(self) -> dict[str, float]:
        names = ("precision", "recall", "f1", "gold", "predicted", "correct")
        return {name: getattr(self, name) for name in names}


def judged_spans(gold: Sequence[str], predicted: Sequence[str]) -> list[Chunk]:
    """The predicted spans that can be judged: those that do not lie wholly on `_`."""
    spans = chunks(predicted)
    if UNANNOTATED not in gold:
        return spans
    return [span for span in spans if set(gold[span[0] : span[1]]) != {UNANNOTATED}]


def count_spans(
    gold: Sequence[str], predicted: Sequence[str], keep: Callable[[Chunk], bool] | None = None
) -> Counts:
    """One sentence's spans: all of them, or those that `keep` accepts."""
    wanted, found = (
        set(filter(keep, chunks(gold))),
        set(filter(keep, judged_spans(gold, predicted))),
    )
    return Counts(len(wanted), len(found), len(wanted & found))


class Scores:
    """The scores of the sentences added so far. Measures run from 0 to 100.

    Classes outside `confined_to`, if it names any, count as `O`. Unless `literal`, as conlleval
    is, a gold class `a|b` stands for either.
    """

    def __init__(self, confined_to: Sequence[str] = (), literal: bool = False) -> None:
        self.confined_to, self._literal = confined_to, literal
        self.classes: defaultdict[str, Counts] = defaultdict(Counts)
        self.sentences = 0
        # Annotated tokens only.
        self.tokens = 0
        self.unannotated_tokens = 0
        # Predicted spans that lie wholly on `_`.
        self.ignored_spans = 0
        # Spans of the classes outside `confined_to`.
        self.left_out = Counts()
        self.spans_with_alternatives = 0
        self.identical_labels = 0
        self._equivalent_labels = 0
        self._right_classes = 0
        self._gold, self._predicted = Notation(), Notation()

    def add(
        self, gold: Sequence[str], predicted: Sequence[str]
    ) -> tuple[Sequence[str], Sequence[str]]:
        """Count one sentence, and return both sides' labels as they were counted."""
        self.sentences += 1
        if len(gold) != len(predicted):
            raise SensetagError(
                f"sentence {self.sentences} has {len(gold)} gold labels and {len(predicted)} "
                "predicted ones: both sides must label the same tokens"
            )
        if not self._literal and "|" in "".join(gold):
            self.spans_with_alternatives += sum("|" in name for *_, name in chunks(gold))
            gold = resolve_alternatives(gold, predicted)
        if self.confined_to:
            self.left_out += count_spans(
                gold, predicted, lambda span: not is_in(span[2], self.confined_to)
            )
            gold, predicted = confine(gold, self.confined_to), confine(predicted, self.confined_to)
        gold_spans, predicted_spans = chunks(gold), chunks(predicted)
        self._gold.add(gold, gold_spans)
        self._predicted.add(predicted, predicted_spans)

        unannotated = gold.count(UNANNOTATED)
        self.tokens += len(gold) - unannotated
        self.unannotated_tokens += unannotated
        self.identical_labels += _agreements(gold, predicted)
        self._equivalent_labels += _agreements(
            from_chunks(gold_spans, gold), from_chunks(predicted_spans, predicted)
        )

        for start, _, name in gold_spans:
            self.classes[name].gold += 1
            self._right_classes += predicted[start][2:] == name
        wanted, judged = set(gold_spans), judged_spans(gold, predicted)
        self.ignored_spans += len(predicted_spans) - len(judged)
        for span in judged:
            self.classes[span[2]].predicted += 1
            self.classes[span[2]].correct += span in wanted
        return gold, predicted

    def check_classes(self) -> None:
        """Refuse a name in `confined_to` that neither side has, since it is a slip."""
        for name in self.confined_to:
            if not any(is_in(each, [name]) for each in (*self.classes, *SUPERSENSES)):
                raise SensetagError(
                    f"no span has the class '{name}': give --classes the names in the labels, "
                    "such as noun.person or PER, or their first part, such as noun"
                )
        if self.confined_to and not self.overall.gold:
            raise SensetagError("no gold span has any of these --classes: choose others")

    @property
    def overall(self) -> Counts:
        return sum(self.classes.values(), Counts())

    @property
    def macro_f1(self) -> float:
        """The mean F of the classes that either side has, as in seqeval."""
        return fmean([counts.f1 for counts in self.classes.values()] or [0])

    @property
    def nouns_and_verbs(self) -> Counts:
        chosen = (each for name, each in self.classes.items() if name.startswith(NOUNS_AND_VERBS))
        return sum(chosen, Counts())

    @property
    def schemes(self) -> dict[str, str]:
        """IOB2, IOB1, BIOES or BILOU, for `gold` and `predicted`."""
        gold = self._gold.scheme()
        # Beside gold labels in IOB2, a span that opens with `I-` is a slip and not another scheme.
        return {"gold": gold, "predicted": self._predicted.scheme(allow_iob1=gold == "IOB1")}

    @property
    def ill_formed(self) -> dict[str, int]:
        """The spans that break the rules of their scheme, for `gold` and `predicted`."""
        notations = {"gold": self._gold, "predicted": self._predicted}
        return {side: notations[side].faults[scheme] for side, scheme in self.schemes.items()}

    @property
    def accuracy(self) -> float:
        """Tokens with the right label. Columns in different schemes are compared as IOB2."""
        same_scheme = len(set(self.schemes.values())) == 1
        return percent(
            self.identical_labels if same_scheme else self._equivalent_labels, self.tokens
        )

    @property
    def class_accuracy(self) -> float:
        """Gold spans whose first token gets the right class, whatever the predicted boundaries."""
        return percent(self._right_classes, self.overall.gold)

    @property
    def ignored_share(self) -> float:
        return percent(self.ignored_spans, self.ignored_spans + self.overall.predicted)

    def as_json(self) -> dict[str, Any]:
        return {
            "sentences": self.sentences,
            "tokens": self.tokens,
            "accuracy": self.accuracy,
            "class_accuracy": self.class_accuracy,
            "overall": self.overall.as_json(),
            "macro_f1": self.macro_f1,
            "nouns_and_verbs": self.nouns_and_verbs.as_json(),
            "confined_to": list(self.confined_to),
            "all_classes": (self.overall + self.left_out).as_json(),
            "schemes": self.schemes,
            "ill_formed": self.ill_formed,
            "unannotated": {
                "tokens": self.unannotated_tokens,
                "ignored_spans": self.ignored_spans,
                "ignored_share": self.ignored_share,
            },
            "classes": {name: self.classes[name].as_json() for name in sorted(self.classes)},
        }


def _agreements(gold: Sequence[str], predicted: Sequence[str]) -> int:
    return sum(ours == theirs != UNANNOTATED for ours, theirs in zip(gold, predicted, strict=True))


def score(
    gold: Iterable[Sequence[str] | Sentence],
    predicted: Iterable[Sequence[str] | Sentence],
    *,
    classes: str | Sequence[str] | None = None,
    dimsum: bool = False,
) -> Scores:
    """Score predicted labels against gold ones, in IOB2, IOB1, BIOES or BILOU.

    Args:
        gold: For each sentence, its labels or a labelled `Sentence`. `_` is not annotated, and
            `B-a|b` allows either class.
        predicted: The same for the same tokens.
        classes: Count only these, such as `["noun", "verb.motion"]`, or `"all"`. By default all
            count, but for a part of speech that a corpus of super-senses never labels.
        dimsum: Use DiMSUM's measure, the class on the first token of each noun and verb.

    >>> score([["B-noun.act", "O", "B-verb.body"]], [["B-noun.act", "O", "O"]]).overall.recall
    50.0
    """
    wanted, found = label_lists(gold, "gold"), label_lists(predicted, "predicted")
    if dimsum:
        wanted, found = map(first_tokens, wanted), map(first_tokens, found)
    wanted, ahead = tee(wanted)
    scores = Scores(choose_classes(classes, ahead))
    del ahead
    for gold_labels, predicted_labels in zip_longest(wanted, found, fillvalue=()):
        scores.add(gold_labels, predicted_labels)
    scores.check_classes()
    return scores
