"""`sensetag index`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from sensetag.cli.common import (
    Encoding,
    Format,
    Header,
    Jobs,
    OutputFolder,
    Scheduler,
    TextColumn,
    show_progress,
)
from sensetag.core import storage
from sensetag.core.errors import Option

app = typer.Typer()
logger = logging.getLogger(__name__)

_SINGULARS = {"pages": "page", "categories": "category", "redirects": "redirect", "tokens": "token"}


@app.command()
def index(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE...",
            help="MediaWiki dumps, wikiextractor output, what `tag` reads, or their folders.",
        ),
    ],
    output: OutputFolder,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    allow_cut_off: Annotated[
        bool, typer.Option("--allow-cut-off", help="Index a cut-off dump as far as it goes.")
    ] = False,
    format: Format = None,
    text_column: TextColumn = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Index a Wikipedia dump or your own documents, for search and for word spaces."""
    from sensetag.wordspace.indexing import build_index

    storage.check_target(output, "index", Option("output"))
    with show_progress(in_bytes=True) as progress:
        totals = build_index(
            sources,
            output,
            encoding=encoding,
            format=format,
            text_column=text_column,
            header=header,
            allow_cut_off=allow_cut_off,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        ).totals
    amounts = [
        f"{totals[plural]:,} {singular if totals[plural] == 1 else plural}"
        for plural, singular in _SINGULARS.items()
    ]
    logger.info("Wrote %s: %s", output, ", ".join(amounts))
    if totals["skipped"]:
        logger.info("Skipped %d page(s), listed in %s", totals["skipped"], output / "skipped.txt")
