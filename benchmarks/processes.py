"""Runs a command as a whole process, and measures it."""

import os
import subprocess
import sys
import tempfile
import time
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
