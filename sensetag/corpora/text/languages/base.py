"""What is known of a language."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

# The letters, of "nvar", that a lexicon has for a word key or its lemma.
PartsOfSpeech = Callable[[str], str]
# An ending, what replaces it in the lemma, and the parts of speech (of "nvar") that it holds for.
Rule = tuple[str, str, str]

APOSTROPHE = "['’ʼ]"
_BEFORE_WORDS = " \t\n\r\xa0\"'“‘’«([_*-—/,&"


def word_set(text: str) -> frozenset[str]:
    """Return the words of a list that is written with spaces between them."""
    return frozenset(text.split())


def _no_clitics(word: str, parts_of_speech: PartsOfSpeech) -> list[str]:
    return [word]


@dataclass(frozen=True)
class Language:
    """The word lists and rules by which a language is tokenised, recognised and lemmatised.

    Abbreviations are listed without their last period. One in lower case matches any case.
    """

    # The commonest words, by which a text's language is told. A capital on one opens a sentence.
    common: frozenset[str]
    # Further words that a wordnet lacks.
    stop_words: frozenset[str] = frozenset()
    # Words after which a sentence must go on.
    connectives: frozenset[str] = frozenset()
    # Abbreviations that never end a sentence.
    titles: frozenset[str] = frozenset()
    # Abbreviations that end a sentence if a capitalised common word follows.
    abbreviations: frozenset[str] = frozenset()
    # Abbreviations only before a number: `No. 5`, but `I said no.`
    before_numbers: frozenset[str] = frozenset()
    # Whether a period makes a number an ordinal: `am 3. Mai`.
    dotted_ordinals: bool = False
    # Verbs that say whose a quotation is.
    speech_verbs: frozenset[str] = frozenset()
    # Words whose apostrophe, at either end, is no quotation mark.
    clipped: frozenset[str] = frozenset()
    # Whether an apostrophe after a vowel may stand for an accent: `citta'`.
    typed_accents: bool = False
    # Hyphenated words that stay whole, besides those of the lexicon.
    compounds: frozenset[str] = frozenset()
    # Returns a word as its host and its clitics, in order.
    split_clitics: Callable[[str, PartsOfSpeech], list[str]] = _no_clitics
    # A word of letters alone is split only if it has one of these pairs of letters at its end.
    enclitics: frozenset[str] = frozenset()
    # Takes a spelling that this language has beside its standard one to the standard one.
    respell: Callable[[str], str] = str
    # The endings of inflected forms.
    suffix_rules: Callable[[], Iterable[Rule]] = tuple
    # Whole words with their lemmas.
    irregular_forms: Callable[[], Iterable[Rule]] = tuple

    @cached_property
    def abbreviation_endings(self) -> frozenset[str]:
        """The three characters before the period of an abbreviation, with what may open a word."""
        listed = self.titles | self.abbreviations | self.before_numbers
        cased = [form for word in listed for form in (word, word.capitalize())]
        return frozenset((mark + word)[-3:] for word in cased for mark in _BEFORE_WORDS)
