"""Works out whether a file is columns, and their separator and header, from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from sensetag.core.errors import InputError
from sensetag.corpora.formats.cells import DOCSTART, DOCSTART_ROW, Dialect, could_be_comment
from sensetag.corpora.formats.roles import (
    LABEL_LIKE,
    Row,
    is_header,
    kinds_of,
    name_of,
    names_by_content,
    names_by_header,
    outermost_layer,
    share,
)
from sensetag.corpora.source import Source
from sensetag.corpora.tables import trimmed

_COMMON_TAG = re.compile(r"NNP?S?|VB[DGNPZ]?|NOUN|VERB|PROPN")
_QUOTED = {'""""', '","'}
_SAMPLE_ROWS = 500
_MAX_ROW_CHARACTERS = 1000
_MAX_TITLE_ROWS = 6


class Layout(NamedTuple):
    """A column is `form`, `lemma`, `pos`, `label`, `_` (not read), or has a name of the user's."""

    names: tuple[str, ...]
    dialect: Dialect
    # The lines above the table that hold a title, and the one that names the columns.
    title_lines: tuple[int, ...] = ()
    header_line: int | None = None
    # Why the names other than `form` are no more than a guess, if so.
    doubt: str | None = None
    # Of several columns of labels, the one whose spans hold all the others.
    outermost: int | None = None


def find_layout(source: Source, names: tuple[str, ...] | None, is_certain: bool) -> Layout | None:
    """The layout of a file, unless it `is_certain` neither by its name nor by its content."""
    lines = {
        n: line[:_MAX_ROW_CHARACTERS].rstrip()
        for n, line in enumerate(source.sample, 1)
        if line.strip()
    }
    is_certain |= DOCSTART in source.start and any(map(DOCSTART_ROW.match, lines.values()))
    lines = {n: line for n, line in lines.items() if not DOCSTART_ROW.match(line)}
    plain = ((n, line) for n, line in lines.items() if not _is_comment(line))
    lines = dict(islice(plain, _SAMPLE_ROWS)) or lines
    if not is_certain and _is_prose(list(lines.values())):
        return None
    dialect = _find_dialect(list(lines.values()), names) if lines else Dialect()
    table = {n: row for n, line in lines.items() if (row := trimmed(dialect.split(line)))}
    if not table:
        return Layout(names or ("form",), dialect) if is_certain else None

    numbers, rows = list(table), list(table.values())
    title = _title_length(rows)
    header = rows[title] if len(rows) > title + 1 and is_header(rows[title]) else None
    rows = rows[title + bool(header) :]
    regular = _regular(rows)
    if len(regular[0]) == 1 and dialect.separator == " ":
        dialect = Dialect("\t", dialect.is_quoted)
    headings = tuple(numbers[:title]), numbers[title] if header else None
    if names:
        return Layout(names, dialect, *headings)

    headed = list(map(name_of, header)) if header and len(header) == len(regular[0]) else None
    kinds = kinds_of(regular, headed.index("form") if headed else None)
    forms = [row[kinds.index("form")] for row in regular]
    if not is_certain:
        # A table of texts has the heading `text` too.
        is_named = bool(headed and header and "text" not in header[kinds.index("form")].lower())
        is_regular = 2 * len(regular) >= len(rows)
        if not (is_regular and _are_tokens(source, regular, kinds, dialect.separator, is_named)):
            return None
    outermost = outermost_layer(regular, kinds)
    if headed:
        return Layout(
            names_by_header(headed, kinds, outermost), dialect, *headings, None, outermost
        )
    for column, kind in zip(zip(*regular, strict=True), kinds, strict=True):
        if kind == "?" and len(set(column)) > 2 * len(set(forms)):
            problem = "it is not plain which column holds the words. Name the columns in order"
            raise InputError(source.name, None, f"{problem}, such as `--columns _,form,pos,label`")
    names, doubt = names_by_content(kinds)
    return Layout(names, dialect, *headings, doubt, outermost)


def _are_tokens(
    source: Source, rows: Sequence[Row], kinds: list[str], separator: str, is_named: bool
) -> bool:
    """Whether each row is a token, beyond doubt: reading prose so would drop most of its words."""
    columns = dict(zip(kinds, zip(*rows, strict=True), strict=True))
    has_phrases = share(columns["form"], lambda form: len(form.split()) > 2) > 0.3
    if has_phrases or (len(rows) < 2 and separator == " "):
        return False
    # A headline may end in `U-turn`.
    if any(
        cell in ("O", "_") or cell[:2] in ("B-", "I-") or separator != " "
        for cell in columns.get("label", ())
    ):
        return True
    if any(share(cells, lambda cell: " " in cell) > 0.3 for cells in zip(*rows, strict=True)):
        return False
    # Prose keeps its punctuation on the word, and a list has none.
    has_punctuation = not {*".!?,。"}.isdisjoint(columns["form"])
    if separator == " " and not is_named:
        tags = columns.get("pos", ())
        return any(has_punctuation or _COMMON_TAG.fullmatch(tag) for tag in tags)
    if is_named or {"pos", "lemma", "blank"} & {*kinds}:
        return True
    start = source.start.replace("\r\n", "\n")
    has_sentences = len(re.findall(r"\S\n\S+\n\s*\n", start[:10_000])) > 1
    has_prose = re.search(r"(?m)^(?!#)\S+ +\S+ +\S", start)
    is_mixed = len(kinds) == 1 and (has_prose or source.suffix == ".csv")
    return (has_punctuation or has_sentences) and not is_mixed


def _is_prose(lines: Sequence[str]) -> bool:
    """A quick answer for most texts: their lines have several words, and never as many."""
    lengths = [len(line.split()) for line in lines if "\t" not in line]
    long = Counter(length for length in lengths if length > 3)
    return 2 * long.total() > len(lines) > 2 * max(long.values(), default=0)


def _is_comment(line: str) -> bool:
    """Between spaces, a row such as `# SYM O` is a token."""
    *_, last = ["", *line.split()]
    return could_be_comment(line) and not (LABEL_LIKE.fullmatch(last) or last.isupper())


def _find_dialect(lines: Sequence[str], names: tuple[str, ...] | None) -> Dialect:
    has_tabs = share(lines, lambda line: "\t" in line.strip()) >= 0.5
    separator = "\t" if has_tabs or (names and len(names) == 1) else " "
    rows = list(map(Dialect(separator).split, lines))
    if separator == " " and not _has_tags(rows):
        # Prose has commas too, but then a space after them.
        is_tight = share(lines, re.compile(r"[,;] ").search) < 0.5
        for dialect in (Dialect(",", is_quoted=True), Dialect(";", is_quoted=True)):
            cells = [row for line in lines if (row := trimmed(dialect.split(line)))]
            if len(cells) > (1 if is_tight else 5) and _has_tags(cells):
                return dialect
    # A spreadsheet quotes only where it must, so the tokens `"` and `,` give it away.
    seen = {cell for row in rows for cell in row}
    quoted = share(rows, lambda row: any(len(c) > 2 and c[0] == c[-1] == '"' for c in row))
    return Dialect(separator, quoted > 0.7 or ('"' not in seen and bool(seen & _QUOTED)))


def _has_tags(rows: Sequence[Row]) -> bool:
    regular = _regular(rows)
    return 2 * len(regular) > len(rows) and bool({"label", "pos"} & set(kinds_of(regular)))


def _regular(rows: Sequence[Row]) -> list[Row]:
    # On a tie the later row wins, since a title comes first.
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    return [row for row in rows if len(row) == width]


def _title_length(rows: Sequence[Row]) -> int:
    """How many rows stand above the table. One that may be a faulty token row is no title."""
    width = len(_regular(rows)[0])
    above = list(takewhile(lambda row: len(row) != width, rows[: _MAX_TITLE_ROWS + 1]))
    if width == 1 or len(above) > _MAX_TITLE_ROWS:
        return 0

    def is_title(row: Row) -> bool:
        _, *others = " ".join(row).split() or [""]
        has_tag = any(LABEL_LIKE.fullmatch(word) or word.isupper() for word in others)
        has_spaces = len(others) > len(row) - 1 or len(others) > 1
        return has_spaces and not has_tag and not is_header(row)

    return len(above) if is_header(rows[len(above)]) else len(list(takewhile(is_title, above)))
