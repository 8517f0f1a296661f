"""The frozen system: a small head on a pretrained encoder that is not trained (extra `encoder`).

The encoder reads the corpus once, so a head learns in minutes.
"""

from __future__ import annotations

import math
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sensetag.core import hub
from sensetag.core.arrays import Booleans, Floats, Integers, sentence_slices
from sensetag.core.cache import cache_folder
from sensetag.core.errors import SensetagError, needs_extra
from sensetag.core.storage import Draft, Stored
from sensetag.tagger.decoder import Decoder, Scores
from sensetag.tagger.features import UNKNOWN, Features
from sensetag.tagger.features.attributes import FROM_LEXICON
from sensetag.tagger.features.batch import Batch, lengths_of
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.synsets import Glosses
from sensetag.tagger.senses import PRIOR_WIDTH, Candidates, Target
from sensetag.tagger.systems import Scorer, Tagger, WordPieces
from sensetag.tagger.systems.start import Start
from sensetag.tagger.systems.task import Task, labels_of, lexicon_prior, rate_factor
from sensetag.wordspace.pretrained import LOCK, PretrainedEncoder, Sentences

with needs_extra("encoder"):
    import torch
    from torch import nn

    from sensetag.tagger.systems.transformer.network import log_softmax_by_token

# The lexicon profile is scaled up, to be heard beside hundreds of the encoder's components.
_DENSE_GAIN = 4

_HIDDEN_WIDTH = 512
_OFFSETS = (0, -1, 1)
# A label's score gains log(1 + this * the total probability of the senses that have it).
_SHARE_GAIN = 30.0
_TOKENS_AT_A_TIME = 8000

# Training.
_EPOCHS = 5
_MIN_STEPS = 150
_BATCH_TOKENS = 384
_RATE = 1.2e-3
_ADAPTING_RATE = 3e-4
_WARM_UP = 0.03
_WEIGHT_DECAY = 0.1
_INPUT_DROPOUT = 0.35
_LEXICON_STRENGTH = 1.5
# A token whose last loss was below this is drawn with only this probability, and weighs more.
_EASY_LOSS = 0.02
_EASY_SHARE = 0.15
# How many tokens give the mean and the spread of the vectors.
_SAMPLE_TOKENS = 20_000

# Consecutive parts of a corpus: the number of sentences in each, and the lexicon that reads it.
LexiconParts = Sequence[tuple[int, Lexicon | None]]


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
        dense = _DENSE_GAIN * torch.from_numpy(tokens.dense)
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
        log_probabilities = log_softmax_by_token(logits, owners, len(scores))

        shares = torch.zeros_like(scores)
        shares = shares.index_put((owners, labels), log_probabilities.exp(), accumulate=True)
        scores = scores + self.share_weight * torch.log1p(_SHARE_GAIN * shares)
        return HeadOutput(scores, log_probabilities)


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
            if self.can_score_senses and self.features.lexicon:
                by_type = Candidates.of_types(part, self.features.lexicon, self.decoder)
                candidates = by_type.take(part.types)
            parts.append(self._run(part, np.arange(len(part.types)), candidates).scores.numpy())
        return Scores.of(np.vstack(parts))

    @property
    def can_score_senses(self) -> bool:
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


load = Frozen.read


@dataclass(frozen=True)
class Supervision:
    """What a recipe can add to a corpus's labels.

    Attributes:
        synsets: Each token's gold synset number, or -1. Shape (tokens,).
        weights: How much each token counts, shape (tokens,).
        draw_lexicons: Called for each epoch, so that a head can meet several languages, and words
            that a lexicon lacks.
    """

    synsets: Integers | None = None
    weights: Floats | None = None
    draw_lexicons: Callable[[np.random.Generator], LexiconParts] | None = None


class _Examples(NamedTuple):
    """The annotated tokens of a corpus."""

    tokens: Integers  # (examples,)
    allowed: Booleans  # (examples, labels)
    vectors: torch.Tensor  # (examples, vector width), in float16


class _LexiconView(NamedTuple):
    """The examples' features under some lexicons."""

    attribute_rows: Integers  # (examples, offsets * attributes)
    types: Integers  # (examples,)
    dense: Floats  # (types, dense width)
    candidates: Candidates | None  # Of each type.


def train(task: Task, supervision: Supervision | None = None, head_count: int = 1) -> Tagger:
    assert task.encoder
    encoder = FrozenEncoder(task.encoder)
    names = ["shape"]
    if task.lexicon:
        names += [*FROM_LEXICON, "phrase_label", "phrase_weight"]
    features = task.fit_features(names, min_count=2 + len(task.gold) // 40_000)
    examples = _encode(task, encoder)
    with _seeded(task.seed):
        heads = [_initial_head(task, features, examples.vectors) for _ in range(head_count)]
        for head in heads:
            _fit(head, task, features, examples, supervision or Supervision(), _RATE)
    return task.tagger(features, Frozen(encoder, heads, features, task.decoder))


def adapt(task: Task, start: Start) -> Tagger:
    old = start.tagger.scorer
    assert isinstance(old, Frozen)
    examples = _encode(task, old.encoder)
    rate = _ADAPTING_RATE if start.keeps_classes else _RATE
    with _seeded(task.seed):
        heads = [_remapped_head(head, start) for head in old.heads]
        for head in heads:
            _fit(head, task, old.features, examples, Supervision(), rate)
    return task.tagger(old.features, Frozen(old.encoder, heads, old.features, task.decoder))


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch's CPU generator, and then give the caller's state back."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def _encode(task: Task, encoder: FrozenEncoder) -> _Examples:
    """Run the encoder over the corpus. At 3 KB a token, the vectors lie in a temporary file."""
    allowed = task.decoder.allowed(labels_of(task.sentences))
    is_annotated = allowed.sum(axis=1) < len(task.decoder.labels)
    tokens = np.flatnonzero(is_annotated)
    lengths = lengths_of(task.sentences)
    start = 0
    with tempfile.TemporaryFile(dir=cache_folder()) as file:
        for part in sentence_slices(lengths, _TOKENS_AT_A_TIME):
            task.progress("encoding", start, lengths.sum())
            vectors = encoder.vectors([sentence.forms for sentence in task.sentences[part]])
            kept = vectors.half().numpy()[is_annotated[start : start + len(vectors)]]
            try:
                file.write(kept.data)
                file.flush()
            except OSError as error:
                gigabytes = len(tokens) * kept.shape[1] * kept.itemsize / 1e9
                raise SensetagError(
                    f"the corpus's vectors need {gigabytes:.1f} GB in {cache_folder()} "
                    f"({error.strerror}): set SENSETAG_CACHE to a folder with room"
                ) from error
            start += len(vectors)
        mapped = np.memmap(file, np.float16, "r+").reshape(len(tokens), -1)
    return _Examples(tokens, allowed[tokens], torch.from_numpy(mapped))


def _initial_head(task: Task, features: Features, vectors: torch.Tensor) -> SenseHead:
    has_synsets = task.lexicon and task.lexicon.sense_synsets is not None
    glosses = Glosses.builtin() if has_synsets else None
    head = SenseHead(vectors.shape[1], features, len(task.decoder.labels), glosses)
    sample = vectors[:: len(vectors) // _SAMPLE_TOKENS + 1].float()
    head.centre.copy_(sample.mean(dim=0))
    head.spread.copy_(sample.std(dim=0, correction=0).clamp_min(1e-2))
    prior = lexicon_prior(features, task.decoder, _LEXICON_STRENGTH)
    head.value_scores.weight.data = torch.tensor(prior.values)
    head.dense_scores.data = torch.tensor(prior.dense / _DENSE_GAIN)
    return head


def _remapped_head(old: SenseHead, start: Start) -> SenseHead:
    """Return a copy of a head, with outputs for the new label set."""
    label_count = len(start.decoder.labels)
    weights = {name: tensor.numpy() for name, tensor in old.state_dict().items()}
    for name in ("output.weight", "output.bias"):
        # The output has the labels twice. The later run goes first, while its place is known.
        weights[name] = start.remap_labels(weights[name], 0, old.label_count + old.query_width)
        weights[name] = start.remap_labels(weights[name], 0)
    weights["output.bias"][:label_count] += start.label_offsets
    for name in ("value_scores.weight", "dense_scores"):
        weights[name] = start.remap_labels(weights[name])
    head = SenseHead(len(old.centre), start.tagger.features, label_count, old.glosses)
    head.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    return head


def _fit(
    head: SenseHead,
    task: Task,
    features: Features,
    examples: _Examples,
    supervision: Supervision,
    rate: float,
) -> None:
    """Train a head in place, on minibatches of tokens from anywhere in the corpus."""
    random = task.random
    count = len(examples.tokens)
    synsets: Integers = np.full(count, -1)
    if supervision.synsets is not None:
        synsets = supervision.synsets[examples.tokens]
    weights: Floats = np.ones(count)
    if supervision.weights is not None:
        weights = supervision.weights[examples.tokens]

    def lexicon_view() -> _LexiconView:
        parts: LexiconParts = [(len(task.sentences), task.lexicon)]
        if supervision.draw_lexicons:
            parts = supervision.draw_lexicons(random)
        return _describe(task, features, parts, examples.tokens, head.glosses is not None)

    view = lexicon_view()
    last_losses = np.ones(count)
    if view.candidates:
        # An O on a word with no senses is easy from the start.
        last_losses[examples.allowed[:, 0] & (view.candidates.sizes[view.types] == 0)] = 0

    head.train()
    optimiser = torch.optim.AdamW(
        head.parameters(), betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
    )
    epochs = task.epoch_count(count // _BATCH_TOKENS + 1, fewest=_EPOCHS, min_steps=_MIN_STEPS)
    for epoch in task.each_epoch(epochs):
        if epoch.number > 1 and supervision.draw_lexicons:
            view = lexicon_view()
        chances = np.where(last_losses < _EASY_LOSS, _EASY_SHARE, 1)
        drawn = random.permutation(np.flatnonzero(random.random(count) < chances))
        if not len(drawn):
            continue
        for chosen, done in epoch.steps(np.array_split(drawn, len(drawn) // _BATCH_TOKENS + 1)):
            types = view.types[chosen]
            tokens = HeadInput(
                vectors=_input_dropout(examples.vectors[chosen].float(), head.centre, random),
                attribute_rows=view.attribute_rows[chosen],
                dense=view.dense[types],
                candidates=view.candidates.take(types) if view.candidates else None,
            )
            losses = _losses(head, tokens, examples.allowed[chosen], synsets[chosen])
            last_losses[chosen] = losses.detach().numpy()
            token_weights = torch.from_numpy(weights[chosen] / chances[chosen]).float()
            torch.autograd.backward(losses @ token_weights)
            optimiser.param_groups[0]["lr"] = rate * rate_factor(done, _WARM_UP)
            optimiser.step()
            optimiser.zero_grad()
    # Rounded now, so that the model in memory is the one that is stored. Short mantissas also
    # make the stored weights compress well.
    head.eval().bfloat16().half().float()


def _describe(
    task: Task, features: Features, parts: LexiconParts, tokens: Integers, with_senses: bool
) -> _LexiconView:
    """Return the features of `tokens`, with each part of the corpus read by its own lexicon."""
    rows = []
    types = []
    dense: list[Floats] = []
    candidates = []
    first_sentence = 0
    for count, lexicon in parts:
        sentences = task.sentences[first_sentence : first_sentence + count]
        first_sentence += count
        batch = replace(features, lexicon=lexicon).encode(sentences).select(np.arange(count))
        rows.append(attribute_rows(features, batch))
        types.append(batch.types + sum(map(len, dense)))
        dense.append(batch.dense)
        if with_senses and lexicon:
            candidates.append(Candidates.of_types(batch, lexicon, task.decoder))
    return _LexiconView(
        attribute_rows=np.vstack(rows)[tokens],
        types=np.concatenate(types)[tokens],
        dense=np.vstack(dense),
        candidates=Candidates.joined(candidates) if candidates else None,
    )


def _input_dropout(
    vectors: torch.Tensor, centre: torch.Tensor, random: np.random.Generator
) -> torch.Tensor:
    """Return `vectors` with some components set to their mean. This overwrites `vectors`."""
    # NumPy's random bytes are many times as fast as PyTorch's dropout.
    draws = np.frombuffer(random.bytes(vectors.numel()), np.uint8).reshape(vectors.shape)
    mask = (draws >= 256 * _INPUT_DROPOUT) * np.float32(1 / (1 - _INPUT_DROPOUT))
    return torch.addcmul(centre, vectors.sub_(centre), torch.from_numpy(mask))


def _losses(
    head: SenseHead, tokens: HeadInput, allowed: Booleans, synsets: Integers
) -> torch.Tensor:
    """Return each token's negative log-likelihood: of its allowed labels, and its gold sense."""
    scores, sense_log_probabilities = head(tokens)
    allowed_scores = scores.masked_fill(torch.from_numpy(~allowed), -1e4)
    nll: torch.Tensor = scores.logsumexp(1) - allowed_scores.logsumexp(1)
    if tokens.candidates:
        owners = tokens.candidates.owners
        gold = np.flatnonzero(tokens.candidates.synsets == synsets[owners])
        gold_probabilities = torch.zeros_like(nll).index_add(
            0, torch.from_numpy(owners[gold]), sense_log_probabilities[gold].exp()
        )
        # A token whose gold sense is unknown, or is no candidate, adds nothing.
        nll = nll - torch.where(gold_probabilities > 0, gold_probabilities, 1).log()
    return nll
