"""Which language a corpus is in, and the lemmas of its words."""

from collections.abc import Sequence

from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages import identify


def recognise_language(sentences: Sequence[Sentence]) -> str | None:
    return identify(" ".join(" ".join(sentence.forms) for sentence in sentences[:2000]))
