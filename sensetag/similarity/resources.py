"""What disambiguation and the measures draw on. Each part is opened when it is first needed."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sensetag.core.cache import Cache
from sensetag.core.errors import SensetagError
from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.wordnet.graph import WordNet
from sensetag.similarity.inventory import Inventory
from sensetag.similarity.relations import Relations
from sensetag.similarity.rules import RULES, Rules
from sensetag.similarity.vectors import Array, WordVectors
from sensetag.tagger.model import Model
from sensetag.wordspace.sentence_encoder import DEFAULT_ENCODER, SentenceEncoder
from sensetag.wordspace.space import Space

logger = logging.getLogger(__name__)

DEFAULT_SPACE = "en-window"

_PROBE = "The jury praised the mayor, and a dog barked at 42 postmen."
_TEXTS_IN_MEMORY = 20_000


@dataclass
class Resources:
    """Names a tagger, a word space and a sentence encoder. A pickle holds only these fields.

    Attributes:
        tagger_name: A built-in name or a folder.
        space_name: A built-in name or a folder.
        encoder_name: A Hugging Face name or a folder.
        encoder_fingerprint: That of the encoder that a stored model was trained on.
        plain_encoder: See `CachedEncoder`. A stored model keeps the way that it was trained with.
        keep_texts: Whether the vectors of users' texts are cached on disk, as those of glosses are.
        rules: Those by which contrasts are found.
    """

    tagger_name: str | Path = "en"
    space_name: str | Path = DEFAULT_SPACE
    encoder_name: str = DEFAULT_ENCODER
    encoder_fingerprint: Array | None = field(default=None, repr=False)
    plain_encoder: bool = False
    keep_texts: bool = False
    rules: Rules = field(default=RULES, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def wordnet(self) -> WordNet:
        return WordNet.open()

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory(self.wordnet)

    @cached_property
    def relations(self) -> Relations:
        return Relations(self.inventory, self.rules)

    @cached_property
    def tagger(self) -> Model:
        tagger = Model.load(self.tagger_name, "en" if self.tagger_name == "multi" else None)
        if tagger.language not in ("en", None) or set(tagger.classes).isdisjoint(SUPERSENSES):
            raise SensetagError(
                f"the model '{self.tagger_name}' does not give English words super-senses: use en"
            )
        return tagger

    @cached_property
    def vectors(self) -> WordVectors:
        space = Space.load(self.space_name)
        if space.language not in ("en", None):
            logger.warning("the space %s is not in English, and will help little", self.space_name)
        return WordVectors(space, self.inventory)

    @cached_property
    def encoder(self) -> CachedEncoder:
        encoder = CachedEncoder(self.encoder_name, self.plain_encoder)
        if self.encoder_fingerprint is not None and not encoder.matches(self.encoder_fingerprint):
            raise SensetagError(
                f"the encoder '{self.encoder_name}' has changed since this model was trained on "
                "it: restore the encoder, or train the model again"
            )
        return encoder


class CachedEncoder:
    """A sentence encoder that remembers its vectors, since encoding is most of the work.

    Vectors are rounded to half precision, so that a cached one equals a new one. A `plain` encoder
    averages its token vectors, whatever its own pooling, and never computes in integers.

    Attributes:
        fingerprint: The vector of a fixed sentence, which tells one set of weights from another.
    """

    def __init__(self, name: str, plain: bool = False) -> None:
        self._encoder = SentenceEncoder(name, own_pooling=not plain)
        self.fingerprint: Array = self._encoder.encode([_PROBE])[0]
        is_quantised = not plain and self._encoder.pretrained.quantise()
        # Only the fingerprint's signs name the cache: its last digits vary with the threads.
        digest = hashlib.sha256((self.fingerprint > 0.001).tobytes()).hexdigest()
        self._on_disk = Cache(f"sentence vectors {digest} {'int8' if is_quantised else 'float'}")
        self._in_memory: dict[str, bytes] = {}

    def matches(self, fingerprint: Array) -> bool:
        """Return whether this is the encoder that had `fingerprint`."""
        if fingerprint.shape != self.fingerprint.shape:
            return False
        return bool(fingerprint @ self.fingerprint >= 0.99)

    def encode(self, texts: Sequence[str], keep: bool = False) -> Array:
        """Return shape (texts, width). New vectors reach the disk only with `keep`."""
        if len(self._in_memory) > _TEXTS_IN_MEMORY:
            self._in_memory.clear()
        known = self._in_memory
        wanted = [text for text in dict.fromkeys(texts) if text not in known]
        for text, data in zip(wanted, self._on_disk.get_many(wanted), strict=True):
            if data is not None:
                known[text] = data
        new = [text for text in wanted if text not in known]
        if new:
            rows = self._encoder.encode(new).astype("<f2")
            known.update(zip(new, map(bytes, rows), strict=True))
            if keep:
                self._on_disk.put_many({text: known[text] for text in new})
        vectors = np.frombuffer(b"".join(known[text] for text in texts), "<f2")
        return vectors.reshape(len(texts), len(self.fingerprint)).astype(np.float32)
