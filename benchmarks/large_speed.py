"""Times `en-large` through each interface, by the CPU time of a whole process on one core.

    python benchmarks/large_speed.py $DATA --earlier ../sensetag-0.2.0

The peer is the `en-large` of another checkout. The inputs are a novel, and short rows from Reddit.
"""

import argparse
import csv
import json
import lzma
import os
import sys
import tempfile
from itertools import islice
from pathlib import Path

from processes import SENSETAG, add_input_options, measure, prepared, print_ratios

SENTENCE = "The jury praised the mayor of New York.\n"
ROWS = 3000
READ_ROWS = "import csv, sys; texts = [row[1] for row in csv.reader(open(sys.argv[1]))][1:]; "
SCRIPTS = {
    "`tag_many`": "import sensetag; list(sensetag.load().tag_many(texts))",
    "The vectoriser": "import sensetag; sensetag.SupersenseVectorizer().fit_transform(texts)",
    "spaCy": "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('sensetag'); [*nlp.pipe(texts)]",
}


def prepare(work, data):
    with lzma.open(data / "text/novels-en.jsonl.xz", "rt", encoding="utf-8") as stream:
        (work / "novel.txt").write_text(json.loads(next(stream))["text"], encoding="utf-8")
    with lzma.open(data / "text/goemotions.txt.xz", "rt", encoding="utf-8") as stream:
        comments = list(islice(filter(None, map(str.strip, stream)), 5000, 5000 + ROWS))
    with (work / "rows.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("id", "text"), *enumerate(comments)])
    (work / "sentence.txt").write_text(SENTENCE, encoding="utf-8")


def compare(work, earlier):
    def command(name, file, *options, model="en-large"):
        return [*SENSETAG, name, work / file, "--model", model, *options]

    def timed(*commands):
        """Return the usage of the last command. They share a cache that has no tagged text."""
        with tempfile.TemporaryDirectory() as cache:
            os.environ["SENSETAG_CACHE"] = cache
            return [measure(each) for each in commands][-1]

    runs = {}
    for name, file in (("novel", "novel.txt"), ("rows", "rows.csv")):
        runs[f"`tag`, {name}"] = timed(command("tag", file))
        if earlier:
            peer = ["env", f"PYTHONPATH={earlier}", sys.executable, "-P", *command("tag", file)[1:]]
            runs[f"Earlier `tag`, {name}"] = timed(peer)
    count = command("count", "novel.txt")
    runs["`count`, novel"] = timed(count)
    concordance = command("concordance", "novel.txt", "--class", "noun.food")
    # The first command that shows a definition caches WordNet's graph, once for an installation.
    cache_wordnet = command("wsd", "sentence.txt")
    runs["`concordance` after it"] = timed(cache_wordnet, count, concordance)
    runs["`wsd`, novel"] = timed(cache_wordnet, command("wsd", "novel.txt"))
    for name, script in SCRIPTS.items():
        runs[f"{name}, rows"] = timed([sys.executable, "-c", READ_ROWS + script, work / "rows.csv"])
    for model in ("en-large", "en"):
        tries = [timed(command("tag", "sentence.txt", model=model)) for _ in range(5)]
        runs[f"One sentence, `{model}`"] = min(tries)

    print("| Run | CPU seconds | MB |\n|---|--:|--:|")
    for name, usage in runs.items():
        print(f"| {name} | {usage.cpu_seconds:.2f} | {usage.megabytes:.0f} |")
    pairs = [
        ("Earlier `tag`, novel", "`tag`, novel"),
        ("Earlier `tag`, rows", "`tag`, rows"),
        ("`count`, novel", "`concordance` after it"),
        ("One sentence, `en-large`", "One sentence, `en`"),
    ]
    print_ratios(
        {f"{a} / {b}": runs[a].cpu_seconds / runs[b].cpu_seconds for a, b in pairs if a in runs}
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_input_options(parser)
    parser.add_argument("--earlier", type=Path, help="a checkout of another release, to time too")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    with prepared(options.work, prepare, options.data) as work:
        if not options.prepare:
            compare(work, options.earlier)


if __name__ == "__main__":
    main()
