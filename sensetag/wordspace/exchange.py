"""Vectors to and from other tools. gensim reads them."""

import logging
import re
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import open_binary_output, open_bytes, read_blocks, split_lines
from sensetag.core.staging import real_path
from sensetag.core.storage import MANIFEST
from sensetag.corpora.text.words import word_key
from sensetag.wordspace.space import MAX_WORDS, Space

logger = logging.getLogger(__name__)

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_PICKLE_START = b"\x80"
# A header, a word, and then a byte that no written number has.
_BINARY_START = re.compile(rb"\d+ \d+\n[^ \t\n]+ [\t -~]{0,7}[^\t\r\n -~]")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_NUMBER_CHARACTERS = re.compile(r"[-+.\deE ]+")
# Case variants share a key, so filling the vocabulary takes more entries than it has words.
_ENTRIES_PER_WORD = 3
_UNDECODABLE = "\ufffd"


def import_vectors(path: str | Path, max_words: int = MAX_WORDS, encoding: str = "utf-8") -> Space:
    """Read a word2vec, GloVe or fastText file. Of `Apple` and `apple`, the first is kept."""
    try:
        loaded = _load(Path(path), max_words, encoding)
    except (EOFError, ValueError, AssertionError, NotImplementedError, struct.error) as error:
        problem = f"the vectors are cut off or damaged ({error}). Copy or download them again"
        raise InputError(path, None, problem) from error
    rows: dict[str, int] = {}
    broken = []
    for row, word in enumerate(loaded.index_to_key):
        if word and _UNDECODABLE in word:
            broken.append(word)
        elif word and len(rows) < max_words:
            rows.setdefault(word_key(word), row)
    if broken:
        # The original word2vec cuts long words in the middle of a character, but only a few.
        problem = f"{len(broken):,} word(s) are not {encoding.upper()}, such as {broken[0]!r}"
        if len(broken) > max(1, len(rows) / 100) or not rows:
            raise InputError(path, None, f"{problem}. Name the file's --encoding")
        logger.info("%s: %s, and are skipped. If they are whole, name the encoding", path, problem)
    vectors = loaded.vectors[list(rows.values())]
    if not vectors.size or not np.isfinite(vectors).all():
        raise InputError(path, None, "it has no vectors, or some that are not finite numbers")
    return Space(list(rows), vectors, provenance={"imported_from": Path(path).name})


def _load(path: Path, max_words: int, encoding: str) -> KeyedVectors:
    head = b""
    # A pipe can be read only once, so it is taken to hold text.
    if path.is_file():
        with open_bytes(path) as stream:
            head = stream.read(4096)
    if head.startswith(_PICKLE_START):
        problem = "this is a pickle, which could run code. Save it with save_word2vec_format"
        raise InputError(path, None, problem)
    if head.startswith(_FASTTEXT_MAGIC):
        return load_facebook_vectors(str(path.absolute()), encoding)
    if _BINARY_START.match(head):
        limit = _ENTRIES_PER_WORD * max_words
        return KeyedVectors.load_word2vec_format(
            path.absolute(), binary=True, encoding=encoding, unicode_errors="replace", limit=limit
        )
    with tempfile.TemporaryDirectory() as folder:
        tidy = Path(folder, "vectors.txt")
        with tidy.open("w", encoding="utf-8") as output:
            output.writelines(_tidy_lines(path, max_words, encoding))
        return KeyedVectors.load_word2vec_format(tidy, no_header=True)


def _tidy_lines(path: Path, max_words: int, encoding: str) -> Iterator[str]:
    """The lines as gensim needs them: it names no line in errors, and takes only single spaces."""
    keys: set[str] = set()
    promised, found, dimensions = None, 0, 0
    for number, line in split_lines(read_blocks(path, encoding, "replace"), path):
        fields = list(filter(None, line.replace("\t", " ").split(" ")))
        if not fields:
            continue
        if not dimensions and len(fields) == 2 and all(map(str.isdecimal, fields)):
            promised, dimensions = map(int, fields)
            continue
        dimensions = dimensions or sum(bool(_NUMBER.fullmatch(field)) for field in fields[1:])
        words, numbers = fields[:-dimensions], " ".join(fields[-dimensions:])
        too_many = len(words) > 1 and "." in words[-1] and _NUMBER.fullmatch(words[-1])
        if not words or too_many or not _NUMBER_CHARACTERS.fullmatch(numbers):
            problem = f"expected a word and then {dimensions or 'its'} numbers, between spaces"
            raise InputError(path, number, f"{problem}. Mend or remove the line")
        found += 1
        if (key := word_key("_".join(words))) not in keys:
            keys.add(key)
            yield f"{key} {numbers}\n"
        if len(keys) == max_words:
            return
    if not found:
        raise InputError(path, None, "it has no vectors")
    if promised and found < promised:
        problem = f"it has {found:,} of the {promised:,} vectors that its first line promises"
        raise InputError(path, None, f"{problem}. Copy it again, or correct that line")


def export_vectors(space: Space, path: str | Path, binary: bool = False) -> None:
    """Write word2vec's format, which has no way to hold a space in a word: it becomes `_`."""
    keys = [re.sub(r"\s", "_", word) for word in space.words]
    rows = sorted({key: row for row, key in reversed(list(enumerate(keys)))}.values())
    target = real_path(path)
    if target.is_file() and target.with_name(MANIFEST).exists():
        raise SensetagError(f"{path} is part of a stored folder: give -o another name")
    with open_binary_output(path) as stream:
        stream.write(f"{len(rows)} {space.vectors.shape[1]}\n".encode())
        for row in rows:
            vector = space.vectors[row].astype("<f4")
            numbers = vector.tobytes() if binary else f"{' '.join(map(str, vector))}\n".encode()
            stream.write(f"{keys[row]} ".encode() + numbers)
