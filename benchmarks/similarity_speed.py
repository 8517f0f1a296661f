"""Time and memory: of `classic` beside a path similarity in NLTK, and of `wsd` beside `tag`."""

import lzma
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from processes import SENSETAG, measure
from similarity_data import Data

from sensetag.corpora.pairs import read_pairs
from sensetag.reports.result_table import ResultTable

PEER = """
from nltk.corpus.reader import WordNetCorpusReader
from nltk.data import find
wordnet = WordNetCorpusReader(find("corpora/wordnet.zip/wordnet/"), None)
wordnet.synsets("dog")[0].path_similarity(wordnet.synsets("hound")[0])
"""
PAIR = [*SENSETAG, "similarity", "pair", "a dog barked at the postman", "hound"]
PREDICT = [*SENSETAG, "similarity", "predict"]
RANK = [*SENSETAG, "similarity", "rank", "Several people died when a building fell down."]
SPEECH_CHARACTERS = 300_000


def speed_tables(data: Data) -> Iterator[ResultTable]:
    with tempfile.TemporaryDirectory() as folder:
        yield table("Speed of similarity", "Over NLTK", similarity_runs(data, Path(folder)))
        yield table("Speed of wsd", "Over `tag`", wsd_runs(data, Path(folder)))


def similarity_runs(data: Data, folder: Path) -> dict:
    dev = data.sts / "dev.csv"
    files = [data.sts / "train.csv", dev, *sorted(data.task.glob("data/*/sentence2phrase.*"))]
    pairs = [pair for path in files for pair in read_pairs(path).pairs]
    texts = dict.fromkeys(text for pair in pairs for text in (pair.first, pair.second))
    (folder / "lines.txt").write_text("\n".join(list(texts)[:10_000]), "utf-8")
    # These fill the cache.
    measure(PAIR)
    measure([*PREDICT, dev])
    return {
        "NLTK, two words": measure([sys.executable, "-c", PEER]),
        "One pair": measure(PAIR),
        "1,000 pairs of sentences": measure([*PREDICT, dev]),
        "`rank`, 10,000 lines": measure([*RANK, folder / "lines.txt", "--lines"]),
    }


def wsd_runs(data: Data, folder: Path) -> dict:
    speeches = folder / "speeches.txt"
    with lzma.open(data.task.parent / "text/sotu.txt.xz", "rt", encoding="utf-8") as stream:
        speeches.write_text(stream.read(SPEECH_CHARACTERS), "utf-8")
    (folder / "word.txt").write_text("dog", "utf-8")
    runs = {}
    for command in ("tag", "wsd"):
        # Each command starts with no tagged text in its cache, but with WordNet there.
        with patch.dict(os.environ, SENSETAG_CACHE=str(folder / command)):
            measure([*SENSETAG, command, folder / "word.txt"])
            runs[f"`{command}`"] = measure([*SENSETAG, command, speeches])
            runs[f"`{command}` again"] = measure([*SENSETAG, command, speeches])
    runs["`wsd --model en`"] = measure([*SENSETAG, "wsd", speeches, "--model", "en"])
    return runs


def table(title: str, ratio_heading: str, runs: dict) -> ResultTable:
    """Return the table of `runs`, of which the first is the peer."""
    peer = next(iter(runs.values())).cpu_seconds
    rows = [
        [name, f"{run.cpu_seconds:.1f}", f"{run.cpu_seconds / peer:.2f}", f"{run.megabytes:.0f}"]
        for name, run in runs.items()
    ]
    return ResultTable(title, ["Run", "CPU seconds", ratio_heading, "MB"], rows)
