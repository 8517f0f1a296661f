"""A comparison of systems, as text, as JSON or as a page.

Its first three tables follow Tables 2-4 of the EVALITA paper.
"""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from sensetag.core.errors import printable
from sensetag.reports.charts import GROUP_COLOURS, Chart, Mark, Row, round_ticks
from sensetag.reports.pages import note_quoting, render
from sensetag.reports.result_table import Cell, ResultTable
from sensetag.reports.score_report import DIMSUM_NOTE, Mistakes
from sensetag.tagger.comparison.experiment import (
    Comparison,
    CurvePoint,
    RunResult,
    SpaceEffect,
    Trial,
)
from sensetag.tagger.comparison.runs import Run
from sensetag.tagger.scoring import Evaluation, SpanCounts
from sensetag.tagger.scoring.bootstrap import F1Difference
from sensetag.tagger.systems.paper import FEATURES

SIGNIFICANCE = 0.05

_FREQUENT_CLASSES = 5
_TEST_HEADER = ("Difference", "95% interval", "p", "Corrected p", "Significant")


def comparison_text(comparison: Comparison) -> str:
    # The verdict comes last, where a terminal leaves it in view.
    parts = [table.as_text() for table in _tables(comparison)]
    parts.append("".join(f"{printable(line)}\n" for line in _verdict(comparison).lines))
    return "\n".join(parts)


def comparison_json(comparison: Comparison) -> str:
    record = {
        "measure": "dimsum" if comparison.dimsum else "spans",
        "systems": list(map(_result_json, comparison.results)),
        "ablations": list(map(_result_json, comparison.ablations)),
        "bootstrap_samples": comparison.samples,
        "bootstrap_draws": "documents" if comparison.documents_drawn else "sentences",
        "differences": [
            {"system": later, "against": earlier, **asdict(difference)}
            for (earlier, later), difference in comparison.differences.items()
        ],
        "space_effects": list(map(_space_effect_json, comparison.space_effects)),
        "curve": list(map(_curve_point_json, comparison.curve)),
        "verdict": _verdict(comparison).lines,
        "notes": comparison.notes,
    }
    return json.dumps(record, indent=2, ensure_ascii=False) + "\n"


def comparison_page(comparison: Comparison, title: str) -> Iterator[str]:
    results = comparison.results
    note_quoting()
    return render(
        "compare.html",
        title=title,
        verdict=_verdict(comparison),
        results=results,
        curves=list(_curve_charts(comparison.curve)),
        tables=_tables(comparison),
        classes=_f1_by_class(comparison),
        mistakes={result.run.name: _mistakes(comparison, result) for result in results},
    )


def _mistakes(comparison: Comparison, result: RunResult) -> Mistakes:
    # An evaluation gives the labels as they count: confined to its classes, with no alternatives.
    evaluation = Evaluation(result.scores.confined_to)
    mistakes = Mistakes()
    counted = map(evaluation.add, comparison.gold, result.predicted)
    for sentence, (gold, predicted) in zip(comparison.test, counted, strict=True):
        mistakes.add(sentence.forms, gold, predicted, sentence.line)
    return mistakes


def _is_significant(difference: F1Difference) -> bool:
    return difference.p_corrected < SIGNIFICANCE


# JSON


def _result_json(result: RunResult) -> dict[str, Any]:
    return {
        "name": result.run.name,
        **asdict(result.run),
        "closed": result.run.is_closed,
        "mean_f1": result.f1,
        "spread": {over: spread._asdict() for over, spread in result.spread.items()},
        "seeds": [
            {
                "seed": trial.seed,
                **trial.scores.overall.as_json(),
                "folds": [counts.as_json() for counts in trial.counts_in(result.folds)],
                "models": list(map(str, trial.models)),
            }
            for trial in result.trials
        ],
        "unseen": result.unseen.as_json(),
        **result.scores.as_json(),
    }


def _space_effect_json(effect: SpaceEffect) -> dict[str, Any]:
    return {
        "space": effect.result.run.space,
        "system": effect.result.run.name,
        "against": effect.control.run.name,
        **asdict(effect.difference),
        "significant": _is_significant(effect.difference),
    }


def _curve_point_json(point: CurvePoint) -> dict[str, Any]:
    return {
        "sentences": point.sentences,
        "tokens": point.tokens,
        "systems": list(map(_result_json, point.results)),
        "space_effects": list(map(_space_effect_json, point.space_effects)),
    }


# The verdict


class Verdict(NamedTuple):
    """Which system won, whether its lead is significant, and what each space adds.

    `ranking` has each system's F, best first.
    """

    headline: str
    significance: str
    ranking: dict[str, float]
    winners: list[str]
    on_spaces: Sequence[str] = ()

    @property
    def lines(self) -> list[str]:
        return [f"{self.headline}. {self.significance}", *self.on_spaces]

    @classmethod
    def of(cls, f1: Mapping[str, float], p_values: Mapping[tuple[str, str], float]) -> Verdict:
        """Judge by each system's F, and by the corrected p-value of each pair in either order."""
        ranking = dict(sorted(f1.items(), key=lambda item: item[1], reverse=True))
        best, *others = ranking
        winners = [name for name in ranking if f1[name] == f1[best]]
        if not others:
            return cls(f"{best} has F {f1[best]:.2f}", "It is the only system.", ranking, winners)

        def p_against(other: str) -> float:
            return p_values[best, other] if (best, other) in p_values else p_values[other, best]

        second = others[0]
        if second in winners:
            headline = f"{_join(winners)} tie, with F {f1[best]:.2f}"
            text = "There is no significant difference between them."
        else:
            headline = f"{best} is best, with F {f1[best]:.2f}"
            lead = f1[best] - f1[second]
            text = f"Its lead of {lead:.2f} over {second} is {_outcome(p_against(second))}."
        close = [
            name for name in others[1:] if name not in winners and p_against(name) >= SIGNIFICANCE
        ]
        if close:
            text += f" The lead over {_join(close)} is not significant."
        return cls(headline, text, ranking, winners)


def _verdict(comparison: Comparison) -> Verdict:
    f1 = {result.run.name: result.f1 for result in comparison.results}
    p_values = {pair: test.p_corrected for pair, test in comparison.differences.items()}
    on_spaces = [_judge_space(effect, comparison.curve) for effect in comparison.space_effects]
    return Verdict.of(f1, p_values)._replace(on_spaces=on_spaces)


def _join(items: Sequence[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _outcome(p: float) -> str:
    outcome = "significant" if p < SIGNIFICANCE else "not significant"
    return f"{outcome}: p < 0.001" if p < 0.001 else f"{outcome}: p = {p:.3f}"


def _judge_space(effect: SpaceEffect, curve: Sequence[CurvePoint]) -> str:
    """Say what a space does on the whole corpus, and at which smaller sizes it helps or harms."""
    run = effect.result.run
    text = (
        f"The space '{run.space}' changes the F of {effect.control.run.name} by "
        f"{effect.difference.f1:+.2f}, which is {_outcome(effect.difference.p_corrected)}."
    )
    if len(curve) < 2:
        return text
    sizes: dict[str, list[str]] = {"helps": [], "harms": []}
    for point in curve[:-1]:
        difference = _space_difference(point, run)
        if _is_significant(difference):
            sizes["helps" if difference.f1 > 0 else "harms"].append(f"{point.sentences:,}")
    findings = [
        f"it {verb} significantly at {_join(numbers)} sentences"
        for verb, numbers in sizes.items()
        if numbers
    ]
    return f"{text} On less data, {', and '.join(findings) or 'it has no significant effect'}."


def _space_difference(point: CurvePoint, run: Run) -> F1Difference:
    return next(effect.difference for effect in point.space_effects if effect.result.run == run)


# Tables


def _tables(comparison: Comparison) -> list[ResultTable]:
    tables = [
        *_system_tables(comparison),
        _spread_table(comparison),
        _class_table(comparison),
        _difference_table(comparison),
        _ablation_table(comparison),
        _curve_table(comparison),
        _space_table(comparison),
    ]
    return [table for table in tables if table.rows]


def _measures(trial: Trial) -> dict[str, float | None]:
    """Return a trial's figures by heading. One that the gold labels have no span for is None."""
    evaluation = trial.scores
    nouns_and_verbs = evaluation.nouns_and_verbs
    return {
        "A": evaluation.accuracy,
        "P": evaluation.overall.precision,
        "R": evaluation.overall.recall,
        "F": evaluation.overall.f1,
        "F nouns and verbs": nouns_and_verbs.f1 if nouns_and_verbs.gold else None,
        "F unseen": trial.unseen.f1 if trial.unseen.gold else None,
        "Macro F": evaluation.macro_f1,
    }


def _track(run: Run) -> str:
    if run.is_given:
        return "Given: trained models and predictions"
    return "Closed: the training corpus alone" if run.is_closed else "Open: with outside resources"


def _system_tables(comparison: Comparison) -> list[ResultTable]:
    """Return a table for each track, with the notes under the last."""
    by_run = {result.run: list(map(_measures, result.trials)) for result in comparison.results}
    all_trials = [measures for trials in by_run.values() for measures in trials]
    headings = [
        heading
        for heading in all_trials[0]
        if any(measures[heading] is not None for measures in all_trials)
    ]
    rows_by_track: dict[str, list[Sequence[Cell]]] = {}
    for run, trials in by_run.items():
        means = [fmean(measures[heading] or 0 for measures in trials) for heading in headings]
        rows_by_track.setdefault(_track(run), []).append((run.name, *means))
    last_track = list(rows_by_track)[-1]
    notes = _system_notes(comparison)
    return [
        ResultTable(track, ("System", *headings), rows, notes if track == last_track else ())
        for track, rows in rows_by_track.items()
    ]


def _system_notes(comparison: Comparison) -> list[str]:
    first = comparison.results[0]
    notes = [DIMSUM_NOTE] if comparison.dimsum else []
    if not all(result.scores.left_out.is_empty for result in comparison.results):
        classes = ", ".join(first.scores.confined_to)
        notes.append(f"Only these classes count: {classes}. See --classes.")
    if len(first.folds) > 1:
        notes.append(f"Cross-validation: the predictions of {len(first.folds)} folds, pooled.")
    seeds = max(len(result.trials) for result in comparison.results)
    if seeds > 1:
        notes.append(f"The figures of trained systems are means over {seeds} seeds.")
    if first.unseen.gold:
        notes.append(
            f"Unseen: the {first.unseen.gold:,} of {first.scores.overall.gold:,} gold spans with a "
            "word that the training corpus lacks."
        )
    return notes + comparison.notes


def _spread_table(comparison: Comparison) -> ResultTable:
    rows = [
        (result.run.name, f"{size} {over}", mean, sd, lowest, highest)
        for result in comparison.results
        for over, (size, mean, sd, lowest, highest) in result.spread.items()
    ]
    header = ("System", "Over", "Mean", "SD", "Lowest", "Highest")
    return ResultTable(
        "Spread of F", header, rows, ["SD is the standard deviation."], name_columns=2
    )


class _ClassF1(NamedTuple):
    """A class's number of gold spans, and each system's mean F on it."""

    gold: int
    f1: dict[str, float]


def _f1_by_class(comparison: Comparison) -> dict[str, _ClassF1]:
    """Return the figures of each gold class, commonest first."""

    def mean_f1(result: RunResult, name: str) -> float:
        return fmean(trial.scores.classes.get(name, SpanCounts()).f1 for trial in result.trials)

    classes = comparison.results[0].scores.classes
    figures = {}
    for name in sorted(classes, key=lambda name: (-classes[name].gold, name)):
        if classes[name].gold:
            f1 = {result.run.name: mean_f1(result, name) for result in comparison.results}
            figures[name] = _ClassF1(classes[name].gold, f1)
    return figures


def _class_table(comparison: Comparison) -> ResultTable:
    classes = _f1_by_class(comparison)
    nouns = [name for name in classes if name.startswith("noun.")]
    verbs = [name for name in classes if name.startswith("verb.")]
    chosen = nouns[:_FREQUENT_CLASSES] + verbs[:_FREQUENT_CLASSES]
    rows: list[Sequence[Cell]] = [
        (name, classes[name].gold, *classes[name].f1.values())
        for name in chosen or list(classes)[: 2 * _FREQUENT_CLASSES]
    ]
    header = ("Class", "Spans", *(result.run.name for result in comparison.results))
    return ResultTable("F on the most frequent classes", header, rows, bolds_best=True)


def _test_cells(difference: F1Difference) -> tuple[str, ...]:
    return (
        f"{difference.f1:+.2f}",
        f"{difference.low:+.2f} to {difference.high:+.2f}",
        f"{max(difference.p, 0.0001):.4f}",
        f"{max(difference.p_corrected, 0.0001):.4f}",
        "yes" if _is_significant(difference) else "no",
    )


def _test_notes(comparison: Comparison) -> list[str]:
    drawn = f"{len(comparison.test):,} test sentences"
    if comparison.documents_drawn:
        drawn = f"{comparison.documents_drawn:,} test documents"
    notes = [f"Paired bootstrap, two-sided: {comparison.samples:,} samples of the {drawn}."]
    if any(len(result.trials) > 1 for result in comparison.results):
        notes.append("Each sample also draws from the seeds.")
    elif not all(result.run.is_given for result in comparison.results):
        notes.append(
            "Training had one seed: with --seeds 3, the test also allows for chance in training."
        )
    pairs = len(comparison.differences)
    correction = f", after Holm's correction for {pairs} pairs" if pairs > 1 else ""
    return [*notes, f"Significant: p is below {SIGNIFICANCE}{correction}."]


def _difference_table(comparison: Comparison) -> ResultTable:
    ablated = {result.run.name for result in comparison.ablations}
    rows = [
        (later, earlier, *_test_cells(difference))
        for (earlier, later), difference in comparison.differences.items()
        if later not in ablated
    ]
    # The notes stand under the last table that they explain.
    notes = () if ablated else _test_notes(comparison)
    header = ("System", "Against", *_TEST_HEADER)
    return ResultTable("Differences in F", header, rows, notes, name_columns=2)


def _ablation_table(comparison: Comparison) -> ResultTable:
    whole_of = {later: earlier for earlier, later in comparison.differences}
    rows: list[Sequence[Cell]] = []
    for result in comparison.ablations:
        whole = whole_of[result.run.name]
        number = result.run.without or 0
        difference = comparison.differences[whole, result.run.name]
        feature = f"{number} {FEATURES[number].name}"
        rows.append((whole, feature, result.f1, *_test_cells(difference)))
    header = ("System", "Without", "F", *_TEST_HEADER)
    title = "Leaving out each of the paper's features"
    return ResultTable(title, header, rows, _test_notes(comparison), name_columns=2)


def _curve_table(comparison: Comparison) -> ResultTable:
    curve = comparison.curve
    rows: list[Sequence[Cell]] = [
        (results[0].run.name, *(result.f1 for result in results))
        for results in zip(*(point.results for point in curve), strict=True)
    ]
    header = ("System", *(f"{point.sentences:,}" for point in curve))
    tokens = "; ".join(f"{point.tokens:,}" for point in curve)
    notes = [
        "The last column is the whole corpus. The others are random samples, which depend on the "
        "seed and are the same for every system.",
        f"Tokens in each: {tokens}.",
    ]
    return ResultTable("Learning curve: F by the number of training sentences", header, rows, notes)


def _space_table(comparison: Comparison) -> ResultTable:
    rows: list[Sequence[Cell]] = []
    for number, whole in enumerate(comparison.space_effects):
        names = (whole.result.run.space or "", whole.control.run.name)
        for point in comparison.curve:
            rows.append((*names, point.sentences, *_space_cells(point.space_effects[number])))
        if not comparison.curve:
            rows.append((*names, *_space_cells(whole)))
    size_heading = ["Sentences"] if comparison.curve else []
    header = ("Space", "System", *size_heading, "F without", "F with", *_TEST_HEADER)
    notes = [
        "Only these differences are a space's: each is against the same system without it. A lead "
        "over another system may come from the learner."
    ]
    sampled_tests = sum(len(point.space_effects) for point in comparison.curve[:-1])
    if sampled_tests > 1:
        notes.append(f"The {sampled_tests} tests on samples have a Holm correction of their own.")
    return ResultTable("What each space adds", header, rows, notes, name_columns=2)


def _space_cells(effect: SpaceEffect) -> tuple[Cell, ...]:
    return (effect.control.f1, effect.result.f1, *_test_cells(effect.difference))


# Charts


class _CurveChart(Chart):
    """A line for each run. The horizontal axis is logarithmic, and the other need not show 0."""

    @cached_property
    def ticks(self) -> list[float]:
        values = []
        for row in self.rows:
            for mark in row.marks:
                # An interval is that of a difference, and is read against 0.
                values += [0, mark.value, *mark.interval] if mark.interval else [mark.value]
        return round_ticks(min(values), max(values))

    @property
    def x_ticks(self) -> list[float]:
        return [mark.x for mark in self.rows[0].marks]

    def x_share(self, x: float) -> float:
        return math.log(x / self.x_ticks[0]) / math.log(self.x_ticks[-1] / self.x_ticks[0])


def _curve_charts(curve: Sequence[CurvePoint]) -> Iterator[_CurveChart]:
    """Yield a chart of F, and one of what the spaces add, for as many runs as there are colours."""
    if len({point.sentences for point in curve}) < 2:
        return
    runs = [result.run for result in curve[0].results]
    axis = "Training sentences, on a logarithmic scale"
    for start in range(0, len(runs), len(GROUP_COLOURS)):
        colours = dict(zip(runs[start:], GROUP_COLOURS, strict=False))
        legend = {run.name: colour for run, colour in colours.items()}
        lines = [_f1_line(curve, run, colour) for run, colour in colours.items()]
        yield _CurveChart("Learning curve", lines, legend, "F on the whole test corpus.", axis)

        lines = [_space_line(curve, run, colour) for run, colour in colours.items() if run.space]
        if lines:
            legend = {line.label: legend[line.label] for line in lines}
            caption = "F with the space minus F of the same system without it, with 95% intervals."
            yield _CurveChart("What each space adds", lines, legend, caption, axis)


def _f1_line(curve: Sequence[CurvePoint], run: Run, colour: str) -> Row:
    marks = []
    for point in curve:
        f1 = next(result.f1 for result in point.results if result.run == run)
        tip = f"{run.name}, {point.sentences:,} sentences: F {f1:.2f}"
        marks.append(Mark(f1, colour, tip, x=point.sentences))
    return Row(run.name, marks)


def _space_line(curve: Sequence[CurvePoint], run: Run, colour: str) -> Row:
    marks = []
    for point in curve:
        difference = _space_difference(point, run)
        tip = f"{run.name}, {point.sentences:,} sentences: {difference.f1:+.2f}"
        interval = (difference.low, difference.high)
        marks.append(Mark(difference.f1, colour, tip, x=point.sentences, interval=interval))
    return Row(run.name, marks)
