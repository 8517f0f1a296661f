"""Finds a pretrained encoder's files: in a folder, a stored model or the Hugging Face hub."""

import hashlib
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import huggingface_hub
from huggingface_hub.utils import (  # type: ignore[attr-defined]
    are_progress_bars_disabled,
    disable_progress_bars,
    enable_progress_bars,
)

from sensetag.core import storage
from sensetag.core.errors import Option, SensetagError

logger = logging.getLogger(__name__)

# Where a stored model keeps its own copy of an encoder.
SUBFOLDER = "encoder"

# Settings, vocabularies and safetensors: nothing that is code or a pickle.
_FILE_PATTERNS = ["*.json", "*.txt", "*.model", "*.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]


def fetch(source: str | Path, revision: str | None = None) -> Path:
    """Return the folder of an encoder's files. Those of a hub name are downloaded on first use."""
    folder = storage.locate(source)
    if (folder / storage.MANIFEST).is_file():
        folder = storage.open_stored(folder).folder / SUBFOLDER
        if not folder.is_dir():
            raise SensetagError(
                f"{source} holds no encoder. To go on from it, give it to ", Option("init")
            )
    elif not folder.is_dir():
        folder = _snapshot(str(source), revision)
    if not _weight_files(folder):
        raise SensetagError(
            f"the encoder '{source}' has no weights in safetensors form, and other forms can run "
            "code: choose an encoder that has"
        )
    return folder


def _snapshot(name: str, revision: str | None) -> Path:
    """Return a repository's folder in the hub's cache, having downloaded it if need be."""

    def snapshot(local_files_only: bool) -> Path:
        folder = huggingface_hub.snapshot_download(
            name,
            revision=revision,
            local_files_only=local_files_only,
            allow_patterns=_FILE_PATTERNS,
            ignore_patterns=_OTHER_RUNTIMES,
        )
        return Path(folder)

    with suppress(OSError, ValueError):
        folder = snapshot(local_files_only=True)
        if _weight_files(folder):
            return folder
    logger.info("Downloading the encoder %s from huggingface.co, once", name)
    # Progress bars are for someone who sees that note, on a terminal.
    is_watched = logger.isEnabledFor(logging.INFO) and sys.stderr.isatty()
    try:
        with quiet(show_progress=is_watched):
            return snapshot(local_files_only=False)
    # The errors of the client's HTTP and storage libraries have no other base in common.
    except Exception as error:
        # The hub's own advice would repeat ours, and the error behind it is more telling.
        cause = first_line(error.__cause__ or error).partition(". ")[0]
        pinned = f' "--revision={revision}"' if revision else ""
        raise SensetagError(
            f"the encoder '{name}' is no folder, and could not be downloaded ({cause}). Check its "
            f"name and the connection. To work offline, run `hf download {name}{pinned}` where "
            f"there is one, and copy the result into {huggingface_hub.constants.HF_HUB_CACHE}"
        ) from error


@contextmanager
def quiet(show_progress: bool = False) -> Iterator[None]:
    """Hide the hub client's warnings and progress bars, and then restore its settings."""
    verbosity = huggingface_hub.logging.get_verbosity()
    hides_progress = not show_progress and not are_progress_bars_disabled()
    huggingface_hub.logging.set_verbosity(logging.ERROR)
    if hides_progress:
        disable_progress_bars()
    try:
        yield
    finally:
        huggingface_hub.logging.set_verbosity(verbosity)
        if hides_progress:
            enable_progress_bars()


def first_line(error: BaseException) -> str:
    """Return the start of another library's error message, to quote in one of ours."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def encoder_files(folder: Path) -> list[Path]:
    return [path for pattern in _FILE_PATTERNS for path in folder.glob(pattern)]


def weights_hash(folder: Path) -> str:
    """Return the SHA-256 of the hashes of an encoder's weight files."""
    checksums = [storage.checksum(path, reread=False) for path in _weight_files(folder)]
    digests = "".join(str(checksum["sha256"]) for checksum in checksums)
    return hashlib.sha256(bytes.fromhex(digests)).hexdigest()


def _weight_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.safetensors"))
