"""Builds the built-in tagger `multi`: a head on xlm-roberta-base, which stays frozen."""

from pathlib import Path

import sense_corpora as corpora
import supplement
from english_large import labelled_text
from teaching import Part, RememberingEncoder, card, read_options, sentence_of, train_teacher

from sensetag.tagger.lexicon.any_language import wordnet_of
from sensetag.tagger.model import Model

ENCODER = "FacebookAI/xlm-roberta-base"
# Other wordnets lack much of what the English one has.
HIDDEN_LEMMAS, HIDDEN_SENSES = 0.08, 0.1
ITALIAN_REPEATS = 6
PASSES, HEADS = 6, 2
# Chosen on the Parallel Meaning Bank's dev split.
SHARE_FACTOR, OUTSIDE_PENALTY = 0.7, 0.5


def training_text(data: Path) -> dict[str, Part]:
    english, italian = (wordnet_of(code, supplement.new_classes()) for code in ("en", "it"))
    parts = labelled_text(data, english)
    del parts["split pronouns"], parts["informal copies"], parts["SemCor brownv"]
    for name in ("web names", "novels' names"):
        named = [each for each in parts[name].sentences if any("-" in w.label for w in each)]
        parts[name] = parts[name]._replace(sentences=named[::2])
    parts["fragments"] = parts["fragments"]._replace(sentences=parts["fragments"].sentences[::2])
    semcor = parts["SemCor train"]
    parts["SemCor train"] = semcor._replace(sentences=list(map(corpora.without_copulas, semcor[0])))
    gold = corpora.italian(data / "italian/pmb-train.tsv")
    gold = ITALIAN_REPEATS * gold + list(supplement.fragments(gold))
    return parts | {"Parallel Meaning Bank train": Part(gold, italian)}


def trust_wordnets_less(model: Model, steps: int = 1) -> None:
    for head in (model.scorer.head, *model.scorer.other_heads):
        head.share_weight.data *= SHARE_FACTOR**steps
        # Less for the senses' classes is more for O, which this takes back.
        head.output.bias.data[0] -= steps * OUTSIDE_PENALTY


def main() -> None:
    options = read_options(__doc__, "multi")
    parts, encoder = training_text(options.data), RememberingEncoder(ENCODER, options.work)
    news = list(map(sentence_of, corpora.semeval_2007(options.data)))
    model = train_teacher(parts, encoder, HIDDEN_LEMMAS, HIDDEN_SENSES, news, PASSES, HEADS)
    trust_wordnets_less(model)
    model.language, model.new_classes = None, supplement.new_classes()
    model.save(options.output, card("multi"))


if __name__ == "__main__":
    main()
