"""Splits a chunk of text, which is a run of characters between spaces, into tokens."""

import re
from itertools import accumulate, pairwise

from sensetag.corpora.text.boundaries import is_abbreviation
from sensetag.corpora.text.languages.base import Language, PartsOfSpeech
from sensetag.corpora.text.words import LINE_END_HYPHEN, STYLED, unstyled, word_key

_REMEMBERED_CHUNKS = 1 << 17

# Python's \w leaves out combining marks, such as decomposed accents.
_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
    "\u0e31-\u0e4e\u1ab0-\u1aff\u1dc0-\u1dff\u200c\u3099\u309a"
)
_LETTERS = rf"(?:[^\W_]|[{_MARKS}]){{1,100}}+"
_JOINER = r"[-'’_]|(?<=\d)[.,:/](?=\d)|(?<=[A-Z])&(?=[A-Z])|(?<=[lL])·"
# Every repeat is bounded or consumed, so that no text takes quadratic time.
_TOKEN = re.compile(
    rf"""(?:https?://|www\.)[^<>"“”]{{0,2000}}[\w/=\#]
    | \w[\w.+-]{{0,63}}+@[\w-]{{1,63}}+(?:\.[\w-]{{1,63}}+)+
    | (?:[\w-]{{1,63}}+\.){{1,4}}(?:com|org|net|edu|gov)\b(?:/[\w/.-]{{0,2000}}\w)?
    | [@\#][^\W\d][\w{_MARKS}]*
    | (?P<dotted>(?:[^\W\d_]{{1,6}}+\.){{1,8}}(?:(?:[^\W\d_]|ssa|ra)(?![\w'’]))?)
    | (?P<word>(?:(?<![\w.])\.(?=\d))?{_LETTERS}(?:(?:{_JOINER}){_LETTERS}){{0,12}}+)
    | (?:[:;=]['-]?(?:\)+|\(+|[DPp/])|<3+|\^_*\^|-_+-)$ | &(?:amp|lt|gt|quot);
    | \.{{2,}} | -{{2,}} | `` | '' | [!?]+ | \*+ | _+ | =+
    | [\U0001f1e6-\U0001f1ff]{{2}}
    | [^\x00-\x20\x7f\u200b-\u200f\u202a-\u202e\ufeff]
      (?:[\ufe0f\u20e3\U0001f3fb-\U0001f3ff]|\u200d.)*""",
    re.VERBOSE,
)
_WORD = re.compile(rf"{_LETTERS}(?:(?:{_JOINER}){_LETTERS}){{0,12}}+")
# Nearly all chunks of prose are letters between such marks, and need none of the rules above.
_OPENING, _CLOSING = '"“«(―', '.,;:!?"”»)…'
_JOINED_WORDS = re.compile(r"[A-Za-zà-öø-ÿ]{1,30}+(?:['’-][A-Za-zà-öø-ÿ]{1,30}+){1,3}")
_DASHED = re.compile(r"([A-Za-z]++[,;!?]?)(--|—)([A-Za-z]++)")
_FOOTNOTE = "(?<=[^\\W\\d_⁰¹²³⁴-⁹]{3})(?=[⁰¹²³⁴-⁹]+$)"
_CHARACTER = rf"(?s){LINE_END_HYPHEN.pattern}|."
_APOSTROPHES = frozenset("'’`")


class ChunkTokens(dict[str, tuple[str, ...]]):
    """The tokens of each chunk. Most chunks have been seen before, so few reach the rules."""

    def __init__(self, language: Language, parts_of_speech: PartsOfSpeech) -> None:
        self._language, self._parts_of_speech = language, parts_of_speech
        self._endings = language.abbreviation_endings

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        if len(self) >= _REMEMBERED_CHUNKS:
            self.clear()
        if chunk.isalpha() and chunk[-2:] not in self._language.enclitics:
            tokens: tuple[str, ...] = (chunk,)
        elif "\n" in chunk or "\r" in chunk or (not chunk.isascii() and STYLED.search(chunk)):
            tokens = self._split_as_plain(chunk)
        else:
            tokens = self._split_simply(chunk) or tuple(self._split_by_rules(chunk))
        self[chunk] = tokens
        return tokens

    def _split_simply(self, chunk: str) -> tuple[str, ...]:
        head = chunk.rstrip(_CLOSING)
        word, after = head.lstrip(_OPENING), chunk[len(head) :]
        if after[:1] == ".":
            ending = word[-3:].rjust(3)
            if ending in self._endings or not (ending[1:].isalpha() and ending[1:].islower()):
                return ()
        if word.isalpha():
            if word[-2:] not in self._language.enclitics:
                return (*head[: -len(word)], *self[word], *self[after])
        elif dashed := _DASHED.fullmatch(word):
            return self[head[: -len(word)] + dashed[1]] + (dashed[2], *self[dashed[3] + after])
        elif not _JOINED_WORDS.fullmatch(word):
            return ()
        if word == chunk:
            return tuple(self._split_word(word))
        return (*head[: -len(word)], *self[word], *self[after])

    def _split_as_plain(self, chunk: str) -> tuple[str, ...]:
        """Cuts a chunk where its plain spelling is cut."""
        characters = re.findall(_CHARACTER, chunk)
        starts = list(accumulate(map(len, characters), initial=0))
        plain = [
            unstyled(each) if len(each) == 1 else self._hyphen_at(chunk, start, start + len(each))
            for each, start in zip(characters, starts, strict=False)
        ]
        origins = [start for start, each in zip(starts, plain, strict=False) for _ in each]
        text, cuts, end = "".join(plain), [0], 0
        for token in self._split_by_rules(text):
            end = text.index(token, end) + len(token)
            cuts.append(origins[end] if end < len(text) else len(chunk))
        return tuple(filter(None, (chunk[start:end].strip() for start, end in pairwise(cuts))))

    def _hyphen_at(self, chunk: str, start: int, end: int) -> str:
        """What a hyphen at a line's end stands for: nothing, or one that the word has anyway."""
        head = re.split(r"[^\w-]", word_key(chunk[max(start - 30, 0) : start]))[-1]
        tail = re.split(r"[^\w-]", word_key(chunk[end : end + 30]))[0]
        before, after = head.rpartition("-")[2], tail.partition("-")[0]
        if chunk[start] == "\xad" or self._is_word(before + after):
            return ""
        is_compound = (
            (chunk[end].isupper() and chunk[start - 1].islower())
            or after in self._language.connectives
            or (len(after) > 2 and all(map(self._parts_of_speech, (before, after))))
            or self._is_compound(f"{head}-{tail}")
        )
        return "-" if is_compound else ""

    def _is_word(self, key: str) -> bool:
        is_listed = key in self._language.common or key in self._language.stop_words
        return is_listed or bool(self._parts_of_speech(key))

    def _is_compound(self, key: str) -> bool:
        return key in self._language.compounds or bool(self._parts_of_speech(key))

    def _split_by_rules(self, chunk: str) -> list[str]:
        tokens: list[str] = []
        position = 0
        while position < len(chunk) and (found := _TOKEN.search(chunk, position)):
            kind = found.lastgroup
            if kind == "dotted" and not self._keeps_period(found[0], chunk[found.end() :][:1]):
                found, kind = _WORD.match(chunk, found.start()) or found, "word"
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
        word = dotted.removesuffix(".")
        if word.lower() in self._language.before_numbers and (not following or following.isdigit()):
            return True
        return is_abbreviation(word, self._language)

    def _split_word(self, word: str) -> list[str]:
        if word.isalpha():
            return self._language.split_clitics(word, self._parts_of_speech)
        if word[-1] in "⁰¹²³⁴⁵⁶⁷⁸⁹" and len(parts := re.split(_FOOTNOTE, word)) == 2:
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
        """Gives `'em`, `'90s`, `po'` and `citta'` their apostrophes back."""
        if tokens[0] in "'‘`" and _APOSTROPHES.intersection(tokens[1:]):
            return tokens
        joined = tokens[:1]
        for token in tokens[1:]:
            pair = joined[-1] + token
            is_year = joined[-1] in "'’" and re.fullmatch(r"\d\ds?", token)
            is_accent = token in _APOSTROPHES and self._is_typed_accent(joined[-1])
            if is_year or is_accent or word_key(pair) in self._language.clipped:
                joined[-1] = pair
            else:
                joined.append(token)
        return joined

    def _is_typed_accent(self, word: str) -> bool:
        """Whether an apostrophe after this word is its accent, and no closing quotation mark."""
        if not self._language.typed_accents or word[-1] not in "aeiouAEIOU":
            return False
        return self._is_word(word_key(word + "'")) or not self._is_word(word_key(word))
