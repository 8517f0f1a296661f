"""What counts as the same word, for taggers, lexicons, indexes and spaces alike."""

import unicodedata

_QUOTES = dict.fromkeys("’‘ʼ`", "'") | dict.fromkeys("“”„«»", '"')
_TREEBANK = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}


def spelling(form: str) -> str:
    """A form with its accents composed and its quotes straightened.

    >>> spelling("L’"), spelling("``")
    ("L'", '"')
    """
    if form.isascii() and "`" not in form:
        return _TREEBANK.get(form, form)
    if form in _TREEBANK:
        return _TREEBANK[form]
    form = unicodedata.normalize("NFC", form)
    # On a whole page this is many times faster than `str.translate`.
    for curly, straight in _QUOTES.items():
        form = form.replace(curly, straight)
    return form


def word_key(form: str) -> str:
    """The key of a form in a lexicon or a space: its spelling, in lower case."""
    return spelling(form).lower()
