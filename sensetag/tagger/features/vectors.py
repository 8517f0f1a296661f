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

# The commonest words are enough to find the principal components, and are the least noisy.
_WORDS_FOR_SVD = 20_000
_WORDS_AT_A_TIME = 5_000


@dataclass
class WordVectors:
    """`table` has a row for each of `words`, then a row of zeros for all other words."""

    words: Sequence[str] = field(repr=False)
    table: Quantised

    def __post_init__(self) -> None:
        self._rows = dict(zip(self.words, range(len(self.words)), strict=True))

    @classmethod
    def from_space(cls, space: Space, width: int | None, seed: int = 0) -> WordVectors:
        """Return the space's vectors at unit length, reduced by SVD to `width` if that is given."""
        # Only training needs scikit-learn, which takes a second to import.
        from sklearn.decomposition import PCA
        from sklearn.preprocessing import normalize

        sample = normalize(space.vectors[:_WORDS_FOR_SVD])
        if width and width < min(sample.shape):
            reduction = PCA(width, svd_solver="randomized", random_state=seed).fit(sample)
        else:
            reduction = None
            width = int(sample.shape[1])
        table = np.zeros((len(space.words) + 1, width), np.float32)
        for start in range(0, len(space.words), _WORDS_AT_A_TIME):
            part = normalize(space.vectors[start : start + _WORDS_AT_A_TIME])
            if reduction:
                part = normalize(reduction.transform(part))
            table[start : start + len(part)] = part
        return cls(list(space.words), Quantised.of(table))

    @property
    def width(self) -> int:
        return self.table.shape[1]

    def of(self, keys: Sequence[str]) -> Floats:
        """Return the vectors of some word keys, shape (keys, width)."""
        rows = np.fromiter(map(self._rows.get, keys, repeat(-1)), np.int32, len(keys))
        return self.table[rows]

    def projected(self, matrix: Floats) -> WordVectors:
        """Return these vectors multiplied by `matrix`, of shape (width, new width)."""
        rows = np.arange(len(self.words) + 1)
        parts = np.array_split(rows, len(rows) // _WORDS_AT_A_TIME + 1)
        products = np.vstack([self.table[part] @ matrix for part in parts])
        return WordVectors(self.words, Quantised.of(products))

    def write(self, draft: Draft) -> None:
        draft.settings["vectors"] = {"words": len(self.words), "width": self.width}
        draft.add_json("vector-words", self.words)
        self.table.write(draft, "vectors")

    @classmethod
    def read(cls, stored: Stored) -> WordVectors:
        return cls(stored.json("vector-words"), Quantised.read(stored, "vectors"))
