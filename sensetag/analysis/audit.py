"""How right the tagger is on a user's texts: precision, from a sheet of lines that they judged."""

import logging
import math
from collections import Counter, defaultdict
from statistics import NormalDist
from typing import NamedTuple

from sensetag.analysis.design import name_key
from sensetag.core.errors import InputError
from sensetag.corpora.table_shape import MISSING
from sensetag.corpora.tables import Table, TableKind

logger = logging.getLogger(__name__)

SHEET = TableKind(min_columns=2, names=("supersense", "correct"))

# What people type, and what spreadsheets in many languages write for their booleans.
_RIGHT = frozenset(
    """
    1 1.0 1,0 true t yes y ok right correct x ✓ ✔ ✔️ ✅ ☑ sì si sí sim oui ja tak да vero vrai wahr
    verdadero verdadeiro waar sant sann sand tosi prawda pravda igaz doğru истина
    """.split()  # noqa: SIM905
)
_WRONG = frozenset(
    """
    0 0.0 0,0 false f no n wrong incorrect ✗ ✘ ❌ não non nein nee nej nie нет falso faux falsch
    onwaar falskt usann falsk epätosi fałsz nepravda hamis yanlış ложь
    """.split()  # noqa: SIM905
)
_TICKS = frozenset(("x", "✓", "✔", "✔️", "✅", "☑"))


class Precision(NamedTuple):
    """The share of a class's judged lines that are right, with its 95% Wilson interval."""

    supersense: str
    judged: int
    precision: float
    low: float
    high: float


def audit_sheet(sheet: Table) -> list[Precision]:
    """Return the precision of each class that has a judged line. An empty cell is not judged."""
    marks = _read_marks(sheet)
    all_marks = sum(marks.values(), Counter[str]())
    _check_marks(sheet.source, all_marks)
    if all_marks[""]:
        logger.warning("Lines left out for having no mark: %s", f"{all_marks['']:,}")
    if "" in marks:
        logger.warning("Lines left out for having no class: %s", f"{marks.pop('').total():,}")
    rows = []
    for supersense, counts in sorted(marks.items()):
        judged = counts.total() - counts[""]
        if judged:
            right = sum(count for mark, count in counts.items() if mark in _RIGHT)
            low, high = wilson_interval(right, judged)
            precision = round(right / judged, 4)
            rows.append(Precision(supersense, judged, precision, round(low, 4), round(high, 4)))
    return rows


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """Return the ends of Wilson's 95% score interval for a proportion.

    >>> [round(end, 3) for end in wilson_interval(8, 10)]
    [0.49, 0.943]
    """
    z = NormalDist().inv_cdf(0.975)
    centre = (successes + z**2 / 2) / (trials + z**2)
    margin = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def _read_marks(sheet: Table) -> dict[str, Counter[str]]:
    """Return how often each class has each mark, in lower case. The mark "" is for none."""
    class_column = sheet.find("supersense")
    mark_column = sheet.find("correct")
    if class_column is None or mark_column is None:
        problem = (
            "an audit needs the columns 'supersense' and 'correct'. Give a sample of a "
            "concordance, with its header"
        )
        raise InputError(sheet.source, None, problem)
    marks = defaultdict[str, Counter[str]](Counter)
    for row in sheet.rows:
        cell = row.cells[mark_column]
        mark = name_key(cell)
        if mark in MISSING:
            mark = ""
        elif mark not in _RIGHT and mark not in _WRONG:
            problem = (
                f"{cell[:60]!r} is no mark. Write yes or no under 'correct', or leave it empty"
            )
            raise InputError(sheet.source, row.line, problem)
        supersense = row.cells[class_column]
        # Sheets that were joined repeat their header.
        if name_key(supersense) != "supersense":
            marks[supersense][mark] += 1
    return marks


def _check_marks(source: str, marks: Counter[str]) -> None:
    """Refuse a sheet with no mark, and one whose wrong lines could be the empty or crossed ones."""
    used = marks.keys() - {""}
    if not used:
        problem = "no line is judged. Write yes or no under 'correct', and save the sheet"
        raise InputError(source, None, problem)
    if used & _WRONG:
        return
    if used <= _TICKS and marks[""]:
        problem = (
            "it has only ticks and empty cells, so an empty cell may be a wrong line or one that "
            "was not judged. Write no for each wrong line, or yes in place of the ticks"
        )
        raise InputError(source, None, problem)
    if "x" in used and len(used) == 2:
        (other,) = used - {"x"}
        problem = f"beside {other!r}, 'x' may mean right or wrong. Write yes or no in its place"
        raise InputError(source, None, problem)
