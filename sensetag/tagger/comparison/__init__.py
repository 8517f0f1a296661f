"""Trains several systems, scores them beside trained ones, and tests their differences."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from sensetag.core import storage
from sensetag.core.errors import Option, SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.core.staging import guarding_inputs
from sensetag.corpora.reading import Reading
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.arguments import (
    as_lexicon,
    as_space,
    check_numbers,
    label_lists,
    named,
    sentence_list,
)
from sensetag.tagger.comparison.experiment import (
    Comparison,
    CurvePoint,
    Experiment,
    LabelLists,
    RunResult,
    SpaceEffect,
    Trial,
)
from sensetag.tagger.comparison.runs import Run, RunResources
from sensetag.tagger.features.gazetteer import Gazetteer, as_gazetteers
from sensetag.tagger.features.inputs import usual_columns
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.model import KIND, Model
from sensetag.tagger.scoring.alignment import read_predictions
from sensetag.tagger.scoring.bootstrap import SAMPLES
from sensetag.tagger.systems import TRAINABLE
from sensetag.tagger.training import language_fault
from sensetag.wordspace.space import Space

logger = logging.getLogger(__name__)

# Shorter sentences recur by chance, and so do a few longer ones.
_MIN_REPEATED_TOKENS = 5
_MAX_REPEATED_SHARE = 0.05

SystemArgument = str | Path | Model
Predictions = Iterable[Sequence[str] | Sentence]


def compare(
    training: Iterable[Sentence],
    test: Iterable[Sentence] | None = None,
    systems: SystemArgument | Sequence[SystemArgument] = (),
    *,
    predictions: Mapping[str, Predictions] | None = None,
    lexicon: Lexicon | str | Path | None = None,
    spaces: Mapping[str, Space | str | Path] | None = None,
    gazetteers: Sequence[Gazetteer | str | Path] = (),
    use: Sequence[str] | None = None,
    folds: int | None = None,
    seeds: int | Sequence[int] = 1,
    sizes: int | Sequence[int] = (),
    ablate: bool = False,
    keep: str | Path | None = None,
    classes: str | Sequence[str] | None = None,
    dimsum: bool = False,
    samples: int = SAMPLES,
    seed: int = 0,
    encoding: str = "utf-8",
    header: bool | None = None,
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
        spaces: Word spaces, each under its name in the tables. A system that can use them runs
            with each and with none, and the difference is reported as the space's.
        gazetteers: As for `train`. A system that can use them runs both with and without them.
        use: The columns to read, as for `train`.
        folds: Cross-validate on `training` in so many folds, keeping each document whole.
        seeds: Train under so many seeds, counting from `seed`, or under each of these.
        sizes: For a learning curve, also train on random samples of so many sentences.
        ablate: Also train the paper's systems without each of its features 1-8 in turn.
        keep: A folder to save every trained model in.
        classes: Count only these, as for `score`.
        dimsum: Use DiMSUM's measure, as for `score`.
        samples: The number of bootstrap samples.
        seed: The first seed of training, and the seed of the bootstrap.
        encoding: The encoding of the files of predictions.
        header: Whether the tables that are read have a header row. By default their shape decides.
        progress: Called with the name of a stage, the amount done and the total.
    """
    check_numbers(2, folds=folds)
    check_numbers(1, samples=samples)
    seed_list = _list_seeds(seeds, seed)
    size_list = _list_sizes(sizes)
    systems = [systems] if isinstance(systems, SystemArgument) else list(systems)
    to_train = [system for system in systems if isinstance(system, str) and system in TRAINABLE]
    needs_training = bool(to_train) or not (systems or predictions)
    if folds and test is not None:
        problem = " divides one corpus: leave out the test corpus, or "
        raise SensetagError(Option("folds"), problem, Option("folds"))
    if needs_training and test is None and not folds:
        problem = "there is nothing to score on: give a test corpus too, or "
        raise SensetagError(problem, Option("folds"))
    for keyword, value in {"sizes": size_list, "ablate": ablate, "keep": keep}.items():
        if value and not needs_training:
            raise SensetagError(Option(keyword), " needs a system to train, such as open-chunker")
    training = sentence_list(training, "training")
    test = training if test is None else sentence_list(test, "test")

    with guarding_inputs():
        given = _GivenSystems(test, Reading(encoding=encoding, header=header))
        for system in systems:
            if system not in to_train:
                given.add_system(system)
        for name, labels in named(predictions, "predictions").items():
            given.add_predictions(name, labels)
        experiment = Experiment.create(training, test, folds, classes, dimsum or given.has_dimsum)

        resources = RunResources(
            as_lexicon(lexicon, header=header),
            {name: as_space(space) for name, space in named(spaces, "spaces").items()},
            as_gazetteers(gazetteers, header=header),
            usual_columns(training) if use is None else use,
        )
        runs: list[Run] = []
        notes: list[str] = []
        if needs_training:
            runs, notes = resources.choose_runs(to_train, training, test, ablate)
        _check_names([*(run.name for run in runs), *given.labels])
        if runs and not folds:
            _warn_of_overlap(training, test)
        trainer = _TrialRunner(experiment, resources, seed_list, keep, progress)
        results, curve = trainer.train_all(runs, size_list)

    for name, labels in given.labels.items():
        trials = [experiment.trial(None, labels)]
        results.append(RunResult(Run(name, is_given=True), trials, experiment.folds))
    return _test_results(experiment, results, curve, samples, seed, notes)


def _list_seeds(seeds: int | Sequence[int], first: int) -> list[int]:
    check_numbers(0, seed=first)
    if not isinstance(seeds, Iterable):
        check_numbers(1, seeds=seeds)
        return list(range(first, first + seeds))
    seeds = list(seeds)
    for seed in seeds:
        check_numbers(0, seeds=seed)
    return list(dict.fromkeys(seeds)) or [first]


def _list_sizes(sizes: int | Sequence[int] | None) -> list[int]:
    if sizes is None:
        return []
    sizes = list(sizes) if isinstance(sizes, Iterable) else [sizes]
    for size in sizes:
        check_numbers(1, sizes=size)
    return sorted(set(map(int, sizes)))


def _warn_of_overlap(training: Sequence[Sentence], test: Sequence[Sentence]) -> None:
    """Warn if a good part of the test corpus is also in the training corpus."""
    learnt = {tuple(sentence.forms) for sentence in training}
    long_sentences = [sentence for sentence in test if len(sentence) >= _MIN_REPEATED_TOKENS]
    repeated = sum(tuple(sentence.forms) in learnt for sentence in long_sentences)
    if repeated > _MAX_REPEATED_SHARE * len(long_sentences):
        message = "the scores will be too high: the training corpus has %s of the test sentences"
        logger.warning(message, f"{repeated:,}")


def _check_names(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise SensetagError(f"two systems are named {name}: rename a space, or the predictions")


@dataclass
class _GivenSystems:
    """The labels of the systems that need no training, and whether any came in DiMSUM's format."""

    test: Sequence[Sentence]
    reading: Reading
    labels: dict[str, LabelLists] = field(default_factory=dict)
    has_dimsum: bool = False

    def add_system(self, system: SystemArgument) -> None:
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
            aligned = read_predictions(system, self.reading, self.test)
            self.labels[str(system)] = [list(sentence.labels) for _, sentence in aligned.sentences]
            self.has_dimsum |= aligned.is_dimsum
        else:
            raise SensetagError(
                f"there is no system '{system}': choose from {', '.join(TRAINABLE)}, or give a "
                "model (a built-in name or a folder) or a file of predictions"
            )

    def add_predictions(self, name: str, predictions: Predictions) -> None:
        labels = list(label_lists(predictions, "predictions"))
        if list(map(len, labels)) != list(map(len, self.test)):
            raise SensetagError(
                f"the predictions '{name}' do not line up with the test corpus: give a label for "
                "each token of each sentence"
            )
        self.labels[name] = labels

    def _add_model(self, name: str, model: Model) -> None:
        test_files = {Path(sentence.source).name for sentence in self.test if sentence.line}
        shared_files = test_files.intersection(model.provenance.get("corpus") or ())
        if shared_files:
            message = "%s learnt from a file named %s: if that is this one, its scores are too high"
            logger.warning(message, name, min(shared_files))
        fault = language_fault(self.test, model)
        if fault:
            logger.warning("%s: the test corpus %s", name, fault)
        self.labels[name] = model.label(self.test)


class _Job(NamedTuple):
    """A run to train: on a sample of `size` sentences, or on the whole corpus if that is None."""

    run: Run
    size: int | None = None


@dataclass
class _TrialRunner:
    """Trains and scores runs under each seed, and saves their models in the folder `keep`."""

    experiment: Experiment
    resources: RunResources
    seeds: Sequence[int]
    keep: str | Path | None
    progress: Progress

    def train_all(
        self, runs: Sequence[Run], sizes: Sequence[int]
    ) -> tuple[list[RunResult], list[CurvePoint]]:
        """Return the results on the whole corpus, and the learning curve without its tests."""
        available = min(map(len, self.experiment.training_sets))
        if sizes and sizes[-1] > available:
            problem = f" counts sentences, and there are only {available:,} to train on: lower "
            raise SensetagError(Option("sizes"), problem, f"{sizes[-1]:,}")
        whole_size = max(map(len, self.experiment.training_sets))
        sample_sizes = [size for size in sizes if size < whole_size]
        # Small samples go first, since those are the ones that can prove too small.
        jobs = [_Job(run, size) for size in sample_sizes for run in runs if not run.without]
        jobs += map(_Job, runs)
        self._check_folders(jobs)

        results: dict[int | None, list[RunResult]] = {size: [] for size in (*sample_sizes, None)}
        for number, job in enumerate(jobs, 1):
            name = f"{job.run.name} on {job.size:,} sentences" if job.size else job.run.name
            logger.info("training %s (%d of %d)", name, number, len(jobs))
            trials = [self._trial(job, seed) for seed in self._seeds_of(job)]
            result = RunResult(job.run, trials, self.experiment.folds)
            results[job.size].append(result)
            logger.info("%s: F %.2f", name, result.f1)
        if self.keep:
            logger.info("The models are in %s", self.keep)
        curve = [self._curve_point(size, results[size]) for size in results] if sizes else []
        return results[None], curve

    def _seeds_of(self, job: _Job) -> Sequence[int]:
        # The seed also chooses the sample.
        depends_on_seed = job.size or TRAINABLE[job.run.system].is_seeded
        return self.seeds if depends_on_seed else self.seeds[:1]

    def _trial(self, job: _Job, seed: int) -> Trial:
        experiment = self.experiment.sampled(job.size, seed)
        folders = self._folders(job, seed)

        def train_each_fold() -> Iterator[Model]:
            for fold, sentences in enumerate(experiment.training_sets):
                model = self._train(job, sentences, seed)
                if folders:
                    model.save(folders[fold])
                yield model

        return experiment.trial(seed, experiment.predict(train_each_fold()), folders)

    def _train(self, job: _Job, sentences: Sequence[Sentence], seed: int) -> Model:
        try:
            return self.resources.train(job.run, sentences, seed, self.progress)
        except SensetagError as error:
            if not job.size:
                raise
            advice = f". That is in a sample of {job.size:,} sentence(s): raise "
            raise SensetagError(*error.message, advice, Option("sizes")) from error

    def _curve_point(self, size: int | None, results: Sequence[RunResult]) -> CurvePoint:
        training_sets = [
            sentences
            for seed in self.seeds
            for sentences in self.experiment.sampled(size, seed).training_sets
        ]
        return CurvePoint(
            sentences=round(fmean(map(len, training_sets))),
            tokens=round(fmean(sum(map(len, sentences)) for sentences in training_sets)),
            results=[result for result in results if not result.run.without],
            space_effects=[],
        )

    def _folders(self, job: _Job, seed: int) -> list[Path]:
        """Return where each fold's model is kept, such as `linear+lexicon-size100-seed2-fold1`."""
        if not self.keep:
            return []
        name = re.sub(r"[^\w+]+", "-", job.run.name.replace(" + ", "+"))
        if job.size:
            name += f"-size{job.size}"
        if len(self._seeds_of(job)) > 1:
            name += f"-seed{seed}"
        folds = len(self.experiment.folds)
        if folds == 1:
            return [Path(self.keep, name)]
        return [Path(self.keep, f"{name}-fold{fold}") for fold in range(1, folds + 1)]

    def _check_folders(self, jobs: Sequence[_Job]) -> None:
        """Refuse, before any training, a model's folder that could not be written."""
        folders = [
            folder
            for job in jobs
            for seed in self._seeds_of(job)
            for folder in self._folders(job, seed)
        ]
        # Some disks ignore letter case.
        _check_names([folder.name.lower() for folder in folders])
        for folder in folders:
            storage.check_target(folder, KIND, Option("keep"))


def _test_results(
    experiment: Experiment,
    results: Sequence[RunResult],
    curve: list[CurvePoint],
    samples: int,
    seed: int,
    notes: list[str],
) -> Comparison:
    """Test the differences: as one family on the whole corpus, and as another on its samples."""
    pairs = [
        (earlier, later)
        for earlier, later in combinations(results, 2)
        if _are_compared(earlier.run, later.run)
    ]
    tests = experiment.test_differences(pairs, samples, seed)
    differences = {
        (earlier.run.name, later.run.name): difference
        for (earlier, later), difference in zip(pairs, tests, strict=True)
    }
    space_effects = [
        SpaceEffect(result, control, differences[control.run.name, result.run.name])
        for control, result in _pair_with_controls(results)
    ]
    if curve:
        *on_samples, on_whole = curve
        curve = _test_spaces(experiment, on_samples, samples, seed)
        curve.append(on_whole._replace(space_effects=space_effects))
    return Comparison(
        test=experiment.test,
        gold=experiment.gold,
        results=[result for result in results if not result.run.without],
        ablations=[result for result in results if result.run.without],
        differences=differences,
        space_effects=space_effects,
        curve=curve,
        samples=samples,
        documents_drawn=len(experiment.documents_drawn),
        dimsum=experiment.dimsum,
        notes=notes,
    )


def _test_spaces(
    experiment: Experiment, points: Sequence[CurvePoint], samples: int, seed: int
) -> list[CurvePoint]:
    """Return the points of a curve with their `space_effects`."""
    all_pairs = [pair for point in points for pair in _pair_with_controls(point.results)]
    # Under one seed, a run and its control learn from the same sentences.
    tests = iter(experiment.test_differences(all_pairs, samples, seed, paired_seeds=True))
    tested = []
    for point in points:
        pairs = _pair_with_controls(point.results)
        effects = [SpaceEffect(result, control, next(tests)) for control, result in pairs]
        tested.append(point._replace(space_effects=effects))
    return tested


def _pair_with_controls(results: Sequence[RunResult]) -> list[tuple[RunResult, RunResult]]:
    """Return (control, result) for each run with a space."""
    by_run = {result.run: result for result in results}
    return [(by_run[result.run.control], result) for result in results if result.run.control]


def _are_compared(earlier: Run, later: Run) -> bool:
    """Return whether two runs are tested. An ablated run is tested only against its whole run."""
    if later.without:
        return earlier == replace(later, without=None)
    return not earlier.without
