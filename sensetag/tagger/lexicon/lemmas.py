"""The lemma of a span. Its class decides: `saw` is `see` in verb.perception, but not as a tool."""

from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix

from sensetag.corpora.labels import chunks
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import spelling, without_accents, word_key
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.morphology import ADJECTIVE, ADVERB, ANY_POS, NOUN, VERB

_REMEMBERED_SPANS = 1 << 17
_POS_MASKS = {"noun": NOUN, "verb": VERB, "adj": ADJECTIVE, "adv": ADVERB}


class Lemmatiser:
    """Lemmas are in lower case. A word that the lexicon lacks is its own lemma."""

    def __init__(self, lexicon: Lexicon | None) -> None:
        self._lexicon = lexicon
        self._spelling = lexicon.spelling if lexicon else spelling
        self.of_span = lru_cache(_REMEMBERED_SPANS)(self._of_span)
        self.span_lemma = lru_cache(_REMEMBERED_SPANS)(self._span_lemma)

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Lemmatiser":
        """Return the lemmatiser of the model that tagged the sentences, or one with no lexicon."""
        own = sentences[0].lemmatiser if sentences else None
        return own if isinstance(own, cls) else cls(None)

    def __call__(self, sentence: Sentence) -> list[str]:
        keys = [self._spelling(form).lower() for form in sentence.forms]
        lemmas = self._restore_accents(sentence.forms, keys)
        for start, stop, supersense in chunks(sentence.labels or ()):
            lemmas[start:stop] = self.of_span(tuple(sentence.forms[start:stop]), supersense)
        return lemmas

    def _span_lemma(self, supersense: str, *forms: str) -> str:
        """Return a span's lemma as one string. Flat arguments make the cache's key cheap."""
        return " ".join(self._of_span(forms, supersense))

    def _of_span(self, forms: Sequence[str], supersense: str) -> Sequence[str]:
        return self._restore_accents(forms, self._look_up(forms, supersense))

    def _restore_accents(self, forms: Sequence[str], lemmas: list[str]) -> list[str]:
        """Return the lemmas of `forms`, with any accents that the lexicon's spelling dropped."""
        if self._lexicon and self._lexicon.ignores_accents:
            return list(map(_with_accents_of, forms, lemmas))
        return lemmas

    def _look_up(self, forms: Sequence[str], supersense: str) -> list[str]:
        """Return the lemma of each of a span's forms, as the lexicon spells it."""
        keys = [self._spelling(form).lower() for form in forms]
        lexicon = self._lexicon
        if lexicon is None:
            return keys
        pos = _POS_MASKS.get(supersense.partition(".")[0], ANY_POS)
        # A unit is inflected at either end: took place, ice creams.
        ends = (0, len(keys) - 1) if len(keys) > 1 else (0,)
        variants = [
            [*keys[:end], lemma, *keys[end + 1 :]]
            for end in ends
            for lemma, mask in lexicon.morphology.candidates(keys[end])
            if mask & pos
        ]
        known = [variant for variant in variants if lexicon.pos_mask(" ".join(variant)) & pos]
        if not known:
            return keys
        if lexicon.pos_mask(" ".join(keys)) & pos:
            known.insert(0, keys)
        # Jones is no plural, unless Jone could be what it is here.
        is_name = pos == NOUN and forms[-1][:1].isupper()
        if len(known) == 1 and not is_name:
            return known[0]
        weights = [lexicon.weights(" ".join(variant), supersense, pos) for variant in known]
        best = weights.index(max(weights))
        weight_in_class, _ = weights[best]
        return known[best] if weight_in_class or not is_name else keys


def _with_accents_of(form: str, lemma: str) -> str:
    """Return the lemma with the accents of the form's stem: `café`, for `cafés` and `cafe`."""
    written = word_key(form)
    if lemma == written:
        return lemma
    stem = commonprefix([without_accents(written), lemma])  # noqa: RUF071
    return written[: len(stem)] + lemma[len(stem) :]
