"""What each column of a column file holds: by --columns, by its heading or by its cells."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from sensetag.core.errors import SensetagError
from sensetag.corpora.formats.tokens import BARE_LABELS

_USUAL_LAYOUTS = (("form",), ("form", "pos"), ("form", "lemma", "pos"))

# What people call the columns, in a header row or in --columns.
_NAMES = {
    **dict.fromkeys(("form", "word", "token", "wordform", "text"), "form"),
    **dict.fromkeys(("pos", "upos", "xpos", "postag"), "pos"),
    **dict.fromkeys(("label", "supersense", "sst", "ner", "gold", "predicted"), "label"),
    **dict.fromkeys(("_", "-", "", "skip", "ignore", "id", "confidence"), "_"),
    "lemma": "lemma",
}

# Wider than a valid label, so that a column of faulty labels is named as such.
LABEL_LIKE = re.compile(r"[Oo_]|[BIESULbies]-(?!\d+$)\S+")
_TAG_LIKE = re.compile(r"[A-Z][A-Z0-9$:+|_-]{0,11}|[^\w\s]{1,2}|-[A-Z]+-")
_NUMBER = re.compile(r"[\w./-]{0,60}\d[\d._/-]{0,20}")

Row = Sequence[str]


def parse_names(columns: str | Sequence[str]) -> tuple[str, ...]:
    """The value of --columns, checked."""
    from difflib import get_close_matches

    given = re.split(r"[,\s]+", columns.strip()) if isinstance(columns, str) else columns
    names = tuple(_NAMES.get(name.lower(), name.lower()) for name in given)
    counts = Counter(name for name in names if name not in ("label", "_"))
    own = (name for name in names if name not in _NAMES and name.isalpha())
    is_mistyped = any(get_close_matches(name, _NAMES, cutoff=0.8) for name in own)
    if counts["form"] != 1 or max(counts.values()) > 1 or is_mistyped:
        raise SensetagError(
            f"cannot use `--columns {','.join(given)}`: name each column in order, as form (once), "
            "lemma, pos, label, _ (not read) or a name of your own, such as form,pos,_,label"
        )
    return names


def share(items: Sequence[Sequence[object]], test: Callable[..., object]) -> float:
    return sum(bool(test(item)) for item in items) / len(items)


def name_of(heading: str) -> str:
    key = re.sub(r"[\W_]", "", heading.lower())
    return _NAMES.get(key) or _NAMES.get(key.removesuffix("s")) or "_".join(heading.lower().split())


def is_header(row: Row) -> bool:
    names = list(map(name_of, row))
    is_short = len([name for name in names if name not in _NAMES]) < max(3, len(row) - 2)
    return (
        "form" in names and is_short and bool({"lemma", "pos", "label", "tag", "tags"} & {*names})
    )


def kinds_of(rows: Sequence[Row], form: int | None = None) -> list[str]:
    """What each column looks like: `form`, `lemma`, `pos`, `label`, `number`, `blank` or `?`."""
    columns = list(zip(*rows, strict=True))

    def kind(column: Row, forms: Row = ()) -> str:
        if set(column) <= {"_", "-", ""}:
            return "blank"
        # Tanl has the tags B, E, I and S too, but no O.
        is_bare = "O" in column and BARE_LABELS.issuperset(column)
        if is_bare or share(column, LABEL_LIKE.fullmatch) > 0.6:
            return "label"
        if share(column, _NUMBER.fullmatch) > 0.9:
            return "number"
        pairs = list(zip(forms, column, strict=False))
        if pairs and share(pairs, lambda pair: pair[0][:2].lower() == pair[1][:2].lower()) >= 0.6:
            return "lemma"
        is_tags = share(column, _TAG_LIKE.fullmatch) > 0.8 and any(map(str.isupper, column))
        return "pos" if is_tags else "?"

    if form is None:
        form = next((at for at, each in enumerate(columns) if kind(each) in ("?", "pos")), 0)
    return ["form" if at == form else kind(each, columns[form]) for at, each in enumerate(columns)]


def outermost_layer(rows: Sequence[Row], kinds: list[str]) -> int | None:
    """The outer layer of nested labels. Syntactic chunks hold names too, but are no such layer."""
    labelled = {
        at: {number for number, cell in enumerate(column) if cell != "O"}
        for at, column in enumerate(zip(*rows, strict=True))
        if kinds[at] == "label" and "B-NP" not in column and "I-NP" not in column
    }
    outer = [at for at in labelled if all(labelled[at] >= each for each in labelled.values())]
    return outer[0] if len(labelled) > 1 == len(outer) else None


def names_by_header(headed: list[str], kinds: list[str], outermost: int | None) -> tuple[str, ...]:
    """A heading such as `Tag` says less than the cells below it."""
    names: list[str] = []
    labels = [at for at, kind in enumerate(kinds) if kind == "label"]
    last_label = max(labels, default=None) if outermost is None else outermost
    for at, (name, kind) in enumerate(zip(headed, kinds, strict=True)):
        is_telling = at == last_label or (kind == "pos" and name.startswith("tag"))
        name = kind if is_telling and name not in _NAMES and kind not in headed else name
        names.append("_" if name in names and name != "label" else name)
    return tuple(names)


def names_by_content(kinds: list[str]) -> tuple[tuple[str, ...], str | None]:
    """The name of each column, and the reason to doubt the names, if there is one."""
    kinds = list(kinds)
    # Tagging with --confidence ends each row in a label and a number.
    last = len(kinds) - 1 - (kinds[-2:] == ["label", "number"])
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
