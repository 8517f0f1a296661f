"""Fine-tunes an encoder, keeping its best pass and a checkpoint to resume from."""

from __future__ import annotations

import hashlib
import logging
import time
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from sensetag.core.errors import needs_extra
from sensetag.core.files import cache_folder
from sensetag.core.staging import publish, staged
from sensetag.tagger.features import Features
from sensetag.tagger.features.attributes import FROM_LEXICON
from sensetag.tagger.features.batch import Batch, minibatches
from sensetag.tagger.learners.prior import lexicon_prior
from sensetag.tagger.learners.start import Start
from sensetag.tagger.learners.task import Task
from sensetag.tagger.model import Model
from sensetag.tagger.scorers.encoder import Encoder, encoder_source
from sensetag.tagger.scorers.transformer import Transformer

with needs_extra("encoder"):
    import safetensors.torch
    import torch

logger = logging.getLogger(__name__)

_PASSES = 3
_BATCH_PIECES = 500
_MIN_BATCHES, _MIN_ADAPTING_STEPS = 20, 30
# The body's rate is divided by its width, since narrow encoders need larger steps.
_BODY_RATE, _HEAD_RATE = 0.06, 1e-3
_WARM_UP = 0.05
_LEXICON_STRENGTH = 4.0
_CHECKPOINT_SECONDS = 300

Weights = dict[str, torch.Tensor]


def learn(task: Task, source: str | Path) -> Model:
    torch.manual_seed(task.seed)
    names = ["shape", *([*FROM_LEXICON, "phrase_label", "phrase_weight"] if task.lexicon else [])]
    features = task.fit_features(names, min_count=2)
    encoder = Encoder(Transformer(encoder_source(source)), features, len(task.decoder.labels))
    encoder.head.start_from(lexicon_prior(features, task.decoder, _LEXICON_STRENGTH))
    return _fit(task, features, encoder, str(source), task.passes or _PASSES)


def adapt(task: Task, start: Start) -> Model:
    old, features = start.model.scorer, start.model.features
    assert isinstance(old, Encoder)
    encoder = Encoder(deepcopy(old.transformer), features, len(task.decoder.labels)).float()
    weights = {name: each.cpu().numpy() for name, each in old.head.state_dict().items()}
    axes = {"output.weight": 0, "output.bias": 0, "value_scores.weight": 1, "dense_scores": 1}
    weights |= {name: start.widened(weights[name], axis) for name, axis in axes.items()}
    weights["output.bias"] += start.handicaps
    encoder.head.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})
    # For the checkpoint's name. A model that was never saved has no hash of its own.
    source = hashlib.sha256(weights["hidden.weight"].tobytes()).hexdigest()
    passes = max(_PASSES, _MIN_ADAPTING_STEPS // min(len(task.sentences), _MIN_BATCHES))
    return _fit(task, features, encoder, source, task.passes or passes)


def _fit(task: Task, features: Features, encoder: Encoder, source: str, pass_count: int) -> Model:
    corpus, transformer = features.encode(task.sentences), encoder.transformer
    model = task.model(features, encoder.to(transformer.device))

    pieces = transformer.piece_counts(corpus.forms)
    size = min(_BATCH_PIECES, int(pieces.sum()) // _MIN_BATCHES + 1)
    passes = [minibatches(pieces, size, task.random) for _ in range(pass_count)]
    steps = [(number, group) for number, groups in enumerate(passes, 1) for group in groups]
    run = _Run(encoder, _checkpoint_path(task, corpus, source, len(steps)))
    run.resume()
    saved_at = time.monotonic()
    for number, sentences in steps[run.step :]:
        task.progress("training", run.step, len(steps))
        torch.manual_seed(task.seed + run.step)
        batch, gold = corpus.select(sentences), task.gold[corpus.tokens_of(sentences)]
        scores = encoder.train()(batch)
        gradient = task.decoder.gradient(scores.detach().cpu().numpy(), batch.lengths, gold)
        scores.backward(torch.from_numpy(gradient / size).to(scores.device))
        done = (run.step + 1) / (len(steps) + 1)
        run.update(min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)))
        encoder.eval()

        ends_pass = run.step == len(steps) or steps[run.step][0] != number
        if ends_pass:
            run.keep_if_best(task.dev_f1(model, number))
        if ends_pass or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
            run.save()
            saved_at = time.monotonic()
    encoder.load_state_dict(run.best, strict=False)
    run.path.unlink(missing_ok=True)
    return model


def _checkpoint_path(task: Task, corpus: Batch, source: str, steps: int) -> Path:
    """Named after all that decides the run, so that only the same run resumes from it."""
    dev = [(each.forms, each.labels) for each in task.dev]
    run = (corpus.forms, dev, task.decoder.labels, source, task.seed, steps)
    digest = hashlib.sha256(repr(run).encode())
    for array in (task.gold, corpus.attributes, corpus.dense):
        digest.update(array.tobytes())
    return cache_folder() / "checkpoints" / f"{digest.hexdigest()[:24]}.safetensors"


@dataclass
class _Run:
    """The optimiser, and how far training has come."""

    encoder: Encoder
    path: Path
    step: int = 0
    best_f1: float = -1.0
    best: Weights = field(default_factory=dict)

    def __post_init__(self) -> None:
        _freeze_bottom(self.encoder.body)
        self.trained = {n: p for n, p in self.encoder.named_parameters() if p.requires_grad}
        groups = [
            {"params": [p for name, p in self.trained.items() if name.startswith(part)]}
            for part in ("body.", "head.")
        ]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def update(self, rate_factor: float) -> None:
        rates = _BODY_RATE / self.encoder.body.config.hidden_size, _HEAD_RATE
        for group, rate in zip(self.optimiser.param_groups, rates, strict=True):
            group["lr"] = rate_factor * rate
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.step += 1

    def keep_if_best(self, f1: float) -> None:
        if f1 > self.best_f1:
            self.best_f1 = f1
            self.best = {name: each.detach().cpu().clone() for name, each in self.trained.items()}

    def save(self) -> None:
        tensors = {"run/position": torch.tensor([self.step, self.best_f1], dtype=torch.float64)}
        tensors |= {f"best/{name}": each for name, each in self.best.items()}
        for name, each in self.trained.items():
            tensors[f"weights/{name}"] = each.detach()
            tensors |= {f"{key}/{name}": value for key, value in self.optimiser.state[each].items()}
        with staged(self.path) as staging:
            try:
                safetensors.torch.save_file(tensors, staging)
                publish(staging, self.path)
            except safetensors.SafetensorError as error:
                logger.info("no checkpoint could be saved in %s: %s", self.path.parent, error)

    def resume(self) -> None:
        try:
            tensors = safetensors.torch.load_file(self.path)
        except (FileNotFoundError, safetensors.SafetensorError):
            return
        step, self.best_f1 = tensors.pop("run/position").tolist()
        self.step = int(step)
        for full_name, tensor in tensors.items():
            key, _, name = full_name.partition("/")
            if key == "best":
                self.best[name] = tensor.clone()
            elif key == "weights":
                self.trained[name].data.copy_(tensor)
            else:
                self.optimiser.state[self.trained[name]][key] = tensor.to(
                    self.encoder.transformer.device, copy=True
                )
        logger.info("resuming from step %d", self.step)


def _freeze_bottom(body: torch.nn.Module) -> None:
    """The embeddings and the lowest quarter of the layers stay as pretrained, with no dropout.

    This saves time, and keeps the languages of a multilingual encoder aligned.
    """
    stacks = [each for each in body.modules() if isinstance(each, torch.nn.ModuleList)]
    layers = list(stacks[0]) if stacks else []
    embeddings = [each for name, each in body.named_children() if "embed" in name]
    for part in embeddings + layers[: len(layers) // 4]:
        part.requires_grad_(False)
        for module in part.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0
    # Dropout inside attention would rule out the fused kernel, which is much faster on a CPU.
    for name, module in body.named_modules():
        if isinstance(module, torch.nn.Dropout) and name.endswith("self.dropout"):
            module.p = 0
