"""The network in PyTorch, for training (extra `encoder`). `graph.py` has it for tagging."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from sensetag.core.arrays import Floats, Integers, Quantised
from sensetag.core.errors import Option, SensetagError
from sensetag.tagger.features import Features
from sensetag.tagger.lexicon.synsets import SynsetVectors
from sensetag.tagger.senses import PRIOR_WIDTH
from sensetag.tagger.systems.transformer.graph import (
    FEATURE_GAIN,
    HIGHEST_WEIGHT,
    Architecture,
)
from sensetag.tagger.systems.transformer.inputs import (
    WINDOW_PIECES,
    Vocabulary,
    lexicon_label_count,
)
from sensetag.tagger.systems.transformer.scorer import (
    QUERY_GAIN,
    SHARE_GAIN,
    TRUST_GAIN,
    TransformerScorer,
)
from sensetag.wordspace.pretrained import PretrainedEncoder

_HEAD_WIDTH = 512
# In the order of the columns of `Candidates.priors`.
_INITIAL_PRIOR_WEIGHTS = (0.5, 0.0, 0.3, 1.0, 0.0, 0.0)

# For each of our names, the ones that Hugging Face's BERT and DistilBERT have.
_LAYER_PREFIXES = ("encoder.layer", "transformer.layer")
_PRETRAINED_NAMES = {
    "query": ("attention.self.query", "attention.q_lin"),
    "key": ("attention.self.key", "attention.k_lin"),
    "value": ("attention.self.value", "attention.v_lin"),
    "attention_output": ("attention.output.dense", "attention.out_lin"),
    "attention_norm": ("attention.output.LayerNorm", "sa_layer_norm"),
    "up": ("intermediate.dense", "ffn.lin1"),
    "down": ("output.dense", "ffn.lin2"),
    "output_norm": ("output.LayerNorm", "output_layer_norm"),
}
_BERT_LIKE = ("bert", "roberta", "xlm-roberta", "camembert", "distilbert")


class Minibatch(NamedTuple):
    """Padded windows, and what the head reads of their tokens.

    Attributes:
        pieces: Shape (windows, length).
        is_piece: False for padding, shape (windows, length).
        piece_features: The features of each piece's token, shape (windows, length, features).
        first_pieces: The flat position at which each token starts, shape (tokens,).
        owners: The token of each candidate sense, shape (candidates,).
        sense_rows: Each candidate's row among the sense vectors or -1, shape (candidates,).
        sense_labels: Each candidate's label in the lexicon, shape (candidates,).
        priors: Shape (candidates, PRIOR_WIDTH).
    """

    pieces: Tensor
    is_piece: Tensor
    piece_features: Tensor
    first_pieces: Tensor
    owners: Tensor
    sense_rows: Tensor
    sense_labels: Tensor
    priors: Tensor


class Prediction(NamedTuple):
    """Log-probabilities of labels, shape (tokens, labels), and of senses, shape (candidates,)."""

    labels: Tensor
    senses: Tensor


class Encoder(NamedTuple):
    """The encoder that a network starts from, with its weights under the network's names."""

    vocabulary: Vocabulary
    architecture: Architecture
    weights: Mapping[str, Tensor]

    @classmethod
    def pretrained(cls, source: str | Path) -> Encoder:
        """Open a BERT-like encoder, given its Hugging Face name or its folder."""
        pretrained = PretrainedEncoder(source)
        body = pretrained.body.cpu()
        config = body.config
        activation = getattr(config, "hidden_act", None) or getattr(config, "activation", None)
        if config.model_type not in _BERT_LIKE or activation != "gelu":
            raise SensetagError(
                f"'{source}' ({config.model_type}) cannot be fine-tuned. Give ",
                Option("encoder"),
                f" one with GELU, of the type {', '.join(_BERT_LIKE)}, or drop ",
                Option("fine_tune"),
            )
        state = body.state_dict()
        positions = state["embeddings.position_embeddings.weight"]
        # RoBERTa's positions start after the number of its padding piece.
        first_position = getattr(body.embeddings, "padding_idx", -1) + 1
        rows = first_position + torch.arange(WINDOW_PIECES)
        positions = positions[rows.clamp(max=len(positions) - 1)]
        if "embeddings.token_type_embeddings.weight" in state:
            positions = positions + state["embeddings.token_type_embeddings.weight"][0]
        weights = {
            "pieces.weight": state["embeddings.word_embeddings.weight"],
            "positions.weight": positions,
        }
        for kind in ("weight", "bias"):
            weights[f"embedding_norm.{kind}"] = state[f"embeddings.LayerNorm.{kind}"]
            for number in range(config.num_hidden_layers):
                weights |= _layer_weights(state, number, kind)
        vocabulary = Vocabulary(
            pretrained.tokeniser.backend_tokenizer.to_str(),
            opening=pretrained.opening[0],
            separator=pretrained.closing[0],
            unknown=pretrained.tokeniser.unk_token_id or 0,
        )
        epsilon = getattr(config, "layer_norm_eps", 1e-12)
        architecture = Architecture(config.num_hidden_layers, config.num_attention_heads, epsilon)
        return cls(vocabulary, architecture, weights)


def _layer_weights(state: Mapping[str, Tensor], number: int, kind: str) -> dict[str, Tensor]:
    """Return a pretrained layer's weights or biases under our names."""
    found = {}
    for ours, alternatives in _PRETRAINED_NAMES.items():
        for prefix, theirs in zip(_LAYER_PREFIXES, alternatives, strict=True):
            if f"{prefix}.{number}.{theirs}.{kind}" in state:
                found[ours] = state[f"{prefix}.{number}.{theirs}.{kind}"]
    found["qkv"] = torch.cat([found.pop("query"), found.pop("key"), found.pop("value")])
    return {f"layers.{number}.{name}.{kind}": weights for name, weights in found.items()}


class Layer(nn.Module):
    """An encoder layer of BERT (Devlin et al. 2019)."""

    def __init__(self, width: int, inner_width: int, architecture: Architecture) -> None:
        super().__init__()
        self.heads = architecture.heads
        self.qkv = nn.Linear(width, 3 * width)
        self.attention_output = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, architecture.epsilon)
        self.up = nn.Linear(width, inner_width)
        self.down = nn.Linear(inner_width, width)
        self.output_norm = nn.LayerNorm(width, architecture.epsilon)

    def forward(self, states: Tensor, is_piece: Tensor, dropout: nn.Dropout) -> Tensor:
        """Return new `states`, shape (windows, length, width)."""
        projected = self.qkv(states).unflatten(2, (3, self.heads, -1))
        # Each has shape (windows, heads, length, width / heads).
        queries, keys, values = projected.permute(2, 0, 3, 1, 4)
        mask = is_piece[:, None, None, :]
        attended = functional.scaled_dot_product_attention(queries, keys, values, mask)
        update = self.attention_output(attended.transpose(1, 2).flatten(2))
        states = self.attention_norm(states + dropout(update))
        update = self.down(functional.gelu(self.up(states)))
        output: Tensor = self.output_norm(states + dropout(update))
        return output


class Senses(nn.Module):
    """The vectors of synsets, as a table. A subclass may compute them instead.

    Attributes:
        synsets: The sorted synset number of each row.
    """

    def __init__(self, synsets: Integers, table: Floats | Tensor, learns: bool = False) -> None:
        super().__init__()
        self.synsets = synsets
        self.table = nn.Parameter(torch.as_tensor(table), requires_grad=learns)

    @property
    def width(self) -> int:
        return int(self.table.shape[1])

    def forward(self, rows: Tensor) -> Tensor:
        """Return shape (rows, width)."""
        return functional.embedding(rows, self.table)


class Head(nn.Module):
    """Scores a token's labels, and matches a query with each of its senses' vectors."""

    def __init__(
        self,
        width: int,
        feature_count: int,
        lexicon_labels: Integers,
        lexicon_label_count: int,
        query_width: int,
    ) -> None:
        super().__init__()
        self.lexicon_labels = nn.Buffer(torch.tensor(lexicon_labels), persistent=False)
        self.sense_widths = [query_width, lexicon_label_count, PRIOR_WIDTH]
        self.up = nn.Linear(width + feature_count, _HEAD_WIDTH)
        self.down = nn.Linear(_HEAD_WIDTH, width)
        self.labels = nn.Linear(width, len(lexicon_labels))
        self.direct = nn.Linear(feature_count, len(lexicon_labels), bias=False)
        if query_width:
            self.senses = nn.Linear(width, sum(self.sense_widths))
            self.prior_weights = nn.Parameter(torch.tensor(_INITIAL_PRIOR_WEIGHTS))
            self.share_weight = nn.Parameter(torch.ones(()))

    def forward(self, states: Tensor, batch: Minibatch, sense_vectors: Tensor | None) -> Prediction:
        """`states` has shape (tokens, width), and `sense_vectors` (candidates, query width)."""
        features = batch.piece_features.flatten(0, 1)[batch.first_pieces]
        hidden = self.up(torch.cat([states, FEATURE_GAIN * features], dim=1))
        vectors = states + self.down(functional.gelu(hidden))
        scores = (self.labels(vectors) + self.direct(features)).float()
        if sense_vectors is None:
            return Prediction(scores.log_softmax(dim=1), scores.new_zeros(0))

        outputs = self.senses(vectors).float()
        queries, label_scores, trust = outputs.split(self.sense_widths, dim=1)
        prior_weights = self.prior_weights + TRUST_GAIN * trust
        # Unlike indexing, `index_select` sums its gradient in a fixed order.
        cells = batch.owners * label_scores.shape[1] + batch.sense_labels
        logits = QUERY_GAIN * (queries.index_select(0, batch.owners) * sense_vectors).sum(dim=1)
        logits = logits + label_scores.flatten().index_select(0, cells)
        logits = logits + (prior_weights.index_select(0, batch.owners) * batch.priors).sum(dim=1)
        senses = log_softmax_by_token(logits, batch.owners, len(scores))

        shares = scores.new_zeros(label_scores.numel()).index_add(0, cells, senses.exp())
        shares = shares.view(label_scores.shape).index_select(1, self.lexicon_labels)
        scores = scores + self.share_weight * torch.log1p(SHARE_GAIN * shares)
        return Prediction(scores.log_softmax(dim=1), senses)


def sum_by_token(values: Tensor, owners: Tensor, token_count: int) -> Tensor:
    """Return the sum of each token's candidates' `values`, shape (tokens,)."""
    return values.new_zeros(token_count).index_add(0, owners, values)


def log_softmax_by_token(logits: Tensor, owners: Tensor, token_count: int) -> Tensor:
    """Return each candidate's log-probability among those of its token, shape (candidates,)."""
    highest = logits.new_full((token_count,), -torch.inf)
    highest = highest.scatter_reduce(0, owners, logits.detach(), "amax")
    shifted = logits - highest[owners]
    totals = sum_by_token(shifted.exp(), owners, token_count)
    return shifted - totals.index_select(0, owners).log()


class Network(nn.Module):
    """An encoder whose pieces each carry their word's features, with the head above it.

    Args:
        encoder: Gives the shapes and the initial weights. Those of its pieces do not learn.
        feature_count: The width of `WordTypes.features`.
        lexicon_labels: For each label, the lexicon's label whose senses support it, or 0.
        lexicon_label_count: The number of the lexicon's labels.
        senses: None for a model with no wordnet.
    """

    def __init__(
        self,
        encoder: Encoder,
        feature_count: int,
        lexicon_labels: Integers,
        lexicon_label_count: int,
        senses: Senses | None,
    ) -> None:
        super().__init__()
        self.vocabulary = encoder.vocabulary
        self.architecture = encoder.architecture
        inner_width, width = encoder.weights["layers.0.up.weight"].shape
        self.pieces = nn.Embedding.from_pretrained(encoder.weights["pieces.weight"])  # type: ignore[no-untyped-call]
        self.positions = nn.Embedding(WINDOW_PIECES, width)
        self.embedding_norm = nn.LayerNorm(width, self.architecture.epsilon)
        self.feature_projection = nn.Linear(feature_count, width, bias=False)
        # At first, the encoder works as it was pretrained.
        nn.init.zeros_(self.feature_projection.weight)
        self.layers = nn.ModuleList(
            Layer(width, inner_width, self.architecture) for _ in range(self.architecture.layers)
        )
        self.dropout = nn.Dropout(0.0)
        self.senses = senses
        query_width = senses.width if senses else 0
        self.head = Head(width, feature_count, lexicon_labels, lexicon_label_count, query_width)
        self.load_state_dict(encoder.weights, strict=False)
        self.to("cuda" if torch.cuda.is_available() else "cpu")

    @classmethod
    def of_scorer(cls, scorer: TransformerScorer) -> Network:
        """Return a network with the weights of a stored model, such as `en-large`."""
        weights = {name: torch.tensor(scorer.floats(name)) for name in scorer.weights}
        table = scorer.sense_vectors
        return cls(
            Encoder(scorer.vocabulary, scorer.architecture, weights),
            feature_count=weights["feature_projection.weight"].shape[1],
            lexicon_labels=scorer.lexicon_labels,
            lexicon_label_count=lexicon_label_count(scorer.features),
            senses=Senses(table.synsets, table.vectors.whole()) if table else None,
        )

    @property
    def device(self) -> torch.device:
        return self.positions.weight.device

    def forward(self, batch: Minibatch) -> Prediction:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.device.type == "cuda"):
            embeddings = self.pieces(batch.pieces) + self.positions.weight[: batch.pieces.shape[1]]
            states = self.embedding_norm(embeddings) + self.feature_projection(batch.piece_features)
            for layer in self.layers:
                states = layer(states, batch.is_piece, self.dropout)
            token_states = self.dropout(states.flatten(0, 1).index_select(0, batch.first_pieces))
            sense_vectors = None
            if self.senses:
                is_known = batch.sense_rows[:, None] >= 0
                sense_vectors = self.senses(batch.sense_rows.clamp(min=0)) * is_known
            prediction: Prediction = self.head(token_states, batch, sense_vectors)
        return prediction

    @torch.no_grad()
    def to_scorer(self, features: Features) -> TransformerScorer:
        """Return a scorer that needs no PyTorch, with the large matrices rounded to bytes."""
        self.eval()
        weights: dict[str, Floats | Quantised] = {}
        for name, tensor in self.state_dict().items():
            array = tensor.cpu().numpy().copy()
            if name == "pieces.weight":
                weights[name] = Quantised.of(array)
            elif name.startswith("layers.") and array.ndim == 2:
                weights[name] = Quantised.of(array, HIGHEST_WEIGHT)
            elif not name.startswith("senses."):
                weights[name] = array
        sense_vectors = None
        if self.senses:
            table = self.senses(torch.arange(len(self.senses.synsets), device=self.device))
            sense_vectors = SynsetVectors(self.senses.synsets, Quantised.of(table.cpu().numpy()))
        lexicon_labels = self.head.lexicon_labels.cpu().numpy()
        return TransformerScorer(
            features, self.vocabulary, self.architecture, weights, sense_vectors, lexicon_labels
        )
