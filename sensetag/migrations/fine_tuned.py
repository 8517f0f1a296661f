"""The fine-tuned encoders that sensetag 0.1.0 and 0.2.0 stored (extra `encoder`).

They tag, teach `distil` and can be saved again, but cannot be adapted.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sensetag.core import hub
from sensetag.core.errors import needs_extra
from sensetag.core.storage import Draft, Stored
from sensetag.corpora.text.words import spelling
from sensetag.tagger.decoder import Scores
from sensetag.tagger.features import Features
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.systems import Scorer, WordPieces
from sensetag.wordspace.pretrained import LOCK, PretrainedEncoder

with needs_extra("encoder"):
    import torch
    from torch import nn

_HIDDEN_WIDTH = 512
_DENSE_GAIN = 4
_LAST_LAYER = [slice(-1, None)]


class _SpacedEncoder(PretrainedEncoder):
    """Reads every word with a space before it, as the encoders of 0.1.0 learnt to."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, add_prefix_space=True)

    def _spell(self, forms: Sequence[str]) -> list[str]:
        return list(map(spelling, forms))

    def _without_false_space(self, word: str, pieces: list[int]) -> list[int]:
        return pieces


class _Head(nn.Module):
    """Mixes a token's vector with its attributes and its lexicon profile."""

    def __init__(self, width: int, features: Features, labels: int) -> None:
        super().__init__()
        self.first_rows = features.first_rows
        self.values = nn.EmbeddingBag(features.row_count, _HIDDEN_WIDTH, mode="sum")
        self.hidden = nn.Linear(width + features.dense_width, _HIDDEN_WIDTH)
        self.output = nn.Linear(width + _HIDDEN_WIDTH, labels)
        self.value_scores = nn.EmbeddingBag(features.row_count, labels, mode="sum")
        self.dense_scores = nn.Parameter(torch.zeros(features.dense_width, labels))

    def forward(self, vectors: torch.Tensor, batch: Batch) -> torch.Tensor:
        """Take `vectors` of shape (tokens, width) to scores of shape (tokens, labels)."""
        rows = torch.from_numpy(batch.attributes[batch.types] + self.first_rows)
        dense = _DENSE_GAIN * torch.from_numpy(batch.dense[batch.types])
        hidden = self.hidden(torch.cat([vectors, dense], dim=1)) + self.values(rows)
        scores: torch.Tensor = self.output(torch.cat([vectors, nn.functional.gelu(hidden)], dim=1))
        scores += self.value_scores(rows) + dense @ self.dense_scores
        return scores


@dataclass
class FineTuned(Scorer):
    encoder: PretrainedEncoder
    head: _Head

    kind = "encoder"
    is_slow = True
    can_adapt = False

    def scores(self, batch: Batch) -> Scores:
        device = self.encoder.device
        with LOCK, torch.no_grad():
            with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
                vectors = self.encoder.token_vectors(batch.forms, _LAST_LAYER)
            return Scores.of(self.head(vectors.cpu(), batch).numpy())

    def word_pieces(self) -> WordPieces:
        encoder = self.encoder
        return WordPieces(encoder.vocabulary(), encoder.input_embeddings(), encoder.split_words)

    def write(self, draft: Draft) -> None:
        draft.settings["words_as_written"] = not isinstance(self.encoder, _SpacedEncoder)
        self.encoder.save(draft.folder / hub.SUBFOLDER)
        for name, weights in self.head.state_dict().items():
            draft.add_array(f"head.{name}", weights.numpy())


def load(stored: Stored, features: Features) -> FineTuned:
    folder = stored.folder / hub.SUBFOLDER
    if stored.settings.get("words_as_written"):
        encoder = PretrainedEncoder(folder)
    else:
        encoder = _SpacedEncoder(folder)
    if _has_bfloat16(encoder.device):
        encoder.body.to(torch.bfloat16)
    head = _Head(encoder.width, features, 2 * len(stored.settings["classes"]) + 1)
    weights = {name: torch.tensor(stored.array(f"head.{name}")) for name in head.state_dict()}
    head.load_state_dict(weights)
    return FineTuned(encoder, head)


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())
