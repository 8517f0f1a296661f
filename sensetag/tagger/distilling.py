"""`distil`: trains the fast CNN on text that a slower model has labelled."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from sensetag.core.arrays import Floats, Quantised
from sensetag.core.errors import InputError, SensetagError
from sensetag.core.progress import Progress, silent
from sensetag.corpora.labels import UNANNOTATED
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import word_key
from sensetag.tagger.arguments import as_lexicon, as_space, check_numbers, sentence_list
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.synsets import Glosses
from sensetag.tagger.model import Model
from sensetag.tagger.soft_targets import SoftTargets
from sensetag.tagger.systems import WordPieces, cnn
from sensetag.tagger.systems.task import Task
from sensetag.tagger.training import (
    check_languages,
    describe_corpus,
    describe_resources,
    finish,
    labelled,
    language_fault,
)

if TYPE_CHECKING:
    from sensetag.wordspace.space import Space

logger = logging.getLogger(__name__)

# The student meets these shares of the text again in another case, with the same labels.
_CASE_SHARES = {str.lower: 0.08, str.upper: 0.01, str.capitalize: 0.005}

_VECTOR_WIDTH = 88
# The width of each kind of evidence, before all are reduced together.
_SOURCE_WIDTH = 128
_MAX_WORDS = 82_000
_ROWS_FOR_PCA = 20_000
# Enough levels for unit vectors, and a quarter smaller than whole bytes once compressed.
_HIGHEST_LEVEL = 31
# Byte-level tokenisers mark the start of a word with Ġ, and SentencePiece with ▁.
_NAME_PIECE = re.compile(r"[Ġ▁]([A-Z][A-Za-z]+)")
_PIECES_SEARCHED_FOR_NAMES = 100_000


def distil(
    teacher: Model,
    text: Iterable[Sentence],
    *,
    gold: Iterable[Sentence] = (),
    lexicon: Lexicon | str | Path | None = None,
    space: Space | str | Path | None = None,
    header: bool | None = None,
    dev: Iterable[Sentence] = (),
    passes: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """Return a small network that reads word forms and imitates another model.

    Args:
        teacher: The model to imitate.
        text: Sentences for it to label. Their own labels are ignored.
        gold: Labelled sentences, which are learnt as they are.
        lexicon: A `Lexicon` or its name, in place of the teacher's.
        space: A `Space` or its name, for the student's word vectors.
        header: Whether the file of `lexicon` starts with a header row. By default its shape tells.
        dev: Labelled sentences that calibrate the confidences.
        passes: Passes over the text.
        seed: The same seed, text and machine give the same model.
        progress: Called with the name of a stage, the amount done and the total.
    """
    if not isinstance(teacher, Model):
        raise SensetagError("`teacher` takes a model, such as sensetag.load('en-large')")
    check_numbers(1, passes=passes)
    check_numbers(0, seed=seed)
    unlabelled = [
        replace(sentence, labels=None, offsets=None)
        for sentence in sentence_list(text, "text")
        if sentence.forms
    ]
    if not unlabelled:
        raise SensetagError("there is no text to learn from: give files with running text")
    corpus = labelled(sentence_list(gold, "gold"))
    held_out = labelled(sentence_list(dev, "dev"))
    _check_classes(corpus, teacher.decoder)
    for role, sentences in {"text": unlabelled, "gold corpus": corpus}.items():
        fault = language_fault(sentences, teacher)
        if fault:
            raise SensetagError(f"the {role} {fault}: give a teacher of that language")
    # Labelling takes long, so a fault in a resource is found first.
    lexicon = as_lexicon(lexicon, header)
    space = None if space is None else as_space(space)
    check_languages(unlabelled, lexicon, space, teacher.language)

    parts = [
        SoftTargets.given_by(teacher, sentences, progress)
        for sentences in (unlabelled, corpus)
        if sentences
    ]
    student = train_student(
        SoftTargets.joined(parts),
        teacher,
        lexicon=lexicon,
        space=space,
        dev=held_out,
        epochs=passes,
        seed=seed,
        progress=progress,
    )
    student.provenance["labelled_corpus"] = describe_corpus(corpus)["corpus"] or None
    return student


def _check_classes(corpus: Sequence[Sentence], decoder: Decoder) -> None:
    known = {*decoder.labels, UNANNOTATED}
    for sentence in corpus:
        unknown = set(sentence.labels or ()) - known
        if unknown:
            problem = f"the teacher has no label {min(unknown)}: give a corpus with its classes"
            raise InputError(sentence.source, sentence.line, problem)


def train_student(
    targets: SoftTargets,
    teacher: Model,
    *,
    lexicon: Lexicon | None = None,
    space: Space | None = None,
    dev: Sequence[Sentence] = (),
    epochs: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """Return a network that has learnt `targets`. This is `distil` without the labelling."""
    lexicon = lexicon or teacher.features.lexicon
    if lexicon:
        lexicon = lexicon.inflected_like(targets.sentences, teacher.language)
    record = {
        "track": "open",
        "training_text": "model-labelled",
        **describe_corpus(targets.sentences),
        **describe_resources(targets.sentences, lexicon, space),
        "teacher": {"system": teacher.system, "hash": teacher.hash},
    }
    pieces = teacher.scorer.word_pieces()
    vectors = teacher.features.vectors
    if pieces:
        vectors = _combined_vectors(targets.sentences, pieces, lexicon, space)
    elif space:
        vectors = WordVectors.from_space(space, _VECTOR_WIDTH, seed)

    random = np.random.default_rng(seed)
    copies = [_recased(targets.sample(share, random), case) for case, share in _CASE_SHARES.items()]
    targets = SoftTargets.joined([targets, *copies])
    task = Task(
        system="distilled",
        sentences=targets.sentences,
        decoder=Decoder(teacher.classes),
        dev=dev,
        lexicon=lexicon,
        vectors=vectors,
        epochs=epochs,
        seed=seed,
        progress=progress,
    )
    student = finish(cnn.train(task, targets), task, teacher.language, record)
    student.pools_names = teacher.pools_names
    return student


def _recased(targets: SoftTargets, change_case: Callable[[str], str]) -> SoftTargets:
    return targets.respelt(lambda form: [change_case(form)])


def _combined_vectors(
    sentences: Sequence[Sentence], pieces: WordPieces, lexicon: Lexicon | None, space: Space | None
) -> WordVectors | None:
    """Return the principal components of each word's pieces, glosses and vector in `space`."""
    form_counts = Counter(form for sentence in sentences for form in sentence.forms).most_common()
    matches = map(_NAME_PIECE.fullmatch, pieces.vocabulary[:_PIECES_SEARCHED_FOR_NAMES])
    names = {word_key(match[1]): match[1] for match in matches if match}
    repeated = [word_key(form) for form, count in form_counts if count > 1]
    words = list(dict.fromkeys([*repeated, *names, *(space.words if space else ())]))[:_MAX_WORDS]
    if len(words) < 2:
        # There is nothing to take components of.
        return None
    # The commonest spelling wins, since an encoder knows `Paris` better than `paris`.
    spellings = names | {word_key(form): form for form, _ in reversed(form_counts)}

    sources = [_piece_vectors([spellings.get(word, word) for word in words], pieces)]
    if space:
        sources.append(WordVectors.from_space(space, _SOURCE_WIDTH).of(words))
    if lexicon and lexicon.sense_synsets is not None:
        sources.append(_gloss_vectors(words, lexicon))
    vectors = _reduced(np.hstack(sources), _VECTOR_WIDTH)
    table = np.pad(vectors, ((0, 1), (0, 0)))
    return WordVectors(words, Quantised.of(table, _HIGHEST_LEVEL))


def _piece_vectors(forms: Sequence[str], pieces: WordPieces) -> Floats:
    """Return the mean of each form's reduced piece embeddings, shape (forms, source width).

    The means are not normalised, since many pieces say less of a word than one does.
    """
    split = pieces.split(forms)
    used, columns = np.unique(np.concatenate(split), return_inverse=True)
    sizes = np.array(list(map(len, split)))
    rows = np.repeat(np.arange(len(forms)), sizes)
    averaging = sparse.csr_array((1 / sizes[rows].astype(np.float32), (rows, columns)))
    means: Floats = averaging @ _reduced(normalize(pieces.embeddings[used]), _SOURCE_WIDTH)
    return means


def _gloss_vectors(words: Sequence[str], lexicon: Lexicon) -> Floats:
    """Return the weighted mean of each word's glosses, shape (words, source width)."""
    assert lexicon.sense_synsets is not None
    word_of_reading, slots, _ = lexicon.readings(words)
    senses, reading_of_sense = lexicon.senses(slots)
    cells = (word_of_reading[reading_of_sense], np.arange(len(senses)))
    mixing = sparse.csr_array((lexicon.sense_weights[senses], cells), (len(words), len(senses)))
    glosses = Glosses.builtin().of(lexicon.sense_synsets[senses])[:, :_SOURCE_WIDTH]
    means: Floats = normalize(mixing @ glosses)
    return means


def _reduced(rows: Floats, width: int) -> Floats:
    """Return the rows on their first `width` principal components, at unit length."""
    sample = rows[:: len(rows) // _ROWS_FOR_PCA + 1]
    reduction = PCA(min(width, *sample.shape), random_state=0).fit(sample)
    reduced: Floats = normalize(reduction.transform(rows)).astype(np.float32)
    return reduced
