"""Finds the rows of a table in JSON, where an object may hold many and a text may be an array."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sensetag.core.errors import InputError
from sensetag.corpora.formats.headings import TEXT_NAME, Record, is_among, mean_words
from sensetag.corpora.formats.json_sentences import flattened

Object = dict[str, Any]

# An object with more objects in it than this, and nothing else, is a table.
_MOST_PARTS = 10
_ARRAY = re.compile(r'\[(?:["{\[]|\]$)')


def layout_of(sample: Sequence[Object], wanted: str | None) -> Callable[[Object], list[Object]]:
    """What gives the rows of each object of a file. `wanted` is --text-column."""
    first, records = sample[0], list(map(flattened, sample))
    words = {name: mean_words(each.get(name, "") for each in records) for name in records[0]}
    if max(words.values(), default=0) >= 2 and _is_columns(first):
        return _from_columns
    if not is_among(wanted, words) and _is_by_id(first):
        return _from_ids
    if arrays := [key for key, value in first.items() if _is_rows(value)]:
        key = max(arrays, key=lambda name: words.get(name, 0))
        own = {name: count for name, count in words.items() if name not in arrays}
        if not _has_own_text(own, words.get(key, 0), wanted):
            return partial(_from_array, key)
    return lambda row: [row]


def _has_own_text(words: dict[str, float], in_array: float, wanted: str | None) -> bool:
    """`words` has the mean words of each cell beside the array."""
    if wanted and not wanted.isdecimal():
        return is_among(wanted, words)
    return "text" in words or any(
        count >= 3 if TEXT_NAME.fullmatch(name) else count > in_array
        for name, count in words.items()
    )


def _is_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _from_array(key: str, value: Object) -> list[Object]:
    """An id or the like beside the array belongs to each of its rows."""
    shared = {
        name: cell
        for name, cell in value.items()
        if isinstance(cell, str | int) and mean_words([str(cell)]) < 3
    }
    rows = value.get(key) or []
    return [shared | as_object(row) for row in (rows if isinstance(rows, list) else [rows])]


def as_object(value: object) -> Object:
    return value if isinstance(value, dict) else {"text": value}


def _is_by_id(value: Object) -> bool:
    has_ids = len(value) > _MOST_PARTS or all(re.search(r"\d", key) for key in value)
    return has_ids and bool(value) and all(isinstance(each, dict) for each in value.values())


def _from_ids(value: Object) -> list[Object]:
    return [{"id": key} | as_object(row) for key, row in value.items()]


def _is_columns(value: Object) -> bool:
    """Whether it is arrays of one length, or objects by row number as pandas writes them."""
    columns = list(value.values())
    if all(isinstance(each, list) and not _is_rows(each) for each in columns):
        return len(columns) > 1 and len(set(map(len, columns))) == 1
    return all(isinstance(each, dict) and all(map(str.isdecimal, each)) for each in columns)


def _from_columns(value: Object) -> list[Object]:
    if not _is_columns(value):
        return [value]
    rows: dict[Any, Object] = {}
    for name, column in value.items():
        for row, cell in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(row, {})[name] = cell
    return list(rows.values())


def with_joined_text(source: str, column: str, line: int, record: Record) -> tuple[int, Record]:
    """A text may come as an array of its paragraphs, sentences or words."""
    if not _ARRAY.match(record.get(column, "")):
        return line, record
    try:
        parts = json.loads(record[column])
    except (ValueError, RecursionError):
        return line, record
    parts = [each.get("text") if isinstance(each, dict) else each for each in parts]
    if not all(isinstance(each, str) for each in parts):
        problem = f"{column!r} is an array, and not of texts. Give one object for each text"
        raise InputError(source, line, problem)
    # Pieces of a sentence bring their own spaces.
    are_whole = any(" " in each for each in parts) and all(each == each.strip() for each in parts)
    return line, {**record, column: ("\n\n" if are_whole else " ").join(parts)}
