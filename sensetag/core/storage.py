"""The one stored form of models, spaces and indexes: a folder of arrays with a JSON manifest."""

from __future__ import annotations

import errno
import gzip
import hashlib
import io
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sensetag.core.checksums import Checksum, checksum, matches
from sensetag.core.errors import SensetagError
from sensetag.core.staging import check_writable, copy_permissions, real_path, staged_folder
from sensetag.core.user_files import carry_over, is_card

if TYPE_CHECKING:
    from numpy.typing import NDArray

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
BUILTIN = Path(__file__).parents[1] / "builtin"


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
    files: dict[str, Checksum]

    def array(self, name: str) -> NDArray[Any]:
        import numpy as np

        if f"{name}.npy" in self.files:
            return np.asarray(
                np.load(self.folder / f"{name}.npy", mmap_mode="r", allow_pickle=False)
            )
        with gzip.open(self.folder / f"{name}.npy.gz") as stream:
            return np.asarray(np.load(stream, allow_pickle=False))

    def json(self, name: str) -> Any:
        return json.loads(gzip.decompress((self.folder / f"{name}.json.gz").read_bytes()))

    def copy_to(self, folder: Path) -> None:
        """Copy what was stored, and nothing else that its user keeps there."""
        for name in {MANIFEST, *self.files}.intersection(_file_names(self.folder)):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / name, folder / name)


def check_target(target: str | Path, kind: str) -> None:
    """Refuse a place that cannot be written, or holds something other than an earlier `kind`."""
    check_writable(target)
    _earlier_files(Path(target), kind)


def _earlier_files(target: Path, kind: str) -> dict[str, Checksum]:
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return {}
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads((target / MANIFEST).read_bytes())
        if manifest["kind"] == kind:
            return {MANIFEST: {}, **manifest["files"]}
    raise SensetagError(f"{target} exists and is not a sensetag {kind}: give -o a new folder")


@contextmanager
def create(target: str | Path, kind: str) -> Iterator[Draft]:
    """Write a folder beside `target`, and rename it into place once it is whole.

    An earlier `kind` there is replaced, but its user's own files and notes are kept.
    """
    check_target(target, kind)
    target = real_path(target)
    with staged_folder(target) as folder:
        draft = Draft(folder)
        yield draft
        names = _file_names(folder)
        manifest = {
            "kind": kind,
            "format_version": FORMAT_VERSION,
            "settings": draft.settings,
            "provenance": draft.provenance,
            "files": {name: checksum(folder / name) for name in names},
        }
        manifest["hash"] = _hash(json.loads(json.dumps(manifest)))
        text = json.dumps(manifest, indent=1, ensure_ascii=False)
        (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")
        if earlier := _earlier_files(target, kind):
            # A file of a new name is no more public than the others.
            for name in names:
                if not (target / name).exists():
                    copy_permissions(target / MANIFEST, folder / name)
            carry_over(target, folder, earlier)


def open_stored(folder: str | Path, kind: str | None = None, reread: bool = False) -> Stored:
    """Open a stored folder, having checked its kind, its format version and every file.

    With `reread`, a large file is checked even if nothing has touched it since it last was.
    """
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
        if is_card(name):
            continue
        if not (folder / name).is_file():
            raise damaged(f"{name} is missing")
        if not matches(folder / name, description, reread):
            raise damaged(f"{name} has been cut short or changed")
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


def _hash(manifest: object) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
