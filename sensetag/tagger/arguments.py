"""Checks what Python callers give to `train`, `distil`, `score` and `compare`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from sensetag.core.errors import Option, SensetagError
from sensetag.corpora.labels import LABEL, with_prefixes
from sensetag.corpora.sentence import Sentence

if TYPE_CHECKING:
    from sensetag.tagger.lexicon import Lexicon
    from sensetag.wordspace.space import Space

_HOW_TO_READ = "Read a file with read_corpus([path])"

Item = TypeVar("Item")


def names_in(given: str | Iterable[str]) -> list[str]:
    """Return a list of names, which may also be written as on the command line.

    >>> names_in("form, pos"), names_in(["form"])
    (['form', 'pos'], ['form'])
    """
    return re.findall(r"[^,\s]+", given) if isinstance(given, str) else list(given)


def numbers_in(text: str, keyword: str) -> list[int]:
    """Return the whole numbers in a text such as `4,8`, the value of the option `keyword`."""
    names = names_in(text)
    if not all(re.fullmatch("[0-9]{1,9}", name) for name in names):
        problem = f" takes whole numbers, such as 1,2,3, not {text!r:.40}"
        raise SensetagError(Option(keyword), problem)
    return list(map(int, names))


def check_numbers(least: int, **given: object) -> None:
    """Refuse any argument that is neither None nor a whole number from `least` up."""
    for keyword, value in given.items():
        if value is not None and not (isinstance(value, Integral) and int(value) >= least):
            problem = f" takes a whole number from {least} up, not {value!r:.40}"
            raise SensetagError(Option(keyword), problem)


def named(given: Mapping[str, Item] | None, parameter: str) -> Mapping[str, Item]:
    """Return an argument that must map names to things, with None as the empty mapping."""
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(key, str) for key in given):
        raise SensetagError(f"`{parameter}` takes a dictionary, with a name for each as its key")
    return given


def as_lexicon(given: Lexicon | str | Path | None, header: bool | None = None) -> Lexicon | None:
    """Return the lexicon that an argument is or names. `header` is for a table's file."""
    # `score` uses this module, and starts sooner without NumPy.
    from sensetag.tagger.lexicon import Lexicon

    if isinstance(given, str | Path):
        return Lexicon.open(given, header=header)
    if not isinstance(given, Lexicon | None):
        problem = f" takes a Lexicon, wordnet or a path, not {given!r:.40}"
        raise SensetagError(Option("lexicon"), problem)
    return given


def as_space(given: Space | str | Path) -> Space:
    """Return the space that an argument is or names."""
    from sensetag.wordspace.space import Space

    if isinstance(given, str | Path):
        return Space.load(given)
    if not isinstance(given, Space):
        problem = f" takes a Space, en-window or a folder, not {given!r:.40}"
        raise SensetagError(Option("space"), problem)
    return given


def sentence_list(given: Iterable[Sentence], parameter: str) -> list[Sentence]:
    """Return an argument as a list, having checked that it holds sentences."""
    sentences = list(_iterable(given, parameter, "Sentence objects"))
    for item in sentences:
        if not isinstance(item, Sentence):
            raise SensetagError(
                f"`{parameter}` takes Sentence objects, and this holds a {type(item).__name__}. "
                f"{_HOW_TO_READ}, or make each with Sentence(words, labels=labels)"
            )
    return sentences


def label_lists(given: Iterable[Sequence[str] | Sentence], parameter: str) -> Iterator[list[str]]:
    """Yield the checked labels of each item, which is a `Sentence` or a list of labels."""
    wanted = "a list of labels for each sentence"
    for number, item in enumerate(_iterable(given, parameter, wanted), 1):
        labels = item.labels if isinstance(item, Sentence) else item
        if isinstance(labels, str) or not isinstance(labels, Iterable):
            raise SensetagError(
                f"`{parameter}` takes {wanted}, such as [['B-noun.act', 'O']], and sentence "
                f"{number} has {labels!r:.40} instead"
            )
        labels = list(labels)
        # A nested list cannot be hashed, and must reach the error below.
        if all(isinstance(label, str) for label in labels):
            labels = list(with_prefixes(labels))
        for label in labels:
            if not (isinstance(label, str) and LABEL.fullmatch(label)):
                raise SensetagError(
                    f"{label!r:.40} in sentence {number} of `{parameter}` is not a label. Write O, "
                    "_, or a prefix and a class, such as B-noun.act"
                )
        yield labels


def _iterable(given: object, parameter: str, wanted: str) -> Iterable[Any]:
    """Return an argument that must be several things, and not one string or path."""
    if isinstance(given, str | bytes | PathLike) or not isinstance(given, Iterable):
        kind = "path" if isinstance(given, PathLike) else type(given).__name__
        remedy = "Put it in a list" if isinstance(given, Sentence) else _HOW_TO_READ
        raise SensetagError(f"`{parameter}` takes {wanted}, not one {kind}. {remedy}")
    return given
