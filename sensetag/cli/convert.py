"""`sensetag convert`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sensetag.cli.common import (
    Columns,
    Encoding,
    Format,
    Header,
    Language,
    Lines,
    OutputFile,
    Tagger,
    TextColumn,
)

if TYPE_CHECKING:
    from sensetag.corpora.text.tokeniser import Tokeniser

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
    header: Header = None,
    lines: Lines = False,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    model: Tagger = None,
    language: Language = None,
) -> None:
    """Write a corpus in another format, with its labels as IOB2. --model splits raw text."""
    from sensetag.core.files import open_output
    from sensetag.corpora import writing
    from sensetag.corpora.inputs import find_inputs
    from sensetag.corpora.reading import Reading

    def load_tokeniser() -> "Tokeniser":
        from sensetag.tagger.model import Model

        return Model.load(model, language).tokeniser

    reading = Reading(format, columns, encoding, text_column, lines, header)
    # Finding the inputs keeps the output from replacing one of them.
    find_inputs(file)
    with open_output(output) as stream:
        for text in writing.convert(file, to, reading, load_tokeniser):
            stream.write(text)
            stream.flush()
