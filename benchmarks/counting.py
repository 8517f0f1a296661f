"""The CPU time and memory of `count`, `keyness` and `concordance`, against `tag` with labels alone.

    python benchmarks/counting.py TEXTS

TEXTS is a collection of long documents. Its first `--words` words are written as a table of those
documents, and as one of rows of 30 words, which are as short as reviews. A third table has that
many short rows `--growth` times over, for memory. Each run is a whole process with one job.
"""

import argparse
import csv

from processes import SENSETAG, add_input_options, measure, prepared

ROW_WORDS = 30
# The first is the peer.
COMMANDS = (
    "tag --to columns",
    "count",
    "count --by group",
    "keyness --by group",
    "concordance --class noun.feeling",
)


def prepare(work, texts, words, growth):
    from sensetag.corpora.reading import read_documents

    long, short, seen = [], [], 0
    for document in read_documents(texts):
        forms = document.text.split()
        long += [document.text] * (seen < words)
        short += [" ".join(forms[at : at + ROW_WORDS]) for at in range(0, len(forms), ROW_WORDS)]
        seen += len(forms)
    rows = words // ROW_WORDS
    for name, chosen in ("long", long), ("short", short[:rows]), ("large", short[: growth * rows]):
        with (work / f"{name}.csv").open("w", encoding="utf-8", newline="") as stream:
            table = [("group", "text"), *((at % 2, text) for at, text in enumerate(chosen))]
            csv.writer(stream).writerows(table)


def compare(work, model, repeats):
    def run(command, name):
        arguments = [*command.split(), work / f"{name}.csv", "--model", model, "--jobs", 1]
        return measure([*SENSETAG, *arguments])

    def fastest(name):
        # In turns, so that a slow spell of the machine falls on all alike.
        rounds = [[run(command, name) for command in COMMANDS] for _ in range(repeats)]
        return list(map(min, zip(*rounds, strict=True)))

    print("| Command | Speed on long documents | On short rows | Memory on the large table |")
    print("|---|--:|--:|--:|")
    long, short = fastest("long"), fastest("short")
    for at, command in enumerate(COMMANDS):
        speeds = (each[0].cpu_seconds / each[at].cpu_seconds for each in (long, short))
        growth = run(command, "large").megabytes / short[at].megabytes
        print(f"| `{command}` | {' | '.join(f'{x:.2f}' for x in (*speeds, growth))} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_input_options(parser)
    parser.add_argument("--words", type=int, default=450_000)
    parser.add_argument("--growth", type=int, default=4)
    parser.add_argument("--repeats", type=int, default=3, help="the best counts")
    parser.add_argument("--model", default="en")
    options = parser.parse_args()
    with prepared(options.work, prepare, options.data, options.words, options.growth) as work:
        if not options.prepare:
            compare(work, options.model, options.repeats)


if __name__ == "__main__":
    main()
