"""Turns bytes into text, and refuses what is none."""

import codecs
import io
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from sensetag.core.errors import InputError, SensetagError

logger = logging.getLogger(__name__)

# A legacy encoding has a character for nearly every byte, so decoding alone finds no binary file.
_SIGNATURE = re.compile(
    rb"%PDF-|PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf|%!PS|\x89PNG|\xff\xd8\xff|GIF8[79]a|\x1f\x8b"
    rb"|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|PAR1\x15|\x7fELF"
)
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")
_SAMPLE_CHARACTERS = 4096

# A lone surrogate never comes out of a valid file, so it can stand for undecodable bytes until
# their line is known.
_UNDECODABLE = "\udc80"
codecs.register_error("sensetag", lambda error: (_UNDECODABLE, getattr(error, "end", 0)))


def decode(
    chunks: Iterable[bytes], path: str | Path, encoding: str, errors: str = "sensetag"
) -> Iterator[str]:
    """The text of each chunk of a file, without its BOM and with line ends kept."""
    decoder, line, is_first = _decoder(encoding, errors), 1, True
    # UTF-8 that is read in a legacy encoding raises no error: it is only garbled.
    may_garble = not codecs.lookup(encoding).name.startswith("utf")
    for data in chain(chunks, [None]):
        if may_garble and data and not data.isascii():
            may_garble = False
            if _is_utf8(data):
                logger.info("%s: read as UTF-8, which it is, and not as %s", path, encoding)
                decoder, encoding = _decoder("utf-8", errors), "utf-8"
        try:
            text = decoder.decode(data or b"", final=data is None)
        except UnicodeError as error:
            raise _not_text(path, line, encoding) from error
        if is_first and data:
            text, is_first = text.removeprefix("\ufeff"), False
            sample = text[:_SAMPLE_CHARACTERS]
            if _SIGNATURE.match(data) or len(_CONTROL.findall(sample)) > 1 + len(sample) / 20:
                problem = "this is a binary file, and no text. Export its text, or leave it out"
                raise InputError(path, None, problem)
        if faults := [at for mark in (_UNDECODABLE, "\0") if (at := text.find(mark)) >= 0]:
            raise _not_text(path, line + text.count("\n", 0, min(faults)), encoding)
        if data is not None or text:
            yield text
        line += text.count("\n")


def _decoder(encoding: str, errors: str = "sensetag") -> codecs.IncrementalDecoder:
    try:
        # Unlike `codecs`, this refuses what is no encoding of text, such as base64.
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError as error:
        raise SensetagError(f"unknown --encoding {encoding!r}: try cp1252 or utf-16") from error
    return codecs.getincrementaldecoder(encoding)(errors)


def _is_utf8(data: bytes) -> bool:
    text = _decoder("utf-8").decode(data)
    return not text.isascii() and _UNDECODABLE not in text


def _not_text(path: str | Path, line: int, encoding: str) -> InputError:
    return InputError(
        path,
        line,
        f"this is not {encoding.upper()} text. Save it as UTF-8, or name its encoding with "
        "--encoding (such as cp1252 or utf-16)",
    )
