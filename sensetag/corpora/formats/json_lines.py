"""JSON Lines: a table with a text in each object, or a corpus with a sentence in each."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sensetag.core.errors import InputError
from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import Opened
from sensetag.corpora.formats.headings import Record, choose_column
from sensetag.corpora.formats.json_rows import Object, as_object, layout_of, with_joined_text
from sensetag.corpora.formats.json_sentences import (
    JsonSentences,
    flattened,
    is_sentence,
    parse_object,
    write_sentences,
)
from sensetag.corpora.formats.rows import (
    Table,
    as_blocks,
    as_documents,
    take_sample,
    with_pauses,
)
from sensetag.corpora.source import Source
from sensetag.corpora.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from sensetag.corpora.reading import Reading

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:')
# An array, or an object that is laid out over several lines.
_ONE_VALUE = re.compile(r"\s*(?:\[|\{[^\S\n]*\n)")


class JsonLines(Table):
    name, title = "jsonl", "JSON Lines"
    suffixes = (".jsonl", ".ndjson")
    is_writable = True

    @classmethod
    def open(cls, source: Source, reading: Reading, tokeniser: Tokeniser) -> Opened | None:
        is_named = reading.format or source.suffix in (*cls.suffixes, ".json")
        if not (is_named or _JSON_START.match(source.start)):
            return None
        objects: Iterator[tuple[int, Object] | None]
        if _ONE_VALUE.match(source.start):
            objects = ((1, each) for each in _array(source))
        elif not reading.text_column and is_sentence(source):
            return JsonSentences.open(source, reading, tokeniser)
        else:
            lines = with_pauses(source, enumerate(source.lines(), 1), lambda each: each[1].strip())
            objects = (each and (each[0], parse_object(source.name, *each)) for each in lines)
        sample, records = take_sample(_records(objects, reading.text_column), bool)
        if not sample:
            return cls(), as_blocks(source, ())
        names = list(dict.fromkeys(name for _, record in sample for name in record))
        column = choose_column(source, names, [each for _, each in sample], reading.text_column)
        joined = (each and with_joined_text(source.name, column, *each) for each in records)
        return cls(f"text under {column!r}"), as_blocks(
            source, as_documents(source, joined, column)
        )

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        return write_sentences(documents)


def _records(
    objects: Iterator[tuple[int, Object] | None], wanted: str | None
) -> Iterator[tuple[int, Record] | None]:
    sample, objects = take_sample(objects, bool)
    if not sample:
        return
    rows_of = layout_of([value for _, value in sample], wanted)
    for each in objects:
        yield from [(each[0], flattened(row)) for row in rows_of(each[1])] if each else [None]


def _array(source: Source) -> list[Object]:
    """The objects of a JSON file: itself, or the array that it is."""
    try:
        value = json.loads(source.text(), strict=False)
    except (ValueError, RecursionError) as error:
        problem = "this is not valid JSON. Give one object a line, or one array of objects"
        raise InputError(source.name, getattr(error, "lineno", None), problem) from error
    return list(map(as_object, value if isinstance(value, list) else [value]))
