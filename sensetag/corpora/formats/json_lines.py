"""JSON and JSON Lines: a table with a text in each object, or a corpus with a sentence in each."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice, pairwise
from typing import Any, NamedTuple, TypeGuard

from sensetag.core.errors import InputError
from sensetag.corpora.document import Document
from sensetag.corpora.formats.base import (
    FIELDS,
    Block,
    Format,
    LabelRows,
    Opened,
    ReadOptions,
    split_into_blocks,
)
from sensetag.corpora.formats.delimited import (
    PROSE_WORDS,
    TEXT_NAME,
    Record,
    RowFormat,
    choose_text_column,
    describe_choice,
    record_documents,
    row_blocks,
    text_table_kind,
)
from sensetag.corpora.labels import UNANNOTATED, check_labels, to_iob2
from sensetag.corpora.sentence import Sentence, Spans
from sensetag.corpora.source import Omissions, Source
from sensetag.corpora.table_shape import cell_words, mean_words, name_key, share
from sensetag.corpora.tables import SAMPLE_ROWS, Row, Table, as_cell, make_table
from sensetag.corpora.text.tokeniser import Tokeniser

# Every key is a column of each row of the output, so keys that all differ would square its size.
MAX_COLUMNS = 2000
# The metadata that tells which array a row is from, where several are read.
ARRAY_KEY = "array"

_MAX_DEPTH = 10
# An object with more members than this, all alike, is a table whose keys are ids.
_MAX_FIELDS = 10
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:')
# An array, or an object whose first line leaves it open.
_MULTILINE_VALUE = re.compile(r"\s*(?:\[|(?=\{)[^\n]*[,\[{][^\S\n]*\n)")
_ARRAY_START = re.compile(r'\[(?:["{\[]|\]$)')
_SPACE = re.compile(r"\s*")
# One dump may mix these, as the APIs that it was gathered from do.
_TEXT_KEYS = ("full_text", "text", "body", "selftext", "content")
_ONE_TEXT_KEYS = (*_TEXT_KEYS, "paragraphs")
_LABEL_KEYS = ("labels", "tags", "ner_tags")
# JSON allows these in a string, but many line readers end a line at them.
_LINE_SEPARATORS = ("\x85", "\u2028", "\u2029")

_encode_compactly = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_DECODER = json.JSONDecoder(strict=False)

Object = dict[str, Any]


class JsonLines(RowFormat):
    """A table in JSON. A file whose objects hold tokens is opened as `JsonSentences`."""

    name = "jsonl"
    title = "JSON"
    suffixes = (".jsonl", ".ndjson")
    is_writable = True

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened | None:
        is_named = reading.format or source.suffix in (*cls.suffixes, ".json")
        if not is_named and not _JSON_START.match(source.start):
            return None
        if _MULTILINE_VALUE.match(source.start):
            values = _parse_whole(source)
            if _is_grid([value for _, value in values]):
                grid = (list(map(_cell, value)) for _, value in values)
                rows = (Row(number, cells) for number, cells in enumerate(grid, 1))
                table = make_table(rows, source.name, reading.header, text_table_kind(reading))
                return cls.open_table(source, table, reading)
            items = ((line, _as_object(value)) for line, value in values)
            return cls._open_objects(source, items, reading)
        if not reading.text_column and _starts_with_sentence(source):
            return JsonSentences.open(source, reading, tokeniser)
        lines = ((number, line) for number, line in enumerate(source.lines(), 1) if line.strip())
        objects = ((number, _parse_object(source.name, number, line)) for number, line in lines)
        return cls._open_objects(source, objects, reading)

    @classmethod
    def _open_objects(
        cls, source: Source, objects: Iterator[tuple[int, Object]], reading: ReadOptions
    ) -> Opened:
        """Return the format and the blocks of objects, each of which comes with its line."""
        first_objects = list(islice(objects, SAMPLE_ROWS))
        wanted = str(reading.text_column or "")
        layout = _find_layout([value for _, value in first_objects], wanted)
        sample = _sample_by_array(source, first_objects, layout)
        if not any(map(any, sample.values())):
            return cls(), row_blocks(source, (), reading)

        table = _as_table(source, sample)
        column = table.names[choose_text_column(table, reading)]
        rows = _rows(source, chain(first_objects, objects), layout, source.omissions)
        if not wanted:
            for record in chain.from_iterable(sample.values()):
                _move_text(record, column)
            table = _as_table(source, sample)
        unread = {
            array for array, own in sample.items() if not any(column in record for record in own)
        }
        names_array = len(sample) - len(unread) > 1

        def records() -> Iterator[tuple[int, Record]]:
            for line, array, record in rows:
                if not wanted:
                    _move_text(record, column)
                if array in unread and column not in record:
                    source.omissions.add(f"the array {array!r}", " ".join(record.values()))
                    continue
                if _ARRAY_START.match(record.get(column, "")):
                    record[column] = _joined_text(source.name, line, column, record[column])
                yield line, {ARRAY_KEY: array, **record} if names_array else record

        detail = describe_choice(table, table.names.index(column), "field")
        return cls(detail), row_blocks(source, record_documents(source, records(), column), reading)

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        return JsonSentences.write(documents, fields)


# Parsing


def _parse_object(source: str, line: int, text: str) -> Object:
    try:
        value = _DECODER.decode(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InputError(source, line, "this is not one whole JSON object. Mend or remove the line")
    return value


def _parse_whole(source: Source) -> list[tuple[int, Any]]:
    """Return the values of a file with their lines. An array that is no row gives its items."""
    text = source.text().rstrip()
    values = []
    line = 1
    end = 0
    while end < len(text):
        space = _SPACE.match(text, end)
        assert space
        line += space[0].count("\n")
        try:
            value, end = _DECODER.raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            problem = "this is not valid JSON. Give one object a line, or one array of objects"
            raise InputError(source.name, getattr(error, "lineno", None), problem) from error
        values.append((line, value))
        line += text.count("\n", space.end(), end)
    if len(values) > 1 and _is_grid([value for _, value in values]):
        return values
    items = []
    for line, value in values:
        items += [(line, item) for item in (value if isinstance(value, list) else [value])]
    return items


def _is_grid(values: Sequence[Any]) -> bool:
    """Return whether values are the rows of a table: arrays of one length, and not of tokens."""
    if not values or not all(isinstance(value, list) for value in values):
        return False
    cells = [cell for value in values[:SAMPLE_ROWS] for cell in value]
    are_flat = not any(isinstance(cell, list | dict) for cell in cells)
    has_phrases = any(isinstance(cell, str) and " " in cell for cell in cells)
    return are_flat and has_phrases and len(set(map(len, values))) == 1


def _as_object(value: object) -> Object:
    return value if isinstance(value, dict) else {"text": value}


def _members(value: Mapping[str, Any], prefix: str = "") -> Object:
    """Return the members of an object and of the objects in it, by paths such as `user.name`."""
    members: Object = {}
    for key, item in value.items():
        if isinstance(item, dict) and prefix.count(".") < _MAX_DEPTH:
            members |= _members(item, f"{prefix}{key}.")
        else:
            members[prefix + key] = item
    return members


def _cell(value: object) -> str:
    if value is None or isinstance(value, str):
        return as_cell(value)
    return str(value) if type(value) is int else as_cell(_encode_compactly(value))


def _flatten(value: Mapping[str, Any]) -> dict[str, str]:
    """Return an object as a row of cells.

    >>> _flatten({"user": {"name": "Ann"}, "seen": False, "place": None})
    {'user.name': 'Ann', 'seen': 'false', 'place': ''}
    """
    return {as_cell(path): _cell(item) for path, item in _members(value).items()}


# Finding the rows


@dataclass(frozen=True)
class _Layout:
    """Where the rows are in each object of a file. By default the object is one row.

    Attributes:
        is_columns: The members are the columns of a table, as pandas writes them.
        by_id: If the members are rows and their keys are ids, the layout of each member.
        arrays: The paths of the arrays that hold the rows, each with the layout of its items.
        text_key: The key under which a bare text becomes an object.
    """

    is_columns: bool = False
    by_id: _Layout | None = None
    arrays: Mapping[str, _Layout] = field(default_factory=dict)
    text_key: str = "text"

    def rows(
        self, value: Any, omissions: Omissions, path: str = ""
    ) -> Iterator[tuple[str, Object]]:
        """Yield each row in a value, after the path of its array, which may be empty."""
        if not isinstance(value, dict):
            yield path, {self.text_key: value}
        elif self.is_columns and _is_columns(value):
            yield from ((path, row) for row in _transposed(value))
        elif self.by_id:
            for key, member in value.items():
                for inner, row in self.by_id.rows(member, omissions, path):
                    yield inner, {"id": key} | row
        elif self.arrays:
            yield from self._array_rows(value, omissions, path)
        else:
            yield from _thread_rows(value, path)

    def _array_rows(
        self, value: Object, omissions: Omissions, path: str
    ) -> Iterator[tuple[str, Object]]:
        # An id or the like beside an array belongs to each of its rows.
        shared = {
            key: item
            for key, item in value.items()
            if isinstance(item, str | int) and cell_words(str(item)) < PROSE_WORDS
        }
        for key, member in _members(value).items():
            if key in self.arrays or _is_array_of_objects(member):
                layout = self.arrays.get(key, _Layout())
                for item in _as_array(member):
                    for inner, row in layout.rows(item, omissions, f"{path}{key}."):
                        yield inner, shared | row
            elif cell_words(_cell(member)) >= PROSE_WORDS:
                omissions.add("texts beside arrays of rows", _cell(member))


def _thread_rows(value: Object, path: str) -> Iterator[tuple[str, Object]]:
    """Yield an object as a row, and then any replies: items of its arrays with texts of their own.

    Items that only quote a part of its text, as entities and segments do, are no replies.
    """
    arrays = [key for key, member in value.items() if type(member) is list]
    text = _usual_text(value) if arrays else ""

    def is_reply(item: object) -> bool:
        own = _usual_text(item)
        return cell_words(own) >= PROSE_WORDS and own not in text

    replies = [key for key in arrays if text and any(map(is_reply, value[key]))]
    if not replies:
        yield path, value
        return
    yield path, {key: member for key, member in value.items() if key not in replies}
    for key in replies:
        inner = path if path.endswith(f"{key}.") else f"{path}{key}."
        for item in _as_array(value[key]):
            yield from _thread_rows(_as_object(item), inner)


def _usual_text(value: object) -> str:
    """Return the text that an object has under one of the usual keys, or nothing."""
    members = map(value.get, _TEXT_KEYS) if isinstance(value, dict) else ()
    return next((member.strip() for member in members if isinstance(member, str)), "")


def _find_layout(sample: Sequence[Object], wanted: str, depth: int = 0) -> _Layout:
    """Return the layout of some objects. `wanted` is the user's name for the text, if any."""
    if not sample or depth > _MAX_DEPTH:
        return _Layout()
    first = sample[0]
    layouts = {}
    if len(sample) == 1:
        if _is_columns(first):
            return _Layout(is_columns=True)
        if _is_by_id(first, wanted):
            # Such as the splits of a data set, each of which is a table.
            are_tables = all(
                isinstance(item, dict) and _is_columns(item) for item in first.values()
            )
            return _Layout(by_id=_Layout(is_columns=are_tables))
        layouts = {
            path: _Layout(text_key=path if name_key(path) == name_key(wanted) else "text")
            for path, member in _members(first).items()
            if _is_array_of_texts(path, member)
        }

    cells: dict[str, list[str]] = {}
    arrays: dict[str, list[Object]] = {}
    for value in sample:
        for path, item in _members(value).items():
            if path in layouts or _is_array_of_objects(item):
                arrays.setdefault(path, []).extend(map(_as_object, item[:SAMPLE_ROWS]))
            else:
                cells.setdefault(path, []).append(_cell(item))
    is_wanted = any(layout.text_key == path for path, layout in layouts.items())
    if not arrays or (not is_wanted and _has_own_text(cells, arrays, wanted)):
        return _Layout()
    for path in arrays.keys() - layouts.keys():
        layouts[path] = _find_layout(arrays[path][:SAMPLE_ROWS], wanted, depth + 1)
    return _Layout(arrays=layouts)


def _has_own_text(
    cells: Mapping[str, list[str]], arrays: Mapping[str, list[Object]], wanted: str
) -> bool:
    """Return whether objects hold their text in `cells`, and not in the rows of their `arrays`."""
    if wanted and not wanted.isdecimal():
        return name_key(wanted) in map(name_key, [*cells, *arrays])
    if "text" in cells:
        return True
    inner = [_flatten(item) for items in arrays.values() for item in items[:SAMPLE_ROWS]]
    inner_words = sum(cell_words(cell) for record in inner for cell in record.values())
    for path, column in cells.items():
        # One object's `description` may as well be that of the table in it.
        if len(column) == 1 and "description" in path.lower():
            continue
        is_named = TEXT_NAME.fullmatch(path) and mean_words(column) >= PROSE_WORDS
        if is_named or sum(map(cell_words, column)) > inner_words:
            return True
    return False


def _is_array_of_objects(value: object) -> TypeGuard[list[Any]]:
    if not isinstance(value, list):
        return False
    return isinstance(next((item for item in value if item is not None), None), dict)


def _is_array_of_texts(path: str, value: object) -> bool:
    """Return whether a member is an array of texts, and not one text in paragraphs."""
    if not isinstance(value, list) or path.rpartition(".")[2] in _ONE_TEXT_KEYS:
        return False
    return share(value[:SAMPLE_ROWS], lambda item: isinstance(item, str) and " " in item) > 0.5


def _as_array(value: object) -> list[Any]:
    """Return the items of an array, without the nulls. Any other value is one item."""
    if isinstance(value, list):
        return [item for item in value if item is not None]
    return [value] if value else []


def _is_by_id(value: Object, wanted: str) -> bool:
    """Return whether an object's keys are ids, and its members are rows or texts."""
    if not value or name_key(wanted) in map(name_key, _members(value)):
        return False
    items = list(value.values())
    has_ids = len(value) > _MAX_FIELDS or all(re.search(r"\d", key) for key in value)
    if all(isinstance(item, dict) for item in items):
        are_alike = len(items) > 1 and all(item.keys() == items[0].keys() for item in items)
        holds_arrays = any(map(_is_array_of_objects, items[0].values()))
        return has_ids or (are_alike and not holds_arrays)
    are_texts = all(isinstance(item, str) for item in items)
    return has_ids and are_texts and share(items, lambda item: " " in item) > 0.8


def _is_columns(value: Object) -> bool:
    """Return whether an object is arrays of one length, or objects by row number, with texts."""
    columns = list(value.values())
    if value.keys() - {"index"} == {"columns", "data"}:
        return isinstance(value["columns"], list) and _is_grid(_as_array(value["data"]))
    if all(isinstance(column, list) and not _is_array_of_objects(column) for column in columns):
        is_even = len(columns) > 1 and len(set(map(len, columns))) == 1
    else:
        is_even = all(isinstance(each, dict) and all(map(str.isdecimal, each)) for each in columns)
    return is_even and any(cell_words(cell) > 1 for cell in _flatten(value).values())


def _transposed(value: Object) -> Iterable[Object]:
    """Return the rows of an object that `_is_columns`."""
    if value.keys() - {"index"} == {"columns", "data"}:
        names = list(map(_cell, value["columns"]))
        return (dict(zip(names, cells, strict=False)) for cells in value["data"])
    rows: dict[Any, Object] = {}
    for name, column in value.items():
        for label, cell in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(label, {})[name] = cell
    return rows.values()


class _JsonRow(NamedTuple):
    line: int
    # The path of the array that the row is in, if any.
    array: str
    record: dict[str, str]


def _rows(
    source: Source, objects: Iterable[tuple[int, Object]], layout: _Layout, omissions: Omissions
) -> Iterator[_JsonRow]:
    """Yield the rows of some objects, and refuse them once they have too many keys."""
    names: set[str] = set()
    for line, value in objects:
        for path, row in layout.rows(value, omissions):
            record = _flatten(row)
            names.update(record)
            if len(names) > MAX_COLUMNS:
                problem = (
                    f"its objects have over {MAX_COLUMNS:,} different keys, the limit on columns"
                )
                remedy = "Give all rows the same keys, with ids and the like as values"
                raise InputError(source.name, line, f"{problem}. {remedy}")
            yield _JsonRow(line, as_cell(path.removesuffix(".")), record)


def _sample_by_array(
    source: Source, objects: Iterable[tuple[int, Object]], layout: _Layout
) -> dict[str, list[dict[str, str]]]:
    """Return the first records of each array."""
    sample: dict[str, list[dict[str, str]]] = {}
    for row in _rows(source, objects, layout, Omissions()):
        records = sample.setdefault(row.array, [])
        if len(records) < SAMPLE_ROWS:
            records.append(row.record)
    return sample


def _as_table(source: Source, sample: Mapping[str, Sequence[Record]]) -> Table:
    """Return the records of all arrays as the sample of one table, with a column for each key."""
    records = list(chain.from_iterable(sample.values()))
    names = list(dict.fromkeys(name for record in records for name in record))
    rows = [Row(1, [record.get(name, "") for name in names]) for record in records]
    return Table(source.name, names, iter(()), rows, [Row(1, names)])


def _move_text(record: dict[str, str], column: str) -> None:
    """Put a record's text under `column`, if it has it under another usual key instead."""
    if column in record or column.lower() not in _TEXT_KEYS:
        return
    keys = {key.lower(): key for key in record}
    key = next((keys[usual] for usual in _TEXT_KEYS if usual in keys), None)
    if key:
        record[column] = record.pop(key)


def _joined_text(source: str, line: int, column: str, cell: str) -> str:
    """Return the text of a cell that holds an array of paragraphs, sentences or words."""
    try:
        items = json.loads(cell)
    except (ValueError, RecursionError):
        return cell
    parts: list[Any] = [item.get("text") if isinstance(item, dict) else item for item in items]
    if not all(isinstance(part, str) for part in parts):
        problem = f"{column!r} is an array, and not of texts. Give one object for each text"
        raise InputError(source, line, problem)
    # Pieces of a sentence bring their own spaces.
    are_whole = any(" " in part for part in parts) and all(part == part.strip() for part in parts)
    return "\n\n".join(parts) if are_whole else " ".join(parts)


# Sentences


class JsonSentences(Format):
    """What `tag` writes, with a sentence a line. It reads back as a corpus."""

    name = "jsonl"
    title = "JSON Lines of tokens"

    @classmethod
    def open(cls, source: Source, reading: ReadOptions, tokeniser: Tokeniser) -> Opened:
        blocks = split_into_blocks(source, source.pieces(), lambda text: text.rfind("\n") + 1)
        return cls(), _with_documents(blocks)

    @property
    def fields(self) -> tuple[str, ...]:
        return ("form", "label")

    def documents(self, block: Block, fields: Sequence[str] = FIELDS) -> list[Document]:
        sentences = [
            sentence.with_labels(to_iob2(sentence.labels)) if sentence.labels else sentence
            for sentence in _sentences(block, with_labels="label" in fields)
        ]
        documents: list[Document] = []
        for name, group in groupby(sentences, lambda sentence: sentence.document):
            own = list(group)
            document = Document(
                block.source,
                name,
                _shared_metadata(own),
                sentences=own,
                line=own[0].line or 1,
                is_continued=block.offset > 0 and not documents and name == block.document,
            )
            documents.append(document)
        return documents

    def label_rows(self, block: Block) -> Iterator[LabelRows]:
        for sentence in _sentences(block, with_labels=True):
            lines = [sentence.line or 1] * len(sentence)
            yield LabelRows(sentence.forms, lines, sentence.labels or [UNANNOTATED] * len(sentence))

    @classmethod
    def write(cls, documents: Sequence[Document], fields: Sequence[str]) -> str:
        encode = json.JSONEncoder(ensure_ascii=False).encode
        spans = _span_objects([each for document in documents for each in document.sentences])
        lines = []
        for document in documents:
            name = document.full_name
            for sentence in document.sentences:
                lines.append(encode(_sentence_object(sentence, name, next(spans))))
        text = "\n".join([*lines, ""])
        for character in _LINE_SEPARATORS:
            text = text.replace(character, f"\\u{ord(character):04x}")
        return text


def _starts_with_sentence(source: Source) -> bool:
    """Return whether the first object holds tokens, and not only beside a text of its own."""
    try:
        first = _parse_object(source.name, 1, source.start.lstrip().partition("\n")[0])
    except InputError:
        return False
    has_labels = any(key in first for key in _LABEL_KEYS)
    return isinstance(first.get("tokens"), list) and ("text" not in first or has_labels)


def _with_documents(blocks: Iterator[Block]) -> Iterator[Block]:
    """Yield each block with the name of the document that the block before it ended in."""
    name = None
    for block in blocks:
        yield replace(block, document=name)
        last_line = block.part(block.text.rstrip().rfind("\n") + 1)
        for sentence in _sentences(last_line, with_labels=False):
            name = sentence.document


def _shared_metadata(sentences: Sequence[Sentence]) -> Mapping[str, str]:
    """Return the metadata that all of a document's sentences agree on, unlike their speakers."""
    first = sentences[0].metadata or {}
    others = [sentence.metadata or {} for sentence in sentences[1:] if sentence.metadata != first]
    return {key: cell for key, cell in first.items() if all(o.get(key) == cell for o in others)}


def _sentences(block: Block, with_labels: bool) -> Iterator[Sentence]:
    for line, text in enumerate(block.text.split("\n"), block.line):
        if not text.strip():
            continue
        record = _parse_object(block.source, line, text)
        forms = record.get("tokens")
        labels = next(filter(None, map(record.get, _LABEL_KEYS)), None) if with_labels else None
        if not _are_words(forms) or not (labels is None or _are_words(labels, len(forms))):
            problem = '"tokens" must be a list of words, and "labels" a list with a label for each'
            raise InputError(block.source, line, problem)
        if not forms:
            continue
        metadata = record.get("metadata")
        name = record.get("document")
        offsets = _valid_offsets(record)
        yield Sentence(
            list(map(as_cell, forms)),
            labels=labels
            and check_labels(labels, [line] * len(forms), block.source, allows_io=True),
            offsets=offsets,
            text=as_cell(record["text"]) if offsets else None,
            source=block.source,
            line=line,
            document=None if name is None else _cell(name),
            metadata=_flatten(metadata) if isinstance(metadata, dict) else None,
        )


def _are_words(value: Any, length: int | None = None) -> TypeGuard[list[str]]:
    if not isinstance(value, list) or length not in (None, len(value)):
        return False
    return all(isinstance(word, str) and word.strip() for word in value)


def _valid_offsets(record: Object) -> list[tuple[int, int]] | None:
    """Return a sentence's offsets if they still fit its tokens, which a user may have corrected."""
    try:
        offsets = [(start, end) for start, end in record["offsets"]]
        origin = offsets[0][0]
        found = [record["text"][start - origin : end - origin] for start, end in offsets]
    except (IndexError, KeyError, TypeError, ValueError):
        return None
    are_in_range = all(0 <= start <= end < 2**53 for start, end in offsets)
    return offsets if are_in_range and found == record["tokens"] else None


def _span_objects(sentences: Sequence[Sentence]) -> Iterator[list[Object]]:
    """Yield the spans of each sentence in turn."""
    spans = Spans(sentences)
    texts, starts, ends = spans.locate()
    confidences = spans.confidences()
    lemmas = spans.lemmas()
    senses = spans.senses()
    ranges = pairwise(spans.span_bounds())
    for sentence, first_token, (first, stop) in zip(
        sentences, spans.token_bounds, ranges, strict=False
    ):
        objects = []
        for index in range(first, stop):
            confidence = confidences[index]
            span = {
                "text": texts[index],
                "supersense": spans.supersenses[index],
                "confidence": confidence and round(confidence, 3),
                "start": starts[index],
                "end": ends[index],
                "tokens": (spans.starts[index] - first_token, spans.stops[index] - first_token),
                "lemma": lemmas[index],
            }
            if sentence.senses is not None:
                span["sense"] = senses[index]
            objects.append(span)
        yield objects


def _sentence_object(sentence: Sentence, document: str, spans: list[Object]) -> Object:
    offsets = list(sentence.offsets) if sentence.offsets else None
    return {
        "document": document,
        "line": sentence.line,
        "start": offsets[0][0] if offsets else None,
        "end": offsets[-1][1] if offsets else None,
        "text": sentence.text or " ".join(sentence.forms),
        "tokens": sentence.forms,
        "offsets": offsets,
        "labels": sentence.labels,
        "spans": spans,
        "metadata": sentence.metadata or {},
    }
