"""`sensetag tag`."""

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
    Scheduler,
    Tagger,
    TextColumn,
    show_late_progress,
    skipping_faults,
)

app = typer.Typer()


@app.command()
def tag(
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
    force: Annotated[
        bool,
        typer.Option("--force", help="In a folder, replace outputs that you edited or wrote, too."),
    ] = False,
    format: Format = None,
    text_column: TextColumn = None,
    lines: Lines = False,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Label each word with its super-sense."""
    from sensetag.pipeline.tagging import tag_files

    with skipping_faults() as skip, show_late_progress(output) as progress:
        tag_files(
            paths,
            output,
            model=model,
            language=language,
            to=to,
            confidence=confidence,
            corrections=corrections,
            format=format,
            columns=columns,
            encoding=encoding,
            text_column=text_column,
            lines=lines,
            force=force,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            skip=skip,
        )
