"""Builds the built-in tagger `en`: `en-large` labels text, and a small network learns from it."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import sense_corpora as corpora
import supplement
from selection import Forms, choose, prose, texts
from teaching import card, labelled_by, labelled_text, read_options, saved_stage, sentence_of

from sensetag.corpora.reading import read_corpus
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.tagger.distilling import train_student
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.model import Model
from sensetag.tagger.soft_targets import SoftTargets
from sensetag.tagger.systems.cnn.learning import WARM_UP, Learner
from sensetag.tagger.systems.task import Epoch, rate_factor
from sensetag.tagger.training import fit_temperature
from sensetag.wordspace.space import Space

NOVEL_TOKENS = 450_000
WIKIPEDIA_TOKENS = 1_950_000
# The first paragraphs of each article, so that long articles do not crowd out the others.
PARAGRAPHS = 16
# How many times the student meets each labelled part in an epoch.
REPEATS = {
    "SemCor train": 2,
    "WordNet's examples": 2,
    "web names": 3,
    "newer senses": 12,
    "split pronouns": 3,
    "informal copies": 2,
    "fragments": 2,
}
EPOCHS = 9
TOPIC_WIDTH = 80
# A misspelt or archaic word is better left out of a count than put in a class by guesswork.
MIN_CONFIDENCE_ON_STRANGE_WORDS = 0.9

# The last epoch, which favours names.
NAME_WEIGHT = 12
LAST_RATE_FACTOR = 0.15
LAST_WORD_DROPOUT = 0.15
RARE_EXAMPLE_REPEATS = 30


def unlabelled_text(data: Path, lexicon: Lexicon, vectors: WordVectors) -> dict[str, list[Forms]]:
    """Return the chosen sentences of each source."""
    tokeniser = Tokeniser("en")
    lines = (line for text in texts(data, "text/masc.jsonl.xz") for line in text.splitlines())
    web = [tuple(sentence.forms) for line in lines for sentence in tokeniser.sentences(line)]
    novels = prose(texts(data, "text/novels-en.jsonl.xz"), tokeniser)
    articles = texts(data, "wikipedia/schools.jsonl.xz", "wikipedia/extracted")
    paragraphs = (line for text in articles for line in text.splitlines()[:PARAGRAPHS])
    return {
        "MASC": [forms for forms in dict.fromkeys(web) if len(forms) <= 70],
        "novels": choose(novels, NOVEL_TOKENS, lexicon, vectors),
        "Wikipedia": choose(prose(paragraphs, tokeniser), WIKIPEDIA_TOKENS, lexicon, vectors),
    }


def calibration_text(data: Path) -> list[Sentence]:
    """Return several genres, since a model is surer than it should be away from SemCor."""
    semcor = read_corpus(data / "semcor/dev.tsv")
    web = read_corpus(data / "names/web-dev.tsv")
    novels = read_corpus(data / "names/novels-dev.tsv")
    news = list(map(sentence_of, corpora.semeval_2007(data)))
    return semcor[::8] + 4 * news + web[::3] + novels[::2]


def without_guesses(targets: SoftTargets, words: Container[str]) -> SoftTargets:
    """Return the targets with O on each of `words`, unless the teacher is sure of its label."""
    is_listed = np.array([form in words for each in targets.sentences for form in each.forms])
    is_guess = is_listed & (targets.shares[:, 0] < MIN_CONFIDENCE_ON_STRANGE_WORDS)
    labels = targets.labels.copy()
    shares = targets.shares.copy()
    # O is label 0. The other columns need distinct labels, with no share.
    labels[is_guess] = np.arange(labels.shape[1])
    shares[is_guess] = 0
    shares[is_guess, 0] = 1
    return SoftTargets(targets.sentences, labels, shares)


def has_no_name(forms: Sequence[str]) -> bool:
    return all(form.islower() or not form.isalpha() or form == "I" for form in forms[1:])


def name_targets(
    by_source: dict[str, SoftTargets], everything: SoftTargets, counts: Counter[str]
) -> SoftTargets:
    """Return names that the student has never met, among a sample of what it already knows."""

    def misspell_rare_name(form: str) -> list[str]:
        is_name = form[0].isupper() and form.isalpha() and counts[form.lower()] <= 3
        is_rare = len(form) > 3 and counts[form] < 40
        return [form[:3] + form[1] + form[3:] if is_name and is_rare else form]

    random = np.random.default_rng(0)
    web = by_source["web names"]
    masc = by_source["MASC"]
    new_names = web.respelt(misspell_rare_name)
    # Text that has no names goes into lower case too, or that case alone would suggest a name.
    nameless = masc.select(np.flatnonzero([has_no_name(each.forms) for each in masc.sentences]))
    to_lower = SoftTargets.joined([new_names.sample(0.6, random), nameless.sample(0.6, random)])
    parts = [
        *2 * [web],
        *3 * [new_names],
        to_lower.respelt(lambda form: [form.lower()]),
        masc.sample(0.2, random).respelt(misspell_rare_name),
        everything.sample(0.25, random),
    ]
    return SoftTargets.joined(parts)


def favour_names(model: Model, targets: SoftTargets) -> Model:
    """Return the model after one more gentle epoch, in which a capitalised noun weighs more.

    A strange name's probability is spread over many classes, so that O would otherwise win.
    """
    network = model.scorer.trainable()
    corpus = model.features.encode(targets.sentences)
    learner = Learner(network, corpus, model.decoder, np.random.default_rng(0))
    learner.word_dropout = learner.word_dropout.clip(max=LAST_WORD_DROPOUT)
    learner.embeddings.squares += 1
    learner.class_vectors.squares += 1
    is_noun = np.array([label.startswith("B-noun.") for label in model.decoder.labels])
    for batch, probabilities, done in learner.steps(Epoch(1, 1), targets):
        name_shares = np.where(batch.is_capitalised[batch.types], probabilities @ is_noun, 0)
        weights = 1 + (NAME_WEIGHT - 1) * name_shares
        learner.update(batch, probabilities, LAST_RATE_FACTOR * rate_factor(done, WARM_UP), weights)
    return replace(model, scorer=network.quantised())


def main() -> None:
    options = read_options(__doc__, "en")
    data = options.data
    work = options.work
    teacher = Model.load("en-large")
    lexicon = teacher.features.lexicon
    space = Space.load("en-window")

    topics = WordVectors.from_space(space, TOPIC_WIDTH)
    unlabelled = saved_stage(work, "English text", lambda: unlabelled_text(data, lexicon, topics))
    sources = {name: list(map(Sentence, text)) for name, text in unlabelled.items()}
    for name, part in labelled_text(data, lexicon).items():
        sources[name] = list(map(sentence_of, part.sentences))
    by_source = {name: labelled_by(teacher, text, work) for name, text in sources.items()}

    counts = Counter(form for text in sources.values() for each in text for form in each.forms)
    strange_words = {
        form
        for form, count in counts.items()
        if count == 1 and form.isalpha() and form.islower() and not lexicon.parts_of_speech(form)
    }
    parts = [part for name, part in by_source.items() for _ in range(REPEATS.get(name, 1))]
    targets = without_guesses(SoftTargets.joined(parts), strange_words)
    dev = calibration_text(data)
    student = saved_stage(
        work,
        f"the student of {teacher.hash[:8]}",
        lambda: train_student(targets, teacher, space=space, dev=dev, epochs=EPOCHS),
    )

    rare_examples = list(map(sentence_of, supplement.examples("rare_examples.txt")))
    last_parts = [name_targets(by_source, targets, counts)]
    last_parts += RARE_EXAMPLE_REPEATS * [labelled_by(teacher, rare_examples, work)]
    student = favour_names(student, SoftTargets.joined(last_parts))
    student.temperature = fit_temperature(student, dev)
    student.provenance["corpus"] = list(sources)
    student.save(options.output, card("en"))


if __name__ == "__main__":
    main()
