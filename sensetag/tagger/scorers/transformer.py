"""Runs a pretrained encoder over tokenised sentences, for a vector a token (extra `encoder`)."""

from __future__ import annotations

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sensetag.core.arrays import Integers
from sensetag.core.errors import needs_extra
from sensetag.core.hub import open_encoder
from sensetag.corpora.text.words import spelling
from sensetag.tagger.features.batch import runs

with needs_extra("encoder"):
    import torch

_MAX_PIECES_OF_WORD = 12
_MAX_WINDOW_PIECES = 256
# On a CPU, few enough for a layer's numbers to stay in the cache.
_PIECES_AT_A_TIME = {"cpu": 300, "cuda": 16_000}
_CLOSING = re.compile(r"(?i)[.,;:!?)\]%…-]|\.\.+|[!?]+|n't|'(?:s|d|m|ll|re|ve)?")
_OPENING = re.compile(r"[(\[$£¿¡-]|\w+'")

# Threads take turns: each call uses every core, and a tokeniser changes its settings as it works.
LOCK = threading.Lock()

Sentences = Sequence[Sequence[str]]


def as_written(forms: Sequence[str]) -> list[str]:
    """Each word with the space that running text has before it, as encoders were trained on.

    >>> print("".join(as_written(["``", "It", "'s", "red", ",", "''", "she", "said", "."])))
     "It's red," she said.
    """
    words: list[str] = []
    is_quoting = follows_opening = False
    for position, form in enumerate(forms, 1):
        word = spelling(form)
        if word == '"':
            is_last = position == len(forms)
            is_quoting = form in "``“„«" or (form == '"' and not is_quoting and not is_last)
        closes = not is_quoting if word == '"' else _CLOSING.fullmatch(word)
        words.append(word if words and (closes or follows_opening) else f" {word}")
        follows_opening = is_quoting if word == '"' else bool(_OPENING.fullmatch(word))
    return words


@dataclass
class Window:
    """Pieces that the encoder reads together, and the token that each one speaks for, or -1."""

    pieces: list[int]
    tokens: list[int]


class Transformer:
    """`is_spaced` leaves spaces to the tokeniser, which is how format 1's encoders learnt."""

    def __init__(self, source: str | Path, is_spaced: bool = False) -> None:
        options = {"add_prefix_space": True} if is_spaced else {}
        self.tokeniser, self.body = open_encoder(source, **options)
        self.is_spaced, self.width = is_spaced, int(self.body.config.hidden_size)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.body.to(self.device)

        marked = self.tokeniser("a", return_special_tokens_mask=True)
        special = marked["special_tokens_mask"]
        self._opening = marked["input_ids"][: special.index(0)]
        self._closing = marked["input_ids"][len(special) - special[::-1].index(0) :]
        positions = getattr(self.body.config, "max_position_embeddings", _MAX_WINDOW_PIECES)
        # RoBERTa's first two positions are not usable.
        self.room = min(_MAX_WINDOW_PIECES, positions - 2) - sum(special)
        self._bare_space = self.tokeniser.get_vocab().get("▁")

    @property
    def has_bfloat16(self) -> bool:
        if self.device.type == "cuda":
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
        return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())

    def vectors(self, sentences: Sentences, layers: Sequence[slice]) -> torch.Tensor:
        """For each token, the mean over its pieces of each group of layers, side by side."""
        windows = sorted(self._windows(sentences), key=lambda window: len(window.pieces))
        count = sum(map(len, sentences))
        # The extra row takes the pieces that are only there as context.
        sums = torch.zeros(count + 1, len(layers) * self.width, device=self.device)
        counts = torch.zeros(count + 1, device=self.device)
        lengths = np.array([len(window.pieces) for window in windows], np.int64)
        for run in runs(lengths, _PIECES_AT_A_TIME[self.device.type]):
            pieces = self._padded([window.pieces for window in windows[run]])
            tokens = self._padded([window.tokens for window in windows[run]]).ravel()
            tokens[tokens < 0] = count
            states = self.body(
                input_ids=torch.where(pieces < 0, self.tokeniser.pad_token_id or 0, pieces),
                attention_mask=(pieces >= 0).long(),
                output_hidden_states=True,
            ).hidden_states
            means = [torch.stack(states[group]).mean(dim=0) for group in layers]
            sums.index_add_(0, tokens, torch.cat(means, dim=2).flatten(0, 1).float())
            counts += torch.bincount(tokens, minlength=count + 1)
        return sums[:count] / counts[:count, None]

    def piece_counts(self, sentences: Sentences) -> Integers:
        return np.array([sum(map(len, words)) for words in self.pieces(sentences)])

    def pieces(self, sentences: Sentences) -> list[list[list[int]]]:
        """The pieces of each word of each sentence."""
        texts = [list(map(spelling, s)) if self.is_spaced else as_written(s) for s in sentences]
        words = list({word for text in texts for word in text})
        options: dict[str, Any] = {"add_special_tokens": False, "split_special_tokens": True}
        pieces_of = {}
        encoded = self.tokeniser(words, **options)["input_ids"] if words else ()
        for word, pieces in zip(words, encoded, strict=True):
            # SentencePiece puts a space before any text, even a comma.
            if pieces[:1] == [self._bare_space] and not (self.is_spaced or word[0] == " "):
                del pieces[0]
            pieces_of[word] = pieces[:_MAX_PIECES_OF_WORD] or [self.tokeniser.unk_token_id or 0]
        return [[pieces_of[word] for word in text] for text in texts]

    def _padded(self, rows: list[list[int]]) -> torch.Tensor:
        width = max(map(len, rows))
        return torch.tensor([row + [-1] * (width - len(row)) for row in rows], device=self.device)

    def _windows(self, sentences: Sentences) -> list[Window]:
        """A long sentence is read in overlapping windows, so that each piece has context."""
        windows, first_token, margin = [], 0, self.room // 4
        for words in self.pieces(sentences):
            pieces = [piece for word in words for piece in word]
            tokens = [at for at, word in enumerate(words, first_token) for _ in word]
            first_token += len(words)
            done = 0
            while done < len(pieces):
                start = max(done - margin, 0)
                end = min(start + self.room, len(pieces))
                stop = end if end == len(pieces) else end - margin
                context = [-1] * (len(self._opening) + done - start)
                owners = context + tokens[done:stop] + [-1] * (end - stop + len(self._closing))
                windows.append(Window(self._opening + pieces[start:end] + self._closing, owners))
                done = stop
        return windows
