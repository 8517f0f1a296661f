"""Which systems a comparison trains, and with which resources."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sensetag.core.errors import SensetagError
from sensetag.core.progress import Progress
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.features.gazetteer import Gazetteer
from sensetag.tagger.features.inputs import Inputs, usual_columns
from sensetag.tagger.learners import first_sense
from sensetag.tagger.learners.paper import features_of
from sensetag.tagger.learners.task import labels_of
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.model import Model
from sensetag.tagger.training import RESOURCES, SYSTEMS, train

if TYPE_CHECKING:
    from sensetag.wordspace.space import Space

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """A system with the resources that it gets. `space` is a name given to `compare`."""

    system: str
    lexicon: bool = False
    space: str | None = None
    gazetteers: bool = False
    # The number of the paper's feature that is left out.
    without: int | None = None
    # A trained model or a set of predictions, whose name is `system`.
    is_given: bool = False

    @property
    def name(self) -> str:
        # Only `linear` runs both with and without the lexicon.
        lexicon = self.lexicon and self.system == "linear"
        parts = (self.system, "lexicon" * lexicon, self.space, "gazetteer" * self.gazetteers)
        return " + ".join(filter(None, parts)) + (f" without {self.without}" * bool(self.without))

    @property
    def is_closed(self) -> bool:
        """Whether it learns from the training corpus alone. An encoder was pretrained on more."""
        has_resource = self.lexicon or self.space or self.gazetteers
        return not (has_resource or self.is_given or self.system == "encoder")


def plan(
    systems: Sequence[str], lexicon: bool, spaces: Sequence[str], gazetteers: bool = False
) -> list[Run]:
    """The runs of `systems`, or of all but `encoder` that the resources allow if none is named."""
    runs = []
    for system in systems or [system for system in SYSTEMS if system != "encoder"]:
        uses = RESOURCES[system]
        lacks_lexicon = uses.lexicon == "required" and not lexicon
        if lacks_lexicon or (uses.space == "required" and not spaces):
            remedy = "--lexicon, such as wordnet" if lacks_lexicon else "--space NAME=DIR"
            if systems:
                raise SensetagError(f"{system} needs a resource: give {remedy}")
            logger.info("%s is left out: it needs %s", system, remedy)
            continue
        run = Run(system, lexicon and uses.lexicon != "never")
        if system == "linear":
            runs += [Run(system), run]
        takes_spaces = spaces and uses.space != "never"
        richest = [replace(run, space=space) for space in spaces] if takes_spaces else [run]
        runs += richest
        if gazetteers and uses.gazetteer != "never":
            runs += [replace(each, gazetteers=True) for each in richest]
    return sorted(dict.fromkeys(runs), key=lambda run: not run.is_closed)


@dataclass
class Trainer:
    """Holds the resources of a comparison, and gives each run its share of them."""

    lexicon: Lexicon | None
    spaces: Mapping[str, Space]
    gazetteers: Sequence[Gazetteer]
    use: Sequence[str] | None
    progress: Progress
    notes: list[str] = field(default_factory=list)

    def choose_runs(
        self,
        systems: Sequence[str],
        training: Sequence[Sentence],
        test: Sequence[Sentence],
        ablate: bool,
    ) -> list[Run]:
        """Those of `plan` that the corpus allows, then each without each of its features."""
        runs = plan(systems, self.lexicon is not None, list(self.spaces), bool(self.gazetteers))
        self.use = usual_columns(training) if self.use is None else self.use
        inputs = Inputs.fit(training, self.use)
        # A test corpus that the models cannot read is refused before any training.
        inputs.word_types(test)
        if self.lexicon and (baseline := Run("first-sense", lexicon=True)) in runs:
            classes = {label[2:] for label in labels_of(training)}
            if obstacle := first_sense.obstacle(inputs, classes, self.lexicon):
                if systems:
                    raise SensetagError(f"{obstacle}: leave it out of --system")
                runs.remove(baseline)
                self.notes.append(f"{obstacle}, so it is left out.")
                logger.info("%s", self.notes[-1])
        given = {"lexicon": self.lexicon, "space": self.spaces, "gazetteers": self.gazetteers}
        for name, resource in given.items():
            if resource and not any(getattr(run, name) for run in runs):
                logger.info("none of these systems uses the %s", name)
        if ablate:
            runs += [
                replace(run, without=n) for run in runs for n in features_of(run.system, inputs)
            ]
        return runs

    def train(self, run: Run, sentences: Sequence[Sentence], seed: int) -> Model:
        return train(
            sentences,
            run.system,
            lexicon=self.lexicon if run.lexicon else None,
            space=self.spaces[run.space] if run.space else None,
            gazetteers=self.gazetteers if run.gazetteers else (),
            use=self.use,
            without=[run.without] if run.without else (),
            seed=seed,
            progress=lambda stage, *amounts: self.progress(f"{run.name}: {stage}", *amounts),
        )
