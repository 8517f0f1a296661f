"""A vector for the gloss of each WordNet synset. Synsets serve every language's wordnet."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sensetag.core import storage
from sensetag.core.arrays import Floats, Integers, Quantised, positions_in
from sensetag.core.errors import SensetagError

KIND = "table of glosses"
_BUILTIN = "glosses"


@dataclass(frozen=True)
class Glosses:
    """`synsets` are sorted numbers, as `synset_numbers` gives them."""

    synsets: Integers
    vectors: Quantised

    @classmethod
    def builtin(cls, expected_hash: str | None = None) -> Glosses:
        stored = storage.open_stored(storage.BUILTIN / _BUILTIN, KIND)
        if expected_hash not in (None, stored.hash):
            raise SensetagError("this model was trained on other gloss vectors: reinstall sensetag")
        return cls.read(stored)

    @staticmethod
    def builtin_hash() -> str:
        return storage.open_stored(storage.BUILTIN / _BUILTIN, KIND).hash

    @property
    def width(self) -> int:
        return int(self.vectors.levels.shape[1])

    def of(self, synsets: Integers) -> Floats:
        """Zeros for a synset that WordNet 3.0 lacks."""
        rows = positions_in(self.synsets, synsets)
        vectors = self.vectors[rows]
        vectors[rows < 0] = 0
        return vectors

    def write(self, draft: storage.Draft) -> None:
        draft.add_array("gloss-synsets", np.diff(self.synsets, prepend=0), compress=True)
        self.vectors.write(draft, "glosses", compress=True)

    @classmethod
    def read(cls, stored: storage.Stored) -> Glosses:
        return cls(np.cumsum(stored.array("gloss-synsets")), Quantised.read(stored, "glosses"))
