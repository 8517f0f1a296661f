"""Works out the separator of a column file, and what each column holds, from its first rows."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from sensetag.corpora.formats.cells import Dialect
from sensetag.corpora.formats.columns import DOCSTART, DOCSTART_ROW, Columns
from sensetag.errors import SensetagError

_USUAL_LAYOUTS = (("form",), ("form", "pos"), ("form", "lemma", "pos"))

# What people call the columns, in a header row or in --columns.
_NAMES = {
    **dict.fromkeys(("form", "word", "token", "wordform", "text"), "form"),
    **dict.fromkeys(("pos", "upos", "xpos", "postag"), "pos"),
    **dict.fromkeys(("label", "supersense", "sst", "ner", "gold", "predicted"), "label"),
    **dict.fromkeys(("_", "-", "skip", "ignore", "id", "chunk", "confidence"), "_"),
    "lemma": "lemma",
}

# Wider than a valid label, so that a column of faulty labels is named as such.
_LABEL_LIKE = re.compile(r"[Oo_]|[BIESULbies]-\S+")
_TAG_LIKE = re.compile(r"[A-Z][A-Z0-9$:+|_-]{0,11}|[^\w\s]{1,2}|-[A-Z]+-")
_NUMBER = re.compile(r"\d+(?:[.-]\d+)?")
_PROSE = re.compile(r"[a-z]{4}[.,!?]$|.[。，]")
_QUOTED = {'""""', '","'}
_MAX_TITLE_ROWS = 6

Row = Sequence[str]


def parse_names(columns: str | Sequence[str]) -> tuple[str, ...]:
    """The value of --columns, checked."""
    given = re.split(r"[,\s]+", columns.strip()) if isinstance(columns, str) else columns
    names = tuple(_NAMES.get(name.lower(), "?") for name in given)
    if not _is_layout(names):
        raise SensetagError(
            f"cannot use --columns {','.join(given)}: name each column in order, as form (once), "
            "lemma, pos, label or _ (not read), such as form,pos,_,label"
        )
    return names


def _is_layout(names: Sequence[str]) -> bool:
    counts = Counter(names)
    return not counts["?"] and counts["form"] == 1 and max(counts["lemma"], counts["pos"]) <= 1


def find_layout(
    lines: Sequence[str], names: tuple[str, ...] | None = None, certain: bool = False
) -> Columns | None:
    """The layout of a file that starts with `lines`. None for running text, unless `certain`."""
    filled = {
        number: line.rstrip()
        for number, line in enumerate(lines, 1)
        if line.strip() and not DOCSTART_ROW.match(line)
    }
    filled = {n: line for n, line in filled.items() if not line.startswith("# ")} or filled
    dialect = _find_dialect(list(filled.values()), names) if filled else Dialect()
    table = {n: row for n, line in filled.items() if (row := _trimmed(dialect.split(line)))}
    if not table:
        has_documents = any(DOCSTART in line for line in lines)
        return Columns(names or ("form",)) if certain or has_documents else None

    numbers, rows = list(table), list(table.values())
    width = _usual_width(rows)
    title = _title_length(rows, width) if width > 1 else 0
    header = _header_names(rows[title]) if len(rows) > title + 1 else None
    rows = rows[title + bool(header) :]
    width, has_separators = _usual_width(rows), dialect.separator != " "
    if width == 1 and not has_separators:
        dialect = replace(dialect, separator="\t")
    layout = Columns((), dialect, tuple(numbers[:title]), numbers[title] if header else None)
    if not names and header and len(header) == width > 1 and _is_layout(header):
        names = header
    if names:
        return replace(layout, names=names)

    regular = [row for row in rows if len(row) == width]
    kinds = _kinds(regular)
    if not (certain or _is_table(rows, regular, kinds, has_separators)):
        return None
    names, doubt = _name_columns(kinds)
    return replace(layout, names=names, doubt=doubt)


def _find_dialect(lines: Sequence[str], names: tuple[str, ...] | None) -> Dialect:
    has_tabs = _share(lines, lambda line: "\t" in line.strip()) >= 0.5
    plain = Dialect("\t" if has_tabs or (names and len(names) == 1) else " ")
    rows = list(map(plain.split, lines))
    if plain.separator == " " and not _has_tags(rows):
        # Prose has commas too, but then a space after them.
        is_tight = _share(lines, re.compile(r"[,;] ").search) < 0.5
        for dialect in (Dialect(",", is_quoted=True), Dialect(";", is_quoted=True)):
            cells = [row for line in lines if (row := _trimmed(dialect.split(line)))]
            if len(cells) > (1 if is_tight else 5) and _has_tags(cells):
                return dialect
    # A spreadsheet quotes only where it must, so the tokens `"` and `,` give it away.
    seen = {cell for row in rows for cell in row}
    quoted = _share(rows, lambda row: any(len(c) > 2 and c[0] == c[-1] == '"' for c in row))
    return replace(plain, is_quoted=quoted > 0.7 or ('"' not in seen and bool(seen & _QUOTED)))


def _has_tags(rows: Sequence[Row]) -> bool:
    width = _usual_width(rows)
    regular = [row for row in rows if len(row) == width]
    return 2 * len(regular) > len(rows) and bool({"label", "pos"} & set(_kinds(regular)))


def _trimmed(row: list[str]) -> list[str]:
    while row and not row[-1]:
        row.pop()
    return row


def _usual_width(rows: Sequence[Row]) -> int:
    # On a tie the later row wins, since a title comes first.
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def _title_length(rows: Sequence[Row], width: int) -> int:
    """How many rows stand above the table. One that may be a faulty token row is no title."""
    above = list(takewhile(lambda row: len(row) != width, rows[: _MAX_TITLE_ROWS + 1]))
    if len(above) > _MAX_TITLE_ROWS:
        return 0
    has_header = _header_names(rows[len(above)]) is not None

    def is_title(row: Row) -> bool:
        _, *others = " ".join(row).split() or [""]
        has_tag = any(_LABEL_LIKE.fullmatch(word) or word.isupper() for word in others)
        has_spaces = len(others) > len(row) - 1 or len(others) > 1
        return has_spaces and not has_tag and _header_names(row) is None

    return len(above) if has_header else len(list(takewhile(is_title, above)))


def _share(items: Sequence[Sequence[object]], test: Callable[..., object]) -> float:
    return sum(bool(test(item)) for item in items) / len(items)


def _header_names(row: Row) -> tuple[str, ...] | None:
    """What a row calls each column (`?` if that is unclear), or None if it is no header."""
    cells = [re.sub(r"[\W_]", "", cell.lower()) for cell in row]
    names = tuple(_NAMES.get(cell) or _NAMES.get(cell.removesuffix("s"), "?") for cell in cells)
    says_more = bool({"lemma", "pos", "label"} & set(names)) or "tag" in cells
    return names if "form" in names and says_more and names.count("?") < 3 else None


def _kinds(rows: Sequence[Row]) -> list[str]:
    """What each column looks like: `form`, `lemma`, `pos`, `label`, `number`, `blank` or `?`."""
    columns = list(zip(*rows, strict=True))
    is_numbered = len(columns) > 1 and _share(columns[0], _NUMBER.fullmatch) == 1
    forms, *others = columns[is_numbered:]

    def kind(column: Row) -> str:
        pairs = list(zip(forms, column, strict=True))
        if set(column) <= {"_", "-", ""}:
            return "blank"
        if _share(column, _LABEL_LIKE.fullmatch) > 0.6:
            return "label"
        if _share(column, _NUMBER.fullmatch) > 0.9:
            return "number"
        if _share(pairs, lambda pair: pair[0][:2].lower() == pair[1][:2].lower()) >= 0.6:
            return "lemma"
        is_tags = _share(column, _TAG_LIKE.fullmatch) > 0.8 and any(map(str.isupper, column))
        return "pos" if is_tags else "?"

    return ["number"] * is_numbered + ["form", *map(kind, others)]


def _is_table(rows: Sequence[Row], regular: Sequence[Row], kinds: list[str], tabs: bool) -> bool:
    forms = [row[kinds.index("form")] for row in regular]
    regularity = len(regular) / len(rows)
    if len(kinds) == 1:
        # A word a line. Prose keeps its punctuation on the word.
        return len(rows) > 1 and regularity > 0.8 and _share(forms, _PROSE.search) < 0.05
    if tabs:
        is_prose = _share(regular, lambda row: any(cell.count(" ") > 2 for cell in row)) > 0.3
        has_tags = "pos" in kinds or "label" in kinds
        return not is_prose and (has_tags or (len(rows) > 1 and regularity > 0.6))
    if regularity < 0.5 or len(regular) < 2:
        return False
    has_tags = "pos" in kinds and _share(forms, str.isupper) < 0.8
    if kinds[-1] == "?":
        return has_tags and len(regular) > 5
    return has_tags or "label" in kinds


def _name_columns(kinds: list[str]) -> tuple[tuple[str, ...], str | None]:
    """The name of each column, and the reason to doubt the names, if there is one."""
    kinds = list(kinds)
    # Tagging with --confidence ends each row in a label and a number.
    has_confidence = kinds[-2:] == ["label", "number"]
    last = len(kinds) - 1 - has_confidence
    if kinds[last] == "blank":
        kinds[last] = "label"
    inputs = last + 1
    while kinds[inputs - 1] == "label":
        inputs -= 1
    usual = _USUAL_LAYOUTS[min(inputs, 3) - 1]
    fits = all(kind in (name, "?", "blank") for kind, name in zip(kinds, usual, strict=False))
    if fits:
        kinds[: len(usual)] = [
            "_" if kind == "blank" else name for kind, name in zip(kinds, usual, strict=False)
        ]
    names = tuple(
        kind if kind == "label" or (kind in _USUAL_LAYOUTS[2] and kind not in kinds[:at]) else "_"
        for at, kind in enumerate(kinds)
    )
    if names.count("label") > 1:
        return names, "more than one column holds labels"
    is_plain = (fits and inputs <= 3) or names[:inputs] == ("form", "lemma")
    return names, None if is_plain else "the columns are not form, lemma, PoS and label"
