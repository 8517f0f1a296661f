"""The lemma of a span. Its class decides: `saw` is `see` in verb.perception, but not as a tool."""

from collections.abc import Sequence
from functools import lru_cache

from sensetag.corpora.labels import chunks
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import spelling
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.morphology import ANY_POS

_REMEMBERED_SPANS = 1 << 17
_POS_MASKS = {"noun": 1, "verb": 2, "adj": 4, "adv": 8}


class Lemmatiser:
    """Lemmas are in lower case. A word that the lexicon lacks is its own lemma."""

    def __init__(self, lexicon: Lexicon | None) -> None:
        self._lexicon = lexicon
        self._spelling = lexicon.spelling if lexicon else spelling
        self.of_span = lru_cache(_REMEMBERED_SPANS)(self._of_span)

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Lemmatiser":
        """That of the model which tagged the sentences, or else one with no lexicon."""
        own = sentences[0].lemmatiser if sentences else None
        return own if isinstance(own, cls) else cls(None)

    def __call__(self, sentence: Sentence) -> list[str]:
        lemmas = [self._spelling(form).lower() for form in sentence.forms]
        for start, stop, supersense in chunks(sentence.labels or ()):
            lemmas[start:stop] = self.of_span(tuple(sentence.forms[start:stop]), supersense)
        return lemmas

    def _of_span(self, forms: Sequence[str], supersense: str) -> Sequence[str]:
        keys, lexicon = [self._spelling(form).lower() for form in forms], self._lexicon
        if lexicon is None:
            return keys
        pos = _POS_MASKS.get(supersense.partition(".")[0], ANY_POS)
        # A unit is inflected at either end: took place, ice creams.
        variants = [
            [*keys[:at], lemma, *keys[at + 1 :]]
            for at in ((0, len(keys) - 1) if len(keys) > 1 else (0,))
            for lemma, mask in lexicon.morphology.candidates(keys[at])
            if mask & pos
        ]
        known = variants and [each for each in variants if lexicon.pos_mask(" ".join(each)) & pos]
        if not known:
            return keys
        if lexicon.pos_mask(" ".join(keys)) & pos:
            known.insert(0, keys)
        # Jones is no plural, unless Jone could be what it is here.
        is_name = pos == _POS_MASKS["noun"] and forms[-1][:1].isupper()
        if len(known) == 1 and not is_name:
            return known[0]
        weights = [lexicon.weights(" ".join(each), supersense, pos) for each in known]
        in_class, _ = best = max(weights)
        return known[weights.index(best)] if in_class or not is_name else keys
