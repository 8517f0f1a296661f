"""Turns texts into unit vectors with a pretrained transformer."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sensetag.errors import SensetagError, needs_extra

DEFAULT_ENCODER = "sentence-transformers/all-mpnet-base-v2"
# Sentence encoders are trained on at most 128 tokens, two of which are their own markers.
WINDOW_TOKENS = 126
_BATCH_TOKENS = 1024


class SentenceEncoder:
    """A Hugging Face encoder, by name or folder, with its token vectors averaged."""

    def __init__(self, name: str = DEFAULT_ENCODER) -> None:
        with needs_extra("encoder"):
            import torch
            import transformers

        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._tokeniser = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            self._model = transformers.AutoModel.from_pretrained(
                name, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
            ).to(self._device)
        except (OSError, ValueError) as error:
            raise SensetagError(
                f"the encoder '{name}' cannot be opened: it must be a folder or a Hugging Face "
                "model with safetensors weights, and the first use of a model needs the network"
            ) from error

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One vector a text. A long text is read in equal windows, so none of it is left out."""
        import torch

        vectors = np.zeros((len(texts), self._model.config.hidden_size), np.float32)
        first, *_, last = self._tokeniser("")["input_ids"]
        # Windows of one length need no padding, which would cost time and move the last digits.
        by_length: dict[int, list[tuple[int, list[int]]]] = {}
        for row, text in enumerate(texts):
            tokens = self._tokeniser(text, add_special_tokens=False)["input_ids"]
            for window in np.array_split(tokens, -(-len(tokens) // WINDOW_TOKENS) or 1):
                marked = [first, *window.tolist(), last]
                by_length.setdefault(len(marked), []).append((row, marked))
        for length, windows in by_length.items():
            size = _BATCH_TOKENS // length
            for start in range(0, len(windows), size):
                rows, batch = zip(*windows[start : start + size], strict=True)
                with torch.inference_mode():
                    states = self._model(torch.tensor(batch, device=self._device)).last_hidden_state
                np.add.at(vectors, list(rows), states.sum(1).cpu().numpy())
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
