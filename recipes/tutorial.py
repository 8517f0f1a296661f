"""Runs the tutorial's commands, and writes what they print into it.

    python recipes/tutorial.py

Read its prose again afterwards. If the model has changed, also draw and judge docs/judged.csv anew.
"""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/tutorial.md"
# A command, and the lines up to the next one or to the end of the block.
EXAMPLE = re.compile(r"^\$ (.*)\n(?:(?!\$ |```).*\n)*", re.MULTILINE)
PRELUDE = f'sensetag() {{ {shlex.quote(sys.executable)} -m sensetag "$@"; }}\n'


def refreshed(text):
    """Return the text with the present output under each of its commands."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("examples", "docs"):
            shutil.copytree(ROOT / name, Path(folder, name))

        def run(example):
            script = ["bash", "-ec", PRELUDE + example[1]]
            printed = subprocess.check_output(script, cwd=folder, encoding="utf-8-sig")
            return f"$ {example[1]}\n{printed}"

        return EXAMPLE.sub(run, text)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
