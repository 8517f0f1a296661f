"""Accuracy, precision, recall and F of predicted spans, as the shared tasks count them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import tee, zip_longest
from statistics import fmean
from typing import Any

from sensetag.core.errors import Option, SensetagError
from sensetag.corpora.labels import OUTSIDE, SUPERSENSES, UNANNOTATED, Chunk, chunks, from_chunks
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.arguments import label_lists, names_in

_NOUNS_AND_VERBS = ("noun.", "verb.")
# Each has a quarter of SemCor's spans or more, so 50 spans do not lack one by chance.
_PARTS_OF_SPEECH = (("noun",), ("verb",), ("adj", "adv"))
_MIN_SPANS_FOR_CHOICE = 50
# The prefixes of a span's last token, and of a span of one token.
_END_PREFIXES = {"BIOES": ("E", "S"), "BILOU": ("L", "U")}


def score(
    gold: Iterable[Sequence[str] | Sentence],
    predicted: Iterable[Sequence[str] | Sentence],
    *,
    classes: str | Sequence[str] | None = None,
    dimsum: bool = False,
) -> Evaluation:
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
    gold_lists = label_lists(gold, "gold")
    predicted_lists = label_lists(predicted, "predicted")
    if dimsum:
        gold_lists = map(first_tokens, gold_lists)
        predicted_lists = map(first_tokens, predicted_lists)
    gold_lists, preview = tee(gold_lists)
    evaluation = Evaluation(choose_classes(classes, preview))
    # Otherwise `tee` would keep every sentence for it.
    del preview
    for gold_labels, predicted_labels in zip_longest(gold_lists, predicted_lists, fillvalue=()):
        evaluation.add(gold_labels, predicted_labels)
    evaluation.check_classes()
    return evaluation


def percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0


@dataclass(slots=True)
class SpanCounts:
    """Numbers of spans, and the measures that follow from them, from 0 to 100."""

    gold: int = 0
    predicted: int = 0
    correct: int = 0

    def __add__(self, other: SpanCounts) -> SpanCounts:
        return SpanCounts(
            self.gold + other.gold, self.predicted + other.predicted, self.correct + other.correct
        )

    @property
    def is_empty(self) -> bool:
        return not (self.gold or self.predicted)

    @property
    def precision(self) -> float:
        return percent(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        if not self.correct:
            return 0.0
        # In conlleval's order of operations, so that the last digit rounds the same way.
        return 2 * self.precision * self.recall / (self.precision + self.recall)

    def as_json(self) -> dict[str, float]:
        names = ("precision", "recall", "f1", "gold", "predicted", "correct")
        return {name: getattr(self, name) for name in names}


class Evaluation:
    """The counts and measures of the sentences added so far. Measures run from 0 to 100.

    Attributes:
        confined_to: The classes that count, or none if all do. Any other counts as `O`.
        classes: The counts of each class.
        tokens: The annotated tokens. `unannotated_tokens` are those whose gold label is `_`.
        ignored_spans: Predicted spans that lie wholly on `_`.
        left_out: The counts of the classes outside `confined_to`.
        spans_with_alternatives: Gold spans of a class such as `a|b`, which allows either.
        identical_labels: Annotated tokens whose two labels are the same, letter for letter.
    """

    def __init__(self, confined_to: Sequence[str] = (), allows_alternatives: bool = True) -> None:
        self.confined_to = confined_to
        self.classes: defaultdict[str, SpanCounts] = defaultdict(SpanCounts)
        self.sentences = 0
        self.tokens = 0
        self.unannotated_tokens = 0
        self.ignored_spans = 0
        self.left_out = SpanCounts()
        self.spans_with_alternatives = 0
        self.identical_labels = 0
        self._allows_alternatives = allows_alternatives
        self._identical_iob2_labels = 0
        self._right_classes = 0
        self._gold_scheme = _SchemeDetector()
        self._predicted_scheme = _SchemeDetector()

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
        if self._allows_alternatives and "|" in "".join(gold):
            self.spans_with_alternatives += sum("|" in name for _, _, name in chunks(gold))
            gold = _resolve_alternatives(gold, predicted)
        if self.confined_to:
            self.left_out += count_spans(gold, predicted, self._is_left_out)
            gold = _confine(gold, self.confined_to)
            predicted = _confine(predicted, self.confined_to)
        gold_spans = chunks(gold)
        predicted_spans = chunks(predicted)
        self._gold_scheme.add(gold, gold_spans)
        self._predicted_scheme.add(predicted, predicted_spans)

        unannotated = gold.count(UNANNOTATED)
        self.tokens += len(gold) - unannotated
        self.unannotated_tokens += unannotated
        self.identical_labels += _count_identical(gold, predicted)
        self._identical_iob2_labels += _count_identical(
            from_chunks(gold_spans, gold), from_chunks(predicted_spans, predicted)
        )

        for start, _, name in gold_spans:
            self.classes[name].gold += 1
            if predicted[start][2:] == name:
                self._right_classes += 1
        judged = judged_spans(gold, predicted)
        self.ignored_spans += len(predicted_spans) - len(judged)
        for _, _, name in judged:
            self.classes[name].predicted += 1
        for _, _, name in set(judged).intersection(gold_spans):
            self.classes[name].correct += 1
        return gold, predicted

    def _is_left_out(self, span: Chunk) -> bool:
        _, _, name = span
        return not is_in_classes(name, self.confined_to)

    def check_classes(self) -> None:
        """Refuse a name in `confined_to` that neither side has, since it is a slip."""
        known = (*self.classes, *SUPERSENSES)
        for wanted in self.confined_to:
            if not any(is_in_classes(name, [wanted]) for name in known):
                raise SensetagError(
                    f"no span has the class '{wanted}': give ",
                    Option("classes"),
                    " the names in the labels, such as noun.person or PER, or their first part, "
                    "such as noun",
                )
        if self.confined_to and not self.overall.gold:
            problem = "no gold span has any of these "
            raise SensetagError(problem, Option("classes"), ": choose others")

    @property
    def overall(self) -> SpanCounts:
        return sum(self.classes.values(), SpanCounts())

    @property
    def macro_f1(self) -> float:
        """The mean F of the classes that either side has, as in seqeval."""
        return fmean([counts.f1 for counts in self.classes.values()] or [0])

    @property
    def nouns_and_verbs(self) -> SpanCounts:
        names = (name for name in self.classes if name.startswith(_NOUNS_AND_VERBS))
        return sum((self.classes[name] for name in names), SpanCounts())

    @property
    def schemes(self) -> dict[str, str]:
        """IOB2, IOB1, BIOES or BILOU, for `gold` and `predicted`."""
        gold = self._gold_scheme.scheme(allows_iob1=True)
        # Beside gold labels in IOB2, a span that opens with `I-` is a slip and not another scheme.
        predicted = self._predicted_scheme.scheme(allows_iob1=gold == "IOB1")
        return {"gold": gold, "predicted": predicted}

    @property
    def ill_formed(self) -> dict[str, int]:
        """The number of spans that break the rules of their scheme, for `gold` and `predicted`."""
        return {
            "gold": self._gold_scheme.violations[self.schemes["gold"]],
            "predicted": self._predicted_scheme.violations[self.schemes["predicted"]],
        }

    @property
    def accuracy(self) -> float:
        """Tokens with the right label. Columns in different schemes are compared as IOB2."""
        if self.schemes["gold"] == self.schemes["predicted"]:
            return percent(self.identical_labels, self.tokens)
        return percent(self._identical_iob2_labels, self.tokens)

    @property
    def class_accuracy(self) -> float:
        """Gold spans whose first token gets the right class, whatever the predicted boundaries."""
        return percent(self._right_classes, self.overall.gold)

    @property
    def ignored_share(self) -> float:
        return percent(self.ignored_spans, self.ignored_spans + self.overall.predicted)

    def as_json(self) -> dict[str, Any]:
        """Return what `sensetag score --json` prints."""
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


def judged_spans(gold: Sequence[str], predicted: Sequence[str]) -> list[Chunk]:
    """Return the predicted spans that can be judged: those that do not lie wholly on `_`."""
    spans = chunks(predicted)
    if UNANNOTATED not in gold:
        return spans
    return [
        (start, end, name) for start, end, name in spans if set(gold[start:end]) != {UNANNOTATED}
    ]


def count_spans(
    gold: Sequence[str], predicted: Sequence[str], keep: Callable[[Chunk], bool] | None = None
) -> SpanCounts:
    """Count one sentence's spans: all of them, or those that `keep` accepts."""
    gold_spans = set(filter(keep, chunks(gold)))
    predicted_spans = set(filter(keep, judged_spans(gold, predicted)))
    return SpanCounts(len(gold_spans), len(predicted_spans), len(gold_spans & predicted_spans))


def _count_identical(gold: Sequence[str], predicted: Sequence[str]) -> int:
    pairs = zip(gold, predicted, strict=True)
    return sum(gold_label == label and label != UNANNOTATED for gold_label, label in pairs)


@dataclass(slots=True)
class _SchemeDetector:
    """Counts how many spans of one column of labels break the rules of each scheme."""

    violations: Counter[str] = field(default_factory=Counter)
    last_prefixes: set[str] = field(default_factory=set)

    def add(self, labels: Sequence[str], spans: Sequence[Chunk]) -> None:
        previous_end_and_class = None
        for start, end, name in spans:
            first_prefix = labels[start][0]
            last_prefix = labels[end - 1][0]
            self.last_prefixes.add(last_prefix)
            if first_prefix != "B":
                self.violations["IOB2"] += 1
            elif previous_end_and_class != (start, name):
                # IOB1 writes `B-` only between two spans of one class.
                self.violations["IOB1"] += 1
            for scheme, (closing, single) in _END_PREFIXES.items():
                expected = (single, single) if end - start == 1 else ("B", closing)
                if (first_prefix, last_prefix) != expected:
                    self.violations[scheme] += 1
            previous_end_and_class = (end, name)

    def scheme(self, allows_iob1: bool) -> str:
        if not self.last_prefixes <= {"B", "I"}:
            return min(_END_PREFIXES, key=self.violations.__getitem__)
        is_iob1 = self.violations["IOB2"] and not self.violations["IOB1"]
        return "IOB1" if allows_iob1 and is_iob1 else "IOB2"


def choose_classes(given: str | Sequence[str] | None, gold: Iterable[Sequence[str]]) -> list[str]:
    """Return the classes that count, or none if all do. `gold` is read only as far as is needed.

    By default they are the parts of speech that a corpus of super-senses labels. One that uses `_`
    has said itself what it leaves out.
    """
    if given:
        names = names_in(given)
        return [] if names == ["all"] else [name.rstrip(".*") or name for name in names]
    spans = 0
    labelled_parts = set()
    for labels in gold:
        names = [name for _, _, name in chunks(labels)]
        spans += len(names)
        for part in _PARTS_OF_SPEECH:
            if any(is_in_classes(name, part) for name in names):
                labelled_parts.add(part)
        has_all_parts = len(labelled_parts) == len(_PARTS_OF_SPEECH)
        has_other_classes = not set(names) <= set(SUPERSENSES)
        if has_all_parts or has_other_classes or UNANNOTATED in labels:
            return []
    if spans < _MIN_SPANS_FOR_CHOICE:
        return []
    return [name for part in _PARTS_OF_SPEECH if part in labelled_parts for name in part]


def is_in_classes(name: str, classes: Sequence[str]) -> bool:
    """Return whether a class, or its part before a dot, is among `classes` in any letter case.

    >>> is_in_classes("noun.Tops", ["noun"]), is_in_classes("PERCENT", ["per"])
    (True, False)
    """
    prefixes = tuple(f"{wanted}.".lower() for wanted in classes)
    alternatives = (name, *name.split("|"))
    return any(f"{alternative}.".lower().startswith(prefixes) for alternative in alternatives)


def _confine(labels: Sequence[str], classes: Sequence[str]) -> list[str]:
    """Return the labels, with `O` for those of other classes."""
    return [
        label if label in (OUTSIDE, UNANNOTATED) or is_in_classes(label[2:], classes) else OUTSIDE
        for label in labels
    ]


def _resolve_alternatives(gold: Sequence[str], predicted: Sequence[str]) -> list[str]:
    """Return gold labels with one class a span: the predicted one if allowed, or else the first.

    >>> _resolve_alternatives(["B-a|b", "I-a|b", "B-c|d"], ["B-b", "O", "O"])
    ['B-b', 'I-b', 'B-c']
    """
    resolved = list(gold)
    for start, end, name in chunks(gold):
        allowed = name.split("|")
        predicted_class = predicted[start][2:]
        if len(allowed) > 1 and all(allowed) and predicted_class != name:
            chosen = predicted_class if predicted_class in allowed else allowed[0]
            resolved[start:end] = [label[:2] + chosen for label in gold[start:end]]
    return resolved


def first_tokens(labels: Sequence[str]) -> list[str]:
    """Return what DiMSUM's super-sense measure sees: the first token of each noun and verb span.

    >>> first_tokens(["B-verb.motion", "I-verb.motion", "B-adv.all"])
    ['B-verb.motion', 'O', 'O']
    """
    kept = [
        (start, start + 1, name)
        for start, _, name in chunks(labels)
        if name.startswith(_NOUNS_AND_VERBS)
    ]
    return from_chunks(kept, [OUTSIDE] * len(labels))
