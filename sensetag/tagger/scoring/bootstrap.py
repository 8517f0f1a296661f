"""The paired bootstrap: could a difference in F come from the choice of test text and seeds?"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from sensetag.tagger.scoring import SpanCounts

SAMPLES = 10_000

SystemKey = TypeVar("SystemKey", bound=Hashable)


@dataclass(frozen=True)
class F1Difference:
    """A difference in F, its 95% interval, and its two-sided p-value: raw, and after Holm."""

    f1: float
    low: float
    high: float
    p: float
    p_corrected: float


def paired_bootstrap(
    systems: Mapping[SystemKey, Sequence[Sequence[SpanCounts]]],
    pairs: Sequence[tuple[SystemKey, SystemKey]],
    samples: int = SAMPLES,
    seed: int = 0,
    paired_seeds: bool = False,
) -> list[F1Difference]:
    """Return the second system's F minus the first's for each pair, as means over their seeds.

    A system has, for each seed, its counts in each unit: a sentence or a document. A sample draws
    the same units for all systems, and draws each system's seeds afresh. With `paired_seeds`, all
    systems have the same seeds, and a sample draws the same ones for all.
    """
    if not pairs:
        return []
    # F = 200 * correct / (gold + predicted). Shape (trials, units, 2): numerator and denominator.
    trials = [trial for system_trials in systems.values() for trial in system_trials]
    terms = np.array(
        [[(200 * unit.correct, unit.gold + unit.predicted) for unit in trial] for trial in trials],
        float,
    )
    units = terms.shape[1]

    def f1_of_trials(times_drawn: NDArray[np.generic]) -> NDArray[np.float64]:
        sums = times_drawn.astype(float) @ terms
        return np.asarray(sums[:, 0] / np.maximum(sums[:, 1], 1))

    generator = np.random.default_rng(seed)
    draws = (generator.integers(units, size=units) for _ in range(samples))
    # Shape (samples, trials).
    sampled_f1 = np.array([f1_of_trials(np.bincount(draw, minlength=units)) for draw in draws])
    whole_f1 = f1_of_trials(np.ones(units))

    observed = {}
    resampled = {}
    mean_terms = {}
    start = 0
    for system, system_trials in systems.items():
        stop = start + len(system_trials)
        if start == 0 or not paired_seeds:
            drawn_seeds = generator.integers(stop - start, size=(samples, stop - start))
        resampled[system] = np.take_along_axis(sampled_f1, start + drawn_seeds, axis=1).mean(axis=1)
        observed[system] = whole_f1[start:stop].mean()
        mean_terms[system] = terms[start:stop].mean(axis=0)
        start = stop

    rows = []
    for first, second in pairs:
        difference = observed[second] - observed[first]
        sampled = resampled[second] - resampled[first]
        low, high = np.percentile(sampled, (2.5, 97.5))
        # Moved to centre on zero, the sampled differences stand for those of equal systems.
        as_extreme = np.count_nonzero(abs(sampled - difference) >= abs(difference) - 1e-9)
        bootstrap_p = (as_extreme + 1) / (samples + 1)
        # A few units may all favour one system by chance, which no resampling of them shows.
        differing_units = (mean_terms[second] != mean_terms[first]).any(axis=1).sum()
        sign_test_p = min(2 * 0.5**differing_units, 1)
        rows.append((difference, low, high, max(bootstrap_p, sign_test_p)))
    table = np.array(rows)
    corrected = holm(table[:, -1]).tolist()
    return [
        F1Difference(f1, low, high, p, p_corrected)
        for (f1, low, high, p), p_corrected in zip(table.tolist(), corrected, strict=True)
    ]


def holm(p: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return p-values corrected for their number, by Holm's method.

    >>> holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p)
    corrected = np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)
