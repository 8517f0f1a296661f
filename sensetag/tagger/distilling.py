"""Trains a fast model on text that a slower one has labelled."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sensetag.core.errors import InputError, SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.corpora.labels import UNANNOTATED
from sensetag.corpora.reading import Reading
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.tagger.arguments import as_lexicon, as_space, check_numbers, sentence_list
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.learners import network
from sensetag.tagger.learners.task import Task
from sensetag.tagger.learners.word_vectors import combined_vectors
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.model import Model
from sensetag.tagger.soft_targets import SoftTargets
from sensetag.tagger.training import describe_corpus, describe_resources, finish, labelled

if TYPE_CHECKING:
    from sensetag.wordspace.space import Space

logger = logging.getLogger(__name__)

_COMPONENTS = 88
_CASE_SHARES = {str.lower: 0.08, str.upper: 0.01, str.capitalize: 0.005}


def read_text(
    paths: Iterable[str | Path], reading: Reading, tokeniser: Tokeniser, max_tokens: int
) -> Iterator[Sentence]:
    """The sentences of files and folders, up to `max_tokens`, since all are held in memory."""
    room = max_tokens
    for path in paths:
        for batch in reading.batches(path, tokeniser):
            for sentence in batch:
                if room <= 0:
                    logger.info(
                        "stopped after %s tokens, in %s: see --max-tokens", f"{max_tokens:,}", path
                    )
                    return
                room -= len(sentence)
                yield sentence


def distil(
    teacher: Model,
    text: Iterable[Sentence],
    *,
    gold: Iterable[Sentence] = (),
    lexicon: Lexicon | str | Path | None = None,
    space: Space | str | Path | None = None,
    dev: Iterable[Sentence] = (),
    passes: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """A small network that reads word forms and imitates another model.

    Args:
        teacher: The model to imitate.
        text: Sentences for it to label. Their own labels are ignored.
        gold: Labelled sentences, which are learnt as they are.
        lexicon: A `Lexicon` or its name, in place of the teacher's.
        space: A `Space` or its name, for the student's word vectors.
        dev: Labelled sentences that calibrate the confidences.
        passes: Passes over the text.
        seed: The same seed, text and machine give the same model.
        progress: Called with the name of a stage, the amount done and the total.
    """
    if not isinstance(teacher, Model):
        raise SensetagError("`teacher` takes a model, such as sensetag.load('en-large')")
    check_numbers(1, passes=passes)
    unlabelled = [
        replace(sentence, labels=None, offsets=None, text=None)
        for sentence in sentence_list(text, "text")
        if sentence.forms
    ]
    if not unlabelled:
        raise SensetagError("there is no text to learn from: give files with running text")
    corpus, held_out = labelled(sentence_list(gold, "gold")), labelled(sentence_list(dev, "dev"))
    _check_classes(corpus, teacher.decoder)
    parts = [part for part in (unlabelled, corpus) if part]
    targets = SoftTargets.joined([SoftTargets.given_by(teacher, part, progress) for part in parts])
    options: dict[str, Any] = {
        "dev": held_out,
        "passes": passes,
        "seed": seed,
        "progress": progress,
    }
    student = learn(
        targets,
        teacher,
        lexicon=as_lexicon(lexicon),
        space=None if space is None else as_space(space),
        **options,
    )
    student.provenance["labelled_corpus"] = describe_corpus(corpus)["corpus"] or None
    return student


def learn(
    targets: SoftTargets,
    teacher: Model,
    *,
    lexicon: Lexicon | None = None,
    space: Space | None = None,
    dev: Sequence[Sentence] = (),
    passes: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """The second half of `distil`, for soft targets that have been put together otherwise."""
    if lexicon := lexicon or teacher.features.lexicon:
        lexicon = lexicon.inflected_like(targets.sentences, teacher.language)
    vectors = _vectors(teacher, targets.sentences, lexicon, space, seed)
    record = {
        "track": "open",
        "training_text": "model-labelled",
        **describe_corpus(targets.sentences),
        **describe_resources(targets.sentences, lexicon, space),
        "teacher": {"system": teacher.system, "hash": teacher.hash},
    }
    # The student meets text in other cases, with the labels that capitals helped to find.
    random = np.random.default_rng(seed)
    copies = [
        targets.sample(share, random).respelt(partial(_in_case, change))
        for change, share in _CASE_SHARES.items()
    ]
    targets = SoftTargets.joined([targets, *copies])
    resources = Inputs(), Decoder(teacher.classes), lexicon, vectors
    task = Task("distilled", targets.sentences, dev, *resources, passes, seed, progress)
    student = finish(network.learn(task, targets), task, teacher.language, record)
    student.pools_names = teacher.pools_names
    return student


def _in_case(change: Callable[[str], str], form: str) -> list[str]:
    return [change(form)]


def _vectors(
    teacher: Model,
    text: Sequence[Sentence],
    lexicon: Lexicon | None,
    space: Space | None,
    seed: int,
) -> WordVectors | None:
    if transformer := getattr(teacher.scorer, "transformer", None):
        return combined_vectors(text, transformer, lexicon, space, _COMPONENTS)
    return WordVectors.from_space(space, _COMPONENTS, seed) if space else teacher.features.vectors


def _check_classes(corpus: Sequence[Sentence], decoder: Decoder) -> None:
    known = {*decoder.labels, UNANNOTATED}
    for sentence in corpus:
        if unknown := sorted(set(sentence.labels or ()) - known):
            problem = f"the teacher has no label {unknown[0]}: give a corpus with its classes"
            raise InputError(sentence.source, sentence.line, problem)
