"""Checks what Python callers give to `train`, `score` and `compare`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from sensetag.core.errors import SensetagError
from sensetag.corpora.labels import LABEL
from sensetag.corpora.sentence import Sentence

if TYPE_CHECKING:
    from sensetag.tagger.lexicon import Lexicon
    from sensetag.wordspace.space import Space

_READ_IT = "Read a file with read_corpus([path])"

Item = TypeVar("Item")


def names_in(given: str | Iterable[str]) -> list[str]:
    """A list of names, which may also be written as on the command line.

    >>> names_in("form, pos"), names_in(["form"])
    (['form', 'pos'], ['form'])
    """
    return re.findall(r"[^,\s]+", given) if isinstance(given, str) else list(given)


def numbers_in(text: str, flag: str) -> list[int]:
    if not all(re.fullmatch("[0-9]{1,9}", name) for name in names_in(text)):
        raise SensetagError(f"{flag} takes whole numbers, such as 1,2,3, not {text!r:.40}")
    return list(map(int, names_in(text)))


def check_numbers(least: int, **given: object) -> None:
    """Each parameter is None or a whole number from `least` up."""
    for name, value in given.items():
        if value is not None and not (isinstance(value, Integral) and int(value) >= least):
            raise SensetagError(f"--{name} takes a whole number from {least} up, not {value!r:.40}")


def named(given: Mapping[str, Item] | None, parameter: str) -> Mapping[str, Item]:
    if not isinstance(given, Mapping | None):
        raise SensetagError(f"`{parameter}` takes a dictionary, with a name for each as its key")
    return given or {}


def as_lexicon(given: Lexicon | str | Path | None) -> Lexicon | None:
    from sensetag.tagger.lexicon import Lexicon

    if isinstance(given, str | Path):
        return Lexicon.open(given)
    if not isinstance(given, Lexicon | None):
        raise SensetagError(f"--lexicon takes a Lexicon, wordnet or a path, not {given!r:.40}")
    return given


def as_space(given: Space | str | Path) -> Space:
    from sensetag.wordspace.space import Space

    if not isinstance(given, Space | str | Path):
        raise SensetagError(f"--space takes a Space, en-window or a folder, not {given!r:.40}")
    return given if isinstance(given, Space) else Space.load(given)


def sentence_list(given: Iterable[Sentence], parameter: str) -> list[Sentence]:
    """The argument as a list, if it holds sentences."""
    sentences = list(_items(given, parameter, "Sentence objects"))
    for each in sentences:
        if not isinstance(each, Sentence):
            raise SensetagError(
                f"`{parameter}` takes Sentence objects, and this holds a {type(each).__name__}. "
                f"{_READ_IT}, or make each with Sentence(words, labels=labels)"
            )
    return sentences


def label_lists(given: Iterable[Sequence[str] | Sentence], parameter: str) -> Iterator[list[str]]:
    """The labels of each sentence, whether that is a `Sentence` or the labels themselves."""
    wanted = "a list of labels for each sentence"
    for number, each in enumerate(_items(given, parameter, wanted), 1):
        labels = each.labels if isinstance(each, Sentence) else each
        if isinstance(labels, str) or not isinstance(labels, Iterable):
            raise SensetagError(
                f"`{parameter}` takes {wanted}, such as [['B-noun.act', 'O']], and sentence "
                f"{number} has {labels!r:.40} instead"
            )
        labels = list(labels)
        for label in labels:
            if not (isinstance(label, str) and LABEL.fullmatch(label)):
                raise SensetagError(
                    f"{label!r:.40} in sentence {number} of `{parameter}` is not a label. Write O, "
                    "_, or a prefix and a class, such as B-noun.act"
                )
        yield labels


def _items(given: object, parameter: str, wanted: str) -> Iterable[Any]:
    if isinstance(given, str | bytes | PathLike) or not isinstance(given, Iterable):
        kind = "path" if isinstance(given, PathLike) else type(given).__name__
        remedy = "Put it in a list" if isinstance(given, Sentence) else _READ_IT
        raise SensetagError(f"`{parameter}` takes {wanted}, not one {kind}. {remedy}")
    return given
