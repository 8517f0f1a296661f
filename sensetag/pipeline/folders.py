"""Mirrors folders of input as a folder of tagged files, and replaces only what it wrote itself."""

import hashlib
import json
import logging
import os
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO

from sensetag import __version__
from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import file_identity, plain_name
from sensetag.core.staging import check_writable, fitting_name, publish, real_path, staged
from sensetag.corpora.inputs import LEDGER, Entry, find_inputs, read_ledger
from sensetag.pipeline.pipeline import Pipeline, Skip
from sensetag.reports.outputs import Output

logger = logging.getLogger(__name__)


class Ledger:
    """What each output in a folder was made from, and what it held when it was written."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._by_recipe: dict[str, Entry] = {}
        self._by_output: defaultdict[Path, list[Entry]] = defaultdict(list)
        for entry in read_ledger(folder):
            self._by_recipe[entry.recipe] = entry
            self._by_output[folder / entry.output].append(entry)

    def output_of(self, recipe: str) -> Path | None:
        """The output of this recipe, if it is there as it was written, or has been edited."""
        if not (entry := self._by_recipe.get(recipe)):
            return None
        output = self._folder / entry.output
        if digest(output) == entry.digest:
            return output
        if self._by_output[output][-1] == entry and self.would_lose(output):
            logger.info("%s: kept, since it has been edited. --force replaces it", output)
            return output
        return None

    def would_lose(self, output: Path) -> str | None:
        """Why replacing a file would lose something, if it would."""
        written = [entry.digest for entry in self._by_output.get(output, ())]
        if not os.path.lexists(output) or digest(output) in written:
            return None
        return "it has been edited" if written else "sensetag did not write it"

    def add(self, recipe: str, output: Path, content: Path, origin: Path) -> None:
        place = output.relative_to(self._folder).as_posix()
        # On Windows, another drive has no relative path.
        with suppress(ValueError):
            origin = Path(os.path.relpath(origin.resolve(), self._folder.resolve()))
        entry = Entry(recipe, place, digest(content) or "", origin.as_posix())
        with (self._folder / LEDGER).open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(entry) + "\n")


def mirror(
    pipeline: Pipeline, output: Output, paths: Sequence[Path], folder: Path, skip: Skip, force: bool
) -> list[Path]:
    """Write an output for each input under `folder`, and give those that are now up to date."""
    check_writable(folder / LEDGER)
    places = dict(_places(paths, folder))
    # What must not be overwritten: every input, and the outputs as they are found or made.
    taken = {file_identity(file): f"the input {file}" for file in places}
    ledger, recipes, done = Ledger(folder), {}, {}
    model = pipeline.tagger.hash or uuid.uuid4(), pipeline.tagger.language
    settings = __version__, model, pipeline.reading, pipeline.revise, output.options
    for file in places:
        # Tables and pages name the file as it was given.
        name = places[file] if output.suffix is None else file
        recipe = hashlib.sha256(ascii((settings, str(name), digest(file))).encode()).hexdigest()
        if not force and file_identity(file) and (earlier := ledger.output_of(recipe)):
            taken.setdefault(file_identity(earlier), f"the output of {file}")
            done[file] = earlier
        else:
            recipes[file] = recipe

    skipped, index = len(done), None
    if output.suffix == ".html":
        from sensetag.reports.index_page import index_link, index_path, write_index

        index = index_path(folder, [_target(folder / place, ".html") for place in places.values()])
    # One place serves every file, so that the folder is searched for leftovers only once.
    with staged(folder / "output") as staging:
        for file, pieces in pipeline.by_file(output.rendering, list(recipes)):
            try:
                first = next(pieces)
                target = _target(folder / places[file], output.suffix or first.suffix)
                if (identity := file_identity(target)) and (owner := taken.get(identity)):
                    raise InputError(file, None, f"its output would replace {owner}. Rename one")
                link = {"index": index_link(index, target)} if index else {}
                with _writing(staging, target) as stream:
                    output.write(chain([first], pieces), stream, file.name, **link)
                loss = not force and ledger.would_lose(target)
                if loss and digest(target) != digest(staging):
                    problem = f"kept, since {loss}. Move it, change -o, or replace it with --force"
                    raise InputError(target, None, problem)
            except InputError as error:
                skip(error)
                continue
            # Recorded first, so that a kill never leaves an output that looks like the user's.
            ledger.add(recipes[file], target, staging, file)
            publish(staging, target)
            taken[file_identity(target)] = f"the output of {file}"
            done[file] = target
    if index and done:
        write_index(index)
        if index.exists() and ledger.would_lose(index):
            ledger.add("", index, index, paths[0])
    counts = (len(done) - skipped, skipped, len(places) - len(done))
    logger.info("%s: %d tagged, %d skipped as up to date, %d failed", folder, *counts)
    return [done[file] for file in places if file in done]


@contextmanager
def _writing(staging: Path, target: Path) -> Iterator[IO[str]]:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        check_writable(target)
        if target.is_dir():
            raise SensetagError("it is a folder. Move it, or change -o")
    except (SensetagError, FileExistsError, NotADirectoryError, PermissionError) as error:
        problem = error.for_command_line if isinstance(error, SensetagError) else error.strerror
        raise InputError(target, None, f"cannot be written: {problem}") from error
    try:
        staging.unlink(missing_ok=True)
        # Until it has the permissions of the file that it replaces, it is private.
        staging.touch(0o600 if target.exists() else 0o666)
        with staging.open("w", encoding="utf-8", newline="") as stream:
            yield stream
    except OSError as error:
        error.filename = str(target)
        raise


def _places(paths: Sequence[Path], folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each input with its place in the mirror. Of several folders, each keeps its name."""
    target = real_path(folder)
    for path in paths:
        if str(path) == "-":
            raise SensetagError(f"standard input has no name to take in {folder}: give -o a file")
        root = Path(os.path.realpath(path))
        if root == target:
            raise SensetagError(f"{folder} is also an input: give -o another folder")
        for file in find_inputs(path):
            if file == path:
                yield file, Path(file.name)
            # Nothing in an output folder that lies inside the input is an input.
            elif not (
                target.is_relative_to(root) and Path(os.path.realpath(file)).is_relative_to(target)
            ):
                yield file, Path(root.name if len(paths) > 1 else "") / file.relative_to(path)


def _target(place: Path, suffix: str) -> Path:
    """`a.txt` gives `a.txt.tsv`, so that `a.md` beside it has a name of its own."""
    plain = plain_name(place)
    if plain.suffix == suffix:
        return plain
    return plain.with_name(fitting_name(plain.name, len(suffix)) + suffix)


def digest(path: Path) -> str | None:
    """None for what cannot be read, or can be read only once."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return None
