"""A user's own classes for words and phrases, which overrule the model's."""

from __future__ import annotations

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from sensetag.core.errors import InputError, SensetagError
from sensetag.corpora.labels import OUTSIDE, SUPERSENSES, Chunk, chunks
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import spelling
from sensetag.tagger.corrections_file import FAMILIES, LAYOUT, misnamed, read_corrections
from sensetag.tagger.features.gazetteer import MAX_WORDS, PIECE
from sensetag.tagger.lexicon.lemmas import Lemmatiser

if TYPE_CHECKING:
    from sensetag.tagger.model import Model

logger = logging.getLogger(__name__)

# A file, what it would say, or what it said.
Given: TypeAlias = "str | os.PathLike[str] | Mapping[str, str] | Corrections | None"


class Entry(NamedTuple):
    """Words as they were typed, in pieces, and their class."""

    pieces: tuple[str, ...]
    supersense: str

    def fits(self, pieces: Sequence[str]) -> bool:
        """A piece with a capital asks for one, so that `Will` and `US` leave `will` and `us`."""
        return all(
            ours in (ours.lower(), theirs) or theirs.isupper()
            for ours, theirs in zip(self.pieces, pieces, strict=True)
        )


@dataclass(frozen=True)
class Corrections:
    """Call it with a model's tagged sentences, for the corrected ones."""

    entries: tuple[Entry, ...]

    @classmethod
    def open(cls, given: Given, model: Model, encoding: str = "utf-8") -> Corrections:
        if isinstance(given, Corrections):
            return given
        known = {name.lower(): name for name in (*SUPERSENSES, *model.classes, OUTSIDE)}
        rows: Iterable[tuple[int | None, str, str]]
        if isinstance(given, Mapping):
            source, rows = "corrections", [(None, str(k), str(v)) for k, v in given.items()]
        elif isinstance(given, str | os.PathLike):
            source, rows = os.fspath(given), read_corrections(os.fspath(given), encoding, known)
        else:
            raise SensetagError("`corrections` takes a file, or a dict such as {'bill': 'O'}")
        classes: dict[tuple[str, ...], str] = {}
        own: dict[str, str] = {}
        for line, phrase, name in rows:
            if name.lower() not in known | own and (problem := misnamed(name, known)):
                raise InputError(source, line, problem)
            name = known.get(name.lower()) or own.setdefault(name.lower(), name)
            sentences = model.tokeniser.sentences(phrase)
            pieces = _pieces_of(form for sentence in sentences for form in sentence.forms)
            if not 0 < len(pieces) <= MAX_WORDS:
                raise InputError(source, line, f"expected 1 to {MAX_WORDS} words. {LAYOUT}")
            if (earlier := classes.setdefault(pieces, name)) != name:
                raise InputError(source, line, f"{phrase!r} is already {earlier}. Keep one class")
        capitals = sum(pieces != _lower(pieces) for pieces in classes)
        notes = [f"{source}: corrections: {len(classes):,}"]
        notes += [f"only where the text has their capitals: {capitals:,}"] * bool(capitals)
        notes += [f"classes of your own: {', '.join(own.values())}"] * bool(own)
        logger.info("%s", "; ".join(notes))
        return cls(tuple(Entry(*each) for each in classes.items()))

    @property
    def classes(self) -> list[str]:
        return [name for name in {each.supersense: 0 for each in self.entries} if name != OUTSIDE]

    @cached_property
    def _by_key(self) -> dict[tuple[str, ...], list[Entry]]:
        by_key = defaultdict(list)
        # Capitals sort first, so `Apple` is tried before `apple`.
        for entry in sorted(self.entries):
            by_key[_lower(entry.pieces)].append(entry)
        return dict(by_key)

    @cached_property
    def _longest(self) -> dict[tuple[str, ...], int]:
        """For each first piece, the most pieces that an entry with it has."""
        return {key[:1]: len(key) for key in sorted(self._by_key, key=len)}

    def __call__(self, sentences: list[Sentence]) -> list[Sentence]:
        lemmas = Lemmatiser.of(sentences)
        # Few words can start an entry, so each distinct one is looked at once.
        words = set(chain.from_iterable(map(_labelled_words, sentences)))
        reach = {word: most for word in words if (most := self._reach(*word, lemmas))}
        return [
            sentence
            if reach.keys().isdisjoint(_labelled_words(sentence))
            else _overruled(sentence, self._matches(sentence, reach, lemmas))
            for sentence in sentences
        ]

    def _reach(self, form: str, label: str, lemmas: Lemmatiser) -> int:
        spellings = [form, *(lemmas.of_span((form,), label[2:]) if label != OUTSIDE else ())]
        return max(self._longest.get(_lower(_pieces(each)[:1]), 0) for each in spellings)

    def _matches(
        self, sentence: Sentence, reach: Mapping[tuple[str, str], int], lemmas: Lemmatiser
    ) -> Iterator[Chunk]:
        """The longest entries from left to right, less those inside a longer span."""
        forms, labels, done = tuple(sentence.forms), sentence.labels or (), 0
        spans = chunks(labels)
        for start, word in enumerate(_labelled_words(sentence)):
            if start < done or word not in reach:
                continue
            for stop in range(min(start + reach[word], len(forms)), start, -1):
                if any(a <= start and stop <= b and b - a > stop - start for a, b, _ in spans):
                    break
                if name := self._class_of(forms[start:stop], labels[start:stop], lemmas):
                    yield start, (done := stop), name
                    break

    def _class_of(
        self, forms: tuple[str, ...], labels: Sequence[str], lemmas: Lemmatiser
    ) -> str | None:
        """That of the entry which has these words, or their dictionary form."""
        pieces = _pieces_of(forms)
        for entry in self._by_key.get(_lower(pieces), ()):
            if entry.fits(pieces):
                return entry.supersense
        # A phrase is inflected at either end: took place, fish tacos.
        for at in (at for at in (0, len(forms) - 1) if labels[at] != OUTSIDE):
            (lemma,) = lemmas.of_span(forms[at : at + 1], labels[at][2:])
            cased = lemma.capitalize() if forms[at][0].isupper() else lemma
            pieces = _pieces_of((*forms[:at], cased, *forms[at + 1 :]))
            for entry in self._by_key.get(_lower(pieces), ()):
                # `booked` is no form of the noun `book`.
                name = entry.supersense
                as_corrected = name if name.startswith(FAMILIES) else labels[at][2:]
                if entry.fits(pieces) and lemma in lemmas.of_span(forms[at : at + 1], as_corrected):
                    return name
        return None


def _overruled(sentence: Sentence, matches: Iterable[Chunk]) -> Sentence:
    labels, confidences = list(sentence.labels or ()), list(sentence.confidences or ())
    for start, stop, name in matches:
        for at in range(start, stop):
            labels[at] = name if name == OUTSIDE else f"{'I' if at > start else 'B'}-{name}"
            if confidences:
                confidences[at] = 1.0
        if stop < len(labels) and labels[stop].startswith("I-"):
            labels[stop] = f"B-{labels[stop][2:]}"
    return sentence.with_labels(labels, confidences or None)


def _labelled_words(sentence: Sentence) -> Iterator[tuple[str, str]]:
    return zip(sentence.forms, sentence.labels or (), strict=True)


@lru_cache(maxsize=1 << 16)
def _pieces(form: str) -> tuple[str, ...]:
    """Words and single signs, so that `Wi-Fi` matches however it was tokenised."""
    return tuple(PIECE.findall(spelling(form))) or (form,)


def _pieces_of(forms: Iterable[str]) -> tuple[str, ...]:
    return tuple(chain.from_iterable(map(_pieces, forms)))


def _lower(pieces: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(str.lower, pieces))
