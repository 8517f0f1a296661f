"""Scores the Italian tokeniser against UD Italian ISDT, with all its sentences run together.

    python benchmarks/tokeniser.py DATA

A token counts if both its offsets are right. `del` is one token, and `farlo` is two, as in the text
that the model is given.
"""

import argparse
from pathlib import Path

import conllu

import sensetag
from sensetag.corpora.tokeniser import Offsets


def surface_forms(sentence):
    words = {token["id"]: token for token in sentence if isinstance(token["id"], int)}
    for token in sentence:
        if isinstance(token["id"], tuple) and token["id"][1] == "-":
            parts = [words.pop(at) for at in range(token["id"][0], token["id"][2] + 1)]
            forms = [part["form"] for part in parts]
            is_split = parts[0]["upos"] != "ADP" and "".join(forms) == token["form"]
            yield from forms if is_split else [token["form"]]
        elif token["id"] in words:
            yield token["form"]


def f1(gold, found):
    return 200 * len(set(gold) & set(found)) / (len(gold) + len(found))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="it")
    options = parser.parse_args()
    treebank = conllu.parse((options.data / "italian/it_isdt-ud-dev.conllu").read_text("utf-8"))
    text, gold = "", []
    for sentence in treebank:
        gold.append(Offsets(list(surface_forms(sentence)), sentence.metadata["text"], len(text)))
        text += sentence.metadata["text"] + " "
    found = [each.offsets for each in sensetag.load(options.model).tokeniser.sentences(text)]
    tokens = ([pair for offsets in side for pair in offsets] for side in (gold, found))
    ends = ([offsets[-1][1] for offsets in side] for side in (gold, found))
    print(f"F1 on tokens: {f1(*tokens):.2f}. F1 on sentence ends: {f1(*ends):.2f}")


if __name__ == "__main__":
    main()
