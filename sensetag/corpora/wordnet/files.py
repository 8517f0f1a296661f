"""Finds WordNet and the Open Multilingual Wordnet where NLTK keeps them, and lists their senses."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sensetag.core.errors import SensetagError
from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.text.languages.codes import OMW_CODES, two_letter_code

Folder = Path | zipfile.Path

FILE_NAMES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
OMW_NAMES = ("omw-2.0", "omw-1.4")
EXTENDED_OMW = "extended_omw"
# These never draw on the extended OMW, whose licence is share-alike, whatever else is installed.
_OMW_LANGUAGES = re.compile(
    "als|arb|bul|cat|cmn|dan|ell|eng|eus|fin|fra|glg|heb|hrv|ind|isl|ita|jpn|lit|nld|nno|nob|pol|"
    "por|ron|slk|slv|spa|swe|tha|zsm"
)
_WIKTIONARY_CODES = {"srp": "hbs"}
# `+` joins morphemes, as in 呼吸+する. The others flag an entry as a paraphrase or as unchecked.
_LEMMA_MARK = re.compile(r"^[!?*+]+|!|(?<!\+)\+(?=[\w ])")
_VERSION = re.compile(r"WordNet (\S+) Copyright")
_SYNSET = re.compile(r"\n(\d{8}) ")
_POS_OF_SYNSET_TYPE = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}


class Sense(NamedTuple):
    """One line of WordNet's sense index. Adjective satellites have the PoS `a`."""

    key: str
    lemma: str
    pos: str
    offset: int
    number: int
    tag_count: int
    supersense: str


def installed_copies(*names: str) -> Iterator[Folder]:
    """These NLTK corpora, in the order in which NLTK looks: as folders, or inside zip files."""
    import nltk.data

    for root in nltk.data.path:
        for name in names:
            folder = Path(root, "corpora", name)
            archive = folder.with_name(f"{name}.zip")
            if folder.is_dir():
                yield folder
            elif zipfile.is_zipfile(archive):
                yield zipfile.Path(archive, f"{name}/")


def find_corpus(*names: str) -> Folder:
    """The first of these NLTK corpora that is installed."""
    for folder in installed_copies(*names):
        return folder
    raise SensetagError(
        f"WordNet is needed, and '{names[-1]}' is not where NLTK looks: run "
        "`sensetag download wordnet`, or set NLTK_DATA to a folder that has it"
    )


def find_wordnet() -> Folder:
    """The installed WordNet, checked: senses are known by their offsets in version 3.0."""
    folder = find_corpus("wordnet")
    if fault := wordnet_fault(folder):
        raise unusable(folder, fault)
    return folder


def wordnet_fault(folder: Folder) -> str | None:
    """Why this is not a whole WordNet 3.0, whose synsets are just those that its senses have."""
    texts = {}
    parts = FILE_NAMES.values()
    for name in ("index.sense", *(f"data.{x}" for x in parts), *(f"{x}.exc" for x in parts)):
        texts[name] = _read_whole(folder / name)
        if not texts[name].endswith("\n"):
            return f"its {name} is damaged, empty or missing"
    for name, types in zip(parts, ("1", "2", "35", "4"), strict=True):
        synsets = texts[f"data.{name}"]
        if not (version := _VERSION.search(synsets, 0, 4096)):
            return f"its data.{name} does not say that it is WordNet 3.0"
        if version[1] != "3.0":
            return f"it is WordNet {version[1]}, not 3.0"
        offsets = set(re.findall(rf"%[{types}]:\S+ (\d{{8}}) ", texts["index.sense"]))
        if not offsets or offsets != set(_SYNSET.findall(synsets)):
            return f"its data.{name} and index.sense do not agree"
    return None


def unusable(folder: Folder, fault: str) -> SensetagError:
    place = folder.root.filename if isinstance(folder, zipfile.Path) else folder
    return SensetagError(
        f"{place} cannot be used: {fault}. Remove it, and run `sensetag download wordnet`"
    )


def _read_whole(file: Folder) -> str:
    """The text of a file, or none if it is missing or damaged."""
    try:
        text = file.read_text(encoding="utf-8")
    except (FileNotFoundError, KeyError, UnicodeError, EOFError, zipfile.BadZipFile, zlib.error):
        return ""
    return "" if "\0" in text else text


def read_senses() -> Iterator[Sense]:
    """Every English word sense. The index gives them far faster than NLTK's reader does."""
    for line in (find_wordnet() / "index.sense").read_text(encoding="utf-8").splitlines():
        key, offset, number, tag_count = line.split()
        lemma, _, code = key.rpartition("%")
        pos, supersense = _POS_OF_SYNSET_TYPE[code[0]], SUPERSENSES[int(code[2:4])]
        yield Sense(key, lemma, pos, int(offset), int(number), int(tag_count), supersense)


def read_irregular_forms() -> Iterator[tuple[str, str, str]]:
    """English (form, lemma, PoS) triples that no suffix rule explains, such as `went`, `go`."""
    wordnet = find_wordnet()
    for pos, name in FILE_NAMES.items():
        for line in (wordnet / f"{name}.exc").read_text(encoding="utf-8").splitlines():
            form, *lemmas = line.split()
            yield from ((form, lemma, pos) for lemma in lemmas)


def read_translations(language: str) -> Iterator[tuple[str, str, int]]:
    """(lemma, PoS, WordNet 3.0 offset) from every wordnet of a language, such as `it` or `ita`.

    A language that the Open Multilingual Wordnet lacks, such as German, is in the extended one.
    """
    folder, tables = _find_tables(language)
    for table in tables:
        if not (text := _read_whole(table)):
            raise unusable(folder, f"its {table.name} is empty or damaged")
        for line in text.splitlines():
            synset, *fields = line.split("\t")
            # MultiWordNet writes GAP! and PSEUDOGAP! where Italian has no word for a synset.
            if len(fields) == 2 and fields[0].endswith("lemma") and not fields[1].endswith("GAP!"):
                offset, _, pos = synset.partition("-")
                if lemma := _LEMMA_MARK.sub("", fields[1].strip()).strip():
                    yield lemma, "a" if pos == "s" else pos, int(offset)


def _find_tables(language: str) -> tuple[Folder, list[Folder]]:
    code = two_letter_code(language.strip())
    code = OMW_CODES.get(code, code)
    if code.isalpha():
        for folder in installed_copies(*OMW_NAMES):
            projects: list[Folder] = sorted(folder.iterdir(), key=str)
            tables = [project / f"wn-data-{code}.tab" for project in projects if project.is_dir()]
            if tables := [table for table in tables if table.exists()]:
                return folder, tables
        for folder in () if _OMW_LANGUAGES.fullmatch(code) else installed_copies(EXTENDED_OMW):
            # CLDR has only the names of countries, languages and days: no wordnet by itself.
            words = folder / "wikt" / f"wn-wikt-{_WIKTIONARY_CODES.get(code, code)}.tab"
            names = folder / "cldr" / f"wn-cldr-{code}.tab"
            if words.exists():
                return folder, [words, names] if names.exists() else [words]
    raise SensetagError(
        f"no wordnet here has the language '{language}': give a code such as es or spa, and run "
        "`sensetag download wordnet`, which fetches them all"
    )
