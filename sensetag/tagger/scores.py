"""What a scorer gives to the decoder."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sensetag.core.arrays import Floats, Integers


class Scores(NamedTuple):
    """`table` has a column for each label. Tokens that score alike may share one of its `rows`."""

    table: Floats
    rows: Integers

    @classmethod
    def of(cls, by_token: Floats) -> Scores:
        return cls(by_token, np.arange(len(by_token)))

    def at(self, tokens: Integers | slice = slice(None)) -> Floats:
        return self.table.take(self.rows[tokens], axis=0)
