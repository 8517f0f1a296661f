"""`sensetag index`, `search` and `space`."""

import json
import logging
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sensetag.cli.common import (
    Encoding,
    Format,
    Header,
    Jobs,
    Json,
    OutputFolder,
    Scheduler,
    Seed,
    TextColumn,
    show_progress,
)
from sensetag.core import storage
from sensetag.core.errors import Option, SensetagError, printable
from sensetag.core.staging import real_path, staged

if TYPE_CHECKING:
    from sensetag.wordspace.space import Space

app = typer.Typer()
space_app = typer.Typer(
    name="space", help="Build, explore and exchange word spaces.", no_args_is_help=True
)
app.add_typer(space_app)
logger = logging.getLogger(__name__)

ContextChoice = StrEnum("ContextChoice", ["pages", "categories", "window"])
WeightingChoice = StrEnum("WeightingChoice", ["tf", "ppmi", "log-ppmi"])

IndexFolder = Annotated[Path, typer.Argument(metavar="INDEX", help="Made by `sensetag index`.")]
SpaceName = Annotated[str, typer.Argument(metavar="SPACE", help="A folder, or en-window.")]
MaxWords = Annotated[int, typer.Option(min=2, help="Keep this many of the commonest words.")]
Compact = Annotated[bool, typer.Option("--compact", help="Store one byte a component, not four.")]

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


@app.command()
def search(
    index: IndexFolder,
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


def _number_option(description: str, default: str, most: int | None = None) -> Any:
    return typer.Option(min=1, max=most, help=description, show_default=default)


@space_app.command()
def build(
    index: IndexFolder,
    context: Annotated[ContextChoice, typer.Option(help="What two similar words share.")],
    output: OutputFolder,
    dimensions: Annotated[
        int | None, _number_option("The length of a vector.", "4000, 1000 or 400")
    ] = None,
    seeds: Annotated[
        int | None, _number_option("Non-zero components of a random vector.", "10")
    ] = None,
    weighting: Annotated[
        WeightingChoice | None,
        typer.Option(help="tf is the EVALITA paper's.", show_default="log-ppmi"),
    ] = None,
    window: Annotated[int | None, _number_option("Words on each side.", "5", most=100)] = None,
    min_count: Annotated[int, typer.Option(min=1, help="Leave out rarer words.")] = 5,
    max_words: MaxWords = 100_000,
    compact: Compact = False,
    seed: Seed = 0,
    memory: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="The most for a window space.", show_default="4GB"),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs",
            "-j",
            min=1,
            help="The most cores to use.",
            show_default="all for window, else 1",
        ),
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Build a space by Random Indexing over pages or categories, or by LSA over a window."""
    from sensetag.wordspace.index import Index
    from sensetag.wordspace.random_indexing import build_random_space
    from sensetag.wordspace.window import build_window_space

    is_window = context == "window"
    # A window space is always weighted by PPMI.
    if is_window and weighting == "ppmi":
        weighting = None
    random_options = {"seeds": seeds, "weighting": weighting.value if weighting else None}
    window_options = {"window": window, "memory": memory}
    own_options = window_options if is_window else random_options
    for name, value in (random_options | window_options).items():
        if value is not None and name not in own_options:
            chosen = Option("context", context.value)
            raise SensetagError(Option(name), " does not apply to ", chosen, ": leave it out")
    storage.check_target(output, "space", Option("output"))

    given = {
        **own_options,
        "dimensions": dimensions,
        "min_count": min_count,
        "max_words": max_words,
        "seed": seed,
        "scheduler": scheduler,
    }
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    loaded = Index.load(index)
    with show_progress() as progress:
        if is_window:
            # The system's temporary folder may be small, or lie in memory.
            with staged(real_path(output)) as folder:
                folder.mkdir()
                space = build_window_space(
                    loaded, work_folder=folder, jobs=jobs, progress=progress, **options
                )
        else:
            options["context"] = context.value
            space = build_random_space(loaded, jobs=jobs or 1, progress=progress, **options)
    _save(space, output, compact)


@space_app.command()
def neighbours(
    space: SpaceName,
    word: Annotated[str, typer.Argument(help="The word whose neighbours to list.")],
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="How many.")] = 10,
) -> None:
    """Print the nearest words, each with its cosine."""
    from sensetag.corpora.text.words import word_key
    from sensetag.wordspace.space import Space

    loaded = Space.load(space)
    row = loaded.find(word)
    if row is not None and loaded.words[row] != word_key(word):
        logger.info("The space lacks %r: these are the neighbours of %r", word, loaded.words[row])
    for neighbour, cosine in loaded.neighbours(word, count):
        print(f"{printable(neighbour)}\t{cosine:.3f}")


@space_app.command()
def evaluate(
    space: SpaceName,
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PAIRS]...",
            help="Tables with two words and a rating a row.",
            show_default="wordsim353 simlex999",
        ),
    ] = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Correlate the cosines of word pairs with people's ratings."""
    from sensetag.wordspace import word_pairs
    from sensetag.wordspace.space import Space

    loaded = Space.load(space)
    results = {}
    for name in files or word_pairs.NAMED_FILES:
        pairs = word_pairs.read_rated_pairs(name, encoding, header)
        results[name] = word_pairs.evaluate(loaded, pairs)
    if as_json:
        print(json.dumps({name: result._asdict() for name, result in results.items()}, indent=1))
        return
    for name, result in results.items():
        print(
            f"{name}: Spearman {result.spearman:.3f}, Pearson {result.pearson:.3f}, "
            f"on {result.known_pairs} of {result.pairs} pairs"
        )


@space_app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="word2vec (text or binary), GloVe or fastText.")],
    output: OutputFolder,
    max_words: MaxWords = 100_000,
    compact: Compact = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Make a space of vectors that were trained elsewhere."""
    from sensetag.wordspace.exchange import import_vectors

    storage.check_target(output, "space", Option("output"))
    _save(import_vectors(file, max_words, encoding), output, compact)


@space_app.command()
def export(
    space: SpaceName,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Write here.")],
    binary: Annotated[bool, typer.Option("--binary", help="word2vec's binary format.")] = False,
) -> None:
    """Write a space in word2vec's text format."""
    from sensetag.wordspace.exchange import export_vectors
    from sensetag.wordspace.space import Space

    export_vectors(Space.load(space), output, binary)


def _save(space: "Space", folder: Path, compact: bool) -> None:
    space.save(folder, compact)
    words, dimensions = space.vectors.shape
    logger.info("Wrote %s: %s words, %s dimensions", folder, f"{words:,}", f"{dimensions:,}")
