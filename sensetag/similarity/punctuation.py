"""Takes the punctuation out of a text, so that it costs a pair nothing."""

import re
import unicodedata

from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.text.words import spelling

# The marks that stand for a word, or are part of a word or a number, and then any other.
_MARK = re.compile(
    r"""(?P<kept> [%‰\#&@] | (?<=[^\W_])[-'./_](?=[^\W_]) | (?<=\d)[,:](?=\d)
                | (?<![\w.-])[-.](?=\d) | (?<=\.[^\W\d])\. )
    | [^\w\s] | _""",
    re.VERBOSE,
)


def strip_punctuation(text: str, tokeniser: Tokeniser) -> str:
    r"""The words of each sentence, with a blank line after it. Punctuation alone is left as it is.

    >>> strip_punctuation('“Well, it’s -3.5%!” (In the U.S., too...)', Tokeniser())
    "Well it's -3.5%\n\nIn the U.S. too"
    """
    sentences = (spelling(sentence.text or "") for sentence in tokeniser.sentences(text))
    bare = (" ".join(_MARK.sub(_replace, sentence).split()) for sentence in sentences)
    return "\n\n".join(filter(None, bare)) or text


def _replace(mark: re.Match[str]) -> str:
    return mark[0] if mark["kept"] or unicodedata.category(mark[0])[0] != "P" else " "
