"""How well predicted scores agree with people's: Pearson's and Spearman's correlations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sensetag.similarity.bags import Array


class Correlation(NamedTuple):
    """A correlation is None where it is undefined: all scores on one side are the same."""

    pairs: int
    pearson: float | None
    spearman: float | None


def correlate(gold: Sequence[float] | Array, predicted: Sequence[float] | Array) -> Correlation:
    from scipy.stats import pearsonr, spearmanr

    if np.ptp(gold) == 0 or np.ptp(predicted) == 0:
        return Correlation(len(gold), None, None)
    return Correlation(
        len(gold), float(pearsonr(gold, predicted)[0]), float(spearmanr(gold, predicted)[0])
    )


def correlate_by_genre(
    gold: Sequence[float], predicted: Sequence[float], genres: Sequence[str | None]
) -> dict[str, Correlation]:
    """Each genre's correlation, if there are several."""
    scores, names = np.array([gold, predicted]), sorted(set(filter(None, genres)))
    if len(names) < 2:
        return {}
    return {name: correlate(*scores[:, np.array(genres) == name]) for name in names}
