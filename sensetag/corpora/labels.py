"""IOB2 labels, the spans that they mark, and WordNet's 45 super-senses."""

import re
from collections.abc import Iterable, Sequence

from sensetag.core.errors import InputError

OUTSIDE = "O"
UNANNOTATED = "_"
# BILOU writes L- and U- for the E- and S- of BIOES.
LABEL = re.compile(r"[O_]|[BIESLU]-\S+")
# Labels with no class, which are read as if theirs were `span`.
BARE_PREFIXES = frozenset("BIESLUO_")
# A class with no prefix, as in the IO scheme. `b-PER`, `B_PER` and `PER-B` are other schemes.
BARE_CLASS = re.compile(r"(?![oO]$|[bies]-|[BIES]_|.*[-_][BI]$)[^\W\d_][\w.|/:-]*")

# In WordNet's order: a sense key's lexicographer file number is a position in this tuple.
SUPERSENSES = (
    *("adj.all", "adj.pert", "adv.all", "noun.Tops", "noun.act", "noun.animal", "noun.artifact"),
    *("noun.attribute", "noun.body", "noun.cognition", "noun.communication", "noun.event"),
    *("noun.feeling", "noun.food", "noun.group", "noun.location", "noun.motive", "noun.object"),
    *("noun.person", "noun.phenomenon", "noun.plant", "noun.possession", "noun.process"),
    *("noun.quantity", "noun.relation", "noun.shape", "noun.state", "noun.substance", "noun.time"),
    *("verb.body", "verb.change", "verb.cognition", "verb.communication", "verb.competition"),
    *("verb.consumption", "verb.contact", "verb.creation", "verb.emotion", "verb.motion"),
    *("verb.perception", "verb.possession", "verb.social", "verb.stative", "verb.weather"),
    "adj.ppl",
)

# First token, one past the last token, class.
Chunk = tuple[int, int, str]


def own_supersense(lemma: str, supersense: str) -> str:
    """Return a sense's class as SemCor's labels have it: `food` is noun.food, and not noun.Tops."""
    named_class = f"noun.{lemma}"
    return named_class if supersense == "noun.Tops" and named_class in SUPERSENSES else supersense


def with_prefixes(labels: Sequence[str], allows_io: bool = True) -> Sequence[str]:
    """Return a sentence's labels in IOB2 if all are bare prefixes or classes, and else unchanged.

    Bare classes are the IO scheme, in which a run of one class is one span.

    >>> with_prefixes(["PER", "PER", "O", "LOC"]), with_prefixes(["B", "I", "O"])
    (['B-PER', 'I-PER', 'O', 'B-LOC'], ['B-span', 'I-span', 'O'])
    """
    no_span = {OUTSIDE, UNANNOTATED}
    names = set(labels) - no_span
    if not names or any(not isinstance(name, str) or LABEL.fullmatch(name) for name in names):
        return labels
    # `L` and `E` only end spans, so on their own they are classes.
    if names <= BARE_PREFIXES and not names <= {"L", "E"}:
        return [label if label in no_span else f"{label}-span" for label in labels]
    if allows_io and all(map(BARE_CLASS.fullmatch, names)):
        return to_iob2([label if label in no_span else f"I-{label}" for label in labels])
    return labels


def check_labels(
    labels: Sequence[str], lines: Sequence[int], source: str, allows_io: bool = False
) -> Sequence[str]:
    """Return a sentence's labels, each with a prefix and a class unless it is `O` or `_`.

    Raises:
        InputError: If one is no label. `lines` has the line of each in the file `source`.
    """
    if all(map(LABEL.fullmatch, set(labels))):
        return labels
    prefixed = with_prefixes(labels, allows_io)
    if prefixed is not labels:
        return prefixed
    index = next(index for index, label in enumerate(labels) if not LABEL.fullmatch(label))
    problem = f"{labels[index][:40]!r} is not a label"
    raise InputError(
        source, lines[index], f"{problem}. Write O, _, or a prefix such as B- and a class"
    )


def chunks(labels: Sequence[str]) -> list[Chunk]:
    """Return the spans of IOB1, IOB2, BIOES or BILOU. As in conlleval, a stray `I-` opens one.

    >>> chunks(["B-noun.location", "I-noun.location", "O", "I-verb.motion"])
    [(0, 2, 'noun.location'), (3, 4, 'verb.motion')]
    """
    found: list[Chunk] = []
    open_class = None
    for position, label in enumerate(labels):
        if label in (OUTSIDE, UNANNOTATED):
            open_class = None
            continue
        prefix = label[0]
        name = label[2:]
        if prefix in "IEL" and name == open_class:
            found[-1] = (found[-1][0], position + 1, name)
        else:
            found.append((position, position + 1, name))
        open_class = name if prefix in "BI" else None
    return found


def from_chunks(spans: Iterable[Chunk], background: Sequence[str]) -> list[str]:
    """Return IOB2 labels for `spans`, and those of `background` between them."""
    labels = list(background)
    for start, end, name in spans:
        labels[start:end] = [f"B-{name}"] + [f"I-{name}"] * (end - start - 1)
    return labels


def to_iob2(labels: Sequence[str]) -> list[str]:
    """Return the same spans in well-formed IOB2. `_` stays."""
    return from_chunks(chunks(labels), labels)
