"""One tagger's evaluation and mistakes: as tables, as a page, or in the words of conlleval.pl."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sensetag.corpora.labels import chunks
from sensetag.reports.pages import note_quoting, render
from sensetag.reports.result_table import Cell, ResultTable
from sensetag.tagger.scoring import Evaluation, SpanCounts, judged_spans, percent

DIMSUM_NOTE = "DiMSUM's super-sense measure: the class on the first token of each noun and verb."
_HEADER = ("Precision", "Recall", "F", "Gold", "Predicted", "Correct")

NO_SPAN = "no such span"
_MAX_EXAMPLES = 4
_CONTEXT_TOKENS = 7
_MAX_MATRIX_CLASSES = 100


def score_text(evaluation: Evaluation, dimsum: bool) -> str:
    # The totals come last, where a terminal leaves them in view.
    tables = (_class_table(evaluation), _summary_table(evaluation, dimsum))
    return "\n".join(table.as_text() for table in tables)


def score_page(
    evaluation: Evaluation, dimsum: bool, mistakes: Mistakes, title: str
) -> Iterator[str]:
    note_quoting()
    return render(
        "score.html",
        title=title,
        evaluation=evaluation,
        mistakes=mistakes,
        summary=_summary_table(evaluation, dimsum),
        classes=_class_table(evaluation),
    )


def _row(name: str, counts: SpanCounts) -> tuple[Cell, ...]:
    measures = (counts.precision, counts.recall, counts.f1)
    return (name, *measures, counts.gold, counts.predicted, counts.correct)


def _class_table(evaluation: Evaluation) -> ResultTable:
    rows = [_row(name, counts) for name, counts in sorted(evaluation.classes.items())]
    return ResultTable("", ("Class", *_HEADER), rows)


def _summary_table(evaluation: Evaluation, dimsum: bool) -> ResultTable:
    rows = [_row("overall", evaluation.overall)]
    if not evaluation.nouns_and_verbs.is_empty:
        rows.append(_row("nouns and verbs", evaluation.nouns_and_verbs))
    return ResultTable("", ("Spans", *_HEADER), rows, list(_notes(evaluation, dimsum)))


def _notes(evaluation: Evaluation, dimsum: bool) -> Iterator[str]:
    """Yield what was counted, the measures that fit in no table, and any signs of a mix-up."""
    if dimsum:
        yield DIMSUM_NOTE
    if not evaluation.left_out.is_empty:
        reason = "" if evaluation.left_out.gold else ", as the gold labels have no other"
        yield (
            f"Only these classes count{reason}: {', '.join(evaluation.confined_to)}. With "
            f"--classes all, F is {(evaluation.overall + evaluation.left_out).f1:.2f}."
        )
    if evaluation.spans_with_alternatives:
        yield (
            "Gold spans that allow several classes, any of which is right: "
            f"{evaluation.spans_with_alternatives:,}."
        )
    classes = evaluation.classes
    yield f"Macro F: {evaluation.macro_f1:.2f}, the mean over the {len(classes):,} classes."
    yield f"Accuracy: {evaluation.accuracy:.2f} on {evaluation.tokens:,} tokens."
    yield f"Class accuracy: {evaluation.class_accuracy:.2f} on the first token of each gold span."
    if evaluation.unannotated_tokens:
        yield (
            f"Not annotated: {evaluation.unannotated_tokens:,} more tokens. Predicted spans wholly "
            f"on them are ignored: {evaluation.ignored_spans:,} ({evaluation.ignored_share:.2f}%)."
        )
    has_shared_class = any(counts.gold and counts.predicted for counts in classes.values())
    if evaluation.overall.predicted and not has_shared_class:
        yield "The two sides share no class: check that these are the columns meant."
    for side, scheme in evaluation.schemes.items():
        if scheme != "IOB2":
            yield f"The {side} labels are read as {scheme}."
        ill_formed = evaluation.ill_formed[side]
        if ill_formed:
            yield f"Ill-formed {side} spans: {ill_formed:,}, read as conlleval reads them."


def conlleval_text(evaluation: Evaluation) -> str:
    """Return the output of conlleval.pl, version 2004-01-26."""
    overall = evaluation.overall
    # The script compares labels letter by letter, whatever their schemes.
    accuracy = percent(evaluation.identical_labels, evaluation.tokens)
    lines = [
        f"processed {evaluation.tokens} tokens with {overall.gold} phrases; "
        f"found: {overall.predicted} phrases; correct: {overall.correct}.",
        f"accuracy: {accuracy:6.2f}%; {_conlleval_measures(overall)}",
    ]
    for name, counts in sorted(evaluation.classes.items()):
        # The script pads to 17 bytes, not characters.
        padding = " " * (17 - len(name.encode()))
        lines.append(f"{padding}{name}: {_conlleval_measures(counts)}  {counts.predicted}")
    return "\n".join(lines) + "\n"


def _conlleval_measures(counts: SpanCounts) -> str:
    return (
        f"precision: {counts.precision:6.2f}%; recall: {counts.recall:6.2f}%; FB1: {counts.f1:6.2f}"
    )


class ConfusionExample(NamedTuple):
    """A span, with the words before and after it, and the line of its sentence."""

    before: str
    text: str
    after: str
    # The other side's spans on these words, where their boundaries differ.
    overlapping: str
    line: int | None


class Mistakes:
    """Counts pairs of gold and predicted class, for spans with the same boundaries.

    A span that the other side lacks is paired with NO_SPAN, so a class's row adds up to its gold
    spans and its column to its predicted ones.
    """

    def __init__(self) -> None:
        self.confusions: Counter[tuple[str, str]] = Counter()
        self.examples: defaultdict[tuple[str, str], list[ConfusionExample]] = defaultdict(list)

    def add(
        self, forms: Sequence[str], gold: Sequence[str], predicted: Sequence[str], line: int | None
    ) -> None:
        """Count one sentence."""
        gold_spans = {(start, end): name for start, end, name in chunks(gold)}
        predicted_spans = {(start, end): name for start, end, name in judged_spans(gold, predicted)}
        for bounds in sorted(gold_spans | predicted_spans):
            pair = (gold_spans.get(bounds, NO_SPAN), predicted_spans.get(bounds, NO_SPAN))
            self.confusions[pair] += 1
            examples = self.examples[pair]
            if len(examples) < _MAX_EXAMPLES:
                other_side = predicted_spans if bounds in gold_spans else gold_spans
                example = _make_example(forms, bounds, other_side, line)
                if all(example.text != earlier.text for earlier in examples):
                    examples.append(example)

    @property
    def errors(self) -> list[tuple[str, str]]:
        """The pairs of two different classes, commonest first."""
        pairs = (pair for pair, _ in self.confusions.most_common())
        return [(gold, predicted) for gold, predicted in pairs if gold != predicted]

    @property
    def classes(self) -> list[str]:
        """The rows and columns of the confusion matrix: the commonest classes, by name."""
        sizes: Counter[str] = Counter()
        for pair, count in self.confusions.items():
            sizes.update(dict.fromkeys(set(pair) - {NO_SPAN}, count))
        commonest = [name for name, _ in sizes.most_common(_MAX_MATRIX_CLASSES)]
        return [*sorted(commonest), NO_SPAN]

    def shares(self, gold_class: str) -> dict[str, float]:
        """Return the share of a gold class's spans that each predicted class has."""
        row = {
            predicted: count
            for (gold, predicted), count in self.confusions.items()
            if gold == gold_class
        }
        total = sum(row.values())
        return {predicted: count / total for predicted, count in row.items()}


def _make_example(
    forms: Sequence[str],
    bounds: tuple[int, int],
    other_side: Mapping[tuple[int, int], str],
    line: int | None,
) -> ConfusionExample:
    start, end = bounds
    overlapping = [
        f"“{' '.join(forms[other_start:other_end])}” {name}"
        for (other_start, other_end), name in other_side.items()
        if other_start < end and start < other_end and (other_start, other_end) != bounds
    ]
    return ConfusionExample(
        before=" ".join(forms[max(start - _CONTEXT_TOKENS, 0) : start]),
        text=" ".join(forms[start:end]),
        after=" ".join(forms[end : end + _CONTEXT_TOKENS]),
        overlapping=", ".join(overlapping),
        line=line,
    )
