"""The systems that need no training: models, and predictions in files or in lists."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sensetag.core import storage
from sensetag.core.errors import SensetagError
from sensetag.corpora.reading import Reading
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.arguments import label_lists
from sensetag.tagger.model import Model
from sensetag.tagger.scoring.alignment import read_predictions
from sensetag.tagger.training import SYSTEMS

logger = logging.getLogger(__name__)

System = str | Path | Model
Predictions = Iterable[Sequence[str] | Sentence]


@dataclass
class Given:
    """Each system's labels for the test corpus, and whether any came in DiMSUM's format."""

    test: Sequence[Sentence]
    labels: dict[str, list[list[str]]] = field(default_factory=dict)
    has_dimsum: bool = False

    def add_system(self, system: System, encoding: str) -> None:
        if isinstance(system, Model):
            self._add_model(f"model {len(self.labels) + 1} ({system.system})", system)
        elif not isinstance(system, str | Path):
            raise SensetagError(
                f"`systems` takes names, paths and models, and this holds a "
                f"{type(system).__name__}. Give labels as predictions={{name: labels}}"
            )
        elif storage.locate(system).is_dir():
            self._add_model(str(system), Model.load(system))
        elif Path(system).exists():
            is_dimsum, labels = read_predictions(system, Reading(encoding=encoding), self.test)
            self.labels[str(system)] = labels
            self.has_dimsum |= is_dimsum
        else:
            raise SensetagError(
                f"unknown --system '{system}': choose from {', '.join(SYSTEMS)}, or give a model "
                "(en, it or a folder) or a file of predictions"
            )

    def add_predictions(self, predictions: Mapping[str, Predictions]) -> None:
        for name, each in predictions.items():
            labels = self.labels[name] = list(label_lists(each, "predictions"))
            if list(map(len, labels)) != list(map(len, self.test)):
                raise SensetagError(
                    f"the predictions '{name}' do not line up with the test corpus: give a label "
                    "for each token of each sentence"
                )

    def _add_model(self, name: str, model: Model) -> None:
        files = {Path(sentence.source).name for sentence in self.test if sentence.line}
        if shared := sorted(files.intersection(model.provenance.get("corpus") or ())):
            logger.warning(
                "%s learnt from a file named %s: if that is this one, its scores are too high",
                *(name, shared[0]),
            )
        self.labels[name] = model.label(self.test)
