"""Splits raw text into sentences and tokens, the way the training corpora are split.

A *chunk* is a run of characters between spaces. Each distinct chunk is split once, and remembered.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import accumulate, pairwise
from operator import iadd
from typing import Any

from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.boundaries import (
    MAX_SENTENCE_TOKENS,
    is_abbreviation,
    line_starts,
    sentence_starts,
    short_parts,
)
from sensetag.corpora.text.languages import rules_of
from sensetag.corpora.text.languages.base import Language, PartsOfSpeech
from sensetag.corpora.text.offsets import Offsets
from sensetag.corpora.text.words import LINE_END_HYPHEN, STYLED, unstyled, word_key

_REMEMBERED_CHUNKS = 1 << 17

_LINE_BREAK = re.compile(r"\n")
# A search for one character is ten times as quick as one for any of three.
_BROKEN_WORDS = [re.compile(rf"{hyphen}(?<=[^\s-].)[^\S\r\n]*+[\r\n]") for hyphen in "-‐\xad"]
# A word that is hyphenated across lines is one chunk.
_CHUNK = rf"(?:{LINE_END_HYPHEN.pattern}|\S)++"
_CHARACTER_OR_LINE_END = rf"(?s){LINE_END_HYPHEN.pattern}|."

# Python's \w leaves out combining marks, such as decomposed accents.
_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
    "\u0e31-\u0e4e\u1ab0-\u1aff\u1dc0-\u1dff\u200c\u3099\u309a"
)
_LETTERS = rf"(?:[^\W_]|[{_MARKS}]){{1,100}}+"
# What may stand inside a word: `well-known`, `4,500.25`, `R&D`, and Catalan's `col·legi`.
_JOINER = r"[-'’_]|(?<=\d)[.,:/](?=\d)|(?<=[A-Z])&(?=[A-Z])|(?<=[lL])·"
_WORD = re.compile(rf"{_LETTERS}(?:(?:{_JOINER}){_LETTERS}){{0,12}}+")
# Every repeat is bounded or consumed, so that no text takes quadratic time.
_TOKEN = re.compile(
    rf"""
    # A web address, an e-mail address, a bare domain, a mention or a hashtag.
    (?:https?://|www\.)[^<>"“”]{{0,2000}}[\w/=\#]
    | \w[\w.+-]{{0,63}}+@[\w-]{{1,63}}+(?:\.[\w-]{{1,63}}+)+
    | (?:[\w-]{{1,63}}+\.){{1,4}}(?:com|org|net|edu|gov)\b(?:/[\w/.-]{{0,2000}}\w)?
    | [@\#][^\W\d][\w{_MARKS}]*
    # A possible abbreviation, such as U.S. or dott.ssa, and then any word or number.
    | (?P<dotted>(?:[^\W\d_]{{1,6}}+\.){{1,8}}(?:(?:[^\W\d_]|ssa|ra)(?![\w'’]))?)
    | (?P<word>(?:(?<![\w.])\.(?=\d))?{_WORD.pattern})
    # An emoticon, an entity of HTML, a run of punctuation, or a flag.
    | (?:[:;=]['-]?(?:\)+|\(+|[DPp/])|<3+|\^_*\^|-_+-)$ | &(?:amp|lt|gt|quot);
    | \.{{2,}} | -{{2,}} | `` | '' | [!?]+ | \*+ | _+ | =+
    | [\U0001f1e6-\U0001f1ff]{{2}}
    # Any other visible character, with the modifiers of an emoji.
    | [^\x00-\x20\x7f\u200b-\u200f\u202a-\u202e\ufeff]
      (?:[\ufe0f\u20e3\U0001f3fb-\U0001f3ff]|\u200d.)*""",
    re.VERBOSE,
)
# Nearly all chunks of prose are letters between such marks, and need none of the rules above.
_OPENING_MARKS = '"“«(―'
_CLOSING_MARKS = '.,;:!?"”»)…'
_JOINED_WORDS = re.compile(r"[A-Za-zà-öø-ÿ]{1,30}+(?:['’-][A-Za-zà-öø-ÿ]{1,30}+){1,3}")
_WORDS_AROUND_DASH = re.compile(r"([A-Za-z]++[,;!?]?)(--|—)([A-Za-z]++)")
_BEFORE_FOOTNOTE_MARK = r"(?<=[^\W\d_⁰¹²³⁴-⁹]{3})(?=[⁰¹²³⁴-⁹]+$)"
_APOSTROPHES = frozenset("'’`")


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
        self._tokens = _TokensByChunk(self._rules, self._parts_of_speech)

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
        """Yield the sentences of a text that starts at `offset` and `line` of its document.

        `source` names the document. With `lines`, every line is one sentence.
        """
        tokens_of = self._tokens.__getitem__
        has_typed_accents = self._rules.typed_accents
        has_broken_words = any(pattern.search(text) for pattern in _BROKEN_WORDS)
        starts = line_starts(text) if lines else sentence_starts(text, self._rules)
        line_breaks = [found.start() for found in _LINE_BREAK.finditer(text)]
        for start, end in pairwise(starts):
            passage = text[start:end].rstrip()
            has_broken_word = has_broken_words and LINE_END_HYPHEN.search(passage)
            chunks = re.findall(_CHUNK, passage) if has_broken_word else passage.split()
            # This is the quickest way to join many short tuples.
            forms: list[str] = reduce(iadd, map(tokens_of, chunks), [])
            if not forms:
                continue
            last = forms[-1]
            if last != "." and last[-1] == ".":
                forms[-1:] = self._split_final_period(last)
            if has_typed_accents and (" '" in passage or "‘" in passage or forms[0] == "'"):
                self._close_quotation(forms)
            # Control characters are in no token, and so not at the ends of a sentence's text.
            is_trimmed = passage[-1] == last[-1] and passage[0] == forms[0][0]
            if is_trimmed and len(forms) <= MAX_SENTENCE_TOKENS:
                parts = [(forms, start, passage)]
            else:
                parts = _trimmed_parts(forms, start, passage)
            for words, part_start, written in parts:
                own_line = line + bisect_left(line_breaks, part_start)
                offsets: Sequence[tuple[int, int]] = Offsets(words, written, offset + part_start)
                if has_broken_word:
                    # `Offsets.joined` assumes that no token holds white space.
                    offsets = list(offsets)
                # By position, since keywords would cost a twentieth of the tokeniser's time.
                yield Sentence(
                    words, None, None, None, None, None, offsets, written, source, own_line
                )

    def _split_final_period(self, form: str) -> list[str]:
        """Return the tokens of a sentence's last form, in which `I.` and `no.` are plain words."""
        word = form[:-1]
        is_word = len(word) == 1 or word.lower() in self._rules.before_numbers
        return [word, "."] if is_word and word != "." else [form]

    def _close_quotation(self, forms: list[str]) -> None:
        """Split off an apostrophe that ends a quotation and is no accent, as in `'la meta'`."""
        quotes = [index for index, form in enumerate(forms) if form in ("'", "‘", "’")]
        if len(quotes) % 2 == 0:
            return
        for index in range(quotes[-1] + 1, len(forms)):
            form = forms[index]
            word = form[:-1]
            is_accented = form[-1] in "'’" and word_key(form)[-1].isalpha()
            if is_accented and len(word) > 2 and self._parts_of_speech(word_key(word)):
                forms[index : index + 1] = [word, form[-1]]
                return


def _no_parts_of_speech(word: str) -> str:
    return ""


def _trimmed_parts(forms: list[str], start: int, passage: str) -> list[tuple[list[str], int, str]]:
    """Return runs of at most MAX_SENTENCE_TOKENS forms, each with its offset and its text."""
    offsets = Offsets(forms, passage, 0)
    parts = []
    for part in short_parts(forms):
        first, _ = offsets[part.start]
        _, end = offsets[part.stop - 1]
        parts.append((forms[part], start + first, passage[first:end]))
    return parts


class _TokensByChunk(dict[str, tuple[str, ...]]):
    """The tokens of each chunk. Most chunks have been seen before, so few reach the rules."""

    def __init__(self, language: Language, parts_of_speech: PartsOfSpeech) -> None:
        self._language = language
        self._parts_of_speech = parts_of_speech
        self._abbreviation_endings = language.abbreviation_endings

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        if len(self) >= _REMEMBERED_CHUNKS:
            self.clear()
        if chunk.isalpha() and chunk[-2:] not in self._language.enclitics:
            tokens: tuple[str, ...] = (chunk,)
        elif "\n" in chunk or "\r" in chunk or (not chunk.isascii() and STYLED.search(chunk)):
            tokens = self._split_as_plain_spelling(chunk)
        else:
            tokens = self._split_off_marks(chunk) or tuple(self._split_by_rules(chunk))
        self[chunk] = tokens
        return tokens

    def _split_off_marks(self, chunk: str) -> tuple[str, ...]:
        """Return the tokens of a word between punctuation marks, or none if it needs the rules."""
        unclosed = chunk.rstrip(_CLOSING_MARKS)
        word = unclosed.lstrip(_OPENING_MARKS)
        opening = unclosed[: len(unclosed) - len(word)]
        closing = chunk[len(unclosed) :]
        if closing[:1] == ".":
            ending = word[-3:].rjust(3)
            is_lower_case = ending[1:].isalpha() and ending[1:].islower()
            if ending in self._abbreviation_endings or not is_lower_case:
                return ()
        if word.isalpha():
            if word[-2:] not in self._language.enclitics:
                return (*opening, *self[word], *self[closing])
        else:
            dashed = _WORDS_AROUND_DASH.fullmatch(word)
            if dashed:
                left, dash, right = dashed.groups()
                return (*self[opening + left], dash, *self[right + closing])
            if not _JOINED_WORDS.fullmatch(word):
                return ()
        if word == chunk:
            return tuple(self._split_word(word))
        return (*opening, *self[word], *self[closing])

    def _split_as_plain_spelling(self, chunk: str) -> tuple[str, ...]:
        """Return a chunk with styled letters or a line break, cut where its plain spelling is."""
        characters = re.findall(_CHARACTER_OR_LINE_END, chunk)
        plain = ""
        # For each character of `plain`, the offset in the chunk that it comes from.
        origins = []
        for start, end in pairwise(accumulate(map(len, characters), initial=0)):
            is_line_end = end - start > 1
            spelt = self._hyphen_at(chunk, start, end) if is_line_end else unstyled(chunk[start])
            plain += spelt
            origins += [start] * len(spelt)
        origins.append(len(chunk))
        cuts = [0]
        position = 0
        for token in self._split_by_rules(plain):
            position = plain.index(token, position) + len(token)
            cuts.append(origins[position])
        return tuple(filter(None, (chunk[start:end].strip() for start, end in pairwise(cuts))))

    def _hyphen_at(self, chunk: str, start: int, end: int) -> str:
        """Return what a hyphen at a line's end stands for: nothing, or one that the word has."""
        head = re.split(r"[^\w-]", word_key(chunk[max(start - 30, 0) : start]))[-1]
        tail = re.split(r"[^\w-]", word_key(chunk[end : end + 30]))[0]
        before = head.rpartition("-")[2]
        after = tail.partition("-")[0]
        if chunk[start] == "\xad" or self._is_word(before + after):
            return ""
        is_compound = (
            (chunk[end].isupper() and chunk[start - 1].islower())
            or after in self._language.connectives
            or (len(after) > 2 and self._parts_of_speech(before) and self._parts_of_speech(after))
            or self._is_compound(f"{head}-{tail}")
        )
        return "-" if is_compound else ""

    def _is_word(self, key: str) -> bool:
        is_listed = key in self._language.common or key in self._language.stop_words
        return is_listed or bool(self._parts_of_speech(key))

    def _is_compound(self, key: str) -> bool:
        return key in self._language.compounds or bool(self._parts_of_speech(key))

    def _split_by_rules(self, chunk: str) -> list[str]:
        """Return the tokens of any chunk."""
        tokens: list[str] = []
        position = 0
        while position < len(chunk):
            found = _TOKEN.search(chunk, position)
            if not found:
                break
            kind = found.lastgroup
            following = chunk[found.end() : found.end() + 1]
            if kind == "dotted" and not self._keeps_period(found[0], following):
                found = _WORD.match(chunk, found.start()) or found
                kind = "word"
            tokens += self._split_word(found[0]) if kind == "word" else [found[0]]
            position = found.end()
            # An abbreviation may follow an elided word: `dell'art. 5`.
            if position == len(chunk) - 1 and chunk[-1] == ".":
                is_after_elision = found[0].endswith(("'" + tokens[-1], "’" + tokens[-1]))
                if is_after_elision and self._keeps_period(tokens[-1], ""):
                    return [*tokens[:-1], tokens[-1] + "."]
        # With an invisible character between them, two tokens would join into no part of the text.
        if _APOSTROPHES.isdisjoint(tokens) or sum(map(len, tokens)) != len(chunk):
            return tokens
        return self._join_clipped(tokens)

    def _keeps_period(self, dotted: str, following: str) -> bool:
        """Return whether a word is an abbreviation, before the character `following`."""
        word = dotted.removesuffix(".")
        if word.lower() in self._language.before_numbers and (not following or following.isdigit()):
            return True
        return is_abbreviation(word, self._language)

    def _split_word(self, word: str) -> list[str]:
        """Return a word cut at its clitics, its footnote mark, and hyphens that no lexicon has."""
        if word.isalpha():
            return self._language.split_clitics(word, self._parts_of_speech)
        if word[-1] in "⁰¹²³⁴⁵⁶⁷⁸⁹":
            parts = re.split(_BEFORE_FOOTNOTE_MARK, word)
            if len(parts) == 2:
                return [*self._split_word(parts[0]), parts[1]]
        tokens: list[str] = []
        for part in self._language.split_clitics(word, self._parts_of_speech):
            # A clitic keeps the hyphen before it: `-t-il`.
            if "-" not in part or part[0] == "-" or self._is_compound(word_key(part)):
                tokens.append(part)
            else:
                tokens += filter(None, re.split("(-)", part))
        return tokens

    def _join_clipped(self, tokens: list[str]) -> list[str]:
        """Return the tokens with the apostrophes of `'em`, `'90s`, `po'` and `citta'` put back."""
        is_quoted = tokens[0] in "'‘`" and _APOSTROPHES.intersection(tokens[1:])
        if is_quoted:
            return tokens
        joined = tokens[:1]
        for token in tokens[1:]:
            pair = joined[-1] + token
            is_year = joined[-1] in "'’" and re.fullmatch(r"\d\ds?", token)
            is_accent = token in _APOSTROPHES and self._takes_typed_accent(joined[-1])
            if is_year or is_accent or word_key(pair) in self._language.clipped:
                joined[-1] = pair
            else:
                joined.append(token)
        return joined

    def _takes_typed_accent(self, word: str) -> bool:
        """Return whether an apostrophe after `word` is its accent, and ends no quotation."""
        if not self._language.typed_accents or word[-1] not in "aeiouAEIOU":
            return False
        return self._is_word(word_key(word + "'")) or not self._is_word(word_key(word))
