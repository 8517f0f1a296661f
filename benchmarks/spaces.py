"""Builds every space with every weighting: time, memory and agreement with people's ratings.

    python benchmarks/spaces.py DATA

The page and window spaces come from all the English articles, and the category space from
Wikipedia for Schools, since only its articles have categories.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from processes import SENSETAG, measure

WEIGHTINGS = ("tf", "ppmi", "log-ppmi")
SPACES = [
    *(("all", "pages", weighting) for weighting in WEIGHTINGS),
    *(("schools", "categories", weighting) for weighting in WEIGHTINGS),
    ("all", "window", "ppmi"),
]


def report(name, usage, folder, scores=("", "")):
    disk = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    costs = f"{usage.seconds:.0f} | {usage.cpu_seconds:.0f} | {usage.megabytes:,.0f} | {disk:,.0f}"
    print(f"| {name} | {costs} | {' | '.join(scores)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    wikipedia = parser.parse_args().data / "wikipedia"
    schools = wikipedia / "schools.jsonl.xz"

    print("| Build | Seconds | CPU seconds | Memory, MB | Disk, MB | WordSim-353 | SimLex-999 |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, sources in {
            "all": [wikipedia / "extracted", schools],
            "schools": [schools],
        }.items():
            index = Path(folder, name)
            report(f"index of {name}", measure([*SENSETAG, "index", *sources, "-o", index]), index)
        space = Path(folder, "space")
        for name, context, weighting in SPACES:
            options = ["--context", context, "--weighting", weighting, "-o", space]
            usage = measure([*SENSETAG, "space", "build", Path(folder, name), *options])
            results = subprocess.check_output([*SENSETAG, "space", "evaluate", space, "--json"])
            scores = [f"{result['spearman']:.3f}" for result in json.loads(results).values()]
            report(f"{context}, {weighting}", usage, space, scores)


if __name__ == "__main__":
    main()
