"""Tags files of any size: this process cuts them into blocks, and workers do all the rest."""

from __future__ import annotations

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sensetag.core import storage
from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import plain_name
from sensetag.core.parallel import Workers, core_count, start_workers
from sensetag.core.progress import Progress, silent
from sensetag.corpora.reading import Reading, report_format
from sensetag.pipeline.blocks import Job, ModelOnDisk, Outcome, Revision, Work
from sensetag.pipeline.language import choose_model
from sensetag.reports.outputs import Piece, Rendering

if TYPE_CHECKING:
    from sensetag.tagger.corrections import Given
    from sensetag.tagger.model import Model

logger = logging.getLogger(__name__)

Skip = Callable[[InputError], None]

# Below this, one process is done before others have loaded the model.
MIN_PARALLEL_CHARACTERS = 2_000_000
_MAX_WAITING_FILES = 200
_HELD_BLOCKS = 8


@dataclass
class Pipeline:
    """One run over some files. The fields are the options of `tag`, and `revise`.

    A `model` that is already loaded works in this process alone.
    """

    model: str | Path | Model | None = None
    reading: Reading = field(default_factory=Reading)
    language: str | None = None
    jobs: int | None = None
    scheduler: str | None = None
    progress: Progress = silent
    # Changes the labels before they are rendered. Its `repr` must tell one revision from another.
    revise: Revision | None = None

    @cached_property
    def tagger(self) -> Model:
        from sensetag.tagger.model import Model

        if isinstance(self.model, Model):
            if self.scheduler or (self.jobs or 1) > 1:
                raise SensetagError("workers load their own model: give its name or its folder")
            return self.model
        return Model.load(choose_model(self.model, self.language), self.language)

    def correct(self, corrections: Given) -> None:
        """Let a user's corrections overrule the model."""
        if corrections is not None:
            from sensetag.tagger.corrections import Corrections

            self.revise = Corrections.open(corrections, self.tagger, self.reading.encoding)

    def by_file(
        self, rendering: Rendering[Piece], files: Sequence[Path]
    ) -> Iterator[tuple[Path, Iterator[Piece]]]:
        """Each file, with what is made of each of its blocks. Use each before the next.

        The pieces raise InputError where the file turns out to be faulty.
        """
        is_chosen = bool(self.model or self.language)
        work = Work(self.reading, rendering, self.revise, is_chosen)
        titles, failed = dict[int, str](), set[int]()
        outcomes = self._reported(self._outcomes(work, self._jobs(files, titles, failed)), files)
        for number, of_file in groupby(outcomes, lambda each: each.file):
            yield files[number], _pieces(of_file, failed)
        read = Counter(title for number, title in titles.items() if number not in failed)
        if len(files) > 1 and read:
            counts = ", ".join(f"{count:,} as {title}" for title, count in read.most_common())
            logger.info("Of %s files, read %s", f"{len(files):,}", counts)

    def pieces(
        self, rendering: Rendering[Piece], files: Sequence[Path], skip: Skip
    ) -> Iterator[Piece]:
        """The pieces of all files as one stream, without the faulty files, which go to `skip`.

        The fault is raised instead if there is only one file, or if the file is so long that part
        of it has been given out.
        """
        for _, pieces in self.by_file(rendering, files):
            if len(files) > 1:
                try:
                    held = list(islice(pieces, _HELD_BLOCKS))
                except InputError as error:
                    skip(error)
                    continue
                yield from held
            yield from pieces

    def _jobs(
        self, files: Sequence[Path], titles: dict[int, str], failed: set[int]
    ) -> Iterator[Job]:
        tokeniser, described = self.tagger.tokeniser, set()
        for number, path in enumerate(files):
            try:
                format, blocks = self.reading.open(path, tokeniser)
                titles[number], is_first = format.title, True
                if format.describe() not in described:
                    described.add(format.describe())
                    report_format(path, format)
                for block in blocks:
                    if number in failed:
                        break
                    yield Job(number, (format, block), is_first)
                    is_first &= not block.size
            except InputError as error:
                yield Job(number, error.without_traceback())
            except OSError as error:
                yield Job(number, InputError(path, None, error.strerror or str(error)))

    def _outcomes(self, work: Work, jobs: Iterator[Job]) -> Iterator[Outcome]:
        """At a pause in a pipe, all that is in flight goes out before more is read."""
        # An encoder spreads each block over the cores itself.
        is_threaded = not self.jobs and "encoder" in self.tagger.scorer.kind
        location = self._location()
        count = 1 if is_threaded or not location else self.jobs or core_count()
        with ExitStack() as stack:
            workers: Workers | None = None
            for first in jobs:
                burst = _until_pause(chain([first], jobs))
                if location and not workers and (self.scheduler or count > 1):
                    ahead, is_long = _read_ahead(burst)
                    burst = chain(ahead, burst)
                    if is_long or self.scheduler:
                        workers = stack.enter_context(start_workers(count, self.scheduler))
                if location and workers:
                    yield from workers.map(partial(location.run, work), burst)
                    continue
                from threadpoolctl import threadpool_limits

                # As in a worker, so that sums are rounded alike.
                with threadpool_limits(None if is_threaded else 1):
                    yield from map(partial(work, self.tagger), burst)

    def _location(self) -> ModelOnDisk | None:
        if not (self.model is None or isinstance(self.model, str | os.PathLike)):
            return None
        name = choose_model(self.model, self.language)
        # A built-in goes by its name, since a cluster may have the package elsewhere.
        location = Path(name).resolve() if storage.locate(name) == Path(name) else name
        return ModelOnDisk(str(location), self.language, self.tagger.hash)

    def _reported(self, outcomes: Iterable[Outcome], files: Sequence[Path]) -> Iterator[Outcome]:
        # How much text a pipe or a compressed file holds is not known beforehand.
        is_known = all(os.path.isfile(file) and plain_name(file) == file for file in files)  # noqa: PTH113
        total, done = sum(file.stat().st_size for file in files) if is_known else None, 0
        for outcome in outcomes:
            done += outcome.size
            self.progress("Tagging", done, total)
            if outcome.note:
                logger.warning("%s", InputError(files[outcome.file], None, outcome.note))
            yield outcome


def _until_pause(jobs: Iterable[Job]) -> Iterator[Job]:
    for job in jobs:
        yield job
        if job.ends_in_pause:
            return


def _read_ahead(jobs: Iterator[Job]) -> tuple[list[Job], bool]:
    """The first jobs, and whether the input is worth more than one process."""
    first, size = [], 0
    for job in jobs:
        first.append(job)
        size += job.size
        if size >= MIN_PARALLEL_CHARACTERS or len(first) > _MAX_WAITING_FILES:
            return first, True
    return first, False


def _pieces(outcomes: Iterable[Outcome], failed: set[int]) -> Iterator[Any]:
    for outcome in outcomes:
        if isinstance(outcome.piece, InputError):
            failed.add(outcome.file)
            raise outcome.piece
        yield outcome.piece
