"""Takes an inflected form to the lemmas that it may have, by suffix rules and exceptions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import takewhile

from sensetag.corpora.text.languages import rules_of
from sensetag.corpora.text.languages.base import Rule
from sensetag.corpora.wordnet.files import read_irregular_forms

POS_LETTERS = "nvar"
# A set of parts of speech is a mask, with one bit for each of POS_LETTERS.
NOUN, VERB, ADJECTIVE, ANY_POS = 1, 2, 4, 15
POS_OF_MASK = [
    "".join(letter for bit, letter in enumerate(POS_LETTERS) if mask >> bit & 1)
    for mask in range(16)
]

_LONGEST_SUFFIX = 8
_MIN_LEMMAS_FOR_RULE = 8


@dataclass
class Morphology:
    """`rules` take a suffix to (replacement, PoS mask); `irregular` a form to (lemma, PoS mask)."""

    rules: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    irregular: dict[str, list[tuple[str, int]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # With every tail of a suffix listed, a search from the word's end stops at its first miss.
        tails = (suffix[start:] for suffix in self.rules for start in range(len(suffix)))
        self._rules_of = dict.fromkeys(tails, ()) | self.rules

    def candidates(self, word: str) -> list[tuple[str, int]]:
        """Possible (lemma, PoS mask) pairs, of which the lexicon keeps those that exist."""
        found = [*self.irregular[word]] if word in self.irregular else []
        cut = len(word) - 1
        while cut > 1 and (rules := self._rules_of.get(word[cut:])) is not None:
            if rules:
                stem = word[:cut]
                for replacement, mask in rules:
                    found.append((stem + replacement, mask))
            cut -= 1
        return found

    @classmethod
    def english(cls) -> Morphology:
        """WordNet's own rules and exception lists."""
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
        """The rules that many (form, lemma) pairs share. The other pairs become exceptions."""
        inflected = sorted(pair for pair in set(pairs) if pair[0] != pair[1] and mask_of(pair[1]))
        support: dict[tuple[str, str, int], int] = defaultdict(int)
        for form, lemma in inflected:
            stem = sum(takewhile(bool, map(str.__eq__, form[:-1], lemma)))
            # Only a lemma with one part of speech shows which one the rule belongs to.
            if (
                stem >= 2
                and len(form) - stem <= _LONGEST_SUFFIX
                and mask_of(lemma).bit_count() == 1
            ):
                support[form[stem:], lemma[stem:], mask_of(lemma)] += 1
        rules = defaultdict(list)
        for (suffix, replacement, mask), count in support.items():
            if count >= _MIN_LEMMAS_FOR_RULE:
                rules[suffix].append((replacement, mask))
        regular = cls(dict(rules))
        for form, lemma in inflected:
            if not any(
                each == lemma and mask & mask_of(lemma) for each, mask in regular.candidates(form)
            ):
                regular.irregular.setdefault(form, []).append((lemma, ANY_POS))
        return regular


def _grouped(rules: Iterable[Rule]) -> dict[str, list[tuple[str, int]]]:
    masks: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for ending, replacement, letters in rules:
        masks[ending][replacement] |= sum(1 << POS_LETTERS.index(pos) for pos in letters)
    return {ending: list(each.items()) for ending, each in masks.items()}
