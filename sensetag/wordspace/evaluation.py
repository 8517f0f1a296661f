"""Scores a space against people's ratings of word pairs, such as WordSim-353."""

import logging
import math
import unicodedata
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import read_lines
from sensetag.corpora.tables import split_row
from sensetag.corpora.text.words import word_key
from sensetag.wordspace.space import Space

logger = logging.getLogger(__name__)

# These come with gensim.
NAMED_FILES = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}
_MAX_HEADER_LINES = 3
_SAMPLE_LINES = 100


class RatedPair(NamedTuple):
    first: str
    second: str
    rating: float


class Agreement(NamedTuple):
    """Correlations between cosines and ratings, over the pairs whose words the space knows."""

    spearman: float
    pearson: float
    known_pairs: int
    pairs: int


def read_rated_pairs(path: str | Path, encoding: str = "utf-8") -> list[RatedPair]:
    """Two words and a rating a line, between tabs, semicolons, commas or spaces.

    The rating is the first number after the words. Comments and a header are passed over.
    """
    if path in NAMED_FILES:
        from gensim.test.utils import datapath

        path = datapath(NAMED_FILES[str(path)])
    lines = (
        (number, line.strip())
        for number, line in read_lines(path, encoding)
        if line.strip(" \t,;") and not line.lstrip('" ').startswith("#")
    )
    sample = list(islice(lines, _SAMPLE_LINES))
    separator = min("\t;, ", key=lambda mark: sum(not _pair(line, mark) for _, line in sample))
    pairs: list[RatedPair] = []
    has_header = False
    for position, (number, line) in enumerate(chain(sample, lines)):
        if pair := _pair(line, separator):
            pairs.append(pair)
        elif pairs or has_header or position >= _MAX_HEADER_LINES:
            raise InputError(path, number, "expected two words and then a rating. Mend the line")
        else:
            # Titles may stand above the header, but a row below it is a pair.
            has_header = separator != " " and sum(map(bool, split_row(line, separator))) > 2
            logger.info("%s: line %d is taken for a header", path, number)
    if not pairs:
        raise InputError(path, None, "no line has two words and then a rating")
    return pairs


def _pair(line: str, separator: str) -> RatedPair | None:
    cells = [cell for cell in split_row(line, separator) if cell]
    # A table that pandas wrote starts each row with its number.
    if len(cells) > 3 and cells[0].isdigit() and _number(cells[2]) is None:
        del cells[0]
    ratings = [rating for rating in map(_number, cells[2:]) if rating is not None]
    return RatedPair(cells[0], cells[1], ratings[0]) if ratings else None


def _number(cell: str) -> float | None:
    try:
        number = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def evaluate(space: Space, pairs: Sequence[RatedPair]) -> Agreement:
    """As is usual, a pair with an unknown word is left out, and no part stands in for a word."""
    from scipy import stats

    cosines, ratings = [], []
    for pair in pairs:
        rows = [space.rows.get(word_key(word), -1) for word in (pair.first, pair.second)]
        if -1 not in rows:
            first, second = space.vectors[rows].astype(float)
            cosines.append(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or 1))
            ratings.append(pair.rating)
    if len(set(cosines)) < 2 or len(set(ratings)) < 2:
        raise SensetagError(
            f"the space knows {len(ratings)} of the {len(pairs)} pairs, and a correlation needs "
            "two that differ: use pairs in the language of the space"
        )
    spearman, pearson = stats.spearmanr(cosines, ratings), stats.pearsonr(cosines, ratings)
    return Agreement(float(spearman.statistic), float(pearson.statistic), len(ratings), len(pairs))
