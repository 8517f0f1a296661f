"""`sensetag wsd`."""

from __future__ import annotations

import logging
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from sensetag.cli.common import (
    Encoding,
    Format,
    Header,
    Inputs,
    Language,
    Lines,
    Live,
    OutputFile,
    TextColumn,
    run_keywords,
)
from sensetag.core.errors import SensetagError

if TYPE_CHECKING:
    from sensetag.similarity.wsd import Method

app = typer.Typer()
logger = logging.getLogger(__name__)

MethodName = StrEnum("MethodName", ["full", "lesk"])


@app.command()
def wsd(
    context: typer.Context,
    inputs: Inputs,
    method: Annotated[
        MethodName, typer.Option(help="lesk is the paper's method, without the tagger's evidence.")
    ] = MethodName.full,
    index: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Look up here the words that WordNet lacks.")
    ] = None,
    gold: Annotated[
        Path | None, typer.Option(metavar="KEYS", help="Also score the answers to XML by these.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a word.")] = False,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            "-m",
            metavar="en-large|en|DIR",
            help="The tagger: en-large is more accurate, and en quicker.",
            show_default="en-large, or en for lesk and --space",
        ),
    ] = None,
    space: Annotated[
        str, typer.Option(metavar="DIR", help="The word space, for en, lesk and --index.")
    ] = "en-window",
    language: Language = None,
    lines: Lines = False,
    live: Live = False,
    text_column: TextColumn = None,
    header: Header = None,
    format: Format = None,
    output: OutputFile = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Choose each English word's WordNet sense: a table for text, key lines for Raganato XML."""
    from sensetag.corpora.text.languages.codes import two_letter_code
    from sensetag.pipeline.disambiguating import disambiguate_files
    from sensetag.pipeline.options import RunOptions
    from sensetag.similarity.wsd import Disambiguator

    if language and two_letter_code(language.strip()) != "en":
        raise SensetagError(f"wsd is for English alone. For super-senses in {language}, use tag")
    pages = None
    if index:
        from sensetag.wordspace.index import Index

        pages = Index.load(index)
    disambiguator = Disambiguator(model, cast("Method", method.value), pages, space)
    with run_keywords(context) as keywords:
        options = RunOptions.from_keywords(**keywords)
        scores = disambiguate_files(disambiguator, inputs, output, options, gold, as_json)
    if scores:
        logger.info("precision %(precision).1f, recall %(recall).1f, F1 %(f1).1f", scores)
