"""Takes prose out of markup: a writer that all formats share, and a walk over element trees."""

import re
import unicodedata
from abc import ABC, abstractmethod
from enum import IntEnum, auto
from functools import lru_cache
from typing import Any

from sensetag.corpora.document import Turn
from sensetag.corpora.source import Omissions

# An element of lxml, which has no type annotations.
Element = Any

FOOTNOTE_MARKS = "footnote marks"
# Numbers, signs or a short bracket, as in `4,5`, `†` and `[note 2]`.
FOOTNOTE_MARK = re.compile(r"\[[\w ,–-]{1,20}\]|[\d,;–−()*†‡ -]{1,30}")

_SPACES = " \t\r\n\f\v"
_LINE_END_HYPHENS = ("-", "‐", "\xad", "¬")
_OPENS_WORD = "([{“‘«'’-/"
_CONTEXT_CHARACTERS = 20

# With the charges of ions.
_EXPONENT = re.compile(r"[-−–+]?\d{1,3}[-−–+]?|[-−–+]")
# A short number, a variable or a unit. A year is followed by a footnote far more often.
_BASE_OF_POWER = r"""(?x) (?: (?<![\w.,]) (?:[\d.,]+x)? (?: \d{1,3} | 10+ ) (?:[.,]\d+)?
    | (?<![^\W\d]) (?<!['’.]) (?: [^\W\d_] | [kcdmnµμ]m | ft | yd | mi | mc | ms | sec | mol
        | kg | Hz | sin | cos | sp | (?:kilo|centi|milli)?met(?:re|er)s? )
    | [-−+/]\ ?\w\) | ⁻
    | \d\ ?in ) \Z"""
# The chemical elements up to californium, in the order of their atomic numbers.
_ELEMENTS = """H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge
    As Se Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb
    Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk
    Cf"""
_ATOMIC_NUMBERS = {symbol: number for number, symbol in enumerate(_ELEMENTS.split(), 1)}
# The end of a word or of a clause, which is where a footnote's mark stands.
_END_OF_PROSE = r"""(?:[a-z]{3}|[.,;!?”’"')])\Z"""
# Symbols that are also words, in English and its neighbours, and so may open a verse.
_SYMBOL_AS_WORD = r"(?:[IOY]|A[lmst]|[BHNS]e|Er|Ho|In|La|Si)(?:\s|[,!]\s\w)"
_END_OF_SENTENCE = r"""(?:\A|[.;:!?”’"]\s?)\Z"""
# Such as `a,b`, `1,c`, `a–c`, `(d)` and `iv`, which end no abbreviation.
_LETTERED_MARKS = r"(?:[a-z]|\d+)(?:[,–−-] ?(?:[a-z]|\d+))+|\(?[a-z][)*†‡]|[ivx]{2,5}|TM"
# What a raised letter completes: `XIXe`, `Govr`, `Richd`.
_ROMAN_NUMERAL = r"\b[IVX]+\Z"
_SHORT_NAME = r"\b[A-Z][a-z]{2,3}\.?\Z"
_SUPERSCRIPTS = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


class Gap(IntEnum):
    """What separates two stretches of text. Where several gaps meet, the widest holds."""

    # Not even a space that follows, as inside a word that is broken across lines.
    JOINED = auto()
    NONE = auto()
    # A space, unless the next stretch is punctuation.
    WORD = auto()
    SPACE = auto()
    LINE = auto()
    PARAGRAPH = auto()


_SEPARATORS = {Gap.SPACE: " ", Gap.LINE: "\n", Gap.PARAGRAPH: "\n\n"}
_NARROWER_THAN_SPACE = (Gap.NONE, Gap.WORD)


class ProseWriter:
    r"""Builds the text of one document, with its turns and the account of what is left out.

    Attributes:
        rows: For each row of a table, the offsets of its start and of the end of each cell.

    >>> writer = ProseWriter(Omissions())
    >>> writer.set_speaker("Ann")
    >>> writer.write(" Dogs\n  bark. ")
    >>> writer.set_speaker("Bo")
    >>> writer.write("Yes.")
    >>> writer.text, writer.turns
    ('Dogs bark.\n\nYes.', [Turn(start=0, speaker='Ann'), Turn(start=12, speaker='Bo')])
    """

    def __init__(self, omissions: Omissions) -> None:
        self.omissions = omissions
        self.turns: list[Turn] = []
        self.rows: list[list[int]] = []
        self.speaker = ""
        self._parts: list[str] = []
        self._length = 0
        # It is written only once more text follows.
        self._gap = Gap.NONE
        # Where the last footnote mark was left out.
        self._mark_offset = -1

    @property
    def text(self) -> str:
        """All that has been written, with a blank line between paragraphs."""
        return "".join(self._parts)

    @property
    def context(self) -> str:
        """The last few characters, or nothing if a gap has followed them."""
        return "" if self._gap > Gap.NONE else self._last_characters()

    def write(self, text: str) -> None:
        """Add text in which any run of white space is one space, as in HTML and XML."""
        if not text:
            return
        if text[0] in _SPACES and self._gap in _NARROWER_THAN_SPACE:
            self._gap = Gap.SPACE
        words = text.strip(_SPACES)
        if not words:
            return
        if "  " in words or not words.isprintable():
            # Unlike strings, bytes are not split at a no-break space.
            words = b" ".join(words.encode().split()).decode()
        self._append(words)
        if text[-1] in _SPACES:
            self._gap = Gap.SPACE

    def write_lines(self, text: str) -> None:
        """Add text whose line breaks count, as does the white space between its words."""
        first, *others = re.split(r"\r\n?|\n", text)
        self._write_line(first)
        for line in others:
            self.break_line()
            self._write_line(line)

    def write_verbatim(self, text: str) -> None:
        """Add text with all its white space."""
        if text:
            self._append(text)

    def write_raised(self, text: str, following: str = "") -> None:
        """Add a superscript, unless it marks a footnote. `following` is the text after it."""
        is_attached = text == text.rstrip()
        is_after_space = self._parts and self._gap in (Gap.WORD, Gap.SPACE)
        before = f"{self._last_characters()} " if is_after_space else self.context
        kept = read_superscript(text.strip(), before, following if is_attached else "")
        # A range of citations may come in pieces, and its dash is then no charge.
        follows_mark = self._mark_offset == self._length and self.context
        if kept is None or (follows_mark and FOOTNOTE_MARK.fullmatch(text)):
            self.omit(FOOTNOTE_MARKS, text)
        else:
            self.write(text.replace(text.strip(), kept))

    def omit(self, kind: str, text: str) -> None:
        """Leave text out. A space at its edge may be the only one between two words, so stays."""
        self.omissions.add(kind, text)
        if kind == FOOTNOTE_MARKS:
            self._mark_offset = self._length
        if text != text.strip():
            self.separate(Gap.SPACE)

    def separate(self, gap: Gap) -> None:
        """Put at least this gap before the next text."""
        if gap > self._gap and (self._gap is not Gap.JOINED or gap is Gap.PARAGRAPH):
            self._gap = gap

    def break_line(self) -> None:
        """End the line. A second break in a row ends the paragraph."""
        self.separate(Gap.PARAGRAPH if self._gap >= Gap.LINE else Gap.LINE)

    def keep_hyphenation(self) -> None:
        """Break the line if it ends in a hyphen. The tokeniser then makes one word of the parts."""
        if self._parts and self._parts[-1].endswith(_LINE_END_HYPHENS):
            self._parts[-1] = self._parts[-1].replace("¬", "-")
            self.separate(Gap.LINE)

    def join_word(self) -> None:
        """Let the next text continue the last word, without any hyphen that ends it."""
        if self._gap is Gap.PARAGRAPH:
            return
        self._gap = Gap.JOINED
        if self._parts and self._parts[-1].endswith(_LINE_END_HYPHENS):
            self._parts[-1] = self._parts[-1][:-1]
            self._length -= 1

    def set_speaker(self, speaker: str) -> None:
        """Give the text that follows to `speaker`. An empty name stands for nobody."""
        speaker = unicodedata.normalize("NFC", " ".join(speaker.split()))
        if speaker != self.speaker:
            self.speaker = speaker
            self.separate(Gap.PARAGRAPH)

    def start_row(self) -> None:
        """Note that a row of a table starts here."""
        self.rows.append([self._length])

    def end_cell(self) -> None:
        """Note that a cell of the last row ends here."""
        if self.rows:
            self.rows[-1].append(self._length)

    def _last_characters(self) -> str:
        return "".join(self._parts[-_CONTEXT_CHARACTERS:])[-_CONTEXT_CHARACTERS:]

    def _write_line(self, line: str) -> None:
        words = line.strip(_SPACES)
        before, _, after = line.partition(words) if words else (line, "", "")
        self.write(before)
        self.write_verbatim(words)
        self.write(after)

    def _append(self, text: str) -> None:
        if self._gap is Gap.WORD and text[0].isalnum():
            is_attached = self._parts and self._parts[-1][-1:] in _OPENS_WORD
            self._gap = Gap.NONE if is_attached else Gap.SPACE
        separator = _SEPARATORS.get(self._gap)
        if separator and self._parts:
            self._parts.append(separator)
            self._length += len(separator)
        if self.speaker != (self.turns[-1].speaker if self.turns else ""):
            if self._parts and not self.turns:
                self.turns.append(Turn(0, ""))
            self.turns.append(Turn(self._length, self.speaker))
        self._parts.append(text)
        self._length += len(text)
        self._gap = Gap.NONE


def read_superscript(text: str, before: str, after: str = "") -> str | None:
    """Return raised `text` as it is read between two texts, or None if it marks a footnote.

    `before` ends with any space before `text`, and is empty at the start of a line.

    >>> [read_superscript(*each) for each in [("2", "5 km"), ("th", "the 4"), ("2", "horse")]]
    ['²', 'th', None]
    >>> [read_superscript("14", "", after) for after in ("C dating", "In the beginning")]
    ['¹⁴', None]
    """
    if _EXPONENT.fullmatch(text):
        is_signed = not text.isdigit() and before[-1:].isalnum()
        is_numerator = re.match(r"[/⁄]\d", after) or after in ("/", "⁄")
        is_power = re.search(_BASE_OF_POWER, before)
        if is_signed or is_numerator or is_power or _is_mass_number(text, before, after):
            return text.translate(_SUPERSCRIPTS)
    if before[-1:].isdigit() and re.fullmatch(r"[-−+]?\d+\.\d+", text):
        # Joined to its base, the exponent would make another number.
        return f"^{text}"
    return None if FOOTNOTE_MARK.fullmatch(text) or _is_lettered_mark(text, before) else text


def _is_lettered_mark(text: str, before: str) -> bool:
    """Return whether raised letters mark a note, and end no ordinal or abbreviation."""
    if re.fullmatch(_LETTERED_MARKS, text):
        # After a variable or a short number, `n-1` is a power.
        return not re.search(_BASE_OF_POWER, before) or "," in text
    if not re.fullmatch(r"[a-zA-Z]|[IVX]+", text) or re.search(_ROMAN_NUMERAL, before):
        return False
    if re.search(r'[,;:!?”"]\Z', before):
        return True
    # Notes seldom get as far as the letters that end most abbreviations, as in `servt`.
    ends_abbreviation = text in "rst" or (text not in "abc" and re.search(_SHORT_NAME, before))
    return not ends_abbreviation and re.search(r"[^\W\d]{3}\.?\Z", before) is not None


def _is_mass_number(text: str, before: str, after: str) -> bool:
    """Return whether a raised number starts an isotope, as in `¹⁴C`, and no note or verse."""
    symbol = re.match(r"[A-Z][a-z]?(?![a-z'’])", after)
    if not symbol or not text.isdigit() or re.search(_END_OF_PROSE, before):
        return False
    mass = int(text)
    # `³He said` is a verse far more often than it is helium, but few chapters have 100 verses.
    if mass < 100 and re.match(_SYMBOL_AS_WORD, after) and re.search(_END_OF_SENTENCE, before):
        return False
    protons = _ATOMIC_NUMBERS.get(symbol[0], 0)
    # A nucleus has about as many neutrons as protons, or up to twice as many.
    return 2 * protons - 2 <= mass <= 3 * protons


class Role(IntEnum):
    """The part that an element plays in the text."""

    INLINE = auto()
    # It starts a word, even with no space before it.
    WORD = auto()
    # It has a line to itself, as verse has.
    LINE = auto()
    PARAGRAPH = auto()
    # A paragraph whose own line breaks count.
    PREFORMATTED = auto()
    # A paragraph that would interrupt a sentence, and so goes to the end.
    NOTE = auto()
    # All its content has been dealt with.
    DONE = auto()


_GAPS_AFTER = {Role.LINE: Gap.LINE, Role.PARAGRAPH: Gap.PARAGRAPH, Role.PREFORMATTED: Gap.PARAGRAPH}
_GAPS_BEFORE = {**_GAPS_AFTER, Role.WORD: Gap.WORD}
_SKIPPED = (Role.NOTE, Role.DONE)


class TreeReader(ABC):
    """Writes the text of an lxml tree without comments. A subclass gives each element's role."""

    def __init__(self, writer: ProseWriter) -> None:
        self.writer = writer
        self._preformatted_depth = 0

    @abstractmethod
    def enter(self, element: Element) -> Role:
        """Return the role of an element, after doing anything special that it calls for."""

    def leave(self, element: Element) -> None:  # noqa: B027
        """Undo what `enter` did, at the end of the element."""

    def add_text(self, text: str, parent: Element) -> None:
        """Write text that stands directly in `parent`."""
        if self._preformatted_depth:
            self.writer.write_lines(text)
        else:
            self.writer.write(text)

    def omit(self, kind: str, element: Element, gap: Gap = Gap.NONE) -> Role:
        """Leave an element out, with `gap` in its place."""
        self.writer.omissions.add(kind, " ".join(element.itertext()))
        self.writer.separate(gap)
        return Role.DONE

    def read_possible_mark(self, element: Element, is_raised: bool, is_link: bool) -> Role:
        """Deal with a superscript or a link that may mark a footnote. Any other is INLINE."""
        text = text_of(element)
        mark = text.strip()
        if is_link:
            # In `see part 3`, the link is a word of the sentence.
            is_attached = self.writer.context[-1:] not in ("", "(", "[")
            is_set_off = is_raised or is_attached or mark.startswith("[")
            if (is_set_off and FOOTNOTE_MARK.fullmatch(mark)) or (is_raised and len(mark) <= 3):
                self.writer.omit(FOOTNOTE_MARKS, text)
                return Role.DONE
        elif is_raised and len(mark) <= 30:
            self.writer.write_raised(text, _text_after(element))
            return Role.DONE
        return Role.INLINE

    def read(self, root: Element) -> None:
        """Write the text of a tree, and then that of its notes."""
        trees = [root]
        for tree in trees:
            trees += self._read_without_notes(tree)

    def _read_without_notes(self, root: Element) -> list[Element]:
        """Write the text of a tree, and return its notes. A tree may be too deep for recursion."""
        from lxml import etree

        notes = []
        roles = []
        walk = etree.iterwalk(root, ("start", "end"))
        for event, element in walk:
            if event == "start":
                role = self.enter(element)
                if element is root and role is not Role.DONE:
                    role = Role.PARAGRAPH
                roles.append(role)
                if role in _SKIPPED:
                    walk.skip_subtree()
                    if role is Role.NOTE:
                        notes.append(element)
                    continue
                if role in _GAPS_BEFORE:
                    self._open(role)
                text = element.text
                if text:
                    self.add_text(text, element)
            else:
                role = roles.pop()
                if role in _GAPS_AFTER:
                    self._close(role)
                self.leave(element)
                text = element.tail
                if text and roles:
                    self.add_text(text, element.getparent())
        return notes

    def _open(self, role: Role) -> None:
        self.writer.separate(_GAPS_BEFORE[role])
        if role is Role.PREFORMATTED:
            self._preformatted_depth += 1

    def _close(self, role: Role) -> None:
        self.writer.separate(_GAPS_AFTER[role])
        if role is Role.PREFORMATTED:
            self._preformatted_depth -= 1


def name_of(element: Element) -> str:
    """Return an element's tag in lower case, without its namespace."""
    return _local_name(element.tag)


@lru_cache(maxsize=1000)
def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2].lower()


def text_of(element: Element) -> str:
    """Return all the text inside an element."""
    return "".join(element.itertext()) if len(element) else element.text or ""


def _text_after(element: Element) -> str:
    """Return the next stretch of text after an element."""
    while element is not None:
        if element.tail:
            return str(element.tail)
        sibling = element.getnext()
        if sibling is not None:
            return str(next(sibling.itertext(), ""))
        element = element.getparent()
    return ""
