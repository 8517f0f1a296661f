"""The accuracy of taggers on the English or the Italian corpora.

python benchmarks/accuracy.py $DATA english [MODEL...]
python benchmarks/accuracy.py $DATA italian [MODEL...]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import sensetag
from sensetag.corpora.labels import chunks
from sensetag.corpora.reading import read_corpus, read_sentences
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.scoring import first_tokens, score
from sensetag.tagger.training import train

THRESHOLDS = (0, 0.5, 0.7, 0.9, 0.95)
# In Tanl's tags: articles, prepositions and auxiliaries; nouns and main verbs.
FUNCTION_TAGS, CONTENT_TAGS = ("RD", "RI", "E", "EA", "VA", "VM"), ("S", "SP", "V")


def gold(corpus):
    return [sentence.labels for sentence in corpus]


def row(*cells):
    print(
        "|", " | ".join(f"{c:.1f}" if isinstance(c, float) else c for c in cells), "|", flush=True
    )


def header(*cells):
    print("\n|", " | ".join(cells), "|\n|---" + "|--:" * (len(cells) - 1) + "|")


def english(data, models):
    dev, test = (read_corpus([data / name]) for name in ("semcor/dev.tsv", "dimsum/dimsum16.test"))
    lower = [replace(each, forms=[form.lower() for form in each.forms]) for each in dev]
    lexicon = Lexicon.open("wordnet")
    baselines = [
        train(read_corpus([data / name]), "first-sense", lexicon=lexicon)
        for name in ("semcor/train.tsv", "dimsum/dimsum16.train")
    ]
    header("Model", "SemCor dev", "nouns and verbs", "in lower case", "DiMSUM test")
    pairs = {"first-sense": baselines} | {name: (each, each) for name, each in models.items()}
    for name, (model, for_dimsum) in pairs.items():
        scores, lowered = (score(gold(dev), model.label(corpus)) for corpus in (dev, lower))
        dimsum = score(*(map(first_tokens, each) for each in (gold(test), for_dimsum.label(test))))
        row(
            name,
            scores.overall.f1,
            scores.nouns_and_verbs.f1,
            lowered.overall.f1,
            dimsum.overall.f1,
        )
    calibration(next(iter(models.values())), dev)


def calibration(model, corpus):
    spans = [
        (span.confidence, (span.tokens.start, span.tokens.stop, span.supersense) in chunks(labels))
        for sentence, labels in zip(model.tag(corpus), gold(corpus), strict=True)
        for span in sentence.spans
    ]
    confidence, is_right = np.array(spans).T
    header("Confidence at least", "Spans kept, %", "Their mean confidence, %", "Their precision, %")
    for threshold in THRESHOLDS:
        kept = confidence >= threshold
        row(
            str(threshold),
            *(100 * each.mean() for each in (kept, confidence[kept], is_right[kept])),
        )


def italian(data, models):
    corpora = [read_corpus([data / f"italian/{name}.tsv"]) for name in ("pmb-dev", "semeval2013")]
    treebank = list(read_sentences(data / "italian/it_isdt-ud-dev.conllu"))
    header(
        "Model", "PMB dev", "SemEval-2013", "Function words left O", "Nouns and main verbs tagged"
    )
    for name, model in models.items():
        accuracies = [score(gold(each), model.label(each)).class_accuracy for each in corpora]
        row(name, *accuracies, *treebank_shares(treebank, model.label(treebank)))


def treebank_shares(treebank, predicted):
    outside, tagged = [], []
    for sentence, labels in zip(treebank, predicted, strict=True):
        for tag, label, after in zip(sentence.xpos, labels, [*labels[1:], "O"], strict=True):
            if tag in FUNCTION_TAGS and "I" not in (label[0], after[0]):
                outside.append(label == "O")
            if tag in CONTENT_TAGS:
                tagged.append(label != "O")
    return 100 * np.mean(outside), 100 * np.mean(tagged)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("language", choices=("english", "italian"))
    parser.add_argument("models", nargs="*")
    options = parser.parse_args()
    measure, builtin = {"english": (english, "en"), "italian": (italian, "it")}[options.language]
    measure(options.data, {name: sensetag.load(name) for name in options.models or [builtin]})
