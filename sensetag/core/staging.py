"""Builds a file or folder beside its target, so that it appears whole or not at all."""

import errno
import glob
import os
import shutil
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sensetag.core.errors import SensetagError

_MAX_NAME_BYTES = 255
_EARLIER = "earlier"


def real_path(path: str | Path) -> Path:
    """The path with its links followed. It need not exist, but must be one that could."""
    try:
        Path(path).stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise SensetagError(f"{path} is a loop of symbolic links: remove it") from error
        if error.errno == errno.ENAMETOOLONG:
            raise SensetagError(f"{path} is too long a name: shorten it") from error
    return Path(os.path.realpath(path))


def fitting_name(name: str, spare_bytes: int) -> str:
    """`name`, or where it leaves no room for so many more bytes, its start and a checksum."""
    encoded, room = os.fsencode(name), _MAX_NAME_BYTES - spare_bytes
    if len(encoded) <= room:
        return name
    return f"{encoded[: room - 9].decode(errors='ignore')}-{zlib.crc32(encoded):08x}"


def check_writable(target: str | Path) -> None:
    """Refuse, before any long work, a target that is protected or could not be put in place."""
    real = real_path(target)
    parent = next((folder for folder in real.parents if folder.exists()), real)
    if not parent.is_dir():
        raise SensetagError(f"{parent} is a file, not a folder: change -o")
    for place in (real, parent):
        if place.exists() and not os.access(place, os.W_OK):
            raise SensetagError(f"{place} may not be written to: allow that, or change -o")


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path beside `target` to build it at. What is still there afterwards is removed."""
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
    """An empty folder that takes the place of `target`, with its permissions, if nothing fails."""
    with staged(target) as staging:
        staging.mkdir(mode=0o700)
        new = staging / "new"
        new.mkdir()
        yield new
        for path in (*sorted(new.rglob("*"), reverse=True), new):
            if not path.is_symlink():
                _settle(path, target / path.relative_to(new))
        if target.exists():
            target.rename(staging / _EARLIER)
        new.rename(target)
        _flush(target.parent)


def copy_permissions(source: Path, path: Path) -> None:
    old, new = source.stat(), path.stat()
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
    _flush(path)
    if replaced.exists() and replaced.is_dir() == path.is_dir():
        copy_permissions(replaced, path)


def _flush(path: Path) -> None:
    """Without this, a power cut can leave the new name on a file of zeros."""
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
