"""Reads off a sentence's word order what it denies, what it counts, and who does what."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from sensetag.corpora.text.languages.english import STOP_WORDS
from sensetag.similarity.inventory import Inventory
from sensetag.similarity.numerals import join_numbers
from sensetag.wordspace.tokens import split_words


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEGATORS = word_set(
    "not n't no non never nobody nothing none nowhere neither nor without cannot can't won't dont "
    "cant doesnt didnt isnt wasnt arent hardly barely scarcely rarely seldom lack lacks lacked "
    "lacking"
)
_IMPLIED_NEGATION = re.compile(
    r"\b((fail|refus|declin|neglect)(e?s|ed|e|ing)?|unable|impossible|unlikely|yet)(?= to )"
    r"|\b(free|devoid|opposite) (of|from)\b|\bden(y|ies|ied)\b|\bno (one|longer)\b"
    r"|\b(false|untrue)(?= that )"
)
_IDLE_NEGATION = re.compile(
    r"\b(not (only|just|merely|to mention)|or not|(no|without( a)?) (doubt|matter|wonder|less)"
    r"|nothing but|none other|not (much )?(more|less) than"
    r"|^no(?= (i|you|he|she|it|we|they|the|that|this|thanks)\b))\b"
)
_CLAUSE_OPENERS = word_set(
    "and but so yet if because while although though unless until since when where which who"
)
_NOT_ASSERTING = word_set(
    "if unless though although when where what why how is are can does did would should will"
)
PREPOSITIONS = word_set(
    "of in on at by for with about against between into through during before after to from over "
    "under upon onto within without among across along around via than above below behind because"
)
_BE = word_set("be am is are was were been being 's 're 'm get gets got")
_PERSONS = {"me": "i", "him": "he", "her": "she", "us": "we", "them": "they"}
_PERSONS |= {word: word for word in (*_PERSONS.values(), "you", "it")}
# The role of what stands before a verb, and of what follows it with no preposition.
SUBJECT, OBJECT = "subject", "object"
EDGE = "|"
Roles = dict[str, set[str]]
# How far to each side of a verb, and of a preposition, its arguments are looked for.
_VERB_REACH, _PREPOSITION_REACH = 10, 4
_PARTICLES = word_set("up down out off away back")


@dataclass(frozen=True)
class Statement:
    """The words of a sentence, in lower case. A number is one word, however it was written."""

    words: list[str]
    numbers: dict[int, float]
    inventory: Inventory

    @classmethod
    def read(cls, sentence: str, inventory: Inventory) -> Statement:
        text = " ".join(split_words(re.sub(r"(?<!\S)[-−](?=\.?\d)", "minus ", sentence)))
        text = _IMPLIED_NEGATION.sub("not", _IDLE_NEGATION.sub("", text))
        return cls(*join_numbers(text.split()), inventory)

    @cached_property
    def content(self) -> list[int]:
        """The places of the content words."""
        return [
            at
            for at, word in enumerate(self.words)
            if word not in STOP_WORDS and word not in _NEGATORS and at not in self.numbers
        ]

    @cached_property
    def clauses(self) -> list[range]:
        starts = [at for at, word in enumerate(self.words) if at and word in _CLAUSE_OPENERS]
        return list(map(range, [0, *starts], [*starts, len(self.words)]))

    @cached_property
    def keys(self) -> dict[int, set[str | int]]:
        """The lemmas and the common synsets of each content word."""
        forms, synsets = self.inventory.forms, self.inventory.common_synsets
        return {at: {*forms(self.words[at]), *synsets(self.entry(at))} for at in self.content}

    @cached_property
    def places(self) -> dict[str, int]:
        """The place of each lemma that occurs once."""
        lemmas = list(map(self.lemma, range(len(self.words))))
        return {lemma: at for at, lemma in enumerate(lemmas) if lemmas.count(lemma) == 1}

    def neighbours(self, place: int) -> list[int]:
        """The nearest content word on each side."""
        before = [at for at in self.content if at < place]
        return before[-1:] + [at for at in self.content if at > place][:1]

    def asserts(self, start: int) -> bool:
        """Whether the clause that starts here is no question, condition or aside."""
        return _NOT_ASSERTING.isdisjoint(self.words[start : start + 1])

    @cached_property
    def scopes(self) -> dict[range, list[int]]:
        """For each negative clause, the content words that it denies: those after the negation."""
        scopes = {}
        for clause in self.clauses:
            if negators := [at for at in clause if self.words[at] in _NEGATORS]:
                content = [at for at in self.content if at in clause]
                # `He knows nothing` denies what came before.
                scopes[clause] = [at for at in content if at > negators[0]] or content[::-1]
        return scopes

    @property
    def negations(self) -> int:
        return sum(word in _NEGATORS and word != "nor" for word in self.words)

    def is_in_negative_clause(self, place: int) -> bool:
        return any(place in clause for clause in self.scopes)

    def entry(self, place: int) -> str:
        """A word as WordNet lists it, which for a verb may be with its particle: `went out`."""
        word, *following = self.words[place : place + 2]
        is_phrasal = _PARTICLES.intersection(following) and self.inventory.senses(
            phrase := f"{word} {following[0]}", "v"
        )
        return phrase if is_phrasal else word

    def lemma(self, place: int) -> str:
        """The same for all the forms of a word, and EDGE outside the sentence."""
        if not 0 <= place < len(self.words):
            return EDGE
        word = self.words[place]
        return _PERSONS.get(word) or min(self.inventory.forms(word), key=lambda x: (len(x), x))

    @cached_property
    def counts(self) -> dict[tuple[str, str], set[float]]:
        """The numbers, by the lemma before them, the one after them, and both. `a` is one."""
        counts: dict[tuple[str, str], set[float]] = defaultdict(set)
        for at, word in enumerate(self.words):
            before, after = self.lemma(at - 1), self.lemma(at + 1)
            if at in self.numbers:
                for key in (before, ""), ("", after), (before, after):
                    counts[key].add(self.numbers[at])
            elif word in ("a", "an") and at + 1 not in self.numbers:
                counts["", after].add(1)
        return counts

    def roles(self, pivot: int) -> Roles:
        """The lemmas around a verb or a preposition, by role. A passive is made active."""
        roles: Roles = defaultdict(set)
        is_passive = self.is_passive(pivot)
        reach = _PREPOSITION_REACH if self.words[pivot] in PREPOSITIONS else _VERB_REACH
        before = range(max(pivot - reach, 0), pivot)
        after = range(pivot + 1, min(pivot + 1 + reach, len(self.words)))
        for places, role in ((before, OBJECT if is_passive else SUBJECT), (after, OBJECT)):
            for at in places:
                word = self.words[at]
                if word in PREPOSITIONS or (word in ("and", "or") and at > pivot):
                    role = SUBJECT if is_passive and word == "by" and at > pivot else word
                elif word in _PERSONS or word not in STOP_WORDS:
                    roles[role].add(self.lemma(at))
        return roles

    def is_passive(self, pivot: int) -> bool:
        word = self.words[pivot]
        lemmas = self.inventory.lemmas(word, "v")
        if not lemmas or word.endswith(("ing", "s")):
            return False
        after_be = not _BE.isdisjoint(self.words[max(pivot - 3, 0) : pivot])
        return after_be or self.words[pivot + 1 : pivot + 2] == ["by"]
