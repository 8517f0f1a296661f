"""Records the finished steps of long work, so that a run that was stopped can resume."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sensetag.core.errors import SensetagError
from sensetag.core.staging import publish, staged

_LOG = "journal.jsonl"
_LOCK = "journal.lock"
_RESULT_SUFFIX = ".result"


def fingerprint(*parts: object) -> str:
    """Return a hash of all that decides a step's result, as the key of that step.

    Bytes and NumPy arrays count by their content, and anything else by its `repr`.

    >>> fingerprint("ab", "c") == fingerprint("a", "bc")
    False
    """
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, bytes):
            data = part
        elif hasattr(part, "tobytes"):
            data = part.tobytes()
        else:
            data = ascii(part).encode()
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.hexdigest()


class Journal:
    """A log of finished steps, one JSON list a line, and the files that steps have saved.

    Attributes:
        folder: Holds the log and the saved files.
        entries: Each step's key followed by its values, oldest first.
    """

    def __init__(self, folder: Path, log_name: str = _LOG) -> None:
        self.folder = folder
        self._log = folder / log_name
        self.entries: list[list[Any]] = []
        self._has_torn_end = False
        with suppress(OSError):
            self._read_log()
        self._values = {entry[0]: entry[1:] for entry in self.entries}

    def _read_log(self) -> None:
        for line in self._log.read_bytes().splitlines(keepends=True):
            self._has_torn_end = not line.endswith(b"\n")
            # A line that a kill cut short costs only its own step.
            with suppress(ValueError):
                entry = json.loads(line)
                if entry and isinstance(entry, list) and isinstance(entry[0], str):
                    self.entries.append(entry)

    def find(self, key: str) -> list[Any] | None:
        """Return the values that were last recorded for `key`, or None if there are none."""
        return self._values.get(key)

    def append(self, key: str, *values: object) -> None:
        """Record a finished step. `values` must be JSON values."""
        line = json.dumps([key, *values])
        with self._log.open("a", encoding="utf-8") as stream:
            stream.write(f"\n{line}\n" if self._has_torn_end else f"{line}\n")
        self._has_torn_end = False
        entry = json.loads(line)
        self.entries.append(entry)
        self._values[key] = entry[1:]

    def truncate(self, count: int) -> None:
        """Forget all but the first `count` entries."""
        del self.entries[count:]
        self._values = {entry[0]: entry[1:] for entry in self.entries}
        self._has_torn_end = False
        with staged(self._log) as staging:
            lines = (f"{json.dumps(entry)}\n" for entry in self.entries)
            staging.write_text("".join(lines), encoding="utf-8")
            publish(staging, self._log)

    def saved(self, key: str) -> Path | None:
        """Return the file that was saved for `key`, or None if there is none."""
        path = self._result_path(key)
        return path if path.is_file() else None

    @contextmanager
    def saving(self, key: str) -> Iterator[Path]:
        """Yield a path to write. Once the file is whole, it is the one saved for `key`."""
        path = self._result_path(key)
        with staged(path) as staging:
            yield staging
            publish(staging, path)

    @property
    def holds_work(self) -> bool:
        return bool(self.entries) or any(self.folder.glob(f"*{_RESULT_SUFFIX}"))

    def _result_path(self, key: str) -> Path:
        return self.folder / f"{fingerprint(key)[:32]}{_RESULT_SUFFIX}"


@contextmanager
def open_journal(
    folder: Path, keep: bool = False, own_files: tuple[str, ...] = ()
) -> Iterator[Journal]:
    """Yield the journal in `folder`, which no other run may use meanwhile.

    Args:
        folder: It is removed at the end, unless the run fails with some of its work done.
        keep: Whether the folder always stays. It may then hold the user's files too.
        own_files: The names of other files that the caller writes in the folder.
    """
    from filelock import FileLock, Timeout

    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    if not keep:
        _check_removable(folder, own_files)
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout as error:
        raise SensetagError(f"another run is at work in {folder}: wait until it ends") from error
    try:
        with lock:
            journal = Journal(folder)
            try:
                yield journal
            except BaseException:
                keep = keep or journal.holds_work
                raise
    finally:
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)


def _check_removable(folder: Path, own_files: tuple[str, ...]) -> None:
    own_names = {_LOG, _LOCK, ".DS_Store", *own_files}
    for path in folder.iterdir():
        is_staged = path.name.startswith(".") and ".partial-" in path.name
        if not (path.name in own_names or path.suffix == _RESULT_SUFFIX or is_staged):
            raise SensetagError(f"{folder} is needed for unfinished work: move it")
