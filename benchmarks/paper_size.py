"""Indexes a generated dump of the EVALITA paper's size, and builds the paper's two spaces.

    python benchmarks/paper_size.py DATA --work DIR

One more run of `index` is killed halfway and resumed, and must give the same index. Each step is a
whole process, and its memory is the peak of all its processes together. `generated_dump.py` says
how the dump is made. At full size the work takes 7 GB of disk.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from processes import SENSETAG, Usage, add_input_options, prepared

PAPER_PAGES = 1_617_449
PAPER_CATEGORIES = 98_881
MAX_MEGABYTES = 4000
POLL_SECONDS = 0.25


def prepare(folder, data, pages, categories, words_per_page):
    # Imported here, in a child, since a process's peak memory starts at its parent's.
    from generated_dump import write_dump

    write_dump(folder, data, pages, categories, words_per_page)


def run(arguments, kill_when=None):
    """Run sensetag to its end, or until `kill_when()`. Return its `Usage` and what it logged."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = psutil.Popen([*SENSETAG, *map(str, arguments)], stdout=log, stderr=log)
        peak_bytes = 0
        cpu_seconds = {}
        while True:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(each.memory_info().rss for each in family))
                cpu_seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            if kill_when and kill_when():
                process.kill()
            finished, status, usage = os.wait4(process.pid, os.WNOHANG)
            if finished:
                break
            time.sleep(POLL_SECONDS)
        seconds = time.perf_counter() - start
        log.seek(0)
        notes = log.read().decode()
    if bool(status) != bool(kill_when):
        sys.exit(notes if status else "The run ended before it could be killed: give more --pages")
    # A sample may miss the short peak of one process, which the kernel records.
    peak_bytes = max(peak_bytes, usage.ru_maxrss * 1024)
    return Usage(seconds, sum(cpu_seconds.values()), peak_bytes / 1e6), notes


def read_manifest(folder):
    return json.loads((folder / "manifest.json").read_bytes())


def print_row(step, usage, folder):
    disk = sum(file.stat().st_size for file in folder.rglob("*")) / 1e6
    figures = (usage.seconds, usage.cpu_seconds, usage.megabytes, disk)
    print(f"| {step} |", " | ".join(f"{figure:,.0f}" for figure in figures), "|", flush=True)
    if usage.megabytes > MAX_MEGABYTES:
        sys.exit(f"{step} took over {MAX_MEGABYTES:,} MB")


def index_twice(dump, outputs, pages, jobs):
    """Index the dump in one run, and in a run that is killed and resumed. Return the first."""
    whole = outputs / "index"
    usage, _ = run(["index", dump, "-o", whole, "--jobs", jobs])
    print_row(f"`index --jobs {jobs}`", usage, whole)

    resumed = outputs / "resumed"
    unfinished = outputs / "resumed.unfinished"
    page_lengths = unfinished / "page_lengths.npy"

    def is_halfway():
        return page_lengths.exists() and page_lengths.stat().st_size / 4 >= pages / 2

    arguments = ["index", dump, "-o", resumed, "--jobs", jobs]
    usage, _ = run(arguments, kill_when=is_halfway)
    print_row("The same, killed halfway", usage, unfinished)
    usage, notes = run(arguments)
    (resumption,) = [line for line in notes.splitlines() if line.startswith("Resuming")]
    print_row(resumption, usage, resumed)
    if read_manifest(resumed)["hash"] != read_manifest(whole)["hash"]:
        sys.exit("The resumed index differs from the one that was made in one run")
    shutil.rmtree(resumed)
    return whole


def describe(work, index):
    import numpy as np

    facts = json.loads((work / "dump.json").read_bytes())
    totals = read_manifest(index)["settings"]
    sizes = np.bincount(np.load(index / "memberships.npy"))
    expected_words = facts["heaps_k"] * totals["tokens"] ** facts["heaps_beta"]
    print(
        f"\nThe dump has {facts['xml_bytes'] / 1e6:,.0f} MB of XML, in "
        f"{(work / 'dump.xml.bz2').stat().st_size / 1e6:,.0f} MB of bz2: {totals['pages']:,} pages "
        f"({totals['skipped']:,} skipped), {totals['tokens']:,} tokens and {totals['words']:,} "
        f"distinct words. Heaps' law, {facts['heaps_k']:.1f} n^{facts['heaps_beta']:.3f}, gives "
        f"{expected_words:,.0f}. Its {totals['categories']:,} categories have {sizes.sum():,} "
        f"memberships, with a Zipf exponent of {facts['zipf_exponent']:.2f}: the largest has "
        f"{sizes.max():,} pages, and the median {np.median(sizes):.0f}.\n"
        "The resumed index has the same hash as the other."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_input_options(parser)
    parser.add_argument("--pages", type=int, default=PAPER_PAGES)
    parser.add_argument("--categories", type=int, help="by default, in the paper's proportion")
    parser.add_argument("--words", type=int, default=300, help="the mean length of a page")
    parser.add_argument("--jobs", type=int, default=2, help="for `index`")
    parser.add_argument("--window", action="store_true", help="also build the window space")
    parser.add_argument("--search", action="store_true", help="also time the first search")
    options = parser.parse_args()
    categories = options.categories or round(options.pages * PAPER_CATEGORIES / PAPER_PAGES)

    settings = (options.data, options.pages, categories, options.words)
    with prepared(options.work, prepare, *settings) as work:
        if options.prepare:
            return
        with tempfile.TemporaryDirectory(dir=work) as temporary:
            outputs = Path(temporary)
            os.environ["SENSETAG_CACHE"] = str(outputs / "cache")
            print("| Step | Seconds | CPU seconds | Memory, MB | Disk, MB |\n|---|--:|--:|--:|--:|")
            index = index_twice(work / "dump.xml.bz2", outputs, options.pages, options.jobs)
            builds = [["pages", "--weighting", "tf"], ["categories", "--weighting", "tf"]]
            if options.window:
                builds.append(["window"])
            for build in builds:
                space = outputs / build[0]
                usage, _ = run(["space", "build", index, "-o", space, "--context", *build])
                shape = "{words:,} × {dimensions:,}".format_map(read_manifest(space)["settings"])
                print_row(f"`space build --context {build[0]}`, {shape}", usage, space)
            if options.search:
                usage, _ = run(["search", index, "river"])
                print_row("The first `search`", usage, outputs / "cache")
            describe(work, index)


if __name__ == "__main__":
    main()
