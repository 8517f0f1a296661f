"""Which language a corpus is in, and the lemmas of its words."""

from collections.abc import Collection, Sequence

from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.languages import identify


def recognise_language(sentences: Sequence[Sentence]) -> str | None:
    return identify(" ".join(" ".join(sentence.forms) for sentence in sentences[:2000]))


def lemmatise(words: Collection[str], language: str | None) -> list[tuple[str, str]]:
    """(word, lemma) pairs, or none where simplemma lacks the language."""
    if not (words and language):
        return []
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language not in SUPPORTED_LANGUAGES:
        return []
    return [(word, simplemma.lemmatize(word, language)) for word in words if word]
