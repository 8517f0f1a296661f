"""What counts as the same word, for taggers, lexicons, indexes and spaces alike."""

import re
import unicodedata
from collections.abc import Sequence

_QUOTES = dict.fromkeys("’‘ʼ`", "'") | dict.fromkeys("“”„«»", '"')
_TREEBANK = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}

# A hyphen at the end of a line, in the middle of a word.
LINE_END_HYPHEN = re.compile(
    r"[-‐\xad](?<=[^\s\d!-@].)[^\S\r\n]*+(?:\r\n?|\n)[^\S\r\n]*+(?=[^\W\d_])"
)
# Other shapes of plain characters: ligatures, full width, and bold, circled or mathematical type.
# All of NFKC would go too far, since `m²`, `½` and `nº` mean something else than `m2`, `1⁄2`, `no`.
STYLED = re.compile(
    "[\xad´ĳĲſ‐‑\u2060ℂℊ-ℎℐ-ℓℕℙ-ℝℤℨℬℭℯ-ℱℳℴⒶ-ⓩﬀ-ﬆ！-～\U0001d400-\U0001d7ff\U0001f130-\U0001f149]"
)
_PLAIN = {"\xad": "", "\u2060": "", "´": "'", "‐": "-", "‑": "-"}

# Keyboards without accents give `citta'`. In these words the apostrophe marks lost letters.
_TYPED_ACCENT = (
    r"(?i)(?!(?:[aio]|[bcdfghmpstvwy][aeo]|di|n[ao]|su|que|sta|[ft]ra|[st]ho|altho|thro)')"
    r"[^\W\d_]*[aeiou]'"
)
_ACUTE_ENDINGS = ("che'", "tre'", "ne'", "pote'")


def spelling(form: str) -> str:
    """Return a form in plain letters, with its accents composed and its quotes straightened.

    >>> [spelling(form) for form in ("L’", "``", "ﬁsh", "𝐃𝐨𝐠", "hor-\\nses", "citta'")]
    ["L'", '"', 'fish', 'Dog', 'horses', 'città']
    """
    if form.isascii():
        if form.isalnum() or (form.isprintable() and "`" not in form and form[-1:] != "'"):
            return _TREEBANK.get(form, form)
    else:
        if STYLED.search(form):
            form = unstyled(LINE_END_HYPHEN.sub("", form)) or form
        form = unicodedata.normalize("NFC", form)
        if form.isalnum() and "ʼ" not in form:
            return form
    if form in _TREEBANK:
        return _TREEBANK[form]
    if "\n" in form or "\r" in form:
        form = LINE_END_HYPHEN.sub("", form)
    # On a whole page this is many times faster than `str.translate`.
    for curly, straight in _QUOTES.items():
        form = form.replace(curly, straight)
    if form.endswith("'") and re.fullmatch(_TYPED_ACCENT, form):
        accent = "\u0301" if form.lower().endswith(_ACUTE_ENDINGS) else "\u0300"
        return unicodedata.normalize("NFC", form[:-1] + accent)
    return form


def word_key(form: str) -> str:
    """Return the key of a form in a lexicon or a space: its spelling, in lower case."""
    return (form if form.isascii() and form.isalnum() else spelling(form)).lower()


def without_accents(word: str) -> str:
    """Return a word without its accents if that leaves only ASCII, and else unchanged.

    >>> without_accents("naïve fiancée"), without_accents("чай")
    ('naive fiancee', 'чай')
    """
    if word.isascii():
        return word
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return plain if plain.isascii() else word


def unstyled(text: str) -> str:
    """Return `text` with plain characters for ligatures and styled or full-width ones."""
    return STYLED.sub(_plain_character, text)


def _plain_character(styled: re.Match[str]) -> str:
    return _PLAIN.get(styled[0], unicodedata.normalize("NFKC", styled[0]))


def on_one_line(forms: Sequence[str]) -> Sequence[str]:
    """Return the forms without the line break in a hyphenated word, to be written one a row."""
    return [LINE_END_HYPHEN.sub("-", form) for form in forms]
