"""Parses WordNet's database files into the arrays that the cache keeps."""

import gc
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.corpora.wordnet.files import FILE_NAMES, Sense, find_corpus, read_senses, unusable

PARTS_OF_SPEECH = "nvar"
_ANTONYM = "!"
_HYPERNYMS = ("@", "@i")
_WORD = re.compile(r"[^\W\d_]{2,}")


class Tables(NamedTuple):
    arrays: dict[str, NDArray[Any]]
    lists: dict[str, Any]


class _Synset(NamedTuple):
    address: tuple[str, int]
    supersense: int
    synonyms: list[str]
    pointers: list[tuple[str, tuple[str, int]]]
    gloss: str


def gloss_words(gloss: str) -> list[str]:
    """The content words of a gloss, in lower case."""
    return [word for word in _WORD.findall(gloss.lower()) if word not in STOP_WORDS]


def read_tables() -> Tables:
    """All of WordNet. Reading the files directly is several times as fast as NLTK's reader."""
    # Millions of small objects are made and none is freed: collecting would double the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _tabulate(list(read_senses()), list(_read_synsets()))
    except (ValueError, LookupError) as error:
        raise unusable(find_corpus("wordnet"), "one of its lines is damaged") from error
    finally:
        if collecting:
            gc.enable()


def read_names_and_antonyms() -> Tables:
    """Each synset's name, such as `00001740-n`, and the pairs that are antonyms."""
    synsets = list(_read_synsets())
    rows = {synset.address: row for row, synset in enumerate(synsets)}
    ends = [(rows[x.address], rows[to]) for x in synsets for at, to in x.pointers if at == _ANTONYM]
    names = np.array([f"{offset:08}-{pos}" for pos, offset in rows], "S10")
    return Tables({"names": names, "antonyms": np.array(ends, np.int32).reshape(-1, 2).T}, {})


def _read_synsets() -> Iterator[_Synset]:
    folder = find_corpus("wordnet")
    for pos, name in FILE_NAMES.items():
        for line in (folder / f"data.{name}").read_text(encoding="utf-8").splitlines():
            # The lines of the licence are indented.
            if line.startswith(" "):
                continue
            record, _, gloss = line.partition("|")
            offset, supersense, kind, word_count, *fields = record.split()
            words_end = 2 * int(word_count, 16)
            # An adjective may carry its position, as in `galore(ip)`.
            words = [word.partition("(")[0].replace("_", " ") for word in fields[:words_end:2]]
            pointers = [
                (fields[at], (fields[at + 2].replace("s", "a"), int(fields[at + 1])))
                for at in range(words_end + 1, words_end + 1 + 4 * int(fields[words_end]), 4)
            ]
            if kind == "s":
                # Adjectives have no hypernyms, but a satellite is a kind of its head.
                pointers = [(symbol.replace("&", "@"), target) for symbol, target in pointers]
            yield _Synset((pos, int(offset)), int(supersense), words, pointers, gloss.strip())


def _tabulate(senses: list[Sense], synsets: Sequence[_Synset]) -> Tables:
    rows = {synset.address: row for row, synset in enumerate(synsets)}
    senses.sort(key=lambda s: (s.lemma, PARTS_OF_SPEECH.index(s.pos), s.number))
    lemma_starts: dict[str, int] = {}
    for number, sense in enumerate(senses):
        lemma_starts.setdefault(sense.lemma, number)

    def pointers(is_wanted: Callable[[str], bool]) -> NDArray[np.int32]:
        ends = [
            (row, rows[target])
            for row, synset in enumerate(synsets)
            for symbol, target in synset.pointers
            if target != synset.address and is_wanted(symbol)
        ]
        return np.array(ends, np.int32).T

    vocabulary, glosses = _count_gloss_words(synsets)
    arrays = {
        "lemma_starts": np.array([*lemma_starts.values(), len(senses)], np.int32),
        "sense_synsets": np.array([rows[sense.pos, sense.offset] for sense in senses], np.int32),
        "sense_counts": np.array([sense.tag_count for sense in senses], np.int32),
        "sense_numbers": np.array([sense.number for sense in senses], np.uint8),
        "sense_pos": np.array([ord(sense.pos) for sense in senses], np.uint8),
        "supersenses": np.array([synset.supersense for synset in synsets], np.uint8),
        "pointers": pointers(lambda symbol: symbol != _ANTONYM),
        "hypernyms": pointers(_HYPERNYMS.__contains__),
        "gloss_data": glosses.data.astype(np.uint8),
        "gloss_indices": glosses.indices.astype(np.int32),
        "gloss_indptr": glosses.indptr.astype(np.int32),
        **_pack("keys", [sense.key for sense in senses]),
        **_pack("synonyms", ["\t".join(synset.synonyms) for synset in synsets]),
        **_pack("definitions", [re.split('[;:] *"', synset.gloss)[0] for synset in synsets]),
    }
    lists = {"lemmas": list(lemma_starts), "gloss_words": vocabulary}
    return Tables(arrays, lists)


def _count_gloss_words(synsets: Sequence[_Synset]) -> tuple[list[str], sparse.csr_array]:
    vocabulary: dict[str, int] = {}
    columns: list[int] = []
    starts = [0]
    for synset in synsets:
        words = gloss_words(" ".join([*synset.synonyms, synset.gloss]))
        columns += [vocabulary.setdefault(word, len(vocabulary)) for word in words]
        starts.append(len(columns))
    counts = sparse.csr_array((np.ones(len(columns)), columns, starts))
    counts.sum_duplicates()
    return list(vocabulary), counts


def _pack(name: str, texts: Sequence[str]) -> dict[str, NDArray[Any]]:
    """Texts as one run of bytes, which is memory-mapped where a list would have to be parsed."""
    encoded = [text.encode() for text in texts]
    starts = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return {name: np.frombuffer(b"".join(encoded), np.uint8), f"{name}_starts": starts}
