"""Opens users' files: plain or compressed, or `-` for the standard streams."""

import bz2
import gzip
import io
import lzma
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TextIO

from sensetag.core.decoding import decode
from sensetag.core.errors import InputError, SensetagError
from sensetag.core.staging import check_writable, publish, real_path, staged

BLOCK_CHARACTERS = 1 << 19
MAX_LINE_CHARACTERS = 20_000_000

COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def plain_name(path: str | Path) -> Path:
    """The path without its compression suffix."""
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSORS else path


def list_files(path: str | Path) -> list[Path]:
    """The file itself, or the files under a folder in order, without the hidden ones."""
    if str(path) == "-" or not Path(path).is_dir():
        return [Path(path)]
    files: list[Path] = []
    visited = set()
    # A folder that cannot be listed is kept as a file, so that reading it names the fault.
    walk = os.walk(path, onerror=lambda error: files.append(Path(error.filename)), followlinks=True)
    for folder, subfolders, names in walk:
        real = Path(folder).resolve()
        is_new = real not in visited
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if is_new and not name.startswith("."))
        found = (Path(folder, name) for name in names if is_new and not name.startswith("."))
        files += [file for file in found if not file.is_fifo() and not file.is_socket()]
    return sorted(files)


@contextmanager
def open_bytes(path: str | Path) -> Iterator[IO[bytes]]:
    """Open a file for reading, decompressed. Whatever goes wrong in reading it names the file."""
    try:
        if str(path) == "-":
            yield sys.stdin.buffer
        else:
            with COMPRESSORS.get(Path(path).suffix.lower(), open)(path, "rb") as stream:
                yield stream
    except EOFError as error:
        raise InputError(path, None, "the file is cut off. Copy or download it again") from error
    except (OSError, lzma.LZMAError, zlib.error) as error:
        if getattr(error, "errno", None) is None:
            problem = f"cannot be decompressed ({error}). Check that the name fits the content"
            raise InputError(path, None, problem) from error
        raise


def read_blocks(
    path: str | Path, encoding: str = "utf-8", errors: str = "sensetag"
) -> Iterator[str]:
    """The text of a file in blocks of bounded size, without its BOM and with line ends kept.

    Bytes that cannot be decoded are an error that names their line, unless `errors` is `replace`.
    """
    with open_bytes(path) as stream:
        yield from decode_blocks(stream, path, encoding, errors)


def decode_blocks(
    stream: IO[bytes], path: str | Path, encoding: str, errors: str = "sensetag"
) -> Iterator[str]:
    """`read_blocks` for a file that is already open."""
    return decode(iter(lambda: stream.read(BLOCK_CHARACTERS), b""), path, encoding, errors)


def read_lines(path: str | Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Each line of a file with its number, and without its line end (LF, CRLF or CR)."""
    return split_lines(read_blocks(path, encoding), path)


def split_lines(blocks: Iterable[str], path: str | Path) -> Iterator[tuple[int, str]]:
    """`read_lines` for blocks of text."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    number, unfinished = 0, ""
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


def file_identity(path: str | Path | IO[str]) -> tuple[int, int] | None:
    """What a regular file is under any of its names or streams. None for anything else."""
    file = sys.stdin if str(path) == "-" else path
    try:
        status = Path(file).stat() if isinstance(file, str | Path) else os.fstat(file.fileno())
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


@contextmanager
def open_output(path: str | Path | None, inputs: Iterable[str | Path] = ()) -> Iterator[IO[str]]:
    """Write UTF-8 to standard output, or to a file that appears whole or not at all.

    `inputs` are the files being read, which are never overwritten.
    """
    if _is_standard_output(path):
        yield _standard_output(inputs)
        return
    with (
        open_binary_output(path, inputs) as data,
        io.TextIOWrapper(data, "utf-8", newline="") as text,
    ):
        yield text


@contextmanager
def open_binary_output(
    path: str | Path | None, inputs: Iterable[str | Path] = ()
) -> Iterator[IO[bytes]]:
    """`open_output` for bytes. They are compressed if the name says so."""
    if _is_standard_output(path):
        yield _standard_output(inputs).buffer
        return
    named, target = Path(str(path)), real_path(str(path))
    if named.is_dir():
        raise SensetagError(f"{path} is a folder: give -o the name of a file")
    if _is_among(named, inputs):
        raise SensetagError(f"{path} is also an input: give -o another name")
    stream: IO[bytes]
    with ExitStack() as stack:
        if (descriptor := _descriptor(named)) is not None:
            # Opening it anew would empty a file that the shell appends to.
            stream = stack.enter_context(os.fdopen(os.dup(descriptor), "wb"))
        elif named.exists() and not named.is_file():
            stream = stack.enter_context(named.open("wb"))
        else:
            stream = stack.enter_context(_replacing(target))
        if compress := COMPRESSORS.get(named.suffix.lower()):
            stream = stack.enter_context(compress(stream, "wb"))
        yield stream


def _is_standard_output(path: str | Path | None) -> bool:
    return path is None or str(path) in ("-", "/dev/stdout")


def _standard_output(inputs: Iterable[str | Path]) -> TextIO:
    if _is_among(sys.stdout, inputs):
        raise SensetagError("the output goes into one of the inputs: send it elsewhere")
    return sys.stdout


def _is_among(file: Path | IO[str], others: Iterable[str | Path]) -> bool:
    return file_identity(file) in set(map(file_identity, others)) - {None}


def _descriptor(path: Path) -> int | None:
    """The number of the open stream that a path such as `/dev/stderr` or `/dev/fd/3` stands for."""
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
        # Until it has the permissions of the file that it replaces, it is private.
        staging.touch(0o600 if target.exists() else 0o666)
        with staging.open("wb") as stream:
            yield stream
        publish(staging, target)


def cache_folder() -> Path:
    """Where things that can be rebuilt are kept: `SENSETAG_CACHE`, or the user's cache folder.

    If that cannot be written, as under a read-only home, it is a private temporary folder.
    """
    import platformdirs

    folder = Path(os.environ.get("SENSETAG_CACHE") or platformdirs.user_cache_dir("sensetag"))
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    import tempfile

    user = os.getuid() if hasattr(os, "getuid") else 0
    with suppress(OSError):
        private = Path(tempfile.gettempdir(), f"sensetag-{user}")
        private.mkdir(mode=0o700, exist_ok=True)
        # Anyone may make a folder of this name, and Whoosh unpickles what it finds there.
        status = private.lstat()
        if stat.S_ISDIR(status.st_mode) and status.st_uid == user and not status.st_mode & 0o077:
            return private
    return folder
