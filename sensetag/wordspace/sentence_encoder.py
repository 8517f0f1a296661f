"""Turns texts into unit vectors, by pooling a pretrained encoder's states (extra `encoder`).

PyTorch is imported on first use, so that this module's names cost nothing without the extra.
"""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sensetag.core.errors import SensetagError

DEFAULT_ENCODER = "sentence-transformers/all-mpnet-base-v2"
# Sentence encoders are trained on at most 128 pieces, two of which are special.
WINDOW_TOKENS = 126
_BATCH_PIECES = 1024

# One module of Sentence Transformers. A pooling takes (windows, pieces, width) to (windows, width).
Step = Callable[[Any], Any]


def _position_weighted_mean(states: Any) -> Any:
    weights = states.new_ones(states.shape[1]).cumsum(0)
    return weights @ states / weights.sum()


# Sentence Transformers' poolings, in the order in which it joins them.
_POOLINGS: dict[str, Step] = {
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.amax(1),
    "mean": lambda states: states.mean(1),
    "mean_sqrt_len_tokens": lambda states: states.sum(1) / states.shape[1] ** 0.5,
    "weightedmean": _position_weighted_mean,
    "lasttoken": lambda states: states[:, -1],
}
# Its older settings have a switch for each pooling.
_POOLING_SWITCHES = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


class SentenceEncoder:
    """The text vectors of a Hugging Face encoder, given by `name` or folder.

    With `own_pooling`, the steps in its `modules.json` make the vector. Otherwise, or if it has no
    such file, its last layer's states are averaged.
    """

    def __init__(self, name: str = DEFAULT_ENCODER, own_pooling: bool = True) -> None:
        from sensetag.wordspace.pretrained import PretrainedEncoder

        self.pretrained = PretrainedEncoder(name)
        folder = self.pretrained.folder
        try:
            steps = _read_steps(folder, str(self.pretrained.device)) if own_pooling else []
        except (OSError, ValueError, LookupError) as error:
            raise SensetagError(
                f"cannot follow modules.json of the encoder '{name}' ({error}): choose one with "
                "only Pooling, Dense and Normalize modules, and weights in safetensors form"
            ) from error
        self._steps = steps or [_POOLINGS["mean"]]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return unit vectors of shape (texts, width). A long text is read in equal windows."""
        if not texts:
            return np.zeros((0, 0), np.float32)
        # Windows of one length need no padding, which would cost time and move the last digits.
        by_length = defaultdict(list)
        for row, text in enumerate(texts):
            for window in self._windows(text):
                by_length[len(window)].append((row, window))
        sums: dict[int, Any] = defaultdict(int)
        for length, windows in by_length.items():
            batch_size = _BATCH_PIECES // length
            for start in range(0, len(windows), batch_size):
                rows, batch = zip(*windows[start : start + batch_size], strict=True)
                for row, vector in zip(rows, self._pooled(batch), strict=True):
                    sums[row] += length * vector
        vectors = np.array([sums[row] for row in range(len(texts))], np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _windows(self, text: str) -> list[list[int]]:
        encoder = self.pretrained
        pieces = encoder.tokeniser(text, add_special_tokens=False)["input_ids"]
        parts = np.array_split(pieces, max(math.ceil(len(pieces) / WINDOW_TOKENS), 1))
        # An encoder with no special pieces still needs one piece for an empty text.
        return [[*encoder.opening, *part.tolist(), *encoder.closing] or [0] for part in parts]

    def _pooled(self, windows: Sequence[list[int]]) -> Any:
        """Return the vectors of some windows of equal length, shape (windows, width)."""
        import torch

        with torch.inference_mode():
            pieces = torch.tensor(windows, device=self.pretrained.device)
            vectors = self.pretrained.body(pieces).last_hidden_state
            for step in self._steps:
                vectors = step(vectors)
        return vectors.cpu().numpy()


def _read_steps(folder: Path, device: str) -> list[Step]:
    listing = folder / "modules.json"
    if not listing.exists():
        return []
    steps = []
    for module in json.loads(listing.read_bytes()):
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            steps.append(_read_pooling(folder / module["path"]))
        elif kind == "Dense":
            steps.append(_read_dense(folder / module["path"], device))
        elif kind not in ("Transformer", "Normalize", "Dropout"):
            raise ValueError(f"it has a {kind} module")
    return steps


def _read_pooling(folder: Path) -> Step:
    import torch

    settings = json.loads((folder / "config.json").read_bytes())
    switched_on = [name for switch, name in _POOLING_SWITCHES.items() if settings.get(switch)]
    names = settings.get("pooling_mode") or switched_on or "mean"
    if isinstance(names, str):
        names = [names]
    poolings = [_POOLINGS[name] for name in names]
    return lambda states: torch.cat([pooling(states) for pooling in poolings], dim=1)


def _read_dense(folder: Path, device: str) -> Step:
    from safetensors.torch import load_file
    from torch import nn

    name = json.loads((folder / "config.json").read_bytes())["activation_function"]
    known = {each.__name__: each for each in (nn.Identity, nn.Tanh, nn.ReLU, nn.GELU, nn.Sigmoid)}
    activation = known[name.rpartition(".")[2]]()
    stored = load_file(folder / "model.safetensors", device)
    weights = {key.removeprefix("linear."): array.float() for key, array in stored.items()}
    weight = weights["weight"]
    bias = weights.get("bias")
    return lambda vectors: activation(nn.functional.linear(vectors, weight, bias))
