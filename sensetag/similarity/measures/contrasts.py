"""Finds where two texts on one subject say different things, and lowers their score.

A `Statement` reads off a sentence's word order what it denies, what it counts, and who does what.
A `SentencePair` aligns two of them, and applies the rules.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from sensetag.corpora.text.languages.base import word_set
from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.similarity.inventory import Inventory
from sensetag.similarity.measures.fragments import Family, Fragments
from sensetag.similarity.regressors import MAX_SCORE
from sensetag.similarity.relations import Key, Relations, Synsets
from sensetag.similarity.rules import IMPLIED_NOT, Rules
from sensetag.similarity.vectors import Array, count_items, normalise
from sensetag.wordspace.space import split_words

# The lemmas that fill each role: _SUBJECT, _OBJECT, or the preposition that they follow.
Roles = dict[str, set[str]]
_SUBJECT = "subject"
_OBJECT = "object"
# The lemma of a position outside the sentence.
_EDGE = "|"

_PREPOSITIONS = word_set(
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

KINDS = ("negation", "opposites", "numbers", "roles")

# In a text of more sentences, one sentence's contrast counts for less.
_SHORT_TEXT_SENTENCES = 5
# From the first share of other words in common to the second, a contrast becomes sure.
_SHARED_WORDS = (0.3, 0.7)
# Sentences are parallel if each has this share of its words in the other. Between those that are
# not, such as a sentence and its summary, a contrast needs more evidence.
_PARALLEL_SHARE = 0.65
_UNSURE = 0.4
# And it counts for less, since raters find such texts related all the same.
_SUMMARY_WEIGHT = 0.75
_FEW_WORDS = 3
# Numbers that are called rough differ only by more than this share.
_ROUGH_MARGIN = 0.1
_ROUGH = word_set("about around nearly almost roughly approximately some over")
# WordNet has few function words.
_OPPOSITE_FUNCTION_WORDS = [
    frozenset(pair.split("/"))
    for pair in word_set(
        "up/down in/out on/off over/under above/below before/after for/against more/less to/from "
        "more/fewer most/least many/few much/little all/some all/few inside/outside"
    )
]
# These say the same with their arguments swapped.
_SYMMETRIC = word_set(
    "and or with between be meet marry wed resemble match equal border join face play date divorce "
    "fight say reply add"
)


@dataclass(frozen=True)
class Statement:
    """A sentence as a list of words, in which a number is one word, however it was written.

    Attributes:
        words: The words in lower case, with `not` or IMPLIED_NOT for each phrase that denies.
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
        """Return one string for all the forms of a word, and _EDGE outside the sentence."""
        if not 0 <= position < len(self.words):
            return _EDGE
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

    def is_privative(self, position: int) -> bool:
        return not self.rules.privatives.isdisjoint(self.inventory.forms(self.words[position]))

    @property
    def negation_count(self) -> int:
        return sum(word in self.rules.negators and word != "nor" for word in self.words)

    @property
    def is_bare_denial(self) -> bool:
        is_bare = not self.content and not self.numbers
        return is_bare and self.negation_count > 0 and self.is_assertion()

    def negators_in(self, clause: range) -> frozenset[str]:
        return self.rules.negators.intersection(self.words[clause.start : clause.stop])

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
        reach = _PREPOSITION_REACH if self.words[pivot] in _PREPOSITIONS else _VERB_REACH
        before = range(max(pivot - reach, 0), pivot)
        after = range(pivot + 1, min(pivot + 1 + reach, len(self.words)))
        for positions, role in ((before, _OBJECT if is_passive else _SUBJECT), (after, _OBJECT)):
            for position in positions:
                word = self.words[position]
                if is_passive and word == "by" and position > pivot:
                    role = _SUBJECT
                elif word in _PREPOSITIONS or (word in ("and", "or") and position > pivot):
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


def contrasts(larger: Fragments, smaller: Fragments) -> Family:
    """Return how surely, from 0 to 1, each pair has each of the KINDS of contrast."""
    relations = larger.resources.relations
    rows = np.zeros((len(larger.texts), len(KINDS)))
    for row in range(len(rows)):
        if larger.senses[row] is None and smaller.senses[row] is None:
            pairs = _counterparts(_statements(larger, row), _statements(smaller, row))
            found = [SentencePair(first, second, relations).contrasts() for first, second in pairs]
            rows[row] = np.sum(found, axis=0) / max(len(found) / _SHORT_TEXT_SENTENCES, 1)
        elif relations.are_opposed(_synsets(larger, row), _synsets(smaller, row)):
            rows[row, KINDS.index("opposites")] = 1
    return dict(zip(KINDS, rows.clip(max=1).T, strict=True))


def strongest(contrasts: Family) -> Array:
    """Return the strength of each pair's surest contrast."""
    return np.asarray(np.max(list(contrasts.values()), axis=0))


def lower(scores: Array, contrasts: Family, ceilings: Mapping[str, float]) -> Array:
    """Return `scores`, each lowered under the ceiling of its contrast as far as that is sure.

    Scores that are under a ceiling already lose little, and all keep their order.
    """
    by_kind = []
    for kind, strengths in contrasts.items():
        ceiling = ceilings[kind]
        lowered = np.interp(scores, (0, ceiling - 0.3, MAX_SCORE), (0, ceiling - 0.4, ceiling))
        by_kind.append(scores + strengths * (lowered - scores))
    return np.asarray(np.min(by_kind, axis=0))


def _statements(side: Fragments, row: int) -> list[Statement]:
    """Return a text's sentences. A bare denial joins the one before: `Is it safe? Not at all.`"""
    rules = side.resources.rules
    statements: list[Statement] = []
    for text in side.sentence_texts[row]:
        statement = Statement.read(text, side.resources.inventory, rules)
        if statements and rules.is_broad and statement.is_bare_denial:
            before = statements.pop()
            statement = replace(before, words=[*before.words, IMPLIED_NOT])
        statements.append(statement)
    return statements


def _synsets(side: Fragments, row: int) -> Synsets:
    """Return the synset of a fragment that is a sense, or else the common ones of its text."""
    sense = side.senses[row]
    if sense is not None:
        return frozenset([int(side.resources.wordnet.synset_of_sense[sense])])
    return side.resources.inventory.common_synsets(" ".join(_statements(side, row)[0].words))


def _counterparts(
    larger: list[Statement], smaller: list[Statement]
) -> list[tuple[Statement, Statement]]:
    """Return each sentence of the smaller text, after the one most like it in the larger."""
    if len(larger) == 1:
        return [(larger[0], statement) for statement in smaller]
    # Content words count most, and the others break ties.
    bags = (3 * list(map(each.lemma, each.content)) + each.words for each in larger + smaller)
    rows = normalise(count_items(bags))
    columns = rows[: len(larger)].T.tocsr()
    return [
        (larger[(rows[[row]] @ columns).argmax()], statement)
        for row, statement in enumerate(smaller, len(larger))
    ]


@dataclass
class _Side:
    """One sentence of a pair.

    Attributes:
        matches: For each content word's position, those of its matches in the other sentence.
        opposed: The positions of the words that have an opposite in the other sentence.
    """

    statement: Statement
    matches: dict[int, list[int]]
    opposed: set[int]

    @classmethod
    def align(cls, statement: Statement, other: Statement) -> _Side:
        """Match the content words of `statement` with those of `other`, by lemma or synset."""
        matches = {
            position: [match for match, other_keys in other.keys.items() if keys & other_keys]
            for position, keys in statement.keys.items()
        }
        return cls(statement, matches, opposed=set())

    @property
    def unmatched(self) -> list[int]:
        """The positions of the content words that have no match."""
        return [position for position, matches in self.matches.items() if not matches]

    @property
    def leftover(self) -> list[int]:
        """The positions of the content words that have neither a match nor an opposite."""
        return [position for position in self.unmatched if position not in self.opposed]

    @cached_property
    def cover(self) -> float:
        """The share of the content words that have a match, opposites aside."""
        others = self.matches.keys() - self.opposed
        return 1 - len(others.intersection(self.unmatched)) / max(len(others), 1)


class SentencePair:
    """Two sentences, and the rules by which they contradict each other."""

    def __init__(self, first: Statement, second: Statement, relations: Relations) -> None:
        self._first = _Side.align(first, second)
        self._second = _Side.align(second, first)
        self._relations = relations
        # Looser relations hold by chance between long texts, such as a sentence and its summary.
        self._is_broad = relations.is_broad and self._differ_little()
        # The positions of opposite words, in the first sentence and in the second.
        self._opposites: list[tuple[int, int]] = []
        self._oppose(self._leftover_pairs(relations.are_opposites))
        if self._is_broad:
            self._match(relations.are_near_synonyms)
            self._match(relations.are_loose_synonyms)
            # Among several words, some pair would be loosely opposed by chance.
            if len(self._first.leftover) == len(self._second.leftover) == 1:
                self._oppose(self._leftover_pairs(relations.are_loose_opposites))
        self._oppose(_opposite_function_words(first, second))
        self._is_parallel = min(self._first.cover, self._second.cover) >= _PARALLEL_SHARE

    def _differ_little(self) -> bool:
        """Return whether the sentences are of like length, and each has few words of its own."""
        sides = (self._first, self._second)
        shorter, longer = sorted(len(side.statement.words) for side in sides)
        # A lone word is of like length only with another.
        longest = 1 if shorter == 1 else 2 * shorter + 1
        return longer <= longest and all(len(side.unmatched) <= _FEW_WORDS for side in sides)

    def _leftover_pairs(self, are_related: Callable[[str, str], bool]) -> list[tuple[int, int]]:
        """Return the positions of the related words among those that are left over."""
        return [
            (i, j)
            for i, j in product(self._first.leftover, self._second.leftover)
            if are_related(self._first.statement.entry(i), self._second.statement.entry(j))
        ]

    def _match(self, are_alike: Callable[[str, str], bool]) -> None:
        for i, j in self._leftover_pairs(are_alike):
            self._first.matches[i].append(j)
            self._second.matches[j].append(i)

    def _oppose(self, pairs: Iterable[tuple[int, int]]) -> None:
        for i, j in pairs:
            self._opposites.append((i, j))
            self._first.opposed.add(i)
            self._second.opposed.add(j)

    def contrasts(self) -> Sequence[float]:
        """Return how surely, from 0 to 1, the sentences have each of the KINDS of contrast."""
        shared = max(self._first.cover, self._second.cover)
        weight = float(np.interp(shared, _SHARED_WORDS, (0, 1)))
        if weight == 0:
            return [0] * len(KINDS)
        if self._relations.is_broad and not (self._is_broad or self._is_parallel):
            weight *= _SUMMARY_WEIGHT
        first_denies = self._denials(self._first, self._second)
        second_denies = self._denials(self._second, self._first)
        strengths = [
            max([0, *first_denies, *second_denies]),
            float(self._say_opposite_things()),
            self._numbers_differ(),
            float(self._roles_are_swapped()),
        ]
        return [weight * strength for strength in strengths]

    def _denials(self, side: _Side, other: _Side) -> Iterator[float]:
        """Yield how surely each negation or privative of `side` denies what `other` says."""
        statement = side.statement
        unmatched_count = len(side.unmatched) + len(other.unmatched)
        # With the same content words, the count decides, wherever the negations stand.
        if unmatched_count == 0 and statement.negation_count > other.statement.negation_count:
            yield 1
        if self._has_privative(other):
            return
        other_scopes = self._denying_scopes(other)
        if self._has_privative(side) and not other.leftover and not other_scopes:
            yield 1
        for clause, scope in self._denying_scopes(side).items():
            denied = next((position for position in scope if side.matches[position]), None)
            if denied is None or not side.opposed.isdisjoint(clause):
                continue
            # A summary often leaves out a wish or a hedge, and is none the less true.
            is_implied = statement.negators_in(clause) == {IMPLIED_NOT}
            if is_implied and not (self._is_broad or self._is_parallel):
                continue
            matches = side.matches[denied]
            if any(match in other_clause for match in matches for other_clause in other_scopes):
                continue
            # A word of blame may say the same as a denial: `a poor signal`, `slept badly`.
            beside = [match + step for match in matches for step in (-1, 1)]
            if any(self._is_leftover_blame(other, position) for position in beside):
                continue
            # A word with no match may hold the denial: `did not recall`, `slipped his mind`.
            reach = 1 if other.unmatched else 3
            is_sure = denied in scope[:reach]
            are_assertions = statement.is_assertion() and other.statement.is_assertion()
            if are_assertions and statement.is_assertion(clause.start):
                if is_sure:
                    yield 1
                elif self._is_parallel:
                    yield _UNSURE
            elif is_sure and self._is_parallel and unmatched_count <= 2:
                yield 1

    def _denying_scopes(self, side: _Side) -> dict[range, list[int]]:
        """Return a side's negation scopes, without those that reassure, as `no trouble` does."""
        return {
            clause: scope
            for clause, scope in side.statement.negation_scopes.items()
            if not (scope and self._is_leftover_blame(side, scope[0]))
        }

    def _is_leftover_blame(self, side: _Side, position: int) -> bool:
        """Return whether the word at `position` is left over, and blames or is a privative."""
        if not self._is_broad or position not in side.leftover:
            return False
        statement = side.statement
        blames = self._relations.valence(statement.entry(position)) < 0
        return blames or statement.is_privative(position)

    def _has_privative(self, side: _Side) -> bool:
        """Return whether a sentence with no negation denies by a privative that is left over.

        That must stand shortly before a matched word, or last.
        """
        if not self._is_broad or side.statement.negation_scopes:
            return False
        for position in filter(side.statement.is_privative, side.leftover):
            following = [each for each in side.matches if each > position]
            if not following or any(side.matches[each] for each in following[:2]):
                return True
        return False

    def _say_opposite_things(self) -> bool:
        """Return whether the sentences have opposite words, and nothing cancels that.

        `not safe` agrees with `dangerous`, and `A bought from B` with `B sold to A`.
        """
        first = self._first.statement
        second = self._second.statement
        return any(
            first.is_in_negative_clause(i) == second.is_in_negative_clause(j)
            and self._are_alike_around(i, j)
            and not _subjects_change(first.roles(i), second.roles(j))
            for i, j in self._opposites
        )

    def _are_alike_around(self, i: int, j: int) -> bool:
        """Return whether two words share a neighbour, or little else tells the sentences apart."""
        first_neighbours = self._first.statement.content_neighbours(i)
        their_matches = {match for each in first_neighbours for match in self._first.matches[each]}
        if not their_matches.isdisjoint(self._second.statement.content_neighbours(j)):
            return True
        return len(self._second.unmatched) <= 1 and len(self._second.matches) <= 4

    def _numbers_differ(self) -> float:
        """Return how surely the sentences give different numbers for one thing."""
        first = self._first.statement
        second = self._second.statement
        margin = _ROUGH_MARGIN if _has_rough_number(first) or _has_rough_number(second) else 0

        def differ(some: set[float], others: set[float]) -> bool:
            return all(abs(a - b) > margin * max(abs(a), abs(b)) for a in some for b in others)

        first_values = set(first.numbers.values())
        second_values = set(second.numbers.values())
        first_has_own = any(differ({value}, second_values) for value in first_values)
        second_has_own = any(differ({value}, first_values) for value in second_values)
        are_new = first_has_own and second_has_own
        slots = [
            slot
            for slot in first.numbers_by_slot.keys() & second.numbers_by_slot.keys()
            if differ(first.numbers_by_slot[slot], second.numbers_by_slot[slot])
        ]
        if not self._is_parallel:
            has_firm_slot = any(after and (before or after != _EDGE) for before, after in slots)
            return float(are_new and has_firm_slot)
        if any(after not in ("", _EDGE) for _, after in slots):
            return 1
        # With no counted word in common, `60 minutes` may be `one hour`.
        may_change_unit = self._first.unmatched and self._second.unmatched
        if slots and (are_new or first_values == second_values) and not may_change_unit:
            return 1
        return _UNSURE if are_new else 0

    def _roles_are_swapped(self) -> bool:
        """Return whether two words change places around a verb, a comparison or a preposition."""
        first = self._first.statement
        second = self._second.statement
        if self._opposites or min(len(self._first.unmatched), len(self._second.unmatched)) > 1:
            return False
        inventory = first.inventory
        pivots = [
            (i, j)
            for i, matches in self._first.matches.items()
            if inventory.senses(first.words[i], "v") or first.words[i + 1 : i + 2] == ["than"]
            for j in matches[:3]
        ]
        for word in _PREPOSITIONS.intersection(first.words, second.words):
            pivots.append((first.words.index(word), second.words.index(word)))
        return any(
            _SYMMETRIC.isdisjoint(inventory.forms(first.words[i])) and _swap(first, i, second, j)
            for i, j in pivots
        )


def _opposite_function_words(first: Statement, second: Statement) -> Iterator[tuple[int, int]]:
    """Yield the positions of such words as `up` and `down`, in each of the two sentences."""
    only_first = set(first.words) - set(second.words)
    only_second = set(second.words) - set(first.words)
    for pair in _OPPOSITE_FUNCTION_WORDS:
        if pair & only_first and pair & only_second:
            i = first.words.index(min(pair & only_first))
            j = second.words.index(min(pair & only_second))
            same_neighbours = [first.lemma(i + step) == second.lemma(j + step) for step in (-1, 1)]
            # Prepositions have many uses, so they must stand between the same words.
            if all(same_neighbours) or (any(same_neighbours) and not pair <= _PREPOSITIONS):
                yield i, j


def _has_rough_number(statement: Statement) -> bool:
    return any(statement.words[i - 1] in _ROUGH for i in statement.numbers if i > 0)


def _moves(first: Roles, second: Roles) -> dict[tuple[str, str], set[str]]:
    """Return, for an old role and a new one, the lemmas that leave the one for the other."""
    moves = {}
    for old in first:
        for new in second:
            moved = (first[old] - second.get(old, set())) & (second[new] - first.get(new, set()))
            if moved:
                moves[old, new] = moved
    return moves


def _swap(first: Statement, first_pivot: int, second: Statement, second_pivot: int) -> bool:
    """Return whether two words swap roles around the pivots.

    They do if they change places in the same voice, or keep their places in the other voice.
    """
    moves = _moves(first.roles(first_pivot), second.roles(second_pivot))
    is_same_voice = first.is_passive(first_pivot) == second.is_passive(second_pivot)
    in_both = first.positions.keys() & second.positions.keys()

    def change_places(a: str, b: str) -> bool:
        is_before_in_first = first.positions[a] < first.positions[b]
        is_before_in_second = second.positions[a] < second.positions[b]
        return is_before_in_first != is_before_in_second

    return any(
        change_places(a, b) == is_same_voice
        for (old, new), moved in moves.items()
        if _SYMMETRIC.isdisjoint((old, new))
        for a in moved & in_both
        for b in moves.get((new, old), set()) & in_both
    )


def _subjects_change(first: Roles, second: Roles) -> bool:
    """Return whether one word stops being the subject, and another becomes it."""
    moves = _moves(first, second)
    return any(old == _SUBJECT for old, _ in moves) and any(new == _SUBJECT for _, new in moves)
