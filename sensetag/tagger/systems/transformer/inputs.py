"""What the network reads, in tagging and in training: word pieces in windows, and features."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sensetag.core.arrays import Floats, Integers
from sensetag.corpora.text.words import spelling
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import Features
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.senses import (
    IN_UNIT,
    INSIDE_UNIT,
    LOG_READING_SHARE,
    LOG_SHARE_OF_READING,
    LOG_WEIGHT,
    Candidates,
    type_forms,
)

if TYPE_CHECKING:
    from tokenizers import Tokenizer

WINDOW_PIECES = 128
# The last features: an initial capital, all capitals, and a digit.
CASE_FEATURES = 3
NO_TOKEN = -1

_MAX_WORD_PIECES = 8
_MAX_WORD_CHARACTERS = 200
# Values are numbered commonest first, so the rarest ones are those left out.
_MAX_COLUMN_VALUES = 200
_REMEMBERED_WORDS = 1 << 16


@dataclass(frozen=True)
class Vocabulary:
    """An encoder's word pieces.

    Attributes:
        definition: The content of its `tokenizer.json`.
        opening: The piece that opens a window, such as `[CLS]`.
        separator: The piece that follows each sentence.
        unknown: The piece for a word that has no other.
    """

    definition: str
    opening: int
    separator: int
    unknown: int

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.definition, self.opening, self.separator, self.unknown)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_str(self.definition)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # A `[SEP]` in the user's text is text.
        tokenizer.encode_special_tokens = True
        return tokenizer

    def split(self, forms: Sequence[str]) -> list[list[int]]:
        """Return the pieces of each word: at least one, and at most eight."""
        return list(map(self._remembered_split, forms))

    @cached_property
    def _remembered_split(self) -> Any:
        return lru_cache(_REMEMBERED_WORDS)(self._split_word)

    def _split_word(self, form: str) -> list[int]:
        # The tokenizer refuses a lone surrogate.
        word = spelling(form)[:_MAX_WORD_CHARACTERS].encode(errors="replace").decode()
        pieces: list[int] = self.tokenizer.encode(f" {word}", add_special_tokens=False).ids
        # SentencePiece makes a piece of the space before a comma.
        if pieces and pieces[0] == self.tokenizer.token_to_id("▁"):
            del pieces[0]
        return pieces[:_MAX_WORD_PIECES] or [self.unknown]


class Window(NamedTuple):
    """Pieces that attend to each other, and the number of each one's token, or NO_TOKEN."""

    pieces: list[int]
    tokens: list[int]

    def add(self, pieces: Sequence[int], token: int = NO_TOKEN) -> None:
        self.pieces.extend(pieces)
        self.tokens.extend([token] * len(pieces))


def cut_windows(
    token_pieces: Iterable[Sequence[int]],
    lengths: Integers,
    contexts: Integers,
    vocabulary: Vocabulary,
) -> Iterator[Window]:
    """Yield windows of the form `[CLS] sentence [SEP] sentence [SEP]`.

    A window holds as many whole sentences of one context as fit. A longer sentence is cut.

    Args:
        token_pieces: The pieces of each token.
        lengths: The number of tokens in each sentence.
        contexts: A number for each sentence, which those that may share a window have in common.
        vocabulary: Gives the special pieces.
    """
    numbered_words = enumerate(token_pieces)
    window = Window([vocabulary.opening], [NO_TOKEN])
    window_context = None
    for length, context in zip(lengths.tolist(), contexts.tolist(), strict=True):
        if not length:
            continue
        words = list(islice(numbered_words, length))
        piece_count = sum(len(pieces) for _, pieces in words)
        fits = context == window_context and len(window.pieces) + piece_count < WINDOW_PIECES
        if not fits and len(window.pieces) > 1:
            yield window
            window = Window([vocabulary.opening], [NO_TOKEN])
        window_context = context
        for token, pieces in words:
            if len(window.pieces) + len(pieces) >= WINDOW_PIECES:
                window.add([vocabulary.separator])
                yield window
                window = Window([vocabulary.opening], [NO_TOKEN])
            window.add(pieces, token)
        window.add([vocabulary.separator])
    if len(window.pieces) > 1:
        yield window


def first_pieces(tokens: Integers) -> Integers:
    """Return the flat positions at which tokens start, given `Window.tokens` for some windows."""
    flat = tokens.ravel()
    return np.flatnonzero((flat != NO_TOKEN) & (flat != np.roll(flat, 1)))


@dataclass(frozen=True)
class WordTypes:
    """What is known of the word types of some sentences.

    Attributes:
        of_tokens: The type of each token, shape (tokens,).
        forms: The form of each type.
        features: Shape (types, features).
        candidates: The senses of each type, with the labels of `Decoder(lexicon.classes)`. None
            if the lexicon is no wordnet.
    """

    of_tokens: Integers
    forms: list[str]
    features: Floats
    candidates: Candidates | None

    @classmethod
    def of(cls, batch: Batch, features: Features) -> WordTypes:
        batch = batch.select(np.arange(len(batch.lengths)))
        forms = type_forms(batch)
        lexicon = features.lexicon
        # The lexicon's profile of the word.
        columns = [batch.dense]
        candidates = None
        if lexicon and lexicon.sense_synsets is not None:
            candidates = Candidates.of_types(batch, lexicon, Decoder(lexicon.classes))
            columns.append(_unit_features(candidates, len(lexicon.classes)))
        # A model that reads PoS tags, gazetteers or other columns gets their values, one-hot.
        for name, values in zip(features.names, batch.attributes.T, strict=True):
            count = min(features.size(name), _MAX_COLUMN_VALUES)
            columns.append(values[:, None] == np.arange(count))
        columns.append(_case_features(forms))
        return cls(batch.types, forms, np.hstack(columns, dtype=np.float32), candidates)

    def token_pieces(self, vocabulary: Vocabulary) -> list[list[int]]:
        type_pieces = vocabulary.split(self.forms)
        return [type_pieces[word_type] for word_type in self.of_tokens.tolist()]


def lexicon_label_count(features: Features) -> int:
    """Return the number of the lexicon's labels: O, and B- and I- of each class."""
    return 2 * len(features.lexicon.classes) + 1 if features.lexicon else 1


def _unit_features(candidates: Candidates, class_count: int) -> Floats:
    """Return what each type's multiword unit says, shape (types, classes + 3).

    The columns are the root of each class's share, whether the word opens the unit, whether it
    continues it, and the weight of the unit's commonest sense.
    """
    is_unit = candidates.priors[:, IN_UNIT] > 0
    types = candidates.owners[is_unit]
    priors = candidates.priors[is_unit]
    classes = (candidates.labels[is_unit] - 1) % class_count

    shares = np.zeros((len(candidates.sizes), class_count), np.float32)
    sense_shares = np.exp(priors[:, LOG_SHARE_OF_READING] + priors[:, LOG_READING_SHARE])
    np.add.at(shares, (types, classes), sense_shares)
    place = np.zeros((len(shares), 2), np.float32)
    place[types, priors[:, INSIDE_UNIT].astype(int)] = 1
    weight = np.zeros(len(shares), np.float32)
    np.maximum.at(weight, types, priors[:, LOG_WEIGHT] / 3)
    return np.column_stack([np.sqrt(shares), place, weight])


def _case_features(forms: Sequence[str]) -> Floats:
    """Return shape (types, CASE_FEATURES). An uncased encoder sees case nowhere else."""
    rows = [
        (word[:1].isupper(), len(word) > 1 and word.isupper(), any(map(str.isdigit, word)))
        for word in map(spelling, forms)
    ]
    return np.array(rows, np.float32).reshape(-1, CASE_FEATURES)
