"""The steps of `count`, `keyness` and `concordance`, for the commands and for Python alike."""

from __future__ import annotations

import difflib
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING

from sensetag.core.errors import SensetagError
from sensetag.core.files import file_identity, open_output, plain_name
from sensetag.pipeline.tagging import mark_output
from sensetag.pipeline.texts import Texts
from sensetag.reports.concordance import Line, Search
from sensetag.reports.count_page import CountPage
from sensetag.reports.count_table import CountTable
from sensetag.reports.groups import Grouping
from sensetag.reports.outputs import check_ending
from sensetag.reports.pages import short_names
from sensetag.reports.results import RowStream
from sensetag.reports.sample import Sample

if TYPE_CHECKING:
    from sensetag.reports.keyness import Keyness

logger = logging.getLogger(__name__)

MAX_SEGMENTS = 1000
MAX_WIDTH = 10_000

_ENDINGS = {".tsv": "tsv", ".html": "html", ".htm": "html"}


def count_texts(
    texts: Texts, by: str | None, segments: int | None, top: int, wide: bool, page: CountPage | None
) -> RowStream:
    """The table of counts. A `page` is filled as the table's rows are used."""
    _check_range("--top", top, 0)
    if segments is not None:
        _check_range("--segments", segments, 1, MAX_SEGMENTS)
    grouping = Grouping(texts.files, by)
    observations = texts.observations(grouping, segments, page.sample if page else None)
    table = CountTable(texts.classes, top, wide, bool(segments))
    return table.row_stream(page.watch(observations, grouping) if page else observations, grouping)


def compare_texts(
    sides: Sequence[Texts], by: str | None, top: int, sample: Sample | None
) -> Keyness:
    """`sides` are a target and a reference, or else the texts that `by` groups."""
    from sensetag.reports.keyness import Keyness

    _check_range("--top", top, 0)
    if len(sides) != (1 if by else 2):
        raise SensetagError(
            "keyness compares a target with a reference, or else groups: give two collections, "
            "or --by with a column, `folder` or `file`"
        )
    first = sides[0]
    if by:
        return Keyness(
            first.observations(Grouping(first.files, by), None, sample), first.classes, top
        )
    _keep_apart(*sides)
    paths = [os.path.normpath(path.absolute()) for side in sides for path in side.paths]
    names = list(map(short_names(set(paths)).__getitem__, paths))
    if len(names) > 2 or names[0] == names[1]:
        names = ["target", "reference"]
    observations = (
        side.observations(Grouping(side.files, name=name), None, sample)
        for side, name in zip(sides, names, strict=True)
    )
    return Keyness(chain.from_iterable(observations), first.classes, top, names)


def _keep_apart(target: Texts, reference: Texts) -> None:
    """A book may be compared with the folder that holds it, but is then only on its own side."""
    shared = {*map(file_identity, target.files)} & {*map(file_identity, reference.files)} - {None}
    if shared:
        larger = max(reference, target, key=lambda side: len(side.files))
        larger.files = [file for file in larger.files if file_identity(file) not in shared]
        if not larger.files:
            raise SensetagError("the target and the reference are the same: give two, or else --by")
        logger.info("%s: files left out, as the other side has them: %d", larger.title, len(shared))


def find_lines(
    texts: Texts, classes: Sequence[str], words: Sequence[str], width: int
) -> Iterator[Line]:
    _check_range("--width", width, 0, MAX_WIDTH)
    if not (classes or words):
        raise SensetagError("say what to look for, with --class, --word or both")
    wanted = {name for each in classes for name in _classes_named(each, texts.classes)}
    split = texts.tagger.tokeniser.sentences
    forms = [tuple(form for each in split(word) for form in each.forms) for word in words]
    search = Search(frozenset(wanted or texts.classes), forms, width, texts.min_confidence)
    return _noting_none(chain.from_iterable(texts.pieces(search, confidence=True)))


def _noting_none(lines: Iterator[Line]) -> Iterator[Line]:
    if first := next(lines, None):
        yield from chain([first], lines)
    else:
        logger.warning("No span matches. `count` lists the lemmas of each class")


def _classes_named(wanted: str, classes: Sequence[str]) -> list[str]:
    """`noun` stands for every class of nouns."""
    key = wanted.strip().lower()
    if found := [name for name in classes if key in (name.lower(), name.partition(".")[0])]:
        return found
    close = [name for name in classes if name.endswith(f".{key}")]
    choices = close or difflib.get_close_matches(key, classes, 3, 0.7) or classes
    raise SensetagError(f"there is no class {wanted!r}: choose from {', '.join(choices)}")


def _check_range(flag: str, number: int, least: int, most: int = 10**9) -> None:
    if not (hasattr(number, "__index__") and least <= number <= most):
        raise SensetagError(f"{flag} takes a whole number from {least} to {most:,}")


@contextmanager
def open_report(
    output: str | os.PathLike[str] | None, sources: Sequence[Texts], to: str | None = None
) -> Iterator[tuple[IO[str], str]]:
    """Where to write, and what: `to`, or what the name says, or else `text` on a terminal."""
    path = None if output is None else Path(output)
    check_ending(path, ".csv, which Excel opens, .tsv or .html")
    if to not in (None, "csv", "tsv", "html", "text"):
        raise SensetagError(f"cannot write {to!r}: --to takes csv, tsv, html or text")
    named = _ENDINGS.get(plain_name(path).suffix.lower()) if path else None
    with open_output(path, [file for texts in sources for file in texts.inputs]) as stream:
        yield stream, to or named or ("text" if stream.isatty() else "csv")
    mark_output(path, [each for texts in sources for each in texts.paths])
