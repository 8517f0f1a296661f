"""A file or a pipe that is read once, and the account of what its reader left out."""

import codecs
import io
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, AnyStr

from sensetag.core import files
from sensetag.core.errors import InputError, SensetagError, needs_extra
from sensetag.core.files import decode

logger = logging.getLogger(__name__)

# For the formats that are parsed whole, and for a zipped one when it is unpacked.
MAX_DOCUMENT_BYTES = 250_000_000

_SAMPLE_LINES = 2000
_SAMPLE_CHARACTERS = 200_000
_DECLARED_ENCODING = re.compile(
    rb"""\s*<(?:\?xml[^>]+encoding|(?s:.*?)\bmeta\s[^>]*charset)\s*=\s*["']?([\w-]+)""", re.I
)
# As in a browser. A declaration that could be matched as ASCII is not in UTF-16.
_ACTUAL_ENCODINGS = {"iso8859-1": "cp1252", "ascii": "cp1252", "utf-16": "utf-8"}
_WORD = re.compile(r"[^\W_]\S*")


def count_words(text: str) -> int:
    """Return the number of runs between spaces that hold a letter or a digit."""
    return len(_WORD.findall(text))


def has_words(text: str) -> bool:
    """Return whether `text` holds a letter or a digit."""
    return _WORD.search(text) is not None


class Omissions:
    """What was left out of one file, or of all the files of a run: words by kind.

    >>> omissions = Omissions()
    >>> omissions.add("hidden rows", "Do not count me")
    >>> omissions.add("page numbers", "17")
    >>> omissions.describe()
    '5 words: hidden rows (4), page numbers (1)'
    """

    def __init__(self) -> None:
        self.words: Counter[str] = Counter()

    def __bool__(self) -> bool:
        return bool(self.words)

    def add(self, kind: str, text: str) -> None:
        """Record that `text` was left out. `kind` is a plain noun phrase, such as `menus`."""
        words = count_words(text)
        if words:
            self.words[kind] += words

    def update(self, other: "Omissions") -> None:
        """Add another account, such as that of one file, to this one."""
        self.words.update(other.words)

    def describe(self) -> str:
        """Return the total and each kind's share, the largest first."""
        total = self.words.total()
        kinds = ", ".join(f"{kind} ({words:,})" for kind, words in self.words.most_common())
        return f"{total:,} {'word' if total == 1 else 'words'}: {kinds}"

    def report(self) -> None:
        """Log the account as one note, unless it is empty."""
        if self:
            logger.info("Left out %s", self.describe())


class Source:
    """A file whose start tells its format, and whose rest is streamed.

    Standard input, named `-`, is read in the same chunks as a file, however its bytes arrive.

    Args:
        path: The file.
        encoding: Its encoding. `utf-8` gives way to one that the file declares.
        stream: The file, if it is open already.
        live: Whether to read a line at a time, so that no line waits for those after it.

    Attributes:
        omissions: What its reader has left out so far. It is complete after the last block.
    """

    def __init__(
        self,
        path: str | Path,
        encoding: str = "utf-8",
        stream: IO[bytes] | None = None,
        live: bool = False,
    ) -> None:
        self.name = str(path)
        self.encoding = encoding
        self.live = live
        self.suffix = files.ending_of(path)
        self.omissions = Omissions()
        # A generator that held `self` would keep a faulty file open until the collector ran.
        self._chunks = _read_stream(stream, live) if stream else _read_file(self.name, live)

    @cached_property
    def head(self) -> bytes:
        """The first chunk of bytes."""
        return next(self._chunks, b"")

    @cached_property
    def start(self) -> str:
        """The first chunk as text."""
        return next(self._pieces, "")

    @cached_property
    def sample(self) -> list[str]:
        """The first whole lines."""
        lines = re.split(r"\r\n?|\n", self.start[:_SAMPLE_CHARACTERS], maxsplit=_SAMPLE_LINES)
        is_whole_file = len(self.start) < min(_SAMPLE_CHARACTERS, files.BLOCK_CHARACTERS // 2)
        is_last_line_cut = len(lines) > _SAMPLE_LINES or not is_whole_file
        return lines[:-1] if is_last_line_cut and len(lines) > 1 else lines

    def extend_start(self, is_enough: Callable[[str], object]) -> None:
        """Read on until `start` is enough to tell a layout by, as live input needs."""
        while len(self.start) < _SAMPLE_CHARACTERS and not is_enough(self.start):
            piece = next(self._pieces, None)
            if piece is None:
                return
            self.start += piece

    def pieces(self) -> Iterator[str]:
        """Return all the text, in pieces of bounded size."""
        return chain([self.start], self._pieces)

    def lines(self) -> Iterator[str]:
        """Return each line, without its line end."""
        return (line for _, line in files.split_lines(self.pieces(), self.name))

    def text(self) -> str:
        """Return all the text at once."""
        return "".join(self._within_limit(self.pieces()))

    def data(self) -> bytes:
        """Return all the bytes at once."""
        return b"".join(self._within_limit(chain([self.head], self._chunks)))

    def check_size(self, size: int) -> None:
        """Refuse the file if `size` bytes are too many to parse whole."""
        if size > MAX_DOCUMENT_BYTES:
            problem = f"it holds over {MAX_DOCUMENT_BYTES // 10**6} MB, the limit for its format"
            raise InputError(self.name, None, f"{problem}. Split it, or save it as text or CSV")

    def _within_limit(self, parts: Iterator[AnyStr]) -> Iterator[AnyStr]:
        size = 0
        for part in parts:
            size += len(part)
            self.check_size(size)
            yield part

    @cached_property
    def _pieces(self) -> Iterator[str]:
        encoding = declared_encoding(self.head) if self.encoding == "utf-8" else self.encoding
        return decode(chain([self.head], self._chunks), self.name, encoding)


def is_archive(source: Source, suffixes: tuple[str, ...], member: bytes) -> bool:
    """Return whether a file is a zip with one of these endings, or with none and this member."""
    is_named = source.suffix in suffixes or (not source.suffix and member in source.head)
    return is_named and source.head.startswith(b"PK\x03\x04")


def read_checked(source: Source) -> io.BytesIO:
    """Return the bytes of a file, unless it is a zip that would unpack to too many."""
    import zipfile

    data = io.BytesIO(source.data())
    if source.head.startswith(b"PK"):
        with zipfile.ZipFile(data) as archive:
            source.check_size(sum(member.file_size for member in archive.infolist()))
            # A member that unpacks to more than it declares fails its checksum.
            damaged = archive.testzip()
            if damaged:
                raise zipfile.BadZipFile(f"{damaged} is damaged")
        data.seek(0)
    return data


@contextmanager
def parsing(source: Source, title: str) -> Iterator[None]:
    """Turn any error of a format's library into one that names the file."""
    try:
        with needs_extra("documents"):
            yield
    except InputError:
        raise
    except SensetagError as error:
        raise InputError(source.name, None, *error.message) from error
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        is_locked = "password" in cause.lower() or "encrypt" in cause.lower()
        remedy = "Save it again, with no password" if is_locked else "Save or download it again"
        problem = f"it cannot be read as {title} ({cause}). {remedy}"
        raise InputError(source.name, None, problem) from error


def declared_encoding(head: bytes) -> str:
    """Return the encoding that a byte order mark, XML or HTML declares, or else UTF-8."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    declared = _DECLARED_ENCODING.match(head[:2048])
    try:
        name = codecs.lookup(declared[1].decode()).name if declared else "utf-8"
    except LookupError:
        return "utf-8"
    return _ACTUAL_ENCODINGS.get(name, name)


def _read_file(name: str, by_line: bool) -> Iterator[bytes]:
    with files.open_bytes(name) as stream:
        yield from _read_stream(stream, by_line)


def _read_stream(stream: IO[bytes], by_line: bool) -> Iterator[bytes]:
    read = stream.readline if by_line else stream.read
    return iter(lambda: read(files.BLOCK_CHARACTERS), b"")
