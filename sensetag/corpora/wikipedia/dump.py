"""Cuts a MediaWiki XML dump into pages, and parses each alone: a broken one stops nothing."""

import bz2
import html
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, NamedTuple
from xml.etree import ElementTree

from sensetag.core.errors import InputError, Option
from sensetag.core.parallel import Workers
from sensetag.corpora.wikipedia.articles import (
    MAX_PAGE_BYTES,
    TOO_LARGE,
    Article,
    ParsedPage,
    RawPage,
    Redirect,
    SkippedPage,
    UnparsedPage,
    cut_off,
)
from sensetag.corpora.wikipedia.wikitext import ARTICLE, Site, WikitextError, read_wikitext

# XML escapes every `<` of a page's text, so these can only be the dump's own tags.
_PAGE_START = b"<page>"
_PAGE_END = b"</page>"
_REVISION_START = b"<revision>"
_REVISION_END = b"</revision>"
_DUMP_END = b"</mediawiki>"
_PIECE_START = re.compile(rb"<(?:page|revision)>")
# A page's title and a revision's date lie within so many bytes of its start.
_EDGE_BYTES = 4096
_TIMESTAMP = re.compile(rb"<timestamp>([^<]*)")
_TITLE = re.compile(rb"<title>([^<]*)")

# A stub gives the size of a page's text, and not the text. A whole dump may have a few.
_STUB = re.compile(rb'<text\b(?![^>]*bytes="0")[^>]*\b(?:bytes|id)="[^>]*/>')
_MAX_LEADING_STUBS = 100
_REDIRECT = re.compile(r"\s*#redirect\s*:?\s*\[\[", re.IGNORECASE)
_FIRST_LINK = re.compile(r"\[\[:?([^\[\]|]*)")

_BZ2_STREAM_START = b"BZh91AY&SY"
_BLOCK_BYTES = 1 << 18
# Wikimedia's streams hold 100 pages each, and are far below both.
_MAX_PACKED_BYTES = 4 << 20
_MAX_UNPACKED_BYTES = 32 << 20


class _Piece(NamedTuple):
    """A stretch of a dump's XML. Of one that is too large, only both edges are kept."""

    xml: bytes
    is_too_large: bool


def split_dump(blocks: Iterable[bytes], source: str) -> Iterator[UnparsedPage]:
    """Yield the pages of a dump in UTF-8, of any schema.

    Raises:
        CutOffError: After the last whole page, if the dump ends early.
    """
    pieces = _keep_newest_revisions(_split_into_pieces(blocks))
    piece = next(pieces)
    parser = partial(_parse_page, _read_site(piece.xml, source))
    unclosed_page = None
    leading_stubs = 0
    has_text = False
    for piece in pieces:
        has_text = has_text or not _STUB.search(piece.xml)
        if not has_text:
            leading_stubs += 1
            if leading_stubs == _MAX_LEADING_STUBS:
                break
        # A page with no end is broken if another follows, and otherwise is where the file was cut.
        if unclosed_page:
            yield unclosed_page
            unclosed_page = None
        end = piece.xml.rfind(_PAGE_END)
        if end < 0:
            unclosed_page = _skip(source, piece.xml, "it has no closing </page>")
        elif piece.is_too_large:
            yield _skip(source, piece.xml, TOO_LARGE)
        else:
            yield RawPage(parser, source, None, piece.xml[: end + len(_PAGE_END)])
    if leading_stubs and not has_text:
        problem = "this is a stub dump, which has no text. Use a pages-articles dump"
        raise InputError(source, None, problem)
    if _DUMP_END not in piece.xml:
        raise cut_off(source)
    if unclosed_page:
        yield unclosed_page


def _split_into_pieces(blocks: Iterable[bytes]) -> Iterator[_Piece]:
    """Yield the dump, cut before each page and each revision."""
    pending = bytearray()
    is_trimmed = False
    for block in blocks:
        # A tag may straddle two blocks, and the tag at 0 has been seen.
        search_start = max(len(pending) - len(_REVISION_START) + 1, 1)
        pending += block
        ends = [tag.start() for tag in _PIECE_START.finditer(pending, search_start)]
        start = 0
        for end in ends:
            yield _Piece(bytes(pending[start:end]), is_trimmed or end - start > MAX_PAGE_BYTES)
            start = end
            is_trimmed = False
        del pending[:start]
        if len(pending) > MAX_PAGE_BYTES + len(_REVISION_START):
            del pending[_EDGE_BYTES:-_EDGE_BYTES]
            is_trimmed = True
    yield _Piece(bytes(pending), is_trimmed or len(pending) > MAX_PAGE_BYTES)


def _keep_newest_revisions(pieces: Iterator[_Piece]) -> Iterator[_Piece]:
    """Yield the header, then each page with only its newest revision: a history is gigabytes."""
    head, is_too_large = next(pieces)
    newest_revision = newest_date = tail = b""
    for piece in pieces:
        if piece.xml.startswith(_PAGE_START):
            yield _Piece(head + newest_revision + tail, is_too_large)
            head, is_too_large = piece
            newest_revision = newest_date = tail = b""
            continue
        revision, closing_tag, tail = piece.xml.rpartition(_REVISION_END)
        timestamp = _TIMESTAMP.search(revision, 0, _EDGE_BYTES)
        date = timestamp[1] if timestamp else newest_date
        if date >= newest_date:
            newest_revision = revision + closing_tag
            newest_date = date
            is_too_large = piece.is_too_large
    yield _Piece(head + newest_revision + tail, is_too_large)


def _read_site(header: bytes, source: str) -> Site:
    start = header.find(b"<siteinfo>")
    end = header.find(b"</siteinfo>")
    if start < 0 or end < 0:
        return Site()
    try:
        return Site.from_siteinfo(ElementTree.fromstring(header[start:end] + b"</siteinfo>"))
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        line = header.count(b"\n", 0, start) + 1
        problem = f"its <siteinfo> is broken ({error}). Download it again, or give its "
        raise InputError(source, line, problem, Option("encoding")) from error


def _skip(source: str, xml: bytes, reason: str) -> SkippedPage:
    found = _TITLE.search(xml, 0, _EDGE_BYTES)
    title = html.unescape(found[1].decode(errors="replace")) if found else "untitled"
    return SkippedPage(source, None, title, reason)


def _parse_page(site: Site, page: RawPage) -> ParsedPage:
    skip = partial(_skip, page.source, page.data)
    try:
        element = ElementTree.fromstring(page.data)
    except ElementTree.ParseError as error:
        return skip(f"its XML is broken ({error.msg.partition(':')[0]})")
    title = element.findtext("title", "").strip()
    # Schemas before 0.6 have no <ns>, and those before 0.4 no <redirect>.
    namespace = element.findtext("ns", str(site.namespace(title)))
    if namespace.strip() != str(ARTICLE):
        return None
    revision = element.find("revision")
    if not title or revision is None:
        return skip("it has no title or no revision")
    if revision.findtext("model", "wikitext") != "wikitext":
        return None
    wikitext = revision.findtext("text", "")
    redirect = element.find("redirect")
    if redirect is not None and redirect.get("title"):
        return Redirect(title, redirect.attrib["title"])
    if redirect is not None or _REDIRECT.match(wikitext):
        link = _FIRST_LINK.search(wikitext)
        return Redirect(title, site.normalise(link[1]) if link else "")
    if not wikitext and _STUB.search(page.data):
        return skip("the dump lacks its text")
    try:
        text, categories = read_wikitext(wikitext, site)
    except WikitextError as error:
        return skip(str(error))
    return Article(title, text, categories)


def decompress(stream: IO[bytes], workers: Workers) -> Iterator[bytes]:
    """Yield the content of a file that `open_bytes` opened, in blocks.

    bz2 is too slow for one process, so the workers unpack the streams of a multistream dump.
    """
    if not (isinstance(stream, bz2.BZ2File) and workers.submit and stream.seekable()):
        yield from _read_blocks(stream)
        return
    # Sharing the descriptor keeps its position true as a measure of progress.
    with open(stream.fileno(), "rb", buffering=0, closefd=False) as packed:
        packed.seek(0)
        packed_bytes_done = 0
        for packed_bytes, content in workers.map(_unpack, _whole_streams(packed)):
            if content is None:
                break
            packed_bytes_done += packed_bytes
            yield content
        # A long stream, and any fault, are left to the ordinary reader.
        packed.seek(packed_bytes_done)
        if packed_bytes_done < os.fstat(packed.fileno()).st_size:
            with bz2.BZ2File(packed) as rest:
                yield from _read_blocks(rest)


def _read_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    # `read` would lose what it has gathered when it meets a cut.
    read = getattr(stream, "read1", stream.read)
    return iter(partial(read, _BLOCK_BYTES), b"")


def _whole_streams(packed: IO[bytes]) -> Iterator[bytes]:
    """Yield runs of whole bz2 streams, up to the last stream or to one that is too long."""
    pending = b""
    for block in _read_blocks(packed):
        pending += block
        last_start = pending.rfind(_BZ2_STREAM_START)
        if last_start > 0:
            yield pending[:last_start]
            pending = pending[last_start:]
        if len(pending) >= _MAX_PACKED_BYTES:
            return


def _unpack(streams: bytes) -> tuple[int, bytes | None]:
    """Return the size of some bz2 streams, and their content: None if it is broken or too long."""
    content = b""
    rest = streams
    while rest:
        decompressor = bz2.BZ2Decompressor()
        try:
            content += decompressor.decompress(rest, _MAX_UNPACKED_BYTES - len(content))
        except OSError:
            return len(streams), None
        if not decompressor.eof:
            return len(streams), None
        rest = decompressor.unused_data
    return len(streams), content
