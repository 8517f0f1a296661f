"""E-books: the chapters in their reading order."""

import posixpath

from sensetag.core.decoding import decode
from sensetag.core.errors import InputError
from sensetag.corpora.formats.archives import is_archive, parsing, read_checked
from sensetag.corpora.formats.html import html_prose
from sensetag.corpora.formats.text import Prose
from sensetag.corpora.formats.xml import parse_xml
from sensetag.corpora.source import Source, declared_encoding


class Epub(Prose):
    name, title = "epub", "EPUB"
    suffixes = (".epub",)

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return is_archive(source, cls.suffixes, b"application/epub+zip")

    @classmethod
    def prose(cls, source: Source) -> str:
        import zipfile
        from urllib.parse import unquote

        with parsing(source, cls.title), zipfile.ZipFile(read_checked(source)) as book:
            container = parse_xml(book.read("META-INF/container.xml"))
            path = container.find(".//{*}rootfile").get("full-path")
            package = parse_xml(book.read(path))
            items = {item.get("id"): item for item in package.iter("{*}item")}
            spine = (items[each.get("idref")] for each in package.iter("{*}itemref"))
            links = [
                item.get("href")
                for item in spine
                if "html" in item.get("media-type", "html")
                and "nav" not in item.get("properties", "")
            ]
            has_locks = "META-INF/encryption.xml" in book.namelist()
            locks = book.read("META-INF/encryption.xml") if has_locks else b""
            if any(link.encode() in locks for link in links):
                raise InputError(source.name, None, "it is locked by DRM. Give a copy that is not")
            folder, chapters = posixpath.dirname(path), []
            for name in dict.fromkeys(
                posixpath.normpath(posixpath.join(folder, unquote(link))) for link in links
            ):
                data = book.read(name)
                text = "".join(decode([data], source.name, declared_encoding(data)))
                chapters.append(html_prose(text, source.name))
        return "\n\n".join(filter(None, chapters))
