"""Cuts a MediaWiki XML dump into pages, and parses each alone: a broken one stops nothing."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import partial
from xml.etree import ElementTree

from sensetag.core.errors import InputError
from sensetag.corpora.wikipedia.markup import MarkupError, read_wikitext
from sensetag.corpora.wikipedia.pages import (
    MAX_PAGE_BYTES,
    TOO_LARGE,
    Article,
    ParsedPage,
    RawPage,
    Redirect,
    Skipped,
    cut_off,
)
from sensetag.corpora.wikipedia.site import ARTICLE, Site

# XML escapes every `<` of a page's text, so these can only be the dump's own tags.
_PAGE_START, _PAGE_END, _DUMP_END = b"<page>", b"</page>", b"</mediawiki>"
_REVISION_START, _REVISION_END = b"<revision>", b"</revision>"
_PIECE_START = re.compile(rb"<(?:page|revision)>")
_ENDS_BYTES = 4096
# A whole dump may lack the text of a page here and there.
_STUBS_OF_A_STUB_DUMP = 100
_STUB = re.compile(rb'<text\b(?![^>]*bytes="0")[^>]*\b(?:bytes|id)="[^>]*/>')
_TIMESTAMP = re.compile(rb"<timestamp>([^<]*)")
_TITLE = re.compile(rb"<title>([^<]*)")
_REDIRECT = re.compile(r"\s*#redirect\s*:?\s*\[\[", re.IGNORECASE)
_FIRST_LINK = re.compile(r"\[\[:?([^\[\]|]*)")


def split_dump(blocks: Iterable[bytes], source: str) -> Iterator[RawPage | Skipped]:
    """The pages of a dump in UTF-8, of any schema."""
    pieces = _with_newest_revisions(_split_into_pieces(blocks))
    last, _ = next(pieces)
    parser = partial(_parse_page, _read_site(last, source))
    unclosed, stubs, has_text = None, 0, False
    for last, too_large in pieces:
        has_text = has_text or not _STUB.search(last)
        stubs += not has_text
        if stubs == _STUBS_OF_A_STUB_DUMP:
            break
        # A page with no end is broken if another follows, and otherwise is where the file was cut.
        if unclosed:
            yield unclosed
        end = last.rfind(_PAGE_END)
        page = RawPage(parser, source, None, last[: end + len(_PAGE_END)])
        unclosed = _skip(page, last, "it has no closing </page>") if end < 0 else None
        if not unclosed:
            yield _skip(page, last, TOO_LARGE) if too_large else page
    if stubs and not has_text:
        problem = "this is a stub dump, which has no text. Use a pages-articles dump"
        raise InputError(source, None, problem)
    if _DUMP_END not in last:
        raise cut_off(source)
    if unclosed:
        yield unclosed


def _with_newest_revisions(pieces: Iterator[tuple[bytes, bool]]) -> Iterator[tuple[bytes, bool]]:
    """The header, and each page with no revision but its newest: a history can be gigabytes."""
    (head, too_large), revision, date, tail = next(pieces), b"", b"", b""
    for piece, is_large in pieces:
        if piece.startswith(_PAGE_START):
            yield head + revision + tail, too_large
            head, too_large, revision, date, tail = piece, is_large, b"", b"", b""
            continue
        body, end, tail = piece.rpartition(_REVISION_END)
        found = _TIMESTAMP.search(body, 0, _ENDS_BYTES)
        if (written := found[1] if found else date) >= date:
            revision, date, too_large = body + end, written, is_large
    yield head + revision + tail, too_large


def _split_into_pieces(blocks: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
    """The dump, cut before each page and revision. Of a piece too large, only the ends are kept."""
    pending, too_large = bytearray(), False
    for block in blocks:
        start, searched = 0, max(len(pending) - len(_REVISION_START) + 1, 1)
        pending += block
        for end in [found.start() for found in _PIECE_START.finditer(pending, searched)]:
            yield bytes(pending[start:end]), too_large or end - start > MAX_PAGE_BYTES
            start, too_large = end, False
        del pending[:start]
        if len(pending) > MAX_PAGE_BYTES + len(_REVISION_START):
            del pending[_ENDS_BYTES:-_ENDS_BYTES]
            too_large = True
    yield bytes(pending), too_large or len(pending) > MAX_PAGE_BYTES


def _read_site(header: bytes, source: str) -> Site:
    start, end = header.find(b"<siteinfo>"), header.find(b"</siteinfo>")
    if min(start, end) < 0:
        return Site()
    try:
        return Site.from_siteinfo(ElementTree.fromstring(header[start:end] + b"</siteinfo>"))
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        problem = f"its <siteinfo> is broken ({error}). Download it again, or give its --encoding"
        raise InputError(source, header.count(b"\n", 0, start) + 1, problem) from error


def _skip(page: RawPage, data: bytes, reason: str) -> Skipped:
    found = _TITLE.search(data, 0, _ENDS_BYTES)
    title = html.unescape(found[1].decode(errors="replace")) if found else "untitled"
    return page._replace(title=title).skip(reason)


def _parse_page(site: Site, page: RawPage) -> ParsedPage | None:
    try:
        element = ElementTree.fromstring(page.data)
    except ElementTree.ParseError as error:
        return _skip(page, page.data, f"its XML is broken ({error.msg.partition(':')[0]})")
    title = element.findtext("title", "").strip()
    # Schemas before 0.6 have no <ns>, and those before 0.4 no <redirect>.
    if element.findtext("ns", str(site.namespace(title))).strip() != str(ARTICLE):
        return None
    newest = element.find("revision")
    if not title or newest is None:
        return _skip(page, page.data, "it has no title or no revision")
    if newest.findtext("model", "wikitext") != "wikitext":
        return None
    wikitext, redirect = newest.findtext("text", ""), element.find("redirect")
    if redirect is not None or _REDIRECT.match(wikitext):
        link = _FIRST_LINK.search(wikitext)
        stated = redirect.get("title") if redirect is not None else None
        return Redirect(title, stated or site.normalise(link[1] if link else ""))
    if not wikitext and _STUB.search(page.data):
        return _skip(page, page.data, "the dump lacks its text")
    try:
        return Article(title, *read_wikitext(wikitext, site))
    except MarkupError as error:
        return _skip(page, page.data, str(error))
