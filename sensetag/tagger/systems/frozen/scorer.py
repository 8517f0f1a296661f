"""The frozen system's forward pass: the encoder's token vectors, and the heads that read them."""

from __future__ import annotations

import math
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sensetag.core import hub
from sensetag.core.arrays import Floats, Integers, sentence_slices
from sensetag.core.errors import SensetagError, needs_extra
from sensetag.core.storage import Draft, Stored
from sensetag.tagger.decoder import Decoder, Scores
from sensetag.tagger.features import UNKNOWN, Features
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.lexicon.synsets import Glosses
from sensetag.tagger.senses import PRIOR_WIDTH, Candidates, Target
from sensetag.tagger.systems import Scorer, WordPieces
from sensetag.wordspace.pretrained import LOCK, PretrainedEncoder, Sentences

with needs_extra("encoder"):
    import torch
    from torch import nn

# The lexicon profile is scaled up, to be heard beside hundreds of the encoder's components.
DENSE_GAIN = 4

_HIDDEN_WIDTH = 512
_OFFSETS = (0, -1, 1)
# A label's score gains log(1 + this * the total probability of the senses that have it).
_SHARE_GAIN = 30.0
_TOKENS_AT_A_TIME = 8000


class FrozenEncoder:
    """Gives each token its mean in the middle third of the layers, beside that in the next sixth.

    The layers above those serve the pretraining's task, add nothing here, and are not run.
    """

    def __init__(self, source: str | Path, revision: str | None = None) -> None:
        self.source = str(source)
        self.folder = hub.fetch(source, revision)

    def __getstate__(self) -> dict[str, object]:
        # Integer kernels cannot be pickled, so a copy opens the transformer again.
        return {"source": self.source, "folder": self.folder}

    @cached_property
    def pretrained(self) -> PretrainedEncoder:
        encoder = PretrainedEncoder(self.folder)
        depth = encoder.body.config.num_hidden_layers
        layers_run = _layer_groups(depth)[-1].stop - 1
        for stack in list(encoder.body.modules()):
            if isinstance(stack, nn.ModuleList) and len(stack) == depth:
                del stack[layers_run:]
        encoder.quantise()
        return encoder

    @torch.no_grad()
    def vectors(self, sentences: Sentences) -> torch.Tensor:
        """Return the tokens' vectors on the CPU, shape (tokens, 2 * the encoder's width)."""
        with LOCK:
            layers = _layer_groups(self.pretrained.body.config.num_hidden_layers)
            vectors = self.pretrained.token_vectors(sentences, layers)
        # Training keeps vectors in float16, whose range a few of T5's components exceed.
        highest = torch.finfo(torch.float16).max
        return vectors.clamp_(-highest, highest).cpu()


def _layer_groups(depth: int) -> tuple[slice, slice]:
    """Return the two groups of hidden states that are read. State 0 is the embeddings.

    >>> _layer_groups(12)
    (slice(5, 9, None), slice(9, 11, None))
    """
    middle_last = max(2 * depth // 3, 1)
    middle_first = min(depth // 3 + 1, middle_last)
    top_last = math.ceil(5 * depth / 6)
    top_first = min(middle_last + 1, top_last)
    return slice(middle_first, middle_last + 1), slice(top_first, top_last + 1)


class HeadInput(NamedTuple):
    """Any tokens, in any order, with all that a head reads of them."""

    vectors: torch.Tensor  # (tokens, vector width)
    attribute_rows: Integers  # (tokens, offsets * attributes)
    dense: Floats  # (tokens, dense width)
    candidates: Candidates | None


class HeadOutput(NamedTuple):
    scores: torch.Tensor  # (tokens, labels)
    # Of each candidate sense among its token's.
    sense_log_probabilities: torch.Tensor  # (candidates,)


def attribute_rows(features: Features, batch: Batch) -> Integers:
    """Return the embedding rows of the attributes of each token and its two neighbours.

    Each offset has rows of its own. The shape is (tokens, offsets * attributes).
    """
    # The extra type answers to -1, which lies outside the sentence.
    padded = np.pad(batch.attributes, ((0, 1), (0, 0)), constant_values=UNKNOWN)
    rows = padded + features.first_rows
    by_offset = [
        rows[types] + index * features.row_count
        for index, types in enumerate(batch.types_at(_OFFSETS))
    ]
    return np.hstack(by_offset).astype(np.int32)


class SenseHead(nn.Module):
    """Two layers that score a token's labels, and match its senses with their glosses.

    It reads no word's identity, so it can be given the wordnet of another language. Its
    parameters' names are those of the stored arrays.
    """

    def __init__(self, width: int, features: Features, labels: int, glosses: Glosses | None):
        super().__init__()
        self.glosses = glosses
        self.label_count = labels
        self.attribute_count = len(features.names)
        self.query_width = glosses.width if glosses else 0
        # These standardise the encoder's vectors.
        self.centre = nn.Buffer(torch.zeros(width))
        self.spread = nn.Buffer(torch.ones(width))
        self.values = nn.EmbeddingBag(len(_OFFSETS) * features.row_count, _HIDDEN_WIDTH, mode="sum")
        nn.init.normal_(self.values.weight, std=0.05)
        self.first = nn.Linear(width, _HIDDEN_WIDTH + self.query_width)
        self.profile = nn.Parameter(0.02 * torch.randn(features.dense_width, _HIDDEN_WIDTH))
        self.second = nn.Linear(_HIDDEN_WIDTH, _HIDDEN_WIDTH)
        # The label scores. Then, for senses: a query, a bias for each label, and prior weights.
        self.output_widths = [labels, self.query_width, labels, PRIOR_WIDTH]
        self.output = nn.Linear(_HIDDEN_WIDTH, sum(self.output_widths))
        self.value_scores = nn.EmbeddingBag(features.row_count, labels, mode="sum")
        self.dense_scores = nn.Parameter(torch.zeros(features.dense_width, labels))
        self.prior_weights = nn.Parameter(torch.tensor([0.6, 0, 0.3, 1, 0, 0]))
        self.share_weight = nn.Parameter(torch.ones(()))
        self.dropout = nn.Dropout(0.2)

    def forward(self, tokens: HeadInput) -> HeadOutput:
        rows = torch.from_numpy(tokens.attribute_rows)
        dense = DENSE_GAIN * torch.from_numpy(tokens.dense)
        first = self.first((tokens.vectors - self.centre) / self.spread)
        hidden = first[:, :_HIDDEN_WIDTH] + self.values(rows) + dense @ self.profile
        hidden = nn.functional.gelu(hidden)
        hidden = hidden + nn.functional.gelu(self.second(self.dropout(hidden)))
        outputs = self.output(self.dropout(hidden))
        scores, queries, label_biases, prior_shifts = outputs.split(self.output_widths, dim=1)
        own_rows = rows[:, : self.attribute_count]
        scores = scores + self.value_scores(own_rows) + dense @ self.dense_scores
        candidates = tokens.candidates
        if not (candidates and self.glosses):
            return HeadOutput(scores, scores.new_zeros(0))

        owners = torch.from_numpy(candidates.owners)
        labels = torch.from_numpy(candidates.labels)
        priors = torch.from_numpy(candidates.priors)
        glosses = torch.from_numpy(self.glosses.of(candidates.synsets))
        queries = queries + first[:, _HIDDEN_WIDTH:]
        logits = (queries.index_select(0, owners) * glosses).sum(dim=1)
        logits = logits + label_biases[owners, labels]
        logits = logits + ((self.prior_weights + 0.2 * prior_shifts[owners]) * priors).sum(dim=1)
        log_probabilities = _grouped_log_softmax(logits, owners, len(scores))

        shares = torch.zeros_like(scores)
        shares = shares.index_put((owners, labels), log_probabilities.exp(), accumulate=True)
        scores = scores + self.share_weight * torch.log1p(_SHARE_GAIN * shares)
        return HeadOutput(scores, log_probabilities)


def _grouped_log_softmax(logits: torch.Tensor, groups: torch.Tensor, count: int) -> torch.Tensor:
    """Return the log-softmax of `logits` within each of `count` groups."""
    maxima = logits.new_full((count,), -torch.inf)
    maxima = maxima.scatter_reduce(0, groups, logits.detach(), "amax")
    logits = logits - maxima[groups]
    totals = logits.new_zeros(count).index_add(0, groups, logits.exp())
    return logits - totals[groups].log()


@dataclass
class Frozen(Scorer):
    """A frozen encoder and its heads.

    Attributes:
        heads: Trained from different seeds. Their mean is better than one, and costs little.
        is_builtin: Whether it is stored with only the names of its encoder and gloss vectors.
            Any other model holds copies of them.
    """

    encoder: FrozenEncoder
    heads: Sequence[SenseHead]
    features: Features
    decoder: Decoder
    is_builtin: bool = False

    kind = "frozen-encoder"
    is_slow = True

    def scores(self, batch: Batch) -> Scores:
        parts = [np.zeros((0, len(self.decoder.labels)), np.float32)]
        for sentences in sentence_slices(batch.lengths, _TOKENS_AT_A_TIME):
            part = batch.select(np.arange(sentences.start, sentences.stop))
            if not len(part.types):
                continue
            candidates = None
            if self.has_senses and self.features.lexicon:
                by_type = Candidates.of_types(part, self.features.lexicon, self.decoder)
                candidates = by_type.take(part.types)
            parts.append(self._run(part, np.arange(len(part.types)), candidates).scores.numpy())
        return Scores.of(np.vstack(parts))

    @property
    def has_senses(self) -> bool:
        return self.heads[0].glosses is not None

    def sense_scores(self, batch: Batch, targets: Sequence[Target]) -> list[Floats]:
        assert self.features.lexicon
        if not targets:
            return []
        used, sentences = np.unique([target.sentence for target in targets], return_inverse=True)
        batch = batch.select(used)
        positions = np.array([target.tokens[0] for target in targets], np.int64)
        candidates = Candidates.of_targets(targets, self.features.lexicon, self.decoder)
        output = self._run(batch, batch.starts[sentences] + positions, candidates)
        return np.split(output.sense_log_probabilities.numpy(), candidates.sizes.cumsum()[:-1])

    @torch.no_grad()
    def _run(self, batch: Batch, tokens: Integers, candidates: Candidates | None) -> HeadOutput:
        """Return the heads' mean output for some tokens, whose senses are `candidates`."""
        given = HeadInput(
            vectors=self.encoder.vectors(batch.forms)[tokens],
            attribute_rows=attribute_rows(self.features, batch)[tokens],
            dense=batch.dense[batch.types[tokens]],
            candidates=candidates,
        )
        outputs = [head(given) for head in self.heads]
        return HeadOutput(
            torch.stack([output.scores for output in outputs]).mean(dim=0),
            torch.stack([output.sense_log_probabilities for output in outputs]).mean(dim=0),
        )

    def word_pieces(self) -> WordPieces:
        encoder = self.encoder.pretrained
        return WordPieces(encoder.vocabulary(), encoder.input_embeddings(), encoder.split_words)

    def write(self, draft: Draft) -> None:
        folder = self.encoder.folder
        glosses = self.heads[0].glosses
        settings: dict[str, object] = {"has_glosses": bool(glosses), "heads": len(self.heads)}
        if self.is_builtin:
            settings.update(
                encoder=self.encoder.source,
                # The hub's cache names a folder after its commit.
                revision=folder.name,
                weights=hub.weights_hash(folder),
                glosses=Glosses.builtin_hash(),
            )
        else:
            (draft.folder / hub.SUBFOLDER).mkdir()
            for path in hub.encoder_files(folder):
                shutil.copyfile(path, draft.folder / hub.SUBFOLDER / path.name)
            if glosses:
                glosses.write(draft)
        draft.settings["frozen"] = settings
        for number, head in enumerate(self.heads):
            for name, weights in head.state_dict().items():
                draft.add_array(f"head{number}.{name}", weights.half().numpy())

    @classmethod
    def read(cls, stored: Stored, features: Features) -> Frozen:
        settings = stored.settings["frozen"]
        if "encoder" in settings:
            encoder = FrozenEncoder(settings["encoder"], settings["revision"])
            if hub.weights_hash(encoder.folder) != settings["weights"]:
                raise SensetagError(
                    f"the weights in {encoder.folder} are not those that this model was trained "
                    "on: delete the encoder from the hub's cache, so that it is downloaded again"
                )
            glosses = Glosses.builtin(settings["glosses"]) if settings["has_glosses"] else None
        else:
            encoder = FrozenEncoder(stored.folder / hub.SUBFOLDER)
            glosses = Glosses.read(stored) if settings["has_glosses"] else None
        decoder = Decoder(stored.settings["classes"])
        width = len(stored.array("head0.centre"))
        heads = []
        for number in range(settings["heads"]):
            head = SenseHead(width, features, len(decoder.labels), glosses)
            arrays = {name: stored.array(f"head{number}.{name}") for name in head.state_dict()}
            head.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
            heads.append(head.eval())
        return cls(encoder, heads, features, decoder)
