"""Scores labels with a fine-tuned encoder and the lexicon's features (extra `encoder`)."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from sensetag.core import hub
from sensetag.core.errors import SensetagError, needs_extra
from sensetag.core.storage import MANIFEST, Draft, Stored, locate, open_stored
from sensetag.tagger.features import Features
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.learners.prior import Prior
from sensetag.tagger.scorers.transformer import LOCK, Transformer
from sensetag.tagger.scores import Scores
from sensetag.tagger.systems import Scorer

with needs_extra("encoder"):
    import torch
    from torch import nn

SUBFOLDER = "encoder"
_HEAD_WIDTH = 512
# The profile is scaled up to be heard beside hundreds of the encoder's components.
_DENSE_GAIN = 4
_LAST_LAYER = [slice(-1, None)]


class Head(nn.Module):
    """Mixes a token's vector with what the lexicon says of it."""

    def __init__(self, width: int, features: Features, labels: int) -> None:
        super().__init__()
        sizes = [features.size(name) for name in features.names]
        self.first_rows = features.first_rows
        self.values = nn.EmbeddingBag(sum(sizes), _HEAD_WIDTH, mode="sum")
        nn.init.normal_(self.values.weight, std=0.1)
        self.hidden = nn.Linear(width + features.dense_width, _HEAD_WIDTH)
        self.output = nn.Linear(width + _HEAD_WIDTH, labels)
        self.value_scores = nn.EmbeddingBag(sum(sizes), labels, mode="sum")
        self.dense_scores = nn.Parameter(torch.zeros(features.dense_width, labels))

    def start_from(self, prior: Prior) -> None:
        self.value_scores.weight.data = torch.tensor(np.vstack(list(prior.values.values())))
        self.dense_scores.data = torch.tensor(prior.dense / _DENSE_GAIN)

    def forward(self, vectors: torch.Tensor, batch: Batch) -> torch.Tensor:
        rows = torch.from_numpy(batch.attributes[batch.types] + self.first_rows).to(vectors.device)
        dense = _DENSE_GAIN * torch.from_numpy(batch.dense[batch.types]).to(vectors.device)
        vectors = nn.functional.dropout(vectors, 0.1, self.training)
        hidden = self.hidden(torch.cat([vectors, dense], dim=1)) + self.values(rows)
        scores: torch.Tensor = self.output(torch.cat([vectors, nn.functional.gelu(hidden)], dim=1))
        scores += self.value_scores(rows) + dense @ self.dense_scores
        return scores


class Encoder(nn.Module, Scorer):
    kind = "encoder"
    is_slow = True

    def __init__(self, transformer: Transformer, features: Features, labels: int) -> None:
        super().__init__()
        self.transformer, self.body = transformer, transformer.body
        self.head = Head(transformer.width, features, labels)
        self.to(transformer.device).eval()

    def scores(self, batch: Batch) -> Scores:
        with LOCK, torch.no_grad():
            return Scores.of(self(batch).cpu().numpy())

    def forward(self, batch: Batch) -> torch.Tensor:
        device, has_bfloat16 = self.transformer.device.type, self.transformer.has_bfloat16
        with torch.autocast(device, torch.bfloat16, enabled=has_bfloat16):
            vectors = self.transformer.vectors(batch.forms, _LAST_LAYER)
        scores: torch.Tensor = self.head(vectors, batch)
        return scores

    def write(self, draft: Draft) -> None:
        draft.settings["words_as_written"] = not self.transformer.is_spaced
        with hub.quiet():
            self.body.save_pretrained(draft.folder / SUBFOLDER)
        self.transformer.tokeniser.save_pretrained(draft.folder / SUBFOLDER)
        for name, weights in self.head.state_dict().items():
            draft.add_array(f"head.{name}", weights.cpu().numpy())


def encoder_source(source: str | Path) -> str | Path:
    """A hub name or a folder as it is; of a sensetag model, the encoder that it holds."""
    if not (locate(source) / MANIFEST).is_file():
        return source
    if not (folder := open_stored(locate(source)).folder / SUBFOLDER).is_dir():
        raise SensetagError(f"{source} holds no encoder. To go on from it, give it to --init")
    return folder


def read_scorer(stored: Stored, features: Features) -> Encoder:
    is_spaced = not stored.settings.get("words_as_written")
    transformer = Transformer(stored.folder / SUBFOLDER, is_spaced)
    encoder = Encoder(transformer, features, 2 * len(stored.settings["classes"]) + 1)
    head = {name: torch.tensor(stored.array(f"head.{name}")) for name in encoder.head.state_dict()}
    encoder.head.load_state_dict(head)
    if transformer.has_bfloat16:
        encoder.body.to(torch.bfloat16)
    return encoder


load = read_scorer  # MOVED
