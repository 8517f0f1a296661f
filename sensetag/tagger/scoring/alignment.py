"""Pairs gold labels with predicted ones, from one file or from two that must line up."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from sensetag.core.errors import InputError, SensetagError
from sensetag.corpora.formats.base import Format, LabelRows
from sensetag.corpora.formats.columns import Columns
from sensetag.corpora.formats.dimsum import Dimsum, from_dimsum
from sensetag.corpora.labels import OUTSIDE, UNANNOTATED
from sensetag.corpora.reading import Reading
from sensetag.corpora.sentence import Sentence
from sensetag.corpora.text.words import spelling
from sensetag.tagger.scoring import first_tokens

# One sentence with its gold labels, and with its predicted ones.
Aligned = tuple[LabelRows, LabelRows]

_GET_BOTH = "Tag a labelled file, or give two files (score GOLD PREDICTED)"


def read_one_file(path: str | Path, reading: Reading) -> Iterator[Aligned]:
    """The sentences of a file that holds both gold and predicted labels."""
    found, sentences = _read(path, reading)
    if isinstance(found, Dimsum):
        problem = "a DiMSUM file holds one set of labels. Give two: score GOLD PREDICTED"
        raise InputError(path, None, problem)
    if isinstance(found, Columns) and not reading.columns:
        # `tag` can add a column of confidences after its labels.
        names = found.names[:-1] if found.names[-1] == "_" else found.names
        if names[-2:] != ("label", "label"):
            problem = f"the last two of its {found.describe()} are not gold and predicted labels"
            raise InputError(path, None, f"{problem}. {_GET_BOTH}, or name them with --columns")
    has_gold = False
    for rows in sentences:
        has_gold |= rows.gold is not None
        yield replace(rows, labels=rows.gold or [UNANNOTATED] * len(rows.forms)), rows
    if not has_gold:
        raise InputError(path, None, f"it has no gold labels beside predicted ones. {_GET_BOTH}")


def read_two_files(
    gold: str | Path, predicted: str | Path, gold_reading: Reading, predicted_reading: Reading
) -> tuple[bool, Iterator[Aligned]]:
    """Whether DiMSUM's measure applies, and the sentences as that measure sees them."""
    if str(gold) == str(predicted) == "-":
        raise SensetagError("only one of GOLD and PREDICTED can be standard input")
    gold_format, gold_rows = _read(gold, gold_reading)
    predicted_format, predicted_rows = _read(predicted, predicted_reading)
    pairs = _align(gold_rows, predicted_rows, gold, predicted)
    if not (isinstance(gold_format, Dimsum) or isinstance(predicted_format, Dimsum)):
        return False, pairs
    return True, ((_first_tokens(wanted), _first_tokens(found)) for wanted, found in pairs)


def read_predictions(
    path: str | Path, reading: Reading, gold: Sequence[Sentence]
) -> tuple[bool, list[list[str]]]:
    """Whether a file is in DiMSUM's format, and its labels for sentences that it must match."""
    found, predicted = _read(path, reading)
    wanted = (LabelRows(each.forms, [each.line or 1] * len(each), ()) for each in gold)
    pairs = _align(wanted, predicted, gold[0].source if gold else "the corpus", path)
    return isinstance(found, Dimsum), [list(rows.labels) for _, rows in pairs]


def _first_tokens(rows: LabelRows) -> LabelRows:
    return replace(rows, labels=first_tokens(rows.labels))


def _read(path: str | Path, reading: Reading) -> tuple[Format, Iterator[LabelRows]]:
    found, sentences = reading.label_rows(path)
    if not isinstance(found, Dimsum):
        return found, sentences

    def label(name: str) -> str:
        return OUTSIDE if name in ("", UNANNOTATED) else f"B-{from_dimsum(name)}"

    return found, (replace(rows, labels=list(map(label, rows.labels))) for rows in sentences)


def _align(
    gold: Iterable[LabelRows],
    predicted: Iterable[LabelRows],
    gold_path: str | Path,
    predicted_path: str | Path,
) -> Iterator[Aligned]:
    sentences = (rows for rows in predicted if not rows.is_document_start)
    has_labels, found = False, None
    for wanted in gold:
        if wanted.is_document_start:
            yield wanted, wanted
            continue
        found = next(sentences, None)
        if found is None:
            problem = f"{predicted_path} ends before this sentence. Tag the whole gold file again"
            raise InputError(gold_path, wanted.lines[0], problem)
        if found.forms != wanted.forms:
            _check_forms(wanted, found, gold_path, predicted_path)
        has_labels |= found.labels.count(UNANNOTATED) < len(found.labels)
        yield wanted, found
    if extra := next(sentences, None):
        problem = f"{gold_path} ends before this sentence. Both files must hold the same tokens"
        raise InputError(predicted_path, extra.lines[0], problem)
    if found and not has_labels:
        raise InputError(predicted_path, None, "no token has a label. Tag it first")


def _check_forms(
    gold: LabelRows, predicted: LabelRows, gold_path: str | Path, predicted_path: str | Path
) -> None:
    def token(rows: LabelRows, at: int) -> tuple[int, str]:
        if at < len(rows.forms):
            return rows.lines[at], repr(rows.forms[at][:40])
        return rows.lines[-1] + 1, "the end of a sentence"

    spellings = zip_longest(map(spelling, gold.forms), map(spelling, predicted.forms))
    for at, (wanted, found) in enumerate(spellings):
        if wanted != found:
            (gold_line, gold_token), (line, found_token) = token(gold, at), token(predicted, at)
            raise InputError(
                predicted_path,
                line,
                f"{found_token} does not line up with {gold_token} at line {gold_line} of "
                f"{gold_path}. Both files must hold the same tokens and sentences",
            )
