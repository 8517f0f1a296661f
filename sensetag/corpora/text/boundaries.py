"""Finds where the sentences of raw text end: at punctuation, blank lines and short lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sensetag.corpora.text.languages.base import Language
from sensetag.corpora.text.words import spelling

MAX_SENTENCE_TOKENS = 250
# A longer sentence is cut after a comma or the like, unless that leaves fewer tokens than this.
_MIN_PART_TOKENS = 100
# Prose is wrapped within these widths. Narrower, it takes punctuation to tell it from a list.
_WRAP_WIDTHS = range(60, 121)
# As shares of the longest line: one this full may have been wrapped, and one this short was not.
_FULL_LINE = 0.8
_SHORT_LINE = 0.6

# A possible end of a sentence. One leading character class lets the search skip ahead at C speed.
_CANDIDATE = re.compile(
    r"""[.!?…\n\r\f\u2029。．！？।؟]
    (?:
        # A blank line or a page break.
        (?: (?<=\n)[^\S\n]*+\n | (?<=\r)[^\S\r\n]*+\r | (?<=[\f\u2029]) ) (?P<blank>\s*+)
        # The usual case: a word in lower case, the mark, and a capital.
      | (?P<plain> (?<=[a-zà-ù]{2}[.!?]) (?:["”’'»](?=\s++["“‘'«])|(?<=\.)["”’'»]|) \s++ )
        (?=(?:["“‘'«]|[-–—―]\ ?)?[A-ZÈ])
        # Any other: further marks, closing quotes, a footnote mark, and then the next word.
      | (?<!\s)(?<![.!?…].) (?P<more>[.!?…]*+) (?P<closers>["'”’“»«)\]*_]*+ (?:\s»(?!\w))?)
        (?: (?:\[[\w ,–-]{1,20}\] | [,–⁻-]?[⁰¹²³⁴-⁹†‡]){1,20}+
          | (?<=[a-z]{3}\.)\d{1,3}(?=\s+[A-Z]) )?
        (?: \s++ | (?<=[。！？]) ) (?=(?P<next>(?:[-–—―«]\ )?\S{1,30})) )""",
    re.VERBOSE,
)
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r[^\S\r\n]*\r|[\f\u2029]")
_LINE_BREAK = re.compile(r"[\r\n]\s*+(?=(?P<next>\S{1,30}))")
# Any break but those of wrapped prose: after a long line, and before a word that opens no sentence.
_UNUSUAL_BREAK = re.compile(
    r"""\n (?![\r\n]) (?<!\n\n) (?! (?<=[^\n]{50}\n)
    (?: ["“‘'(]?[a-z] | I\  | (?<![^\n]{80}\n) (?![^\n]{80}) [A-Z](?:[a-z]{4}|[a-z]+[.,]) ) )""",
    re.VERBOSE,
)
_BULLET = re.compile(r"[-*•‣▪]|#+|\d{1,2}[.)]|@\w+")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]|[A-Z]")
_WORD_WITH_PERIODS = re.compile(r"[\w.]*")
_NAME_AND_VERB = re.compile(r"(?P<name>(?:[A-Z][\w.'’-]{0,30}\s+){1,3})(?P<verb>[a-zà-ù]+)")
_FINAL_PUNCTUATION = re.compile(r"(?:[.!?…:;,—。！？।؟]|--)\W*(?:\[.*\]|\d+)?\Z")
_OPENING_MARKS = "\"'“‘„«([`_*¿¡"
_DASHES = "-–—―"


def sentence_starts(text: str, language: Language) -> list[int]:
    """Return the offset of each sentence, and then the length of the text."""
    start = len(text) - len(text.lstrip())
    starts = [start]
    abbreviation_endings = language.abbreviation_endings
    has_bare_returns = "\r" in text and text.count("\r") > text.count("\r\n")
    unusual_breaks = map(re.Match.start, _UNUSUAL_BREAK.finditer(text, start))
    next_unusual_break = next(unusual_breaks, len(text))
    for candidate in _CANDIDATE.finditer(text, start):
        mark, end = candidate.span()
        kind = candidate.lastgroup
        is_end = (
            (kind == "plain" and text[mark - 3 : mark] not in abbreviation_endings)
            or kind == "blank"
            or _BLANK_LINE.search(text, mark, end)
            or _ends_at_punctuation(text, start, candidate, language)
        )
        if not is_end:
            continue
        # Wrapped prose, the usual case, is spared a look at its lines.
        if next_unusual_break < mark or kind == "blank" or has_bare_returns:
            starts += _starts_at_line_breaks(text, start, end, language)
        start = end
        starts.append(start)
        while next_unusual_break < end:
            next_unusual_break = next(unusual_breaks, len(text))
    return [*starts, *_starts_at_line_breaks(text, start, len(text), language), len(text)]


def line_starts(text: str) -> list[int]:
    """Return the offset of each line that is not blank, and then the length of the text."""
    lines = re.finditer(r"\S[^\n\r\f\u2028\u2029]*", text)
    return [*(line.start() for line in lines), len(text)]


def short_parts(forms: Sequence[str]) -> Iterator[slice]:
    """Yield slices that cut a long sentence into runs of at most MAX_SENTENCE_TOKENS."""
    first = 0
    while first < len(forms):
        stop = min(first + MAX_SENTENCE_TOKENS, len(forms))
        if stop < len(forms):
            # After a comma or the like, the cut falls inside no multiword unit.
            candidates = range(stop, first + _MIN_PART_TOKENS, -1)
            stop = next((cut for cut in candidates if forms[cut - 1] in ".;:,"), stop)
        yield slice(first, stop)
        first = stop


def is_abbreviation(word: str, language: Language) -> bool:
    """Return whether a period after `word` belongs to it, wherever the word stands."""
    return (
        _is_listed(word, language.titles)
        or _is_listed(word, language.abbreviations)
        or _INITIALS.fullmatch(word) is not None
    )


def _is_listed(word: str, abbreviations: frozenset[str]) -> bool:
    return word in abbreviations or (len(word) > 1 and word.lower() in abbreviations)


def _opens_sentence(chunk: str, language: Language) -> bool:
    """Return whether `chunk` is a common word with a capital, which no name explains."""
    word = chunk.lstrip(_OPENING_MARKS).rstrip(",")
    return word[:1].isupper() and spelling(word).lower() in language.common


def _ends_at_punctuation(
    text: str, start: int, candidate: re.Match[str], language: Language
) -> bool:
    """Return whether the sentence that begins at `start` ends at `candidate`."""
    mark, end = candidate.span()
    following = candidate["next"] or text[end : end + 30].lstrip(_DASHES + " ").split(None, 1)[0]
    if following[0] in ".,;:!?)]" or following.rstrip(".,;:") == "»":
        return False
    is_period = text[mark] in ".．" and not candidate["more"]
    word = _last_word(text[max(start, mark - 12) : mark]) if is_period else ""
    if is_period:
        if _is_listed(word, language.titles):
            return False
        if word.lower() in language.before_numbers and following[0].isdigit():
            return False
        is_item_number = word.isdigit() and len(word) < 5 and mark - len(word) == start
        if is_item_number:
            return False
        is_ordinal = language.dotted_ordinals and word.isdigit() and len(word) < 3
        if is_ordinal or is_abbreviation(word, language):
            return _opens_sentence(following, language)
    if not following.lstrip(_OPENING_MARKS + _DASHES + " ")[:1].islower():
        return is_period or not (candidate["closers"] and _is_attribution(text, end, language))
    # Before a lower-case word: speech and ellipses go on, and a short word may be an abbreviation.
    is_ellipsis = text[mark] == "…" or "." in candidate["more"]
    if candidate["closers"] or following[0] in _DASHES or is_ellipsis:
        return False
    return text[start].islower() or len(word) > 4


def _last_word(text: str) -> str:
    # Matching the reversed text spares a search from every letter.
    backwards = _WORD_WITH_PERIODS.match(spelling(text)[::-1])
    return backwards[0][::-1] if backwards else ""


def _is_attribution(text: str, position: int, language: Language) -> bool:
    """Return whether a name and a verb of speech follow: `Moss demanded`, but not `He asked`."""
    found = _NAME_AND_VERB.match(text, position)
    if not found or found["verb"] not in language.speech_verbs:
        return False
    return not _opens_sentence(found["name"].split()[0], language)


def _starts_at_line_breaks(text: str, start: int, end: int, language: Language) -> list[int]:
    """Return the offsets of lines that start a sentence, in a stretch with no other end."""
    stretch = text[start:end].rstrip()
    breaks = list(_LINE_BREAK.finditer(text, start, start + len(stretch)))
    if not breaks:
        return []
    lines, width = _lines_before(text, breaks)
    next_words = [line_break["next"] for line_break in breaks]
    last_words = [(line.rsplit(None, 1) or [""])[-1] for line in lines]
    # How full each line would be with the next word on it.
    fills = [
        (len(line) + 1 + len(word)) / width for line, word in zip(lines, next_words, strict=True)
    ]
    must_go_on = [_needs_next_word(word, language) for word in last_words]

    all_capitalised = not any(must_go_on) and not any(word[0].islower() for word in next_words)
    if _FINAL_PUNCTUATION.search(stretch[-30:]):
        is_ragged = 2 * sum(fill < _FULL_LINE for fill in fills) > len(fills)
        is_list = len(breaks) > 2 and (all_capitalised or is_ragged)
    else:
        is_wrapped = width in _WRAP_WIDTHS or 2 * sum(must_go_on) >= len(breaks)
        is_list = all_capitalised or min(fills) < _FULL_LINE or not is_wrapped

    # A heading has its line to itself.
    may_have_heading = start <= breaks[0].start() - len(lines[0].strip())
    starts: list[int] = []
    for index, next_word in enumerate(next_words):
        fill = fills[index]
        if last_words[index].endswith((",", "-", "‐", "\xad", "—")):
            is_end = False
        elif is_list:
            is_end = True
        elif must_go_on[index]:
            is_end = False
        elif _BULLET.fullmatch(next_word):
            is_end = True
        elif next_word[0].islower():
            is_end = fill < _SHORT_LINE and text[start].islower()
        elif fill < _SHORT_LINE or width >= _WRAP_WIDTHS.stop:
            is_end = True
        else:
            may_end = fill < _FULL_LINE or (may_have_heading and index == 0) or bool(starts)
            is_end = may_end and _opens_sentence(next_word, language)
        if is_end:
            starts.append(breaks[index].end())
    return starts


def _lines_before(text: str, breaks: Sequence[re.Match[str]]) -> tuple[list[str], int]:
    """Return the line before each break, and the width of the longest, or of the line after them.

    The first and the last line reach beyond the sentence, up to the widest that prose is wrapped.
    """
    first_end = breaks[0].start()
    first_line = text[max(0, first_end - _WRAP_WIDTHS.stop) : first_end].splitlines()[-1]
    last_start = breaks[-1].end()
    last_line = text[last_start : last_start + _WRAP_WIDTHS.stop].splitlines()[0]
    lines = [first_line]
    lines += [text[before.end() : after.start()] for before, after in pairwise(breaks)]
    return lines, max(*map(len, lines), len(last_line))


def _needs_next_word(word: str, language: Language) -> bool:
    """Return whether no sentence can end in `word`, such as `of` or `Mr.`."""
    return word in language.connectives or (
        word.endswith(".") and _is_listed(word[:-1], language.titles)
    )
