"""Builds the built-in tagger `en-large`: a head on roberta-base, which stays frozen."""

from pathlib import Path

import sense_corpora as corpora
import supplement
from teaching import Part, RememberingEncoder, card, read_options, sentence_of, train_teacher

from sensetag.corpora.reading import read_corpus
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.lexicon import Lexicon

ENCODER = "FacebookAI/roberta-base"
HIDDEN_LEMMAS = 0.03
VERB_TOKENS, PASSES, HEADS = 150_000, 6, 2


def labelled_text(data: Path, lexicon: Lexicon) -> dict[str, Part]:
    semcor = list(corpora.semcor(data, corpora.training_documents()))
    partly_labelled = {
        "SemCor brownv": (corpora.rarer_verbs(data, semcor, VERB_TOKENS), 1),
        "WordNet's examples": (corpora.wordnet_examples(lexicon), 4),
        "web names": (corpora.columns(data / "names/web-train.tsv"), 2.5),
        "novels' names": (corpora.columns(data / "names/novels-train.tsv"), 1),
        "newer senses": (supplement.examples("new_examples.txt"), 6),
    }
    parts = {"SemCor train": (semcor, 1)} | {
        name: (corpora.with_function_words(list(text), semcor, lexicon), weight)
        for name, (text, weight) in partly_labelled.items()
    }
    pronouns = supplement.split_pronouns(semcor + parts["novels' names"][0])
    parts["split pronouns"] = list(pronouns), 1
    parts["informal copies"] = list(supplement.informal_copies(semcor, parts["web names"][0])), 1
    parts["fragments"] = list(supplement.fragments(semcor)), 1
    return {
        name: Part(list(map(supplement.reclassed, text)), lexicon, weight)
        for name, (text, weight) in parts.items()
    }


def calibration_text(data: Path) -> list[Sentence]:
    """Several genres, since a model is surer than it should be away from SemCor."""
    semcor, web, novels = (
        read_corpus(data / name)
        for name in ("semcor/dev.tsv", "names/web-dev.tsv", "names/novels-dev.tsv")
    )
    news = list(map(sentence_of, corpora.semeval_2007(data)))
    return semcor[::8] + 4 * news + web[::3] + novels[::2]


def main() -> None:
    options = read_options(__doc__, "en-large")
    parts = labelled_text(options.data, supplement.english_lexicon())
    encoder = RememberingEncoder(ENCODER, options.work)
    model = train_teacher(
        parts, encoder, HIDDEN_LEMMAS, 0, calibration_text(options.data), PASSES, HEADS
    )
    model.save(options.output, card("en-large"))


if __name__ == "__main__":
    main()
