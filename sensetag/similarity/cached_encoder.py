"""A sentence encoder that remembers its vectors, since encoding is most of the work."""

import contextlib
import hashlib
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sensetag.core.files import cache_folder
from sensetag.similarity.bags import Array
from sensetag.wordspace.sentence_encoder import SentenceEncoder

_PROBE = "The jury praised the mayor, and a dog barked at 42 postmen."
_REMEMBERED_TEXTS = 20_000
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class CachedEncoder:
    """Vectors are rounded to half precision, so that a cached one equals a new one.

    A `plain` encoder averages its token vectors, whatever its own pooling, and never computes in
    integers.
    """

    def __init__(self, name: str, folder: Path | None = None, plain: bool = False) -> None:
        self._encoder = SentenceEncoder(name, own_pooling=not plain)
        self._remembered: dict[str, bytes] = {}
        # The vector of a fixed sentence tells one set of weights from another. Only its rough
        # shape names the cache, since its last digits vary with the number of threads.
        self.fingerprint: Array = self._encoder.encode([_PROBE])[0]
        digest = hashlib.sha256((self.fingerprint > 0.001).tobytes()).hexdigest()
        ending = "-int8" if not plain and self._quantise() else ""
        self._path = (folder or cache_folder()) / f"encoder-{digest[:12]}{ending}.sqlite"

    def _quantise(self) -> bool:
        from sensetag.tagger.scorers.quantising import has_integer_kernels, quantise

        if can := has_integer_kernels(self._encoder):
            quantise(self._encoder)
        return can

    def encode(self, texts: Sequence[str], keep: bool = False) -> Array:
        """One vector a text. New ones reach the disk only with `keep`, as texts may be private."""
        if len(self._remembered) > _REMEMBERED_TEXTS:
            self._remembered.clear()
        found = self._remembered
        stored = self._run("SELECT * FROM vectors WHERE text = ?", zip(set(texts) - found.keys()))
        found.update((text, data) for text, data, check in stored if _check(data) == check)
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            found.update(zip(new, map(bytes, self._encoder.encode(new).astype("<f2")), strict=True))
        if keep and new:
            rows = ((text, found[text], _check(found[text])) for text in new)
            self._run("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        vectors = np.frombuffer(b"".join(found[text] for text in texts), "<f2")
        return vectors.reshape(len(texts), len(self.fingerprint)).astype(np.float32)

    def _run(self, statement: str, arguments: Iterable[Sequence[object]]) -> list[Any]:
        """The rows that the cache gives. If it is damaged or out of reach, it gives none."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with contextlib.closing(sqlite3.connect(self._path)) as cache, cache:
                cache.execute("CREATE TABLE IF NOT EXISTS vectors (text PRIMARY KEY, data, crc)")
                return [row for each in arguments for row in cache.execute(statement, each)]
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) in _DAMAGE:
                with contextlib.suppress(OSError):
                    self._path.unlink()
            return []


def _check(data: object) -> int:
    return zlib.crc32(data) if isinstance(data, bytes) else -1
