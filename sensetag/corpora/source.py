"""A file or a pipe that is read once: its start tells its format, and the rest is streamed."""

import codecs
import io
import os
import re
import time
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, AnyStr

from sensetag.core import files
from sensetag.core.decoding import decode
from sensetag.core.errors import InputError

# For the formats that are parsed whole, and for a zipped one when it is unpacked.
MAX_DOCUMENT_BYTES = 250_000_000
# A writer that keeps us waiting so long for one block is talking, and gets an answer.
PAUSE_SECONDS = 0.25

_SAMPLE_LINES = 2000
# `# sent_id = 1` could start several formats.
_TELLING_LINE = re.compile(r"(?m)^(?!#.*=)[^\S\n]*+\S.*\n")
_DECLARED_ENCODING = re.compile(
    rb"""\s*<(?:\?xml[^>]+encoding|(?s:.*?)\bmeta\s[^>]*charset)\s*=\s*["']?([\w-]+)""", re.I
)


class Source:
    """`stream` is the file, if it is open already.

    `is_paused` says that, for now, nothing follows what has just been read.
    """

    def __init__(
        self, path: str | Path, encoding: str = "utf-8", stream: IO[bytes] | None = None
    ) -> None:
        self.name, self.encoding = str(path), encoding
        self.suffix = "" if self.name == "-" else files.plain_name(path).suffix.lower()
        self.is_paused = False
        if stream:
            self._chunks = _chunks(stream)
        else:
            # A generator that holds `self` would keep a faulty file open until the collector ran.
            self._chunks = self._read_input() if self.name == "-" else _read_file(self.name)

    @cached_property
    def head(self) -> bytes:
        """The first bytes."""
        return next(self._chunks, b"")

    @cached_property
    def start(self) -> str:
        """The first block of text, or what a pipe has brought once it holds a line."""
        text = next(self._pieces, "")
        while self.is_paused and not _TELLING_LINE.search(text):
            text += next(self._pieces, "")
        return text

    @cached_property
    def sample(self) -> list[str]:
        """The first lines."""
        lines = re.split(r"\r\n?|\n", self.start[:200_000], maxsplit=_SAMPLE_LINES)
        is_whole = len(self.start) < min(200_000, files.BLOCK_CHARACTERS // 2)
        is_cut = len(lines) > _SAMPLE_LINES or self.is_paused or not is_whole
        return lines[:-1] if is_cut and len(lines) > 1 else lines

    def pieces(self) -> Iterator[str]:
        """All the text, in blocks of bounded size."""
        return chain([self.start], self._pieces)

    def lines(self) -> Iterator[str]:
        """Each line, without its end. `is_paused` then holds only for the last that has come."""
        complete, is_paused = 0, False

        def counted() -> Iterator[str]:
            nonlocal complete, is_paused
            for piece in self.pieces():
                complete, is_paused = complete + piece.count("\n"), self.is_paused
                yield piece

        for number, line in files.split_lines(counted(), self.name):
            self.is_paused = is_paused and number == complete
            yield line

    def text(self) -> str:
        """All the text at once."""
        return "".join(self._bounded(self.pieces()))

    def data(self) -> bytes:
        """All the bytes at once."""
        return b"".join(self._bounded(chain([self.head], self._chunks)))

    def _bounded(self, parts: Iterator[AnyStr]) -> Iterator[AnyStr]:
        size = 0
        for part in parts:
            self.check_size(size := size + len(part))
            yield part

    def check_size(self, size: int) -> None:
        if size > MAX_DOCUMENT_BYTES:
            problem = f"it holds over {MAX_DOCUMENT_BYTES // 10**6} MB, the limit for its format"
            raise InputError(self.name, None, f"{problem}. Split it, or save it as text or CSV")

    @cached_property
    def _pieces(self) -> Iterator[str]:
        encoding = declared_encoding(self.head) if self.encoding == "utf-8" else self.encoding
        return decode(chain([self.head], self._chunks), self.name, encoding)

    def _read_input(self) -> Iterator[bytes]:
        with files.open_bytes(self.name) as stream:
            if files.file_identity("-") or not isinstance(stream, io.BufferedReader):
                yield from _chunks(stream)
                return
            for data, self.is_paused in _bursts(stream.fileno(), files.BLOCK_CHARACTERS):
                yield data
            self.is_paused = False


def declared_encoding(head: bytes) -> str:
    """What a byte order mark, XML or HTML says of a file that starts so, or else UTF-8."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    declared = _DECLARED_ENCODING.match(head[:2048])
    try:
        name = codecs.lookup(declared[1].decode()).name if declared else "utf-8"
    except LookupError:
        return "utf-8"
    # As in a browser. What could be matched as ASCII is no UTF-16, whatever it says.
    return {"iso8859-1": "cp1252", "ascii": "cp1252", "utf-16": "utf-8"}.get(name, name)


def _read_file(name: str) -> Iterator[bytes]:
    with files.open_bytes(name) as stream:
        yield from _chunks(stream)


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(files.BLOCK_CHARACTERS), b"")


def _bursts(descriptor: int, size: int) -> Iterator[tuple[bytes, bool]]:
    """A pipe in chunks of `size`, as a file would be, or in shorter ones that end in a pause."""
    import queue
    import threading

    arrived: queue.Queue[bytes | OSError] = queue.Queue(16)

    # Windows cannot wait on a pipe with a time limit, but it can on a thread.
    def listen() -> None:
        try:
            while data := os.read(descriptor, 1 << 16):
                arrived.put(data)
            arrived.put(b"")
        except OSError as error:
            arrived.put(error)

    threading.Thread(target=listen, daemon=True).start()
    held, deadline = bytearray(), None
    while True:
        try:
            data = arrived.get(timeout=deadline and max(deadline - time.monotonic(), 0))
        except queue.Empty:
            yield bytes(held), True
            held, deadline = bytearray(), None
            continue
        if isinstance(data, OSError):
            raise data
        if not data:
            yield bytes(held), False
            return
        held += data
        while len(held) >= size:
            yield bytes(held[:size]), False
            held, deadline = held[size:], None
        deadline = deadline or time.monotonic() + PAUSE_SECONDS
