"""The loops of training that touch scattered rows, compiled. Tagging never imports this."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar, cast

import numba

from sensetag.core.arrays import Floats, Integers

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _compiled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    compiled = numba.njit(fastmath=True, error_model="numpy")(function)
    # With no folder to write to, as under a read-only home, each run compiles afresh.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Callable[Arguments, Result], compiled)


@_compiled
def gather_sum(table: Floats, rows: Integers, totals: Floats) -> None:
    """totals[i] += table[row] for each row in rows[i]"""
    for i in range(rows.shape[0]):
        for row in rows[i]:
            for k in range(table.shape[1]):
                totals[i, k] += table[row, k]


@_compiled
def scatter_sum(values: Floats, rows: Integers, totals: Floats) -> None:
    """totals[rows[i]] += values[i]"""
    for i in range(rows.shape[0]):
        row = rows[i]
        for k in range(values.shape[1]):
            totals[row, k] += values[i, k]


@_compiled
def adagrad(table: Floats, squares: Floats, rows: Integers, gradients: Floats, rate: float) -> None:
    """Move table[row] against gradients[i] for each row in rows[i]. Row 0, the unknown, stays."""
    step = numba.float32(rate)
    for i in range(rows.shape[0]):
        for row in rows[i]:
            if row:
                for k in range(table.shape[1]):
                    gradient = gradients[i, k]
                    squares[row, k] += gradient * gradient
                    table[row, k] -= step * gradient / math.sqrt(squares[row, k])


@_compiled
def adam(
    weights: Floats, means: Floats, variances: Floats, gradients: Floats, rate: float, decay: float
) -> None:
    """One step of AdamW over flat arrays."""
    f32 = numba.float32
    for k in range(len(weights)):
        means[k] += f32(0.1) * (gradients[k] - means[k])
        variances[k] += f32(0.01) * (gradients[k] * gradients[k] - variances[k])
        step = means[k] / (math.sqrt(variances[k]) + f32(1e-6)) + f32(decay) * weights[k]
        weights[k] -= f32(rate) * step
