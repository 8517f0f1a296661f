"""What counts as the same word, for taggers, lexicons, indexes and spaces alike."""

import unicodedata

_QUOTES = str.maketrans(dict.fromkeys("’‘ʼ`", "'") | dict.fromkeys("“”„«»", '"'))
_TREEBANK = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}


def spelling(form: str) -> str:
    """A form with its accents composed and its quotes straightened.

    >>> spelling("L’"), spelling("``")
    ("L'", '"')
    """
    if form.isascii() and form.isalpha():
        return form
    return _TREEBANK.get(form) or unicodedata.normalize("NFC", form).translate(_QUOTES)


def word_key(form: str) -> str:
    """The key of a form in a lexicon or a space: its spelling, in lower case."""
    return spelling(form).lower()
