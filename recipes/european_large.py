"""Builds `it-large`, `es-large`, `fr-large` and `de-large`, which are one network.

A multilingual teacher learns mostly from English, and labels raw text of the four languages.
"""

from dataclasses import replace

import english_large
import numpy as np
import sense_corpora as corpora
import supplement
from large_models import Run, features_of, trimmed
from publishing import EUROPEAN_LANGUAGES, publish_european

import sensetag
from sensetag.tagger.lexicon import wordnet_of
from sensetag.tagger.systems.transformer.examples import Noise, Part
from sensetag.tagger.systems.transformer.network import Encoder, Senses

STUDENT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# After three epochs, a multilingual teacher fits English too closely.
TEACHER_SETTINGS = replace(
    english_large.TEACHER_SETTINGS,
    epochs=3,
    encoder_rate=3e-5,
    noise=Noise(lexicon_dropout=0.05, hides_counts=True),
)
STUDENT_SETTINGS = replace(english_large.STUDENT_SETTINGS, encoder_rate=4e-4, noise=Noise())
# Other wordnets lack much of what the English one has, so these shares of its lemmas and of its
# senses are hidden, each for a quarter of the English text.
THINNING = [(0.03, 0.05), (0.1, 0.2), (0.15, 0.3), (0.05, 0.12)]
# The English Parallel Meaning Bank holds translations of the Italian dev sentences. The others
# teach English spellings.
ENGLISH_ONLY = ("Parallel Meaning Bank", "informal copies", "split pronouns", "newer senses")
ENGLISH_RAW_TEXT = {
    "wikipedia/schools.jsonl.xz": 0.7,
    "wikipedia/extracted/enwiki-AC.txt.xz": 0.7,
    "text/masc.jsonl.xz": 2,
    "text/oanc.txt.xz": 1,
    "text/sotu.txt.xz": 2,
    "text/goemotions.txt.xz": 1,
}


def english_parts(run: Run) -> tuple[list[Part], list[Part]]:
    """Return the labelled English parts and the raw ones."""
    lexicon = wordnet_of("en", supplement.new_classes())
    random = np.random.default_rng(0)
    thin = [features_of(supplement.thinned(lexicon, *shares, random)) for shares in THINNING]
    labelled = []
    for name, text in english_large.english_text(run.data, supplement.english_lexicon()).items():
        if name in ENGLISH_ONLY:
            continue
        text = list(map(corpora.without_copulas, text))
        size = len(text) // len(thin) + 1
        mixture = english_large.MIXTURE[name] | {"is_counted": False}
        for number, features in enumerate(thin):
            quarter = text[number * size : (number + 1) * size]
            labelled.append(run.labelled(name, quarter, features, **mixture))
    raw = [
        run.raw(name, thin[number % len(thin)], repeats)
        for number, (name, repeats) in enumerate(ENGLISH_RAW_TEXT.items())
    ]
    return labelled, raw


def european_parts(run: Run, language: str) -> tuple[list[Part], list[Part]]:
    """Return one language's labelled parts and its raw ones."""
    features = features_of(wordnet_of(language, supplement.new_classes()))
    treebank = corpora.treebank(run.data / f"treebanks/{language}.conllu.xz")
    labelled = [run.labelled("treebank", treebank, features, weight=0.7, context_share=0.3)]
    files = sorted(run.data.glob(f"text/*-{language}.*.xz"))
    if language == "it":
        italian = corpora.italian(run.data / "italian/pmb-train.tsv")
        for text in (italian, supplement.fragments(3 * italian)):
            labelled.append(
                run.labelled("PMB", text, features, repeats=3, weight=1.5, context_share=0.1)
            )
        files.append(run.data / "italian/europarl.txt.xz")
    if not (files or run.is_trial):
        raise SystemExit(f"{run.data / 'text'} has no raw text for '{language}': see docs/data.md")
    return labelled, [run.raw(str(file.relative_to(run.data)), features, 1) for file in files]


def main() -> None:
    run = Run(__doc__, teacher="FacebookAI/xlm-roberta-large")
    labelled = []
    raw = []
    for language in EUROPEAN_LANGUAGES:
        own_labelled, own_raw = european_parts(run, language)
        labelled += own_labelled
        raw += own_raw
    labelled_english, raw_english = english_parts(run)
    teacher = run.train_teacher(labelled + labelled_english, TEACHER_SETTINGS)

    parts = [replace(part, repeats=5 * part.repeats) for part in labelled]
    parts += labelled_english + raw + raw_english
    # With the sense vectors of `en-large`, one table serves all five models.
    table = sensetag.load("en-large").scorer.sense_vectors
    senses = Senses(table.synsets, table.vectors.whole())
    student = (trimmed(Encoder.pretrained(STUDENT), parts), senses)
    model = run.distil(teacher, TEACHER_SETTINGS, student, parts, STUDENT_SETTINGS)
    model.scorer.sense_vectors = table
    model.provenance["encoder"] = STUDENT
    publish_european(model, run.data, run.output)


if __name__ == "__main__":
    main()
