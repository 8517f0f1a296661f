"""Runs commands as whole processes, and measures them."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

SENSETAG = [sys.executable, "-m", "sensetag"]


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    # Of the largest single process.
    megabytes: float


def measure(command, output=subprocess.DEVNULL):
    with tempfile.TemporaryFile() as notes:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=notes)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            notes.seek(0)
            sys.exit(notes.read().decode())
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def gain_of_two_cores(alone, commands):
    """The most that two jobs could gain here: two separate runs at once, against one `alone`."""
    with ThreadPoolExecutor(2) as threads:
        return sum(alone.seconds / usage.seconds for usage in threads.map(measure, commands))


def add_input_options(parser):
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, help="keep the inputs here, and use them again")
    parser.add_argument("--prepare", action="store_true", help="only make the inputs, in --work")


@contextmanager
def prepared(work, prepare, *settings):
    """A folder that `prepare(folder, *settings)` has filled, now or in an earlier run."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = work or Path(temporary)
        stamp = folder / "settings.txt"
        if not stamp.exists() or stamp.read_text() != repr(settings):
            folder.mkdir(parents=True, exist_ok=True)
            stamp.unlink(missing_ok=True)
            # A child's peak memory starts at its parent's, so this process has to stay small.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(prepare, folder, *settings).result()
            stamp.write_text(repr(settings))
        yield folder


def print_ratios(ratios):
    print("\n| Ratio | |\n|---|--:|")
    for name, ratio in ratios.items():
        print(f"| {name} | {ratio:.2f} |")
