"""Splits raw text into sentences and tokens, the way the training corpora are split."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from operator import iadd
from typing import Any

from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.boundaries import (
    MAX_SENTENCE_TOKENS,
    line_starts,
    sentence_starts,
    short_parts,
)
from sensetag.corpora.text.chunks import ChunkTokens
from sensetag.corpora.text.languages import rules_of
from sensetag.corpora.text.languages.base import PartsOfSpeech
from sensetag.corpora.text.offsets import Offsets
from sensetag.corpora.text.words import LINE_END_HYPHEN, word_key

# A search for one character is ten times as quick as one for any of three.
_BROKEN_WORDS = [re.compile(rf"{hyphen}(?<=[^\s-].)[^\S\r\n]*+[\r\n]") for hyphen in "-‐\xad"]
# A word that is hyphenated across lines is one chunk.
_CHUNK = rf"(?:{LINE_END_HYPHEN.pattern}|\S)++"


class Tokeniser:
    """A tokeniser for the `language` of a two-letter code. One without rules gets general ones.

    `parts_of_speech` tells which hyphenated words stay whole, and which Italian words are verbs.

    >>> [sentence.forms for sentence in Tokeniser().sentences("Mr. Li didn't go. Why?")]
    [['Mr.', 'Li', 'did', "n't", 'go', '.'], ['Why', '?']]
    """

    def __init__(
        self, language: str | None = "en", parts_of_speech: PartsOfSpeech | None = None
    ) -> None:
        self.language = language
        self._rules = rules_of(language)
        self._parts_of_speech = parts_of_speech or _no_parts_of_speech
        self._tokens = ChunkTokens(self._rules, self._parts_of_speech)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokeniser, (self.language, self._parts_of_speech)

    def sentences(
        self,
        text: str,
        source: str = "text",
        offset: int = 0,
        line: int = 1,
        *,
        lines: bool = False,
    ) -> Iterator[Sentence]:
        """The sentences of a text that starts at `offset` and `line` of its document.

        `source` names the document. With `lines`, every line is one sentence.
        """
        tokens_of, counted = self._tokens.__getitem__, 0
        typed_accents = self._rules.typed_accents
        has_broken_words = any(pattern.search(text) for pattern in _BROKEN_WORDS)
        starts = line_starts(text) if lines else sentence_starts(text, self._rules)
        for start, end in pairwise(starts):
            passage = text[start:end].rstrip()
            is_broken = has_broken_words and LINE_END_HYPHEN.search(passage)
            chunks = re.findall(_CHUNK, passage) if is_broken else passage.split()
            forms: list[str] = reduce(iadd, map(tokens_of, chunks), [])
            if not forms:
                continue
            last = forms[-1]
            if last != "." and last[-1] == ".":
                forms[-1:] = self._split_last_period(last)
            if typed_accents and (" '" in passage or "‘" in passage or forms[0] == "'"):
                self._close_quotation(forms)
            # Control characters are in no token, and so not at the ends of a sentence's text.
            is_trim = passage[-1] == last[-1] and passage[0] == forms[0][0]
            is_one = is_trim and len(forms) <= MAX_SENTENCE_TOKENS
            for piece, at, words in ((forms, 0, passage),) if is_one else _bounded(forms, passage):
                line += text.count("\n", counted, counted := start + at)
                offsets: Sequence[tuple[int, int]] = Offsets(piece, words, offset + counted)
                if is_broken:
                    # `Offsets.joined` takes it that no token has white space.
                    offsets = list(offsets)
                # By position, since keywords would cost a twentieth of the tokeniser's time.
                yield Sentence(piece, None, None, None, None, None, offsets, words, source, line)

    def _split_last_period(self, form: str) -> list[str]:
        word = form[:-1]
        is_word = len(word) == 1 or word.lower() in self._rules.before_numbers
        return [word, "."] if is_word and word != "." else [form]

    def _close_quotation(self, forms: list[str]) -> None:
        """In `'la meta'` the last apostrophe is no accent, since the quotation needs an end."""
        marks = [at for at, form in enumerate(forms) if form in ("'", "‘", "’")]
        for at in range(marks[-1] + 1, len(forms)) if len(marks) % 2 else ():
            word, last = forms[at][:-1], forms[at][-1]
            is_accented = last in "'’" and word_key(forms[at])[-1].isalpha()
            if is_accented and len(word) > 2 and self._parts_of_speech(word_key(word)):
                forms[at : at + 1] = word, last
                return


def _no_parts_of_speech(word: str) -> str:
    return ""


def _bounded(forms: list[str], passage: str) -> Iterator[tuple[list[str], int, str]]:
    """Runs of at most MAX_SENTENCE_TOKENS forms, each with its start in the passage, and text."""
    offsets = Offsets(forms, passage, 0)
    for part in short_parts(forms):
        start, end = offsets[part.start][0], offsets[part.stop - 1][1]
        yield forms[part], start, passage[start:end]
