"""Calibrates a large model, and stores it as built-in models that share their tables."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import sense_corpora as corpora
import supplement
from scipy.special import softmax

from sensetag.corpora.reading import read_corpus, read_sentences
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import spelling
from sensetag.tagger.lexicon import Lexicon, wordnet_of
from sensetag.tagger.model import Model
from sensetag.tagger.systems.transformer.scorer import may_continue_span
from sensetag.tagger.training import fit_temperature

CARDS = Path(__file__).parent / "cards"
EUROPEAN_LANGUAGES = ("it", "es", "fr", "de")
# A word is plain if the model, met with it so often, gives it O with this mean probability.
PLAIN_COUNT = 20
PLAIN_PROBABILITY = 0.998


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
    model = with_plain_words(model, english_sample(data))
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
        treebank = read_sentences(data / f"treebanks/{language}.conllu.xz")
        one = with_plain_words(one, list(treebank)[:1200])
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


def english_sample(data: Path) -> list[Sentence]:
    names = ("semcor/train.tsv", "names/novels-train.tsv", "names/web-train.tsv")
    return [sentence for name in names for sentence in read_corpus(data / name)[::7]]


def with_plain_words(model: Model, text: list[Sentence]) -> Model:
    """Return the model with the words in `text` that it all but always leaves O."""
    model = replace(model, scorer=replace(model.scorer, plain_words=frozenset()))
    batch = model.features.encode(text)
    outside = softmax(model.scorer.scores(batch).at(), axis=1)[:, 0]
    forms = np.array([form for sentence in text for form in sentence.forms], object)
    is_free = ~may_continue_span(batch)
    by_form = defaultdict(list)
    for form, probability in zip(forms[is_free], outside[is_free], strict=True):
        by_form[spelling(form)].append(probability)
    plain_words = frozenset(
        form
        for form, probabilities in by_form.items()
        if len(probabilities) >= PLAIN_COUNT and np.mean(probabilities) >= PLAIN_PROBABILITY
        if not form[0].isupper()
    )
    return replace(model, scorer=replace(model.scorer, plain_words=plain_words))
