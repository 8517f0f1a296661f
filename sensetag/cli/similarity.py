"""`sensetag similarity`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sensetag.cli.common import (
    Encoding,
    Format,
    Inputs,
    Json,
    Lines,
    OutputFile,
    TextColumn,
    show_progress,
)
from sensetag.cli.similarity_training import Header, Level, TextColumns, score, train
from sensetag.core.errors import printable
from sensetag.core.files import open_output

if TYPE_CHECKING:
    from sensetag.corpora.document import Document

app = typer.Typer(
    name="similarity", help="Score how alike two texts are, from 0 to 4.", no_args_is_help=True
)

ModelName = Annotated[
    str, typer.Option("--model", "-m", metavar="classic|encoder|DIR", help="The model to use.")
]
Text = Annotated[str, typer.Argument(metavar="TEXT", help="A text, a word, or a sense: dog#n#1.")]


@app.command()
def pair(
    first: Text,
    second: Text,
    model: ModelName = "classic",
    level: Level = None,
    measures: Annotated[
        bool, typer.Option("--measures", help="Also show the level and each measure.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Score two texts: 0 is unrelated, 2 is related, and 4 is the same meaning."""
    from sensetag.similarity.model import SimilarityModel

    judgement = SimilarityModel.load(model).compare(first, second, level)
    if as_json:
        print(json.dumps(asdict(judgement), indent=1))
        return
    print(f"{judgement.score:.2f}")
    if measures:
        width = max(map(len, ["level", *judgement.measures]))
        print(f"{'level':{width}}  {judgement.level}")
        for name, value in judgement.measures.items():
            print(f"{name:{width}}  {value:.3f}")


@app.command()
def predict(
    pairs: Annotated[Path, typer.Argument(help="A TSV or CSV with two columns of texts.")],
    model: ModelName = "classic",
    level: Level = None,
    output: OutputFile = None,
    header: Header = None,
    text_column: TextColumns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print a score for each row of a file of pairs, and nan for an empty row."""
    from sensetag.corpora.pairs import read_pairs
    from sensetag.similarity.levels import level_in_name
    from sensetag.similarity.model import SimilarityModel

    loaded = SimilarityModel.load(model)
    with open_output(output, [pairs]) as stream:
        rows = read_pairs(pairs, encoding, header, text_column or ()).pairs
        with show_progress() as progress:
            given = filter(None, rows)
            scores = iter(loaded.predict(given, level or level_in_name(pairs), progress))
        stream.writelines(f"{next(scores):.3f}\n" if row else "nan\n" for row in rows)


@app.command()
def rank(
    query: Annotated[str, typer.Argument(help="A word, a phrase or a sentence to look for.")],
    inputs: Inputs,
    top: Annotated[int, typer.Option("--top", "-n", min=1, help="How many to list.")] = 10,
    model: ModelName = "classic",
    shortlist: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="How many texts, chosen by word vectors, the model scores.",
            show_default="1,000, or 200 with an encoder",
        ),
    ] = None,
    lines: Lines = False,
    text_column: TextColumn = None,
    format: Format = None,
    output: OutputFile = None,
    encoding: Encoding = "utf-8",
) -> None:
    """List the sentences, lines or table rows that are most like a query."""
    from sensetag.corpora.inputs import find_inputs
    from sensetag.corpora.reading import Reading
    from sensetag.reports import spreadsheet
    from sensetag.reports.outputs import check_ending
    from sensetag.similarity.model import SimilarityModel

    check_ending(output)
    loaded, files = SimilarityModel.load(model), find_inputs(inputs)
    reading = Reading(format, None, encoding, text_column, lines)
    tokeniser = loaded.resources.tagger.tokeniser
    with open_output(output, files) as stream:
        found = [
            entry
            for kind, block in reading.blocks(files, tokeniser)
            for document in reading.split(kind, block, tokeniser, ("form",))
            for entry in _entries(document)
        ]
        with show_progress() as progress:
            best = loaded.rank(query, [entry[0] for entry in found], top, shortlist, progress)
        separator, rows = spreadsheet.separator_for(output or "out.tsv"), []
        for place, similarity in best:
            text, name, line, metadata = found[place]
            cells = [
                spreadsheet.as_text(printable(" ".join(each.split()))) for each in (text, name)
            ]
            rows.append(
                spreadsheet.Rows.of([[f"{similarity:.2f}", *cells, line]], separator, metadata)
            )
        spreadsheet.write_table(
            ["score", "text", "document", "line"], [rows], stream, separator, False
        )


def _entries(document: Document) -> Iterator[tuple[str, str, int | None, Mapping[str, str]]]:
    """A table's row whole, or else each sentence, with its document, line and metadata."""
    if document.name and document.text and document.sentences:
        yield document.text, document.full_name, document.line, document.metadata
        return
    for sentence in document.sentences:
        text = sentence.text or " ".join(sentence.forms)
        yield text, document.full_name, sentence.line, document.metadata


app.command()(train)
app.command()(score)
