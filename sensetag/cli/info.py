"""`sensetag info`."""

import json
from typing import Annotated

import typer

from sensetag.cli.common import Json
from sensetag.core import storage
from sensetag.core.errors import SensetagError

app = typer.Typer()

_ITEMS_SHOWN = 8


@app.command()
def info(
    name: Annotated[
        str, typer.Argument(metavar="MODEL|SPACE|INDEX", help="A folder, or a built-in such as en.")
    ],
    of_class: Annotated[
        str | None,
        typer.Option("--class", metavar="CLASS", help="Show a linear model's strongest features."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="So many features, with --class.")] = 20,
    as_json: Json = False,
) -> None:
    """Check a stored model, space or index, and say what it is and how it was made."""
    stored = storage.open_stored(storage.locate(name), reread=True)
    if of_class:
        _show_features(name, stored, of_class, top, as_json)
        return
    size = sum(path.stat().st_size for path in stored.folder.rglob("*") if path.is_file())
    size += sum(stored.path(name).stat().st_size for name in stored.shared)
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


def _show_features(name: str, stored: storage.Stored, of: str, top: int, as_json: bool) -> None:
    # Settled from the manifest, since opening an encoder would import PyTorch.
    if stored.settings.get("scorer") != "linear":
        raise SensetagError(
            f"{name} has no weights for single features: --class is for models made with "
            "--system linear, closed-chunker, open-chunker or open-svm"
        )
    from sensetag.reports.strongest import strongest_features, strongest_json, strongest_text
    from sensetag.tagger.model import Model

    weights = strongest_features(Model.load(name), of, top)
    if as_json:
        print(json.dumps(strongest_json(weights), indent=2, ensure_ascii=False))
    else:
        print(strongest_text(weights, of), end="")


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_shown(each)}" for key, each in value.items())
    if isinstance(value, list):
        more = f", ... ({len(value):,} in all)" if len(value) > _ITEMS_SHOWN else ""
        return ", ".join(map(_shown, value[:_ITEMS_SHOWN])) + more
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else str(value)
