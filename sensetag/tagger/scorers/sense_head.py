"""The layers above a frozen encoder. They match a word's senses with their glosses."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sensetag.core.arrays import Integers
from sensetag.core.errors import needs_extra
from sensetag.tagger.features import Features
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.lexicon.candidates import PRIOR_WIDTH, Candidates
from sensetag.tagger.lexicon.glosses import Glosses

with needs_extra("encoder"):
    import torch
    from torch import nn

_WIDTH = 512
# The profile is scaled up to be heard beside hundreds of the encoder's components.
DENSE_GAIN = 4
_NEIGHBOURS = (0, -1, 1)
# A label gains up to log(1 + k) from the senses that have it.
_SHARE_GAIN = 30.0


class Tokens(NamedTuple):
    """Any tokens, in any order, with all that the head reads."""

    vectors: torch.Tensor
    # For the token and each neighbour, the row of each attribute's value.
    rows: Integers
    dense: torch.Tensor
    candidates: Candidates | None


class Output(NamedTuple):
    scores: torch.Tensor
    # The log-probability of each candidate among its token's.
    senses: torch.Tensor


def attribute_rows(features: Features, batch: Batch) -> Integers:
    """`Tokens.rows` for a batch. Past a sentence's end, every attribute is unknown."""
    padded = np.vstack([batch.attributes, 0 * batch.attributes[:1]]) + features.first_rows
    count = sum(map(features.size, features.names))
    around = enumerate(batch.types_at(_NEIGHBOURS))
    return np.hstack([padded[types] + place * count for place, types in around]).astype(np.int32)


class SenseHead(nn.Module):
    def __init__(self, width: int, features: Features, labels: int, glosses: Glosses | None):
        super().__init__()
        self.glosses, self.labels, self.attributes = glosses, labels, len(features.names)
        self.query_width = glosses.width if glosses else 0
        rows = sum(map(features.size, features.names))
        self.centre, self.spread = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))
        self.values = nn.EmbeddingBag(len(_NEIGHBOURS) * rows, _WIDTH, mode="sum")
        nn.init.normal_(self.values.weight, std=0.05)
        self.first = nn.Linear(width, _WIDTH + self.query_width)
        self.profile = nn.Parameter(0.02 * torch.randn(features.dense_width, _WIDTH))
        self.second = nn.Linear(_WIDTH, _WIDTH)
        # Label scores; then for senses a query, a score for each label and the priors' weights.
        self.output = nn.Linear(_WIDTH, 2 * labels + self.query_width + PRIOR_WIDTH)
        self.value_scores = nn.EmbeddingBag(rows, labels, mode="sum")
        self.dense_scores = nn.Parameter(torch.zeros(features.dense_width, labels))
        self.prior_weights = nn.Parameter(torch.tensor([0.6, 0, 0.3, 1, 0, 0]))
        self.share_weight = nn.Parameter(torch.ones(()))
        self.dropout = nn.Dropout(0.0)

    def forward(self, tokens: Tokens) -> Output:
        device = tokens.vectors.device
        rows, dense = torch.from_numpy(tokens.rows).to(device), DENSE_GAIN * tokens.dense.to(device)
        first = self.first((tokens.vectors - self.centre) / self.spread)
        hidden = nn.functional.gelu(first[:, :_WIDTH] + self.values(rows) + dense @ self.profile)
        hidden = hidden + nn.functional.gelu(self.second(self.dropout(hidden)))
        widths = [self.labels, self.query_width, self.labels, PRIOR_WIDTH]
        scores, query, by_label, trust = self.output(self.dropout(hidden)).split(widths, dim=1)
        scores = scores + self.value_scores(rows[:, : self.attributes]) + dense @ self.dense_scores
        if not (tokens.candidates and self.glosses):
            return Output(scores, scores.new_zeros(0))

        found = tokens.candidates
        arrays = found.owners, found.labels, found.priors, self.glosses.of(found.synsets)
        owners, labels, priors, glosses = (torch.from_numpy(each).to(device) for each in arrays)
        query = query + first[:, _WIDTH:]
        logits = (query.index_select(0, owners) * glosses).sum(dim=1) + by_label[owners, labels]
        logits = logits + ((self.prior_weights + 0.2 * trust[owners]) * priors).sum(dim=1)
        senses = _log_softmax(logits, owners, len(scores))
        shares = torch.zeros_like(scores).index_put((owners, labels), senses.exp(), accumulate=True)
        return Output(scores + self.share_weight * torch.log1p(_SHARE_GAIN * shares), senses)


def _log_softmax(logits: torch.Tensor, groups: torch.Tensor, count: int) -> torch.Tensor:
    highest = logits.new_full((count,), -torch.inf).scatter_reduce(
        0, groups, logits.detach(), "amax"
    )
    logits = logits - highest[groups]
    return logits - logits.new_zeros(count).index_add(0, groups, logits.exp())[groups].log()
