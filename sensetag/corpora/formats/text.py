"""Raw text, transcripts, and the base of the formats that hold prose among markup."""

import re
from abc import abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter

from sensetag.core import files
from sensetag.core.errors import InputError
from sensetag.corpora.document import Document, Turn
from sensetag.corpora.formats import transcripts
from sensetag.corpora.formats.base import (
    FIELDS,
    Block,
    Format,
    Opened,
    ReadOptions,
    after_last_blank_line,
    split_into_blocks,
)
from sensetag.corpora.formats.extraction import ProseWriter
from sensetag.corpora.formats.token_lines import as_cells
from sensetag.corpora.source import Omissions, Source, has_words
from sensetag.corpora.text.tokeniser import Tokeniser

# How far back from the end of a text with no blank line a sentence's start is looked for.
_TAIL_CHARACTERS = 4000

_LICENCE = "Project Gutenberg's header and licence"
_BOOK_TITLE = r"Project\sGutenberg(?:['’]s|\sE-?(?:book|text))"
_HEADER_START = rf"(?im)^.{{0,200}}{_BOOK_TITLE}"
_HEADER_END = r"(?i)\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,500}\*+"
_FOOTER_START = r"(?i)\*\*\* ?END OF TH(?:E|IS) PROJECT GUTENBERG"
# Older books also have a line with no stars. Outside a book, it could be anyone's sentence.
_FOOTER_START_IN_BOOK = rf"{_FOOTER_START}|(?m:^)End of (?:the |this )?{_BOOK_TITLE}"
_LICENCE_WORDS = r"(?i)gutenberg(?:-tm|™|\.(?:org|net))|about\s+new\s+eBooks"
_FOOTER_END = rf"{_HEADER_END}|newsletter\s+to\s+hear\s+about\s+new\s+eBooks\."


class RunningText(Format):
    """A file that is one document, whose text has yet to be split into sentences."""

    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        document = Document(
            block.source,
            text=block.text,
            line=block.line,
            offset=block.offset,
            is_continued=block.offset > 0,
            turns=block.turns,
        )
        return [document]


class Text(RunningText):
    """Raw text. It is streamed, and offsets count the characters of the file."""

    name = "text"
    title = "raw text"
    suffixes = (".txt",)
    is_writable = True

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened:
        return cls(), _text_blocks(source, source.pieces(), reading, tokeniser)

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        """Return a sentence a line, with spaces between its tokens."""
        sentences = (sentence for document in documents for sentence in document.sentences)
        return "".join(" ".join(as_cells(sentence.forms)) + "\n" for sentence in sentences)


class Prose(RunningText):
    """Prose among markup. It is read whole, and offsets count the characters of the prose."""

    @classmethod
    def recognises(cls, source: Source) -> bool:
        """Return whether the name or the start of a file shows it to be in this format."""
        return source.suffix in cls.suffixes

    @classmethod
    @abstractmethod
    def extract(cls, source: Source, writer: ProseWriter) -> None:
        """Give `writer` the text of a file, its speakers, and all that is left out."""

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened | None:
        if reading.format != cls.name and not cls.recognises(source):
            return None
        writer = ProseWriter(source.omissions)
        cls.extract(source, writer)
        format: Prose = cls()
        if not writer.turns and reading.format in (None, Transcript.name):
            speech = _read_turns(writer, is_script=reading.format == Transcript.name)
            if speech:
                writer = speech
                format = Transcript()
        text = writer.text
        size = files.BLOCK_CHARACTERS
        pieces = (text[start : start + size] for start in range(0, len(text), size))
        blocks = _text_blocks(source, pieces, reading, tokeniser)
        return format, map(partial(_with_turns, writer.turns), blocks)


class Subtitles(Prose):
    name = "subtitles"
    title = "subtitles"
    suffixes = (".srt", ".vtt", ".sbv", ".ass", ".ssa")

    @classmethod
    def recognises(cls, source: Source) -> bool:
        start = transcripts.SUBTITLES_START
        return source.suffix in cls.suffixes or re.match(start, source.start) is not None

    @classmethod
    def extract(cls, source: Source, writer: ProseWriter) -> None:
        transcripts.read_subtitles(source, writer)


class Transcript(Prose):
    """A chat or a meeting as plain text. `Prose.open` finds its turns, as in any other format."""

    name = "transcript"
    title = "a transcript"

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened | None:
        if reading.text_column and not reading.format:
            return None
        return super().open(source, reading, tokeniser)

    @classmethod
    def recognises(cls, source: Source) -> bool:
        is_plain_text = source.suffix in ("", ".txt", ".text", ".log")
        return is_plain_text and transcripts.find_heading(source.sample) is not None

    @classmethod
    def extract(cls, source: Source, writer: ProseWriter) -> None:
        writer.write_verbatim(source.text())


def _read_turns(prose: ProseWriter, is_script: bool) -> ProseWriter | None:
    """Return `prose` written again as turns, or None if it is no transcript.

    Without time stamps nothing marks one, so it takes the user's word that it `is_script`.
    """
    speech = ProseWriter(prose.omissions)
    if transcripts.read_transcript(prose, speech):
        return speech
    if is_script:
        transcripts.read_script(prose.text, speech)
        return speech
    return None


def _with_turns(turns: Sequence[Turn], block: Block) -> Block:
    start_of = attrgetter("start")
    first = max(bisect_right(turns, block.offset, key=start_of) - 1, 0)
    stop = bisect_left(turns, block.offset + len(block.text), key=start_of)
    return replace(block, turns=turns[first:stop])


def _text_blocks(
    source: Source, pieces: Iterable[str], reading: ReadOptions, tokeniser: Tokeniser
) -> Iterator[Block]:
    """Yield the blocks of a text. It is an error if all the file's words were left out."""
    licence = _GutenbergLicence(source.omissions)
    find_cut = partial(_find_cut, tokeniser, reading.lines)
    found_words = False
    for block in split_into_blocks(source, pieces, find_cut):
        text = licence.blank_out(block.text)
        found_words = found_words or has_words(text)
        yield replace(block, text=text)
    if source.omissions and not found_words:
        kinds = ", ".join(kind for kind, _ in source.omissions.words.most_common())
        problem = f"all its text is in parts that are not read: {kinds}"
        raise InputError(source.name, None, f"{problem}. Save it as plain text, or in a table")


def _find_cut(tokeniser: Tokeniser, lines: bool, text: str) -> int:
    """Return where to end a block: at a blank line, or else before a sentence, or else a word."""
    length = text.rfind("\n") + 1 if lines else after_last_blank_line(text)
    if length or not text:
        return length
    tail = max(len(text) - _TAIL_CHARACTERS, 0)
    sentences = tokeniser.sentences(text[tail:], offset=tail, lines=lines)
    # The first of them may be only the end of a sentence.
    starts = [sentence.offsets[0][0] for sentence in sentences if sentence.offsets][1:]
    if len(starts) > 1:
        # The last start may rest on a word or a line that is cut short.
        return starts[-2]
    if starts:
        return starts[0]
    return text.rfind(" ") + 1 or len(text)


class _GutenbergLicence:
    """Finds the headers and footers of Project Gutenberg's books, in one block after another."""

    def __init__(self, omissions: Omissions) -> None:
        self._omissions = omissions
        self._is_in_book = False
        self._is_in_footer = False

    def blank_out(self, text: str) -> str:
        """Return `text` with spaces in place of headers and footers, so that offsets stay."""
        if not self._is_in_footer and "GUTENBERG" not in text and "Gutenberg" not in text:
            return text
        parts = []
        position = 0
        while position < len(text):
            start, end = self._next_stretch(text, position)
            self._omissions.add(_LICENCE, text[start:end])
            parts += [text[position:start], re.sub(r"\S", " ", text[start:end])]
            position = end
        return "".join(parts)

    def _next_stretch(self, text: str, position: int) -> tuple[int, int]:
        """Return the start and end of the next header or footer. If there is none, it is empty."""
        if self._is_in_footer:
            return position, self._end_footer(text, position)
        header_end = re.compile(_HEADER_END).search(text, position)
        limit = header_end.start() if header_end else len(text)
        footer_start = _FOOTER_START_IN_BOOK if self._is_in_book else _FOOTER_START
        footer = re.compile(footer_start).search(text, position, limit)
        # Outside a book, the mark may only be quoted. A true one is followed by the licence.
        if footer and (self._is_in_book or re.compile(_LICENCE_WORDS).search(text, footer.end())):
            return footer.start(), self._end_footer(text, footer.start())
        if not header_end:
            return len(text), len(text)
        self._is_in_book = True
        header = re.compile(_HEADER_START).search(text, position, header_end.end())
        return (header or header_end).start(), header_end.end()

    def _end_footer(self, text: str, position: int) -> int:
        """Return where the footer ends: with the licence, the next book's header, or `text`."""
        end = re.compile(_FOOTER_END).search(text, position)
        self._is_in_footer = end is None
        return end.end() if end else len(text)
