"""Opens users' files, plain or compressed, or `-` for the standard streams, and decodes them."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

from sensetag.core.errors import EncodingError, InputError, Option, SensetagError, printable
from sensetag.core.staging import (
    check_writable,
    claiming_output,
    protect,
    publish,
    real_path,
    staged,
)

logger = logging.getLogger(__name__)

BLOCK_CHARACTERS = 1 << 19
MAX_LINE_CHARACTERS = 20_000_000

COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

# A legacy encoding has a character for nearly every byte, so decoding alone finds no binary file.
_BINARY_SIGNATURE = re.compile(
    rb"%PDF-|PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf|%!PS|\x89PNG|\xff\xd8\xff|GIF8[79]a|\x1f\x8b"
    rb"|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|PAR1\x15|\x7fELF"
)
_CONTROL_CHARACTER = re.compile("[\x01-\x08\x0e-\x19]")
_SAMPLE_CHARACTERS = 4096


def plain_name(path: str | Path) -> Path:
    """Return the path without its compression suffix."""
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSORS else path


def ending_of(path: str | Path | None) -> str:
    """Return the suffix that names a file's format, in lower case, or `""` if there is none.

    >>> ending_of("reviews.CSV.gz")
    '.csv'
    """
    return plain_name(path).suffix.lower() if path else ""


def list_files(path: str | Path) -> list[Path]:
    """Return the file itself, or the files under a folder in order, without the hidden ones."""
    if str(path) == "-" or not Path(path).is_dir():
        return [Path(path)]
    files: list[Path] = []
    visited = set()
    # A folder that cannot be listed is kept as a file, so that reading it names the fault.
    walk = os.walk(path, onerror=lambda error: files.append(Path(error.filename)), followlinks=True)
    for folder, subfolders, names in walk:
        real_folder = Path(folder).resolve()
        if real_folder in visited:
            subfolders.clear()
            continue
        visited.add(real_folder)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        visible = (Path(folder, name) for name in names if not name.startswith("."))
        files += [file for file in visible if not file.is_fifo() and not file.is_socket()]
    return sorted(files)


@contextmanager
def open_bytes(path: str | Path) -> Iterator[IO[bytes]]:
    """Open a file for reading, decompressed. Whatever goes wrong in reading it names the file."""
    protect(path)
    try:
        if str(path) == "-":
            yield sys.stdin.buffer
        else:
            open_file = COMPRESSORS.get(Path(path).suffix.lower(), open)
            with open_file(path, "rb") as stream:
                yield stream
    except EOFError as error:
        raise InputError(path, None, "the file is cut off. Copy or download it again") from error
    except (OSError, lzma.LZMAError, zlib.error) as error:
        if getattr(error, "errno", None) is None:
            problem = f"cannot be decompressed ({error}). Check that the name fits the content"
            raise InputError(path, None, problem) from error
        raise


def read_blocks(path: str | Path, encoding: str = "utf-8", errors: str = "strict") -> Iterator[str]:
    """Yield the text of a file in blocks of bounded size, as `decode` does."""
    with open_bytes(path) as stream:
        yield from decode_blocks(stream, path, encoding, errors)


def decode_blocks(
    stream: IO[bytes], path: str | Path, encoding: str, errors: str = "strict"
) -> Iterator[str]:
    """`read_blocks` for a file that is already open."""
    chunks = iter(lambda: stream.read(BLOCK_CHARACTERS), b"")
    return decode(chunks, path, encoding, errors)


def decode(
    chunks: Iterable[bytes], path: str | Path, encoding: str, errors: str = "strict"
) -> Iterator[str]:
    """Yield the text of each chunk of a file, without its BOM and with line ends kept.

    Raises:
        InputError: The file is binary or, unless `errors` is `replace`, a line cannot be decoded.
    """
    decoder = _decoder(encoding, errors)
    line = 1
    is_start = True
    # UTF-8 that is read in a legacy encoding raises no error: it is only garbled.
    may_be_utf8 = not codecs.lookup(encoding).name.startswith("utf")
    for chunk in chain(chunks, [None]):
        data = chunk or b""
        if may_be_utf8 and not data.isascii():
            may_be_utf8 = False
            if _is_utf8(data):
                logger.info("%s: read as UTF-8, which it is, and not as %s", path, encoding)
                encoding = "utf-8"
                decoder = _decoder(encoding, errors)
        if is_start and _BINARY_SIGNATURE.match(data):
            raise _binary_file(path)
        try:
            text = decoder.decode(data, final=chunk is None)
        except UnicodeError as error:
            raise _undecodable(path, line + _lines_before(error, encoding), encoding) from None
        if is_start and data:
            is_start = False
            text = text.removeprefix("\ufeff")
            sample = text[:_SAMPLE_CHARACTERS]
            if len(_CONTROL_CHARACTER.findall(sample)) > 1 + len(sample) / 20:
                raise _binary_file(path)
        if "\0" in text:
            raise _undecodable(path, line + text.count("\n", 0, text.index("\0")), encoding)
        if chunk is not None or text:
            yield text
        line += text.count("\n")


def _decoder(encoding: str, errors: str) -> codecs.IncrementalDecoder:
    try:
        # Unlike `codecs`, this refuses what is no encoding of text, such as base64.
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError as error:
        remedy = f" {encoding!r}: try cp1252 or utf-16"
        raise SensetagError("unknown ", Option("encoding"), remedy) from error
    return codecs.getincrementaldecoder(encoding)(errors)


def _is_utf8(data: bytes) -> bool:
    try:
        return not _decoder("utf-8", "strict").decode(data).isascii()
    except UnicodeDecodeError:
        return False


def _lines_before(error: UnicodeError, encoding: str) -> int:
    """Return the number of line ends in a chunk before the bytes that could not be decoded."""
    if not isinstance(error, UnicodeDecodeError):
        return 0
    return error.object[: error.start].decode(encoding, "replace").count("\n")


def _binary_file(path: str | Path) -> InputError:
    problem = "this is a binary file, and no text. Export its text, or leave it out"
    return InputError(path, None, problem)


def _undecodable(path: str | Path, line: int, encoding: str) -> EncodingError:
    return EncodingError(
        path,
        line,
        f"this is not {encoding.upper()} text. Save it as UTF-8, or name its encoding with ",
        Option("encoding"),
        " (such as cp1252 or utf-16)",
    )


def read_lines(path: str | Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield each line of a file with its number, and without its line end (LF, CRLF or CR)."""
    return split_lines(read_blocks(path, encoding), path)


def split_lines(blocks: Iterable[str], path: str | Path) -> Iterator[tuple[int, str]]:
    """`read_lines` for blocks of text."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    number = 0
    unfinished = ""
    for block in blocks:
        first, *others = newlines.decode(block).split("\n")
        unfinished += first
        if len(unfinished) > MAX_LINE_CHARACTERS:
            problem = f"the line has over {MAX_LINE_CHARACTERS:,} characters. Split it"
            raise InputError(path, number + 1, problem)
        for following in others:
            number += 1
            yield number, unfinished
            unfinished = following
    if unfinished:
        yield number + 1, unfinished


@contextmanager
def open_output(path: str | Path | None) -> Iterator[IO[str]]:
    """Write UTF-8 to standard output, or to a file that appears whole or not at all.

    No file that the command reads is replaced. A terminal gets control characters spelt out.
    """
    with ExitStack() as stack:
        stream: IO[str]
        if _is_standard_output(path):
            stack.enter_context(claiming_output(sys.stdout, "standard output"))
            stream = sys.stdout
        else:
            stream = stack.enter_context(as_text(stack.enter_context(open_binary_output(path))))
        yield cast("IO[str]", _Terminal(stream)) if stream.isatty() else stream


def as_text(stream: IO[bytes]) -> IO[str]:
    r"""Return a writer of UTF-8. A lone surrogate, which UTF-8 cannot hold, becomes `\udc80`."""
    return io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="")


class _Terminal(io.TextIOBase):
    """Passes text on so that a terminal shows it, and obeys no escape code in it."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(printable(text.replace("\r\n", "\n")))
        return len(text)

    def flush(self) -> None:
        if not self._stream.closed:
            self._stream.flush()

    def isatty(self) -> bool:
        return True


@contextmanager
def open_binary_output(path: str | Path | None) -> Iterator[IO[bytes]]:
    """`open_output` for bytes. They are compressed if the name says so."""
    with ExitStack() as stack:
        if _is_standard_output(path):
            stack.enter_context(claiming_output(sys.stdout, "standard output"))
            yield sys.stdout.buffer
            return
        path = Path(str(path))
        target = real_path(path)
        if path.is_dir():
            raise SensetagError(f"{path} is a folder: give the name of a file")
        stack.enter_context(claiming_output(path, path))
        descriptor = _descriptor(path)
        stream: IO[bytes]
        if descriptor is not None:
            # Opening it anew would empty a file that the shell appends to.
            stream = stack.enter_context(os.fdopen(os.dup(descriptor), "wb"))
        elif path.exists() and not path.is_file():
            stream = stack.enter_context(path.open("wb"))
        else:
            stream = stack.enter_context(_replacing(target))
        if path.suffix.lower() in COMPRESSORS:
            stream = stack.enter_context(COMPRESSORS[path.suffix.lower()](stream, "wb"))
        yield stream


def _is_standard_output(path: str | Path | None) -> bool:
    return path is None or str(path) in ("-", "/dev/stdout")


def _descriptor(path: Path) -> int | None:
    """Return the file descriptor that a path such as `/dev/stderr` or `/dev/fd/3` stands for."""
    while True:
        folder = os.path.realpath(path.parent)
        if folder in ("/dev/fd", f"/proc/{os.getpid()}/fd") and path.name.isdigit():
            return int(path.name)
        if not path.is_symlink():
            return None
        path = Path(folder, path.readlink())


@contextmanager
def _replacing(target: Path) -> Iterator[IO[bytes]]:
    check_writable(target)
    with staged(target) as staging:
        with open_staging(staging, target) as stream:
            yield stream
        publish(staging, target)


def open_staging(staging: Path, target: Path) -> IO[bytes]:
    """Create the file that will replace `target`. It is private until it has its permissions."""
    staging.unlink(missing_ok=True)
    staging.touch(0o600 if target.exists() else 0o666)
    return staging.open("wb")
