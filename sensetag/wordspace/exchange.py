"""Imports vectors from the files of word2vec, GloVe and fastText, and exports them."""

import logging
import re
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.files import open_binary_output, open_bytes, read_blocks, split_lines
from sensetag.core.staging import real_path
from sensetag.core.storage import MANIFEST
from sensetag.corpora.text.words import word_key
from sensetag.wordspace.space import MAX_WORDS, Space

logger = logging.getLogger(__name__)

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_PICKLE_START = b"\x80"
# word2vec's header line, whose group is the number of dimensions, and then the first word.
_HEADER_AND_WORD = re.compile(rb"\d+ (\d{1,9})\n[^ \t\n]+ ")
_ENDS_IN_NUMBERS = re.compile(rb"(?:[ \t][-+.,\deE]+){2}\s*$")
_NOT_TEXT = re.compile(rb"[^\t\r\n -~]")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
# Case variants share a key, so filling the vocabulary takes more entries than it has words.
_ENTRIES_PER_WORD = 3
_UNDECODABLE = "\ufffd"

WordVector = tuple[str, NDArray[np.float32]]


def import_vectors(path: str | Path, max_words: int = MAX_WORDS, encoding: str = "utf-8") -> Space:
    """Read a word2vec, GloVe or fastText file. Of `Apple` and `apple`, the first is kept."""
    vectors: dict[str, NDArray[np.float32]] = {}
    undecodable = []
    blank_keys = 0
    for word, vector in _read_vectors(Path(path), max_words, encoding):
        key = word_key(word)
        if _UNDECODABLE in word:
            undecodable.append(word)
        elif key.strip():
            vectors.setdefault(key, vector)
        else:
            blank_keys += 1
        if len(vectors) == max_words:
            break
    if undecodable:
        # The original word2vec cuts long words in the middle of a character, but only a few.
        problem = (
            f"{len(undecodable):,} word(s) are not {encoding.upper()}, such as {undecodable[0]!r}"
        )
        if len(undecodable) > max(1, len(vectors) / 100) or not vectors:
            raise InputError(path, None, f"{problem}. Name the file's ", Option("encoding"))
        logger.info("%s: %s, and are skipped. If they are whole, name the encoding", path, problem)
    if blank_keys:
        logger.info("%s: %s key(s) are only white space, and are skipped", path, f"{blank_keys:,}")
    matrix = np.array(list(vectors.values()), np.float32)
    if not matrix.size or not np.isfinite(matrix).all():
        raise InputError(path, None, "it has no vectors, or some that are not finite numbers")
    return Space(list(vectors), matrix, provenance={"imported_from": Path(path).name})


def _read_vectors(path: Path, max_words: int, encoding: str) -> Iterator[WordVector]:
    head = b""
    # A pipe can be read only once, so it is taken to hold text.
    if path.is_file():
        with open_bytes(path) as stream:
            head = stream.read(4096)
    if head.startswith(_PICKLE_START):
        problem = "this is a pickle, which could run code. Save it with save_word2vec_format"
        raise InputError(path, None, problem)
    is_fasttext = head.startswith(_FASTTEXT_MAGIC)
    if is_fasttext or _is_binary_word2vec(head):
        return _read_binary_vectors(path, is_fasttext, max_words, encoding)
    return _read_text_vectors(path, encoding)


def _is_binary_word2vec(head: bytes) -> bool:
    """Return whether a file's first vector is float32 bytes. Both formats have the same header."""
    start = _HEADER_AND_WORD.match(head)
    if not start:
        return False
    # In `san josé 0.1 0.2`, the bytes after the first space are no ASCII either.
    first_entry = head.split(b"\n")[1]
    if _ENDS_IN_NUMBERS.search(first_entry):
        return False
    components = min(int(start[1]), 4)
    return bool(_NOT_TEXT.search(head, start.end(), start.end() + 4 * components))


def _read_binary_vectors(
    path: Path, is_fasttext: bool, max_words: int, encoding: str
) -> Iterator[WordVector]:
    # gensim takes a second to import.
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    try:
        if is_fasttext:
            loaded = load_facebook_vectors(str(path.absolute()), encoding)
        else:
            loaded = KeyedVectors.load_word2vec_format(
                path.absolute(),
                binary=True,
                encoding=encoding,
                unicode_errors="replace",
                limit=_ENTRIES_PER_WORD * max_words,
            )
    except (EOFError, ValueError, AssertionError, NotImplementedError, struct.error) as error:
        problem = f"the vectors are cut off or damaged ({error}). Copy or download them again"
        raise InputError(path, None, problem) from error
    if not is_fasttext and "" in loaded.key_to_index:
        # A space ends a key there, so the bytes of the next entry would be misread.
        problem = "it has a key of white space, which binary vectors cannot hold. Save it as text"
        raise InputError(path, None, problem)
    for word, row in loaded.key_to_index.items():
        yield word, loaded.vectors[row]


def _read_text_vectors(path: Path, encoding: str) -> Iterator[WordVector]:
    """Yield a word and its vector for each line. gensim would name no line in its errors."""
    promised = 0
    found = 0
    dimensions = 0
    for number, line in split_lines(read_blocks(path, encoding, "replace"), path):
        fields = list(filter(None, line.replace("\t", " ").split(" ")))
        if not line.strip():
            continue
        if not dimensions and len(fields) == 2 and all(map(str.isdecimal, fields)):
            promised, dimensions = map(int, fields)
            continue
        # spaCy's vectors have keys of white space, which leave only the numbers on their line.
        has_blank_key = line[0] in " \t" and dimensions in (0, len(fields))
        if has_blank_key and _NUMBER.fullmatch(fields[0]):
            fields.insert(0, "")
        if not dimensions:
            dimensions = sum(bool(_NUMBER.fullmatch(field)) for field in fields[1:])
        entry = _parse_entry(fields, dimensions)
        if not entry:
            problem = f"expected a word and then {dimensions or 'its'} numbers, between spaces"
            raise InputError(path, number, f"{problem}. Mend or remove the line")
        found += 1
        yield entry
    if 0 < found < promised:
        problem = f"it has {found:,} of the {promised:,} vectors that its first line promises"
        raise InputError(path, None, f"{problem}. Copy it again, or correct that line")


def _parse_entry(fields: list[str], dimensions: int) -> WordVector | None:
    """Return the word and the vector in a line's fields, or None. `new york` becomes `new_york`."""
    words = fields[:-dimensions]
    has_extra_number = len(words) > 1 and "." in words[-1] and _NUMBER.fullmatch(words[-1])
    if not words or has_extra_number:
        return None
    try:
        with np.errstate(over="ignore"):
            vector = np.array(fields[-dimensions:], np.float32)
    except ValueError:
        return None
    if not np.isfinite(vector).all():
        return None
    is_blank = not "".join(words).strip()
    return "" if is_blank else "_".join(words), vector


def export_vectors(space: Space, path: str | Path, binary: bool = False) -> None:
    """Write word2vec's format, which has no way to hold a space in a word: it becomes `_`."""
    target = real_path(path)
    if target.is_file() and target.with_name(MANIFEST).exists():
        raise SensetagError(f"{path} is part of a stored folder: write to another file")
    rows: dict[str, int] = {}
    for row, word in enumerate(space.words):
        rows.setdefault(re.sub(r"\s", "_", word), row)
    with open_binary_output(path) as stream:
        stream.write(f"{len(rows)} {space.vectors.shape[1]}\n".encode())
        for key, row in rows.items():
            vector = space.vectors[row].astype("<f4")
            numbers = vector.tobytes() if binary else f"{' '.join(map(str, vector))}\n".encode()
            stream.write(f"{key} ".encode() + numbers)
