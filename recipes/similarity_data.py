"""The rated pairs behind the built-in similarity models, and their measures, kept on disk."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sensetag.core import storage
from sensetag.core.files import read_lines
from sensetag.core.journal import fingerprint
from sensetag.corpora.pairs import task_files
from sensetag.similarity.levels import TextPair, level_in_name
from sensetag.similarity.measures import (
    NO_PUNCTUATION,
    Measured,
    choose_measures,
    join_measures,
    take_measures,
)
from sensetag.similarity.ratings import RatedFile, RatedPairs, by_level, read_rated
from sensetag.similarity.resources import Resources
from sensetag.similarity.training import Examples

MODELS = ("classic", "encoder")
# The task's lists of the pairs that are for research only: Microsoft's and Reuters-21578's.
_RESTRICTED_LISTS = {
    "paragraph2sentence": ["Reuters.p2s.txt"],
    "sentence2phrase": ["msr-ssla.s2p.txt"],
    "phrase2word": ["msr-ssla.p2w.txt", "Reuters.p2w.txt"],
    "word2sense": [],
}
# The genre that is from Yahoo! Answers, whose terms are not stated.
_RESTRICTED_GENRE = "CQA"
_PAIRS_IN_A_FILE = 1250


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder that holds clss/ and sts/")
    parser.add_argument("--work", type=Path, default=Path("work"), help="keeps the measures")


class Data:
    """Measures are taken once for each tagger and space. The cache keeps the encoded sentences."""

    def __init__(self, data: Path, work: Path) -> None:
        self.task = data / "clss"
        self.sts = data / "sts"
        self.resources = Resources(keep_texts=True)
        self._hashes = [storage.open_stored(storage.locate(x)).hash for x in ("en", "en-window")]
        self._folder = work / "measures"
        self._folder.mkdir(parents=True, exist_ok=True)

    def of_task(self, *parts: str) -> dict[str, RatedPairs]:
        """Return all the task's pairs of `train`, `trial` or `test`, by level."""
        return by_level(self._read(*parts), self.resources.wordnet)

    def training(self) -> dict[str, RatedPairs]:
        """Return the task's unrestricted training pairs, its trial pairs and STS Benchmark's."""
        files = [self._unrestricted(file) for file in self._read("train")]
        files += self._read("trial")
        files += read_rated([self.sts / "train.csv"])
        return by_level(files, self.resources.wordnet)

    def _read(self, *parts: str) -> list[RatedFile]:
        return list(read_rated([path for files in task_files(self.task, *parts) for path in files]))

    def _unrestricted(self, file: RatedFile) -> RatedFile:
        lists = [self.task / "licenses" / x for x in _RESTRICTED_LISTS[level_in_name(file.path)]]
        ids = {item for path in lists for item in path.read_text("ascii").split()}
        # The last cell of a line is its id.
        lines = {number for number, line in read_lines(file.path) if line.split()[-1] in ids}
        assert len(lines) == len(ids), f"the licences name pairs that are not in {file.path}"
        kept = [
            index
            for index, pair in enumerate(file.pairs)
            if pair.line not in lines and pair.genre != _RESTRICTED_GENRE
        ]
        return RatedFile(file.path, [file.pairs[i] for i in kept], [file.scores[i] for i in kept])

    def examples(
        self, measures: str, rated: dict[str, RatedPairs], regressor: str = "gp-mixed"
    ) -> dict[str, Examples]:
        """Return the measured pairs of each level, for a set of measures such as `classic`."""
        examples = {}
        for level, (pairs, scores) in rated.items():
            names = choose_measures(measures, level)
            examples[level] = Examples.measure(
                pairs, scores, names, self.resources, regressor, take=self.take
            )
        return examples

    def take(self, pairs: Sequence[TextPair], names: Sequence[str], _: object = None) -> Measured:
        """Return what `take_measures` does, through a file for each family and run of pairs."""
        starts = range(0, len(pairs), _PAIRS_IN_A_FILE)
        runs = (pairs[start : start + _PAIRS_IN_A_FILE] for start in starts)
        return join_measures([self._take_run(run, names) for run in runs])

    def _take_run(self, pairs: Sequence[TextPair], names: Sequence[str]) -> Measured:
        steps = [NO_PUNCTUATION] if NO_PUNCTUATION in names else []
        key = fingerprint(list(pairs), steps, self._hashes)[:16]
        paths = {name: self._folder / f"{key}-{name}.npz" for name in names}
        missing = [name for name in names if not paths[name].exists()]
        if missing:
            for name, family in take_measures(pairs, [*missing, *steps], self.resources).items():
                np.savez(self._folder / "partial.npz", **family)
                (self._folder / "partial.npz").replace(paths[name])
        return {name: dict(np.load(path)) for name, path in paths.items()}
