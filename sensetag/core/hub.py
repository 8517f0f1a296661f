"""Opens a pretrained encoder from a folder or the Hugging Face hub (extra `encoder`)."""

import hashlib
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sensetag.core.checksums import checksum
from sensetag.core.errors import SensetagError, needs_extra

with needs_extra("encoder"):
    import huggingface_hub
    import safetensors
    import torch
    import transformers

logger = logging.getLogger(__name__)

# Settings, vocabularies and safetensors: nothing that is code or a pickle.
_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.txt", "*.model", "*.safetensors"],
    "ignore_patterns": ["onnx/*", "openvino/*", "coreml/*"],
}


def fetch(source: str | Path, revision: str | None = None) -> Path:
    """The folder of an encoder's files. Those of a hub name are downloaded on first use."""
    folder = Path(source) if Path(source).is_dir() else _snapshot(str(source), revision)
    if not _weight_files(folder):
        raise SensetagError(
            f"the encoder '{source}' has no weights in safetensors form, and other forms can run "
            "code: give --encoder one that has"
        )
    return folder


def _snapshot(name: str, revision: str | None) -> Path:
    options = {"revision": revision, **_FILES}
    try:
        with suppress(OSError):
            folder = Path(huggingface_hub.snapshot_download(name, local_files_only=True, **options))
            if _weight_files(folder):
                return folder
        logger.info("Downloading the encoder %s from huggingface.co, once", name)
        # Progress bars are for someone who sees that note, on a terminal.
        is_watched = logger.isEnabledFor(logging.INFO) and sys.stderr.isatty()
        with nullcontext() if is_watched else quiet():
            return Path(huggingface_hub.snapshot_download(name, **options))
    except (OSError, ValueError) as error:
        # In quotes, the flag is not taken for one of ours.
        pinned = f' "--revision={revision}"' if revision else ""
        raise SensetagError(
            f"the encoder '{name}' is no folder, and could not be downloaded. Check its name and "
            f"the connection. To work offline, run `hf download {name}{pinned}` where there is "
            f"one, and copy the result into {huggingface_hub.constants.HF_HUB_CACHE}"
        ) from error


@contextmanager
def quiet() -> Iterator[None]:
    """Hide the bars and notes of Hugging Face's libraries, and then restore their settings."""
    settings = transformers.logging
    verbosity, had_bars = settings.get_verbosity(), settings.is_progress_bar_enabled()
    settings.set_verbosity_error()
    settings.disable_progress_bar()
    try:
        yield
    finally:
        settings.set_verbosity(verbosity)
        if had_bars:
            settings.enable_progress_bar()


def encoder_files(folder: Path) -> list[Path]:
    return [path for pattern in _FILES["allow_patterns"] for path in folder.glob(pattern)]


def weights_hash(folder: Path) -> str:
    """The SHA-256 of the hashes of an encoder's weight files."""
    digests = (str(checksum(path, reread=False)["sha256"]) for path in _weight_files(folder))
    return hashlib.sha256(bytes.fromhex("".join(digests))).hexdigest()


@quiet()
def open_encoder(source: str | Path, **tokeniser_options: Any) -> tuple[Any, Any]:
    """A tokeniser and its transformer in float32. Of an encoder-decoder, only the encoder."""
    folder, options = fetch(source), {"trust_remote_code": False, "local_files_only": True}
    try:
        tokeniser = transformers.AutoTokenizer.from_pretrained(
            folder, **options, **tokeniser_options
        )
        # Without its files, a tokeniser opens all the same, and knows no word.
        if len(tokeniser) <= len(tokeniser.all_special_ids) + 1:
            raise ValueError("its tokeniser's files are missing")
        body = transformers.AutoModel.from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32, **options
        )
    except (OSError, ValueError, safetensors.SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        raise SensetagError(
            f"cannot open the encoder '{source}' ({cause}): give --encoder a Hugging Face name "
            "or a folder, with weights in safetensors form"
        ) from error
    return tokeniser, (body.get_encoder() if hasattr(body, "decoder") else body).eval()


def _weight_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.safetensors"))
