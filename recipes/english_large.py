"""Builds `en-large`: a large teacher labels raw text, and all-MiniLM-L6-v2 learns from that."""

from dataclasses import replace
from pathlib import Path

import sense_corpora as corpora
import supplement
from large_models import Run, features_of
from publishing import publish_english
from sense_corpora import Words
from teaching import labelled_text

from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.systems.transformer.examples import Noise
from sensetag.tagger.systems.transformer.network import Encoder
from sensetag.tagger.systems.transformer.trainer import Settings

STUDENT = "sentence-transformers/all-MiniLM-L6-v2"
TEACHER_SETTINGS = Settings(
    epochs=6,
    batch_pieces=8000,
    encoder_rate=5e-5,
    bottom_share=0.15,
    head_rate=4e-4,
    noise=Noise(lexicon_dropout=0.02, hides_counts=True),
)
STUDENT_SETTINGS = Settings(
    epochs=7,
    batch_pieces=64_000,
    encoder_rate=5e-4,
    bottom_share=1,
    head_rate=1.5e-3,
    dropout=0,
    noise=Noise(lower_case=0.06),
)
# How a teacher reads each labelled text, as fields of `Part`.
MIXTURE = {
    "SemCor train": {"context_share": 0.93, "is_counted": True},
    "SemCor brownv": {"repeats": 0.6, "weight": 1.5, "context_share": 0.93, "is_counted": True},
    "WordNet's examples": {"weight": 2.5, "context_share": 0.05},
    "definitions": {"repeats": 0.4, "weight": 1.5, "context_share": 0},
    "web names": {"weight": 2, "context_share": 0.3},
    "novels' names": {"repeats": 0.6, "context_share": 0.93},
    "newer senses": {"repeats": 3, "weight": 3, "context_share": 0.1},
    "split pronouns": {"context_share": 0.1, "is_counted": True},
    "informal copies": {"repeats": 0.6, "context_share": 0.1, "is_counted": True},
    "fragments": {"repeats": 0.6, "context_share": 0.5, "is_counted": True},
    "Parallel Meaning Bank": {"weight": 1.5, "context_share": 0.05},
    "Open English WordNet": {"weight": 2.5, "context_share": 0.05},
}
# How often a student reads each labelled text in an epoch, where that is not twice.
STUDENT_REPEATS = {"newer senses": 30, "fragments": 5, "WordNet's examples": 4, "web names": 8}
# And each raw text.
RAW_TEXT = {
    "wikipedia/schools.jsonl.xz": 1,
    "wikipedia/extracted/enwiki-AA.txt.xz": 1,
    "wikipedia/extracted/enwiki-AB.txt.xz": 1,
    "wikipedia/extracted/enwiki-AC.txt.xz": 1,
    "text/novels-en.jsonl.xz": 3,
    "text/masc.jsonl.xz": 3,
    "text/oanc.txt.xz": 2,
    "text/sotu.txt.xz": 2,
    "text/meetings.txt.xz": 1,
    "text/topicalchat.txt.xz": 1.5,
    "text/goemotions.txt.xz": 3,
    "text/tweets.txt.xz": 12,
}


def english_text(data: Path, lexicon: Lexicon) -> dict[str, list[Words]]:
    """Return the labelled text of `multi` and more, by the names in MIXTURE."""
    texts = {name: part.sentences for name, part in labelled_text(data, lexicon).items()}
    folder = data / "senses/training"
    more = {
        "SemCor brownv": corpora.semcor(data, None),
        "WordNet's examples": corpora.wordnet_examples(lexicon, of_every_word=True),
        "definitions": corpora.definitions(folder / "gloss-corpus.jsonl.xz"),
        "Parallel Meaning Bank": corpora.with_sense_keys(folder / "pmb-en.jsonl.xz"),
        "Open English WordNet": corpora.with_sense_keys(folder / "oewn-examples.jsonl.xz"),
    }
    for name, text in more.items():
        completed = corpora.with_function_words(list(text), texts["SemCor train"], lexicon)
        texts[name] = list(map(supplement.reclassed, completed))
    for name in ("web names", "novels' names", "newer senses", "Parallel Meaning Bank"):
        texts[name] = corpora.with_content_words(texts[name])
    return texts


def main() -> None:
    run = Run(__doc__, teacher="FacebookAI/roberta-large")
    features = features_of(supplement.english_lexicon())
    texts = english_text(run.data, features.lexicon)
    gold = {name: run.labelled(name, texts[name], features, **MIXTURE[name]) for name in MIXTURE}
    teacher = run.train_teacher(list(gold.values()), TEACHER_SETTINGS)

    parts = [replace(part, repeats=STUDENT_REPEATS.get(name, 2)) for name, part in gold.items()]
    parts += [run.raw(name, features, repeats) for name, repeats in RAW_TEXT.items()]
    student = (Encoder.pretrained(STUDENT), teacher.senses.as_table())
    model = run.distil(teacher, TEACHER_SETTINGS, student, parts, STUDENT_SETTINGS)
    model.provenance["encoder"] = STUDENT
    publish_english(model, run.data, run.output)


if __name__ == "__main__":
    main()
