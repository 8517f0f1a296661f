"""The rated pairs behind the built-in similarity models, and their measures, kept on disk."""

import argparse
import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sensetag.core import storage
from sensetag.corpora.pairs import read_pairs, task_files
from sensetag.similarity.levels import TextPair, level_in_name
from sensetag.similarity.measures import (
    NO_PUNCTUATION,
    choose_measures,
    join_measures,
    take_measures,
)
from sensetag.similarity.rated import Rated, by_level, read_rated
from sensetag.similarity.resources import Resources
from sensetag.similarity.training import Examples

MODELS = ("classic", "encoder")
# The ids of the pairs from Microsoft's paraphrase corpus, whose licence bars commercial use.
_MSR_LISTS = {"sentence2phrase": "msr-ssla.s2p.txt", "phrase2word": "msr-ssla.p2w.txt"}
_RUN_PAIRS = 1250


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder that holds clss/ and sts/")
    parser.add_argument("--work", type=Path, default=Path("work/similarity"), help="for the caches")


class Data:
    """Measures are taken once for each tagger and space, and sentences are encoded only once."""

    def __init__(self, data: Path, work: Path) -> None:
        self.task, self.sts, self._tables = data / "clss", data / "sts", work / "measures"
        self.resources = Resources(keep_texts=True, cache=work)
        self._hashes = [storage.open_stored(storage.locate(x)).hash for x in ("en", "en-window")]
        self._tables.mkdir(parents=True, exist_ok=True)

    def of_task(self, *parts: str) -> Rated:
        return by_level(self._read(*parts), self.resources.wordnet)

    def training(self) -> Rated:
        """The task's training and trial pairs without Microsoft's, and those of STS Benchmark."""
        files = [self._without_msr(*each) for each in self._read("train")] + self._read("trial")
        return by_level([*files, *read_rated([self.sts / "train.csv"])], self.resources.wordnet)

    def _read(self, *parts: str) -> list:
        return list(read_rated([path for two in task_files(self.task, *parts) for path in two]))

    def _without_msr(self, path: Path, rated: list) -> tuple[Path, list]:
        name = _MSR_LISTS.get(level_in_name(path))
        ids = set((self.task / "licenses" / name).read_text("ascii").split()) if name else set()
        lines = {row.line for row in read_pairs(path).rows if row.cells[-1] in ids}
        assert len(lines) == len(ids), f"{name} names pairs that are not in {path}"
        return path, [(pair, score) for pair, score in rated if pair.line not in lines]

    def examples(
        self, measures: str, rated: Rated, regressor: str = "gp-mixed"
    ) -> dict[str, Examples]:
        return {
            level: Examples.measure(
                *pairs, choose_measures(measures, level), self.resources, regressor, take=self.take
            )
            for level, pairs in rated.items()
        }

    def take(self, pairs: Sequence[TextPair], names: Sequence[str], _: object = None) -> dict:
        """`take_measures`, with a file for each family and each run of pairs."""
        runs = (pairs[at : at + _RUN_PAIRS] for at in range(0, len(pairs), _RUN_PAIRS))
        return join_measures([self._take_run(run, names) for run in runs])

    def _take_run(self, pairs: Sequence[TextPair], names: Sequence[str]) -> dict:
        rules = [NO_PUNCTUATION] if NO_PUNCTUATION in names else []
        key = hashlib.sha256(repr((list(pairs), rules, self._hashes)).encode()).hexdigest()[:16]
        paths = {name: self._tables / f"{key}-{name}.npz" for name in names}
        if new := [name for name in names if not paths[name].exists()]:
            for name, values in take_measures(pairs, [*new, *rules], self.resources).items():
                np.savez(self._tables / "partial.npz", **values)
                (self._tables / "partial.npz").replace(paths[name])
        return {name: dict(np.load(path)) for name, path in paths.items()}
