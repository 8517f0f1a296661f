"""The word vectors that a model carries, so that it needs no space's folder."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from sensetag.core.arrays import Floats, Quantised
from sensetag.core.storage import Draft, Stored

if TYPE_CHECKING:
    from sensetag.wordspace.space import Space

# The commonest words are enough to find the main directions, and the least noisy.
_WORDS_FOR_SVD = 20_000
_WORDS_AT_A_TIME = 5_000


@dataclass
class WordVectors:
    """One row for each of `words`, then a row of zeros for all other words."""

    words: Sequence[str] = field(repr=False)
    table: Quantised

    def __post_init__(self) -> None:
        self._rows = dict(zip(self.words, range(len(self.words)), strict=True))

    @classmethod
    def from_space(cls, space: Space, width: int | None, seed: int = 0) -> WordVectors:
        """Unit vectors, reduced by SVD to `width` components unless that is None."""
        from sklearn.decomposition import PCA
        from sklearn.preprocessing import normalize

        count, full_width = space.vectors.shape
        sample = normalize(space.vectors[:_WORDS_FOR_SVD])
        reduction = None
        if width and width < min(sample.shape):
            reduction = PCA(width, svd_solver="randomized", random_state=seed).fit(sample)
        table = np.zeros((count + 1, width if width and reduction else full_width), np.float32)
        for start in range(0, count, _WORDS_AT_A_TIME):
            part = normalize(space.vectors[start : start + _WORDS_AT_A_TIME])
            table[start : start + len(part)] = (
                normalize(reduction.transform(part)) if reduction else part
            )
        return cls(list(space.words), Quantised.of(table))

    @property
    def width(self) -> int:
        return int(self.table.levels.shape[1])

    def of(self, keys: Sequence[str]) -> Floats:
        return self.table[np.fromiter(map(self._rows.get, keys, repeat(-1)), np.int32, len(keys))]

    def times(self, matrix: Floats) -> WordVectors:
        rows = np.arange(len(self.words) + 1)
        parts = np.array_split(rows, len(rows) // _WORDS_AT_A_TIME + 1)
        return WordVectors(
            self.words, Quantised.of(np.vstack([self.table[part] @ matrix for part in parts]))
        )

    def write(self, draft: Draft) -> None:
        draft.settings["vectors"] = {"words": len(self.words), "width": self.width}
        draft.add_json("vector-words", self.words)
        self.table.write(draft, "vectors")

    @classmethod
    def read(cls, stored: Stored) -> WordVectors:
        return cls(stored.json("vector-words"), Quantised.read(stored, "vectors"))
