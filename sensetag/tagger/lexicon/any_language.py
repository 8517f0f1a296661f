"""The lexicon of any language that has a wordnet, for a model that reads them all alike."""

from collections.abc import Mapping
from dataclasses import dataclass

from sensetag.core.errors import SensetagError
from sensetag.corpora import lexicons
from sensetag.corpora.text.languages.codes import NAMES, has_spaces
from sensetag.corpora.text.words import word_key
from sensetag.corpora.wordnet.files import read_senses, read_translations
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.languages import lemmatise
from sensetag.tagger.lexicon.morphology import ANY_POS, Morphology


@dataclass
class Dictionary(Morphology):
    """Lemmas from simplemma, for a language whose rules we lack."""

    language: str = ""

    def candidates(self, word: str) -> list[tuple[str, int]]:
        # In German, `essen` and `Essen` are different words.
        pairs = lemmatise([word, word.capitalize()], self.language)
        return [(key, ANY_POS) for key in sorted({word_key(lemma) for _, lemma in pairs} - {word})]


def wordnet_of(language: str | None, new_classes: Mapping[str, str]) -> Lexicon:
    """`new_classes` moves some synsets, such as that of `mankind`, to another class."""
    if not language:
        raise SensetagError("this model tags many languages: say which, as in `--language es`")
    if not has_spaces(language):
        raise SensetagError(
            f"{NAMES.get(language, language)} is written without spaces between its words, and "
            "sensetag cannot find them: give --language one that has spaces"
        )
    english = ((sense.lemma, sense.pos, sense.offset) for sense in read_senses())
    entries = (
        entry._replace(supersense=new_classes.get(entry.synset, entry.supersense))
        for entry in lexicons.translated_entries(
            english if language == "en" else read_translations(language)
        )
    )
    rules = {"en": Morphology.english, "it": Morphology.italian}.get(language)
    morphology = rules() if rules else Dictionary(language=language)
    return Lexicon.of(entries, f"wordnet:{language}", language, morphology)
