"""Which files `FILE|DIR...` stands for, and the record that keeps our own outputs out of them."""

import json
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import list_files
from sensetag.core.staging import protect

logger = logging.getLogger(__name__)

LEDGER = ".sensetag-done.jsonl"
# What browsers, office programs and Windows leave beside documents.
_LITTER = ("*.css", "*.js", "~$*", "Thumbs.db", "desktop.ini")

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Entry(NamedTuple):
    """A line of a folder's ledger. `output` and `origin` are relative to that folder."""

    # A hash of the input and of all that shapes the output.
    recipe: str
    output: str
    digest: str
    # The input, or a folder of inputs. sensetag 0.1 did not record it.
    origin: str = ".."


def read_ledger(folder: Path) -> Iterator[Entry]:
    with suppress(OSError):
        for line in (folder / LEDGER).read_bytes().splitlines():
            # A line that a kill cut short costs only the tagging of its file.
            with suppress(ValueError, TypeError):
                yield Entry(*map(str, json.loads(line)))


def as_paths(paths: Paths) -> list[Path]:
    """One path or several, as a list."""
    try:
        return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    except TypeError as error:
        raise SensetagError("`paths` must be a file or a folder, or a list of them") from error


def find_inputs(paths: Paths) -> list[Path]:
    """The files themselves, and those in the folders, each once."""
    files: dict[str, Path] = {}
    for path in as_paths(paths):
        if not (found := files_under(path)):
            raise InputError(path, None, "the folder holds no file. Give one with texts in it")
        for file in found:
            protect(file)
            files.setdefault(os.path.normpath(file.absolute()), file)
    return list(files.values())


def files_under(path: Path) -> list[Path]:
    """A folder's files, less those that `tag` made from it: they would count its texts twice."""
    files = list_files(path)
    if files == [path]:
        return files
    files = [file for file in files if not any(map(file.match, _LITTER))]
    root, outputs = path.resolve(), set()
    for folder in {
        parent for file in files for parent in file.parents if parent.is_relative_to(path)
    }:
        for entry in read_ledger(folder):
            origin = Path(os.path.normpath(folder.resolve() / entry.origin))
            if origin.is_relative_to(root) and origin.exists():
                outputs.add(folder / entry.output)
    if made := [file for file in files if file in outputs]:
        logger.info(
            "%s: left out %d of sensetag's own outputs, such as %s", path, len(made), made[0]
        )
    return [file for file in files if file not in outputs]
