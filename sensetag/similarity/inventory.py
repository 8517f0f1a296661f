"""The sense inventory: from words as they are written to their WordNet lemmas and senses."""

from dataclasses import asdict
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from sensetag.corpora.text.words import without_accents, word_key
from sensetag.corpora.wordnet.graph import PARTS_OF_SPEECH, Tables, WordNet
from sensetag.tagger.lexicon import synset_numbers
from sensetag.tagger.lexicon.morphology import ANY_POS, POS_OF_MASK, Morphology
from sensetag.tagger.lexicon.synsets import Glosses

_CACHED_LOOKUPS = 1 << 18
# A sense is common if it is one of the first two of its PoS, or has this share of the tag counts.
_COMMON_SHARE = 0.05


def as_lemma(text: str) -> str:
    """Return a text spelt as WordNet's lemmas are, such as `hot_dog`."""
    return "_".join(word_key(text).split())


class Inventory:
    """WordNet with English inflections. Its lookups are cached."""

    def __init__(self, wordnet: WordNet) -> None:
        self.wordnet = wordnet
        stored = wordnet.derived("inflections", lambda: Tables({}, asdict(Morphology.english())))
        self._morphology = Morphology(**stored.lists)
        self._lemmas_by_pos = lru_cache(_CACHED_LOOKUPS)(self._find_lemmas)
        self.senses = lru_cache(_CACHED_LOOKUPS)(self._senses)
        self.forms = lru_cache(_CACHED_LOOKUPS)(self._forms)
        self.common_synsets = lru_cache(_CACHED_LOOKUPS)(self._common_synsets)

    def lemmas(self, form: str, parts_of_speech: str) -> list[str]:
        """Return the lemmas that a form may have: for each PoS in turn, the commonest first."""
        by_pos = self._lemmas_by_pos(form)
        return [lemma for pos in parts_of_speech for lemma in by_pos.get(pos, ())]

    def _find_lemmas(self, form: str) -> dict[str, list[str]]:
        """Return a form's lemmas by PoS letter, such as `see` and `saw` for the verb `saw`."""
        pos_masks = {form: ANY_POS}
        words = form.split("_")
        # `gave up` inflects its first word, and `hot dogs` its last.
        for position in sorted({0, len(words) - 1}):
            if words[position].endswith("ss"):
                continue
            for base, pos_mask in self._morphology.candidates(words[position]):
                candidate = "_".join([*words[:position], base, *words[position + 1 :]])
                pos_masks[candidate] = pos_masks.get(candidate, 0) | pos_mask
        by_pos: dict[str, list[str]] = {}
        for lemma in filter(self.wordnet.has_lemma, pos_masks):
            for pos in POS_OF_MASK[pos_masks[lemma]]:
                if self.wordnet.senses(lemma, pos):
                    by_pos.setdefault(pos, []).append(lemma)
        for pos, lemmas in by_pos.items():
            if len(lemmas) > 1:
                lemmas.sort(key=partial(self._tag_count, pos=pos), reverse=True)
        return by_pos

    def _tag_count(self, lemma: str, pos: str) -> int:
        return int(self.wordnet.tag_counts[self.wordnet.senses(lemma, pos)].sum())

    def _senses(self, text: str, parts_of_speech: str = PARTS_OF_SPEECH) -> tuple[int, ...]:
        """Return the senses of every lemma that a text may be a form of, hyphenated or not."""
        form = as_lemma(text).replace("_-_", "-").replace("_'s", "'s")
        spellings = [form, form.replace("-", "_"), form.replace("_", "-"), form.replace("-", "")]
        # WordNet has `cafe` for `café`.
        spellings.append(without_accents(form))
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
        """Return a word as written, and the lemmas that it may be a form of."""
        return sorted({word, *self.lemmas(word, "nva")})

    def _common_synsets(self, text: str) -> frozenset[int]:
        """Return the synsets of a text's common senses."""
        senses = list(self.senses(text))
        counts = self.wordnet.tag_counts[senses]
        is_early = self.wordnet.sense_numbers[senses] <= 2
        is_frequent = counts > _COMMON_SHARE * counts.sum()
        return frozenset(self.wordnet.synset_of_sense[senses][is_early | is_frequent].tolist())

    def commonest_synset(self, text: str) -> int | None:
        """Return the synset of a text's most frequent sense, or None if WordNet lacks the text."""
        senses = self.senses(text)
        if not senses:
            return None
        commonest = max(senses, key=lambda sense: int(self.wordnet.tag_counts[sense]))
        return int(self.wordnet.synset_of_sense[commonest])

    @cached_property
    def synset_vectors(self) -> NDArray[np.int8]:
        """The built-in vectors of the glosses, shape (synsets, width), at a length of 127."""

        def build() -> Tables:
            numbers = synset_numbers(map(self.wordnet.offset_id, range(len(self.wordnet))))
            vectors = Glosses.builtin().of(numbers)
            vectors *= 127 / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
            return Tables({"vectors": np.rint(vectors).astype(np.int8)}, {})

        return self.wordnet.derived("gloss vectors", build).arrays["vectors"]

    def gloss(self, synset: int) -> str:
        """Return the text that stands for a synset: its words, then its definition."""
        return f"{', '.join(self.wordnet.synonyms(synset))}: {self.wordnet.definition(synset)}"

    def word(self, sense: int) -> str:
        """Return a sense's lemma, with spaces."""
        return self.wordnet.key(sense).partition("%")[0].replace("_", " ")
