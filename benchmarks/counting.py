"""The CPU time and memory of `count`, `keyness` and `concordance`, against `tag` with labels alone.

    python benchmarks/counting.py TEXTS

TEXTS is a collection of long documents. Its first `--words` words are written as a table of those
documents, and as one of rows of 30 words, which are as short as reviews. A third table has that
many short rows `--growth` times over, for memory. Each run is a whole process with one job.
"""

import argparse
import csv
from operator import attrgetter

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

    long = []
    short = []
    words_read = 0
    for document in read_documents(texts):
        forms = document.text.split()
        if words_read < words:
            long.append(document.text)
        for start in range(0, len(forms), ROW_WORDS):
            short.append(" ".join(forms[start : start + ROW_WORDS]))
        words_read += len(forms)
    rows = words // ROW_WORDS
    tables = {"long": long, "short": short[:rows], "large": short[: growth * rows]}
    for name, chosen in tables.items():
        with (work / f"{name}.csv").open("w", encoding="utf-8", newline="") as stream:
            writer = csv.writer(stream)
            writer.writerow(("group", "text"))
            writer.writerows((number % 2, text) for number, text in enumerate(chosen))


def compare(work, model, repeats):
    def run(command, table):
        arguments = [*command.split(), work / f"{table}.csv", "--model", model, "--jobs", 1]
        return measure([*SENSETAG, *arguments])

    def fastest(table):
        """Return each command's usage in its quickest run."""
        # In turns, so that a slow spell of the machine falls on all alike.
        rounds = [[run(command, table) for command in COMMANDS] for _ in range(repeats)]
        return [min(runs, key=attrgetter("cpu_seconds")) for runs in zip(*rounds, strict=True)]

    print("| Command | Speed on long documents | On short rows | Memory on the large table |")
    print("|---|--:|--:|--:|")
    long = fastest("long")
    short = fastest("short")
    for command, on_long, on_short in zip(COMMANDS, long, short, strict=True):
        ratios = (
            long[0].cpu_seconds / on_long.cpu_seconds,
            short[0].cpu_seconds / on_short.cpu_seconds,
            run(command, "large").megabytes / on_short.megabytes,
        )
        print(f"| `{command}` | {' | '.join(f'{ratio:.2f}' for ratio in ratios)} |", flush=True)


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
