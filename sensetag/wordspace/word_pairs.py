"""Scores a space against people's ratings of word pairs, such as WordSim-353."""

import logging
import math
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import stats

from sensetag.core.errors import InputError, SensetagError
from sensetag.corpora.table_shape import share
from sensetag.corpora.tables import Table, TableKind, read_table
from sensetag.corpora.text.words import word_key
from sensetag.wordspace.space import Space

logger = logging.getLogger(__name__)

# These come with gensim.
NAMED_FILES = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}

_PAIR_TABLE = TableKind(min_columns=3, allows_spaces=True, allows_comments=True)
_WORD_HEADING = re.compile(r"(word|term|w)[ _]?[12ab]", re.IGNORECASE)
_RATING_HEADING = re.compile(r"score|rating|similarity|relatedness|mean|gold|human", re.IGNORECASE)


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
        table = read_table(path, encoding, header, _PAIR_TABLE)
    first_column, second_column, rating_column = _find_columns(table)
    if len(table.names) > 3:
        note = "%s: the words are read from columns %d and %d, and the ratings from column %d"
        logger.info(note, path, first_column + 1, second_column + 1, rating_column + 1)
    pairs = []
    for line, cells in table.rows:
        rating = _parse_number(cells[rating_column])
        if rating is None or not (cells[first_column] and cells[second_column]):
            raise InputError(path, line, "expected two words and then a rating. Mend the line")
        pairs.append(RatedWords(cells[first_column], cells[second_column], rating))
    return pairs


def _find_columns(table: Table) -> tuple[int, int, int]:
    """Return the columns of the first words, the second words and the ratings."""
    columns = [list(filter(None, table.sample_column(n))) for n in range(len(table.names))]
    text_columns = []
    number_columns = []
    for column, cells in enumerate(columns):
        if share(cells, lambda cell: _parse_number(cell) is not None) >= 0.5:
            number_columns.append(column)
        elif cells:
            text_columns.append(column)
    problem = "it needs two columns of words, and then one of ratings"
    if len(text_columns) < 2:
        raise InputError(table.source, None, problem)

    later = [column for column in number_columns if column > text_columns[1]]
    # Ratings may also come before the words, where row numbers usually stand.
    earlier = [column for column in number_columns if not _are_row_numbers(columns[column])]
    named = [column for column in number_columns if _RATING_HEADING.fullmatch(table.names[column])]
    if not (named or later or len(earlier) == 1):
        raise InputError(table.source, None, problem)
    rating = (named or later or earlier)[0]

    def rank_as_words(column: int) -> tuple[bool, bool, int]:
        # Comments follow the rating, and a column of PoS tags or relations has few values.
        is_named = bool(_WORD_HEADING.fullmatch(table.names[column]))
        return is_named, column < rating, len(set(columns[column]))

    first, second = sorted(sorted(text_columns, key=rank_as_words, reverse=True)[:2])
    return first, second, rating


def _are_row_numbers(cells: Sequence[str]) -> bool:
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)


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
