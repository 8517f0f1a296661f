"""Scores the Italian tokeniser against UD Italian ISDT, and times both tokenisers beside spaCy's.

    python benchmarks/tokeniser.py DATA

ISDT's sentences are run together, and a token counts if both its offsets are right. `del` is one
token, and `farlo` is two, as in the text that the model is given. Times are CPU times on novels,
from a tokeniser that has seen no text.
"""

import argparse
import json
import lzma
import time
from pathlib import Path

import conllu
import spacy

import sensetag
from sensetag.corpora.text.offsets import Offsets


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


def score(data, model):
    treebank = conllu.parse((data / "italian/it_isdt-ud-dev.conllu").read_text("utf-8"))
    text, gold = "", []
    for sentence in treebank:
        gold.append(Offsets(list(surface_forms(sentence)), sentence.metadata["text"], len(text)))
        text += sentence.metadata["text"] + " "
    found = [each.offsets for each in sensetag.load(model).tokeniser.sentences(text)]
    tokens = ([pair for offsets in side for pair in offsets] for side in (gold, found))
    ends = ([offsets[-1][1] for offsets in side] for side in (gold, found))
    print(f"F1 on tokens: {f1(*tokens):.2f}. F1 on sentence ends: {f1(*ends):.2f}")


def tokens_a_second(parts):
    start = time.process_time()
    return sum(map(len, parts)) / (time.process_time() - start)


def time_novels(data, language, count):
    with lzma.open(data / f"text/novels-{language}.jsonl.xz", "rt", encoding="utf-8") as rows:
        novels = [json.loads(row)["text"] for row in rows][:count]
    tokeniser, peer = sensetag.load(language).tokeniser, spacy.blank(language).tokenizer
    ours = tokens_a_second(each for novel in novels for each in tokeniser.sentences(novel))
    theirs = tokens_a_second(map(peer, novels))
    print(f"{language}: {ours:,.0f} tokens a second, {ours / theirs:.1f} times spaCy's tokenizer")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="it")
    parser.add_argument("--novels", type=int, default=10, help="how many to time")
    options = parser.parse_args()
    score(options.data, options.model)
    for language in ("en", "it"):
        time_novels(options.data, language, options.novels)


if __name__ == "__main__":
    main()
