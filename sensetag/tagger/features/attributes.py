"""The attributes of a word type, such as its shape or its first sense, and the PoS tag sets.

Stored models hold these attributes' values: add a new name rather than change what one returns.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from sensetag.core.arrays import Integers
from sensetag.corpora.text.words import spelling, word_key
from sensetag.tagger.lexicon import Lexicon, Lookup
from sensetag.tagger.lexicon.morphology import ANY_POS, POS_LETTERS, POS_OF_MASK

OTHER_TAGSET = "other"

_TAGSETS = {
    "Penn": r"CC|CD|DT|EX|FW|IN|JJ[RS]?|LS|MD|NNP?S?|PDT|POS|PRP\$?|RB[RS]?|RP|SYM|TO|UH|VB[DGNPZ]?"
    r"|WDT|WP\$?|WRB|HYPH|NFP|ADD|AFX|XX|-[LR]RB-|[^\w\s]+",
    "Universal": r"ADJ|ADP|ADV|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PART|PRT|PRON|PROPN|PUNCT|SYM"
    r"|VERB|X|\.",
    # Tanl's fine tags add gender, number, mood, tense and person, and `_` joins fused words.
    "Tanl": r"((AP?|BN?|C[CS]|D[DEIQR]|EA?|F[BCFS]|I|NO?|P[CDEIPQR]|R[DI]|S[APW]?|T|V[AM]?|X)"
    r"((?<=[VAM])[CDFGIMP]?[FIPS]?)?[123]?([MFN]?[SPN])?(_|$))+",
}
# How the tags of a noun, a verb, an adjective and an adverb begin.
_WORDNET_POS = {
    "Penn": ("NN", "VB", "JJ", "RB|RP"),
    "Universal": ("NOUN|PROPN", "VERB|AUX", "ADJ", "ADV"),
    "Tanl": ("S", "V", "A(?!P$)", "B"),
}
_MIN_TAGSET_SHARE = 0.75

# The endings of Italian infinitives, with their conjugation.
_CONJUGATIONS = {
    **dict.fromkeys(["are", "arsi"], "are"),
    **dict.fromkeys(["ere", "ersi", "rre", "orsi", "ursi"], "ere"),
    **dict.fromkeys(["ire", "irsi"], "ire"),
}
_REPEATED_CHARACTER = re.compile(r"(.)\1{2,}")


def share_in_tagset(tagset: str, tags: Counter[str]) -> float:
    """Return the share of the tokens whose tag belongs to `Penn`, `Universal` or `Tanl`."""
    pattern = re.compile(_TAGSETS[tagset])
    fitting = sum(count for tag, count in tags.items() if pattern.fullmatch(tag.upper()))
    return fitting / max(tags.total(), 1)


def recognise_tagset(tags: Iterable[str]) -> str:
    """Return `Penn`, `Universal`, `Tanl` or `other`."""
    counts = Counter(tags)
    best = max(_TAGSETS, key=lambda tagset: share_in_tagset(tagset, counts))
    return best if share_in_tagset(best, counts) >= _MIN_TAGSET_SHARE else OTHER_TAGSET


@lru_cache(maxsize=4096)
def _wordnet_pos(tagset: str, tag: str) -> int:
    """Return the tag's index in `nvar`, or -1 for a function word."""
    for index, pattern in enumerate(_WORDNET_POS[tagset]):
        if re.match(pattern, tag):
            return index
    return -1


class _CharacterShapes(dict[int, str]):
    """A table for `str.translate` that fills itself: X for a capital, x a letter, d a digit."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isupper():
            self[code] = "X"
        elif character.isalpha():
            self[code] = "x"
        elif character.isdigit():
            self[code] = "d"
        else:
            self[code] = character
        return self[code]


_CHARACTER_SHAPES = _CharacterShapes()


class WordTypes:
    """Distinct words, column by column. Every list has an item for each word.

    `columns` has `form`, and those of `lemma`, `pos` and `Inputs.extra` that the model reads.

    Attributes:
        forms: The forms in their plain spelling.
        keys: The same in lower case.
        tags: The PoS tags in upper case. Empty if the model reads none.
    """

    def __init__(
        self, columns: Mapping[str, Sequence[str]], tagset: str | None, lexicon: Lexicon | None
    ) -> None:
        self._columns = columns
        self._lexicon = lexicon
        self.forms = list(map(lexicon.spelling if lexicon else spelling, columns["form"]))
        self.keys = list(map(str.lower, self.forms))
        self.tags = [tag.upper() for tag in columns.get("pos", ())]
        self._given_lemmas = list(map(word_key, columns["lemma"])) if "lemma" in columns else None
        self._pos: Integers | None = None
        if tagset and tagset != OTHER_TAGSET:
            self._pos = np.array([_wordnet_pos(tagset, tag) for tag in self.tags], np.int64)

    def attribute(self, name: str) -> Sequence[str] | None:
        """Return each word's value of an attribute, or None if it is one of OF_PHRASES."""
        if name in OF_PHRASES:
            return None
        if name in OF_WORDS:
            return OF_WORDS[name](self)
        return list(map(spelling, self._columns[name]))

    @cached_property
    def lookup(self) -> Lookup:
        assert self._lexicon
        return self._lexicon.look_up(self.keys, self._given_lemmas, self._pos)

    @cached_property
    def lemmas(self) -> Sequence[str]:
        """The input's lemmas, or else the lexicon's, or else the words themselves."""
        if self._given_lemmas is not None:
            return self._given_lemmas
        if self._lexicon is None:
            return self.keys
        known = self._lexicon.lemmas
        pairs = zip(self.lookup.lemmas.tolist(), self.keys, strict=True)
        return [known[number] if number >= 0 else key for number, key in pairs]

    def first_senses(self) -> list[str]:
        """Return the class of each word's first sense, or "" if the lexicon lacks the word."""
        assert self._lexicon
        # The last name answers to the number -1.
        names = [*self._lexicon.classes, ""]
        return [names[number] for number in self.lookup.first_senses.tolist()]

    def conjugations(self) -> list[str]:
        """Return the Italian conjugation of each verb, and "" for other words."""
        endings = [
            _CONJUGATIONS.get(lemma[-4:]) or _CONJUGATIONS.get(lemma[-3:], "")
            for lemma in self.lemmas
        ]
        if self._pos is None:
            return endings
        verb = POS_LETTERS.index("v")
        pairs = zip(endings, self._pos, strict=True)
        return [ending if pos == verb else "" for ending, pos in pairs]

    def shapes(self) -> list[str]:
        """Return each word's shape: that of `McDonald-2011` is `XxXxx-dd`."""
        full_shapes = [form.translate(_CHARACTER_SHAPES) for form in self.forms]
        short = {shape: _REPEATED_CHARACTER.sub(r"\1\1", shape)[:10] for shape in set(full_shapes)}
        return [short[shape] for shape in full_shapes]


Attribute = Callable[[WordTypes], Sequence[str]]

FROM_SPELLING: dict[str, Attribute] = {
    "form": lambda words: words.forms,
    "word": lambda words: words.keys,
    "name": lambda words: [form if form[:1].isupper() else "" for form in words.forms],
    "lemma": lambda words: words.lemmas,
    "capital": lambda words: [str(form[:1].isupper()) for form in words.forms],
    "conjugation": WordTypes.conjugations,
    "shape": WordTypes.shapes,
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
    "sense": WordTypes.first_senses,
    "lexicon_pos": lambda words: list(map(str, words.lookup.pos_masks.tolist())),
}
OF_WORDS = FROM_SPELLING | FROM_POS | FROM_LEXICON

# These describe the multiword unit that a token lies in.
OF_PHRASES = ("phrase", "phrase_label", "phrase_weight")


def phrase_attributes(lexicon: Lexicon, matches: Integers) -> dict[str, list[str]]:
    """Return the values of OF_PHRASES for some non-zero results of `Phrases.match`.

    Each value starts with B- for a unit's first word, and I- for the others. Then `phrase` has
    the unit, `phrase_label` its first sense, and `phrase_weight` its parts of speech, its length
    and its weight in the lexicon, in a few bins.
    """
    lemma_numbers, phrase_of_match = np.unique((matches - 1) // 2, return_inverse=True)
    phrases = [lexicon.lemmas[number] for number in lemma_numbers.tolist()]
    lookup = lexicon.look_up(phrases)
    pos_weights = lookup.profiles[:, len(lexicon.classes) :][:, : len(POS_LETTERS)]
    weights = pos_weights.max(axis=1, initial=0).tolist()
    masks = ((lookup.pos_masks | lookup.pos_masks >> len(POS_LETTERS)) & ANY_POS).tolist()
    by_phrase = {
        "phrase": phrases,
        "phrase_label": [lexicon.classes[number] for number in lookup.first_senses.tolist()],
        "phrase_weight": [
            f"{POS_OF_MASK[mask]} {min(phrase.count(' '), 2)} {min(int(10 * weight), 6)}"
            for phrase, mask, weight in zip(phrases, masks, weights, strict=True)
        ],
    }
    prefixes = np.where(matches % 2 == 1, "B-", "I-").astype(object)
    return {
        name: (prefixes + np.array(values, object)[phrase_of_match]).tolist()
        for name, values in by_phrase.items()
    }
