"""The speed peer: python-crfsuite with the paper's nine window features, as a whole process.

python benchmarks/crfsuite_peer.py train TRAIN.tsv MODEL
python benchmarks/crfsuite_peer.py tag INPUT.tsv MODEL > OUTPUT.tsv
"""

import sys

import pycrfsuite

PASSES = 12


def sentences(path):
    lines = []
    with open(path, encoding="utf-8") as stream:  # noqa: PTH123
        for line in stream:
            if line == "\n":
                if lines:
                    yield lines
                lines = []
            elif not line.startswith("-DOCSTART-"):
                lines.append(line.rstrip("\n"))
    if lines:
        yield lines


def features(rows):
    """The form, lemma and PoS of each word and of its two neighbours."""
    padded = [("<s>",) * 3, *rows, ("</s>",) * 3]
    return [
        [
            *("w-" + before[0], "w0" + word[0], "w+" + after[0]),
            *("l-" + before[1], "l0" + word[1], "l+" + after[1]),
            *("p-" + before[2], "p0" + word[2], "p+" + after[2]),
        ]
        for before, word, after in zip(padded, rows, padded[2:], strict=False)
    ]


def train(path, model):
    trainer = pycrfsuite.Trainer("ap", {"max_iterations": PASSES}, verbose=False)
    for lines in sentences(path):
        rows = [line.split("\t") for line in lines]
        trainer.append(features(rows), [row[3] for row in rows])
    trainer.train(model)


def tag(path, model):
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    sys.stdout.reconfigure(encoding="utf-8")
    for lines in sentences(path):
        labels = tagger.tag(features([line.split("\t") for line in lines]))
        sys.stdout.write("\n".join(map("\t".join, zip(lines, labels, strict=True))) + "\n\n")


if __name__ == "__main__":
    {"train": train, "tag": tag}[sys.argv[1]](*sys.argv[2:])
