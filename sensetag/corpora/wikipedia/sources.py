"""Finds the files of a source, recognises each by its content, and reads its pages."""

import codecs
import logging
import os
import re
from collections.abc import Iterator, Sequence
from io import BufferedReader
from pathlib import Path
from typing import cast

from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import decode_blocks, open_bytes, plain_name
from sensetag.core.parallel import Workers
from sensetag.core.staging import real_path
from sensetag.corpora.formats import FORMATS
from sensetag.corpora.inputs import Paths, as_paths, files_under
from sensetag.corpora.reading import Reading
from sensetag.corpora.source import Source
from sensetag.corpora.wikipedia import plain
from sensetag.corpora.wikipedia.dump import split_dump
from sensetag.corpora.wikipedia.multistream import decompress
from sensetag.corpora.wikipedia.pages import Article, RawPage, Skipped, cut_off

logger = logging.getLogger(__name__)

# The parts of a dump end in their page numbers, as in `.xml-p1p41242`.
_READABLE_SUFFIX = re.compile(r"|\.(text|json|xml-p\d+p\d+)")
_SUFFIXES = {suffix for format in FORMATS.values() for suffix in format.suffixes}
_OFFSET_INDEX = re.compile(r"multistream-index\d*\.txt")
# What comes with a dump or a corpus, and is no part of it.
_COMPANION = re.compile(r"dump(status|runinfo)\.\w+|README|LICEN[CS]E|COPYING")
_CHECKSUMS = re.compile(r"([0-9a-f]{32,128} [ *]?\S|(MD5|SHA\d+) ?\(.+\) ?= [0-9a-f]{32})")
_DUMP = re.compile(r"<mediawiki[\s>]|\A(<\?xml[^>]*>\s*)?(<\w+>\s*)?<page>\s*<title>")
_EXTRACTED = re.compile(r"^\s?<doc .*title=", re.MULTILINE)
# Such lines are parsed by the workers, and a broken one costs only its page.
_JSON_ARTICLE = re.compile(r'^\{[^{\n]*"text"\s*:', re.MULTILINE | re.IGNORECASE)


class Sources:
    """The pages of some files and folders, in order, with a count of the bytes read so far."""

    def __init__(
        self, paths: Paths, reading: Reading | None = None, without: Sequence[Path] = ()
    ) -> None:
        self.reading = reading or Reading()
        self._named = as_paths(paths)
        found = [file for path in self._named for file in _files(path, without)]
        self.files = list({real_path(file): file for file in found}.values())
        sizes = [file.stat().st_size if str(file) != "-" else 0 for file in self.files]
        self._sizes = dict(zip(self.files, sizes, strict=True))
        self.total_bytes = sum(sizes)
        self._finished_bytes = 0
        self._descriptor: int | None = None

    @property
    def bytes_read(self) -> int:
        """As the files lie on disk, so compressed where they are."""
        if self._descriptor is None:
            return self._finished_bytes
        return self._finished_bytes + os.lseek(self._descriptor, 0, os.SEEK_CUR)

    def pages(self, workers: Workers) -> Iterator[RawPage | Skipped]:
        for file in self.files:
            with open_bytes(file) as stream:
                self._descriptor = stream.fileno() if self._sizes[file] else None
                try:
                    yield from self._split(cast(BufferedReader, stream), file, workers)
                except EOFError as error:
                    raise cut_off(str(file)) from error
                finally:
                    self._descriptor = None
            self._finished_bytes += self._sizes[file]

    def _split(
        self, stream: BufferedReader, file: Path, workers: Workers
    ) -> Iterator[RawPage | Skipped]:
        source, encoding, head = str(file), self.reading.encoding, stream.peek(4096)[:4096]
        # The marks of every format are ASCII, which this recovers from any encoding.
        start = head.replace(b"\0", b"").decode("ascii", errors="ignore").lstrip()
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        blocks = decode_blocks(stream, file, encoding)
        if start.startswith("<") and _DUMP.search(start):
            data = decompress(stream, workers) if encoding == "utf-8" else map(str.encode, blocks)
            yield from split_dump(data, source)
        elif _EXTRACTED.search(start):
            yield from plain.split_extracted(blocks, source)
        elif (
            _JSON_ARTICLE.search(start)
            and start[0] == "{"
            and not (self.reading.format or self.reading.text_column)
        ):
            yield from plain.split_json_lines(blocks, source)
        elif _CHECKSUMS.match(start) and file not in self._named:
            logger.info("Left out %s: it lists checksums", file)
        else:
            try:
                for document, parts in self.reading.texts(Source(file, encoding, stream)):
                    yield from plain.split_document(document, parts)
            except InputError as error:
                yield self._refuse(error)

    def _refuse(self, error: InputError) -> Skipped:
        """A file that was asked for by name must be readable; one in a folder is one bad page."""
        if Path(error.source) in self._named:
            raise error
        return Skipped(error.source, error.line, "", SensetagError(*error.problem).for_command_line)


def read_documents(paths: Paths, encoding: str = "utf-8") -> Iterator[Article]:
    """The articles of any sources that `sensetag index` reads, as plain text.

    Args:
        paths: A file or a folder, or several.
        encoding: The encoding of files of text.
    """
    for page in Sources(paths, Reading(encoding=encoding)).pages(Workers()):
        entry = page if isinstance(page, Skipped) else page.parse()
        if isinstance(entry, Article):
            yield entry
        elif isinstance(entry, Skipped):
            logger.info("Skipped %s", entry)


def _files(path: Path, without: Sequence[Path]) -> list[Path]:
    if not path.is_dir():
        if _OFFSET_INDEX.search(path.name):
            logger.info("Left out %s: a dump's offset index is not needed", path)
            return []
        return [path]
    visible = [
        file
        for file in files_under(path)
        if file.is_file() and not any(file.resolve().is_relative_to(folder) for folder in without)
    ]
    readable = list(filter(_is_readable, visible))
    if not readable:
        raise SensetagError(
            f"{path} holds no file with an ending such as .txt: name the files to read"
        )
    if others := sorted(set(visible) - set(readable)):
        logger.info("Left out %d file(s) of other types, such as %s", len(others), others[0])
    return [kept for file in readable for kept in _files(file, without)]


def _is_readable(file: Path) -> bool:
    suffix = plain_name(file).suffix.lower()
    is_known = suffix in _SUFFIXES or _READABLE_SUFFIX.fullmatch(suffix)
    return bool(is_known and not _COMPANION.fullmatch(file.name))
