"""What the measures draw on. Each part is opened when it is first needed."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from scipy import sparse

from sensetag.core.errors import SensetagError
from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.wordnet.graph import WordNet
from sensetag.similarity.bags import Array
from sensetag.similarity.cached_encoder import CachedEncoder
from sensetag.similarity.instances import InstanceFinder
from sensetag.similarity.inventory import Inventory
from sensetag.similarity.kinship import Kinship
from sensetag.similarity.synset_graph import open_synset_space
from sensetag.similarity.taxonomy import open_ancestry
from sensetag.similarity.word_vectors import WordVectors
from sensetag.tagger.model import Model
from sensetag.wordspace.sentence_encoder import DEFAULT_ENCODER
from sensetag.wordspace.space import Space


@dataclass
class Resources:
    """A tagger and a space, each a built-in name or a folder, and a sentence encoder."""

    tagger_name: str | Path = "en"
    space_name: str | Path = "en-window"
    encoder_name: str = DEFAULT_ENCODER
    # What the encoder must make of a fixed sentence, to be the one that a model was trained on.
    encoder_fingerprint: Array | None = field(default=None, repr=False)
    # Whether encoded texts are cached on disk, as glosses always are.
    keep_texts: bool = False
    # Where they are cached, if not in sensetag's cache.
    cache: Path | None = None
    # See `CachedEncoder`. A stored model keeps the way that it was trained with.
    plain_encoder: bool = False

    @cached_property
    def wordnet(self) -> WordNet:
        return WordNet.open()

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory(self.wordnet)

    @cached_property
    def kinship(self) -> Kinship:
        return Kinship(self.inventory)

    @cached_property
    def tagger(self) -> Model:
        tagger = Model.load(self.tagger_name, "en" if self.tagger_name == "multi" else None)
        if tagger.language not in ("en", None) or not set(tagger.classes) & set(SUPERSENSES):
            raise SensetagError(
                f"{self.tagger_name} does not give English words super-senses: use the model en"
            )
        return tagger

    @cached_property
    def instances(self) -> InstanceFinder:
        return InstanceFinder(self.inventory, self.tagger)

    @cached_property
    def vectors(self) -> WordVectors:
        return WordVectors(Space.load(self.space_name), self.inventory)

    @cached_property
    def synset_space(self) -> Array:
        return open_synset_space(self.wordnet)

    @cached_property
    def ancestry(self) -> sparse.csr_array:
        return open_ancestry(self.wordnet)

    @cached_property
    def encoder(self) -> CachedEncoder:
        encoder = CachedEncoder(self.encoder_name, self.cache, self.plain_encoder)
        wanted, found = self.encoder_fingerprint, encoder.fingerprint
        if wanted is not None and (wanted.shape != found.shape or wanted @ found < 0.99):
            raise SensetagError(
                f"the encoder '{self.encoder_name}' has changed since this model was trained on "
                "it: restore the encoder, or train the model again"
            )
        return encoder
