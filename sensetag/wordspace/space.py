"""A word space: one vector for each word, and the rules that cut text into those words."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sensetag.core import storage
from sensetag.core.arrays import Quantised
from sensetag.core.errors import SensetagError
from sensetag.corpora.text.languages import identify
from sensetag.corpora.text.languages.italian import ITALIAN
from sensetag.corpora.text.words import word_key

MAX_WORDS = 100_000
MIN_COUNT = 5
MAX_WORD_CHARACTERS = 50

_ROWS_AT_ONCE = 1000
_WORDS_FOR_LANGUAGE = 200
# SemCor keeps `can't` and `won't` whole.
_NEGATION = re.compile(r"n't\b(?<!\bcan't)(?<!\bwon't)")


@dataclass(eq=False, repr=False)
class Space:
    """Word vectors, however they were made.

    Attributes:
        words: The vocabulary, in lower case (see `word_key`), commonest first.
        vectors: Shape (words, dimensions).
        counts: The frequency of each word, or None for imported vectors.
        provenance: How the space was made.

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
        """Open a built-in space or a folder. Large vectors are memory-mapped, unless compact."""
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
                self._add_quantised_vectors(draft)
            else:
                draft.add_array("vectors", self.vectors)
        self.hash = storage.open_stored(folder).hash

    def _add_quantised_vectors(self, draft: storage.Draft) -> None:
        levels = np.empty(self.vectors.shape, np.int8)
        scales = np.empty(len(self.vectors), np.float32)
        # In parts, since a second copy of a page space would take 1.6 GB.
        for start in range(0, len(levels), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            part = Quantised.of(self.vectors[rows])
            levels[rows] = part.levels
            scales[rows] = part.scales.ravel()
        draft.add_array("vectors", levels, compress=True)
        draft.add_array("scales", scales, compress=True)

    @cached_property
    def hash(self) -> str:
        """The hash of the stored folder, or of the content if the space was never stored."""
        digest = hashlib.sha256("\n".join(self.words).encode())
        digest.update(np.ascontiguousarray(self.vectors).data)
        return digest.hexdigest()

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of `vectors` for each word."""
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def language(self) -> str | None:
        """The code of the language of the commonest words, or None unless that is plain.

        >>> Space.load("en-window").language
        'en'
        """
        # Repeated as Zipf's law says, the words have about their shares of running text.
        sample = []
        for rank, word in enumerate(self.words[:_WORDS_FOR_LANGUAGE], 1):
            sample += [word] * (100 // rank + 1)
        return identify(" ".join(sample))

    def find(self, form: str) -> int | None:
        """Return the row of a token, or None if the space lacks it.

        A token that `split_words` cuts up takes the row of its last known part. So `Mr.` is `mr`,
        and `sheep-dog` is `dog`: an English compound ends in its head.
        """
        key = word_key(form)
        if key in self.rows:
            return self.rows[key]
        if key.isalpha():
            # `piú` is `più`, in a space that has only that.
            return self.rows.get(ITALIAN.respell(key))
        for part in reversed(split_words(key)):
            if part != "'s" and part in self.rows:
                return self.rows[part]
        return None

    def neighbours(self, form: str, count: int = 10) -> list[tuple[str, float]]:
        """Return the `count` words nearest to `form`, each with its cosine, nearest first."""
        row = self.find(form)
        if row is None:
            raise SensetagError(f"{form!r} is not among the space's {len(self.words):,} words")
        cosines = self.vectors @ self.vectors[row] / (self._norms * self._norms[row])
        order = np.argsort(-cosines, kind="stable")
        nearest = order[order != row][:count]
        return [(self.words[other], float(cosines[other])) for other in nearest]

    @cached_property
    def _norms(self) -> NDArray[np.float32]:
        """The length of each vector, with 1 for a vector of zeros."""
        norms = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))
        return np.where(norms > 0, norms, 1)


def split_words(text: str) -> list[str]:
    """Return the words and numbers of a text as a space's keys. Punctuation is dropped.

    >>> split_words("Dell’arte? O'Neill's far-off U.S. plan didn't cost $1,000.")
    ["dell'", 'arte', "o'neill", "'s", 'far', 'off', 'u.s.', 'plan', 'did', "n't", 'cost', '1,000']
    """
    text = word_key(text).replace("_", " ")
    return _word_pattern().findall(_NEGATION.sub(" n't", text))


@cache
def _word_pattern() -> re.Pattern[str]:
    # `\w` leaves out combining marks, which are the vowels of Hindi and many other scripts.
    characters = map(chr, range(0x300, 0x2000))
    marks = "".join(c for c in characters if unicodedata.category(c) in ("Mn", "Mc"))
    letters = rf"[\w{marks}]{{1,{MAX_WORD_CHARACTERS}}}+"
    clitic = r"(?:s|re|ve|ll|d|m)\b"
    return re.compile(
        rf"""{letters}
        (?: '(?!{clitic}) (?: (?<=l')(?=\w) | (?<!\bo')(?=[aeiouhàâèéêìîòôù\d])  # dell' arte
                            | {letters} )                                       # o'clock, n't
          | [.,](?<=\d.) \d{{1,9}} (?:[.,]\d{{1,9}}){{0,5}}                     # 1,000.5
          | \.(?<=\b[a-z]\.) (?:[a-z]\.){{1,9}}                                 # u.s.
          | )
        | '(?<=[\w.]'){clitic}""",
        re.VERBOSE,
    )
