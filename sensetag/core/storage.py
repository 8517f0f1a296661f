"""The one stored form of models, spaces and indexes: a folder of arrays with a JSON manifest."""

from __future__ import annotations

import errno
import gzip
import hashlib
import io
import itertools
import json
import logging
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sensetag.core.errors import Option, SensetagError
from sensetag.core.staging import (
    as_input,
    check_writable,
    copy_permissions,
    protect,
    real_path,
    staged_folder,
)

if TYPE_CHECKING:
    from numpy.typing import NDArray

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
CARD = "README.md"
BUILTIN = Path(__file__).parents[1] / "builtin"

# A file's size under `bytes`, and its hash under `sha256`.
Checksum = dict[str, int | str]

# A larger file is memory-mapped, and its checksum is cached.
_LARGE_BYTES = 64 << 20
# A built-in is never replaced, so Windows lets it be mapped. But each map holds a file descriptor,
# and macOS gives a process only 256.
_LARGE_BUILTIN_BYTES = 1 << 20
_END_BYTES = 1 << 20
_MARKDOWN_SIGN = re.compile(r"[\\|<>\[\]`*]")


@dataclass
class Draft:
    """A folder being written. `settings` is what reading it needs; `provenance` is for people."""

    folder: Path
    settings: dict[str, Any] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)

    def add_array(self, name: str, array: NDArray[Any], compress: bool = False) -> None:
        """Store an array. Only an uncompressed one can be memory-mapped when it is read."""
        import numpy as np

        if compress:
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            self._add_compressed(f"{name}.npy", buffer.getvalue())
            return
        try:
            np.save(self.folder / f"{name}.npy", array, allow_pickle=False)
        except OSError as error:
            # NumPy reports a full disk with no error number, and so with no file name.
            raise OSError(error.errno or errno.ENOSPC, error.strerror or str(error)) from error

    def add_json(self, name: str, value: object) -> None:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        self._add_compressed(f"{name}.json", _encode(text))

    def _add_compressed(self, name: str, content: bytes) -> None:
        # With no time stamp, the same content always has the same hash.
        (self.folder / f"{name}.gz").write_bytes(gzip.compress(content, 6, mtime=0))

    def write_card(self, title: str, facts: Mapping[str, object], notes: str = "") -> None:
        """Write the page that tells people what this is: a table of `facts`, then `notes`."""
        lines = [f"# {title}", "", "| | |", "|---|---|"]
        for name, value in facts.items():
            if value is not None:
                lines.append(f"| {_card_cell(name.replace('_', ' '))} | {_card_cell(value)} |")
        card = "\n".join([*lines, "", notes]).rstrip()
        (self.folder / CARD).write_bytes(_encode(f"{card}\n"))


def _card_cell(value: object) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{_card_cell(name)}: {_card_cell(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_card_cell, value))
    # File names are the user's text, and stay text.
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", str(value)).replace("\n", " ")


def _encode(text: str) -> bytes:
    # A file's name may hold a lone surrogate. This spells it as JSON does.
    return text.encode(errors="backslashreplace")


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
    # The files that lie in a built-in folder instead, each with the name of that built-in.
    shared: dict[str, str] = field(default_factory=dict)

    def path(self, name: str) -> Path:
        """Return where the file `name` lies."""
        if name in self.shared:
            return BUILTIN / self.shared[name] / name
        return self.folder / name

    def array(self, name: str) -> NDArray[Any]:
        """Return a stored array, which must not be written to."""
        import numpy as np

        file_name = f"{name}.npy"
        if file_name not in self.files:
            with gzip.open(self.path(f"{file_name}.gz")) as stream:
                return np.asarray(np.load(stream, allow_pickle=False))
        # Windows cannot replace a folder whose files are mapped, as saving over a model would.
        path = self.path(file_name)
        max_bytes_read = _LARGE_BUILTIN_BYTES if path.is_relative_to(BUILTIN) else _LARGE_BYTES
        is_mapped = int(self.files[file_name]["bytes"]) > max_bytes_read
        array = np.asarray(np.load(path, "r" if is_mapped else None, allow_pickle=False))
        array.flags.writeable = False
        return array

    def json(self, name: str) -> Any:
        return json.loads(gzip.decompress(self.path(f"{name}.json.gz").read_bytes()))

    def copy_to(self, folder: Path) -> None:
        """Copy what was stored, and nothing else that its user keeps there."""
        for name in {MANIFEST, *self.files}.intersection(_file_names(self.folder)):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / name, folder / name)


def locate(name: str | Path) -> Path:
    """Return the folder of a built-in such as `en`, or else `name` as a path. `./en` is a path."""
    if isinstance(name, str) and Path(name).name == name and (BUILTIN / name / MANIFEST).is_file():
        return BUILTIN / name
    return Path(name)


def open_stored(folder: str | Path, kind: str | None = None, reread: bool = False) -> Stored:
    """Open a stored folder, having checked its kind, its format version and every file.

    With `reread`, a large file is checked even if nothing has touched it since it last was.
    """
    folder = Path(folder)
    stored = read_manifest(folder, kind)
    if kind and stored.kind != kind:
        raise SensetagError(f"{folder} is a sensetag {stored.kind}, not the {kind} needed here")
    protect(folder / MANIFEST)
    for name, expected in stored.files.items():
        path = stored.path(name)
        protect(path)
        if _is_card(name):
            continue
        if not path.is_file():
            raise _damaged(folder, f"{name} is missing")
        if not matches(path, expected, reread):
            raise _damaged(folder, f"{name} has been cut short or changed")
    return stored


def read_manifest(folder: Path, kind: str | None = None) -> Stored:
    """Return what a stored folder says of itself, without checking its files."""
    if not (folder / MANIFEST).is_file():
        raise _not_stored(folder, kind)
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise SensetagError(
                f"{folder} has format version {manifest['format_version']}, and this sensetag "
                f"reads up to {FORMAT_VERSION}: upgrade sensetag"
            )
        digest = manifest.pop("hash")
        if digest != _manifest_hash(manifest):
            raise _damaged(folder, f"{MANIFEST} has been edited")
        if any(locate(name) == Path(name) for name in manifest.get("shared", {}).values()):
            raise _damaged(folder, "it needs a built-in that this sensetag lacks")
        return Stored(folder, hash=digest, **manifest)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise _damaged(folder, f"{MANIFEST} cannot be read") from error


def _damaged(folder: Path, cause: str) -> SensetagError:
    return SensetagError(f"{folder} is damaged: {cause}. Copy it again, or rebuild it")


def _not_stored(folder: Path, kind: str | None) -> SensetagError:
    cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
    built_in = [
        manifest.parent.name
        for manifest in BUILTIN.glob(f"*/{MANIFEST}")
        if kind in (None, json.loads(manifest.read_bytes())["kind"])
    ]
    if built_in and not folder.exists():
        built_in.sort(key=lambda name: (name.partition("-")[0] != "en", name))
        cause += f". Built in: {', '.join(built_in)}"
    return SensetagError(f"{folder} is not a sensetag {kind or 'model, space or index'}: {cause}")


def check_target(target: str | Path, kind: str, option: Option | None = None) -> None:
    """Refuse a place that cannot be written, has been read, or holds anything but a `kind`.

    `option` is how the caller named the target, for the error's advice.
    """
    target = Path(target)
    check_writable(target)
    remedy = ("give ", option, " a new folder") if option else ("choose a new folder",)
    if as_input(target / MANIFEST):
        raise SensetagError(f"{target} is also an input, which would be lost: ", *remedy)
    is_free = not target.exists() or (target.is_dir() and not any(target.iterdir()))
    if not is_free and not _earlier_files(target, kind):
        raise SensetagError(f"{target} exists and is not a sensetag {kind}: ", *remedy)


def _earlier_files(target: Path, kind: str) -> dict[str, Checksum]:
    """Return the files that sensetag wrote in `target`, or none unless it holds a `kind`."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads((target / MANIFEST).read_bytes())
        if manifest["kind"] == kind:
            return {MANIFEST: {}, **manifest["files"]}
    return {}


@contextmanager
def create(target: str | Path, kind: str, shares_with: Sequence[str] = ()) -> Iterator[Draft]:
    """Write a folder beside `target`, and rename it into place once it is whole.

    An earlier `kind` there is replaced, but its user's own files and notes are kept. A file that
    one of the built-ins `shares_with` has too is not stored again.
    """
    check_target(target, kind)
    target = real_path(target)
    with staged_folder(target) as folder:
        draft = Draft(folder)
        yield draft
        _write_manifest(draft, kind, shares_with)
        # Writing may have taken hours.
        check_target(target, kind)
        earlier = _earlier_files(target, kind)
        if earlier:
            _carry_over(target, folder, earlier)


def _write_manifest(draft: Draft, kind: str, shares_with: Sequence[str]) -> None:
    files = {name: checksum(draft.folder / name) for name in _file_names(draft.folder)}
    manifest = {
        "kind": kind,
        "format_version": FORMAT_VERSION,
        "settings": draft.settings,
        "provenance": draft.provenance,
        "files": files,
    }
    shared = _find_shared(files, shares_with)
    if shared:
        manifest["shared"] = shared
    for name in shared:
        (draft.folder / name).unlink()
    # The hash is that of the manifest as it will be read, with lists for tuples.
    manifest["hash"] = _manifest_hash(json.loads(json.dumps(manifest)))
    text = json.dumps(manifest, indent=1, ensure_ascii=False)
    (draft.folder / MANIFEST).write_bytes(_encode(f"{text}\n"))


def _find_shared(files: Mapping[str, Checksum], built_ins: Sequence[str]) -> dict[str, str]:
    """Return those of `files` that lie in one of `built_ins`, each with the first that has it."""
    shared: dict[str, str] = {}
    for built_in in built_ins:
        for name, expected in files.items():
            copy = BUILTIN / built_in / name
            if not _is_card(name) and copy.is_file() and matches(copy, expected):
                shared.setdefault(name, built_in)
    return shared


def _file_names(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def _manifest_hash(manifest: object) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()


def checksum(path: Path, reread: bool = True) -> Checksum:
    """Return a file's size and SHA-256. Unless `reread`, a large file's may come from the cache."""
    status = path.stat()
    if status.st_size <= _LARGE_BYTES:
        return {"bytes": status.st_size, "sha256": sha256_of(path)}
    from sensetag.core.cache import Cache

    cache = Cache("checksums")
    # A program can put back a file's date, but not its `ctime`.
    key = str([status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns])
    digest = None if reread else cache.get(key)
    if digest is None:
        digest = sha256_of(path).encode()
        cache.put(key, digest)
    return {"bytes": status.st_size, "sha256": digest.decode()}


def matches(path: Path, expected: Checksum, reread: bool = False) -> bool:
    """Return whether a file still has the checksum that its manifest records."""
    size = path.stat().st_size
    if size != expected["bytes"]:
        return False
    if "sha256" in expected:
        return checksum(path, reread) == expected
    # Of a large array, sensetag 0.1 recorded only the hash of its two ends.
    with path.open("rb") as stream:
        start = stream.read(_END_BYTES)
        stream.seek(max(size - _END_BYTES, 0))
        return hashlib.sha256(start + stream.read()).hexdigest() == expected["sha256_of_ends"]


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _is_card(name: str) -> bool:
    """A card is for people, who may write in it."""
    return name.endswith(".md")


def _carry_over(old: Path, new: Path, written: Mapping[str, Checksum]) -> None:
    """Bring what a user has added to the folder `old` into `new`, and leave `old` as it is.

    `written` lists the files that sensetag wrote in `old`.
    """
    # A file of a new name is no more public than the others.
    for name in _file_names(new):
        if not (old / name).exists():
            copy_permissions(old / MANIFEST, new / name)
    clashes = []
    for path in sorted(old.rglob("*")):
        name = path.relative_to(old).as_posix()
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                (new / name).mkdir(parents=True, exist_ok=True)
            continue
        if name in written and (not _is_card(name) or _move_notes(path, new / name, written[name])):
            continue
        if (new / name).exists():
            clashes.append(path)
        else:
            _link(path, new / name)
    for path in clashes:
        kept = _free_name(new / path.relative_to(old))
        _link(path, kept)
        logger.info("%s holds your own work, and is kept beside the new one as %s", path, kept.name)


def _free_name(path: Path) -> Path:
    """Return the first of `NAME.earlier.EXT`, `NAME.earlier-2.EXT` and so on that is free."""
    marks = itertools.chain(["earlier"], (f"earlier-{number}" for number in itertools.count(2)))
    candidates = (path.with_name(f"{path.stem}.{mark}{path.suffix}") for mark in marks)
    return next(candidate for candidate in candidates if not os.path.lexists(candidate))


def _move_notes(old_card: Path, new_card: Path, written: Checksum) -> bool:
    """Copy notes at either end of the old card to the new one. Return whether nothing is lost."""
    size = int(written["bytes"])
    # An editor may have changed the line ends.
    with_lf = old_card.read_bytes().replace(b"\r\n", b"\n")
    for card in (with_lf, with_lf.replace(b"\n", b"\r\n")):
        for start in (0, max(len(card) - size, 0)):
            end = start + size
            if hashlib.sha256(card[start:end]).hexdigest() != written["sha256"]:
                continue
            if len(card) == size:
                return True
            if not new_card.exists():
                return False
            new_card.write_bytes(card[:start] + new_card.read_bytes() + card[end:])
            logger.info("Kept your notes in %s", old_card)
            return True
    return False


def _link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target, follow_symlinks=False)
    except (OSError, NotImplementedError):
        shutil.copy2(source, target, follow_symlinks=False)
