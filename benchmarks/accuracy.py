"""The accuracy of taggers, as the tables of docs/results/tagging.md.

python benchmarks/accuracy.py $DATA english en en-large
python benchmarks/accuracy.py $DATA reserved first-sense en en-large
"""

import argparse
from pathlib import Path

import numpy as np

import sensetag
from sensetag.corpora.labels import chunks
from sensetag.corpora.reading import read_corpus, read_sentences
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.scoring import score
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


def read(data, *names):
    return [read_corpus(data / name) for name in names]


def class_accuracy(model, corpus):
    return score(corpus, model.label(corpus)).class_accuracy


def english(data, models):
    dev, dimsum = read(data, "semcor/dev.tsv", "dimsum/dimsum16.test")
    senses = read(data, "senses/all.tsv", "senses/all-rare.tsv")
    names = read(data, "names/web-dev.tsv", "names/novels-dev.tsv")
    header(
        "Model",
        "SemCor dev",
        "nouns and verbs",
        "`all`",
        "`all-rare`",
        "`web-dev`",
        "`novels-dev`",
        "DiMSUM",
    )
    for name, model in models.items():
        scores = score(dev, model.label(dev))
        accuracies = [class_accuracy(model, corpus) for corpus in senses + names]
        f1 = score(dimsum, model.label(dimsum), dimsum=True).overall.f1
        row(name, scores.overall.f1, scores.nouns_and_verbs.f1, *accuracies, f1)
    for name, model in models.items():
        calibration(name, model, senses[0])


def reserved(data, models):
    (test,) = read(data, "semcor/test.tsv")
    header("Model", "SemCor test", "nouns and verbs")
    for name, model in models.items():
        scores = score(test, model.label(test))
        row(name, scores.overall.f1, scores.nouns_and_verbs.f1)


def calibration(name, model, corpus):
    """Of the spans that cover an annotated word's first token, as class accuracy counts."""
    spans = [
        (span.confidence, span.supersense in gold_class.split("|"))
        for sentence, labels in zip(model.tag(corpus), gold(corpus), strict=True)
        for start, _, gold_class in chunks(labels)
        for span in sentence.spans
        if start in span.tokens
    ]
    confidence, is_right = np.array(spans).T
    header(f"`{name}`: confidence at least", "Spans kept", "Mean confidence", "Right")
    for threshold in THRESHOLDS:
        kept = confidence >= threshold
        shares = kept, confidence[kept], is_right[kept]
        row(str(threshold), *(100 * each.mean() for each in shares))


def multilingual(data, models):
    """The model `large` stands for each language's own."""
    header("Language", "SemEval-2013")
    for language in ("es", "fr"):
        (corpus,) = read(data, f"senses/semeval2013-{language}.tsv")
        for name in models:
            model = sensetag.load(None if name == "large" else name, language)
            row(f"{name}, {language}", class_accuracy(model, corpus))


def italian(data, models):
    corpora = [read_corpus([data / f"italian/{name}.tsv"]) for name in ("pmb-dev", "semeval2013")]
    treebank = list(read_sentences(data / "italian/it_isdt-ud-dev.conllu"))
    header(
        "Model", "PMB dev", "SemEval-2013", "Function words left O", "Nouns and main verbs tagged"
    )
    for name, model in models.items():
        accuracies = [class_accuracy(model, each) for each in corpora]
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


def open_model(data, name, language):
    if name == "first-sense":
        corpus = read_corpus(data / "semcor/train.tsv")
        return train(corpus, name, lexicon=Lexicon.open("wordnet"))
    return sensetag.load(name, language)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("table", choices=("english", "reserved", "italian", "multilingual"))
    parser.add_argument("models", nargs="+")
    options = parser.parse_args()
    if options.table == "multilingual":
        multilingual(options.data, options.models)
    else:
        language = "it" if options.table == "italian" else "en"
        models = {name: open_model(options.data, name, language) for name in options.models}
        tables = {"english": english, "reserved": reserved, "italian": italian}
        tables[options.table](options.data, models)
