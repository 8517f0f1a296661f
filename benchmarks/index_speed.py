"""Times `sensetag index` against gensim's WikiCorpus, and at a tenth of the input.

    python benchmarks/index_speed.py DATA

The dump is a real sample repeated under new titles, as multistream bz2 with 100 pages a stream.
Each copy respells enough rare words for the vocabulary to grow as real text's does (Heaps' law).
WikiCorpus only yields its tokens, with no dictionary; sensetag numbers and stores them too.
"""

import argparse
import bz2
import json
import random
import re
import sys
import tempfile
from collections import Counter
from itertools import count, islice
from pathlib import Path

from processes import (
    SENSETAG,
    add_input_options,
    gain_of_two_cores,
    measure,
    prepared,
    print_ratios,
)

from sensetag.core.files import open_bytes
from sensetag.corpora.wikipedia.sources import read_documents
from sensetag.wordspace.space import split_words

PAGES_PER_STREAM = 100
# Distinct words grow as tokens to about this power in English.
HEAPS_EXPONENT = 0.53
SAME_WORDS = ["--context", "pages", "--min-count", "1", "--max-words", "30000"]
WIKICORPUS = """
import sys
from gensim.corpora import WikiCorpus
for tokens in WikiCorpus(sys.argv[1], processes=2, dictionary={}).get_texts():
    pass
"""


def copies_of(sample, pages):
    """Yield the pages without end, each time under new titles and with some new words."""
    texts = (article.text for article in read_documents([sample]))
    counts = Counter(word for text in texts for word in split_words(text))
    rare = [word.encode() for word, times in counts.items() if times == 1 and word.isalpha()]
    pieces = [page.split(b" ") for page in pages]
    present = {piece.lower() for page in pieces for piece in page}
    rare = [word for word in rare if word in present]
    generator = random.Random(0)
    for copy in count():
        growth = (copy + 1) ** HEAPS_EXPONENT - copy**HEAPS_EXPONENT if copy else 0
        wanted = min(round(growth * len(counts)), len(rare))
        new = {word: b"%s%d" % (word, copy) for word in generator.sample(rare, wanted)}
        new |= {word.title(): respelt for word, respelt in new.items()}
        for page in pieces:
            text = b" ".join(map(new.get, page, page))
            yield text.replace(b"</title>", b" %d</title>" % copy)


def write_dump(sample, path, megabytes):
    """Write at least so many megabytes of XML, and note how many beside the dump."""
    with open_bytes(sample) as stream:
        xml = stream.read()
    header = xml[: xml.index(b"<page>")]
    pages = re.findall(rb"<page>.*?</page>\n", xml, re.DOTALL)
    copies = copies_of(sample, pages)
    written = 0
    with path.open("wb") as dump:
        dump.write(bz2.compress(header))
        while written < megabytes * 1e6:
            stream = b"".join(islice(copies, PAGES_PER_STREAM))
            dump.write(bz2.compress(stream))
            written += len(stream)
        dump.write(bz2.compress(b"</mediawiki>\n"))
    path.with_suffix(".size").write_text(str(written / 1e6))


def size_of(dump):
    return float(dump.with_suffix(".size").read_text())


def prepare(work, sample, megabytes):
    write_dump(sample, work / "small.xml.bz2", megabytes / 10)
    write_dump(sample, work / "large.xml.bz2", 10 * size_of(work / "small.xml.bz2"))


def compare(small, large, outputs):
    def run(name, dump, command):
        usage = measure(command)
        size = size_of(dump)
        times = f"{usage.seconds:.1f} | {usage.cpu_seconds:.1f} | {size / usage.seconds:.1f}"
        print(f"| {name} | {size:.0f} | {times} | {usage.megabytes:.0f} |", flush=True)
        return usage

    def indexing(dump, jobs, name):
        return [*SENSETAG, "index", dump, "-o", outputs / name, "--jobs", jobs]

    def index(dump, jobs):
        return run(f"`index --jobs {jobs}`", dump, indexing(dump, jobs, dump.name))

    def space(dump):
        command = [*SENSETAG, "space", "build", outputs / dump.name, "-o", outputs / "space"]
        return run("`space build --context pages`", dump, [*command, *SAME_WORDS])

    print("| Run | MB of XML | Seconds | CPU seconds | MB a second | Largest process, MB |")
    print("|---|--:|--:|--:|--:|--:|")
    tenth = index(small, 1)
    one_job = index(large, 1)
    two_jobs = index(large, 2)
    peer = run("WikiCorpus, 2 processes", large, [sys.executable, "-c", WIKICORPUS, large])
    tenth_space = space(small)
    whole_space = space(large)
    ceiling = gain_of_two_cores(tenth, [indexing(small, 1, name) for name in "ab"])
    ratios = {
        "WikiCorpus's CPU time against ours, both on 2 cores": peer.cpu_seconds
        / two_jobs.cpu_seconds,
        "Speed against WikiCorpus, both on 2 cores": peer.seconds / two_jobs.seconds,
        "Speed of 2 jobs, against 1": one_job.seconds / two_jobs.seconds,
        "The machine's own limit: two separate runs at once, against one": ceiling,
    }
    for name, whole, part in (
        ("Indexing", one_job, tenth),
        ("Random Indexing of", whole_space, tenth_space),
    ):
        ratios[f"{name} ten times the input: CPU time"] = whole.cpu_seconds / part.cpu_seconds
        ratios[f"{name} ten times the input: memory"] = whole.megabytes / part.megabytes
    few, many = (
        json.loads((outputs / dump.name / "manifest.json").read_bytes())["settings"]["words"]
        for dump in (small, large)
    )
    ratios[f"Ten times the input: distinct words ({few:,} and {many:,})"] = many / few
    print_ratios(ratios)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_input_options(parser)
    parser.add_argument("--megabytes", type=int, default=500, help="of XML in the large dump")
    parser.add_argument("--sample", default="enwiki-2016.xml.bz2", help="in DATA/wikipedia/dumps")
    options = parser.parse_args()
    sample = options.data / "wikipedia/dumps" / options.sample
    with (
        prepared(options.work, prepare, sample, options.megabytes) as work,
        tempfile.TemporaryDirectory() as outputs,
    ):
        if not options.prepare:
            compare(work / "small.xml.bz2", work / "large.xml.bz2", Path(outputs))


if __name__ == "__main__":
    main()
