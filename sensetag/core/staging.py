"""Writing that loses nothing: an output appears whole or not at all, and replaces no input."""

import errno
import glob
import os
import shutil
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from sensetag.core.errors import SensetagError

_MAX_NAME_BYTES = 255
_EARLIER = "earlier"

# A file's device and inode.
Identity = tuple[int, int]


def file_identity(file: str | Path | IO[str]) -> Identity | None:
    """Return what identifies a regular file under all its names, or None for anything else."""
    if str(file) == "-":
        file = sys.stdin
    try:
        status = Path(file).stat() if isinstance(file, str | Path) else os.fstat(file.fileno())
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


@dataclass
class _Guard:
    """The files that a command has read, and those that it is replacing, with their names."""

    inputs: dict[Identity, str | Path] = field(default_factory=dict)
    outputs: dict[Identity, str | Path] = field(default_factory=dict)


_guard: ContextVar[_Guard | None] = ContextVar("guard", default=None)


@contextmanager
def guarding_inputs() -> Iterator[_Guard]:
    """Refuse, within this block, to replace any file that is read in it. Blocks may nest."""
    guard = _guard.get() or _Guard()
    token = _guard.set(guard)
    try:
        yield guard
    finally:
        _guard.reset(token)


def protect(path: str | Path) -> None:
    """Note that a file is read. Whatever opens a user's file calls this."""
    guard = _guard.get()
    if guard is None:
        return
    identity = file_identity(path)
    if identity in guard.outputs:
        raise _also_an_input(guard.outputs[identity])
    if identity:
        guard.inputs[identity] = path


def as_input(file: str | Path | IO[str]) -> str | Path | None:
    """Return the name under which `file` has been read, or None if it has not."""
    guard = _guard.get()
    identity = file_identity(file)
    if guard is None or identity not in guard.inputs:
        return None
    name = guard.inputs[identity]
    # The inode of a deleted file is used again.
    return name if file_identity(name) == identity else None


@contextmanager
def claiming_output(file: Path | IO[str], name: str | Path) -> Iterator[None]:
    """Refuse an output that has been read, or that is read within this block."""
    identity = file_identity(file)
    with guarding_inputs() as guard:
        if as_input(file):
            raise _also_an_input(name)
        if identity is None or identity in guard.outputs:
            yield
            return
        guard.outputs[identity] = name
        try:
            yield
        finally:
            del guard.outputs[identity]


def _also_an_input(name: str | Path) -> SensetagError:
    return SensetagError(f"{name} is also an input: write the output elsewhere")


def real_path(path: str | Path) -> Path:
    """Return the path with its links followed. It need not exist, but must be one that could."""
    try:
        Path(path).stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise SensetagError(f"{path} is a loop of symbolic links: remove it") from error
        if error.errno == errno.ENAMETOOLONG:
            raise SensetagError(f"{path} is too long a name: shorten it") from error
    return Path(os.path.realpath(path))


def fitting_name(name: str, spare_bytes: int) -> str:
    """Return `name`, shortened with a checksum if `spare_bytes` more would make it too long."""
    encoded = os.fsencode(name)
    max_bytes = _MAX_NAME_BYTES - spare_bytes
    if len(encoded) <= max_bytes:
        return name
    ending = f"-{zlib.crc32(encoded):08x}"
    return encoded[: max_bytes - len(ending)].decode(errors="ignore") + ending


def check_writable(target: str | Path) -> None:
    """Refuse, before any long work, a target that is protected or could not be put in place."""
    real = real_path(target)
    parent = next((folder for folder in real.parents if folder.exists()), real)
    if not parent.is_dir():
        raise SensetagError(f"{parent} is a file, not a folder: write elsewhere")
    for place in (real, parent):
        if place.exists() and not os.access(place, os.W_OK):
            raise SensetagError(f"{place} may not be written to: allow that, or write elsewhere")


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path beside `target` at which to build it. What is left there is removed."""
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{fitting_name(target.name, 20)}.partial-"
    for leftover in target.parent.glob(f"{glob.escape(prefix)}[0-9]*"):
        import psutil

        # A killed run cannot tidy up, so the next one does.
        owner = leftover.name.removeprefix(prefix)
        if owner.isdigit() and not psutil.pid_exists(int(owner)):
            _remove(leftover, target)
    staging = target.with_name(f"{prefix}{os.getpid()}")
    try:
        _remove(staging, target)
        yield staging
    except OSError as error:
        if error.errno and error.filename in (None, staging, str(staging)):
            error.filename = str(target)
        raise
    finally:
        _remove(staging, target)


def publish(staging: Path, target: Path) -> None:
    """Put a finished file in the place of `target`, with its permissions."""
    _settle(staging, target)
    staging.replace(target)
    _flush(target.parent)


@contextmanager
def staged_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder. If nothing fails, it replaces `target`, with its permissions."""
    with staged(target) as staging:
        staging.mkdir(mode=0o700)
        new = staging / "new"
        new.mkdir()
        yield new
        for path in (*sorted(new.rglob("*"), reverse=True), new):
            if not path.is_symlink():
                _settle(path, target / path.relative_to(new))
        if target.exists():
            _move_aside(target, staging / _EARLIER)
        new.rename(target)
        _flush(target.parent)


def _move_aside(folder: Path, place: Path) -> None:
    try:
        folder.rename(place)
    except PermissionError as error:
        # Windows renames no folder while a file in it is open or mapped.
        raise SensetagError(
            f"{folder} is in use, and cannot be replaced: close it, or write elsewhere"
        ) from error


def copy_permissions(source: Path, path: Path) -> None:
    """Give `path` the owner, group and mode of `source`, as far as that is allowed."""
    old = source.stat()
    new = path.stat()
    mode = stat.S_IMODE(old.st_mode)
    # Only root may give a file away, and some disks keep no permissions.
    if old.st_uid != new.st_uid:
        with suppress(OSError):
            os.chown(path, old.st_uid, -1)
    if old.st_gid != new.st_gid:
        try:
            os.chown(path, -1, old.st_gid)
        except OSError:
            # What was allowed to one group is not passed on to another.
            mode &= ~stat.S_IRWXG
    if mode != stat.S_IMODE(new.st_mode):
        with suppress(OSError):
            path.chmod(mode)


def _settle(path: Path, replaced: Path) -> None:
    """Flush a new file or folder, and give it the permissions of the one that it replaces."""
    _flush(path)
    if replaced.exists() and replaced.is_dir() == path.is_dir():
        copy_permissions(replaced, path)


def _flush(path: Path) -> None:
    """Force a file to the disk. Otherwise a power cut can leave its name on a file of zeros."""
    try:
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    except PermissionError:
        # Windows opens no folder.
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)


def _remove(staging: Path, target: Path) -> None:
    if not staging.is_dir():
        staging.unlink(missing_ok=True)
        return
    # A folder is replaced by two renames, and a run may end between them.
    if (staging / _EARLIER).is_dir() and not target.exists():
        (staging / _EARLIER).rename(target)
    shutil.rmtree(staging, ignore_errors=True)
