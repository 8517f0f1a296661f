"""`sensetag compare`."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from sensetag.cli.common import Columns, Encoding, Format, Json, Seed, show_progress
from sensetag.cli.score import Html
from sensetag.cli.train import LexiconName, Use
from sensetag.errors import SensetagError
from sensetag.files import open_output

app = typer.Typer()


class _ManySystems(TyperCommand):
    """Reads `--system a b` as `--system a --system b`, up to the next option or file."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for word in args:
            if spread[-2:-1] == ["--system"] and not (word.startswith("-") or Path(word).is_file()):
                spread.append("--system")
            spread.append(word)
        return super().parse_args(ctx, spread)


@app.command(cls=_ManySystems)
def compare(
    train: Annotated[Path, typer.Argument(help="The labelled corpus to train on.")],
    test: Annotated[Path, typer.Argument(help="The labelled corpus to score on.")],
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SYSTEM...",
            help="first-sense, closed-chunker, open-chunker, open-svm, linear or encoder.",
            show_default="all that the resources allow, but encoder",
        ),
    ] = None,
    lexicon: LexiconName = None,
    space: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=DIR", help="A word space, and its name in the tables. Repeats."),
    ] = None,
    use: Use = None,
    as_json: Json = False,
    html: Html = None,
    seed: Seed = 0,
    format: Format = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train several systems on one corpus, and compare them on another."""
    from sensetag.corpora.reading import Reading, read_corpus
    from sensetag.reports import comparison_report as report
    from sensetag.tagger import comparison
    from sensetag.tagger.lexicon import Lexicon
    from sensetag.wordspace.space import Space

    spaces = {name: Space.load(folder) for name, folder in _named(space or []).items()}
    # Opened first, so that a page that cannot be written costs no training.
    with open_output(html, (train, test)) if html else nullcontext() as page:
        corpora = [read_corpus([path], format, columns, encoding) for path in (train, test)]
        reading = Reading(format, columns, encoding)
        # A pipe cannot be read again to see its format.
        dimsum = (reading.open(test)[0].name if test.is_file() else format) == "dimsum"
        with show_progress() as progress:
            results = comparison.compare(
                corpora[0],
                corpora[1],
                system or (),
                lexicon=Lexicon.open(lexicon, encoding) if lexicon else None,
                spaces=spaces,
                use=use.split(",") if use else None,
                dimsum=dimsum,
                seed=seed,
                progress=progress,
            )
        if str(html) != "-" and as_json:
            print(json.dumps(report.comparison_json(results), indent=2, ensure_ascii=False))
        elif str(html) != "-":
            print(report.comparison_text(results), end="")
        if page:
            page.writelines(report.comparison_page(results, f"{train.name} → {test.name}"))


def _named(spaces: list[str]) -> dict[str, str]:
    folders: dict[str, str] = {}
    for given in spaces:
        name, _, folder = given.partition("=")
        if not folder:
            name, folder = Path(given).resolve().name, given
        if not name or name == "lexicon" or name in folders:
            raise SensetagError(f"--space {given} needs a name of its own: write it as NAME=DIR")
        # A shell does not expand `~` after `=` everywhere.
        folders[name] = str(Path(folder).expanduser()) if folder.startswith("~") else folder
    return folders
