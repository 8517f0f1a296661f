"""The super-senses that lemmas can have, looked up for many words at once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sensetag.core.arrays import Floats, Integers, ranges
from sensetag.core.errors import SensetagError
from sensetag.core.storage import Draft, Stored
from sensetag.corpora import lexicons
from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages import rules_of
from sensetag.corpora.text.languages.codes import two_letter_code
from sensetag.corpora.text.words import LINE_END_HYPHEN, spelling, word_key
from sensetag.corpora.wordnet.files import read_translations
from sensetag.tagger.lexicon.languages import lemmatise
from sensetag.tagger.lexicon.morphology import ANY_POS, POS_LETTERS, POS_OF_MASK, Morphology
from sensetag.tagger.lexicon.phrases import Phrases

_POS_COUNT = len(POS_LETTERS)
# A PoS tag can be wrong, so the senses of other parts of speech are weakened, not dropped.
_OTHER_POS_STRENGTH = 0.25


@dataclass(frozen=True)
class Lookup:
    """What the lexicon says of some words, one row each."""

    # The likeliest lemma and its first sense, or -1.
    lemmas: Integers
    first_senses: Integers
    # The parts of speech of the word as it stands (4 bits), then as an inflected form (4 bits).
    pos_masks: Integers
    # For each class, the root of its share within its PoS; for each PoS, its weight and its share.
    profiles: Floats
    # For each lemma and PoS that a word can be: the word's row, and the slot (4 * lemma + PoS).
    readings: tuple[Integers, Integers]


@dataclass
class Lexicon:
    """The classes that words can have, as `Lexicon.open` gives them.

    Attributes:
        name: Such as `wordnet:ita`, or a file's name.
        language: Its two-letter code, if that is known.
        classes: The names of its classes.
        lemmas: Its words and multiword units, in lower case.
        sizes: For each lemma, its number of senses in each PoS.
        sense_classes: Each sense's place in `classes`, by lemma, PoS and falling weight.
        sense_weights: Each sense's weight.
        phrases: Finds the multiword units.
        morphology: Takes inflected forms to lemmas.
        sense_synsets: Of a wordnet, each sense's synset, as `synset_numbers` gives it.
    """

    name: str
    language: str | None
    classes: Sequence[str]
    lemmas: Sequence[str] = field(repr=False)
    sizes: Integers
    sense_classes: Integers
    sense_weights: Floats
    phrases: Phrases
    morphology: Morphology = field(repr=False)
    sense_synsets: Integers | None = None

    def __post_init__(self) -> None:
        self._numbers = dict(zip(self.lemmas, range(len(self.lemmas)), strict=True))
        self._sizes = self.sizes.astype(np.int32).ravel()
        self._starts = np.cumsum(self._sizes, dtype=np.int32) - self._sizes
        self._masks = np.packbits(self.sizes > 0, axis=1, bitorder="little").tobytes()

    @classmethod
    def open(cls, source: str | Path, encoding: str = "utf-8") -> Lexicon:
        """Read `source`: `wordnet`, `wordnet:ita` or the like, or a table in this `encoding`."""
        kind, _, code = str(source).lower().partition(":")
        if kind == "wordnet" and code in ("", "eng", "en"):
            return cls.of(lexicons.english_entries(), "wordnet", "en", Morphology.english())
        if kind == "wordnet":
            entries = lexicons.translated_entries(read_translations(code))
            return cls.of(entries, f"wordnet:{code}", two_letter_code(code))
        if not Path(source).exists():
            raise SensetagError(
                f"there is no lexicon '{source}': give wordnet, wordnet:LANGUAGE or a TSV file"
            )
        return cls.of(lexicons.table_entries(source, encoding), Path(source).name)

    @classmethod
    def of(
        cls,
        entries: Iterable[lexicons.Entry],
        name: str,
        language: str | None = None,
        morphology: Morphology | None = None,
    ) -> Lexicon:
        words, letters, supersenses, weights, synsets = zip(*entries, strict=True)
        # Every wordnet has the same classes, so that one model can read the profiles of any.
        lemmas, classes = (
            sorted(set(words)),
            sorted(SUPERSENSES if all(synsets) else set(supersenses)),
        )
        slots = _numbered(words, lemmas) * _POS_COUNT + _numbered(letters, POS_LETTERS)
        order = np.lexsort((-np.array(weights), slots))
        sizes = np.bincount(slots, minlength=len(lemmas) * _POS_COUNT).astype(np.uint16)
        return cls(
            name,
            language,
            classes,
            lemmas,
            sizes.reshape(-1, _POS_COUNT),
            _numbered(supersenses, classes).astype(np.uint16)[order],
            np.array(weights, np.float32)[order],
            Phrases.of(lemmas),
            morphology or Morphology(),
            synset_numbers(synsets)[order] if all(synsets) else None,
        )

    def inflected_like(self, sentences: Sequence[Sentence], language: str | None) -> Lexicon:
        """This lexicon with the inflections of its language, or else those learnt from a corpus."""
        if self.morphology.rules:
            return self
        if language == "it":
            return replace(self, morphology=Morphology.italian())
        pairs: set[tuple[str, str]] = set()
        unlemmatised: set[str] = set()
        for sentence in sentences:
            if sentence.lemmas:
                pairs.update(zip(sentence.forms, sentence.lemmas, strict=True))
            else:
                unlemmatised.update(sentence.forms)
        pairs.update(lemmatise(set(map(word_key, unlemmatised)), language))
        keys = ((word_key(form), word_key(lemma)) for form, lemma in pairs)
        return replace(self, morphology=Morphology.learn(keys, self.pos_mask))

    def pos_mask(self, lemma: str) -> int:
        return self._masks[self._numbers[lemma]] if lemma in self._numbers else 0

    def weights(self, lemma: str, supersense: str, pos_mask: int) -> tuple[float, float]:
        """The weight of a lemma's senses in these parts of speech: in one class, and in all."""
        in_class = total = 0.0
        for slot in range(_POS_COUNT * self._numbers[lemma], _POS_COUNT * self._numbers[lemma] + 4):
            start = int(self._starts[slot])
            senses = slice(start, start + int(self._sizes[slot]) * (pos_mask >> slot % 4 & 1))
            columns = self.sense_classes[senses].tolist(), self.sense_weights[senses].tolist()
            for number, weight in zip(*columns, strict=True):
                in_class += weight * (self.classes[number] == supersense)
                total += weight
        return in_class, total

    def parts_of_speech(self, word: str) -> str:
        """The letters of `nvar` that a word can have, as it stands or as an inflected form."""
        mask, numbers = self.pos_mask(word), self._numbers
        for lemma, allowed in self.morphology.candidates(word):
            if lemma in numbers:
                mask |= self._masks[numbers[lemma]] & allowed
        return POS_OF_MASK[mask]

    def spelling(self, form: str) -> str:
        """The plain spelling of a form, with what only this language and its words can tell."""
        if form.isascii() and form.isalnum():
            return form
        plain = spelling(form)
        if LINE_END_HYPHEN.search(form) and not self.parts_of_speech(plain.lower()):
            compound = spelling(LINE_END_HYPHEN.sub("-", form))
            plain = compound if self.parts_of_speech(compound.lower()) else plain
        return plain if plain.isascii() else rules_of(self.language).respell(plain)

    @property
    def profile_width(self) -> int:
        return len(self.classes) + 2 * _POS_COUNT

    def look_up(
        self, words: Sequence[str], lemmas: Sequence[str] | None = None, pos: Integers | None = None
    ) -> Lookup:
        """Look up word keys. `lemmas` and `pos` (places in `nvar`, or -1) narrow the choice."""
        count = len(words)
        rows, slots, inflected = self.readings(words, lemmas)
        letters = slots % _POS_COUNT
        senses, reading_of_sense = self.senses(slots)
        weights = np.bincount(reading_of_sense, self.sense_weights[senses], len(slots))

        cells = rows * _POS_COUNT + letters
        totals = np.bincount(cells, weights, count * _POS_COUNT)
        fits = np.ones(len(rows), bool) if pos is None else letters == pos[rows]
        strength = np.where(fits, 1, _OTHER_POS_STRENGTH**2) / totals[cells]
        shares = np.bincount(
            rows[reading_of_sense] * len(self.classes) + self.sense_classes[senses],
            self.sense_weights[senses] * strength[reading_of_sense],
            count * len(self.classes),
        ).reshape(count, len(self.classes))
        by_pos = totals.reshape(count, _POS_COUNT)
        pos_shares = by_pos / np.maximum(by_pos.sum(axis=1, keepdims=True), 1e-9)
        profiles = np.hstack([np.sqrt(shares), np.log1p(by_pos) / 5, pos_shares], dtype=np.float32)

        # Where several values go to one row the last stays, and that is the heaviest.
        best = np.argsort(weights, kind="stable")
        best = best[fits[best]]
        best_lemmas, first_senses = np.full(count, -1), np.full(count, -1)
        best_lemmas[rows[best]] = slots[best] // _POS_COUNT
        first_senses[rows[best]] = self.sense_classes[self._starts[slots[best]]]
        pos_masks = np.zeros(count, np.int64)
        np.bitwise_or.at(pos_masks, rows, 1 << (letters + _POS_COUNT * inflected))
        return Lookup(best_lemmas, first_senses, pos_masks, profiles, (rows, slots))

    def readings(
        self, words: Sequence[str], lemmas: Sequence[str] | None = None
    ) -> tuple[Integers, Integers, Integers]:
        """For each lemma and PoS that a word can be: its row, its slot, and if it is inflected."""
        numbers, candidates = self._numbers, self.morphology.candidates
        found: list[int] = []
        for row, word in enumerate(words):
            if word in numbers:
                found += row, numbers[word], ANY_POS, 0
            for lemma, mask in candidates(word):
                if lemma in numbers:
                    found += row, numbers[lemma], mask, 1
        for row, lemma in enumerate(lemmas or ()):
            if lemma != words[row] and lemma in numbers:
                found += row, numbers[lemma], ANY_POS, 1
        rows, lemma_numbers, masks, inflected = np.array(found, np.int64).reshape(-1, 4).T
        allowed = masks[:, None] >> np.arange(_POS_COUNT) & 1
        which, letters = np.nonzero(allowed & (self.sizes[lemma_numbers] > 0))
        slots = lemma_numbers[which] * _POS_COUNT + letters
        _, distinct = np.unique(rows[which] * len(self._sizes) + slots, return_index=True)
        return rows[which][distinct], slots[distinct], inflected[which][distinct]

    def senses(self, slots: Integers) -> tuple[Integers, Integers]:
        """The senses of these slots (4 * lemma + PoS) end to end, and the place of each one's."""
        sizes = self._sizes[slots]
        return ranges(self._starts[slots], sizes), np.repeat(np.arange(len(slots)), sizes)

    def write(self, draft: Draft) -> None:
        draft.settings["lexicon"] = {"name": self.name, "language": self.language}
        if self.sense_synsets is not None:
            draft.settings["lexicon"]["has_synsets"] = True
            draft.add_array("lexicon-synsets", self.sense_synsets, compress=True)
        words = {"classes": self.classes, "lemmas": self.lemmas}
        inflections = {"rules": self.morphology.rules, "irregular": self.morphology.irregular}
        draft.add_json("lexicon", words | inflections)
        draft.add_array("lexicon-sizes", self.sizes, compress=True)
        draft.add_array("lexicon-classes", self.sense_classes, compress=True)
        draft.add_array("lexicon-weights", self.sense_weights, compress=True)
        draft.add_array("phrase-hashes", self.phrases.hashes)
        draft.add_array("phrase-lemmas", self.phrases.lemmas, compress=True)

    @classmethod
    def read(cls, stored: Stored) -> Lexicon:
        content, settings = stored.json("lexicon"), stored.settings["lexicon"]
        return cls(
            settings["name"],
            settings["language"],
            content["classes"],
            content["lemmas"],
            stored.array("lexicon-sizes"),
            stored.array("lexicon-classes"),
            stored.array("lexicon-weights"),
            Phrases(stored.array("phrase-hashes"), stored.array("phrase-lemmas")),
            Morphology(content["rules"], content["irregular"]),
            stored.array("lexicon-synsets") if settings.get("has_synsets") else None,
        )


def synset_numbers(names: Iterable[str]) -> Integers:
    """4 * offset + PoS, for names such as `00001740-n`."""
    numbers = (_POS_COUNT * int(name[:-2]) + POS_LETTERS.index(name[-1]) for name in names)
    return np.fromiter(numbers, np.int32)


def _numbered(values: Iterable[str], inventory: Sequence[str]) -> Integers:
    numbers = {value: number for number, value in enumerate(inventory)}
    return np.fromiter(map(numbers.__getitem__, values), np.int64)
