"""`sensetag concordance`."""

from typing import Annotated

import typer

from sensetag.cli.common import (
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
    ReportFormat,
    Scheduler,
    Tagger,
    TextColumn,
    opening_texts,
)

app = typer.Typer()


@app.command()
def concordance(
    context: typer.Context,
    paths: Inputs,
    classes: Annotated[
        list[str] | None,
        typer.Option(
            "--class", metavar="CLASS", help="Such as noun.food, or noun. May be repeated."
        ),
    ] = None,
    words: Annotated[
        list[str] | None,
        typer.Option(
            "--word", metavar="LEMMA", help="A word or phrase, in all its forms. May be repeated."
        ),
    ] = None,
    width: Annotated[
        int | None,
        typer.Option(help="Characters on each side.", show_default="60, or what fits the terminal"),
    ] = None,
    output: OutputFile = None,
    to: ReportFormat = None,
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
    """Show each span of a class or a lemma in its context."""
    from sensetag.pipeline.reporting import find_lines, open_report
    from sensetag.reports.concordance import WIDTH, concordance_rows, fitting_width, write_aligned
    from sensetag.reports.groups import Grouping
    from sensetag.reports.pages import render

    with opening_texts(paths, context) as texts, open_report(output, [texts], to) as (stream, to):
        if width is None:
            width = fitting_width() if to == "text" else WIDTH
        found = find_lines(texts, classes or [], words or [], width)
        if to == "html":
            title, shorten = (
                f"{', '.join((classes or []) + (words or []))} in {texts.title}",
                Grouping(texts.files).shorten,
            )
            shown = (line._replace(document=shorten(line.document)) for line in found)
            stream.writelines(render("concordance.html", title, lines=shown, method=texts.method))
        elif to == "text":
            write_aligned(found, stream, width)
        else:
            concordance_rows(found).write(stream, to)
