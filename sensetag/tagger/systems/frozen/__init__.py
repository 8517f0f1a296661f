"""The frozen system: a small head on a pretrained encoder that is not trained (extra `encoder`).

The encoder reads the corpus once, so a head learns in minutes. This module trains the heads.
"""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sensetag.core.arrays import Booleans, Floats, Integers, sentence_slices
from sensetag.core.cache import cache_folder
from sensetag.core.errors import SensetagError, needs_extra
from sensetag.core.storage import Stored
from sensetag.tagger.features import Features
from sensetag.tagger.features.attributes import FROM_LEXICON
from sensetag.tagger.features.batch import lengths_of
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.synsets import Glosses
from sensetag.tagger.senses import Candidates
from sensetag.tagger.systems import Tagger
from sensetag.tagger.systems.frozen.scorer import (
    DENSE_GAIN,
    Frozen,
    FrozenEncoder,
    HeadInput,
    SenseHead,
    attribute_rows,
)
from sensetag.tagger.systems.start import Start
from sensetag.tagger.systems.task import Task, labels_of, lexicon_prior, rate_factor

with needs_extra("encoder"):
    import torch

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
_TOKENS_AT_A_TIME = 20_000

# Consecutive parts of a corpus: the number of sentences in each, and the lexicon that reads it.
LexiconParts = Sequence[tuple[int, Lexicon | None]]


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


def load(stored: Stored, features: Features) -> Frozen:
    return Frozen.read(stored, features)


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
    sample = vectors[:: len(vectors) // _TOKENS_AT_A_TIME + 1].float()
    head.centre.copy_(sample.mean(dim=0))
    head.spread.copy_(sample.std(dim=0, correction=0).clamp_min(1e-2))
    prior = lexicon_prior(features, task.decoder, _LEXICON_STRENGTH)
    head.value_scores.weight.data = torch.tensor(prior.values)
    head.dense_scores.data = torch.tensor(prior.dense / DENSE_GAIN)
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
