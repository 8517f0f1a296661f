"""Takes an inflected form to the lemmas that it may have, by suffix rules and exceptions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import takewhile

from sensetag.corpora.text.languages import rules_of
from sensetag.corpora.text.languages.base import Rule
from sensetag.corpora.text.words import word_key
from sensetag.corpora.wordnet.files import read_irregular_forms

POS_LETTERS = "nvar"
# A set of parts of speech is a mask, with one bit for each of POS_LETTERS.
NOUN = 1
VERB = 2
ADJECTIVE = 4
ADVERB = 8
ANY_POS = 15
POS_OF_MASK = [
    "".join(letter for bit, letter in enumerate(POS_LETTERS) if mask >> bit & 1)
    for mask in range(16)
]

_LONGEST_SUFFIX = 8
_MIN_LEMMAS_FOR_RULE = 8


@dataclass
class Morphology:
    """A language's inflections.

    Attributes:
        rules: For each suffix, its replacements, each with a PoS mask.
        irregular: For each irregular form, its lemmas, each with a PoS mask.
    """

    rules: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    irregular: dict[str, list[tuple[str, int]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # With every tail of a suffix listed, a search from the word's end stops at its first miss.
        tails = (suffix[start:] for suffix in self.rules for start in range(len(suffix)))
        self._rules_of = dict.fromkeys(tails, ()) | self.rules

    def candidates(self, word: str) -> list[tuple[str, int]]:
        """Return possible (lemma, PoS mask) pairs, of which a lexicon keeps those that exist."""
        found = [*self.irregular[word]] if word in self.irregular else []
        # Most words stop at once, and making a `range` would add a quarter to their time.
        cut = len(word) - 1
        while cut > 1:
            rules = self._rules_of.get(word[cut:])
            if rules is None:
                break
            for replacement, mask in rules:
                found.append((word[:cut] + replacement, mask))
            cut -= 1
        return found

    @classmethod
    def english(cls) -> Morphology:
        """Return WordNet's own rules and exception lists."""
        irregular = defaultdict(list)
        for form, lemma, pos in read_irregular_forms():
            if form != lemma and "_" not in form + lemma:
                irregular[form].append((lemma, 1 << POS_LETTERS.index(pos)))
        return cls(_grouped(rules_of("en").suffix_rules()), dict(irregular))

    @classmethod
    def italian(cls) -> Morphology:
        italian = rules_of("it")
        return cls(_grouped(italian.suffix_rules()), _grouped(italian.irregular_forms()))

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]], mask_of: Callable[[str], int]) -> Morphology:
        """Return the rules that many (form, lemma) pairs share. The others become exceptions."""
        inflected = sorted(pair for pair in set(pairs) if pair[0] != pair[1] and mask_of(pair[1]))
        support: dict[tuple[str, str, int], int] = defaultdict(int)
        for form, lemma in inflected:
            letters_agree = map(str.__eq__, form[:-1], lemma)
            stem = len(list(takewhile(bool, letters_agree)))
            is_suffixed = stem >= 2 and len(form) - stem <= _LONGEST_SUFFIX
            # Only a lemma with one part of speech shows which one the rule belongs to.
            if is_suffixed and mask_of(lemma).bit_count() == 1:
                support[form[stem:], lemma[stem:], mask_of(lemma)] += 1
        rules = defaultdict(list)
        for (suffix, replacement, mask), count in support.items():
            if count >= _MIN_LEMMAS_FOR_RULE:
                rules[suffix].append((replacement, mask))
        regular = cls(dict(rules))
        for form, lemma in inflected:
            masks = [mask for each, mask in regular.candidates(form) if each == lemma]
            if not any(mask & mask_of(lemma) for mask in masks):
                regular.irregular.setdefault(form, []).append((lemma, ANY_POS))
        return regular


@dataclass
class DictionaryMorphology(Morphology):
    """Lemmas from simplemma's dictionary, for a language whose rules we lack."""

    language: str = ""

    def candidates(self, word: str) -> list[tuple[str, int]]:
        # In German, `essen` and `Essen` are different words.
        pairs = lemmatise([word, word.capitalize()], self.language)
        lemmas = {word_key(lemma) for _, lemma in pairs} - {word}
        return [(lemma, ANY_POS) for lemma in sorted(lemmas)]


def lemmatise(words: Collection[str], language: str | None) -> list[tuple[str, str]]:
    """Return (word, lemma) pairs, or none where simplemma lacks the language."""
    if not (words and language):
        return []
    # Only languages without rules need simplemma, and importing it would slow every start.
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language not in SUPPORTED_LANGUAGES:
        return []
    return [(word, simplemma.lemmatize(word, language)) for word in words if word]


def _grouped(rules: Iterable[Rule]) -> dict[str, list[tuple[str, int]]]:
    """Return each ending's replacements, each with the mask of all its parts of speech."""
    masks: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for ending, replacement, letters in rules:
        masks[ending][replacement] |= sum(1 << POS_LETTERS.index(pos) for pos in letters)
    return {ending: list(each.items()) for ending, each in masks.items()}
