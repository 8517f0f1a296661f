"""Finds WordNet and the Open Multilingual Wordnet where NLTK keeps them, and parses their files.

The files are read directly, which is several times as fast as NLTK's reader.
"""

import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sensetag.core.errors import SensetagError
from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.text.languages.codes import NAMES, OMW_CODES, two_letter_code

Folder = Path | zipfile.Path
# A synset's PoS letter and its offset in that PoS's data file.
Address = tuple[str, int]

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
_SYNSET_OFFSET = re.compile(r"\n(\d{8}) ")
# By the first digit after the `%` of a sense key. 5 is an adjective satellite.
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


class SynsetRecord(NamedTuple):
    """One line of a data file. `supersense` is an index into SUPERSENSES."""

    address: Address
    is_satellite: bool
    supersense: int
    synonyms: list[str]
    # Each relation's symbol, such as `@` for a hypernym, and its target.
    pointers: list[tuple[str, Address]]
    gloss: str


def nltk_folders() -> list[Path]:
    """Return `nltk.data.path`, without importing NLTK, which takes over a second."""
    if "nltk.data" in sys.modules:
        return [Path(folder) for folder in sys.modules["nltk.data"].path]
    chosen = [folder for folder in os.environ.get("NLTK_DATA", "").split(os.pathsep) if folder]
    parents = ["~", sys.prefix, f"{sys.prefix}/share", f"{sys.prefix}/lib"]
    if sys.platform == "win32":
        parents += [os.environ.get("APPDATA", "C:"), "C:", "D:", "E:"]
    else:
        parents += ["/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"]
    folders = [*chosen, *(f"{parent}/nltk_data" for parent in parents)]
    # `Path.expanduser` raises for a user who has no home.
    return [Path(os.path.expanduser(folder)) for folder in folders]  # noqa: PTH111


def installed_copies(*names: str) -> Iterator[Folder]:
    """Yield the folders or zip files of these NLTK corpora, in the order in which NLTK looks."""
    for root in nltk_folders():
        for name in names:
            folder = root / "corpora" / name
            archive = folder.with_name(f"{name}.zip")
            if folder.is_dir():
                yield folder
            elif zipfile.is_zipfile(archive):
                yield zipfile.Path(archive, f"{name}/")


def is_wordnet_installed() -> bool:
    """Return whether the English WordNet is installed, without reading or checking it."""
    return next(installed_copies("wordnet"), None) is not None


def find_corpus(*names: str) -> Folder:
    """Return the first of these NLTK corpora that is installed."""
    for folder in installed_copies(*names):
        return folder
    raise SensetagError(
        f"WordNet is needed, and '{names[-1]}' is not where NLTK looks: run "
        "`sensetag download wordnet`, or set NLTK_DATA to a folder that has it"
    )


def find_wordnet() -> Folder:
    """Return the installed WordNet, checked: senses are known by their offsets in version 3.0."""
    folder = find_corpus("wordnet")
    fault = wordnet_fault(folder)
    if fault:
        raise unusable(folder, fault)
    return folder


def wordnet_fault(folder: Folder) -> str | None:
    """Return why `folder` is not a whole WordNet 3.0, or None if it is."""
    data_files = [f"data.{name}" for name in FILE_NAMES.values()]
    exception_files = [f"{name}.exc" for name in FILE_NAMES.values()]
    texts = {}
    for name in ("index.sense", *data_files, *exception_files):
        texts[name] = _read_whole(folder / name)
        if not texts[name].endswith("\n"):
            return f"its {name} is damaged, empty or missing"
    for name, synset_types in zip(data_files, ("1", "2", "35", "4"), strict=True):
        version = _VERSION.search(texts[name], endpos=4096)
        if not version:
            return f"its {name} does not say that it is WordNet 3.0"
        if version[1] != "3.0":
            return f"it is WordNet {version[1]}, not 3.0"
        indexed = set(re.findall(rf"%[{synset_types}]:\S+ (\d{{8}}) ", texts["index.sense"]))
        if not indexed or indexed != set(_SYNSET_OFFSET.findall(texts[name])):
            return f"its {name} and index.sense do not agree"
    return None


def unusable(folder: Folder, fault: str) -> SensetagError:
    """Return the error for an installed wordnet that has this fault."""
    place = folder.root.filename if isinstance(folder, zipfile.Path) else folder
    return SensetagError(
        f"{place} cannot be used: {fault}. Remove it, and run `sensetag download wordnet`"
    )


def _read_whole(file: Folder) -> str:
    """Return the text of a file, or "" if it is missing or damaged."""
    try:
        text = file.read_text(encoding="utf-8")
    except (FileNotFoundError, KeyError, UnicodeError, EOFError, zipfile.BadZipFile, zlib.error):
        return ""
    return "" if "\0" in text else text


def read_senses() -> Iterator[Sense]:
    """Yield every English word sense."""
    for line in (find_wordnet() / "index.sense").read_text(encoding="utf-8").splitlines():
        key, offset, number, tag_count = line.split()
        lemma, _, code = key.rpartition("%")
        pos = _POS_OF_SYNSET_TYPE[code[0]]
        supersense = SUPERSENSES[int(code[2:4])]
        yield Sense(key, lemma, pos, int(offset), int(number), int(tag_count), supersense)


def read_synsets() -> Iterator[SynsetRecord]:
    """Yield every English synset: the nouns, then the verbs, adjectives and adverbs."""
    folder = find_corpus("wordnet")
    for pos, name in FILE_NAMES.items():
        for line in (folder / f"data.{name}").read_text(encoding="utf-8").splitlines():
            # The lines of the licence are indented.
            if not line.startswith(" "):
                yield _parse_synset(line, pos)


def _parse_synset(line: str, pos: str) -> SynsetRecord:
    """Parse `offset class type words (word id)... pointers (symbol offset pos ends)... | gloss`."""
    record, _, gloss = line.partition("|")
    offset, supersense, synset_type, word_count, *fields = record.split()
    words_end = 2 * int(word_count, 16)
    # An adjective may carry its position, as in `galore(ip)`.
    words = [word.partition("(")[0].replace("_", " ") for word in fields[:words_end:2]]
    pointers = []
    for number in range(int(fields[words_end])):
        start = words_end + 1 + 4 * number
        symbol, target_offset, target_pos = fields[start : start + 3]
        pointers.append((symbol, (target_pos.replace("s", "a"), int(target_offset))))
    address = (pos, int(offset))
    return SynsetRecord(
        address, synset_type == "s", int(supersense), words, pointers, gloss.strip()
    )


def read_irregular_forms() -> Iterator[tuple[str, str, str]]:
    """Yield the English (form, lemma, PoS) that no suffix rule explains, such as `went`, `go`."""
    wordnet = find_wordnet()
    for pos, name in FILE_NAMES.items():
        for line in (wordnet / f"{name}.exc").read_text(encoding="utf-8").splitlines():
            form, *lemmas = line.split()
            for lemma in lemmas:
                yield form, lemma, pos


def read_translations(language: str) -> Iterator[tuple[str, str, int]]:
    """Yield (lemma, PoS, WordNet 3.0 offset) from every wordnet of a language: `it` or `ita`.

    A language that the Open Multilingual Wordnet lacks, such as German, is in the extended one.
    """
    folder, tables = _find_language(language)
    for table in tables:
        text = _read_whole(table)
        if not text:
            raise unusable(folder, f"its {table.name} is empty or damaged")
        for line in text.splitlines():
            synset, *fields = line.split("\t")
            # MultiWordNet writes GAP! and PSEUDOGAP! where Italian has no word for a synset.
            if len(fields) != 2 or not fields[0].endswith("lemma") or fields[1].endswith("GAP!"):
                continue
            offset, _, pos = synset.partition("-")
            lemma = _LEMMA_MARK.sub("", fields[1].strip()).strip()
            if lemma:
                yield lemma, "a" if pos == "s" else pos, int(offset)


def _find_language(language: str) -> tuple[Folder, list[Folder]]:
    """Return the corpus that has a language, and that language's `.tab` files in it."""
    short_code = two_letter_code(language.strip())
    code = OMW_CODES.get(short_code, short_code)
    if code.isalpha():
        for folder in installed_copies(*OMW_NAMES):
            projects: list[Folder] = sorted(folder.iterdir(), key=str)
            tables = [project / f"wn-data-{code}.tab" for project in projects if project.is_dir()]
            tables = [table for table in tables if table.exists()]
            if tables:
                return folder, tables
    if code.isalpha() and not _OMW_LANGUAGES.fullmatch(code):
        for folder in installed_copies(EXTENDED_OMW):
            # CLDR has only the names of countries, languages and days: no wordnet by itself.
            words = folder / "wikt" / f"wn-wikt-{_WIKTIONARY_CODES.get(code, code)}.tab"
            names = folder / "cldr" / f"wn-cldr-{code}.tab"
            if words.exists():
                return folder, [words, names] if names.exists() else [words]
    # With both collections installed, another download would not help.
    has_both = any(installed_copies(*OMW_NAMES)) and any(installed_copies(EXTENDED_OMW))
    if short_code in NAMES and not has_both:
        raise SensetagError(
            f"the wordnet for {NAMES[short_code]} is not installed: run `sensetag download wordnet`"
        )
    raise SensetagError(
        f"no wordnet here has the language '{language}': give a code such as es or spa, and run "
        "`sensetag download wordnet`, which fetches them all"
    )
