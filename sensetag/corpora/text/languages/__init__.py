"""Each language's rules, and which language a text is in."""

import re
import unicodedata
from collections import Counter

from sensetag.corpora.text.languages.base import Language, words
from sensetag.corpora.text.languages.english import ENGLISH, FALSE_FRIENDS
from sensetag.corpora.text.languages.french import FRENCH
from sensetag.corpora.text.languages.german import GERMAN
from sensetag.corpora.text.languages.italian import ITALIAN
from sensetag.corpora.text.languages.others import OTHERS, generic
from sensetag.corpora.text.languages.spanish import SPANISH

LANGUAGES = {"en": ENGLISH, "it": ITALIAN, "fr": FRENCH, "es": SPANISH, "de": GERMAN, **OTHERS}

_SAMPLES, _SAMPLE_CHARACTERS = 8, 1000
_PUNCTUATION = ".,;:!?¿¡\"'“”„‘«»()—–-…"
# A list of names is full of these.
_NAME_PARTICLES = words("de del della dei di da do dos das du des la las le los van von der den zu")
# By the first word of their letters' Unicode names.
_SCRIPTS = dict(
    pair.split(":")
    for pair in words(
        """ARABIC:ar ARMENIAN:hy BENGALI:bn CJK:zh CYRILLIC:ru DEVANAGARI:hi ETHIOPIC:am GEORGIAN:ka
        GREEK:el GUJARATI:gu GURMUKHI:pa HANGUL:ko HEBREW:he HIRAGANA:ja KANNADA:kn KATAKANA:ja
        KHMER:km LAO:lo MALAYALAM:ml MYANMAR:my ORIYA:or SINHALA:si TAMIL:ta TELUGU:te THAI:th
        TIBETAN:bo"""
    )
)
# Too close for their commonest words to overrule a user.
_RELATIVES = (words("bg ru uk"), words("da nb sv"))
_ELISION = re.compile(r"'(?=[aeiouhàèé])(?:(?<=l')|(?<=\bd')|(?<=qu'))")


def rules_of(code: str | None) -> Language:
    return LANGUAGES.get(code or "") or generic(code)


def identify(text: str) -> str | None:
    """The two-letter code of the language of `text`, or None unless that is plain.

    >>> identify("Der Hund ist nicht mit uns auf dem Berg."), identify("Ludwig van der Rohe")
    ('de', None)
    """
    sample = unicodedata.normalize("NFC", _sample(text)).replace("’", "'")
    chunks = [chunk.strip(_PUNCTUATION) for chunk in _ELISION.sub(" ", sample).split()]
    forms = Counter(filter(None, chunks))
    keys = Counter(chunk.lower() for chunk in chunks if chunk in forms)
    english = keys.keys() & ENGLISH.common
    script = None if sample.isascii() else _by_script(sample, sum(keys[word] for word in english))
    # Several languages share Cyrillic, so their words are asked first.
    if script not in (None, "ru"):
        return script
    # With capitals, another language's words are as likely names or acronyms: `Al`, `UN`.
    hits = {
        code: sum(forms[word] for word in language.common)
        for code, language in LANGUAGES.items()
        if code != "en"
    }
    best, second = sorted(hits, key=hits.__getitem__, reverse=True)[:2]
    common = LANGUAGES[best].common
    telling = (forms.keys() & common) - ENGLISH.common - FALSE_FRIENDS
    for_best = sum(forms[word] for word in telling)
    for_english = sum(keys[word] for word in english - common)
    if len(english - common) > 1 and for_english > max(0.08 * forms.total(), 2 * for_best):
        return "en"
    is_plain = (
        sum(len(word) > 1 for word in telling - _NAME_PARTICLES) >= 3
        and hits[best] > max(0.12 * forms.total(), hits[second])
        and for_best > 10 * for_english
    )
    return best if is_plain else script


def plainly_other(text: str, language: str | None) -> str | None:
    """The code of the text's language, if that is plainly not `language`. `NAMES` has its name.

    >>> text = "Der Hund ist nicht mit uns auf dem Berg."
    >>> plainly_other(text, "en"), plainly_other(text, "de")
    ('de', None)
    """
    # A language whose common words we lack would be taken for its neighbour.
    found = identify(text) if language in LANGUAGES else None
    is_near = found == language or any({found, language} <= group for group in _RELATIVES)
    return None if is_near else found


def _sample(text: str) -> str:
    """Stretches from all over the text, since a preface or a quotation may be in another tongue."""
    if len(text) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return text
    starts = range(0, len(text), len(text) // _SAMPLES + 1)
    return " ".join(text[start : start + _SAMPLE_CHARACTERS] for start in starts)


def _by_script(sample: str, english_words: int) -> str | None:
    letters: Counter[str | None] = Counter()
    for character, count in Counter(sample).items():
        if character.isalpha():
            letters[_SCRIPTS.get(unicodedata.name(character, "").partition(" ")[0])] += count
    # Japanese is mostly written in Chinese characters, and Persian in Arabic ones.
    if letters["ja"] > 0.1 * letters["zh"]:
        letters["ja"] += letters.pop("zh", 0)
    if sum(map(sample.count, "پچژگکی")) > 0.03 * letters["ar"]:
        letters["fa"] = letters.pop("ar", 0)
    code = max(letters, key=letters.__getitem__, default=None)
    return code if letters[code] > max(0.7 * letters.total(), 7, 50 * english_words) else None
