"""Works out the separator of a column file, and what each column holds, from its first rows."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from sensetag.corpora.formats.columns import DOCSTART, Columns, split_row
from sensetag.errors import InputError, SensetagError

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
    lines: Sequence[str], source: str, names: tuple[str, ...] | None = None, certain: bool = False
) -> Columns | None:
    """The layout of a file that starts with `lines`. None for running text, unless `certain`."""
    numbered = [
        (number, line)
        for number, line in enumerate(lines, 1)
        if line.strip() and not line.lstrip().startswith(DOCSTART)
    ]
    numbered = [row for row in numbered if not row[1].startswith("# ")] or numbered
    if not numbered:
        has_documents = any(DOCSTART in line for line in lines)
        return Columns(names or ("form",)) if certain or has_documents else None

    has_tabs = _share(numbered, lambda row: "\t" in row[1].strip()) >= 0.5
    separator = "\t" if has_tabs or (names and len(names) == 1) else " "
    rows = [split_row(line.rstrip(), separator) for _, line in numbered]
    header = _header_names(rows[0]) if len(rows) > 1 else None
    header_line = numbered[0][0] if header else None
    rows = rows[1:] if header else rows
    width = Counter(map(len, rows)).most_common(1)[0][0]
    separator = "\t" if width == 1 else separator
    if not names and header and len(header) == width > 1 and _is_layout(header):
        names = header
    if names:
        return Columns(names, separator, header_line)

    regular = [row for row in rows if len(row) == width]
    kinds = _kinds(regular)
    if width == 1:
        _refuse_other_separators([row[0] for row in regular], source)
    if not (certain or _is_table(rows, regular, kinds, has_tabs)):
        return None
    if _share(regular, lambda row: any(len(c) > 2 and c[0] == c[-1] == '"' for c in row)) > 0.9:
        raise InputError(source, None, "its cells are in quotes. Save it without quoting")
    names, doubt = _name_columns(kinds)
    return Columns(names, separator, header_line, doubt)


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


def _refuse_other_separators(lines: Sequence[str], source: str) -> None:
    for separator in ",;|":
        rows = [line.replace('"', "").split(separator) for line in lines]
        width = Counter(map(len, rows)).most_common(1)[0][0]
        if width > 1 and {"label", "pos"} & set(_kinds([r for r in rows if len(r) == width])):
            problem = f"its columns are separated by {separator!r}. Save it with tabs between them"
            raise InputError(source, None, problem)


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
