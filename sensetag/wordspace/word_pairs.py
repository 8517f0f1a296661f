"""Scores a space against people's ratings of word pairs, such as WordSim-353."""

import math
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import stats

from sensetag.core.errors import InputError, SensetagError
from sensetag.corpora.formats.spreadsheet import read_table_or_sheet
from sensetag.corpora.table_shape import share
from sensetag.corpora.tables import Table, TableKind, read_table
from sensetag.corpora.text.words import word_key
from sensetag.wordspace.space import Space

# These come with gensim.
NAMED_FILES = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}

_PAIR_TABLE = TableKind(min_columns=3, allows_spaces=True, allows_comments=True)


class RatedWords(NamedTuple):
    first: str
    second: str
    rating: float


class RatingAgreement(NamedTuple):
    """Correlations between cosines and ratings, over the pairs whose words the space knows."""

    spearman: float
    pearson: float
    known_pairs: int
    pairs: int


def read_rated_pairs(
    path: str | Path, encoding: str = "utf-8", header: bool | None = None
) -> list[RatedWords]:
    """Read a table with two columns of words, and then a column of ratings.

    Args:
        path: A file, or `wordsim353` or `simlex999`.
        encoding: The encoding of the file.
        header: Whether its first row names its columns. By default its shape decides.
    """
    if path in NAMED_FILES:
        # gensim takes a second to import.
        from gensim.test.utils import datapath

        table = read_table(datapath(NAMED_FILES[str(path)]), kind=_PAIR_TABLE)
    else:
        table = read_table_or_sheet(path, encoding, header, _PAIR_TABLE)
    first_column, second_column, rating_column = _find_columns(table)
    pairs = []
    for line, cells in table.rows:
        rating = _parse_number(cells[rating_column])
        if rating is None or not (cells[first_column] and cells[second_column]):
            raise InputError(path, line, "expected two words and then a rating. Mend the line")
        pairs.append(RatedWords(cells[first_column], cells[second_column], rating))
    return pairs


def _find_columns(table: Table) -> tuple[int, int, int]:
    """Return the first two columns of words, and the first column of numbers after them.

    If there is none, the ratings may come before the words, unless they look like row numbers.
    """
    word_columns: list[int] = []
    leading_ratings = []
    for column in range(len(table.names)):
        cells = list(filter(None, table.sample_column(column)))
        holds_numbers = share(cells, lambda cell: _parse_number(cell) is not None) >= 0.5
        if holds_numbers and len(word_columns) >= 2:
            return word_columns[0], word_columns[1], column
        are_row_numbers = all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
        if holds_numbers and not are_row_numbers:
            leading_ratings.append(column)
        elif cells and not holds_numbers:
            word_columns.append(column)
    if len(word_columns) == 2 and len(leading_ratings) == 1:
        return word_columns[0], word_columns[1], leading_ratings[0]
    raise InputError(table.source, None, "it needs two columns of words, and then one of ratings")


def _parse_number(cell: str) -> float | None:
    plain = unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-")
    try:
        number = float(plain)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def evaluate(space: Space, pairs: Sequence[RatedWords]) -> RatingAgreement:
    """Return how well the cosines agree with the ratings.

    As is usual, a pair with an unknown word is left out, and no part stands in for a word.
    """
    cosines = []
    ratings = []
    for pair in pairs:
        first_row = space.rows.get(word_key(pair.first))
        second_row = space.rows.get(word_key(pair.second))
        if first_row is not None and second_row is not None:
            first, second = space.vectors[[first_row, second_row]].astype(float)
            norms = np.linalg.norm(first) * np.linalg.norm(second)
            cosines.append(first @ second / norms if norms else 0.0)
            ratings.append(pair.rating)
    if len(set(cosines)) < 2 or len(set(ratings)) < 2:
        raise SensetagError(
            f"the space knows {len(ratings)} of the {len(pairs)} pairs, and a correlation needs "
            "two that differ: use pairs in the language of the space"
        )
    return RatingAgreement(
        spearman=float(stats.spearmanr(cosines, ratings).statistic),
        pearson=float(stats.pearsonr(cosines, ratings).statistic),
        known_pairs=len(ratings),
        pairs=len(pairs),
    )
