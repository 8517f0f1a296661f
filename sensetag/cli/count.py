"""`sensetag count`."""

from collections import deque
from typing import Annotated

import typer

from sensetag.cli.common import (
    By,
    Columns,
    CorrectionsFile,
    Encoding,
    Format,
    Inputs,
    Jobs,
    Language,
    Lines,
    MinConfidence,
    OutputFile,
    Scheduler,
    Tagger,
    TextColumn,
    opening_texts,
)

app = typer.Typer()


@app.command()
def count(
    context: typer.Context,
    paths: Inputs,
    by: By = None,
    segments: Annotated[
        int | None, typer.Option(metavar="N", help="Cut each document into N equal stretches.")
    ] = None,
    output: OutputFile = None,
    top: Annotated[int, typer.Option(min=0, help="Commonest lemmas to list for each class.")] = 5,
    wide: Annotated[
        bool, typer.Option("--wide", help="A row for each document, a column for each class.")
    ] = False,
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
    """Count the super-senses of each document or group: as CSV, or with -o as .tsv or .html."""
    from sensetag.pipeline.reporting import count_texts, open_report
    from sensetag.reports.count_page import CountPage

    with opening_texts(paths, context) as texts, open_report(output, [texts]) as (stream, to):
        page = CountPage() if to == "html" else None
        table = count_texts(texts, by, segments, top, wide, page)
        if page:
            deque(table.row_groups, maxlen=0)
            page.write(stream, texts.title, texts.method)
        else:
            table.write(stream, to)
