"""Finds the files to index, recognises each by its content, and cuts it into pages."""

import ast
import codecs
import json
import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import cast

from sensetag.core import storage
from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import decode_blocks, ending_of, open_bytes, plain_name, split_lines
from sensetag.core.parallel import Workers
from sensetag.core.staging import real_path
from sensetag.corpora.document import Document
from sensetag.corpora.formats import FORMATS
from sensetag.corpora.inputs import Paths, as_paths, files_under
from sensetag.corpora.reading import Reading
from sensetag.corpora.source import Omissions, Source
from sensetag.corpora.text.words import LINE_END_HYPHEN
from sensetag.corpora.wikipedia.articles import (
    MAX_PAGE_BYTES,
    TOO_LARGE,
    Article,
    ParsedPage,
    RawPage,
    SkippedPage,
    UnparsedPage,
    cut_off,
)
from sensetag.corpora.wikipedia.dump import decompress, split_dump
from sensetag.corpora.wikipedia.wikitext import tidy_name, unescape, without_tags

logger = logging.getLogger(__name__)

_FORMAT_SUFFIXES = {suffix for format in FORMATS.values() for suffix in format.suffixes}
# No suffix is fine too. The parts of a dump end in their page numbers, as in `.xml-p1p41242`.
_OTHER_SUFFIX = re.compile(r"|\.(text|json|xml-p\d+p\d+)")
_OFFSET_INDEX = re.compile(r"multistream-index\d*\.txt")
# What comes with a dump or a corpus, and is no part of it.
_COMPANION = re.compile(r"dump(status|runinfo)\.\w+|README|LICEN[CS]E|COPYING")

# How each kind of file starts.
_HEAD_BYTES = 4096
_CHECKSUMS = re.compile(r"([0-9a-f]{32,128} [ *]?\S|(MD5|SHA\d+) ?\(.+\) ?= [0-9a-f]{32})")
_DUMP = re.compile(r"<mediawiki[\s>]|\A(<\?xml[^>]*>\s*)?(<\w+>\s*)?<page>\s*<title>")
_WIKIEXTRACTOR_DOC = re.compile(r"^\s?<doc .*title=", re.MULTILINE)
# A line that ends in a comma or an opening bracket is part of a longer JSON value.
_JSON_ARTICLE = re.compile(r'(?im)^(?!.*[,{\[] *\r?\n)\{[^{\n]*"text"\s*:(?!\s*\[)')

_DOC_TAG = re.compile(r"""\s*<doc (?:.*?["']\s*>|.*)""")
_DOC_TITLE = re.compile(r' title="(.*?)"(?: \w+="|\s*>\s*$)')
_EXTRACTOR_PLACEHOLDER = re.compile(r"\b(?:formula|codice)_\d+|(?:Section|BULLET)::::")
_MAX_LIST_CHARACTERS = 100_000


def read_documents(paths: Paths, encoding: str = "utf-8") -> Iterator[Article]:
    """Yield the articles of any sources that `sensetag index` reads, as plain text.

    Args:
        paths: A file or a folder, or several.
        encoding: The encoding of files of text.
    """
    for page in PageReader(paths, Reading(encoding=encoding)).pages(Workers()):
        parsed = page.parse()
        if isinstance(parsed, Article):
            yield parsed
        elif isinstance(parsed, SkippedPage):
            logger.info("Skipped %s", parsed)


class PageReader:
    """Reads the pages of some files and folders in order, and counts the bytes read so far.

    `excluded_folders` are passed over within those folders: the index may be written there.
    """

    def __init__(
        self, paths: Paths, reading: Reading | None = None, excluded_folders: Sequence[Path] = ()
    ) -> None:
        self.reading = reading or Reading()
        self._named_paths = as_paths(paths)
        self.files = _find_files(self._named_paths, excluded_folders)
        # A pipe has the size 0.
        self._sizes = {file: 0 if str(file) == "-" else file.stat().st_size for file in self.files}
        self.total_bytes = sum(self._sizes.values())
        self._finished_bytes = 0
        self._descriptor: int | None = None
        self._omissions = Omissions()

    @property
    def bytes_read(self) -> int:
        """The bytes read from the disk, so before any decompression."""
        if self._descriptor is None:
            return self._finished_bytes
        return self._finished_bytes + os.lseek(self._descriptor, 0, os.SEEK_CUR)

    def pages(self, workers: Workers) -> Iterator[UnparsedPage]:
        """Yield every page, and then log what the readers of documents left out."""
        for file in self.files:
            with open_bytes(file) as stream:
                self._descriptor = stream.fileno() if self._sizes[file] else None
                try:
                    yield from self._split_file(cast(BufferedReader, stream), file, workers)
                except EOFError as error:
                    raise cut_off(str(file)) from error
                finally:
                    self._descriptor = None
            self._finished_bytes += self._sizes[file]
        self._omissions.report()

    def _split_file(
        self, stream: BufferedReader, file: Path, workers: Workers
    ) -> Iterator[UnparsedPage]:
        """Yield a file's pages. The three sources that can be huge are parsed by the workers."""
        source = str(file)
        head = stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]
        # The marks of every format are ASCII, which this recovers from any encoding.
        start = head.replace(b"\0", b"").decode("ascii", errors="ignore").lstrip()
        encoding = self.reading.encoding
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        blocks = decode_blocks(stream, file, encoding)
        is_layout_given = self.reading.format or self.reading.text_column

        if start.startswith("<") and _DUMP.search(start):
            xml = decompress(stream, workers) if encoding == "utf-8" else map(str.encode, blocks)
            yield from split_dump(xml, source)
        elif _WIKIEXTRACTOR_DOC.search(start):
            yield from _split_extracted(blocks, source)
        elif start.startswith("{") and _JSON_ARTICLE.search(start) and not is_layout_given:
            yield from _split_json_lines(blocks, source)
        elif _CHECKSUMS.match(start) and file not in self._named_paths:
            logger.info("Left out %s: it lists checksums", file)
        else:
            yield from self._split_other_format(Source(file, encoding, stream))

    def _split_other_format(self, source: Source) -> Iterator[UnparsedPage]:
        try:
            for document, text_parts in self.reading.texts(source):
                yield from _split_document(document, text_parts)
            self._omissions.update(source.omissions)
        except InputError as error:
            # A file that was asked for by name must be readable; one in a folder is one bad page.
            if Path(error.source) in self._named_paths:
                raise
            reason = SensetagError(*error.problem).for_command_line
            yield SkippedPage(error.source, error.line, "", reason)


def _find_files(paths: Sequence[Path], excluded_folders: Sequence[Path]) -> list[Path]:
    """Return the files to read, each once, however many names it has."""
    files = {}
    for path in paths:
        for file in _readable_files(path, excluded_folders) if path.is_dir() else [path]:
            if _OFFSET_INDEX.search(file.name):
                logger.info("Left out %s: a dump's offset index is not needed", file)
            else:
                files[real_path(file)] = file
    return list(files.values())


def _readable_files(folder: Path, excluded_folders: Sequence[Path]) -> list[Path]:
    files = list(filter(Path.is_file, files_under(folder, excluded_folders)))
    stored_folders = [file.parent for file in files if _is_our_manifest(file)]
    readable = []
    others = []
    for file in files:
        suffix = ending_of(file)
        has_known_suffix = suffix in _FORMAT_SUFFIXES or _OTHER_SUFFIX.fullmatch(suffix)
        is_stored = any(map(file.is_relative_to, stored_folders))
        if has_known_suffix and not is_stored and not _COMPANION.fullmatch(file.name):
            readable.append(file)
        else:
            others.append(file)
    if not readable:
        raise SensetagError(
            f"{folder} holds no file with an ending such as .txt: name the files to read"
        )
    if others:
        logger.info("Left out %d file(s) of other types, such as %s", len(others), min(others))
    return readable


def _is_our_manifest(file: Path) -> bool:
    """Return whether a file marks its folder as a stored index, space or model."""
    if file.name != storage.MANIFEST:
        return False
    try:
        storage.read_manifest(file.parent)
    except SensetagError:
        return False
    return True


def _split_extracted(blocks: Iterable[str], source: str) -> Iterator[UnparsedPage]:
    """Yield the `<doc>` elements of wikiextractor, which are not well-formed XML."""
    first_line = None
    title = ""
    body: list[str] = []
    size = 0
    for number, line in split_lines(blocks, source):
        tag = _DOC_TAG.match(line)
        if tag:
            if first_line:
                yield SkippedPage(source, first_line, title, "it has no closing </doc>")
            found = _DOC_TITLE.search(tag[0][:2000])
            title = tidy_name(unescape(found[1])) if found else f"line {number}"
            first_line = number
            body = []
            size = 0
            # Other tools put the text, or all of the element, on the tag's line.
            line = line[tag.end() :]
        if first_line and line:
            size += len(line) + 1
            if size <= MAX_PAGE_BYTES:
                body.append(line)
            if line.rstrip().endswith("</doc>"):
                data = "\n".join(body).encode()
                page = RawPage(_parse_extracted, source, first_line, data, title)
                yield page if size <= MAX_PAGE_BYTES else page.skip(TOO_LARGE)
                first_line = None
    if first_line:
        raise cut_off(source)


def _parse_extracted(page: RawPage) -> Article | None:
    text = page.data.decode().rstrip().removesuffix("</doc>")
    return _clean_extracted(page.title, text)


def _clean_extracted(title: str, text: str) -> Article | None:
    """Return an article of wikiextractor's, or None for the empty page of a redirect."""
    # It escapes HTML, some of it twice.
    text = without_tags(unescape(unescape(text)))
    if "_" in text or "::::" in text:
        text = _EXTRACTOR_PLACEHOLDER.sub("", text)
    heading, _, rest = text.strip().partition("\n")
    if tidy_name(heading) == title:
        text = rest
    paragraphs = [line for line in text.strip().split("\n") if line.strip()]
    return Article(title, "\n".join(paragraphs)) if paragraphs else None


def _split_json_lines(blocks: Iterable[str], source: str) -> Iterator[RawPage]:
    """Yield each line unparsed: the workers parse it, and a broken one costs only its page."""
    for number, line in split_lines(blocks, source):
        if line.strip():
            yield RawPage(_parse_json, source, number, line.encode())


def _parse_json(page: RawPage) -> ParsedPage:
    try:
        fields = json.loads(page.data, strict=False)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        return page.skip("the line is not one whole JSON object")
    fields = {key.strip().lower(): value for key, value in fields.items()}
    if not isinstance(fields.get("text"), str):
        return page.skip('the object has no "text" that is a string')
    categories = fields.get("categories") or fields.get("category") or []
    if isinstance(categories, str):
        categories = list(_split_categories(categories))
    elif not isinstance(categories, list):
        categories = [categories]
    if not all(isinstance(category, str | int) for category in categories):
        return page.skip('"categories" is not a list of strings')

    text = _without_surrogates(fields["text"])
    title = f"line {page.line}"
    if fields.get("title") is not None:
        title = tidy_name(_without_surrogates(str(fields["title"])))
    is_from_wikiextractor = "revid" in fields or "curid=" in str(fields.get("url"))
    if is_from_wikiextractor:
        return _clean_extracted(tidy_name(unescape(title)), text)
    return Article(title, text, _tidy_categories(categories))


def _without_surrogates(text: str) -> str:
    """JSON can spell half of a character, which UTF-8 cannot store."""
    return text.encode(errors="ignore").decode()


def _tidy_categories(names: Iterable[object]) -> tuple[str, ...]:
    tidy_names = (tidy_name(_without_surrogates(str(name))) for name in names)
    return tuple(dict.fromkeys(filter(None, tidy_names)))


def _split_document(document: Document, text_parts: Iterable[str]) -> Iterator[RawPage]:
    """Yield a document of any format as one page, or as several if it is over the size limit."""
    cells = {name.strip().lower(): cell for name, cell in document.metadata.items()}
    title = cells.get("title") or f"{plain_name(document.source).stem} {document.name or ''}"
    title = tidy_name(title.encode(errors="replace").decode())
    categories = _split_categories(cells.get("categories") or cells.get("category") or "")
    # The categories are the first line of a page's data, so that its fingerprint covers them.
    first_line = "\t".join(categories).encode() + b"\n"

    def raw_page(text: bytearray, page_title: str) -> RawPage:
        return RawPage(_parse_document, document.source, None, first_line + text, page_title)

    page_number = 1
    text = bytearray()
    for part in text_parts:
        text += part.encode()
        if len(text) > MAX_PAGE_BYTES:
            last_space = max(text.rfind(b" "), text.rfind(b"\n"))
            end = last_space + 1 if last_space >= 0 else len(text)
            yield raw_page(text[:end], f"{title}, part {page_number}")
            del text[:end]
            page_number += 1
    if text.strip():
        yield raw_page(text, title if page_number == 1 else f"{title}, part {page_number}")


def _split_categories(cell: str) -> tuple[str, ...]:
    """Return the names in a list as JSON or pandas writes it, or between semicolons or bars."""
    if cell.startswith("[") and len(cell) < _MAX_LIST_CHARACTERS:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return _tidy_categories(ast.literal_eval(cell))
    return _tidy_categories(re.split("[;|]", cell))


def _parse_document(page: RawPage) -> Article:
    first_line, _, text = page.data.decode().partition("\n")
    categories = tuple(first_line.split("\t")) if first_line else ()
    # Text files are often wrapped, so only a blank line ends a paragraph.
    lines = LINE_END_HYPHEN.sub("", text).splitlines()
    unwrapped = " ".join(line.strip() or "\n" for line in lines)
    paragraphs = filter(None, map(str.strip, unwrapped.split("\n")))
    return Article(page.title, "\n".join(paragraphs), categories)
