"""A sentence encoder for texts and synsets, which encodes each gloss only once."""

import contextlib
import hashlib
import sqlite3
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sensetag.similarity.bags import Array
from sensetag.similarity.inventory import Inventory
from sensetag.wordspace.sentence_encoder import SentenceEncoder

_PROBE = "The jury praised the mayor, and a dog barked at 42 postmen."
_REMEMBERED_TEXTS = 20_000


class GlossEncoder:
    """Glosses are cached on disk as they are needed. Users' texts are kept only in memory."""

    def __init__(self, encoder: SentenceEncoder, inventory: Inventory) -> None:
        self._encoder, self._inventory = encoder, inventory
        self._remembered: dict[str, Array] = {}

    @cached_property
    def fingerprint(self) -> Array:
        """The vector of a fixed sentence, which tells one set of weights from another."""
        return np.asarray(self._encoder.encode([_PROBE])[0])

    def texts(self, texts: Sequence[str]) -> Array:
        if len(self._remembered) > _REMEMBERED_TEXTS:
            self._remembered.clear()
        new = [text for text in dict.fromkeys(texts) if text not in self._remembered]
        self._remembered.update(zip(new, self._encoder.encode(new), strict=True))
        return np.array([self._remembered[text] for text in texts])

    def synsets(self, synsets: Array) -> Array:
        glosses = [self._inventory.gloss(synset) for synset in synsets.tolist()]
        cached = self._run("SELECT * FROM glosses WHERE gloss = ?", [(each,) for each in glosses])
        found = {gloss: vector for gloss, vector, check in cached if zlib.crc32(vector) == check}
        new = [gloss for gloss in dict.fromkeys(glosses) if gloss not in found]
        found.update(zip(new, map(bytes, self._encoder.encode(new).astype("<f2")), strict=True))
        rows = [(gloss, found[gloss], zlib.crc32(found[gloss])) for gloss in new]
        self._run("REPLACE INTO glosses VALUES (?, ?, ?)", rows)
        vectors = np.frombuffer(b"".join(found[gloss] for gloss in glosses), "<f2")
        return vectors.reshape(len(glosses), len(self.fingerprint)).astype(np.float32)

    def _run(self, statement: str, arguments: Sequence[Sequence[object]]) -> list[Any]:
        """The rows that the cache gives. If it is damaged or out of reach, it gives none."""
        name = hashlib.sha256(self.fingerprint.tobytes()).hexdigest()[:12]
        path = self._inventory.wordnet.cache / f"gloss-vectors-{name}.sqlite"
        try:
            with contextlib.closing(sqlite3.connect(path)) as cache, cache:
                cache.execute("CREATE TABLE IF NOT EXISTS glosses (gloss PRIMARY KEY, vector, crc)")
                return [row for each in arguments for row in cache.execute(statement, each)]
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                with contextlib.suppress(OSError):
                    path.unlink()
            return []
