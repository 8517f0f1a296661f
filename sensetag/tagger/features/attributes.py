"""What a tagger can know about a word type, each thing declared once.

Stored models hold these attributes' values: add a new name rather than change what one returns.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from sensetag.core.arrays import Integers
from sensetag.corpora.text.words import spelling, word_key
from sensetag.tagger.features.tagsets import OTHER, word_class
from sensetag.tagger.lexicon import Lexicon, Lookup
from sensetag.tagger.lexicon.morphology import ANY_POS, POS_OF_MASK

_CONJUGATIONS = {"are": "are", "arsi": "are", "ere": "ere", "ersi": "ere", "rre": "ere"}
_CONJUGATIONS |= {"orsi": "ere", "ursi": "ere", "ire": "ire", "irsi": "ire"}
_REPEATS = re.compile(r"(.)\1{2,}")


class _ShapeOfCharacter(dict[int, str]):
    def __missing__(self, code: int) -> str:
        sign = chr(code)
        self[code] = (
            "X" if sign.isupper() else "x" if sign.isalpha() else "d" if sign.isdigit() else sign
        )
        return self[code]


_SHAPES = _ShapeOfCharacter()


class Words:
    """Word types, column by column. Lemmas and PoS tags are None where the model reads none."""

    def __init__(
        self,
        forms: Sequence[str],
        lemmas: Sequence[str] | None,
        tags: Sequence[str] | None,
        tagset: str | None,
        lexicon: Lexicon | None,
        extra: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.forms = list(map(lexicon.spelling if lexicon else spelling, forms))
        self.keys = list(map(str.lower, self.forms))
        self.given_lemmas = None if lemmas is None else list(map(word_key, lemmas))
        self.tags = [tag.upper() for tag in tags or ()]
        self.word_classes: Integers | None = None
        if tagset and tagset != OTHER:
            self.word_classes = np.array([word_class(tagset, tag) for tag in self.tags], np.int64)
        self.lexicon, self.extra = lexicon, extra or {}

    def attribute(self, name: str) -> Sequence[str] | None:
        """The values of an attribute, or None for one that describes phrases."""
        if name in self.extra:
            return list(map(spelling, self.extra[name]))
        return OF_WORDS[name](self) if name in OF_WORDS else None

    @cached_property
    def lookup(self) -> Lookup:
        assert self.lexicon
        return self.lexicon.look_up(self.keys, self.given_lemmas, self.word_classes)

    @cached_property
    def lemmas(self) -> Sequence[str]:
        """The input's lemmas, or else the lexicon's, or else the words themselves."""
        if self.given_lemmas is not None:
            return self.given_lemmas
        if self.lexicon is None:
            return self.keys
        known = self.lexicon.lemmas
        numbers = self.lookup.lemmas.tolist()
        return [known[n] if n >= 0 else key for n, key in zip(numbers, self.keys, strict=True)]

    def first_senses(self) -> list[str]:
        assert self.lexicon
        names = [*self.lexicon.classes, ""]
        return [names[number] for number in self.lookup.first_senses.tolist()]

    def conjugations(self) -> list[str]:
        """The Italian conjugation of each verb: the ending of its infinitive."""
        endings = [_CONJUGATIONS.get(w[-4:]) or _CONJUGATIONS.get(w[-3:], "") for w in self.lemmas]
        if self.word_classes is None:
            return endings
        return [
            end if pos == 1 else "" for end, pos in zip(endings, self.word_classes, strict=True)
        ]

    def shapes(self) -> list[str]:
        """`McDonald-2011` has the shape `XxXxx-dd`."""
        long_shapes = [form.translate(_SHAPES) for form in self.forms]
        short = {shape: _REPEATS.sub(r"\1\1", shape)[:10] for shape in set(long_shapes)}
        return [short[shape] for shape in long_shapes]


Attribute = Callable[[Words], Sequence[str]]

SPELLING: dict[str, Attribute] = {
    "form": lambda words: words.forms,
    "word": lambda words: words.keys,
    "name": lambda words: [form if form[:1].isupper() else "" for form in words.forms],
    "lemma": lambda words: words.lemmas,
    "capital": lambda words: [str(form[:1].isupper()) for form in words.forms],
    "conjugation": Words.conjugations,
    "shape": Words.shapes,
    "prefix3": lambda words: [key[:3] for key in words.keys],
    "suffix2": lambda words: [key[-2:] for key in words.keys],
    "suffix3": lambda words: [key[-3:] for key in words.keys],
    "suffix4": lambda words: [key[-4:] for key in words.keys],
}
FROM_POS: dict[str, Attribute] = {
    "pos": lambda words: words.tags,
    "pos_initial": lambda words: [tag[:1] for tag in words.tags],
}
FROM_LEXICON: dict[str, Attribute] = {
    "sense": Words.first_senses,
    "lexicon_pos": lambda words: list(map(str, words.lookup.pos_masks.tolist())),
}
OF_WORDS = SPELLING | FROM_POS | FROM_LEXICON

# These describe the multiword unit that a token lies in.
OF_PHRASES = ("phrase", "phrase_label", "phrase_weight")


def phrase_attributes(lexicon: Lexicon, matches: Integers) -> dict[str, list[str]]:
    """The values of OF_PHRASES for matches that `Phrases.match` gave, none of them 0."""
    numbers, rows = np.unique((matches - 1) // 2, return_inverse=True)
    phrases = [lexicon.lemmas[number] for number in numbers.tolist()]
    lookup = lexicon.look_up(phrases)
    weights = lookup.profiles[:, len(lexicon.classes) :][:, :4].max(axis=1, initial=0)
    masks = (lookup.pos_masks | lookup.pos_masks >> 4) & ANY_POS
    columns = {
        "phrase": phrases,
        "phrase_label": [lexicon.classes[number] for number in lookup.first_senses.tolist()],
        "phrase_weight": [
            f"{POS_OF_MASK[mask]} {min(phrase.count(' '), 2)} {min(int(10 * weight), 6)}"
            for phrase, mask, weight in zip(phrases, masks.tolist(), weights.tolist(), strict=True)
        ],
    }
    places = np.array(["I-", "B-"], object)[matches % 2]
    return {name: (places + np.array(x, object)[rows]).tolist() for name, x in columns.items()}
