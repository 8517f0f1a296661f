"""Tables with a row for each WordNet 3.0 synset: vectors and names.

Synsets serve the wordnet of every language. They go by number, as `synset_numbers` gives it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from sensetag.core import storage
from sensetag.core.arrays import Floats, Integers, Quantised, positions_in
from sensetag.core.errors import SensetagError

GLOSSES_KIND = "table of glosses"


@dataclass(frozen=True)
class SynsetVectors:
    """A vector for each synset.

    Attributes:
        synsets: Sorted synset numbers, shape (synsets,).
        vectors: Shape (synsets, width).
    """

    synsets: Integers
    vectors: Quantised

    # The stored names of the two arrays.
    array_names: ClassVar[tuple[str, str]] = ("sense-synsets", "sense-vectors")
    is_compressed: ClassVar[bool] = False

    @property
    def width(self) -> int:
        return int(self.vectors.shape[1])

    def of(self, synsets: Integers) -> Floats:
        """Return vectors of shape (len(synsets), width), with zeros for an unknown synset."""
        rows = positions_in(self.synsets, synsets)
        vectors = self.vectors[rows]
        vectors[rows < 0] = 0
        return vectors

    def write(self, draft: storage.Draft) -> None:
        synsets_name, vectors_name = self.array_names
        draft.add_array(synsets_name, np.diff(self.synsets, prepend=0), compress=True)
        self.vectors.write(draft, vectors_name, self.is_compressed)

    @classmethod
    def read(cls, stored: storage.Stored) -> Self:
        synsets_name, vectors_name = cls.array_names
        return cls(np.cumsum(stored.array(synsets_name)), Quantised.read(stored, vectors_name))


class Glosses(SynsetVectors):
    """The sentence vector of each synset's gloss, on principal components, strongest first."""

    array_names = ("gloss-synsets", "glosses")
    is_compressed = True

    @classmethod
    def builtin(cls, expected_hash: str | None = None) -> Glosses:
        stored = storage.open_stored(storage.BUILTIN / "glosses", GLOSSES_KIND)
        if expected_hash not in (None, stored.hash):
            raise SensetagError("this model was trained on other gloss vectors: reinstall sensetag")
        return cls.read(stored)

    @staticmethod
    def builtin_hash() -> str:
        return storage.open_stored(storage.BUILTIN / "glosses", GLOSSES_KIND).hash


@dataclass(frozen=True)
class SynsetNames:
    """Each synset's name, such as `bird.n.01`, so that giving senses needs no WordNet.

    Attributes:
        synsets: Sorted synset numbers, shape (synsets,).
        text: The names in ASCII, each followed by a space, shape (bytes,).
        is_individual: Whether the synset is one named person, shape (synsets,).
    """

    synsets: Integers
    text: NDArray[np.uint8]
    is_individual: NDArray[np.bool_]

    @classmethod
    def of(cls, synsets: Integers, names: Sequence[str], is_individual: Sequence[bool]) -> Self:
        text = "".join(f"{name} " for name in names).encode("ascii")
        return cls(synsets, np.frombuffer(text, np.uint8), np.array(is_individual, bool))

    @cached_property
    def _starts(self) -> Integers:
        return np.append(0, np.flatnonzero(self.text == ord(" ")) + 1)

    def at(self, rows: Integers) -> list[str | None]:
        """Return the name at each row, and None for -1."""
        distinct, places = np.unique(rows, return_inverse=True)
        starts = self._starts[distinct].tolist()
        ends = self._starts[distinct + 1].tolist()
        text = self.text.data
        # For row -1 the slice is empty.
        names = [
            str(text[start:end], "ascii").rstrip() or None
            for start, end in zip(starts, ends, strict=True)
        ]
        return [names[place] for place in places.tolist()]

    def write(self, draft: storage.Draft) -> None:
        draft.add_array("sense-names", self.text)
        draft.add_array("sense-individuals", self.is_individual, compress=True)

    @classmethod
    def read(cls, stored: storage.Stored, synsets: Integers) -> Self:
        return cls(synsets, stored.array("sense-names"), stored.array("sense-individuals"))
