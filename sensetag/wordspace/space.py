"""A word space: one vector for each word, however it was made."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sensetag.core import storage
from sensetag.core.errors import SensetagError
from sensetag.corpora.text.languages.italian import ITALIAN
from sensetag.corpora.text.words import word_key
from sensetag.wordspace.tokens import split_words

MAX_WORDS = 100_000
MIN_COUNT = 5
_ROWS_AT_ONCE = 1000


@dataclass(eq=False, repr=False)
class Space:
    """`words` are keys (see `word_key`), commonest first; `counts` is None for imported vectors.

    `vectors` has a row for each word, and `provenance` says how the space was made.

    >>> space = Space(["cat", "dog", "tax"], np.array([[1, 0], [1, 1], [-1, 0]], np.float32))
    >>> space.find("Cat"), space.find("sheep-dog"), space.find("sheep")
    (0, 1, None)
    >>> space.neighbours("cat", 1)[0][0]
    'dog'
    """

    words: list[str]
    vectors: NDArray[np.float32]
    counts: NDArray[np.int64] | None = None
    provenance: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, name: str | Path) -> Space:
        """Open a built-in space or a folder. The vectors are memory-mapped, unless compact."""
        stored = storage.open_stored(storage.locate(name), "space")
        vectors = stored.array("vectors")
        if stored.settings["compact"]:
            vectors = vectors * stored.array("scales")[:, None]
        counts = stored.array("counts") if stored.settings["counted"] else None
        space = cls(stored.json("words"), vectors, counts, stored.provenance)
        space.hash = stored.hash
        return space

    def save(self, folder: str | Path, compact: bool = False) -> None:
        """Store the space. A compact one has a byte a component, and a scale for each word."""
        with storage.create(folder, "space") as draft:
            draft.settings = {
                "words": len(self.words),
                "dimensions": self.vectors.shape[1],
                "compact": compact,
                "counted": self.counts is not None,
            }
            draft.provenance = self.provenance
            draft.add_json("words", self.words)
            if self.counts is not None:
                draft.add_array("counts", self.counts, compress=True)
            if compact:
                largest = np.maximum(self.vectors.max(axis=1), -self.vectors.min(axis=1))
                scales = np.where(largest > 0, largest / 127, 1).astype(np.float32)
                levels = np.empty(self.vectors.shape, np.int8)
                for start in range(0, len(levels), _ROWS_AT_ONCE):
                    rows = slice(start, start + _ROWS_AT_ONCE)
                    levels[rows] = np.rint(self.vectors[rows] / scales[rows, None])
                draft.add_array("vectors", levels, compress=True)
                draft.add_array("scales", scales, compress=True)
            else:
                draft.add_array("vectors", self.vectors)
        self.hash = storage.open_stored(folder).hash

    @cached_property
    def hash(self) -> str:
        """The hash of the stored folder, or of the content if the space was never stored."""
        digest = hashlib.sha256("\n".join(self.words).encode())
        digest.update(np.ascontiguousarray(self.vectors).data)
        return digest.hexdigest()

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def find(self, form: str) -> int | None:
        """The row of a token. One that the index would cut up has that of its last known part.

        So `Mr.` is `mr`, and `sheep-dog` is `dog`: an English compound ends in its head.
        """
        key = word_key(form)
        if key in self.rows or key.isalpha():
            # `piú` is `più`, in a space that has only that.
            return self.rows.get(key if key in self.rows else ITALIAN.respell(key))
        parts = (part for part in reversed(split_words(key)) if part != "'s")
        return next((self.rows[part] for part in parts if part in self.rows), None)

    def neighbours(self, form: str, count: int = 10) -> list[tuple[str, float]]:
        """The words whose vectors have the greatest cosine with that of `form`."""
        row = self.find(form)
        if row is None:
            raise SensetagError(f"{form!r} is not among the space's {len(self.words):,} words")
        cosines = self.vectors @ self.vectors[row] / (self._lengths * self._lengths[row])
        nearest = np.argsort(-cosines, kind="stable")[: count + 1].tolist()
        return [(self.words[at], float(cosines[at])) for at in nearest if at != row][:count]

    @cached_property
    def _lengths(self) -> NDArray[np.float32]:
        lengths = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))
        return np.where(lengths > 0, lengths, 1)
