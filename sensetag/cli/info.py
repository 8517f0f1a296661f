"""`sensetag info`."""

import json
from typing import Annotated

import typer

from sensetag import storage
from sensetag.cli.common import Json

app = typer.Typer()

_ITEMS_SHOWN = 8


@app.command()
def info(
    name: Annotated[
        str, typer.Argument(metavar="MODEL|SPACE|INDEX", help="A folder, or a built-in such as en.")
    ],
    as_json: Json = False,
) -> None:
    """Check a stored model, space or index, and say what it is and how it was made."""
    stored = storage.open_stored(storage.locate(name))
    size = sum(path.stat().st_size for path in stored.folder.rglob("*") if path.is_file())
    facts = {"kind": stored.kind, "format_version": stored.format_version, **stored.settings}
    facts |= {key: value for key, value in stored.provenance.items() if key not in facts}
    facts |= {"folder": str(stored.folder), "bytes": size, "hash": stored.hash}
    if as_json:
        print(json.dumps(facts, indent=2, ensure_ascii=False))
        return
    width = max(map(len, facts))
    for key, value in facts.items():
        if value not in (None, [], {}):
            print(f"{key.replace('_', ' '):{width}}  {_shown(value)}")


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_shown(each)}" for key, each in value.items())
    if isinstance(value, list):
        more = f", ... ({len(value):,} in all)" if len(value) > _ITEMS_SHOWN else ""
        return ", ".join(map(_shown, value[:_ITEMS_SHOWN])) + more
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else str(value)
