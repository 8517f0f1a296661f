"""The phrase matcher, which searches a whole batch of tokens at once.

`Phrases` searches words that have been turned into numbers, and is what a lexicon stores.
`PhraseList` puts words that a user typed into that form: a gazetteer, corrections or a query.
"""

from __future__ import annotations

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, count, repeat
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from sensetag.core.arrays import Integers, positions_in, ranges, starts_of
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED
from sensetag.corpora.sentence import Sentence, span_lemmatiser
from sensetag.corpora.text.words import word_key

if TYPE_CHECKING:
    from sensetag.corpora.text.tokeniser import Tokeniser

MAX_PHRASE_PIECES = 100
WILDCARD = "*"
# A piece is a run of letters and digits, or one other sign. Phrases are compared piece by piece, so
# that `Wi-Fi` and `St. Louis` match however they were tokenised.
PIECE = re.compile(r"[^\W_]+|[^\s_]")

# A sequence of words is known by a 64-bit polynomial hash of their codes.
_MULTIPLIER = 0x9E3779B97F4A7C15
_SIEVE_BITS = 20
# In a `PhraseList`, the code of a piece that no phrase has.
_UNKNOWN = 1
# The asterisks of `f*ck` and `*sigh*` are text.
_TRUNCATED_WORD = re.compile(r"(?<!\S)([^\s*]*[^\W_])\*(?!\S)")

Word = TypeVar("Word", bound=Hashable)


def word_code(word: str) -> int:
    """Return a lexicon's code for a word, which is never 0. Stored lexicons depend on it."""
    return zlib.crc32(word.encode(errors="replace")) + 1


@dataclass(frozen=True)
class Phrases:
    """A trie of phrases, in which each node is the hash of the words that lead to it.

    Attributes:
        hashes: The sorted hashes of the phrases' prefixes that have at least `min_words` words.
        lemmas: For each hash, the number of the phrase that ends there, or -1.
        min_words: The length of the shortest phrases. A lexicon looks up single words elsewhere.
    """

    hashes: Integers
    lemmas: Integers
    min_words: int = 2

    @classmethod
    def of(cls, lemmas: Iterable[str]) -> Phrases:
        """Return the trie of the multiword units among a lexicon's `lemmas`."""
        return cls.of_codes((map(word_code, lemma.split(" ")) for lemma in lemmas), min_words=2)

    @classmethod
    def of_codes(cls, phrases: Iterable[Iterable[int]], min_words: int) -> Phrases:
        """Return the trie of `phrases`, each of which is the codes of its words."""
        nodes: dict[int, int] = {}
        for number, codes in enumerate(phrases):
            state = size = 0
            for size, code in enumerate(codes, 1):
                state = (state * _MULTIPLIER + code) % (1 << 64)
                if size >= min_words:
                    nodes.setdefault(state, -1)
            if size >= min_words:
                nodes[state] = number
        hashes = sorted(nodes)
        numbers = [nodes[state] for state in hashes]
        return cls(np.array(hashes, np.uint64), np.array(numbers, np.int32), min_words)

    @cached_property
    def _sieve(self) -> NDArray[np.bool_]:
        """A bit set that rules out most hashes far more quickly than a binary search does."""
        sieve = np.zeros(1 << _SIEVE_BITS, bool)
        sieve[_sieve_slots(self.hashes)] = True
        return sieve

    def find(self, codes: Integers, lengths: Integers) -> list[tuple[int, Integers, Integers]]:
        """Return every occurrence of a phrase, overlapping ones too.

        Args:
            codes: Shape (tokens, spellings). Column 0 has the code of each token's form. Each
                other column has a code that may stand for it, such as its lemma's, or 0.
            lengths: The number of tokens in each sentence. No phrase crosses a sentence's end.

        Returns:
            For each size from the smallest: that size, the first token of each occurrence, and
            its phrase's number. Occurrences of the forms come after those of other spellings.
        """
        sentence_ends = np.repeat(np.cumsum(lengths), lengths)
        # The paths through the trie that are still alive, one from each token to begin with.
        starts: Integers = np.arange(len(codes))
        states: Integers = np.zeros(len(codes), np.uint64)
        found = []
        size = 0
        while len(starts):
            starts, states = _extend(starts, states, codes.take(starts + size, axis=0))
            size += 1
            if size >= self.min_words:
                paths = np.flatnonzero(self._sieve[_sieve_slots(states)])
                nodes = positions_in(self.hashes, states[paths])
                in_trie = nodes >= 0
                starts = starts[paths[in_trie]]
                states = states[paths[in_trie]]
                numbers = self.lemmas[nodes[in_trie]]
                is_phrase = numbers >= 0
                found.append((size, starts[is_phrase], numbers[is_phrase]))
            has_room = starts + size < sentence_ends[starts]
            starts = starts[has_room]
            states = states[has_room]
        return found

    def match(self, codes: Integers, lengths: Integers) -> Integers:
        """Return for each token 0, or 2 * lemma + 1 if a unit starts there, or + 2 inside one.

        The longest unit at each token is taken, unless an earlier one covers that token. The
        arguments are those of `find`.
        """
        size_at = np.zeros(len(codes), np.int64)
        lemma_at = np.zeros(len(codes), np.int64)
        # The last assignment wins: the longest unit, and the form over the lemma.
        for size, starts, numbers in self.find(codes, lengths):
            size_at[starts] = size
            lemma_at[starts] = numbers
        starts = np.flatnonzero(size_at)
        covered = np.maximum.accumulate(starts + size_at[starts])
        starts = starts[starts >= np.concatenate([[0], covered[:-1]])]
        sizes = size_at[starts]
        matches = np.zeros(len(codes), np.int64)
        matches[ranges(starts, sizes)] = np.repeat(2 * lemma_at[starts] + 2, sizes)
        matches[starts] -= 1
        return matches


def _extend(starts: Integers, states: Integers, following: Integers) -> tuple[Integers, Integers]:
    """Return the paths' starts and hashes after one more token, with a path for each spelling."""
    shifted = states * np.uint64(_MULTIPLIER)
    all_starts = []
    all_states = []
    for column in range(1, following.shape[1]):
        paths = np.flatnonzero(following[:, column])
        all_starts.append(starts[paths])
        all_states.append(shifted[paths] + following[paths, column])
    all_starts.append(starts)
    all_states.append(shifted + following[:, 0])
    return np.concatenate(all_starts), np.concatenate(all_states)


def _sieve_slots(hashes: Integers) -> Integers:
    slots: Integers = hashes.view(np.int64) & ((1 << _SIEVE_BITS) - 1)
    return slots


class Match(NamedTuple):
    """Tokens `start` to `stop` of one sentence are the phrase with the number `phrase`."""

    sentence: int
    start: int
    stop: int
    phrase: int


class PhraseList:
    """Finds phrases in any letter case, however they are tokenised. A match is whole tokens.

    Each phrase is given as its pieces, and no two are the same. A piece such as `luxur*` stands
    for every word that starts so.

    >>> phrases = PhraseList([pieces_of("St. Louis"), ("luxur*",)])
    >>> phrases.find([["in", "st", ".", "louis"], ["Luxurious"]])
    [Match(sentence=0, start=1, stop=4, phrase=0), Match(sentence=1, start=0, stop=1, phrase=1)]
    """

    def __init__(self, phrases: Iterable[Sequence[str]]) -> None:
        phrases = list(phrases)
        codes: dict[str, int] = defaultdict(count(_UNKNOWN + 1).__next__)
        coded = (map(codes.__getitem__, pieces) for pieces in phrases)
        self._trie = Phrases.of_codes(coded, min_words=1)
        self._codes = dict(codes)
        wildcards = set(filter(is_wildcard, codes))
        self._stem_lengths = {len(piece) - 1 for piece in wildcards}
        self._ends_in_wildcard = np.array([pieces[-1] in wildcards for pieces in phrases], bool)

    def find(
        self,
        sentences: Iterable[Iterable[Word]],
        spellings: Callable[[Word], Sequence[str]] = lambda word: (str(word),),
    ) -> list[Match]:
        """Return all matches, overlapping ones too, from left to right and the longest first.

        Args:
            sentences: The words of each sentence: strings, or whatever `spellings` takes.
            spellings: Gives a word's form, and then any lemma that may stand for it. It is called
                once for each distinct word.
        """
        numbers: dict[Word, int] = defaultdict(count().__next__)
        numbered = [list(map(numbers.__getitem__, words)) for words in sentences]
        types = np.fromiter(chain.from_iterable(numbered), np.int64)
        if not len(types):
            return []
        type_codes, type_sizes = self._encode(map(spellings, numbers))
        sizes = type_sizes[types]
        codes = type_codes.take(ranges(starts_of(type_sizes)[types], sizes), axis=0)
        # The first piece of each token, and the first token of each sentence, and then the totals.
        piece_bounds = np.append(0, sizes.cumsum())
        token_bounds = np.cumsum([0, *map(len, numbered)])

        matches: list[Match] = []
        for size, firsts, phrases in self._trie.find(codes, np.diff(piece_bounds[token_bounds])):
            starts = piece_bounds.searchsorted(firsts)
            stops = piece_bounds.searchsorted(firsts + size)
            is_whole = (piece_bounds[stops] == firsts + size) | self._ends_in_wildcard[phrases]
            is_whole &= piece_bounds[starts] == firsts
            owners = token_bounds.searchsorted(starts, side="right") - 1
            origins = token_bounds[owners]
            rows = np.column_stack([owners, starts - origins, stops - origins, phrases])
            matches += map(Match._make, rows[is_whole].tolist())
        return sorted(matches, key=lambda at: (at.sentence, at.start, -at.stop, at.phrase))

    def find_inflected(self, sentences: Sequence[Sentence]) -> list[Match]:
        """Return what `find` does, where a word also stands for its lemma under its label.

        So `see` finds `saw` as a verb of perception, but not as a tool.
        """
        span_lemma = span_lemmatiser(sentences)

        def spellings(word: tuple[str, str]) -> Sequence[str]:
            form, label = word
            if not span_lemma or label in (OUTSIDE, UNANNOTATED):
                return (form,)
            return form, span_lemma(label[2:], form)

        words = [
            zip(each.forms, each.labels or repeat(OUTSIDE), strict=False) for each in sentences
        ]
        return self.find(words, spellings)

    def _encode(self, words: Iterable[Sequence[str]]) -> tuple[Integers, Integers]:
        """Return the codes of all pieces, shape (pieces, spellings), and each word's size."""
        own_codes: list[int] = []
        sizes = []
        # The row, the column and the value of each further code.
        others = []
        for form, *lemmas in words:
            pieces = pieces_of(form)
            if self._stem_lengths or (lemmas and lemmas != [*pieces]):
                for row, codes in enumerate(self._other_codes(pieces, lemmas), len(own_codes)):
                    others += [(row, column, code) for column, code in enumerate(codes, 1)]
            for piece in pieces:
                own_codes.append(self._codes.get(piece, _UNKNOWN))
            sizes.append(len(pieces))
        rows, columns, values = np.array(others, np.int64).reshape(-1, 3).T
        table = np.zeros((len(own_codes), columns.max(initial=0) + 1), np.uint64)
        table[:, 0] = own_codes
        table[rows, columns] = values
        return table, np.array(sizes)

    def _other_codes(self, pieces: Sequence[str], lemmas: Sequence[str]) -> Iterator[list[int]]:
        """Yield for each piece the codes of the lemmas and wildcards that stand for it."""
        aligned = [each for each in map(pieces_of, lemmas) if len(each) == len(pieces)]
        for position, piece in enumerate(pieces):
            others = {lemma[position] for lemma in aligned} - {piece}
            others.update(piece[:length] + WILDCARD for length in self._stem_lengths)
            yield [self._codes[other] for other in others if other in self._codes]


@lru_cache(maxsize=1 << 16)
def pieces_of(form: str) -> tuple[str, ...]:
    """Return the pieces of a word, in lower case. There is at least one."""
    return tuple(PIECE.findall(word_key(form))) or (form,)


def is_wildcard(word: str) -> bool:
    """Return whether a piece, or one of `typed_words`, ends in a wildcard."""
    return word.endswith(WILDCARD) and _TRUNCATED_WORD.fullmatch(word) is not None


def typed_words(phrase: str, tokeniser: Tokeniser) -> tuple[str, ...]:
    """Return the tokens of a phrase that a user typed. A wildcard stays on its word.

    >>> from sensetag.corpora.text.tokeniser import Tokeniser
    >>> typed_words("don't luxur*", Tokeniser("en"))
    ('do', "n't", 'luxur*')
    """
    words: list[str] = []
    # The split leaves each truncated word at an odd position, without its asterisk.
    for position, part in enumerate(_TRUNCATED_WORD.split(phrase)):
        forms = [form for sentence in tokeniser.sentences(part) for form in sentence.forms]
        if position % 2:
            forms[-1] += WILDCARD
        words += forms
    return tuple(words)


def phrase_pieces(words: Iterable[str]) -> tuple[str, ...]:
    """Return a phrase for a `PhraseList`, given its `typed_words`."""
    pieces: list[str] = []
    for word in words:
        if is_wildcard(word):
            pieces += pieces_of(word.removesuffix(WILDCARD))
            pieces[-1] += WILDCARD
        else:
            pieces += pieces_of(word)
    return tuple(pieces)
