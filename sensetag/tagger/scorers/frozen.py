"""Scores labels and senses with a small head on a frozen encoder (extra `encoder`)."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from sensetag.core import hub
from sensetag.core.arrays import Floats, Integers
from sensetag.core.errors import SensetagError, needs_extra
from sensetag.core.storage import Draft, Stored
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import Features
from sensetag.tagger.features.batch import Batch, runs
from sensetag.tagger.lexicon.candidates import Candidates, Target
from sensetag.tagger.lexicon.glosses import Glosses
from sensetag.tagger.scorers import quantising
from sensetag.tagger.scorers.encoder import SUBFOLDER, encoder_source
from sensetag.tagger.scorers.sense_head import Output, SenseHead, Tokens, attribute_rows
from sensetag.tagger.scorers.transformer import LOCK, Sentences, Transformer
from sensetag.tagger.scores import Scores
from sensetag.tagger.systems import Scorer

with needs_extra("encoder"):
    import torch

_TOKENS_AT_A_TIME = 8000
_HIGHEST = torch.finfo(torch.float16).max


class FrozenEncoder:
    """A token's vector is its mean in the middle third of the layers, and in the next sixth.

    The layers above those serve the pretraining's task, add nothing here, and are not run.
    """

    def __init__(self, source: str | Path, revision: str | None = None) -> None:
        self.source, self.folder = str(source), hub.fetch(encoder_source(source), revision)

    def __getstate__(self) -> dict[str, object]:
        # Integer kernels cannot be copied, so a copy opens the transformer again.
        return {"source": self.source, "folder": self.folder}

    @cached_property
    def transformer(self) -> Transformer:
        transformer = Transformer(self.folder)
        depth = transformer.body.config.num_hidden_layers
        middle, last = max(2 * depth // 3, 1), -(-5 * depth // 6)
        first, top = min(depth // 3 + 1, middle), min(middle + 1, last)
        self._layers = slice(first, middle + 1), slice(top, last + 1)
        for stack in list(transformer.body.modules()):
            if isinstance(stack, torch.nn.ModuleList) and len(stack) == depth:
                del stack[last:]
        if quantising.has_integer_kernels(transformer):
            quantising.quantise(transformer)
        return transformer

    @torch.no_grad()
    def vectors(self, sentences: Sentences) -> torch.Tensor:
        with LOCK:
            vectors = self.transformer.vectors(sentences, self._layers)
        # Training keeps vectors in float16, whose range a few of T5's components exceed.
        return vectors.clamp_(-_HIGHEST, _HIGHEST)


@dataclass
class Frozen(Scorer):
    """A built-in model names its encoder and gloss vectors. Any other holds copies of them."""

    encoder: FrozenEncoder
    head: SenseHead
    features: Features
    decoder: Decoder
    is_builtin: bool = False
    # Heads trained from other seeds. Their mean is better, and costs little beside the encoder.
    other_heads: Sequence[SenseHead] = ()

    kind = "frozen-encoder"
    is_slow = True

    def scores(self, batch: Batch) -> Scores:
        parts = [np.zeros((0, len(self.decoder.labels)), np.float32)]
        for run in runs(batch.lengths, _TOKENS_AT_A_TIME):
            part = batch.select(np.arange(run.start, run.stop))
            found = self.candidates(part, self.features)
            tokens = np.arange(len(part.types))
            if len(tokens):
                parts.append(
                    self._read(part, tokens, found and found.take(part.types)).scores.numpy()
                )
        return Scores.of(np.vstack(parts))

    @property
    def transformer(self) -> Transformer:
        return self.encoder.transformer

    @property
    def has_senses(self) -> bool:
        return self.head.glosses is not None

    def sense_scores(self, batch: Batch, targets: Sequence[Target]) -> list[Floats]:
        assert self.features.lexicon
        if not targets:
            return []
        wanted, sentences = np.unique([target[0] for target in targets], return_inverse=True)
        batch = batch.select(wanted)
        tokens = batch.starts[sentences] + np.array([target[1][0] for target in targets], np.int64)
        found = Candidates.of_targets(targets, self.features.lexicon, self.decoder)
        return np.split(self._read(batch, tokens, found).senses.numpy(), found.sizes.cumsum()[:-1])

    def candidates(self, batch: Batch, features: Features) -> Candidates | None:
        if not (self.head.glosses and features.lexicon):
            return None
        return Candidates.of_types(batch, features.lexicon, self.decoder)

    @torch.no_grad()
    def _read(self, batch: Batch, tokens: Integers, candidates: Candidates | None) -> Output:
        vectors = self.encoder.vectors(batch.forms).cpu()[tokens]
        rows, dense = attribute_rows(self.features, batch)[tokens], batch.dense[batch.types[tokens]]
        given = Tokens(vectors, rows, torch.from_numpy(dense), candidates)
        outputs = zip(*(head(given) for head in (self.head, *self.other_heads)), strict=True)
        return Output(*(torch.stack(each).mean(dim=0) for each in outputs))

    def write(self, draft: Draft) -> None:
        folder, glosses = self.encoder.folder, self.head.glosses
        settings = draft.settings["frozen"] = {"has_glosses": bool(glosses)}
        if self.is_builtin:
            # The hub's cache names a folder after its commit.
            settings |= {"encoder": self.encoder.source, "revision": folder.name}
            settings |= {"weights": hub.weights_hash(folder), "glosses": Glosses.builtin_hash()}
        else:
            (draft.folder / SUBFOLDER).mkdir()
            for path in hub.encoder_files(folder):
                shutil.copyfile(path, draft.folder / SUBFOLDER / path.name)
            if glosses:
                glosses.write(draft)
        settings["heads"] = 1 + len(self.other_heads)
        for number, head in enumerate((self.head, *self.other_heads)):
            for name, weights in head.state_dict().items():
                draft.add_array(f"head{number}.{name}", weights.half().numpy())


def read_scorer(stored: Stored, features: Features) -> Frozen:
    settings = stored.settings["frozen"]
    if "encoder" in settings:
        encoder = FrozenEncoder(settings["encoder"], settings["revision"])
        if hub.weights_hash(encoder.folder) != settings["weights"]:
            raise SensetagError(
                f"the weights in {encoder.folder} are not those that this model was trained on: "
                "delete the encoder from the hub's cache, so that it is downloaded again"
            )
        glosses = Glosses.builtin(settings["glosses"]) if settings["has_glosses"] else None
    else:
        encoder = FrozenEncoder(stored.folder / SUBFOLDER)
        glosses = Glosses.read(stored) if settings["has_glosses"] else None
    decoder = Decoder(stored.settings["classes"])
    width, heads = len(stored.array("head0.centre")), []
    for number in range(settings["heads"]):
        head = SenseHead(width, features, len(decoder.labels), glosses)
        names = head.state_dict()
        head.load_state_dict({n: torch.tensor(stored.array(f"head{number}.{n}")) for n in names})
        heads.append(head.eval())
    return Frozen(encoder, heads[0], features, decoder, other_heads=heads[1:])


load = read_scorer  # MOVED
