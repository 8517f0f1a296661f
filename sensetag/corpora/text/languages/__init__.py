"""Each language's rules, and which language a text is in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Set

from sensetag.corpora.text.languages.base import Language, word_set
from sensetag.corpora.text.languages.english import ENGLISH, FALSE_FRIENDS
from sensetag.corpora.text.languages.italian import ITALIAN
from sensetag.corpora.text.languages.others import FRENCH, GERMAN, OTHERS, SPANISH, generic

LANGUAGES = {"en": ENGLISH, "it": ITALIAN, "fr": FRENCH, "es": SPANISH, "de": GERMAN, **OTHERS}

_NOT_ENGLISH = [code for code in LANGUAGES if code != "en"]
_WITH_DICTIONARY = ("it", "fr", "es", "de")
_ONLY_ENGLISH = (ENGLISH.common | ENGLISH.stop_words).difference(
    *(LANGUAGES[code].common for code in _WITH_DICTIONARY), ["i", "will", "do", "per", "via"]
)

_SAMPLES = 8
_SAMPLE_CHARACTERS = 1000
# Dictionaries take up to a second to load, so a few words are not looked up.
_MIN_WORDS_FOR_DICTIONARY = 12
_PUNCTUATION = ".,;:!?¿¡\"'“”„‘«»()—–-…"
# A list of names is full of these.
_NAME_PARTICLES = word_set(
    "de del della dei di da do dos das du des la las le los van von der den zu"
)
# By the first word of their letters' Unicode names.
_SCRIPTS = dict(
    pair.split(":")
    for pair in word_set(
        """ARABIC:ar ARMENIAN:hy BENGALI:bn CJK:zh CYRILLIC:ru DEVANAGARI:hi ETHIOPIC:am GEORGIAN:ka
        GREEK:el GUJARATI:gu GURMUKHI:pa HANGUL:ko HEBREW:he HIRAGANA:ja KANNADA:kn KATAKANA:ja
        KHMER:km LAO:lo MALAYALAM:ml MYANMAR:my ORIYA:or SINHALA:si TAMIL:ta TELUGU:te THAI:th
        TIBETAN:bo"""
    )
)
# Too close for their commonest words to overrule a user.
_RELATIVES = (word_set("bg ru uk"), word_set("da nb sv"))
_ELISION = re.compile(r"'(?=[aeiouhàèé])(?:(?<=l')|(?<=\bd')|(?<=qu'))")


def rules_of(code: str | None) -> Language:
    """Return the rules of the language with this two-letter code, or else general ones."""
    return LANGUAGES.get(code or "") or generic(code)


def plainly_other(text: str, language: str | None) -> str | None:
    """Return the code of the text's language, if that is plainly not `language`.

    `text` may be many short texts, with line breaks between them.

    >>> text = "Der Hund ist nicht mit uns auf dem Berg."
    >>> plainly_other(text, "en"), plainly_other(text, "de")
    ('de', None)
    """
    # A language whose common words we lack would be taken for its neighbour.
    if language not in LANGUAGES:
        return None
    found = identify(text)
    is_related = any({found, language} <= group for group in _RELATIVES)
    return None if found == language or is_related else found


def identify(text: str) -> str | None:
    """Return the two-letter code of the language of `text`, or None unless that is plain.

    The script is tried first, then the commonest words, and last a dictionary.

    >>> identify("Der Hund ist nicht mit uns auf dem Berg."), identify("Ludwig van der Rohe")
    ('de', None)
    """
    sample = unicodedata.normalize("NFC", _sample(text)).replace("’", "'")
    chunks = (chunk.strip(_PUNCTUATION) for chunk in _ELISION.sub(" ", sample).split())
    forms = Counter(filter(None, chunks))
    keys = Counter(form.lower() for form in forms.elements())
    by_script = None if sample.isascii() else _by_script(sample, _count(keys, ENGLISH.common))
    # Several languages share Cyrillic, so their words are tried first.
    if by_script not in (None, "ru"):
        return by_script
    return _by_common_words(forms, keys) or by_script or _by_dictionary(forms, keys)


def _sample(text: str) -> str:
    """Return stretches from all over a text, since a preface may be in another language."""
    if len(text) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return text
    starts = range(0, len(text), len(text) // _SAMPLES + 1)
    return " ".join(text[start : start + _SAMPLE_CHARACTERS] for start in starts)


def _count(counts: Counter[str], words: Set[str]) -> int:
    """Return how often any of `words` occurs."""
    return sum(counts[word] for word in counts.keys() & words)


def _by_script(sample: str, english_words: int) -> str | None:
    """Return the largest language of the script that most letters are in, unless it is Latin."""
    letters: Counter[str | None] = Counter()
    for character, count in Counter(sample).items():
        if character.isalpha():
            script = unicodedata.name(character, "").partition(" ")[0]
            letters[_SCRIPTS.get(script)] += count
    # Japanese is mostly written in Chinese characters, and Persian in Arabic ones.
    if letters["ja"] > 0.1 * letters["zh"]:
        letters["ja"] += letters.pop("zh", 0)
    if sum(map(sample.count, "پچژگکی")) > 0.03 * letters["ar"]:
        letters["fa"] = letters.pop("ar", 0)
    code = max(letters, key=letters.__getitem__, default=None)
    return code if letters[code] > max(0.7 * letters.total(), 7, 50 * english_words) else None


def _by_common_words(forms: Counter[str], keys: Counter[str]) -> str | None:
    """Return the language whose commonest words the text is full of. `keys` are in lower case."""
    # With capitals, another language's words are as likely names or acronyms: `Al`, `UN`.
    hits = Counter({code: _count(forms, LANGUAGES[code].common) for code in _NOT_ENGLISH})
    (best, best_hits), (_, second_hits) = hits.most_common(2)
    foreign = forms.keys() & _distinctive_words(best)
    english = (keys.keys() & ENGLISH.common) - LANGUAGES[best].common
    foreign_hits = _count(forms, foreign)
    english_hits = _count(keys, english)
    if len(english) > 1 and english_hits > max(0.08 * forms.total(), 2 * foreign_hits):
        return "en"
    is_plain = (
        sum(len(word) > 1 for word in foreign - _NAME_PARTICLES) >= 3
        and best_hits > max(0.12 * forms.total(), second_hits)
        and foreign_hits > 10 * english_hits
    )
    return best if is_plain else None


def _distinctive_words(code: str) -> frozenset[str]:
    """Return the common words of a language that no English text would have."""
    return LANGUAGES[code].common - ENGLISH.common - FALSE_FRIENDS


def _by_dictionary(forms: Counter[str], keys: Counter[str]) -> str | None:
    """Return the language, other than English, whose dictionary has most words of the text.

    This finds text with too few distinct common words: terse reviews, or one sentence repeated.
    """
    vocabulary = {key for key in keys if key.isalpha() and len(key) > 1} - _NAME_PARTICLES
    # A list of names has capitals throughout.
    lower_case = vocabulary & forms.keys()
    if _count(keys, vocabulary) < _MIN_WORDS_FOR_DICTIONARY or not lower_case:
        return None
    if _count(keys, _ONLY_ENGLISH) > 0.04 * keys.total():
        return None
    from simplemma import is_known

    english = {word for word in vocabulary if is_known(word, "en")}
    unexplained = vocabulary - english
    if len(unexplained) < 0.4 * len(vocabulary) or unexplained.isdisjoint(lower_case):
        return None
    hits = Counter({code: _count(keys, LANGUAGES[code].common) for code in _WITH_DICTIONARY})
    for code, _ in hits.most_common():
        known = {word for word in vocabulary if is_known(word, code)}
        foreign = (known - english) | (keys.keys() & _distinctive_words(code))
        is_plain = len(foreign) >= max(3, 0.4 * len(vocabulary)) and foreign & lower_case
        if is_plain and len(known) >= 0.85 * len(vocabulary):
            return code
    return None
