"""Cuts running text into the words of an index, which are the keys of the tagger's tokens."""

import re
import unicodedata
from functools import cache

from sensetag.corpora.text.words import word_key

MAX_WORD_CHARACTERS = 50

# SemCor keeps `can't` and `won't` whole.
_NEGATION = re.compile(r"n't\b(?<!\bcan't)(?<!\bwon't)")


def split_words(text: str) -> list[str]:
    """The words and numbers of a text, as keys. Punctuation is dropped.

    >>> split_words("Dell’arte? O'Neill's far-off U.S. plan didn't cost $1,000.")
    ["dell'", 'arte', "o'neill", "'s", 'far', 'off', 'u.s.', 'plan', 'did', "n't", 'cost', '1,000']
    """
    text = word_key(text).replace("_", " ")
    return _word_pattern().findall(_NEGATION.sub(" n't", text))


@cache
def _word_pattern() -> re.Pattern[str]:
    # `\w` leaves out combining marks, which are the vowels of Hindi and many other scripts.
    characters = map(chr, range(0x300, 0x2000))
    marks = "".join(c for c in characters if unicodedata.category(c) in ("Mn", "Mc"))
    letters = rf"[\w{marks}]{{1,{MAX_WORD_CHARACTERS}}}+"
    clitic = r"(?:s|re|ve|ll|d|m)\b"
    return re.compile(
        rf"""{letters}
        (?: '(?!{clitic}) (?: (?<=l')(?=\w) | (?<!\bo')(?=[aeiouhàâèéêìîòôù\d])  # dell' arte
                            | {letters} )                                       # o'clock, n't
          | [.,](?<=\d.) \d{{1,9}} (?:[.,]\d{{1,9}}){{0,5}}                     # 1,000.5
          | \.(?<=\b[a-z]\.) (?:[a-z]\.){{1,9}}                                 # u.s.
          | )
        | '(?<=[\w.]'){clitic}""",
        re.VERBOSE,
    )
