"""Takes words as they are written to their WordNet senses."""

from dataclasses import asdict
from functools import lru_cache

from sensetag.corpora.text.words import word_key
from sensetag.corpora.wordnet.graph import PARTS_OF_SPEECH, Tables, WordNet
from sensetag.similarity.antonyms import Antonyms, are_listed_opposites
from sensetag.tagger.lexicon.morphology import POS_LETTERS, Morphology

_REMEMBERED_LOOKUPS = 1 << 18


def lemma_key(text: str) -> str:
    return "_".join(word_key(text).split())


class Inventory:
    """WordNet with its inflections."""

    def __init__(self, wordnet: WordNet) -> None:
        self.wordnet = wordnet
        stored = wordnet.derived("inflections", lambda: Tables({}, asdict(Morphology.english())))
        self._morphology = Morphology(**stored.lists)
        self.lemmas = lru_cache(_REMEMBERED_LOOKUPS)(self._lemmas)
        self.senses = lru_cache(_REMEMBERED_LOOKUPS)(self._senses)
        self.forms = lru_cache(_REMEMBERED_LOOKUPS)(self._forms)
        self.common_synsets = lru_cache(_REMEMBERED_LOOKUPS)(self._common_synsets)
        self.antonyms = Antonyms(wordnet)

    def _lemmas(self, key: str, pos: str) -> list[str]:
        """The lemmas that a key may stand for, such as `see` and `saw`, the commonest first."""
        words, mask = key.split("_"), 1 << POS_LETTERS.index(pos)
        # `gave up` inflects its first word, and `hot dogs` its last.
        candidates = [
            "_".join([*words[:place], base, *words[place + 1 :]])
            for place in sorted({0, len(words) - 1})
            for base, allowed in self._morphology.candidates(words[place])
            if allowed & mask and not words[place].endswith("ss")
        ]
        senses = {lemma: self.wordnet.senses(lemma, pos) for lemma in [key, *candidates]}
        found = [lemma for lemma in senses if senses[lemma]]
        if len(found) < 2:
            return found
        return sorted(found, key=lambda lemma: -int(self.wordnet.tag_counts[senses[lemma]].sum()))

    def _senses(self, text: str, parts_of_speech: str = PARTS_OF_SPEECH) -> tuple[int, ...]:
        """The senses of every lemma that a text may be a form of, hyphenated or not."""
        key = lemma_key(text).replace("_-_", "-").replace("_'s", "'s")
        spellings = [key, key.replace("-", "_"), key.replace("_", "-"), key.replace("-", "")]
        for spelling in dict.fromkeys(spellings):
            senses = [
                sense
                for pos in parts_of_speech
                for lemma in self.lemmas(spelling, pos)
                for sense in self.wordnet.senses(lemma, pos)
            ]
            if senses:
                return tuple(senses)
        return ()

    def _forms(self, word: str) -> list[str]:
        """A word as written, and the lemmas that it may be a form of."""
        return sorted({word, *(lemma for pos in "nva" for lemma in self.lemmas(word, pos))})

    def _common_synsets(self, text: str) -> frozenset[int]:
        """Those of the first senses in each part of speech, and of any that is often met."""
        senses = list(self.senses(text))
        counts = self.wordnet.tag_counts[senses]
        is_common = (self.wordnet.sense_numbers[senses] <= 2) | (counts > 0.05 * counts.sum())
        return frozenset(self.wordnet.synset_of_sense[senses][is_common].tolist())

    def is_verb(self, word: str) -> bool:
        return bool(self.senses(word, "v"))

    def are_opposites(self, first: str, second: str) -> bool:
        """By WordNet's antonyms, by a prefix, or by a short list."""
        shorter, longer = sorted((first, second), key=len)
        if len(shorter) > 3 and longer in (x + shorter for x in ("un", "non", "dis", "anti")):
            return True
        if are_listed_opposites(self.forms(first), self.forms(second)):
            return True
        return self.antonyms.are_opposed(self.common_synsets(first), self.common_synsets(second))

    def gloss(self, synset: int) -> str:
        """The text that stands for a synset: its words, then its definition."""
        return f"{', '.join(self.wordnet.synonyms(synset))}: {self.wordnet.definition(synset)}"

    def word(self, sense: int) -> str:
        return self.wordnet.key(sense).partition("%")[0].replace("_", " ")
