"""Reads pairs of texts to compare, and the scores given to them."""

from __future__ import annotations

import logging
import math
import re
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sensetag.core.errors import InputError
from sensetag.core.files import read_lines
from sensetag.corpora import pair_columns
from sensetag.corpora.pair_columns import ID_NAME, MISSING, NUMBER, holds_codes, numbers_rows
from sensetag.corpora.tables import SEPARATOR_NAMES, Row, TableKind, split_table

# Those of SemEval-2014 task 3.
TASK_LEVELS = ("paragraph2sentence", "sentence2phrase", "phrase2word", "word2sense")

_ITEM_ID = re.compile(r"([^\W\d]\S*?)[-_]\d+")
_SCORE_AND_CONFIDENCE = re.compile(r"^\s*(\S*\d) +(?=[\d.]+\s*$)")

First = TypeVar("First")
Second = TypeVar("Second")
# One for each row, and None where a row has none.
Scores = list[float | None]

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Pair:
    """Two texts, or a word and a sense. `genre` comes from the task's item id, as in `Travel-1`."""

    first: str
    second: str
    genre: str | None = None
    source: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class PairFile:
    """A table's rows after any header, the empty ones too, and its two columns of texts."""

    path: str | Path
    names: list[str]
    rows: list[Row]
    texts: list[int]

    @property
    def pairs(self) -> list[Pair | None]:
        """One for each row, and None where both texts are empty."""
        columns = _columns(self.rows)
        ids = [
            at
            for at, column in enumerate(columns)
            if at not in self.texts and (not self.names or ID_NAME.fullmatch(self.names[at]))
            if holds_codes(column)
        ]
        pairs: list[Pair | None] = []
        for line, cells in self.rows:
            first, second = (cells[at] for at in self.texts)
            item = _ITEM_ID.fullmatch(cells[ids[-1]]) if ids else None
            pair = Pair(first, second, item[1] if item else None, str(self.path), line)
            pairs.append(pair if first or second else None)
        return pairs

    def scores(self, score_column: str | None = None) -> Scores | None:
        """The scores in the file, if it has any."""
        return _score_column(self.path, self.names, self.rows, self.texts, score_column)


def read_pairs(
    path: str | Path,
    encoding: str = "utf-8",
    header: bool | None = None,
    text_columns: Sequence[str] = (),
) -> PairFile:
    """A file in the format of SemEval-2014 task 3, or any TSV or CSV with two columns of texts."""
    separator, every = split_table((x for _, x in read_lines(path, encoding)), path, TableKind(2))
    rows = _trimmed(every)
    names, rows = _take_header(path, rows, True if text_columns else header)
    if not rows:
        raise InputError(path, None, "there are no pairs. Write two texts on each line")
    width = len(names) or max(2, _usual_width(rows))
    for line, cells in rows:
        if any(cells[width:]) or (len(cells) < 2 and any(cells)):
            raise InputError(
                path,
                line,
                f"expected {width} columns between {SEPARATOR_NAMES[separator or ',']}s, and found "
                f"{len(cells)}. Write one pair a line, and quote a text that holds the separator",
            )
    rows = _padded(rows, width)
    texts = [_find_column(path, names, name) for name in text_columns]
    texts = texts or pair_columns.text_columns(names, _columns(rows))
    if len(texts) != 2:
        remedy = (
            "The others hold only numbers or ids"
            if len(texts) < 2
            else "Name the two with --text-column, twice, or call them text1 and text2 in a header"
        )
        problem = f"expected two columns of texts, and found {len(texts)}. {remedy}"
        raise InputError(path, rows[0].line, problem)
    if empty := [line for line, cells in rows if sum(bool(cells[at]) for at in texts) == 1]:
        log.warning(
            "%s: line %d is a pair with an empty text (%d in all)", path, empty[0], len(empty)
        )
    return PairFile(path, names, rows, texts)


def _take_header(
    path: str | Path, rows: list[Row], header: bool | None
) -> tuple[list[str], list[Row]]:
    """The names in the first row of several cells, if it is a header, and the rows after it."""
    wide = (at for at, row in enumerate(rows[:10]) if sum(map(bool, row.cells)) > 1)
    if header is False or (at := next(wide, None)) is None:
        return [], rows
    (line, names), under = rows[at], rows[at + 1 :]
    filled = [row for row in under if any(row.cells)]
    # R writes no name over its row numbers.
    if filled and all(len(x.cells) == len(names) + 1 and x.cells[0].isdigit() for x in filled):
        names = ["", *names]
    verdict = header or pair_columns.is_header(names, _columns(_padded(filled, len(names)), names))
    if verdict is None:
        problem = f"'{', '.join(filter(None, names))}' may be a header or a pair"
        raise InputError(path, line, f"{problem}. Say which, with --header or --no-header")
    if not verdict:
        return [], rows
    log.info("%s: line %d is read as a header", path, line)
    return names, under


def read_scores(
    path: str | Path, encoding: str = "utf-8", score_column: str | None = None
) -> Scores:
    """One score a line, with or without the task's confidences, or a table's column of scores."""
    lines = [_SCORE_AND_CONFIDENCE.sub("\\1\t", text) for _, text in read_lines(path, encoding)]
    separator, every = split_table(lines, path)
    rows = _trimmed(every)
    # Titles and the header: whatever comes before the first number.
    start = next((at for at, row in enumerate(rows) if any(map(_is_score, row.cells))), None)
    if start is None:
        raise InputError(path, None, "there are no scores. Write one number a line")
    above = [at for at, row in enumerate(rows[:start]) if any(row.cells)]
    names, rows = (rows[above[-1]].cells, rows[above[-1] + 1 :]) if above else ([], rows)
    width = max(at + 1 for row in rows for at, cell in enumerate(row.cells) if cell)
    rows = _padded(rows, width)
    columns = _columns(rows)
    has_id = any(name and ID_NAME.fullmatch(name) for name in names)
    if len(names) >= width > 1 or has_id or score_column:
        found = _score_column(path, names, _padded(rows, len(names) or width), [], score_column)
    elif width == 2 and all(not cell or _is_score(cell) for cell in (*columns[0], *columns[1])):
        is_one_number = separator == "," and not any("." in "".join(each) for each in columns)
        if numbers_rows(columns[0]) and not (is_one_number and names):
            problem = "the first column may number the rows. Add a header: id,score, or only score"
            raise InputError(path, rows[0].line, problem)
        # A decimal comma, or else a score and its confidence.
        cells = [".".join(filter(None, x)) if is_one_number else x[0] for _, x in rows]
        found = [_parse(path, row.line, cell) for row, cell in zip(rows, cells, strict=True)]
    else:
        found = _score_column(path, [], rows, [], None, 0 if width == 1 else None)
    if found is None:
        raise InputError(path, None, "no column holds scores. Call one of them score in a header")
    return found


def _score_column(
    path: str | Path,
    names: list[str],
    rows: list[Row],
    texts: list[int],
    name: str | None,
    place: int | None = None,
) -> Scores | None:
    if name:
        place = _find_column(path, names, name)
    elif place is None:
        places = pair_columns.score_columns(names, _columns(rows), texts)
        place = next(iter(places), None)
        if len(places) > 1:
            problem = "several columns may hold the scores. Name one with --score-column"
            raise InputError(path, None, problem if names else f"{problem}, under a header")
    return None if place is None else [_parse(path, line, cells[place]) for line, cells in rows]


def _is_score(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None or (cell != "" and cell.lower() in MISSING)


def _parse(path: str | Path, line: int, cell: str) -> float | None:
    if cell.lower() in MISSING:
        return None
    if not (NUMBER.fullmatch(cell) and math.isfinite(score := float(cell.replace(",", ".")))):
        raise InputError(path, line, f"{cell[:40]!r} is no score. Write a number")
    return score


def _find_column(path: str | Path, names: list[str], name: str) -> int:
    folded = [each.casefold() for each in names]
    if name.casefold() not in folded:
        known = f"It has {', '.join(filter(None, names))[:200]}" if names else "It has no header"
        raise InputError(path, None, f"there is no column '{name}'. {known}")
    return folded.index(name.casefold())


def _trimmed(rows: Iterable[Row]) -> list[Row]:
    kept = list(rows)
    while kept and not any(kept[-1].cells):
        kept.pop()
    return kept


def _usual_width(rows: list[Row]) -> int:
    return statistics.mode(len(cells) for _, cells in rows if any(cells))


def _padded(rows: list[Row], width: int) -> list[Row]:
    return [Row(line, (cells + [""] * width)[:width]) for line, cells in rows]


def _columns(rows: list[Row], names: Sequence[str] = ()) -> list[Sequence[str]]:
    return list(zip(*(row.cells for row in rows), strict=True)) or [()] * len(names)


def line_up(
    path: str | Path,
    first: Sequence[First | None],
    other: str | Path,
    second: Sequence[Second | None],
) -> list[tuple[First, Second]]:
    """The entries of two files, row by row. Either may have empty rows that the other lacks."""
    filled = [[each for each in side if each is not None] for side in (first, second)]
    if len(first) != len(second):
        if len(filled[0]) != len(filled[1]):
            problem = f"it has {len(filled[0]):,} entries, and {other} has {len(filled[1]):,}"
            raise InputError(path, None, f"{problem}. The two must match line by line")
        return list(zip(*filled, strict=True))
    both = [(a, b) for a, b in zip(first, second, strict=True) if a is not None and b is not None]
    if not both:
        raise InputError(path, None, f"none of its rows has an entry in {other}. Check the two")
    if lost := max(map(len, filled)) - len(both):
        log.warning("%s: rows left out for lack of a pair or a score: %d", path, lost)
    return both


def task_files(folder: Path, *parts: str) -> list[tuple[Path, Path]]:
    """The pairs and gold scores of `train`, `trial` or `test`, in the task's own folder."""
    names = {part: part.replace("train", "training") for part in parts}
    return [
        (
            folder / "data" / name / f"{level}.{part}.input.tsv",
            folder / "keys" / name / f"{level}.{part}.gs.tsv",
        )
        for level in TASK_LEVELS
        for part, name in names.items()
    ]
