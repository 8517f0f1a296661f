"""WordNet as arrays: its senses, relations and glosses, read once and then kept in the cache."""

from __future__ import annotations

import contextlib
import hashlib
import json
import logging
import os
import re
import shutil
import sys
import zipfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from sensetag import __version__
from sensetag.core import storage
from sensetag.core.errors import SensetagError
from sensetag.core.files import cache_folder
from sensetag.corpora.wordnet.files import find_corpus
from sensetag.corpora.wordnet.tables import (
    PARTS_OF_SPEECH,
    Tables,
    read_names_and_antonyms,
    read_tables,
)

_KIND = "WordNet cache"
_NUMBERED_SENSE = re.compile(r"(.+)#([nvasr])#([0-9]{1,4})")

log = logging.getLogger(__name__)


class WordNet:
    """Senses and synsets are numbered from 0. A lemma's senses are in WordNet's order."""

    def __init__(self, tables: Tables, cache: Path, stamp: list[Any]) -> None:
        self._arrays, lists = tables
        self._cache, self._stamp = cache, stamp
        self._lemma_rows = {lemma: row for row, lemma in enumerate(lists["lemmas"])}
        self.gloss_words: list[str] = lists["gloss_words"]
        self.synset_of_sense = self._arrays["sense_synsets"]
        self.tag_counts = self._arrays["sense_counts"]
        self.sense_numbers = self._arrays["sense_numbers"]
        # Each synset's position in SUPERSENSES.
        self.supersenses = self._arrays["supersenses"]

    @classmethod
    def open(cls) -> WordNet:
        """The installed WordNet, from the cache unless that is missing, stale or damaged."""
        search = f"{os.environ.get('NLTK_DATA')} {sys.prefix}"
        cache = cache_folder() / f"wordnet-{hashlib.sha256(search.encode()).hexdigest()[:12]}"
        stamp = _find_stamp(cache / "tables")
        return cls(_cached(cache / "tables", stamp, read_tables), cache, stamp)

    def derived(self, name: str, build: Callable[[], Tables]) -> Tables:
        """What follows from WordNet alone, built once and cached beside it."""
        return _cached(self._cache / name, self._stamp, build)

    def __len__(self) -> int:
        return len(self.supersenses)

    def senses(self, lemma: str, parts_of_speech: str = PARTS_OF_SPEECH) -> list[int]:
        """The senses of a lemma, written in lower case with `_` for a space."""
        if (row := self._lemma_rows.get(lemma)) is None:
            return []
        start, stop = self._arrays["lemma_starts"][row : row + 2].tolist()
        letters = self._arrays["sense_pos"][start:stop].tobytes().decode()
        return [sense for sense, pos in enumerate(letters, start) if pos in parts_of_speech]

    def find_sense(self, name: str) -> int:
        """The sense that a key such as `dog%1:05:00::`, or `dog#n#1`, names."""
        wanted = name.strip().lower().replace(" ", "_")
        lemma = re.split("[%#]", wanted)[0]
        if numbered := _NUMBERED_SENSE.fullmatch(wanted):
            senses = self.senses(lemma, numbered[2].replace("s", "a"))
            if 1 <= int(numbered[3]) <= len(senses):
                return senses[int(numbered[3]) - 1]
        keys = {self.key(sense): sense for sense in self.senses(lemma)}
        if wanted in keys:
            return keys[wanted]
        known = ", ".join(list(keys)[:4]) + (" and others" if len(keys) > 4 else "")
        remedy = f"'{lemma}' has {known}" if keys else f"it has no word '{lemma}'"
        raise SensetagError(
            f"WordNet 3.0 has no sense {name}: {remedy}. Keys of other versions need mapping to 3.0"
        )

    def key(self, sense: int) -> str:
        return self._text("keys", sense)

    def synonyms(self, synset: int) -> list[str]:
        return self._text("synonyms", synset).split("\t")

    def definition(self, synset: int) -> str:
        return self._text("definitions", synset)

    def _text(self, table: str, row: int) -> str:
        start, stop = self._arrays[f"{table}_starts"][row : row + 2]
        return self._arrays[table][start:stop].tobytes().decode()

    @cached_property
    def related(self) -> sparse.csr_array:
        """Synsets by synsets: 1, in both directions, for every relation but antonymy."""
        pointers = self._graph(self._arrays["pointers"])
        return (pointers + pointers.T).sign().tocsr()

    @cached_property
    def hypernyms(self) -> sparse.csr_array:
        """Synsets by synsets: 1 where the row is a kind or an instance of the column."""
        return self._graph(self._arrays["hypernyms"])

    @cached_property
    def antonyms(self) -> sparse.csr_array:
        pointers = self._graph(self._names_and_antonyms["antonyms"])
        return (pointers + pointers.T).sign().tocsr()

    def name(self, synset: int) -> str:
        """A synset's offset and part of speech: `00001740-n`."""
        return str(self._names_and_antonyms["names"][synset].decode())

    @cached_property
    def _names_and_antonyms(self) -> dict[str, Any]:
        return self.derived("antonyms", read_names_and_antonyms).arrays

    def _graph(self, ends: Any) -> sparse.csr_array:
        ones = np.ones(ends.shape[1], np.float32)
        return sparse.csr_array((ones, tuple(ends)), shape=(len(self), len(self)))

    @cached_property
    def gloss_columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.gloss_words)}

    @cached_property
    def glosses(self) -> sparse.csr_array:
        """Synsets by `gloss_words`: counts over the synonyms, the definition and the examples."""
        counts, *places = (self._arrays[f"gloss_{part}"] for part in ("data", "indices", "indptr"))
        shape = (len(self), len(self.gloss_words))
        return sparse.csr_array((counts.astype(np.float32), *places), shape=shape)


def _cached(folder: Path, stamp: list[Any], build: Callable[[], Tables]) -> Tables:
    with contextlib.suppress(SensetagError, OSError):
        stored = storage.open_stored(folder, _KIND)
        if stored.settings["source"] == stamp:
            arrays = {name: stored.array(name) for name in stored.settings["arrays"]}
            return Tables(arrays, stored.json("lists"))
    log.info("Caching WordNet's %s, which takes a few seconds once", folder.name.replace("-", " "))
    tables = build()
    shutil.rmtree(folder, ignore_errors=True)
    try:
        with storage.create(folder, _KIND) as draft:
            draft.settings = {"source": stamp, "arrays": list(tables.arrays)}
            for name, array in tables.arrays.items():
                draft.add_array(name, array)
            draft.add_json("lists", tables.lists)
    except (SensetagError, OSError):
        log.info("%s cannot be written: set SENSETAG_CACHE to start sooner next time", folder)
    return tables


def _find_stamp(tables: Path) -> list[Any]:
    """The path, size and date of the installed WordNet, and the version that reads it."""
    # Importing NLTK takes seconds, so it is spared while the file that it last found is there.
    if "nltk" not in sys.modules:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            manifest = json.loads((tables / storage.MANIFEST).read_bytes())
            return _stamp(Path(manifest["settings"]["source"][0]))
    folder = find_corpus("wordnet")
    zipped = isinstance(folder, zipfile.Path)
    return _stamp(Path(str(folder.parent if zipped else folder / "data.noun")).resolve())


def _stamp(source: Path) -> list[Any]:
    return [str(source), source.stat().st_size, source.stat().st_mtime_ns, __version__]
