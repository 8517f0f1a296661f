"""`sensetag score`."""

import json
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sensetag.cli.common import Columns, Encoding, Format, Header, Json
from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.files import open_output
from sensetag.corpora.labels import UNANNOTATED

if TYPE_CHECKING:
    from sensetag.corpora.formats.base import LabelRows

app = typer.Typer()

Html = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Also write a page with bars, confusions and errors."),
]
Classes = Annotated[
    str | None,
    typer.Option(
        metavar="NAMES",
        help="Count only these, such as noun,verb.motion or PER,LOC; or all.",
        show_default="the parts of speech that the gold labels cover",
    ),
]


@app.command()
def score(
    gold: Annotated[
        Path,
        typer.Argument(
            metavar="FILE|GOLD",
            help="Alone: gold and predicted labels in the last two columns. Else the gold labels.",
        ),
    ],
    predicted: Annotated[
        Path | None,
        typer.Argument(metavar="[PREDICTED]", help="The same tokens, with predicted labels."),
    ] = None,
    classes: Classes = None,
    as_json: Json = False,
    conlleval: Annotated[
        bool, typer.Option("--conlleval", help="Print what conlleval.pl prints.")
    ] = False,
    html: Html = None,
    format: Format = None,
    columns: Columns = None,
    predicted_columns: Annotated[
        str | None, typer.Option(metavar="NAMES", help="What --columns is to GOLD, for PREDICTED.")
    ] = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score predicted labels against gold ones: accuracy, precision, recall and F."""
    from sensetag.corpora.reading import Reading
    from sensetag.reports.mistakes import Mistakes
    from sensetag.reports.score_report import conlleval_text, score_page, score_text
    from sensetag.tagger.scoring import Evaluation, choose_classes
    from sensetag.tagger.scoring.alignment import read_one_file, read_two_files

    if as_json and conlleval:
        problem = " are two ways to print the scores: choose one"
        raise SensetagError(Option("json"), " and ", Option("conlleval"), problem)
    reading = Reading(format, columns, encoding, header=header)
    if predicted:
        predicted_reading = Reading(format, predicted_columns, encoding, header=header)
        aligned = read_two_files(gold, predicted, reading, predicted_reading)
    else:
        aligned = read_one_file(gold, reading)
        predicted = gold
    if conlleval:
        classes = classes or "all"

    pairs, preview = tee(aligned.sentences)
    chosen_classes = choose_classes(classes, (sentence.labels for sentence, _ in preview))
    # Otherwise `tee` would keep every sentence for it.
    del preview
    evaluation = Evaluation(chosen_classes, allows_alternatives=not conlleval)
    mistakes = Mistakes()
    for gold_sentence, sentence in pairs:
        if conlleval:
            _refuse_unannotated(gold_sentence, gold)
            _refuse_unannotated(sentence, predicted)
        elif gold_sentence.is_document_start:
            continue
        gold_labels, predicted_labels = evaluation.add(gold_sentence.labels, sentence.labels)
        if html:
            mistakes.add(sentence.forms, gold_labels, predicted_labels, sentence.lines[0])
    if not evaluation.tokens:
        raise InputError(gold, None, "no token has a gold label. Give the labelled file first")
    evaluation.check_classes()

    if html:
        title = "Scores" if str(predicted) == "-" else predicted.name
        with open_output(html) as stream:
            stream.writelines(score_page(evaluation, aligned.is_dimsum, mistakes, title))
    if str(html) == "-":
        return
    if as_json:
        record = {"measure": "dimsum" if aligned.is_dimsum else "spans", **evaluation.as_json()}
        print(json.dumps(record, indent=2, ensure_ascii=False))
    elif conlleval:
        print(conlleval_text(evaluation), end="")
    else:
        print(score_text(evaluation, aligned.is_dimsum), end="")


def _refuse_unannotated(sentence: "LabelRows", path: Path) -> None:
    """conlleval.pl would take `_` for a class."""
    if UNANNOTATED in sentence.labels:
        line = sentence.lines[sentence.labels.index(UNANNOTATED)]
        problem = "conlleval cannot score the label _ (not annotated). Leave out "
        raise InputError(path, line, problem, Option("conlleval"))
