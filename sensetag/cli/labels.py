"""`sensetag labels`."""

from __future__ import annotations

import json
import logging
import shlex
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sensetag.cli.common import Json
from sensetag.core.errors import SensetagError
from sensetag.corpora.labels import SUPERSENSES
from sensetag.reports.glossary import GLOSSARY
from sensetag.reports.result_table import ResultTable

if TYPE_CHECKING:
    from sensetag.corpora.wordnet.graph import WordNet

logger = logging.getLogger(__name__)

app = typer.Typer()

# The fields of each super-sense or synset, by its name.
Listing = dict[str, dict[str, Any]]


@app.command()
def labels(
    name: Annotated[
        str,
        typer.Argument(
            metavar="[NAME]",
            help="Part of a super-sense's name (verb), a word (crane) or a synset (bird.n.01).",
        ),
    ] = "",
    synsets: Annotated[
        bool, typer.Option("--synsets", help="Take NAME as a word, even if a super-sense has it.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Explain the 45 super-senses, or list a word's WordNet synsets."""
    listing = {} if synsets else _list_supersenses(name)
    header = ["Super-sense", "Meaning", "Examples"]
    if not listing:
        listing = _list_synsets(name)
        header = ["Synset", "Super-sense", "Kind of", "Below it", "Definition"]
    elif name.isalpha():
        logger.info("For the word's synsets: sensetag labels %s --synsets", shlex.quote(name))

    if as_json:
        print(json.dumps(listing, indent=2))
        return
    rows = [
        [key, *(", ".join(cell) if isinstance(cell, list) else cell for cell in fields.values())]
        for key, fields in listing.items()
    ]
    print(ResultTable("", header, rows, name_columns=len(header)).as_text(), end="")


def _list_supersenses(part: str) -> Listing:
    return {
        name: {"meaning": gloss.meaning, "examples": gloss.examples.split(", ")}
        for name, gloss in GLOSSARY.items()
        if part.lower() in name.lower()
    }


def _list_synsets(name: str) -> Listing:
    """Return the synsets of a word or, given a synset, that one and all above it."""
    from sensetag.corpora.wordnet.graph import SYNSET_NAME, WordNet

    unknown = f"no super-sense has {name!r} in its name (`sensetag labels` lists all)"
    try:
        wordnet = WordNet.open()
    except SensetagError as error:
        raise SensetagError(f"{unknown}. For a word's synsets, ", *error.message) from error
    if SYNSET_NAME.fullmatch(name):
        synsets = [wordnet.find_synset(name)]
        # The list grows as it is read, up to the top of the hierarchy.
        for synset in synsets:
            synsets += [each for each in _hypernyms(wordnet, synset) if each not in synsets]
    else:
        synsets = wordnet.synsets(name)
    if not synsets:
        raise SensetagError(f"{unknown}, and WordNet lacks the word. Give its dictionary form")
    return {
        wordnet.name(synset): {
            "supersense": SUPERSENSES[wordnet.supersenses[synset]],
            "hypernyms": [wordnet.name(each) for each in _hypernyms(wordnet, synset)],
            "below": len(wordnet.descendants(synset)) - 1,
            "definition": wordnet.definition(synset),
        }
        for synset in synsets
    }


def _hypernyms(wordnet: WordNet, synset: int) -> list[int]:
    from sensetag.corpora.wordnet.graph import neighbours

    return neighbours(wordnet.hypernyms, synset)
