"""E-books: the chapters in their reading order."""

import posixpath
from typing import TYPE_CHECKING

from sensetag.core.errors import InputError
from sensetag.core.files import decode
from sensetag.corpora.formats.extraction import ProseWriter
from sensetag.corpora.formats.html import read_html
from sensetag.corpora.formats.text import Prose
from sensetag.corpora.formats.xml import parse_xml
from sensetag.corpora.source import (
    Source,
    declared_encoding,
    has_words,
    is_archive,
    parsing,
    read_checked,
)

if TYPE_CHECKING:
    from zipfile import ZipFile

_ENCRYPTION = "META-INF/encryption.xml"


class Epub(Prose):
    name = "epub"
    title = "EPUB"
    suffixes = (".epub",)

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return is_archive(source, cls.suffixes, b"application/epub+zip")

    @classmethod
    def extract(cls, source: Source, writer: ProseWriter) -> None:
        from zipfile import ZipFile

        with parsing(source, cls.title), ZipFile(read_checked(source)) as book:
            chapters = _chapter_names(book)
            if _encrypted_names(book).intersection(chapters):
                raise InputError(source.name, None, "it is locked by DRM. Give a copy that is not")
            for name in chapters:
                data = book.read(name)
                html = "".join(decode([data], source.name, declared_encoding(data)))
                read_html(html, source.name, writer)
        if not has_words(writer.text) and not writer.omissions:
            problem = "its chapters hold no text. If they are images, run OCR on them first"
            raise InputError(source.name, None, problem)


def _chapter_names(book: "ZipFile") -> list[str]:
    """Return the members that the book's spine lists, each once, without images."""
    from urllib.parse import unquote

    container = parse_xml(book.read("META-INF/container.xml"))
    package_name = container.find(".//{*}rootfile").get("full-path")
    package = parse_xml(book.read(package_name))
    items = {item.get("id"): item for item in package.iter("{*}item")}
    members = set(book.namelist())
    names = []
    for reference in package.iter("{*}itemref"):
        item = items[reference.get("idref")]
        if item.get("media-type", "html").endswith(("html", "xml", "document")):
            name = posixpath.join(posixpath.dirname(package_name), unquote(item.get("href")))
            name = posixpath.normpath(name)
            # No text is lost with a table of contents.
            if name in members or "nav" not in item.get("properties", ""):
                names.append(name)
    return list(dict.fromkeys(names))


def _encrypted_names(book: "ZipFile") -> set[str]:
    """Return the members that are encrypted. In a book without DRM, fonts may be."""
    from urllib.parse import unquote

    if _ENCRYPTION not in book.namelist():
        return set()
    references = parse_xml(book.read(_ENCRYPTION)).iter("{*}CipherReference")
    return {unquote(reference.get("URI", "")) for reference in references}
