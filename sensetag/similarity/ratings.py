"""People's ratings of pairs: gathered by level on the scale of 0 to 4, and correlated with ours."""

import logging
import statistics
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sensetag.core.errors import InputError, Option
from sensetag.corpora.pairs import Pair, holds_pairs, line_up, read_pairs, read_scores
from sensetag.corpora.wordnet.graph import WordNet
from sensetag.similarity.levels import (
    LEVELS,
    TextPair,
    choose_level,
    level_in_name,
    parse_level,
    prepare_pair,
)
from sensetag.similarity.regressors import MAX_SCORE
from sensetag.similarity.vectors import Array

logger = logging.getLogger(__name__)


class RatedFile(NamedTuple):
    """The pairs of a file that have a score, and those scores as they were written."""

    path: Path
    pairs: list[Pair]
    scores: list[float]


class RatedPairs(NamedTuple):
    """The pairs of one level, ready to be measured, and their scores from 0 to 4."""

    pairs: list[TextPair]
    scores: list[float]


def read_rated(
    files: Sequence[Path],
    encoding: str = "utf-8",
    header: bool | None = None,
    text_columns: Sequence[str] = (),
    score_column: str | None = None,
) -> Iterator[RatedFile]:
    """Read files of pairs. Each has a column of scores, or is followed by its file of scores."""
    waiting = list(files)
    while waiting:
        path = waiting.pop(0)
        table = read_pairs(path, encoding, header, text_columns)
        if waiting and not holds_pairs(waiting[0], encoding):
            score_path = waiting.pop(0)
            scores = read_scores(score_path, encoding, score_column, header)
        else:
            score_path = path
            scores = table.scores(score_column) or []
        if not scores:
            problem = "it has no column of scores. Add one, or give a file of scores after it"
            raise InputError(path, None, problem)
        rows = line_up(score_path, scores, path, table.pairs)
        yield RatedFile(path, [pair for _, pair in rows], [score for score, _ in rows])


def by_level(
    files: Iterable[RatedFile],
    wordnet: WordNet,
    level: str | None = None,
    scale: tuple[float, float] | None = None,
) -> dict[str, RatedPairs]:
    """Return the pairs of each level.

    A file's level is `level`, or the one in its name, or that of most of its pairs. `scale` has the
    scores of unrelated texts and of the same meaning.
    """
    rated: dict[str, RatedPairs] = {}
    for file in files:
        name = parse_level(level) if level else level_in_name(file.path)
        if name is None:
            levels = (choose_level(prepare_pair(pair, None, wordnet)) for pair in file.pairs)
            name = statistics.mode(levels)
        of_level = rated.setdefault(name, RatedPairs([], []))
        of_level.pairs.extend(prepare_pair(pair, name, wordnet) for pair in file.pairs)
        of_level.scores.extend(_rescaled(file, scale))
    return {name: rated[name] for name in LEVELS if name in rated}


def _rescaled(file: RatedFile, scale: tuple[float, float] | None) -> list[float]:
    low = min(file.scores)
    high = max(file.scores)
    if low == high:
        raise InputError(file.path, None, f"every score is {low:g}. Add pairs with other scores")
    if scale:
        if low < min(scale) or high > max(scale):
            problem = f"the scores run from {low:g} to {high:g}. Widen "
            raise InputError(file.path, None, problem, Option("scale"))
        low, high = scale
    elif 0 <= low < 1 and MAX_SCORE - 1 < high <= MAX_SCORE:
        return file.scores
    if (low, high) != (0, MAX_SCORE):
        logger.info("%s: scores from %g to %g are read as 0 to 4", file.path, low, high)
    return [MAX_SCORE * (score - low) / (high - low) for score in file.scores]


class Correlation(NamedTuple):
    """A correlation is None where it is undefined: all scores on one side are the same."""

    pairs: int
    pearson: float | None
    spearman: float | None


def correlate(gold: Sequence[float] | Array, predicted: Sequence[float] | Array) -> Correlation:
    # scipy.stats takes half a second to import.
    from scipy.stats import pearsonr, spearmanr

    if np.ptp(gold) == 0 or np.ptp(predicted) == 0:
        return Correlation(len(gold), None, None)
    pearson = float(pearsonr(gold, predicted).statistic)
    spearman = float(spearmanr(gold, predicted).statistic)
    return Correlation(len(gold), pearson, spearman)


def correlate_by_genre(
    gold: Sequence[float], predicted: Sequence[float], genres: Sequence[str | None]
) -> dict[str, Correlation]:
    """Return each genre's correlation, or nothing unless there are several genres."""
    names = sorted(set(filter(None, genres)))
    if len(names) < 2:
        return {}
    correlations = {}
    for name in names:
        rows = np.array(genres) == name
        correlations[name] = correlate(np.array(gold)[rows], np.array(predicted)[rows])
    return correlations
