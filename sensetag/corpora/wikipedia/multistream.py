"""Decompresses the streams of a multistream dump in parallel: bz2 is too slow for one process."""

import bz2
import os
from collections.abc import Iterator
from typing import IO

from sensetag.core.parallel import Workers

_STREAM_START = b"BZh91AY&SY"
_BLOCK_BYTES = 1 << 18
# Wikimedia's streams hold 100 pages each, and are far below both.
_MAX_PACKED_BYTES = 4 << 20
_MAX_UNPACKED_BYTES = 32 << 20


def decompress(stream: IO[bytes], workers: Workers) -> Iterator[bytes]:
    """The content of a file that `open_bytes` opened, whether or not it is a multistream bz2."""
    if not (isinstance(stream, bz2.BZ2File) and workers.submit and stream.seekable()):
        yield from _blocks(stream)
        return
    # Sharing the descriptor keeps its position true as a measure of progress.
    with open(stream.fileno(), "rb", buffering=0, closefd=False) as packed:
        done = packed.seek(0)
        for size, content in workers.map(_unpack, _whole_streams(packed)):
            if content is None:
                break
            done += size
            yield content
        # A long stream, and any fault, are left to the ordinary reader.
        if packed.seek(done) < os.fstat(packed.fileno()).st_size:
            with bz2.BZ2File(packed) as rest:
                yield from _blocks(rest)


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    # `read` would lose what it has gathered when it meets a cut.
    read = getattr(stream, "read1", stream.read)
    return iter(lambda: read(_BLOCK_BYTES), b"")


def _whole_streams(packed: IO[bytes]) -> Iterator[bytes]:
    pending = b""
    while len(pending) < _MAX_PACKED_BYTES and (block := packed.read(_BLOCK_BYTES)):
        pending += block
        if (end := pending.rfind(_STREAM_START)) > 0:
            yield pending[:end]
            pending = pending[end:]


def _unpack(streams: bytes) -> tuple[int, bytes | None]:
    content, rest = b"", streams
    while rest:
        unpacker = bz2.BZ2Decompressor()
        try:
            content += unpacker.decompress(rest, _MAX_UNPACKED_BYTES - len(content))
        except OSError:
            return 0, None
        if not unpacker.eof:
            return 0, None
        rest = unpacker.unused_data
    return len(streams), content
