"""`sensetag compare`."""

import json
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from sensetag.cli.common import Columns, Encoding, Format, Json, Seed, show_progress
from sensetag.cli.score import Classes, Html
from sensetag.cli.train import Gazetteers, LexiconName, Use, columns_to_use
from sensetag.core.errors import SensetagError
from sensetag.core.files import open_output

app = typer.Typer()


class _ManySystems(TyperCommand):
    """Reads `--system a b` as `--system a --system b`, leaving the last files for the corpora."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with_value = {o for p in self.params if not getattr(p, "is_flag", True) for o in p.opts}
        systems, corpora, option = [], 0, ""
        for at, (before, word) in enumerate(pairwise(["", *args])):
            if word.startswith("-") and word != "-":
                option = word
            elif option == "--system":
                systems.append(at)
            elif before not in with_value:
                corpora += 1
        further = [at for at in systems if args[at - 1] != "--system"]
        if further:
            from sensetag.tagger.training import SYSTEMS

            named = {word.removeprefix("--system=") for word in args}
            has_folds = any(word.startswith("--folds") for word in args)
            wanted = 1 if has_folds or named.isdisjoint(SYSTEMS) else 2
            files = [at for at in further if args[at] == "-" or Path(args[at]).exists()]
            kept = files[::-1][: max(wanted - corpora, 0)]
            further = [at for at in further if at not in kept]
        spread = [("--system", word) if at in further else (word,) for at, word in enumerate(args)]
        return super().parse_args(ctx, [word for words in spread for word in words])


@app.command(cls=_ManySystems)
def compare(
    train: Annotated[
        Path, typer.Argument(metavar="CORPUS", help="The labelled corpus to train on.")
    ],
    test: Annotated[
        Path | None,
        typer.Argument(
            metavar="[TEST]",
            help="The labelled corpus to score on. Without it CORPUS is scored: by --folds, or "
            "whole if no system needs training.",
        ),
    ] = None,
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SYSTEM...",
            help="first-sense, closed-chunker, open-chunker, open-svm, linear or encoder; a "
            "trained model, such as en or a folder; or a file of predictions.",
            show_default="all that the resources allow, but encoder",
        ),
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option(min=2, metavar="N", help="Cross-validate on CORPUS, keeping documents whole."),
    ] = None,
    seeds: Annotated[
        str, typer.Option(metavar="N|LIST", help="Train under so many seeds, or these: 1,2,3.")
    ] = "1",
    ablate: Annotated[
        bool,
        typer.Option("--ablate", help="Also leave out each of the paper's features 1-8 in turn."),
    ] = False,
    lexicon: LexiconName = None,
    space: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=DIR", help="A word space, and its name in the tables. Repeats."),
    ] = None,
    gazetteer: Gazetteers = None,
    use: Use = None,
    classes: Classes = None,
    as_json: Json = False,
    html: Html = None,
    seed: Seed = 0,
    format: Format = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train and score several systems, and test the differences between them."""
    from sensetag.corpora.reading import Reading, read_corpus
    from sensetag.reports import comparison_report as report
    from sensetag.tagger import comparison
    from sensetag.tagger.arguments import numbers_in
    from sensetag.tagger.features.gazetteer import Gazetteer
    from sensetag.tagger.lexicon import Lexicon
    from sensetag.wordspace.space import Space

    spaces = {name: Space.load(folder) for name, folder in _named(space or []).items()}
    seed_numbers = numbers_in(seeds, "--seeds")
    paths = [train, test] if test else [train]
    inputs = [*paths, *map(Path, system or ()), *(gazetteer or ())]
    # Opened first, so that a page that cannot be written costs no training.
    with open_output(html, inputs) if html else nullcontext() as page:
        corpora = [read_corpus([path], format, columns, encoding) for path in paths]
        reading = Reading(format, columns, encoding)
        # A pipe cannot be read again to see its format.
        dimsum = (reading.open(paths[-1])[0].name if paths[-1].is_file() else format) == "dimsum"
        with show_progress() as progress:
            results = comparison.compare(
                corpora[0],
                corpora[1] if test else None,
                system or (),
                lexicon=Lexicon.open(lexicon, encoding) if lexicon else None,
                spaces=spaces,
                gazetteers=[Gazetteer.open(path, encoding) for path in gazetteer or ()],
                use=columns_to_use(use, columns),
                folds=folds,
                seeds=seed_numbers[0] if seeds.isdigit() else seed_numbers,
                ablate=ablate,
                classes=classes,
                dimsum=dimsum,
                seed=seed,
                encoding=encoding,
                progress=progress,
            )
        if str(html) != "-" and as_json:
            print(json.dumps(report.comparison_json(results), indent=2, ensure_ascii=False))
        elif str(html) != "-":
            print(report.comparison_text(results), end="")
        if page:
            page.writelines(report.comparison_page(results, " → ".join(p.name for p in paths)))


def _named(spaces: list[str]) -> dict[str, str]:
    folders: dict[str, str] = {}
    for given in spaces:
        name, _, folder = given.partition("=")
        if not folder:
            name, folder = Path(given).resolve().name, given
        if not name or name in ("lexicon", "gazetteer") or name in folders:
            raise SensetagError(f"--space {given} needs a name of its own: write it as NAME=DIR")
        # A shell does not expand `~` after `=` everywhere.
        folders[name] = str(Path(folder).expanduser()) if folder.startswith("~") else folder
    return folders
