"""Which systems a comparison trains, and with which resources."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sensetag.core.errors import Option, SensetagError
from sensetag.core.progress import Progress
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.features.gazetteer import Gazetteer
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.model import Model
from sensetag.tagger.systems import TRAINABLE, paper
from sensetag.tagger.systems.task import labels_of
from sensetag.tagger.training import check_languages, train
from sensetag.wordspace.space import Space

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """A system with the resources that it gets.

    Attributes:
        space: The name that a space was given to `compare` under.
        without: The number of the paper's feature that is left out.
        is_given: Whether it is a trained model or a set of predictions, whose name is `system`.
    """

    system: str
    lexicon: bool = False
    space: str | None = None
    gazetteers: bool = False
    without: int | None = None
    is_given: bool = False

    @property
    def name(self) -> str:
        """Such as `linear + lexicon + pages`. A lexicon that a system always gets is unnamed."""
        parts = [self.system]
        if self.lexicon and _also_runs_closed(self.system):
            parts.append("lexicon")
        if self.space:
            parts.append(self.space)
        if self.gazetteers:
            parts.append("gazetteer")
        name = " + ".join(parts)
        return f"{name} without {self.without}" if self.without else name

    @property
    def is_closed(self) -> bool:
        """Whether it learns from the training corpus alone."""
        if self.is_given or TRAINABLE[self.system].is_pretrained:
            return False
        return not (self.lexicon or self.space or self.gazetteers)

    @property
    def control(self) -> Run | None:
        """The same run without its space, if it has a space and all its features."""
        return replace(self, space=None) if self.space and not self.without else None


def _also_runs_closed(system: str) -> bool:
    """Return whether a system that takes a lexicon also enters the closed track without it."""
    return TRAINABLE[system].lexicon == "optional" and not TRAINABLE[system].is_pretrained


def plan(
    systems: Sequence[str], lexicon: bool, spaces: Sequence[str], gazetteers: bool = False
) -> list[Run]:
    """Return the runs of `systems`, closed ones first. A run with a space follows its control.

    With no `systems`, these are all that are not pretrained and that the resources allow.

    >>> [run.name for run in plan(["open-svm"], lexicon=True, spaces=["pages"])]
    ['open-svm', 'open-svm + pages']
    """
    defaults = [name for name, system in TRAINABLE.items() if not system.is_pretrained]
    runs = []
    for name in systems or defaults:
        system = TRAINABLE[name]
        if system.lexicon == "required" and not lexicon:
            if systems:
                problem = f"{name} needs a lexicon: give "
                raise SensetagError(problem, Option("lexicon"), ", such as wordnet")
            logger.info("%s is left out: it needs a lexicon, such as wordnet", name)
            continue
        if _also_runs_closed(name):
            runs.append(Run(name))
        variants = [Run(name, lexicon=lexicon and system.lexicon != "never")]
        if system.space != "never":
            variants += [replace(variants[0], space=space) for space in spaces]
        runs += variants
        if gazetteers and system.gazetteers != "never":
            runs += [replace(run, gazetteers=True) for run in variants]
    return sorted(dict.fromkeys(runs), key=lambda run: not run.is_closed)


@dataclass(frozen=True)
class RunResources:
    """The resources of a comparison, of which each run gets its share.

    Attributes:
        columns: The columns of the corpus that every run reads.
    """

    lexicon: Lexicon | None
    spaces: Mapping[str, Space]
    gazetteers: Sequence[Gazetteer]
    columns: Sequence[str]

    def choose_runs(
        self,
        systems: Sequence[str],
        training: Sequence[Sentence],
        test: Sequence[Sentence],
        ablate: bool,
    ) -> tuple[list[Run], list[str]]:
        """Return the runs of `plan` that the corpus allows, and a note on each that it does not.

        Whatever would stop a later run is refused here, before any training.
        """
        planned = plan(systems, self.lexicon is not None, list(self.spaces), bool(self.gazetteers))
        inputs = Inputs.fit(training, self.columns)
        inputs.word_types(test)
        classes = {label[2:] for label in labels_of(training)}
        runs = []
        notes = []
        for run in planned:
            obstacle = paper.obstacle(run.system, inputs, classes, self.lexicon)
            if not obstacle:
                runs.append(run)
            elif systems:
                raise SensetagError(f"{obstacle}: leave it out of the systems")
            else:
                notes.append(f"{obstacle}, so it is left out.")
                logger.info("%s", notes[-1])

        for run in runs:
            for corpus in (training, test):
                check_languages(corpus, self._lexicon_of(run), self._space_of(run))
        given = {"lexicon": self.lexicon, "space": self.spaces, "gazetteers": self.gazetteers}
        for name, resource in given.items():
            if resource and not any(getattr(run, name) for run in runs):
                logger.info("none of these systems uses the %s", name)
        if ablate:
            runs += _ablations(runs, inputs)
        return runs, notes

    def train(
        self, run: Run, sentences: Sequence[Sentence], seed: int, progress: Progress
    ) -> Model:
        def named_progress(stage: str, done: float, total: float | None) -> None:
            progress(f"{run.name}: {stage}", done, total)

        return train(
            sentences,
            run.system,
            lexicon=self._lexicon_of(run),
            space=self._space_of(run),
            gazetteers=self.gazetteers if run.gazetteers else (),
            use=self.columns,
            without=[run.without] if run.without else (),
            seed=seed,
            progress=named_progress,
        )

    def _lexicon_of(self, run: Run) -> Lexicon | None:
        return self.lexicon if run.lexicon else None

    def _space_of(self, run: Run) -> Space | None:
        return self.spaces[run.space] if run.space else None


def _ablations(runs: Sequence[Run], inputs: Inputs) -> list[Run]:
    """Return each run without each of the paper's features in turn. Controls stay whole."""
    controls = {run.control for run in runs}
    ablations = [
        replace(run, without=number)
        for run in runs
        if run not in controls
        for number in paper.features_of(run.system, inputs, has_space=bool(run.space))
    ]
    if not ablations:
        names = ", ".join(paper.LAST_FEATURE)
        raise SensetagError(Option("ablate"), f" needs one of the paper's systems: {names}")
    return ablations
