"""`sensetag info` and `sensetag download`: what is stored on this machine."""

import json
from typing import Annotated

import typer

from sensetag.cli.common import Json, show_progress
from sensetag.core import storage
from sensetag.core.errors import Option, SensetagError
from sensetag.core.files import open_output

app = typer.Typer()
download = typer.Typer(no_args_is_help=True, help="Fetch outside resources.")
app.add_typer(download, name="download")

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
        text = _strongest_features(name, stored, of_class, top, as_json)
    elif as_json:
        text = _as_json(_facts(stored))
    else:
        text = _as_table(_facts(stored))
    with open_output(None) as stream:
        stream.write(text)


def _facts(stored: storage.Stored) -> dict[str, object]:
    files = [path for path in stored.folder.rglob("*") if path.is_file()]
    files += map(stored.path, stored.shared)
    facts = {"kind": stored.kind, "format_version": stored.format_version, **stored.settings}
    facts |= {key: value for key, value in stored.provenance.items() if key not in facts}
    size = sum(file.stat().st_size for file in files)
    return facts | {"folder": str(stored.folder), "bytes": size, "hash": stored.hash}


def _strongest_features(
    name: str, stored: storage.Stored, of_class: str, top: int, as_json: bool
) -> str:
    # The manifest tells, and opening an encoder would import PyTorch.
    if stored.settings.get("scorer") != "linear":
        raise SensetagError(
            f"{name} has no weights for single features: ",
            Option("supersense"),
            " is for models made with ",
            Option("system", "linear"),
            ", closed-chunker, open-chunker or open-svm",
        )
    from sensetag.reports.strongest import strongest_features, strongest_json, strongest_text
    from sensetag.tagger.model import Model

    weights = strongest_features(Model.load(name), of_class, top)
    return _as_json(strongest_json(weights)) if as_json else strongest_text(weights, of_class)


def _as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def _as_table(facts: dict[str, object]) -> str:
    width = max(map(len, facts))
    return "".join(
        f"{key.replace('_', ' '):{width}}  {_shown(value)}\n"
        for key, value in facts.items()
        if value not in (None, [], {})
    )


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_shown(item)}" for key, item in value.items())
    if isinstance(value, list):
        more = f", ... ({len(value):,} in all)" if len(value) > _ITEMS_SHOWN else ""
        return ", ".join(map(_shown, value[:_ITEMS_SHOWN])) + more
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else str(value)


@download.command()
def wordnet(
    mirror: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Address of a folder with wordnet.zip, omw-1.4.zip and extended_omw.zip.",
            show_default="NLTK's data repository",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Fetch what is installed too.")] = False,
) -> None:
    """Install WordNet 3.0 and other languages' wordnets in NLTK_DATA, or ~/nltk_data."""
    from sensetag.corpora.wordnet.download import download_wordnet

    with show_progress(in_bytes=True) as progress:
        download_wordnet(mirror, force, progress)
