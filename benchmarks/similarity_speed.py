"""The time and memory of `classic` with a warm cache, beside one path similarity in NLTK.

python benchmarks/similarity_speed.py DATA
"""

import argparse
import sys
import tempfile
from pathlib import Path

from processes import SENSETAG, measure, print_ratios

from sensetag.corpora.pairs import read_pairs, task_files

PEER = """
from nltk.corpus.reader import WordNetCorpusReader
from nltk.data import find
wordnet = WordNetCorpusReader(find("corpora/wordnet.zip/wordnet/"), None)
wordnet.synsets("dog")[0].path_similarity(wordnet.synsets("hound")[0])
"""
PAIR = [*SENSETAG, "similarity", "pair", "a dog barked at the postman", "hound"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds clss/")
    files = task_files(parser.parse_args().data / "clss", "test")
    pairs = [pair for path, _ in files for pair in read_pairs(path)]
    measure(PAIR)
    runs = {"NLTK, two words": measure([sys.executable, "-c", PEER]), "One pair": measure(PAIR)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pairs.tsv")
        path.write_text("".join(f"{pair.first}\t{pair.second}\n" for pair in pairs), "utf-8")
        runs[f"{len(pairs):,} test pairs"] = measure([*SENSETAG, "similarity", "predict", path])
    print("| Run | Seconds | CPU seconds | MB |\n|---|--:|--:|--:|")
    for name, usage in runs.items():
        print(f"| {name} | {usage.seconds:.1f} | {usage.cpu_seconds:.1f} | {usage.megabytes:.0f} |")
    peer, *ours = runs
    ratios = {f"{name} / NLTK": runs[name].cpu_seconds / runs[peer].cpu_seconds for name in ours}
    print_ratios(ratios)


if __name__ == "__main__":
    main()
