"""The levels of similarity, which are pairs of text sizes, and which one a pair belongs to."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.corpora.pairs import Pair, is_sense
from sensetag.corpora.wordnet.graph import WordNet

LEVELS = (
    "paragraph2sentence",
    "sentence2sentence",
    "sentence2phrase",
    "phrase2word",
    "word2sense",
)
MAX_TEXT_CHARACTERS = 100_000
TOO_LONG = f"has over {MAX_TEXT_CHARACTERS:,} characters"

# The larger text, and the smaller.
TextPair = tuple[str, str]

# A model that lacks a level uses the one that is nearest on this scale.
_SIZE_RANKS = dict(zip(LEVELS, (0, 0.5, 1, 2, 3), strict=True))
_WORD = re.compile(r"\w\S*")
_WORD_WITH_POS = re.compile(r"([^#]+)#([nvasr])", re.IGNORECASE)


def parse_level(level: str) -> str:
    """Return the task's name for a level that is typed as `Phrase-to-word` or `phrase-word`."""
    name = re.sub(r"[-_ ](to[-_ ])?", "2", level.strip().lower())
    if name not in LEVELS:
        raise SensetagError(f"there is no level '{level}': choose from {', '.join(LEVELS)}")
    return name


def level_in_name(path: str | Path) -> str | None:
    """Return the level that a file is named after, as the task's files are."""
    return next((level for level in LEVELS if level in Path(path).name.lower()), None)


def clean_text(text: str, title: str = "a text") -> str:
    """Return a text with single spaces and composed accents. Errors call it `title`."""
    if not isinstance(text, str):
        raise TypeError(f"{title} must be a string, and {text!r:.40} is none: drop missing values")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise SensetagError(f"{title} {TOO_LONG}: compare it part by part")
    # An argument typed in another encoding arrives with lone surrogates.
    valid = text.encode(errors="replace").decode()
    return " ".join(unicodedata.normalize("NFC", valid).split())


def split_pos(text: str) -> tuple[str, str]:
    """Return the words and the PoS letter of `parking_lot#n`. Any other text has the PoS ""."""
    parts = _WORD_WITH_POS.fullmatch(text)
    if not parts:
        return text, ""
    return parts[1].replace("_", " "), parts[2].lower().replace("s", "a")


def larger_first(first: str, second: str) -> TextPair:
    """Return two texts in the order that the models expect. A sense is smaller than any text."""
    larger, smaller = sorted(
        (first, second), key=lambda text: (is_sense(text), -text.count(" "), -len(text), text)
    )
    return larger, smaller


def prepare_pair(pair: Pair, level: str | None, wordnet: WordNet) -> TextPair:
    """Return a pair's texts, cleaned and in order, having checked that they suit `level`."""
    try:
        larger, smaller = larger_first(clean_text(pair.first), clean_text(pair.second))
        for text in filter(is_sense, (larger, smaller)):
            wordnet.find_sense(text)
        if level == "word2sense" and smaller and not is_sense(smaller):
            raise SensetagError(
                f"word2sense needs a sense, and {pair.second[:40]!r} is none: write it as a key "
                "or as word#n#2, or choose another ",
                Option("level"),
            )
        if level not in (None, "word2sense") and is_sense(smaller):
            raise SensetagError(f"{smaller} is a sense: use ", Option("level", "word2sense"))
    except SensetagError as error:
        if pair.source is None:
            raise
        raise InputError(pair.source, pair.line, *error.message) from error
    return larger, smaller


def choose_level(texts: TextPair, levels: Collection[str] = LEVELS) -> str:
    """Return the level whose rated pairs had texts of these sizes. A model has only `levels`."""
    larger, smaller = texts
    if is_sense(smaller):
        return "word2sense"
    if "sentence2sentence" not in levels:
        return _task_level(len(larger.split()), len(smaller.split()), longest_word=3)
    fewer, more = sorted(len(_WORD.findall(text)) for text in texts)
    if fewer >= 3 and more <= min(2 * fewer, 60):
        return "sentence2sentence"
    if fewer < 2 and more > 30:
        return "sentence2phrase"
    return _task_level(more, fewer, longest_word=2)


def _task_level(more: int, fewer: int, longest_word: int) -> str:
    """Return the SemEval level for these counts of words. A "word" has up to `longest_word`."""
    if fewer <= 1 or (fewer <= longest_word and more < 10):
        return "phrase2word"
    if fewer > 12 or (fewer > 5 and more > 45):
        return "paragraph2sentence"
    return "sentence2phrase"


def nearest_level(level: str, levels: Collection[str], exactly: bool) -> str:
    """Return `level` if it is in `levels`, or else the nearest, unless it is wanted `exactly`."""
    if level in levels:
        return level
    for_texts = [name for name in levels if name != "word2sense"]
    if exactly or level == "word2sense" or not for_texts:
        raise SensetagError(
            f"the model has no level {level}, only {', '.join(levels)}: "
            "train that level, or use the model classic"
        )
    return min(for_texts, key=lambda name: abs(_SIZE_RANKS[name] - _SIZE_RANKS[level]))
