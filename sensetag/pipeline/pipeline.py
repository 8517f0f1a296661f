"""The one loop from files to a model.

This process cuts the files into blocks. With a quick model, a worker then splits, tags and renders
each block. With a large one, tagging is nearly all of the work, so only that is spread over threads
or workers.
"""

from __future__ import annotations

import logging
import os
import sys
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self, TypeVar

from threadpoolctl import ThreadpoolController

from sensetag.core import storage
from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.files import open_output, plain_name
from sensetag.core.parallel import Workers, core_count, start_workers
from sensetag.core.staging import file_identity, guarding_inputs
from sensetag.corpora.formats.base import Opened
from sensetag.corpora.inputs import Ledger, find_inputs
from sensetag.corpora.reading import Reading, report_format
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.source import Omissions
from sensetag.corpora.tagged import Piece, Rendering
from sensetag.corpora.text.languages.codes import two_letter_code
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.pipeline.blocks import Job, ModelOnDisk, Outcome, Steps, failure
from sensetag.pipeline.language import LanguageCheck, sample_text
from sensetag.pipeline.meter import Meter
from sensetag.pipeline.options import RunOptions
from sensetag.tagger.model import Model, PassageMap, default_model

if TYPE_CHECKING:
    from sensetag.tagger.corrections import Corrections

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
# What reading a file gives: a job for each block, and an outcome in place of one for a fault.
Jobs = Iterator[Job | Outcome]

# Below this, one process is done before others have loaded the model.
MIN_PARALLEL_CHARACTERS = 2_000_000
_MIN_PARALLEL_BLOCKS = 200
# A fault within so many blocks of a file's start keeps all of that file out of a shared output.
_HELD_BLOCKS = 8
# A file of fewer characters may be too short to tell its language.
_SHORT_CHARACTERS = 2000
# Such a file may still be this large, as a Word document or a saved page is.
_SMALL_BYTES = 100_000
_SAMPLED_FILES = 100
_COMPRESSION_RATIO = 3
# The most text that waits for a passage to fill, when only some documents are tagged.
_MAX_SELECTING_CHARACTERS = 8_000_000
# The memory to allow for each worker of a large model.
_WORKER_BYTES = 500_000_000


@dataclass(frozen=True)
class InputFile:
    """One input of a run."""

    path: Path

    def guess_size(self) -> int | None:
        """Return a guess at its number of characters, or None for a pipe."""
        try:
            if str(self.path) == "-":
                return os.fstat(sys.stdin.fileno()).st_size if file_identity("-") else None
            if self.path.exists() and not self.path.is_file():
                return None
            size = self.path.stat().st_size
        except OSError:
            return 0
        return size if plain_name(self.path) == self.path else size * _COMPRESSION_RATIO

    def open(self, reading: Reading, tokeniser: Tokeniser) -> tuple[Opened, Omissions]:
        """Return its format and blocks, and the account that is complete after the last block."""
        source = reading.source(self.path)
        return reading.open(source, tokeniser), source.omissions


@dataclass
class _FileRecord:
    """What a run has learnt of one of its files."""

    format_title: str | None = None
    omissions: Omissions | None = None
    has_failed: bool = False


class Pipeline:
    """One run of a command over its texts.

    Use it in a `with` block. No file that is read in the block can be replaced in it, and at its
    end the run's notes are logged.
    """

    def __init__(self, options: RunOptions) -> None:
        self.options = options
        # Whether some inputs were passed over, as being tagged already.
        self.is_partial = False
        self._stack = ExitStack()
        self._named_paths: list[Path] = []
        self._records: list[_FileRecord] = []
        self._described_formats: set[str] = set()
        self._matched_corrections: set[int] = set()

    def __enter__(self) -> Self:
        self._stack.enter_context(guarding_inputs())
        return self

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        self._stack.close()
        if error_type is None:
            self._report()

    @cached_property
    def model(self) -> Model:
        options = self.options
        if not isinstance(options.model, Model):
            return Model.load(self._model_location, options.language)
        if options.scheduler or (options.jobs or 1) > 1:
            raise SensetagError("workers load their own model: give its name or its folder")
        own = options.model.language
        if own and options.language and two_letter_code(options.language.strip()) != own:
            problem = f"this model tags the language {own}, and not {options.language}: drop "
            raise SensetagError(problem, Option("model"), " or ", Option("language"))
        return options.model

    @property
    def model_name(self) -> str:
        """What a report calls the model."""
        if isinstance(self.options.model, Model):
            return "a model"
        return Path(self._model_location).name

    @property
    def _model_location(self) -> str | Path:
        assert not isinstance(self.options.model, Model)
        return self.options.model or default_model(self.options.language)

    @cached_property
    def corrections(self) -> Corrections | None:
        if self.options.corrections is None:
            return None
        from sensetag.tagger.corrections import Corrections

        reading = self.options.reading
        return Corrections.open(
            self.options.corrections, self.model, reading.encoding, reading.header
        )

    @property
    def classes(self) -> list[str]:
        """The model's classes, and then those that only the corrections have."""
        own_classes = self.corrections.classes if self.corrections else ()
        return list(dict.fromkeys([*self.model.classes, *own_classes]))

    def find_inputs(self, paths: Sequence[Path], output_folder: Path | None = None) -> list[Path]:
        """Return the files of `paths`. A folder's do not include the corrections or the outputs."""
        self._named_paths += paths
        corrections = self.options.corrections
        not_texts = [Path(corrections)] if isinstance(corrections, str | os.PathLike) else []
        if output_folder:
            not_texts.append(output_folder)
        return find_inputs(paths, not_texts)

    @contextmanager
    def open_output(self, path: str | os.PathLike[str] | None) -> Iterator[IO[str]]:
        """Open the run's output. If it lies among the texts, later runs will not read it as one."""
        output = Path("-" if path is None else path)
        with open_output(output) as stream:
            yield stream
        if str(output) == "-" or not output.is_file():
            return
        for folder in self._named_paths:
            if output.resolve().is_relative_to(os.path.realpath(folder)):
                Ledger(output.parent).add(output, origin=folder)
                return

    def by_file(
        self, rendering: Rendering[Piece], files: Sequence[InputFile], tags: bool = True
    ) -> Iterator[tuple[Path, Iterator[Piece]]]:
        """Yield each file with the pieces that its blocks give. Use them before the next file's.

        The pieces raise InputError where their file turns out to be faulty. Unless `tags`, blocks
        are only split before they are rendered, in this process.
        """
        records = [_FileRecord() for _ in files]
        self._records += records
        sizes = [file.guess_size() for file in files]
        options = self.options
        meter = Meter(sizes, options.progress, self.model.language)
        check = LanguageCheck(self.model.language, options.is_model_chosen, options.language_advice)
        steps = Steps(options.reading, check, rendering, self.corrections)
        jobs_by_file = list(map(self._read, range(len(files)), files, records))
        self._check_short_files(steps, jobs_by_file, sizes)
        outcomes = self._outcomes(steps, _metered(jobs_by_file, meter), meter, tags)
        # Closing this stops the workers, however the run ends.
        self._stack.enter_context(closing(outcomes))
        for number, file_outcomes in groupby(outcomes, lambda outcome: outcome.file):
            yield files[number].path, self._pieces_of(file_outcomes, records[number], meter)

    def pieces(
        self, rendering: Rendering[Piece], files: Sequence[InputFile], tags: bool = True
    ) -> Iterator[Piece]:
        """Yield the pieces of all files as one stream. Faulty files go to `skip`.

        A fault is raised instead if there is only one file, or if part of its file is already out.
        """
        for _, pieces in self.by_file(rendering, files, tags):
            if len(files) > 1 and not self.options.reading.live:
                try:
                    held = list(islice(pieces, _HELD_BLOCKS))
                except InputError as error:
                    self.skip(error)
                    continue
                yield from held
            yield from pieces

    def skip(self, fault: InputError) -> None:
        """Pass a file's fault to the option `skip`, or raise it if there is none."""
        if self.options.skip is None:
            raise fault
        self.options.skip(fault)

    def _check_short_files(
        self, steps: Steps, jobs_by_file: list[Jobs], sizes: Sequence[int | None]
    ) -> None:
        """Check the language of the short files together, if they hold most of the text.

        An even sample of the small files is read early for this, and put back in `jobs_by_file`.
        """
        known_sizes = [size or 0 for size in sizes]
        small = [number for number, size in enumerate(known_sizes) if 0 < size < _SMALL_BYTES]
        if len(small) < 2:
            return
        step = len(small) // _SAMPLED_FILES + 1
        texts = []
        short_bytes = 0
        for number in small[::step]:
            # This reads all of a small file and closes it, unless it unpacks to many blocks.
            first_jobs = list(islice(jobs_by_file[number], 2))
            jobs_by_file[number] = chain(first_jobs, jobs_by_file[number])
            readable = [job for job in first_jobs if isinstance(job, Job)]
            if sum(job.block.size for job in readable) >= _SHORT_CHARACTERS:
                continue
            short_bytes += step * known_sizes[number]
            # A fault is reported when its file's turn comes.
            with suppress(InputError):
                texts += [sample_text(steps.sentences(self.model, job)) for job in readable]
        if len(texts) > 1 and short_bytes >= sum(known_sizes) / 2:
            steps.language_check.of_run(texts)

    def _read(self, number: int, file: InputFile, record: _FileRecord) -> Jobs:
        """Yield a job for each block of a file, and then an outcome if reading it fails."""
        try:
            opened, record.omissions = file.open(self.options.reading, self.model.tokeniser)
            format, blocks = opened
            record.format_title = format.title
            if format.describe() not in self._described_formats:
                self._described_formats.add(format.describe())
                report_format(file.path, format)
            is_first = True
            for block in blocks:
                if record.has_failed:
                    return
                yield Job(number, format, block, is_first)
                if block.size:
                    is_first = False
        except InputError as error:
            yield failure(number, error)
        except OSError as error:
            yield failure(number, InputError(file.path, None, error.strerror or str(error)))

    def _outcomes(
        self, steps: Steps, jobs: Jobs, meter: Meter, tags: bool
    ) -> Generator[Outcome, None, None]:
        """Yield the outcome of each job, in order."""
        model = self.model
        if not tags:
            yield from (steps.render(steps.split(model, job)) for job in jobs)
            return
        options = self.options
        is_live = options.reading.live
        if is_live or isinstance(options.model, Model):
            uses_workers = False
        elif options.scheduler or options.jobs == 1:
            uses_workers = bool(options.scheduler)
        else:
            jobs, uses_workers = self._look_ahead(jobs, meter)
        with self._start_workers() if uses_workers else nullcontext(Workers()) as workers:
            if model.is_slow and not is_live:
                yield from self._by_passage(steps, jobs, workers, meter)
            elif workers.submit:
                yield from workers.map(partial(self._model_on_disk().run, steps), jobs)
            else:
                yield from map(partial(self._in_this_process, steps.run, model), jobs)

    def _by_passage(
        self, steps: Steps, jobs: Jobs, workers: Workers, meter: Meter
    ) -> Iterator[Outcome]:
        """Split and render blocks here, while a large model tags their text in passages."""
        model = self.model
        waiting: deque[Outcome] = deque()

        def split_blocks(first_job: Job | Outcome) -> Iterator[Sequence[Sentence]]:
            """Yield each block's sentences, up to the end of the run or a place to start anew."""
            size = 0
            for job in chain([first_job], jobs):
                outcome = steps.split(model, job)
                sentences = outcome.content or []
                meter.block_split(outcome.size, sum(map(len, sentences)))
                waiting.append(outcome)
                yield sentences
                # Where few documents are selected, blocks would pile up until a passage is full.
                # A new stream changes no label if it starts between documents, such as rows.
                size += outcome.size
                ends_document = not sentences or outcome.content.block.rows
                if steps.rendering.select and size > _MAX_SELECTING_CHARACTERS and ends_document:
                    return

        map_passages: PassageMap = partial(map, partial(self._in_this_process, model.label_passage))
        if workers.submit:
            map_passages = partial(workers.map, self._model_on_disk().label_passage)
        for first_job in jobs:
            blocks = split_blocks(first_job)
            for _ in model.annotate_blocks(blocks, map_passages, meter.passage_tagged):
                yield steps.render(waiting.popleft())

    def _in_this_process(self, step: Callable[..., Result], *arguments: object) -> Result:
        """Return the result of a step, run with the threads that the options allow."""
        model = self.model
        own_threads = model.threads
        model.threads = self.options.threads or own_threads
        try:
            # As in a worker, so that sums are rounded alike.
            with _thread_pools().limit(limits=1, user_api="blas"):
                return step(*arguments)
        finally:
            model.threads = own_threads

    def _look_ahead(self, jobs: Jobs, meter: Meter) -> tuple[Jobs, bool]:
        """Read the first jobs. Return all the jobs, and whether they are worth starting workers."""
        first_jobs = []
        is_long = False
        for job in jobs:
            first_jobs.append(job)
            if meter.characters_read >= MIN_PARALLEL_CHARACTERS:
                is_long = True
                break
            if len(first_jobs) > _MIN_PARALLEL_BLOCKS:
                # Many small files are work to split and render, which a large model does here.
                is_long = not self.model.is_slow or meter.total >= MIN_PARALLEL_CHARACTERS
                break
        # Unlike the list, its iterator lets go of the jobs once they are used up.
        return chain(iter(first_jobs), jobs), is_long

    def _start_workers(self) -> AbstractContextManager[Workers]:
        jobs = self.options.jobs
        if jobs is None and self.model.is_slow:
            import psutil

            jobs = min(core_count(), psutil.virtual_memory().available // _WORKER_BYTES or 1)
        return start_workers(jobs, self.options.scheduler)

    def _model_on_disk(self) -> ModelOnDisk:
        location = self._model_location
        # A built-in goes by its name, since a cluster may have the package elsewhere.
        if storage.locate(location) == Path(location):
            location = Path(location).resolve()
        return ModelOnDisk(str(location), self.options.language, self.model.hash)

    def _pieces_of(
        self, outcomes: Iterable[Outcome], record: _FileRecord, meter: Meter
    ) -> Iterator[Any]:
        for outcome in outcomes:
            if outcome.fault:
                record.has_failed = True
                raise outcome.fault
            if outcome.warning:
                logger.warning("%s", outcome.warning)
            self._matched_corrections |= outcome.matched
            meter.block_rendered(outcome.size)
            yield outcome.content

    def _report(self) -> None:
        """Log the formats that were read, what was left out, and the unused corrections."""
        whole = [record for record in self._records if not record.has_failed]
        formats = Counter(record.format_title for record in whole if record.format_title)
        if len(self._records) > 1 and formats:
            counts = ", ".join(f"{count:,} as {title}" for title, count in formats.most_common())
            logger.info("Of %s files, read %s", f"{len(self._records):,}", counts)
        omissions = Omissions()
        for record in whole:
            if record.omissions:
                omissions.update(record.omissions)
        omissions.report()
        is_complete = whole and len(whole) == len(self._records) and not self.is_partial
        if is_complete and self.corrections:
            self.corrections.report_unmatched(self._matched_corrections)


def _metered(jobs_by_file: list[Jobs], meter: Meter) -> Jobs:
    """Yield the jobs of all files, and tell `meter` of each."""
    for number, jobs in enumerate(jobs_by_file):
        for job in jobs:
            if isinstance(job, Job):
                meter.block_read(job.block.size)
            yield job
        # The jobs that were read early are let go.
        jobs_by_file[number] = iter(())
        meter.file_read(number)


@cache
def _thread_pools() -> ThreadpoolController:
    """Find the loaded libraries once, since that takes longer than tagging a short text."""
    return ThreadpoolController()
