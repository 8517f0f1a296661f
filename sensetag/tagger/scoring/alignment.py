"""Pairs gold labels with predicted ones, from one file or from two that must line up."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.corpora.formats.base import Format, LabelRows
from sensetag.corpora.formats.columns import Columns
from sensetag.corpora.formats.dimsum import Dimsum, from_dimsum
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED
from sensetag.corpora.reading import Reading
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import spelling
from sensetag.tagger.scoring import first_tokens

_HOW_TO_GET_BOTH = "Tag a labelled file, or give two files (score GOLD PREDICTED)"


class AlignedLabels(NamedTuple):
    """Each sentence with its gold labels and with its predicted ones, and the measure to use."""

    sentences: Iterator[tuple[LabelRows, LabelRows]]
    is_dimsum: bool = False


def read_one_file(path: str | Path, reading: Reading) -> AlignedLabels:
    """Read a file that holds both gold and predicted labels."""
    format, sentences = _read_labels(path, reading)
    if isinstance(format, Dimsum):
        problem = "a DiMSUM file holds one set of labels. Give two: score GOLD PREDICTED"
        raise InputError(path, None, problem)
    if isinstance(format, Columns) and not reading.columns:
        # `tag` can add a column of confidences after its labels.
        names = format.names[:-1] if format.names[-1] == "_" else format.names
        if names[-2:] != ("label", "label"):
            problem = f"the last two of its {format.describe()} are not gold and predicted labels"
            advice = f"{_HOW_TO_GET_BOTH}, or name them with "
            raise InputError(path, None, f"{problem}. {advice}", Option("columns"))
    return AlignedLabels(_split_sides(sentences, path))


def _split_sides(
    sentences: Iterable[LabelRows], path: str | Path
) -> Iterator[tuple[LabelRows, LabelRows]]:
    has_gold = False
    for sentence in sentences:
        has_gold = has_gold or sentence.gold is not None
        gold_labels = sentence.gold or [UNANNOTATED] * len(sentence.forms)
        yield replace(sentence, labels=gold_labels), sentence
    if not has_gold:
        problem = f"it has no gold labels beside predicted ones. {_HOW_TO_GET_BOTH}"
        raise InputError(path, None, problem)


def read_two_files(
    gold: str | Path, predicted: str | Path, gold_reading: Reading, predicted_reading: Reading
) -> AlignedLabels:
    """Read two files of the same tokens. If either is DiMSUM's, only first tokens keep a label."""
    if str(gold) == str(predicted) == "-":
        raise SensetagError("only one of GOLD and PREDICTED can be standard input")
    gold_format, gold_sentences = _read_labels(gold, gold_reading)
    predicted_format, predicted_sentences = _read_labels(predicted, predicted_reading)
    pairs = _align(gold_sentences, predicted_sentences, gold, predicted)
    if isinstance(gold_format, Dimsum) or isinstance(predicted_format, Dimsum):
        pairs = ((_on_first_tokens(first), _on_first_tokens(second)) for first, second in pairs)
        return AlignedLabels(pairs, is_dimsum=True)
    return AlignedLabels(pairs)


def read_predictions(path: str | Path, reading: Reading, gold: Sequence[Sentence]) -> AlignedLabels:
    """Read a file of predictions for the sentences `gold`, whose own labels are not copied."""
    format, predicted = _read_labels(path, reading)
    gold_sentences = (
        LabelRows(sentence.forms, [sentence.line or 1] * len(sentence), ()) for sentence in gold
    )
    pairs = _align(gold_sentences, predicted, gold[0].source if gold else "the corpus", path)
    return AlignedLabels(pairs, isinstance(format, Dimsum))


def _on_first_tokens(sentence: LabelRows) -> LabelRows:
    return replace(sentence, labels=first_tokens(sentence.labels))


def _read_labels(path: str | Path, reading: Reading) -> tuple[Format, Iterator[LabelRows]]:
    format, sentences = reading.label_rows(path)
    if isinstance(format, Dimsum):
        return format, map(_with_iob_labels, sentences)
    return format, sentences


def _with_iob_labels(sentence: LabelRows) -> LabelRows:
    """Return a DiMSUM sentence with `B-noun.act` for `n.act`, and `O` for an empty cell."""
    labels = [
        OUTSIDE if name in ("", UNANNOTATED) else f"B-{from_dimsum(name)}"
        for name in sentence.labels
    ]
    return replace(sentence, labels=labels)


def _align(
    gold_sentences: Iterable[LabelRows],
    predicted_sentences: Iterable[LabelRows],
    gold_path: str | Path,
    predicted_path: str | Path,
) -> Iterator[tuple[LabelRows, LabelRows]]:
    remaining = (sentence for sentence in predicted_sentences if not sentence.is_document_start)
    predicted = None
    has_labels = False
    for gold in gold_sentences:
        if gold.is_document_start:
            yield gold, gold
            continue
        predicted = next(remaining, None)
        if predicted is None:
            problem = f"{predicted_path} ends before this sentence. Tag the whole gold file again"
            raise InputError(gold_path, gold.lines[0], problem)
        if predicted.forms != gold.forms:
            _check_spellings(gold, predicted, gold_path, predicted_path)
        has_labels = has_labels or any(label != UNANNOTATED for label in predicted.labels)
        yield gold, predicted
    surplus = next(remaining, None)
    if surplus:
        problem = f"{gold_path} ends before this sentence. Both files must hold the same tokens"
        raise InputError(predicted_path, surplus.lines[0], problem)
    if predicted and not has_labels:
        raise InputError(predicted_path, None, "no token has a label. Tag it first")


def _check_spellings(
    gold: LabelRows, predicted: LabelRows, gold_path: str | Path, predicted_path: str | Path
) -> None:
    """Refuse two sentences whose tokens differ in more than their quotes and accents."""
    spellings = zip_longest(map(spelling, gold.forms), map(spelling, predicted.forms))
    for position, (gold_spelling, predicted_spelling) in enumerate(spellings):
        if gold_spelling != predicted_spelling:
            gold_line, gold_token = _describe_token(gold, position)
            predicted_line, predicted_token = _describe_token(predicted, position)
            raise InputError(
                predicted_path,
                predicted_line,
                f"{predicted_token} does not line up with {gold_token} at line {gold_line} of "
                f"{gold_path}. Both files must hold the same tokens and sentences",
            )


def _describe_token(sentence: LabelRows, position: int) -> tuple[int, str]:
    """Return the line of a token, and the token in quotes."""
    if position < len(sentence.forms):
        return sentence.lines[position], repr(sentence.forms[position][:40])
    return sentence.lines[-1] + 1, "the end of a sentence"
