"""Which files `FILE|DIR...` stands for, and the ledger that keeps our own outputs out of them."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.files import list_files
from sensetag.core.journal import Journal
from sensetag.core.staging import protect
from sensetag.core.storage import sha256_of

logger = logging.getLogger(__name__)

LEDGER = ".sensetag-done.jsonl"
# What browsers, office programs and Windows leave beside documents.
_LITTER = ("*.css", "*.js", "~$*", "Thumbs.db", "desktop.ini")

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def as_paths(paths: Paths) -> list[Path]:
    """Return one path or several as a list."""
    try:
        return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    except TypeError as error:
        raise SensetagError("`paths` must be a file or a folder, or a list of them") from error


def find_inputs(paths: Paths, not_texts: Sequence[Path] = ()) -> list[Path]:
    """Return the files themselves and those in the folders, each once, and protect them.

    `not_texts` are files or folders to pass over where they lie within a folder.
    """
    files: dict[str, Path] = {}
    for path in as_paths(paths):
        found = files_under(path, not_texts)
        if not found:
            raise InputError(path, None, "the folder holds no file. Give one with texts in it")
        for file in found:
            protect(file)
            files.setdefault(os.path.normpath(file.absolute()), file)
    return list(files.values())


def files_under(path: Path, not_texts: Sequence[Path] = ()) -> list[Path]:
    """Return a folder's files, less our outputs from it: they would count its texts twice."""
    files = list_files(path)
    if files == [path]:
        return files
    files = [file for file in files if not any(map(file.match, _LITTER))]
    for other in map(_real, not_texts):
        if other.is_relative_to(_real(path)):
            files = [file for file in files if not _real(file).is_relative_to(other)]
    outputs = set(_own_outputs(path, files))
    if outputs:
        note = "%s: left out %d of sensetag's own outputs, such as %s"
        logger.info(note, path, len(outputs), min(outputs))
    return [file for file in files if file not in outputs]


def _real(path: Path) -> Path:
    # `Path.resolve` raises for a loop of links, which is a fault of that one file.
    return Path(os.path.realpath(path))


def _own_outputs(root: Path, files: Sequence[Path]) -> Iterator[Path]:
    """Yield those of `files` that were made from texts under `root`, and are still as written."""
    parents = {file.parent for file in files}
    folders = {folder for parent in parents for folder in (parent, *parent.parents)}
    present = set(files)
    for folder in sorted(folders):
        if not folder.is_relative_to(root):
            continue
        ledger = Ledger(folder)
        for output in ledger.outputs_from(root):
            if output not in present:
                continue
            if ledger.is_as_written(output):
                yield output
            else:
                logger.info("%s has changed since sensetag wrote it, so it is read", output)


class _Entry(NamedTuple):
    """A line of a ledger. `output` and `origin` are relative to the ledger's folder."""

    # A hash of the input and of all that shapes the output.
    key: str
    output: str
    digest: str
    # The input, or a folder of inputs. sensetag 0.1 did not record it.
    origin: str = ".."


class Ledger:
    """The journal of a folder's outputs: what each was made from, and what was written."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._journal = Journal(folder, LEDGER)
        self._entries: defaultdict[Path, list[_Entry]] = defaultdict(list)
        for line in self._journal.entries:
            with suppress(TypeError):
                entry = _Entry(*map(str, line))
                self._entries[folder / entry.output].append(entry)

    def __contains__(self, output: Path) -> bool:
        return output in self._entries

    def outputs_from(self, root: Path) -> Iterator[Path]:
        """Yield the outputs that were made from texts that are still under `root`."""
        folder = self._folder.resolve()
        real_root = root.resolve()
        for output, entries in self._entries.items():
            origins = (Path(os.path.normpath(folder / entry.origin)) for entry in entries)
            if any(origin.is_relative_to(real_root) and origin.exists() for origin in origins):
                yield output

    def is_as_written(self, output: Path) -> bool:
        """Return whether the file holds what sensetag once wrote in it."""
        written = [entry.digest for entry in self._entries.get(output, ())]
        return bool(written) and file_digest(output) in written

    def output_of(self, key: str) -> Path | None:
        """Return the output for `key` if it need not be made again: it is intact, or was edited."""
        values = self._journal.find(key)
        if not values or len(values) < 2:
            return None
        output = self._folder / str(values[0])
        if file_digest(output) == values[1]:
            return output
        is_latest = output in self and self._entries[output][-1].key == key
        is_edited = os.path.lexists(output) and not self.is_as_written(output)
        if is_latest and is_edited:
            logger.info(
                "%s: kept, since it has been edited. %s replaces it", output, Option("force")
            )
            return output
        return None

    def add(self, output: Path, origin: Path, key: str = "", content: Path | None = None) -> None:
        """Record an output. `content` is the file that is about to take its place, if any is."""
        # On Windows, another drive has no relative path.
        with suppress(ValueError):
            origin = Path(os.path.relpath(origin.resolve(), self._folder.resolve()))
        place = output.relative_to(self._folder).as_posix()
        self._journal.append(key, place, file_digest(content or output) or "", origin.as_posix())


def file_digest(path: Path) -> str | None:
    """Return a file's SHA-256, or None for what cannot be read, or can be read only once."""
    with suppress(OSError):
        if path.is_file():
            return sha256_of(path)
    return None
