"""Turns texts into unit vectors with a pretrained transformer."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sensetag.core.errors import SensetagError

DEFAULT_ENCODER = "sentence-transformers/all-mpnet-base-v2"
# Sentence encoders are trained on at most 128 tokens, two of which are their own markers.
WINDOW_TOKENS = 126
_BATCH_TOKENS = 1024

Step = Callable[[Any], Any]


def _position_weighted_mean(states: Any) -> Any:
    weights = states.new_ones(states.shape[1]).cumsum(0)
    return weights @ states / weights.sum()


# Sentence Transformers' poolings, in the order in which it joins them, with their switches.
_POOLINGS: dict[str, tuple[str, Step]] = {
    "cls": ("cls_token", lambda states: states[:, 0]),
    "max": ("max_tokens", lambda states: states.amax(1)),
    "mean": ("mean_tokens", lambda states: states.mean(1)),
    "mean_sqrt_len_tokens": (
        "mean_sqrt_len_tokens",
        lambda states: states.sum(1) / states.shape[1] ** 0.5,
    ),
    "weightedmean": ("weightedmean_tokens", _position_weighted_mean),
    "lasttoken": ("lasttoken", lambda states: states[:, -1]),
}


class SentenceEncoder:
    """A Hugging Face encoder, by `name` or folder.

    With `own_pooling`, the steps in its `modules.json` make the vector. Otherwise, or if it has no
    such file, its token vectors are averaged.
    """

    room = WINDOW_TOKENS

    def __init__(self, name: str = DEFAULT_ENCODER, own_pooling: bool = True) -> None:
        from sensetag.core import hub  # noqa: I001 - It names the extra that brings torch.

        import torch

        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.tokeniser, body = hub.open_encoder(name)
        self.body = body.to(self.device)
        # BERT has a marker at each end, T5 only at the end, and GPT-2 none.
        probe = self.tokeniser("a", return_special_tokens_mask=True)
        ids, is_marker = probe["input_ids"], probe["special_tokens_mask"]
        self._opening = ids[: is_marker.index(0)]
        self._closing = ids[len(ids) - is_marker[::-1].index(0) :]
        try:
            own = _read_steps(hub.fetch(name), self.device) if own_pooling else []
        except (OSError, ValueError, LookupError) as error:
            raise SensetagError(
                f"cannot follow modules.json of the encoder '{name}' ({error}): give --encoder one "
                "with only Pooling, Dense and Normalize modules, and weights in safetensors form"
            ) from error
        self._steps = own or [_POOLINGS["mean"][1]]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One vector for each of `texts`. A long one is read whole, in equal windows."""
        # Windows of one length need no padding, which would cost time and move the last digits.
        by_length: dict[int, list[tuple[int, list[int]]]] = {}
        for row, text in enumerate(texts):
            tokens = self.tokeniser(text, add_special_tokens=False)["input_ids"]
            for window in np.array_split(tokens, -(-len(tokens) // WINDOW_TOKENS) or 1):
                marked = [*self._opening, *window.tolist(), *self._closing] or [0]
                by_length.setdefault(len(marked), []).append((row, marked))
        sums: dict[int, Any] = {}
        for length, windows in by_length.items():
            size = _BATCH_TOKENS // length
            for start in range(0, len(windows), size):
                rows, batch = zip(*windows[start : start + size], strict=True)
                for row, vector in zip(rows, self._pooled(batch), strict=True):
                    sums[row] = sums.get(row, 0) + length * vector
        vectors = np.array([sums[row] for row in range(len(texts))], np.float32, ndmin=2)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))[: len(texts)]

    def _pooled(self, windows: Sequence[list[int]]) -> Any:
        import torch

        with torch.inference_mode():
            vectors = self.body(torch.tensor(windows, device=self.device)).last_hidden_state
            for step in self._steps:
                vectors = step(vectors)
        return vectors.cpu().numpy()


def _read_steps(folder: Path, device: Any) -> list[Step]:
    listing, steps = folder / "modules.json", []
    for module in json.loads(listing.read_bytes()) if listing.exists() else []:
        kind, place = module["type"].rpartition(".")[2], folder / module["path"]
        if kind == "Pooling":
            steps.append(_pooling(json.loads((place / "config.json").read_bytes())))
        elif kind == "Dense":
            steps.append(_dense(place, device))
        elif kind not in ("Transformer", "Normalize", "Dropout"):
            raise ValueError(f"it has a {kind} module")
    return steps


def _pooling(settings: dict[str, Any]) -> Step:
    import torch

    on = [name for name, (switch, _) in _POOLINGS.items() if settings.get(f"pooling_mode_{switch}")]
    names = settings.get("pooling_mode") or on or "mean"
    parts = [_POOLINGS[name][1] for name in ([names] if isinstance(names, str) else names)]
    return lambda states: torch.cat([part(states) for part in parts], dim=1)


def _dense(folder: Path, device: Any) -> Step:
    from safetensors.torch import load_file
    from torch import nn

    name = json.loads((folder / "config.json").read_bytes())["activation_function"]
    known = {each.__name__: each for each in (nn.Identity, nn.Tanh, nn.ReLU, nn.GELU, nn.Sigmoid)}
    activation = known[name.rpartition(".")[2]]()
    stored = load_file(folder / "model.safetensors", str(device))
    weights = {key.removeprefix("linear."): array.float() for key, array in stored.items()}
    weight, bias = weights["weight"], weights.get("bias")
    return lambda vectors: activation(nn.functional.linear(vectors, weight, bias))
