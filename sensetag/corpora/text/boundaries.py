"""Finds where the sentences of raw text end: at punctuation, blank lines and short lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sensetag.corpora.text.languages.base import Language
from sensetag.corpora.text.words import spelling

MAX_SENTENCE_TOKENS = 250
# Prose is wrapped within these widths. Narrower, it takes punctuation to tell it from a list.
_WRAP_WIDTHS = range(60, 121)
# Shares of the longest line: one that is this full may be wrapped, and one this short is not.
_FULL, _SHORT = 0.8, 0.6

# One leading character class lets the search skip ahead at C speed.
_CANDIDATE = re.compile(
    r"""[.!?…\n\r\f\u2029。．！？।؟]
    (?: (?: (?<=\n)[^\S\n]*+\n | (?<=\r)[^\S\r\n]*+\r | (?<=[\f\u2029]) ) (?P<blank>\s*+)
      | (?P<plain> (?<=[a-zà-ù]{2}[.!?]) (?:["”’'»](?=\s++["“‘'«])|(?<=\.)["”’'»]|) \s++ )
        (?=(?:["“‘'«]|[-–—―]\ ?)?[A-ZÈ])
      | (?<!\s)(?<![.!?…].) (?P<more>[.!?…]*+) (?P<closers>["'”’“»«)\]*_]*+ (?:\s»(?!\w))?)
        (?: (?:\[[\w ,–-]{1,20}\] | [,–⁻-]?[⁰¹²³⁴-⁹†‡]){1,20}+
          | (?<=[a-z]{3}\.)\d{1,3}(?=\s+[A-Z]) )?
        (?: \s++ | (?<=[。！？]) ) (?=(?P<next>(?:[-–—―«]\ )?\S{1,30})) )""",
    re.VERBOSE,
)
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r[^\S\r\n]*\r|[\f\u2029]")
_LINE_BREAK = re.compile(r"[\r\n]\s*+(?=(\S{1,30}))")
# Any break but those of wrapped prose: after a long line, and before a word that opens no sentence.
_ODD_BREAK = re.compile(
    r"""\n (?![\r\n]) (?<!\n\n) (?! (?<=[^\n]{50}\n)
    (?: ["“‘'(]?[a-z] | I\  | (?<![^\n]{80}\n) (?![^\n]{80}) [A-Z](?:[a-z]{4}|[a-z]+[.,]) ) )""",
    re.VERBOSE,
)
_BULLET = re.compile(r"[-*•‣▪]|#+|\d{1,2}[.)]|@\w+")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]|[A-Z]")
_LAST_WORD = re.compile(r"[\w.]*")
_SPEAKER = re.compile(r"((?:[A-Z][\w.'’-]{0,30}\s+){1,3})([a-zà-ù]+)")
_PUNCTUATED = re.compile(r"(?:[.!?…:;,—。！？।؟]|--)\W*(?:\[.*\]|\d+)?\Z")
_OPENING_MARKS = "\"'“‘„«([`_*¿¡"


def is_abbreviation(word: str, language: Language) -> bool:
    """Whether a period after this word belongs to it, wherever the word stands."""
    return (
        _listed(word, language.titles)
        or _listed(word, language.abbreviations)
        or _INITIALS.fullmatch(word) is not None
    )


def _listed(word: str, abbreviations: frozenset[str]) -> bool:
    return word in abbreviations or (len(word) > 1 and word.lower() in abbreviations)


def sentence_starts(text: str, language: Language) -> list[int]:
    """Where each sentence starts, and then the length of the text."""
    start = len(text) - len(text.lstrip())
    starts, endings = [start], language.abbreviation_endings
    has_bare_returns = "\r" in text and text.count("\r") > text.count("\r\n")
    odd_breaks = map(re.Match.start, _ODD_BREAK.finditer(text, start))
    odd_break = next(odd_breaks, len(text))
    for mark in _CANDIDATE.finditer(text, start):
        at, end = mark.span()
        kind = mark.lastgroup
        if not (
            (kind == "plain" and text[at - 3 : at] not in endings)
            or kind == "blank"
            or _BLANK_LINE.search(text, at, end)
            or _ends_at_punctuation(text, start, mark, language)
        ):
            continue
        if odd_break < at or kind == "blank" or has_bare_returns:
            starts += _line_starts(text, start, end, language)
        starts.append(start := end)
        while odd_break < end:
            odd_break = next(odd_breaks, len(text))
    return [*starts, *_line_starts(text, start, len(text), language), len(text)]


def line_starts(text: str) -> list[int]:
    """Where each line starts, and then the length of the text."""
    lines = re.finditer(r"\S[^\n\r\f\u2028\u2029]*", text)
    return [*(line.start() for line in lines), len(text)]


def short_parts(forms: Sequence[str]) -> Iterator[slice]:
    """Cuts tokens with no known sentence end into runs of at most MAX_SENTENCE_TOKENS."""
    first = 0
    while first < len(forms):
        stop = min(first + MAX_SENTENCE_TOKENS, len(forms))
        if stop < len(forms):
            # After a comma or the like, the cut falls inside no multiword unit.
            pauses = (at for at in range(stop, first + 100, -1) if forms[at - 1] in ".;:,")
            stop = next(pauses, stop)
        yield slice(first, stop)
        first = stop


def _opens_sentence(following: str, language: Language) -> bool:
    word = following.lstrip(_OPENING_MARKS).rstrip(",")
    return word[:1].isupper() and spelling(word).lower() in language.common


def _ends_at_punctuation(text: str, start: int, mark: re.Match[str], language: Language) -> bool:
    at, end = mark.span()
    following = mark["next"] or text[end : end + 30].lstrip("-–—― ").split(None, 1)[0]
    if following[0] in ".,;:!?)]" or following.rstrip(".,;:") == "»":
        return False
    is_period, word = text[at] in ".．" and not mark["more"], ""
    if is_period:
        # Matching backwards finds the last word without a search from every letter.
        backwards = _LAST_WORD.match(spelling(text[max(start, at - 12) : at])[::-1])
        word = backwards[0][::-1] if backwards else ""
        if _listed(word, language.titles):
            return False
        if word.lower() in language.before_numbers and following[0].isdigit():
            return False
        if word.isdigit() and len(word) < 5 and at - len(word) == start:
            return False
        is_ordinal = language.dotted_ordinals and word.isdigit() and len(word) < 3
        if is_ordinal or is_abbreviation(word, language):
            return _opens_sentence(following, language)
    if not following.lstrip(_OPENING_MARKS + "-–—― ")[:1].islower():
        return is_period or not (mark["closers"] and _names_speaker(text, end, language))
    # Before a lower-case word: speech and ellipses go on, and a short word may be an abbreviation.
    if mark["closers"] or following[0] in "-–—―" or text[at] == "…" or "." in mark["more"]:
        return False
    return text[start].islower() or len(word) > 4


def _names_speaker(text: str, at: int, language: Language) -> bool:
    """`Moss demanded` and `I asked` belong with the question before them, but `He asked` not."""
    found = _SPEAKER.match(text, at)
    if not found or found[2] not in language.speech_verbs:
        return False
    return not _opens_sentence(found[1].split()[0], language)


def _line_starts(text: str, start: int, end: int, language: Language) -> list[int]:
    """The lines that start a sentence, within a stretch that no punctuation divides."""
    stretch = text[start:end].rstrip()
    breaks = list(_LINE_BREAK.finditer(text, start, start + len(stretch)))
    if not breaks:
        return []
    widest, last = _WRAP_WIDTHS.stop, breaks[-1].end()
    first_line = text[max(0, breaks[0].start() - widest) : breaks[0].start()].splitlines()[-1]
    lines = [first_line, *(text[a.end() : b.start()] for a, b in pairwise(breaks))]
    width = max(*map(len, lines), len(text[last : last + widest].splitlines()[0]))
    # How full each line would be with the next word on it.
    fills = [(len(line) + 1 + len(at[1])) / width for line, at in zip(lines, breaks, strict=True)]
    last_words = [(line.rsplit(None, 1) or [""])[-1] for line in lines]
    goes_on = [
        word in language.connectives or (word[-1:] == "." and _listed(word[:-1], language.titles))
        for word in last_words
    ]
    are_capitals = not any(goes_on) and not any(at[1][0].islower() for at in breaks)
    if _PUNCTUATED.search(stretch[-30:]):
        is_list = len(breaks) > 2 and (
            are_capitals or 2 * sum(fill < _FULL for fill in fills) > len(fills)
        )
    else:
        is_wrapped = width in _WRAP_WIDTHS or 2 * sum(goes_on) >= len(breaks)
        is_list = are_capitals or min(fills) < _FULL or not is_wrapped

    starts: list[int] = []
    for at, word, must_go_on, fill in zip(breaks, last_words, goes_on, fills, strict=True):
        following = at[1]
        if word.endswith((",", "-", "‐", "\xad", "—")):
            ends = False
        elif is_list or must_go_on or _BULLET.fullmatch(following):
            ends = is_list or not must_go_on
        elif following[0].islower():
            ends = fill < _SHORT and text[start].islower()
        else:
            # A heading has its line to itself.
            may_be_heading = start <= at.start() - len(lines[0].strip()) and at is breaks[0]
            may_end = fill < _FULL or may_be_heading or bool(starts)
            ends = (
                fill < _SHORT
                or width >= widest
                or (may_end and _opens_sentence(following, language))
            )
        if ends:
            starts.append(at.end())
    return starts
