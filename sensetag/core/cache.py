"""The disk cache: values by key, and whole folders, all of which can be computed again.

It is private to the user and bounded, and the least recently used goes first. Several runs may
use it at once. Where it is damaged or cannot be written, a run is slower, but does not fail.
"""

import atexit
import hashlib
import logging
import os
import shutil
import sqlite3
import stat
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sensetag.core.errors import SensetagError
from sensetag.core.staging import staged_folder

logger = logging.getLogger(__name__)

Key = TypeVar("Key", str, bytes)
Content = TypeVar("Content")

MAX_VALUE_BYTES = 1 << 30
MAX_FOLDER_BYTES = 8 << 30

_DATABASE = "values.sqlite"
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, used INTEGER, crc INTEGER, value BLOB);
    CREATE INDEX IF NOT EXISTS entries_by_use ON entries (used);
"""
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_LOCK_TIMEOUT_SECONDS = 5
# Times of use are this coarse, so that most reads write nothing.
_TICK_SECONDS = 600
_EVICTED_AT_ONCE = 16


def cache_folder() -> Path:
    """Return `SENSETAG_CACHE`, or else the user's cache folder.

    If that cannot be written, as under a read-only home, return a private temporary folder.
    """
    import platformdirs

    folder = Path(os.environ.get("SENSETAG_CACHE") or platformdirs.user_cache_dir("sensetag"))
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    with suppress(OSError):
        return _private_folder(Path(tempfile.gettempdir(), f"sensetag-{_user_id()}"))
    return folder


def _user_id() -> int:
    return os.getuid() if hasattr(os, "getuid") else 0


def _private_folder(folder: Path) -> Path:
    """Create `folder` if need be, and return it. Raise OSError unless it is the user's alone."""
    folder.mkdir(mode=0o700, exist_ok=True)
    # In a shared place anyone may have made it, and Whoosh unpickles what it finds there.
    status = folder.lstat()
    is_own = stat.S_ISDIR(status.st_mode) and status.st_uid == _user_id()
    if os.name == "posix" and (not is_own or status.st_mode & 0o077):
        raise PermissionError(f"{folder} is open to other users")
    return folder


@dataclass(frozen=True)
class Cache:
    """Bytes by key. Only a hash of each key is stored, so a key may be a user's text.

    Attributes:
        section: Keeps these keys apart from those of other uses. Change it when the meaning of
            the values changes.
    """

    section: str

    def get(self, key: str | bytes) -> bytes | None:
        """Return the value of `key`, or None if there is none."""
        return self.get_many([key])[0]

    def put(self, key: Key, value: bytes) -> None:
        self.put_many({key: value})

    def get_many(self, keys: Iterable[str | bytes]) -> list[bytes | None]:
        """Return the value of each key, or None where there is none."""
        digests = [self._digest(key) for key in keys]
        found: dict[bytes, bytes] = {}
        now = _tick()
        with _database() as database:
            if database and digests:
                stale = []
                query = "SELECT used, crc, value FROM entries WHERE key = ?"
                database.execute("BEGIN")
                for digest in digests:
                    for used, crc, value in database.execute(query, [digest]):
                        if isinstance(value, bytes) and zlib.crc32(digest + value) == crc:
                            found[digest] = value
                        if used != now:
                            stale.append((now, digest))
                database.commit()
                database.executemany("UPDATE entries SET used = ? WHERE key = ?", stale)
        return [found.get(digest) for digest in digests]

    def put_many(self, values: Mapping[Key, bytes]) -> None:
        """Store all of `values` in one transaction."""
        now = _tick()
        rows = []
        for key, value in values.items():
            digest = self._digest(key)
            rows.append((digest, now, zlib.crc32(digest + value), value))
        with _database() as database:
            if database and rows:
                database.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
                _evict_values(database)

    def _digest(self, key: str | bytes) -> bytes:
        data = key.encode(errors="surrogatepass") if isinstance(key, str) else key
        return hashlib.sha256(f"{self.section}\0".encode() + data).digest()[:16]


def _tick() -> int:
    return int(time.time() // _TICK_SECONDS)


@contextmanager
def _database() -> Iterator[sqlite3.Connection | None]:
    """Yield a connection, or None if there can be none. Errors in its use are suppressed."""
    try:
        path = _private_folder(cache_folder() / "values") / _DATABASE
        if not path.exists():
            path.touch(0o600)
        database = sqlite3.connect(path, timeout=_LOCK_TIMEOUT_SECONDS)
    except (OSError, sqlite3.Error):
        yield None
        return
    is_ready = False
    try:
        with closing(database), database:
            database.executescript(_SCHEMA)
            is_ready = True
            yield database
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE_CODES:
            with suppress(OSError):
                path.unlink()
    if not is_ready:
        yield None


def _evict_values(database: sqlite3.Connection) -> None:
    """Delete the least recently used values until the rest fit. SQLite reuses their pages."""
    size_query = """
        SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size
    """
    eviction = "DELETE FROM entries WHERE key IN (SELECT key FROM entries ORDER BY used LIMIT ?)"
    while database.execute(size_query).fetchone()[0] > MAX_VALUE_BYTES:
        if not database.execute(eviction, [_EVICTED_AT_ONCE]).rowcount:
            return


def cached_folder(
    key: str, build: Callable[[Path], None], read: Callable[[Path], Content]
) -> Content:
    """Return what `read` makes of the folder for `key`, which is built if it is not cached.

    Args:
        key: Names all that the folder's content depends on.
        build: Fills an empty folder. It may be called again if a write fails.
        read: Opens the folder. If it raises, the folder is taken for damaged, and built again.
    """
    name = hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()[:32]
    try:
        folder = _private_folder(cache_folder() / "folders") / name
        with suppress(Exception):
            return _use(folder, read)
        return _build(folder, build, read)
    except OSError as error:
        logger.info("Nothing can be cached (%s): set SENSETAG_CACHE to a folder with room", error)
    folder = Path(tempfile.mkdtemp(prefix="sensetag-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    build(folder)
    return read(folder)


def _use(folder: Path, read: Callable[[Path], Content]) -> Content:
    if not folder.is_dir():
        raise SensetagError(f"{folder} was removed while it was in use: run this again")
    with suppress(OSError):
        os.utime(folder)
    return read(folder)


def _build(folder: Path, build: Callable[[Path], None], read: Callable[[Path], Content]) -> Content:
    from filelock import FileLock

    with FileLock(folder.with_suffix(".lock"), mode=0o600):
        # Another run may have built it while this one waited for the lock.
        with suppress(Exception):
            return _use(folder, read)
        shutil.rmtree(folder, ignore_errors=True)
        with staged_folder(folder) as staging:
            build(staging)
        _evict_folders(folder)
        return _use(folder, read)


def _evict_folders(newest: Path) -> None:
    """Delete the least recently used folders beside `newest` until the rest fit."""
    # Another run may be evicting too. Hidden folders are still being built.
    with suppress(OSError):
        folders = [path for path in newest.parent.glob("[!.]*") if path.is_dir()]
        folders.sort(key=lambda folder: folder.stat().st_mtime_ns, reverse=True)
        total_bytes = 0
        for folder in folders:
            total_bytes += sum(file.stat().st_size for file in folder.rglob("*"))
            if total_bytes > MAX_FOLDER_BYTES and folder != newest:
                shutil.rmtree(folder, ignore_errors=True)
