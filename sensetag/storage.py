"""The one stored form of models, spaces and indexes: a folder of arrays with a JSON manifest."""

from __future__ import annotations

import errno
import gzip
import hashlib
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sensetag.errors import SensetagError
from sensetag.files import staged

if TYPE_CHECKING:
    from numpy.typing import NDArray

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
BUILTIN = Path(__file__).parent / "builtin"

# Of a larger array in a space or an index, only the size and both ends are checked, so that it
# opens at once. A model is always checked whole.
_MAX_HASHED_BYTES = 64 << 20


@dataclass
class Draft:
    """A folder being written. `settings` is what reading it needs; `provenance` is for people."""

    folder: Path
    settings: dict[str, Any] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)

    def add_array(self, name: str, array: NDArray[Any], compress: bool = False) -> None:
        """Store an array. Only an uncompressed one is memory-mapped when read."""
        import numpy as np

        if compress:
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            self._add_compressed(f"{name}.npy", buffer.getvalue())
        else:
            try:
                np.save(self.folder / f"{name}.npy", array, allow_pickle=False)
            except OSError as error:
                # NumPy reports a full disk with no error number, and so with no file name.
                raise OSError(error.errno or errno.ENOSPC, error.strerror or str(error)) from error

    def add_json(self, name: str, value: object) -> None:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        self._add_compressed(f"{name}.json", text.encode())

    def _add_compressed(self, name: str, content: bytes) -> None:
        # With no time stamp, the same content always has the same hash.
        (self.folder / f"{name}.gz").write_bytes(gzip.compress(content, 6, mtime=0))


@dataclass(frozen=True)
class Stored:
    """A folder that has been checked against its manifest."""

    folder: Path
    kind: str
    format_version: int
    settings: dict[str, Any]
    provenance: dict[str, Any]
    hash: str

    def array(self, name: str) -> NDArray[Any]:
        import numpy as np

        plain = self.folder / f"{name}.npy"
        if plain.exists():
            return np.asarray(np.load(plain, mmap_mode="r", allow_pickle=False))
        with gzip.open(self.folder / f"{name}.npy.gz") as stream:
            return np.asarray(np.load(stream, allow_pickle=False))

    def json(self, name: str) -> Any:
        return json.loads(gzip.decompress((self.folder / f"{name}.json.gz").read_bytes()))


def check_target(target: str | Path, kind: str) -> None:
    """Refuse a place where writing would lose something other than an earlier `kind`."""
    target = Path(target)
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    try:
        manifest = json.loads((target / MANIFEST).read_bytes())
        ours = {MANIFEST, *manifest["files"]} if manifest["kind"] == kind else set()
    except (OSError, ValueError, KeyError, TypeError):
        ours = set()
    if not ours:
        raise SensetagError(f"{target} exists and is not a sensetag {kind}: give -o a new folder")
    if others := sorted(set(_file_names(target)) - ours - {".DS_Store"}):
        raise SensetagError(
            f"{target} also holds {others[0]}, which would be lost: move it, or change -o"
        )


@contextmanager
def create(target: str | Path, kind: str) -> Iterator[Draft]:
    """Write a folder beside `target`, and rename it into place once it is whole."""
    check_target(target, kind)
    target = Path(target).resolve()
    with staged(target) as staging:
        draft = Draft(staging / "new")
        draft.folder.mkdir(parents=True)
        yield draft
        paths = {name: draft.folder / name for name in _file_names(draft.folder)}
        manifest = {
            "kind": kind,
            "format_version": FORMAT_VERSION,
            "settings": draft.settings,
            "provenance": draft.provenance,
            "files": {name: _describe(path, kind == "model") for name, path in paths.items()},
        }
        manifest["hash"] = _hash(json.loads(json.dumps(manifest)))
        text = json.dumps(manifest, indent=1, ensure_ascii=False)
        (draft.folder / MANIFEST).write_text(text + "\n", encoding="utf-8")
        check_target(target, kind)
        earlier = staging / "earlier"
        try:
            if target.exists():
                target.rename(earlier)
            draft.folder.rename(target)
        finally:
            if earlier.exists() and not target.exists():
                earlier.rename(target)


def open_stored(folder: str | Path, kind: str | None = None) -> Stored:
    """Open a stored folder, having checked its kind, its format version and every file."""
    folder = Path(folder)
    wanted = kind or "model, space or index"
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        built_in = ", ".join(_built_in(kind))
        choice = f". Built in: {built_in}" if built_in and not folder.exists() else ""
        raise SensetagError(f"{folder} is not a sensetag {wanted}: {cause}{choice}")

    def damaged(cause: str) -> SensetagError:
        return SensetagError(f"{folder} is damaged: {cause}. Copy it again, or rebuild it")

    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise SensetagError(
                f"{folder} has format version {manifest['format_version']}, and this sensetag "
                f"reads up to {FORMAT_VERSION}: upgrade sensetag"
            )
        digest = manifest.pop("hash")
        if digest != _hash(manifest):
            raise damaged(f"{MANIFEST} has been edited")
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(f"{MANIFEST} cannot be read") from error
    if kind and manifest["kind"] != kind:
        raise SensetagError(
            f"{folder} is a sensetag {manifest['kind']}, not the {kind} needed here"
        )
    for name, description in manifest["files"].items():
        # The card is for people, who may add to it.
        if name.endswith(".md"):
            continue
        if not (folder / name).is_file():
            raise damaged(f"{name} is missing")
        if _describe(folder / name, "sha256" in description) != description:
            raise damaged(f"{name} has been cut short or changed")
    del manifest["files"]
    return Stored(folder, hash=digest, **manifest)


def locate(name: str | Path) -> Path:
    """The folder of a built-in such as `en`, or else `name` as a path (`./en` is always a path)."""
    if isinstance(name, str) and Path(name).name == name and (BUILTIN / name / MANIFEST).is_file():
        return BUILTIN / name
    return Path(name)


def _built_in(kind: str | None) -> Iterator[str]:
    for manifest in sorted(BUILTIN.glob(f"*/{MANIFEST}")):
        if kind in (None, json.loads(manifest.read_bytes())["kind"]):
            yield manifest.parent.name


def _file_names(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def _describe(path: Path, whole: bool) -> dict[str, int | str]:
    size = path.stat().st_size
    with path.open("rb") as stream:
        if whole or size <= _MAX_HASHED_BYTES or path.suffix != ".npy":
            return {"bytes": size, "sha256": hashlib.file_digest(stream, "sha256").hexdigest()}
        start = stream.read(1 << 20)
        stream.seek(size - (1 << 20))
        return {"bytes": size, "sha256_of_ends": hashlib.sha256(start + stream.read()).hexdigest()}


def _hash(manifest: object) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
