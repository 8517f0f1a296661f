"""The one wrapper of Hugging Face transformers: opens an encoder and runs it (extra `encoder`)."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sensetag.core import hub
from sensetag.core.arrays import Floats, sentence_slices
from sensetag.core.errors import SensetagError, needs_extra
from sensetag.corpora.text.words import spelling

with needs_extra("encoder"):
    import safetensors
    import torch
    import transformers
    from torch import nn

# Threads take turns: each call uses every core, and a tokeniser changes its settings as it works.
LOCK = threading.Lock()

_MAX_PIECES_OF_WORD = 12
_MAX_WINDOW_PIECES = 256
# On a CPU, few enough for a layer's activations to stay in the cache.
_PIECES_AT_A_TIME = {"cpu": 300, "cuda": 16_000}
# Tokens that running text writes with no space before them, and with none after them.
_ATTACHES_LEFT = re.compile(r"(?i)[.,;:!?)\]%…-]|\.\.+|[!?]+|n't|'(?:s|d|m|ll|re|ve)?")
_ATTACHES_RIGHT = re.compile(r"[(\[$£¿¡-]|\w+'")
_OPENING_QUOTES = ("`", "``", "“", "„", "«")

# Shows which components of each layer's input are outliers. Any varied text would do.
_CALIBRATION_TEXT = (
    'The jury praised the mayor of New York, who didn\'t resign in 1961. "Where is my old hat?" '
    "she cried, running down to the river. Il sindaco ha lodato la città; los niños comen pan. "
    "lol thanks @sam, that's great!! Enzymes (such as amylase) break starch into 3.5% sugars."
)
# Without VNNI, a processor adds pairs of products in 16 bits, which larger weights would overflow.
_HIGHEST_WEIGHT_LEVEL = 63

Sentences = Sequence[Sequence[str]]


def as_written(forms: Sequence[str]) -> list[str]:
    """Return each word with the space that running text has before it, as encoders expect.

    >>> print("".join(as_written(["``", "It", "'s", "red", ",", "''", "she", "said", "."])))
     "It's red," she said.
    """
    words = []
    is_in_quotes = False
    previous_attaches = False
    for position, form in enumerate(forms):
        word = spelling(form)
        if word == '"':
            if form == '"':
                is_in_quotes = not is_in_quotes and position < len(forms) - 1
            else:
                is_in_quotes = form in _OPENING_QUOTES
            attaches_left = not is_in_quotes
            attaches_right = is_in_quotes
        else:
            attaches_left = bool(_ATTACHES_LEFT.fullmatch(word))
            attaches_right = bool(_ATTACHES_RIGHT.fullmatch(word))
        is_attached = position > 0 and (attaches_left or previous_attaches)
        words.append(word if is_attached else f" {word}")
        previous_attaches = attaches_right
    return words


class _Window(NamedTuple):
    """Pieces that the encoder reads together, and the token of each, or -1 for mere context."""

    pieces: list[int]
    tokens: list[int]


class PretrainedEncoder:
    """A tokeniser and its transformer in float32, on a GPU if there is one.

    Attributes:
        folder: Where their files are.
        body: The transformer. Of an encoder-decoder, only the encoder.
        width: The size of its hidden states.
        opening: The special pieces before a text. BERT has one, and T5 and GPT-2 have none.
        closing: Those after it.
    """

    def __init__(self, source: str | Path, **tokeniser_options: Any) -> None:
        self.folder = hub.fetch(source)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        try:
            self.tokeniser, body = _open(self.folder, tokeniser_options)
        except (OSError, ValueError, safetensors.SafetensorError) as error:
            raise SensetagError(
                f"cannot open the encoder '{source}' ({hub.first_line(error)}): give a Hugging "
                "Face name or a folder, with a tokeniser and with weights in safetensors form"
            ) from error
        self.body = body.to(self.device).eval()
        self.width = int(body.config.hidden_size)

        probe = self.tokeniser("a", return_special_tokens_mask=True)
        ordinary = np.flatnonzero(np.array(probe["special_tokens_mask"]) == 0)
        self.opening: list[int] = probe["input_ids"][: ordinary[0]]
        self.closing: list[int] = probe["input_ids"][ordinary[-1] + 1 :]
        # RoBERTa's first two positions are not usable.
        positions = getattr(body.config, "max_position_embeddings", _MAX_WINDOW_PIECES) - 2
        special_count = len(self.opening) + len(self.closing)
        self._window_pieces = min(_MAX_WINDOW_PIECES, positions) - special_count
        self._bare_space = self.tokeniser.get_vocab().get("▁")

    def save(self, folder: Path) -> None:
        with _quiet():
            self.body.save_pretrained(folder)
        self.tokeniser.save_pretrained(folder)

    def vocabulary(self) -> list[str]:
        """Return the text of each piece."""
        pieces = self.tokeniser.convert_ids_to_tokens(range(len(self.tokeniser)))
        return [piece or "" for piece in pieces]

    def input_embeddings(self) -> Floats:
        """Return the embedding of each piece, shape (pieces, width)."""
        table: Floats = self.body.get_input_embeddings().weight.detach().float().cpu().numpy()
        return table

    def split_words(self, words: Sequence[str]) -> list[list[int]]:
        """Return the pieces of each word, as it is split at the start of a sentence."""
        return [sentence[0] for sentence in self.split_sentences([[word] for word in words])]

    def split_sentences(self, sentences: Sentences) -> list[list[list[int]]]:
        """Return the pieces of each word of each sentence. Every word has at least one."""
        texts = list(map(self._spell, sentences))
        words = list({word for text in texts for word in text})
        pieces_of = {}
        if words:
            encoded = self.tokeniser(words, add_special_tokens=False, split_special_tokens=True)
            for word, pieces in zip(words, encoded["input_ids"], strict=True):
                kept = self._without_false_space(word, pieces)[:_MAX_PIECES_OF_WORD]
                pieces_of[word] = kept or [self.tokeniser.unk_token_id or 0]
        return [[pieces_of[word] for word in text] for text in texts]

    def _spell(self, forms: Sequence[str]) -> list[str]:
        return as_written(forms)

    def _without_false_space(self, word: str, pieces: list[int]) -> list[int]:
        """Drop the space that SentencePiece puts before any text, even a comma."""
        if pieces[:1] == [self._bare_space] and not word.startswith(" "):
            return pieces[1:]
        return pieces

    def token_vectors(self, sentences: Sentences, layers: Sequence[slice]) -> torch.Tensor:
        """Return each token's mean over its pieces and over each group of `layers`.

        The groups lie side by side, so the shape is (tokens, groups * width).
        """
        windows = sorted(self._windows(sentences), key=lambda window: len(window.pieces))
        token_count = sum(map(len, sentences))
        # The extra row takes the padding, and the pieces that are only context.
        sums = torch.zeros(token_count + 1, len(layers) * self.width, device=self.device)
        piece_counts = torch.zeros(token_count + 1, device=self.device)
        lengths = np.array([len(window.pieces) for window in windows], np.int64)
        for part in sentence_slices(lengths, _PIECES_AT_A_TIME[self.device.type]):
            pieces = self._padded([window.pieces for window in windows[part]])
            tokens = self._padded([window.tokens for window in windows[part]]).ravel()
            tokens[tokens < 0] = token_count
            states = self.body(
                input_ids=torch.where(pieces < 0, self.tokeniser.pad_token_id or 0, pieces),
                attention_mask=(pieces >= 0).long(),
                output_hidden_states=True,
            ).hidden_states
            means = [torch.stack(states[group]).mean(dim=0) for group in layers]
            sums.index_add_(0, tokens, torch.cat(means, dim=2).flatten(0, 1).float())
            piece_counts += torch.bincount(tokens, minlength=token_count + 1)
        return sums[:token_count] / piece_counts[:token_count, None]

    def _padded(self, rows: list[list[int]]) -> torch.Tensor:
        width = max(map(len, rows))
        return torch.tensor([row + [-1] * (width - len(row)) for row in rows], device=self.device)

    def _windows(self, sentences: Sentences) -> Iterator[_Window]:
        """Yield a window for each sentence, or overlapping ones for a long sentence."""
        margin = self._window_pieces // 4
        first_token = 0
        for words in self.split_sentences(sentences):
            pieces = [piece for word in words for piece in word]
            tokens = [token for token, word in enumerate(words, first_token) for _ in word]
            first_token += len(words)
            # A window reads the pieces start:end, and gives the vectors of own_start:own_end.
            own_start = 0
            while own_start < len(pieces):
                start = max(own_start - margin, 0)
                end = min(start + self._window_pieces, len(pieces))
                own_end = end if end == len(pieces) else end - margin
                before = [-1] * (len(self.opening) + own_start - start)
                after = [-1] * (end - own_end + len(self.closing))
                yield _Window(
                    pieces=self.opening + pieces[start:end] + self.closing,
                    tokens=before + tokens[own_start:own_end] + after,
                )
                own_start = own_end

    @torch.no_grad()
    def quantise(self) -> bool:
        """Run the matrix products in 8-bit integers if the processor can, and return whether so."""
        capability = torch.backends.cpu.get_cpu_capability()
        if self.device.type != "cpu" or capability not in ("AVX2", "AVX512"):
            return False
        layers = {
            name: module
            for name, module in self.body.named_modules()
            # T5 reads the weights of these layers itself.
            if isinstance(module, nn.Linear) and not name.endswith(".wo")
        }
        inputs = {}

        def record_input(layer: nn.Module, arguments: tuple[torch.Tensor, ...]) -> None:
            inputs[layer] = arguments[0]

        hooks = [layer.register_forward_pre_hook(record_input) for layer in layers.values()]
        sample = self.tokeniser(
            _CALIBRATION_TEXT, return_tensors="pt", truncation=True, max_length=self._window_pieces
        )
        self.body(input_ids=sample.input_ids)
        for hook in hooks:
            hook.remove()
        for name, layer in layers.items():
            # A pooler sees one vector only, which is no sample to calibrate on.
            if layer in inputs and inputs[layer].dim() == 3:
                self.body.set_submodule(name, _IntegerLinear(layer, inputs[layer][0]))
        return True


def _open(folder: Path, tokeniser_options: dict[str, Any]) -> tuple[Any, Any]:
    """Return the tokeniser and the transformer in `folder`, without running any code of theirs."""
    safely = {"trust_remote_code": False, "local_files_only": True}
    with _quiet():
        tokeniser = transformers.AutoTokenizer.from_pretrained(
            folder, **safely, **tokeniser_options
        )
        # Without its files, a tokeniser opens all the same, and knows no word.
        if len(tokeniser) <= len(tokeniser.all_special_ids) + 1:
            raise ValueError("its tokeniser's files are missing")
        body = transformers.AutoModel.from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32, **safely
        )
    return tokeniser, body.get_encoder() if hasattr(body, "decoder") else body


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the notes and progress bars of transformers, and then restore its settings."""
    settings = transformers.logging
    verbosity = settings.get_verbosity()
    had_bars = settings.is_progress_bar_enabled()
    settings.set_verbosity_error()
    settings.disable_progress_bar()
    try:
        yield
    finally:
        settings.set_verbosity(verbosity)
        if had_bars:
            settings.enable_progress_bar()


class _IntegerLinear(nn.Module):
    """A linear layer in 8-bit integers, calibrated on a `sample` of shape (pieces, inputs).

    Each piece has a scale of its own, so its result does not depend on the batch. As in
    SmoothQuant (Xiao et al. 2023), the inputs hand part of their range to the weights.
    """

    def __init__(self, layer: nn.Linear, sample: torch.Tensor) -> None:
        super().__init__()
        centre = sample.mean(dim=0)
        spread = (sample - centre).abs().amax(dim=0)
        spread = spread.clamp_min(spread.median().clamp_min(1e-3))
        self.smoothing = (layer.weight.abs().amax(dim=0).clamp_min(1e-6) / spread).sqrt()
        self.shift = -centre * self.smoothing
        self.bias = layer(centre)
        weights = layer.weight / self.smoothing
        self.scales = weights.abs().amax(dim=1).clamp_min(1e-12) / _HIGHEST_WEIGHT_LEVEL
        levels = (weights / self.scales[:, None]).round().to(torch.int8)
        self.levels = torch.ops.onednn.qlinear_prepack(levels, None)
        self.zero_points = torch.zeros(len(levels), dtype=torch.int64)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = torch.addcmul(self.shift, inputs.flatten(0, -2), self.smoothing)
        largest = torch.maximum(rows.amax(dim=1), -rows.amin(dim=1))
        row_scales = largest[:, None].clamp_min_(1e-12) / 127
        # Bytes whose zero is 128. The extra half makes the conversion round.
        levels = rows.mul_(1 / row_scales).add_(128.5).to(torch.int16).to(torch.uint8)
        outputs: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            *(levels, 1.0, 128),  # The input, its scale and its zero point.
            *(self.levels, self.scales, self.zero_points),
            None,  # No bias.
            *(1.0, 0, torch.float32),  # The output's scale, zero point and type.
            *("none", [], ""),  # No activation.
        )
        return outputs.mul_(row_scales).add_(self.bias).view(*inputs.shape[:-1], -1)
