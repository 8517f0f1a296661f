"""Scores in the words and layout of conlleval.pl (version 2004-01-26)."""

from pathlib import Path

from sensetag.core.errors import InputError
from sensetag.corpora.formats.base import LabelRows
from sensetag.corpora.labels import UNANNOTATED
from sensetag.tagger.scoring import Counts, Scores, percent


def refuse_unannotated(rows: LabelRows, path: str | Path) -> None:
    """The script would take `_` for a class."""
    if UNANNOTATED in rows.labels:
        problem = "conlleval cannot score the label _ (not annotated). Leave out --conlleval"
        raise InputError(path, rows.lines[rows.labels.index(UNANNOTATED)], problem)


def conlleval_report(scores: Scores) -> str:
    """The script's output. Like the script, it compares labels letter by letter for accuracy."""
    overall = scores.overall
    lines = [
        f"processed {scores.tokens} tokens with {overall.gold} phrases; "
        f"found: {overall.predicted} phrases; correct: {overall.correct}.",
        f"accuracy: {percent(scores.identical_labels, scores.tokens):6.2f}%; {_measures(overall)}",
    ]
    for name, counts in sorted(scores.classes.items()):
        # The script pads to 17 bytes, not characters.
        padding = " " * (17 - len(name.encode()))
        lines.append(f"{padding}{name}: {_measures(counts)}  {counts.predicted}")
    return "\n".join(lines) + "\n"


def _measures(counts: Counts) -> str:
    return (
        f"precision: {counts.precision:6.2f}%; recall: {counts.recall:6.2f}%; FB1: {counts.f1:6.2f}"
    )
