"""Trains a transformer on a CPU or a GPU, from gold labels or a teacher's (extra `encoder`)."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sensetag import __version__
from sensetag.core.arrays import Floats, Integers, sentence_slices
from sensetag.core.cache import cache_folder
from sensetag.core.journal import Journal, fingerprint, open_journal
from sensetag.core.progress import Progress, silent
from sensetag.tagger.decoder import IMPOSSIBLE, Decoder
from sensetag.tagger.features.batch import minibatches
from sensetag.tagger.lexicon.synsets import Glosses
from sensetag.tagger.systems import Tagger
from sensetag.tagger.systems.task import Epoch, Task, labels_of, lexicon_prior, rate_factor
from sensetag.tagger.systems.transformer.examples import Examples, Noise, Part, Selection, Windows
from sensetag.tagger.systems.transformer.inputs import lexicon_label_count
from sensetag.tagger.systems.transformer.network import (
    Encoder,
    Minibatch,
    Network,
    Prediction,
    Senses,
    log_softmax_by_token,
    sum_by_token,
)

logger = logging.getLogger(__name__)

SENSE_WIDTH = 96

_WARM_UP = 0.05
_CHECKPOINT_SECONDS = 300
_SENSE_SMOOTHING = 0.03
# A teacher's senses are matched at this temperature, which shows how it ranks the unlikely ones.
_SENSE_TEMPERATURE = 2
# Added to the logit of a gold sense, where a teacher labels text that has one.
_GOLD_SENSE_BONUS = 6
# The likeliest few labels hold nearly all of a token's probability, in a fraction of the memory.
_LABELS_KEPT = 8

# Returns the mean loss of a minibatch's tokens.
Loss = Callable[[Prediction, Minibatch, Selection], Tensor]


@dataclass(frozen=True)
class Settings:
    """How to train.

    Attributes:
        epochs: Passes over the examples.
        batch_pieces: About how many pieces make one step.
        encoder_rate: The peak learning rate of the top layer.
        bottom_share: The share of that rate which the bottom layer has.
        head_rate: The peak learning rate of all that is not pretrained.
        dropout: After each sublayer, and before the head.
        noise: What is hidden of the input.
        seed: Of the order, the noise and the dropout.
    """

    epochs: int
    batch_pieces: int
    encoder_rate: float
    bottom_share: float = 0.5
    head_rate: float = 1e-3
    dropout: float = 0.1
    noise: Noise = field(default_factory=Noise)
    seed: int = 0


def fine_tune(task: Task) -> Tagger:
    """Return a tagger made by fine-tuning a pretrained encoder on the task's corpus."""
    assert task.encoder
    encoder = Encoder.pretrained(task.encoder)
    features = task.fit_features(["pos"] if "pos" in task.inputs.columns else [], min_count=2)
    examples = Examples([Part(task.sentences, features)], task.decoder)
    has_wordnet = task.lexicon is not None and task.lexicon.sense_synsets is not None
    network = new_network(encoder, examples, gloss_senses() if has_wordnet else None, task.seed)

    width = network.positions.embedding_dim
    # A small corpus takes small steps, so as to take enough of them.
    batch_pieces = min(max(examples.token_count // 20, 64), 1000)
    steps_per_epoch = examples.token_count // batch_pieces + 1
    settings = Settings(
        epochs=task.epoch_count(steps_per_epoch, fewest=3, min_steps=200, most=30),
        batch_pieces=batch_pieces,
        # The usual 5e-5 for a base model, and more for a narrower one.
        encoder_rate=min(5e-5 * (768 / width) ** 2, 1e-3),
        noise=Noise(lexicon_dropout=0.02, lower_case=0.03),
        seed=task.seed,
    )
    corpus = (list(task.inputs.word_types(task.sentences)), labels_of(task.sentences))
    lexicon = task.lexicon and (task.lexicon.name, task.lexicon.classes, len(task.lexicon.lemmas))
    key = fingerprint(__version__, task.encoder, settings, task.inputs, lexicon, corpus)
    best = None
    with open_journal(cache_folder() / "checkpoints" / key[:24]) as journal:
        for epoch in fit(network, examples, GoldLoss(examples), settings, journal, task.progress):
            if task.dev:
                tagger = task.tagger(features, network.to_scorer(features))
                if task.is_best_on_dev(tagger, epoch):
                    best = tagger
    return best or task.tagger(features, network.to_scorer(features))


def gloss_senses() -> Senses:
    """Return fixed sense vectors: the main components of the glosses' vectors."""
    glosses = Glosses.builtin()
    table = glosses.vectors.whole()[:, :SENSE_WIDTH]
    return Senses(glosses.synsets, table / table.std())


def new_network(encoder: Encoder, examples: Examples, senses: Senses | None, seed: int) -> Network:
    """Return a network for these examples, whose head starts by trusting the lexicon."""
    features = examples.parts[0].features
    labels = examples.decoder.labels
    lexicon_classes = features.lexicon.classes if features.lexicon else ()
    lexicon_labels = np.maximum(Decoder(lexicon_classes).number(labels), 0)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        network = Network(
            encoder, examples.feature_count, lexicon_labels, lexicon_label_count(features), senses
        )
    prior = torch.tensor(lexicon_prior(features, examples.decoder, strength=3.0).dense)
    network.head.direct.weight.data[:, : len(prior)] = prior.T
    return network


def fit(
    network: Network,
    examples: Examples,
    loss_of: Loss,
    settings: Settings,
    journal: Journal,
    progress: Progress = silent,
) -> Iterator[Epoch]:
    """Train by AdamW with a warm-up and a linear decay, and yield each epoch when it is done.

    A checkpoint goes into `journal` every five minutes, and a later call goes on from it.
    """
    optimiser = _optimiser(network, settings)
    checkpoint = _Checkpoint(journal, repr(settings), network, optimiser)
    network.dropout.p = settings.dropout
    for number in range(checkpoint.step[0], settings.epochs + 1):
        epoch = Epoch(number, settings.epochs, progress)
        random = np.random.default_rng([settings.seed, number])
        windows = examples.sample_windows(network.vocabulary, random)
        batches = minibatches(windows.lengths, settings.batch_pieces, random)
        losses = []
        network.train()
        for step, (rows, done) in enumerate(epoch.steps(batches), 1):
            if (number, step) <= checkpoint.step:
                continue
            # Each step has its own seed, so that a resumed run repeats an unbroken one.
            random = np.random.default_rng([settings.seed, number, step])
            chosen = Windows(windows.pieces[rows], windows.tokens[rows])
            batch, selection = examples.minibatch(chosen, network, settings.noise, random)
            with torch.random.fork_rng():
                torch.manual_seed(int(random.integers(1 << 62)))
                loss = loss_of(network(batch), batch, selection)
            _update(optimiser, loss, rate_factor(done, _WARM_UP))
            losses.append(loss.item())
            checkpoint.save_if_due(number, step)
        if losses:
            logger.info("pass %d: loss %.4f", number, np.mean(losses))
        yield epoch


def _optimiser(network: Network, settings: Settings) -> torch.optim.Optimizer:
    """Return AdamW. Lower layers learn more slowly, since they hold what is most general."""
    depth = len(network.layers)
    groups: dict[float, list[Tensor]] = {}
    for name, parameter in network.named_parameters():
        if name.startswith(("head.", "senses.")):
            rate = settings.head_rate
        elif name.startswith("layers."):
            layers_above = depth - 1 - int(name.split(".")[1])
            rate = settings.encoder_rate * settings.bottom_share ** (layers_above / depth)
        else:
            rate = settings.encoder_rate
        if parameter.requires_grad:
            groups.setdefault(rate, []).append(parameter)
    options = [{"params": group, "peak_rate": rate} for rate, group in groups.items()]
    return torch.optim.AdamW(options, betas=(0.9, 0.98), eps=1e-7, fused=True)


def _update(optimiser: torch.optim.Optimizer, loss: Tensor, rate_share: float) -> None:
    parameters = []
    for group in optimiser.param_groups:
        group["lr"] = group["peak_rate"] * rate_share
        parameters += group["params"]
    loss.backward()  # type: ignore[no-untyped-call]
    torch.nn.utils.clip_grad_norm_(parameters, 1.0)
    optimiser.step()
    optimiser.zero_grad()


class _Checkpoint:
    """Restores a run on creation. `step` is the last one done, as (epoch, step in the epoch)."""

    def __init__(
        self, journal: Journal, key: str, network: Network, optimiser: torch.optim.Optimizer
    ) -> None:
        self._journal = journal
        self._key = key
        self._holders: dict[str, Any] = {"network": network, "optimiser": optimiser}
        self._saved_at = time.monotonic()
        self.step = (1, 0)
        path = journal.saved(key)
        if path:
            state = torch.load(path, map_location=network.device, weights_only=True)
            for name, holder in self._holders.items():
                holder.load_state_dict(state[name])
            self.step = state["step"]
            logger.info("going on from step %d of pass %d", self.step[1], self.step[0])

    def save_if_due(self, epoch: int, step: int) -> None:
        if time.monotonic() - self._saved_at < _CHECKPOINT_SECONDS:
            return
        state = {name: holder.state_dict() for name, holder in self._holders.items()}
        with self._journal.saving(self._key) as path, path.open("wb") as stream:
            torch.save({**state, "step": (epoch, step)}, stream)
        self._saved_at = time.monotonic()


@dataclass(frozen=True)
class GoldLoss:
    """Cross-entropy against the labels that the gold admits, and against any gold senses."""

    examples: Examples

    def __call__(self, prediction: Prediction, batch: Minibatch, selection: Selection) -> Tensor:
        device = batch.pieces.device
        allowed = torch.as_tensor(self.examples.allowed(selection.tokens), device=device)
        losses = -prediction.labels.masked_fill(~allowed, float(IMPOSSIBLE)).logsumexp(dim=1)

        def by_token(values: Tensor) -> Tensor:
            return sum_by_token(values, batch.owners, len(losses))

        is_gold = torch.as_tensor(selection.is_gold, device=device).float()
        gold_probability = by_token(is_gold * prediction.senses.exp())
        sense_counts = by_token(torch.ones_like(is_gold)).clamp(min=1)
        sense_losses = -(1 - _SENSE_SMOOTHING) * (gold_probability + 1e-9).log()
        sense_losses -= _SENSE_SMOOTHING * by_token(prediction.senses) / sense_counts
        losses = losses + sense_losses * (by_token(is_gold) > 0)
        weights = torch.as_tensor(self.examples.weights[selection.tokens], device=device)
        return (weights * losses).mean()


@dataclass(frozen=True)
class TeacherLoss:
    """Cross-entropy against a teacher's probabilities: these labels are model-labelled.

    The CNN's `SoftTargets` come from any finished tagger. These come from a network in training,
    on its device, and have senses too.

    Attributes:
        labels: Each token's likeliest labels, shape (tokens, 8).
        label_probabilities: Shape (tokens, 8).
        sense_probabilities: Of each candidate of each token, shape (slots,).
    """

    labels: Integers
    label_probabilities: Floats
    sense_probabilities: Floats

    @classmethod
    @torch.no_grad()
    def given_by(
        cls, teacher: Network, examples: Examples, settings: Settings, progress: Progress = silent
    ) -> TeacherLoss:
        """Label the examples. Where there is gold, the teacher shares out what it admits."""
        shape = (examples.token_count, _LABELS_KEPT)
        targets = cls(
            np.zeros(shape, np.int16),
            np.zeros(shape, np.float16),
            np.zeros(examples.slot_count, np.float16),
        )
        noise = Noise(hides_counts=settings.noise.hides_counts)
        for prediction, batch, selection in predict(teacher, examples, settings, noise, progress):
            device = batch.pieces.device
            allowed = torch.as_tensor(examples.allowed(selection.tokens), device=device)
            scores = prediction.labels.masked_fill(~allowed, float(IMPOSSIBLE))
            probabilities, labels = scores.softmax(dim=1).topk(_LABELS_KEPT)
            bonus = _GOLD_SENSE_BONUS * torch.as_tensor(selection.is_gold, device=device)
            senses = log_softmax_by_token(prediction.senses + bonus, batch.owners, len(labels))
            targets.labels[selection.tokens] = labels.cpu().numpy()
            targets.label_probabilities[selection.tokens] = probabilities.cpu().numpy()
            targets.sense_probabilities[selection.slots] = senses.exp().cpu().numpy()
        return targets

    def __call__(self, prediction: Prediction, batch: Minibatch, selection: Selection) -> Tensor:
        def on_device(array: Floats | Integers) -> Tensor:
            return torch.as_tensor(array, device=batch.pieces.device)

        def softened(log_probabilities: Tensor) -> Tensor:
            logits = log_probabilities / _SENSE_TEMPERATURE
            return log_softmax_by_token(logits, batch.owners, len(selection.tokens))

        labels = on_device(self.labels[selection.tokens]).long()
        probabilities = on_device(self.label_probabilities[selection.tokens]).float()
        label_loss = -(probabilities * prediction.labels.gather(1, labels)).sum()

        senses = on_device(self.sense_probabilities[selection.slots]).float()
        targets = softened((senses + 1e-6).log()).exp()
        # A sense matters less where its word is in no span.
        importance = 1.1 - (probabilities * (labels == 0)).sum(dim=1)
        sense_loss = -(importance[batch.owners] * targets * softened(prediction.senses)).sum()
        return (label_loss + _SENSE_TEMPERATURE * sense_loss) / len(labels)


@torch.no_grad()
def predict(
    network: Network,
    examples: Examples,
    settings: Settings,
    noise: Noise,
    progress: Progress = silent,
) -> Iterator[tuple[Prediction, Minibatch, Selection]]:
    """Yield the network's prediction for every token once, with what a `Loss` takes."""
    network.eval()
    windows = examples.all_windows(network.vocabulary)
    order = np.argsort(windows.lengths, kind="stable")
    random = np.random.default_rng(settings.seed)
    for part in sentence_slices(windows.lengths[order], settings.batch_pieces):
        progress("labelling", part.start, len(order))
        chosen = Windows(windows.pieces[order[part]], windows.tokens[order[part]])
        batch, selection = examples.minibatch(chosen, network, noise, random)
        yield network(batch), batch, selection
