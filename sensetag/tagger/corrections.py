"""A user's own classes for words, phrases and WordNet synsets, which overrule the model's."""

from __future__ import annotations

import difflib
import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

from sensetag.core.containers import Memo
from sensetag.core.errors import (
    EncodingError,
    HeaderInDoubtError,
    InputError,
    Option,
    SensetagError,
)
from sensetag.core.files import ending_of, read_lines
from sensetag.corpora.labels import OUTSIDE, SUPERSENSES, Chunk, chunks
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.table_shape import is_numeric, trimmed
from sensetag.corpora.tables import Table, TableKind, make_table, parse_table
from sensetag.corpora.text.words import spelling
from sensetag.corpora.workbooks import WORKBOOK_SUFFIXES, sheet_rows
from sensetag.tagger.lexicon.lemmas import Lemmatiser
from sensetag.tagger.lexicon.phrases import (
    MAX_PHRASE_PIECES,
    PIECE,
    PhraseList,
    is_wildcard,
    phrase_pieces,
    pieces_of,
    typed_words,
)

if TYPE_CHECKING:
    from sensetag.corpora.text.tokeniser import Tokeniser

logger = logging.getLogger(__name__)

# What a `corrections` argument may be.
Given: TypeAlias = "str | os.PathLike[str] | Mapping[str, str] | Corrections | None"

_PARTS_OF_SPEECH = ("noun.", "verb.", "adj.", "adv.")
_LAYOUT = "Put a word or phrase, a tab or a comma, and a class (or O) on each line"
_HEADER_ADVICE = "head the columns `word` and `class`"
# These name the columns of a header. They do not make one.
_ENTRY_HEADINGS = ("word", "phrase", "term", "lemma", "text")
_CLASS_HEADINGS = ("class", "supersense", "category", "label")
_OWN_CLASS = re.compile(r"[^\W\d_][\w.-]*")
_SYNSET = re.compile(r".+\.[nvasr]\.[0-9]{1,3}", re.IGNORECASE)
# A hashtag is a word, so the sign of a comment stands alone.
_COMMENT = re.compile(r"(?:^|\s)#+(?:\s.*|$)")
_MAX_NAMED_ON_ONE_LINE = 10
_TYPED_SEPARATORS = " \t,;:="


class CorrectableModel(Protocol):
    """What corrections need to know of a model."""

    @property
    def classes(self) -> Sequence[str]: ...

    @property
    def tokeniser(self) -> Tokeniser: ...

    @property
    def has_senses(self) -> bool: ...


@dataclass(frozen=True)
class Correction:
    """One correction.

    Attributes:
        words: The tokens of a phrase, in the letter case that they were typed in, or none.
        synset: The name of a synset, if the entry is no phrase.
        supersense: The class that it gives, or `O`.
        text: The phrase or the synset as it was typed, for messages.
    """

    words: tuple[str, ...]
    synset: str | None
    supersense: str
    text: str = field(compare=False)

    @property
    def has_capitals(self) -> bool:
        return any(word != word.lower() for word in self.words)


class Corrected(NamedTuple):
    """The sentences after correction, and the numbers of the entries that matched in them."""

    sentences: list[Sentence]
    matched: frozenset[int]


@dataclass(frozen=True)
class Corrections:
    """A list of corrections. Its `repr` tells it from any other.

    Attributes:
        entries: The corrections, in the user's order.
        entries_by_sense: For each synset at or below that of an entry, the numbers of those
            entries, the most specific first.
        source: The file, for messages.
    """

    entries: tuple[Correction, ...]
    entries_by_sense: Mapping[str, Sequence[int]] = field(repr=False)
    source: str = field(repr=False, compare=False)

    @classmethod
    def open(
        cls,
        given: Given,
        model: CorrectableModel,
        encoding: str = "utf-8",
        header: bool | None = None,
    ) -> Corrections:
        """Return the corrections in a file or a dict, checked against the model that they are for.

        Raises:
            InputError: If a line is no correction, contradicts another, names an unknown synset or
                a misspelt class, or names a synset that this model cannot give.
        """
        if isinstance(given, Corrections):
            return given
        known = {name.lower(): name for name in (*SUPERSENSES, *model.classes, OUTSIDE)}
        rows: Iterable[tuple[int | None, str, str]]
        if isinstance(given, Mapping):
            source = "corrections"
            rows = [(None, str(text).strip(), str(name)) for text, name in given.items()]
        elif isinstance(given, str | os.PathLike):
            source = os.fspath(given)
            rows = _read_rows(source, encoding, header, known)
        else:
            raise SensetagError(
                Option("corrections"), " takes a file, or a dict such as {'be': 'O'}"
            )

        classes = dict(known)
        entries: dict[object, Correction] = {}
        for line, text, name in rows:
            try:
                if name.lower() not in classes:
                    _check_own_class(name, known)
                entry = _parse_entry(text, classes.setdefault(name.lower(), name), model)
            except SensetagError as error:
                raise InputError(source, line, *error.message) from error
            earlier = entries.setdefault(entry.synset or _cased_pieces(entry.words), entry)
            if earlier.supersense != entry.supersense:
                problem = f"{text!r} is already {earlier.supersense}. Keep one class"
                raise InputError(source, line, problem)

        listed = tuple(entries.values())
        own_classes = [name for key, name in classes.items() if key not in known]
        logger.info("%s: %s", source, _summary(listed, own_classes))
        return cls(listed, _entries_by_sense(listed), source)

    @property
    def classes(self) -> list[str]:
        """The classes that the entries give, in their order."""
        names = dict.fromkeys(entry.supersense for entry in self.entries)
        return [name for name in names if name != OUTSIDE]

    @property
    def needs_senses(self) -> bool:
        """Whether an entry is a synset, so that sentences must come with their `senses`."""
        return bool(self.entries_by_sense)

    def apply(self, sentences: Sequence[Sentence]) -> Corrected:
        """Correct tagged sentences. Those that change are copied. Phrases overrule synsets."""
        corrected = list(sentences)
        matched: set[int] = set()
        if self.needs_senses:
            for number, sentence in enumerate(sentences):
                changes = self._synset_changes(sentence, matched)
                corrected[number] = _overruled(sentence, changes, is_certain=False)
        for number, changes in self._phrase_changes(sentences, matched):
            corrected[number] = _overruled(corrected[number], changes, is_certain=True)
        return Corrected(corrected, frozenset(matched))

    def report_unmatched(self, matched: Collection[int]) -> None:
        """Log the entries that are not in `matched`, the union of what a run's blocks matched."""
        unmatched = [entry for number, entry in enumerate(self.entries) if number not in matched]
        if not unmatched:
            return
        summary = f"{len(unmatched):,} of {len(self.entries):,} matched nothing"
        if len(unmatched) <= _MAX_NAMED_ON_ONE_LINE:
            texts = ", ".join(repr(entry.text) for entry in unmatched)
            logger.warning("%s: %s: %s", self.source, summary, texts)
            return
        sizes = Counter(entry.supersense for entry in self.entries)
        by_class = defaultdict(list)
        for entry in unmatched:
            by_class[entry.supersense].append(repr(entry.text))
        for name, own in by_class.items():
            logger.warning(
                "Unmatched in %s, %d of %d: %s", name, len(own), sizes[name], ", ".join(own)
            )
        # The total comes last, where a long list does not push it off the screen.
        logger.warning("%s: %s, as listed above by class", self.source, summary)

    def _synset_changes(self, sentence: Sentence, matched: set[int]) -> list[Chunk]:
        """Return the spans whose sense has an entry, with the new class. Add to `matched`."""
        senses = sentence.senses
        if not senses or self.entries_by_sense.keys().isdisjoint(senses):
            return []
        changes = []
        for start, stop, _ in chunks(sentence.labels or ()):
            numbers = self.entries_by_sense.get(senses[start] or "")
            if numbers:
                matched.update(numbers)
                changes.append((start, stop, self.entries[numbers[0]].supersense))
        return changes

    @cached_property
    def _phrases(self) -> tuple[PhraseList, list[list[int]]]:
        """The phrases in lower case, and for each the numbers of the entries that spell it."""
        numbers = defaultdict(list)
        for number, entry in enumerate(self.entries):
            if entry.words:
                numbers[phrase_pieces(entry.words)].append(number)
        return PhraseList(numbers), list(numbers.values())

    def _phrase_changes(
        self, sentences: Sequence[Sentence], matched: set[int]
    ) -> Iterator[tuple[int, list[Chunk]]]:
        """Yield the number of each sentence with a match, and its new spans. Add to `matched`.

        The longest entries are taken from left to right, less those inside a longer span.
        """
        phrases, entry_numbers = self._phrases
        lemmatiser = Lemmatiser.of(sentences)

        def rank(key: tuple[int, tuple[str, ...], tuple[str, ...]]) -> Rank | None:
            number, forms, labels = key
            return _rank(self.entries[number], forms, labels, lemmatiser)

        ranks = Memo(rank)
        for number, matches in groupby(phrases.find_inflected(sentences), attrgetter("sentence")):
            forms = tuple(sentences[number].forms)
            labels = tuple(sentences[number].labels or ())
            candidates = []
            for _, start, stop, phrase in matches:
                if _is_inside_span(labels, start, stop):
                    continue
                for entry in entry_numbers[phrase]:
                    own_rank = ranks[entry, forms[start:stop], labels[start:stop]]
                    if own_rank:
                        matched.add(entry)
                        candidates.append((start, -stop, own_rank, entry))
            changes: list[Chunk] = []
            for start, negative_stop, _, entry in sorted(candidates):
                if not changes or start >= changes[-1][1]:
                    changes.append((start, -negative_stop, self.entries[entry].supersense))
            yield number, changes


# Matching


class Rank(NamedTuple):
    """Of the entries that match the same tokens, the one with the lowest rank wins."""

    wildcards: int
    is_inflected: bool
    # The longer stem of two wildcards is the more specific.
    negative_length: int
    # Capitals sort first, so `Apple` wins over `apple`.
    words: tuple[str, ...]


def _rank(
    entry: Correction, forms: Sequence[str], labels: Sequence[str], lemmatiser: Lemmatiser
) -> Rank | None:
    """Return an entry's rank for tokens that its phrase matches, or None if it does not fit."""
    if entry.has_capitals and not _has_capitals_of(entry.words, forms):
        return None
    pieces = phrase_pieces(entry.words)
    owners = [(piece, at) for at, form in enumerate(forms) for piece in pieces_of(form)]
    inflected = {
        at
        for wanted, (piece, at) in zip(pieces, owners, strict=False)
        if piece != wanted and not is_wildcard(wanted)
    }
    # A phrase is inflected at one of its ends: took place, fish tacos.
    if inflected - {0} and inflected - {len(forms) - 1}:
        return None
    if entry.supersense.startswith(_PARTS_OF_SPEECH):
        for at in inflected:
            # `booked` is no form of the noun `book`.
            as_tagged = lemmatiser.of_span((forms[at],), labels[at][2:])
            if as_tagged != lemmatiser.of_span((forms[at],), entry.supersense):
                return None
    wildcards = sum(map(is_wildcard, pieces))
    return Rank(wildcards, bool(inflected), -len("".join(pieces)), entry.words)


def _has_capitals_of(words: Sequence[str], forms: Sequence[str]) -> bool:
    """Return whether `forms` have each capital of `words`, so that `US` leaves `us` alone."""
    for typed, found in zip(_cased_pieces(words), _cased_pieces(forms), strict=False):
        if any(a.isupper() and not b.isupper() for a, b in zip(typed, found, strict=False)):
            return False
    return True


def _cased_pieces(words: Iterable[str]) -> tuple[str, ...]:
    pieces = []
    for word in words:
        pieces += PIECE.findall(spelling(word)) or [word]
        if is_wildcard(word):
            pieces[-2:] = ["".join(pieces[-2:])]
    return tuple(pieces)


def _is_inside_span(labels: Sequence[str], start: int, stop: int) -> bool:
    """Return whether these tokens are only a part of one span, given a model's IOB2 labels."""
    is_inside = [label.startswith("I-") for label in labels[start : stop + 1]]
    size = stop - start
    return all(is_inside[1:size]) and (is_inside[0] or any(is_inside[size:]))


def _overruled(sentence: Sentence, changes: Sequence[Chunk], is_certain: bool) -> Sentence:
    """Return a copy with the spans of `changes`, which get a confidence of 1 if `is_certain`."""
    if not changes:
        return sentence
    labels = list(sentence.labels or ())
    confidences = list(sentence.confidences or ())
    for start, stop, name in changes:
        size = stop - start
        if name == OUTSIDE:
            labels[start:stop] = [OUTSIDE] * size
        else:
            labels[start:stop] = [f"B-{name}", *[f"I-{name}"] * (size - 1)]
        if stop < len(labels) and labels[stop].startswith("I-"):
            labels[stop] = f"B-{labels[stop][2:]}"
        if confidences and is_certain:
            confidences[start:stop] = [1.0] * size
    corrected = sentence.with_labels(labels, confidences or None)
    if sentence.senses:
        corrected.senses = _remaining_senses(sentence, labels)
        corrected.sense_confidences = sentence.sense_confidences
    return corrected


def _remaining_senses(sentence: Sentence, labels: Sequence[str]) -> list[str | None]:
    """Return the sentence's senses, less those that the new `labels` contradict.

    A sense needs its span to have the same words as before, and not another of WordNet's classes.
    """
    assert sentence.senses
    earlier = {(start, stop): name for start, stop, name in chunks(sentence.labels or ())}
    senses: list[str | None] = [None] * len(sentence)
    for start, stop, name in chunks(labels):
        if (start, stop) in earlier and (name == earlier[start, stop] or name not in SUPERSENSES):
            senses[start] = sentence.senses[start]
    return senses


# Entries


def _parse_entry(text: str, supersense: str, model: CorrectableModel) -> Correction:
    if _SYNSET.fullmatch(text):
        if not model.has_senses:
            raise SensetagError(
                f"{text} is a WordNet synset, and this model gives no senses. "
                "Use a large model, such as en-large, or list words"
            )
        from sensetag.corpora.wordnet.graph import WordNet

        wordnet = WordNet.open()
        return Correction((), wordnet.name(wordnet.find_synset(text)), supersense, text)
    words = tuple(map(spelling, typed_words(text, model.tokeniser)))
    if not 0 < len(phrase_pieces(words)) <= MAX_PHRASE_PIECES:
        raise SensetagError(f"expected 1 to {MAX_PHRASE_PIECES} words. {_LAYOUT}")
    return Correction(words, None, supersense, text)


def _entries_by_sense(entries: Sequence[Correction]) -> dict[str, list[int]]:
    synsets = {number: entry.synset for number, entry in enumerate(entries) if entry.synset}
    if not synsets:
        return {}
    from sensetag.corpora.wordnet.graph import WordNet

    wordnet = WordNet.open()
    below = {
        number: wordnet.descendants(wordnet.find_synset(name)) for number, name in synsets.items()
    }
    by_sense = defaultdict(list)
    for number in sorted(below, key=lambda number: len(below[number])):
        for synset in below[number]:
            by_sense[wordnet.name(synset)].append(number)
    return dict(by_sense)


def _check_own_class(name: str, known: Mapping[str, str]) -> None:
    """Refuse a class that the model lacks, if it looks like a slip for one of `known`."""
    key = name.lower()
    meant = [each for lower, each in known.items() if lower.partition(".")[2] == key]
    meant = meant or [known[each] for each in difflib.get_close_matches(key, known, 1, 0.85)]
    if meant or key.startswith(_PARTS_OF_SPEECH):
        advice = f"Write {' or '.join(meant)}" if meant else "See `sensetag labels`"
        raise SensetagError(
            f"there is no class {name!r}. {advice}, or name one of your own, such as my.topic"
        )
    if not _OWN_CLASS.fullmatch(name):
        raise SensetagError(
            f"{name!r} is no class, which is one word that starts with a letter. {_LAYOUT}"
        )


def _summary(entries: Sequence[Correction], own_classes: Sequence[str]) -> str:
    parts = [f"corrections: {len(entries):,}"]
    with_capitals = sum(entry.has_capitals for entry in entries)
    if with_capitals:
        parts.append(f"only where the text has their capitals: {with_capitals:,}")
    if own_classes:
        parts.append(f"classes of your own: {', '.join(own_classes)}")
    return "; ".join(parts)


# Files


def _read_rows(
    path: str, encoding: str, header: bool | None, known: Collection[str]
) -> list[tuple[int, str, str]]:
    """Return the line, the entry and the class of each correction. `known` is in lower case."""
    table = _open_table(path, encoding, header, known)
    if not table.sample:
        raise InputError(path, None, f"it holds no correction. {_LAYOUT}")
    entry_column, class_column = _find_columns(table)
    body = list(table.rows)
    # `header` may be meant for the texts, and no header names a class of the rows below it.
    classes = {row.cells[class_column] for row in body}
    for row in reversed(table.headers):
        if not classes.isdisjoint(row.cells[class_column : class_column + 1]):
            body.insert(0, row)
        else:
            logger.info("%s: line %d is read as a header", path, row.line)

    rows: list[tuple[int, str, str]] = []
    for line, cells in [*table.titles, *body]:
        typed = _split_lone_cell(cells, known)
        is_first = not rows and not table.headers and line < body[-1].line
        if len(typed) > len(trimmed(cells)):
            rows.append((line, typed[0], typed[1]))
        elif line < body[0].line or (is_first and len(typed) == 1):
            logger.warning("%s: line %d has no class, so it is read as a title", path, line)
        elif cells[class_column]:
            rows.append((line, cells[entry_column], cells[class_column]))
        else:
            raise InputError(path, line, f"this is no correction. {_LAYOUT}")
    return rows


def _open_table(path: str, encoding: str, header: bool | None, known: Collection[str]) -> Table:
    kind = TableKind(
        min_columns=2,
        names=("word", "class"),
        is_looked_up=lambda cell: cell.lower() in _ENTRY_HEADINGS + _CLASS_HEADINGS,
        is_record=partial(_is_correction, known),
        has_word_records=True,
    )
    try:
        if ending_of(path) in WORKBOOK_SUFFIXES:
            return make_table(sheet_rows(path, kind), path, header, kind)
        lines = [_COMMENT.sub("", line) for _, line in read_lines(path, encoding)]
        return parse_table(lines, path, header, kind)
    # These remedies name no option, since `Model.tag` and the vectoriser have none for reading.
    except HeaderInDoubtError as error:
        problem = f"this may be a header or a correction. To settle it, {_HEADER_ADVICE}"
        raise InputError(path, error.line, problem) from error
    except EncodingError as error:
        problem = f"this is not {encoding.upper()} text. Save it as UTF-8"
        raise InputError(path, error.line, problem) from error


def _is_correction(known: Collection[str], cells: list[str]) -> bool:
    """Return whether a row is plainly no header, even if `header` is given for a run's texts."""
    cells = _split_lone_cell(cells, known)
    if any(cell.lower() in known or is_wildcard(cell) or _SYNSET.fullmatch(cell) for cell in cells):
        return True
    if len(cells) != 2:
        return False
    # Headings are spelt alike, as `bark` and `PET`, or `bark` and `my.pet`, are not.
    entry, name = cells
    return (name.isupper() and not entry.isupper()) or ("." in name and "." not in entry)


def _find_columns(table: Table) -> tuple[int, int]:
    """Return the columns of the entries and of their classes."""
    columns = [table.sample_column(index) for index in range(len(table.names))]
    # An empty column, or one that numbers the rows, is neither.
    candidates = list(range(len(columns)))
    if len(candidates) > 2:
        candidates = [
            index
            for index, cells in enumerate(columns)
            if any(cell and not is_numeric(cell) for cell in cells)
        ]
    entry_column = table.find(*_ENTRY_HEADINGS)
    class_column = table.find(*_CLASS_HEADINGS)
    if entry_column is not None and class_column is not None:
        return entry_column, class_column
    if len(candidates) != 2:
        widest = max(table.sample, key=lambda row: len(trimmed(row.cells)))
        problem = f"this is no correction. {_LAYOUT}, or {_HEADER_ADVICE}"
        raise InputError(table.source, widest.line, problem)
    first, second = candidates
    holds_supersenses = [not set(cells).isdisjoint(SUPERSENSES) for cells in columns]
    if class_column == first or (holds_supersenses[first] and not holds_supersenses[second]):
        return second, first
    return first, second


def _split_lone_cell(cells: list[str], known: Collection[str]) -> list[str]:
    """Return a row's filled cells, after splitting off a class that lacks the table's separator.

    Only a class that is plainly one is split off, since `New York` may just lack a class.
    """
    cells = trimmed(cells)
    if len(cells) != 1:
        return cells
    name = re.split(f"[{_TYPED_SEPARATORS}]", cells[0])[-1]
    entry = cells[0].removesuffix(name).rstrip(_TYPED_SEPARATORS)
    is_class = name.lower() in known or name.lower().startswith(_PARTS_OF_SPEECH)
    return [entry, name] if entry and is_class else cells
