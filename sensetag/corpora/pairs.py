"""Reads pairs of texts to compare, and the scores given to them."""

from __future__ import annotations

import logging
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sensetag.core.errors import InputError, Option
from sensetag.core.files import ending_of, read_lines
from sensetag.corpora.table_shape import MISSING, share
from sensetag.corpora.tables import Row, Table, TableKind, parse_table, read_table, split_table
from sensetag.corpora.workbooks import WORKBOOK_SUFFIXES, Sheet, shown_sheets

logger = logging.getLogger(__name__)

# Those of SemEval-2014 task 3.
TASK_LEVELS = ("paragraph2sentence", "sentence2phrase", "phrase2word", "word2sense")

_SENSE = re.compile(r"[^%#\t]+(%\d:\d[\w:.'-]*(?:/\S*)?|#[a-z]#-?\d+)", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
# The task's ids, such as `Travel-1`, start with the genre.
_ITEM_ID = re.compile(r"([^\W\d]\S*?)[-_]\d+")
_SCORE_AND_CONFIDENCE = re.compile(r"^\s*(\S*\d) +(?=[\d.]+\s*$)")
_DECIMAL_COMMA = re.compile(r"\s*([-+]?\d+),(\d+)\s*")

# Once a header is known, its names help to choose among the columns.
_ID_NAME = re.compile(
    r"#|(q|.*[ _-]|item|pair)?id\d?|id[ _].*|idx|index|no\.?|row|unnamed: 0", re.IGNORECASE
)
_TEXT_NAME = re.compile(
    r"(text|sentence|sent|string|word|item|doc|document|phrase|term|question|title|column|col|s|t)"
    r"[ _.-]?[12ab]|(first|second|left|right|larger?|small(er)?|long(er)?|short(er)?|source|target)"
    r"([ _-]?(text|side|size|sentence))?|paragraph|sentence|phrase|word|sense([ _-]?key)?|text|[ab]"
    r"|premise|hypothesis|query|document|reference|candidate|original|paraphrase|summary|cue",
    re.IGNORECASE,
)
_SCORE_NAME = re.compile(r"score|sim|rating|gold|related|label|mean|human", re.IGNORECASE)
_TWIN_NAME = re.compile(r"(\w+?)(?:[_.]?[012]|[_.][ab])", re.IGNORECASE)

First = TypeVar("First")
Second = TypeVar("Second")
# One for each row, and None where a row has none.
RowScores = list[float | None]


@dataclass(frozen=True, slots=True)
class Pair:
    """Two texts, or a word and a sense. `genre` comes from the task's item id, as in `Travel-1`."""

    first: str
    second: str
    genre: str | None = None
    source: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class _Body:
    """A table with all its rows at hand. Empty rows keep their place, but for those at the end."""

    table: Table
    rows: list[Row]

    @classmethod
    def read(cls, table: Table) -> _Body:
        rows = list(table.rows)
        while rows and not any(rows[-1].cells):
            rows.pop()
        return cls(table, rows)

    @property
    def indices(self) -> range:
        return range(len(self.table.names))

    def heading(self, index: int) -> str:
        """Return the heading of a column, which is empty if it has none."""
        headings = self.table.headers[0].cells if self.table.headers else []
        return headings[index] if index < len(headings) else ""

    def values(self, index: int) -> list[str]:
        """Return the cells of a column, without the missing ones."""
        cells = (row.cells[index] for row in self.rows)
        return [cell for cell in cells if cell.lower() not in MISSING]

    def holds_codes(self, index: int) -> bool:
        values = self.values(index)
        return bool(values) and all(map(_is_code, values))

    def scores(self, others: Sequence[int], score_column: str | None) -> RowScores | None:
        """Return the scores in the named column, or in the one of `others` that holds scores."""
        if score_column:
            return self.parse_scores(self.table.column(score_column, Option("score_column")))
        numeric = [index for index in others if any(map(_NUMBER.fullmatch, self.values(index)))]
        named = [index for index in numeric if _SCORE_NAME.search(self.heading(index))]
        candidates = named or [index for index in numeric if not self._may_be_id(index)]
        if len(candidates) > 1:
            problem = "several columns may hold the scores. Name or number one with "
            raise InputError(self.table.source, None, problem, Option("score_column"))
        return self.parse_scores(candidates[0]) if candidates else None

    def _may_be_id(self, index: int) -> bool:
        if not self.table.headers:
            return _could_number_rows(self.values(index))
        return not self.heading(index) or bool(_ID_NAME.fullmatch(self.heading(index)))

    def parse_scores(self, index: int) -> RowScores:
        return [_parse_score(self.table.source, line, cells[index]) for line, cells in self.rows]


@dataclass(frozen=True)
class PairFile:
    """A table of pairs, with the indices of its two columns of texts."""

    body: _Body
    text_columns: list[int]

    @property
    def path(self) -> str:
        return self.body.table.source

    @property
    def pairs(self) -> list[Pair | None]:
        """One for each row, and None where both texts are empty."""
        id_column = self._id_column()
        pairs: list[Pair | None] = []
        for line, cells in self.body.rows:
            first, second = (cells[index] for index in self.text_columns)
            item_id = None if id_column is None else _ITEM_ID.fullmatch(cells[id_column])
            genre = item_id[1] if item_id else None
            pairs.append(Pair(first, second, genre, self.path, line) if first or second else None)
        return pairs

    def scores(self, score_column: str | None = None) -> RowScores | None:
        """Return the scores in the file, or None if it has none."""
        return self.body.scores(self._other_columns(), score_column)

    def _other_columns(self) -> list[int]:
        return [index for index in self.body.indices if index not in self.text_columns]

    def _id_column(self) -> int | None:
        for index in reversed(self._other_columns()):
            heading = self.body.heading(index)
            if (not heading or _ID_NAME.fullmatch(heading)) and self.body.holds_codes(index):
                return index
        return None


def is_sense(text: str) -> bool:
    """Return whether a text has the shape of a sense key, or of `word#n#2`."""
    return len(text) < 200 and _SENSE.fullmatch(text.strip()) is not None


def read_pairs(
    path: str | Path,
    encoding: str = "utf-8",
    header: bool | None = None,
    text_columns: Sequence[str] = (),
) -> PairFile:
    """Read a file of SemEval-2014 task 3, or any table with two columns of texts.

    Args:
        path: The file.
        encoding: Its encoding.
        header: Whether it has a header. By default its shape decides.
        text_columns: The names or numbers of the two columns of texts, if that is not plain.
    """
    kind = TableKind(
        min_columns=2,
        names=text_columns,
        is_looked_up=_is_usual_heading,
        is_record=_holds_sense,
        has_word_records=True,
        needs_separator=True,
        keeps_empty_rows=True,
    )
    body = _Body.read(read_table(path, encoding, header, kind))
    if not body.rows:
        raise InputError(path, None, "there are no pairs. Write two texts on each line")
    named = [body.table.column(name, Option("text_column")) for name in text_columns]
    indices = named or _find_text_columns(body)
    if len(indices) != 2:
        problem = f"expected two columns of texts, and found {len(indices)}. "
        if len(indices) < 2:
            raise InputError(
                path, body.rows[0].line, problem, "The others hold only numbers or ids"
            )
        remedy = ("Name the two with ", Option("text_column"), ", or head them text1 and text2")
        raise InputError(path, body.rows[0].line, problem, *remedy)

    first, second = indices
    halves = [line for line, cells in body.rows if bool(cells[first]) != bool(cells[second])]
    if halves:
        message = "%s: line %d is a pair with an empty text (%d in all)"
        logger.warning(message, path, halves[0], len(halves))
    return PairFile(body, indices)


def holds_pairs(path: Path, encoding: str = "utf-8") -> bool:
    """Return whether a file has texts in two columns. A pipe, which is read once, has scores."""
    if not path.is_file():
        return False
    if ending_of(path) in WORKBOOK_SUFFIXES:
        # Which sheet to read is asked only once it is known what the file holds.
        longest = max(shown_sheets(path), key=lambda sheet: len(sheet.cells), default=Sheet(""))
        rows = longest.rows()
    else:
        lines = (line for _, line in read_lines(path, encoding))
        _, rows = split_table(lines, path, TableKind(min_columns=2))
    filled = [row.cells for row in rows if any(row.cells)]
    # The last rows are no titles and no header.
    last_rows = filled[1:][-3:]
    counts = [sum(bool(cell) and not _is_code(cell) for cell in cells) for cells in last_rows]
    return share(counts, lambda text_count: text_count > 1) > 0.5


def _is_usual_heading(cell: str) -> bool:
    return bool(_TEXT_NAME.fullmatch(cell) or _SCORE_NAME.fullmatch(cell))


def _holds_sense(cells: Sequence[str]) -> bool:
    return any(map(is_sense, cells))


def _is_code(cell: str) -> bool:
    """Return whether a cell looks like a number or an id, such as `Travel-1`, and not a text."""
    return " " not in cell and any(map(str.isdigit, cell)) and not is_sense(cell)


def _find_text_columns(body: _Body) -> list[int]:
    """Return the two columns of texts or, where that is unclear, all that might be."""
    filled = [index for index in body.indices if index < 2 or body.values(index)]
    found = [index for index in filled if not body.holds_codes(index)]
    if not body.table.headers:
        # The task names a sense twice: by its key, then by its number.
        if found == [0, 1, 2] and all("#" in cell for cell in body.values(2)):
            return [0, 1]
        # In a file of one pair, `mp3` is a word.
        return [0, 1] if filled == [0, 1] and len(body.rows) == 1 and found else found

    headings = [body.heading(index) for index in body.indices]
    found = [index for index in found if not _ID_NAME.fullmatch(headings[index])]
    named = [index for index in body.indices if _TEXT_NAME.fullmatch(headings[index])]
    twins = [index for index in _twin_columns(headings) if index in found or index in named]
    return next((indices for indices in (twins, named) if len(indices) == 2), found)


def _twin_columns(headings: Sequence[str]) -> list[int]:
    """Return the columns with headings such as `w1` and `w2`, in that order."""
    matches = map(_TWIN_NAME.fullmatch, headings)
    stems = [match[1].lower() if match else "" for match in matches]
    twins = [index for index, stem in enumerate(stems) if stem and stems.count(stem) == 2]
    return sorted(twins, key=lambda index: headings[index].lower())


# Scores


def read_scores(
    path: str | Path,
    encoding: str = "utf-8",
    score_column: str | None = None,
    header: bool | None = None,
) -> RowScores:
    """Read one score a line, with or without the task's confidences, or a column of scores.

    Args:
        path: The file.
        encoding: Its encoding.
        score_column: The name or the number of the column, if that is not plain.
        header: Whether it has a header. A row of numbers is never one.
    """
    names = [score_column] if score_column else []
    kind = TableKind(names=names, is_record=_is_scores, keeps_empty_rows=True)
    if ending_of(path) in WORKBOOK_SUFFIXES:
        # The usual headings tell the sheet of scores from a cover sheet.
        kind = kind._replace(
            is_looked_up=lambda cell: _is_usual_heading(cell) or _ID_NAME.fullmatch(cell)
        )
        table = read_table(path, encoding, header, kind)
    else:
        lines = [_SCORE_AND_CONFIDENCE.sub("\\1\t", line) for _, line in read_lines(path, encoding)]
        table = parse_table(_with_decimal_points(lines), path, header, kind)
    body = _Body.read(table)
    if not any(_is_score(cell) for row in body.rows for cell in row.cells):
        raise InputError(path, None, "there are no scores. Write one number a line")

    width = len(body.indices)
    is_bare = not body.table.headers and not score_column
    if is_bare and width == 2 and all(map(_is_score, body.values(0) + body.values(1))):
        if _could_number_rows(body.values(0)):
            problem = "the first column may number the rows. Add a header: id,score, or only score"
            raise InputError(path, body.rows[0].line, problem)
        # The second column holds confidences.
        return body.parse_scores(0)
    if width == 1 and not _ID_NAME.fullmatch(body.heading(0)):
        return body.parse_scores(0)
    scores = body.scores(body.indices, score_column)
    if scores is None:
        raise InputError(path, None, "no column holds scores. Call one of them score in a header")
    return scores


def _with_decimal_points(lines: list[str]) -> list[str]:
    """Return the lines with `1.5` for `1,5`, if their commas cannot separate two columns."""
    matches = [_DECIMAL_COMMA.fullmatch(line) for line in lines]
    others = [line.strip() for line, match in zip(lines, matches, strict=True) if not match]
    has_heading = any(line and not _is_score(line) for line in others)
    whole_parts = [match[1] for match in matches if match]
    may_be_ids = not has_heading and not any(others) and _could_number_rows(whole_parts)
    if may_be_ids or any("," in line for line in others):
        return lines
    return [line.replace(",", ".") for line in lines]


def _is_score(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or (cell != "" and cell.lower() in MISSING)


def _is_scores(cells: Sequence[str]) -> bool:
    return _is_score(cells[0]) and all(_is_score(cell) for cell in cells if cell)


def _parse_score(source: str, line: int, cell: str) -> float | None:
    if cell.lower() in MISSING:
        return None
    score = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
    if not math.isfinite(score):
        raise InputError(source, line, f"{cell[:40]!r} is no score. Write a number")
    return score


def _could_number_rows(values: Sequence[str]) -> bool:
    """Return whether values could be ids: whole numbers, all different, and rising or large."""
    if len(values) < 2 or not all(value.isdecimal() and len(value) < 100 for value in values):
        return False
    numbers = list(map(int, values))
    return len(set(numbers)) == len(numbers) and (numbers == sorted(numbers) or max(numbers) > 100)


def line_up(
    path: str | Path,
    first: Sequence[First | None],
    other: str | Path,
    second: Sequence[Second | None],
) -> list[tuple[First, Second]]:
    """Return the entries of two files row by row. Either may have empty rows that the other lacks.

    `first` has the entries of the file `path`, and `second` those of the file `other`.
    """
    first_filled = [entry for entry in first if entry is not None]
    second_filled = [entry for entry in second if entry is not None]
    if len(first) != len(second):
        if len(first_filled) != len(second_filled):
            problem = (
                f"it has {len(first_filled):,} entries, and {other} has {len(second_filled):,}"
            )
            raise InputError(path, None, f"{problem}. The two must match line by line")
        return list(zip(first_filled, second_filled, strict=True))
    both = [(a, b) for a, b in zip(first, second, strict=True) if a is not None and b is not None]
    if not both:
        raise InputError(path, None, f"none of its rows has an entry in {other}. Check the two")
    lost = max(len(first_filled), len(second_filled)) - len(both)
    if lost:
        logger.warning("%s: rows left out for lack of a pair or a score: %d", path, lost)
    return both


def task_files(folder: Path, *parts: str) -> list[tuple[Path, Path]]:
    """Return the files of pairs and of gold scores of `train`, `trial` or `test`, by level."""
    subfolders = {part: part.replace("train", "training") for part in parts}
    return [
        (
            folder / "data" / subfolder / f"{level}.{part}.input.tsv",
            folder / "keys" / subfolder / f"{level}.{part}.gs.tsv",
        )
        for level in TASK_LEVELS
        for part, subfolder in subfolders.items()
    ]
