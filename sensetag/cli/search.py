"""`sensetag search`."""

import json
import logging
from pathlib import Path
from typing import Annotated

import typer

from sensetag.cli.common import Json
from sensetag.core.errors import printable

app = typer.Typer()
logger = logging.getLogger(__name__)


@app.command()
def search(
    index: Annotated[Path, typer.Argument(metavar="INDEX", help="Made by `sensetag index`.")],
    query: Annotated[
        list[str],
        typer.Argument(help='Words, "phrases", or either after title:, name:, category: or lead:.'),
    ],
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="The most to print.")] = 10,
    as_json: Json = False,
) -> None:
    """Find pages and categories by title, other names, category and lead sentence."""
    from sensetag.wordspace.index import Index

    hits = Index.load(index).search(" ".join(query), limit)
    if as_json:
        print(printable(json.dumps([hit._asdict() for hit in hits], ensure_ascii=False, indent=1)))
        return
    for hit in hits:
        print(*map(printable, hit), sep="\t")
    if not hits:
        logger.info("No page or category has all of these words")
