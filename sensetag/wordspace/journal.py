"""The unfinished work of an index: arrays that only grow, and a journal of their sizes."""

import json
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from sensetag.core.errors import SensetagError

# NumPy pads the header of a one-dimensional array to this size, whatever its length.
HEADER_BYTES = 128
_JOURNAL, _LOCK = "journal.jsonl", "journal.lock"


class Journal:
    """Appends batches to array files so that a run, however it ends, can go on after the last one.

    A batch is known by the digest of its input. A later run keeps the batches whose input is the
    same, so a dump that was cut off and is now whole resumes too.
    """

    def __init__(self, folder: Path, dtypes: Mapping[str, str]) -> None:
        self.folder = folder
        self.dtypes = {name: np.dtype(dtype) for name, dtype in dtypes.items()}
        self.lengths = dict.fromkeys(dtypes, 0)
        self._entries = list(self._read_entries())

    @property
    def digests(self) -> list[str]:
        return [entry["digest"] for entry in self._entries]

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.npy"

    def keep(self, batches: int) -> None:
        """Drop all that came after the first `batches`."""
        del self._entries[batches:]
        with (self.folder / _JOURNAL).open("ab") as stream:
            stream.truncate(sum(len(_line(entry)) for entry in self._entries))
        for name, dtype in self.dtypes.items():
            self.lengths[name] = self._entries[-1]["lengths"][name] if self._entries else 0
            with self.path(name).open("ab") as stream:
                stream.truncate(HEADER_BYTES + self.lengths[name] * dtype.itemsize)

    def append(self, digest: str, arrays: Mapping[str, NDArray[Any]]) -> None:
        checksum = 0
        for name, dtype in self.dtypes.items():
            data = arrays[name].astype(dtype, copy=False).tobytes()
            with self.path(name).open("ab") as stream:
                stream.write(data)
            self.lengths[name] += arrays[name].size
            checksum = zlib.crc32(data, checksum)
        entry = {"digest": digest, "lengths": dict(self.lengths), "crc32": checksum}
        with (self.folder / _JOURNAL).open("ab") as stream:
            stream.write(_line(entry))
        self._entries.append(entry)

    def read(self, name: str, start: int = 0, count: int = -1) -> NDArray[Any]:
        dtype = self.dtypes[name]
        offset = HEADER_BYTES + start * dtype.itemsize
        return np.fromfile(self.path(name), dtype, count, offset=offset)

    def chunks(self, name: str, size: int) -> Iterator[NDArray[Any]]:
        return (self.read(name, start, size) for start in range(0, self.lengths[name], size))

    def lines(self, name: str) -> Iterator[str]:
        with self.path(name).open("rb") as stream:
            stream.seek(HEADER_BYTES)
            yield from (line[:-1].decode() for line in stream)

    def move(self, name: str, folder: Path) -> None:
        """Make an array a whole `.npy` file in `folder`."""
        shape = (self.lengths[name],)
        header = {"descr": self.dtypes[name].str, "fortran_order": False, "shape": shape}
        with self.path(name).open("r+b") as stream:
            np.lib.format.write_array_header_1_0(stream, header)
        self.path(name).rename(folder / self.path(name).name)

    def _read_entries(self) -> Iterator[dict[str, Any]]:
        """The entries up to the first that was not written whole, or whose arrays were not."""
        try:
            starts = dict.fromkeys(self.dtypes, 0)
            for line in (self.folder / _JOURNAL).read_bytes().splitlines(keepends=True):
                entry, checksum = json.loads(line), 0
                # After a power cut, a file may be as long as it should and hold zeros.
                for name, start in starts.items():
                    written = self.read(name, start, entry["lengths"][name] - start)
                    checksum = zlib.crc32(written.data, checksum)
                if line != _line(entry) or checksum != entry["crc32"]:
                    return
                starts = entry["lengths"]
                yield entry
        except (FileNotFoundError, ValueError, KeyError):
            return


@contextmanager
def open_journal(folder: Path, dtypes: Mapping[str, str]) -> Iterator[Journal]:
    """The journal in `folder`, which is removed at the end unless it holds unfinished work."""
    ours = {_JOURNAL, _LOCK, ".DS_Store", *(f"{name}.npy" for name in dtypes)}
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    if any(path.name not in ours for path in folder.iterdir()):
        raise SensetagError(f"{folder} is needed for unfinished work: move it, or change -o")
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout as error:
        raise SensetagError(f"another run is at work in {folder}: wait, or change -o") from error
    worth_keeping = True
    try:
        with lock:
            journal = Journal(folder, dtypes)
            try:
                yield journal
                worth_keeping = False
            except BaseException:
                worth_keeping = bool(journal.digests)
                raise
    finally:
        if not worth_keeping:
            shutil.rmtree(folder, ignore_errors=True)


def _line(entry: object) -> bytes:
    return f"{json.dumps(entry)}\n".encode()
