"""Reads pairs of texts to compare, and the scores given to them."""

import csv
import logging
import math
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, pairwise
from pathlib import Path

from sensetag.errors import InputError
from sensetag.files import plain_name, read_lines

LEVELS = ("paragraph2sentence", "sentence2phrase", "phrase2word", "word2sense")

_SENSE = re.compile(r"[^%#\t]+(%\d:\d[\w:.'-]*(?:/\S*)?|#[a-z]#-?\d+)", re.IGNORECASE)
_ITEM_ID = re.compile(r"(?:(\S*?)[-_])?\d+|\S+\d")
_TEXT_NAME = re.compile(
    r"(text|sentence|sent|string|word|item|doc|document|phrase|term|question|title|column|col|s|t)"
    r"[ _.-]?[12ab]|(first|second|left|right|larger?|small(er)?|long(er)?|short(er)?|source|target)"
    r"([ _-]?(text|side|size|sentence))?|paragraph|sentence|phrase|word|sense([ _-]?key)?|text|[ab]"
    r"|premise|hypothesis|query|document|reference|candidate|original|paraphrase|summary",
    re.IGNORECASE,
)
_ID_NAME = re.compile(r"((item|pair)[ _-]?)?id", re.IGNORECASE)
_SCORE_NAME = re.compile(r"[^\W\d][\w -]*")
_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons"}

Row = tuple[int, list[str]]

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Pair:
    """Two texts, or a word and a sense. `genre` comes from the task's item id, as in `Travel-1`."""

    first: str
    second: str
    genre: str | None = None
    source: str | None = None
    line: int | None = None


def is_sense(text: str) -> bool:
    """Whether a text has the shape of a sense key, or of `word#n#2`."""
    return len(text) < 200 and _SENSE.fullmatch(text.strip()) is not None


def read_pairs(path: str | Path, encoding: str = "utf-8") -> list[Pair]:
    """The pairs of a file in the format of SemEval-2014 task 3, or of two TSV or CSV columns."""
    pairs = []
    for line, cells in _read_table(path, encoding):
        first, second, *others = cells
        # The task names a sense twice: by its key, then by its number.
        if others and is_sense(second) and "#" in others[0]:
            del others[0]
        item = _ITEM_ID.fullmatch(others[0]) if others else None
        if len(others) > 1 or (others and others[0] and not item):
            problem = (
                "expected two texts, then at most an item id. Name the two columns text1 and text2 "
                "in a header, or quote a text that holds the separator"
            )
            raise InputError(path, line, problem)
        pairs.append(Pair(first, second, item[1] if item else None, str(path), line))
    if len(pairs) > 1 and all(pair.genre is None for pair in pairs):
        _refuse_numbered_rows(pairs)
    if empty := [pair.line for pair in pairs if not (pair.first and pair.second)]:
        # It may be a title, which would put every score one line off.
        log.warning(
            "%s: line %d is a pair with an empty text (%d in all)", path, empty[0], len(empty)
        )
    return pairs


def _refuse_numbered_rows(pairs: list[Pair]) -> None:
    if all(pair.first.isdigit() and not pair.second.isdigit() for pair in pairs):
        problem = "the first column holds only numbers. Put the two texts first"
        raise InputError(str(pairs[0].source), pairs[0].line, problem)


def _read_table(path: str | Path, encoding: str) -> list[Row]:
    """The rows that hold pairs, without any title, header or empty row."""
    lines = [text for _, text in read_lines(path, encoding)]
    # Excel may name the separator on a line of its own.
    if lines and re.fullmatch("sep=.", lines[0]):
        lines[0] = ""
    separator = _choose_separator(path, lines)
    rows = [(line, cells) for line, cells in _split(path, lines, separator) if any(cells)]
    if not rows:
        raise InputError(path, None, "there are no pairs. Write two texts on each line")
    header, rows = _take_header(path, rows)
    if not rows:
        raise InputError(path, None, "there is a header but no pair. Write two texts on each line")
    width = len(header) or max(2, statistics.mode(len(cells) for _, cells in rows))
    texts = _text_columns(header) or [0, 1]
    for line, cells in rows:
        if len(cells) <= texts[1] or any(cells[width:]):
            raise InputError(
                path,
                line,
                f"expected {width} columns between {_SEPARATORS[separator]}, and found "
                f"{len(cells)}. Write one pair a line, and quote a text that holds the separator",
            )
    if header:
        return [(line, _named_cells(header, cells, texts)) for line, cells in rows]
    used = max(2, *(place + 1 for _, cells in rows for place, cell in enumerate(cells) if cell))
    return [(line, cells[:used]) for line, cells in rows]


def _named_cells(header: list[str], cells: list[str], texts: list[int]) -> list[str]:
    """The two texts of a row, and its item id if it has one."""
    ids = (cell for name, cell in zip(header, cells, strict=False) if _ID_NAME.fullmatch(name))
    return [*(cells[place] for place in texts), next(filter(_ITEM_ID.fullmatch, ids), "")]


def _take_header(path: str | Path, rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The row that names two columns of texts, if only titles come before it, and the rest."""
    for at, (line, cells) in enumerate(rows[:5]):
        # In the task's format, an item id tells a pair of such words from a header.
        has_data = any(cell[-1:].isdigit() and not _TEXT_NAME.fullmatch(cell) for cell in cells)
        if len(_text_columns(cells)) == 2 and not has_data:
            log.info("%s: line %d is read as a header", path, line)
            return cells, rows[at + 1 :]
        if sum(map(bool, cells)) > 1:
            break
    return [], rows


def _text_columns(names: list[str]) -> list[int]:
    return [
        at for at, name in enumerate(names) if _TEXT_NAME.fullmatch(name) and names.count(name) == 1
    ]


def _choose_separator(path: str | Path, lines: list[str]) -> str:
    filled = [line for line in lines[:1000] if line.strip()]
    suffix = plain_name(path).suffix.lower()
    if suffix == ".tsv" or 2 * sum("\t" in line for line in filled) >= len(filled):
        return "\t"

    def rows_split(separator: str) -> int:
        rows = _split(path, filled, separator, strict=False)
        return sum(len(cells) > 1 for _, cells in rows)

    # On a tie every line has a semicolon, which is far rarer in a text than a comma.
    return max(";,", key=rows_split) if rows_split(";") else ","


def _split(
    path: str | Path, lines: list[str], separator: str, strict: bool = True
) -> Iterator[Row]:
    if separator == "\t":
        # The task's files do not escape quotes, so a quote never joins lines or cells.
        for number, line in enumerate(lines, 1):
            yield number, [_unquote(cell.strip()) for cell in line.split("\t")]
        return
    text = (f"{line}\n" for line in lines)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield number, [cell.strip() for cell in cells]
            number = reader.line_num + 1
    except csv.Error as error:
        problem = f"this is not valid CSV ({error}). Check its quotes, or use tabs between texts"
        raise InputError(path, number, problem) from error


def _unquote(cell: str) -> str:
    """A cell as it was before a spreadsheet quoted it."""
    inner = cell[1:-1]
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"').strip() if quoted else cell


def read_scores(path: str | Path, encoding: str = "utf-8") -> list[float]:
    """One score a line. A header, and the task's column of confidences, are passed over."""
    rows = [(line, text.strip()) for line, text in read_lines(path, encoding)]
    filled = [(line, text) for line, text in rows if text.strip(",;")]
    scores = []
    for line, text in dropwhile(lambda row: _is_score_header(row[1]), filled):
        first, *others = text.split()
        try:
            score = float(first.strip('";').rstrip(",").replace(",", "."))
        except ValueError:
            score = math.nan
        if not math.isfinite(score) or len(others) > 1:
            raise InputError(path, line, f"{text[:40]!r} is no score. Write one number a line")
        if others and not re.fullmatch(r"0(\.\d+)?|1(\.0+)?|\d\d?(\.\d+)?|100", others[0]):
            raise InputError(path, line, f"{others[0][:40]!r} is no confidence. Remove its column")
        scores.append(score)
    is_numbered = len(scores) > 2 and all(b == a + 1 for a, b in pairwise(scores))
    if is_numbered and len(filled[-1][1].split()) > 1:
        raise InputError(path, None, "the first column numbers the rows. Remove it")
    if not scores:
        raise InputError(path, None, "there are no scores. Write one number a line")
    return scores


def _is_score_header(text: str) -> bool:
    words = text.strip('"').replace("\t", " ")
    return bool(_SCORE_NAME.fullmatch(words)) and words.lower() not in ("nan", "na", "inf", "null")


def check_lined_up(path: str | Path, count: int, other: str | Path, other_count: int) -> None:
    if count != other_count:
        problem = f"it has {count:,} entries, and {other} has {other_count:,}"
        raise InputError(path, None, f"{problem}. The two must match line by line")


def task_files(folder: Path, *parts: str) -> list[tuple[Path, Path]]:
    """The pairs and gold scores of `train`, `trial` or `test`, in the task's own folder."""
    names = {part: part.replace("train", "training") for part in parts}
    return [
        (
            folder / "data" / name / f"{level}.{part}.input.tsv",
            folder / "keys" / name / f"{level}.{part}.gs.tsv",
        )
        for level in LEVELS
        for part, name in names.items()
    ]
