"""Reads the super-senses of lemmas from WordNet, another language's wordnet or a TSV file."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sensetag.core.errors import InputError
from sensetag.core.files import read_lines
from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.tables import split_row
from sensetag.corpora.text.words import word_key
from sensetag.corpora.wordnet.files import Sense, read_senses

_COLUMNS = ("lemma", "pos", "supersense", "weight")
_NO_POS = "Give a list with no PoS to --gazetteer"
_WEIGHT_NAMES = ("share", "count", "frequency", "probability")
_POS_NAMES = {"n": "n", "v": "v", "a": "a", "s": "a", "r": "r"}
_POS_NAMES |= {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
_SUPERSENSE_SPELLINGS = {name.lower(): name for name in SUPERSENSES}


class Entry(NamedTuple):
    """One sense of a lemma. The heaviest entry of a lemma and PoS is its first sense."""

    lemma: str
    pos: str
    supersense: str
    weight: float
    # Such as 00001740-n, where the entry comes from a wordnet.
    synset: str = ""


def lemma_key(lemma: str) -> str:
    key = word_key(lemma).replace("_", " ")
    if "'" in key:
        # Words are separated as the tokeniser separates them: bull 's eye, d' accordo.
        key = re.sub(r"(?<=\w')(?=\w)", " ", re.sub(r"'s\b", " 's", key))
    return " ".join(key.split())


def supersense_of(sense: Sense) -> str:
    # As in SemCor's labels, a top concept that names a class (person, food) belongs to it.
    own_class = f"noun.{sense.lemma}"
    return (
        own_class
        if sense.supersense == "noun.Tops" and own_class in SUPERSENSES
        else sense.supersense
    )


def synset_of(sense: Sense) -> str:
    return f"{sense.offset:08}-{sense.pos}"


def english_entries() -> Iterator[Entry]:
    """WordNet's senses, weighted by their tag counts and, to break ties, their order."""
    for sense in read_senses():
        weight = sense.tag_count + 1 / sense.number
        yield Entry(
            lemma_key(sense.lemma), sense.pos, supersense_of(sense), weight, synset_of(sense)
        )


def translated_entries(words: Iterable[tuple[str, str, int]]) -> Iterator[Entry]:
    """Another language's (lemma, PoS, offset), weighted by the English synset's count, damped."""
    supersenses: dict[str, str] = {}
    tag_counts: Counter[str] = Counter()
    for sense in read_senses():
        if supersenses.get(synset := synset_of(sense), "noun.Tops") == "noun.Tops":
            supersenses[synset] = supersense_of(sense)
        tag_counts[synset] += sense.tag_count
    for key, pos, offset in dict.fromkeys((lemma_key(word), pos, at) for word, pos, at in words):
        if key and (synset := f"{offset:08}-{pos}") in supersenses:
            yield Entry(key, pos, supersenses[synset], math.sqrt(1 + tag_counts[synset]), synset)


def table_entries(path: str | Path, encoding: str = "utf-8") -> Iterator[Entry]:
    """The rows of a file with the columns lemma, pos, supersense and, if wanted, weight."""
    lines = [(number, line) for number, line in read_lines(path, encoding) if line.strip()]
    separator = max("\t;,", key=lambda sign: sum(line.count(sign) > 1 for _, line in lines[:100]))
    order: Sequence[str] = _COLUMNS
    notations: set[str] = set()
    for number, line in lines:
        fields = _fields(line, separator)
        names = [field.lower().replace("-", "") for field in fields]
        if set(_COLUMNS[:3]) <= set(names):
            order = _named_columns(names, path, number)
            continue
        row = dict(zip(order, fields, strict=False))
        pos = _POS_NAMES.get(row.get("pos", "").lower())
        if pos and row.get("lemma") and (name := row.get("supersense")):
            if any(fields[len(order) :]):
                raise InputError(
                    path, number, "the row has too many columns. Name them in a header"
                )
            weight = _weight(row.get("weight", ""), notations, path, number)
            # A weight of 0 is a rounded share: the sense exists.
            name = _SUPERSENSE_SPELLINGS.get(name.lower(), name)
            yield Entry(lemma_key(row["lemma"]), pos, name, max(weight, 1e-4))
        elif any(fields) and not line.startswith("#"):
            is_title = not notations and (separator not in line or not any(fields[1:]))
            if not is_title:
                problem = (
                    "expected a lemma, a PoS (n, v, a or r), a super-sense and perhaps a weight"
                )
                raise InputError(path, number, f"{problem}, separated by tabs. {_NO_POS}")
    if not notations:
        raise InputError(
            path, None, f"no lexicon rows found: the columns are {', '.join(_COLUMNS)}. {_NO_POS}"
        )


def _named_columns(names: list[str], path: str | Path, line: int) -> list[str]:
    names = ["weight" if name in _WEIGHT_NAMES else name for name in names]
    others = [name for name in names if name and name not in _COLUMNS]
    if others and "weight" not in names:
        problem = f"the column {others[0]!r} is unknown. Call it weight if it is one, or remove it"
        raise InputError(path, line, problem)
    return names


def _fields(line: str, separator: str) -> list[str]:
    if separator in line:
        return [field.strip() for field in split_row(line, separator)]
    # Between spaces, the words of a multiword lemma are all that comes before the PoS.
    words = line.split()
    for place in (len(words) - 3, len(words) - 2):
        if place > 0 and words[place].lower() in _POS_NAMES:
            return [" ".join(words[:place]), *words[place:]]
    return words


def _weight(text: str, notations: set[str], path: str | Path, line: int) -> float:
    """`notations` gathers how the file writes its weights, since a mixture would be misread."""
    notations |= {"given" if text else "missing", *(set(text) & set(".,"))}
    if notations >= {"given", "missing"}:
        raise InputError(path, line, "only some rows have a weight. Give one on all rows, or none")
    try:
        weight = float(text.replace(",", ".") or 1)
    except ValueError:
        weight = math.nan
    # `1,234` could be a count or a share.
    is_ambiguous = notations >= set(".,") or re.fullmatch(r"[1-9]\d{0,2},\d{3}", text)
    if is_ambiguous or not 0 <= weight < 1e30:
        problem = f"the weight {text!r} is not a plain number: write all as 1200 or 0.25"
        raise InputError(path, line, problem)
    return weight
