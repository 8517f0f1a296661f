"""Trains several systems, scores them beside trained ones, and tests their differences."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sensetag.core.errors import SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.arguments import as_lexicon, as_space, check_numbers, named, sentence_list
from sensetag.tagger.comparison.experiment import Experiment
from sensetag.tagger.comparison.given import Given, Predictions, System
from sensetag.tagger.comparison.results import Comparison, Result
from sensetag.tagger.comparison.runs import Run, Trainer, plan
from sensetag.tagger.features.gazetteer import Gazetteer, as_gazetteers
from sensetag.tagger.learners.paper import LAST_FEATURE
from sensetag.tagger.scoring.bootstrap import SAMPLES
from sensetag.tagger.training import SYSTEMS

if TYPE_CHECKING:
    from sensetag.tagger.lexicon import Lexicon
    from sensetag.wordspace.space import Space

__all__ = ["Comparison", "Result", "Run", "compare", "plan"]

logger = logging.getLogger(__name__)


def compare(
    training: Iterable[Sentence],
    test: Iterable[Sentence] | None = None,
    systems: System | Sequence[System] = (),
    *,
    predictions: Mapping[str, Predictions] | None = None,
    lexicon: Lexicon | str | Path | None = None,
    spaces: Mapping[str, Space | str | Path] | None = None,
    gazetteers: Sequence[Gazetteer | str | Path] = (),
    use: Sequence[str] | None = None,
    folds: int | None = None,
    seeds: int | Sequence[int] = 1,
    ablate: bool = False,
    classes: str | Sequence[str] | None = None,
    dimsum: bool = False,
    samples: int = SAMPLES,
    seed: int = 0,
    encoding: str = "utf-8",
    progress: Progress = silent,
) -> Comparison:
    """Score several systems on one corpus, and test the differences between them.

    Args:
        training: The labelled sentences to train on. With no `test`, they are scored instead: by
            `folds`, or whole if no system needs training.
        test: The labelled sentences to score on.
        systems: Names of systems to train, as for `train`; trained models, or their names or
            folders; and files of predictions. By default all that the resources allow are trained,
            except `encoder`.
        predictions: More systems: under a name, the labels of each test sentence.
        lexicon: As for `train`, for each system that can use one.
        spaces: Word spaces, each under its name in the tables.
        gazetteers: As for `train`. A system that can use them runs both with and without them.
        use: The columns to read, as for `train`.
        folds: Cross-validate on `training` in so many folds, keeping each document whole.
        seeds: Train under so many seeds, counting from `seed`, or under each of these.
        ablate: Also train the paper's systems without each of its features 1-8 in turn.
        classes: Count only these, as for `score`.
        dimsum: Use DiMSUM's measure, as for `score`.
        samples: The number of bootstrap samples.
        seed: The first seed of training, and the seed of the bootstrap.
        encoding: The encoding of the files of predictions.
        progress: Called with the name of a stage, the amount done and the total.
    """
    check_numbers(2, folds=folds)
    check_numbers(1, samples=samples)
    seed_list = _seeds(seeds, seed)
    systems = [systems] if isinstance(systems, System) else list(systems)
    names = [each for each in systems if isinstance(each, str) and each in SYSTEMS]
    trains = bool(names) or not (systems or predictions)
    if ablate and not (trains and (not names or LAST_FEATURE.keys() & names)):
        raise SensetagError(f"--ablate needs one of the paper's systems: {', '.join(LAST_FEATURE)}")
    if folds and test is not None:
        raise SensetagError("--folds divides one corpus: leave out the test corpus, or --folds")
    if trains and test is None and not folds:
        raise SensetagError("there is nothing to score on: give a test corpus too, or --folds")
    corpus = sentence_list(training, "training")
    scored = corpus if test is None else sentence_list(test, "test")
    given = Given(scored)
    for system in systems:
        if system not in names:
            given.add_system(system, encoding)
    given.add_predictions(named(predictions, "predictions"))
    experiment = Experiment(corpus, scored, folds, classes, dimsum or given.has_dimsum)

    loaded = {name: as_space(each) for name, each in named(spaces, "spaces").items()}
    trainer = Trainer(as_lexicon(lexicon), loaded, as_gazetteers(gazetteers), use, progress)
    runs = trainer.choose_runs(names, corpus, scored, ablate) if trains else []
    if clash := given.labels.keys() & {run.name for run in runs}:
        raise SensetagError(f"two systems are named {clash.pop()}: rename the predictions")
    results = []
    for number, run in enumerate(runs, 1):
        logger.info("training %s (%d of %d)", run.name, number, len(runs))
        trials = [
            experiment.trial(each, experiment.predict(partial(trainer.train, run, seed=each)))
            for each in (seed_list[:1] if run.system == "first-sense" else seed_list)
        ]
        results.append(Result(run, trials, experiment.folds))
        logger.info("%s: F %.2f", run.name, results[-1].f1)
    for name, labels in given.labels.items():
        trials = [experiment.trial(None, labels)]
        results.append(Result(Run(name, is_given=True), trials, experiment.folds))
    return experiment.conclude(results, samples, seed, trainer.notes)


def _seeds(seeds: int | Sequence[int], first: int) -> list[int]:
    check_numbers(0, seed=first)
    if not isinstance(seeds, Iterable):
        check_numbers(1, seeds=seeds)
        return list(range(first, first + seeds))
    for each in seeds:
        check_numbers(0, seeds=each)
    return list(dict.fromkeys(seeds)) or [first]
