"""WordNet as arrays: its senses, relations and glosses, parsed once and then kept in the cache."""

from __future__ import annotations

import logging
import re
import zipfile
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sensetag import __version__
from sensetag.core import storage
from sensetag.core.cache import cached_folder
from sensetag.core.errors import SensetagError
from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.corpora.text.words import without_accents
from sensetag.corpora.wordnet.files import (
    Sense,
    SynsetRecord,
    find_corpus,
    read_senses,
    read_synsets,
    unusable,
)

PARTS_OF_SPEECH = "nvar"
# NLTK's name for a synset. The groups are its lemma, PoS letter and sense number.
SYNSET_NAME = re.compile(r"(.+)\.([nvasr])\.([0-9]{1,3})", re.IGNORECASE)

_KIND = "WordNet cache"
_NUMBERED_SENSE = re.compile(r"(.+)#([nvasr])#([0-9]{1,4})")
_GLOSS_WORD = re.compile(r"[^\W\d_]{2,}")
_EXAMPLES_START = re.compile('[;:] *"')
_ANTONYM = "!"
_SIMILAR_TO = "&"
_HYPERNYMS = ("@", "@i")

logger = logging.getLogger(__name__)


class Tables(NamedTuple):
    """What one entry of the cache holds: arrays, and lists that JSON can store."""

    arrays: dict[str, NDArray[Any]]
    lists: dict[str, Any]


class WordNet:
    """The English WordNet 3.0. A sense and a synset are each a number, counted from 0.

    Attributes:
        synset_of_sense: Each sense's synset, shape (senses,).
        tag_counts: Each sense's count in SemCor, shape (senses,).
        sense_numbers: Each sense's rank among those of its lemma and PoS, from 1, shape (senses,).
        supersenses: Each synset's index in SUPERSENSES, shape (synsets,).
        gloss_words: The content words of all glosses, which are the columns of `glosses`.
    """

    def __init__(self, tables: Tables, stamp: str) -> None:
        self._arrays = tables.arrays
        self._lemma_rows = {lemma: row for row, lemma in enumerate(tables.lists["lemmas"])}
        # A memoryview and a string give single items several times as fast as arrays do.
        self._lemma_starts = self._arrays["lemma_starts"].data
        self._pos_of_sense = self._arrays["sense_pos"].tobytes().decode()
        self._stamp = stamp
        self._derived: dict[str, Tables] = {}
        self.synset_of_sense = self._arrays["sense_synsets"]
        self.tag_counts = self._arrays["sense_counts"]
        self.sense_numbers = self._arrays["sense_numbers"]
        self.supersenses = self._arrays["supersenses"]
        self.gloss_words: list[str] = tables.lists["gloss_words"]

    @classmethod
    def open(cls) -> WordNet:
        """Return the installed WordNet, from the cache unless that is missing, stale or damaged."""
        stamp = _installed_stamp()
        return cls(_cached("graph", stamp, read_tables), stamp)

    def derived(self, name: str, build: Callable[[], Tables]) -> Tables:
        """Return tables that follow from WordNet alone, built once and cached beside it."""
        if name not in self._derived:
            self._derived[name] = _cached(name, self._stamp, build)
        return self._derived[name]

    def __reduce__(self) -> tuple[Callable[[], WordNet], tuple[()]]:
        return WordNet.open, ()

    def __len__(self) -> int:
        """Return the number of synsets."""
        return len(self.supersenses)

    def has_lemma(self, lemma: str) -> bool:
        return lemma in self._lemma_rows

    def senses(self, lemma: str, parts_of_speech: str = PARTS_OF_SPEECH) -> list[int]:
        """Return the senses of a lemma such as `hot_dog`, in WordNet's order."""
        row = self._lemma_rows.get(lemma)
        if row is None:
            return []
        senses = range(self._lemma_starts[row], self._lemma_starts[row + 1])
        return [sense for sense in senses if self._pos_of_sense[sense] in parts_of_speech]

    def synsets(self, word: str, parts_of_speech: str = PARTS_OF_SPEECH) -> list[int]:
        """Return the synsets of an uninflected word such as `Hot dog`, in WordNet's order."""
        senses = self.senses(_as_lemma(word), parts_of_speech)
        return list(dict.fromkeys(self.synset_of_sense[senses].tolist()))

    def find_sense(self, name: str) -> int:
        """Return the sense that a key such as `dog%1:05:00::`, or `dog#n#1`, names."""
        wanted = _as_lemma(name)
        numbered = _NUMBERED_SENSE.fullmatch(wanted)
        sense = self._numbered_sense(numbered) if numbered else None
        if sense is not None:
            return sense
        lemma = re.split("[%#]", wanted)[0]
        senses = {self.key(sense): sense for sense in self.senses(lemma)}
        if wanted not in senses:
            raise SensetagError(
                f"WordNet 3.0 has no sense {name}: {_list_known(lemma, list(senses))}. "
                "Keys of other versions need mapping to 3.0"
            )
        return senses[wanted]

    def find_synset(self, name: str) -> int:
        """Return the synset of a name such as `bird.n.01`. `a` and `s` are interchangeable."""
        parts = SYNSET_NAME.fullmatch(_as_lemma(name))
        if not parts:
            raise SensetagError(f"{name} is no name of a synset: write one as in bird.n.01")
        sense = self._numbered_sense(parts)
        if sense is None:
            known = [self.name(synset) for synset in self.synsets(parts[1])]
            raise SensetagError(f"WordNet 3.0 has no synset {name}: {_list_known(parts[1], known)}")
        return int(self.synset_of_sense[sense])

    def _numbered_sense(self, parts: re.Match[str]) -> int | None:
        lemma, pos, number = parts.groups()
        for sense in self.senses(lemma, pos.replace("s", "a")):
            if self.sense_numbers[sense] == int(number):
                return sense
        return None

    def key(self, sense: int) -> str:
        """Return a sense's key, such as `dog%1:05:00::`."""
        return self._text("keys", sense)

    def name(self, synset: int) -> str:
        """Return a synset's name as in NLTK, such as `bird.n.01`."""
        return self._text("names", synset)

    def offset_id(self, synset: int) -> str:
        """Return a synset's offset and PoS, such as `01503061-n`. A satellite's PoS is `a`."""
        return self._text("offset_ids", synset)

    def synonyms(self, synset: int) -> list[str]:
        return self._text("synonyms", synset).split("\t")

    def definition(self, synset: int) -> str:
        """Return a synset's gloss without its examples."""
        return self._text("definitions", synset)

    def _text(self, table: str, row: int) -> str:
        start, stop = self._arrays[f"{table}_starts"][row : row + 2].tolist()
        return self._arrays[table][start:stop].tobytes().decode()

    def descendants(self, synset: int) -> list[int]:
        """Return a synset and all below it: hyponyms, instances, and an adjective's satellites."""
        found = {synset}
        waiting = [synset]
        while waiting:
            new = set(neighbours(self._hyponyms, waiting.pop())) - found
            found |= new
            waiting += new
        return sorted(found)

    @cached_property
    def hypernyms(self) -> sparse.csr_array:
        """(synsets, synsets): 1 where the row is a kind, instance or satellite of the column."""
        return self._adjacency("hypernyms")

    @cached_property
    def _hyponyms(self) -> sparse.csr_array:
        return self.hypernyms.T.tocsr()

    @cached_property
    def related(self) -> sparse.csr_array:
        """(synsets, synsets): 1, in both directions, for every relation but antonymy."""
        return _symmetric(self._adjacency("pointers"))

    @cached_property
    def antonyms(self) -> sparse.csr_array:
        """(synsets, synsets): 1, in both directions, between direct antonyms."""
        return _symmetric(self._adjacency("antonyms"))

    def _adjacency(self, relation: str) -> sparse.csr_array:
        sources, targets = self._arrays[relation]
        ones = np.ones(len(sources), np.float32)
        return sparse.csr_array((ones, (sources, targets)), shape=(len(self), len(self)))

    @cached_property
    def gloss_columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.gloss_words)}

    @cached_property
    def glosses(self) -> sparse.csr_array:
        """(synsets, gloss words): counts over the synonyms, the definition and the examples."""
        counts = self._arrays["gloss_data"].astype(np.float32)
        entries = (counts, self._arrays["gloss_indices"], self._arrays["gloss_indptr"])
        return sparse.csr_array(entries, shape=(len(self), len(self.gloss_words)))


def neighbours(relation: sparse.csr_array, synset: int) -> list[int]:
    """Return the synsets that a relation, such as `WordNet.hypernyms`, leads to from `synset`."""
    start, stop = relation.indptr[synset : synset + 2].tolist()
    targets: list[int] = relation.indices[start:stop].tolist()
    return targets


def gloss_words(gloss: str) -> list[str]:
    """Return the content words of a gloss, in lower case."""
    return [word for word in _GLOSS_WORD.findall(gloss.lower()) if word not in STOP_WORDS]


def _as_lemma(word: str) -> str:
    return without_accents(word).strip().lower().replace(" ", "_")


def _list_known(lemma: str, names: Sequence[str]) -> str:
    if not names:
        return f"it has no word '{lemma}'"
    others = " and others" if len(names) > 4 else ""
    return f"'{lemma}' has {', '.join(names[:4])}{others}"


def _symmetric(adjacency: sparse.csr_array) -> sparse.csr_array:
    return (adjacency + adjacency.T).sign().tocsr()


def _installed_stamp() -> str:
    """Return the path, size and date of the installed WordNet, and the version that reads it."""
    folder = find_corpus("wordnet")
    file = folder.root.filename if isinstance(folder, zipfile.Path) else folder / "data.noun"
    source = Path(str(file)).resolve()
    if not source.is_file():
        raise unusable(folder, "its data.noun is damaged, empty or missing")
    return f"{source} {source.stat().st_size} {source.stat().st_mtime_ns} {__version__}"


def _cached(name: str, stamp: str, build: Callable[[], Tables]) -> Tables:
    def write(folder: Path) -> None:
        logger.info("Caching WordNet's %s, which takes a few seconds once", name)
        tables = build()
        with storage.create(folder / "tables", _KIND) as draft:
            draft.settings["arrays"] = list(tables.arrays)
            for array_name, array in tables.arrays.items():
                draft.add_array(array_name, array)
            draft.add_json("lists", tables.lists)

    def read(folder: Path) -> Tables:
        stored = storage.open_stored(folder / "tables", _KIND)
        arrays = {array_name: stored.array(array_name) for array_name in stored.settings["arrays"]}
        return Tables(arrays, stored.json("lists"))

    return cached_folder(f"WordNet's {name} {stamp}", write, read)


def read_tables() -> Tables:
    """Parse the installed WordNet into the arrays behind a `WordNet`."""
    try:
        return _tabulate(list(read_senses()), list(read_synsets()))
    except (ValueError, LookupError) as error:
        raise unusable(find_corpus("wordnet"), "one of its lines is damaged") from error


def _tabulate(senses: list[Sense], synsets: Sequence[SynsetRecord]) -> Tables:
    rows = {synset.address: row for row, synset in enumerate(synsets)}
    senses.sort(key=lambda sense: (sense.lemma, PARTS_OF_SPEECH.index(sense.pos), sense.number))
    lemma_starts: dict[str, int] = {}
    for row, sense in enumerate(senses):
        lemma_starts.setdefault(sense.lemma, row)
    vocabulary, glosses = _count_gloss_words(synsets)
    definitions = [_EXAMPLES_START.split(synset.gloss)[0] for synset in synsets]
    arrays = {
        "lemma_starts": np.array([*lemma_starts.values(), len(senses)], np.int32),
        "sense_synsets": np.array([rows[sense.pos, sense.offset] for sense in senses], np.int32),
        "sense_counts": np.array([sense.tag_count for sense in senses], np.int32),
        "sense_numbers": np.array([sense.number for sense in senses], np.uint8),
        "sense_pos": np.array([ord(sense.pos) for sense in senses], np.uint8),
        "supersenses": np.array([synset.supersense for synset in synsets], np.uint8),
        "gloss_data": glosses.data.astype(np.uint8),
        "gloss_indices": glosses.indices.astype(np.int32),
        "gloss_indptr": glosses.indptr.astype(np.int32),
        **_relation_edges(synsets),
        **_pack("keys", [sense.key for sense in senses]),
        **_pack("names", _synset_names(senses, synsets)),
        **_pack("offset_ids", [f"{offset:08}-{pos}" for pos, offset in rows]),
        **_pack("synonyms", ["\t".join(synset.synonyms) for synset in synsets]),
        **_pack("definitions", definitions),
    }
    return Tables(arrays, {"lemmas": list(lemma_starts), "gloss_words": vocabulary})


def _relation_edges(synsets: Sequence[SynsetRecord]) -> dict[str, NDArray[np.int32]]:
    """Return the source and the target of each edge of each relation, shape (2, edges)."""
    rows = {synset.address: row for row, synset in enumerate(synsets)}
    edges: dict[str, list[int]] = {"pointers": [], "hypernyms": [], "antonyms": []}
    for row, synset in enumerate(synsets):
        for symbol, target in synset.pointers:
            edge = (row, rows[target])
            if symbol == _ANTONYM:
                edges["antonyms"] += edge
            elif target != synset.address:
                edges["pointers"] += edge
                # Adjectives have no hypernyms, but a satellite is a kind of its head.
                if symbol in _HYPERNYMS or (synset.is_satellite and symbol == _SIMILAR_TO):
                    edges["hypernyms"] += edge
    return {name: np.array(ends, np.int32).reshape(-1, 2).T for name, ends in edges.items()}


def _synset_names(senses: Sequence[Sense], synsets: Sequence[SynsetRecord]) -> list[str]:
    """Return each synset's first lemma, its PoS letter, and the number of that lemma's sense."""
    numbers = {(sense.lemma, sense.pos, sense.offset): sense.number for sense in senses}
    names = []
    for synset in synsets:
        lemma = _as_lemma(synset.synonyms[0])
        pos, offset = synset.address
        letter = "s" if synset.is_satellite else pos
        names.append(f"{lemma}.{letter}.{numbers[lemma, pos, offset]:02}")
    return names


def _count_gloss_words(synsets: Sequence[SynsetRecord]) -> tuple[list[str], sparse.csr_array]:
    """Return the vocabulary of the glosses, and its counts, shape (synsets, vocabulary)."""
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
    """Return texts as one run of bytes, which is memory-mapped where a list would be parsed."""
    encoded = [text.encode() for text in texts]
    starts = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return {name: np.frombuffer(b"".join(encoded), np.uint8), f"{name}_starts": starts}
