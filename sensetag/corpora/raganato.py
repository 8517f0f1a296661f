"""Reads the XML and the key files of the all-words WSD framework of Raganato et al. (2017)."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from sensetag.core.errors import InputError
from sensetag.core.files import read_lines
from sensetag.corpora.source import Source

_CORPUS_TAG = r"<(corpus\s+lang|instance\s|sentence[^>]*>\s*<(wf|instance))"
_WORDNET_POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "a", "ADV": "r"}


@dataclass(frozen=True, slots=True)
class Item:
    """A token, or a multiword unit. `pos` is WordNet's letter or "". An instance has an `id`."""

    form: str
    lemma: str
    pos: str
    id: str | None = None


def is_corpus(source: Source) -> bool:
    """Return whether a file is a corpus of this kind, and not a text or other XML."""
    # Only what starts with a tag is decoded, since the file may be a PDF.
    if not source.head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        return False
    return re.search(_CORPUS_TAG, source.start) is not None


def read_texts(pieces: Iterable[str], source: str | Path) -> Iterator[list[list[Item]]]:
    """Yield the sentences of each `<text>` of a corpus, from its XML in any number of pieces."""
    sentences: list[list[Item]] = []
    found_sentence = False
    for element in _read_elements(pieces, source):
        if element.tag == "sentence":
            items = [_read_item(source, word) for word in element if word.tag in ("wf", "instance")]
            if items:
                sentences.append(items)
                found_sentence = True
            element.clear()
        elif element.tag == "text" and sentences:
            yield sentences
            sentences = []
    if sentences:
        yield sentences
    if not found_sentence:
        problem = "this XML has no <sentence> of <wf> and <instance>. Give plain text instead"
        raise InputError(source, None, problem)


def _read_elements(pieces: Iterable[str], source: str | Path) -> Iterator[Any]:
    """Yield each element once it is closed."""
    parser: Any = ElementTree.XMLPullParser()
    try:
        # A blank line before the declaration is not XML, but is easily typed.
        for number, piece in enumerate(pieces):
            parser.feed(piece if number else piece.lstrip())
            yield from (element for _, element in parser.read_events())
        parser.close()
    except ElementTree.ParseError as error:
        problem = f"the XML is broken ({str(error).partition(': line')[0]}). Mend it"
        raise InputError(source, error.position[0], problem) from error
    yield from (element for _, element in parser.read_events())


def _read_item(path: str | Path, word: ElementTree.Element) -> Item:
    form = " ".join((word.text or "").split())
    identifier = word.get("id") if word.tag == "instance" else None
    if word.tag == "instance" and not identifier:
        raise InputError(path, None, f"the <instance> {form!r} has no id. Give each one an id")
    pos = word.get("pos", "").upper()
    return Item(form, word.get("lemma") or form, _WORDNET_POS.get(pos, ""), identifier)


def read_keys(path: str | Path) -> dict[str, set[str]]:
    """Return the sense keys of each instance id."""
    keys: dict[str, set[str]] = {}
    for number, line in read_lines(path):
        if not line.strip():
            continue
        instance, *senses = line.split()
        if not senses or not all("%" in sense for sense in senses):
            raise InputError(path, number, "expected an instance id, then its sense keys")
        keys.setdefault(instance, set()).update(sense.lower() for sense in senses)
    if not keys:
        raise InputError(
            path, None, "there are no keys. Write an id and its sense keys on each line"
        )
    return keys
