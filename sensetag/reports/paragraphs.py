"""Tagged sentences as HTML paragraphs, which keep the line breaks that their author meant."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from html import escape
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from sensetag.core.containers import Memo
from sensetag.corpora.sentence import Spans

# Among lines longer than this, each line is a paragraph.
_LONG_LINE = 200
# A longer paragraph is cut, where a line ends if one does, so that it can be laid out in parts.
_MAX_SENTENCES = 100
# The width of wrapped lines is learnt from this many paragraphs at a time.
_WINDOW = 200
_NEWLINE = re.compile(r"\r\n?|\n")
_HTML_SIGN = re.compile("[&<>]")
_BREAK = " <br>"
_PARAGRAPH = '<p dir="auto">'


class MarkedSentence(NamedTuple):
    """One sentence, ready for a page.

    Attributes:
        text: Its plain text.
        html: Its HTML, with a `<mark>` for each span and the line breaks of `text`.
        line: The line of its document where it starts.
        offsets: For raw text, its start and end in the document.
        caption: What stands above it wherever that changes, such as a speaker's name.
    """

    text: str
    html: str
    line: int = 0
    offsets: tuple[int, int] | None = None
    caption: str = ""


def mark_spans(
    spans: Spans, attribute: Callable[[str], str], captions: Sequence[str] = ()
) -> list[MarkedSentence]:
    """Return each of the spans' sentences as HTML.

    Args:
        spans: The spans of some sentences.
        attribute: Gives the `class` or the `style` of a super-sense's `<mark>`.
        captions: The caption of each sentence, if any has one.
    """
    tags = _opening_tags(spans, attribute)
    token_starts, token_ends = spans.token_offsets()
    bounds = spans.span_bounds()
    marked = []
    for number, sentence in enumerate(spans.sentences):
        tokens = slice(spans.token_bounds[number], spans.token_bounds[number + 1])
        if sentence.text and sentence.offsets:
            text = sentence.text
            starts = token_starts[tokens]
            ends = token_ends[tokens]
            origin = starts[0]
            offsets = origin, origin + len(text)
        else:
            text = " ".join(sentence.forms)
            starts = list(accumulate((len(form) + 1 for form in sentence.forms), initial=0))
            ends = [start - 1 for start in starts[1:]]
            origin = 0
            offsets = None
        # Most sentences need no escaping, and `str` leaves their parts as they are.
        as_html: Callable[[str], str] = escape if _HTML_SIGN.search(text) else str
        html = ""
        done = 0
        for span in range(bounds[number], bounds[number + 1]):
            start = starts[spans.starts[span] - tokens.start] - origin
            end = ends[spans.stops[span] - 1 - tokens.start] - origin
            html += f"{as_html(text[done:start])}{tags[span]}{as_html(text[start:end])}</mark>"
            done = end
        html += as_html(text[done:])
        caption = captions[number] if captions else ""
        marked.append(MarkedSentence(text, html, sentence.line or 0, offsets, caption))
    return marked


def _opening_tags(spans: Spans, attribute: Callable[[str], str]) -> list[str]:
    """Return each span's `<mark>`. Pages read its title, such as `noun.animal 98% · dog.n.01`."""

    def opening_tag(key: tuple[str, int | None, str | None]) -> str:
        supersense, percent, sense = key
        title = " ".join(supersense.split())
        if percent is not None:
            title += f" {percent}%"
        if sense:
            title += f" · {sense}"
        return f'<mark {attribute(supersense)} title="{escape(title)}">'

    percents = [None if each is None else round(100 * each) for each in spans.confidences()]
    keys = zip(spans.supersenses, percents, spans.senses(), strict=True)
    return list(map(Memo(opening_tag).__getitem__, keys))


# Sentences, each after the white space before it, which is None at the start of a paragraph.
_Run = list[tuple[str | None, MarkedSentence]]


def paragraphs(sentences: Iterable[MarkedSentence], keeps_lines: bool = False) -> Iterator[str]:
    """Yield a `<p>` for each paragraph or stanza, or in a corpus for each sentence.

    Wrapped prose flows, unless `keeps_lines`.
    """
    runs = _runs(sentences)
    caption = ""
    while window := list(islice(runs, _WINDOW)):
        texts = [_lines(run) for run in window]
        if keeps_lines:
            all_wraps = [[False] * (len(lines) - 1) for lines in texts]
        else:
            all_wraps = _find_wraps(texts)
        for run, lines, wraps in zip(window, texts, all_wraps, strict=True):
            _, first = run[0]
            if first.caption and first.caption != caption:
                yield f'<p dir="auto" class="caption">{escape(" ".join(first.caption.split()))}</p>'
            caption = first.caption
            has_long_lines = not any(wraps) and max(map(len, lines)) > _LONG_LINE
            yield from _lay_out(run, wraps, has_long_lines)


def _runs(sentences: Iterable[MarkedSentence]) -> Iterator[_Run]:
    """Yield the sentences of each paragraph, and those of a long one in parts."""
    run: _Run = []
    for sentence in sentences:
        gap = _gap(run[-1][1], sentence) if run else None
        limit = _MAX_SENTENCES // 2 if gap == "\n" else _MAX_SENTENCES
        if run and (gap is None or len(run) >= limit):
            yield run
            run = []
        run.append((gap, sentence))
    if run:
        yield run


def _gap(before: MarkedSentence, after: MarkedSentence) -> str | None:
    """Return the spaces or the line break between two sentences, or None between paragraphs."""
    if not before.offsets or not after.offsets or before.caption != after.caption:
        return None
    distance = after.offsets[0] - before.offsets[1]
    line_breaks = after.line - before.line - before.text.count("\n")
    if distance < 0 or line_breaks not in (0, 1):
        return None
    return "\n" if line_breaks else " " * min(distance, 2)


def _lines(run: _Run) -> list[str]:
    text = run[0][1].text + "".join(f"{gap}{sentence.text}" for gap, sentence in run[1:])
    return [line.strip() for line in _NEWLINE.split(text)]


def _lay_out(run: _Run, wraps: list[bool], has_long_lines: bool) -> Iterator[str]:
    """Yield a run as one `<p>` or, if it `has_long_lines`, as one for each line."""
    breaks = (" " if is_wrap else _BREAK for is_wrap in wraps)
    first_gap, _ = run[0]
    starts_paragraph = first_gap is None or (has_long_lines and first_gap == "\n")
    html = _PARAGRAPH if starts_paragraph else '<p dir="auto" class="continued">'
    for number, (gap, sentence) in enumerate(run):
        if number and gap:
            separator = next(breaks) if gap == "\n" else " "
            if separator == _BREAK and has_long_lines:
                yield f"{html}</p>"
                html = _PARAGRAPH
            else:
                html += separator
        html += _NEWLINE.sub(lambda _: next(breaks), sentence.html)
    yield f"{html}</p>"


# Which line breaks only wrap prose? A wrapped line is full: the next word would not have fitted on
# it. The width is learnt from the lines that break in mid-sentence. Full lines are kept all the
# same in verse, and before a new speaker or item.

# Verse is seldom this wide. Narrower lines count as wrapped only if every one of them is full.
_PROSE_WIDTH = 56
_MIN_WIDTH = 30
_MIN_NARROW_LINES = 4
# The log odds for verse that make a paragraph a stanza, even amid prose.
_SURE_VERSE = 5
_FIRST_LETTER = re.compile(r"""["'“‘«(\[_*]*([^\W\d_])""")
_SENTENCE_END = re.compile(r"""[.!?:…]["'”’»)\]_*]*$""")
_LAST_LETTERS = re.compile(r"([^\W\d_]{2})\W*$")
_TURN = re.compile(
    r"""
      [-–—*•‣▪]\s | \d{1,3}[.)]\s           # a bullet
    | [\[(]?\d{1,4}[:/.-]\d                 # a time or a date
    | <\S{1,30}>                            # <ann>
    | \[_?[A-ZÀ-Þ]                          # [Exit.
    | [\w@.'’-]{1,30} (?:\ [A-ZÀ-Þ\d][\w.'’-]{0,30}){0,3}
      (?:,?\ ?[(\[][^)\]]{1,80}[)\]])? \ ?: (?:\s|$)      # ann:  Mrs Lee (rising):
    | (?:[A-Z]{2,4}\.\ )? [A-ZÀ-Þ][A-ZÀ-Þ'’\ ]{1,30}[A-ZÀ-Þ]
      (?:\.(?:\s|$) | ,?\ ?[(\[])            # MR. QUINN.  NORA [aside
    """,
    re.VERBOSE,
)
# `The old man: Go` and `Nora. Go`. Prose has these too, so they count only among their like.
_POSSIBLE_TURN = re.compile(
    r"[A-ZÀ-Þ][\w'’]{1,30}(?: [\w'’-]{1,30}){1,3}: [A-ZÀ-Þ]|_?[A-Z][a-z]{2,15}(?<!Mrs)\._? [A-Z]"
)


def _find_wraps(texts: Sequence[Sequence[str]]) -> list[list[bool]]:
    """Return for each line break of each paragraph whether it only wraps a line."""
    turns = [_find_turns(lines) for lines in texts]
    samples = list(map(_mid_sentence_breaks, texts, turns))
    usual_width = _wrap_width([pair for sample in samples for pair in sample])
    verse_odds = list(map(_verse_odds, texts, turns))
    stanza_size = _stanza_size(texts)
    # Among stanzas, a paragraph needs less evidence of its own.
    least_odds = 0 if sum(verse_odds) >= _SURE_VERSE else _SURE_VERSE

    all_wraps = []
    for lines, opens_turn, sample, odds in zip(texts, turns, samples, verse_odds, strict=True):
        own_width = _wrap_width(sample)
        width = own_width if own_width >= _PROSE_WIDTH else usual_width
        capitals = sum(_initial(line).isupper() for line in lines)
        has_capitals = capitals > max(3, 0.7 * len(lines)) and not _TURN.match(lines[0])
        is_stanza = odds > least_odds or len(lines) == stanza_size
        wraps = []
        for (line, following), is_turn in zip(pairwise(lines), opens_turn, strict=True):
            # Lines wrapped by hand are uneven, so one that breaks in mid-sentence gets more room.
            slack = 0.25 if (line, following) in sample else 0.1
            is_full = len(line) / (1 + 2 * slack) < width < _reach(line, following) / (1 - slack)
            # Where verse opens its lines with capitals, one in lower case has run over.
            is_verse = _initial(following).isupper() if has_capitals else is_stanza
            wraps.append(is_full and not is_turn and not is_verse)
        all_wraps.append(wraps)
    return all_wraps


def _find_turns(lines: Sequence[str]) -> list[bool]:
    """Return for each line but the first whether it opens a speech, a message or a list's item."""
    looks_like_turn = [bool(_TURN.match(line)) for line in lines]
    is_dialogue = looks_like_turn[0] or sum(looks_like_turn) >= max(3, len(lines) / 5)
    has_names_in_capitals = _initial(lines[0]).isupper()
    opens_with_name = looks_like_turn[0] or _POSSIBLE_TURN.match(lines[0])
    opens_turn = []
    for (previous, line), is_turn in zip(pairwise(lines), looks_like_turn[1:], strict=True):
        if _ends_sentence(previous):
            opens_turn.append(is_turn or bool(opens_with_name and _POSSIBLE_TURN.match(line)))
        else:
            # A line of prose may open with `said:`, but not among speakers with capitals.
            is_odd = has_names_in_capitals and _initial(line).islower()
            opens_turn.append(is_turn and is_dialogue and not is_odd)
    return opens_turn


def _mid_sentence_breaks(lines: Sequence[str], opens_turn: Sequence[bool]) -> set[tuple[str, str]]:
    """Return the pairs of lines that a sentence plainly runs across."""
    return {
        (line, following)
        for (line, following), is_turn in zip(pairwise(lines), opens_turn, strict=True)
        if _initial(following)
        and not (is_turn or _initial(following).isupper() or _ends_sentence(line))
    }


def _wrap_width(breaks: Collection[tuple[str, str]]) -> int:
    """Return the width at which these lines were wrapped, or 0 if they are too ragged for that."""
    if not breaks:
        return 0
    lengths = sorted(len(line) for line, _ in breaks)
    reaches = [_reach(line, following) for line, following in breaks]
    width = lengths[len(lengths) * 9 // 10]
    if width >= _PROSE_WIDTH:
        full = sum(reach > 0.85 * width for reach in reaches)
        return width if full > 0.7 * len(breaks) else 0
    is_enough = width >= _MIN_WIDTH and len(breaks) >= _MIN_NARROW_LINES
    return width if is_enough and min(reaches) > lengths[-1] else 0


def _stanza_size(texts: Sequence[Sequence[str]]) -> int:
    """Return the number of lines that nearly all paragraphs have, all of them long, or else 0."""
    paragraphs = [lines for lines in texts if len(lines) > 2]
    sizes = Counter(len(lines) for lines in paragraphs if _ends_in_long_line(lines))
    size = max(sizes, key=sizes.__getitem__, default=0)
    return size if sizes[size] >= max(2, 0.75 * len(paragraphs)) else 0


def _ends_in_long_line(lines: Sequence[str]) -> bool:
    return len(lines[-1]) > 0.7 * max(map(len, lines))


def _verse_odds(lines: Sequence[str], opens_turn: Sequence[bool]) -> float:
    """Return rough log odds that a paragraph is a stanza, and not wrapped prose.

    A line of verse tends to end with a phrase, to rhyme, and to stop where a word would still fit.
    The last is as long as the others. In prose each of these happens only by chance.
    """
    if len(lines) < 2:
        return 0
    longest = max(map(len, lines))
    odds = 1.0 if _ends_in_long_line(lines) else -2.0
    for (line, following), is_turn in zip(pairwise(lines), opens_turn, strict=True):
        if not is_turn:
            odds += -1.25 if line[-1:].isalnum() else 1.25
            odds += 1 if _reach(line, following) <= longest else -0.25
    endings = [_LAST_LETTERS.search(line[-9:]) for line in lines]
    rhymes = [ending[1] if ending else "" for ending in endings]
    for number, rhyme in enumerate(rhymes):
        if rhyme and rhyme in rhymes[max(0, number - 2) : number]:
            odds += 2
    return odds


def _reach(line: str, following: str) -> int:
    """Return how long `line` would be with the first word of `following` on it."""
    return len(line) + 1 + len(following.partition(" ")[0])


def _initial(line: str) -> str:
    """Return the letter that a line opens with, after any quote or bracket, or `""`."""
    found = _FIRST_LETTER.match(line)
    return found[1] if found else ""


def _ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-9:]))
