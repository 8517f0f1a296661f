"""Mirrors folders of input as a folder of tagged files, and replaces only what it wrote itself."""

import logging
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from sensetag import __version__
from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.files import as_text, open_staging, plain_name
from sensetag.core.journal import fingerprint
from sensetag.core.staging import (
    Identity,
    as_input,
    check_writable,
    file_identity,
    fitting_name,
    publish,
    real_path,
    staged,
)
from sensetag.corpora.inputs import LEDGER, Ledger, file_digest
from sensetag.pipeline.pipeline import InputFile, Pipeline
from sensetag.reports.outputs import Output
from sensetag.reports.text_page import index_link, index_path, write_index

logger = logging.getLogger(__name__)


class Mirror:
    """A folder with an output for each input. A rerun skips the outputs that are up to date.

    Args:
        pipeline: The run. Its option `skip` gets the faults of single files.
        output: What to write.
        folder: Where to write it.
        force: Whether to tag every file again, and to replace files that we did not write.
    """

    def __init__(self, pipeline: Pipeline, output: Output, folder: Path, force: bool) -> None:
        check_writable(folder / LEDGER)
        self._pipeline = pipeline
        self._output = output
        self._folder = folder
        self._force = force
        self._ledger = Ledger(folder)
        self._index_page: Path | None = None
        # The output of each input that is done, and the reverse.
        self._outputs: dict[Path, Path] = {}
        self._inputs: dict[Identity | None, Path] = {}

    def update(self, paths: Sequence[Path]) -> list[Path]:
        """Tag the files of `paths` that need it. Return the outputs that are now up to date."""
        places = dict(self._places(paths))
        keys = self._keys_to_do(places)
        skipped = len(self._outputs)
        self._pipeline.is_partial = skipped > 0
        if self._output.suffix == ".html":
            pages = [_with_suffix(place, ".html") for place in places.values()]
            self._index_page = index_path(self._folder, pages)
        files = list(map(InputFile, keys))
        # One staging file serves all, so that the folder is searched for leftovers only once.
        with staged(self._folder / "output") as staging:
            for file, pieces in self._pipeline.by_file(self._output.rendering, files):
                try:
                    target = self._write(file, places[file], pieces, staging)
                except InputError as error:
                    self._pipeline.skip(error)
                    continue
                # Recorded first, so that a kill never leaves an output that looks like the user's.
                self._ledger.add(target, file, keys[file], content=staging)
                publish(staging, target)
                self._mark_done(file, target)
        if self._index_page and self._outputs:
            self._write_index(self._index_page, paths[0])
        tagged = len(self._outputs) - skipped
        failed = len(places) - len(self._outputs)
        note = "%s: %d tagged, %d skipped as up to date, %d failed"
        logger.info(note, self._folder, tagged, skipped, failed)
        return [self._outputs[file] for file in places if file in self._outputs]

    def _places(self, paths: Sequence[Path]) -> Iterator[tuple[Path, Path]]:
        """Yield each input with its place in the mirror. Each of several folders keeps its name."""
        for path in paths:
            if str(path) == "-":
                problem = f"standard input has no name to take in {self._folder}: give "
                raise SensetagError(problem, Option("output"), " a file")
            root = Path(os.path.realpath(path))
            if root == real_path(self._folder):
                problem = f"{self._folder} is also an input: give "
                raise SensetagError(problem, Option("output"), " another folder")
            top = self._folder / root.name if len(paths) > 1 else self._folder
            for file in self._pipeline.find_inputs([path], self._folder):
                if file == path:
                    yield file, self._folder / file.name
                else:
                    yield file, top / file.relative_to(path)

    def _keys_to_do(self, places: dict[Path, Path]) -> dict[Path, str]:
        """Mark the files that are up to date as done. Return the ledger's key of each other one."""
        pipeline = self._pipeline
        settings = fingerprint(
            __version__,
            # A model that was never stored has no hash, and equals no other.
            pipeline.model.hash or uuid.uuid4(),
            pipeline.model.language,
            pipeline.options.reading,
            pipeline.corrections,
            self._output.options,
        )
        keys = {}
        for file, place in places.items():
            # Tables and pages name the file as it was given.
            name = place.relative_to(self._folder) if self._output.suffix is None else file
            digest = file_digest(file)
            key = fingerprint(settings, str(name), digest)
            earlier = self._ledger.output_of(key) if digest and not self._force else None
            if earlier:
                self._mark_done(file, earlier)
            else:
                keys[file] = key
        return keys

    def _mark_done(self, file: Path, output: Path) -> None:
        self._outputs[file] = output
        self._inputs[file_identity(output)] = file

    def _write(self, file: Path, place: Path, pieces: Iterator[Any], staging: Path) -> Path:
        """Write a file's output to `staging`, and return the path that it may now take."""
        first = next(pieces)
        target = _with_suffix(place, self._output.suffix or first.suffix)
        self._check_not_taken(file, target)
        links = {}
        if self._index_page:
            links["index"] = index_link(self._index_page, target)
        with _open_for(target, staging) as stream:
            self._output.write(chain([first], pieces), stream, file.name, **links)
        if not self._force:
            self._check_nothing_is_lost(target, staging)
        return target

    def _check_not_taken(self, file: Path, target: Path) -> None:
        identity = file_identity(target)
        if as_input(target):
            owner = f"the input {as_input(target)}"
        elif identity and identity in self._inputs:
            owner = f"the output of {self._inputs[identity]}"
        else:
            return
        raise InputError(file, None, f"its output would replace {owner}. Rename one")

    def _check_nothing_is_lost(self, target: Path, staging: Path) -> None:
        if not os.path.lexists(target) or self._ledger.is_as_written(target):
            return
        if file_digest(target) == file_digest(staging):
            return
        cause = "it has been edited" if target in self._ledger else "sensetag did not write it"
        raise InputError(
            target,
            None,
            f"kept, since {cause}. Move it, change ",
            Option("output"),
            ", or replace it with ",
            Option("force"),
        )

    def _write_index(self, page: Path, origin: Path) -> None:
        write_index(page)
        if page.exists() and not self._ledger.is_as_written(page):
            self._ledger.add(page, origin)


@contextmanager
def _open_for(target: Path, staging: Path) -> Iterator[IO[str]]:
    """Open the staging file for `target`. If that cannot be written, only its own input fails."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        check_writable(target)
        if target.is_dir():
            raise SensetagError("it is a folder. Move it, or change ", Option("output"))
    except SensetagError as error:
        raise InputError(target, None, "cannot be written: ", *error.message) from error
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(target, None, f"cannot be written: {error.strerror}") from error
    try:
        with as_text(open_staging(staging, target)) as stream:
            yield stream
    except OSError as error:
        error.filename = str(target)
        raise


def _with_suffix(place: Path, suffix: str) -> Path:
    """Return an output's path: `a.txt` gives `a.txt.tsv`, which `a.md` beside it will not need."""
    plain = plain_name(place)
    if plain.suffix == suffix:
        return plain
    return plain.with_name(fitting_name(plain.name, len(suffix)) + suffix)
