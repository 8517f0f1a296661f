"""One tagger's evaluation: as tables, as a page, or in the words of conlleval.pl."""

from collections.abc import Iterator

from sensetag.reports.mistakes import Mistakes
from sensetag.reports.pages import note_quoting, render
from sensetag.reports.result_table import Cell, ResultTable
from sensetag.tagger.scoring import Evaluation, SpanCounts, percent

DIMSUM_NOTE = "DiMSUM's super-sense measure: the class on the first token of each noun and verb."
_HEADER = ("Precision", "Recall", "F", "Gold", "Predicted", "Correct")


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
