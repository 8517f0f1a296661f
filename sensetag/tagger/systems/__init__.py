"""The registry of tagging systems, and what each of them provides.

A system is one module or folder of this package, imported on first use, since some bring PyTorch.
It has these functions:

    train(task) -> Tagger
    adapt(task, start) -> Tagger
    load(stored, features) -> Scorer

and its `Scorer` has `scores`. The paper's systems need only `train`, since they borrow the linear
scorer and cannot adapt. No system imports `Model`: `tagger.training` makes one of a `Tagger`.
"""

from __future__ import annotations

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

import numpy as np

from sensetag.core.arrays import Floats
from sensetag.core.storage import Draft, Stored
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.contexts import context_numbers
from sensetag.tagger.decoder import Decoder, Scores
from sensetag.tagger.features import Features
from sensetag.tagger.features.batch import Batch

if TYPE_CHECKING:
    from sensetag.tagger.senses import SenseScores, Target

Need = Literal["never", "optional", "required"]


@dataclass(frozen=True)
class System:
    """A way to train a tagger.

    Attributes:
        module: The module of this package that has its `train`.
        lexicon: Whether it takes a lexicon. Likewise `space` and `gazetteers`.
        is_pretrained: Whether it starts from a pretrained encoder, which makes it open track.
        is_seeded: Whether the seed changes the result.
        can_adapt: Whether its models can go on learning.
    """

    module: str
    lexicon: Need = "never"
    space: Need = "never"
    gazetteers: Need = "optional"
    is_pretrained: bool = False
    is_seeded: bool = True
    can_adapt: bool = True

    def implementation(self) -> ModuleType:
        return importlib.import_module(f"{__name__}.{self.module}")


# The systems that `train` and `compare` take by name.
TRAINABLE = {
    "first-sense": System(
        "paper", lexicon="required", gazetteers="never", is_seeded=False, can_adapt=False
    ),
    "closed-chunker": System("paper", gazetteers="never", can_adapt=False),
    "open-chunker": System("paper", lexicon="required", can_adapt=False),
    "open-svm": System("paper", lexicon="required", space="optional", can_adapt=False),
    "linear": System("linear", lexicon="optional", space="optional"),
    "encoder": System("frozen", lexicon="optional", is_pretrained=True),
}
# Every value of `Model.system`. `fine_tune` gives a transformer, and `distil` a distilled model.
SYSTEMS = {
    **TRAINABLE,
    "transformer": System("transformer", lexicon="optional", is_pretrained=True),
    "distilled": System("cnn", lexicon="optional", space="optional", gazetteers="never"),
}

# Each `Scorer.kind`, with the module whose `load` reads it. Stored models hold these names.
_LOADERS = {
    "linear": "sensetag.tagger.systems.linear",
    "network": "sensetag.tagger.systems.cnn",
    "transformer": "sensetag.tagger.systems.transformer",
    "frozen-encoder": "sensetag.tagger.systems.frozen",
    "encoder": "sensetag.migrations.fine_tuned",
}


def is_tagger(stored: Stored) -> bool:
    return stored.settings.get("scorer") in _LOADERS


def load(stored: Stored, features: Features) -> Scorer:
    """Return the scorer of a stored model."""
    kind = stored.settings["scorer"]
    module = _LOADERS[kind]
    if kind == "network":
        # Only the shape of this layer tells a network of 0.1.0.
        window_width, token_width = stored.array("far").shape
        if window_width == 3 * token_width:
            module = "sensetag.migrations.network"
    scorer: Scorer = importlib.import_module(module).load(stored, features)
    return scorer


class WordPieces(NamedTuple):
    """A transformer's input embeddings, from which `distil` makes its student's word vectors.

    Attributes:
        vocabulary: The text of each piece, as the tokeniser spells it.
        embeddings: Shape (pieces, width).
        split: Returns the piece numbers of each of some words. No word's list is empty.
    """

    vocabulary: Sequence[str]
    embeddings: Floats
    split: Callable[[Sequence[str]], list[list[int]]]


class Scorer(ABC):
    """The learnt weights of a model, which score each label at each token.

    Attributes:
        kind: Its name in a stored model.
        batch_tokens: About how many tokens `scores` should be given at a time.
        is_slow: Whether it runs a transformer. If so, its results are worth caching, and it
            spreads one process over the cores.
        reads_context: Whether its scores depend on the neighbouring sentences that have the same
            number in `Batch.contexts`. If so, they must depend on nothing else in the batch.
        can_adapt: Whether its system's `adapt` takes it.
        threads: How many threads it may use, if it has a pool of its own. None is all the cores.
    """

    kind: ClassVar[str]
    batch_tokens: ClassVar[int] = 40_000
    is_slow: ClassVar[bool] = False
    reads_context: ClassVar[bool] = False
    can_adapt: ClassVar[bool] = True
    threads: int | None = None

    @abstractmethod
    def scores(self, batch: Batch) -> Scores:
        """Return the score of each label at each token."""

    @abstractmethod
    def write(self, draft: Draft) -> None:
        """Store all that the system's `load` needs, but for the features and the classes."""

    @property
    def has_senses(self) -> bool:
        """Whether it gives each span a sense as it tags, through `scores_and_senses`."""
        return False

    @property
    def can_score_senses(self) -> bool:
        """Whether it has `sense_scores`."""
        return self.has_senses

    def sense_scores(self, batch: Batch, targets: Sequence[Target]) -> list[Floats]:
        """Return the log-probabilities of each target's synsets."""
        raise NotImplementedError

    def scores_and_senses(self, batch: Batch) -> tuple[Scores, SenseScores | None]:
        """Return `scores`, and the scores of each token's senses if the same pass gives those."""
        return self.scores(batch), None

    def word_pieces(self) -> WordPieces | None:
        """Return the word pieces of its transformer, if it has one."""
        return None


@dataclass
class Tagger:
    """The parts of a model that label tokens: what a system's `train` and `adapt` return.

    `Model` adds the rest, and describes each attribute.
    """

    features: Features = field(repr=False)
    scorer: Scorer = field(repr=False)
    decoder: Decoder = field(repr=False)
    temperature: float = 1.0
    pools_names: bool = field(default=False, repr=False)

    def scores(self, sentences: Sequence[Sentence]) -> Floats:
        """Return the calibrated scores of the tokens of `sentences`, shape (tokens, labels)."""
        return self.scorer.scores(self.encode(sentences)).at() / np.float32(self.temperature)

    def encode(self, sentences: Sequence[Sentence]) -> Batch:
        """Return `sentences` as the scorer reads them."""
        contexts = context_numbers(sentences) if self.scorer.reads_context else None
        return self.features.encode(sentences, contexts)
