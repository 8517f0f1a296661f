"""Builds the built-in tagger `multi`: two heads on xlm-roberta-base, which stays frozen."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import sense_corpora as corpora
import supplement
from teaching import Part, card, labelled_text, read_options, sentence_of

from sensetag.corpora.labels import SUPERSENSES
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.lexicon import synset_numbers, wordnet_of
from sensetag.tagger.model import Model
from sensetag.tagger.systems import frozen
from sensetag.tagger.systems.task import Task
from sensetag.tagger.training import describe_corpus, finish

ENCODER = "FacebookAI/xlm-roberta-base"
EPOCHS = 6
HEADS = 2
ITALIAN_REPEATS = 6
# Other wordnets lack much of what the English one has, so each epoch drops these shares.
LEMMA_DROPOUT = 0.08
SENSE_DROPOUT = 0.1
# Chosen on the Parallel Meaning Bank's dev split.
SHARE_FACTOR = 0.7
OUTSIDE_PENALTY = 0.5


def training_text(data: Path) -> dict[str, Part]:
    english = wordnet_of("en", supplement.new_classes())
    italian = wordnet_of("it", supplement.new_classes())
    parts = labelled_text(data, english)

    def keep(name: str, sentences: Sequence[corpora.Words]) -> None:
        parts[name] = parts[name]._replace(sentences=sentences)

    for name in ("split pronouns", "informal copies", "SemCor brownv"):
        del parts[name]
    for name in ("web names", "novels' names"):
        with_span = [
            words for words in parts[name].sentences if any("-" in word.label for word in words)
        ]
        keep(name, with_span[::2])
    keep("fragments", parts["fragments"].sentences[::2])
    keep("SemCor train", list(map(corpora.without_copulas, parts["SemCor train"].sentences)))
    gold = corpora.italian(data / "italian/pmb-train.tsv")
    gold = ITALIAN_REPEATS * gold + list(supplement.fragments(gold))
    return parts | {"Parallel Meaning Bank train": Part(gold, italian)}


def supervision_of(parts: Sequence[Part]) -> frozen.Supervision:
    def draw_lexicons(random: np.random.Generator) -> frozen.LexiconParts:
        drawn = []
        for _, group in groupby(parts, lambda part: part.lexicon.name):
            same_language = list(group)
            count = sum(len(part.sentences) for part in same_language)
            lexicon = same_language[0].lexicon
            drawn.append((count, supplement.thinned(lexicon, LEMMA_DROPOUT, SENSE_DROPOUT, random)))
        return drawn

    names = [word.synset for part in parts for words in part.sentences for word in words]
    synsets = np.full(len(names), -1)
    synsets[list(map(bool, names))] = synset_numbers(filter(None, names))
    token_counts = [sum(map(len, part.sentences)) for part in parts]
    weights = np.repeat([part.weight for part in parts], token_counts)
    return frozen.Supervision(synsets, weights, draw_lexicons)


def train_heads(parts: dict[str, Part], dev: Sequence[Sentence]) -> Model:
    sentences = [sentence_of(words) for part in parts.values() for words in part.sentences]
    task = Task(
        system="encoder",
        sentences=sentences,
        decoder=Decoder(sorted(SUPERSENSES)),
        dev=dev,
        lexicon=parts["SemCor train"].lexicon,
        encoder=ENCODER,
        epochs=EPOCHS,
    )
    tagger = frozen.train(task, supervision_of(list(parts.values())), HEADS)
    record = describe_corpus(sentences) | {"corpus": list(parts), "encoder": ENCODER}
    return finish(tagger, task, None, record)


def trust_wordnets_less(model: Model, steps: int = 1) -> None:
    """Weaken the senses' vote for their classes. A step of -1 undoes one."""
    for head in model.scorer.heads:
        head.share_weight.data *= SHARE_FACTOR**steps
        # Less for the senses' classes is more for O, which this takes back.
        head.output.bias.data[0] -= steps * OUTSIDE_PENALTY


def main() -> None:
    options = read_options(__doc__, "multi")
    news = list(map(sentence_of, corpora.semeval_2007(options.data)))
    model = train_heads(training_text(options.data), news)
    trust_wordnets_less(model)
    model.scorer.is_builtin = True
    model.pools_names = True
    model.new_classes = supplement.new_classes()
    model.save(options.output, card("multi"))


if __name__ == "__main__":
    main()
