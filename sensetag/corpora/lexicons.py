"""Reads the super-senses of lemmas from WordNet, another language's wordnet or a table."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sensetag.core.errors import InputError
from sensetag.corpora.labels import SUPERSENSES, own_supersense
from sensetag.corpora.tables import Table, TableKind, read_table
from sensetag.corpora.text.words import word_key
from sensetag.corpora.wordnet.files import Sense, read_senses

_POS_LETTERS = {
    **dict.fromkeys(("n", "noun"), "n"),
    **dict.fromkeys(("v", "verb"), "v"),
    **dict.fromkeys(("a", "s", "adj"), "a"),
    **dict.fromkeys(("r", "adv"), "r"),
}
_SUPERSENSE_SPELLINGS = {name.lower(): name for name in SUPERSENSES}
_WEIGHT_NAMES = ("weight", "share", "count", "frequency", "probability")
_LAYOUT = (
    "a lemma, a PoS (n, v, a or r), a super-sense and perhaps a weight, separated by tabs. "
    "A list with no PoS can serve as a gazetteer"
)
# A weight of 0 is a rounded share: the sense exists.
_MIN_WEIGHT = 1e-4


class Entry(NamedTuple):
    """One sense of a lemma. The heaviest entry of a lemma and PoS is its first sense."""

    lemma: str
    pos: str
    supersense: str
    weight: float
    # Such as 00001740-n, where the entry comes from a wordnet.
    synset: str = ""


def lemma_key(lemma: str) -> str:
    """Return a lemma in lower case, with a space between its words as the tokeniser finds them."""
    key = word_key(lemma).replace("_", " ")
    if "'" in key:
        # As in `bull 's eye` and `d' accordo`.
        key = re.sub(r"'s\b", " 's", key)
        key = re.sub(r"(?<=\w')(?=\w)", " ", key)
    return " ".join(key.split())


def supersense_of(sense: Sense) -> str:
    """Return the class that labels a sense."""
    return own_supersense(sense.lemma, sense.supersense)


def synset_of(sense: Sense) -> str:
    """Return the id of a sense's synset, such as `00001740-n`."""
    return f"{sense.offset:08}-{sense.pos}"


def english_entries() -> Iterator[Entry]:
    """Yield WordNet's senses, weighted by their tag counts and, to break ties, their order."""
    for sense in read_senses():
        weight = sense.tag_count + 1 / sense.number
        lemma = lemma_key(sense.lemma)
        yield Entry(lemma, sense.pos, supersense_of(sense), weight, synset_of(sense))


def translated_entries(words: Iterable[tuple[str, str, int]]) -> Iterator[Entry]:
    """Yield the entries for another language's words, each a lemma, a PoS and a synset's offset.

    An entry's weight is the square root of one more than the English synset's tag count.
    """
    supersenses: dict[str, str] = {}
    tag_counts: Counter[str] = Counter()
    for sense in read_senses():
        synset = synset_of(sense)
        if supersenses.get(synset, "noun.Tops") == "noun.Tops":
            supersenses[synset] = supersense_of(sense)
        tag_counts[synset] += sense.tag_count
    distinct = dict.fromkeys((lemma_key(lemma), pos, offset) for lemma, pos, offset in words)
    for lemma, pos, offset in distinct:
        synset = f"{offset:08}-{pos}"
        if lemma and synset in supersenses:
            yield Entry(lemma, pos, supersenses[synset], math.sqrt(1 + tag_counts[synset]), synset)


def table_entries(
    path: str | Path, encoding: str = "utf-8", header: bool | None = None
) -> Iterator[Entry]:
    """Yield the rows of a table with the columns lemma, pos, supersense and perhaps weight."""
    kind = TableKind(
        min_columns=3,
        names=("lemma", "pos"),
        is_record=_is_entry,
        allows_spaces=True,
        allows_comments=True,
    )
    table = read_table(path, encoding, header, kind)
    if not table.sample:
        raise InputError(path, None, f"no lexicon rows found. Give on each line {_LAYOUT}")
    columns = _find_columns(table)
    notations: set[str] = set()
    for line, cells in table.rows:
        lemma, pos, name, *weights = (cells[index] for index in columns)
        if lemma.startswith("#") and not _is_entry(cells):
            continue
        if not lemma or not name or pos.lower() not in _POS_LETTERS:
            raise InputError(path, line, f"expected {_LAYOUT}")
        weight = _parse_weight(weights[0], notations, path, line) if weights else 1.0
        supersense = _SUPERSENSE_SPELLINGS.get(name.lower(), name)
        yield Entry(lemma_key(lemma), _POS_LETTERS[pos.lower()], supersense, weight)


def _is_entry(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and cells[1].lower() in _POS_LETTERS


def _find_columns(table: Table) -> list[int]:
    """Return the indices of the lemma, the PoS, the class and, if there is one, the weight."""
    found = [table.find("lemma"), table.find("pos"), table.find("supersense", "super-sense")]
    named = [index for index in found if index is not None]
    if len(named) < len(found):
        if len(table.names) > 4:
            problem = (
                "it has too many columns. Name them in a header: lemma, pos, supersense, weight"
            )
            raise InputError(table.source, table.sample[0].line, problem)
        return list(range(len(table.names)))
    weight = table.find(*_WEIGHT_NAMES)
    if weight is not None:
        return [*named, weight]
    header = table.headers[0]
    others = [name for index, name in enumerate(header.cells) if name and index not in named]
    if others:
        problem = f"the column {others[0]!r} is unknown. Call it weight if it is one, or remove it"
        raise InputError(table.source, header.line, problem)
    return named


def _parse_weight(text: str, notations: set[str], path: str | Path, line: int) -> float:
    """Return a weight. `notations` gathers how the file writes them, as a mixture would mislead."""
    notations.add("given" if text else "missing")
    notations.update(sign for sign in ".," if sign in text)
    if notations >= {"given", "missing"}:
        raise InputError(path, line, "only some rows have a weight. Give one on all rows, or none")
    try:
        weight = float(text.replace(",", ".") or 1)
    except ValueError:
        weight = math.nan
    # `1,234` could be a count or a share.
    is_ambiguous = notations >= {".", ","} or re.fullmatch(r"[1-9]\d{0,2},\d{3}", text)
    if is_ambiguous or not 0 <= weight < 1e30:
        problem = f"the weight {text!r} is not a plain number: write all as 1200 or 0.25"
        raise InputError(path, line, problem)
    return max(weight, _MIN_WEIGHT)
