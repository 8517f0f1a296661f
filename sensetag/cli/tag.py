"""`sensetag tag`."""

from typing import Annotated

import typer

from sensetag.cli.common import (
    Columns,
    CorrectionsFile,
    Encoding,
    Format,
    Header,
    Inputs,
    Jobs,
    Language,
    Lines,
    Live,
    Scheduler,
    Show,
    Tagger,
    TextColumn,
    run_keywords,
)

app = typer.Typer()


@app.command()
def tag(
    context: typer.Context,
    paths: Inputs,
    model: Tagger = None,
    language: Language = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="columns, conllu, dimsum, spans, jsonl or html.",
            show_default="by the name after -o, or as the input",
        ),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="PATH", help="A file, or a folder to mirror into."),
    ] = None,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add each label's probability.")
    ] = False,
    corrections: CorrectionsFile = None,
    show: Show = None,
    force: Annotated[
        bool,
        typer.Option(
            "--force", help="In a folder, tag every file again, and replace edited outputs."
        ),
    ] = False,
    format: Format = None,
    text_column: TextColumn = None,
    header: Header = None,
    lines: Lines = False,
    live: Live = False,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Label each word with its super-sense."""
    from sensetag.pipeline.tagging import tag_files

    with run_keywords(context) as options:
        tag_files(
            paths, output, to=to, confidence=confidence, show=show or (), force=force, **options
        )
