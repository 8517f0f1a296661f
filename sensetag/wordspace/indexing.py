"""Builds an index: workers turn pages into numbered words, and one process stores them."""

import errno
import json
import logging
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensetag import __version__
from sensetag.core import storage
from sensetag.core.arrays import positions_in
from sensetag.core.errors import InputError, Message, Option, SensetagError
from sensetag.core.journal import Journal, fingerprint, open_journal
from sensetag.core.parallel import Workers, start_workers
from sensetag.core.progress import Progress, silent
from sensetag.core.staging import fitting_name, real_path
from sensetag.corpora.inputs import Paths
from sensetag.corpora.reading import Reading
from sensetag.corpora.wikipedia.articles import (
    Article,
    CutOffError,
    RawPage,
    Redirect,
    SkippedPage,
    UnparsedPage,
)
from sensetag.corpora.wikipedia.sources import PageReader
from sensetag.wordspace.index import ARRAY_TYPES, NPY_HEADER_BYTES, Index, read_names
from sensetag.wordspace.space import split_words

logger = logging.getLogger(__name__)

BATCH_BYTES = 2_000_000
LEAD_CHARACTERS = 600

_UNFINISHED = ".unfinished"
_MAX_NAMES_SHOWN = 20
_ITEMS_AT_ONCE = 1 << 19
_NAMES_AT_ONCE = 1 << 16
# Each array of names, and the array that holds their numbers.
_NUMBERS_OF = {"words": "tokens", "categories": "memberships"}


def build_index(
    sources: Paths,
    target: str | Path,
    *,
    encoding: str = "utf-8",
    format: str | None = None,
    text_column: str | None = None,
    header: bool | None = None,
    allow_cut_off: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Index:
    """Index documents, for search and for word spaces.

    Args:
        sources: A file or a folder, or several.
        target: The folder to write. Until the run ends, its work is in `target.unfinished`.
        encoding: The encoding of the sources.
        format: The format of the sources that are no dumps. By default each file's own.
        text_column: The name or the number of a table's column that holds the text.
        header: Whether a table's first row names its columns. By default its shape decides.
        allow_cut_off: Index a dump that ends early as far as it goes.
        jobs: The number of local processes. None is one for each core.
        scheduler: The address of a Dask cluster to use in their place.
        progress: Called with the stage, the bytes read and their total.
    """
    storage.check_target(target, "index")
    folder = real_path(target)
    unfinished = folder.with_name(fitting_name(folder.name, len(_UNFINISHED)) + _UNFINISHED)
    reading = Reading(format, encoding=encoding, text_column=text_column, header=header)
    reader = PageReader(sources, reading, excluded_folders=(folder, unfinished))
    array_files = tuple(f"{name}.npy" for name in ARRAY_TYPES)
    with (
        _advising_how_to_resume(target, unfinished),
        open_journal(unfinished, own_files=array_files) as journal,
    ):
        arrays = _GrowingArrays(journal)
        with start_workers(jobs, scheduler) as workers:
            fault = _index_pages(reader, arrays, workers, progress)
        if isinstance(fault, CutOffError) and allow_cut_off:
            logger.info("%s is cut off: the index ends at its last whole page", fault.source)
        elif fault:
            if arrays.lengths["skipped"] and not arrays.lengths["page_lengths"]:
                # Only skipped pages: there is no work to keep.
                arrays.truncate(0)
            raise fault
        _store(arrays, target, reader.files)
    return Index.load(target)


@contextmanager
def _advising_how_to_resume(target: str | Path, unfinished: Path) -> Iterator[None]:
    """Say where the work is kept, whichever way a run is stopped."""
    advice = f"The work done is kept in {unfinished}, and the same command goes on from there"
    try:
        yield
    except InputError as error:
        if not unfinished.exists():
            raise
        problem: Message = (*error.problem, f". {advice}")
        if isinstance(error, CutOffError):
            problem += (". Or add ", Option("allow_cut_off", True), " to index the pages there are")
        raise type(error)(error.source, error.line, *problem) from error
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        message = f"{target}: {error.strerror}. Make room"
        raise SensetagError(f"{message}. {advice}" if unfinished.exists() else message) from error
    except KeyboardInterrupt:
        if unfinished.exists():
            logger.info("Interrupted. %s", advice)
        raise


class _GrowingArrays:
    """The arrays of an unfinished index, as files that each batch is appended to.

    The journal has an entry for each batch: the fingerprint of its input, the lengths of the
    arrays after it, and the checksum of what it added. A later run keeps the batches whose input
    is the same, so a dump that was cut off and is now whole resumes too.
    """

    def __init__(self, journal: Journal) -> None:
        self.folder = journal.folder
        self.lengths = dict.fromkeys(ARRAY_TYPES, 0)
        self._journal = journal

    def stored_fingerprints(self) -> list[str]:
        """Return the fingerprints of an earlier run's batches, as far as they are whole."""
        fingerprints = []
        starts = dict.fromkeys(ARRAY_TYPES, 0)
        for key, ends, checksum in self._journal.entries:
            try:
                parts = [self.read(name, starts[name], ends[name]) for name in ARRAY_TYPES]
            except (FileNotFoundError, ValueError):
                break
            # After a power cut, a file may be as long as it should and hold zeros.
            if _checksum(parts) != checksum:
                break
            fingerprints.append(key)
            starts = ends
        return fingerprints

    def truncate(self, batches: int) -> None:
        """Drop all that came after the first `batches`."""
        self.lengths = dict.fromkeys(ARRAY_TYPES, 0)
        if batches:
            _, ends, _ = self._journal.entries[batches - 1]
            self.lengths.update(ends)
        # The arrays go first, since the journal may need their room on a full disk.
        for name, dtype in ARRAY_TYPES.items():
            with self._path(name).open("ab") as stream:
                stream.truncate(NPY_HEADER_BYTES + self.lengths[name] * dtype.itemsize)
        self._journal.truncate(batches)

    def append(self, key: str, arrays: Mapping[str, NDArray[Any]]) -> None:
        parts = {name: arrays[name].astype(ARRAY_TYPES[name], copy=False) for name in ARRAY_TYPES}
        for name, part in parts.items():
            with self._path(name).open("ab") as stream:
                stream.write(part.data)
            self.lengths[name] += len(part)
        self._journal.append(key, self.lengths, _checksum(parts.values()))

    def read(self, name: str, start: int, stop: int) -> NDArray[Any]:
        dtype = ARRAY_TYPES[name]
        offset = NPY_HEADER_BYTES + start * dtype.itemsize
        return np.fromfile(self._path(name), dtype, stop - start, offset=offset)

    def chunks(self, name: str) -> Iterator[NDArray[Any]]:
        for start in range(0, self.lengths[name], _ITEMS_AT_ONCE):
            yield self.read(name, start, start + _ITEMS_AT_ONCE)

    def count_lines(self, name: str) -> int:
        return sum(chunk.tobytes().count(b"\n") for chunk in self.chunks(name))

    def move(self, name: str, folder: Path) -> None:
        """Give an array its `.npy` header, and move it to `folder`."""
        path = self._path(name)
        shape = (self.lengths[name],)
        header = {"descr": ARRAY_TYPES[name].str, "fortran_order": False, "shape": shape}
        with path.open("r+b") as stream:
            np.lib.format.write_array_header_1_0(stream, header)
        path.rename(folder / path.name)

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.npy"


def _checksum(arrays: Iterable[NDArray[Any]]) -> int:
    checksum = 0
    for array in arrays:
        checksum = zlib.crc32(array.data, checksum)
    return checksum


class _PageBatch(NamedTuple):
    pages: list[UnparsedPage]
    fingerprint: str
    bytes_read: int


class _ParsedBatch(NamedTuple):
    """A batch's part of each array. Its tokens and memberships are positions in its own `names`."""

    fingerprint: str
    bytes_read: int
    names: dict[str, list[str]]
    arrays: dict[str, NDArray[Any]]


def _index_pages(
    reader: PageReader, arrays: _GrowingArrays, workers: Workers, progress: Progress
) -> InputError | None:
    """Append every page that `arrays` lacks. Return the fault that ended the input, if any."""
    fault: InputError | None = None

    def pages_before_fault() -> Iterator[UnparsedPage]:
        nonlocal fault
        try:
            yield from reader.pages(workers)
        except InputError as error:
            fault = error

    total_bytes = reader.total_bytes or None
    # A fault is held back, so that the pages before it are stored first.
    batches = _batch_pages(pages_before_fault(), reader)
    stored = arrays.stored_fingerprints()
    # Pass over the batches that an earlier run has stored from the same input.
    unchanged = 0
    for stored_fingerprint, batch in zip(stored, batches, strict=False):
        if batch.fingerprint != stored_fingerprint:
            batches = chain([batch], batches)
            break
        unchanged += 1
        progress("Checking the work done", batch.bytes_read, total_bytes)
    if fault and not isinstance(fault, CutOffError) and unchanged < len(stored):
        # A mistyped option must not cost the work of an earlier run.
        return fault
    arrays.truncate(unchanged)
    if unchanged:
        logger.info("Resuming after %s pages", f"{arrays.lengths['page_lengths']:,}")

    numberings = {name: Numbering(read_names(arrays.folder, name)) for name in _NUMBERS_OF}
    for parsed in workers.map(_parse_batch, batches):
        for name, numbered in _NUMBERS_OF.items():
            numbers, new_names = numberings[name].number(parsed.names[name])
            parsed.arrays[numbered] = numbers[parsed.arrays[numbered]]
            parsed.arrays[name] = _encode_lines(new_names)
        arrays.append(parsed.fingerprint, parsed.arrays)
        progress("Indexing", parsed.bytes_read, total_bytes)
    return fault


def _batch_pages(pages: Iterable[UnparsedPage], reader: PageReader) -> Iterator[_PageBatch]:
    """Yield batches whose bounds depend on the input alone."""
    remaining = iter(pages)
    while True:
        batch = []
        contents: list[object] = [__version__]
        size = 0
        for page in remaining:
            data = page.data if isinstance(page, RawPage) else page.reason.encode()
            batch.append(page)
            contents += [page.line, page.title, data]
            size += len(data)
            if size >= BATCH_BYTES:
                break
        if not batch:
            return
        yield _PageBatch(batch, fingerprint(*contents), reader.bytes_read)


def _parse_batch(batch: _PageBatch) -> _ParsedBatch:
    pages = [page.parse() for page in batch.pages]
    articles = [page for page in pages if isinstance(page, Article)]
    # Each gives a new name the next number.
    word_numbers: dict[str, int] = defaultdict(count().__next__)
    category_numbers: dict[str, int] = defaultdict(count().__next__)
    tokens: list[int] = []
    memberships: list[int] = []
    page_lengths = []
    summaries = []
    for article in articles:
        words = split_words(article.text)
        tokens += map(word_numbers.__getitem__, words)
        memberships += map(category_numbers.__getitem__, article.categories)
        page_lengths.append(len(words))
        summaries.append([article.title, _lead(article.text), article.categories])
    arrays: dict[str, NDArray[Any]] = {
        "tokens": np.array(tokens, np.uint32),
        "page_lengths": np.array(page_lengths, np.uint32),
        "memberships": np.array(memberships, np.uint32),
        "membership_counts": np.array([len(article.categories) for article in articles]),
        "pages": _encode_json(summaries),
        "redirects": _encode_json(page for page in pages if isinstance(page, Redirect)),
        "skipped": _encode_json(str(page) for page in pages if isinstance(page, SkippedPage)),
    }
    names = {"words": list(word_numbers), "categories": list(category_numbers)}
    return _ParsedBatch(batch.fingerprint, batch.bytes_read, names, arrays)


def _lead(text: str) -> str:
    """Return the first paragraph that is more than a heading, cut at a space if it is long."""
    lines = [line.strip() for line in text[: 10 * LEAD_CHARACTERS].splitlines()]
    paragraphs = (line for line in lines if len(line) > 40 or "." in line)
    lead = next(paragraphs, " ".join(lines))
    lead = " ".join(lead.split())
    if len(lead) <= LEAD_CHARACTERS:
        return lead
    return lead[:LEAD_CHARACTERS].rsplit(" ", 1)[0]


def _encode_lines(lines: Iterable[str]) -> NDArray[np.uint8]:
    text = "".join(f"{line}\n" for line in lines)
    return np.frombuffer(text.encode(errors="replace"), np.uint8)


def _encode_json(values: Iterable[object]) -> NDArray[np.uint8]:
    return _encode_lines(json.dumps(value, ensure_ascii=False) for value in values)


class Numbering:
    """Numbers words, or categories, in the order of their first appearance.

    It keeps each name's 64-bit hash and number in 12 bytes, where a dictionary would take 140. The
    chance that any two of ten million names share a hash is 3 in a million.
    """

    def __init__(self, known_names: Iterable[str] = ()) -> None:
        self._size = 0
        # Sorted hashes with their numbers. Each run is over twice as long as the next, so that few
        # are searched and few merged.
        self._runs: list[tuple[NDArray[np.int64], NDArray[np.uint32]]] = []
        remaining = iter(known_names)
        for names in iter(lambda: list(islice(remaining, _NAMES_AT_ONCE)), []):
            self.number(names)

    def number(self, names: Sequence[str]) -> tuple[NDArray[np.uint32], list[str]]:
        """Return the numbers of some distinct names, and the names that were new."""
        hashes = np.fromiter(map(hash, names), np.int64, len(names))
        numbers = np.empty(len(names), np.uint32)
        unknown = np.argsort(hashes)
        for run_hashes, run_numbers in self._runs:
            positions = positions_in(run_hashes, hashes[unknown])
            is_found = positions >= 0
            numbers[unknown[is_found]] = run_numbers[positions[is_found]]
            unknown = unknown[~is_found]
        new = np.sort(unknown)
        numbers[new] = self._size + np.arange(len(new))
        self._size += len(new)
        if len(new):
            self._add_run(hashes[unknown], numbers[unknown])
        return numbers, [names[position] for position in new.tolist()]

    def _add_run(self, hashes: NDArray[np.int64], numbers: NDArray[np.uint32]) -> None:
        while self._runs and len(self._runs[-1][0]) <= 2 * len(hashes):
            run_hashes, run_numbers = self._runs.pop()
            positions = np.searchsorted(run_hashes, hashes)
            hashes = np.insert(run_hashes, positions, hashes)
            numbers = np.insert(run_numbers, positions, numbers)
        self._runs.append((hashes, numbers))


def _store(arrays: _GrowingArrays, target: str | Path, files: Sequence[Path]) -> None:
    """Make the finished arrays the stored index `target`."""
    skipped = list(map(json.loads, read_names(arrays.folder, "skipped")))
    for description in skipped[:_MAX_NAMES_SHOWN]:
        logger.info("Skipped %s", description)
    if not arrays.lengths["tokens"]:
        arrays.truncate(0)
        names = ", ".join(map(str, files[:3])) or "the sources"
        advice = "Redirects, category and talk pages are not articles: use a pages-articles dump"
        if skipped:
            advice = f"Mend the {len(skipped):,} page(s) that were skipped"
        raise SensetagError(f"no article with any text was found in {names}. {advice}")

    word_counts = np.zeros(arrays.count_lines("words"), np.int64)
    for tokens in arrays.chunks("tokens"):
        np.add.at(word_counts, tokens, 1)
    with storage.create(target, "index") as draft:
        draft.settings = {
            "pages": arrays.lengths["page_lengths"],
            "categories": arrays.count_lines("categories"),
            "redirects": arrays.count_lines("redirects"),
            "skipped": len(skipped),
            "tokens": arrays.lengths["tokens"],
            "words": len(word_counts),
        }
        sources = [file.name.encode(errors="replace").decode() for file in files[:_MAX_NAMES_SHOWN]]
        draft.provenance = {"sources": sources, "files": len(files)}
        draft.add_array("counts", word_counts)
        if skipped:
            (draft.folder / "skipped.txt").write_text("\n".join(skipped) + "\n", encoding="utf-8")
        for name in ARRAY_TYPES.keys() - {"skipped"}:
            arrays.move(name, draft.folder)
        # The arrays have left the journal, and emptying it makes room for the manifest.
        arrays.truncate(0)
