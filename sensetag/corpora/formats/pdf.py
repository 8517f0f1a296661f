"""PDF (extra `documents`): the text of the pages, without running heads and page numbers."""

import logging
import re
from collections import Counter
from contextlib import closing
from typing import Any

from sensetag.core.errors import InputError
from sensetag.corpora.formats.archives import parsing
from sensetag.corpora.formats.text import Prose
from sensetag.corpora.source import Source

logger = logging.getLogger(__name__)

_PAGE_NUMBER = re.compile(r"(?:page )?#(?: ?(?:of|/) ?#)?|[-–] ?# ?[-–]", re.I)
_MIN_REPEATS = 3
# PDFium may break the line on either side of a raised number.
_POSSIBLE_MARK = re.compile(r"(?<=[^\s\d])(?:\r\n)?(\d{1,3}(?:[,–-]\d{1,3})*)(\r\n(?=.))?")


class Pdf(Prose):
    name, title = "pdf", "PDF"
    suffixes = (".pdf",)

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return b"%PDF-" in source.head[: 1024 if source.suffix == ".pdf" else 5]

    @classmethod
    def prose(cls, source: Source) -> str:
        with parsing(source, cls.title):
            import pypdfium2

            pages = []
            with closing(pypdfium2.PdfDocument(source.data())) as document:
                for page in document:
                    with closing(page):
                        pages.append(_lines(_without_marks(page.get_textpage())))
        if not any(pages):
            problem = "it has only images of its pages. Run OCR on it first, as with ocrmypdf"
            raise InputError(source.name, None, problem)
        if blank := pages.count([]):
            logger.info("%s: %d of its %d pages have no text", source.name, blank, len(pages))
        return "\n".join(line for page in _without_margins(pages) for line in page)


def _without_marks(page: Any) -> str:
    """The text of a page, without the raised numbers of footnotes and citations."""
    text: str = page.get_text_range(0, page.count_chars())

    def rise(before: int, at: int) -> float:
        """How far a character stands above one to its left, in heights of that one."""
        (left, bottom, _, top), box = (page.get_charbox(each, loose=True) for each in (before, at))
        return float(box[1] - bottom) / max(top - bottom, 1) if box[0] > left else -1

    def unless_raised(found: re.Match[str]) -> str:
        if not 0.2 < rise(found.start() - 1, found.start(1)) < 1:
            return found[0]
        goes_on = found[2] and abs(rise(found.start() - 1, found.end())) < 0.2
        return " " if goes_on else found[2] or ""

    # Otherwise places in the text are not those of the characters.
    return _POSSIBLE_MARK.sub(unless_raised, text) if len(text) == page.count_chars() else text


def _lines(text: str) -> list[str]:
    # PDFium marks the hyphen at the end of a line, and drops the line break.
    text = re.sub("[\x02\ufffe]", "-\n", text).replace("\0", "")
    return [line.strip() for line in text.splitlines() if line.strip()]


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """A line at a page's edge goes if it is a page number, or a heading that many pages have."""
    for edge in (0, -1, 0, -1):
        shapes = [re.sub(r"\d+", "#", page[edge]) if len(page) > 1 else "" for page in pages]
        counts = Counter(shapes)
        for page, shape in zip(pages, shapes, strict=True):
            # A book's running head changes with the chapter, so only its number repeats widely.
            repeats = counts[shape] >= max(_MIN_REPEATS, 0 if "#" in shape else len(pages) / 4)
            is_prose = shape.endswith((".", "!", "?", "”", '"'))
            if shape and (_PAGE_NUMBER.fullmatch(shape) or (repeats and not is_prose)):
                del page[edge]
    return pages
