"""How two words are related: how well one stands for the other, and whether they are opposites."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.wordnet.graph import PARTS_OF_SPEECH, gloss_words, neighbours
from sensetag.similarity.inventory import Inventory
from sensetag.similarity.rules import Rules
from sensetag.similarity.vectors import Array, normalise

# A lemma or a synset.
Key = str | int
Synsets = frozenset[int]

# How well a word stands for another, by their tie. Siblings, such as goat and cat, have none.
_SYNONYM = 1.0
_HYPERNYM = 0.85
_RELATED = 0.75
_SECOND_HYPERNYM = 0.6
_IN_DEFINITION = 0.6
# A synset with more relations than this says little about each.
_MAX_RELATIONS = 15
_CACHED_WORDS = 1 << 15
_POS_OF_SUPERSENSE = [name.partition(".")[0] for name in SUPERSENSES]
# A word praises or blames if its valence is this far from 0.
_CLEAR_VALENCE = 0.4
_VALENCE_PENALTY = 3
# A word leans to a pole by its cosine with it, less this share of its cosine with the other.
_OTHER_POLE_SHARE = 0.6
# How far opposites lean, by their part of speech. Other words than adjectives often lean by chance.
_CLEAR_LEAN = {"ar": 0.25, "v": 0.31, "n": 0.31}
# Words whose vectors have this cosine may stand for each other.
_CLOSE_COSINE = 0.4
_NEGATIVE_PREFIXES = ("un", "non", "dis", "anti")
# These negate only adjectives: `impolite`, but `import`.
_ADJECTIVE_PREFIXES = ("in", "im", "il", "ir")
# The endings of adverbs and nouns, each with that of its adjective.
_ADJECTIVE_ENDINGS = (("ly", ""), ("ily", "y"), ("ly", "le"), ("ness", ""), ("iness", "y"))


class _Profile(NamedTuple):
    """What a word is, and what is close enough to stand for it.

    Attributes:
        lemmas: Its forms and, by broad rules, the adjective that it comes from.
        synsets: Their common synsets.
        own_keys: Those lemmas and synsets together.
        near_keys: Those, and its near synonyms, hypernyms and derivations.
    """

    lemmas: set[str]
    synsets: Synsets
    own_keys: set[Key]
    near_keys: set[Key]

    def is_near(self, other: "_Profile") -> bool:
        return bool(self.own_keys & other.near_keys or other.own_keys & self.near_keys)


class Relations:
    """Relations between words as written, from WordNet and from the scales of the `rules`."""

    def __init__(self, inventory: Inventory, rules: Rules) -> None:
        self.is_broad = rules.is_broad
        self._inventory = inventory
        self._wordnet = inventory.wordnet
        self._judgements = list(map(_poles, rules.judgements))
        self._scales = [*map(_poles, rules.scales), *self._judgements]
        self._same_pole: dict[str, set[str]] = defaultdict(set)
        self._other_pole: dict[str, set[str]] = defaultdict(set)
        for high, low in self._scales:
            _link(self._same_pole, high, high)
            _link(self._same_pole, low, low)
            _link(self._other_pole, high, low)
        self._ties = lru_cache(_CACHED_WORDS)(self._find_ties)
        self._profile = lru_cache(_CACHED_WORDS)(self._find_profile)
        self._synset_shares = lru_cache(_CACHED_WORDS)(self._find_synset_shares)
        self._vector = lru_cache(_CACHED_WORDS)(self._find_vector)
        self._with_opposites = lru_cache(_CACHED_WORDS)(self._find_opposites)

    def lemma_matches(self, words: Sequence[str], others: Sequence[str]) -> list[float]:
        """Return, for each of `words`, 1 if it shares a lemma with any of `others`, and else 0."""
        forms = self._inventory.forms
        other_lemmas = {lemma for other in others for lemma in forms(other)}
        return [0 if other_lemmas.isdisjoint(forms(word)) else 1 for word in words]

    def closest_ties(self, words: Sequence[str], others: Sequence[str]) -> list[float]:
        """Return, for each of `words`, its closest tie to any of `others`, from 0 to 1."""
        other_keys = {key for other in others for key in self._keys(other)}
        other_ties = [self._ties(other) for other in others]
        closest = []
        for word in words:
            ties = self._ties(word)
            keys = self._keys(word)
            outgoing = [ties[key] for key in ties.keys() & other_keys]
            incoming = [each[key] for each in other_ties for key in each.keys() & keys]
            closest.append(max([0, *outgoing, *incoming]))
        return closest

    def _keys(self, word: str) -> list[Key]:
        return [*self._inventory.forms(word), *self._inventory.common_synsets(word)]

    def _find_ties(self, word: str) -> dict[Key, float]:
        """Return the lemmas and synsets that a word is tied to, with the strength of each tie."""
        wordnet = self._wordnet
        forms = self._inventory.forms
        synsets = self._inventory.common_synsets(word)
        parents = _follow(wordnet.hypernyms, synsets)
        defining = [each for synset in synsets for each in gloss_words(wordnet.definition(synset))]
        specific = [
            synset
            for synset in synsets
            if len(neighbours(wordnet.related, synset)) <= _MAX_RELATIONS
        ]
        # The closer ties come later, and so win.
        ties: list[tuple[float, Iterable[Key]]] = [
            (_IN_DEFINITION, [lemma for each in defining for lemma in forms(each)]),
            (_SECOND_HYPERNYM, _follow(wordnet.hypernyms, parents)),
            (_RELATED, _follow(wordnet.related, specific)),
            (_RELATED, [each for form in forms(word) for each in self._same_pole.get(form, ())]),
            (_HYPERNYM, parents),
            (_SYNONYM, self._keys(word)),
        ]
        return {key: strength for strength, keys in ties for key in keys}

    def synonym_matches(self, words: Sequence[str], others: Sequence[str]) -> list[float]:
        """Return, for each of `words`, 1 if it is a near synonym of any of `others`, and else 0."""
        profiles = list(map(self._profile, others))
        return [1 if any(map(self._profile(word).is_near, profiles)) else 0 for word in words]

    def are_near_synonyms(self, first: str, second: str) -> bool:
        """Return whether one word is a near synonym, a derivation or a kind of the other."""
        return self._profile(first).is_near(self._profile(second))

    def _find_profile(self, word: str) -> _Profile:
        wordnet = self._wordnet
        adjectives = self._adjectives_of(word) if self.is_broad else []
        lemmas = {*self._inventory.forms(word), *adjectives}
        synsets = frozenset().union(*map(self._inventory.common_synsets, [word, *adjectives]))
        own_keys: set[Key] = {*lemmas, *synsets}
        near_keys = own_keys | _follow(wordnet.hypernyms, synsets)
        for lemma in lemmas:
            near_keys.update(self._same_pole.get(lemma, ()))
        for synset in synsets:
            # A link to another part of speech is mostly a derivation: `strong`, `strength`.
            pos = self._pos(synset)
            related = neighbours(wordnet.related, synset)
            near_keys.update(each for each in related if self._pos(each) != pos)
        near_keys |= self._with_similar_clusters(self._clusters(synsets))
        return _Profile(lemmas, synsets, own_keys, near_keys)

    def _adjectives_of(self, word: str) -> list[str]:
        """Return the adjective of a word such as `rudely` or `rudeness`, if it has one."""
        candidates = [
            word.removesuffix(ending) + replacement
            for ending, replacement in _ADJECTIVE_ENDINGS
            if word.endswith(ending)
        ]
        return [each for each in candidates if self._wordnet.senses(each, "a")]

    def are_opposites(self, first: str, second: str) -> bool:
        """Return whether two words are opposed by an affix, by a listed scale, or in WordNet."""
        shorter, longer = sorted((first, second), key=len)
        if self._differ_by_affix(shorter, longer):
            return True
        first_profile = self._profile(first)
        second_profile = self._profile(second)
        for lemma in first_profile.lemmas:
            if not second_profile.lemmas.isdisjoint(self._other_pole.get(lemma, ())):
                return True
        return self.are_opposed(first_profile.synsets, second_profile.synsets)

    def are_loose_synonyms(self, first: str, second: str) -> bool:
        """Return whether two words are close in gloss, or are adjectives of one valence."""
        judge_alike = self.valence(first, "ar") * self.valence(second, "ar") > 0
        are_alike = judge_alike or self._are_close(first, second)
        return are_alike and not self.are_loose_opposites(first, second)

    def are_loose_opposites(self, first: str, second: str) -> bool:
        """Return whether two words are opposites, or are opposed in a part of speech of both.

        They are if one praises and the other blames, if they lean to the two poles of one axis, or
        if they are indirect antonyms in any sense: their clusters have opposite heads.
        """
        if self.are_opposites(first, second):
            return True
        pos = self._shared_pos(first, second)
        if pos is None or self.are_near_synonyms(first, second):
            return False
        first_heads = self._clusters(self._synset_shares(first, pos))
        second_heads = self._clusters(self._synset_shares(second, pos))
        if first_heads & second_heads:
            return False
        for heads, others in ((first_heads, second_heads), (second_heads, first_heads)):
            if _follow(self._wordnet.antonyms, heads) & self._with_similar_clusters(others):
                return True
        valences = self.valence(first, pos) * self.valence(second, pos)
        if valences or self._are_close(first, second):
            return valences < 0
        lean = self._lean_apart(self._vector(first, pos), self._vector(second, pos))
        return lean > _CLEAR_LEAN[pos]

    def _are_close(self, first: str, second: str) -> bool:
        return bool(self._vector(first) @ self._vector(second) > _CLOSE_COSINE)

    def _shared_pos(self, first: str, second: str) -> str | None:
        """Return the part of speech that two words likely share. Adverbs count as adjectives."""
        chances = {
            pos: sum(self._synset_shares(first, pos).values())
            * sum(self._synset_shares(second, pos).values())
            for pos in _CLEAR_LEAN
        }
        likeliest = max(chances, key=chances.__getitem__)
        return likeliest if chances[likeliest] else None

    def valence(self, word: str, pos: str = PARTS_OF_SPEECH) -> int:
        """Return 1 for a word that clearly praises, -1 for one that clearly blames, and else 0."""
        valence = self._vector(word, pos) @ self._valence_weights
        return int(np.sign(valence)) if abs(valence) > _CLEAR_VALENCE else 0

    @cached_property
    def _valence_weights(self) -> Array:
        """The ridge regression from the vectors of the rules' judgements to 1 and -1."""
        praise = [word for high, _ in self._judgements for word in high]
        blame = [word for _, low in self._judgements for word in low]
        vectors = np.array([self._vector(word) for word in praise + blame])
        targets = np.repeat([1, -1], [len(praise), len(blame)])
        penalty = _VALENCE_PENALTY * np.eye(vectors.shape[1])
        return np.linalg.solve(vectors.T @ vectors + penalty, vectors.T @ targets)

    def _lean_apart(self, first: Array, second: Array) -> float:
        """Return how far two vectors both lean to opposite poles, on the axis where that is most.

        So `crispy` and `soggy` lean to `dry` and `wet`.
        """
        first_cosines = self._axes @ first
        second_cosines = self._axes @ second
        # Reversing the first dimension swaps the poles.
        first_leans = first_cosines - _OTHER_POLE_SHARE * first_cosines[::-1]
        second_leans = second_cosines - _OTHER_POLE_SHARE * second_cosines[::-1]
        return float(np.minimum(first_leans, second_leans[::-1]).max())

    @cached_property
    def _axes(self) -> Array:
        """Shape (2, axes, width): the unit poles of WordNet's antonyms and of the rules' scales."""
        antonyms = sparse.triu(self._wordnet.antonyms).nonzero()
        poles = []
        for synsets, word_lists in zip(antonyms, zip(*self._scales, strict=True), strict=True):
            listed = [np.sum(list(map(self._vector, words)), axis=0) for words in word_lists]
            poles.append(normalise(np.vstack([self._inventory.synset_vectors[synsets], listed])))
        return np.array(poles, np.float32)

    def _find_vector(self, word: str, pos: str = PARTS_OF_SPEECH) -> Array:
        """Return the unit mean of the gloss vectors of a word's senses."""
        shares = self._synset_shares(word, pos)
        total = np.array(list(shares.values())) @ self._inventory.synset_vectors[list(shares)]
        return np.asarray(normalise(total[None])[0], np.float32)

    def _find_synset_shares(self, word: str, pos: str) -> dict[int, float]:
        """Return the synsets in `pos` of a word or its adjective, with their shares of all uses."""
        wordnet = self._wordnet
        words = [word, *self._adjectives_of(word)]
        senses = [sense for each in words for sense in self._inventory.senses(each)]
        wanted = {sense for each in words for sense in self._inventory.senses(each, pos)}
        uses = wordnet.tag_counts[senses] + 1 / wordnet.sense_numbers[senses]
        shares: dict[int, float] = defaultdict(float)
        for sense, share in zip(senses, uses / uses.sum(), strict=True):
            if sense in wanted:
                shares[int(wordnet.synset_of_sense[sense])] += share
        return shares

    def _with_similar_clusters(self, heads: set[int]) -> set[int]:
        """Return the heads, and those to which WordNet refers from them: `careful`, `cautious`."""
        related = _follow(self._wordnet.related, heads)
        return heads | {synset for synset in related if self._pos(synset) == "adj"}

    def _clusters(self, synsets: Iterable[int]) -> set[int]:
        """Return the head of each adjective among `synsets`. A satellite's is its hypernym."""
        adjectives = [synset for synset in synsets if self._pos(synset) == "adj"]
        hypernyms = self._wordnet.hypernyms
        return {head for each in adjectives for head in neighbours(hypernyms, each) or [each]}

    def _differ_by_affix(self, shorter: str, longer: str) -> bool:
        """Return whether `longer` negates `shorter`, as `unsafe`, `underpaid` and `useless` do."""
        if len(shorter) <= 3:
            return False
        if any(longer == prefix + shorter for prefix in _NEGATIVE_PREFIXES):
            return True
        if not self.is_broad:
            return False
        has_prefix = any(longer == prefix + shorter for prefix in _ADJECTIVE_PREFIXES)
        if has_prefix and self._inventory.senses(longer, "ar"):
            return not self.are_near_synonyms(shorter, longer)
        if longer == "under" + shorter.removeprefix("over") and longer.endswith(("ed", "paid")):
            return True
        return longer == shorter.removesuffix("ful") + "less"

    def are_opposed(self, first: Synsets, second: Synsets) -> bool:
        """Return whether some synsets oppose some others, while no two are near synonyms."""
        first_widened, opposites = self._with_opposites(first)
        second_widened, _ = self._with_opposites(second)
        are_alike = first & second_widened or second & first_widened
        return bool(opposites & second_widened) and not are_alike

    def _find_opposites(self, synsets: Synsets) -> tuple[set[int], set[int]]:
        """Return the synsets with their hypernyms, and the antonyms of all those.

        WordNet opposes few synsets, so a verb or an adjective inherits its hypernym's antonyms.
        """
        wordnet = self._wordnet
        inheriting = [synset for synset in synsets if self._pos(synset) != "noun"]
        widened = {*synsets, *_follow(wordnet.hypernyms, inheriting)}
        return widened, _follow(wordnet.antonyms, widened)

    def _pos(self, synset: int) -> str:
        return _POS_OF_SUPERSENSE[int(self._wordnet.supersenses[synset])]


def _follow(relation: sparse.csr_array, synsets: Iterable[int]) -> set[int]:
    return {target for synset in synsets for target in neighbours(relation, synset)}


def _poles(scale: str) -> tuple[list[str], list[str]]:
    high, low = scale.split("|")
    return high.split(), low.split()


def _link(links: dict[str, set[str]], first: Sequence[str], second: Sequence[str]) -> None:
    """Add to `links` each word of `first` with each of `second`, in both directions."""
    for word in first:
        links[word].update(second)
    for word in second:
        links[word].update(first)
