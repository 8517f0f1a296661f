"""Builds an index: workers turn pages into numbered words, and one process stores them."""

import errno
import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensetag import __version__
from sensetag.core import storage
from sensetag.core.errors import InputError, SensetagError
from sensetag.core.parallel import Workers, start_workers
from sensetag.core.progress import Progress, silent
from sensetag.core.staging import fitting_name, real_path
from sensetag.corpora.inputs import Paths
from sensetag.corpora.reading import Reading
from sensetag.corpora.wikipedia.pages import Article, CutOffError, RawPage, Redirect, Skipped
from sensetag.corpora.wikipedia.sources import Sources
from sensetag.wordspace.index import ARRAYS, Index
from sensetag.wordspace.journal import Journal, open_journal
from sensetag.wordspace.numbering import Numbering
from sensetag.wordspace.space import split_words

logger = logging.getLogger(__name__)

BATCH_BYTES = 2_000_000
LEAD_CHARACTERS = 600
_MAX_NAMED_PAGES = 20
_ITEMS_AT_ONCE = 1 << 19
_NAMES_AT_ONCE = 1 << 16
_NUMBERED = {"words": "tokens", "categories": "memberships"}


class _PageBatch(NamedTuple):
    pages: list[RawPage | Skipped]
    digest: str
    bytes_read: int


class _Parsed(NamedTuple):
    """A batch whose tokens and memberships are positions in its own `words` and `categories`."""

    digest: str
    bytes_read: int
    words: list[str]
    categories: list[str]
    arrays: dict[str, NDArray[Any]]


def build_index(
    sources: Paths,
    target: str | Path,
    *,
    encoding: str = "utf-8",
    format: str | None = None,
    text_column: str | None = None,
    allow_cut_off: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Index:
    """Index documents, for search and for word spaces.

    Args:
        sources: A file or a folder, or several.
        target: The folder to write. Until the run ends, its work is in `target.unfinished`.
        encoding: Of the sources.
        format: Of the sources that are no dumps, as for `--from`. By default each file's own.
        text_column: The name or the number of a table's column that holds the text.
        allow_cut_off: Index a dump that ends early as far as it goes.
        jobs: The number of local processes. None is one for each core.
        scheduler: The address of a Dask cluster to use in their place.
        progress: Called with the stage, the bytes read and their total.
    """
    storage.check_target(target, "index")
    folder = real_path(target)
    unfinished = folder.with_name(f"{fitting_name(folder.name, 11)}.unfinished")
    files = Sources(sources, Reading(format, None, encoding, text_column), (folder, unfinished))
    kept = f"The work done is kept in {unfinished}, and the same command goes on from there"
    try:
        with open_journal(unfinished, ARRAYS) as journal:
            with start_workers(jobs, scheduler) as workers:
                fault = _read(files, journal, workers, progress)
            if isinstance(fault, CutOffError) and allow_cut_off:
                logger.info("%s is cut off: the index ends at its last whole page", fault.source)
            elif fault:
                if journal.lengths["skipped"] and not journal.lengths["page_lengths"]:
                    journal.keep(0)
                raise fault
            _store(journal, target, files)
    except InputError as error:
        if not unfinished.exists():
            raise
        choice = ". Or add --allow-cut-off to index the pages that are there"
        cause = SensetagError(*error.problem).for_command_line
        problem = f"{cause}. {kept}{choice if isinstance(error, CutOffError) else ''}"
        raise type(error)(error.source, error.line, problem) from error
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        problem = f"{target}: {error.strerror}. Make room"
        raise SensetagError(f"{problem}. {kept}" if unfinished.exists() else problem) from error
    except KeyboardInterrupt:
        if unfinished.exists():
            logger.info("Interrupted. %s", kept)
        raise
    return Index.load(target)


def _read(
    files: Sources, journal: Journal, workers: Workers, progress: Progress
) -> InputError | None:
    """Bring the journal up to the end of the input, or up to the fault that is returned."""
    faults: list[InputError] = []

    def pages() -> Iterator[RawPage | Skipped]:
        # The fault waits until the pages before it are stored.
        try:
            yield from files.pages(workers)
        except InputError as error:
            faults.append(error)

    total = files.total_bytes or None
    batches = _batches(pages(), files)
    done = 0
    for digest, batch in zip(journal.digests, batches, strict=False):
        if batch.digest != digest:
            batches = chain([batch], batches)
            break
        done += 1
        progress("Checking the work done", batch.bytes_read, total)
    if faults and not isinstance(faults[0], CutOffError) and done < len(journal.digests):
        # A mistyped option must not cost the work of an earlier run.
        return faults[0]
    journal.keep(done)
    if done:
        logger.info("Resuming after %s pages", f"{journal.lengths['page_lengths']:,}")

    numberings = {name: _numbering(journal, name) for name in _NUMBERED}
    for parsed in workers.map(_parse, batches):
        arrays = parsed.arrays
        for name, positions in _NUMBERED.items():
            numbers, new = numberings[name].number(getattr(parsed, name))
            arrays[positions] = numbers[arrays[positions]]
            arrays[name] = np.frombuffer("\n".join([*new, ""]).encode(), np.uint8)
        journal.append(parsed.digest, arrays)
        progress("Indexing", parsed.bytes_read, total)
    return faults[0] if faults else None


def _batches(pages: Iterable[RawPage | Skipped], files: Sources) -> Iterator[_PageBatch]:
    """Batches whose bounds depend on the input alone."""
    remaining = iter(pages)
    while True:
        batch, size, digest = [], 0, hashlib.sha256(__version__.encode())
        for page in remaining:
            batch.append(page)
            data = page.data if isinstance(page, RawPage) else page.reason.encode()
            digest.update(f"\0{page.line}\0{page.title}\0".encode())
            digest.update(data)
            size += len(data)
            if size >= BATCH_BYTES:
                break
        if not batch:
            return
        yield _PageBatch(batch, digest.hexdigest(), files.bytes_read)


def _parse(batch: _PageBatch) -> _Parsed:
    entries = [page if isinstance(page, Skipped) else page.parse() for page in batch.pages]
    documents = [entry for entry in entries if isinstance(entry, Article)]
    words: dict[str, int] = defaultdict(count().__next__)
    categories: dict[str, int] = defaultdict(count().__next__)
    tokens: list[int] = []
    ends = [0]
    for document in documents:
        tokens += map(words.__getitem__, split_words(document.text))
        ends.append(len(tokens))
    memberships = [categories[name] for document in documents for name in document.categories]
    arrays: dict[str, NDArray[Any]] = {
        "tokens": np.array(tokens, np.uint32),
        "page_lengths": np.diff(ends),
        "memberships": np.array(memberships, np.uint32),
        "membership_counts": np.array([len(document.categories) for document in documents]),
        "pages": _json_lines([d.title, _lead(d.text), d.categories] for d in documents),
        "redirects": _json_lines(entry for entry in entries if isinstance(entry, Redirect)),
        "skipped": _json_lines(str(entry) for entry in entries if isinstance(entry, Skipped)),
    }
    return _Parsed(batch.digest, batch.bytes_read, list(words), list(categories), arrays)


def _lead(text: str) -> str:
    """The first paragraph that is more than a heading, cut at a space if it is long."""
    paragraphs = [line.strip() for line in text[: 10 * LEAD_CHARACTERS].splitlines()]
    whole = (paragraph for paragraph in paragraphs if len(paragraph) > 40 or "." in paragraph)
    lead = " ".join(next(whole, " ".join(paragraphs)).split())
    return lead if len(lead) <= LEAD_CHARACTERS else lead[:LEAD_CHARACTERS].rsplit(" ", 1)[0]


def _json_lines(values: Iterable[object]) -> NDArray[np.uint8]:
    text = "".join(f"{json.dumps(value, ensure_ascii=False)}\n" for value in values)
    return np.frombuffer(text.encode(errors="replace"), np.uint8)


def _numbering(journal: Journal, name: str) -> Numbering:
    numbering, known = Numbering(), journal.lines(name)
    while names := list(islice(known, _NAMES_AT_ONCE)):
        numbering.number(names)
    return numbering


def _store(journal: Journal, target: str | Path, files: Sources) -> None:
    def lines(name: str) -> int:
        return sum(chunk.tobytes().count(b"\n") for chunk in journal.chunks(name, _ITEMS_AT_ONCE))

    skipped = journal.read("skipped").tobytes().splitlines()
    for line in skipped[:_MAX_NAMED_PAGES]:
        logger.info("Skipped %s", json.loads(line))
    pages = journal.lengths["page_lengths"]
    if not journal.lengths["tokens"]:
        journal.keep(0)
        names = ", ".join(map(str, files.files[:3])) or "the sources"
        advice = "Redirects, category and talk pages are not articles: use a pages-articles dump"
        advice = f"Mend the {len(skipped):,} page(s) that were skipped" if skipped else advice
        raise SensetagError(f"no article with any text was found in {names}. {advice}")
    counts = np.zeros(lines("words"), np.int64)
    for chunk in journal.chunks("tokens", _ITEMS_AT_ONCE):
        np.add.at(counts, chunk, 1)
    with storage.create(target, "index") as draft:
        draft.settings = {
            "pages": pages,
            "categories": lines("categories"),
            "redirects": lines("redirects"),
            "skipped": len(skipped),
            "tokens": journal.lengths["tokens"],
            "words": len(counts),
        }
        draft.provenance = {
            "sources": [file.name.encode(errors="replace").decode() for file in files.files[:20]],
            "files": len(files.files),
        }
        draft.add_array("counts", counts)
        if skipped:
            text = "".join(f"{json.loads(line)}\n" for line in skipped)
            (draft.folder / "skipped.txt").write_text(text, encoding="utf-8")
        for name in ARRAYS.keys() - {"skipped"}:
            journal.move(name, draft.folder)
        # The arrays have left the journal, and emptying it makes room for the manifest.
        journal.keep(0)
