"""The levels, and which one a pair of texts belongs to."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from sensetag.core.errors import InputError, SensetagError
from sensetag.corpora.pair_columns import is_sense
from sensetag.corpora.pairs import Pair
from sensetag.corpora.wordnet.graph import WordNet

LEVELS = (
    "paragraph2sentence",
    "sentence2sentence",
    "sentence2phrase",
    "phrase2word",
    "word2sense",
)
MAX_TEXT_CHARACTERS = 100_000

TextPair = tuple[str, str]

_SIZE_RANKS = dict(zip(LEVELS, (0, 0.5, 1, 2, 3), strict=True))
_WORD = re.compile(r"\w\S*")
_WORD_WITH_POS = re.compile(r"([^#]+)#([nvasr])", re.IGNORECASE)


def check_level(level: str) -> str:
    """The task's name for a level, which may be typed as `Phrase-to-word` or `phrase-word`."""
    name = re.sub(r"[-_ ](to[-_ ])?", "2", level.strip().lower())
    if name not in LEVELS:
        raise SensetagError(f"there is no level '{level}': choose from {', '.join(LEVELS)}")
    return name


def tidy(text: str) -> str:
    """A text with single spaces and composed accents."""
    if not isinstance(text, str):
        raise TypeError(f"a text must be a string, and {text!r:.40} is none: drop missing values")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise SensetagError(
            f"a text has over {MAX_TEXT_CHARACTERS:,} characters: compare it part by part"
        )
    # An argument typed in another encoding arrives with lone surrogates.
    return " ".join(unicodedata.normalize("NFC", text.encode(errors="replace").decode()).split())


def split_pos(word: str) -> tuple[str, str]:
    """`parking_lot#n` as its words and its part of speech, which is "" if none is given."""
    if found := _WORD_WITH_POS.fullmatch(word):
        return found[1].replace("_", " "), found[2].lower().replace("s", "a")
    return word, ""


def larger_first(first: str, second: str) -> tuple[str, str]:
    """The order that the models expect, whichever was given. A sense is smaller than any text."""
    larger, smaller = sorted(
        (first, second), key=lambda text: (is_sense(text), -text.count(" "), -len(text), text)
    )
    return larger, smaller


def choose_level(larger: str, smaller: str, levels: Collection[str] = LEVELS) -> str:
    """The level whose rated pairs had texts of these sizes. `levels` are those that a model has."""
    if is_sense(smaller):
        return "word2sense"
    if "sentence2sentence" not in levels:
        return _task_level(len(larger.split()), len(smaller.split()), 3)
    small, large = sorted(len(_WORD.findall(text)) for text in (larger, smaller))
    if small >= 3 and large <= min(2 * small, 60):
        return "sentence2sentence"
    return "sentence2phrase" if small < 2 and large > 30 else _task_level(large, small, 2)


def _task_level(large: int, small: int, longest_word: int) -> str:
    if small <= 1 or (small <= longest_word and large < 10):
        return "phrase2word"
    return "paragraph2sentence" if small > 12 or (small > 5 and large > 45) else "sentence2phrase"


def available_level(level: str, levels: Collection[str], exactly: bool) -> str:
    """The level itself or, for two texts and unless it is wanted `exactly`, the nearest."""
    if level in levels:
        return level
    others = [name for name in levels if "word2sense" not in (name, level)]
    if exactly or not others:
        raise SensetagError(
            f"the model has no level {level}, only {', '.join(levels)}: "
            "train that level, or use `--model classic`"
        )
    return min(others, key=lambda name: abs(_SIZE_RANKS[name] - _SIZE_RANKS[level]))


def prepare(pair: Pair, level: str | None, wordnet: WordNet) -> TextPair:
    """A pair's texts, checked for the level, tidied and in order."""
    level = level and check_level(level)
    try:
        larger, smaller = larger_first(tidy(pair.first), tidy(pair.second))
        for text in filter(is_sense, (larger, smaller)):
            wordnet.find_sense(text)
        if level == "word2sense" and smaller and not is_sense(smaller):
            raise SensetagError(
                f"word2sense needs a sense, and {pair.second[:40]!r} is none: write it as a key "
                "or as word#n#2, or choose another --level"
            )
        if level not in (None, "word2sense") and is_sense(smaller):
            raise SensetagError(f"{smaller} is a sense: use `--level word2sense`")
    except SensetagError as error:
        if pair.source is None:
            raise
        raise InputError(pair.source, pair.line, error.for_command_line) from error
    return larger, smaller


def level_in_name(path: str | Path) -> str | None:
    """The level that a file is named after, as the task's files are."""
    return next((level for level in LEVELS if level in Path(path).name.lower()), None)
