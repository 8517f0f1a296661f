"""Tells a table's titles and header from its body, by the shape of its cells.

A header is a first row that is unlike the rows below it. Each column casts a vote on that: for a
header if the first cell is, say, a word above numbers, and against if it is one more of the same.
Where the votes only suggest a header, its usual names confirm it, or else the user is asked.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import filterfalse, islice
from operator import contains
from pathlib import Path
from typing import Any, NamedTuple

from sensetag.core.errors import HeaderInDoubtError, InputError, Option
from sensetag.corpora.text.words import word_key

MAX_TITLE_ROWS = 10
# The spellings of a missing value, in lower case.
MISSING = frozenset(("", "nan", "na", "n/a", "#n/a", "null", "none", "-", "?", "."))


class Row(NamedTuple):
    """The cells of a row, without their quotes and outer spaces, and the line that it starts on."""

    line: int
    cells: list[str]


class TableKind(NamedTuple):
    """What a caller knows of its kind of table before it sees a file.

    Attributes:
        min_columns: The fewest columns. With 1, a file whose commas are prose is one column.
        names: Columns that will be looked up by name. A row that has them all is the header.
        is_looked_up: A test for the other headings that the caller would look up. A row of nothing
            else is not read as a record unasked. Among word records it confirms a likely header.
        is_record: A test of a row's cells that no header passes, such as holding a known class.
        has_word_records: Whether a record may be bare words in any spelling, as a header is.
        allows_spaces: Whether spaces separate cells if nothing else does. The words that a line
            has beyond the table's width then belong to its first cell.
        allows_comments: Whether a line that starts with `# ` is a comment.
        needs_separator: Whether a line with no separator is an error, and not a first cell.
        keeps_empty_rows: Whether the body's empty rows are given too.
    """

    min_columns: int = 1
    names: Sequence[str] = ()
    is_looked_up: Callable[[str], object] | None = None
    is_record: Callable[[list[str]], bool] | None = None
    has_word_records: bool = False
    allows_spaces: bool = False
    allows_comments: bool = False
    needs_separator: bool = False
    keeps_empty_rows: bool = False


# Cells

_NO_TEXT = re.compile("[\0\ud800-\udfff]")
_WORD = re.compile(r"(?<!\S)[^\w\s]*[^\W\d_]\S*")
# These scripts put no space between words, which have about two characters.
_UNSPACED_WORD = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{2}")
_DIGIT = re.compile(r"\d")
_LETTER = re.compile(r"[^\W\d_]")
_LETTERS_IN_NUMBERS = re.compile(
    r"(?<=\d)(?:T(?=\d)|[eE](?=[-+]?\d)|Z$| ?[aApP][mM]\b)| (?:UTC|GMT)"
)
_CODE_SIGN = re.compile(r"\d|\w[.@%#/:]+\w|^@\w")
_IDENTIFIER = re.compile(r"[^\W\d]\w*(?:_\w|[ .]?\d)\w*")
_DATE_OR_TIME = re.compile(r"\d[-/.:]\d\d?[-/.:]\d|\d:\d\d|\d.* (?:19|20)\d\d")
# Such as `Q1`, whose question is in the row below.
_QUESTION_CODE = re.compile(r"[A-Z]{1,3}\d\S*")
_YEAR = re.compile(r"(?:19|20)\d\d")
# What a column of texts is called, and no text is. So the words before it are listed too: `Your
# comment` is a heading, and `No comment` an answer.
_NAME_OF_TEXTS = r"""(?ix)
    (?: \w+[_.] | (?: customer | user | guest | patient | student | product | your | open | free
        | full | raw | clean | original | additional | other ) [ -]? )?
    (?: text | body | content | review | comment | opinion | answer | response | reply | remark
        | feedback | note | message | tweet | post | sentence | paragraph | passage | excerpt
        | quote | utterance | transcript | document | article | abstract | summary | description
        | headline | caption | essay | story | speech | plot | poem | lyric | verbatim
        | testo | frase | commento | recensione | risposta | opinione | texto | comentario | reseña
        | respuesta | opinión | texte | commentaire | avis | réponse | kommentar | antwort ) s?
    (?: [ _.]? (?: text | body | content ) )?"""


def as_cell(value: object) -> str:
    """Return a Python value as the text of a cell. A missing value is empty."""
    if isinstance(value, str):
        # NUL is no text, and UTF-8 cannot store half of a character.
        return value if value.isprintable() else _NO_TEXT.sub("\ufffd", value)
    # Spreadsheets, and pandas in a column with a gap, keep whole numbers as floats.
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text


def cell_words(cell: str) -> int:
    """Return the number of words in the first 1,000 characters of a cell. Numbers are no words."""
    return _count_words(cell[:1000])


# Several tests in turn count the words of a table's first cells.
@lru_cache(maxsize=1024)
def _count_words(text: str) -> int:
    if text.isascii():
        return len(_WORD.findall(text))
    return max(len(_WORD.findall(text)), len(_UNSPACED_WORD.findall(text)))


def mean_words(cells: Iterable[str]) -> float:
    """Return the mean number of words in the cells that are not empty."""
    counts = [cell_words(cell) for cell in cells if cell]
    return sum(counts) / len(counts) if counts else 0


def _median_words(cells: Sequence[str]) -> int:
    return sorted(map(cell_words, cells))[len(cells) // 2]


def share(items: Sequence[Any], test: Callable[[Any], object]) -> float:
    """Return the fraction of `items` that pass a test, which is 0 if there are none."""
    return len(list(filter(test, items))) / len(items) if items else 0


def _nearly_all(cells: Sequence[str], test: Callable[[str], object]) -> bool:
    """Return whether nine cells in ten pass a test. It stops as soon as too many have failed."""
    failures = filterfalse(test, cells)
    return bool(cells) and next(islice(failures, len(cells) // 10, None), None) is None


def is_name(cell: str) -> bool:
    """Return whether a cell is as short as the name of a column, and does not end as a sentence."""
    return cell_words(cell) <= 2 and not _ends_sentence(cell)


def is_code(cell: str) -> bool:
    """Return whether a cell is a number, a date, an address, or such as `R_1a` or `noun.act`."""
    if len(cell) > 300:
        return False
    if " " not in cell:
        return cell_words(cell) <= 1 and bool(_CODE_SIGN.search(cell))
    # Such as `5 March 2024` or `Room 12`.
    return is_numeric(cell) or (is_name(cell) and any(map(str.isdigit, cell)))


def name_key(name: str) -> str:
    """Return what the spellings of a column's name have in common."""
    return word_key(" ".join(name[:1000].split()))


def is_numeric(cell: str) -> bool:
    """Return whether a cell is a number, an amount, or a date or time in figures."""
    if len(cell) > 40 or not _DIGIT.search(cell):
        return False
    return not _LETTER.search(cell) or not _LETTER.search(_LETTERS_IN_NUMBERS.sub("", cell))


def _is_missing(cell: str) -> bool:
    return len(cell) <= 4 and cell.lower() in MISSING


def _ends_sentence(cell: str) -> bool:
    return cell.rstrip("\"'”’)").endswith((".", "!", "?", "…", "。"))


def _is_sentence(cell: str) -> bool:
    return _ends_sentence(cell) and cell_words(cell) > 2


def _is_statement(cell: str) -> bool:
    return _is_sentence(cell) and not _is_question(cell)


def _is_question(cell: str) -> bool:
    return cell.endswith(("?", ":"))


def _is_title_case(cell: str) -> bool:
    words = cell[:100].split()
    return len(words) > 1 and all(word[0].isupper() for word in words)


def _letter_case(cell: str) -> str:
    """Return `lower`, `upper` or `capital` by a cell's start, or nothing if that has no case."""
    if cell[0].islower():
        return "lower"
    if not cell[0].isupper():
        return ""
    return "upper" if cell.isupper() and len(cell) > 1 else "capital"


def _signs(code: str) -> frozenset[str]:
    """Return the signs in a code, with `9` for any digit."""
    return frozenset("9" if sign.isdigit() else sign for sign in code if not sign.isalpha())


# Rows


def trimmed(cells: list[str]) -> list[str]:
    """Return a row without the empty cells at its end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def padded(cells: list[str], width: int) -> list[str]:
    """Return the first `width` cells of a row, with empty ones for those that it lacks."""
    return cells if len(cells) == width else (cells + [""] * width)[:width]


def count_filled(cells: Sequence[str]) -> int:
    """Return the number of cells that are not empty."""
    return len(cells) - cells.count("")


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """Return the commonest length of the rows. On a tie the later wins, as titles come first."""
    [(width, _)] = Counter(map(len, reversed(rows))).most_common(1)
    return width


def without_bom(cells: list[str]) -> list[str]:
    """Return a row without a byte order mark, which within a file hides the quotes after it."""
    if cells and cells[0].startswith("\ufeff"):
        return [cells[0].strip('\ufeff"'), *cells[1:]]
    return cells


def _values(rows: Sequence[Row], index: int) -> list[str]:
    """Return the cells in one column of `rows`, without the missing ones."""
    cells = [row.cells[index] for row in rows if index < len(row.cells)]
    return [cell for cell in cells if cell.lower() not in MISSING]


# The vote of one column. Votes are summed, and a sum of _STRONG or more makes a header.

_DECISIVE = 4
_VERY_STRONG = 3
_STRONG = 2
_WEAK = 1
# A first cell that is unlike this many cells below it is seldom so by chance.
_MANY_ROWS = 20
# Above fewer rows than this, two columns may both vote for a header by chance.
_FEW_ROWS = 4


def _vote(first: str, column: list[str]) -> int:
    """Return the evidence that `first` is a heading above `column`. Below 0 it is a value."""
    if not column or _is_missing(first):
        return 0
    if _nearly_all(column, is_numeric):
        return _vote_above_numbers(first, column)
    if first in column:
        return -_VERY_STRONG
    if _nearly_all(column, is_code):
        return _vote_above_codes(first, column)
    if _holds_texts(column):
        return _vote_above_texts(first, column)
    return _vote_above_words(first, column)


def _holds_texts(column: list[str]) -> bool:
    return bool(column) and (_median_words(column) >= 3 or share(column, _is_sentence) >= 0.25)


def _vote_above_numbers(first: str, column: list[str]) -> int:
    if not is_numeric(first):
        return _DECISIVE
    # A year may head a column of other numbers.
    is_lone_year = _YEAR.fullmatch(first) and not any(map(_YEAR.fullmatch, column))
    return 0 if is_lone_year else -_DECISIVE


def _vote_above_codes(first: str, column: list[str]) -> int:
    if is_code(first):
        return -_VERY_STRONG if _signs(first) in map(_signs, column) else 0
    # `EGFR` may be one more of `TP53` and `IL2`, and `Iceland` one more of `Apollo 13`.
    is_spelt_alike = _letter_case(first) in map(_letter_case, column)
    if is_spelt_alike and (first.isupper() or all(" " in cell for cell in column)):
        return _WEAK
    return _VERY_STRONG if len(column) > 1 else _STRONG


def _vote_above_texts(first: str, column: list[str]) -> int:
    words = cell_words(first)
    median_words = _median_words(column)
    are_sentences = share(column, _ends_sentence) > 0.5
    # A survey's question heads its answers, but a text may be a question too.
    if _is_question(first):
        return _WEAK if share(column, lambda cell: cell.endswith(first[-1])) < 0.2 else -_WEAK
    if not is_name(first):
        is_caption = are_sentences and not _ends_sentence(first) and 2 * words <= median_words
        return _WEAK if is_caption else -_WEAK
    if is_numeric(first):
        return _WEAK

    # Some answers have one word, and names of things have up to three.
    as_short = sum(cell_words(cell) <= words and not _ends_sentence(cell) for cell in column)
    are_long = are_sentences or median_words >= 4
    if are_long and _MANY_ROWS * (as_short + 1) <= len(column):
        vote = _STRONG
    elif are_long or not as_short or any(map(_is_sentence, column)):
        vote = _WEAK
    else:
        vote = 0
    return min(vote + _vote_on_spelling(first, column), _VERY_STRONG)


def _vote_above_words(first: str, column: list[str]) -> int:
    if _is_question(first) and not any(cell.endswith(first[-1]) for cell in column):
        return _WEAK
    vote = _vote_on_spelling(first, column)
    # The Good-Turing estimate of the chance that a cell holds a value that no other has.
    singletons = sum(count == 1 for count in Counter(column).values())
    chance_of_new_value = (singletons + 1) / (len(column) + 1)
    if chance_of_new_value <= 0.1:
        vote += _STRONG
    elif chance_of_new_value <= 0.35:
        vote += _WEAK
    if all(map(_ends_sentence, column)) and not _ends_sentence(first):
        vote += _WEAK
    lengths = [cell_words(cell) for cell in column]
    if len(column) > 2 and 0 < cell_words(first) < min(lengths):
        vote += _WEAK
    if not vote and not is_name(first):
        return -_WEAK
    return min(vote, _VERY_STRONG)


def _vote_on_spelling(first: str, column: list[str]) -> int:
    """Return the evidence in the letter case and in the signs that only `first` has."""
    vote = 0
    case = _letter_case(first)
    cases = {_letter_case(cell) for cell in column}
    if case and case not in cases and cases != {""}:
        # A word in lower case is odd among names, but any short list may start with a capital.
        is_long_and_even = len(column) >= _MANY_ROWS and len(cases) == 1
        is_odd = is_long_and_even or (case == "lower" and len(column) > 1)
        vote += _STRONG if is_odd else _WEAK
    elif _is_title_case(first) and share(column, _is_sentence) > 0.5:
        vote += _WEAK
    if _IDENTIFIER.fullmatch(first) and not any(_IDENTIFIER.fullmatch(c[:100]) for c in column):
        vote += _WEAK
    return vote


# The votes of a row


def _votes(cells: list[str], body: Sequence[Row]) -> list[int]:
    """Return each column's vote on whether `cells` are a header above `body`."""
    body = [row for row in body if without_bom(row.cells) != cells]
    if not body and len(cells) > 1 and all(map(_IDENTIFIER.fullmatch, cells)):
        return [_WEAK] * len(cells)
    columns = [_values(body, index) for index in range(len(cells))]
    votes = [_vote(cell, column) for cell, column in zip(cells, columns, strict=True)]
    # pandas gives its index, which counts from 0, no heading.
    has_index = not cells[0] and columns[0][:1] == ["0"] and all(map(str.isdecimal, columns[0]))
    if has_index:
        votes[0] = _DECISIVE
    # It numbers the columns that have no name, from 0 too.
    headings = cells[1:] if has_index else cells
    has_words = any(column and not any(map(is_numeric, column)) for column in columns)
    if headings == [str(number) for number in range(len(headings))] and (has_index or has_words):
        return [_STRONG] * len(cells)
    return votes


def _total(votes: Sequence[int]) -> int:
    """Return the sum of the votes. Weak ones against count once, as each question draws one."""
    total = sum(vote for vote in votes if vote != -_WEAK)
    return total - _WEAK if -_WEAK in votes else total


def _stands_out(sample: Sequence[Row], index: int) -> bool:
    """Return whether a row has strong evidence of heading the rows below it."""
    return _total(_votes(sample[index].cells, sample[index + 1 :])) >= _STRONG


def _is_header(cells: list[str], body: Sequence[Row], kind: TableKind) -> bool | None:
    """Return whether a row names the columns of `body`, or None if shape leaves that in doubt."""
    if _is_plain_header(cells, body):
        return True
    votes = _votes(cells, body)
    evidence = _total(votes)
    if evidence >= _STRONG and not _may_be_odd_record(cells, votes, body, kind):
        return True
    if min(votes) <= -_VERY_STRONG:
        return None if evidence > 0 or _DECISIVE in votes else False
    are_looked_up = kind.is_looked_up and all(map(kind.is_looked_up, filter(None, cells)))
    if kind.has_word_records:
        has_usual_names = bool(are_looked_up and body) and count_filled(cells) > 1
    else:
        has_usual_names = _names_the_texts(cells, body)
    if has_usual_names and evidence >= 0:
        return True if evidence or not body else None
    return None if max(votes) > 0 or are_looked_up else False


def _is_plain_header(cells: list[str], body: Sequence[Row]) -> bool:
    """Return whether a row has only words that no column repeats, and one is above whole numbers.

    Most headers are such. The votes would agree, but take far longer.
    """
    if not all(cell.replace("_", "").isalpha() and not _is_missing(cell) for cell in cells):
        return False
    if any(len(row.cells) != len(cells) for row in body):
        return False
    columns = list(zip(*(row.cells for row in body), strict=True))
    has_numbers = any(all(map(str.isdecimal, column)) for column in columns)
    return has_numbers and not any(map(contains, columns, cells))


def _names_the_texts(cells: list[str], body: Sequence[Row]) -> bool:
    """Return whether a cell such as `Review` stands above texts, or above the longest column."""
    lengths = [mean_words(_values(body, index)) for index in range(len(cells))]
    least = min(max(lengths), 3)
    headings = (cell for cell, length in zip(cells, lengths, strict=True) if length >= least)
    return any(re.fullmatch(_NAME_OF_TEXTS, name_key(heading)) for heading in headings)


def _may_be_odd_record(
    cells: list[str], votes: Sequence[int], body: Sequence[Row], kind: TableKind
) -> bool:
    """Return whether a row that the votes make a header may as well be a record."""
    filled = [cell for cell in cells if cell]
    if all(_IDENTIFIER.fullmatch(cell) or cell.isdecimal() for cell in filled):
        return False
    if _total(votes) == _STRONG and any(row.cells == cells for row in body):
        # A short answer comes again, but so does the header of files that were joined.
        return True
    has_statement = any(map(_is_statement, filled))
    if _DECISIVE in votes and not has_statement:
        return False

    columns = [_values(body, index) for index in range(len(cells))]
    supporters = [index for index, vote in enumerate(votes) if vote > 0]
    # Headings are spelt alike, as `Ann` and `ok` are not.
    is_uneven = len({cell[0].islower() for cell in filled}) > 1
    is_uneven_pair = is_uneven and len(filled) == 2
    keys = [columns[index] for index in supporters if _nearly_all(columns[index], is_code)]
    if keys and (_DECISIVE in votes or not kind.has_word_records):
        # `anon` may be one more id, beside one more answer. A column of dates holds no words.
        has_answer = has_statement or min(votes) < 0 or is_uneven_pair
        return has_answer and len(keys) == 1 and not _nearly_all(keys[0], _DATE_OR_TIME.search)

    is_long = len(body) >= _MANY_ROWS
    if kind.has_word_records or has_statement or any(map(_holds_texts, columns)):
        # Length and spelling say little of `iPhone` above `Paris`, or of `ok` above sentences.
        is_only_short = all(_holds_texts(columns[index]) for index in supporters)
        may_be_answer = is_only_short or is_uneven_pair
        if is_long:
            return may_be_answer or len(filled) == 1 or _total(votes) == _STRONG
        has_phrase = any(" " in cell for cell in filled)
        needs_three = may_be_answer or has_phrase or kind.has_word_records or len(body) < _FEW_ROWS
        return len(supporters) < (3 if needs_three else 2)
    if len(supporters) > 1:
        return False
    # `New York` has the shape of `Place Name`.
    return " " in cells[supporters[0]] or (is_uneven and not is_long)


def header_in_doubt(source: str | Path, line: int, cells: Sequence[str]) -> InputError:
    """Return the error that asks whether a row is a header."""
    shown = ", ".join(cell for cell in cells if cell)[:80]
    return HeaderInDoubtError(
        source,
        line,
        f"{shown!r} may be a header or a row. Say which, with ",
        Option("header", True),
        " or ",
        Option("header", False),
    )


# Titles and headers


def find_headings(
    sample: list[Row], source: str | Path, header: bool | None, kind: TableKind
) -> tuple[list[Row], list[Row]]:
    """Return the title rows and the header rows of a table.

    Args:
        sample: The table's first rows, without the empty ones.
        source: The file, for the error.
        header: Whether there is a header, if the user has said so.
        kind: What is known of such tables.

    Raises:
        InputError: If it is in doubt whether there is a header.
    """
    first = sample[0]
    # Files that were joined end to end repeat their first row.
    rows = [first, *(row for row in sample[1:] if without_bom(row.cells) != first.cells)]
    start = _count_short_rows(rows)
    if kind.has_word_records and not start and _starts_with_caption(rows):
        start = 1
    named = _find_named_row(rows[: start + 2], kind.names)
    if named is not None and (named <= start or _stands_out(rows, named)):
        start = named
        header = True
    elif kind.is_record and kind.is_record(rows[start].cells):
        header = False
    elif header is not False:
        start = _header_candidate(rows, start, is_certain=header is True)

    # Only survey exports have several header rows, and no list of words is one.
    header_count = 1 if kind.has_word_records else _count_header_rows(rows[start:])
    if header is None:
        body = [row for row in sample if row.line > rows[start].line]
        header = header_count > 1 or _is_header(rows[start].cells, body, kind)
    if header is None:
        raise header_in_doubt(source, rows[start].line, rows[start].cells)
    if header:
        return rows[:start], rows[start : start + header_count]
    return rows[: _count_titles(rows, start)], []


def _find_named_row(rows: Sequence[Row], names: Sequence[str]) -> int | None:
    """Return the index of the first row that has all of `names`, if any are given."""
    keys = {name_key(name) for name in names if not name.isdecimal()}
    for index, row in enumerate(rows):
        if keys and keys <= set(map(name_key, row.cells)):
            return index
    return None


def _count_short_rows(rows: Sequence[Row]) -> int:
    """Return the number of first rows that have too few cells to be the table's header."""
    width = usual_width([row.cells for row in rows])
    first_rows = [row.cells for row in rows[: MAX_TITLE_ROWS + 1]]
    most_filled = max(map(count_filled, first_rows))
    for index, cells in enumerate(first_rows):
        filled = count_filled(cells)
        # A header may name one of two columns, and leave the first, an index, without a name.
        is_lone = filled == 1 and most_filled > (1 if cells[0] else 2)
        is_narrow = len(cells) < width or (filled == 2 and most_filled > 4)
        is_comment = filled == 1 and cells[0].startswith("# ")
        if not (is_lone or is_narrow or is_comment):
            return index
    return 0


def _starts_with_caption(rows: Sequence[Row]) -> bool:
    """Return whether a list in one column starts with a phrase that its only gap sets apart."""
    gaps = [index for index in range(1, len(rows)) if _follows_empty_row(rows, index)]
    if gaps != [1] or len(rows) < 3 or len(rows[0].cells) > 1:
        return False
    return cell_words(rows[0].cells[0]) > _median_words([row.cells[0] for row in rows[1:]])


def _header_candidate(rows: list[Row], start: int, is_certain: bool) -> int:
    """Return the index of the row that is the header if any is. `start` is the first full row.

    `is_certain` says that there is a header.
    """
    # A title may be as wide as a narrow table, but then an empty row sets it apart.
    below = range(start + 1, min(start + 4, len(rows) - 1))
    after_gap = next((index for index in below if _follows_empty_row(rows, index)), None)
    if after_gap is not None and not any(map(_is_answer_row, rows[start:after_gap])):
        votes = _votes(rows[after_gap].cells, rows[after_gap + 1 :])
        is_under_phrase = len(votes) == 1 and cell_words(rows[start].cells[0]) > 1
        if min(votes) >= 0 and sum(votes) >= (_WEAK if is_under_phrase else _DECISIVE):
            return after_gap
    # In one column, a title is a longer caption above the heading.
    if len(rows) > start + 2 and len(rows[start].cells) == len(rows[start + 1].cells) == 1:
        caption = rows[start].cells[0]
        [vote] = _votes(rows[start + 1].cells, rows[start + 2 :])
        is_caption = len(caption.split()) > 2 and not _ends_sentence(caption)
        if is_caption and vote >= (_WEAK if is_certain else _VERY_STRONG):
            return start + 1
    # A header is narrower than its rows if R wrote it, or if their commas are not quoted.
    if start and count_filled(rows[start - 1].cells) > 1 and not _stands_out(rows, start):
        cells = rows[start - 1].cells
        for aligned in (cells, ["", *cells]):
            if sum(_votes(aligned, rows[start:])) >= _STRONG:
                return start - 1
    return start


def _is_answer_row(row: Row) -> bool:
    """Return whether a row has an id or the like and a sentence, as no title has."""
    return any(map(is_code, row.cells)) and any(map(_is_statement, row.cells))


def _follows_empty_row(rows: Sequence[Row], index: int) -> bool:
    above = rows[index - 1]
    line_count = 1 + sum(cell.count("\n") for cell in above.cells)
    return rows[index].line > above.line + line_count


def _count_titles(rows: Sequence[Row], start: int) -> int:
    """Return how many of the `start` short rows above a table with no header are titles."""
    if not start or _follows_empty_row(rows, start):
        return start
    # Otherwise a short row may be a record with empty cells, unless it does not fit the columns.
    body = rows[start:]
    starts_with_codes = all(is_code(row.cells[0]) for row in body)
    narrowest = min(len(row.cells) for row in body)
    for index, (_, cells) in enumerate(rows[:start]):
        if starts_with_codes:
            fits = not cells[0] or is_code(cells[0])
        else:
            fits = len(cells) >= narrowest or _is_sentence(cells[0])
        if fits:
            return index
    return start


def _count_header_rows(rows: Sequence[Row]) -> int:
    """Return the number of rows that the header has, if `rows` start with one.

    Survey tools write a second row, of questions or of choices, and Qualtrics a third.
    """
    for count in (3, 2):
        body = rows[count:]
        if body and all(_continues_header(rows[0].cells, row.cells, body) for row in rows[1:count]):
            return count
    return 1


def _continues_header(header: list[str], cells: list[str], body: Sequence[Row]) -> bool:
    """Return whether `cells` are a further row of `header`, and so no record.

    A record has a value in each key column: one that is filled with numbers or codes throughout.
    """
    width = max(len(header), len(cells))
    upper = padded(header, width)
    lower = padded(cells, width)
    # Most records show at once, by a number above a number.
    below = padded(body[0].cells, width)
    if any(
        is_numeric(cell) and is_numeric(other) for cell, other in zip(lower, below, strict=True)
    ):
        return False
    columns = [_values(body, index) for index in range(width)]
    votes = [_vote(cell, column) for cell, column in zip(lower, columns, strict=True)]
    asks = any(_is_question(cell) and vote > 0 for cell, vote in zip(lower, votes, strict=True))
    keys = [
        index
        for index, column in enumerate(columns)
        if len(column) == len(body) and all(map(is_code, column))
    ]
    if not keys:
        return asks and all(map(_is_question, lower)) and any(map(_QUESTION_CODE.fullmatch, upper))
    if any(lower[key] and _is_missing(lower[key]) for key in keys):
        return False
    if any(_vote(row[key], columns[key]) < 0 for key in keys for row in (upper, lower)):
        return False

    if _has_export_marks(upper, lower):
        return True
    empty_keys = sum(not lower[key] for key in keys)
    has_gap = any(lower[index] and not upper[index] for index in range(1, width))
    has_statement = any(map(_is_statement, lower))
    if len(keys) == 1 and not empty_keys:
        # One odd id, such as `pilot`, may well be a record's.
        is_under_names = len(body) > 1 and not any(map(_is_statement, upper))
        return (asks and is_under_names) or (has_gap and not has_statement)
    # The column of a check box repeats its choice, so the strong votes against are left out.
    evidence = _total([vote for vote in votes if vote >= -_WEAK]) + _WEAK * min(empty_keys, 2)
    has_codes = not empty_keys and any(map(_QUESTION_CODE.fullmatch, upper))
    if has_gap or has_codes:
        return evidence >= _STRONG
    return evidence >= _DECISIVE and not has_statement


def _has_export_marks(upper: list[str], lower: list[str]) -> bool:
    """Return whether `lower` has what only Qualtrics or SurveyMonkey write below a header."""
    # Such as `StartDate` and `Start Date`. Two records may have the very same cell.
    is_echoed = any(
        above != below and above.lower() == below.lower().replace(" ", "")
        for above, below in zip(upper, lower, strict=True)
    )
    has_import_ids = all(cell.startswith("{") for cell in trimmed(lower))
    return is_echoed or has_import_ids or "Open-Ended Response" in lower
