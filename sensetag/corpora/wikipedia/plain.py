"""Sources with no wiki markup: wikiextractor output, JSON Lines and any other documents."""

import ast
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress

from sensetag.core.files import plain_name, split_lines
from sensetag.corpora.document import Document
from sensetag.corpora.text.words import LINE_END_HYPHEN
from sensetag.corpora.wikipedia.markup import without_tags
from sensetag.corpora.wikipedia.pages import (
    MAX_PAGE_BYTES,
    TOO_LARGE,
    Article,
    RawPage,
    Skipped,
    cut_off,
)
from sensetag.corpora.wikipedia.site import unescape

_DOC_TITLE = re.compile(r' title="(.*?)"(?: \w+="|\s*>\s*$)')
_PLACEHOLDER = re.compile(r"\b(?:formula|codice)_\d+|(?:Section|BULLET)::::")
_MAX_LIST_CHARACTERS = 100_000
_SURROGATE = re.compile("[\ud800-\udfff]")


def tidy_name(name: str) -> str:
    """A title or category with its accents composed and its spaces single."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def split_extracted(blocks: Iterable[str], source: str) -> Iterator[RawPage | Skipped]:
    """The `<doc>` elements of wikiextractor, which are not well-formed XML."""
    start, title, size = 0, "", 0
    body: list[str] = []
    for number, line in split_lines(blocks, source):
        if line.lstrip().startswith("<doc "):
            if start:
                yield Skipped(source, start, title, "it has no closing </doc>")
            found = _DOC_TITLE.search(line[:2000])
            title = tidy_name(unescape(found[1])) if found else f"line {number}"
            start, size, body = number, 0, []
        elif start:
            size += len(line) + 1
            if size <= MAX_PAGE_BYTES:
                body.append(line)
            if line.rstrip().endswith("</doc>"):
                page = RawPage(_parse_extracted, source, start, "\n".join(body).encode(), title)
                yield page if size <= MAX_PAGE_BYTES else page.skip(TOO_LARGE)
                start = 0
    if start:
        raise cut_off(source)


def _parse_extracted(page: RawPage) -> Article | None:
    return _extracted(page.title, page.data.decode().rstrip().removesuffix("</doc>"))


def _extracted(title: str, text: str) -> Article | None:
    """wikiextractor escapes HTML, some of it twice, and writes a redirect as an empty page."""
    text = without_tags(unescape(unescape(text)))
    if "_" in text or "::::" in text:
        text = _PLACEHOLDER.sub("", text)
    heading, _, rest = text.strip().partition("\n")
    lines = (rest if tidy_name(heading) == title else text).strip().split("\n")
    return Article(title, "\n".join(filter(str.strip, lines))) if any(lines) else None


def split_json_lines(blocks: Iterable[str], source: str) -> Iterator[RawPage]:
    for number, line in split_lines(blocks, source):
        if line.strip():
            yield RawPage(_parse_json, source, number, line.encode())


def _parse_json(page: RawPage) -> Article | Skipped | None:
    try:
        fields = json.loads(page.data, strict=False)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        return page.skip("the line is not one whole JSON object")
    fields = {key.strip().lower(): value for key, value in fields.items()}
    text, title = fields.get("text"), fields.get("title")
    if not isinstance(text, str):
        return page.skip('the object has no "text" that is a string')
    categories = fields.get("categories") or fields.get("category") or []
    categories = categories if isinstance(categories, list) else [categories]
    if not all(isinstance(category, str | int) for category in categories):
        return page.skip('"categories" is not a list of strings')
    # JSON can spell half of a character, which UTF-8 cannot store.
    title, *categories = (
        tidy_name(_SURROGATE.sub("", str(name)))
        for name in (f"line {page.line}" if title is None else title, *categories)
    )
    text = text.encode(errors="ignore").decode()
    if "revid" in fields or "curid=" in str(fields.get("url")):
        return _extracted(tidy_name(unescape(title)), text)
    return Article(title, text, tuple(dict.fromkeys(filter(None, categories))))


def split_document(document: Document, parts: Iterable[str]) -> Iterator[RawPage]:
    """A document of any format as one page, or as several if it is over the size limit."""
    cells = {name.strip().lower(): cell for name, cell in document.metadata.items()}
    name = cells.get("title") or f"{plain_name(document.source).stem} {document.name or ''}"
    title = tidy_name(name.encode(errors="replace").decode())
    # The first line of a page's data lists its categories.
    listed = _categories(cells.get("categories") or cells.get("category") or "")
    heading = "\t".join(listed).encode(errors="ignore") + b"\n"
    number, data = 1, bytearray()

    def page(size: int, is_whole: bool) -> RawPage:
        own_title = title if is_whole else f"{title}, part {number}"
        return RawPage(_parse_document, document.source, None, heading + data[:size], own_title)

    for part in parts:
        data += part.encode()
        if len(data) > MAX_PAGE_BYTES:
            end = max(data.rfind(b" "), data.rfind(b"\n")) + 1 or len(data)
            yield page(end, False)
            del data[:end]
            number += 1
    if data.strip():
        yield page(len(data), number == 1)


def _categories(cell: str) -> list[str]:
    """The names in a list as JSON or pandas writes it, or between semicolons or bars."""
    names: Iterable[object] = re.split("[;|]", cell)
    if cell.startswith("[") and len(cell) < _MAX_LIST_CHARACTERS:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            names = list(ast.literal_eval(cell))
    return list(dict.fromkeys(filter(None, (tidy_name(str(name)) for name in names))))


def _parse_document(page: RawPage) -> Article:
    categories, _, text = page.data.decode().partition("\n")
    # Text files are often wrapped, so only a blank line ends a paragraph.
    lines = (line.strip() or "\n" for line in LINE_END_HYPHEN.sub("", text).splitlines())
    paragraphs = (paragraph.strip() for paragraph in " ".join(lines).split("\n"))
    names = tuple(filter(None, categories.split("\t")))
    return Article(page.title, "\n".join(filter(None, paragraphs)), names)
