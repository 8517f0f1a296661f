"""Finds the header of a table of texts, and the column that holds the text."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from sensetag.core.errors import InputError
from sensetag.corpora.source import Source
from sensetag.corpora.tables import trimmed
from sensetag.corpora.text.words import word_key

_MAX_TITLE_ROWS = 10
TEXT_NAME = re.compile(
    r"(?:\w+[ _.-])?(?:text[oe]?|testo|body|content|review|comment|answer|response|message|tweet"
    r"|post|sentence|abstract|description|utterance|transcript|feedback|headline|document)s?",
    re.I,
)
_ID = re.compile(r"\S{0,30}\d\S{0,30}")
_WORD = re.compile(r"(?<!\S)[^\w\s]*[^\W\d_]\S*")

Record = Mapping[str, str]


class UnclearColumn(InputError):
    """A table whose text could be in several columns, or in none."""


def choose_column(
    source: Source, names: Sequence[str], sample: Sequence[Record], wanted: str | None
) -> str:
    """The column that `wanted` names or numbers, or else the one that plainly holds the text."""
    if wanted:
        found = [name for name in names if name == wanted]
        found += [name for name in names if _key(name) == _key(wanted)]
        found += names[int(wanted) - 1 : int(wanted)] if wanted.isdecimal() else []
        if not found:
            problem = f"it has no column {wanted!r}. Give --text-column one of {_listed(names)}"
            raise UnclearColumn(source.name, None, problem)
        return found[0]
    lengths = {name: mean_words([row.get(name, "") for row in sample]) for name in names}
    named = [name for name in names if TEXT_NAME.fullmatch(name) and (lengths[name] or not sample)]
    likely = [name for name in names if lengths[name] >= (1.2 if name in named else 3)]
    likely = likely or named or [name for name in names if lengths[name] >= 1.2]
    likely = likely or [name for name in names if lengths[name] or len(names) == 1]
    longest = max(likely, key=lengths.__getitem__, default="")
    plain = [name for name in likely if name.lower() in ("text", "full_text")]
    if plain or len(likely) == 1 or (len({*named} & {*likely}) == 1 and longest in named):
        return plain[0] if plain else longest
    raise UnclearColumn(
        source.name,
        None,
        f"it is not plain which column holds the text. Give --text-column one of "
        f"{_listed(likely or names)}, or else `--from columns` for a token a row, or `--from text`",
    )


def is_among(wanted: str | None, names: Iterable[str]) -> bool:
    """Whether --text-column is one of these names, and no number."""
    return bool(wanted and not wanted.isdecimal() and _key(wanted) in map(_key, names))


def mean_words(cells: Iterable[str]) -> float:
    """The words of an average cell that is not empty. Numbers are no words."""
    counts = [len(_WORD.findall(cell[:1000])) for cell in cells if cell]
    return sum(counts) / len(counts) if counts else 0


def count_title_rows(rows: Sequence[list[str]]) -> int:
    """Of a table with no header: the lone cells above rows that all start with an id or a date."""
    rows = list(map(trimmed, rows))
    count = next((at for at, row in enumerate(rows) if len(row) > 1), 0)
    are_ids = [bool(_ID.fullmatch(row[0])) for row in rows]
    is_title = count <= _MAX_TITLE_ROWS and not any(are_ids[:count]) and all(are_ids[count:])
    return count if is_title else 0


def find_header(rows: Sequence[list[str]], wanted: str | None) -> int | None:
    """The place of the header among the first rows. Those above it are a title."""

    def is_named(row: list[str]) -> bool:
        return is_among(wanted, row) or any(map(TEXT_NAME.fullmatch, row))

    rows = list(map(trimmed, rows))
    # On a tie the later row wins, since a title comes first.
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    for at, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        below = rows[at + 1 :]
        if len(row) >= width or (is_named(row) and (len(row) > 1 or _is_only_heading(below))):
            # The first row may name groups of columns.
            if (
                not is_named(row)
                and below
                and is_named(below[0])
                and _is_header(below[0], below[1:])
            ):
                return at + 1
            cells = [" ".join(row)] if width == 1 else row
            return at if is_named(row) or _is_header(cells, below) else None
        # R numbers the rows in a column that has no heading.
        is_numbered = len(row) == width - 1 > 1 and [each[0] for each in below[:2]] == ["1", "2"]
        if is_numbered and _is_header(["", *row], below):
            return at
    return None


def _is_only_heading(below: Sequence[list[str]]) -> bool:
    """Whether these rows are texts with unquoted commas, and not a table below its title."""
    return any(len(row) == 1 and mean_words(row) > 2 for row in below) or all(
        mean_words(row) > 1.5 for row in below[:2]
    )


def _is_header(row: list[str], body: Sequence[list[str]]) -> bool:
    """Whether a row is unlike those below it."""
    votes = 0
    for at, head in enumerate(row):
        cells = [each[at] for each in body if len(each) > at and each[at]]
        words, has_digit = mean_words([head]), any(map(str.isdigit, head))
        if not cells or not head:
            continue
        if head in cells:
            votes -= 2
        elif mean_words(cells) < 3 and all(any(map(str.isdigit, cell)) for cell in cells):
            votes += -2 if has_digit and not (words and not mean_words(cells)) else 2
        elif len(cells) >= 4 * len(set(cells)):
            votes += 1
        elif mean_words(cells) >= 2:
            votes += 1 if head[-1] in "?:" or (words < 3 and head[-1] not in ".!") else -1
    return votes > 0


def distinct_names(names: Sequence[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = " ".join(name.split()) or f"column{number}"
        distinct[f"{name}{number}" if name in distinct else name] = None
    return list(distinct)


def _key(name: str) -> str:
    return word_key(" ".join(name.split()))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:60]) for name in names[:20])
