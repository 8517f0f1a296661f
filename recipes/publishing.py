"""Calibrates a large model, and stores it as built-in models that share their tables."""

from dataclasses import replace
from pathlib import Path

import sense_corpora as corpora
import supplement

from sensetag.corpora.reading import read_corpus
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.calibration import fit_temperature
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.any_language import wordnet_of
from sensetag.tagger.model import Model

CARDS = Path(__file__).parent / "cards"
EUROPEAN_LANGUAGES = ("it", "es", "fr", "de")


def news(data: Path) -> list[Sentence]:
    return [
        Sentence(
            [word.form for word in words], labels=[word.label for word in words], source="news"
        )
        for words in corpora.semeval_2007(data)
    ]


def publish_english(model: Model, data: Path, folder: Path) -> None:
    """Calibrate on several genres, since a model is surer than it should be away from SemCor."""
    semcor = read_corpus(data / "semcor/dev.tsv")
    web = read_corpus(data / "names/web-dev.tsv")
    novels = read_corpus(data / "names/novels-dev.tsv")
    dev = semcor[:250] + 4 * news(data) + web[::3] + novels[:800]
    model.temperature = fit_temperature(model, dev)
    model.pools_names = True
    model.save(folder / "en-large", (CARDS / "en-large.md").read_text("utf-8"), ["en"])


def publish_european(model: Model, data: Path, folder: Path) -> None:
    """Calibrate on the Italian dev split, whose sentences are easy, and on English news."""
    new_classes = supplement.new_classes()
    dev_sets = {"it": read_corpus(data / "italian/pmb-dev.tsv"), "en": news(data)}
    temperatures = [
        fit_temperature(reading(model, wordnet_of(language, new_classes)), dev)
        for language, dev in dev_sets.items()
    ]
    model = replace(model, temperature=max(temperatures), pools_names=True)
    card = (CARDS / "european.md").read_text("utf-8")
    for language in EUROPEAN_LANGUAGES:
        one = reading(model, wordnet_of(language, new_classes))
        if language == "it":
            one.save(folder / "it-large", card, ["it", "en-large"])
        else:
            one.new_classes = new_classes
            one.save(folder / f"{language}-large", card, ["it-large", "en-large"])


def reading(model: Model, lexicon: Lexicon) -> Model:
    """Return the model with the lexicon of another language."""
    features = replace(model.features, lexicon=lexicon)
    scorer = replace(model.scorer, features=features)
    return replace(model, features=features, scorer=scorer, language=lexicon.language)
