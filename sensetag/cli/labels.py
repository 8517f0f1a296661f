"""`sensetag labels`."""

import json
from typing import Annotated

import typer

from sensetag.cli.common import Json
from sensetag.core.errors import SensetagError

app = typer.Typer()


@app.command()
def labels(
    part: Annotated[
        str, typer.Argument(metavar="[NAME]", help="Part of a name, such as verb or person.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Explain the 45 super-senses."""
    from sensetag.reports.glossary import GLOSSARY
    from sensetag.reports.tables import Table

    rows = [
        (name, entry.meaning, entry.examples)
        for name, entry in GLOSSARY.items()
        if part.lower() in name.lower()
    ]
    if not rows:
        raise SensetagError(f"no super-sense has '{part}' in its name: `sensetag labels` lists all")
    if as_json:
        entries = {
            name: {"meaning": meaning, "examples": examples.split(", ")}
            for name, meaning, examples in rows
        }
        print(json.dumps(entries, indent=2))
    else:
        table = Table("", ("Super-sense", "Meaning", "Examples"), rows, name_columns=3)
        print(table.as_text(), end="")
