"""Reads off a sentence's word order what it denies, what it counts, and who does what."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from sensetag.corpora.text.languages.base import word_set
from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.similarity.inventory import Inventory
from sensetag.similarity.relations import Key
from sensetag.similarity.rules import Rules
from sensetag.wordspace.space import split_words

# The lemmas that fill each role: SUBJECT, OBJECT, or the preposition that they follow.
Roles = dict[str, set[str]]
SUBJECT = "subject"
OBJECT = "object"
# The lemma of a position outside the sentence.
EDGE = "|"

PREPOSITIONS = word_set(
    "of in on at by for with about against between into through during before after to from over "
    "under upon onto within without among across along around via than above below behind because"
)
_CLAUSE_OPENERS = word_set(
    "and but so yet if because while although though unless until since when where which who"
)
_NOT_ASSERTING = word_set(
    "if unless though although when where what why how is are can does did would should will"
)
_BE = word_set("be am is are was were been being 's 're 'm get gets got")
_PARTICLES = word_set("up down out off away back")
_PRONOUNS = {"me": "i", "him": "he", "her": "she", "us": "we", "them": "they"}
_PRONOUNS |= {word: word for word in (*_PRONOUNS.values(), "you", "it")}
# How far to each side of a verb, and of a preposition, its arguments are looked for.
_VERB_REACH = 10
_PREPOSITION_REACH = 4

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_VALUES: dict[str, float] = {
    **{word: value for value, word in enumerate(_ONES.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    "once": 1,
    "twice": 2,
    "both": 2,
    "half": 0.5,
}
_FACTORS = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_FACTORS |= {"trillion": 1e12, "bn": 1e9, "mln": 1e6}
_DIGITS = re.compile(r"(?P<value>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?)(?P<unit>[a-z]{0,6})")
_MINUS_SIGN = re.compile(r"(?<!\S)[-−](?=\.?\d)")


@dataclass(frozen=True)
class Statement:
    """A sentence as a list of words, in which a number is one word, however it was written.

    Attributes:
        words: The words in lower case, with `not` for each phrase that denies.
        numbers: The value at the position of each number.
    """

    words: list[str]
    numbers: dict[int, float]
    inventory: Inventory
    rules: Rules

    @classmethod
    def read(cls, sentence: str, inventory: Inventory, rules: Rules) -> Statement:
        text = " ".join(split_words(_MINUS_SIGN.sub("minus ", sentence)))
        for pattern, replacement in rules.rewrites:
            text = pattern.sub(replacement, text)
        joined, numbers = join_numbers(text.split())
        return cls(joined, numbers, inventory, rules)

    def lemma(self, position: int) -> str:
        """Return one string for all the forms of a word, and EDGE outside the sentence."""
        if not 0 <= position < len(self.words):
            return EDGE
        word = self.words[position]
        shortest = min(self.inventory.forms(word), key=lambda form: (len(form), form))
        return _PRONOUNS.get(word, shortest)

    def entry(self, position: int) -> str:
        """Return a word as WordNet lists it, which may be with its particle: `went out`."""
        word, *following = self.words[position : position + 2]
        if following and following[0] in _PARTICLES:
            phrase = f"{word} {following[0]}"
            if self.inventory.senses(phrase, "v"):
                return phrase
        return word

    @cached_property
    def content(self) -> list[int]:
        """The positions of the content words."""
        return [
            position
            for position, word in enumerate(self.words)
            if word not in STOP_WORDS and word not in self.rules.negators
            if position not in self.numbers
        ]

    @cached_property
    def keys(self) -> dict[int, set[Key]]:
        """The lemmas and the common synsets of each content word, by its position."""
        return {
            position: {
                *self.inventory.forms(self.words[position]),
                *self.inventory.common_synsets(self.entry(position)),
            }
            for position in self.content
        }

    @cached_property
    def positions(self) -> dict[str, int]:
        """The position of each lemma that occurs once."""
        lemmas = [self.lemma(position) for position in range(len(self.words))]
        return {lemma: i for i, lemma in enumerate(lemmas) if lemmas.count(lemma) == 1}

    def content_neighbours(self, position: int) -> list[int]:
        """Return the position of the nearest content word on each side."""
        before = [other for other in self.content if other < position]
        after = [other for other in self.content if other > position]
        return before[-1:] + after[:1]

    def is_assertion(self, start: int = 0) -> bool:
        """Return whether the clause that starts here is no question, condition or aside."""
        return _NOT_ASSERTING.isdisjoint(self.words[start : start + 1])

    @cached_property
    def negation_scopes(self) -> dict[range, list[int]]:
        """For each negative clause, the content words that it denies, the nearest first."""
        starts = [i for i, word in enumerate(self.words) if i > 0 and word in _CLAUSE_OPENERS]
        scopes = {}
        for start, stop in pairwise([0, *starts, len(self.words)]):
            clause = range(start, stop)
            negators = [i for i in clause if self.words[i] in self.rules.negators]
            if negators:
                content = [i for i in self.content if i in clause]
                # `He knows nothing` denies what came before.
                scopes[clause] = [i for i in content if i > negators[0]] or content[::-1]
        return scopes

    @property
    def negation_count(self) -> int:
        return sum(word in self.rules.negators and word != "nor" for word in self.words)

    def is_in_negative_clause(self, position: int) -> bool:
        return any(position in clause for clause in self.negation_scopes)

    @cached_property
    def numbers_by_slot(self) -> dict[tuple[str, str], set[float]]:
        """The numbers by their slot: the lemma before them, the one after them, and both."""
        slots: dict[tuple[str, str], set[float]] = defaultdict(set)
        for position, word in enumerate(self.words):
            before = self.lemma(position - 1)
            after = self.lemma(position + 1)
            if position in self.numbers:
                for slot in ((before, ""), ("", after), (before, after)):
                    slots[slot].add(self.numbers[position])
            elif word in ("a", "an") and position + 1 not in self.numbers:
                slots["", after].add(1)
        return slots

    def roles(self, pivot: int) -> Roles:
        """Return the lemmas around a verb or a preposition, by role. A passive is made active."""
        roles: Roles = defaultdict(set)
        is_passive = self.is_passive(pivot)
        reach = _PREPOSITION_REACH if self.words[pivot] in PREPOSITIONS else _VERB_REACH
        before = range(max(pivot - reach, 0), pivot)
        after = range(pivot + 1, min(pivot + 1 + reach, len(self.words)))
        for positions, role in ((before, OBJECT if is_passive else SUBJECT), (after, OBJECT)):
            for position in positions:
                word = self.words[position]
                if is_passive and word == "by" and position > pivot:
                    role = SUBJECT
                elif word in PREPOSITIONS or (word in ("and", "or") and position > pivot):
                    role = word
                elif word in _PRONOUNS or word not in STOP_WORDS:
                    roles[role].add(self.lemma(position))
        return roles

    def is_passive(self, pivot: int) -> bool:
        word = self.words[pivot]
        if not self.inventory.lemmas(word, "v") or word.endswith(("ing", "s")):
            return False
        follows_be = not _BE.isdisjoint(self.words[max(pivot - 3, 0) : pivot])
        return follows_be or self.words[pivot + 1 : pivot + 2] == ["by"]


class _Number(NamedTuple):
    value: float
    # The position after its last word.
    stop: int
    # Any letters joined to its digits, as in `15kg`.
    unit: str


def join_numbers(words: Sequence[str]) -> tuple[list[str], dict[int, float]]:
    """Return the words with each number as one, and the value at each such position.

    >>> join_numbers("two hundred and five dogs ate 1,500kg".split())
    (['205', 'dogs', 'ate', '1500', 'kg'], {0: 205.0, 3: 1500.0})
    """
    joined: list[str] = []
    values: dict[int, float] = {}
    position = 0
    while position < len(words):
        number = _read_number(words, position)
        if number is None:
            joined.append(words[position])
            position += 1
            continue
        values[len(joined)] = number.value
        joined.append(f"{number.value:.15g}")
        if number.unit:
            joined.append(number.unit)
        position = number.stop
    return joined, values


def _read_number(words: Sequence[str], start: int) -> _Number | None:
    """Return the number that starts at `start`, in digits or in words, if one does."""
    if words[start] in _FACTORS and "a" not in words[start - 1 : start]:
        return None
    is_negative = words[start] == "minus"
    first = start + 1 if is_negative else start
    # The finished thousands and millions, and the group that is being read.
    total = 0.0
    group = 0.0
    # A further word must be worth less than this: 10 after `twenty`.
    limit = math.inf
    unit = ""
    position = first
    while position < len(words) and not unit:
        word = words[position]
        digits = _DIGITS.fullmatch(word) if position == first else None
        if digits:
            group = float(digits["value"].replace(",", "")) * _FACTORS.get(digits["unit"], 1)
            limit = 0
            if digits["unit"] not in ("st", "nd", "rd", "th", *_FACTORS):
                unit = digits["unit"]
        elif word in _FACTORS:
            group = (group or 1) * _FACTORS[word]
            limit = _FACTORS[word]
            if limit >= 1000:
                total += group
                group = 0
        elif word in _VALUES and _VALUES[word] < limit:
            group += _VALUES[word]
            limit = 10 if _VALUES[word] >= 20 else 0
        else:
            goes_on = position + 1 < len(words) and words[position + 1] in _VALUES
            if not (word == "and" and position > first and limit >= 100 and goes_on):
                break
        position += 1
    if position == first:
        return None
    value = total + group
    return _Number(-value if is_negative else value, position, unit)
