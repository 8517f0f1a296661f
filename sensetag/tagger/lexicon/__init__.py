"""The super-senses that lemmas can have, looked up for many words at once.

A *reading* of a word is a lemma in one part of speech. Its *slot* is 4 * the lemma's number + the
place of the PoS in `nvar`. A *PoS mask* has a bit for each of these four.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sensetag import __version__
from sensetag.core import storage
from sensetag.core.arrays import Floats, Integers, ranges
from sensetag.core.errors import Option, SensetagError
from sensetag.core.storage import Draft, Stored
from sensetag.corpora import lexicons
from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages import rules_of
from sensetag.corpora.text.languages.codes import NAMES, has_spaces, two_letter_code
from sensetag.corpora.text.words import LINE_END_HYPHEN, spelling, without_accents, word_key
from sensetag.corpora.wordnet.files import read_senses, read_translations
from sensetag.tagger.lexicon.morphology import (
    ANY_POS,
    POS_LETTERS,
    POS_OF_MASK,
    DictionaryMorphology,
    Morphology,
    lemmatise,
)
from sensetag.tagger.lexicon.phrases import Phrases

_POS_COUNT = len(POS_LETTERS)
# A PoS tag can be wrong, so the senses of other parts of speech are weakened, not dropped.
_OTHER_POS_STRENGTH = 0.25


class Readings(NamedTuple):
    """The readings of some words. Each array has shape (readings,)."""

    words: Integers
    slots: Integers
    is_inflected: Integers


@dataclass(frozen=True)
class Lookup:
    """What the lexicon says of some words.

    Attributes:
        lemmas: The number of the likeliest lemma, or -1, shape (words,).
        first_senses: The class of that lemma's first sense, or -1, shape (words,).
        pos_masks: The word's PoS mask as it stands, plus 16 times its mask as an inflected form.
        profiles: For each class, the root of its share within its PoS; then each PoS's weight;
            then each PoS's share. Shape (words, classes + 8).
        readings: The word and the slot of each reading.
    """

    lemmas: Integers
    first_senses: Integers
    pos_masks: Integers
    profiles: Floats
    readings: tuple[Integers, Integers]


@dataclass
class Lexicon:
    """The classes that words can have, as `Lexicon.open` gives them.

    Attributes:
        name: Such as `wordnet:ita`, or a file's name.
        language: Its two-letter code, if that is known.
        classes: The names of its classes.
        lemmas: Its words and multiword units, in lower case.
        sizes: The number of senses of each reading, shape (lemmas, 4).
        sense_classes: Each sense's place in `classes`, by lemma, PoS and falling weight.
        sense_weights: Each sense's weight.
        phrases: Finds the multiword units.
        morphology: Takes inflected forms to lemmas.
        sense_synsets: Of a wordnet, each sense's synset, as `synset_numbers` gives it.
        ignores_accents: Whether words are looked up without accents, `café` as `cafe`.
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
    ignores_accents: bool = False

    def __post_init__(self) -> None:
        self._numbers = dict(zip(self.lemmas, range(len(self.lemmas)), strict=True))
        self._sizes = self.sizes.astype(np.int32).ravel()
        self._starts = np.cumsum(self._sizes, dtype=np.int32) - self._sizes
        pos_bits = 1 << np.arange(_POS_COUNT, dtype=np.uint8)
        self._masks = ((self.sizes > 0) @ pos_bits).tobytes()

    @classmethod
    def open(
        cls, source: str | Path, encoding: str = "utf-8", header: bool | None = None
    ) -> Lexicon:
        """Read a wordnet or a table.

        Args:
            source: `wordnet`, `wordnet:ita` or the like, or a table's path.
            encoding: That of a table.
            header: Whether a table's first row names its columns. By default, its shape tells.
        """
        kind, _, code = str(source).lower().partition(":")
        if kind == "wordnet" and code in ("", "eng", "en"):
            english = cls.of(lexicons.english_entries(), "wordnet", "en", Morphology.english())
            english.ignores_accents = True
            return english
        if kind == "wordnet":
            entries = lexicons.translated_entries(read_translations(code))
            return cls.of(entries, f"wordnet:{code}", two_letter_code(code))
        if not Path(source).exists():
            raise SensetagError(
                f"there is no lexicon '{source}': give wordnet, wordnet:LANGUAGE or a table"
            )
        return cls.of(lexicons.table_entries(source, encoding, header), Path(source).name)

    @classmethod
    def of(
        cls,
        entries: Iterable[lexicons.Entry],
        name: str,
        language: str | None = None,
        morphology: Morphology | None = None,
    ) -> Lexicon:
        """Return the lexicon that has a sense for each of `entries`."""
        words, letters, supersenses, weights, synsets = zip(*entries, strict=True)
        is_wordnet = all(synsets)
        lemmas = sorted(set(words))
        # Every wordnet has the same classes, so that one model can read the profiles of any.
        classes = sorted(SUPERSENSES if is_wordnet else set(supersenses))
        slots = _numbered(words, lemmas) * _POS_COUNT + _numbered(letters, POS_LETTERS)
        order = np.lexsort((-np.array(weights), slots))
        sizes = np.bincount(slots, minlength=len(lemmas) * _POS_COUNT).astype(np.uint16)
        return cls(
            name=name,
            language=language,
            classes=classes,
            lemmas=lemmas,
            sizes=sizes.reshape(-1, _POS_COUNT),
            sense_classes=_numbered(supersenses, classes).astype(np.uint16)[order],
            sense_weights=np.array(weights, np.float32)[order],
            phrases=Phrases.of(lemmas),
            morphology=morphology or Morphology(),
            sense_synsets=synset_numbers(synsets)[order] if is_wordnet else None,
        )

    def inflected_like(self, sentences: Sequence[Sentence], language: str | None) -> Lexicon:
        """Return this lexicon with its language's inflections, or else those of `sentences`."""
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
        """Return the PoS mask of `lemma`, which is 0 if the lexicon lacks it."""
        return self._masks[self._numbers[lemma]] if lemma in self._numbers else 0

    def weights(self, lemma: str, supersense: str, pos_mask: int) -> tuple[float, float]:
        """Return the weight of the senses of `lemma` in `pos_mask`: in `supersense`, and in all."""
        in_class = 0.0
        total = 0.0
        for pos in range(_POS_COUNT):
            if not pos_mask >> pos & 1:
                continue
            slot = _POS_COUNT * self._numbers[lemma] + pos
            start = int(self._starts[slot])
            senses = slice(start, start + int(self._sizes[slot]))
            classes = self.sense_classes[senses].tolist()
            for number, weight in zip(classes, self.sense_weights[senses].tolist(), strict=True):
                total += weight
                if self.classes[number] == supersense:
                    in_class += weight
        return in_class, total

    def parts_of_speech(self, word: str) -> str:
        """Return the letters of `nvar` that `word` can have, as it stands or inflected."""
        if self.ignores_accents:
            word = without_accents(word)
        mask = self.pos_mask(word)
        numbers = self._numbers
        for lemma, allowed in self.morphology.candidates(word):
            if lemma in numbers:
                mask |= self._masks[numbers[lemma]] & allowed
        return POS_OF_MASK[mask]

    def spelling(self, form: str) -> str:
        """Return the plain spelling of `form`, keeping a line-end hyphen that its word has."""
        if form.isascii() and form.isalnum():
            return form
        plain = spelling(form)
        if LINE_END_HYPHEN.search(form) and not self.parts_of_speech(plain.lower()):
            compound = spelling(LINE_END_HYPHEN.sub("-", form))
            plain = compound if self.parts_of_speech(compound.lower()) else plain
        if plain.isascii():
            return plain
        plain = rules_of(self.language).respell(plain)
        return without_accents(plain) if self.ignores_accents else plain

    @property
    def profile_width(self) -> int:
        return len(self.classes) + 2 * _POS_COUNT

    def look_up(
        self, words: Sequence[str], lemmas: Sequence[str] | None = None, pos: Integers | None = None
    ) -> Lookup:
        """Look up `words`, which are word keys.

        Args:
            words: In plain spelling and lower case.
            lemmas: The input's lemma of each word, which adds readings.
            pos: The place of each word's tag in `nvar`, or -1, which weakens other readings.
        """
        word_count = len(words)
        class_count = len(self.classes)
        rows, slots, is_inflected = self.readings(words, lemmas)
        reading_pos = slots % _POS_COUNT
        senses, reading_of_sense = self.senses(slots)
        sense_weights = self.sense_weights[senses]
        reading_weights = np.bincount(reading_of_sense, sense_weights, len(slots))

        pos_cells = rows * _POS_COUNT + reading_pos
        pos_weights = np.bincount(pos_cells, reading_weights, word_count * _POS_COUNT)
        fits_tag = np.ones(len(rows), bool) if pos is None else reading_pos == pos[rows]
        scales = np.where(fits_tag, 1, _OTHER_POS_STRENGTH**2) / pos_weights[pos_cells]
        class_cells = rows[reading_of_sense] * class_count + self.sense_classes[senses]
        class_shares = np.bincount(
            class_cells, sense_weights * scales[reading_of_sense], word_count * class_count
        ).reshape(word_count, class_count)
        by_pos = pos_weights.reshape(word_count, _POS_COUNT)
        pos_shares = by_pos / np.maximum(by_pos.sum(axis=1, keepdims=True), 1e-9)
        columns = [np.sqrt(class_shares), np.log1p(by_pos) / 5, pos_shares]
        profiles = np.hstack(columns, dtype=np.float32)

        # Where several readings are assigned to one word the last stays, which is the heaviest.
        by_weight = np.argsort(reading_weights, kind="stable")
        by_weight = by_weight[fits_tag[by_weight]]
        best_lemmas = np.full(word_count, -1)
        best_lemmas[rows[by_weight]] = slots[by_weight] // _POS_COUNT
        first_senses = np.full(word_count, -1)
        first_senses[rows[by_weight]] = self.sense_classes[self._starts[slots[by_weight]]]
        pos_masks = np.zeros(word_count, np.int64)
        np.bitwise_or.at(pos_masks, rows, 1 << (reading_pos + _POS_COUNT * is_inflected))
        return Lookup(best_lemmas, first_senses, pos_masks, profiles, (rows, slots))

    def readings(self, words: Sequence[str], lemmas: Sequence[str] | None = None) -> Readings:
        """Return the readings of `words`, by word and slot. Given `lemmas` add theirs."""
        numbers = self._numbers
        candidates = self.morphology.candidates
        # Four numbers for each lemma found: the word, the lemma, a PoS mask, and 1 if inflected.
        found: list[int] = []
        for row, word in enumerate(words):
            if word in numbers:
                found += (row, numbers[word], ANY_POS, 0)
            for lemma, mask in candidates(word):
                if lemma in numbers:
                    found += (row, numbers[lemma], mask, 1)
        for row, lemma in enumerate(lemmas or ()):
            if lemma != words[row] and lemma in numbers:
                found += (row, numbers[lemma], ANY_POS, 1)
        rows, lemma_numbers, masks, is_inflected = np.array(found, np.int64).reshape(-1, 4).T

        is_allowed = masks[:, None] >> np.arange(_POS_COUNT) & 1
        entries, pos = np.nonzero(is_allowed & (self.sizes[lemma_numbers] > 0))
        slots = lemma_numbers[entries] * _POS_COUNT + pos
        _, distinct = np.unique(rows[entries] * len(self._sizes) + slots, return_index=True)
        entries = entries[distinct]
        return Readings(rows[entries], slots[distinct], is_inflected[entries])

    def senses(self, slots: Integers) -> tuple[Integers, Integers]:
        """Return the senses of `slots` end to end, and for each sense its place in `slots`."""
        sizes = self._sizes[slots]
        return ranges(self._starts[slots], sizes), np.repeat(np.arange(len(slots)), sizes)

    def write(self, draft: Draft) -> None:
        draft.settings["lexicon"] = {"name": self.name, "language": self.language}
        if self.ignores_accents:
            draft.settings["lexicon"]["ignores_accents"] = True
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
        content = stored.json("lexicon")
        settings = stored.settings["lexicon"]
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
            settings.get("ignores_accents", False),
        )


def wordnet_of(language: str | None, new_classes: Mapping[str, str]) -> Lexicon:
    """Return a language's installed wordnet, weighted alike in every language.

    `new_classes` moves some synsets, such as that of `mankind`, to another class.
    """
    # Few models need these, and importing them would slow every start.
    from sensetag.core.cache import cached_folder
    from sensetag.core.journal import fingerprint

    if not language:
        problem = "this model tags many languages: say which, as in "
        raise SensetagError(problem, Option("language", "es"))
    if not has_spaces(language):
        raise SensetagError(
            f"{NAMES.get(language, language)} is written without spaces between its words, and "
            "sensetag cannot find them: give ",
            Option("language"),
            " one that has spaces",
        )
    if language == "en":
        words = [(sense.lemma, sense.pos, sense.offset) for sense in read_senses()]
    else:
        words = list(read_translations(language))

    def build(folder: Path) -> None:
        entries = (
            entry._replace(supersense=new_classes.get(entry.synset, entry.supersense))
            for entry in lexicons.translated_entries(words)
        )
        with storage.create(folder / "lexicon", "lexicon") as draft:
            Lexicon.of(entries, f"wordnet:{language}", language).write(draft)

    def read(folder: Path) -> Lexicon:
        return Lexicon.read(storage.open_stored(folder / "lexicon"))

    lexicon = cached_folder(fingerprint(__version__, language, new_classes, words), build, read)
    rules = {"en": Morphology.english, "it": Morphology.italian}.get(language)
    lexicon.morphology = rules() if rules else DictionaryMorphology(language=language)
    return lexicon


def synset_numbers(names: Iterable[str]) -> Integers:
    """Return 4 * offset + PoS for each of some names such as `00001740-n`."""
    numbers = (_POS_COUNT * int(name[:-2]) + POS_LETTERS.index(name[-1]) for name in names)
    return np.fromiter(numbers, np.int32)


def _numbered(values: Iterable[str], inventory: Sequence[str]) -> Integers:
    numbers = {value: number for number, value in enumerate(inventory)}
    return np.fromiter(map(numbers.__getitem__, values), np.int64)
