"""`sensetag keyness`."""

from pathlib import Path
from typing import Annotated

import typer

from sensetag.cli.common import (
    By,
    Columns,
    CorrectionsFile,
    Encoding,
    Format,
    Jobs,
    Language,
    Lines,
    MinConfidence,
    OutputFile,
    ReportFormat,
    Scheduler,
    Tagger,
    TextColumn,
    opening_texts,
)

app = typer.Typer()


@app.command()
def keyness(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE|DIR...",
            help="A target and a reference, or with --by any number of texts.",
        ),
    ],
    by: By = None,
    output: OutputFile = None,
    to: ReportFormat = None,
    top: Annotated[int, typer.Option(min=0, help="Driving words to list for each class.")] = 5,
    min_confidence: MinConfidence = 0,
    corrections: CorrectionsFile = None,
    model: Tagger = None,
    language: Language = None,
    format: Format = None,
    text_column: TextColumn = None,
    lines: Lines = False,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Find the super-senses that set two corpora, or groups of documents, apart."""
    from sensetag.pipeline.reporting import compare_texts, open_report
    from sensetag.reports.keyness_page import write_keyness_page
    from sensetag.reports.sample import Sample

    with opening_texts(paths if by else paths[0], context) as texts:
        sides = [texts, *map(texts.others, [] if by else paths[1:3])]
        with open_report(output, sides, to) as (stream, to):
            found = compare_texts(sides, by, top, sample := Sample() if to == "html" else None)
            if sample:
                write_keyness_page(
                    stream, found, sample, by and f"{texts.title}, by {by}", texts.method
                )
            elif to == "text":
                stream.write(found.as_text())
            else:
                found.row_stream().write(stream, to)
