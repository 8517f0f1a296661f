"""Gathers rated pairs from users' files, by level and on the scale of 0 to 4."""

import logging
import statistics
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sensetag.core.errors import InputError
from sensetag.corpora.pair_columns import is_code
from sensetag.corpora.pairs import Pair, line_up, read_pairs, read_scores
from sensetag.corpora.tables import read_table
from sensetag.corpora.wordnet.graph import WordNet
from sensetag.similarity.levels import (
    LEVELS,
    TextPair,
    check_level,
    choose_level,
    level_in_name,
    prepare,
)
from sensetag.similarity.regressors import MAX_SCORE

# A file of pairs, and each of its rated pairs with its score.
RatedFile = tuple[Path, list[tuple[Pair, float]]]
Rated = dict[str, tuple[list[TextPair], list[float]]]

log = logging.getLogger(__name__)


def read_rated(
    files: Sequence[Path], encoding: str = "utf-8", score_column: str | None = None, **layout: Any
) -> Iterator[RatedFile]:
    """Files of pairs. Each has a column of scores, or is followed by its file of scores."""
    waiting = list(files)
    while waiting:
        table = read_pairs(path := waiting.pop(0), encoding, **layout)
        if waiting and not _holds_pairs(waiting[0], encoding):
            source = waiting.pop(0)
            scores = read_scores(source, encoding, score_column)
        elif (own := table.scores(score_column)) is not None:
            source, scores = path, own
        else:
            problem = "it has no column of scores. Add one, or give a file of scores after it"
            raise InputError(path, None, problem)
        yield path, [(pair, score) for score, pair in line_up(source, scores, path, table.pairs)]


def _holds_pairs(path: Path, encoding: str) -> bool:
    """Whether a file has texts in two columns. A pipe cannot be read twice, and holds scores."""
    if not path.is_file():
        return False
    rows = [row.cells for row in read_table(path, encoding)[1] if any(row.cells)]
    return any(sum(bool(x) and not is_code(x) for x in cells) > 1 for cells in rows[1:][-3:])


def by_level(
    files: Iterable[RatedFile],
    wordnet: WordNet,
    level: str | None = None,
    scale: tuple[float, float] | None = None,
) -> Rated:
    """A file's level is the one given, or the one in its name, or that of most of its pairs."""
    rated: Rated = {}
    for path, rows in files:
        pairs, scores = zip(*rows, strict=True)
        name = check_level(level) if level else level_in_name(path)
        name = name or statistics.mode(choose_level(*prepare(x, None, wordnet)) for x in pairs)
        texts, gold = rated.setdefault(name, ([], []))
        texts += [prepare(pair, name, wordnet) for pair in pairs]
        gold += _rescaled(path, scores, scale)
    return {name: rated[name] for name in LEVELS if name in rated}


def _rescaled(
    path: Path, scores: Sequence[float], scale: tuple[float, float] | None
) -> list[float]:
    low, high = min(scores), max(scores)
    if low == high:
        raise InputError(path, None, f"every score is {low:g}. Add pairs with other scores")
    if scale and not min(scale) <= low < high <= max(scale):
        raise InputError(path, None, f"the scores run from {low:g} to {high:g}. Widen --scale")
    is_ours = 0 <= low < 1 and MAX_SCORE - 1 < high <= MAX_SCORE
    low, high = scale or ((0, MAX_SCORE) if is_ours else (low, high))
    if (low, high) != (0, MAX_SCORE):
        log.info("%s: scores from %g to %g are read as 0 to 4", path, low, high)
    return [MAX_SCORE * (score - low) / (high - low) for score in scores]
