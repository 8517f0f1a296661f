"""`sensetag score`."""

import json
from itertools import tee
from pathlib import Path
from typing import Annotated

import typer

from sensetag.cli.common import Columns, Encoding, Format, Json
from sensetag.core.errors import InputError, SensetagError
from sensetag.core.files import open_output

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
    encoding: Encoding = "utf-8",
) -> None:
    """Score predicted labels against gold ones: accuracy, precision, recall and F."""
    from sensetag.corpora.reading import Reading
    from sensetag.reports.mistakes import Mistakes
    from sensetag.reports.score_report import score_page, score_text
    from sensetag.tagger.scoring import Scores
    from sensetag.tagger.scoring.alignment import read_one_file, read_two_files
    from sensetag.tagger.scoring.conlleval import conlleval_report, refuse_unannotated
    from sensetag.tagger.scoring.selection import choose_classes

    if as_json and conlleval:
        raise SensetagError("--json and --conlleval are two ways to print the scores: choose one")
    reading = Reading(format, columns, encoding)
    if predicted:
        predicted_reading = Reading(format, predicted_columns, encoding)
        dimsum, pairs = read_two_files(gold, predicted, reading, predicted_reading)
    else:
        predicted, dimsum, pairs = gold, False, read_one_file(gold, reading)

    pairs, ahead = tee(pairs)
    chosen = choose_classes(classes or ("all" if conlleval else None), (g.labels for g, _ in ahead))
    del ahead
    scores, mistakes = Scores(chosen, literal=conlleval), Mistakes()
    for wanted, found in pairs:
        if conlleval:
            refuse_unannotated(wanted, gold)
            refuse_unannotated(found, predicted)
        elif wanted.is_document_start:
            continue
        counted = scores.add(wanted.labels, found.labels)
        if html:
            mistakes.add(found.forms, *counted, found.lines[0])
    if not scores.tokens:
        raise InputError(gold, None, "no token has a gold label. Give the labelled file first")
    scores.check_classes()

    if html:
        with open_output(html, (gold, predicted)) as stream:
            title = "Scores" if str(predicted) == "-" else predicted.name
            stream.writelines(score_page(scores, dimsum, mistakes, title))
    if str(html) == "-":
        return
    if as_json:
        record = {"measure": "dimsum" if dimsum else "spans", **scores.as_json()}
        print(json.dumps(record, indent=2, ensure_ascii=False))
    else:
        print(conlleval_report(scores) if conlleval else score_text(scores, dimsum), end="")
