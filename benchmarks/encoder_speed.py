"""Times `multi` against its encoder alone, under plain transformers in float32, on one core.

python benchmarks/encoder_speed.py $DATA
"""

import argparse
import time
from pathlib import Path

import torch

import sensetag
from sensetag.wordspace.pretrained import PretrainedEncoder


def seconds(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


@torch.inference_mode()
def plain(tokeniser, body, sentences):
    """Sorted by length, so that the peer wastes little on padding."""
    texts = sorted((" ".join(each.forms) for each in sentences), key=len)
    for start in range(0, len(texts), 16):
        body(**tokeniser(texts[start : start + 16], padding=True, return_tensors="pt"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=4, help="take each Nth sentence of SemCor dev")
    options = parser.parse_args()
    torch.set_num_threads(1)
    corpus = sensetag.read_corpus(options.data / "semcor/dev.tsv")[:: options.every]
    tokens = sum(map(len, corpus))

    print("| Run | Tokens a CPU second | Against the peer | F1 |\n|---|--:|--:|--:|")
    encoder = PretrainedEncoder("FacebookAI/xlm-roberta-base")
    peer, _ = seconds(lambda: plain(encoder.tokeniser, encoder.body, corpus))
    print(f"| Plain transformers | {tokens / peer:.0f} | 1.00 | |", flush=True)
    for name in ("`multi`", "The same in float32"):
        model = sensetag.load("multi", "en")
        model.tag("The first call opens the encoder.")
        ours, labels = seconds(lambda model=model: model.label(corpus))
        f1 = sensetag.score(corpus, labels).overall.f1
        print(f"| {name} | {tokens / ours:.0f} | {peer / ours:.2f} | {f1:.2f} |", flush=True)
        PretrainedEncoder.quantise = lambda encoder: False


if __name__ == "__main__":
    main()
