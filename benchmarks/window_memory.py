"""Indexes real articles and builds their window space, from a tenth of them and from all.

    python benchmarks/window_memory.py DATA

The text is real, so its vocabulary and its pairs of words grow as real text's do. Both spaces keep
100,000 words, so that any growth in memory comes from the text alone. Each run uses one core.
"""

import argparse
import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from processes import SENSETAG, measure, print_ratios
from spaces import agreement


def write_start(sources, path, tokens):
    from sensetag.corpora.wikipedia.sources import read_documents
    from sensetag.wordspace.space import split_words

    with path.open("w", encoding="utf-8") as lines:
        for article in read_documents(sources):
            print(json.dumps(article._asdict()), file=lines)
            tokens -= len(split_words(article.text))
            if tokens <= 0:
                return


def build(sources, folder, memory):
    """Print a row, and return the number of tokens and what the two runs used."""
    index = folder / "index"
    space = folder / "window"
    indexing = measure([*SENSETAG, "index", *sources, "-o", index, "--jobs", 1])
    options = ["--context", "window", "--min-count", 1, "--memory", memory, "--jobs", 1]
    window = measure([*SENSETAG, "space", "build", index, "-o", space, *options])
    totals = json.loads((index / "manifest.json").read_text(encoding="utf-8"))["settings"]
    cells = [f"{totals[name]:,}" for name in ("tokens", "words")]
    cells += [f"{usage.cpu_seconds:.0f} | {usage.megabytes:.0f}" for usage in (indexing, window)]
    print("|", " | ".join([*cells, agreement(space)]), "|", flush=True)
    return totals["tokens"], indexing, window


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--memory", default="0.8GB", help="low enough for a tenth to reach it")
    parser.add_argument("--work", type=Path, help="keep the indexes and spaces here")
    options = parser.parse_args()
    sources = [options.data / "wikipedia" / name for name in ("extracted", "schools.jsonl.xz")]

    print("| Tokens | Distinct words | Index: CPU seconds | MB | Space: CPU seconds | MB |", end="")
    print(" WordSim-353 | SimLex-999 |\n|--:|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as temporary:
        work = options.work or Path(temporary)
        tokens, *whole = build(sources, work / "whole", options.memory)
        # A child's peak memory starts at its parent's, so this process has to stay small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_start, sources, work / "tenth.jsonl", tokens / 10).result()
        _, *tenth = build([work / "tenth.jsonl"], work / "tenth", options.memory)
    ratios = {}
    for name, large, small in zip(("Indexing", "The window space of"), whole, tenth, strict=True):
        ratios[f"{name} ten times the text: time"] = large.cpu_seconds / small.cpu_seconds
        ratios[f"{name} ten times the text: memory"] = large.megabytes / small.megabytes
    print_ratios(ratios)


if __name__ == "__main__":
    main()
