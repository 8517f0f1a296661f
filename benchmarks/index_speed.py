"""Times `sensetag index` against gensim's WikiCorpus, and at a tenth of the input.

    python benchmarks/index_speed.py DATA

The dump is a real sample repeated under new titles, as multistream bz2 with 100 pages a stream.
So the vocabulary is the same at both sizes, and any growth in memory comes from the text alone.
WikiCorpus only yields its tokens, with no dictionary; sensetag numbers and stores them too.
"""

import argparse
import bz2
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path

from processes import SENSETAG, measure

from sensetag.files import open_bytes

PAGES_PER_STREAM = 100
SAME_WORDS = ["--context", "pages", "--min-count", "1"]
WIKICORPUS = """
import sys
from gensim.corpora import WikiCorpus
for tokens in WikiCorpus(sys.argv[1], processes=2, dictionary={}).get_texts():
    pass
"""


def write_dump(sample, path, megabytes):
    """Returns the megabytes of XML written."""
    with open_bytes(sample) as stream:
        xml = stream.read()
    header, pages = xml[: xml.index(b"<page>")], re.findall(rb"<page>.*?</page>\n", xml, re.DOTALL)
    copies = (page.replace(b"</title>", b" %d</title>" % n) for n in count() for page in pages)
    written = 0
    with path.open("wb") as dump, ThreadPoolExecutor() as threads:
        dump.write(bz2.compress(header))
        while written < megabytes * 1e6:
            streams = [b"".join(islice(copies, PAGES_PER_STREAM)) for _ in range(2)]
            dump.writelines(threads.map(bz2.compress, streams))
            written += sum(map(len, streams))
        dump.write(bz2.compress(b"</mediawiki>\n"))
    return written / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--megabytes", type=int, default=500, help="of XML in the large dump")
    parser.add_argument("--sample", default="enwiki-2016.xml.bz2", help="in DATA/wikipedia/dumps")
    arguments = parser.parse_args()
    sample = arguments.data / "wikipedia/dumps" / arguments.sample

    print("| Run | MB of XML | Seconds | CPU seconds | MB a second | Largest process, MB |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.xml.bz2"), Path(folder, "large.xml.bz2")
        # A child's peak memory counts its parent's, so this process stays small.
        with ProcessPoolExecutor(1) as writer:
            sizes = {
                small: writer.submit(write_dump, sample, small, arguments.megabytes / 10).result()
            }
            sizes[large] = writer.submit(write_dump, sample, large, 10 * sizes[small]).result()

        def run(name, dump, command):
            usage, size = measure(command), sizes[dump]
            times = f"{usage.seconds:.1f} | {usage.cpu_seconds:.1f} | {size / usage.seconds:.1f}"
            print(f"| {name} | {size:.0f} | {times} | {usage.megabytes:.0f} |", flush=True)
            return usage

        def index(dump, jobs):
            command = [*SENSETAG, "index", dump, "-o", f"{dump}.index", "--jobs", jobs]
            return run(f"`index --jobs {jobs}`", dump, command)

        def space(dump):
            command = [*SENSETAG, "space", "build", f"{dump}.index", "-o", f"{dump}.space"]
            return run("`space build --context pages`", dump, [*command, *SAME_WORDS])

        peer = run("WikiCorpus, 2 processes", large, [sys.executable, "-c", WIKICORPUS, large])
        two_jobs, one_job, tenth = index(large, 2), index(large, 1), index(small, 1)
        large_space, small_space = space(large), space(small)

    ratios = {
        "Speed against WikiCorpus, both on 2 cores": peer.seconds / two_jobs.seconds,
        "Speed of 2 jobs, against 1": one_job.seconds / two_jobs.seconds,
        "Indexing ten times the input: time": one_job.seconds / tenth.seconds,
        "Indexing ten times the input: memory": one_job.megabytes / tenth.megabytes,
        "Random Indexing of ten times the input: time": large_space.seconds / small_space.seconds,
        "Random Indexing of ten times the input: memory": (
            large_space.megabytes / small_space.megabytes
        ),
    }
    print("\n| Ratio | |\n|---|--:|")
    for name, ratio in ratios.items():
        print(f"| {name} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
