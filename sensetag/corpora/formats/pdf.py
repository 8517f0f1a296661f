"""PDF (extra `documents`): the text of the pages, without running heads and page numbers.

A PDF marks nothing, so the position and the size of each line tell what it is.
"""

import logging
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from sensetag.core.errors import InputError
from sensetag.corpora.formats.extraction import (
    FOOTNOTE_MARKS,
    Gap,
    ProseWriter,
    read_superscript,
)
from sensetag.corpora.formats.text import Prose
from sensetag.corpora.source import Omissions, Source, parsing

logger = logging.getLogger(__name__)

# PDFium allows no two calls at once, even on different documents.
_PDFIUM_LOCK = threading.Lock()

# PDFium marks the hyphen at the end of a line, and drops the line break.
_LINE = r"[^\r\n\x02\ufffe]+[\x02\ufffe]?"
# PDFium may break the line on either side of a raised number.
_POSSIBLE_SUPERSCRIPT = r"(?<=\S)(?:\r\n|(?P<space> ))?(?P<start>[-−]?\d)"
_IN_SUPERSCRIPT = "0123456789,.–-−+"
# TeX draws an accent and its letter as two characters.
_ACCENTS = "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛"
_COMBINING_ACCENTS = str.maketrans(
    _ACCENTS,
    "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
)
_POSSIBLE_DROP_CAP = r"(?m)^[\"“‘]?(?P<letter>[A-ZÀ-Þ])(?: +|(?=\r)|\Z)"
_FIRST_WORD = r"(?m)^(?:[\"“‘]?[A-ZÀ-Þ] +)?([^\W\d_]+)"
_PAGE_NUMBER = r"(?i:page |p\. ?)?[-–—\[ ]*(?:\d+|[ivxlc]+)[-–—\] ]*(?: ?(?:of|/) ?\d+)?"

# How many lines at the top and at the bottom of a page may be running heads.
_EDGE_LINES = 3
_LINE_CHARACTERS = 120
_MARGIN_SHARE = 0.15
_MIN_REPEATS = 3
_HEAD_WORDS = 6
# In multiples of the usual distance between lines, or of their usual height.
_WIDE_GAP = 1.4
_LARGE_TYPE = 1.2
_SMALL_TYPE = 0.92
_DROP_CAP_TYPE = 1.8

# A line's text, its height on the page, and how far a number in it is from the page's index.
_Key = tuple[str, int, int | None]


class _Box(NamedTuple):
    """The room that a character has in its font, in points from the page's lower left corner."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return max(self.top - self.bottom, 1)


@dataclass(eq=False)
class _Line:
    text: str
    page: int
    bottom: float
    height: float
    # "top" or "bottom", if the line is in that margin.
    margin: str | None


class Pdf(Prose):
    name = "pdf"
    title = "PDF"
    suffixes = (".pdf",)

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return b"%PDF-" in source.head[: 1024 if source.suffix == ".pdf" else 5]

    @classmethod
    def extract(cls, source: Source, writer: ProseWriter) -> None:
        data = source.data()
        pages = []
        with parsing(source, cls.title), _PDFIUM_LOCK:
            import pypdfium2

            with closing(pypdfium2.PdfDocument(data)) as document:
                for number, page in enumerate(document):
                    with closing(page), closing(page.get_textpage()) as characters:
                        pages.append(_PageReader(page, characters, writer.omissions).lines(number))
        if not any(pages):
            problem = "it has only images of its pages. Run OCR on it first, as with ocrmypdf"
            raise InputError(source.name, None, problem)
        blank = pages.count([])
        if blank:
            logger.info("%s: %d of its %d pages have no text", source.name, blank, len(pages))
        _Layout(pages).write(writer)


class _PageReader:
    """Mends the text of one page. Each character keeps its index, by which its box is found."""

    def __init__(self, page: Any, characters: Any, omissions: Omissions) -> None:
        self._page = page
        self._characters = characters
        self._omissions = omissions
        self._is_sideways = page.get_rotation() in (90, 270)
        self._text = _indexed_text(characters)
        # What each character becomes.
        self._mended = list(self._text)

    def lines(self, page_number: int) -> list[_Line]:
        """Return the lines that have text, in the order that the file stores them."""
        self._compose_accents()
        self._read_superscripts()
        self._join_drop_caps()
        page = self._upright(self._page.get_bbox())
        # A line break that has been mended away no longer ends a line.
        kept = zip(self._text, self._mended, strict=True)
        layout = "".join(old if old == new else " " for old, new in kept)
        lines = []
        for found in re.finditer(_LINE, layout):
            text = "".join(self._mended[found.start() : found.end()])
            text = re.sub("[\x02\ufffe]", "-", text).replace("\0", "").strip()
            if text:
                # The first and last characters may be a drop cap and a superscript.
                middle = re.compile(r"\S").search(layout, sum(found.span()) // 2, found.end())
                box = self._box(middle.start() if middle else found.start())
                lines.append(_Line(text, page_number, box.bottom, box.height, _margin(box, page)))
        return lines

    def _box(self, index: int) -> _Box:
        return self._upright(self._characters.get_charbox(index, loose=True))

    def _upright(self, corners: Sequence[float]) -> _Box:
        left, bottom, right, top = corners
        if self._is_sideways:
            return _Box(bottom, -right, top, -left)
        return _Box(left, bottom, right, top)

    def _replace(self, start: int, end: int, text: str) -> None:
        self._mended[start:end] = [text] + [""] * (end - start - 1)

    def _compose_accents(self) -> None:
        """Put each accent on the letter that is drawn in the same place, if there is one."""
        for accent in re.finditer(f"[{_ACCENTS}]", self._text):
            letter = self._letter_under(accent.start())
            if letter is not None:
                base = self._mended[letter].replace("ı", "i")
                composed = base + accent[0].translate(_COMBINING_ACCENTS)
                self._mended[letter] = unicodedata.normalize("NFC", composed)
                self._mended[accent.start()] = ""
                self._drop_false_spaces(letter)

    def _drop_false_spaces(self, letter: int) -> None:
        """Drop the spaces that PDFium adds around an accent, if the letters beside them touch."""
        gaps = re.compile(rf"(?<=\S)[ {_ACCENTS}]+(?=\S)")
        for gap in gaps.finditer(self._text, max(letter - 3, 0), letter + 5):
            before = self._box(gap.start() - 1)
            if abs(self._box(gap.end()).left - before.right) < before.height / 10:
                for index in range(*gap.span()):
                    self._mended[index] = self._mended[index].strip()

    def _letter_under(self, index: int) -> int | None:
        """Return the index of the letter that an accent is drawn on, or None."""
        accent = self._box(index)
        centre = (accent.left + accent.right) / 2
        # PDFium may move an accent to the end of its line. Those of ASCII are mostly code.
        reach = 1 if self._text[index].isascii() else _LINE_CHARACTERS
        nearby = range(max(index - reach, 0), min(index + reach + 1, len(self._text)))
        for other in sorted(nearby, key=lambda other: abs(other - index)):
            if self._text[other].isalpha() and self._text[other] not in _ACCENTS:
                letter = self._box(other)
                is_level = abs(letter.bottom - accent.bottom) < letter.height / 2
                if is_level and letter.left < centre < letter.right:
                    return other
        return None

    def _read_superscripts(self) -> None:
        """Leave out the raised numbers of footnotes and citations, and keep exponents."""
        end = 0
        for found in re.finditer(_POSSIBLE_SUPERSCRIPT, self._text):
            base = found.start() - 1
            start = found.start("start")
            if start < end or not self._is_raised(base, start):
                continue
            end = found.end()
            while self._may_be_in_superscript(end) and self._is_raised(base, end):
                end += 1
            self._mend_break_after_superscript(base, end)
            before = self._text[max(base - 20, 0) : base + 1] + (found["space"] or "")
            after = "".join(self._mended[end : end + 20])
            kept = read_superscript(self._text[start:end], before, after)
            if not found["space"]:
                self._replace(found.start(), end, kept or "")
                if kept is None:
                    self._omissions.add(FOOTNOTE_MARKS, self._text[start:end])
            elif kept:
                # After a space a number may only seem raised, as beside `≤`, so it always stays.
                self._replace(start, end, kept)

    def _may_be_in_superscript(self, index: int) -> bool:
        return index < len(self._text) and self._text[index] in _IN_SUPERSCRIPT

    def _mend_break_after_superscript(self, base: int, end: int) -> None:
        """Remove a line break at `end` if the text goes on at the height of `base`."""
        following = re.compile(r"\r\n(.)").match(self._text, end)
        if following and abs(self._rise(base, following.start(1))) < 0.2:
            letter = self._box(following.start(1))
            is_apart = letter.left - self._box(end - 1).right > letter.height / 10
            self._replace(end, following.start(1), " " if is_apart else "")

    def _is_raised(self, base: int, index: int) -> bool:
        return 0.2 < self._rise(base, index) < 1

    def _rise(self, base: int, index: int) -> float:
        """Return how far a character stands above one to its left, in heights of that one."""
        left = self._box(base)
        right = self._box(index)
        return (right.bottom - left.bottom) / left.height if right.left > left.left else -1

    def _join_drop_caps(self) -> None:
        """Move each large initial to the highest word beside it, wherever the file stores that."""
        initials = list(re.finditer(_POSSIBLE_DROP_CAP, self._text))
        if not initials:
            return
        words = [(word, self._box(word.start(1))) for word in re.finditer(_FIRST_WORD, self._text)]
        for initial in initials:
            cap = self._box(initial.start("letter"))
            beside = [(word, box) for word, box in words if _is_drop_cap(cap, box)]
            if beside:
                word, _ = max(beside, key=lambda pair: pair[1].top)
                gap = " " if _are_two_words(initial["letter"], word[1]) else ""
                self._replace(*initial.span(), "")
                self._mended[word.start(1)] = initial[0].strip() + gap + self._mended[word.start(1)]


def _margin(character: _Box, page: _Box) -> str | None:
    """Return which margin of the page a character is in, if any."""
    width = _MARGIN_SHARE * page.height
    if character.bottom >= page.top - width:
        return "top"
    return "bottom" if character.bottom <= page.bottom + width else None


def _is_drop_cap(initial: _Box, letter: _Box) -> bool:
    """Return whether an initial is much larger than a letter, and stands just to its left."""
    is_level = initial.bottom < letter.bottom + letter.height / 2 < initial.top
    is_next = initial.left < letter.left < initial.right + initial.height / 2
    return is_level and is_next and initial.height > _DROP_CAP_TYPE * letter.height


def _indexed_text(characters: Any) -> str:
    """Return the text of a page, with one character for each of PDFium's indices."""
    from pypdfium2.raw import FPDFText_GetUnicode

    count = characters.count_chars()
    text: str = characters.get_text_range(0, count)
    if len(text) == count:
        return text
    codes = (FPDFText_GetUnicode(characters, index) for index in range(count))
    return "".join(chr(code) if code <= 0x10FFFF else "\0" for code in codes)


def _are_two_words(initial: str, rest: str) -> bool:
    """Return whether a drop cap is a word, as in `A farmer`, or starts one, as in `A fter`."""
    if initial not in "AIO":
        return False
    import simplemma

    is_one_word = simplemma.is_known((initial + rest).lower(), "en")
    return not is_one_word and simplemma.is_known(rest.lower(), "en")


class _Layout:
    """The lines of all pages, with their usual height and the usual distance between them."""

    def __init__(self, pages: Sequence[list[_Line]]) -> None:
        self._pages = pages
        heights: Counter[float] = Counter()
        for page in pages:
            for line in page:
                heights[round(line.height, 1)] += len(line.text)
        self._height = max(heights, key=heights.__getitem__)
        steps = (upper.bottom - lower.bottom for page in pages for upper, lower in pairwise(page))
        distances = sorted(step for step in steps if step > self._height / 2)
        self._leading = distances[len(distances) // 4] if distances else self._height

    def write(self, writer: ProseWriter) -> None:
        """Write the body of each page, and then all footnotes, which would cut its sentences."""
        running_heads = self._running_heads()
        footnotes = []
        for page in self._pages:
            body = []
            for line in page:
                if line in running_heads:
                    writer.omissions.add("running heads and page numbers", line.text)
                else:
                    body.append(line)
            end = self._footnotes_start(body)
            self._write_lines(body[:end], writer)
            footnotes.append(body[end:])
        for lines in footnotes:
            writer.separate(Gap.PARAGRAPH)
            self._write_lines(lines, writer)

    def _write_lines(self, lines: Sequence[_Line], writer: ProseWriter) -> None:
        for previous, line in zip([None, *lines], lines, strict=False):
            is_apart = previous and previous.bottom - line.bottom > _WIDE_GAP * self._leading
            writer.separate(Gap.PARAGRAPH if is_apart and line.text[0].isupper() else Gap.LINE)
            # Characters that came one by one may be the halves of a surrogate pair.
            text = line.text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
            writer.write(text)

    def _footnotes_start(self, lines: Sequence[_Line]) -> int:
        """Return the index of the first numbered line in the small type that ends a page."""
        start = len(lines)
        for index in reversed(range(1, len(lines))):
            if lines[index].height > _SMALL_TYPE * self._height:
                break
            if re.match(r"[\d*†‡]", lines[index].text):
                start = index
        return start

    def _running_heads(self) -> set[_Line]:
        """Return the page numbers, and the lines that recur in one place at the edge of pages."""
        edges = [pair for page in self._pages for pair in self._edge_lines(page)]
        repeats = Counter(key for line, _ in edges for key in _keys(line))
        return {line for line, is_apart in edges if self._is_head(line, is_apart, repeats)}

    def _is_head(self, line: _Line, is_apart: bool, repeats: Counter[_Key]) -> bool:
        """Return whether an edge line is a head. The less it looks one, the more it must recur."""
        as_is, *by_page_number = (repeats[key] for key in _keys(line))
        paginated = max(by_page_number, default=0)
        pages = len(self._pages)
        many = max(_MIN_REPEATS, pages / 4)
        is_sentence = line.text.endswith((".", "!", "?", "”", '"'))
        if re.fullmatch(_PAGE_NUMBER, line.text):
            is_year = re.fullmatch(r"\d{4}", line.text)
            return paginated > 1 or (is_apart and not is_year)
        if line.height > _LARGE_TYPE * self._height:
            return is_apart and as_is >= many
        if not is_apart:
            is_numbered = paginated >= _MIN_REPEATS and len(line.text.split()) <= _HEAD_WORDS
            return not is_sentence and (as_is >= many or is_numbered)
        # Left and right pages may have heads of their own, and these change with the chapter.
        few = min(_MIN_REPEATS, max(pages // 2, 2))
        if is_sentence and line.height >= _SMALL_TYPE * self._height:
            return paginated >= few or as_is >= min(many, max(pages, 2))
        return max(as_is, paginated) >= few

    def _edge_lines(self, page: Sequence[_Line]) -> Iterator[tuple[_Line, bool]]:
        """Yield the top and bottom lines, each with whether it is set apart in the margin."""
        if len(page) < 2:
            return
        from_bottom = sorted(page, key=lambda line: line.bottom)
        found: dict[_Line, bool] = {}
        for side, lines in (("bottom", from_bottom), ("top", from_bottom[::-1])):
            found = {lines[0]: False} | found
            for count, (outer, inner) in enumerate(pairwise(lines[: _EDGE_LINES + 1]), 1):
                distance = abs(outer.bottom - inner.bottom)
                is_wide = distance > min(_WIDE_GAP * self._leading, 3 * self._height)
                if outer.margin == side and is_wide:
                    found.update(dict.fromkeys(lines[:count], True))
        yield from found.items()


def _keys(line: _Line) -> Iterator[_Key]:
    """Yield what a line shares with its repeats: as it is, and with each number as the page's."""
    place = round(line.bottom / 12)
    yield line.text, place, None
    for number in re.finditer(r"\d{1,6}", line.text[:200]):
        rest = line.text[: number.start()] + line.text[number.end() :]
        yield rest.strip(), 0, int(number[0]) - line.page
