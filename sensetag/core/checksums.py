"""The checksums of stored files. A large file is read again only if it has been touched."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from sensetag.core.files import cache_folder

Checksum = dict[str, int | str]

_LARGE_BYTES = 64 << 20
_END_BYTES = 1 << 20


def checksum(path: Path, reread: bool = True) -> Checksum:
    """The size and SHA-256 of a file. Unless `reread`, those of a large one may be remembered."""
    status = path.stat()
    if status.st_size <= _LARGE_BYTES:
        return {"bytes": status.st_size, "sha256": _sha256(path)}
    record = cache_folder() / "checksums" / f"{status.st_dev}-{status.st_ino}"
    with suppress(OSError, ValueError):
        stamp, digest = record.read_text(encoding="ascii").split()
        if not reread and stamp == _stamp(status) and len(digest) == 64:
            return {"bytes": status.st_size, "sha256": digest}
    digest = _sha256(path)
    with suppress(OSError):
        record.parent.mkdir(exist_ok=True)
        record.write_text(f"{_stamp(status)} {digest}", encoding="ascii")
    return {"bytes": status.st_size, "sha256": digest}


def matches(path: Path, expected: Checksum, reread: bool = False) -> bool:
    if (size := path.stat().st_size) != expected["bytes"]:
        return False
    if "sha256" in expected:
        return checksum(path, reread) == expected
    # Of an array over 64 MB, sensetag 0.1 stored no more than this.
    with path.open("rb") as stream:
        start = stream.read(_END_BYTES)
        stream.seek(max(size - _END_BYTES, 0))
        return hashlib.sha256(start + stream.read()).hexdigest() == expected["sha256_of_ends"]


def _stamp(status: os.stat_result) -> str:
    # A program can put back a file's date, but not its `ctime`.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
