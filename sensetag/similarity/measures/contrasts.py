"""Finds where two texts on one subject say different things, and lowers their score."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from sensetag.corpora.text.languages.base import word_set
from sensetag.similarity.measures.fragments import Family, Fragments
from sensetag.similarity.measures.statements import EDGE, PREPOSITIONS, SUBJECT, Roles, Statement
from sensetag.similarity.regressors import MAX_SCORE
from sensetag.similarity.relations import Relations, Synsets
from sensetag.similarity.vectors import Array, count_items, normalise

KINDS = ("negation", "opposites", "numbers", "roles")

# In a text of more sentences, one sentence's contrast counts for less.
_SHORT_TEXT_SENTENCES = 5
# From the first share of other words in common to the second, a contrast becomes sure.
_SHARED_WORDS = (0.3, 0.7)
# Sentences are parallel if each has this share of its words in the other. Between those that are
# not, such as a sentence and its summary, a contrast needs more evidence.
_PARALLEL_SHARE = 0.65
_UNSURE = 0.4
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
    inventory = side.resources.inventory
    rules = side.resources.rules
    return [Statement.read(text, inventory, rules) for text in side.sentence_texts[row]]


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
    def align(cls, statement: Statement, other: Statement) -> "_Side":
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
        # Looser relations hold by chance between long texts, such as a sentence and its summary.
        is_broad = relations.is_broad and self._differ_little()
        are_opposites = relations.are_loose_opposites if is_broad else relations.are_opposites
        # The positions of opposite words, in the first sentence and in the second.
        self._opposites = [
            (i, j)
            for i, j in product(self._first.unmatched, self._second.unmatched)
            if are_opposites(first.entry(i), second.entry(j))
        ]
        self._opposites += _opposite_function_words(first, second)
        if is_broad:
            self._match_near_synonyms(relations)
        self._first.opposed.update(i for i, _ in self._opposites)
        self._second.opposed.update(j for _, j in self._opposites)
        self._is_parallel = min(self._first.cover, self._second.cover) >= _PARALLEL_SHARE

    def _differ_little(self) -> bool:
        """Return whether the sentences are of like length, and each has few words of its own."""
        sides = (self._first, self._second)
        fewer, more = sorted(len(side.matches) for side in sides)
        return more < 2 * fewer and all(len(side.unmatched) <= _FEW_WORDS for side in sides)

    def _match_near_synonyms(self, relations: Relations) -> None:
        """Match the words that are left over, and have no opposite, with their near synonyms."""
        first_left = set(self._first.unmatched) - {i for i, _ in self._opposites}
        second_left = set(self._second.unmatched) - {j for _, j in self._opposites}
        for i, j in product(sorted(first_left), sorted(second_left)):
            first_word = self._first.statement.entry(i)
            if relations.are_near_synonyms(first_word, self._second.statement.entry(j)):
                self._first.matches[i].append(j)
                self._second.matches[j].append(i)

    def contrasts(self) -> Sequence[float]:
        """Return how surely, from 0 to 1, the sentences have each of the KINDS of contrast."""
        shared = max(self._first.cover, self._second.cover)
        weight = float(np.interp(shared, _SHARED_WORDS, (0, 1)))
        if weight == 0:
            return [0] * len(KINDS)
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
        """Yield, for each negation of `side`, how surely it denies what `other` says."""
        statement = side.statement
        unmatched_count = len(side.unmatched) + len(other.unmatched)
        # With the same content words, the count decides, wherever the negations stand.
        if unmatched_count == 0 and statement.negation_count > other.statement.negation_count:
            yield 1
        for clause, scope in statement.negation_scopes.items():
            denied = next((position for position in scope if side.matches[position]), None)
            if denied is None or not side.opposed.isdisjoint(clause):
                continue
            if any(map(other.statement.is_in_negative_clause, side.matches[denied])):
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
            has_firm_slot = any(after and (before or after != EDGE) for before, after in slots)
            return float(are_new and has_firm_slot)
        if any(after not in ("", EDGE) for _, after in slots):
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
        for word in PREPOSITIONS.intersection(first.words, second.words):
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
            if all(same_neighbours) or (any(same_neighbours) and not pair <= PREPOSITIONS):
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
    return any(old == SUBJECT for old, _ in moves) and any(new == SUBJECT for _, new in moves)
