"""`sensetag convert`."""

from pathlib import Path
from typing import Annotated

import typer

from sensetag.cli.common import (
    Columns,
    Encoding,
    Format,
    Language,
    Lines,
    OutputFile,
    Tagger,
    TextColumn,
)

app = typer.Typer()


@app.command()
def convert(
    file: Annotated[Path, typer.Argument(help="A file, a folder, or - for standard input.")],
    to: Annotated[
        str, typer.Option(metavar="FORMAT", help="columns, conllu, dimsum, jsonl or text.")
    ],
    output: OutputFile = None,
    format: Format = None,
    text_column: TextColumn = None,
    lines: Lines = False,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    model: Tagger = None,
    language: Language = None,
) -> None:
    """Write a corpus in another format, with its labels as IOB2. --model splits raw text."""
    from sensetag.core.files import list_files, open_output
    from sensetag.corpora import writing
    from sensetag.corpora.reading import Reading
    from sensetag.pipeline.pipeline import Pipeline

    reading, pipeline = (
        Reading(format, columns, encoding, text_column, lines),
        Pipeline(model, language=language),
    )
    with open_output(output, list_files(file)) as stream:
        for text in writing.convert(file, to, reading, lambda: pipeline.tagger.tokeniser):
            stream.write(text)
            stream.flush()
