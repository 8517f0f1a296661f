"""How well one word can stand for another, by WordNet. Siblings, such as goat and cat, cannot."""

from collections.abc import Sequence
from functools import lru_cache

from sensetag.corpora.wordnet.graph import gloss_words
from sensetag.similarity.antonyms import listed_synonyms, neighbours
from sensetag.similarity.inventory import Inventory

# A lemma or a synset.
Key = str | int
_SYNONYM, _HYPERNYM, _RELATED, _SECOND_HYPERNYM, _IN_DEFINITION = 1.0, 0.85, 0.75, 0.6, 0.6
# A synset with more relations than this says little about each.
_MAX_RELATIONS = 15


class Kinship:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory, self._wordnet = inventory, inventory.wordnet
        self._kin = lru_cache(1 << 15)(self._find_kin)

    def best_matches(self, words: Sequence[str], others: Sequence[str]) -> list[float]:
        """For each of `words`, from 0 to 1, its closest tie to any of `others`."""
        theirs = {key for word in others for key in self._keys(word)}
        their_kin = [self._kin(word) for word in others]
        return [
            max(
                0,
                *(self._kin(word)[key] for key in theirs & self._kin(word).keys()),
                *(kin.get(key, 0) for key in self._keys(word) for kin in their_kin),
            )
            for word in words
        ]

    def _keys(self, word: str) -> list[Key]:
        return [*self._inventory.forms(word), *self._inventory.common_synsets(word)]

    def _find_kin(self, word: str) -> dict[Key, float]:
        wordnet, forms = self._wordnet, self._inventory.forms
        synsets = self._inventory.common_synsets(word)
        parents = [x for each in synsets for x in neighbours(wordnet.hypernyms, each)]
        related = [neighbours(wordnet.related, each) for each in synsets]
        defining = (x for each in synsets for x in gloss_words(wordnet.definition(each)))
        # The closer ties come later, and so win.
        ties: list[tuple[float, Sequence[Key]]] = [
            (_IN_DEFINITION, [lemma for each in defining for lemma in forms(each)]),
            (
                _SECOND_HYPERNYM,
                [x for each in parents for x in neighbours(wordnet.hypernyms, each)],
            ),
            (_RELATED, [x for each in related if len(each) <= _MAX_RELATIONS for x in each]),
            (_RELATED, listed_synonyms(forms(word))),
            (_HYPERNYM, parents),
            (_SYNONYM, self._keys(word)),
        ]
        return {key: tie for tie, keys in ties for key in keys}
